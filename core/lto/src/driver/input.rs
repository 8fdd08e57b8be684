//! A bitcode file and its symbols.

use super::Words;
use anyhow::{Error, Result};
use passlink::bytes::{Buffer, BufferRef, Bytes};
use std::{
    ffi::c_void,
    fmt,
    mem::ManuallyDrop,
    os::fd::{AsRawFd, BorrowedFd, RawFd},
    ptr,
};

unsafe extern "C" {
    fn passlink_driver_map(file: RawFd, offset: u64, size: u64, error: BufferRef)
    -> Bytes<'static>;
    safe fn passlink_driver_open(
        name: Bytes<'static>,
        contents: Bytes<'static>,
        facts: &mut Facts,
        foreign: &mut bool,
        error: BufferRef,
    ) -> *mut c_void;
    fn passlink_driver_symbol<'a>(file: *mut c_void, index: usize) -> Symbol<'a>;
    fn passlink_driver_close(file: *mut c_void);
}

/// A part of a file, which stays in memory for the life of the process.
pub fn map(file: BorrowedFd, offset: u64, size: u64) -> Result<&'static [u8]> {
    let mut contents = Bytes::default();
    // SAFETY: the descriptor is open, and C++ neither keeps nor closes it.
    Buffer::complaint(|error| unsafe {
        contents = passlink_driver_map(file.as_raw_fd(), offset, size, error);
    })?;
    Ok(contents.get())
}

/// Owns an `llvm::lto::InputFile`.
pub struct Input {
    file: *mut c_void,
    name: &'static [u8],
    facts: Facts<'static>,
}

// SAFETY: the file is plain data, which belongs to no context and no thread.
unsafe impl Send for Input {}

#[repr(C)]
#[derive(Default)]
pub struct Facts<'a> {
    pub triple: Bytes<'a>,
    pub source: Bytes<'a>,
    pub coff_options: Bytes<'a>,
    libraries: Words,
    symbol_count: usize,
    pub is_coff: bool,
    pub is_elf: bool,
}
passlink::mirrors!(Facts<'static>, PasslinkIrFile);

/// The error for a file that neither is bitcode nor holds any.
#[derive(Debug)]
pub struct NotBitcode(String);

impl fmt::Display for NotBitcode {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.0)
    }
}

impl Input {
    /// Reads the symbol table of bitcode, or of an object with bitcode in it.
    pub fn open(name: &'static [u8], contents: &'static [u8]) -> Result<Self> {
        let (mut file, mut facts, mut foreign) = (ptr::null_mut(), Facts::default(), false);
        let complaint = Buffer::text(|error| {
            let (name, contents) = (Bytes::new(name), Bytes::new(contents));
            file = passlink_driver_open(name, contents, &mut facts, &mut foreign, error);
        });
        match (file.is_null(), foreign) {
            (false, _) => Ok(Self { file, name, facts }),
            (true, true) => Err(Error::msg(NotBitcode(complaint))),
            (true, false) => Err(Error::msg(complaint)),
        }
    }

    pub fn name(&self) -> &'static [u8] {
        self.name
    }

    pub fn facts(&self) -> &Facts<'_> {
        &self.facts
    }

    /// The libraries that its source asks the linker for.
    pub fn libraries(&self) -> impl Iterator<Item = &[u8]> {
        self.facts.libraries.get().iter().map(|library| library.get())
    }

    pub fn symbols(&self) -> impl ExactSizeIterator<Item = Symbol<'_>> {
        // SAFETY: the index is in range, and the file owns the names for as long as it is borrowed.
        (0..self.facts.symbol_count).map(|at| unsafe { passlink_driver_symbol(self.file, at) })
    }

    pub(super) fn into_raw(self) -> *mut c_void {
        ManuallyDrop::new(self).file
    }
}

impl Drop for Input {
    fn drop(&mut self) {
        // SAFETY: this value alone owns the file.
        unsafe { passlink_driver_close(self.file) }
    }
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct Symbol<'a> {
    pub name: Bytes<'a>,
    pub section: Bytes<'a>,
    comdat: Bytes<'a>,
    /// For COFF's weak externals.
    pub weak_fallback: Bytes<'a>,
    pub common_size: u64,
    pub common_alignment: u32,
    visibility: i8,
    comdat_kind: i8,
    pub undefined: bool,
    pub common: bool,
    pub weak: bool,
    pub indirect: bool,
    /// Nothing can tell if the output does not export it.
    pub omittable: bool,
    pub tls: bool,
    pub executable: bool,
}
passlink::mirrors!(Symbol<'static>, PasslinkIrSymbol);

#[derive(Clone, Copy, PartialEq)]
pub enum Visibility {
    Default,
    Hidden,
    Protected,
}

#[derive(Clone, Copy)]
pub struct Comdat<'a> {
    pub name: &'a [u8],
    /// As IR spells it.
    pub kind: &'static str,
}

impl<'a> Symbol<'a> {
    pub fn visibility(&self) -> Visibility {
        match self.visibility {
            1 => Visibility::Hidden,
            2 => Visibility::Protected,
            _ => Visibility::Default,
        }
    }

    pub fn comdat(&self) -> Option<Comdat<'a>> {
        let kinds = ["any", "exactmatch", "largest", "nodeduplicate", "samesize"];
        let kind = kinds.get(usize::try_from(self.comdat_kind).ok()?)?;
        Some(Comdat { name: self.comdat.get(), kind })
    }

    /// The name of its comdat, if a linker keeps one file's copy of that.
    pub fn group(&self) -> Option<&'a [u8]> {
        self.comdat().filter(|comdat| comdat.kind != "nodeduplicate").map(|comdat| comdat.name)
    }
}

/// `PasslinkResolution`: what the linker has decided about one symbol of one file.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Resolution {
    /// This is the definition that the output uses.
    pub prevailing: bool,
    /// Nothing can replace the definition at run time.
    pub local: bool,
    /// Native code may refer to it.
    pub visible: bool,
    /// A shared library may refer to it.
    pub exported: bool,
    /// The linker gives it another meaning, as `--wrap` does.
    pub redefined: bool,
}
passlink::mirrors!(Resolution, PasslinkResolution);
