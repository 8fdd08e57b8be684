// What `cpp_plugin!(..., extension = "Polly")` refers to. It is a file of its own so that the
// linker leaves it out, and the extension with it, when no pass crate does.
#include "llvm/Plugins/PassPlugin.h"

llvm::PassPluginLibraryInfo realExtension() asm("__real__Z18getPollyPluginInfov");
llvm::PassPluginLibraryInfo extension() asm("passlink_extension_Polly");
llvm::PassPluginLibraryInfo extension() { return realExtension(); }

// Brings in the file with the real definition, which replaces the weak one in pipelines.cpp.
namespace polly {
void registerPollyPasses(llvm::PassBuilder &);
}
[[gnu::used]] static auto *const Anchor = polly::registerPollyPasses;
