//! Places in the source code.

use crate::{Value, bytes::Bytes, ffi};
use std::{
    ffi::OsStr,
    fmt,
    os::unix::ffi::OsStrExt,
    path::{Path, PathBuf},
};

/// A place in the source code. It prints as `FILE:LINE`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Source {
    /// The file as the compiler was told it, which may be relative to `directory`.
    pub file: PathBuf,
    /// The folder that the compiler ran in.
    pub directory: PathBuf,
    /// It is 0 for code that stands for no single line.
    pub line: u32,
    /// It is 0 if it is not known.
    pub column: u32,
    /// The function's name in the source, without its scope and parameters.
    pub function: String,
    /// The call that this code was inlined at, which may have been inlined itself.
    pub inlined_at: Option<Box<Source>>,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct RawSource<'ir> {
    directory: Bytes<'ir>,
    file: Bytes<'ir>,
    function: Bytes<'ir>,
    line: u32,
    column: u32,
}
crate::mirrors!(RawSource<'static>, PasslinkSource);

impl Source {
    pub(crate) fn of(value: Value) -> Option<Self> {
        let path = |bytes: Bytes| Path::new(OsStr::from_bytes(bytes.get())).into();
        let chain = ffi::list(|all| ffi::passlink_sources(value, all));
        chain.into_iter().rfold(None, |outer, raw| {
            Some(Self {
                file: path(raw.file),
                directory: path(raw.directory),
                line: raw.line,
                column: raw.column,
                function: String::from_utf8_lossy(raw.function.get()).into_owned(),
                inlined_at: outer.map(Box::new),
            })
        })
    }
}

impl fmt::Display for Source {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}:{}", self.file.display(), self.line)
    }
}
