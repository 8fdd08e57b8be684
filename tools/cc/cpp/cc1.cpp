// One run of the compiler proper.
#include "cc.h"

#include "clang/Basic/DiagnosticDriver.h"
#include "clang/Basic/DiagnosticFrontend.h"
#include "clang/Basic/Stack.h"
#include "clang/CodeGen/ObjectFilePCHContainerWriter.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Frontend/TextDiagnosticBuffer.h"
#include "clang/FrontendTool/Utils.h"
#include "clang/Options/OptionUtils.h"
#include "clang/Serialization/ObjectFilePCHContainerReader.h"
#include "clang/StaticAnalyzer/Frontend/AnalyzerHelpFlags.h"
#include "clang/StaticAnalyzer/Frontend/FrontendActions.h"
#include "llvm/ADT/Statistic.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Signals.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Support/TimeProfiler.h"
#include "llvm/Support/Timer.h"

#include <sys/resource.h>

using namespace clang;
using namespace passlink;

// Stock clang runs the static analyzer. These keep it, and Z3 with it, out of the link.
[[noreturn]] static void noAnalyzer() { llvm::reportFatalUsageError("run clang for the analyzer"); }
void ento::printCheckerHelp(raw_ostream &, CompilerInstance &) { noAnalyzer(); }
void ento::printEnabledCheckerList(raw_ostream &, CompilerInstance &) { noAnalyzer(); }
void ento::printAnalyzerConfigList(raw_ostream &) { noAnalyzer(); }
void ento::printCheckerConfigList(raw_ostream &, CompilerInstance &) { noAnalyzer(); }
std::unique_ptr<ASTConsumer> ento::AnalysisAction::CreateASTConsumer(CompilerInstance &,
                                                                     StringRef) {
  noAnalyzer();
}

namespace {

/// The status that makes the driver save what a bug report needs.
constexpr int Crashed = 70;

/// clang takes this much stack for granted before it moves to a new one.
void growStack() {
  rlimit Stack;
  if (getrlimit(RLIMIT_STACK, &Stack) == 0 && Stack.rlim_cur < DesiredStackSize) {
    Stack.rlim_cur = std::min<rlim_t>(DesiredStackSize, Stack.rlim_max);
    setrlimit(RLIMIT_STACK, &Stack);
  }
}

void onFatalError(void *Compiler, const char *Message, bool IsBug) {
  static_cast<CompilerInstance *>(Compiler)->getDiagnostics().Report(diag::err_fe_error_backend)
      << Message;
  llvm::sys::RunInterruptHandlers();
  llvm::sys::Process::Exit(IsBug ? Crashed : 1);
}

/// Returns whether the arguments were good. The compiler can report in either case.
bool configure(CompilerInstance &Compiler, ArrayRef<const char *> Arguments, const char *Clang) {
  // The arguments say how to print diagnostics, so those about them have to wait.
  DiagnosticOptions Plain;
  TextDiagnosticBuffer Waiting;
  DiagnosticsEngine Early(DiagnosticIDs::create(), Plain, &Waiting, /*ShouldOwnClient=*/false);
  if (llvm::is_contained(Arguments, StringRef("-Rround-trip-cc1-args")))
    Early.setSeverity(diag::remark_cc1_round_trip_generated, diag::Severity::Remark, {});
  bool Good = CompilerInvocation::CreateFromArgs(Compiler.getInvocation(), Arguments, Early, Clang);

  HeaderSearchOptions &Headers = Compiler.getHeaderSearchOpts();
  if (Headers.UseBuiltinIncludes && Headers.ResourceDir.empty())
    Headers.ResourceDir = GetResourcesPath(Clang);
  Compiler.getPCHContainerOperations()->registerWriter(
      std::make_unique<ObjectFilePCHContainerWriter>());
  Compiler.getPCHContainerOperations()->registerReader(
      std::make_unique<ObjectFilePCHContainerReader>());
  Compiler.createVirtualFileSystem(llvm::vfs::getRealFileSystem(), &Waiting);
  Compiler.createDiagnostics();
  Waiting.FlushDiagnostics(Compiler.getDiagnostics());
  return Good;
}

bool execute(CompilerInstance &Compiler) {
  llvm::TimeTraceScope Traced("ExecuteCompiler");
  llvm::Timer *Total = nullptr;
  if (Compiler.getCodeGenOpts().TimePasses) {
    Compiler.createFrontendTimer();
    Total = &Compiler.getFrontendTimer();
  }
  llvm::TimeRegion Timed(Total);
  return ExecuteCompilerInvocation(&Compiler);
}

void printTimers(const CodeGenOptions &Options) {
  std::unique_ptr<raw_ostream> Out = llvm::CreateInfoOutputFile();
  if (Options.TimePassesJson) {
    llvm::TimerGroup::printAllJSONValues(*Out << "{\n", "");
    *Out << "\n}\n";
  } else if (!Options.TimePassesStatsFile) {
    llvm::TimerGroup::printAll(*Out);
  }
  llvm::TimerGroup::clearAll();
}

void saveTrace(CompilerInstance &Compiler, StringRef Path) {
  // A failed or trivial action has made none, and an output file needs one.
  if (!Compiler.hasFileManager())
    Compiler.createFileManager();
  if (auto Out = Compiler.createOutputFile(Path, /*Binary=*/false, /*RemoveFileOnSignal=*/false,
                                           /*UseTemporary=*/false)) {
    llvm::timeTraceProfilerWrite(*Out);
    Out.reset();
    Compiler.clearOutputFiles(/*EraseFiles=*/false);
  }
  llvm::timeTraceProfilerCleanup();
}

} // namespace

int passlink_cc_compile(PasslinkWords Words, const char *Clang) {
  growStack();
  llvm::InitializeAllTargetMCs();
  llvm::InitializeAllAsmPrinters();
  llvm::InitializeAllAsmParsers();

  auto Compiler = std::make_unique<CompilerInstance>();
  if (!configure(*Compiler, list(Words).drop_front(), Clang))
    return 1;
  const FrontendOptions &Options = Compiler->getFrontendOpts();
  if (!Options.TimeTracePath.empty())
    llvm::timeTraceProfilerInitialize(Options.TimeTraceGranularity, Clang,
                                      Options.TimeTraceVerbose);

  llvm::ScopedFatalErrorHandler Handler(onFatalError, Compiler.get());
  bool Compiled = execute(*Compiler);
  printTimers(Compiler->getCodeGenOpts());
  if (llvm::timeTraceProfilerEnabled())
    saveTrace(*Compiler, Options.TimeTracePath);
  // clang leaves its temporary file behind when the disk is full.
  if (!Compiled)
    llvm::sys::RunInterruptHandlers();
  if (Options.DisableFree)
    llvm::BuryPointer(std::move(Compiler));
  return Compiled ? 0 : 1;
}
