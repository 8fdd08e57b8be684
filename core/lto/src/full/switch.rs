//! How a linker turns on what passlink adds to full LTO.

use super::workers;
use passlink_host::expand_response_files;
use passlink_schedule::options::belongs_to_plugins;
use std::{ffi::OsString, sync::OnceLock};

/// What a linker's own options say about full LTO.
#[derive(Default)]
pub struct Options {
    /// The user has named a number of partitions, and so gets LLVM's own backend.
    pub partitions_given: bool,
    /// LLVM's pruning policy, for the folder in `PASSLINK_CACHE_DIR`. Empty for the default one.
    pub cache_policy: String,
    /// The options that LLVM has parsed, unless they are in its `Config`. Cache keys cover them.
    pub llvm_arguments: Vec<OsString>,
}

impl Options {
    /// From lld's command line: lld does not tell LLVM whether its 1 partition was asked for.
    pub fn of_lld(args: &[OsString]) -> Self {
        let args = expand_response_files(args);
        let mut words = args.iter().filter_map(|arg| arg.to_str());
        let mut options = Self::default();
        while let Some(word) = words.next() {
            let Some(flag) = word.strip_prefix("--").or(word.strip_prefix('-')) else { continue };
            let flag = match flag {
                "plugin-opt" => words.next().unwrap_or_default(),
                _ => flag.strip_prefix("plugin-opt=").unwrap_or(flag),
            };
            options.partitions_given |= flag.starts_with("lto-partitions=");
            let policy = match flag {
                "thinlto-cache-policy" => words.next(),
                _ => flag.strip_prefix("thinlto-cache-policy="),
            };
            options.cache_policy = policy.map_or(options.cache_policy, String::from);
        }
        options
    }
}

static OPTIONS: OnceLock<Options> = OnceLock::new();

/// Turns on partitions, the cache for full LTO, and `PASSLINK_CACHE_DIR`. Call it before the link.
///
/// The linker must ask `getMaxTasks` before it runs, and skip the tasks that give no object. The
/// threads are those of its ThinLTO backend.
pub fn enable(options: Options) {
    OPTIONS.get_or_init(|| options);
    workers::find_jobserver();
}

/// [`Options::llvm_arguments`] without the plugins' options, which count only for active plugins.
pub(crate) fn llvm_arguments() -> Vec<OsString> {
    let given = options().map_or(&[][..], |options| &options.llvm_arguments);
    let mut words = expand_response_files(given);
    words.retain(|word| {
        let word = word.to_string_lossy();
        !belongs_to_plugins(word.trim_start_matches('-').split('=').next().unwrap_or_default())
    });
    words
}

pub(super) fn options() -> Option<&'static Options> {
    OPTIONS.get()
}
