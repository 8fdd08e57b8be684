// Hooks on the run of a link and on each module's backend.
#include "distributed.h"
#include "engine.h"
#include "link.h"
#include "wrap.h"

#include "llvm/IR/Module.h"
#include "llvm/LTO/LTOBackend.h"

using namespace llvm;
using namespace llvm::lto;
using namespace passlink;

namespace {

/// Set while this process runs a whole link, and not one module of a distributed one.
std::optional<unsigned> FirstThinTask;

Error asBackend(Module &M, const Config &Settings, bool Thin, unsigned Task,
                function_ref<Error()> Backend) {
  std::optional<Error> Outcome;
  auto Run = [&] { Outcome.emplace(Backend()); };
  passlink_lto_backend(
      {wrap(&M), uint8_t(Settings.OptLevel), Thin, FirstThinTask.has_value(),
       FirstThinTask == Task},
      [](void *Context) { (*static_cast<decltype(Run) *>(Context))(); }, &Run);
  return Outcome ? std::move(*Outcome) : Error::success();
}

FileCache withPlugins(Config &Settings, FileCache Cache) {
  if (!Cache.isValid())
    return Cache;
  if (passlink_lto_escapes_cache_key(bytes(Settings.OptPipeline)))
    return {};
  SmallVector<PasslinkBytes, 2> Loaded;
  for (const std::string &Path : Settings.PassPlugins)
    Loaded.push_back(bytes(Path));
  PasslinkBytes Key;
  if (!passlink_lto_cache_key(Loaded.data(), Loaded.size(), &Key))
    return {};
  // Nothing but LLVM's cache key reads this list.
  if (Key.size)
    Settings.MllvmArgs.emplace_back(text(Key));
  if (!passlink_lto_needs_runtime_holder())
    return Cache;
  auto Find = [Cache](unsigned Task, StringRef Key, const Twine &Name) mutable {
    return Cache(
        Task, FirstThinTask == Task ? recomputeLTOCacheKey(Key.str(), "holder") : Key.str(), Name);
  };
  return {Find, Cache.getCacheDirectoryPath()};
}

} // namespace

PASSLINK_WRAP(Error, RunLink,
              "_ZN4llvm3lto3LTO3runESt8functionIFNS_8ExpectedISt10unique_ptrINS_16CachedFileStreamE"
              "St14default_deleteIS5_EEEEjRKNS_5TwineEEENS_9FileCacheE",
              LTO *Link, AddStreamFn Output, FileCache Cache) {
  FirstThinTask = Link->RegularLTO.ParallelCodeGenParallelismLevel;
  return runLink(*Link, Output, std::move(Cache), [&](FileCache Chosen) {
    addHeldInputs(*Link);
    if (Error Refused = inputError())
      return Refused;
    if (!Link->ThinLTO.ModuleMap.empty())
      FirstThinModule = Link->ThinLTO.ModuleMap.front().first;
    return realRunLink(Link, Output, withPlugins(Link->Conf, std::move(Chosen)));
  });
}

PASSLINK_WRAP(Error, Full,
              "_ZN4llvm3lto7backendERKNS0_6ConfigESt8functionIFNS_8ExpectedISt10unique_ptr"
              "INS_16CachedFileStreamESt14default_deleteIS7_EEEEjRKNS_5TwineEEEjRNS_6ModuleE"
              "RNS_18ModuleSummaryIndexE",
              const Config &Settings, AddStreamFn Output, unsigned Partitions, Module &M,
              ModuleSummaryIndex &Index) {
  return asBackend(M, Settings, /*Thin=*/false, 0,
                   [&] { return realFull(Settings, std::move(Output), Partitions, M, Index); });
}

using Imports = FunctionImporter::ImportMapTy;
using Modules = MapVector<StringRef, BitcodeModule>;

PASSLINK_WRAP(Error, Thin,
              "_ZN4llvm3lto11thinBackendERKNS0_6ConfigEjSt8functionIFNS_8ExpectedISt10unique_ptr"
              "INS_16CachedFileStreamESt14default_deleteIS7_EEEEjRKNS_5TwineEEERNS_6ModuleE"
              "RKNS_18ModuleSummaryIndexERKNS_16FunctionImporter11ImportMapTyERKNS_8DenseMap"
              "ImPNS_18GlobalValueSummaryENS_12DenseMapInfoImvEENS_6detail12DenseMapPairImSS_EEEE"
              "PNS_9MapVectorINS_9StringRefENS_13BitcodeModuleENSQ_IS12_jNST_IS12_vEENSW_IS12_jEEEE"
              "NS_11SmallVectorISt4pairIS12_S13_ELj0EEEEEbSG_RKSt6vectorIhSaIhEE",
              const Config &Settings, unsigned Task, AddStreamFn Output, Module &M,
              const ModuleSummaryIndex &Index, const Imports &Imported,
              const GVSummaryMapTy &Defined, Modules *All, bool CodeGenOnly, AddStreamFn IROutput,
              const std::vector<uint8_t> &Arguments) {
  return asBackend(M, Settings, /*Thin=*/true, Task, [&] {
    return realThin(Settings, Task, std::move(Output), M, Index, Imported, Defined, All,
                    CodeGenOnly, std::move(IROutput), Arguments);
  });
}
