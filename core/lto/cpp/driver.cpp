// The C API has nothing for llvm::lto::LTO.
#include "driver.h"

#include "llvm/Bitcode/BitcodeWriter.h"
#include "llvm/CodeGen/CommandFlags.h"
#include "llvm/IR/DiagnosticPrinter.h"
#include "llvm/IR/Verifier.h"
#include "llvm/LTO/LTO.h"
#include "llvm/Remarks/HotnessThresholdParser.h"
#include "llvm/Support/CachePruning.h"
#include "llvm/Support/Signals.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Support/TimeProfiler.h"
#include "llvm/TargetParser/Host.h"

using namespace llvm;
using namespace llvm::lto;
using namespace passlink;

struct PasslinkLink {
  PasslinkSettings Settings;
  CachePruningPolicy Pruning;
  std::optional<raw_fd_ostream> ObjectList;
  SmallVector<StringRef> DistributorArgs, CompilerFirstArgs, CompilerArgs;
  std::optional<LTO> Core;
};

namespace {

constexpr uint8_t Fatal = 4;

SmallVector<StringRef> texts(PasslinkWords Words) {
  return to_vector_of<StringRef>(map_range(ArrayRef(Words.items, Words.count), text));
}

void complain(PasslinkBuffer *Complaint, Error Outcome) {
  append(Complaint, toString(std::move(Outcome)));
}

/// Hands one task's output to Rust when it is complete.
struct Product : CachedFileStream {
  Product(unsigned Task, std::string Name)
      : CachedFileStream(nullptr, std::move(Name)), Task(Task) {
    OS = std::make_unique<raw_svector_ostream>(Contents);
  }
  Error commit() override {
    passlink_driver_produced(Task, bytes(Contents));
    return CachedFileStream::commit();
  }

