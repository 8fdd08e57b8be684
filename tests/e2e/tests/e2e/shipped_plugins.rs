//! `watermark` and `call-count` on inputs that lit cannot spell, and on a real program.

use crate::harness::{tool, tool_path};
use anyhow::{Context, Result};
use passlink_corpus::{LUA, Run, stock};
use pretty_assertions::assert_eq;
use std::{cmp::Reverse, ffi::OsString, fs, os::unix::ffi::OsStringExt, process::Command};

fn bytes(parts: &[&[u8]]) -> OsString {
    OsString::from_vec(parts.concat())
}

#[test]
fn a_watermark_holds_any_bytes() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let [input, marked, program] = ["in.ll", "out.bc", "program"].map(|it| folder.path().join(it));
    fs::write(&input, "define i32 @main() { ret i32 0 }")?;
    let every_byte: Vec<u8> = (1..=255).collect();
    for text in [&b""[..], b"%s%n \"'\\<;>", &every_byte.repeat(200)] {
        let mut opt = tool("opt")?;
        opt.args(["-passlink-only=watermark", "-O2"]).arg(&input).arg("-o").arg(&marked);
        opt.args([bytes(&[b"-watermark-text=", text]), bytes(&[b"-watermark-key=", &every_byte])]);
        opt.capture()?;
        stock("clang")?.arg(&marked).arg("-o").arg(&program).capture()?;
        let run =
            Command::new(&program).env("PASSLINK_WATERMARK", bytes(&[&every_byte])).capture()?;
        assert_eq!(run.stderr, [b"watermark: ", text, b"\n"].concat());
    }
    Ok(())
}

#[test]
fn lua_gives_a_sorted_profile() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let program = folder.path().join("lua");
    let mut link = LUA.link(&tool_path("lto")?, &LUA.objects(&["-O0", "-flto=thin"])?, &program)?;
    link.args(["-O0", "-Wl,-mllvm,-passlink-only=call-count"]).capture()?;

    let profile = LUA.check(&program)?;
    let parse = |line: &str| {
        let (count, name) = line.split_once('\t').context("no tab")?;
        Ok((Reverse(count.parse::<u64>()?), name.to_owned()))
    };
    let lines = profile.lines().map(parse).collect::<Result<Vec<_>>>()?;
    assert!(lines.len() > 300 && lines.is_sorted(), "{profile}");
    assert!(lines.contains(&(Reverse(1), "lua_newstate".into())), "{profile}");
    Ok(())
}
