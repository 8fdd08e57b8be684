// Loads a plugin, and claims to be an LLVM of another patch level.
#include <dlfcn.h>

void LLVMGetVersion(unsigned *major, unsigned *minor, unsigned *patch) {
  *major = 22, *minor = 1, *patch = 999;
}

void LLVMContextCreate(void) {}

typedef struct {
  void *fields[5];
} Info;

int main(int count, char **words) {
  Info (*entry)(void) = dlsym(dlopen(words[1], RTLD_LAZY | RTLD_GLOBAL), "llvmGetPassPluginInfo");
  entry();
}
