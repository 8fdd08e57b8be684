// The benchmark's C++ twin of tests/passes/src/api/walk.rs.
#include "llvm/IR/InstIterator.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Plugins/PassPlugin.h"

#include <atomic>

using namespace llvm;

std::atomic<uint64_t> Accesses;

struct Walk : PassInfoMixin<Walk> {
  PreservedAnalyses run(Function &F, FunctionAnalysisManager &) {
    Accesses +=
        count_if(instructions(F), [](Instruction &I) { return isa<LoadInst, StoreInst>(I); });
    return PreservedAnalyses::all();
  }
  static bool isRequired() { return true; }
};

extern "C" PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "walk-cpp", "1", [](PassBuilder &Builder) {
            Builder.registerPipelineParsingCallback([](StringRef Name, FunctionPassManager &Passes,
                                                       ArrayRef<PassBuilder::PipelineElement>) {
              if (Name == "walk-cpp")
                Passes.addPass(Walk());
              return Name == "walk-cpp";
            });
          }};
}
