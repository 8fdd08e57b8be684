// lld's own ELF driver.
#include "lto.h"

#include "lld/Common/Driver.h"
#include "lld/Common/ErrorHandler.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/Process.h"

LLD_HAS_DRIVER(elf)

using namespace llvm;

void passlink_lld_main(int Count, char **Words, PasslinkBytes Epilogue) {
  InitLLVM Init(Count, Words);
  sys::Process::UseANSIEscapeCodes(true);
  SmallVector<const char *, 0> Arguments(Words, Words + Count);
  bool Linked =
      lld::elf::link(Arguments, outs(), errs(), /*exitEarly=*/true, /*disableOutput=*/false);
  if (Linked)
    outs() << passlink::text(Epilogue);
  // Skips the destructors, but not the flushing and the -time-passes report.
  lld::exitLld(Linked ? 0 : 1);
}
