//! Seeded random text for our parsers: each run works, or is refused with a message.

use super::{Scratch, orderly};
use anyhow::{Context, Result, ensure};
use fastrand::Rng;
use passlink_corpus::Run;
use std::{ffi::OsStr, fs, os::unix::ffi::OsStrExt, process::Command};

/// Up to `most` of the pieces, which are separated by `|`.
fn jumble(random: &mut Rng, pieces: &[u8], most: usize) -> Vec<u8> {
    let pieces: Vec<_> = pieces.split(|&byte| byte == b'|').collect();
    (0..random.usize(..=most)).flat_map(|_| pieces[random.usize(..pieces.len())]).copied().collect()
}

/// `case` makes a command, and says what its input is.
fn fuzz(runs: u64, mut case: impl FnMut(&mut Rng) -> Result<(Command, Vec<u8>)>) -> Result<()> {
    let mut accepted = 0;
    for seed in 0..runs {
        let (mut command, input) = case(&mut Rng::with_seed(seed))?;
        let (output, input) = (command.output()?, input.escape_ascii().to_string());
        let stderr = orderly(&output).with_context(|| input.clone())?;
        ensure!(output.status.success() || !stderr.is_empty(), "no message for {input}");
        accepted += u64::from(output.status.success());
    }
    ensure!(0 < accepted && accepted < runs, "{accepted} of {runs} were accepted");
    Ok(())
}

#[test]
fn pipeline_parameters() -> Result<()> {
    let scratch = Scratch::new()?;
    fuzz(150, |random| {
        let passes = ["knobs", "watermark", "goodbye", "call-count", "print<opcode-count>"];
        let pieces = b"text=|number=|key|once|wave-goodbye|no-|;|;|=|<|>|(|)|,|-1|99999999999999999999|\xff|\n| ";
        let pass = random.choice(passes).unwrap().as_bytes();
        let pipeline = [pass, b"<", &jumble(random, pieces, 5), b">"].concat();
        let mut opt =
            scratch.shell("$OURS/examples/opt -disable-output good.o -passes=\"$TEXT\"")?;
        opt.env("TEXT", OsStr::from_bytes(&pipeline));
        Ok((opt, pipeline))
    })
}

#[test]
fn places() -> Result<()> {
    let scratch = Scratch::new()?;
    fuzz(100, |random| {
        let pass = jumble(random, b"goodbye|goodbye|watermark|split-gep|print<opcode-count>", 1);
        let pieces = b"after:|after:sroa|after:licm|Peephole|Late|PreCodeGen|goodbye|@|,|(|<|\xff";
        let place = [pass, b"@".into(), jumble(random, pieces, 2)].concat();
        let mut opt =
            scratch.shell("$OURS/opt -O1 -disable-output good.o -passlink-place=$TEXT")?;
        opt.env("TEXT", OsStr::from_bytes(&place));
        Ok((opt, place))
    })
}

#[test]
fn reproducer_folders() -> Result<()> {
    let scratch = Scratch::new()?;
    let make =
        "mkdir folder; echo 'define void @victim() { ret void }' | $STOCK/llvm-as -o victim.bc";
    scratch.shell(make)?.capture()?;
    let module = fs::read(scratch.0.path().join("victim.bc"))?;
    fuzz(60, |random| {
        let pieces = b" |'|\"|\\|\r\n|#|\0|\xff|(|)|,|<once>| -knobs-number=| -O2| --| -o| @absent| -passes=";
        let arguments = [b"-passes=gives-up".into(), jumble(random, pieces, 3)].concat();
        let length = if random.u8(..4) == 0 { random.usize(..module.len()) } else { module.len() };
        fs::write(scratch.0.path().join("folder/opt.args"), &arguments)?;
        fs::write(scratch.0.path().join("folder/module.bc"), &module[..length])?;
        Ok((scratch.shell("$OURS/examples/reduce -j1 folder -o reduced.ll")?, arguments))
    })
}
