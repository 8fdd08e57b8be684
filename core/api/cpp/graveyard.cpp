#include "graveyard.h"
#include "managers.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/ValueSymbolTable.h"
#include "llvm/Support/SaveAndRestore.h"
#include "llvm/Transforms/Utils/Local.h"
#include "llvm/Transforms/Utils/ValueMapper.h"

using namespace llvm;
using namespace passlink;

namespace {
/// Whether a value is giving way to its own copy, and not to another value.
thread_local bool IsRebuilding = false;

bool isHeldByConstant(Use &U) {
  return isa<Constant>(U.getUser()) && !isa<GlobalValue>(U.getUser());
}

/// The instructions and globals that hold one of these constants, however deeply.
SmallVector<User *> holdersOf(ArrayRef<Constant *> Constants) {
  SmallSetVector<User *, 8> Seen;
  for (Constant *Each : Constants)
    Seen.insert_range(Each->users());
  SmallVector<User *> Holders;
  for (size_t Next = 0; Next < Seen.size(); ++Next)
    if (User *Each = Seen[Next]; isa<Instruction, GlobalValue>(Each))
      Holders.push_back(Each);
    else
      Seen.insert_range(Each->users());
  return Holders;
}

/// Gives a holder new constants. The old ones stay as they are.
void remapConstants(User &Holder, ValueToValueMapTy &Map) {
  for (Use &Operand : Holder.operands())
    if (auto *C = dyn_cast_if_present<Constant>(Operand.get()))
      Operand = MapValue(C, Map, RF_NoModuleLevelChanges | RF_IgnoreMissingLocals);
}

void readdress(ArrayRef<std::pair<BasicBlock *, BasicBlock *>> Moves) {
  ValueToValueMapTy Map;
  SmallVector<Constant *> Addresses;
  for (auto [Old, New] : Moves)
    if (BlockAddress *Address = BlockAddress::lookup(Old)) {
      Map[Address] = BlockAddress::get(New);
      Addresses.push_back(Address);
    }
  for (User *Holder : holdersOf(Addresses))
    remapConstants(*Holder, Map);
}
} // namespace

struct PasslinkTracker final : CallbackVH {
  using CallbackVH::CallbackVH;
  void allUsesReplacedWith(Value *New) override {
    if (IsRebuilding)
      setValPtr(New);
  }
};

PasslinkTracker *passlink_track(LLVMValueRef V) { return new PasslinkTracker(unwrap(V)); }
LLVMValueRef passlink_tracked(PasslinkTracker *Tracker) { return wrap(Tracker->getValPtr()); }
void passlink_untrack(PasslinkTracker *Tracker) { delete Tracker; }

/// These two analyses outlive an edit, and learn of a deletion only when the memory is freed.
void PasslinkGraveyard::forget(Instruction &I) {
  Function &F = *I.getFunction();
  if (auto *Evolution =
          I.hasValueHandle() ? Analyses.getCachedResult<ScalarEvolutionAnalysis>(F) : nullptr)
    Evolution->forgetValue(&I);
  if (auto *Assume = dyn_cast<AssumeInst>(&I))
    if (auto *Assumptions = Analyses.getCachedResult<AssumptionAnalysis>(F))
      Assumptions->unregisterAssumption(Assume);
  I.setMetadata(LLVMContext::MD_DIAssignID, nullptr);
}

/// Leaves an operand of the same type, so that the handle still answers questions.
void PasslinkGraveyard::release(Use &Operand) {
  Type *Ty = Operand->getType();
  if (Ty->isLabelTy())
    Operand = Instructions;
  else if (Ty->isTokenTy())
    Operand = ConstantTokenNone::get(Ty->getContext());
  else if (!Ty->isMetadataTy() && !isa<ConstantData>(Operand))
    Operand = PoisonValue::get(Ty);
}

void PasslinkGraveyard::bury(Instruction &I) {
  forget(I);
  if (I.isUsedByMetadata()) {
    salvageDebugInfo(I);
    ValueAsMetadata::handleRAUW(&I, PoisonValue::get(I.getType()));
  }
  I.removeFromParent();
  I.insertInto(Instructions, Instructions->begin());
  for (Use &Operand : I.operands())
    release(Operand);
}

void PasslinkGraveyard::bury(BasicBlock &Block) {
  Blocks->splice(Blocks->end(), Block.getParent(), Block.getIterator());
}

