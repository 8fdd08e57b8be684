// Edits of the IR that LLVM's C API does not offer.
#include "reduce.h"

#include "llvm/Analysis/InstructionSimplify.h"
#include "llvm/Bitcode/BitcodeWriter.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/Local.h"
#include "llvm/Transforms/Utils/PromoteMemToReg.h"

using namespace llvm;

struct PasslinkReduceAnchor final : CallbackVH {
  using CallbackVH::CallbackVH;
  void allUsesReplacedWith(Value *New) override {
    if (New->getValueID() == getValPtr()->getValueID() && New->use_empty())
      setValPtr(New);
  }
};

namespace {
/// The change of signature that `passlink_reduce_reshape` describes.
struct Shape {
  Type *Result;
  ArrayRef<bool> Keep;
  ArrayRef<Type *> More;

  /// Rearranges what belongs to each of `Count` arguments, which include variadic ones.
  template <typename T, typename Old, typename New>
  SmallVector<T> arrange(unsigned Count, Old OfOld, New OfNew) const {
    SmallVector<T> All;
    for (unsigned I = 0; I < Keep.size(); ++I)
      if (Keep[I])
        All.push_back(OfOld(I));
    for (Type *Ty : More)
      All.push_back(OfNew(Ty));
    for (unsigned I = Keep.size(); I < Count; ++I)
      All.push_back(OfOld(I));
    return All;
  }

  AttributeList attributes(AttributeList Old, unsigned Count, bool SameResult) const {
    LLVMContext &Context = Result->getContext();
    auto OfOld = [&](unsigned I) {
      AttributeSet Set = Old.getParamAttrs(I);
      return SameResult ? Set : Set.removeAttribute(Context, Attribute::Returned);
    };
    return AttributeList::get(
        Context, Old.getFnAttrs(), SameResult ? Old.getRetAttrs() : AttributeSet(),
        arrange<AttributeSet>(Count, OfOld, [](Type *) { return AttributeSet(); }));
  }

  void redirect(CallBase *Old, Function *Callee) const {
    auto Args = arrange<Value *>(
        Old->arg_size(), [&](unsigned I) { return Old->getArgOperand(I); }, Constant::getNullValue);
    SmallVector<OperandBundleDef> Bundles;
    Old->getOperandBundlesAsDefs(Bundles);
    CallBase *New;
    if (auto *Invoke = dyn_cast<InvokeInst>(Old)) {
      New = InvokeInst::Create(Callee, Invoke->getNormalDest(), Invoke->getUnwindDest(), Args,
                               Bundles, "", Old->getIterator());
    } else {
      auto *Call = CallInst::Create(Callee, Args, Bundles, "", Old->getIterator());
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
      New->takeName(Old);
      Old->replaceAllUsesWith(New);
    } else if (!Old->getType()->isVoidTy()) {
      Old->replaceAllUsesWith(Constant::getNullValue(Old->getType()));
    }
    Old->eraseFromParent();
  }
};

MDNode *node(LLVMValueRef V) {
  auto *Wrapper = dyn_cast<MetadataAsValue>(unwrap(V));
  return Wrapper ? dyn_cast<MDNode>(Wrapper->getMetadata()) : nullptr;
}
} // namespace

PasslinkReduceAnchor *passlink_reduce_anchor(LLVMValueRef V) {
  return new PasslinkReduceAnchor(unwrap(V));
}
LLVMValueRef passlink_reduce_anchored(PasslinkReduceAnchor *Anchor) {
  return wrap(static_cast<Value *>(*Anchor));
}
void passlink_reduce_release(PasslinkReduceAnchor *Anchor) { delete Anchor; }

void passlink_reduce_write(LLVMModuleRef M, bool Bitcode, bool UseOrder, PasslinkBuffer *Buffer) {
  SmallString<0> Bytes;
  raw_svector_ostream Stream(Bytes);
  if (Bitcode)
    WriteBitcodeToFile(*unwrap(M), Stream, UseOrder);
  else
    unwrap(M)->print(Stream, nullptr, UseOrder);
  passlink::append(Buffer, Bytes);
}

bool passlink_reduce_is_unused(LLVMValueRef Global) {
  return unwrap<GlobalValue>(Global)->hasZeroLiveUses();
}
void passlink_reduce_erase_global(LLVMValueRef Global) {
  unwrap<GlobalValue>(Global)->eraseFromParent();
}
void passlink_reduce_delete_body(LLVMValueRef F) { unwrap<Function>(F)->deleteBody(); }
bool passlink_reduce_is_dso_local(LLVMValueRef Global) {
  return unwrap<GlobalValue>(Global)->isDSOLocal();
}
void passlink_reduce_clear_dso_local(LLVMValueRef Global) {
  auto *GV = unwrap<GlobalValue>(Global);
  GV->setDSOLocal(GV->isImplicitDSOLocal());
}

