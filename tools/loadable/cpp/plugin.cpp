// The plugin as LLVM sees it.
#include "loadable.h"
#include "sink.h"

#include "llvm/IR/Module.h"
#include "llvm/Plugins/PassPlugin.h"

using namespace llvm;
using namespace passlink;

struct PasslinkCodegen {
  Module &M;
  TargetMachine &Target;
  CodeGenFileType Kind;
  raw_pwrite_stream &Output;
};

namespace {

using Phase = ThinOrFullLTOPhase;

PasslinkPipeline pipeline(OptimizationLevel Level, Phase When) {
  return {uint8_t(Level.getSpeedupLevel()), uint8_t(Level.getSizeLevel()), int8_t(When)};
}

void listenForEnds(PassBuilder &B) {
  auto Close = [&B](ModulePassManager &Passes, OptimizationLevel Level, Phase When) {
    passlink_loadable_close(sink(B, Passes), pipeline(Level, When));
  };
  B.registerOptimizerLastEPCallback(Close);
  B.registerFullLinkTimeOptimizationLastEPCallback(
      [Close](auto &Passes, auto Level) { Close(Passes, Level, Phase::FullLTOPostLink); });
}

void listenForStarts(PassBuilder &B, std::shared_ptr<bool> Opened) {
  auto Open = [&B, Opened](ModulePassManager &Passes, OptimizationLevel Level, Phase When) {
    // Only now, to come behind the sanitizers, which clang registers after its plugins.
    if (!std::exchange(*Opened, true))
      listenForEnds(B);
    passlink_loadable_open(sink(B, Passes), pipeline(Level, When));
  };
  B.registerPipelineStartEPCallback(
      [Open](auto &Passes, auto Level) { Open(Passes, Level, Phase::None); });
  B.registerFullLinkTimeOptimizationEarlyEPCallback(
      [Open](auto &Passes, auto Level) { Open(Passes, Level, Phase::FullLTOPostLink); });
  B.registerPipelineEarlySimplificationEPCallback([Open](auto &Passes, auto Level, Phase When) {
    if (When == Phase::ThinLTOPostLink)
      return Open(Passes, Level, When);
    passlink_loadable_learn(pipeline(Level, When));
  });
}

void watchFirstPass(PassInstrumentationCallbacks &Callbacks, std::shared_ptr<bool> Opened) {
  Callbacks.registerBeforeNonSkippedPassCallback([Opened](StringRef, const Any &Unit) {
    if (auto *M = any_cast<const Module *>(&Unit); M && !std::exchange(*Opened, true))
      passlink_loadable_bypassed(wrap(*M));
  });
}

void registerAll(PassBuilder &B) {
  auto Opened = std::make_shared<bool>(false);
  listenForStarts(B, Opened);
  if (auto *Callbacks = B.getPassInstrumentationCallbacks())
    watchFirstPass(*Callbacks, Opened);
  passlink_register(&B);
  // The callback that passlink_register has just added, for the names of our passes.
  auto &Parse = B.ModulePipelineParsingCallbacks.back();
  Parse = [&B, Parse](StringRef Name, ModulePassManager &Passes, auto Inner) {
    bool Ours = Parse(Name, Passes, Inner);
    if (Ours)
      passlink_loadable_parsed(sink(B, Passes));
    return Ours;
  };
}

bool beforeCodegen(Module &M, TargetMachine &Target, CodeGenFileType Kind,
                   raw_pwrite_stream &Output) {
  PasslinkCodegen Codegen{M, Target, Kind, Output};
  return passlink_loadable_pre_codegen(wrap(&M), &Target, &Codegen);
}

} // namespace

bool passlink_loadable_cpp_pre_codegen(void *Entry, PasslinkCodegen *C) {
  auto *Callback = reinterpret_cast<PassPluginLibraryInfo (*)()>(Entry)().PreCodeGenCallback;
  return Callback && Callback(C->M, C->Target, C->Kind, C->Output);
}

PassPluginLibraryInfo info() asm("passlink_plugin_info");
PassPluginLibraryInfo info() {
  return {LLVM_PLUGIN_API_VERSION, "passlink", LLVM_VERSION_STRING, registerAll, beforeCodegen};
}

// The host has Polly already, and would run it twice.
PassPluginLibraryInfo noExtension() asm("passlink_extension_Polly");
PassPluginLibraryInfo noExtension() { return {LLVM_PLUGIN_API_VERSION, "", "", nullptr}; }
