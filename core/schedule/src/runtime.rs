//! Links a plugin's carried runtime into the modules that need it.

use crate::{
    building::{self, Supply},
    ffi, helpers, marks,
    registry::{self, Plugin},
    selection,
};
use anyhow::{Context as _, Result, anyhow, ensure};
use llvm_sys::{
    bit_reader::LLVMParseBitcodeInContext2,
    core::{LLVMCreateMemoryBufferWithMemoryRange, LLVMDisposeMemoryBuffer},
};
use passlink::{
    FunctionExt, ValueExt,
    bytes::{Buffer, Bytes},
    inkwell::{
        attributes::{Attribute, AttributeLoc},
        context::{AsContextRef, Context},
        module::{Linkage, Module},
        values::{FunctionValue, GlobalValue},
    },
};
use std::{
    collections::{BTreeMap, BTreeSet},
    mem::ManuallyDrop,
    ptr,
    sync::Mutex,
};

const SYMBOL_PREFIX: &str = "passlink.runtime.";

/// The plugins whose runtime is in one of the link's inputs.
static IN_INPUTS: Mutex<BTreeSet<&str>> = Mutex::new(BTreeSet::new());

/// The symbol, and the comdat, that stand for one copy of the plugin's runtime.
fn symbol(plugin: Plugin) -> String {
    format!("{SYMBOL_PREFIX}{}", plugin.name)
}

/// Notes a symbol that one of the link's inputs defines.
pub fn note_definition(symbol: &[u8]) {
    if let Some(name) = symbol.strip_prefix(SYMBOL_PREFIX.as_bytes()) {
        let owners = registry::plugins().filter(|plugin| plugin.name.as_bytes() == name);
        owners.for_each(note_present);
    }
}

/// Notes that one of the link's inputs holds the plugin's runtime.
pub fn note_present(plugin: Plugin) {
    IN_INPUTS.lock().unwrap().insert(plugin.name);
}

fn is_in_inputs(plugin: Plugin) -> bool {
    IN_INPUTS.lock().unwrap().contains(plugin.name)
}

/// The active plugins with a runtime that the link has yet to supply.
pub fn missing() -> impl Iterator<Item = Plugin> {
    selection::active_plugins().filter(|plugin| plugin.runtime.is_some() && !is_in_inputs(plugin))
}

/// The names of the functions that the plugin's runtime offers.
fn entry_points(plugin: Plugin) -> &'static [String] {
    static NAMES: Mutex<BTreeMap<&str, &[String]>> = Mutex::new(BTreeMap::new());
    let Some(bitcode) = plugin.runtime else { return &[] };
    let list = || {
        let context = Context::create();
        // What is wrong with it is said when a module needs it.
        let runtime = load(&context, plugin, bitcode);
        let offered = runtime
            .iter()
            .flat_map(marks::bodies)
            .filter(|it| it.get_linkage() == Linkage::External);
        &*offered.map(|function| function.name()).collect::<Vec<_>>().leak()
    };
    NAMES.lock().unwrap().entry(plugin.name).or_insert_with(list)
}

/// `__start_SECTION` and `__stop_SECTION` for each section that an active plugin's runtime adds to.
pub fn section_bounds() -> Vec<String> {
    let context = Context::create();
    let runtimes =
        selection::active_plugins().filter_map(|it| load(&context, it, it.runtime?).ok());
    let sections = |runtime: Module| -> Vec<String> {
        runtime
            .get_globals()
            .filter_map(|it| Some(it.get_section()?.to_str().ok()?.into()))
            .collect()
    };
    let is_identifier =
        |name: &String| name.chars().all(|it| it.is_ascii_alphanumeric() || it == '_');
    let named = runtimes.flat_map(sections).filter(is_identifier);
    named.flat_map(|name| [format!("__start_{name}"), format!("__stop_{name}")]).collect()
}

/// libtool declares each symbol that `nm` shows as a variable. This turns such a declaration of one
/// of the runtime's functions into the one that a pass will ask for.
pub(crate) fn correct_declarations(module: &Module, plugin: Plugin) {
    for name in entry_points(plugin) {
        if let Some(variable) = module.get_global(name).filter(|it| it.is_declaration())
            && let Some(Ok(runtime)) =
                plugin.runtime.map(|it| load(module.get_context(), plugin, it))
            && let Some(definition) = runtime.get_function(name)
        {
            variable.set_name("");
            let function = module.add_function(name, definition.get_type(), None).as_global_value();
            variable.as_pointer_value().replace_all_uses_with(function.as_pointer_value());
            // SAFETY: it has no use left, and no pass is running that could hold it.
            unsafe { variable.delete() };
        }
    }
}

