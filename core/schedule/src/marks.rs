//! What the IR itself says has run and is still to run. docs/formats.md fixes these spellings.
//!
//! Marks on functions are attributes, which follow a function through bitcode, merging, import
//! and cloning.

use crate::ffi;
use passlink::{
    FunctionExt,
    bytes::Bytes,
    inkwell::{attributes::AttributeLoc, module::Module, values::FunctionValue},
};

/// Also the one string of the module's own marks, so that a search of the bitcode finds it.
pub const RAN: &str = "passlink.ran";
const RUNTIME: &str = "passlink.runtime";
/// A stock linker shows this, and the pass's name, as an undefined symbol.
const DUE: &str = "passlink: link with passcc or lto to run the pass ";
/// The section of an object file whose code the stages have seen.
pub const SEEN_SECTION: &str = ".passlink.seen";

/// The mark that one pass has run.
pub(crate) struct Ran {
    key: String,
}

impl Ran {
    pub fn new(pass: &str) -> Self {
        Self { key: format!("{RAN}.{pass}") }
    }

    pub fn is_on(&self, function: FunctionValue) -> bool {
        has(function, &self.key)
    }

    pub fn put_on(&self, function: FunctionValue) {
        put(function, &self.key);
    }

    pub fn is_on_module(&self, module: &Module) -> bool {
        module.get_global_metadata_size(&self.key) > 0
    }

    pub fn put_on_module(&self, module: &Module) {
        bodies(module).for_each(|function| self.put_on(function));
        for key in [&self.key, RAN] {
            if module.get_global_metadata_size(key) == 0 {
                let context = module.get_context();
                let node = context.metadata_node(&[context.metadata_string(RAN).into()]);
                module.add_global_metadata(key, &node).expect("a node is allowed here");
            }
        }
    }
}

/// Whether the function is part of a carried runtime or of the user's helpers.
pub(crate) fn is_runtime(function: FunctionValue) -> bool {
    has(function, RUNTIME)
}

pub(crate) fn put_runtime(function: FunctionValue) {
    put(function, RUNTIME);
}

/// Makes a linker that will not run `pass` refuse the module.
pub(crate) fn put_due(module: &Module, pass: &str) {
    let symbol = format!("{DUE}{pass}");
    // SAFETY: the module is alive, and C++ copies the name.
    unsafe { ffi::passlink_add_dangling_reference(module.as_mut_ptr(), Bytes::new(&symbol)) }
}

pub fn clear_due(module: &Module, pass: &str) {
    let symbol = format!("{DUE}{pass}");
    // SAFETY: the module is alive, and nobody holds the two variables that this deletes.
    unsafe { ffi::passlink_remove_dangling_reference(module.as_mut_ptr(), Bytes::new(&symbol)) }
}

/// The pass that an undefined symbol of a bitcode file says is still to run.
pub fn due_pass(symbol: &[u8]) -> Option<&str> {
    str::from_utf8(symbol.strip_prefix(DUE.as_bytes())?).ok()
}

/// Carries the fact that a stage has run into the object file.
pub(crate) fn put_seen(module: &Module) {
    if module.get_global_metadata_size(RAN) > 0 && module.get_global(SEEN_SECTION).is_none() {
        // SAFETY: the module is alive, and C++ copies the name.
        unsafe { ffi::passlink_add_excluded_section(module.as_mut_ptr(), Bytes::new(SEEN_SECTION)) }
    }
}

fn has(function: FunctionValue, key: &str) -> bool {
    function.get_string_attribute(AttributeLoc::Function, key).is_some()
}

fn put(function: FunctionValue, key: &str) {
    let attribute = function.get_type().get_context().create_string_attribute(key, "");
    function.add_attribute(AttributeLoc::Function, attribute);
}

pub(crate) fn bodies<'ir>(module: &Module<'ir>) -> impl Iterator<Item = FunctionValue<'ir>> {
    module.get_functions().filter(|function| function.has_body())
}
