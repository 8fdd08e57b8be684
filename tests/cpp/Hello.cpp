// An ordinary C++ plugin. It is built more than once, each time with another NAME but with the same
// symbols, as two plugins that began as copies of one tutorial have.
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Plugins/PassPlugin.h"

using namespace llvm;

cl::opt<std::string> Greeting(NAME "-greeting", cl::init("hello"));

struct HelloPass : PassInfoMixin<HelloPass> {
  PreservedAnalyses run(Function &F, FunctionAnalysisManager &Analyses) {
    errs() << NAME ": " << Greeting << ' ' << F.getName() << ", loops "
           << Analyses.getResult<LoopAnalysis>(F).getLoopsInPreorder().size() << '\n';
    return PreservedAnalyses::all();
  }
};

void addHello(PassBuilder &Builder) {
  Builder.registerVectorizerStartEPCallback(
      [](FunctionPassManager &Passes, OptimizationLevel) { Passes.addPass(HelloPass()); });
  Builder.registerPipelineParsingCallback(
      [](StringRef Name, FunctionPassManager &Passes, ArrayRef<PassBuilder::PipelineElement>) {
        if (Name == NAME)
          Passes.addPass(HelloPass());
        return Name == NAME;
      });
}

bool beforeCodegen(Module &, TargetMachine &, CodeGenFileType, raw_pwrite_stream &) {
  errs() << NAME ": before code generation\n";
  return false;
}

extern "C" LLVM_ATTRIBUTE_WEAK PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, NAME, "1", addHello, beforeCodegen};
}