  unsigned Task;
  SmallString<0> Contents;
};

void diagnose(const DiagnosticInfo &Diagnostic) {
  std::string Message;
  raw_string_ostream OS(Message);
  DiagnosticPrinterRawOStream Printer(OS);
  Diagnostic.print(Printer);
  passlink_driver_diagnose(Diagnostic.getSeverity(), bytes(Message));
}

void configureCodegen(Config &C, const PasslinkSettings &S) {
  C.CPU = S.cpu.size ? text(S.cpu).str() : codegen::getMCPU();
  C.MAttrs = codegen::getMAttrs();
  C.CodeModel = codegen::getExplicitCodeModel();
  C.CGOptLevel = CodeGenOptLevel(S.codegen_level);
  C.CGFileType = codegen::getExplicitFileType().value_or(C.CGFileType);
  C.DwoDir = text(S.dwo_dir);
  std::optional<Reloc::Model> Models[] = {codegen::getExplicitRelocModel().value_or(Reloc::PIC_),
                                          std::nullopt, Reloc::Static, Reloc::PIC_};
  C.RelocModel = Models[S.relocation];
  C.Options = codegen::InitTargetOptionsFromCodeGenFlags(Triple());
  C.Options.MCOptions.X86RelaxRelocations &= !S.plain_relocations;
  if (S.split_sections) {
    C.Options.FunctionSections = codegen::getExplicitFunctionSections().value_or(true);
    C.Options.DataSections = codegen::getExplicitDataSections().value_or(true);
  }
}

void configureOptimizer(Config &C, const PasslinkSettings &S) {
  C.OptLevel = S.level;
  C.PTO.LoopVectorization = C.PTO.SLPVectorization = S.vectorize;
  C.OptPipeline = text(S.pipeline);
  C.AAPipeline = text(S.aa_pipeline);
  for (StringRef Path : texts(S.pass_plugins))
    C.PassPlugins.emplace_back(Path);
  C.OverrideTriple = text(S.override_triple);
  C.DefaultTriple = text(S.default_triple);
  C.SampleProfile = text(S.sample_profile);
  C.CSIRProfile = text(S.cs_profile);
  C.RunCSIRInstr = S.cs_instrument;
  C.Freestanding = S.freestanding;
  C.HasWholeProgramVisibility = S.whole_program_visibility;
  C.ValidateAllVtablesHaveTypeInfos = S.validate_vtables;
  C.AllVtablesHaveTypeInfos = S.vtables_have_type_info;
  // LLVM has one switch for both.
  C.DisableVerify = !S.verify_output;
  if (S.verify_input && !S.verify_output)
    C.PreOptModuleHook = [](unsigned, const Module &M) {
      if (verifyModule(M, &errs()))
        report_fatal_error("Broken module found, compilation aborted!");
      return true;
    };
}

Error configureOutputs(Config &C, const PasslinkSettings &S) {
  C.AlwaysEmitRegularLTOObj = S.always_emit_merged;
  if (S.product == PasslinkAssembly) {
    C.CGFileType = CodeGenFileType::AssemblyFile;
    C.Options.MCOptions.AsmVerbose = true;
  } else if (S.product == PasslinkBitcode) {
    C.PostInternalizeModuleHook = [](unsigned Task, const Module &M) {
      Product Bitcode(Task, "");
      WriteBitcodeToFile(M, *Bitcode.OS);
      cantFail(Bitcode.commit());
      return false;
    };
  } else if (S.product == PasslinkNoProduct) {
    C.PreOptModuleHook = [](unsigned, const Module &) { return false; };
  }

  C.DiagHandler = diagnose;
  C.DebugPassManager = S.debug_pass_manager;
  C.StatsFile = text(S.stats_file);
  C.TimeTraceEnabled = S.time_trace;
  C.TimeTraceGranularity = S.time_trace_granularity;
  C.RemarksFilename = text(S.remarks.file);
  C.RemarksPasses = text(S.remarks.passes);
  C.RemarksFormat = text(S.remarks.format);
  C.RemarksWithHotness = S.remarks.with_hotness;
  if (S.remarks.hotness_threshold.size)
    if (Error Bad = remarks::parseHotnessThresholdOption(text(S.remarks.hotness_threshold))
                        .moveInto(C.RemarksHotnessThreshold))
      return createFileError("the remarks' hotness threshold", std::move(Bad));

  if (!S.save_temps && !S.saved_stages.count)
    return Error::success();
  SmallVector<StringRef> Stages = texts(S.saved_stages);
  std::string Prefix = (text(S.output) + ".").str();
  Error Outcome = C.addSaveTemps(Prefix, S.temps_beside_inputs, {Stages.begin(), Stages.end()});
  return Outcome ? createFileError(Prefix + "resolution.txt", std::move(Outcome))
                 : Error::success();
}

Expected<ThinBackend> thinBackendOf(PasslinkLink &Link) {
  const PasslinkThin &T = Link.Settings.thin;
  if (!get_threadpool_strategy(text(T.threads)))
    return createStringError("'" + text(T.threads) + "' is not a number of threads");
  ThreadPoolStrategy Threads = heavyweight_hardware_concurrency(text(T.threads));
  if (T.index_only) {
    std::error_code Failure;
    if (T.object_list.size)
      Link.ObjectList.emplace(text(T.object_list), Failure);
    if (Failure)
      return createFileError(text(T.object_list), Failure);
    return createWriteIndexesThinBackend(Threads, text(T.old_prefix).str(),
                                         text(T.new_prefix).str(), "", T.emit_imports,
                                         Link.ObjectList ? &*Link.ObjectList : nullptr, nullptr);
  }
  if (!T.distributor.size)
    return createInProcessThinBackend(Threads, nullptr, T.emit_indexes, T.emit_imports);
  return createOutOfProcessThinBackend(
      Threads, nullptr, T.emit_indexes, T.emit_imports, text(Link.Settings.output),
      text(T.distributor), Link.DistributorArgs = texts(T.distributor_args), text(T.compiler),
      Link.CompilerFirstArgs = texts(T.compiler_first_args),
      Link.CompilerArgs = texts(T.compiler_args), Link.Settings.save_temps);
}

Error create(PasslinkLink &Link) {
  const PasslinkSettings &S = Link.Settings;
  if (Error Bad = parseCachePruningPolicy(text(S.cache_policy)).moveInto(Link.Pruning))
    return createFileError("the cache policy", std::move(Bad));
  Config C;
  configureCodegen(C, S);
  configureOptimizer(C, S);
  if (Error Bad = configureOutputs(C, S))
    return Bad;
  Expected<ThinBackend> Backend = thinBackendOf(Link);
  if (!Backend)
    return Backend.takeError();
  if (S.time_trace)
    timeTraceProfilerInitialize(S.time_trace_granularity, "lto");
  Link.Core.emplace(std::move(C), std::move(*Backend), std::max(S.partitions, 1u),
                    LTO::LTOKind(S.unified));
  return Error::success();
}

Error run(PasslinkLink &Link) {
  const PasslinkSettings &S = Link.Settings;
  FileCache Cache;
  auto Found = [](unsigned Task, const Twine &, std::unique_ptr<MemoryBuffer> Entry) {
    passlink_driver_produced(Task, bytes(Entry->getBuffer()));
  };
  if (S.cache_dir.size)
    Cache = cantFail(localCache("ThinLTO", "Thin", text(S.cache_dir), Found));
  auto Output = [&](unsigned Task, const Twine &) {
    return std::make_unique<Product>(Task, (text(S.output) + "." + Twine(Task)).str());
  };
  Link.Core->getMaxTasks();
  if (Error Failure = Link.Core->run(Output, Cache))
    return Failure;

  if (S.prune_cache && S.cache_dir.size)
    pruneCache(text(S.cache_dir), Link.Pruning);
  if (Link.ObjectList) {
    Link.ObjectList->close();
    if (Link.ObjectList->has_error())
      return createFileError(text(S.thin.object_list), Link.ObjectList->error());
  }
  return S.time_trace ? timeTraceProfilerWrite(text(S.time_trace_file), text(S.output))
                      : Error::success();
}

} // namespace

