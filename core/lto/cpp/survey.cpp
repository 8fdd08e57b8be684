// Describes a module and each of its globals. Rust decides what may be split.
#include "survey.h"

#include "llvm/ADT/SmallSet.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace llvm;
using namespace passlink;

namespace {

StringRef kindOf(const Value &V) {
  switch (V.getValueID()) {
#define HANDLE_CONSTANT(Name)                                                                      \
  case Value::Name##Val:                                                                           \
    return #Name;
#include "llvm/IR/Value.def"
  default:
    return "of an unknown kind";
  }
}

/// Phrases that each name one thing that a module or a global has.
struct Traits {
  std::string Text;

  void add(StringRef Kind, StringRef Name) {
    Text.append(Kind).append(1, ' ').append(Name).append(1, '\0');
  }
  void addIf(bool Holds, StringRef Name) {
    if (Holds)
      add("property", Name);
  }
  void add(AttributeSet Attributes) {
    for (Attribute Each : Attributes)
      add("attribute", Each.isStringAttribute()
                           ? Each.getKindAsString()
                           : Attribute::getNameFromAttrKind(Each.getKindAsEnum()));
  }
};

class Surveyor {
public:
  explicit Surveyor(PasslinkSurvey &S) : S(S) {
    S.M.getMDKindNames(Kinds);
    SmallVector<GlobalValue *> Members;
    collectUsedGlobalVariables(S.M, Members, /*CompilerUsed=*/false);
    S.Retained.insert_range(Members);
    collectUsedGlobalVariables(S.M, Members, /*CompilerUsed=*/true);
    Listed.insert_range(Members);
  }

  void describe(GlobalValue &Global, void *Listener) {
    auto *F = dyn_cast<Function>(&Global);
    auto *Variable = dyn_cast<GlobalVariable>(&Global);
    Own = {};
    visitOperands(Global);
    if (F) {
      Own.Has.addIf(!Own.Labels.empty(), "label in prefix or prologue data");
      for (Instruction &I : instructions(*F)) {
        visitOperands(I);
        for (DbgVariableRecord &Record : filterDbgVars(I.getDbgRecordRange())) {
          for (Value *Location : Record.location_ops())
            findLabels(Location);
          if (Record.isDbgAssign())
            findLabels(Record.getAddress());
        }
        // Those of an assumption are attributes of its operands.
        if (auto *Call = dyn_cast<CallBase>(&I); Call && !isa<AssumeInst>(Call))
          for (unsigned Index = 0; Index < Call->getNumOperandBundles(); ++Index)
            Own.Has.add("operand bundle", Call->getOperandBundleAt(Index).getTagName());
      }
      Own.Size = F->getInstructionCount();
    }
    if (Variable && !Own.Labels.empty())
      S.HoldLabels.insert(Variable);
    if (auto *Object = dyn_cast<GlobalObject>(&Global))
      describeObject(*Object);
    if (!F && !Variable)
      Own.Bases = Own.Uses;
    Own.Has.addIf(Global.hasPartition(), "partition");
    Own.Has.addIf(Global.isTagged(), "memory tag");

    SmallString<64> Symbol;
    S.Symbols.getNameWithPrefix(Symbol, &Global, /*CannotUsePrivateLabel=*/false);
    PasslinkGlobal Facts{bytes(Symbol),
                         bytes(Global.getSection()),
                         bytes(Own.Assembly),
                         bytes(Own.Has.Text),
                         listOf(Own.Uses),
                         listOf(Own.Labels),
                         listOf(Own.Bases),
                         {Own.Size, F != nullptr, !F && !Variable,
                          Variable && Variable->isConstant(), !Global.isDeclaration(),
                          !Global.isDeclarationForLinker(), Listed.contains(&Global),
                          F && F->needsUnwindTableEntry()}};
    passlink_survey_note(Listener, &Facts);
  }

private:
  PasslinkSurvey &S;
  SmallVector<StringRef> Kinds;
  DenseSet<GlobalValue *> Listed;
  /// Of the global at hand.
  struct {
    SmallVector<uint32_t> Uses, Labels, Bases;
    SmallPtrSet<const Value *, 32> Seen;
    SmallSet<unsigned, 8> SeenKinds;
    std::string Assembly;
    Traits Has;
    size_t Size = 0;
  } Own;

  void visitOperands(const User &From) {
    SmallVector<const User *, 8> Waiting{&From};
    while (!Waiting.empty())
      for (const Value *Operand : Waiting.pop_back_val()->operand_values()) {
        ++Own.Size;
        if (!isa<Constant, InlineAsm>(Operand) || isa<ConstantInt>(Operand) ||
            !Own.Seen.insert(Operand).second)
          continue;
        if (auto *Global = dyn_cast<GlobalValue>(Operand)) {
          Own.Uses.push_back(S.Numbers.lookup(Global));
          continue;
        }
        if (auto *Text = dyn_cast<InlineAsm>(Operand)) {
          Own.Assembly.append(Text->getAsmString()).append("\n");
          continue;
        }
        if (Own.SeenKinds.insert(Operand->getValueID()).second)
          Own.Has.add("constant", kindOf(*Operand));
        if (auto *Label = dyn_cast<BlockAddress>(Operand))
          Own.Labels.push_back(S.Numbers.lookup(Label->getFunction()));
        else if (auto *Data = dyn_cast<ConstantDataSequential>(Operand))
          Own.Size += Data->getRawDataValues().size() / 64;
        else
          Waiting.push_back(cast<User>(Operand));
      }
  }

