//! What passlink's build scripts do. Each `build.rs` is one call into this crate.
//!
//! | crate | call |
//! |---|---|
//! | your own `opt`, `lto`, `reduce` or `passcc` | [`link_tool`] |
//! | your own linker plugin | [`link_linker_plugin`] |
//! | a pass that carries a runtime | [`runtime`] |
//! | a pass with a C++ file | [`cpp`] |
//! | an existing C++ plugin | [`CppPlugin`] |
//! | passlink's own crates | [`Bridge`] |
#![forbid(unsafe_code)]

mod bridge;
mod cargo;
mod cpp_plugin;
mod layouts;
mod link;
mod llvm;
mod runtime;

pub use bridge::Bridge;
pub use cpp_plugin::{CppPlugin, cpp};
pub use llvm::Llvm;
pub use runtime::runtime;

/// Links LLVM and passlink's hooks into this package's executable. Each tool needs a package of
/// its own, because cargo gives all of a package's targets the same link arguments.
pub fn link_tool() {
    cargo::run(|llvm| {
        let needs = link::Needs::inherited();
        needs.publish();
        needs.link_executable(llvm)
    });
}

/// Links LLVM and passlink's hooks into this package's shared library, a linker plugin.
pub fn link_linker_plugin() {
    cargo::run(|llvm| {
        let needs = link::Needs::inherited();
        needs.publish();
        needs.link_shared_library(llvm)
    });
}

/// Links LLVM's shared library into everything that depends on this package.
pub fn link_shared_llvm() {
    cargo::run(|llvm| {
        println!("cargo::rustc-link-search=native={}", llvm.lib.display());
        println!("cargo::rustc-link-lib=dylib=stdc++");
        for library in llvm.ask(&["--link-shared", "--libs"])? {
            println!("cargo::rustc-link-lib=dylib={}", library.trim_start_matches("-l"));
        }
        Ok(())
    });
}
