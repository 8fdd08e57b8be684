// LLVM's own transforms. Each is given copies of the instructions that it may free.
#include "calls.h"
#include "graveyard.h"

#include "llvm/Analysis/InlineCost.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/EHPersonalities.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/CodeExtractor.h"
#include "llvm/Transforms/Utils/Local.h"
#include "llvm/Transforms/Utils/PromoteMemToReg.h"
#include "llvm/Transforms/Utils/SSAUpdater.h"

using namespace llvm;
using namespace passlink;

namespace {
void listCopy(PasslinkList Pairs, Value &Original, ValueToValueMapTy &Map) {
  extend(Pairs, ArrayRef<Value *>{&Original, Map[&Original]});
}

void listCopies(PasslinkList Pairs, BasicBlock &Block, ValueToValueMapTy &Map) {
  listCopy(Pairs, Block, Map);
  for (Instruction &I : Block)
    listCopy(Pairs, I, Map);
}

/// A token can pass through no PHI and no parameter.
bool holdsToken(Instruction &I) {
  auto IsToken = [](Value *V) { return V->getType()->isTokenTy() && !isa<Constant>(V); };
  return IsToken(&I) || any_of(I.operand_values(), IsToken);
}

bool cannotDuplicate(Instruction &I) {
  // Other functions find what `localescape` lists by this function's name.
  auto *Call = dyn_cast<CallBase>(&I);
  return Call && (Call->cannotDuplicate() || Call->getIntrinsicID() == Intrinsic::localescape);
}

/// Whether what it does belongs to the frame that it runs in.
bool needsFrame(Instruction &I) {
  using namespace Intrinsic;
  static constexpr ID OfFrame[] = {addressofreturnaddress,
                                   eh_dwarf_cfa,
                                   eh_sjlj_setjmp,
                                   eh_unwind_init,
                                   experimental_deoptimize,
                                   frameaddress,
                                   gcroot,
                                   localaddress,
                                   localescape,
                                   returnaddress,
                                   sponentry};
  auto *Call = dyn_cast<CallBase>(&I);
  return holdsToken(I) ||
         (Call && (Call->hasFnAttr(Attribute::ReturnsTwice) || Call->isMustTailCall() ||
                   is_contained(OfFrame, Call->getIntrinsicID())));
}

struct Signature {
  Type *Result;
  ArrayRef<PasslinkParameter> Parameters;
  /// How many the old function has. Arguments beyond those are variadic.
  unsigned Fixed;

  /// Rearranges what belongs to each of `Count` arguments.
  template <typename T, typename Old, typename New>
  SmallVector<T> arrange(unsigned Count, Old OfOld, New OfNew) const {
    SmallVector<T> All;
    for (PasslinkParameter Each : Parameters)
      All.push_back(Each.added ? OfNew(unwrap(Each.added)) : OfOld(Each.kept));
    for (unsigned Index = Fixed; Index < Count; ++Index)
      All.push_back(OfOld(Index));
    return All;
  }

  AttributeList attributes(AttributeList Old, unsigned Count, bool SameResult) const {
    LLVMContext &Context = Result->getContext();
    auto OfOld = [&](unsigned Index) {
      AttributeSet Set = Old.getParamAttrs(Index);
      return SameResult ? Set : Set.removeAttribute(Context, Attribute::Returned);
    };
    // These two name parameters by their index.
    return AttributeList::get(
        Context,
        Old.getFnAttrs()
            .removeAttribute(Context, Attribute::AllocSize)
            .removeAttribute(Context, "modular-format"),
        SameResult ? Old.getRetAttrs() : AttributeSet(),
        arrange<AttributeSet>(Count, OfOld, [](Type *) { return AttributeSet(); }));
  }

