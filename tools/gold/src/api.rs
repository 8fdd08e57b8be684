//! The parts of binutils' `plugin-api.h` that the plugin uses.

use anyhow::{Context, Result, bail, ensure};
use std::{
    ffi::{CStr, CString, c_char, c_int, c_void},
    mem, ptr, slice,
};

pub type Status = c_int;
pub const OK: Status = 0;
const NO_SYMBOLS: Status = 1;
pub const FAILED: Status = 3;

/// `ld_plugin_tv`: one item of what the linker offers.
#[repr(C)]
pub struct Offer {
    tag: c_int,
    value: *const c_void,
}

mod tag {
    use std::ffi::c_int;

    pub const END: c_int = 0;
    pub const LINKER_OUTPUT: c_int = 3;
    pub const OPTION: c_int = 4;
    pub const REGISTER_CLAIM_FILE_HOOK: c_int = 5;
    pub const REGISTER_ALL_SYMBOLS_READ_HOOK: c_int = 6;
    pub const REGISTER_CLEANUP_HOOK: c_int = 7;
    pub const ADD_SYMBOLS: c_int = 8;
    pub const ADD_INPUT_FILE: c_int = 10;
    pub const MESSAGE: c_int = 11;
    pub const OUTPUT_NAME: c_int = 15;
    pub const SET_EXTRA_LIBRARY_PATH: c_int = 16;
    pub const GET_SYMBOLS_V2: c_int = 25;
    pub const GET_SYMBOLS_V3: c_int = 28;
    pub const GET_WRAP_SYMBOLS: c_int = 32;
    pub const ADD_SYMBOLS_V2: c_int = 33;
    pub const GET_API_VERSION: c_int = 34;
}

/// `ld_plugin_input_file`.
#[repr(C)]
pub struct File {
    pub name: *const c_char,
    pub descriptor: c_int,
    pub offset: libc::off_t,
    pub size: libc::off_t,
    pub handle: Handle,
}

/// The linker's name for a file, which means nothing to the plugin.
#[repr(transparent)]
#[derive(Clone, Copy)]
pub struct Handle(usize);

/// `ld_plugin_symbol`. Its strings are never freed, since `nm` and `ar` keep them.
#[repr(C)]
pub struct Symbol {
    name: usize,
    version: usize,
    /// The kind, and in the other three bytes details that may be left out.
    kind: Kind,
    visibility: Visibility,
    size: u64,
    comdat: usize,
    pub resolution: c_int,
}

#[repr(C)]
pub enum Kind {
    Defined,
    WeakDefined,
    Undefined,
    WeakUndefined,
    Common,
}

#[repr(C)]
pub enum Visibility {
    Default = 0,
    Protected = 1,
    Hidden = 3,
}

/// The values of [`Symbol::resolution`] that make a difference.
pub mod resolution {
    use std::ffi::c_int;

    pub const UNDEFINED: c_int = 1;
    pub const PREVAILING: c_int = 2;
    pub const PREVAILING_FOR_IR_ONLY: c_int = 3;
    pub const IN_SHARED_LIBRARY: c_int = 8;
    pub const PREVAILING_FOR_IR_AND_EXPORTED: c_int = 9;
}

impl Symbol {
    pub fn new(name: &[u8], kind: Kind, visibility: Visibility, size: u64) -> Self {
        Self { name: leak(name), version: 0, kind, visibility, size, comdat: 0, resolution: 0 }
    }

    pub fn in_comdat(self, name: Option<&[u8]>) -> Self {
        Self { comdat: name.map_or(0, leak), ..self }
    }
}

/// The address of a C string that lasts for good.
fn leak(text: &[u8]) -> usize {
    [text, b"\0"].concat().leak().as_ptr().expose_provenance()
}

#[derive(Clone, Copy, PartialEq)]
pub enum Output {
    Relocatable,
    Executable,
    SharedLibrary,
    PositionIndependentExecutable,
}

#[repr(C)]
pub enum Level {
    Info,
    Warning,
    Error,
    /// A linker does not return from such a message; `nm` and `ar` do.
    Fatal,
}

pub type ClaimHook = extern "C" fn(&File, claimed: &mut c_int) -> Status;
pub type Hook = extern "C" fn() -> Status;
type SymbolsCall = unsafe extern "C" fn(Handle, c_int, *mut Symbol) -> Status;
type PathCall = unsafe extern "C" fn(*const c_char) -> Status;

/// What the program that loaded the plugin has offered: a linker, `nm` or `ar`.
pub struct Linker {
    /// Each tag with its number, its string or the address of its function.
    offers: Vec<(c_int, usize)>,
}

impl Linker {
    /// # Safety
    /// `offers` is the array that `onload` was given. Its strings last as long as the process.
    pub unsafe fn new(offers: *const Offer) -> Self {
        // SAFETY: the caller of `onload` owns the array, and ends it with this tag.
        let all = (0..).map(|index| unsafe { &*offers.add(index) });
        let all = all.take_while(|offer| offer.tag != tag::END);
        Self { offers: all.map(|offer| (offer.tag, offer.value.expose_provenance())).collect() }
    }

    fn all(&self, tag: c_int) -> impl Iterator<Item = usize> {
        self.offers.iter().filter(move |offer| offer.0 == tag).map(|offer| offer.1)
    }

