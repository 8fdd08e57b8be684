// Stops the real `opt` where it has read its options and its input and set up the target, so that
// its last step can be repeated on other modules and pipelines.
#include "reduce.h"
#include "wrap.h"

#include "llvm/Analysis/LazyCallGraph.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;

// As in opt's NewPMDriver.h, which is not installed.
namespace llvm {
class PassPlugin;
class ToolOutputFile;
} // namespace llvm
enum OutputKind { NoOutput };
enum class VerifierKind { None };
using Callback = std::function<void(PassBuilder &)>;

namespace {
TargetMachine *Machine;
PassInstrumentationCallbacks *Hooks;
function_ref<bool(Module &, const PasslinkReduceRun &)> Resume;

const Function *functionOf(const Any &Unit) {
  if (auto *F = any_cast<const Function *>(&Unit))
    return *F;
  if (auto *L = any_cast<const Loop *>(&Unit))
    return (*L)->getHeader()->getParent();
  if (auto *Component = any_cast<const LazyCallGraph::SCC *>(&Unit))
    return &(*Component)->begin()->getFunction();
  return nullptr;
}

void observe(PassBuilder &Builder, const PasslinkReduceRun &Run) {
  Hooks = Builder.getPassInstrumentationCallbacks();
  Hooks->registerBeforeNonSkippedPassCallback([&](StringRef Class, Any Unit) {
    if (!Class.contains("PassManager") && !Class.contains("PassAdaptor"))
      Run.before_pass(Run.observer, passlink::bytes(Class), wrap(functionOf(Unit)));
  });
}
} // namespace

PASSLINK_WRAP(bool, RunPassPipeline,
              "_ZN4llvm15runPassPipelineENS_9StringRefERNS_6ModuleEPNS_13TargetMachineE"
              "PNS_21TargetLibraryInfoImplEPNS_14ToolOutputFileES8_S8_S0_NS_8ArrayRef"
              "INS_10PassPluginEEENS9_ISt8functionIFvRNS_11PassBuilderEEEEENS_8opt_tool"
              "10OutputKindENSI_12VerifierKindEbbbbbbbb",
              StringRef Tool, Module &Input, TargetMachine *TM, TargetLibraryInfoImpl *Library,
              ToolOutputFile *Out, ToolOutputFile *ThinLink, ToolOutputFile *Remarks,
              StringRef Pipeline, ArrayRef<PassPlugin> Plugins, ArrayRef<Callback> Callbacks,
              OutputKind Output, VerifierKind Verifier, bool A, bool B, bool C, bool D, bool E,
              bool F, bool G, bool H) {
  auto Rest = [&](Module &M, const PasslinkReduceRun &Run) {
    SmallVector<Callback> Observed(Callbacks);
    Observed.push_back([&](PassBuilder &PB) { observe(PB, Run); });
    PrintPipelinePasses = Run.print_pipeline;
    bool Succeeded = realRunPassPipeline(
        Tool, M, TM, Library, Out, ThinLink, Remarks, passlink::text(Run.pipeline), Plugins,
        Observed, Run.write_output ? Output : NoOutput,
        Run.print_pipeline ? VerifierKind::None : Verifier, A, B, C, D, E, F, G, H);
    outs().flush();
    return Succeeded;
  };
  Machine = TM;
  Resume = Rest;
  passlink_reduce_opt_is_ready(wrap(&Input), passlink::bytes(Pipeline));
  return realRunPassPipeline(Tool, Input, TM, Library, Out, ThinLink, Remarks, Pipeline, Plugins,
                             Callbacks, Output, Verifier, A, B, C, D, E, F, G, H);
}

bool passlink_reduce_run(LLVMModuleRef M, const PasslinkReduceRun *Run) {
  return Resume(*unwrap(M), *Run);
}

void passlink_reduce_pass_name(PasslinkBytes Class, PasslinkBuffer *Name) {
  passlink::append(Name, Hooks->getPassNameForClassName(passlink::text(Class)));
}

void passlink_reduce_prepare_target(LLVMValueRef F) {
  if (Machine)
    Machine->getSubtargetImpl(*unwrap<Function>(F));
}
