// Hooks on output files, whose failures LLVM reports without their names.
#include "host.h"
#include "wrap.h"

#include "llvm/Support/raw_ostream.h"

using namespace llvm;
using namespace passlink;

PASSLINK_WRAP(void, OpenOutput,
              "_ZN4llvm14ToolOutputFileC1ENS_9StringRefERSt10error_codeNS_3sys2fs9OpenFlagsE",
              void *File, StringRef Path, std::error_code &Error, unsigned Flags) {
  realOpenOutput(File, Path, Error, Flags);
  if (Error)
    passlink_output_not_opened(bytes(Path), Error.value());
}

// An error that nobody has handled by now is fatal to LLVM too.
PASSLINK_WRAP(void, CloseOutput, "_ZN4llvm14raw_fd_ostreamD1Ev", raw_fd_ostream *Stream) {
  if (Stream->FD >= 0) {
    Stream->flush();
    if (Stream->has_error())
      passlink_output_not_written(Stream->FD, Stream->error().value());
  }
  realCloseOutput(Stream);
}
