//! Rewrites `&a[i + 4]` as `&a[i] + 4`, so that neighbouring accesses share one address.
#![forbid(unsafe_code)]
use passlink::prelude::*;

const SPLIT: Pass =
    Pass::pipeline("split-gep", Unit::Function, "separate-const-offset-from-gep<lower-gep>");

inventory::submit! { plugin!("split-gep", SPLIT.at(Point::OptimizerLast).levels(&[Level::O3])) }
