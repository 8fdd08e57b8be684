// Checks and edits of a module that the C API cannot do.
#include "schedule.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/IR/CFG.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"
#include "llvm/Linker/Linker.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace llvm;
using namespace passlink;

namespace {

/// For when the bitcode is compiled once more.
void keepFromSanitizers(GlobalVariable &Variable) {
  GlobalValue::SanitizerMetadata Exemptions;
  Exemptions.NoAddress = Exemptions.NoHWAddress = true;
  Variable.setSanitizerMetadata(Exemptions);
}

} // namespace

PasslinkFingerprint passlink_fingerprint(LLVMValueRef Ref) {
  hash_code Instructions = 0, Edges = 0;
  for (BasicBlock &Block : *unwrap<Function>(Ref)) {
    Edges = hash_combine(Edges, &Block);
    for (Instruction &I : Block) {
      Instructions = hash_combine(Instructions, &I, hash_combine_range(I.operand_values()));
      if (I.isTerminator())
        Edges = hash_combine(Edges, hash_combine_range(successors(&I)));
    }
  }
  return {Instructions, Edges};
}

void passlink_recorded_commands(LLVMModuleRef Ref, PasslinkBuffer *Commands) {
  Module &M = *unwrap(Ref);
  for (DICompileUnit *Unit : M.debug_compile_units())
    append(Commands, (Unit->getFlags() + " ").str());
  if (NamedMDNode *Lines = M.getNamedMetadata("llvm.commandline"))
    for (MDNode *Line : Lines->operands())
      append(Commands, (cast<MDString>(Line->getOperand(0))->getString() + " ").str());
  if (GlobalVariable *Embedded = M.getNamedGlobal("llvm.cmdline");
      Embedded && Embedded->hasInitializer())
    if (auto *Words = dyn_cast<ConstantDataArray>(Embedded->getInitializer()))
      append(Commands, Words->getRawDataValues());
}

void passlink_add_dangling_reference(LLVMModuleRef Ref, PasslinkBytes Symbol) {
  Module &M = *unwrap(Ref);
  if (M.getNamedValue(text(Symbol)))
    return;
  // Hidden, or a shared library could leave it undefined.
  auto *Missing = new GlobalVariable(M, Type::getInt8Ty(M.getContext()), true,
                                     GlobalValue::ExternalLinkage, nullptr, text(Symbol));
  Missing->setVisibility(GlobalValue::HiddenVisibility);
  auto *Holder = new GlobalVariable(M, Missing->getType(), true, GlobalValue::InternalLinkage,
                                    Missing, "passlink.due");
  keepFromSanitizers(*Holder);
  appendToUsed(M, Holder);
}

void passlink_remove_dangling_reference(LLVMModuleRef Ref, PasslinkBytes Symbol) {
  Module &M = *unwrap(Ref);
  GlobalVariable *Missing = M.getNamedGlobal(text(Symbol));
  if (!Missing)
    return;
  SmallSetVector<User *, 8> Holders(from_range, Missing->users());
  removeFromUsedLists(M, [&](Constant *C) { return Holders.contains(C); });
  for (User *Each : Holders)
    if (auto *Holder = dyn_cast<GlobalVariable>(Each)) {
      Holder->removeDeadConstantUsers();
      Holder->eraseFromParent();
    }
  Missing->removeDeadConstantUsers();
  if (Missing->use_empty())
    Missing->eraseFromParent();
}

void passlink_add_excluded_section(LLVMModuleRef Ref, PasslinkBytes Name, PasslinkBytes Contents) {
  Module &M = *unwrap(Ref);
  if (!M.getTargetTriple().isOSBinFormatELF())
    return;
  auto *Text = ConstantDataArray::getString(M.getContext(), text(Contents));
  auto *Holder =
      new GlobalVariable(M, Text->getType(), true, GlobalValue::PrivateLinkage, Text, text(Name));
  Holder->setSection(text(Name));
  Holder->setMetadata(LLVMContext::MD_exclude, MDNode::get(M.getContext(), {}));
}

LLVMValueRef passlink_function_named(LLVMModuleRef Ref, PasslinkBytes Name) {
  GlobalValue *Named = unwrap(Ref)->getNamedValue(text(Name));
  return wrap(dyn_cast_if_present<Function>(
      Named && !Named->hasLocalLinkage() ? Named->getAliaseeObject() : nullptr));
}

