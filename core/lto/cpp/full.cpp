// Lets Rust run LLVM's full-LTO backend in pieces, and give the linker objects of its own.
#include "full.h"
#include "link.h"
#include "unescaped.h"
#include "wrap.h"

#include "llvm/Analysis/GlobalsModRef.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Verifier.h"
#include "llvm/Linker/Linker.h"
#include "llvm/Object/ELF.h"
#include "llvm/Support/CachePruning.h"
#include "llvm/Support/TimeProfiler.h"

using namespace llvm;
using namespace llvm::lto;
using namespace passlink;

/// lto::backend without the hook in backends.cpp.
Error realBackend(const Config &, AddStreamFn, unsigned, Module &, ModuleSummaryIndex &) asm(
    "__real__ZN4llvm3lto7backendERKNS0_6ConfigESt8functionIFNS_8ExpectedISt10unique_ptr"
    "INS_16CachedFileStreamESt14default_deleteIS7_EEEEjRKNS_5TwineEEEjRNS_6ModuleE"
    "RNS_18ModuleSummaryIndexE");

namespace {

/// The name that linkers know the merged module by.
constexpr StringLiteral MergedName = "ld-temp.o";

LTO *Link;
AddStreamFn Output;
bool Ours = false, AllMerged = false;
/// Partitions after the first come behind the thin modules, which so keep their numbers.
unsigned FirstSpareTask;

thread_local size_t Diagnostics = 0;
/// What this thread asked passlink_full_run for, while that runs.
thread_local std::optional<PasslinkRun> Running;
bool Verifying;

Error emit(unsigned Task, const Twine &Name, StringRef Object) {
  Expected<std::unique_ptr<CachedFileStream>> Stream = Output(Task, Name);
  if (!Stream)
    return Stream.takeError();
  *(*Stream)->OS << Object;
  return (*Stream)->commit();
}

void complain(PasslinkBuffer *Complaint, Error Outcome) {
  if (Outcome)
    append(Complaint, toString(std::move(Outcome)));
}

void verify(const Module &M) {
  TimeTraceScope Scope("Verify");
  if (Verifying && verifyModule(M, &errs()))
    report_fatal_error("Broken module found, compilation aborted!");
}

bool afterOptimizer(unsigned, const Module &M) {
  if (!Running)
    return true;
  for (GlobalVariable &Variable : const_cast<Module &>(M).globals())
    settleUnescaped(Variable);
  if (Running->verify_after)
    verify(M);
  return Running->compile;
}

void countDiagnostics(DiagnosticHandlerFunction &Handler) {
  Handler = [Real = std::move(Handler)](const DiagnosticInfo &Diagnostic) {
    ++Diagnostics;
    Real(Diagnostic);
  };
}

bool hasThinTypeTests() {
  if (Link->ThinLTO.ModuleMap.empty())
    return false;
  for (auto &[_, Entry] : Link->ThinLTO.CombinedIndex)
    for (auto &Summary : Entry.getSummaryList())
      if (auto *Function = dyn_cast<FunctionSummary>(Summary.get()))
        if (Function->getTypeIdInfo())
          return true;
  return false;
}

template <typename Format> void clearSizes(StringRef Object, StringRef Suffix) {
  auto File = cantFail(object::ELFFile<Format>::create(Object));
  for (auto &Section : cantFail(File.sections())) {
    if (Section.sh_type != ELF::SHT_SYMTAB)
      continue;
    StringRef Names = cantFail(File.getStringTableForSymtab(Section));
    for (auto &Symbol : cantFail(File.symbols(&Section)))
      if (Symbol.getVisibility() == ELF::STV_HIDDEN &&
          cantFail(Symbol.getName(Names)).ends_with(Suffix))
        const_cast<typename Format::Sym &>(Symbol).st_size = 0;
  }
}

} // namespace

// Linkers ask this after their last input and before they run.
PASSLINK_WRAP(unsigned, MaxTasks, "_ZNK4llvm3lto3LTO11getMaxTasksEv", LTO *Asked) {
  Link = Asked;
  AllMerged = prepareHeldInputs();
  unsigned More = 0;
  Ours = Link->RegularLTO.ParallelCodeGenParallelismLevel == 1 && passlink_full_plan(&More);
  // Reading the inputs can wait if it adds no task: the cache may spare us that.
  if (Ours && AllMerged)
    return (FirstSpareTask = 1) + More;
  addHeldInputs(*Link);
  return (FirstSpareTask = realMaxTasks(Link)) + More;
}

