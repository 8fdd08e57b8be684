// Describes a module's globals and what holds them together.
#include "splitter.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;
using namespace passlink;

/// lto::LTO::getRuntimeLibcallSymbols, without the seconds that its header takes to compile.
SmallVector<const char *>
runtimeCalls(const Triple &) asm("_ZN4llvm3lto3LTO24getRuntimeLibcallSymbolsERKNS_6TripleE");

namespace {

/// Two declarations are two objects to LLVM, so an alias can be declared only where that is moot.
bool canBeDeclared(const GlobalValue &Global) {
  if (!isa<GlobalAlias>(Global))
    return !isa<GlobalIFunc>(Global);
  auto IsCall = [](const Use &Each) {
    auto *Call = dyn_cast<CallBase>(Each.getUser());
    return Call && Call->isCallee(&Each);
  };
  return isa_and_present<Function>(Global.getAliaseeObject()) &&
         Global.getValueType()->isFunctionTy() &&
         (Global.hasGlobalUnnamedAddr() || all_of(Global.uses(), IsCall));
}

/// Whether LLVM refers to it by a local label, so that another library cannot stand in for it.
bool hasLocalLabel(const GlobalValue &Global) {
  const Module &M = *Global.getParent();
  return Global.isDSOLocal() && Global.canBenefitFromLocalAlias() &&
         M.getPIELevel() == PIELevel::Default;
}

/// Whether its place among its like in the object file may matter.
bool isOrdered(const GlobalValue &Global) {
  auto *Variable = dyn_cast<GlobalVariable>(&Global);
  return Variable && (Variable->hasSection() || Variable->hasImplicitSection() ||
                      Variable->hasAppendingLinkage());
}

class Survey {
public:
  explicit Survey(PasslinkSplitter &S) : S(S) {
    for (auto [Number, Each] : enumerate(S.Globals))
      Numbers[Each.Value] = Number;
    for (bool Compiler : {false, true}) {
      SmallVector<GlobalValue *> Listed;
      collectUsedGlobalVariables(S.M, Listed, Compiler);
      for (GlobalValue *Each : Listed) {
        auto &Entry = S.Globals[Numbers[Each]];
        (Compiler ? Entry.CompilerUsed : Entry.Used) = true;
      }
    }
  }

  void describe(const PasslinkSplitter::Global &Entry, void *Listener) {
    GlobalValue &Global = *Entry.Value;
    auto *F = dyn_cast<Function>(&Global);
    auto *Variable = dyn_cast<GlobalVariable>(&Global);
    Uses.clear();
    Ties.clear();
    Seen.clear();
    Assembly.clear();

    PasslinkGlobal Facts{};
    if (Entry.Defined || Variable)
      visitOperands(Global);
    if (Entry.Defined && F)
      for (Instruction &I : instructions(*F)) {
        ++Facts.instructions;
        visitOperands(I);
      }
    if (Variable && Variable->isConstant() && Variable->hasDefinitiveInitializer()) {
      Facts.copyable = Ties.empty() && !isOrdered(Global);
      Facts.size = S.M.getDataLayout().getTypeAllocSize(Variable->getValueType());
      if (auto *Data = dyn_cast<ConstantDataSequential>(Variable->getInitializer()))
        Facts.data = bytes(Data->getRawDataValues());
    }
    if (Entry.Defined)
      tieCompanions(Global);

    Facts.name = bytes(Global.getName());
    Facts.assembly = bytes(Assembly);
    Facts.uses = {Uses.data(), Uses.size()};
    Facts.ties = {Ties.data(), Ties.size()};
    Facts.function = F;
    Facts.defined = Entry.Defined;
    Facts.local = Global.hasLocalLinkage();
    Facts.private_ = Global.hasPrivateLinkage();
    Facts.binds_locally = Facts.local || hasLocalLabel(Global);
    Facts.used = Entry.Used || Entry.CompilerUsed;
    Facts.in_comdat = Global.hasComdat();
    Facts.ordered = isOrdered(Global);
    Facts.shareable = canBeDeclared(Global);
    Facts.indivisible = needsOneObject(Global);
    passlink_split_note(Listener, &Facts);
  }

private:
  PasslinkSplitter &S;
  DenseMap<const GlobalValue *, uint32_t> Numbers;
  /// The first member of each comdat, and the first piece of each variable of the source.
  DenseMap<const void *, const GlobalValue *> Leaders;
  // Of the global at hand.
  SmallVector<uint32_t> Uses, Ties;
  SmallPtrSet<const Value *, 32> Seen;
  std::string Assembly;

