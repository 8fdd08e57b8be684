//! LLVMgold's `-plugin-opt`s.

use crate::api::{Linker, Output};
use anyhow::{Context, Result, bail};
use passlink::bytes::Bytes;
use passlink_engine::driver::{Product, Relocation, Settings, level, number};
use std::{
    ffi::{OsStr, OsString},
    os::unix::ffi::OsStrExt,
};

type Text = &'static [u8];

pub struct Options {
    pub settings: Settings,
    /// Where to keep the objects.
    pub object_path: Text,
    pub library_path: Text,
    /// What changes in the name of a file of summaries to give that of the full bitcode.
    pub suffixes: (Text, Text),
    /// LLVM's and the plugins' own, as a command line.
    pub others: Vec<OsString>,
}

impl Options {
    pub fn read(linker: &Linker) -> Result<Self> {
        let output = linker.output()?;
        let settings = Settings {
            output: Bytes::new(linker.output_name()),
            relocation: match output {
                Output::Relocatable => Relocation::ByModule,
                Output::Executable => Relocation::Static,
                Output::SharedLibrary | Output::PositionIndependentExecutable => Relocation::Pic,
            },
            split_sections: output != Output::Relocatable,
            plain_relocations: true,
            temps_beside_inputs: true,
            prune_cache: true,
            default_triple: Bytes::new(passlink_engine::driver::host_triple()),
            ..Settings::new()
        };
        let others = vec!["libpasslink_gold.so".into()];
        let mut this =
            Self { settings, object_path: b"", library_path: b"", suffixes: (b"", b""), others };
        for word in linker.options() {
            this.set(word).with_context(|| format!("-plugin-opt={}", word.escape_ascii()))?;
        }
        this.settings.always_emit_merged = !this.object_path.is_empty();
        let has = |name: &str| linker.options().any(|word| word == name.as_bytes());
        if has("unifiedlto") {
            this.settings.unified = if has("thinlto") { 2 } else { 1 };
        }
        Ok(this)
    }

    /// Whether the last of LLVM's options has had no value, which may then be the next word.
    fn may_want_value(&self) -> bool {
        let last = self.others.last().map_or(&[][..], |word| word.as_bytes());
        last.starts_with(b"-") && !last.contains(&b'=')
    }

    fn set(&mut self, word: Text) -> Result<()> {
        let end = word.iter().position(|&byte| byte == b'=').map_or(word.len(), |at| at + 1);
        let (name, text) = word.split_at(end);
        let (all, value) = (&mut self.settings, Bytes::new(text));
        match name {
            [b'-', ..] => self.others.push(OsStr::from_bytes(word).into()),
            [b'O', digit @ ..] => {
                all.set_level(level(Bytes::new(digit))?);
                all.codegen_level = all.level;
            }
            b"mcpu=" => all.cpu = value,
            b"mtriple=" => all.override_triple = value,
            b"jobs=" => all.thin.threads = value,
            b"lto-partitions=" => all.partitions = number(value)?,
            b"obj-path=" => self.object_path = text,
            b"extra-library-path=" => self.library_path = text,
            b"emit-llvm" => all.product = Product::Bitcode,
            b"emit-asm" => all.product = Product::Assembly,
            b"disable-output" => all.product = Product::Nothing,
            b"save-temps" => all.save_temps = true,
            b"thinlto-index-only" | b"thinlto-index-only=" => {
                (all.thin.index_only, all.thin.object_list) = (true, value);
            }
            b"thinlto-emit-imports-files" => all.thin.emit_imports = true,
            b"thinlto-prefix-replace=" => {
                let (old, new) = old_and_new(text)?;
                (all.thin.old_prefix, all.thin.new_prefix) = (Bytes::new(old), Bytes::new(new));
            }
            b"thinlto-object-suffix-replace=" => self.suffixes = old_and_new(text)?,
            b"cache-dir=" => all.cache_dir = value,
            b"cache-policy=" => all.cache_policy = value,
            b"sample-profile=" => all.sample_profile = value,
            b"cs-profile-generate" => all.cs_instrument = true,
            b"cs-profile-path=" => all.cs_profile = value,
            b"whole-program-visibility" => all.whole_program_visibility = true,
            b"dwo_dir=" => all.dwo_dir = value,
            b"debug-pass-manager" => all.debug_pass_manager = true,
            b"opt-remarks-filename=" => all.remarks.file = value,
            b"opt-remarks-passes=" => all.remarks.passes = value,
            b"opt-remarks-format=" => all.remarks.format = value,
            b"opt-remarks-with-hotness" => all.remarks.with_hotness = true,
            b"opt-remarks-hotness-threshold=" => all.remarks.hotness_threshold = value,
            b"stats-file=" => all.stats_file = value,
            b"time-trace=" => (all.time_trace, all.time_trace_file) = (true, value),
            b"time-trace-granularity=" => all.time_trace_granularity = number(value)?,
            // These two count only together.
            b"thinlto" | b"unifiedlto" => {}
            // Both are so already.
            b"disable-verify" | b"new-pass-manager" => {}
            _ if self.may_want_value() => self.others.push(OsStr::from_bytes(word).into()),
            _ => bail!("no such option; LLVM's and the plugins' options start with a dash"),
        }
        Ok(())
    }
}

fn old_and_new(text: Text) -> Result<(Text, Text)> {
    let at = text.iter().position(|&byte| byte == b';').context("expected OLD;NEW")?;
    Ok((&text[..at], &text[at + 1..]))
}
