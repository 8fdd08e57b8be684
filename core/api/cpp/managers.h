// The analysis manager behind a PasslinkAnalysesRef.
#pragma once

#include "api.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/PassManager.h"

namespace passlink {
inline llvm::FunctionAnalysisManager &manager(PasslinkAnalysesRef Analyses) {
  return *reinterpret_cast<llvm::FunctionAnalysisManager *>(Analyses);
}

/// About the function that holds a block.
template <typename Analysis> auto &ask(PasslinkAnalysesRef Analyses, LLVMBasicBlockRef Block) {
  return manager(Analyses).getResult<Analysis>(*llvm::unwrap(Block)->getParent());
}

/// About a function, or the one that holds an instruction.
template <typename Analysis> auto &ask(PasslinkAnalysesRef Analyses, LLVMValueRef Handle) {
  auto *I = llvm::dyn_cast<llvm::Instruction>(llvm::unwrap(Handle));
  return manager(Analyses).getResult<Analysis>(I ? *I->getFunction()
                                                 : *llvm::unwrap<llvm::Function>(Handle));
}

inline llvm::Loop *loopWith(PasslinkAnalysesRef Analyses, LLVMBasicBlockRef Header) {
  llvm::Loop *L = ask<llvm::LoopAnalysis>(Analyses, Header).getLoopFor(llvm::unwrap(Header));
  return L && L->getHeader() == llvm::unwrap(Header) ? L : nullptr;
}
} // namespace passlink
