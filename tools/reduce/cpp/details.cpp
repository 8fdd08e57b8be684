// What only a reducer does to IR, and neither LLVM's C API nor passlink's offers.
#include "reduce.h"

#include "llvm/Bitcode/BitcodeWriter.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;

namespace {
MDNode *node(LLVMValueRef V) {
  auto *Wrapper = dyn_cast<MetadataAsValue>(unwrap(V));
  return Wrapper ? dyn_cast<MDNode>(Wrapper->getMetadata()) : nullptr;
}
} // namespace

void passlink_reduce_write(LLVMModuleRef M, bool Bitcode, bool UseOrder, PasslinkBuffer *Buffer) {
  SmallString<0> Bytes;
  raw_svector_ostream Stream(Bytes);
  if (Bitcode)
    WriteBitcodeToFile(*unwrap(M), Stream, UseOrder);
  else
    unwrap(M)->print(Stream, nullptr, UseOrder);
  passlink::append(Buffer, Bytes);
}

bool passlink_reduce_is_dso_local(LLVMValueRef Global) {
  return unwrap<GlobalValue>(Global)->isDSOLocal();
}
void passlink_reduce_clear_dso_local(LLVMValueRef Global) {
  auto *GV = unwrap<GlobalValue>(Global);
  GV->setDSOLocal(GV->isImplicitDSOLocal());
}

void passlink_reduce_bypass_block(LLVMValueRef Block) {
  auto *BB = unwrap<BasicBlock>(Block);
  auto *Branch = dyn_cast<BranchInst>(BB->getFirstNonPHIIt());
  if (!BB->isEntryBlock() && Branch && Branch->isUnconditional())
    TryToSimplifyUncondBranchFromEmptyBlock(BB);
}

unsigned passlink_reduce_flags(LLVMValueRef I) { return unwrap(I)->getRawSubclassOptionalData(); }
void passlink_reduce_set_flags(LLVMValueRef I, unsigned Flags) {
  unwrap(I)->SubclassOptionalData = Flags;
}

void passlink_reduce_erase_record(LLVMDbgRecordRef Record) { unwrap(Record)->eraseFromParent(); }
void passlink_reduce_clear_named(LLVMNamedMDNodeRef Named) { unwrap(Named)->clearOperands(); }
void passlink_reduce_erase_named(LLVMNamedMDNodeRef Named) { unwrap(Named)->eraseFromParent(); }
bool passlink_reduce_is_node(LLVMValueRef V) { return node(V); }
bool passlink_reduce_is_tuple(LLVMValueRef Node) { return isa_and_nonnull<MDTuple>(node(Node)); }
bool passlink_reduce_is_distinct(LLVMValueRef Node) { return node(Node)->isDistinct(); }
