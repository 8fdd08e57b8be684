//! What a pass knows of the job that it runs in, and what it hands to the end of the link.

use crate::{Level, PassContext, PassPluginInfo, Phase, ffi, records};
use anyhow::{Result, bail, ensure};
use llvm_sys::core::LLVMAppendModuleInlineAsm;
use std::{cell::RefCell, path::Path};

/// The compile, link or `opt` run that a pass is part of.
#[doc(hidden)]
#[derive(Clone, Copy)]
pub struct Job {
    pub plugin: Option<&'static PassPluginInfo>,
    pub level: Option<Level>,
    pub phase: Phase,
    pub output: fn() -> Option<&'static Path>,
}

/// The records of one run of a pass.
pub type Collected = RefCell<Vec<u8>>;

impl PassContext<'_> {
    /// The target's triple, such as `x86_64-pc-linux-gnu`.
    pub fn target(&self) -> String {
        self.state().module.get_triple().as_str().to_string_lossy().into_owned()
    }

    /// The optimization level. A pipeline that only names its passes has none.
    pub fn level(&self) -> Option<Level> {
        self.job.level
    }

    /// The part that this pipeline plays in link-time optimization.
    pub fn phase(&self) -> Phase {
        self.job.phase
    }

    /// The file that this job writes: the object of a compile, or the program or library of a link.
    /// There is none for standard output. A link that has asked this is not cached.
    pub fn output(&self) -> Option<&'static Path> {
        (self.job.output)()
    }

    /// Hands a record to the function that the plugin has named with
    /// [`writes`](crate::PassPluginInfo::writes). It travels in the module and its object file, so it
    /// reaches the end of the link from a compile, from any thread and from a cache.
    pub fn collect(&self, record: impl AsRef<[u8]>) -> Result<()> {
        self.check_no_analysis()?;
        let Some(plugin) = self.job.plugin.filter(|plugin| plugin.writes.is_some()) else {
            bail!("cannot collect a record, since the plugin has no `writes`");
        };
        // SAFETY: the pass manager owns the module for as long as the context lives.
        let is_elf = unsafe { ffi::passlink_is_elf(self.raw.module) };
        ensure!(is_elf, "cannot collect a record for {}, whose objects are not ELF", self.target());
        self.state().freshness.module_changed();
        records::encode(plugin.name, record.as_ref(), &mut self.state().collected.borrow_mut());
        Ok(())
    }

    pub(crate) fn write_records(&self) {
        let collected = self.state().collected.take();
        if !collected.is_empty() {
            let text = records::assembly(&collected);
            // SAFETY: the pass manager owns the module, and LLVM copies the text.
            unsafe { LLVMAppendModuleInlineAsm(self.raw.module, text.as_ptr().cast(), text.len()) };
        }
    }
}
