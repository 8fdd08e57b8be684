//! Plugins that exist only for tests. A test turns on those it wants with `-passlink-only`.
mod api;
mod job;
mod knobs;
mod misbehaving;
mod placement;
mod planted;
mod promise;
mod rewriting;
mod stamps;
mod undeclared;
use {passlink_test_cpp_one as _, passlink_test_cpp_two as _};

/// Runs the examples in the manual.
#[cfg(doctest)]
#[doc = include_str!("../../../docs/ir.md")]
#[doc = include_str!("../../../docs/transforms.md")]
#[doc = include_str!("../../../docs/analyses.md")]
struct Manual;
