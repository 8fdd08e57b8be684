//! LLVM's `opt`, with the plugins that are linked in.
#![forbid(unsafe_code)]

use libmimalloc_sys as _;
use passlink_selection as _;
use std::{env, process::ExitCode};

pub fn main() -> ExitCode {
    let args: Vec<_> = env::args_os().collect();
    passlink_host::start(&args);
    ExitCode::from(passlink_host::opt::run(&args) as u8)
}
