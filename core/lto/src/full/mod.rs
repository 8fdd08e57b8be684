//! Full LTO on all cores, with a cache. docs/full-lto.md describes what users see.
//!
//! The merged module goes through LLVM's pipeline up to a cut ([`route`]). Then it is taken apart
//! ([`plan`]), and each partition's bitcode is both its cache key and all that its thread gets to
//! see: so neither the cache nor the number of threads can change an object.

mod assembly;
mod backend;
mod cache;
mod clusters;
mod link;
mod module;
mod names;
mod plan;
mod route;
mod session;
mod switch;
mod workers;

pub(crate) use backend::backend;
pub(crate) use switch::llvm_arguments;
pub use switch::{Options, enable};
