//! A module as a graph of its globals: `cpp/survey.cpp` and `cpp/extract.cpp`.

use super::plan::Partition;
use llvm_sys::prelude::LLVMModuleRef;
use passlink::{
    bytes::{Buffer, BufferRef, Bytes},
    inkwell::module::Module,
};
use std::{ffi::c_void, marker::PhantomData, slice};

/// A global's place in the list of all of them: first the functions, in the module's order.
pub type Id = u32;

/// A function, variable, alias or ifunc.
pub struct Global {
    pub name: Vec<u8>,
    /// The bytes of a constant string or table of numbers.
    pub data: Vec<u8>,
    /// A function's inline assembly.
    pub assembly: Vec<u8>,
    pub uses: Vec<Id>,
    /// The globals that must be in the same object file.
    pub ties: Vec<Id>,
    pub is: Traits,
}

/// The end of `PasslinkGlobal`.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Traits {
    pub instructions: usize,
    /// Of a constant, in bytes.
    pub size: usize,
    pub function: bool,
    /// This module emits it.
    pub defined: bool,
    pub local: bool,
    /// Not even the symbol table will name it.
    pub private: bool,
    /// References to it do not go through its own symbol, which is local or can be preempted.
    pub binds_locally: bool,
    /// It has `__attribute__((used))`, as all that assembly refers to must.
    pub used: bool,
    pub in_comdat: bool,
    /// Its place in a named section may matter.
    pub ordered: bool,
    /// Its value is known, and can be shown to another partition's optimizer.
    pub copyable: bool,
    /// A declaration can stand for it.
    pub shareable: bool,
    /// It needs all of the module in one object file.
    pub indivisible: bool,
}

/// `PasslinkModuleFacts`.
#[repr(C)]
pub struct Facts<'a> {
    pub assembly: Bytes<'a>,
    pub known_target: bool,
    pub has_debug_info: bool,
    pub has_debug_types: bool,
    pub has_debug_macros: bool,
    pub eliminates_virtual_functions: bool,
}

/// What a global is called in its own partition, and in the others if they refer to it.
pub struct Names {
    pub own: Vec<u8>,
    pub export: Vec<u8>,
}

/// `PasslinkNumbers`.
#[repr(C)]
struct Numbers<'a>(*const Id, usize, PhantomData<&'a [Id]>);

impl<'a> Numbers<'a> {
    fn new(ids: &'a [Id]) -> Self {
        Self(ids.as_ptr(), ids.len(), PhantomData)
    }

    fn to_vec(&self) -> Vec<Id> {
        // SAFETY: whoever made this value keeps the numbers, at an address that is not null, for 'a.
        unsafe { slice::from_raw_parts(self.0, self.1) }.into()
    }
}

/// `PasslinkGlobal`.
#[repr(C)]
struct RawGlobal<'a> {
    name: Bytes<'a>,
    data: Bytes<'a>,
    assembly: Bytes<'a>,
    uses: Numbers<'a>,
    ties: Numbers<'a>,
    is: Traits,
}

/// `PasslinkPartition`.
#[repr(C)]
struct RawPartition<'a> {
    owned: Numbers<'a>,
    copied: Numbers<'a>,
    imported: Numbers<'a>,
    first: bool,
}

unsafe extern "C" {
    fn passlink_split_module_facts<'a>(module: LLVMModuleRef) -> Facts<'a>;
    fn passlink_split_instructions(module: LLVMModuleRef) -> usize;
    fn passlink_split_write(module: LLVMModuleRef, bitcode: BufferRef);
    fn passlink_split_survey(module: LLVMModuleRef, listener: *mut c_void) -> *mut c_void;
    fn passlink_split_is_library_function(splitter: *mut c_void, name: Bytes) -> bool;
    fn passlink_split_prepare(splitter: *mut c_void, names: *const [Bytes; 2]);
    fn passlink_split_extract(splitter: *mut c_void, partition: RawPartition, bitcode: BufferRef);
    fn passlink_split_free(splitter: *mut c_void);
}

pub fn facts<'a>(module: &'a Module) -> Facts<'a> {
    // SAFETY: the module is alive, and owns the text of its assembly.
    unsafe { passlink_split_module_facts(module.as_mut_ptr()) }
}

pub fn instructions(module: &Module) -> usize {
    // SAFETY: the module is alive, and C++ only reads it.
    unsafe { passlink_split_instructions(module.as_mut_ptr()) }
}

pub fn bitcode(module: &Module) -> Vec<u8> {
    // SAFETY: the module is alive, and C++ only reads it.
    Buffer::bytes(|out| unsafe { passlink_split_write(module.as_mut_ptr(), out) })
}

/// A module that has been looked at, and may be taken apart.
pub struct Splitter<'a> {
    pub globals: Vec<Global>,
    raw: *mut c_void,
    module: PhantomData<&'a ()>,
}

impl<'a> Splitter<'a> {
    pub fn survey(module: &'a Module) -> Self {
        let mut globals = Vec::new();
        // SAFETY: C++ keeps the module, which outlives this value, and uses the list only now.
        let raw = unsafe { passlink_split_survey(module.as_mut_ptr(), (&raw mut globals).cast()) };
        Self { globals, raw, module: PhantomData }
    }

    /// Whether LLVM may add calls to a function of this name.
    pub fn is_library_function(&self, name: &[u8]) -> bool {
        // SAFETY: this value owns the splitter.
        unsafe { passlink_split_is_library_function(self.raw, Bytes::new(name)) }
    }

    /// Renames the globals. After this the module is good for nothing but [`Self::extract`].
    pub fn prepare(&mut self, names: &[Names]) {
        assert_eq!(names.len(), self.globals.len());
        let raw: Vec<_> = names.iter().map(|it| [&it.own, &it.export].map(Bytes::new)).collect();
        // SAFETY: this value owns the splitter, and C++ copies one pair of names for each global.
        unsafe { passlink_split_prepare(self.raw, raw.as_ptr()) }
    }

    /// Moves a partition out of the module, as bitcode. The first one gets what exists only once.
    pub fn extract(&mut self, partition: &Partition, first: bool) -> Vec<u8> {
        let Partition { owned, copied, imported, .. } = partition;
        let [owned, copied, imported] = [owned, copied, imported].map(|ids| Numbers::new(ids));
        let raw = RawPartition { owned, copied, imported, first };
        // SAFETY: this value owns the splitter, and the numbers are those of its globals.
        Buffer::bytes(|out| unsafe { passlink_split_extract(self.raw, raw, out) })
    }
}

impl Drop for Splitter<'_> {
    fn drop(&mut self) {
        // SAFETY: this value owns the splitter.
        unsafe { passlink_split_free(self.raw) }
    }
}

#[unsafe(no_mangle)]
extern "C" fn passlink_split_note(globals: &mut Vec<Global>, raw: &RawGlobal) {
    globals.push(Global {
        name: raw.name.get().into(),
        data: raw.data.get().into(),
        assembly: raw.assembly.get().into(),
        uses: raw.uses.to_vec(),
        ties: raw.ties.to_vec(),
        is: raw.is,
    });
}
