//! `lto` as a linker.

use passlink::bytes::Bytes;
use passlink_engine::native;
use passlink_host::Argv;
use std::ffi::{OsString, c_char, c_int};

unsafe extern "C" {
    fn passlink_lld_main(count: c_int, words: *mut *mut c_char) -> !;
}

pub fn run(mut args: Vec<OsString>) -> ! {
    // rustc names the flavour when it runs lld itself.
    if args.get(1..3).is_some_and(|pair| pair == ["-flavor", "gnu"]) {
        args.drain(1..3);
    }
    let helpers = passlink_engine::helper_symbols();
    args.splice(1..1, helpers.map(|symbol| format!("--undefined={symbol}").into()));
    let Argv { count, words } = Argv::new(&args);
    // SAFETY: the words are never freed.
    unsafe { passlink_lld_main(count, words) }
}

#[unsafe(no_mangle)]
extern "C" fn passlink_lld_is_unseen(object: Bytes) -> bool {
    native::is_unseen(object.get())
}

#[unsafe(no_mangle)]
extern "C" fn passlink_lld_report_unseen(name: Bytes) {
    native::report(&String::from_utf8_lossy(name.get()));
}
