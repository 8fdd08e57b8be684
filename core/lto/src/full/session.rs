//! The start of a link: whether it is ours, which cache it has, and whether that holds all of it.

use super::{
    cache::{Cache, Key},
    link,
    plan::MOST_PARTITIONS,
    switch,
};
use crate::{
    build_id,
    cache_key::{add, add_file},
    identity,
};
use anyhow::Result;
use passlink::bytes::Bytes;
use passlink_host::or_exit;
use passlink_schedule::{options, report, runtime, selection, span::PARTITION_SIZE};
use sha2::{Digest, Sha256};
use std::{
    env,
    ffi::{OsStr, OsString},
    mem::MaybeUninit,
    os::unix::ffi::{OsStrExt, OsStringExt},
    path::Path,
    sync::OnceLock,
};

const CACHE_VARIABLE: &str = "PASSLINK_CACHE_DIR";

/// LLVM's options with one of these in their names show, count or write out what happens to the one
/// module, or need all of it in the code generator. With them, the link is LLVM's own.
const WHOLE_MODULE_OPTIONS: [&str; 20] = [
    "bisect",
    "codegen-data",
    "debug-counter",
    "debug-pass",
    "dump",
    "embed-bitcode",
    "ipra",
    "opt-disable",
    "outliner",
    "print",
    "relocation-model",
    "remarks",
    "report",
    "start-",
    "stats",
    "stop-",
    "time-passes",
    "verify",
    "view-",
    "dot-",
];

pub struct Session {
    pub may_split: bool,
    pub cache: Option<Cache>,
    /// The key for the list of all of the link's objects, if a hit may skip all of the link.
    pub link_key: Option<Key>,
}

static SESSION: OnceLock<Session> = OnceLock::new();

/// `None` if the link is LLVM's own.
pub fn current() -> Option<&'static Session> {
    SESSION.get()
}

/// The linker's options, unless the link is to be left alone.
fn options() -> Option<&'static switch::Options> {
    let wants_whole = |name: &Vec<u8>| {
        let name = String::from_utf8_lossy(name);
        !options::belongs_to_plugins(&name)
            && WHOLE_MODULE_OPTIONS.iter().any(|it| name.contains(it))
    };
    switch::options()
        .filter(|_| !link::facts().observed && !link::given_options().iter().any(wants_whole))
}

#[unsafe(no_mangle)]
extern "C" fn passlink_full_plan(more_tasks: &mut u32) -> bool {
    let Some(options) = options() else { return false };
    *more_tasks = if options.partitions_given { 0 } else { MOST_PARTITIONS as u32 - 1 };
    true
}

#[unsafe(no_mangle)]
extern "C" fn passlink_full_default_cache(
    folder: &mut MaybeUninit<Bytes<'static>>,
    policy: &mut MaybeUninit<Bytes<'static>>,
) -> bool {
    let named = env::var_os(CACHE_VARIABLE).filter(|path| !path.is_empty());
    let Some((path, options)) = named.and_then(|path| Some((path, options()?))) else {
        return false;
    };
    folder.write(Bytes::new(path.leak().as_bytes()));
    policy.write(Bytes::new(&options.cache_policy));
    true
}

#[unsafe(no_mangle)]
extern "C" fn passlink_full_begin(folder: Bytes, inputs: Bytes) -> bool {
    let session = SESSION.get_or_init(|| or_exit(Session::new(folder.get(), inputs.get())));
    let Some(objects) = session.cached_objects() else { return false };
    note(format!("nothing has changed; all {} objects come from the cache", objects.len()));
    or_exit(link::emit(objects));
    true
}

pub fn note(text: String) {
    if report::is_wanted() {
        report::note(format!("full LTO: {text}"));
    }
}

impl Session {
    fn new(folder: &[u8], inputs: &[u8]) -> Result<Self> {
        let may_split = switch::options().is_some_and(|options| !options.partitions_given);
        let cache = match folder {
            [] => None,
            _ => Some(Cache::new(OsStr::from_bytes(folder).into(), salt()?)),
        };
        // A hit would skip what a plugin prints or writes. A loaded one does not say if it does, and
        // a custom pipeline may name any pass.
        let facts = link::facts();
        let is_silent = !facts.loads_plugins
            && !facts.custom_pipeline
            && !selection::active_plugins().any(|plugin| (plugin.prints)());
        let job = format!("link {may_split} {:?}", PARTITION_SIZE.get());
        let usable = cache.as_ref().filter(|_| is_silent && !inputs.is_empty());
        Ok(Self { may_split, link_key: usable.map(|cache| cache.key(&job, inputs)), cache })
    }

    fn cached_objects(&self) -> Option<Vec<Vec<u8>>> {
        let cache = self.cache.as_ref()?;
        let list = cache.get(self.link_key.as_ref()?)?;
        list.as_chunks().0.iter().map(|key| cache.get(key)).collect()
    }
}

/// All but the IR that an object depends on.
fn salt() -> Result<Sha256> {
    let mut digest = Sha256::new();
    add(&mut digest, build_id()?);
    add(&mut digest, identity()?.unwrap_or_default().as_bytes());
    add(&mut digest, &link::settings());
    runtime::missing().for_each(|plugin| add(&mut digest, plugin.name.as_bytes()));
    let given = options::given().into_iter().filter(|it| !options::belongs_to_plugins(&it.name));
    let others = given.map(|it| it.word()).chain(switch::llvm_arguments());
    for word in link::llvm_arguments().into_iter().chain(others.map(OsString::into_vec)) {
        add(&mut digest, &word);
        // LLVM does not say which of its options name files.
        let value =
            word.strip_prefix(b"-").and_then(|rest| rest.splitn(2, |&byte| byte == b'=').nth(1));
        let path = Path::new(OsStr::from_bytes(value.unwrap_or(&word)));
        if path.is_file() {
            add_file(&mut digest, path)?;
        }
    }
    Ok(digest)
}
