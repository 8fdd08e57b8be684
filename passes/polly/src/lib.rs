//! The real Polly, from LLVM's own libraries, with its own options.
#![forbid(unsafe_code)]
use passlink::{cpp_plugin, llvm_flag, prelude::*};

inventory::submit! {
    cpp_plugin!("polly", extension = "Polly").option_prefix("polly").acts_when(|| llvm_flag("polly"))
}
