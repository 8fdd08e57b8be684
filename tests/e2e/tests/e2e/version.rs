//! `--version` and `--help` of every program.

use crate::harness::tool;
use anyhow::Result;
use passlink_corpus::{Run, llvm, stock};

#[test]
fn the_version_is_the_stock_tools_and_one_more_line() -> Result<()> {
    let listing = tool("opt")?.arg("--list-plugins").read()?;
    let plugins: Vec<_> = listing.lines().filter_map(|line| line.split(' ').next()).collect();
    let (version, llvm) = (env!("CARGO_PKG_VERSION"), &llvm()?.version);
    let added = format!("passlink {version} on LLVM {llvm}, plugins: {}\n", plugins.join(", "));
    for (ours, theirs) in
        [("opt", "opt"), ("lto", "ld.lld"), ("passcc", "clang"), ("passcxx", "clang++")]
    {
        let printed = tool(ours)?.arg("--version").read()?;
        // Build systems read the first line.
        assert!(printed.contains(&format!("\n{added}")), "{ours}: {printed}");
        assert_eq!(printed.replace(&added, ""), stock(theirs)?.arg("--version").read()?);
    }
    assert_eq!(tool("reduce")?.arg("--version").read()?, added);
    Ok(())
}

#[test]
fn the_help_has_the_plugins_options() -> Result<()> {
    for line in ["opt", "lto", "lto run", "passcc", "passcxx", "reduce"] {
        let words: Vec<_> = line.split(' ').collect();
        let help = tool(words[0])?.args(&words[1..]).arg("--help").read()?;
        for option in ["-wave-goodbye", "-watermark-text", "-passlink-only"] {
            assert!(help.contains(option), "{line} --help lacks {option}");
        }
    }
    Ok(())
}
