// LLVM's own opt, which has no header. A file of its own, so that only its users get its options.
#include "host.h"

#include "llvm/ADT/ArrayRef.h"

#include <functional>

namespace llvm {
class PassBuilder;
}

extern "C" int optMain(int, char **, llvm::ArrayRef<std::function<void(llvm::PassBuilder &)>>);

int passlink_opt_main(int Count, char **Words) { return optMain(Count, Words, {}); }
