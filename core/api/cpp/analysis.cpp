// LLVM's analysis managers, of which the C API has nothing. Each question fetches its analysis
// anew, so that no pointer to a result is ever held in Rust.
#include "calls.h"
#include "managers.h"

#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/Analysis/BlockFrequencyInfo.h"
#include "llvm/Analysis/BranchProbabilityInfo.h"
#include "llvm/Analysis/GlobalsModRef.h"
#include "llvm/Analysis/LazyValueInfo.h"
#include "llvm/Analysis/MemorySSA.h"
#include "llvm/Analysis/OptimizationRemarkEmitter.h"
#include "llvm/Analysis/PostDominators.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/IR/Module.h"

using namespace llvm;
using namespace passlink;

namespace {
template <typename... Analysis> void clear(FunctionAnalysisManager &Manager, Function &F) {
  ((Manager.getCachedResult<Analysis>(F) ? Manager.clearAnalysis<Analysis>(F) : void()), ...);
}

/// An analysis whose key and name are data, and whose result is a place for Rust's.
template <typename Unit>
struct SlotAnalysis
    : detail::AnalysisPassConcept<Unit, typename AnalysisManager<Unit>::Invalidator> {
  using Invalidator = typename AnalysisManager<Unit>::Invalidator;
  using Result = detail::AnalysisResultConcept<Unit, Invalidator>;

  struct Slot : Result {
    const PasslinkAnalysisKey *Key;
    const void *Content = nullptr;

    explicit Slot(const PasslinkAnalysisKey *Key) : Key(Key) {}
    ~Slot() override {
      if (Content)
        Key->drop(Content);
    }
    bool invalidate(Unit &, const PreservedAnalyses &Kept, Invalidator &) override {
      return !Kept.allAnalysesInSetPreserved<AllAnalysesOn<Unit>>();
    }
  };

  const PasslinkAnalysisKey *Key;

  explicit SlotAnalysis(const PasslinkAnalysisKey *Key) : Key(Key) {}
  std::unique_ptr<Result> run(Unit &, AnalysisManager<Unit> &) override {
    return std::make_unique<Slot>(Key);
  }
  StringRef name() const override { return text(Key->name); }

  static const void **get(AnalysisManager<Unit> &Manager, const PasslinkAnalysisKey *Key, Unit &U) {
    auto *Id = reinterpret_cast<AnalysisKey *>(const_cast<PasslinkAnalysisKey *>(Key));
    if (auto &Registered = Manager.AnalysisPasses[Id]; !Registered)
      Registered = std::make_unique<SlotAnalysis>(Key);
    return &static_cast<Slot &>(Manager.getResultImpl(Id, U)).Content;
  }
};

/// Cached on a function that denies no side effect, and whose callers do not either. It outlives
/// one run of a pass, which keeps a function pass linear over the module.
struct SideEffectsAdmitted : AnalysisInfoMixin<SideEffectsAdmitted> {
  struct Result {};
  static inline AnalysisKey Key;
  Result run(Function &, FunctionAnalysisManager &) { return {}; }
};

/// Only a module pass can invalidate GlobalsAA, and other results point to it: empty it in place.
void emptyGlobalsAA(FunctionAnalysisManager &Manager, Function &F) {
  auto &Outer = Manager.getResult<ModuleAnalysisManagerFunctionProxy>(F);
  if (auto *Globals = Outer.getCachedResult<GlobalsAA>(*F.getParent())) {
    auto GetTLI = Globals->GetTLI;
    Globals->~GlobalsAAResult();
    new (Globals) GlobalsAAResult(F.getDataLayout(), std::move(GetTLI));
  }
}

/// A location that `F` cannot see is nowhere in particular.
std::optional<MemoryLocation> locate(const PasslinkLocation &Place, Function &F) {
  Value *Pointer = unwrap(Place.pointer);
  auto *Argument = dyn_cast<llvm::Argument>(Pointer);
  if ((Argument && Argument->getParent() != &F) ||
      (isa<Instruction>(Pointer) && unwrap(passlink_function_of(Place.pointer)) != &F))
    return std::nullopt;
  return MemoryLocation(Pointer,
                        Place.size == UINT64_MAX ? LocationSize::beforeOrAfterPointer()
                                                 : LocationSize::precise(Place.size),
                        Place.access ? unwrap<Instruction>(Place.access)->getAAMetadata()
                                     : AAMDNodes());
}

template <typename Node> LLVMBasicBlockRef parentBlock(Node *InTree) {
  return wrap(InTree && InTree->getIDom() ? InTree->getIDom()->getBlock() : nullptr);
}
} // namespace

