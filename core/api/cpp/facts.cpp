// What LLVM knows about values, memory and the target.
#include "managers.h"

#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/Analysis/InstructionSimplify.h"
#include "llvm/Analysis/LazyValueInfo.h"
#include "llvm/Analysis/MemorySSA.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/KnownBits.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;
using namespace passlink;

namespace {
SimplifyQuery query(PasslinkAnalysesRef Analyses, LLVMValueRef At) {
  Instruction *I = unwrap<Instruction>(At);
  return {I->getDataLayout(), &ask<TargetLibraryAnalysis>(Analyses, At),
          &ask<DominatorTreeAnalysis>(Analyses, At), &ask<AssumptionAnalysis>(Analyses, At), I};
}

/// Unreachable code may use its own result, which sends LLVM's analyses in circles.
bool isReachable(const SimplifyQuery &Query, Value *V) {
  auto *I = dyn_cast<Instruction>(V);
  return !I || Query.DT->isReachableFromEntry(I->getParent());
}

Value *named(MemorySSA &Memory, MemoryAccess *Access) {
  if (Memory.isLiveOnEntryDef(Access))
    return Access->getBlock()->getParent();
  if (auto *Single = dyn_cast<MemoryUseOrDef>(Access))
    return Single->getMemoryInst();
  return Access->getBlock();
}
} // namespace

LLVMValueRef passlink_repeated_byte(LLVMModuleRef M, LLVMValueRef V) {
  return wrap(isBytewiseValue(unwrap(V), unwrap(M)->getDataLayout()));
}

bool passlink_known_bits(PasslinkAnalysesRef Analyses, LLVMValueRef Handle, LLVMValueRef At,
                         PasslinkKnownBits *Result) {
  Value *V = unwrap(Handle);
  if (!V->getType()->getScalarType()->isIntOrPtrTy())
    return false;
  KnownBits Known = computeKnownBits(V, query(Analyses, At));
  if (Known.getBitWidth() > 128 || Known.hasConflict())
    return false;
  *Result = {integer(Known.Zero).without_sign, integer(Known.One).without_sign};
  return true;
}

bool passlink_range(PasslinkAnalysesRef Analyses, LLVMValueRef Handle, LLVMValueRef At,
                    PasslinkInteger *Least, PasslinkInteger *Most) {
  Value *V = unwrap(Handle);
  SimplifyQuery Query = query(Analyses, At);
  if (!V->getType()->isIntegerTy() || V->getType()->getIntegerBitWidth() > 128 ||
      !isReachable(Query, V))
    return false;
  // Branches above tell the first, and the turns of loops the second.
  ConstantRange Here = ask<LazyValueAnalysis>(Analyses, At)
                           .getConstantRange(V, unwrap<Instruction>(At), /*UndefAllowed=*/false);
  ScalarEvolution &Evolution = ask<ScalarEvolutionAnalysis>(Analyses, At);
  const SCEV *S = Evolution.getSCEV(V);
  ConstantRange Signed = Here.intersectWith(Evolution.getSignedRange(S), ConstantRange::Signed),
                Unsigned =
                    Here.intersectWith(Evolution.getUnsignedRange(S), ConstantRange::Unsigned);
  *Least = {integer(Signed.getSignedMin()).with_sign,
            integer(Unsigned.getUnsignedMin()).without_sign};
  *Most = {integer(Signed.getSignedMax()).with_sign,
           integer(Unsigned.getUnsignedMax()).without_sign};
  return !Signed.isEmptySet() && !Unsigned.isEmptySet();
}

LLVMValueRef passlink_simplify(PasslinkAnalysesRef Analyses, LLVMValueRef Handle) {
  Instruction *I = unwrap<Instruction>(Handle);
  SimplifyQuery Query = query(Analyses, Handle);
  bool CanAsk = isReachable(Query, I) && !I->getType()->isVoidTy();
  return wrap(CanAsk ? simplifyInstruction(I, Query) : nullptr);
}

bool passlink_is_dead(PasslinkAnalysesRef Analyses, LLVMValueRef I) {
  return isInstructionTriviallyDead(unwrap<Instruction>(I),
                                    &ask<TargetLibraryAnalysis>(Analyses, I));
}

bool passlink_is_speculatable(PasslinkAnalysesRef Analyses, LLVMValueRef Handle, LLVMValueRef At) {
  Instruction *I = unwrap<Instruction>(Handle);
  SimplifyQuery Query = query(Analyses, At);
  return isReachable(Query, I) &&
         isSafeToSpeculativelyExecute(I, Query.CxtI, Query.AC, Query.DT, Query.TLI);
}

