// LLVM's verifier, made quick enough to run after each pass.
#include "api.h"

#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Verifier.h"

using namespace llvm;
using namespace passlink;

namespace {
/// Whether the locations in a function follow the two rules that inserting code can break.
bool locationsLookRight(Function &F) {
  return all_of(instructions(F), [&](Instruction &I) {
    if (DILocation *Location = I.getDebugLoc())
      return Location->getInlinedAtScope()->getSubprogram() == F.getSubprogram();
    auto *Call = dyn_cast<CallBase>(&I);
    return !Call || !Call->getCalledFunction() || !Call->getCalledFunction()->getSubprogram();
  });
}

/// Verifies a function with its debug info out of sight. From there the verifier would walk all
/// the compile unit's types and variables, for each function again.
bool isBrokenApartFromDebugInfo(Function &F) {
  struct Hidden {
    Instruction *I;
    DebugLoc Location;
    DbgMarker *Records;
    SmallVector<std::pair<unsigned, MDNode *>, 0> Attached;
  };
  std::vector<Hidden> All;
  for (Instruction &I : instructions(F)) {
    All.push_back({&I, std::exchange(I.DbgLoc, DebugLoc()), std::exchange(I.DebugMarker, nullptr)});
    for (unsigned Kind : {LLVMContext::MD_loop, LLVMContext::MD_DIAssignID})
      if (MDNode *Node = I.getMetadata(Kind)) {
        All.back().Attached.emplace_back(Kind, Node);
        I.Value::setMetadata(Kind, nullptr);
      }
  }
  DISubprogram *Subprogram = F.getSubprogram();
  F.setSubprogram(nullptr);
  bool Broken = verifyFunction(F);
  F.setSubprogram(Subprogram);
  for (Hidden &Each : All) {
    Each.I->DbgLoc = std::move(Each.Location);
    Each.I->DebugMarker = Each.Records;
    for (auto [Kind, Node] : Each.Attached)
      Each.I->Value::setMetadata(Kind, Node);
  }
  return Broken;
}
} // namespace

void passlink_verify_function(LLVMValueRef Ref, PasslinkBuffer *Complaint) {
  Function &F = *unwrap<Function>(Ref);
  if (F.getSubprogram() && locationsLookRight(F) && !isBrokenApartFromDebugInfo(F))
    return;
  std::string Text;
  raw_string_ostream Stream(Text);
  if (verifyFunction(F, &Stream))
    append(Complaint, Text);
}

void passlink_verify_module(LLVMModuleRef Ref, PasslinkBuffer *Complaint) {
  std::string Text;
  raw_string_ostream Stream(Text);
  if (verifyModule(*unwrap(Ref), &Stream))
    append(Complaint, Text);
}
