// Takes a module apart. A partition's bitcode holds nothing that depends on the other partitions,
// apart from the declarations that it needs.
#include "splitter.h"
#include "unescaped.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/BinaryFormat/Dwarf.h"
#include "llvm/Bitcode/BitcodeWriter.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Operator.h"
#include "llvm/Support/TimeProfiler.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"
#include "llvm/Transforms/Utils/ValueMapper.h"

using namespace llvm;
using namespace passlink;

namespace {

using Global = PasslinkSplitter::Global;

/// The operands of a DICompileUnit that would lead from one function to all of the unit.
enum UnitList : unsigned { Enums = 4, RetainedTypes, Variables, Imports };

/// Each object file's copy of these would only repeat the first one's.
constexpr StringLiteral OncePerLink[] = {"llvm.ident", "llvm.commandline", "llvm.linker.options",
                                         "llvm.dependent-libraries"};

bool isOnlyLoadedAndStored(const Value &Pointer) {
  return all_of(Pointer.uses(), [](const Use &Each) {
    const User *By = Each.getUser();
    if (isa<GEPOperator>(By))
      return isOnlyLoadedAndStored(*By);
    if (isa<StoreInst>(By))
      return Each.getOperandNo() == StoreInst::getPointerOperandIndex();
    return isa<LoadInst, MemIntrinsic>(By);
  });
}

/// A declaration by which a debugger can find the class's definition, or null if there is none.
DICompositeType *declareClass(DICompositeType &Class, PasslinkSplitter &S) {
  if (DICompositeType *Known = S.Classes.lookup(&Class))
    return Known;
  bool NamesArguments = Class.getTemplateParams().empty() || Class.getName().ends_with(">");
  if (Class.isForwardDecl() || Class.getTag() == dwarf::DW_TAG_enumeration_type ||
      !Class.getIdentifier().starts_with("_ZTS") || Class.getName().empty() || !NamesArguments)
    return nullptr;
  DIScope *Scope = Class.getScope();
  if (auto *Outer = dyn_cast_if_present<DICompositeType>(Scope)) {
    if (!(Scope = declareClass(*Outer, S)))
      return nullptr;
  } else if (Scope && !isa<DINamespace, DIFile>(Scope)) {
    return nullptr;
  }
  DINode::DIFlags Flags = DINode::FlagFwdDecl | (Class.getFlags() & DINode::FlagNonTrivial);
  auto *Declared = DICompositeType::get(Class.getContext(), Class.getTag(), Class.getName(),
                                        nullptr, 0, Scope, nullptr, Class.getSizeInBits(),
                                        Class.getAlignInBits(), uint64_t(0), Flags, nullptr, 0,
                                        std::nullopt, nullptr, nullptr, Class.getIdentifier());
  return S.Classes[&Class] = Declared;
}

/// Classes, with all their methods, are most of C++'s debug info. As clang does among source files,
/// this leaves their definitions to one partition.
void gatherClasses(PasslinkSplitter &S) {
  auto Units = S.M.debug_compile_units();
  auto Home = find_if(Units, [](DICompileUnit *Unit) {
    DISourceLanguageName Language = Unit->getSourceLanguage();
    return Unit->getEmissionKind() == DICompileUnit::FullDebug && !Language.hasVersionedName() &&
           dwarf::isCPlusPlus(dwarf::SourceLanguage(Language.getName()));
  });
  if (Home == Units.end())
    return;
  DebugInfoFinder Finder;
  Finder.processModule(S.M);
  for (DIType *Type : Finder.types())
    if (auto *Class = dyn_cast<DICompositeType>(Type))
      declareClass(*Class, S);
  for (auto [Class, _] : S.Classes)
    S.Baggage[nullptr].push_back({*Home, RetainedTypes, Class});
}

/// Empties the compile units' lists, and notes which global takes each entry along.
void shareOutDebugInfo(PasslinkSplitter &S) {
  DenseMap<const MDNode *, GlobalValue *> Bearers;
  for (Global &Each : S.Globals) {
    if (auto *F = dyn_cast<Function>(Each.Value); Each.Defined && F && F->getSubprogram()) {
      Bearers.try_emplace(F->getSubprogram(), F);
      Bearers.try_emplace(F->getSubprogram()->getUnit(), F);
    }
    SmallVector<DIGlobalVariableExpression *, 1> Pieces;
    if (auto *Variable = dyn_cast<GlobalVariable>(Each.Value); Each.Defined && Variable)
      Variable->getDebugInfo(Pieces);
    for (DIGlobalVariableExpression *Piece : Pieces)
      Bearers.try_emplace(Piece->getVariable(), Each.Value);
  }
  auto BearerOf = [&](MDNode *Entry, DICompileUnit *Unit) {
    GlobalValue *Found = nullptr;
    if (auto *Piece = dyn_cast<DIGlobalVariableExpression>(Entry)) {
      Found = Bearers.lookup(Piece->getVariable());
      auto *Scope = dyn_cast_if_present<DILocalScope>(Piece->getVariable()->getScope());
      if (!Found && Scope)
        Found = Bearers.lookup(Scope->getSubprogram());
    }
    return Found ? Found : Bearers.lookup(Unit);
  };

  NamedMDNode *Units = S.M.getNamedMetadata("llvm.dbg.cu");
  if (!Units)
    return;
  for (MDNode *Node : Units->operands()) {
    DICompileUnit *Unit = S.Units.emplace_back(cast<DICompileUnit>(Node));
    for (unsigned List : {Enums, RetainedTypes, Variables, Imports}) {
      auto *Entries = cast_if_present<MDTuple>(Unit->getOperand(List).get());
      for (Metadata *Operand : Entries ? Entries->operands() : ArrayRef<MDOperand>()) {
        auto *Import = dyn_cast_if_present<DIImportedEntity>(Operand);
        if (Import && Import->getTag() == dwarf::DW_TAG_imported_module)
          S.Directives[Unit].push_back(Import);
        else if (auto *Entry = cast_if_present<MDNode>(Operand))
          S.Baggage[BearerOf(Entry, Unit)].push_back({Unit, List, Entry});
      }
      Unit->replaceOperandWith(List, nullptr);
    }
  }
}

class Extraction : ValueMaterializer {
public:
  Extraction(PasslinkSplitter &S, PasslinkPartition Plan)
      : S(S), P(S.M.getModuleIdentifier(), S.M.getContext()),
        Mapper(Map, RF_IgnoreMissingLocals, nullptr, this) {
    P.setSourceFileName(S.M.getSourceFileName());
    P.setTargetTriple(S.M.getTargetTriple());
    P.setDataLayout(S.M.getDataLayout());
    if (Plan.first)
      P.setModuleInlineAsm(S.M.getModuleInlineAsm());
    else
      for (auto [Class, Declared] : S.Classes)
        Map.MD()[Class].reset(Declared);

    auto Entries = [&](PasslinkNumbers Numbers) {
      return map_range(ArrayRef(Numbers.data, Numbers.size),
                       [&](uint32_t Number) -> Global & { return S.Globals[Number]; });
    };
    for (Global &Each : Entries(Plan.owned))
      Map[Each.Value] = define(Each);
    for (Global &Each : Entries(Plan.imported))
      Map[Each.Value] = declare(Each);

    for (Global &Each : Entries(Plan.owned))
      fill(Each);
    for (Global &Each : Entries(Plan.imported))
      if (auto *Object = dyn_cast<GlobalObject>(Map[Each.Value]); !Each.Defined)
        Mapper.remapGlobalObjectMetadata(*Object);
    for (Global &Each : Entries(Plan.copied)) {
      auto *Copy = cast<GlobalVariable>(Map[Each.Value]);
      Copy->setInitializer(Mapper.mapConstant(*cast<GlobalVariable>(Each.Value)->getInitializer()));
      Copy->setLinkage(GlobalValue::AvailableExternallyLinkage);
    }
    appendToUsed(P, Used);
    appendToCompilerUsed(P, CompilerUsed);
    copyNamedMetadata(Plan.first);
    if (Plan.first)
      takeBaggage(nullptr);
    listCompileUnits();
    removeStandIns();
  }