  void visitOperands(const User &From) {
    SmallVector<const User *, 8> Waiting{&From};
    while (!Waiting.empty())
      for (const Value *Operand : Waiting.pop_back_val()->operand_values()) {
        if (!isa<Constant, InlineAsm>(Operand) || isa<ConstantData>(Operand) ||
            !Seen.insert(Operand).second)
          continue;
        if (auto *Global = dyn_cast<GlobalValue>(Operand))
          Uses.push_back(Numbers.lookup(Global));
        else if (auto *Label = dyn_cast<BlockAddress>(Operand))
          tie(Label->getFunction());
        else if (auto *Text = dyn_cast<InlineAsm>(Operand))
          Assembly.append(Text->getAsmString()).append("\n");
        else
          Waiting.push_back(cast<User>(Operand));
      }
  }

  void tie(const Value *Other) {
    if (auto *Global = dyn_cast_if_present<GlobalValue>(Other))
      Ties.push_back(Numbers.lookup(Global));
  }

  void tieCompanions(GlobalValue &Global) {
    auto *Object = dyn_cast<GlobalObject>(&Global);
    if (isa<GlobalAlias, GlobalIFunc>(Global))
      return Ties.append(Uses);
    auto TieToLeader = [&](const void *Group) {
      tie(Leaders.try_emplace(Group, &Global).first->second);
    };
    if (Object->hasComdat())
      TieToLeader(Object->getComdat());
    if (MDNode *Node = Object->getMetadata(LLVMContext::MD_associated))
      if (auto *Pointer = mdconst::dyn_extract_or_null<Constant>(Node->getOperand(0)))
        if (auto *Other = dyn_cast<GlobalValue>(Pointer->stripInBoundsOffsets())) {
          Uses.push_back(Numbers.lookup(Other));
          tie(Other);
        }

    auto *Variable = dyn_cast<GlobalVariable>(Object);
    if (!Variable)
      return;
    SmallVector<DIGlobalVariableExpression *, 1> Pieces;
    Variable->getDebugInfo(Pieces);
    for (DIGlobalVariableExpression *Piece : Pieces)
      TieToLeader(Piece->getVariable());
    // LLVM drops a constructor whose key is only declared.
    if (Global.getName() == "llvm.global_ctors" || Global.getName() == "llvm.global_dtors")
      for (Value *Entry : Variable->getInitializer()->operand_values())
        if (Constant *Key = cast<Constant>(Entry)->getAggregateElement(2))
          tie(Key->stripPointerCasts());
  }

  bool needsOneObject(const GlobalValue &Global) {
    if (Global.hasPartition() || Global.isTagged() || Global.getSection() == "llvm.metadata")
      return true;
    if (Global.hasLocalLinkage() && S.RuntimeCalls.contains(Global.getName()))
      return true;
    if (auto *F = dyn_cast<Function>(&Global))
      return F->hasGC() || F->hasFnAttribute("split-stack") ||
             // For the machine outliner.
             (F->hasMinSize() && S.M.getTargetTriple().isAArch64());
    const GlobalObject *Base = Global.getAliaseeObject();
    return isa<GlobalAlias>(Global) && Base && Base->isDeclarationForLinker();
  }
};

} // namespace

size_t passlink_split_instructions(LLVMModuleRef M) { return unwrap(M)->getInstructionCount(); }

PasslinkModuleFacts passlink_split_module_facts(LLVMModuleRef Ref) {
  Module &M = *unwrap(Ref);
  const Triple &Target = M.getTargetTriple();
  PasslinkModuleFacts Facts{bytes(M.getModuleInlineAsm())};
  Facts.known_target = Target.isOSBinFormatELF() && (Target.isX86() || Target.isAArch64()) &&
                       !Target.hasDefaultEmulatedTLS();
  for (DICompileUnit *Unit : M.debug_compile_units()) {
    Facts.has_debug_info = true;
    Facts.has_debug_types |= Unit->getEmissionKind() == DICompileUnit::FullDebug;
    Facts.has_debug_macros |= !Unit->getMacros().empty();
  }
  auto *Flag = mdconst::dyn_extract_or_null<ConstantInt>(M.getModuleFlag("Virtual Function Elim"));
  Facts.eliminates_virtual_functions = Flag && !Flag->isZero();
  return Facts;
}

PasslinkSplitter *passlink_split_survey(LLVMModuleRef Ref, void *Listener) {
  auto *S = new PasslinkSplitter(*unwrap(Ref));
  S->RuntimeCalls.insert_range(runtimeCalls(S->M.getTargetTriple()));
  for (GlobalValue &Global : S->M.global_values())
    if (!isUsedList(Global))
      S->Globals.push_back({&Global, !Global.isDeclarationForLinker()});
  Survey Surveyor(*S);
  for (auto &Entry : S->Globals)
    Surveyor.describe(Entry, Listener);
  return S;
}

bool passlink_split_is_library_function(PasslinkSplitter *S, PasslinkBytes Name) {
  LibFunc Which;
  return S->RuntimeCalls.contains(text(Name)) || S->Library.getLibFunc(text(Name), Which);
}

void passlink_split_free(PasslinkSplitter *S) { delete S; }