  void rebuild(PasslinkGraveyard &Graveyard, CallBase *Old, Function *Callee) const {
    auto Arguments = arrange<Value *>(
        Old->arg_size(), [&](unsigned I) { return Old->getArgOperand(I); }, Constant::getNullValue);
    SmallVector<OperandBundleDef> Bundles;
    Old->getOperandBundlesAsDefs(Bundles);
    CallBase *New;
    if (auto *Invoke = dyn_cast<InvokeInst>(Old)) {
      New = InvokeInst::Create(Callee, Invoke->getNormalDest(), Invoke->getUnwindDest(), Arguments,
                               Bundles, "", Old->getIterator());
    } else {
      auto *Call = CallInst::Create(Callee, Arguments, Bundles, "", Old->getIterator());
      // `tail` says that no argument is on the caller's stack, and a new one may be.
      if (!Old->isTailCall() || none_of(Parameters, [](auto Each) { return Each.added; }))
        Call->setTailCallKind(cast<CallInst>(Old)->getTailCallKind());
      New = Call;
    }
    bool SameResult = Old->getType() == Result;
    New->setCallingConv(Old->getCallingConv());
    New->setAttributes(attributes(Old->getAttributes(), Old->arg_size(), SameResult));
    New->setDebugLoc(Old->getDebugLoc());
    if (SameResult) {
      New->copyIRFlags(Old);
      New->copyMetadata(*Old);
      Graveyard.succeed(*Old, *New);
    }
    Graveyard.bury(*Old);
  }

  void rebuild(PasslinkGraveyard &Graveyard, ReturnInst *Old) const {
    Value *Zero = Result->isVoidTy() ? nullptr : Constant::getNullValue(Result);
    ReturnInst::Create(Old->getContext(), Zero, Old->getIterator())
        ->setDebugLoc(Old->getDebugLoc());
    Graveyard.bury(*Old);
  }
};

/// A store of the result of an invoke or callbr needs a block of its own on each edge.
void makeRoomBehind(Instruction &Call) {
  for (unsigned Edge = 0; Edge < Call.getNumSuccessors(); ++Edge)
    if (BasicBlock *To = Call.getSuccessor(Edge);
        !To->isEHPad() && (!To->getSinglePredecessor() || !To->phis().empty()))
      SplitKnownCriticalEdge(&Call, Edge);
}

/// A `catchswitch` block has room for no load or store.
bool meetsCatchSwitch(Instruction &I) {
  auto IsFull = [](BasicBlock *Block) { return Block->getTerminator()->isEHPad(); };
  auto HasFullSource = [&](Value *V) {
    return isa<PHINode>(V) && any_of(cast<PHINode>(V)->blocks(), IsFull);
  };
  return IsFull(I.getParent()) || HasFullSource(&I) || any_of(I.users(), HasFullSource);
}
} // namespace

LLVMValueRef passlink_clone_function(LLVMValueRef Handle, PasslinkBytes Name, PasslinkList Pairs) {
  Function &F = *unwrap<Function>(Handle);
  // A table of labels would lead from the copy into the original.
  if (F.isPresplitCoroutine() || any_of(F, [](BasicBlock &Block) {
        return Block.hasAddressTaken() || any_of(Block, cannotDuplicate);
      }))
    return nullptr;
  ValueToValueMapTy Map;
  Function *Copy = CloneFunction(&F, Map);
  Copy->setName(text(Name));
  Copy->setLinkage(GlobalValue::InternalLinkage);
  Copy->setComdat(nullptr);
  for (Argument &Parameter : F.args())
    listCopy(Pairs, Parameter, Map);
  for (BasicBlock &Block : F)
    listCopies(Pairs, Block, Map);
  return wrap(Copy);
}

