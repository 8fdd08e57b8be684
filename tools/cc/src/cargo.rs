//! Without `--target`, cargo gives its own helper programs the project's linker too.

use crate::words::after;
use memchr::memmem;
use passlink_schedule::options::Setting;
use std::{env, ffi::OsString, fs};

const PROC_MACRO_SYMBOL: &[u8] = b"__rustc_proc_macro_decls_";

/// The option that keeps all passes off the link of a build script or a procedural macro.
pub fn exemption(arguments: &[OsString]) -> Option<Setting> {
    let name = env::var_os("CARGO_CRATE_NAME")?;
    let is_build_script =
        after("build_script_", &name).is_some() && env::var_os("CARGO_BIN_NAME").is_none();
    let mut exports = arguments.iter().filter_map(|word| after("-Wl,--version-script=", word));
    let lists_macros =
        |file| fs::read(file).is_ok_and(|list| memmem::find(&list, PROC_MACRO_SYMBOL).is_some());
    (is_build_script || exports.any(lists_macros))
        .then(|| Setting { name: "passlink-only".into(), value: OsString::new() })
}
