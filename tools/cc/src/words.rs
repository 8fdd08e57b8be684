//! Command lines, as Rust and as C++ hold them.

use passlink_host::Argv;
use std::{
    ffi::{CStr, OsStr, OsString, c_char},
    os::unix::ffi::OsStrExt,
    slice,
};

#[repr(C)]
#[derive(Clone, Copy)]
pub struct Words {
    data: *const *const c_char,
    size: usize,
}
passlink::mirrors!(Words, PasslinkWords);

impl Words {
    /// A copy that is never freed: the driver keeps pointers into it.
    pub fn leak(words: &[OsString]) -> Self {
        Self { data: Argv::new(words).words.cast_const().cast(), size: words.len() }
    }

    pub fn to_vec(self) -> Vec<OsString> {
        // SAFETY: the words are leaked ones, or C++ lends them for the call that received them.
        unsafe {
            let words = slice::from_raw_parts(self.data, self.size).iter();
            words.map(|&word| OsStr::from_bytes(CStr::from_ptr(word).to_bytes()).into()).collect()
        }
    }
}

/// What follows `prefix` in `word`.
pub fn after<'a>(prefix: &str, word: &'a OsStr) -> Option<&'a OsStr> {
    word.as_bytes().strip_prefix(prefix.as_bytes()).map(OsStr::from_bytes)
}

pub fn joined(prefix: &str, rest: impl AsRef<OsStr>) -> OsString {
    OsString::from_iter([prefix.as_ref(), rest.as_ref()])
}

pub fn has(words: &[OsString], wanted: &str) -> bool {
    words.iter().any(|word| word == wanted)
}