void PasslinkGraveyard::replace(GlobalValue &Old, Constant &New) {
  Old.replaceUsesWithIf(&New, std::not_fn(isHeldByConstant));
  ValueToValueMapTy Map;
  Map[&Old] = &New;
  for (User *Holder : holdersOf(&Old))
    if (auto *Table = dyn_cast<GlobalVariable>(Holder); !Table) {
      remapConstants(*Holder, Map);
    } else if (!Table->isExternallyInitialized()) {
      Table->setExternallyInitialized(true);
      Outdated.push_back(Table);
    }
  Replacements.push_back({&Old, &New, {Old.user_begin(), Old.user_end()}});
}

void PasslinkGraveyard::succeed(Value &Old, Value &New) {
  New.takeName(&Old);
  SaveAndRestore Rebuilding(IsRebuilding, true);
  if (!isa<GlobalValue, BasicBlock>(Old))
    return Old.replaceAllUsesWith(&New);
  if (Old.hasValueHandle())
    ValueHandleBase::ValueIsRAUWd(&Old, &New);
  if (auto *Global = dyn_cast<GlobalValue>(&Old))
    replace(*Global, cast<Constant>(New));
  else
    Old.replaceUsesWithIf(&New, std::not_fn(isHeldByConstant));
}

Instruction *PasslinkGraveyard::renew(Instruction &I) {
  Instruction *Copy = I.clone();
  Copy->insertBefore(I.getIterator());
  succeed(I, *Copy);
  bury(I);
  if (auto *Assume = dyn_cast<AssumeInst>(Copy))
    if (auto *Assumptions = Analyses.getCachedResult<AssumptionAnalysis>(*Copy->getFunction()))
      Assumptions->registerAssumption(Assume);
  return Copy;
}

void PasslinkGraveyard::renew(Function &F) {
  SmallVector<std::pair<BasicBlock *, BasicBlock *>> Moves;
  for (BasicBlock &Block : make_early_inc_range(F)) {
    for (Instruction &I : make_early_inc_range(Block))
      renew(I);
    Moves.emplace_back(&Block, BasicBlock::Create(F.getContext(), "", &F, &Block));
    Moves.back().second->splice(Moves.back().second->end(), &Block);
    succeed(Block, *Moves.back().second);
  }
  readdress(Moves);
  // In one sweep: a PHI with many entries would be searched for each of them.
  DenseMap<BasicBlock *, BasicBlock *> Successor(Moves.begin(), Moves.end());
  for (auto [Old, New] : Moves) {
    for (PHINode &Phi : New->phis())
      for (unsigned Entry = 0; Entry < Phi.getNumIncomingValues(); ++Entry)
        Phi.setIncomingBlock(Entry, Successor.at(Phi.getIncomingBlock(Entry)));
    bury(*Old);
  }
}

void passlink::detachLifetimeMarkers(Value &V) {
  if (isa<AllocaInst>(V))
    V.replaceUsesWithIf(PoisonValue::get(V.getType()),
                        [](Use &U) { return isa<LifetimeIntrinsic>(U.getUser()); });
}

PasslinkGraveyardRef passlink_new_graveyard(PasslinkAnalysesRef Analyses, LLVMModuleRef M) {
  LLVMContext &Context = unwrap(M)->getContext();
  Function *Blocks = Function::Create(FunctionType::get(Type::getVoidTy(Context), false),
                                      GlobalValue::ExternalLinkage, 0U);
  // Nothing is looked up in it, and no name is to change.
  Blocks->SymTab.reset();
  return new PasslinkGraveyard{manager(Analyses), BasicBlock::Create(Context), Blocks};
}

bool passlink_free_graveyard(PasslinkGraveyardRef Graveyard) {
  for (auto &[Old, New, Holders] : Graveyard->Replacements) {
    // One that lives on may have got new uses, as it does in a wrapper.
    for (Value *Holder : Holders)
      if (Holder && !isa<GlobalValue>(Holder) && is_contained(cast<User>(Holder)->operands(), Old))
        cast<Constant>(Holder)->handleOperandChange(Old, New);
    if (isErased(*Old))
      Old->replaceAllUsesWith(New);
  }
  Graveyard->Replacements.clear();
  for (GlobalVariable *Table : Graveyard->Outdated)
    Table->setExternallyInitialized(false);
  Graveyard->Instructions->insertInto(Graveyard->Blocks);
  for (BasicBlock &Block : *Graveyard->Blocks)
    Block.dropAllReferences();
  for (BasicBlock &Block : *Graveyard->Blocks)
    if (any_of(Block.users(), IsaPred<Instruction>) ||
        any_of(Block, [](Instruction &I) { return !I.use_empty(); }))
      return false;
  delete Graveyard->Blocks;
  for (GlobalValue *Global : Graveyard->Globals) {
    Global->removeDeadConstantUsers();
    if (!Global->use_empty())
      return false;
    if (auto *F = dyn_cast<Function>(Global))
      Graveyard->Analyses.clear(*F, Erased);
    Global->eraseFromParent();
  }
  delete Graveyard;
  return true;
}

