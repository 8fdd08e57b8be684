// Declares a hook on one of LLVM's functions. core/build finds it and passes --wrap to the linker.
#pragma once

/// Declares realNAME, which is LLVM's function, and begins the definition of what replaces it.
/// A method takes its object as the first parameter.
#define PASSLINK_WRAP(Result, Name, Symbol, ...)                                                   \
  Result real##Name(__VA_ARGS__) asm("__real_" Symbol);                                            \
  Result wrap##Name(__VA_ARGS__) asm("__wrap_" Symbol);                                            \
  Result wrap##Name(__VA_ARGS__)
