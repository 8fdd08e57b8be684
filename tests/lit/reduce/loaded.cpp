// A plugin from -load-pass-plugin, whose pass has no name in LLVM's instrumentation, and which can
// crash in two places or report a fatal error.
// RUN: llvm-config --cxxflags >%t.rsp && clang++ -shared -fPIC @%t.rsp %s -o %t.so
// RUN: %unoptimized %inputs/program.c -o %t.bc
// RUN: reduce %t.bc -o %t.ll -- -load-pass-plugin %t.so -passes=sroa,fragile,gvn 2>%t.log && cat %t.log %t.ll | FileCheck %s
// CHECK: pass 'Fragile' fails: signal: 4 (SIGILL) at {{.*}}.so+0x
// CHECK: opt -load-pass-plugin {{.*}}.so{{'?}} -passes=fragile -disable-output
// CHECK: shl i32 0, 0
// CHECK-NEXT: ret void

// RUN: llvm-extract --func=distance %t.bc | reduce - -o - -- -load-pass-plugin=%t.so -passes=fragile 2>&1 | FileCheck %s --check-prefix=FATAL
// FATAL: pass 'Fragile' fails: cannot multiply
// FATAL: mul i32 0, 0

#include "llvm/Passes/PassBuilder.h"
#include "llvm/Plugins/PassPlugin.h"

using namespace llvm;

struct Fragile : PassInfoMixin<Fragile> {
  PreservedAnalyses run(Function &F, FunctionAnalysisManager &) {
    if (F.getInstructionCount() == 1)
      __builtin_trap();
    for (Instruction &I : F.getEntryBlock()) {
      if (I.getOpcode() == Instruction::Mul && F.getParent()->size() == 1)
        report_fatal_error("cannot multiply");
      if (I.getOpcode() == Instruction::Shl)
        __builtin_trap();
    }
    return PreservedAnalyses::all();
  }
};

extern "C" PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "fragile", "1", [](PassBuilder &Builder) {
            Builder.registerPipelineParsingCallback(
                [](StringRef Name, FunctionPassManager &Passes, auto) {
                  if (Name == "fragile")
                    Passes.addPass(Fragile());
                  return Name == "fragile";
                });
          }};
}
