//! LLVM's own `opt`.

use crate::{Argv, expand_response_files, outputs};
use passlink_schedule::output;
use std::{
    ffi::{OsString, c_char, c_int},
    sync::atomic::Ordering,
};

/// Runs `opt` with these arguments, the program's name first, and returns its exit status. LLVM
/// shuts down at the end, so a process can do this once.
// Inline, so that only a caller refers to `opt`: a release build merges this file with others, and
// clang cannot start beside `opt`, which registers one of its options too.
#[inline]
pub fn run(args: &[OsString]) -> i32 {
    unsafe extern "C" {
        fn passlink_opt_main(count: c_int, words: *mut *mut c_char) -> c_int;
    }
    outputs::NAME_UNOPENED.store(true, Ordering::Relaxed);
    output::set(output::named_in(&expand_response_files(args)));
    let Argv { count, words } = Argv::new(args);
    // SAFETY: the words are never freed.
    unsafe { passlink_opt_main(count, words) }
}
