// Edits that the C API cannot make, or not without freeing what a pass may still hold.
#include "calls.h"
#include "graveyard.h"

#include "llvm/Analysis/CFG.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/EHPersonalities.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Local.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace llvm;
using namespace passlink;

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

/// For new code that stands next to it.
DebugLoc lineOf(Instruction &I) {
  if (DILocation *Line = I.getDebugLoc())
    return Line->getWithoutAtom();
  DISubprogram *Scope = I.getFunction()->getSubprogram();
  return Scope ? DILocation::get(I.getContext(), 0, 0, Scope) : nullptr;
}

bool belongsInEntry(Instruction &I) {
  if (auto *Alloca = dyn_cast<AllocaInst>(&I))
    return Alloca->isStaticAlloca();
  auto *Call = dyn_cast<IntrinsicInst>(&I);
  return Call && is_contained({Intrinsic::localescape, Intrinsic::experimental_convergence_entry},
                              Call->getIntrinsicID());
}

/// Gives each PHI behind `From` one entry for each edge, now that those are no longer `Old`.
void updatePhis(BasicBlock *From, ArrayRef<BasicBlock *> Old, PasslinkList Unset) {
  SmallMapVector<BasicBlock *, std::pair<unsigned, unsigned>, 4> Edges;
  for (BasicBlock *To : Old)
    ++Edges[To].first;
  for (BasicBlock *To : successors(From))
    ++Edges[To].second;
  for (auto [To, Counts] : Edges) {
    auto [Before, After] = Counts;
    for (PHINode &Phi : To->phis()) {
      if (!Before)
        push(Unset, &Phi);
      for (unsigned Count = Before; Count < After; ++Count)
        Phi.addIncoming(
            Before ? Phi.getIncomingValueForBlock(From) : PoisonValue::get(Phi.getType()), From);
      for (unsigned Count = After; Count < Before; ++Count)
        Phi.removeIncomingValue(From, /*DeletePHIIfEmpty=*/false);
    }
  }
}

/// What held where the instruction was need not hold in another block.
void placeBefore(Instruction &I, BasicBlock *Home, Instruction &Anchor) {
  I.insertBefore(Anchor.getIterator());
  if (Anchor.getParent() != Home) {
    I.dropUBImplyingAttrsAndMetadata();
    I.dropLocation();
  }
}
} // namespace

LLVMOperandBundleRef passlink_prepare_builder(LLVMBuilderRef Handle, LLVMValueRef Anchor,
                                              LLVMValueRef Location) {
  IRBuilder<> &Builder = *unwrap(Handle);
  BasicBlock *Block = unwrap<Instruction>(Anchor)->getParent();
  Function &F = *Block->getParent();
  Builder.SetCurrentDebugLocation(lineOf(*unwrap<Instruction>(Location)));
  Builder.setIsFPConstrained(F.hasFnAttribute(Attribute::StrictFP));

  Value *Pad = funcletOf(Block);
  if (!Pad)
    return nullptr;
  auto *Bundle = new OperandBundleDef("funclet", Pad);
  Builder.setDefaultOperandBundles(*Bundle);
  return reinterpret_cast<LLVMOperandBundleRef>(Bundle);
}

bool passlink_reaches_beyond_stack(LLVMValueRef Handle) {
  Instruction *I = unwrap<Instruction>(Handle);
  Value *Pointer = getLoadStorePointerOperand(I);
  bool OnStack = Pointer && !I->isVolatile() && isa<AllocaInst>(getUnderlyingObject(Pointer));
  return !OnStack && (I->mayReadFromMemory() || I->mayHaveSideEffects());
}

bool passlink_is_on_stack(LLVMValueRef V) {
  SmallVector<const Value *, 4> Objects;
  if (unwrap(V)->getType()->isPointerTy() && !isa<Constant>(unwrap(V)))
    getUnderlyingObjects(unwrap(V), Objects, nullptr, /*MaxLookup=*/64);
  return any_of(Objects, [](const Value *Object) {
    return isa<AllocaInst>(Object) ||
           (isa<Argument>(Object) && cast<Argument>(Object)->hasByValAttr());
  });
}