    fn texts(&self, tag: c_int) -> impl Iterator<Item = &'static [u8]> {
        // SAFETY: these tags come with C strings, which the linker keeps for good.
        let text = |address| unsafe { CStr::from_ptr(ptr::with_exposed_provenance(address)) };
        self.all(tag).filter(|&address| address != 0).map(move |it| text(it).to_bytes())
    }

    /// The first of these functions that the linker has.
    ///
    /// # Safety
    /// `F` is the type that `plugin-api.h` gives them.
    unsafe fn function<F>(&self, tags: &[c_int]) -> Result<F> {
        let address = tags.iter().find_map(|&tag| self.all(tag).next());
        let address =
            address.with_context(|| format!("the linker lacks plugin call {}", tags[0]))?;
        // SAFETY: the linker's code stays loaded, and the caller vouches for the type.
        Ok(unsafe { mem::transmute_copy(&address) })
    }

    pub fn options(&self) -> impl Iterator<Item = &'static [u8]> {
        self.texts(tag::OPTION)
    }

    pub fn output_name(&self) -> &'static [u8] {
        self.texts(tag::OUTPUT_NAME).next().unwrap_or_default()
    }

    pub fn output(&self) -> Result<Output> {
        Ok(match self.all(tag::LINKER_OUTPUT).next().unwrap_or(0) as c_int {
            0 => Output::Relocatable,
            1 => Output::Executable,
            2 => Output::SharedLibrary,
            3 => Output::PositionIndependentExecutable,
            other => bail!("the linker's kind of output, {other}, is unknown"),
        })
    }

    /// `nm` and `ar` take the first hook only.
    pub fn register(&self, claim: ClaimHook, all_symbols_read: Hook, clean_up: Hook) -> Result<()> {
        type Register<H> = unsafe extern "C" fn(H) -> Status;
        type Negotiate = unsafe extern "C" fn(
            *const c_char,
            *const c_char,
            c_int,
            c_int,
            &mut usize,
            &mut usize,
        );
        // SAFETY: the types are the header's, and the hooks and strings are static.
        unsafe {
            // mold starts all over for a plugin that does not say that it knows version 1.
            if let Ok(negotiate) = self.function::<Negotiate>(&[tag::GET_API_VERSION]) {
                negotiate(c"passlink".as_ptr(), c"".as_ptr(), 0, 1, &mut 0, &mut 0);
            }
            check(self.function::<Register<_>>(&[tag::REGISTER_CLAIM_FILE_HOOK])?(claim))?;
            let tags = [tag::REGISTER_ALL_SYMBOLS_READ_HOOK, tag::REGISTER_CLEANUP_HOOK];
            for (tag, hook) in tags.into_iter().zip([all_symbols_read, clean_up]) {
                self.function::<Register<Hook>>(&[tag]).map_or(Ok(()), |it| check(it(hook)))?;
            }
        }
        Ok(())
    }

    pub fn say(&self, level: Level, text: &[u8]) {
        type Message = unsafe extern "C" fn(Level, *const c_char, ...) -> Status;
        // SAFETY: the type is the header's, and the text outlives the call.
        unsafe {
            if let Ok(message) = self.function::<Message>(&[tag::MESSAGE]) {
                message(level, c"%s".as_ptr(), [text, b"\0"].concat().as_ptr());
            }
        }
    }

    /// The linker may keep a pointer to the symbols, so they must stay where they are.
    pub fn add_symbols(&self, file: Handle, symbols: &mut [Symbol]) -> Result<()> {
        // SAFETY: the type is the header's, and the handle is the linker's own.
        check(unsafe {
            let add: SymbolsCall = self.function(&[tag::ADD_SYMBOLS_V2, tag::ADD_SYMBOLS])?;
            add(file, symbols.len().try_into()?, symbols.as_mut_ptr())
        })
    }

    /// Fills in the resolutions, and says whether the file is part of the link.
    pub fn resolve(&self, file: Handle, symbols: &mut [Symbol]) -> Result<bool> {
        // SAFETY: the type is the header's, and these are the symbols that were added for the file.
        let status = unsafe {
            let get: SymbolsCall = self.function(&[tag::GET_SYMBOLS_V3, tag::GET_SYMBOLS_V2])?;
            get(file, symbols.len().try_into()?, symbols.as_mut_ptr())
        };
        if status == NO_SYMBOLS { Ok(false) } else { check(status).map(|()| true) }
    }

    /// The symbols that `--wrap` names.
    pub fn wrapped(&self) -> Result<Vec<Vec<u8>>> {
        type Get = unsafe extern "C" fn(&mut u64, &mut *const *const c_char) -> Status;
        // mold leaves both as they are.
        let (mut count, mut names) = (0, ptr::dangling());
        // SAFETY: the type is the header's, and the linker owns the names, which are copied here.
        unsafe {
            if let Ok(get) = self.function::<Get>(&[tag::GET_WRAP_SYMBOLS]) {
                check(get(&mut count, &mut names))?;
            }
            let names = if count == 0 { &[] } else { slice::from_raw_parts(names, count as usize) };
            Ok(names.iter().map(|&name| CStr::from_ptr(name).to_bytes().into()).collect())
        }
    }

    pub fn add_object(&self, path: &[u8]) -> Result<()> {
        self.give_path(tag::ADD_INPUT_FILE, path)
    }

    pub fn add_library_path(&self, path: &[u8]) -> Result<()> {
        self.give_path(tag::SET_EXTRA_LIBRARY_PATH, path)
    }

    fn give_path(&self, tag: c_int, path: &[u8]) -> Result<()> {
        // SAFETY: both calls have this type, and the string is never freed.
        check(unsafe { self.function::<PathCall>(&[tag])?(CString::new(path)?.into_raw()) })
    }
}

fn check(status: Status) -> Result<()> {
    ensure!(status == OK, "the linker refused a call of the plugin, with status {status}");
    Ok(())
}