  Module &module() { return P; }

private:
  PasslinkSplitter &S;
  Module P;
  ValueToValueMapTy Map;
  ValueMapper Mapper;
  SmallVector<GlobalValue *> Used, CompilerUsed;
  /// For the globals of other partitions that only metadata names.
  SmallVector<GlobalVariable *> StandIns;
  DenseMap<std::pair<DICompileUnit *, unsigned>, SmallVector<Metadata *, 0>> Lists;

  Value *materialize(Value *Wanted) override {
    auto *Foreign = dyn_cast<GlobalValue>(Wanted);
    if (!Foreign || Foreign->getParent() == &P)
      return nullptr;
    return StandIns.emplace_back(new GlobalVariable(
        P, Type::getInt8Ty(P.getContext()), false, GlobalValue::ExternalLinkage, nullptr, "",
        nullptr, GlobalValue::NotThreadLocal, Foreign->getAddressSpace()));
  }

  void removeStandIns() {
    for (GlobalVariable *StandIn : StandIns) {
      StandIn->removeDeadConstantUsers();
      if (!StandIn->use_empty())
        report_fatal_error("a partition uses a global that the survey did not see it use");
      StandIn->eraseFromParent();
    }
  }

  /// A global like `Old`, with no body.
  GlobalObject *createObject(GlobalValue &Old, GlobalValue::LinkageTypes Linkage, StringRef Name) {
    if (auto *Variable = dyn_cast<GlobalVariable>(&Old)) {
      auto *New =
          new GlobalVariable(P, Old.getValueType(), Variable->isConstant(), Linkage, nullptr, Name,
                             nullptr, Old.getThreadLocalMode(), Old.getAddressSpace());
      New->copyAttributesFrom(Variable);
      return New;
    }
    auto *New = Function::Create(cast<FunctionType>(Old.getValueType()), Linkage,
                                 Old.getAddressSpace(), Name, &P);
    if (auto *F = dyn_cast<Function>(&Old))
      New->copyAttributesFrom(F);
    else
      New->GlobalValue::copyAttributesFrom(&Old);
    return New;
  }

