//! Full LTO on all cores, with a cache.

mod switch;

pub use switch::{Options, enable};
