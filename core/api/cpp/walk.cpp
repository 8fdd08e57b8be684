// Questions about IR that the C API cannot ask, or only with one call for each element.
#include "api.h"
#include "calls.h"

#include "llvm/ADT/SCCIterator.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/CallGraph.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/CFG.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/GlobPattern.h"
#include "llvm/Transforms/Utils/Local.h"
#include "llvm/Transforms/Utils/PromoteMemToReg.h"

using namespace llvm;
using namespace passlink;

namespace {
template <typename Range> void extendUnique(PasslinkList List, Range &&Handles) {
  extend(List, SmallSetVector<const void *, 8>(Handles.begin(), Handles.end()));
}

/// In batches, because measuring a linked list first would walk it twice.
template <typename Range> void extendInstructions(PasslinkList List, Range &&Instructions) {
  const void *Batch[256];
  size_t Count = 0;
  for (Instruction &I : Instructions) {
    // The walk waits for memory. The pass will read the opcode, often on another cache line than
    // the link, and the next instructions were mostly allocated just behind this one.
    __builtin_prefetch(&I);
    __builtin_prefetch(reinterpret_cast<char *>(&I) + 512);
    Batch[Count++] = &I;
    if (Count == std::size(Batch))
      List.extend(List.vector, Batch, std::exchange(Count, 0));
  }
  List.extend(List.vector, Batch, Count);
}

/// The call that only a return may follow.
CallInst *finalCall(BasicBlock &Block) {
  CallInst *Call = Block.getTerminatingMustTailCall();
  return Call ? Call : Block.getTerminatingDeoptimizeCall();
}

bool mustComeFirst(Instruction &I) {
  auto *Convergence = dyn_cast<ConvergenceControlInst>(&I);
  return isa<PHINode>(I) || I.isEHPad() || (Convergence && !Convergence->isAnchor());
}
} // namespace

void passlink_demangle(PasslinkBytes Symbol, PasslinkBuffer *Name) {
  append(Name, demangle(text(Symbol)));
}

bool passlink_glob_matches(PasslinkBytes Pattern, PasslinkBytes Text, PasslinkBuffer *Error) {
  Expected<GlobPattern> Glob = GlobPattern::create(text(Pattern));
  if (Glob)
    return Glob->match(text(Text));
  append(Error, toString(Glob.takeError()));
  return false;
}

void passlink_annotations(LLVMValueRef Function, PasslinkBuffer *Annotations) {
  Module &M = *unwrap<llvm::Function>(Function)->getParent();
  GlobalVariable *Table = M.getNamedGlobal("llvm.global.annotations");
  if (!Table || !Table->hasInitializer())
    return;
  // From the function's uses: reading the table for each function would be quadratic.
  for (User *User : unwrap(Function)->users()) {
    auto *Row = dyn_cast<ConstantStruct>(User);
    StringRef Text;
    if (Row && Row->getNumOperands() > 1 && is_contained(Row->users(), Table->getInitializer()) &&
        getConstantStringInfo(Row->getOperand(1), Text)) {
      append(Annotations, Text);
      append(Annotations, StringRef("\0", 1));
    }
  }
}

void passlink_function_instructions(LLVMValueRef F, PasslinkList Instructions) {
  extendInstructions(Instructions, instructions(unwrap<Function>(F)));
}

void passlink_block_instructions(LLVMBasicBlockRef Block, PasslinkList Instructions) {
  extendInstructions(Instructions, *unwrap(Block));
}

void passlink_successors(LLVMBasicBlockRef Block, PasslinkList Blocks) {
  extendUnique(Blocks, successors(unwrap(Block)));
}

void passlink_predecessors(LLVMBasicBlockRef Block, PasslinkList Blocks) {
  extendUnique(Blocks, predecessors(unwrap(Block)));
}

bool passlink_has_edge(LLVMBasicBlockRef From, LLVMBasicBlockRef To) {
  return is_contained(successors(unwrap(From)), unwrap(To));
}

void passlink_call_sites(LLVMValueRef Function, PasslinkList Instructions) {
  SmallVector<CallBase *> Calls;
  findCalls(*unwrap(Function), Calls);
  extend(Instructions, Calls);
}

