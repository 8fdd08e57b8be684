// Connects a PassBuilder's callbacks to Rust.
#include "sink.h"

#include "llvm/IR/Module.h"
#include "llvm/Passes/StandardInstrumentations.h"
#include "llvm/Plugins/PassPlugin.h"

using namespace llvm;
using namespace passlink;

static_assert(sizeof(PasslinkPluginInfo) == sizeof(PassPluginLibraryInfo));

namespace {

/// How many builders have been given the plugins on this thread.
thread_local size_t Registered = 0;

/// Visits each extension point's list of callbacks, in the order of Rust's `Point`.
template <typename Action> void forEachPoint(PassBuilder &B, Action Act) {
  uint8_t Point = 0;
  auto Visit = [&](auto &...Callbacks) { (Act(Point++, Callbacks), ...); };
  Visit(B.PipelineStartEPCallbacks, B.PipelineEarlySimplificationEPCallbacks, B.PeepholeEPCallbacks,
        B.LateLoopOptimizationsEPCallbacks, B.LoopOptimizerEndEPCallbacks,
        B.ScalarOptimizerLateEPCallbacks, B.CGSCCOptimizerLateEPCallbacks,
        B.OptimizerEarlyEPCallbacks, B.VectorizerStartEPCallbacks, B.VectorizerEndEPCallbacks,
        B.OptimizerLastEPCallbacks, B.FullLinkTimeOptimizationEarlyEPCallbacks,
        B.FullLinkTimeOptimizationLastEPCallbacks);
}

int8_t phaseNumber() { return -1; }
int8_t phaseNumber(ThinOrFullLTOPhase Phase) { return static_cast<int8_t>(Phase); }

} // namespace

void passlink_builder_listen(void *Builder, const void *Plugin) {
  PassBuilder &B = builder(Builder);
  forEachPoint(B, [&](uint8_t Point, auto &Callbacks) {
    Callbacks.push_back([&B, Plugin, Point](auto &Passes, OptimizationLevel Level, auto... Phase) {
      PasslinkFiring Firing{Point, uint8_t(Level.getSpeedupLevel()), uint8_t(Level.getSizeLevel()),
                            phaseNumber(Phase...)};
      passlink_at_point(Plugin, Firing, sink(B, Passes));
    });
  });
}

void passlink_builder_parse_names(void *Builder) {
  PassBuilder &B = builder(Builder);
  auto Parse = [&B](StringRef Name, auto &Passes, ArrayRef<PassBuilder::PipelineElement> Inner) {
    return Inner.empty() && passlink_parse(sink(B, Passes), bytes(Name), Passes.isEmpty());
  };
  B.ModulePipelineParsingCallbacks.push_back(Parse);
  B.CGSCCPipelineParsingCallbacks.push_back(Parse);
  B.FunctionPipelineParsingCallbacks.push_back(Parse);
  B.LoopPipelineParsingCallbacks.push_back(Parse);
  ++Registered;
}

void passlink_builder_add_cpp(void *Builder, void *Entry, bool Placed) {
  PassBuilder &B = builder(Builder);
  SmallVector<size_t, 16> Sizes;
  forEachPoint(B, [&](uint8_t, auto &Callbacks) { Sizes.push_back(Callbacks.size()); });
  PassPluginLibraryInfo Info = reinterpret_cast<PassPluginLibraryInfo (*)()>(Entry)();
  if (Info.RegisterPassBuilderCallbacks)
    Info.RegisterPassBuilderCallbacks(B);
  if (!Placed)
    forEachPoint(B, [&](uint8_t Point, auto &Callbacks) { Callbacks.truncate(Sizes[Point]); });
}

bool passlink_builder_has_pass(void *Builder, PasslinkBytes Name) {
  ModulePassManager Scratch;
  return !errorToBool(builder(Builder).parsePassPipeline(Scratch, text(Name)));
}

void passlink_sink_parse(PasslinkSink Sink, PasslinkBytes Text, PasslinkBuffer *Complaint) {
  withManager(Sink, [&](auto &Passes) {
    if (Error Failure = builder(Sink.builder).parsePassPipeline(Passes, text(Text)))
      append(Complaint, toString(std::move(Failure)));
  });
}

void passlink_run_pipeline(LLVMModuleRef Ref, void *Target, PasslinkBytes Text,
                           PasslinkBuffer *Complaint) {
  Module &M = *unwrap(Ref);
  LoopAnalysisManager Loops;
  FunctionAnalysisManager Functions;
  CGSCCAnalysisManager Components;
  ModuleAnalysisManager Modules;
  PassInstrumentationCallbacks Callbacks;
  StandardInstrumentations Instrumentations(M.getContext(), /*DebugLogging=*/false);
  Instrumentations.registerCallbacks(Callbacks, &Modules);

  size_t Before = Registered;
  PassBuilder B(static_cast<TargetMachine *>(Target), {}, std::nullopt, &Callbacks);
  // In a static tool the constructor's hook has done this.
  if (Registered == Before)
    passlink_register(&B);
  B.registerModuleAnalyses(Modules);
  B.registerCGSCCAnalyses(Components);
  B.registerFunctionAnalyses(Functions);
  B.registerLoopAnalyses(Loops);
  B.crossRegisterProxies(Loops, Functions, Components, Modules);

  ModulePassManager Passes;
  passlink_sink_parse(sink(B, Passes), Text, Complaint);
  Passes.run(M, Modules);
}