  GlobalValue *define(Global &Entry) {
    GlobalValue &Old = *Entry.Value;
    if (auto *Alias = dyn_cast<GlobalAlias>(&Old)) {
      auto *New = GlobalAlias::create(Old.getValueType(), Old.getAddressSpace(), Old.getLinkage(),
                                      Old.getName(), &P);
      New->copyAttributesFrom(Alias);
      return New;
    }
    GlobalObject *New;
    if (auto *Indirect = dyn_cast<GlobalIFunc>(&Old)) {
      auto *Fresh = GlobalIFunc::create(Old.getValueType(), Old.getAddressSpace(), Old.getLinkage(),
                                        Old.getName(), nullptr, &P);
      Fresh->copyAttributesFrom(Indirect);
      New = Fresh;
    } else {
      New = createObject(Old, Old.getLinkage(), Old.getName());
    }
    auto &Object = cast<GlobalObject>(Old);
    New->copyMetadata(&Object, 0);
    if (const Comdat *Group = Object.getComdat()) {
      New->setComdat(P.getOrInsertComdat(Group->getName()));
      New->getComdat()->setSelectionKind(Group->getSelectionKind());
    }
    if (auto *F = dyn_cast<Function>(New)) {
      F->stealArgumentListFrom(cast<Function>(Old));
      F->splice(F->end(), &cast<Function>(Old));
    }
    return New;
  }

  void fill(Global &Entry) {
    GlobalValue &Old = *Entry.Value;
    auto *New = cast<GlobalValue>(Map[&Old]);
    if (auto *F = dyn_cast<Function>(New)) {
      for (const std::string &Attribute : S.NoBuiltins)
        F->addFnAttr(Attribute);
      // It lists functions, and no pass after the inliner reads it.
      for (Instruction &I : instructions(*F))
        if (isa<CallBase>(I))
          I.setMetadata(LLVMContext::MD_callees, nullptr);
      Mapper.remapFunction(*F);
    } else {
      Constant *Body = Mapper.mapConstant(*cast<Constant>(Old.getOperand(0)));
      if (auto *Variable = dyn_cast<GlobalVariable>(New))
        Variable->setInitializer(Body);
      else
        New->setOperand(0, Body);
      if (auto *Object = dyn_cast<GlobalObject>(New))
        Mapper.remapGlobalObjectMetadata(*Object);
    }
    keepListed(Entry, New);
    takeBaggage(&Old);
    if (!Entry.ExportName.empty())
      publish(Entry, *New);
  }

