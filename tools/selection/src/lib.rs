//! Names each selected pass crate: one that no code names is not linked.
//!
//! Generated from the crates under passes/ by `cargo xtask codegen`.

pub mod siblings;

#[cfg(feature = "bye")]
use passlink_bye as _;

#[cfg(feature = "call-count")]
use passlink_call_count as _;

#[cfg(feature = "flatten")]
use passlink_flatten as _;

#[cfg(feature = "opcode-count")]
use passlink_opcode_count as _;

#[cfg(feature = "polly")]
use passlink_polly as _;

#[cfg(feature = "specialize")]
use passlink_specialize as _;

#[cfg(feature = "split-gep")]
use passlink_split_gep as _;

#[cfg(feature = "watermark")]
use passlink_watermark as _;
