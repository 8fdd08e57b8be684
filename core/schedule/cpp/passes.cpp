// LLVM passes whose name and body come from Rust, and the upkeep that each kind owes LLVM.
#include "sink.h"

#include "llvm/Analysis/MemorySSA.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/OptBisect.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

#include <chrono>

using namespace llvm;
using namespace passlink;

namespace {

using Component = LazyCallGraph::SCC;

/// Rust's state for a pass, and the target of the pipeline that it is in.
struct Callee {
  void *Instance;
  TargetMachine *Target;

  PasslinkChanged operator()(Module &M, FunctionAnalysisManager &Functions,
                             ArrayRef<LLVMValueRef> Unit, Loop *L = nullptr,
                             ModuleAnalysisManager *Modules = nullptr) const {
    PasslinkRawUnit Raw{wrap(&M), reinterpret_cast<PasslinkAnalysesRef>(&Functions), Modules, L,
                        Target};
    return passlink_run(Instance, Raw, Unit.data(), Unit.size());
  }
};

PreservedAnalyses run(Callee Rust, Module &M, ModuleAnalysisManager &Analyses) {
  auto &Functions = Analyses.getResult<FunctionAnalysisManagerModuleProxy>(M).getManager();
  bool Changed = Rust(M, Functions, {}, nullptr, &Analyses);
  return Changed ? PreservedAnalyses::none() : PreservedAnalyses::all();
}

PreservedAnalyses run(Callee Rust, Function &F, FunctionAnalysisManager &Analyses) {
  switch (Rust(*F.getParent(), Analyses, wrap(&F))) {
  case PasslinkNothing:
    return PreservedAnalyses::all();
  case PasslinkInstructions:
    return PreservedAnalyses::allInSet<CFGAnalyses>();
  default:
    return PreservedAnalyses::none();
  }
}

PreservedAnalyses run(Callee Rust, Loop &L, LoopAnalysisManager &Analyses,
                      LoopStandardAnalysisResults &Standard, LPMUpdater &) {
  Function &F = *L.getHeader()->getParent();
  auto &Functions = const_cast<FunctionAnalysisManager &>(
      *Analyses.getResult<FunctionAnalysisManagerLoopProxy>(L, Standard).OuterAM);
  // The loop passes before this one kept only the standard analyses up to date.
  PreservedAnalyses Kept = getLoopPassPreservedAnalyses();
  if (Standard.MSSA)
    Kept.preserve<MemorySSAAnalysis>();
  PreservedAnalyses Fresh = Kept;
  Fresh.preserveSet<AllAnalysesOn<Loop>>();
  Functions.invalidate(F, Fresh);

  if (!Rust(*F.getParent(), Functions, wrap(&F), &L))
    return PreservedAnalyses::all();
  if (Standard.MSSA)
    passlink_blame(Rust.Instance, bytes(F.getName()),
                   bytes("changed a loop in a loop-mssa pipeline; use loop(...)"));
  Standard.SE.forgetTopmostLoop(&L);
  Standard.SE.forgetBlockAndLoopDispositions();
  formLCSSARecursively(*L.getOutermostLoop(), Standard.DT, &Standard.LI, &Standard.SE);
  return Kept;
}

/// A function with a body that `Node` now refers to and that comes later in the walk, if any.
Function *referenceAgainstWalk(LazyCallGraph &Graph, LazyCallGraph::Node &Node) {
  SmallVector<Constant *, 16> Constants;
  SmallPtrSet<Constant *, 16> Seen;
  for (Instruction &I : instructions(Node.getFunction()))
    for (Value *Operand : I.operand_values())
      if (auto *C = dyn_cast<Constant>(Operand); C && Seen.insert(C).second)
        Constants.push_back(C);
  Function *Found = nullptr;
  LazyCallGraph::RefSCC &Own = *Graph.lookupRefSCC(Node);
  LazyCallGraph::visitReferences(Constants, Seen, [&](Function &Target) {
    LazyCallGraph::Node *Other = Graph.lookup(Target);
    if (Other && Node->lookup(*Other))
      return;
    LazyCallGraph::RefSCC *Theirs = Other ? Graph.lookupRefSCC(*Other) : nullptr;
    if (!Theirs || (Theirs != &Own && !Own.isAncestorOf(*Theirs)))
      Found = &Target;
  });
  return Found;
}

PreservedAnalyses run(Callee Rust, Component &C, CGSCCAnalysisManager &Analyses,
                      LazyCallGraph &Graph, CGSCCUpdateResult &Update) {
  auto &Functions = Analyses.getResult<FunctionAnalysisManagerCGSCCProxy>(C, Graph).getManager();
  SmallVector<LazyCallGraph::Node *, 4> Nodes(make_pointer_range(C));
  SmallVector<LLVMValueRef, 4> Refs;
  for (LazyCallGraph::Node *Node : Nodes)
    Refs.push_back(wrap(&Node->getFunction()));
  Module &M = *Nodes.front()->getFunction().getParent();
  if (!Rust(M, Functions, Refs))
    return PreservedAnalyses::all();

  for (LazyCallGraph::Node *Node : Nodes) {
    Function &F = Node->getFunction();
    if (Function *Target = referenceAgainstWalk(Graph, *Node))
      passlink_blame(Rust.Instance, bytes(F.getName()),
                     bytes(("added a reference to '" + Target->getName() +
                            "', which it did not reach before; only a module pass may")
                               .str()));
    Functions.invalidate(F, PreservedAnalyses::none());
  }
  for (LazyCallGraph::Node *Node : Nodes)
    updateCGAndAnalysisManagerForCGSCCPass(Graph, *Graph.lookupSCC(*Node), *Node, Analyses, Update,
                                           Functions);
  PreservedAnalyses Kept = PreservedAnalyses::allInSet<AllAnalysesOn<Function>>();
  Kept.preserve<FunctionAnalysisManagerCGSCCProxy>();
  return Kept;
}

LLVMContext &contextOf(Module &M) { return M.getContext(); }
LLVMContext &contextOf(Component &C) { return C.begin()->getFunction().getContext(); }
LLVMContext &contextOf(Function &F) { return F.getContext(); }
LLVMContext &contextOf(Loop &L) { return L.getHeader()->getContext(); }

/// What a Rust pass and a group have in common. LLVM never skips either; Rust decides about
/// optnone.
template <typename Unit, typename... Extra> struct Named : detail::PassConcept<Unit, Extra...> {
  explicit Named(PasslinkPass Pass) : Name(text(Pass.name)), Instance(Pass.instance) {}
  ~Named() override { passlink_release(Instance); }
  StringRef name() const override { return Name; }
  bool isRequired() const override { return true; }

  StringRef Name;
  void *Instance;
};

template <typename Manager> struct RustPass;
template <typename Unit, typename Analyses, typename... Extra>
struct RustPass<PassManager<Unit, Analyses, Extra...>> : Named<Unit, Analyses, Extra...> {
  RustPass(PasslinkPass Pass, TargetMachine *Target)
      : RustPass::Named(Pass), Spelling(text(Pass.spelling)), Bisectable(Pass.bisectable),
        Target(Target) {}