LLVMValueRef passlink_local_copy(LLVMValueRef Ref) {
  Function *Original = unwrap<Function>(Ref);
  ValueToValueMapTy Map;
  Function *Copy = CloneFunction(Original, Map);
  Copy->setName(Original->getName() + ".helper");
  Copy->setLinkage(GlobalValue::InternalLinkage);
  Copy->setComdat(nullptr);
  return wrap(Copy);
}

void passlink_erase_named_metadata(LLVMModuleRef Ref, PasslinkBytes Name) {
  if (NamedMDNode *List = unwrap(Ref)->getNamedMetadata(text(Name)))
    List->eraseFromParent();
}

bool passlink_same_platform(LLVMModuleRef One, LLVMModuleRef Other) {
  const Triple &A = unwrap(One)->getTargetTriple(), &B = unwrap(Other)->getTargetTriple();
  // Hand-written IR with no triple is compiled for the host.
  return A.empty() || B.empty() ||
         (A.getArch() == B.getArch() && A.getOS() == B.getOS() && A.isX32() == B.isX32() &&
          A.isAndroid() == B.isAndroid());
}

void passlink_unkey_structors(LLVMModuleRef Ref, PasslinkBytes Prefix) {
  auto Unkey = [&](Constant *Entry) -> Constant * {
    Constant *Key = Entry->getAggregateElement(2);
    if (!Key->getName().starts_with(text(Prefix)))
      return Entry;
    return ConstantStruct::get(cast<StructType>(Entry->getType()), Entry->getAggregateElement(0U),
                               Entry->getAggregateElement(1),
                               Constant::getNullValue(Key->getType()));
  };
  transformGlobalCtors(*unwrap(Ref), Unkey);
  transformGlobalDtors(*unwrap(Ref), Unkey);
}

void passlink_link_runtime(LLVMModuleRef Ref, LLVMModuleRef RuntimeRef, PasslinkBytes Name,
                           PasslinkBuffer *Complaint) {
  Module &M = *unwrap(Ref);
  std::unique_ptr<Module> Runtime(unwrap(RuntimeRef));
  // The program's own flags and target decide how all of it is compiled.
  for (NamedMDNode &Node : make_early_inc_range(Runtime->named_metadata()))
    Runtime->eraseNamedMetadata(&Node);
  Runtime->setTargetTriple(M.getTargetTriple());
  if (!M.getDataLayout().isDefault())
    Runtime->setDataLayout(M.getDataLayout());

  auto *Byte = ConstantInt::get(Type::getInt8Ty(M.getContext()), 0);
  auto *Leader = new GlobalVariable(*Runtime, Byte->getType(), true, GlobalValue::ExternalLinkage,
                                    Byte, text(Name));
  Comdat *Group = Runtime->getOrInsertComdat(text(Name));
  SmallVector<GlobalValue *, 32> Kept;
  for (GlobalObject &Object : Runtime->global_objects()) {
    if (Object.isDeclaration() || Object.hasAppendingLinkage())
      continue;
    // Copies of a constant do no harm. Everything else must be one symbol across all objects.
    auto *Variable = dyn_cast<GlobalVariable>(&Object);
    if (Variable)
      keepFromSanitizers(*Variable);
    if (Variable && Variable->isConstant() && Variable->hasGlobalUnnamedAddr()) {
      if (Variable->hasLocalLinkage())
        Variable->setName(text(Name) + "." + Variable->getName());
      continue;
    }
    Object.setComdat(Group);
    bool Shared = !Object.hasLocalLinkage() && Object.hasDefaultVisibility() && &Object != Leader;
    if (Object.hasLocalLinkage())
      Object.setName(text(Name) + "." + Object.getName());
    Object.setLinkage(GlobalValue::WeakODRLinkage);
    if (!Shared)
      Object.setVisibility(GlobalValue::HiddenVisibility);
    Kept.push_back(&Object);
  }
  // Or LTO would make a copy internal, and a later one would have state of its own.
  appendToCompilerUsed(*Runtime, Kept);

  auto JoinGroup = [&](Constant *Entry) {
    return ConstantStruct::get(cast<StructType>(Entry->getType()), Entry->getAggregateElement(0U),
                               Entry->getAggregateElement(1), Leader);
  };
  transformGlobalCtors(*Runtime, JoinGroup);
  transformGlobalDtors(*Runtime, JoinGroup);
  if (Linker::linkModules(M, std::move(Runtime)))
    append(Complaint, "its symbols clash with the module's");
}
