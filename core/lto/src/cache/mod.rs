//! The one cache, for ThinLTO's modules, for whole links and for the partitions of full LTO.
//!
//! A [`key`] covers what is known before a job: the tool, its settings and the job's IR. An entry
//! also lists the [`inputs`] that were read while it was made, and counts only while they are the
//! same. A job that prints or writes anything is not stored.

mod inputs;
pub mod key;
mod store;

use crate::linker;
use anyhow::Result;
use key::{Key, Salt};
use passlink::bytes::Bytes;
use passlink_host::{observe, or_exit};
use passlink_schedule::{output, partitions, report, runtime, selection};
use std::{
    env,
    ffi::{OsStr, c_void},
    os::unix::ffi::OsStrExt,
    sync::{
        OnceLock,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
};
use store::Store;

const VARIABLE: &str = "PASSLINK_CACHE_DIR";

struct Cache {
    store: Store,
    salt: Salt,
}

static CACHE: OnceLock<Cache> = OnceLock::new();
/// The misses and the hits, for the report.
static THIN_MODULES: [AtomicUsize; 2] = [const { AtomicUsize::new(0) }; 2];

/// `PasslinkMiss`: an entry that the cache lacks, whose job is about to start.
#[repr(C)]
#[derive(Default)]
pub struct Miss {
    key: Key,
    effects: usize,
    is_wanted: bool,
}
passlink::mirrors!(Miss, PasslinkMiss);

/// The result of `job` on `input`.
pub fn find(job: &str, input: &[u8]) -> Result<Vec<u8>, Miss> {
    let cache = CACHE.get().ok_or_else(Miss::default)?;
    let key = cache.salt.key(job, input);
    let entry = observe::exempt(|| cache.store.get(&key).and_then(inputs::detach));
    entry.ok_or(Miss { key, effects: observe::effects(), is_wanted: true })
}

impl Miss {
    pub fn fill(&self, result: &[u8]) {
        let Some(cache) = CACHE.get().filter(|_| self.is_wanted && !output::is_told()) else {
            return;
        };
        observe::exempt(|| {
            if let Some(inputs) = inputs::list().filter(|_| observe::effects() == self.effects) {
                cache.store.put(&self.key, &[result, &inputs]);
            }
        });
    }
}

/// Whether a plugin says that a hit would skip what it prints or writes.
fn plugins_print() -> bool {
    selection::active_plugins().any(|plugin| (plugin.prints)())
}

#[repr(C)]
#[derive(Default)]
struct Chosen<'a> {
    is_open: bool,
    is_ours_to_prune: bool,
    folder: Bytes<'a>,
    policy: Bytes<'a>,
}
passlink::mirrors!(Chosen<'static>, PasslinkCache);

#[unsafe(no_mangle)]
extern "C" fn passlink_cache_open(given: Bytes) -> Chosen {
    let (folder, policy) = match (given.get(), linker::options(), env::var_os(VARIABLE)) {
        ([], Some(options), Some(named)) => (named.leak().as_bytes(), Some(&options.cache_policy)),
        (given, ..) => (given, None),
    };
    if folder.is_empty() || partitions::FOLDER.get().is_some() {
        return Chosen::default();
    }
    let store = Store::new(OsStr::from_bytes(folder).into());
    CACHE.get_or_init(|| Cache { store, salt: or_exit(Salt::new()) });
    Chosen {
        is_open: true,
        is_ours_to_prune: policy.is_some(),
        folder: Bytes::new(folder),
        policy: policy.map(Bytes::new).unwrap_or_default(),
    }
}

/// `PasslinkJob`.
#[repr(C)]
#[derive(Clone, Copy, PartialEq)]
#[expect(dead_code, reason = "C++ makes these")]
enum Job {
    WholeLink,
    ThinModule,
    FirstThinModule,
}

#[unsafe(no_mangle)]
extern "C" fn passlink_cache_find(
    job: Job,
    input: Bytes,
    miss: &mut Miss,
    serve: extern "C" fn(*mut c_void, Bytes),
    context: *mut c_void,
) {
    let name = match job {
        _ if plugins_print() => return,
        Job::WholeLink if linker::may_split() => "link, perhaps in partitions",
        Job::WholeLink => "link",
        Job::FirstThinModule if runtime::missing().next().is_some() => "module with the runtimes",
        _ => "module",
    };
    let found = find(name, input.get());
    if job != Job::WholeLink {
        THIN_MODULES[usize::from(found.is_ok())].fetch_add(1, Relaxed);
    }
    match found {
        Ok(object) => {
            report::note_cache_hit();
            if job == Job::WholeLink && report::is_wanted() {
                report::note(
                    "full LTO: nothing has changed; the object comes from the cache".into(),
                );
            }
            serve(context, Bytes::new(&object));
        }
        Err(found) => *miss = found,
    }
}

#[unsafe(no_mangle)]
extern "C" fn passlink_cache_fill(miss: &Miss, object: Bytes) {
    miss.fill(object.get());
}

#[unsafe(no_mangle)]
extern "C" fn passlink_cache_close() {
    let [misses, hits] = THIN_MODULES.each_ref().map(|count| count.load(Relaxed));
    if misses + hits > 0 && report::is_wanted() {
        report::note(format!("ThinLTO: {} modules, {hits} from the cache", misses + hits));
    }
}
