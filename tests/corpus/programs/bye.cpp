// The plugin bye as one would write it for stock LLVM.
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Plugins/PassPlugin.h"

using namespace llvm;

namespace {

cl::opt<bool> Wave("wave-goodbye", cl::desc("Print each function's name"));

struct Goodbye : PassInfoMixin<Goodbye> {
  PreservedAnalyses run(Function &F, FunctionAnalysisManager &) {
    if (Wave)
      errs() << "Bye: " << F.getName() << '\n';
    return PreservedAnalyses::all();
  }
};

void registerCallbacks(PassBuilder &Builder) {
  Builder.registerVectorizerStartEPCallback(
      [](FunctionPassManager &Passes, OptimizationLevel) { Passes.addPass(Goodbye()); });
  Builder.registerPipelineParsingCallback(
      [](StringRef Name, FunctionPassManager &Passes, ArrayRef<PassBuilder::PipelineElement>) {
        if (Name == "goodbye")
          Passes.addPass(Goodbye());
        return Name == "goodbye";
      });
}

} // namespace

extern "C" PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "bye", "1", registerCallbacks};
}
