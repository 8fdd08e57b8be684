//! Looks at all of a link's bitcode before LLVM does.

use crate::helpers;
use anyhow::{Context, Result, bail};
use llvm_sys::prelude::{LLVMContextRef, LLVMModuleRef};
use memchr::memmem;
use passlink::{
    Stage,
    bytes::{Buffer, BufferRef, Bytes},
    inkwell::{context::Context as LlvmContext, module::Module},
};
use passlink_host::or_exit;
use passlink_schedule::{
    marks::{self, Ran},
    options::{self, read, record},
    registry, report, runtime,
    selection::{self, staged},
};
use std::{borrow::Cow, collections::HashMap, ffi::c_void, mem::ManuallyDrop, slice};

#[repr(C)]
struct Symbol<'a> {
    name: Bytes<'a>,
    undefined: bool,
    prevailing: bool,
    visible: bool,
}
passlink::mirrors!(Symbol<'static>, PasslinkSymbol);

/// `PasslinkInput`. C++ owns all that it points to until `passlink_lto_prepare` returns.
#[repr(C)]
struct Input<'a> {
    name: Bytes<'a>,
    contents: Bytes<'a>,
    symbols: *mut Symbol<'a>,
    symbol_count: usize,
    file: *mut c_void,
}
passlink::mirrors!(Input<'static>, PasslinkInput);

impl<'a> Input<'a> {
    fn name(&self) -> Cow<'a, str> {
        String::from_utf8_lossy(self.name.get())
    }

    fn symbols(&mut self) -> &mut [Symbol<'a>] {
        if self.symbol_count == 0 {
            return &mut [];
        }
        // SAFETY: each input has its own array, which C++ leaves alone during the call.
        unsafe { slice::from_raw_parts_mut(self.symbols, self.symbol_count) }
    }

    /// Bitcode stores the bytes of metadata strings as they are.
    fn mentions(&self, string: &str) -> bool {
        memmem::find(self.contents.get(), string.as_bytes()).is_some()
    }

    fn adopt_options(&self) -> Result<()> {
        unsafe extern "C" {
            fn passlink_lto_read_metadata(file: *mut c_void, error: BufferRef);
        }
        let may_be_late = || registry::passes().any(|it| selection::too_late(it, "").is_some());
        if !self.mentions(record::TAG) && !may_be_late() {
            return Ok(());
        }
        // SAFETY: the file lives as long as this view of it.
        Buffer::complaint(|error| unsafe { passlink_lto_read_metadata(self.file, error) })
            .with_context(|| self.name().into_owned())
    }

    /// None for a damaged file, which LLVM is about to refuse.
    fn parse<'ir>(&self, context: &'ir LlvmContext) -> Option<Module<'ir>> {
        unsafe extern "C" {
            fn passlink_lto_parse(file: *mut c_void, context: LLVMContextRef) -> LLVMModuleRef;
        }
        // SAFETY: the file lives as long as this view of it, and the module is ours alone.
        unsafe {
            let module = passlink_lto_parse(self.file, context.raw());
            (!module.is_null()).then(|| Module::new(module))
        }
    }
}

#[unsafe(no_mangle)]
extern "C" fn passlink_lto_adopt(module: LLVMModuleRef, name: Bytes) {
    // SAFETY: C++ owns the module until this returns.
    let module = ManuallyDrop::new(unsafe { Module::new(module) });
    or_exit(adopt(&module, &String::from_utf8_lossy(name.get())));
}

/// Applies the module's options, and refuses to turn off or move a pass that it has had.
pub(crate) fn adopt(module: &Module, input: &str) -> Result<()> {
    let mut ran = registry::passes().filter(|entry| Ran::new(entry.pass.name).is_on_module(module));
    ran.find_map(|entry| selection::too_late(entry, input))
        .map_or_else(|| record::adopt(module, input), Err)
}

/// Refuses an option that a pass has read with another value, as `contents` tell.
pub(crate) fn check_options(input: &str, contents: &[u8]) -> Result<()> {
    let late = read::set_by_user().find(|&option| read::agrees(option, contents) == Some(false));
    late.map_or(Ok(()), |option| Err(read::too_late(option, input)))
}

#[unsafe(no_mangle)]
extern "C" fn passlink_lto_prepare(inputs: *mut Input, count: usize) -> bool {
    // SAFETY: C++ lends at least one input, for this call alone.
    or_exit(prepare(unsafe { slice::from_raw_parts_mut(inputs, count) }));
    staged(Stage::WholeProgram).any(|entry| selection::is_active(entry.plugin))
}

fn prepare(inputs: &mut [Input]) -> Result<()> {
    inputs.iter().try_for_each(Input::adopt_options)?;
    report::expect();
    let helpers: Vec<_> = selection::active_plugins().flat_map(|plugin| plugin.helpers).collect();
    let mut homes = HashMap::new();
    for (number, input) in inputs.iter_mut().enumerate() {
        let name = input.name();
        check_options(&name, input.contents.get())?;
        for symbol in input.symbols() {
            let text = symbol.name.get();
            if symbol.prevailing && !helpers.is_empty() {
                homes.insert(text, number);
            }
            symbol.visible |= helpers.iter().any(|helper| helper.as_bytes() == text);
            match marks::due_pass(text) {
                Some(pass) => check_due(pass, &name)?,
                None if !symbol.undefined => runtime::note_definition(text),
                None => {}
            }
        }
        if report::is_wanted() && !input.mentions(marks::RAN) {
            for entry in staged(Stage::Early).filter(|entry| selection::is_active(entry.plugin)) {
                report::note(format!(
                    "{name}: bitcode from a stock compiler; {} runs at the link, on the functions that survived",
                    entry.pass.name
                ));
            }
        }
    }
    let context = LlvmContext::create();
    helpers::follow(&homes, |number| Some((inputs[number].parse(&context)?, inputs[number].name())))
}

/// Refuses to drop a pass that an input is waiting for, unless the user says so at the link.
fn check_due(pass: &str, input: &str) -> Result<()> {
    let Ok(entry) = registry::pass(pass) else {
        bail!(
            "{input} is waiting for the pass '{pass}', which this linker does not have; \
             link with the tools that compiled it"
        );
    };
    let is_staged = selection::is_active(entry.plugin) && entry.stage().is_some();
    if is_staged || selection::is_dropped_by_user(entry) {
        return Ok(());
    }
    let mut others = options::adopted();
    others.retain(|(_, other)| other != input);
    let names_it =
        |(setting, _): &&(options::Setting, _)| setting.to_string().contains(entry.plugin.name);
    match others.iter().find(names_it).or(others.first()) {
        Some((setting, other)) => bail!(
            "{input} is waiting for the pass '{pass}', but {other} was compiled with {setting}; \
             give -passlink-only or -passlink-disable at the link to choose"
        ),
        None => Ok(()),
    }
}
