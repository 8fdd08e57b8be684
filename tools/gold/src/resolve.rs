//! Turns what the linker has decided about each symbol into what LLVM needs to know.

use crate::{
    api::{Linker, Output, resolution::*},
    claim::Claimed,
};
use anyhow::Result;
use passlink_engine::driver::{Resolution, Symbol, Visibility};
use std::{collections::HashSet, ffi::c_int};

/// What holds for a name across all the files.
pub struct Names<'a> {
    is_executable: bool,
    /// Some file may tell whether the output exports it.
    significant: HashSet<&'a [u8]>,
    /// Some file makes it hidden or protected.
    confined: HashSet<&'a [u8]>,
    /// The names that `--wrap` gives.
    wrapped: HashSet<Vec<u8>>,
}

impl<'a> Names<'a> {
    pub fn new(linker: &Linker, files: &'a [Claimed]) -> Result<Self> {
        let names = |filter: fn(&Symbol) -> bool| {
            let symbols = files.iter().flat_map(|file| file.input.symbols());
            symbols.filter(filter).map(|symbol| symbol.name.get()).collect()
        };
        Ok(Self {
            is_executable: !matches!(linker.output()?, Output::Relocatable | Output::SharedLibrary),
            significant: names(|symbol| !symbol.omittable),
            confined: names(|symbol| symbol.visibility() != Visibility::Default),
            wrapped: linker.wrapped()?.into_iter().collect(),
        })
    }

    pub fn resolutions(&self, file: &Claimed) -> Vec<Resolution> {
        let pairs = file.input.symbols().zip(&*file.symbols);
        pairs.map(|(symbol, theirs)| self.resolution(symbol, theirs.resolution)).collect()
    }

    fn resolution(&self, symbol: Symbol, decision: c_int) -> Resolution {
        let name = symbol.name.get();
        let is_wrapped =
            |prefix: &[u8]| name.strip_prefix(prefix).is_some_and(|it| self.wrapped.contains(it));
        let is_exported = decision == PREVAILING_FOR_IR_AND_EXPORTED;
        let prevails = is_exported || matches!(decision, PREVAILING | PREVAILING_FOR_IR_ONLY);
        Resolution {
            prevailing: prevails && !symbol.undefined,
            local: !matches!(decision, UNDEFINED | IN_SHARED_LIBRARY)
                && (self.is_executable || self.confined.contains(name)),
            visible: decision == PREVAILING
                || (is_exported && self.significant.contains(name))
                || has_bounds(symbol.section.get())
                || is_wrapped(b"")
                || is_wrapped(b"__wrap_"),
            exported: is_exported || decision == IN_SHARED_LIBRARY,
            redefined: is_wrapped(b"") || is_wrapped(b"__real_"),
        }
    }
}

/// Whether code can reach the section through `__start_NAME`, with no symbol in it named.
fn has_bounds(section: &[u8]) -> bool {
    section.first().is_some_and(|first| !first.is_ascii_digit())
        && section.iter().all(|&byte| byte == b'_' || byte.is_ascii_alphanumeric())
}
