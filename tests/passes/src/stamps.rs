//! A plugin for each stage. Each makes every function call the user's `stamp(char)` on entry.

use passlink::prelude::*;
use std::{fs, path::PathBuf};

macro_rules! stamping {
    ($name:literal, $stage:ident, $letter:expr) => {
        plugin!($name, Pass::function($name, |f, cx| stamp(f, $letter, cx)).stage(Stage::$stage))
            .helpers(&["stamp"])
            .prints_when(|| LOUD.get())
    };
}

inventory::submit! { stamping!("stamp-early", Early, b'E') }
inventory::submit! { stamping!("stamp-whole", WholeProgram, b'W') }
inventory::submit! { stamping!("stamp-late", Late, late_letter()?) }
option! { LETTER: String = "L".into(), "stamp-letter", "The letter of the Late stamp" }
option! { FILE: Option<PathBuf> = None, "stamp-file", "A file that starts with that letter" }
option! { LOUD: bool = false, "stamp-loud", "Print each function that is stamped" }

fn late_letter() -> Result<u8> {
    let text = FILE.get().map_or(Ok(LETTER.get().into()), fs::read)?;
    text.first().copied().context("no letter")
}

fn stamp<'ir>(function: FunctionValue<'ir>, letter: u8, cx: &PassContext<'ir>) -> Result<Changed> {
    if LOUD.get() {
        eprintln!("stamping {}", function.name());
    }
    let context = cx.module().get_context();
    let int = context.i32_type();
    let helper = cx.module().declare("stamp", context.void_type().fn_type(&[int.into()], false))?;
    let letter = int.const_int(letter.into(), false);
    let entry = function.entry().context("nowhere to stamp")?;
    cx.insert(entry, |builder| Ok(builder.build_call(helper, &[letter.into()], "")?))?;
    Ok(Changed::Instructions)
}
