// The direct calls of a function.
#pragma once

#include "llvm/IR/GlobalAlias.h"
#include "llvm/IR/InstrTypes.h"

namespace passlink {
/// Appends the calls of `Callee` and of its aliases.
inline void findCalls(llvm::Value &Callee, llvm::SmallVectorImpl<llvm::CallBase *> &Calls) {
  for (llvm::Use &Use : Callee.uses()) {
    auto *Call = llvm::dyn_cast<llvm::CallBase>(Use.getUser());
    if (Call && Call->isCallee(&Use) && Call->getParent() && Call->getFunction())
      Calls.push_back(Call);
    else if (llvm::isa<llvm::GlobalAlias>(Use.getUser()))
      findCalls(*Use.getUser(), Calls);
  }
}
} // namespace passlink
