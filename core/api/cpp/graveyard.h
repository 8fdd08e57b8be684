// Where erased IR waits until the pass returns, so that no handle in Rust outlives its object.
#pragma once

#include "api.h"

#include "llvm/IR/Module.h"
#include "llvm/IR/PassManager.h"
#include "llvm/IR/ValueHandle.h"

struct PasslinkGraveyard {
  llvm::FunctionAnalysisManager &Analyses;
  /// A block of no function, for single instructions.
  llvm::BasicBlock *Instructions;
  /// A function of no module, for whole blocks: the address of a block needs a function.
  llvm::Function *Blocks;
  /// These stay in their module, or a walk that has reached one could not go on.
  llvm::SmallVector<llvm::GlobalValue *> Globals;
  /// A constant may be freed when one of its operands is replaced, so that waits too.
  struct Replacement {
    llvm::GlobalValue *Old;
    llvm::TrackingVH<llvm::Constant> New;
    std::vector<llvm::WeakTrackingVH> Holders;
  };
  std::vector<Replacement> Replacements;
  /// The variables that wait for those. LLVM is told that it does not know what they hold.
  llvm::SmallVector<llvm::GlobalVariable *> Outdated;

  /// Takes out an instruction that has no use.
  void bury(llvm::Instruction &);
  /// Takes out a block, which no instruction outside the graveyard refers to.
  void bury(llvm::BasicBlock &);
  void replace(llvm::GlobalValue &Old, llvm::Constant &New);
  /// Gives the name, the uses and the trackers of `Old` to `New`, which is the same thing rebuilt.
  void succeed(llvm::Value &Old, llvm::Value &New);
  /// Puts a copy in the instruction's place. Nobody has a handle of it, so LLVM may free it.
  llvm::Instruction *renew(llvm::Instruction &);
  /// Does so for every block and instruction.
  void renew(llvm::Function &);

  void forget(llvm::Instruction &);
  void release(llvm::Use &Operand);
};

namespace passlink {
/// An erased global is known by the name of its partition, which every kind of global has.
constexpr llvm::StringLiteral Erased = "passlink.erased";

inline bool isErased(const llvm::GlobalValue &Global) {
  return Global.hasPartition() && Global.getPartition() == Erased;
}

/// A lifetime marker takes an alloca or poison, and nothing else that stands for the alloca.
void detachLifetimeMarkers(llvm::Value &);
} // namespace passlink