void passlink_invalidate(PasslinkAnalysesRef Analyses, LLVMValueRef F, bool SameBlocks) {
  PreservedAnalyses Kept;
  Kept.preserve<SideEffectsAdmitted>();
  if (SameBlocks)
    Kept.preserveSet<CFGAnalyses>();
  // It counts as depending on the CFG alone, yet its heuristics read instructions.
  Kept.abandon<BranchProbabilityAnalysis>();
  Kept.abandon<BlockFrequencyAnalysis>();
  manager(Analyses).invalidate(*unwrap<Function>(F), Kept);
}

void passlink_invalidate_in_loop(PasslinkAnalysesRef Analyses, LLVMValueRef Handle) {
  Function &F = *unwrap<Function>(Handle);
  clear<OptimizationRemarkEmitterAnalysis, BlockFrequencyAnalysis, BranchProbabilityAnalysis,
        PostDominatorTreeAnalysis, LazyValueAnalysis, MemorySSAAnalysis>(manager(Analyses), F);
  manager(Analyses).getResult<ScalarEvolutionAnalysis>(F).forgetAllLoops();
}

void passlink_forget_globals(PasslinkAnalysesRef Analyses, LLVMValueRef F) {
  emptyGlobalsAA(manager(Analyses), *unwrap<Function>(F));
}

void passlink_add_side_effect(PasslinkAnalysesRef Analyses, LLVMValueRef Start, LLVMValueRef Busy) {
  FunctionAnalysisManager &Manager = manager(Analyses);
  Manager.registerPass([] { return SideEffectsAdmitted(); });
  SmallVector<Function *> Work{unwrap<Function>(Start)};
  LLVMContext &Context = Work[0]->getContext();
  emptyGlobalsAA(Manager, *Work[0]);
  while (!Work.empty()) {
    Function &F = *Work.pop_back_val();
    if (Manager.getCachedResult<SideEffectsAdmitted>(F))
      continue;
    Manager.getResult<SideEffectsAdmitted>(F);
    F.setAttributes(admitSideEffects(Context, F.getAttributes(), F.arg_size()));
    SmallVector<CallBase *> Calls;
    findCalls(F, Calls);
    for (CallBase *Call : Calls) {
      Call->setAttributes(admitSideEffects(Context, Call->getAttributes(), Call->arg_size()));
      Work.push_back(Call->getFunction());
      if (Work.back() != unwrap(Busy))
        passlink_invalidate(Analyses, wrap(Work.back()), /*SameBlocks=*/true);
    }
  }
}

const void **passlink_function_slot(PasslinkAnalysesRef Analyses, const PasslinkAnalysisKey *Key,
                                    LLVMValueRef F) {
  return SlotAnalysis<Function>::get(manager(Analyses), Key, *unwrap<Function>(F));
}

const void **passlink_module_slot(void *Analyses, const PasslinkAnalysisKey *Key, LLVMModuleRef M) {
  return SlotAnalysis<Module>::get(*static_cast<ModuleAnalysisManager *>(Analyses), Key,
                                   *unwrap(M));
}

bool passlink_dominates(PasslinkAnalysesRef Analyses, LLVMBasicBlockRef A, LLVMBasicBlockRef B,
                        bool Post) {
  return Post ? ask<PostDominatorTreeAnalysis>(Analyses, A).dominates(unwrap(A), unwrap(B))
              : ask<DominatorTreeAnalysis>(Analyses, A).dominates(unwrap(A), unwrap(B));
}

LLVMBasicBlockRef passlink_immediate_dominator(PasslinkAnalysesRef Analyses,
                                               LLVMBasicBlockRef Block, bool Post) {
  return parentBlock(Post ? ask<PostDominatorTreeAnalysis>(Analyses, Block)[unwrap(Block)]
                          : ask<DominatorTreeAnalysis>(Analyses, Block)[unwrap(Block)]);
}

void passlink_dominated(PasslinkAnalysesRef Analyses, LLVMBasicBlockRef By, PasslinkList Blocks) {
  SmallVector<BasicBlock *> All;
  ask<DominatorTreeAnalysis>(Analyses, By).getDescendants(unwrap(By), All);
  extend(Blocks, All);
}

bool passlink_comes_before(LLVMValueRef A, LLVMValueRef B) {
  return unwrap<Instruction>(A)->comesBefore(unwrap<Instruction>(B));
}

double passlink_frequency(PasslinkAnalysesRef Analyses, LLVMBasicBlockRef Block) {
  auto &Frequencies = ask<BlockFrequencyAnalysis>(Analyses, Block);
  return double(Frequencies.getBlockFreq(unwrap(Block)).getFrequency()) /
         Frequencies.getEntryFreq().getFrequency();
}

bool passlink_profile_count(PasslinkAnalysesRef Analyses, LLVMBasicBlockRef Block,
                            uint64_t *Count) {
  auto Known = ask<BlockFrequencyAnalysis>(Analyses, Block).getBlockProfileCount(unwrap(Block));
  *Count = Known.value_or(0);
  return Known.has_value();
}

