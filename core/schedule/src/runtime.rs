//! Links a plugin's carried runtime into the modules that need it.

use crate::{ffi, marks, registry::Plugin};
use anyhow::{Context, Result, anyhow, ensure};
use llvm_sys::{
    bit_reader::LLVMParseBitcodeInContext2,
    core::{LLVMCreateMemoryBufferWithMemoryRange, LLVMDisposeMemoryBuffer},
};
use passlink::{
    bytes::{Buffer, Bytes},
    inkwell::{context::AsContextRef, module::Module, values::GlobalValue},
};
use std::{mem::ManuallyDrop, ptr};

/// The symbol, and the comdat, that stand for one copy of the plugin's runtime.
pub fn symbol(plugin: Plugin) -> String {
    format!("passlink.runtime.{}", plugin.name)
}

/// Links the runtime in if the module refers to a symbol of it, and says whether it did.
pub(crate) fn link_if_used(module: &Module, plugin: Plugin) -> Result<bool> {
    let Some(runtime) = load(module, plugin)? else { return Ok(false) };
    let is_wanted = |global: GlobalValue| {
        let name = global.get_name().to_string_lossy();
        let function = module.get_function(&name).map(|function| function.as_global_value());
        !global.is_declaration()
            && function.or_else(|| module.get_global(&name)).is_some_and(|own| own.is_declaration())
    };
    let functions = runtime.get_functions().map(|function| function.as_global_value());
    let used = functions.chain(runtime.get_globals()).any(is_wanted);
    if used {
        join(module, runtime, plugin)?;
    }
    Ok(used)
}

/// Links the runtime in, for the sake of other modules too.
pub fn link(module: &Module, plugin: Plugin) -> Result<()> {
    load(module, plugin)?.map_or(Ok(()), |runtime| join(module, runtime, plugin))
}

/// The runtime, unless there is none or the module has it.
fn load<'ir>(module: &Module<'ir>, plugin: Plugin) -> Result<Option<Module<'ir>>> {
    let present = module.get_global(&symbol(plugin)).is_some_and(|leader| !leader.is_declaration());
    let Some(bitcode) = plugin.runtime.filter(|_| !present) else { return Ok(None) };
    let mut runtime = ptr::null_mut();
    // SAFETY: the buffer borrows static bytes and is freed here; the new module is ours alone.
    unsafe {
        let (data, name) = (bitcode.as_ptr().cast(), c"runtime".as_ptr());
        let buffer = LLVMCreateMemoryBufferWithMemoryRange(data, bitcode.len(), name, 0);
        LLVMParseBitcodeInContext2(module.get_context().as_ctx_ref(), buffer, &mut runtime);
        LLVMDisposeMemoryBuffer(buffer);
        ensure!(!runtime.is_null(), "plugin '{}': its runtime is not bitcode", plugin.name);
        Ok(Some(Module::new(runtime)))
    }
}

fn join(module: &Module, runtime: Module, plugin: Plugin) -> Result<()> {
    // SAFETY: both modules are alive, and C++ only reads them.
    let outcome = if unsafe {
        ffi::passlink_same_platform(module.as_mut_ptr(), runtime.as_mut_ptr())
    } {
        marks::bodies(&runtime).for_each(marks::put_runtime);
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