LLVMValueRef passlink_constant_offset(LLVMModuleRef M, LLVMValueRef Handle, int64_t *Result) {
  const DataLayout &Layout = unwrap(M)->getDataLayout();
  APInt Offset(Layout.getIndexTypeSizeInBits(unwrap(Handle)->getType()), 0);
  Value *Base =
      unwrap(Handle)->stripAndAccumulateConstantOffsets(Layout, Offset, /*AllowNonInbounds=*/true);
  *Result = Offset.sextOrTrunc(64).getSExtValue();
  return wrap(Base);
}

LLVMValueRef passlink_clobber(PasslinkAnalysesRef Analyses, LLVMValueRef I) {
  MemorySSA &Memory = ask<MemorySSAAnalysis>(Analyses, I).getMSSA();
  MemoryAccess *Access = Memory.getMemoryAccess(unwrap<Instruction>(I));
  return wrap(Access ? named(Memory, Memory.getWalker()->getClobberingMemoryAccess(Access))
                     : nullptr);
}

void passlink_memory_inputs(PasslinkAnalysesRef Analyses, LLVMBasicBlockRef Block,
                            PasslinkList Pairs) {
  MemorySSA &Memory = ask<MemorySSAAnalysis>(Analyses, Block).getMSSA();
  if (MemoryPhi *Phi = Memory.getMemoryAccess(unwrap(Block)))
    for (auto [From, Access] : zip(Phi->blocks(), Phi->incoming_values()))
      extend(Pairs, ArrayRef<Value *>{From, named(Memory, cast<MemoryAccess>(Access))});
}

void passlink_memory_users(PasslinkAnalysesRef Analyses, LLVMValueRef Handle, PasslinkList Users) {
  Value *V = unwrap(Handle);
  LLVMValueRef F = isa<Function>(V) ? Handle : passlink_function_of(Handle);
  MemorySSA &Memory = ask<MemorySSAAnalysis>(Analyses, F).getMSSA();
  Memory.ensureOptimizedUses();
  MemoryAccess *Access =
      isa<Function>(V) ? Memory.getLiveOnEntryDef() : Memory.ValueToMemoryAccess.lookup(V);
  if (Access)
    for (User *Each : SmallSetVector<User *, 8>(from_range, Access->users()))
      push(Users, named(Memory, cast<MemoryAccess>(Each)));
}

bool passlink_cost(PasslinkAnalysesRef Analyses, LLVMValueRef I, PasslinkCost Kind, int64_t *Cost) {
  using Target = TargetTransformInfo;
  InstructionCost Known =
      ask<TargetIRAnalysis>(Analyses, I)
          .getInstructionCost(unwrap<Instruction>(I),
                              std::array{Target::TCK_RecipThroughput, Target::TCK_Latency,
                                         Target::TCK_CodeSize}[Kind]);
  *Cost = Known.isValid() ? Known.getValue() : 0;
  return Known.isValid();
}

PasslinkBytes passlink_library_function(PasslinkAnalysesRef Analyses, LLVMValueRef Handle) {
  auto *Call = dyn_cast<CallBase>(unwrap(Handle));
  TargetLibraryInfo &Library = ask<TargetLibraryAnalysis>(Analyses, Handle);
  LibFunc Found;
  bool IsKnown = Call && Library.getLibFunc(*Call, Found) && Library.has(Found) &&
                 !Call->getCalledFunction()->hasLocalLinkage();
  return bytes(IsKnown ? TargetLibraryInfo::getStandardName(Found) : "");
}

bool passlink_has_library_function(PasslinkAnalysesRef Analyses, LLVMValueRef F,
                                   PasslinkBytes Name) {
  TargetLibraryInfo &Library = ask<TargetLibraryAnalysis>(Analyses, F);
  LibFunc Found;
  return Library.getLibFunc(text(Name), Found) && Library.has(Found);
}

bool passlink_type_layout(LLVMModuleRef M, LLVMTypeRef Handle, uint64_t *Size,
                          uint64_t *Alignment) {
  Type *Ty = unwrap(Handle);
  if (!Ty->isSized() || Ty->isScalableTy())
    return false;
  *Size = unwrap(M)->getDataLayout().getTypeAllocSize(Ty);
  *Alignment = unwrap(M)->getDataLayout().getABITypeAlign(Ty).value();
  return true;
}
