//! Selecting functions by name.

use crate::{
    FunctionExt, OptionValue, ValueExt,
    bytes::{Buffer, Bytes},
    ffi,
};
use anyhow::Result;
use inkwell::values::FunctionValue;
use std::{
    ffi::{OsStr, OsString},
    os::unix::ffi::OsStrExt,
};

/// A pattern for function names, with `*`, `?`, `[a-z]` and `\` as in a linker script.
///
/// ```
/// # use passlink::prelude::*;
/// option! { ONLY: Vec<NamePattern> = Vec::new(), "trace-only", "Trace these functions" }
///
/// fn is_traced(function: FunctionValue) -> bool {
///     ONLY.get().iter().any(|pattern| pattern.matches(function))
///         || function.annotations().iter().any(|text| text == "trace")
/// }
/// # inventory::submit! { plugin!("trace", Pass::function("trace", |function, _| {
/// #     assert_eq!(is_traced(function), function.name() != "other");
/// #     Ok(Changed::Nothing)
/// # })) }
/// # fn main() { passlink_testing::run("trace<only=net::*>", "
/// #   define void @_ZN3net4sendEv() { ret void }
/// #   define void @other() { ret void }").unwrap(); }
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NamePattern(OsString);

impl NamePattern {
    /// Checks the pattern's syntax.
    pub fn new(pattern: impl Into<OsString>) -> Result<Self> {
        let pattern = Self(pattern.into());
        Buffer::complaint(|error| {
            ffi::passlink_glob_matches(Bytes::new(pattern.0.as_bytes()), Bytes::new(""), error);
        })?;
        Ok(pattern)
    }

    /// Whether the whole of the function's name, or of its demangled name, fits.
    pub fn matches(&self, function: FunctionValue) -> bool {
        self.fits(&function.name_bytes()) || self.fits(function.demangled_name().as_bytes())
    }

    fn fits(&self, name: &[u8]) -> bool {
        let mut fits = false;
        Buffer::bytes(|error| {
            fits =
                ffi::passlink_glob_matches(Bytes::new(self.0.as_bytes()), Bytes::new(name), error);
        });
        fits
    }
}

impl OptionValue for NamePattern {
    const PLACEHOLDER: Option<&'static str> = Some("pattern");

    fn parse(text: &OsStr) -> Result<Self> {
        Self::new(text)
    }

    fn text(&self) -> OsString {
        self.0.clone()
    }
}
