//! What can be told about the program that has loaded the plugin.

use anyhow::{Result, bail, ensure};
use passlink_schedule::options::words;
use std::{
    env,
    ffi::{CStr, OsStr, OsString, c_uint, c_void},
    fs, mem,
    os::unix::ffi::OsStrExt,
    path::Path,
    ptr,
    sync::LazyLock,
};

const BUILT_FOR: &str = env!("PASSLINK_LLVM_VERSION");

/// The host's function, never that of a library that came with the plugin.
fn function(name: &CStr) -> *mut c_void {
    // SAFETY: both calls only look something up, and the program is never unloaded.
    unsafe { libc::dlsym(libc::dlopen(ptr::null(), libc::RTLD_LAZY), name.as_ptr()) }
}

/// The version of the first LLVM in the process, which is the host's.
fn version() -> Option<String> {
    let file = |address: *mut c_void| {
        // SAFETY: all zeros are a valid `Dl_info`, and the loader only fills it in.
        unsafe {
            let mut info: libc::Dl_info = mem::zeroed();
            libc::dladdr(address, &mut info);
            info.dli_fbase
        }
    };
    // An LLVM before 16 has only the second, and the first would then be our library's.
    let (ask, oldest) = (function(c"LLVMGetVersion"), function(c"LLVMContextCreate"));
    (!ask.is_null() && file(ask) == file(oldest)).then(|| {
        type Ask = extern "C" fn(&mut c_uint, &mut c_uint, &mut c_uint);
        let [mut major, mut minor, mut patch] = [0; 3];
        // SAFETY: this is the function's type in every LLVM that has it.
        unsafe { mem::transmute::<*mut c_void, Ask>(ask)(&mut major, &mut minor, &mut patch) };
        format!("{major}.{minor}.{patch}")
    })
}

/// Refuses a host in which the plugin would corrupt memory or run each pass twice.
pub fn check(library: &Path) -> Result<()> {
    let (library, version) = (library.display(), version());
    ensure!(
        version.as_deref() == Some(BUILT_FOR),
        "{library} is built for LLVM {BUILT_FOR}, but this program has {}",
        version.map_or("an LLVM before 16".into(), |version| format!("LLVM {version}"))
    );
    ensure!(
        function(c"passlink_pipeline_begin").is_null(),
        "{library} is for stock LLVM tools; this one has its plugins built in"
    );
    Ok(())
}

pub fn name() -> String {
    let program = env::current_exe().unwrap_or_default();
    program.file_name().unwrap_or_default().to_string_lossy().into()
}

/// With the words of response files.
pub fn arguments() -> &'static [OsString] {
    static ARGUMENTS: LazyLock<Vec<OsString>> = LazyLock::new(|| {
        let in_file = |word: &OsStr| {
            let file = OsStr::from_bytes(word.as_bytes().strip_prefix(b"@")?);
            words::split_edited(&fs::read(file).ok()?).ok()
        };
        env::args_os().flat_map(|word| in_file(&word).unwrap_or(vec![word])).collect()
    });
    &ARGUMENTS
}

/// The value of the last argument with one of these names, behind `=` or in the next word.
fn value(names: &[&str]) -> Option<String> {
    let value_at = |(index, word): (usize, &'static OsString)| {
        let (name, value) = words::option(word)?;
        let next = || arguments().get(index + 1).map(OsString::as_os_str);
        value.or_else(next).filter(|_| names.contains(&&*name))
    };
    arguments().iter().enumerate().rev().find_map(value_at).map(|it| it.to_string_lossy().into())
}

/// The pipeline, if it is given as text.
pub fn pipeline() -> Option<String> {
    value(&["passes", "p", "lto-newpm-passes", "opt-pipeline"])
}

/// Whether each pipeline of this run is the last that its module gets.
pub fn is_linking() -> bool {
    ["lld", "ld.lld", "llvm-lto2"].iter().any(|linker| name().starts_with(linker))
}

pub fn has_partitions() -> bool {
    arguments().iter().any(|word| word.to_string_lossy().contains("lto-partitions"))
}

/// Refuses a secret on a command line that the host is to put into its output, even if no pass runs.
pub fn check_secrets() -> Result<()> {
    const RECORDING: [&str; 6] = [
        "frecord-",
        "grecord-",
        "record-command-line",
        "dwarf-debug-flags",
        "fembed-bitcode",
        "gcodeview",
    ];
    let mut flags = arguments().iter().filter_map(|word| words::option(word));
    let flag = flags.find(|(name, value)| {
        RECORDING.iter().any(|start| name.starts_with(start)) && value.is_none_or(|it| it != "off")
    });
    // For Windows and its kin, debug info holds the command line by default.
    let is_foreign = value(&["target", "triple"])
        .is_some_and(|target| !target.contains("linux") || target.contains("windows"))
        || value(&["driver-mode"]).is_some_and(|mode| mode == "cl");
    let flag = flag.map(|(name, _)| name).or(is_foreign.then_some("target".into()));
    match flag.zip(arguments().iter().find_map(|word| words::secret_in(word.as_bytes()))) {
        Some((flag, secret)) => bail!(
            "-{flag} would put the secret -{secret} into the output; set that in PASSLINK_OPTIONS"
        ),
        None => Ok(()),
    }
}

pub fn is_distributed_backend() -> bool {
    value(&["fthinlto-index"]).is_some()
}

pub fn has_cache() -> bool {
    let is_plugin_option =
        |word: &OsString| word.to_string_lossy().contains("plugin-opt=cache-dir");
    value(&["thinlto-cache-dir", "cache-dir"]).is_some() || arguments().iter().any(is_plugin_option)
}