  PreservedAnalyses run(Unit &IR, Analyses &AM, Extra... Rest) override {
    OptPassGate &Gate = contextOf(IR).getOptPassGate();
    if (Bisectable && Gate.isEnabled() && !Gate.shouldRunPass(this->Name, IR.getName()))
      return PreservedAnalyses::all();
    return ::run({this->Instance, Target}, IR, AM, Rest...);
  }
  void printPipeline(raw_ostream &OS, function_ref<StringRef(StringRef)>) override {
    OS << Spelling;
  }

  std::string Spelling;
  bool Bisectable;
  TargetMachine *Target;
};

template <typename Manager> struct Group;
template <typename Unit, typename Analyses, typename... Extra>
struct Group<PassManager<Unit, Analyses, Extra...>> : Named<Unit, Analyses, Extra...> {
  using Group::Named::Named;

  PreservedAnalyses run(Unit &IR, Analyses &AM, Extra... Rest) override {
    auto Start = std::chrono::steady_clock::now();
    PreservedAnalyses Kept = Passes.run(IR, AM, Rest...);
    std::chrono::nanoseconds Time = std::chrono::steady_clock::now() - Start;
    passlink_group_ran(this->Instance, !Kept.areAllPreserved(), Time.count());
    return Kept;
  }
  void printPipeline(raw_ostream &OS, function_ref<StringRef(StringRef)> Names) override {
    Passes.printPipeline(OS, Names);
  }

  PassManager<Unit, Analyses, Extra...> Passes;
};

template <typename Manager, typename Pass> void push(Manager &Passes, std::unique_ptr<Pass> P) {
  Passes.Passes.push_back(std::move(P));
}

template <typename Pass> void push(LoopPassManager &Passes, std::unique_ptr<Pass> P) {
  Passes.IsLoopNestPass.push_back(false);
  Passes.LoopPasses.push_back(std::move(P));
}

/// Makes -print-after and its like know the name.
void announce(PasslinkSink Sink, PasslinkPass Pass) {
  if (auto *Callbacks = builder(Sink.builder).getPassInstrumentationCallbacks())
    Callbacks->addClassToPassName(text(Pass.name), text(Pass.name));
}

} // namespace

void passlink_sink_add(PasslinkSink Sink, PasslinkPass Pass) {
  announce(Sink, Pass);
  withManager(Sink, [&](auto &Passes) {
    push(Passes, std::make_unique<RustPass<std::decay_t<decltype(Passes)>>>(
                     Pass, builder(Sink.builder).TM));
  });
}

void passlink_sink_add_group(PasslinkSink Sink, PasslinkPass Pass, PasslinkBytes Text,
                             PasslinkBuffer *Complaint) {
  announce(Sink, Pass);
  withManager(Sink, [&](auto &Passes) {
    auto Added = std::make_unique<Group<std::decay_t<decltype(Passes)>>>(Pass);
    passlink_sink_parse(sink(builder(Sink.builder), Added->Passes), Text, Complaint);
    push(Passes, std::move(Added));
  });
}