void passlink_drop_tail_marks(LLVMValueRef F) {
  for (Instruction &I : instructions(unwrap<Function>(F)))
    if (auto *Call = dyn_cast<CallInst>(&I); Call && Call->getTailCallKind() == CallInst::TCK_Tail)
      Call->setTailCall(false);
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

void passlink_replace_terminator(PasslinkGraveyardRef Graveyard, LLVMValueRef Handle,
                                 PasslinkList Unset) {
  Instruction &Old = *unwrap<Instruction>(Handle);
  BasicBlock *Block = Old.getParent();
  SmallVector<BasicBlock *> Before(successors(&Old));
  // Behind it, to take over its debug records.
  Old.getPrevNode()->moveAfter(&Old);
  Graveyard->bury(Old);
  updatePhis(Block, Before, Unset);
}

void passlink_redirect(LLVMBasicBlockRef From, LLVMBasicBlockRef Old, LLVMBasicBlockRef To,
                       PasslinkList Unset) {
  SmallVector<BasicBlock *> Before(successors(unwrap(From)));
  unwrap(From)->getTerminator()->replaceSuccessorWith(unwrap(Old), unwrap(To));
  updatePhis(unwrap(From), Before, Unset);
}

LLVMValueRef passlink_add_phi(LLVMBasicBlockRef Block, LLVMTypeRef Ty) {
  PHINode *Phi = PHINode::Create(unwrap(Ty), 2, "", unwrap(Block)->begin());
  for (BasicBlock *From : predecessors(unwrap(Block)))
    Phi->addIncoming(PoisonValue::get(unwrap(Ty)), From);
  return wrap(Phi);
}

bool passlink_set_incoming(LLVMValueRef Handle, LLVMBasicBlockRef From, LLVMValueRef V) {
  auto *Phi = dyn_cast<PHINode>(unwrap(Handle));
  if (!Phi || !is_contained(Phi->blocks(), unwrap(From)))
    return false;
  Phi->setIncomingValueForBlock(unwrap(From), unwrap(V));
  return true;
}

void passlink_merge_block(PasslinkGraveyardRef Graveyard, LLVMBasicBlockRef Handle) {
  BasicBlock *Block = unwrap(Handle), *Head = Block->getSinglePredecessor();
  for (PHINode &Phi : make_early_inc_range(Block->phis())) {
    Value *Only = Phi.getIncomingValue(0);
    Phi.replaceAllUsesWith(Only == &Phi ? PoisonValue::get(Phi.getType()) : Only);
    Graveyard->bury(Phi);
  }
  Block->replaceSuccessorsPhiUsesWith(Head);
  Instruction *Jump = Head->getTerminator();
  Head->splice(Head->end(), Block);
  Graveyard->bury(*Jump);
  Graveyard->bury(*Block);
}

LLVMValueRef passlink_invoke_to_call(PasslinkGraveyardRef Graveyard, LLVMValueRef Handle) {
  InvokeInst *Invoke = unwrap<InvokeInst>(Handle);
  CallInst *Call = createCallMatchingInvoke(Invoke);
  Call->insertBefore(Invoke->getIterator());
  Graveyard->succeed(*Invoke, *Call);
  passlink_erase(Graveyard, Handle);
  return wrap(Call);
}

LLVMValueRef passlink_remove_bundle(PasslinkGraveyardRef Graveyard, LLVMValueRef Handle,
                                    uint32_t Index) {
  CallBase *Old = unwrap<CallBase>(Handle);
  SmallVector<OperandBundleDef> Bundles;
  Old->getOperandBundlesAsDefs(Bundles);
  Bundles.erase(Bundles.begin() + Index);
  CallBase *New = CallBase::Create(Old, Bundles, Old->getIterator());
  New->copyMetadata(*Old);
  Graveyard->succeed(*Old, *New);
  Graveyard->bury(*Old);
  return wrap(New);
}

bool passlink_set_callee(PasslinkGraveyardRef Graveyard, LLVMValueRef Handle, LLVMValueRef Callee) {
  CallBase *Call = unwrap<CallBase>(Handle);
  Graveyard->forget(*Call);
  Function *F = unwrap<Function>(Callee);
  MemoryEffects Known = Call->getMemoryEffects();
  bool WouldReturn = Call->willReturn();
  Call->setCalledFunction(F);
  Call->setCallingConv(F->getCallingConv());
  // These describe the old callee.
  Call->setMetadata(LLVMContext::MD_callees, nullptr);
  Call->removeFnAttr(Attribute::Builtin);
  bool DoesMore = (Known | F->getMemoryEffects()) != Known || (WouldReturn && !F->willReturn());
  if (DoesMore)
    Call->setAttributes(admitSideEffects(F->getContext(), Call->getAttributes(), Call->arg_size()));
  return DoesMore;
}

void passlink_move(LLVMValueRef Handle, LLVMValueRef Anchor) {
  Instruction &I = *unwrap<Instruction>(Handle);
  BasicBlock *Home = I.getParent();
  I.removeFromParent();
  placeBefore(I, Home, *unwrap<Instruction>(Anchor));
}

LLVMValueRef passlink_copy(LLVMValueRef Handle, LLVMValueRef At, const LLVMValueRef *Operands) {
  Instruction &I = *unwrap<Instruction>(Handle), &Anchor = *unwrap<Instruction>(At),
              *Copy = I.clone();
  placeBefore(*Copy, I.getParent(), Anchor);
  if (Operands) {
    for (Use &Operand : Copy->operands())
      Operand = unwrap(Operands[Operand.getOperandNo()]);
    // These were about the old operands, or the old function.
    Copy->dropUnknownNonDebugMetadata();
    Copy->dropPoisonGeneratingAnnotations();
    Copy->setMetadata(LLVMContext::MD_DIAssignID, nullptr);
    Copy->setDebugLoc(lineOf(Anchor));
    if (auto *Call = dyn_cast<CallInst>(Copy))
      Call->setTailCall(false);
  }
  return wrap(Copy);
}

LLVMValueRef passlink_add_alloca(LLVMValueRef Handle, LLVMTypeRef Ty) {
  Function &F = *unwrap<Function>(Handle);
  return wrap(new AllocaInst(unwrap(Ty), F.getDataLayout().getAllocaAddrSpace(), "",
                             F.getEntryBlock().begin()));
}

void passlink_add_structor(LLVMValueRef Handle, uint16_t Priority, bool Constructor) {
  Function *F = unwrap<Function>(Handle);
  (Constructor ? appendToGlobalCtors : appendToGlobalDtors)(*F->getParent(), F, Priority, nullptr);
}

void passlink_add_used(LLVMModuleRef M, const LLVMValueRef *Globals, size_t Count, bool ForLinker) {
  (ForLinker ? appendToUsed : appendToCompilerUsed)(*unwrap(M),
                                                    unwrapAll<GlobalValue>(Globals, Count));
}
