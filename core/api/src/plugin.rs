//! The description of a plugin, and the registry's entry type.

use crate::{Pass, cpp_plugin::CppEntry};
use std::path::PathBuf;

/// Describes a plugin: its name, which is also its cargo feature, and then its passes.
///
/// An option belongs to the plugin in its own Rust module, or else in the nearest one above. Of several
/// there, it belongs to the one whose name it starts with.
#[macro_export]
macro_rules! plugin {
    ($name:literal $(, $pass:expr)* $(,)?) => {
        $crate::PassPluginInfo::new($name, $crate::origin!(), const { &[$($pass),*] })
    };
}

/// The bitcode that `passlink_build::runtime` made, for [`PassPluginInfo::carries`].
#[macro_export]
macro_rules! runtime {
    () => {
        include_bytes!(concat!(env!("OUT_DIR"), "/runtime.bc"))
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! origin {
    () => {
        $crate::internal::Origin {
            package: env!("CARGO_PKG_NAME"),
            description: env!("CARGO_PKG_DESCRIPTION"),
            module: module_path!(),
        }
    };
}

/// Where a plugin, option or statistic was declared.
#[doc(hidden)]
#[derive(Clone, Copy)]
pub struct Origin {
    pub package: &'static str,
    pub description: &'static str,
    pub module: &'static str,
}

impl Origin {
    pub fn contains(&self, other: &Self) -> bool {
        let rest = other.module.strip_prefix(self.module);
        rest.is_some_and(|rest| rest.is_empty() || rest.starts_with("::"))
    }
}

/// A plugin. Make one with [`plugin!`](crate::plugin!) and hand it to `inventory::submit!`.
pub struct PassPluginInfo {
    #[doc(hidden)]
    pub name: &'static str,
    #[doc(hidden)]
    pub origin: Origin,
    #[doc(hidden)]
    pub passes: &'static [Pass],
    #[doc(hidden)]
    pub cpp: Option<CppEntry>,
    #[doc(hidden)]
    pub option_prefix: Option<&'static str>,
    #[doc(hidden)]
    pub before: &'static [&'static str],
    #[doc(hidden)]
    pub after: &'static [&'static str],
    #[doc(hidden)]
    pub requires: &'static [&'static str],
    #[doc(hidden)]
    pub acts: fn() -> bool,
    #[doc(hidden)]
    pub prints: fn() -> bool,
    #[doc(hidden)]
    pub reads: fn() -> Vec<PathBuf>,
    #[doc(hidden)]
    pub runtime: Option<&'static [u8]>,
    #[doc(hidden)]
    pub helpers: &'static [&'static str],
    #[doc(hidden)]
    pub instruments: bool,
    #[doc(hidden)]
    pub writes: Option<(&'static str, Writer)>,
}

/// Makes the contents of a file from the records of a link.
pub type Writer = fn(records: &[&[u8]]) -> anyhow::Result<Vec<u8>>;

inventory::collect!(PassPluginInfo);

impl PassPluginInfo {
    #[doc(hidden)]
    pub const fn new(name: &'static str, origin: Origin, passes: &'static [Pass]) -> Self {
        Self {
            name,
            origin,
            passes,
            cpp: None,
            option_prefix: None,
            before: &[],
            after: &[],
            requires: &[],
            acts: || true,
            prints: || false,
            reads: Vec::new,
            runtime: None,
            helpers: &[],
            instruments: false,
            writes: None,
        }
    }

    /// Where they share a point or stage, runs before these plugins, if they are linked in.
    pub const fn before(self, plugins: &'static [&'static str]) -> Self {
        Self { before: plugins, ..self }
    }

    /// Where they share a point or stage, runs after these plugins, if they are linked in.
    pub const fn after(self, plugins: &'static [&'static str]) -> Self {
        Self { after: plugins, ..self }
    }

    /// As [`after`](Self::after), and it is an error if one of them is missing or disabled.
    pub const fn requires(self, plugins: &'static [&'static str]) -> Self {
        Self { requires: plugins, ..self }
    }

    /// Says, from the plugin's options, whether it changes the program. By default it does.
    pub const fn acts_when(self, acts: fn() -> bool) -> Self {
        Self { acts, ..self }
    }

    /// Says whether the plugin prints or writes files, so that no cache hit skips it. By default
    /// it does not. A staged plugin that neither acts nor prints is not run.
    pub const fn prints_when(self, prints: fn() -> bool) -> Self {
        Self { prints, ..self }
    }

    /// Names the files that the plugin reads, so that the workers of a distributed link can check
    /// that theirs are the same. Those in its options of type [`PathBuf`] count already.
    pub const fn reads(self, reads: fn() -> Vec<PathBuf>) -> Self {
        Self { reads, ..self }
    }

    /// Carries a runtime, from [`runtime!`](crate::runtime!). A module that refers to one of its
    /// symbols gets it; each executable or shared library keeps one copy, which no pass sees.
    pub const fn carries(self, runtime: &'static [u8]) -> Self {
        Self { runtime: Some(runtime), instruments: true, ..self }
    }

    /// Declares symbols that the passes refer to and the user's own code defines. They survive
    /// until the passes have run, and this plugin sees neither them nor the functions that they call.
    pub const fn helpers(self, symbols: &'static [&'static str]) -> Self {
        Self { helpers: symbols, instruments: true, ..self }
    }

    /// Says whether the passes instrument, and so leave out each function that has clang's
    /// `disable_sanitizer_instrumentation` or `no_profile_instrument_function`.
    /// [`helpers`](Self::helpers) and [`carries`](Self::carries) turn this on.
    pub const fn instruments(self, instruments: bool) -> Self {
        Self { instruments, ..self }
    }

    /// Has each link write `OUTPUT.EXTENSION` beside its output, with what `write` makes of the sorted
    /// records that the passes have [collected](crate::PassContext::collect) in all of its inputs.
    pub const fn writes(self, extension: &'static str, write: Writer) -> Self {
        Self { writes: Some((extension, write)), ..self }
    }

    /// For a C++ plugin: its `cl::opt`s start with `prefix`, so they can travel to the link.
    pub const fn option_prefix(self, prefix: &'static str) -> Self {
        Self { option_prefix: Some(prefix), ..self }
    }

    #[doc(hidden)]
    pub const fn cpp(self, entry: CppEntry) -> Self {
        Self { cpp: Some(entry), ..self }
    }
}
