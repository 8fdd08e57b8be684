//! What passlink's build scripts do. Each `build.rs` is one call into this crate.
//!
//! | crate | call |
//! |---|---|
//! | your own `opt`, `lto`, `reduce` or `passcc` | [`link_tool`] |
//! | a pass that carries a runtime | [`runtime`] |
//! | an existing C++ plugin | [`CppPlugin`] |
//! | passlink's own crates | [`Bridge`] |
#![forbid(unsafe_code)]

mod bridge;
mod cargo;
mod cpp_plugin;
mod link;
mod llvm;
mod runtime;

pub use bridge::Bridge;
pub use cpp_plugin::CppPlugin;
pub use llvm::Llvm;
pub use runtime::runtime;

/// Links LLVM and passlink's hooks into this package's executables.
pub fn link_tool() {
    cargo::run(|llvm| link::Needs::inherited().link_executable(llvm));
}
