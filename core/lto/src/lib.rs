//! The one LTO engine. Linking this crate into a tool is enough: its hooks sit on `llvm::lto::LTO`,
//! so every driver of that class keeps the stages' promise, the helpers and the cache key.

mod backend;
mod cache;
pub mod distributed;
pub mod driver;
mod helpers;
mod inputs;
pub mod linker;
pub mod native;
mod partition;
pub mod records;
mod settings;

pub use cache::key::{build_id, identity};

use passlink_schedule::registry;

/// The symbols for which a linker needs `-u`, to take them from an archive. It needs them before
/// it has read the options that say which plugins act, so these are all the plugins' helpers.
pub fn helper_symbols() -> impl Iterator<Item = &'static str> {
    registry::plugins().flat_map(|plugin| plugin.helpers.iter().copied())
}
