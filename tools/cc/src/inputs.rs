//! Looks for bitcode among a linker's inputs, since a makefile may link without `-flto`.

use crate::words::{after, joined};
use passlink::bytes::Bytes;
use std::{
    ffi::{OsStr, OsString, c_void},
    os::unix::ffi::OsStrExt,
    path::{Path, PathBuf},
};

type Visitor<'a> = &'a mut dyn FnMut(&[u8]);

/// Whether clang or rustc has said that this is an LTO link.
pub fn has_lto_options(job: &[OsString]) -> bool {
    job.iter().any(|word| after("-plugin-opt=", word).is_some())
}

/// The first file or library of the link that holds bitcode of the `wanted` kind.
pub fn find_bitcode(job: &[OsString], wanted: impl Fn(&[u8]) -> bool) -> Option<PathBuf> {
    unsafe extern "C" {
        fn passlink_cc_visit_bitcode(path: Bytes, visitor: *mut c_void);
    }
    files(&passlink_host::expand_response_files(job)).into_iter().find(|file| {
        let mut found = false;
        let mut visitor: Visitor = &mut |bitcode| found = found || wanted(bitcode);
        let path = Bytes::new(file.as_os_str().as_bytes());
        // SAFETY: C++ uses the visitor, which lives on this stack, only during the call.
        unsafe { passlink_cc_visit_bitcode(path, (&raw mut visitor).cast()) };
        found
    })
}

#[unsafe(no_mangle)]
extern "C" fn passlink_cc_see_bitcode(visitor: *mut c_void, contents: Bytes) {
    // SAFETY: this is the pointer that `find_bitcode` lent, and that call has not returned.
    unsafe { (*visitor.cast::<Visitor>())(contents.get()) }
}

fn files(job: &[OsString]) -> Vec<PathBuf> {
    let folders = values(job, "-L");
    let archives = values(job, "-l").into_iter().filter_map(|library| {
        let name = after(":", library).map_or_else(
            || OsString::from_iter([joined("lib", library), ".a".into()]),
            OsString::from,
        );
        folders.iter().map(|folder| Path::new(folder).join(&name)).find(|file| file.is_file())
    });
    let named = job.windows(2).filter(|pair| pair[0] != "-o").map(|pair| PathBuf::from(&pair[1]));
    named.filter(|file| file.is_file()).chain(archives).collect()
}

/// The values of a one-letter option, joined to it or not.
fn values<'a>(job: &'a [OsString], flag: &str) -> Vec<&'a OsStr> {
    let value = |(index, word): (usize, &'a OsString)| match after(flag, word)? {
        rest if rest.is_empty() => job.get(index + 1).map(OsString::as_os_str),
        rest => Some(rest),
    };
    job.iter().enumerate().filter_map(value).collect()
}
