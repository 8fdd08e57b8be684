//! Hides a text in the program. Run with `PASSLINK_WATERMARK=KEY`, the program prints it.
//!
//! The pass changes no code. It adds one record, the text scrambled with the key, to a section that
//! `runtime/watermark.c` reads at start-up. The key itself is not stored.
#![forbid(unsafe_code)]

use passlink::prelude::*;

use inkwell::{GlobalVisibility, module::Linkage};
use std::{ffi::OsString, iter, os::unix::ffi::OsStrExt};

inventory::submit! {
    plugin!("watermark", Pass::module("watermark", run).stage(Stage::Early))
        .carries(passlink::runtime!())
        .instruments(false)
}
option! { TEXT: OsString = "passlink".into(), "watermark-text", "The text to hide in the program" }
option! { KEY: Secret<OsString> = Secret("show".into()), "watermark-key", "The value of PASSLINK_WATERMARK that shows it" }

/// Names outlast `strip`, so this one says nothing, least of all the default text.
const SECTION: &str = "__wm_data";

fn run<'ir>(module: &Module<'ir>, cx: &PassContext<'ir>) -> Result<Changed> {
    let (tag, scrambled) = scramble(KEY.get().0.as_bytes(), TEXT.get().as_bytes());
    // With a dot, so that libtool does not take it for a name in C.
    let name = format!("__wm.{tag:016x}");
    if module.get_global(&name).is_some_and(|record| !record.is_declaration()) {
        return Ok(Changed::Nothing);
    }

    let context = module.get_context();
    let word = |value| context.i64_type().const_int(value, false).into();
    let fields =
        [word(tag), word(scrambled.len() as u64), context.const_string(&scrambled, false).into()];
    let content = context.const_struct(&fields, false);
    let record = module.add_global(content.get_type(), None, &name);
    cx.set_initializer(record, content)?;
    record.set_constant(true);
    record.set_section(Some(SECTION));
    record.set_alignment(8);
    // The linker keeps one of the records that all the objects bring.
    record.set_linkage(Linkage::WeakODR);
    record.set_visibility(GlobalVisibility::Hidden);
    record.set_comdat(module.get_or_insert_comdat(&name));
    cx.keep(record);
    let runtime = module.declare("__wm_start", context.void_type().fn_type(&[], false))?;
    cx.keep(runtime);
    Ok(Changed::Instructions)
}

/// Returns a tag and the scrambled text. The tag tells the right key from a wrong one, and gives
/// each text its own stream of masks.
fn scramble(key: &[u8], text: &[u8]) -> (u64, Vec<u8>) {
    let absorb =
        |state, bytes: &[u8]| bytes.iter().fold(state, |state, &byte| mix(state, byte.into()));
    let secret = absorb(0, key);
    let tag = absorb(mix(secret, text.len() as u64), text);
    let masks = (0..).map(|index| mix(mix(secret, tag), index) as u8);
    (tag, iter::zip(text, masks).map(|(byte, mask)| byte ^ mask).collect())
}

/// The same as `mix` in the runtime. Adding `state` at the end keeps it from being run backwards.
fn mix(state: u64, input: u64) -> u64 {
    const GOLDEN: u64 = 0x9e37_79b9_7f4a_7c15;
    let round = |x: u64, _| (x ^ (x >> 29)).wrapping_add(1).wrapping_mul(GOLDEN).rotate_left(32);
    (0..4).fold(state ^ input, round).wrapping_add(state)
}
