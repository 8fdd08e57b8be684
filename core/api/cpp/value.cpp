// Questions that any value can be asked, and that the C API answers only for the right class.
#include "graveyard.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace passlink;

namespace {
/// The position of the first of these classes that the value has.
template <typename... Class> uint8_t firstOf(Value *V) {
  uint8_t Position = 0;
  (void)((isa<Class>(V) || (++Position, false)) || ...);
  return Position;
}

Function *holder(Value *V) {
  if (auto *I = dyn_cast<Instruction>(V))
    return I->getParent() ? I->getFunction() : nullptr;
  if (auto *Block = dyn_cast<BasicBlock>(V))
    return Block->getParent();
  return isa<Argument>(V) ? cast<Argument>(V)->getParent() : nullptr;
}

bool isLocal(Value *V) { return isa<Instruction, BasicBlock, Argument>(V); }

bool belongsTo(Value *V, Module &M, SmallPtrSetImpl<Value *> &Seen) {
  if (isLocal(V) || isa<GlobalValue>(V)) {
    GlobalValue *Global = isLocal(V) ? holder(V) : cast<GlobalValue>(V);
    return Global && Global->getParent() == &M;
  }
  auto *C = dyn_cast<Constant>(V);
  return !C || !C->getNumOperands() || !Seen.insert(C).second ||
         all_of(C->operand_values(), [&](Value *Part) { return belongsTo(Part, M, Seen); });
}

/// LLVM keeps a constant that nothing refers to any more, and with it its uses.
bool isDeadConstant(User *U) {
  return isa<Constant>(U) && !isa<GlobalValue>(U) && cast<Constant>(U)->hasZeroLiveUses();
}

template <typename Node> PasslinkSource source(Node *At, StringRef Function, unsigned Column = 0) {
  return {bytes(At->getDirectory()), bytes(At->getFilename()), bytes(Function), At->getLine(),
          Column};
}

AttributeList attributesOf(Value *Owner) {
  if (auto *Call = dyn_cast<CallBase>(Owner))
    return Call->getAttributes();
  return isa<Function>(Owner) ? cast<Function>(Owner)->getAttributes() : AttributeList();
}

void setAttributesOf(Value *Owner, AttributeList List) {
  if (auto *Call = dyn_cast<CallBase>(Owner))
    Call->setAttributes(List);
  else if (auto *F = dyn_cast<Function>(Owner))
    F->setAttributes(List);
}
} // namespace

PasslinkBytes passlink_name(LLVMValueRef V) { return bytes(unwrap(V)->getName()); }

void passlink_print(LLVMValueRef Handle, PasslinkBuffer *Text) {
  Value *V = unwrap(Handle);
  std::string Printed;
  raw_string_ostream Stream(Printed);
  if (isa<GlobalValue, BasicBlock>(V))
    V->printAsOperand(Stream, /*PrintType=*/false);
  else
    V->print(Stream);
  append(Text, StringRef(Printed).ltrim());
}

uint8_t passlink_kind(LLVMValueRef V) {
  return firstOf<Instruction, Argument, BasicBlock, Function, GlobalVariable, GlobalAlias,
                 GlobalIFunc, ConstantInt, ConstantFP, ConstantPointerNull, PoisonValue, UndefValue,
                 ConstantExpr, BlockAddress, InlineAsm, MetadataAsValue, ConstantAggregate,
                 ConstantDataSequential, ConstantAggregateZero>(unwrap(V));
}

LLVMValueRef passlink_function_of(LLVMValueRef V) {
  Function *F = holder(unwrap(V));
  return wrap(F && F->getParent() && !isErased(*F) ? F : nullptr);
}

bool passlink_is_erased(LLVMValueRef Handle) {
  auto *Global = dyn_cast<GlobalValue>(unwrap(Handle));
  return Global ? isErased(*Global) : isLocal(unwrap(Handle)) && !passlink_function_of(Handle);
}

bool passlink_belongs_to(LLVMValueRef Handle, LLVMModuleRef M) {
  SmallPtrSet<Value *, 8> Seen;
  return &unwrap(Handle)->getContext() == &unwrap(M)->getContext() && !passlink_is_erased(Handle) &&
         belongsTo(unwrap(Handle), *unwrap(M), Seen);
}

