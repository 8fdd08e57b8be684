// What llvm-lto2's commands need of LLVM beyond the engine's driver.
#include "lto.h"

#define DONT_GET_PLUGIN_LOADER_OPTION
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/Object/IRSymtab.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/PluginLoader.h"
#include "llvm/Support/Process.h"

using namespace llvm;
using namespace passlink;

void passlink_run_start(int Count, char **Words) {
  // It keeps references to its arguments, for a crash report.
  new InitLLVM(*new int(Count), *new char **(Words));
  new cl::opt<PluginLoader, false, cl::parser<std::string>>(
      "load", cl::value_desc("file"), cl::desc("Load a shared library, with its options"));
}

// LLVM's table of options keeps the pointers for good.
void passlink_run_register(PasslinkFlag Flag, size_t Index) {
  static cl::OptionCategory Category("lto run");
  auto Report = [Index](const std::string &Value) { passlink_run_given(Index, bytes(Value)); };
  cl::Option *Option;
  if (Flag.form == PasslinkSwitch) {
    auto *Switch = new cl::opt<bool>(text(Flag.name));
    Switch->setCallback([Report](bool On) { Report(On ? "on" : ""); });
    Option = Switch;
  } else {
    auto *List = new cl::list<std::string>(text(Flag.name),
                                           Flag.form == PasslinkPositional ? cl::Positional
                                           : Flag.form == PasslinkJoined   ? cl::Prefix
                                                                           : cl::NormalFormatting);
    List->setCallback(Report);
    if (Flag.form == PasslinkCommaList)
      List->setMiscFlag(cl::CommaSeparated);
    Option = List;
  }
  Option->setValueStr(text(Flag.placeholder));
  Option->setDescription(text(Flag.help));
  Option->addCategory(Category);
}

void passlink_run_succeed() {
  outs().flush();
  // The destructors of all options would be a good part of a small link.
  sys::Process::Exit(outs().has_error(), /*NoCleanup=*/true);
}

PasslinkStoredSymtab passlink_stored_symtab(PasslinkBytes Contents) {
  using irsymtab::storage::Header;
  auto File = expectedToOptional(getBitcodeFileContents({text(Contents), ""}));
  if (!File || File->Symtab.size() < sizeof(Header))
    return {};
  auto &Stored = *reinterpret_cast<const Header *>(File->Symtab.data());
  bool Current = Stored.Version == Header::kCurrentVersion;
  StringRef Producer = File->StrtabForSymtab.substr(Stored.Producer.Offset, Stored.Producer.Size);
  return {bytes(Current ? Producer : ""), Stored.Version, true, Current};
}

uint64_t passlink_guid(PasslinkBytes Name) {
  return GlobalValue::getGUIDAssumingExternalLinkage(text(Name));
}
