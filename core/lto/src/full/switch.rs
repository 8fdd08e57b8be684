//! How a linker turns on what passlink adds to full LTO.

use std::sync::OnceLock;

/// What a linker's own options say about full LTO.
#[derive(Default)]
pub struct Options {
    /// The user has named a number of partitions, and so gets LLVM's own backend.
    pub partitions_given: bool,
    /// LLVM's pruning policy, for the folder in `PASSLINK_CACHE_DIR`. Empty for the default one.
    pub cache_policy: String,
}

static OPTIONS: OnceLock<Options> = OnceLock::new();

/// Turns on partitions, the cache for full LTO, and `PASSLINK_CACHE_DIR`. Call it before the link.
///
/// The linker must ask `getMaxTasks` before it runs, and skip the tasks that give no object. The
/// threads are those of its ThinLTO backend.
pub fn enable(options: Options) {
    OPTIONS.get_or_init(|| options);
}