Error passlink::runLink(LTO &Asked, AddStreamFn Objects, FileCache Cache,
                        function_ref<Error(FileCache)> Real) {
  Link = &Asked;
  Output = std::move(Objects);
  PasslinkBytes Folder{}, PolicyText{};
  std::optional<CachePruningPolicy> Policy;
  if (!Cache.isValid() && passlink_full_default_cache(&Folder, &PolicyText)) {
    auto Found = [](unsigned Task, const Twine &Name, std::unique_ptr<MemoryBuffer> Object) {
      if (Error Failure = emit(Task, Name, Object->getBuffer()))
        report_fatal_error(std::move(Failure), /*gen_crash_diag=*/false);
    };
    if (Error Bad = parseCachePruningPolicy(text(PolicyText)).moveInto(Policy))
      return Bad;
    if (Error Bad = localCache("ThinLTO", "Thin", text(Folder), Found).moveInto(Cache))
      return Bad;
  }

  bool Served = false;
  if (Ours) {
    countDiagnostics(Link->Conf.DiagHandler);
    countDiagnostics(Link->RegularLTO.Ctx.DiagHandler);
    std::string Inputs = AllMerged && Cache.isValid() ? describeHeldInputs() : "";
    Served = passlink_full_begin(bytes(Cache.getCacheDirectoryPath()), bytes(Inputs));
  }
  Error Outcome = Served ? Error::success() : Real(std::move(Cache));
  if (Policy)
    pruneCache(text(Folder), *Policy);
  return Outcome;
}

PasslinkFullFacts passlink_full_facts() {
  const Config &C = Link->Conf;
  bool Hooked = C.PostInternalizeModuleHook || C.PreOptModuleHook || C.PreCodeGenModuleHook ||
                C.PreCodeGenPassesHook || C.CombinedIndexHook;
  bool WritesFiles = C.AlwaysEmitRegularLTOObj || !C.DwoDir.empty() || !C.StatsFile.empty() ||
                     !C.SplitDwarfOutput.empty() || !C.RemarksFilename.empty() ||
                     !C.Options.StackUsageOutput.empty() ||
                     C.CGFileType != CodeGenFileType::ObjectFile;
  // Saving any temporary file keeps the names of values.
  return {Hooked || WritesFiles || !C.ShouldDiscardValueNames || C.DebugPassManager ||
              C.VerifyEach || C.CodeGenOnly || !C.ThinLTOModulesToCompile.empty(),
          !C.RelocModel,
          bool(C.Options.EmulatedTLS),
          !C.OptPipeline.empty(),
          !C.SampleProfile.empty() || !C.CSIRProfile.empty() || C.RunCSIRInstr,
          !C.PassPlugins.empty(),
          hasThinTypeTests(),
          Link->ThinLTO.Backend.getParallelism().ThreadsRequested};
}

void passlink_full_given_options(PasslinkBuffer *Out) {
  for (auto &Entry : cl::getRegisteredOptions())
    if (Entry.second->getNumOccurrences())
      append(Out, Entry.second->ArgStr.str() + '\0');
}

void passlink_full_llvm_arguments(PasslinkBuffer *Out) {
  for (const std::string &Word : Link->Conf.MllvmArgs)
    append(Out, Word + '\0');
  for (const std::string &Path : {Link->Conf.CSIRProfile, Link->Conf.ProfileRemapping})
    append(Out, Path + '\0');
}

void passlink_full_describe(PasslinkBuffer *Out) {
  const Config &C = Link->Conf;
  ModuleSummaryIndex Index(/*HaveGVs=*/false);
  Index.addModule(MergedName);
  FunctionImporter::ImportIDTable Table;
  append(Out, computeLTOCacheKey(C, Index, MergedName, FunctionImporter::ImportMapTy(Table), {}, {},
                                 GVSummaryMapTy()));
  // What linkers set, and ThinLTO's key leaves out.
  const TargetOptions &O = C.Options;
  const int More[] = {Link->LTOMode,
                      C.DisableVerify,
                      C.RunCSIRInstr,
                      C.PGOWarnMismatch,
                      C.AddFSDiscriminator,
                      C.HasWholeProgramVisibility,
                      C.ValidateAllVtablesHaveTypeInfos,
                      C.AllVtablesHaveTypeInfos,
                      C.PTO.LoopVectorization,
                      C.PTO.SLPVectorization,
                      C.PTO.MergeFunctions,
                      O.EmitAddrsig,
                      O.UseInitArray,
                      O.BBAddrMap,
                      O.UniqueBasicBlockSectionNames,
                      int(O.BBSections)};
  append(Out, {reinterpret_cast<const char *>(More), sizeof More});
  if (O.BBSectionsFuncListBuf)
    append(Out, O.BBSectionsFuncListBuf->getBuffer());
}