PasslinkLocation passlink_accessed(LLVMValueRef I) {
  std::optional<MemoryLocation> Place = MemoryLocation::getOrNone(unwrap<Instruction>(I));
  if (!Place)
    return {};
  bool Known = Place->Size.isPrecise() && !Place->Size.isScalable();
  return {wrap(Place->Ptr), Known ? Place->Size.getValue().getFixedValue() : UINT64_MAX, I};
}

uint8_t passlink_alias(PasslinkAnalysesRef Analyses, LLVMValueRef Handle, const PasslinkLocation *A,
                       const PasslinkLocation *B) {
  Function &F = *unwrap<Function>(Handle);
  auto First = locate(*A, F), Second = locate(*B, F);
  if (!First || !Second || F.isDeclaration())
    return AliasResult::MayAlias;
  return AliasResult::Kind(manager(Analyses).getResult<AAManager>(F).alias(*First, *Second));
}

uint8_t passlink_mod_ref(PasslinkAnalysesRef Analyses, LLVMValueRef Handle,
                         const PasslinkLocation *Place) {
  Instruction *I = unwrap<Instruction>(Handle);
  Function &F = *I->getFunction();
  return uint8_t(manager(Analyses).getResult<AAManager>(F).getModRefInfo(I, locate(*Place, F)));
}

LLVMBasicBlockRef passlink_loop_header(void *L) {
  return wrap(L ? static_cast<Loop *>(L)->getHeader() : nullptr);
}

void passlink_loops(PasslinkAnalysesRef Analyses, LLVMValueRef F, PasslinkList Headers) {
  auto Loops = manager(Analyses).getResult<LoopAnalysis>(*unwrap<Function>(F)).getLoopsInPreorder();
  extend(Headers, map_range(Loops, passlink_loop_header));
}

LLVMBasicBlockRef passlink_loop_of(PasslinkAnalysesRef Analyses, LLVMBasicBlockRef Block) {
  return passlink_loop_header(ask<LoopAnalysis>(Analyses, Block).getLoopFor(unwrap(Block)));
}

LLVMBasicBlockRef passlink_loop_parent(PasslinkAnalysesRef Analyses, LLVMBasicBlockRef Header) {
  Loop *L = loopWith(Analyses, Header);
  return passlink_loop_header(L ? L->getParentLoop() : nullptr);
}

LLVMBasicBlockRef passlink_loop_preheader(PasslinkAnalysesRef Analyses, LLVMBasicBlockRef Header) {
  Loop *L = loopWith(Analyses, Header);
  return wrap(L ? L->getLoopPreheader() : nullptr);
}

void passlink_loop_blocks(PasslinkAnalysesRef Analyses, LLVMBasicBlockRef Header,
                          PasslinkList Blocks) {
  if (Loop *L = loopWith(Analyses, Header))
    extend(Blocks, L->blocks());
}

void passlink_loop_exits(PasslinkAnalysesRef Analyses, LLVMBasicBlockRef Header,
                         PasslinkList Blocks) {
  SmallVector<BasicBlock *> Exits;
  if (Loop *L = loopWith(Analyses, Header))
    L->getUniqueExitBlocks(Exits);
  extend(Blocks, Exits);
}

uint32_t passlink_trip_count(PasslinkAnalysesRef Analyses, LLVMBasicBlockRef Header, bool Maximum) {
  Loop *L = loopWith(Analyses, Header);
  if (!L)
    return 0;
  auto &Evolution = ask<ScalarEvolutionAnalysis>(Analyses, Header);
  return Maximum ? Evolution.getSmallConstantMaxTripCount(L)
                 : Evolution.getSmallConstantTripCount(L);
}

bool passlink_remarks_wanted(LLVMModuleRef M, PasslinkBytes Pass) {
  return OptimizationRemarkEmitter::allowExtraAnalysis(unwrap(M)->getContext(), text(Pass));
}

void passlink_remark(PasslinkAnalysesRef Analyses, PasslinkRemarkKind Kind, LLVMValueRef Handle,
                     PasslinkBytes PassName, PasslinkBytes Name, PasslinkBytes Message) {
  Instruction *I = unwrap<Instruction>(Handle);
  auto &Emitter = manager(Analyses).getResult<OptimizationRemarkEmitterAnalysis>(*I->getFunction());
  std::string Pass = text(PassName).str();
  if (Kind == PasslinkPassed)
    Emitter.emit(OptimizationRemark(Pass.c_str(), text(Name), I) << text(Message));
  else if (Kind == PasslinkMissed)
    Emitter.emit(OptimizationRemarkMissed(Pass.c_str(), text(Name), I) << text(Message));
  else
    Emitter.emit(OptimizationRemarkAnalysis(Pass.c_str(), text(Name), I) << text(Message));
}