void passlink_call_graph_components(LLVMModuleRef M, PasslinkList Functions) {
  CallGraph Graph(*unwrap(M));
  for (Function &F : *unwrap(M)) {
    // The graph omits calls through aliases, and its root does not reach dead functions.
    SmallVector<CallBase *> Calls;
    findCalls(F, Calls);
    for (CallBase *Call : Calls)
      if (!Call->getCalledFunction())
        Graph[Call->getFunction()]->addCalledFunction(nullptr, Graph[&F]);
    Graph.getExternalCallingNode()->addCalledFunction(nullptr, Graph[&F]);
  }
  SmallVector<Function *> Order;
  for (auto Component = scc_begin(&Graph); !Component.isAtEnd(); ++Component) {
    for (CallGraphNode *Node : *Component)
      if (Function *F = Node->getFunction(); F && !F->isDeclaration())
        Order.push_back(F);
    Order.push_back(nullptr);
  }
  extend(Functions, Order);
}

LLVMValueRef passlink_callee(LLVMValueRef I) {
  auto *Call = dyn_cast<CallBase>(unwrap(I));
  return wrap(Call ? dyn_cast<Function>(Call->getCalledOperand()->stripPointerCastsAndAliases())
                   : nullptr);
}

PasslinkBytes passlink_opcode_name(LLVMValueRef I) {
  return bytes(unwrap<Instruction>(I)->getOpcodeName());
}

bool passlink_is_elf(LLVMModuleRef M) { return unwrap(M)->getTargetTriple().isOSBinFormatELF(); }

bool passlink_is_naked(LLVMValueRef F) {
  return unwrap<Function>(F)->hasFnAttribute(Attribute::Naked);
}

LLVMValueRef passlink_block_start(LLVMBasicBlockRef Block) {
  for (Instruction &I : *unwrap(Block)) {
    auto *Alloca = dyn_cast<AllocaInst>(&I);
    if (!mustComeFirst(I) && !(Alloca && Alloca->isStaticAlloca()))
      return wrap(&I);
  }
  return nullptr;
}

bool passlink_may_precede(LLVMValueRef Anchor) {
  Instruction &I = *unwrap<Instruction>(Anchor);
  // A cast may stand between that call and its return.
  CallInst *Final = isa<ReturnInst, BitCastInst>(I) ? finalCall(*I.getParent()) : nullptr;
  return !mustComeFirst(I) && !(Final && Final->comesBefore(&I));
}

LLVMValueRef passlink_block_exit(LLVMBasicBlockRef Block) {
  Instruction *Last = unwrap(Block)->getTerminator();
  auto *Cleanup = dyn_cast_or_null<CleanupReturnInst>(Last);
  if (!isa_and_nonnull<ReturnInst, ResumeInst>(Last) && !(Cleanup && Cleanup->unwindsToCaller()))
    return nullptr;
  CallInst *Final = finalCall(*unwrap(Block));
  return wrap(Final ? Final : Last);
}

bool passlink_has_property(LLVMValueRef Handle, PasslinkProperty Property) {
  Instruction *I = unwrap<Instruction>(Handle);
  switch (Property) {
  case PasslinkReadsMemory:
    return I->mayReadFromMemory();
  case PasslinkWritesMemory:
    return I->mayWriteToMemory();
  case PasslinkHasSideEffects:
    return I->mayHaveSideEffects();
  case PasslinkAlwaysContinues:
    return isGuaranteedToTransferExecutionToSuccessor(I);
  case PasslinkIsPad:
    return I->isEHPad();
  case PasslinkIsPromotable:
    auto *Slot = dyn_cast<AllocaInst>(I);
    return Slot && !Slot->isArrayAllocation() && isAllocaPromotable(Slot);
  }
}

bool passlink_is_free_operand(LLVMValueRef Handle, uint32_t Index) {
  Instruction *I = unwrap<Instruction>(Handle);
  if (Index >= I->getNumOperands() || I->getOperand(Index)->getType()->isLabelTy())
    return false;
  // Its clauses must be constants, which LLVM's list of such operands leaves out.
  return !isa<LandingPadInst>(I) && canReplaceOperandWithVariable(I, Index);
}