void passlink_driver_initialize() {
  static codegen::RegisterCodeGenFlags Flags;
  InitializeAllTargets();
  InitializeAllTargetMCs();
  InitializeAllAsmPrinters();
  InitializeAllAsmParsers();
  install_fatal_error_handler(
      [](void *, const char *Reason, bool) { passlink_driver_diagnose(Fatal, bytes(Reason)); });
}

void passlink_driver_parse(int Count, char **Words, PasslinkBytes Overview) {
  cl::ParseCommandLineOptions(Count, Words, text(Overview));
}

PasslinkBytes passlink_driver_host_triple() {
  static const std::string Host = sys::getDefaultTargetTriple();
  return bytes(Host);
}

void passlink_driver_mark_unfinished(PasslinkBytes Path, bool Unfinished) {
  if (Unfinished)
    sys::RemoveFileOnSignal(text(Path));
  else
    sys::DontRemoveFileOnSignal(text(Path));
}

PasslinkBytes passlink_driver_map(int File, uint64_t Offset, uint64_t Size,
                                  PasslinkBuffer *Complaint) {
  auto Contents = MemoryBuffer::getOpenFileSlice(File, "", Size, Offset);
  if (Contents)
    return bytes(Contents->release()->getBuffer());
  append(Complaint, Contents.getError().message());
  return {};
}