void passlink_users(LLVMValueRef V, PasslinkList Instructions) {
  SmallSetVector<User *, 8> Users;
  if (unwrap(V)->hasUseList())
    for (User *Each : unwrap(V)->users())
      if (isa<Instruction>(Each))
        Users.insert(Each);
  extend(Instructions, Users);
}

void passlink_uses(LLVMValueRef V, PasslinkList Uses) {
  if (unwrap(V)->hasUseList())
    for (Use &U : unwrap(V)->uses())
      if (!isDeadConstant(U.getUser()))
        push(Uses, PasslinkUse{wrap(U.getUser()), U.getOperandNo()});
}

bool passlink_is_used(LLVMValueRef V) {
  return unwrap(V)->hasUseList() && !all_of(unwrap(V)->users(), isDeadConstant);
}

uint32_t passlink_operand_count(LLVMValueRef V) {
  auto *U = dyn_cast<User>(unwrap(V));
  return U ? U->getNumOperands() : 0;
}

LLVMValueRef passlink_operand(LLVMValueRef V, uint32_t Index) {
  Value *Operand = Index < passlink_operand_count(V) ? unwrap<User>(V)->getOperand(Index) : nullptr;
  // LLVM frees such a wrapper when its value is replaced.
  if (auto *Wrapper = dyn_cast_if_present<MetadataAsValue>(Operand))
    if (isa<LocalAsMetadata, DIArgList>(Wrapper->getMetadata()))
      return wrap(
          MetadataAsValue::get(Operand->getContext(), MDNode::get(Operand->getContext(), {})));
  return wrap(Operand);
}

bool passlink_is_interposable(LLVMValueRef V) {
  auto *Global = dyn_cast<GlobalValue>(unwrap(V));
  return Global && Global->isInterposable();
}

void passlink_sources(LLVMValueRef Handle, PasslinkList Sources) {
  Value *V = unwrap(Handle);
  if (auto *I = dyn_cast<Instruction>(V)) {
    for (DILocation *At = I->getDebugLoc(); At; At = At->getInlinedAt())
      push(Sources, source(At, At->getScope()->getSubprogram()->getName(), At->getColumn()));
  } else if (auto *F = dyn_cast<Function>(V); F && F->getSubprogram()) {
    push(Sources, source(F->getSubprogram(), F->getSubprogram()->getName()));
  } else if (auto *Variable = dyn_cast<GlobalVariable>(V)) {
    SmallVector<DIGlobalVariableExpression *, 1> Described;
    Variable->getDebugInfo(Described);
    if (!Described.empty())
      push(Sources, source(Described.front()->getVariable(), ""));
  }
}

bool passlink_integer(LLVMValueRef V, PasslinkInteger *Result) {
  const APInt *Number;
  if (!PatternMatch::match(unwrap(V), PatternMatch::m_APInt(Number)) || Number->getBitWidth() > 128)
    return false;
  *Result = integer(*Number);
  return true;
}

bool passlink_real(LLVMValueRef V, double *Result) {
  const APFloat *Number;
  if (!PatternMatch::match(unwrap(V), PatternMatch::m_APFloat(Number)))
    return false;
  APFloat Converted = *Number;
  bool IsInexact;
  Converted.convert(APFloat::IEEEdouble(), APFloat::rmNearestTiesToEven, &IsInexact);
  *Result = Converted.convertToDouble();
  return !IsInexact;
}

LLVMValueRef passlink_make_integer(LLVMTypeRef Handle, const PasslinkInteger *Number) {
  Type *Ty = unwrap(Handle);
  if (!Ty->isIntOrIntVectorTy())
    return nullptr;
  APInt Wide(128, {uint64_t(Number->without_sign), uint64_t(Number->without_sign >> 64)});
  return wrap(ConstantInt::get(Ty, Wide.sextOrTrunc(Ty->getScalarSizeInBits())));
}

LLVMValueRef passlink_make_real(LLVMTypeRef Ty, double Number) {
  return wrap(unwrap(Ty)->isFPOrFPVectorTy() ? ConstantFP::get(unwrap(Ty), Number) : nullptr);
}

