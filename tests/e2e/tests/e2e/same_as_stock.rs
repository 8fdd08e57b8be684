//! With no plugin of ours acting, the tools' output is byte for byte stock LLVM's.

use crate::harness::{is_thorough, same_bytes, tool, tool_path};
use anyhow::Result;
use passlink_corpus::{LUA, Run, SQLITE, in_parallel, llvm, own, stock};
use pretty_assertions::assert_eq;

#[test]
fn polly_tiles_a_matrix_multiplication() -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let input = scratch.path().join("matmul.bc");
    let mut clang = stock("clang")?;
    clang.args(["-O2", "-Xclang", "-disable-llvm-passes", "-emit-llvm", "-c", "-o"]).arg(&input);
    clang.arg(own("matmul.c")).run()?;

    let flags = ["-O3", "-polly", "-S"];
    let ours = tool("opt")?.arg("-passlink-only=polly").args(flags).arg(&input).read()?;
    // The outer loop now counts 32 tiles, not 1024 rows.
    assert!(ours.contains("icmp eq i64 %polly.indvar_next, 32"), "not tiled:\n{ours}");
    assert_eq!(ours, stock("opt")?.args(flags).arg(&input).read()?);
    Ok(())
}

#[test]
fn opt_on_a_whole_program() -> Result<()> {
    let program = if is_thorough() { SQLITE } else { LUA };
    let (scratch, input) = (tempfile::tempdir()?, program.module(&[])?);
    let outputs = ["ours.bc", "stock.bc"].map(|name| scratch.path().join(name));
    let mut commands = vec![tool("opt")?, stock("opt")?];
    commands[0].arg("-passlink-only=bye,polly");
    for (opt, output) in commands.iter_mut().zip(&outputs) {
        opt.arg("-O2").arg(&input).arg("-o").arg(output);
    }
    in_parallel(commands)?;
    same_bytes(&outputs[0], &outputs[1])
}

#[test]
fn full_lto_of_lua() -> Result<()> {
    link_lua("-flto", &["-Wl,--lto-partitions=1"])
}

#[test]
fn thin_lto_of_lua() -> Result<()> {
    link_lua("-flto=thin", &[])
}

fn link_lua(mode: &str, flags: &[&str]) -> Result<()> {
    let (scratch, objects) = (tempfile::tempdir()?, LUA.objects(&["-O2", mode])?);
    let [ours, stock] = ["ours", "stock"].map(|name| scratch.path().join(name));
    let mut our_link = LUA.link(&tool_path("lto")?, &objects, &ours)?;
    our_link.args(flags).env("PASSLINK_OPTIONS", "-passlink-only=bye,polly");
    in_parallel(vec![our_link, LUA.link(&llvm()?.bin.join("ld.lld"), &objects, &stock)?])?;
    same_bytes(&ours, &stock)?;
    LUA.check(&ours).map(drop)
}
