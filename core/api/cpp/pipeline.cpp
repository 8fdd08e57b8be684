// Pass managers of a pass's own.
#include "graveyard.h"
#include "managers.h"

#include "llvm/Analysis/ProfileSummaryInfo.h"
#include "llvm/Passes/PassBuilder.h"

using namespace llvm;
using namespace passlink;

void passlink_run_passes(PasslinkGraveyardRef Graveyard, void *Target, LLVMValueRef Handle,
                         PasslinkBytes Pipeline, PasslinkBuffer *Complaint) {
  Function &F = *unwrap<Function>(Handle);
  PassBuilder Builder(static_cast<TargetMachine *>(Target));
  FunctionPassManager Passes;
  if (Error Failure = Builder.parsePassPipeline(Passes, text(Pipeline)))
    return append(Complaint, toString(std::move(Failure)));
  Graveyard->Analyses.invalidate(F, PreservedAnalyses::none());
  // Some passes count on finding this one cached. Nothing invalidates it.
  const_cast<ModuleAnalysisManager *>(
      Graveyard->Analyses.getResult<ModuleAnalysisManagerFunctionProxy>(F).OuterAM)
      ->getResult<ProfileSummaryAnalysis>(*F.getParent());
  Graveyard->renew(F);
  Passes.run(F, Graveyard->Analyses);
}

PasslinkRawUnit passlink_open_unit(LLVMModuleRef M) {
  auto *Loops = new LoopAnalysisManager;
  auto *Functions = new FunctionAnalysisManager;
  auto *Components = new CGSCCAnalysisManager;
  auto *Modules = new ModuleAnalysisManager;
  PassBuilder Builder;
  Builder.registerModuleAnalyses(*Modules);
  Builder.registerCGSCCAnalyses(*Components);
  Builder.registerFunctionAnalyses(*Functions);
  Builder.registerLoopAnalyses(*Loops);
  Builder.crossRegisterProxies(*Loops, *Functions, *Components, *Modules);
  return {M, reinterpret_cast<PasslinkAnalysesRef>(Functions), Modules};
}

void passlink_clear_analyses(const PasslinkRawUnit *Unit) {
  manager(Unit->function_analyses).clear();
  static_cast<ModuleAnalysisManager *>(Unit->module_analyses)->clear();
}