bool passlink_constant_bytes(LLVMValueRef Handle, PasslinkBuffer *Bytes) {
  Value *V = unwrap(Handle);
  auto *Array = dyn_cast<ArrayType>(V->getType());
  if (!Array || !Array->getElementType()->isIntegerTy(8))
    return false;
  if (auto *Data = dyn_cast<ConstantDataArray>(V))
    append(Bytes, Data->getRawDataValues());
  else if (isa<ConstantAggregateZero>(V))
    append(Bytes, std::string(Array->getNumElements(), 0));
  return isa<ConstantDataArray, ConstantAggregateZero>(V);
}

bool passlink_string_at(LLVMValueRef Pointer, PasslinkBuffer *Bytes) {
  StringRef Text;
  bool IsKnown =
      unwrap(Pointer)->getType()->isPointerTy() && getConstantStringInfo(unwrap(Pointer), Text);
  append(Bytes, Text);
  return IsKnown;
}

LLVMValueRef passlink_element(LLVMValueRef V, uint32_t Index) {
  auto *C = dyn_cast<Constant>(unwrap(V));
  bool HasElements = C && isa<ArrayType, StructType, FixedVectorType>(C->getType());
  return wrap(HasElements ? C->getAggregateElement(Index) : nullptr);
}

LLVMValueRef passlink_underlying_object(LLVMValueRef Pointer) {
  return wrap(getUnderlyingObject(unwrap(Pointer)));
}

LLVMValueRef passlink_build_gep(LLVMBuilderRef Builder, LLVMTypeRef Element, LLVMValueRef Pointer,
                                const LLVMValueRef *Handles, size_t Count) {
  ArrayRef<Value *> Indices = unwrapAll<Value>(Handles, Count);
  if (!unwrap(Element)->isSized() || !GetElementPtrInst::getIndexedType(unwrap(Element), Indices))
    return nullptr;
  return wrap(unwrap(Builder)->CreateGEP(unwrap(Element), unwrap(Pointer), Indices));
}

void passlink_attribute_names(LLVMValueRef Owner, uint32_t Place, PasslinkBuffer *Names) {
  for (Attribute Each : attributesOf(unwrap(Owner)).getAttributes(Place)) {
    append(Names, Each.isStringAttribute() ? Each.getKindAsString()
                                           : Attribute::getNameFromAttrKind(Each.getKindAsEnum()));
    append(Names, StringRef("\0", 1));
  }
}

bool passlink_attribute(LLVMValueRef Owner, uint32_t Place, PasslinkBytes Name,
                        PasslinkBuffer *Text) {
  AttributeSet Set = attributesOf(unwrap(Owner)).getAttributes(Place);
  if (Attribute Found = Set.getAttribute(text(Name)); Found.isValid()) {
    append(Text, Found.getValueAsString());
    return true;
  }
  Attribute::AttrKind Kind = Attribute::getAttrKindFromName(text(Name));
  if (Kind == Attribute::None || !Set.hasAttribute(Kind))
    return false;
  append(Text, StringRef(Set.getAttribute(Kind).getAsString()).substr(Name.size).trim(" ()"));
  return true;
}

bool passlink_set_attribute(LLVMValueRef Handle, uint32_t Place, PasslinkBytes Name,
                            PasslinkBytes Text) {
  Value *Owner = unwrap(Handle);
  LLVMContext &Context = Owner->getContext();
  Attribute::AttrKind Kind = Attribute::getAttrKindFromName(text(Name));
  if (Kind != Attribute::None && (!Attribute::isEnumAttrKind(Kind) || Text.size))
    return false;
  Attribute New = Kind == Attribute::None ? Attribute::get(Context, text(Name), text(Text))
                                          : Attribute::get(Context, Kind);
  setAttributesOf(Owner, attributesOf(Owner).addAttributeAtIndex(Context, Place, New));
  return true;
}

void passlink_remove_attribute(LLVMValueRef Handle, uint32_t Place, PasslinkBytes Name) {
  Value *Owner = unwrap(Handle);
  LLVMContext &Context = Owner->getContext();
  AttributeList List = attributesOf(Owner).removeAttributeAtIndex(Context, Place, text(Name));
  if (Attribute::AttrKind Kind = Attribute::getAttrKindFromName(text(Name)))
    List = List.removeAttributeAtIndex(Context, Place, Kind);
  setAttributesOf(Owner, List);
}
