//! Finds the tools under test.

use anyhow::{Context, Result, ensure};
use std::{
    env, fs,
    path::{Path, PathBuf},
    process::Command,
};

/// The root of the repository.
pub fn checkout() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).unwrap()
}

/// A tool or shared library with every plugin, such as `opt`. `examples/opt` has the test plugins
/// too, and no plugin takes its placement there until `-passlink-only` names it.
pub fn tool_path(name: &str) -> Result<PathBuf> {
    let folder = env::var_os("PASSLINK_TEST_TOOLS")
        .context("PASSLINK_TEST_TOOLS is not set: run these tests with `cargo xtask test e2e`")?;
    let path = Path::new(&folder).join(name);
    ensure!(path.exists(), "{} was not built", path.display());
    Ok(path)
}

/// A command that runs [`tool_path`].
pub fn tool(name: &str) -> Result<Command> {
    tool_path(name).map(Command::new)
}

/// Whether to try all that would take too long for every build.
pub fn is_thorough() -> bool {
    env::var_os("PASSLINK_TEST_EVERYTHING").is_some()
}

/// Fails unless two files hold the same bytes.
pub fn same_bytes(ours: &Path, stock: &Path) -> Result<()> {
    ensure!(
        fs::read(ours)? == fs::read(stock)?,
        "{} and {} differ",
        ours.display(),
        stock.display()
    );
    Ok(())
}
