// A JIT that runs a module's constructors and destructors, which the C API's does not.
#include "reduce.h"

#include "llvm/ExecutionEngine/Orc/LLJIT.h"

using namespace llvm;
using namespace llvm::orc;

namespace {
LLJIT *Jit;

void complain(PasslinkBuffer *Complaint, Error Failure) {
  passlink::append(Complaint, toString(std::move(Failure)));
}
} // namespace

void passlink_reduce_jit_start(PasslinkBuffer *Complaint) {
  auto Host = JITTargetMachineBuilder::detectHost();
  if (!Host)
    return complain(Complaint, Host.takeError());
  Host->setCodeGenOptLevel(CodeGenOptLevel::None);
  auto Built = LLJITBuilder().setJITTargetMachineBuilder(std::move(*Host)).create();
  if (!Built)
    return complain(Complaint, Built.takeError());
  Jit = Built->release();
}

void passlink_reduce_jit_add(LLVMModuleRef M, PasslinkBuffer *Complaint) {
  // The context is opt's, so this share of it is never given up.
  auto *Context = new ThreadSafeContext(std::unique_ptr<LLVMContext>(&unwrap(M)->getContext()));
  complain(Complaint, Jit->addIRModule({std::unique_ptr<Module>(unwrap(M)), *Context}));
}

void *passlink_reduce_jit_find(PasslinkBytes Symbol, PasslinkBuffer *Complaint) {
  auto Address = Jit->lookup(passlink::text(Symbol));
  if (Address)
    return Address->toPtr<void *>();
  complain(Complaint, Address.takeError());
  return nullptr;
}

void passlink_reduce_jit_construct(PasslinkBuffer *Complaint) {
  complain(Complaint, Jit->initialize(Jit->getMainJITDylib()));
}

void passlink_reduce_jit_destruct(PasslinkBuffer *Complaint) {
  complain(Complaint, Jit->deinitialize(Jit->getMainJITDylib()));
}
