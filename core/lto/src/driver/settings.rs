//! All that configures a link, apart from LLVM's global options. Empty text means none.

use anyhow::{Context, Result, bail};
use passlink::bytes::Bytes;
use std::{slice, str::FromStr};

type Text = Bytes<'static>;

#[repr(C)]
#[derive(Clone, Default)]
pub struct Settings {
    /// The stem of the names of saved and temporary files.
    pub output: Text,
    /// In place of `-mcpu`.
    pub cpu: Text,
    pub pipeline: Text,
    pub aa_pipeline: Text,
    pub override_triple: Text,
    pub default_triple: Text,
    pub sample_profile: Text,
    pub cs_profile: Text,
    pub dwo_dir: Text,
    pub stats_file: Text,
    pub cache_dir: Text,
    pub cache_policy: Text,
    pub time_trace_file: Text,
    pub pass_plugins: Words,
    /// Saves these stages alone, where `save_temps` saves all.
    pub saved_stages: Words,
    pub remarks: Remarks,
    pub thin: Thin,
    pub product: Product,
    pub relocation: Relocation,
    pub partitions: u32,
    pub time_trace_granularity: u32,
    pub level: u8,
    pub codegen_level: u8,
    /// 0 for no unified LTO, 1 for full and 2 for thin.
    pub unified: u8,
    pub vectorize: bool,
    pub verify_input: bool,
    pub verify_output: bool,
    pub save_temps: bool,
    pub temps_beside_inputs: bool,
    pub time_trace: bool,
    pub cs_instrument: bool,
    pub freestanding: bool,
    pub debug_pass_manager: bool,
    pub whole_program_visibility: bool,
    pub validate_vtables: bool,
    pub vtables_have_type_info: bool,
    /// A section for each function and variable, unless LLVM's options say otherwise.
    pub split_sections: bool,
    /// None of x86's relaxable relocations.
    pub plain_relocations: bool,
    /// An object for the merged module even if all the bitcode is thin.
    pub always_emit_merged: bool,
    pub prune_cache: bool,
}
passlink::mirrors!(Settings, PasslinkSettings);

impl Settings {
    /// What llvm-lto2 and LLVMgold agree on when given no option.
    pub fn new() -> Self {
        let (level, codegen_level, time_trace_granularity) = (2, 2, 500);
        Self { level, codegen_level, time_trace_granularity, vectorize: true, ..Self::default() }
    }

    pub fn set_level(&mut self, level: u8) {
        (self.level, self.vectorize) = (level, level > 1);
    }
}

#[repr(C)]
#[derive(Clone, Default)]
pub struct Remarks {
    pub file: Text,
    pub passes: Text,
    pub format: Text,
    /// A number, or `auto`.
    pub hotness_threshold: Text,
    pub with_hotness: bool,
}
passlink::mirrors!(Remarks, PasslinkRemarks);

/// `PasslinkThin`: where ThinLTO's backends run.
#[repr(C)]
#[derive(Clone, Default)]
pub struct Thin {
    /// A number, or `all`.
    pub threads: Text,
    /// What changes in a module's path to give its index's.
    pub old_prefix: Text,
    pub new_prefix: Text,
    /// The file that lists the modules of an index-only link.
    pub object_list: Text,
    pub distributor: Text,
    pub compiler: Text,
    pub distributor_args: Words,
    pub compiler_first_args: Words,
    pub compiler_args: Words,
    pub index_only: bool,
    pub emit_indexes: bool,
    pub emit_imports: bool,
}
passlink::mirrors!(Thin, PasslinkThin);

/// `PasslinkProduct`.
#[repr(C)]
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Product {
    /// Or whatever `-filetype` says.
    #[default]
    Objects,
    Assembly,
    /// Resolved and internalized, and not optimized.
    Bitcode,
    Nothing,
}

/// `PasslinkRelocation`.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub enum Relocation {
    /// As `-relocation-model` says, else position-independent.
    #[default]
    ByFlag,
    ByModule,
    Static,
    Pic,
}

#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct Words {
    items: *const Text,
    count: usize,
}
passlink::mirrors!(Words, PasslinkWords);

// SAFETY: it is a shared slice of byte strings, which nothing changes.
unsafe impl Send for Words {}

impl Words {
    pub fn is_empty(&self) -> bool {
        self.count == 0
    }

    pub fn push(&mut self, word: Text) {
        let items = [self.get(), &[word]].concat().leak();
        *self = Self { items: items.as_ptr(), count: items.len() };
    }

    pub(super) fn get(&self) -> &[Text] {
        if self.is_empty() {
            return &[];
        }
        // SAFETY: the items were leaked, or belong to the input that holds this value.
        unsafe { slice::from_raw_parts(self.items, self.count) }
    }
}

/// Reads an optimization level.
pub fn level(text: Bytes) -> Result<u8> {
    match text.get() {
        [digit @ b'0'..=b'3'] => Ok(digit - b'0'),
        other => bail!("{} is not 0, 1, 2 or 3", other.escape_ascii()),
    }
}

/// Reads a whole number.
pub fn number<T: FromStr>(text: Bytes) -> Result<T> {
    let text = String::from_utf8_lossy(text.get());
    text.parse().ok().with_context(|| format!("'{text}' is not a number in range"))
}