bool passlink_clone_blocks(const LLVMBasicBlockRef *Handles, size_t Count, PasslinkList Pairs) {
  ArrayRef<BasicBlock *> Blocks = unwrapAll<BasicBlock>(Handles, Count);
  for (BasicBlock *Block : Blocks)
    if (Block->isEntryBlock() || Block->hasAddressTaken() ||
        isa<IndirectBrInst>(Block->getTerminator()) || any_of(*Block, holdsToken) ||
        any_of(*Block, cannotDuplicate))
      return false;
  ValueToValueMapTy Map;
  SmallVector<BasicBlock *> Copies;
  for (BasicBlock *Block : Blocks) {
    Copies.push_back(CloneBasicBlock(Block, Map, "", Block->getParent()));
    Map[Block] = Copies.back();
  }
  SmallPtrSet<BasicBlock *, 16> Inside(from_range, Blocks);
  for (BasicBlock *Copy : Copies)
    for (PHINode &Phi : Copy->phis())
      Phi.removeIncomingValueIf(
          [&](unsigned Entry) { return !Inside.contains(Phi.getIncomingBlock(Entry)); },
          /*DeletePHIIfEmpty=*/false);
  remapInstructionsInBlocks(Copies, Map);
  SmallVector<MDNode *> Scopes;
  identifyNoAliasScopesToClone(Blocks, Scopes);
  cloneAndAdaptNoAliasScopes(Scopes, Copies, Blocks.front()->getContext(), "copy");

  for (auto [Block, Copy] : zip(Blocks, Copies)) {
    for (BasicBlock *Exit : successors(Block))
      if (!Inside.contains(Exit))
        for (PHINode &Phi : Exit->phis()) {
          Value *Given = Phi.getIncomingValueForBlock(Block), *Copied = Map.lookup(Given);
          Phi.addIncoming(Copied ? Copied : Given, Copy);
        }
    listCopies(Pairs, *Block, Map);
  }
  return true;
}

LLVMValueRef passlink_change_signature(PasslinkGraveyardRef Graveyard, LLVMValueRef Handle,
                                       LLVMTypeRef Result, const PasslinkParameter *Parameters,
                                       size_t Count) {
  Function *Old = unwrap<Function>(Handle);
  SmallVector<CallBase *> Calls;
  findCalls(*Old, Calls);
  erase_if(Calls, [&](CallBase *Call) { return Call->getCalledFunction() != Old; });
  if (Old->isIntrinsic() || any_of(Calls, std::mem_fn(&CallBase::isMustTailCall)) ||
      any_of(*Old, [](BasicBlock &Block) { return Block.getTerminatingMustTailCall(); }))
    return nullptr;
  for (auto [Place, Each] : enumerate(ArrayRef(Parameters, Count)))
    if (!Each.added && ((Old->getArg(Each.kept)->hasStructRetAttr() && (Place > 1 || Result)) ||
                        (Old->getArg(Each.kept)->hasInAllocaAttr() && Place + 1 < Count)))
      return nullptr;

  Signature To{Result ? unwrap(Result) : Old->getReturnType(),
               {Parameters, Count},
               unsigned(Old->arg_size())};
  auto Types = To.arrange<Type *>(
      To.Fixed, [&](unsigned I) { return Old->getArg(I)->getType(); }, [](Type *Ty) { return Ty; });
  Function *New = Function::Create(FunctionType::get(To.Result, Types, Old->isVarArg()),
                                   Old->getLinkage(), Old->getAddressSpace());
  Old->getParent()->getFunctionList().insert(Old->getIterator(), New);
  New->copyAttributesFrom(Old);
  New->setAttributes(To.attributes(Old->getAttributes(), To.Fixed, !Result));
  New->setComdat(Old->getComdat());
  New->copyMetadata(Old, 0);
  New->eraseMetadata(LLVMContext::MD_callback);
  Graveyard->Analyses.clear(*Old, Erased);
  New->splice(New->begin(), Old);

  for (auto [Each, Parameter] : zip(To.Parameters, New->args()))
    if (!Each.added)
      Graveyard->succeed(*Old->getArg(Each.kept), Parameter);
  // Debug info may still name those that go.
  for (Argument &Parameter : Old->args())
    if (Parameter.isUsedByMetadata())
      Parameter.replaceAllUsesWith(PoisonValue::get(Parameter.getType()));
  for (CallBase *Call : Calls)
    To.rebuild(*Graveyard, Call, New);
  for (BasicBlock &Block : *New)
    if (auto *Return = dyn_cast<ReturnInst>(Block.getTerminator()); Return && Result)
      To.rebuild(*Graveyard, Return);
  Graveyard->succeed(*Old, *New);
  passlink_erase_global(Graveyard, Handle);
  return wrap(New);
}