void *passlink_driver_open(PasslinkBytes Name, PasslinkBytes Contents, PasslinkIrFile *Facts,
                           bool *Foreign, PasslinkBuffer *Complaint) {
  auto Opened = InputFile::create({text(Contents), text(Name)});
  if (!Opened) {
    handleAllErrors(Opened.takeError(), [&](const ErrorInfoBase &Failure) {
      *Foreign = Failure.convertToErrorCode() == object::object_error::invalid_file_type ||
                 Failure.convertToErrorCode() == object::object_error::bitcode_section_not_found;
      append(Complaint, Failure.message());
    });
    return nullptr;
  }
  InputFile &File = **Opened;
  Triple Target(File.getTargetTriple());
  static_assert(sizeof(StringRef) == sizeof(PasslinkBytes));
  ArrayRef<StringRef> Libraries = File.getDependentLibraries();
  *Facts = {bytes(File.getTargetTriple()),
            bytes(File.getSourceFileName()),
            bytes(File.getCOFFLinkerOpts()),
            {reinterpret_cast<const PasslinkBytes *>(Libraries.data()), Libraries.size()},
            File.symbols().size(),
            Target.isOSBinFormatCOFF(),
            Target.isOSBinFormatELF()};
  return Opened->release();
}

PasslinkIrSymbol passlink_driver_symbol(void *Opened, size_t Index) {
  auto &File = *static_cast<InputFile *>(Opened);
  const InputFile::Symbol &S = File.symbols()[Index];
  bool InComdat = S.getComdatIndex() >= 0;
  return {bytes(S.getName()),
          bytes(S.getSectionName()),
          bytes(InComdat ? File.getComdatTable()[S.getComdatIndex()].first : ""),
          bytes(S.isWeak() && S.isIndirect() ? S.getCOFFWeakExternalFallback() : ""),
          S.isCommon() ? S.getCommonSize() : 0,
          S.isCommon() ? S.getCommonAlignment() : 0,
          int8_t(S.getVisibility()),
          int8_t(InComdat ? File.getComdatTable()[S.getComdatIndex()].second : -1),
          S.isUndefined(),
          S.isCommon(),
          S.isWeak(),
          S.isIndirect(),
          S.canBeOmittedFromSymbolTable(),
          S.isTLS(),
          S.isExecutable()};
}

void passlink_driver_close(void *File) { delete static_cast<InputFile *>(File); }

PasslinkLink *passlink_driver_create(const PasslinkSettings *Settings, PasslinkBuffer *Complaint) {
  auto *Link = new PasslinkLink{*Settings};
  complain(Complaint, create(*Link));
  return Link;
}

void passlink_driver_add(PasslinkLink *Link, void *Opened, const PasslinkResolution *Given) {
  std::unique_ptr<InputFile> File(static_cast<InputFile *>(Opened));
  std::vector<SymbolResolution> Resolutions(File->symbols().size());
  for (SymbolResolution &R : Resolutions) {
    R.Prevailing = Given->prevailing;
    R.FinalDefinitionInLinkageUnit = Given->local;
    R.VisibleToRegularObj = Given->visible;
    R.ExportDynamic = Given->exported;
    R.LinkerRedefined = Given++->redefined;
  }
  // inputs.cpp holds the file back, so an error about it comes from the run.
  cantFail(Link->Core->add(std::move(File), Resolutions));
}

void passlink_driver_run(PasslinkLink *Link, PasslinkBuffer *Complaint) {
  complain(Complaint, run(*Link));
  // This completes the files of remarks.
  Link->Core.reset();
}

void passlink_driver_index_stem(const PasslinkThin *T, PasslinkBytes Module, PasslinkBuffer *Stem) {
  append(Stem, getThinLTOOutputFile(text(Module), text(T->old_prefix), text(T->new_prefix)));
}

void passlink_driver_skipping_index(PasslinkBuffer *Bitcode) {
  ModuleSummaryIndex Index(/*HaveGVs=*/false);
  Index.setSkipModuleByDistributedBackend();
  std::string Contents;
  raw_string_ostream OS(Contents);
  writeIndexToFile(Index, OS);
  append(Bitcode, Contents);
}
