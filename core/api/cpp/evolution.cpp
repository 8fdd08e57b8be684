// Scalar evolution. Rust copies an expression node by node, and builds it again for each question.
#include "managers.h"

#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/IR/Dominators.h"
#include "llvm/Transforms/Utils/ScalarEvolutionExpander.h"

using namespace llvm;
using namespace passlink;

namespace {
/// In the order of Rust's `ScevKind`.
constexpr SCEVTypes Kinds[] = {scConstant,   scUnknown,    scVScale,     scTruncate,
                               scZeroExtend, scSignExtend, scPtrToInt,   scAddExpr,
                               scMulExpr,    scUDivExpr,   scAddRecExpr, scUMaxExpr,
                               scSMaxExpr,   scUMinExpr,   scSMinExpr,   scSequentialUMinExpr};
static_assert(std::size(Kinds) == scCouldNotCompute, "LLVM has a new kind of expression");

const SCEV *scev(PasslinkScevRef Handle) { return reinterpret_cast<const SCEV *>(Handle); }

PasslinkScevRef handle(const SCEV *S) {
  return reinterpret_cast<PasslinkScevRef>(S && !isa<SCEVCouldNotCompute>(S) ? S : nullptr);
}

bool isPointer(const SCEV *S) { return S->getType()->isPointerTy(); }

const SCEV *convert(ScalarEvolution &Evolution, SCEVTypes Kind, const SCEV *S, Type *To) {
  if (isPointer(S) != (Kind == scPtrToInt) || !To->isIntegerTy())
    return nullptr;
  if (Kind == scPtrToInt)
    return Evolution.getPtrToIntExpr(S, To);
  return Kind == scSignExtend ? Evolution.getTruncateOrSignExtend(S, To)
                              : Evolution.getTruncateOrZeroExtend(S, To);
}

bool haveOneWidth(ScalarEvolution &Evolution, ArrayRef<const SCEV *> Operands) {
  return all_equal(map_range(
      Operands, [&](const SCEV *S) { return Evolution.getEffectiveSCEVType(S->getType()); }));
}
} // namespace

PasslinkScevRef passlink_scev_of(PasslinkAnalysesRef Analyses, LLVMValueRef F, LLVMValueRef V) {
  ScalarEvolution &Evolution = ask<ScalarEvolutionAnalysis>(Analyses, F);
  return handle(Evolution.isSCEVable(unwrap(V)->getType()) ? Evolution.getSCEV(unwrap(V))
                                                           : nullptr);
}

PasslinkScevRef passlink_backedge_count(PasslinkAnalysesRef Analyses, LLVMBasicBlockRef Header) {
  Loop *L = loopWith(Analyses, Header);
  return handle(L ? ask<ScalarEvolutionAnalysis>(Analyses, Header).getBackedgeTakenCount(L)
                  : nullptr);
}

PasslinkScevNode passlink_scev_describe(PasslinkScevRef Handle, PasslinkList Operands) {
  const SCEV *S = scev(Handle);
  extend(Operands, S->operands());
  Value *Subject = nullptr;
  if (auto *Number = dyn_cast<SCEVConstant>(S))
    Subject = Number->getValue();
  else if (auto *Unknown = dyn_cast<SCEVUnknown>(S))
    Subject = Unknown->getValue();
  else if (auto *Recurrence = dyn_cast<SCEVAddRecExpr>(S))
    Subject = Recurrence->getLoop()->getHeader();
  auto *Arithmetic = dyn_cast<SCEVNAryExpr>(S);
  return {uint8_t(find(Kinds, S->getSCEVType()) - Kinds),
          Arithmetic && Arithmetic->hasNoUnsignedWrap(),
          Arithmetic && Arithmetic->hasNoSignedWrap(), wrap(S->getType()), wrap(Subject)};
}

