//! Counts the entries to each function that survives optimization.
//!
//! Each module gets one table with a record for each function, and each function starts by
//! incrementing its record. The linker joins the tables in one section, which
//! `runtime/call_count.c` prints at exit.
#![forbid(unsafe_code)]

mod increment;

use increment::Increment;
use passlink::prelude::*;

inventory::submit! {
    plugin!("call-count", Pass::module("call-count", run).stage(Stage::Late))
        .carries(passlink::runtime!())
}
statistic! { COUNTED, "functions counted" }

const SECTION: &str = "passlink_call_counts";
const COUNTER_SIZE: usize = size_of::<u64>();

fn run<'ir>(module: &Module<'ir>, cx: &PassContext<'ir>) -> Result<Changed> {
    let mut records = Vec::new();
    let mut counters = Vec::new();
    for function in cx.functions() {
        // The body of an `available_externally` function is never emitted.
        let is_emitted = function.get_linkage() != Linkage::AvailableExternally;
        if let Some(entry) = function.entry().filter(|_| is_emitted) {
            counters.push((entry, records.len()));
            add_record(&mut records, &function.name_bytes());
        }
    }
    if counters.is_empty() {
        return Ok(Changed::Nothing);
    }

    let context = module.get_context();
    let records = context.const_string(&records, false);
    let table = module.add_global(records.get_type(), None, "call_counts");
    cx.set_initializer(table, records)?;
    table.set_linkage(Linkage::Private);
    table.set_section(Some(SECTION));
    table.set_alignment(COUNTER_SIZE as u32);
    cx.keep(table);
    let runtime = module.declare("__call_count_start", context.void_type().fn_type(&[], false))?;
    cx.keep(runtime);

    COUNTED.add(counters.len());
    let increment = Increment::new(module, cx)?;
    for (entry, offset) in counters {
        let offset = context.i64_type().const_int(offset as u64, false);
        cx.insert(entry, |builder| {
            increment.build(builder, builder.build_offset(table.as_pointer_value(), offset)?)
        })?;
    }
    Ok(Changed::Instructions)
}

/// A counter, the printed name, and zeros up to the next counter. It holds no pointer, so it costs
/// nothing at start-up.
fn add_record(records: &mut Vec<u8>, name: &[u8]) {
    records.extend([0; COUNTER_SIZE]);
    records.extend(escaped(symbol(name)).bytes());
    records.resize((records.len() + 1).next_multiple_of(COUNTER_SIZE), 0);
}

/// The name without LLVM's mark for an `asm` label, and without ThinLTO's `.llvm.HASH`.
fn symbol(name: &[u8]) -> &[u8] {
    let name = name.strip_prefix(b"\x01").unwrap_or(name);
    let digits = name.iter().rev().take_while(|byte| byte.is_ascii_digit()).count();
    match name[..name.len() - digits].strip_suffix(b".llvm.") {
        Some(stem) if digits > 0 => stem,
        _ if name.is_empty() => b"__unnamed",
        _ => name,
    }
}

/// Writes `\xNN` for each byte that could break a line or be taken for another name.
fn escaped(name: &[u8]) -> String {
    let escape =
        |bytes: &[u8]| bytes.iter().map(|byte| format!("\\x{byte:02x}")).collect::<String>();
    let mut text = String::new();
    for chunk in name.utf8_chunks() {
        for character in chunk.valid().chars() {
            if character.is_control() || matches!(character, '\\' | '\u{2028}' | '\u{2029}') {
                text += &escape(character.to_string().as_bytes());
            } else {
                text.push(character);
            }
        }
        text += &escape(chunk.invalid());
    }
    text
}
