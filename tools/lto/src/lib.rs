//! `ld.lld`, with the plugins that are linked in.

mod lld;

use passlink_selection as _;
use std::{env, process::ExitCode};

pub fn main() -> ExitCode {
    let args: Vec<_> = env::args_os().collect();
    passlink_host::start(&args);
    passlink_schedule::reproducer::enable();
    lld::run(args)
}
