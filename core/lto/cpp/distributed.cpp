// Hooks on both ends of a distributed ThinLTO job.
#include "distributed.h"
#include "wrap.h"

#include "llvm/LTO/LTO.h"
#include "llvm/Object/BuildID.h"
#include "llvm/Object/ObjectFile.h"

using namespace llvm;
using namespace llvm::lto;
using namespace passlink;

// These are not declared in Rust, whose options count as the user's and are recorded and replayed.
static cl::opt<std::string> Identity("passlink-link-identity", cl::ReallyHidden),
    Options("passlink-link-options", cl::ReallyHidden),
    MissingRuntimes("passlink-missing-runtimes", cl::ReallyHidden),
    RuntimeHolder("passlink-runtime-holder", cl::ReallyHidden);
static cl::opt<bool> Relocated("passlink-relocated", cl::ReallyHidden);

PasslinkOrders passlink_distributed_orders() {
  return {bytes(Identity), bytes(Options), bytes(MissingRuntimes), bytes(RuntimeHolder)};
}

void passlink_distributed_build_id(PasslinkBytes Path, PasslinkBuffer *ID) {
  if (auto File = expectedToOptional(object::ObjectFile::createObjectFile(text(Path))))
    append(ID, toStringRef(object::getBuildID(File->getBinary())));
}

using Words = ArrayRef<StringRef>;

PASSLINK_WRAP(ThinBackend, Distribute,
              "_ZN4llvm3lto29createOutOfProcessThinBackendENS_18ThreadPoolStrategyESt8functionIFvRK"
              "NSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEEEEbbNS_9StringRefESD_"
              "NS_8ArrayRefISD_EESD_SF_SF_b",
              ThreadPoolStrategy Threads, IndexWriteCallback OnWrite, bool Indexes, bool Imports,
              StringRef Output, StringRef Distributor, Words DistributorArgs, StringRef Compiler,
              Words FirstArgs, Words Args, bool SaveTemps) {
  // The options are known only once the inputs are read, which is when LLVM calls this.
  auto Start = [=](auto &&...Link) {
    // The backend keeps a pointer to the list.
    auto &All = *new SmallVector<StringRef>(Args);
    text(passlink_distributed_arguments(bytes(Compiler), bytes(FirstThinModule)))
        .split(All, '\0', -1, /*KeepEmpty=*/false);
    return realDistribute(Threads, OnWrite, Indexes, Imports, Output, Distributor, DistributorArgs,
                          Compiler, FirstArgs, All, SaveTemps)(Link...);
  };
  return {Start, Threads};
}

// An index names the modules to import from by their paths on the machine that links.
PASSLINK_WRAP(Expected<std::unique_ptr<ModuleSummaryIndex>>, ReadIndex,
              "_ZN4llvm28getModuleSummaryIndexForFileENS_9StringRefEb", StringRef Path,
              bool MayBeEmpty) {
  auto Read = realReadIndex(Path, MayBeEmpty);
  if (!Relocated || !Read || !*Read)
    return Read;
  ModuleSummaryIndex &Index = **Read;
  ModulePathStringTableTy Old = std::exchange(Index.modulePaths(), {});
  StringMap<StringRef> New;
  for (auto &[Name, Hash] : Old)
    New[Name] = Index.addModule(text(passlink_distributed_relocate(bytes(Name))), Hash)->first();
  for (auto &[Key, Value] : Index)
    for (auto &Summary : Value.getSummaryList())
      Summary->setModulePath(New.lookup(Summary->modulePath()));
  return Read;
}