  void findLabels(const Value *Location) {
    if (auto *Label = dyn_cast_if_present<BlockAddress>(Location))
      Own.Labels.push_back(S.Numbers.lookup(Label->getFunction()));
    else if (isa_and_present<ConstantExpr, ConstantAggregate>(Location))
      for (const Value *Part : cast<User>(Location)->operand_values())
        findLabels(Part);
  }

  void describeObject(GlobalObject &Object) {
    SmallVector<std::pair<unsigned, MDNode *>> Attached;
    Object.getAllMetadata(Attached);
    for (auto [Kind, Node] : Attached) {
      Own.Has.add("metadata", Kinds[Kind]);
      if (auto *Piece = dyn_cast<DIGlobalVariableExpression>(Node))
        S.Holders[Piece->getVariable()].push_back(cast<GlobalVariable>(&Object));
      if (auto *Source = dyn_cast<DISubprogram>(Node); Source && !Object.isDeclarationForLinker())
        S.Emitted.insert(Source);
      if (Kind == LLVMContext::MD_associated)
        if (auto *Pointer = mdconst::dyn_extract_or_null<Constant>(Node->getOperand(0)))
          if (auto *Base = dyn_cast<GlobalValue>(Pointer->stripInBoundsOffsets()))
            Own.Bases.push_back(S.Numbers.lookup(Base));
    }
    if (auto *Variable = dyn_cast<GlobalVariable>(&Object))
      Own.Has.add(Variable->getAttributes());
    if (auto *F = dyn_cast<Function>(&Object)) {
      Own.Has.add(F->getAttributes().getFnAttrs());
      if (F->isIntrinsic())
        Own.Has.add("intrinsic", F->getName().drop_front(strlen("llvm.")));
      Own.Has.addIf(F->hasGC(), "garbage collector");
    }
  }
};

bool hasLists(const DICompileUnit *Unit) {
  return !Unit->getEnumTypes().empty() || !Unit->getRetainedTypes().empty() ||
         !Unit->getGlobalVariables().empty() || !Unit->getImportedEntities().empty();
}

void surveyDebugInfo(PasslinkSurvey &S, Traits &Has) {
  // LLVM starts these units before it comes to any function.
  for (DICompileUnit *Unit : S.M.debug_compile_units())
    if (hasLists(Unit))
      S.Units.try_emplace(Unit, S.Units.size());
  NamedMDNode *All = S.M.getNamedMetadata("llvm.dbg.cu");
  if (!All)
    return;
  for (Function &F : S.M)
    if (DISubprogram *Source = F.getSubprogram(); Source && Source->getUnit())
      S.Units.try_emplace(Source->getUnit(), S.Units.size());
  for (MDNode *Unit : All->operands())
    S.Units.try_emplace(cast<DICompileUnit>(Unit), S.Units.size());

  for (DICompileUnit *Unit : S.M.debug_compile_units()) {
    Has.add("debug info", DICompileUnit::emissionKindString(Unit->getEmissionKind()));
    Has.add("debug info", "in DWARF " + std::to_string(S.M.getDwarfVersion()));
    if (!Unit->getMacros().empty())
      Has.add("debug info", "for macros");
    if (Unit->getNameTableKind() != DICompileUnit::DebugNameTableKind::None)
      Has.add("debug info", "with an index of names");
    for (DIGlobalVariableExpression *Entry : Unit->getGlobalVariables())
      if (const DISubprogram *Source = functionOf(*Entry))
        S.Statics[Source].push_back({Unit, Entry});
  }
}

} // namespace

size_t passlink_survey_instructions(LLVMModuleRef M) { return unwrap(M)->getInstructionCount(); }

PasslinkSurvey *passlink_survey(LLVMModuleRef Ref, void *Listener, PasslinkBuffer *ModuleTraits) {
  Module &M = *unwrap(Ref);
  auto *S = new PasslinkSurvey(M);
  for (GlobalValue &Global : M.global_values()) {
    S->Numbers[&Global] = S->Globals.size();
    S->Globals.push_back(&Global);
  }
  Surveyor Each(*S);
  for (GlobalValue *Global : S->Globals)
    Each.describe(*Global, Listener);

  Traits Has;
  const Triple &Target = M.getTargetTriple();
  Has.add("target", Triple::getArchTypeName(Target.getArch()));
  Has.add("format", Triple::getObjectFormatTypeName(Target.getObjectFormat()));
  Has.add("pointers", "of " + std::to_string(M.getDataLayout().getPointerSizeInBits()) + " bits");
  if (M.getCodeModel() == CodeModel::Large)
    Has.add("code model", "large");
  SmallVector<Module::ModuleFlagEntry> Flags;
  M.getModuleFlagsMetadata(Flags);
  for (Module::ModuleFlagEntry Flag : Flags)
    Has.add("module flag", Flag.Key->getString());
  for (NamedMDNode &Node : M.named_metadata())
    Has.add("named metadata", Node.getName());
  surveyDebugInfo(*S, Has);
  append(ModuleTraits, Has.Text);
  return S;
}

void passlink_survey_free(PasslinkSurvey *S) { delete S; }
