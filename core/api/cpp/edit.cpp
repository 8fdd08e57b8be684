// Edits that the C API cannot make, or not without freeing what a pass may still hold.
#include "api.h"

#include "llvm/Analysis/CFG.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/EHPersonalities.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Local.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace llvm;

namespace {
/// The pad of the funclet that holds a block. colorEHFunclets would visit the whole function.
FuncletPadInst *funcletOf(BasicBlock *Start) {
  Function &F = *Start->getParent();
  if (!F.hasPersonalityFn() || !isScopedEHPersonality(classifyEHPersonality(F.getPersonalityFn())))
    return nullptr;
  SmallPtrSet<BasicBlock *, 16> Seen{Start};
  SmallVector<BasicBlock *> Work{Start};
  while (!Work.empty()) {
    BasicBlock *Block = Work.pop_back_val();
    if (Block->isEntryBlock() || Block->isEHPad())
      return dyn_cast<FuncletPadInst>(Block->getFirstNonPHIIt());
    for (BasicBlock *Before : predecessors(Block)) {
      if (auto *Return = dyn_cast<CatchReturnInst>(Before->getTerminator()))
        return dyn_cast<FuncletPadInst>(Return->getCatchSwitchParentPad());
      if (Seen.insert(Before).second)
        Work.push_back(Before);
    }
  }
  return nullptr;
}

bool belongsInEntry(Instruction &I) {
  if (auto *Alloca = dyn_cast<AllocaInst>(&I))
    return Alloca->isStaticAlloca();
  auto *Call = dyn_cast<IntrinsicInst>(&I);
  return Call && is_contained({Intrinsic::localescape, Intrinsic::experimental_convergence_entry},
                              Call->getIntrinsicID());
}
} // namespace

LLVMOperandBundleRef passlink_prepare_builder(LLVMBuilderRef Handle, LLVMValueRef Anchor,
                                              LLVMValueRef Location) {
  IRBuilder<> &Builder = *unwrap(Handle);
  BasicBlock *Block = unwrap<Instruction>(Anchor)->getParent();
  Function &F = *Block->getParent();
  DebugLoc Line = unwrap<Instruction>(Location)->getDebugLoc();
  if (!Line && F.getSubprogram())
    Line = DILocation::get(F.getContext(), 0, 0, F.getSubprogram());
  Builder.SetCurrentDebugLocation(Line ? DebugLoc(Line->getWithoutAtom()) : Line);
  Builder.setIsFPConstrained(F.hasFnAttribute(Attribute::StrictFP));

  Value *Pad = funcletOf(Block);
  if (!Pad)
    return nullptr;
  auto *Bundle = new OperandBundleDef("funclet", Pad);
  Builder.setDefaultOperandBundles(*Bundle);
  return reinterpret_cast<LLVMOperandBundleRef>(Bundle);
}

bool passlink_has_effect_between(LLVMValueRef Previous, LLVMValueRef Anchor) {
  for (Instruction *I = unwrap<Instruction>(Anchor)->getPrevNode(); I && I != unwrap(Previous);
       I = I->getPrevNode()) {
    Value *Pointer = getLoadStorePointerOperand(I);
    bool OnStack = Pointer && !I->isVolatile() && isa<AllocaInst>(getUnderlyingObject(Pointer));
    if (!OnStack && (I->mayReadFromMemory() || I->mayHaveSideEffects()))
      return true;
  }
  return false;
}

LLVMBasicBlockRef passlink_split_block(LLVMValueRef Anchor) {
  BasicBlock::iterator First = unwrap<Instruction>(Anchor)->getIterator();
  BasicBlock *Head = First->getParent();
  SmallVector<Instruction *> Staying;
  if (Head->isEntryBlock())
    for (Instruction &I : make_range(First, Head->end()))
      if (belongsInEntry(I))
        Staying.push_back(&I);
  BasicBlock *Tail = Head->splitBasicBlock(First);
  for (Instruction *I : Staying)
    I->moveBefore(Head->getTerminator()->getIterator());
  return wrap(Tail);
}