  void keepListed(Global &Entry, GlobalValue *New) {
    if (Entry.Used)
      Used.push_back(New);
    if (Entry.CompilerUsed)
      CompilerUsed.push_back(New);
  }

  void publish(Global &Entry, GlobalValue &New) {
    // It would be dropped where it has no user.
    if (New.hasLinkOnceLinkage())
      New.setLinkage(GlobalValue::getWeakLinkage(New.hasLinkOnceODRLinkage()));
    if (Entry.ExportName == New.getName())
      return;
    auto *Alias = GlobalAlias::create(GlobalValue::ExternalLinkage, Entry.ExportName, &New);
    Alias->setVisibility(GlobalValue::HiddenVisibility);
    Alias->setThreadLocalMode(New.getThreadLocalMode());
    Alias->setUnnamedAddr(New.getUnnamedAddr());
    if (Entry.Unescaped)
      markUnescaped(cast<GlobalVariable>(New));
  }

  GlobalValue *declare(Global &Entry) {
    GlobalValue &Old = *Entry.Value;
    GlobalObject *New = createObject(
        Old, Old.hasExternalWeakLinkage() ? Old.getLinkage() : GlobalValue::ExternalLinkage,
        Entry.Defined ? Entry.ExportName : Old.getName());
    if (New->getName() != Old.getName())
      New->setVisibility(GlobalValue::HiddenVisibility);
    auto *Object = dyn_cast<GlobalObject>(&Old);
    auto *F = dyn_cast<Function>(New);
    // Its personality, and its like.
    if (F)
      F->dropAllReferences();
    if (!Entry.Defined && !Old.hasAvailableExternallyLinkage())
      New->copyMetadata(Object, 0);
    else if (auto *Original = dyn_cast<Function>(&Old))
      describeCallee(*F, Original->getSubprogram());
    if (auto *Variable = dyn_cast<GlobalVariable>(New)) {
      Variable->eraseMetadata(LLVMContext::MD_dbg);
      if (Entry.Defined)
        Variable->setAlignment(Old.getPointerAlignment(P.getDataLayout()));
      if (Entry.Unescaped)
        markUnescaped(*Variable);
    }
    if (!Entry.Defined)
      keepListed(Entry, New);
    return New;
  }

  /// A debugger needs only the callee's name to follow tail calls and to recover arguments.
  void describeCallee(Function &Declared, DISubprogram *Defined) {
    if (!Defined || !Defined->areAllCallsDescribed())
      return;
    LLVMContext &Context = P.getContext();
    auto *Type = DISubroutineType::get(Context, DINode::FlagZero, 0, MDTuple::get(Context, {}));
    Declared.setSubprogram(DISubprogram::get(
        Context, nullptr, Defined->getName(), Defined->getLinkageName(), nullptr, 0, Type, 0,
        nullptr, 0, 0, DINode::FlagZero, DISubprogram::SPFlagOptimized, nullptr));
  }

  void copyNamedMetadata(bool First) {
    for (NamedMDNode &Old : S.M.named_metadata()) {
      if (Old.getName() == "llvm.dbg.cu" || (!First && is_contained(OncePerLink, Old.getName())))
        continue;
      NamedMDNode *New = P.getOrInsertNamedMetadata(Old.getName());
      for (MDNode *Node : SmallSetVector<MDNode *, 8>(from_range, Old.operands()))
        New->addOperand(
            Mapper.mapMDNode(&Old == S.M.getModuleFlagsMetadata() ? *ownCalls(Node) : *Node));
    }
  }

