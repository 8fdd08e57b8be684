// The C API can parse LLVM's options but not read them.
#include "api.h"

#include "llvm/Support/CommandLine.h"

using namespace llvm;

bool passlink_llvm_flag(PasslinkBytes Name) {
  cl::Option *Option = cl::getRegisteredOptions().lookup(passlink::text(Name));
  if (auto *Flag = dynamic_cast<cl::opt<bool> *>(Option))
    return *Flag;
  auto *Flag = dynamic_cast<cl::opt<bool, /*ExternalStorage=*/true> *>(Option);
  return Flag && *Flag;
}
