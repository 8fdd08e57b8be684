// Hooks on the ways that opt and clang open bitcode.
#include "bitcode.h"
#include "wrap.h"

#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/IR/Module.h"

using namespace llvm;

Error passlink::checkProducer(MemoryBufferRef Contents) {
  // The reader proper has better words for a damaged file.
  std::string Producer = expectedToOptional(getBitcodeProducerString(Contents)).value_or("");
  StringRef Version = Producer;
  unsigned Major = 0;
  if (!Version.consume_front("LLVM") || StringRef(Version).consumeInteger(10, Major) ||
      Major <= LLVM_VERSION_MAJOR)
    return Error::success();
  return createStringError("this bitcode is from LLVM " + Version +
                           ", and this tool's LLVM " LLVM_VERSION_STRING " cannot read it");
}

PASSLINK_WRAP(Expected<std::unique_ptr<Module>>, ParseBitcode,
              "_ZN4llvm16parseBitcodeFileENS_15MemoryBufferRefERNS_11LLVMContextE"
              "NS_15ParserCallbacksE",
              MemoryBufferRef Contents, LLVMContext &Context, ParserCallbacks Callbacks) {
  if (Error Newer = passlink::checkProducer(Contents))
    return std::move(Newer);
  return realParseBitcode(Contents, Context, std::move(Callbacks));
}

PASSLINK_WRAP(Expected<std::vector<BitcodeModule>>, ListModules,
              "_ZN4llvm20getBitcodeModuleListENS_15MemoryBufferRefE", MemoryBufferRef Contents) {
  if (Error Newer = passlink::checkProducer(Contents))
    return std::move(Newer);
  return realListModules(Contents);
}
