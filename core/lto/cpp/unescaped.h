// Local variables that partitions share, and whose address the program never takes.
#pragma once

#include "llvm/IR/GlobalVariable.h"

namespace passlink {

constexpr llvm::StringLiteral UnescapedMark = "passlink.unescaped";

/// While it is marked, the variable is not local: or LLVM would conclude, from the functions that
/// it can see, which calls leave it alone.
inline void markUnescaped(llvm::GlobalVariable &Variable) {
  Variable.addAttribute(UnescapedMark);
  Variable.setLinkage(llvm::GlobalValue::ExternalLinkage);
  Variable.setVisibility(llvm::GlobalValue::HiddenVisibility);
}

inline bool isMarkedUnescaped(const llvm::GlobalVariable &Variable) {
  return Variable.hasAttribute(UnescapedMark);
}

/// Undoes markUnescaped, once the optimizer is done.
inline void settleUnescaped(llvm::GlobalVariable &Variable) {
  if (!isMarkedUnescaped(Variable))
    return;
  Variable.setAttributes(
      Variable.getAttributes().removeAttribute(Variable.getContext(), UnescapedMark));
  if (!Variable.isDeclaration())
    Variable.setLinkage(llvm::GlobalValue::InternalLinkage);
}

} // namespace passlink