bool passlink_inline(PasslinkGraveyardRef Graveyard, LLVMValueRef Handle, bool HasTarget) {
  CallBase *Call = unwrap<CallBase>(Handle);
  Function *Callee = Call->getCalledFunction(), *Caller = Call->getFunction();
  InlineFunctionInfo Info;
  if (!Callee || Callee->isDeclaration() || Callee->isInterposable() ||
      Callee->isPresplitCoroutine() || Callee->hasFnAttribute(Attribute::Naked) ||
      Call->isMustTailCall() || Call->getAttributes().hasFnAttr(Attribute::NoInline) ||
      !AttributeFuncs::areInlineCompatible(*Caller, *Callee) ||
      (HasTarget && !Graveyard->Analyses.getResult<TargetIRAnalysis>(*Caller).areInlineCompatible(
                        Caller, Callee)) ||
      !isInlineViable(*Callee).isSuccess() || !CanInlineCallSite(*Call, Info).isSuccess())
    return false;
  // LLVM folds these when the edge goes.
  if (auto *Invoke = dyn_cast<InvokeInst>(Call))
    for (PHINode &Phi : make_early_inc_range(Invoke->getUnwindDest()->phis()))
      Graveyard->renew(Phi);
  InlineFunctionImpl(*cast<CallBase>(Graveyard->renew(*Call)), Info, /*MergeAttributes=*/true);
  return true;
}

LLVMValueRef passlink_outline(PasslinkGraveyardRef Graveyard, const LLVMBasicBlockRef *Handles,
                              size_t Count) {
  ArrayRef<BasicBlock *> Blocks = unwrapAll<BasicBlock>(Handles, Count);
  Function &F = *Blocks.front()->getParent();
  SmallPtrSet<BasicBlock *, 16> Inside(from_range, Blocks);
  auto IsOutside = [&](BasicBlock *Block) { return !Inside.contains(Block); };
  auto MustStay = [](BasicBlock *Block) {
    return isa<CallBrInst>(Block->getTerminator()) || any_of(*Block, needsFrame);
  };
  // In a funclet the new call would need a bundle.
  bool HasFunclets =
      F.hasPersonalityFn() && isScopedEHPersonality(classifyEHPersonality(F.getPersonalityFn()));
  if (F.isPresplitCoroutine() || F.hasFnAttribute(Attribute::Naked) || HasFunclets ||
      any_of(Blocks, MustStay) ||
      (!Blocks.front()->isEntryBlock() && none_of(predecessors(Blocks.front()), IsOutside)))
    return nullptr;
  CodeExtractor Extractor(Blocks);
  if (!Extractor.isEligible())
    return nullptr;
  // LLVM would move a marker of lifetime in front of the call, past the uses before it.
  SmallSetVector<User *, 8> Markers;
  for (BasicBlock *Block : Blocks)
    for (Instruction &I : make_early_inc_range(*Block))
      if (isa<AssumeInst>(I))
        Graveyard->renew(I);
      else if (isa<LifetimeIntrinsic>(I) && Markers.insert(&I) && isa<AllocaInst>(I.getOperand(0)))
        Markers.insert_range(I.getOperand(0)->users());
  for (User *Each : Markers)
    if (auto *Marker = dyn_cast<LifetimeIntrinsic>(Each))
      Graveyard->bury(*Marker);
  // Its list of assumptions would reach into the new function.
  Graveyard->Analyses.clear(F, F.getName());
  return wrap(Extractor.extractCodeRegion(CodeExtractorAnalysisCache(F)));
}