/// Keeps a sanitizer from renaming or wrapping the runtime's functions that a pass has declared.
pub(crate) fn shield_references(module: &Module, plugin: Plugin) {
    let named = entry_points(plugin).iter().filter_map(|name| module.get_function(name));
    named.filter(|function| !function.has_body()).for_each(shield);
}

fn shield(function: FunctionValue) {
    for name in helpers::OPT_OUTS.into_iter().chain(["nosanitize_coverage"]) {
        let kind = Attribute::get_named_enum_kind_id(name);
        let attribute = function.get_type().get_context().create_enum_attribute(kind, 0);
        function.add_attribute(AttributeLoc::Function, attribute);
    }
}

/// For a module that LLVM will cut into its own partitions. It drops a constructor whose key is in
/// another partition than the list of them.
pub fn prepare_for_cut(module: &Module) {
    // SAFETY: the module is alive, and nobody holds its lists.
    unsafe { ffi::passlink_unkey_structors(module.as_mut_ptr(), Bytes::new(SYMBOL_PREFIX)) }
}

/// Links the runtime in if the module is to get it, and says whether it did.
pub(crate) fn supply(module: &Module, plugin: Plugin) -> Result<bool> {
    // A plugin that is not active is here because a pipeline names it, and no module holds its runtime.
    let supply = if selection::is_active(plugin) { building::runtimes() } else { Supply::IfUsed };
    // A copy that LTO has dropped leaves this name behind, and means that another one was kept.
    let has_copy = is_in_inputs(plugin) || module.get_global(&symbol(plugin)).is_some();
    let Some(bitcode) = plugin.runtime.filter(|_| !has_copy && supply != Supply::Never) else {
        return Ok(false);
    };
    let runtime = load(module.get_context(), plugin, bitcode)?;
    let is_wanted = |global: GlobalValue| {
        let name = global.get_name().to_string_lossy();
        let function = module.get_function(&name).map(|function| function.as_global_value());
        !global.is_declaration()
            && function.or_else(|| module.get_global(&name)).is_some_and(|own| own.is_declaration())
    };
    let functions = runtime.get_functions().map(|function| function.as_global_value());
    let used = supply == Supply::Always || functions.chain(runtime.get_globals()).any(is_wanted);
    if used {
        join(module, runtime, plugin)?;
    }
    Ok(used)
}

fn load<'ir>(
    context: impl AsContextRef<'ir>,
    plugin: Plugin,
    bitcode: &'static [u8],
) -> Result<Module<'ir>> {
    let mut runtime = ptr::null_mut();
    // SAFETY: the buffer borrows static bytes and is freed here; the new module is ours alone.
    unsafe {
        let (data, name) = (bitcode.as_ptr().cast(), c"runtime".as_ptr());
        let buffer = LLVMCreateMemoryBufferWithMemoryRange(data, bitcode.len(), name, 0);
        LLVMParseBitcodeInContext2(context.as_ctx_ref(), buffer, &mut runtime);
        LLVMDisposeMemoryBuffer(buffer);
        ensure!(!runtime.is_null(), "plugin '{}': its runtime is not bitcode", plugin.name);
        Ok(Module::new(runtime))
    }
}

fn join(module: &Module, runtime: Module, plugin: Plugin) -> Result<()> {
    // SAFETY: both modules are alive, and C++ only reads them.
    let outcome = if unsafe {
        ffi::passlink_same_platform(module.as_mut_ptr(), runtime.as_mut_ptr())
    } {
        marks::bodies(&runtime).for_each(marks::put_runtime);
        marks::bodies(&runtime).for_each(shield);
        let (runtime, name) = (ManuallyDrop::new(runtime), symbol(plugin));
        // SAFETY: C++ takes the runtime over, so our handle is not dropped.
        Buffer::complaint(|error| unsafe {
            let name = Bytes::new(&name);
            ffi::passlink_link_runtime(module.as_mut_ptr(), runtime.as_mut_ptr(), name, error);
        })
    } else {
        let triple = |module: &Module| module.get_triple().as_str().to_string_lossy().into_owned();
        let (built, wanted) = (triple(&runtime), triple(module));
        Err(anyhow!(
            "it is built for {built}, not {wanted}; give -passlink-disable={}",
            plugin.name
        ))
    };
    let input = module.get_name().to_string_lossy();
    outcome.with_context(|| format!("plugin '{}': its runtime does not fit '{input}'", plugin.name))
}