LLVMBasicBlockRef passlink_split_edge(LLVMBasicBlockRef FromHandle, LLVMBasicBlockRef ToHandle) {
  BasicBlock *From = unwrap(FromHandle), *To = unwrap(ToHandle);
  if (To->isEHPad() || isa<IndirectBrInst>(From->getTerminator()) ||
      isPresplitCoroSuspendExitEdge(*From, *To))
    return nullptr;
  // A PHI that is left with one input must not be folded: that would free it.
  auto Options = CriticalEdgeSplittingOptions().setMergeIdenticalEdges().setKeepOneInputPHIs();
  return wrap(SplitKnownCriticalEdge(From->getTerminator(), GetSuccessorNumber(From, To), Options));
}

LLVMValueRef passlink_split_normal_edge(LLVMValueRef Call) {
  return wrap(SplitKnownCriticalEdge(unwrap<Instruction>(Call), 0)->getTerminator());
}

LLVMValueRef passlink_add_detour(LLVMBasicBlockRef HeadHandle, LLVMValueRef Condition) {
  BasicBlock *Head = unwrap(HeadHandle), *Tail = Head->getSingleSuccessor();
  BasicBlock *Detour = BasicBlock::Create(Head->getContext(), "", Head->getParent(), Tail);
  Instruction *Jump = Head->getTerminator();
  IRBuilder<>(Jump).CreateCondBr(unwrap(Condition), Detour, Tail);
  Jump->moveBefore(*Detour, Detour->end());
  return wrap(Jump);
}

bool passlink_may_erase(LLVMValueRef Handle) {
  Instruction &I = *unwrap<Instruction>(Handle);
  return isa<InvokeInst>(I) || !(I.isTerminator() || I.isEHPad());
}

LLVMBasicBlockRef passlink_bury(LLVMValueRef Handle, LLVMBasicBlockRef GraveyardHandle) {
  Instruction &I = *unwrap<Instruction>(Handle);
  BasicBlock *Graveyard =
      GraveyardHandle ? unwrap(GraveyardHandle) : BasicBlock::Create(I.getContext());
  salvageDebugInfo(I);
  if (I.isUsedByMetadata())
    ValueAsMetadata::handleRAUW(&I, PoisonValue::get(I.getType()));
  if (auto *Invoke = dyn_cast<InvokeInst>(&I)) {
    IRBuilder<>(Invoke->getParent())
        .CreateBr(Invoke->getNormalDest())
        ->setDebugLoc(Invoke->getDebugLoc());
    Invoke->getUnwindDest()->removePredecessor(Invoke->getParent(), /*KeepOneInputPHIs=*/true);
  }
  I.removeFromParent();
  I.insertInto(Graveyard, Graveyard->begin());
  // Operands of the same types, so that the handle still answers questions.
  for (Use &Operand : I.operands()) {
    Type *Ty = Operand->getType();
    if (Ty->isLabelTy())
      Operand = Graveyard;
    else if (Ty->isTokenTy())
      Operand = ConstantTokenNone::get(I.getContext());
    else if (!Ty->isMetadataTy())
      Operand = PoisonValue::get(Ty);
  }
  return wrap(Graveyard);
}

bool passlink_free_graveyard(LLVMBasicBlockRef Handle) {
  BasicBlock *Graveyard = unwrap(Handle);
  if (!all_of(*Graveyard, [](Instruction &I) { return I.use_empty(); }))
    return false;
  delete Graveyard;
  return true;
}

void passlink_add_structor(LLVMValueRef Handle, uint16_t Priority, bool Constructor) {
  Function *F = unwrap<Function>(Handle);
  (Constructor ? appendToGlobalCtors : appendToGlobalDtors)(*F->getParent(), F, Priority, nullptr);
}

void passlink_add_used(LLVMModuleRef M, const LLVMValueRef *Globals, size_t Count) {
  appendToUsed(*unwrap(M), ArrayRef(reinterpret_cast<GlobalValue *const *>(Globals), Count));
}