void passlink_full_take_over(void (*Body)(void *), void *Context) {
  Config &C = Link->Conf;
  std::vector<std::string> Plugins = C.PassPlugins;
  // LLVM would verify before and after each piece.
  Verifying = !std::exchange(C.DisableVerify, true);
  C.PostOptModuleHook = afterOptimizer;
  Body(Context);
  C.PostOptModuleHook = nullptr;
  C.DisableVerify = !Verifying;
  C.PassPlugins = Plugins;
}

void passlink_full_run(LLVMModuleRef Ref, PasslinkRun Run, PasslinkBuffer *Object,
                       PasslinkBuffer *Complaint) {
  Module &M = *unwrap(Ref);
  Config &C = Link->Conf;
  bool StartsTrace = C.TimeTraceEnabled && !timeTraceProfilerEnabled();
  if (StartsTrace)
    timeTraceProfilerInitialize(C.TimeTraceGranularity, "partition");
  if (Run.verify_before)
    verify(M);

  SmallString<0> Code;
  auto Collect = [&](unsigned, const Twine &) {
    return std::make_unique<CachedFileStream>(std::make_unique<raw_svector_ostream>(Code));
  };
  bool IsMerged = &M == Link->RegularLTO.CombinedModule.get();
  ModuleSummaryIndex Empty(/*HaveGVs=*/false);
  Running = Run;
  complain(Complaint,
           realBackend(C, Collect, 1, M, IsMerged ? Link->ThinLTO.CombinedIndex : Empty));
  Running.reset();
  append(Object, Code);

  // A loaded plugin has had its one turn, and no other thread runs yet.
  if (IsMerged)
    C.PassPlugins.clear();
  if (StartsTrace)
    timeTraceProfilerFinishThread();
}

size_t passlink_full_diagnostics() { return Diagnostics; }

void passlink_full_emit(size_t Partition, PasslinkBytes Object, PasslinkBuffer *Complaint) {
  complain(Complaint,
           emit(Partition ? FirstSpareTask + Partition - 1 : 0, MergedName, text(Object)));
}

void passlink_full_clear_sizes(char *Data, size_t Size, PasslinkBytes Suffix) {
  StringRef Object(Data, Size);
  auto [Class, Order] = object::getElfArchType(Object);
  if (Order == ELF::ELFDATA2LSB)
    (Class == ELF::ELFCLASS64 ? clearSizes<object::ELF64LE>
                              : clearSizes<object::ELF32LE>)(Object, text(Suffix));
}

LLVMModuleRef passlink_full_load(PasslinkBytes Bitcode, PasslinkBuffer *Complaint) {
  TimeTraceScope Scope("Load partition");
  auto Context = std::make_unique<LTOLLVMContext>(Link->Conf);
  std::unique_ptr<Module> M;
  complain(Complaint, parseBitcodeFile({text(Bitcode), MergedName}, *Context).moveInto(M));
  if (M)
    Context.release();
  return wrap(M.release());
}

void passlink_full_unload(LLVMModuleRef Ref) {
  // A context owns its modules.
  delete static_cast<LTOLLVMContext *>(&unwrap(Ref)->getContext());
}

void passlink_full_join(LLVMModuleRef Ref, const PasslinkBytes *Partitions, size_t Count,
                        PasslinkBytes Suffix, PasslinkBuffer *Complaint) {
  TimeTraceScope Scope("Join partitions");
  Module &M = *unwrap(Ref);
  Linker Joiner(M);
  for (PasslinkBytes Bitcode : ArrayRef(Partitions, Count)) {
    auto Partition = parseBitcodeFile({text(Bitcode), MergedName}, M.getContext());
    if (!Partition)
      return complain(Complaint, Partition.takeError());
    if (Joiner.linkInModule(std::move(*Partition)))
      return append(Complaint, "the partitions do not fit together");
  }
  for (GlobalAlias &Alias : make_early_inc_range(M.aliases()))
    if (Alias.hasHiddenVisibility() && Alias.getName().ends_with(text(Suffix))) {
      Alias.replaceAllUsesWith(Alias.getAliasee());
      Alias.eraseFromParent();
    }
}

// A partition cannot see for itself that no other one takes a shared variable's address.
PASSLINK_WRAP(GlobalsAAResult, AnalyzeGlobals,
              "_ZN4llvm9GlobalsAA3runERNS_6ModuleERNS_15AnalysisManagerIS1_JEEE",
              GlobalsAA *Analysis, Module &M, ModuleAnalysisManager &Analyses) {
  GlobalsAAResult Result = realAnalyzeGlobals(Analysis, M, Analyses);
  if (Running)
    for (GlobalVariable &Variable : M.globals())
      if (isMarkedUnescaped(Variable))
        Result.NonAddressTakenGlobals.insert(&Variable);
  return Result;
}
