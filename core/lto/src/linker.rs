//! How a linker turns on what passlink adds to full LTO.

use crate::helpers;
use jobserver::Client;
use passlink_host::expand_response_files;
use std::{ffi::OsString, sync::OnceLock};

/// What a linker's own options say about full LTO.
#[derive(Default)]
pub struct Options {
    /// The user has named a number of partitions, and so gets LLVM's own backend.
    pub partitions_given: bool,
    /// LLVM's pruning policy, for the folder in `PASSLINK_CACHE_DIR`. Empty for the default one.
    pub cache_policy: String,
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
            if flag.starts_with("thinlto-index-only") {
                helpers::expect_only_indexes();
            }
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

/// Turns on partitions and `PASSLINK_CACHE_DIR`. Call it before the link, whose threads are those of
/// its ThinLTO backend.
pub fn enable(options: Options) {
    OPTIONS.get_or_init(|| options);
    jobserver();
}

pub fn has_opened_bitcode() -> bool {
    unsafe extern "C" {
        safe fn passlink_lto_has_opened_bitcode() -> bool;
    }
    passlink_lto_has_opened_bitcode()
}

pub(crate) fn options() -> Option<&'static Options> {
    OPTIONS.get()
}

pub(crate) fn may_split() -> bool {
    options().is_some_and(|options| !options.partitions_given)
}

/// The first call must come before the process opens pipes of its own.
pub(crate) fn jobserver() -> Option<Client> {
    static JOBSERVER: OnceLock<Option<Client>> = OnceLock::new();
    // SAFETY: the descriptors that make names are checked to be pipes, and nobody else here owns
    // inherited pipes.
    JOBSERVER.get_or_init(|| unsafe { Client::from_env_ext(true) }.client.ok()).clone()
}
