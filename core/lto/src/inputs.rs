//! Looks at all of a link's bitcode before LLVM does.

use anyhow::{Context, Result, bail};
use llvm_sys::prelude::LLVMModuleRef;
use memchr::memmem;
use passlink::{
    Stage,
    bytes::{Buffer, BufferRef, Bytes},
    inkwell::module::Module,
};
use passlink_host::or_exit;
use passlink_schedule::{
    marks, record, registry, report, runtime,
    selection::{self, staged},
};
use std::{borrow::Cow, ffi::c_void, mem::ManuallyDrop, slice};

/// `PasslinkSymbol`.
#[repr(C)]
struct Symbol<'a> {
    name: Bytes<'a>,
    undefined: bool,
    visible: bool,
}

/// `PasslinkInput`. C++ owns all that it points to until `passlink_lto_prepare` returns.
#[repr(C)]
struct Input<'a> {
    name: Bytes<'a>,
    contents: Bytes<'a>,
    symbols: *mut Symbol<'a>,
    symbol_count: usize,
    file: *mut c_void,
}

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
        if !self.mentions(record::TAG) {
            return Ok(());
        }
        // SAFETY: the file lives as long as this view of it.
        Buffer::complaint(|error| unsafe { passlink_lto_read_metadata(self.file, error) })
            .with_context(|| self.name().into_owned())
    }
}

#[unsafe(no_mangle)]
extern "C" fn passlink_lto_adopt(module: LLVMModuleRef, name: Bytes) {
    // SAFETY: C++ owns the module until this returns.
    let module = ManuallyDrop::new(unsafe { Module::new(module) });
    or_exit(record::adopt(&module, &String::from_utf8_lossy(name.get())));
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
    for input in inputs {
        let name = input.name();
        for symbol in input.symbols() {
            let text = symbol.name.get();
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
    Ok(())
}

/// Refuses to drop a pass that an input is waiting for, unless the user says so at the link.
fn check_due(pass: &str, input: &str) -> Result<()> {
    let Ok(entry) = registry::pass(pass) else {
        bail!(
            "{input} is waiting for the pass '{pass}', which this linker does not have; \
             link with the tools that compiled it"
        );
    };
    if selection::is_active(entry.plugin) && entry.stage().is_some() {
        return Ok(());
    }
    match record::adopted().into_iter().find(|(_, other)| other != input) {
        Some((setting, other)) if !selection::is_chosen_by_user(entry.plugin) => bail!(
            "{input} is waiting for the pass '{pass}', but {other} was compiled with {}; \
             give -passlink-only or -passlink-disable at the link to choose",
            setting.word().display()
        ),
        _ => Ok(()),
    }
}
