//! `--list-plugins`.

use crate::registry;
use anyhow::Result;
use passlink::option;
use std::{
    ffi::OsString,
    io::{self, Write},
    process,
};

option! { LIST: bool = false, "list-plugins", "List the plugins that are linked in, and exit" }

/// Prints the list and exits, if the arguments or the default options ask for it.
pub fn answer(args: &[OsString]) -> Result<()> {
    if LIST.get() || args.iter().any(|arg| arg == "--list-plugins" || arg == "-list-plugins") {
        io::stdout().write_all(plugin_list().as_bytes())?;
        process::exit(0);
    }
    Ok(())
}

/// What `--list-plugins` prints.
pub fn plugin_list() -> String {
    let lines = registry::alphabetical().into_iter().map(|plugin| {
        format!("{:<16} {}", plugin.name, plugin.origin.description).trim_end().to_owned() + "\n"
    });
    lines.collect()
}
