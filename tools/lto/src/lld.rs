//! `lto` as a linker.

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
    let Argv { count, words } = Argv::new(&args);
    // SAFETY: the words are never freed.
    unsafe { passlink_lld_main(count, words) }
}
