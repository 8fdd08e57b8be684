//! Plugins that are written in C++.

use crate::bytes::Bytes;
use std::ffi::{c_char, c_void};

/// Describes the C++ plugin that this crate's build script compiled with
/// `passlink_build::CppPlugin`, or, with `extension = "Polly"`, one that is part of LLVM's build.
#[macro_export]
macro_rules! cpp_plugin {
    ($name:literal) => {
        $crate::cpp_plugin!(@entry $name, env!("PASSLINK_CPP_ENTRY"))
    };
    ($name:literal, extension = $extension:literal) => {
        $crate::cpp_plugin!(@entry $name, concat!("passlink_extension_", $extension))
    };
    (@entry $name:literal, $symbol:expr) => {{
        unsafe extern "C" {
            #[link_name = $symbol]
            safe fn entry() -> $crate::internal::CppPluginInfo;
        }
        $crate::plugin!($name).cpp(entry)
    }};
}

/// `llvm::PassPluginLibraryInfo`. Only C++ reads it.
#[doc(hidden)]
#[repr(C)]
pub struct CppPluginInfo {
    api_version: u32,
    name: *const c_char,
    version: *const c_char,
    register_callbacks: *const c_void,
    pre_codegen: *const c_void,
}
crate::mirrors!(CppPluginInfo, PasslinkPluginInfo);

#[doc(hidden)]
pub type CppEntry = extern "C" fn() -> CppPluginInfo;

/// The value of a boolean option of LLVM or of a C++ plugin; false if there is none of that name.
pub fn llvm_flag(name: &str) -> bool {
    unsafe extern "C" {
        safe fn passlink_llvm_flag(name: Bytes) -> bool;
    }
    passlink_llvm_flag(Bytes::new(name))
}
