// What survey.cpp learns about a module, and extract.cpp needs once the module is in pieces.
#pragma once

#include "full.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/Module.h"

struct PasslinkSplitter {
  explicit PasslinkSplitter(llvm::Module &M) : M(M), Library(M.getTargetTriple()) {}

  llvm::Module &M;
  llvm::TargetLibraryInfoImpl Library;
  /// What the code generator may call of its own accord.
  llvm::StringSet<> RuntimeCalls;

  struct Global {
    llvm::GlobalValue *Value;
    bool Defined, Used = false, CompilerUsed = false, Unescaped = false;
    std::string ExportName;
  };
  std::vector<Global> Globals;

  /// An entry of a compile unit's lists: its number among the unit's operands, and the entry.
  struct Listed {
    llvm::DICompileUnit *Unit;
    unsigned List;
    llvm::MDNode *Entry;
  };
  std::vector<llvm::DICompileUnit *> Units;
  /// The entries that go where a global goes. Under null, those for the first partition.
  llvm::DenseMap<llvm::GlobalValue *, std::vector<Listed>> Baggage;
  /// The `using namespace` directives, which each piece of a unit repeats.
  llvm::DenseMap<llvm::DICompileUnit *, std::vector<llvm::MDNode *>> Directives;
  /// The C++ classes that only the first partition defines, each with its declaration.
  llvm::MapVector<llvm::DICompositeType *, llvm::DICompositeType *> Classes;
  /// An attribute for each function of the C library that the module defines for itself.
  std::vector<std::string> NoBuiltins;
};

namespace passlink {
inline bool isUsedList(const llvm::GlobalValue &Global) {
  return Global.getName() == "llvm.used" || Global.getName() == "llvm.compiler.used";
}
} // namespace passlink
