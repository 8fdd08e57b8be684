//! Takes the linker's bitcode files, and tells it their symbols.

use crate::api::{self, Handle, Kind, Linker};
use anyhow::{Context, Result};
use passlink_engine::{
    driver::{self, Input, NotBitcode, Symbol, Visibility},
    native,
};
use std::{
    ffi::{CStr, OsStr},
    os::{fd::BorrowedFd, unix::ffi::OsStrExt},
    path::Path,
};

pub struct Claimed {
    pub input: Input,
    pub handle: Handle,
    /// One for each of the input's.
    pub symbols: &'static mut [api::Symbol],
}

/// Returns `None` for a file that the linker must read itself.
pub fn claim(
    linker: &Linker,
    file: &api::File,
    suffixes: (&[u8], &[u8]),
) -> Result<Option<Claimed>> {
    // SAFETY: the linker owns the name and keeps the file open until this hook returns.
    let (path, descriptor) =
        unsafe { (CStr::from_ptr(file.name).to_bytes(), BorrowedFd::borrow_raw(file.descriptor)) };
    let shown = match file.offset {
        0 => String::from_utf8_lossy(path).into_owned(),
        offset => format!("{}(at {offset})", String::from_utf8_lossy(path)),
    };
    let claim = || -> Result<_> {
        let contents = driver::map(descriptor, file.offset as u64, file.size as u64)?;
        let name =
            path.strip_suffix(suffixes.0).map_or(path.into(), |it| [it, suffixes.1].concat());
        let mut input = match Input::open(name.leak(), contents) {
            Err(error) if error.is::<NotBitcode>() => {
                if is_object(contents) && native::is_unseen(contents) {
                    native::report(&shown);
                }
                return Ok(None);
            }
            opened => opened?,
        };
        if file.offset != 0 {
            input = Input::open(member_name(&input, file).leak(), contents)?;
        }
        let symbols = input.symbols().map(describe).collect::<Vec<_>>().leak();
        linker.add_symbols(file.handle, symbols)?;
        Ok(Some(Claimed { input, handle: file.handle, symbols }))
    };
    claim().with_context(|| shown.clone())
}

/// As opposed to a shared library, a script or an archive.
fn is_object(contents: &[u8]) -> bool {
    contents.starts_with(b"\x7fELF") && matches!(contents.get(16..18), Some([1, 0] | [0, 1]))
}

/// A linker gives only the archive's name, and each module needs one of its own.
fn member_name(input: &Input, file: &api::File) -> Vec<u8> {
    let source = Path::new(OsStr::from_bytes(input.facts().source.get()));
    let source = source.file_name().unwrap_or_default().as_bytes();
    [input.name(), format!(".llvm.{}.", file.offset).as_bytes(), source].concat()
}

fn describe(symbol: Symbol) -> api::Symbol {
    let kind = match symbol {
        Symbol { undefined: true, weak: true, .. } => Kind::WeakUndefined,
        Symbol { undefined: true, .. } => Kind::Undefined,
        Symbol { common: true, .. } => Kind::Common,
        Symbol { weak: true, .. } => Kind::WeakDefined,
        _ => Kind::Defined,
    };
    let visibility = match symbol.visibility() {
        Visibility::Default => api::Visibility::Default,
        Visibility::Hidden => api::Visibility::Hidden,
        Visibility::Protected => api::Visibility::Protected,
    };
    api::Symbol::new(symbol.name.get(), kind, visibility, symbol.common_size)
        .in_comdat(symbol.group())
}