bool passlink_may_erase(LLVMValueRef Handle) {
  Instruction &I = *unwrap<Instruction>(Handle);
  return isa<InvokeInst>(I) || !(I.isTerminator() || I.isEHPad());
}

void passlink_erase(PasslinkGraveyardRef Graveyard, LLVMValueRef Handle) {
  Instruction &I = *unwrap<Instruction>(Handle);
  if (auto *Invoke = dyn_cast<InvokeInst>(&I)) {
    BranchInst::Create(Invoke->getNormalDest(), I.getParent())->setDebugLoc(I.getDebugLoc());
    Invoke->getUnwindDest()->removePredecessor(I.getParent(), /*KeepOneInputPHIs=*/true);
  }
  Graveyard->bury(I);
}

void passlink_erase_blocks(PasslinkGraveyardRef Graveyard, const LLVMBasicBlockRef *Handles,
                           size_t Count) {
  SmallSetVector<BasicBlock *, 16> Doomed(from_range, unwrapAll<BasicBlock>(Handles, Count));
  SmallSetVector<BasicBlock *, 16> Bereaved;
  for (BasicBlock *Block : Doomed)
    Bereaved.insert_range(successors(Block));
  for (BasicBlock *Block : Bereaved)
    for (PHINode &Phi : Block->phis())
      Phi.removeIncomingValueIf(
          [&](unsigned Entry) { return Doomed.contains(Phi.getIncomingBlock(Entry)); },
          /*DeletePHIIfEmpty=*/false);
  for (BasicBlock *Block : Doomed) {
    for (Instruction &I : *Block) {
      Graveyard->forget(I);
      I.dropDbgRecords();
      if (!I.use_empty() || I.isUsedByMetadata())
        I.replaceAllUsesWith(PoisonValue::get(I.getType()));
      for (Use &Operand : I.operands())
        Graveyard->release(Operand);
    }
    Graveyard->bury(*Block);
  }
}

void passlink_erase_definition(PasslinkGraveyardRef Graveyard, LLVMValueRef Handle) {
  unwrap<GlobalObject>(Handle)->setComdat(nullptr);
  if (auto *Variable = dyn_cast<GlobalVariable>(unwrap(Handle))) {
    Variable->setInitializer(nullptr);
    return Variable->setLinkage(GlobalValue::ExternalLinkage);
  }
  Function &F = *unwrap<Function>(Handle);
  Graveyard->Analyses.clear(F, Erased);
  for (BasicBlock &Block : F)
    for (Instruction &I : Block) {
      I.dropDbgRecords();
      for (Use &Operand : I.operands())
        if (!isa<Instruction, BasicBlock>(Operand))
          Graveyard->release(Operand);
    }
  Graveyard->Blocks->splice(Graveyard->Blocks->end(), &F);
  F.deleteBody();
}

void passlink_erase_global(PasslinkGraveyardRef Graveyard, LLVMValueRef Handle) {
  GlobalValue *Global = unwrap<GlobalValue>(Handle);
  if (isa<Function, GlobalVariable>(Global))
    passlink_erase_definition(Graveyard, Handle);
  else
    Graveyard->release(Global->getOperandUse(0));
  // Constants may hold it a little longer, and nothing is to be concluded from those.
  Global->setLinkage(Global->isDeclaration() ? GlobalValue::ExternalWeakLinkage
                                             : GlobalValue::WeakAnyLinkage);
  Global->setName("");
  Global->setPartition(Erased);
  Graveyard->Globals.push_back(Global);
}

void passlink_replace_uses(PasslinkGraveyardRef Graveyard, LLVMValueRef Handle, LLVMValueRef With) {
  Value *Old = unwrap(Handle), *New = unwrap(With);
  if (auto *Global = dyn_cast<GlobalValue>(Old))
    return Graveyard->replace(*Global, *cast<Constant>(New));
  if (!isa<AllocaInst>(New))
    detachLifetimeMarkers(*Old);
  Old->replaceAllUsesWith(New);
}
