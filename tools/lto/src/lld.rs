//! `lto` as a linker.

use passlink::bytes::Bytes;
use passlink_engine::{
    linker,
    native::{self, LateOptions},
    records,
};
use passlink_host::{Argv, expand_response_files, or_exit};
use passlink_schedule::output;
use std::{
    ffi::{OsString, c_char, c_int},
    mem,
    sync::Mutex,
};

const COMMANDS: &str = "
OTHER COMMANDS:
  lto run FILE... -o OUT    Link bitcode into objects, as llvm-lto2 does
  lto dump-symtab FILE...   Print the symbols of bitcode files
  lto print-guid SYMBOL     Print the number that summaries use for a symbol
  lto distribute JOBFILE    Run a link's ThinLTO backends through GNU parallel
";

unsafe extern "C" {
    fn passlink_lld_main(count: c_int, words: *mut *mut c_char, epilogue: Bytes) -> !;
}

pub fn run(mut args: Vec<OsString>) -> ! {
    // rustc names the flavour when it runs lld itself.
    if args.get(1..3).is_some_and(|pair| pair == ["-flavor", "gnu"]) {
        args.drain(1..3);
    }
    output::set(Some(output::named_in_link(&expand_response_files(&args))));
    linker::enable(linker::Options::of_lld(&args));
    // SAFETY: no other thread runs yet. Each partition would fault in what the last one gave back.
    unsafe { libmimalloc_sys::mi_option_set(libmimalloc_sys::mi_option_purge_delay, -1) };
    let helpers = passlink_engine::helper_symbols();
    args.splice(1..1, helpers.map(|symbol| format!("--undefined={symbol}").into()));
    let Argv { count, words } = Argv::new(&args);
    // SAFETY: the words are never freed.
    unsafe { passlink_lld_main(count, words, Bytes::new(&epilogue(&args))) }
}

/// What follows lld's own `--version` and `--help`, whose first lines build systems read.
fn epilogue(args: &[OsString]) -> String {
    let asks = |spellings: [&str; 2]| args.iter().any(|arg| spellings.iter().any(|it| arg == it));
    if asks(["--help", "-help"]) {
        format!("{COMMANDS}{}", passlink_host::options_help())
    } else if asks(["--version", "-version"]) {
        passlink_host::version() + "\n"
    } else {
        String::new()
    }
}

#[unsafe(no_mangle)]
extern "C" fn passlink_lld_has_linked() {
    or_exit(output::get().map_or(Ok(()), records::write_beside));
}

static LATE_OPTIONS: Mutex<LateOptions> = Mutex::new(LateOptions::new());

#[unsafe(no_mangle)]
extern "C" fn passlink_lld_see_object(name: Bytes, object: Bytes, is_in_archive: bool) {
    LATE_OPTIONS.lock().unwrap().see(
        &String::from_utf8_lossy(name.get()),
        object.get(),
        is_in_archive,
    );
}

#[unsafe(no_mangle)]
extern "C" fn passlink_lld_has_all_inputs() {
    if !linker::has_opened_bitcode() {
        or_exit(mem::take(&mut *LATE_OPTIONS.lock().unwrap()).check());
    }
}

#[unsafe(no_mangle)]
extern "C" fn passlink_lld_is_unseen(object: Bytes) -> bool {
    native::is_unseen(object.get())
}

#[unsafe(no_mangle)]
extern "C" fn passlink_lld_report_unseen(name: Bytes) {
    native::report(&String::from_utf8_lossy(name.get()));
}
