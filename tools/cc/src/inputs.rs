//! Looks into a linker's inputs: a makefile may link bitcode without `-flto`.

use crate::words::{after, has, joined};
use anyhow::Result;
use passlink::bytes::Bytes;
use passlink_engine::native::LateOptions;
use std::{
    ffi::{OsStr, OsString, c_void},
    os::unix::ffi::OsStrExt,
    path::{Path, PathBuf},
};

/// `PasslinkObject`: an object file or a member of an archive.
#[repr(C)]
pub struct Object<'a> {
    pub contents: Bytes<'a>,
    pub is_bitcode: bool,
    pub is_in_archive: bool,
    /// It is in an archive whose index lists no symbol.
    pub is_unlisted: bool,
}
passlink::mirrors!(Object<'static>, PasslinkObject);

type Visitor<'a> = &'a mut dyn FnMut(&Object);

/// Whether clang or rustc has said that this is an LTO link.
pub fn has_lto_options(job: &[OsString]) -> bool {
    job.iter().any(|word| after("-plugin-opt=", word).is_some())
}

/// The first file or library of the link that holds an object of the `wanted` kind.
pub fn find(job: &[OsString], wanted: impl Fn(&Object) -> bool) -> Option<PathBuf> {
    find_in_files(job, |_, object| wanted(object))
}

fn find_in_files(
    job: &[OsString],
    mut wanted: impl FnMut(&Path, &Object) -> bool,
) -> Option<PathBuf> {
    unsafe extern "C" {
        fn passlink_cc_visit_objects(path: Bytes, visitor: *mut c_void);
    }
    files(&passlink_host::expand_response_files(job)).into_iter().find(|file| {
        let mut found = false;
        let mut visitor: Visitor = &mut |object| found = found || wanted(file, object);
        let path = Bytes::new(file.as_os_str().as_bytes());
        // SAFETY: C++ uses the visitor, which lives on this stack, only during the call.
        unsafe { passlink_cc_visit_objects(path, (&raw mut visitor).cast()) };
        found
    })
}

#[unsafe(no_mangle)]
extern "C" fn passlink_cc_see_object(visitor: *mut c_void, object: Object) {
    // SAFETY: this is the pointer that `find` lent, and that call has not returned.
    unsafe { (*visitor.cast::<Visitor>())(&object) }
}

/// Refuses an option that comes too late for a link of native objects.
pub fn check_options(job: &[OsString]) -> Result<()> {
    let mut options = LateOptions::new();
    let see = |file: &Path, object: &Object| {
        options.see(&file.to_string_lossy(), object.contents.get(), object.is_in_archive);
        object.is_bitcode
    };
    if !LateOptions::are_possible() || find_in_files(job, see).is_some() {
        return Ok(());
    }
    options.check()
}

fn files(job: &[OsString]) -> Vec<PathBuf> {
    let folders = values(job, "-L");
    let is_static = ["-static", "-Bstatic"].iter().any(|flag| has(job, flag));
    let archives = values(job, "-l").into_iter().filter_map(|library| {
        let endings = if is_static { &[".a"][..] } else { &[".so", ".a"] };
        let names = match after(":", library) {
            Some(name) => vec![name.to_owned()],
            None => endings
                .iter()
                .map(|end| OsString::from_iter([joined("lib", library), end.into()]))
                .collect(),
        };
        let mut places = folders
            .iter()
            .flat_map(|folder| names.iter().map(move |name| Path::new(folder).join(name)));
        places.find(|file| file.is_file())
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