LLVMValueRef passlink_reduce_reshape(LLVMValueRef F, LLVMTypeRef Result, const bool *Keep,
                                     const LLVMTypeRef *More, size_t MoreCount) {
  auto *Old = unwrap<Function>(F);
  unsigned Count = Old->arg_size();
  Shape To{unwrap(Result), ArrayRef(Keep, Count),
           ArrayRef(unwrap(const_cast<LLVMTypeRef *>(More)), MoreCount)};
  auto Parameters = To.arrange<Type *>(
      Count, [&](unsigned I) { return Old->getArg(I)->getType(); }, [](Type *Ty) { return Ty; });
  auto *New = Function::Create(FunctionType::get(To.Result, Parameters, Old->isVarArg()),
                               Old->getLinkage(), Old->getAddressSpace());
  Old->getParent()->getFunctionList().insert(Old->getIterator(), New);
  New->copyAttributesFrom(Old);
  New->setAttributes(To.attributes(Old->getAttributes(), Count, Old->getReturnType() == To.Result));
  New->setComdat(Old->getComdat());
  New->copyMetadata(Old, 0);
  New->takeName(Old);
  New->splice(New->begin(), Old);

  Argument *Next = New->arg_begin();
  for (Argument &Arg : Old->args()) {
    if (Keep[Arg.getArgNo()]) {
      Next->takeName(&Arg);
      Arg.replaceAllUsesWith(Next++);
    } else {
      Arg.replaceAllUsesWith(Constant::getNullValue(Arg.getType()));
    }
  }

  Old->replaceAllUsesWith(New);
  SmallVector<CallBase *> Calls;
  for (Use &U : New->uses())
    if (auto *Call = dyn_cast<CallBase>(U.getUser()))
      if (Call->isCallee(&U) && Call->getFunctionType() == Old->getFunctionType())
        Calls.push_back(Call);
  for (CallBase *Call : Calls)
    To.redirect(Call, New);
  Old->eraseFromParent();
  return wrap(New);
}

void passlink_reduce_forget_edge(LLVMValueRef Block, LLVMValueRef Predecessor) {
  unwrap<BasicBlock>(Block)->removePredecessor(unwrap<BasicBlock>(Predecessor), true);
}
void passlink_reduce_delete_blocks(const LLVMValueRef *Blocks, size_t Count) {
  DeleteDeadBlocks({unwrap<BasicBlock>(const_cast<LLVMValueRef *>(Blocks), Count), Count}, nullptr,
                   true);
}
void passlink_reduce_merge_block(LLVMValueRef Block) {
  auto *BB = unwrap<BasicBlock>(Block);
  // An address that nothing uses any more would still pin the block.
  if (BlockAddress *Address = BlockAddress::lookup(BB); Address && Address->hasZeroLiveUses())
    Address->destroyConstant();
  auto *Branch = dyn_cast<BranchInst>(BB->getFirstNonPHIIt());
  if (!MergeBlockIntoPredecessor(BB) && !BB->isEntryBlock() && Branch && Branch->isUnconditional())
    TryToSimplifyUncondBranchFromEmptyBlock(BB);
}

void passlink_reduce_invoke_to_call(LLVMValueRef Invoke) {
  changeToCall(unwrap<InvokeInst>(Invoke));
}
void passlink_reduce_inline(LLVMValueRef Call) {
  InlineFunctionInfo Info;
  InlineFunction(*unwrap<CallBase>(Call), Info, false, nullptr, /*InsertLifetime=*/false);
}
void passlink_reduce_drop_bundle(LLVMValueRef Call, unsigned Index) {
  auto *Old = unwrap<CallBase>(Call);
  SmallVector<OperandBundleDef> Bundles;
  Old->getOperandBundlesAsDefs(Bundles);
  Bundles.erase(Bundles.begin() + Index);
  CallBase *New = CallBase::Create(Old, Bundles, Old->getIterator());
  New->copyMetadata(*Old);
  New->takeName(Old);
  Old->replaceAllUsesWith(New);
  Old->eraseFromParent();
}
LLVMValueRef passlink_reduce_simplified(LLVMValueRef V) {
  auto *I = unwrap<Instruction>(V);
  return wrap(simplifyInstruction(I, SimplifyQuery(I->getDataLayout(), I)));
}
void passlink_reduce_promote(LLVMValueRef V) {
  auto *Slot = unwrap<AllocaInst>(V);
  if (!isAllocaPromotable(Slot))
    return;
  DominatorTree Tree(*Slot->getFunction());
  PromoteMemToReg(Slot, Tree);
}
bool passlink_reduce_operand_is_free(LLVMValueRef I, unsigned Index) {
  return canReplaceOperandWithVariable(unwrap<Instruction>(I), Index);
}
void passlink_reduce_move_before(LLVMValueRef I, LLVMValueRef Next) {
  unwrap<Instruction>(I)->moveBefore(unwrap<Instruction>(Next)->getIterator());
}
unsigned passlink_reduce_flags(LLVMValueRef I) { return unwrap(I)->getRawSubclassOptionalData(); }
void passlink_reduce_set_flags(LLVMValueRef I, unsigned Flags) {
  unwrap(I)->SubclassOptionalData = Flags;
}

void passlink_reduce_erase_record(LLVMDbgRecordRef Record) { unwrap(Record)->eraseFromParent(); }
void passlink_reduce_clear_named(LLVMNamedMDNodeRef Named) { unwrap(Named)->clearOperands(); }
void passlink_reduce_erase_named(LLVMNamedMDNodeRef Named) { unwrap(Named)->eraseFromParent(); }
bool passlink_reduce_is_tuple(LLVMValueRef Node) { return isa_and_nonnull<MDTuple>(node(Node)); }
bool passlink_reduce_is_distinct(LLVMValueRef Node) { return node(Node)->isDistinct(); }
