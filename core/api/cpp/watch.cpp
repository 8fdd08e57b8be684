// Tells Rust which function inkwell is about to edit or to look into. core/build has the linker put
// these in the place of LLVM's. Nothing else refers to this file, so unit tests link without it.
#include "api.h"

#include "llvm-c/Core.h"

#include <functional>

namespace {
LLVMValueRef functionOf(LLVMBasicBlockRef Block) {
  return passlink_function_of(LLVMBasicBlockAsValue(Block));
}

/// What is in no function yet may be edited freely.
void edit(LLVMValueRef Function) {
  if (Function)
    passlink_will_edit(Function);
}
} // namespace

#define WATCH(Name, Parameters, Arguments, Notice)                                                 \
  extern "C" decltype(Name) __real_##Name;                                                         \
  extern "C" decltype(std::function(Name))::result_type __wrap_##Name Parameters {                 \
    Notice;                                                                                        \
    return __real_##Name Arguments;                                                                \
  }

using Block = LLVMBasicBlockRef;
using Builder = LLVMBuilderRef;
using Value = LLVMValueRef;

WATCH(LLVMPositionBuilder, (Builder B, Block At, Value I), (B, At, I), edit(functionOf(At)))
WATCH(LLVMPositionBuilderAtEnd, (Builder B, Block At), (B, At), edit(functionOf(At)))
WATCH(LLVMPositionBuilderBefore, (Builder B, Value I), (B, I), edit(passlink_function_of(I)))
WATCH(LLVMSetOperand, (Value I, unsigned N, Value V), (I, N, V), edit(passlink_function_of(I)))
WATCH(LLVMAddIncoming, (Value I, Value *V, Block *B, unsigned N), (I, V, B, N),
      edit(passlink_function_of(I)))
WATCH(LLVMReplaceAllUsesWith, (Value Old, Value New), (Old, New),
      LLVMIsConstant(Old) ? passlink_will_edit(nullptr) : edit(passlink_function_of(Old)))
WATCH(LLVMInstructionEraseFromParent, (Value I), (I), edit(passlink_function_of(I)))
WATCH(LLVMInstructionRemoveFromParent, (Value I), (I), edit(passlink_function_of(I)))
WATCH(LLVMAppendBasicBlockInContext, (LLVMContextRef C, Value F, const char *Name), (C, F, Name),
      edit(F))
WATCH(LLVMInsertBasicBlockInContext, (LLVMContextRef C, Block Next, const char *Name),
      (C, Next, Name), edit(functionOf(Next)))
WATCH(LLVMAppendExistingBasicBlock, (Value F, Block B), (F, B), edit(F))
WATCH(LLVMRemoveBasicBlockFromParent, (Block B), (B), edit(functionOf(B)))
WATCH(LLVMMoveBasicBlockBefore, (Block B, Block To), (B, To),
      (edit(functionOf(B)), edit(functionOf(To))))
WATCH(LLVMMoveBasicBlockAfter, (Block B, Block To), (B, To),
      (edit(functionOf(B)), edit(functionOf(To))))

WATCH(LLVMGetFirstBasicBlock, (Value F), (F), passlink_will_read(F))
WATCH(LLVMGetLastBasicBlock, (Value F), (F), passlink_will_read(F))
WATCH(LLVMGetBasicBlocks, (Value F, Block *All), (F, All), passlink_will_read(F))
WATCH(LLVMGetFirstUse, (Value V), (V), passlink_will_read(passlink_function_of(V)))