  /// Of the module flag that holds the call graph's weights, keeps this partition's calls.
  MDNode *ownCalls(MDNode *Flag) {
    if (!Flag->getOperand(1).equalsStr("CG Profile"))
      return Flag;
    SmallVector<Metadata *> Own;
    for (Metadata *Call : cast<MDNode>(Flag->getOperand(2))->operands())
      if (auto *Caller = mdconst::extract_or_null<Constant>(cast<MDNode>(Call)->getOperand(0)))
        if (auto *F = dyn_cast_if_present<Function>(Map.lookup(Caller)); F && !F->empty())
          Own.push_back(Call);
    LLVMContext &Context = P.getContext();
    return MDTuple::get(Context,
                        {Flag->getOperand(0), Flag->getOperand(1), MDTuple::get(Context, Own)});
  }

  void takeBaggage(GlobalValue *Bearer) {
    auto Found = S.Baggage.find(Bearer);
    if (Found == S.Baggage.end())
      return;
    for (auto [Unit, List, Entry] : Found->second) {
      Mapper.mapMDNode(*Unit);
      Lists[{Unit, List}].push_back(Mapper.mapMDNode(*Entry));
    }
  }

  void listCompileUnits() {
    for (DICompileUnit *Unit : S.Units)
      if (Map.getMappedMD(Unit))
        for (MDNode *Directive : S.Directives.lookup(Unit))
          Lists[{Unit, Imports}].push_back(Mapper.mapMDNode(*Directive));
    for (DICompileUnit *Unit : S.Units) {
      auto *Piece = cast_if_present<MDNode>(Map.getMappedMD(Unit).value_or(nullptr));
      if (!Piece)
        continue;
      P.getOrInsertNamedMetadata("llvm.dbg.cu")->addOperand(Piece);
      for (unsigned List : {Enums, RetainedTypes, Variables, Imports})
        if (auto Found = Lists.find({Unit, List}); Found != Lists.end())
          Piece->replaceOperandWith(List, MDTuple::get(P.getContext(), Found->second));
    }
  }
};

} // namespace

void passlink_split_prepare(PasslinkSplitter *S, const PasslinkNames *Chosen) {
  TimeTraceScope Scope("Prepare partitions");
  ArrayRef Names(Chosen, S->Globals.size());
  // One global's new name may be another's old one.
  for (auto [Each, New] : zip(S->Globals, Names))
    if (Each.Value->getName() != text(New.name))
      Each.Value->setName("");
  for (auto [Each, New] : zip(S->Globals, Names)) {
    GlobalValue &Value = *Each.Value;
    Value.setName(text(New.name));
    Each.ExportName = text(New.export_name);
    if (!Value.hasLocalLinkage())
      continue;
    if (auto *Variable = dyn_cast<GlobalVariable>(&Value); Variable && New.export_name.size)
      Each.Unescaped =
          !Variable->isConstant() && Value.hasInternalLinkage() && isOnlyLoadedAndStored(Value);
    // A call that a partition's optimizer makes up would not find this definition.
    LibFunc Which;
    if (auto *F = dyn_cast<Function>(&Value); F && S->Library.getLibFunc(*F, Which))
      S->NoBuiltins.push_back(("no-builtin-" + F->getName()).str());
  }
  // These numbers count the name clashes in all of the link.
  for (StructType *Type : S->M.getIdentifiedStructTypes())
    if (StringRef Name = Type->getName(); Name.rtrim("0123456789").ends_with("."))
      Type->setName("");
  gatherClasses(*S);
  shareOutDebugInfo(*S);
}

void passlink_split_write(LLVMModuleRef M, PasslinkBuffer *Out) {
  SmallString<0> Bitcode;
  {
    // Without the symbol table for linkers.
    BitcodeWriter Writer(Bitcode);
    Writer.writeModule(*unwrap(M));
    Writer.writeStrtab();
  }
  append(Out, Bitcode);
}

void passlink_split_extract(PasslinkSplitter *S, PasslinkPartition Plan, PasslinkBuffer *Out) {
  TimeTraceScope Scope("Extract partition");
  passlink_split_write(wrap(&Extraction(*S, Plan).module()), Out);
}
