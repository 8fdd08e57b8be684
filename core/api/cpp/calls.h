// The direct calls of a function, and what they are known not to do.
#pragma once

#include "llvm/IR/AttributeMask.h"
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

inline llvm::AttributeList admitSideEffects(llvm::LLVMContext &Context, llvm::AttributeList List,
                                            unsigned Arguments) {
  using A = llvm::Attribute;
  llvm::AttributeMask OfFunction, OfArgument;
  for (auto Kind : {A::Memory, A::Speculatable, A::NoSync, A::NoFree, A::WillReturn})
    OfFunction.addAttribute(Kind);
  for (auto Kind : {A::ReadNone, A::ReadOnly, A::WriteOnly, A::Captures, A::Initializes})
    OfArgument.addAttribute(Kind);
  for (unsigned Index = 0; Index < Arguments; ++Index)
    List = List.removeParamAttributes(Context, Index, OfArgument);
  return List.removeFnAttributes(Context, OfFunction);
}
} // namespace passlink