PasslinkScevRef passlink_scev_build(PasslinkAnalysesRef Analyses, LLVMValueRef F,
                                    PasslinkScevNode Node, const PasslinkScevRef *Handles,
                                    size_t Count) {
  ScalarEvolution &Evolution = ask<ScalarEvolutionAnalysis>(Analyses, F);
  SmallVector<const SCEV *, 4> Operands(unwrapAll<const SCEV>(Handles, Count));
  if (!haveOneWidth(Evolution, Operands))
    return nullptr;
  size_t Pointers = count_if(Operands, isPointer);
  // No flag is passed on: LLVM would believe it of every expression of that shape.
  switch (SCEVTypes Kind = Kinds[Node.kind]) {
  case scConstant:
    return handle(Evolution.getConstant(unwrap<ConstantInt>(Node.subject)));
  case scUnknown:
    return handle(Evolution.getUnknown(unwrap(Node.subject)));
  case scVScale:
    return handle(Evolution.getVScale(unwrap(Node.result)));
  case scTruncate:
  case scZeroExtend:
  case scSignExtend:
  case scPtrToInt:
    return handle(convert(Evolution, Kind, Operands[0], unwrap(Node.result)));
  case scAddExpr:
    return handle(Pointers > 1 ? nullptr : Evolution.getAddExpr(Operands));
  case scMulExpr:
    return handle(Pointers ? nullptr : Evolution.getMulExpr(Operands));
  case scUDivExpr:
    return handle(Pointers ? nullptr : Evolution.getUDivExpr(Operands[0], Operands[1]));
  case scAddRecExpr: {
    Loop *L = loopWith(Analyses, wrap(unwrap<BasicBlock>(Node.subject)));
    auto IsReady = [&](const SCEV *S) { return Evolution.isAvailableAtLoopEntry(S, L); };
    bool Fits = L && all_of(Operands, IsReady) && none_of(drop_begin(Operands), isPointer);
    return handle(Fits ? Evolution.getAddRecExpr(Operands, L, SCEV::FlagAnyWrap) : nullptr);
  }
  case scSequentialUMinExpr:
    return handle(Pointers % Count ? nullptr : Evolution.getSequentialMinMaxExpr(Kind, Operands));
  default:
    return handle(Pointers % Count ? nullptr : Evolution.getMinMaxExpr(Kind, Operands));
  }
}

PasslinkScevRef passlink_scev_subtract(PasslinkAnalysesRef Analyses, LLVMValueRef F,
                                       PasslinkScevRef A, PasslinkScevRef B) {
  ScalarEvolution &Evolution = ask<ScalarEvolutionAnalysis>(Analyses, F);
  bool Fits = haveOneWidth(Evolution, {scev(A), scev(B)});
  return handle(Fits ? Evolution.getMinusSCEV(scev(A), scev(B)) : nullptr);
}

PasslinkScevRef passlink_scev_after(PasslinkAnalysesRef Analyses, LLVMBasicBlockRef Header,
                                    PasslinkScevRef S) {
  ScalarEvolution &Evolution = ask<ScalarEvolutionAnalysis>(Analyses, Header);
  Loop *L = loopWith(Analyses, Header);
  const SCEV *Last = L ? Evolution.getSCEVAtScope(scev(S), L->getParentLoop()) : nullptr;
  return handle(handle(Last) && Evolution.isLoopInvariant(Last, L) ? Last : nullptr);
}

bool passlink_scev_is_invariant(PasslinkAnalysesRef Analyses, LLVMBasicBlockRef Header,
                                PasslinkScevRef S) {
  Loop *L = loopWith(Analyses, Header);
  return L && ask<ScalarEvolutionAnalysis>(Analyses, Header).isLoopInvariant(scev(S), L);
}

bool passlink_scev_is_known(PasslinkAnalysesRef Analyses, LLVMValueRef At, uint32_t Predicate,
                            PasslinkScevRef A, PasslinkScevRef B) {
  return scev(A)->getType() == scev(B)->getType() &&
         ask<ScalarEvolutionAnalysis>(Analyses, At)
             .isKnownPredicateAt(CmpInst::Predicate(Predicate), scev(A), scev(B),
                                 unwrap<Instruction>(At));
}

LLVMValueRef passlink_scev_expand(PasslinkAnalysesRef Analyses, LLVMValueRef Handle,
                                  PasslinkScevRef Expression) {
  Instruction *Anchor = unwrap<Instruction>(Handle);
  const SCEV *S = scev(Expression);
  DominatorTree &Tree = ask<DominatorTreeAnalysis>(Analyses, Handle);
  SCEVExpander Expander(ask<ScalarEvolutionAnalysis>(Analyses, Handle), "scev");
  // LLVM's own test of the place gives up on a value in the anchor's block.
  auto IsMissing = [&](const SCEV *Part) {
    if (auto *Recurrence = dyn_cast<SCEVAddRecExpr>(Part))
      return !Recurrence->getLoop()->contains(Anchor) ||
             !Recurrence->getLoop()->getLoopPreheader() || !Recurrence->getLoop()->getLoopLatch();
    auto *Unknown = dyn_cast<SCEVUnknown>(Part);
    return Unknown && !Tree.dominates(Unknown->getValue(), Anchor);
  };
  if (!Tree.isReachableFromEntry(Anchor->getParent()) || !Expander.isSafeToExpand(S) ||
      SCEVExprContains(S, IsMissing))
    return nullptr;
  return wrap(Expander.expandCodeFor(S, S->getType(), Anchor));
}