LLVMValueRef passlink_demote(PasslinkGraveyardRef Graveyard, LLVMValueRef Handle) {
  Instruction *I = unwrap<Instruction>(Handle);
  auto TakesNoLoad = [](User *Each) {
    auto *Call = dyn_cast<IntrinsicInst>(Each);
    return (!passlink_may_precede(wrap(Each)) && !isa<PHINode>(Each)) ||
           (Call && Call->getIntrinsicID() == Intrinsic::localescape);
  };
  if (!I->getType()->isSized() || I->getType()->isX86_AMXTy() || I->isSwiftError() ||
      meetsCatchSwitch(*I) || any_of(I->users(), TakesNoLoad))
    return nullptr;
  detachLifetimeMarkers(*I);
  if (auto *Phi = dyn_cast<PHINode>(I)) {
    for (unsigned Entry = 0; Entry < Phi->getNumIncomingValues(); ++Entry)
      if (Instruction *Last = Phi->getIncomingBlock(Entry)->getTerminator();
          Last == Phi->getIncomingValue(Entry))
        makeRoomBehind(*Last);
    I = Graveyard->renew(*I);
  } else if (I->isTerminator()) {
    makeRoomBehind(*I);
  }
  // Given no use, LLVM would delete it and make no slot.
  Instruction *StandIn = I->use_empty()
                             ? new FreezeInst(I, "", I->getParent()->getTerminator()->getIterator())
                             : nullptr;
  AllocaInst *Slot = isa<PHINode>(I) ? DemotePHIToStack(cast<PHINode>(I)) : DemoteRegToStack(*I);
  if (StandIn) {
    auto *Load = cast<Instruction>(StandIn->getOperand(0));
    StandIn->eraseFromParent();
    Load->eraseFromParent();
  }
  return wrap(Slot);
}

void passlink_promote(PasslinkGraveyardRef Graveyard, const LLVMValueRef *Handles, size_t Count) {
  SmallVector<AllocaInst *> Slots;
  for (AllocaInst *Slot : unwrapAll<AllocaInst>(Handles, Count)) {
    SmallSetVector<User *, 16> Doomed(from_range, Slot->users());
    for (size_t Next = 0; Next < Doomed.size(); ++Next)
      if (!isa<LoadInst>(Doomed[Next]))
        Doomed.insert_range(Doomed[Next]->users());
    for (User *Each : Doomed)
      Graveyard->renew(*cast<Instruction>(Each));
    Slots.push_back(cast<AllocaInst>(Graveyard->renew(*Slot)));
  }
  Function &F = *Slots.front()->getFunction();
  PromoteMemToReg(Slots, Graveyard->Analyses.getResult<DominatorTreeAnalysis>(F));
}

void passlink_repair_ssa(const LLVMValueRef *Handles, size_t Count) {
  ArrayRef<Instruction *> Definitions = unwrapAll<Instruction>(Handles, Count);
  SSAUpdater Updater;
  Updater.Initialize(Definitions.front()->getType(), Definitions.front()->getName());
  SmallVector<Use *> Uses;
  SmallDenseMap<BasicBlock *, Instruction *> Locals;
  for (Instruction *Each : Definitions) {
    // The result of an invoke exists on its normal edge alone.
    BasicBlock *Home = isa<InvokeInst>(Each) ? SplitKnownCriticalEdge(Each, 0) : Each->getParent();
    Updater.AddAvailableValue(Home, Each);
    Locals[Each->getParent()] = Each;
    if (auto *Slot = dyn_cast<AllocaInst>(Each); Slot && (Count > 1 || !Slot->isStaticAlloca()))
      detachLifetimeMarkers(*Slot);
  }
  for (Instruction *Each : Definitions)
    append_range(Uses, make_pointer_range(Each->uses()));
  for (Use *U : Uses) {
    auto *User = cast<Instruction>(U->getUser());
    Instruction *Local = Locals.lookup(User->getParent());
    if (Local && !isa<PHINode>(User) && Local->comesBefore(User))
      U->set(Local);
    else
      Updater.RewriteUse(*U);
  }
  for (Instruction *Each : Definitions)
    Updater.UpdateDebugValues(Each);
}
