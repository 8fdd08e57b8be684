// lld's own ELF driver.
#include "host.h"
#include "lto.h"

#include "lld/Common/Driver.h"
#include "lld/Common/ErrorHandler.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/Process.h"

#include <unistd.h>

LLD_HAS_DRIVER(elf)

using namespace llvm;

void passlink_lld_main(int Count, char **Words, PasslinkBytes Epilogue) {
  InitLLVM Init(Count, Words);
  sys::Process::UseANSIEscapeCodes(true);
  SmallVector<const char *, 0> Arguments(Words, Words + Count);
  bool Linked =
      lld::elf::link(Arguments, outs(), errs(), /*exitEarly=*/true, /*disableOutput=*/false);
  if (Linked) {
    passlink_lld_has_linked();
    outs() << passlink::text(Epilogue);
  }
  outs().flush();
  if (outs().has_error())
    passlink_output_not_written(STDOUT_FILENO, outs().error().value());
  // Skips the destructors, but not the flushing and the -time-passes report.
  lld::exitLld(Linked ? 0 : 1);
}
