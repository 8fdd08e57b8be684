// Hooks on every PassBuilder and on each module pipeline that it builds.
#include "host.h"
#include "sink.h"
#include "wrap.h"

#include "llvm/Plugins/PassPlugin.h"

using namespace llvm;
using namespace passlink;

namespace {

using Phase = ThinOrFullLTOPhase;

/// A pass that has a builder of its own, as Polly does, gives it no instrumentation.
bool isTopLevel(PassBuilder *B) { return B->getPassInstrumentationCallbacks(); }

ModulePassManager framed(PassBuilder *B, const PasslinkDefaultPipeline *Kind,
                         function_ref<ModulePassManager()> Build) {
  if (!isTopLevel(B))
    return Build();
  passlink_pipeline_begin(Kind);
  ModulePassManager Whole, Body = Build(), After;
  passlink_pipeline_end(sink(*B, Whole), sink(*B, Body), sink(*B, After));
  Whole.addPass(std::move(Body));
  Whole.addPass(std::move(After));
  return Whole;
}

ModulePassManager framed(PassBuilder *B, OptimizationLevel Level, Phase When, bool Fat,
                         function_ref<ModulePassManager()> Build) {
  PasslinkDefaultPipeline Kind{int8_t(When), uint8_t(Level.getSpeedupLevel()),
                               uint8_t(Level.getSizeLevel()), Fat};
  return framed(B, &Kind, Build);
}

} // namespace

PASSLINK_WRAP(void, Construct,
              "_ZN4llvm11PassBuilderC1EPNS_13TargetMachineENS_21PipelineTuningOptionsESt8optional"
              "INS_10PGOOptionsEEPNS_28PassInstrumentationCallbacksENS_18IntrusiveRefCntPtr"
              "INS_3vfs10FileSystemEEE",
              PassBuilder *B, TargetMachine *Target, PipelineTuningOptions Tuning,
              std::optional<PGOOptions> Profile, PassInstrumentationCallbacks *Callbacks,
              IntrusiveRefCntPtr<vfs::FileSystem> Files) {
  realConstruct(B, Target, Tuning, std::move(Profile), Callbacks, std::move(Files));
  if (isTopLevel(B))
    passlink_register(B);
}

PASSLINK_WRAP(Error, Parse,
              "_ZN4llvm11PassBuilder17parsePassPipelineERNS_11PassManagerINS_6ModuleE"
              "NS_15AnalysisManagerIS2_JEEEJEEENS_9StringRefE",
              PassBuilder *B, ModulePassManager &Passes, StringRef Text) {
  passlink_pipeline_check(bytes(Text));
  std::optional<Error> Outcome;
  Passes.addPass(framed(B, nullptr, [&] {
    ModulePassManager Parsed;
    Outcome.emplace(realParse(B, Parsed, Text));
    return Parsed;
  }));
  return std::move(*Outcome);
}

PASSLINK_WRAP(ModulePassManager, O0,
              "_ZN4llvm11PassBuilder22buildO0DefaultPipelineENS_17OptimizationLevelE"
              "NS_18ThinOrFullLTOPhaseE",
              PassBuilder *B, OptimizationLevel Level, Phase When) {
  return framed(B, Level, When, false, [&] { return realO0(B, Level, When); });
}

PASSLINK_WRAP(ModulePassManager, PerModule,
              "_ZN4llvm11PassBuilder29buildPerModuleDefaultPipelineENS_17OptimizationLevelE"
              "NS_18ThinOrFullLTOPhaseE",
              PassBuilder *B, OptimizationLevel Level, Phase When) {
  return framed(B, Level, When, false, [&] { return realPerModule(B, Level, When); });
}

PASSLINK_WRAP(ModulePassManager, Fat,
              "_ZN4llvm11PassBuilder26buildFatLTODefaultPipelineENS_17OptimizationLevelEbb",
              PassBuilder *B, OptimizationLevel Level, bool Thin, bool Summary) {
  return framed(B, Level, Thin ? Phase::ThinLTOPreLink : Phase::FullLTOPreLink, true,
                [&] { return realFat(B, Level, Thin, Summary); });
}

PASSLINK_WRAP(ModulePassManager, ThinPreLink,
              "_ZN4llvm11PassBuilder34buildThinLTOPreLinkDefaultPipelineENS_17OptimizationLevelE",
              PassBuilder *B, OptimizationLevel Level) {
  return framed(B, Level, Phase::ThinLTOPreLink, false, [&] { return realThinPreLink(B, Level); });
}

PASSLINK_WRAP(ModulePassManager, ThinLink,
              "_ZN4llvm11PassBuilder27buildThinLTODefaultPipelineENS_17OptimizationLevelE"
              "PKNS_18ModuleSummaryIndexE",
              PassBuilder *B, OptimizationLevel Level, const ModuleSummaryIndex *Index) {
  return framed(B, Level, Phase::ThinLTOPostLink, false,
                [&] { return realThinLink(B, Level, Index); });
}

PASSLINK_WRAP(ModulePassManager, FullPreLink,
              "_ZN4llvm11PassBuilder30buildLTOPreLinkDefaultPipelineENS_17OptimizationLevelE",
              PassBuilder *B, OptimizationLevel Level) {
  return framed(B, Level, Phase::FullLTOPreLink, false, [&] { return realFullPreLink(B, Level); });
}

PASSLINK_WRAP(ModulePassManager, FullLink,
              "_ZN4llvm11PassBuilder23buildLTODefaultPipelineENS_17OptimizationLevelE"
              "PNS_18ModuleSummaryIndexE",
              PassBuilder *B, OptimizationLevel Level, ModuleSummaryIndex *Index) {
  return framed(B, Level, Phase::FullLTOPostLink, false,
                [&] { return realFullLink(B, Level, Index); });
}

// LLVM's drivers call Polly, the one extension that LLVM is built with. Here they get an empty
// plugin, so that the real one is linked in only if a pass crate names it: see extension.cpp.
PASSLINK_WRAP(PassPluginLibraryInfo, Extension, "_Z18getPollyPluginInfov") {
  return {LLVM_PLUGIN_API_VERSION, "", "", [](PassBuilder &) {}};
}

// lld takes the real one out of its archive before it applies --wrap, unless it has a definition.
[[gnu::weak]] PassPluginLibraryInfo noExtension() asm("_Z18getPollyPluginInfov");
PassPluginLibraryInfo noExtension() { return wrapExtension(); }
