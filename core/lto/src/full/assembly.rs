//! What a piece of assembly may have to do with the rest of its object file. LLVM knows nothing
//! of that, and this errs on the side of too much.

/// The directives that leave no trace in the assembler.
const HARMLESS: [&[u8]; 8] = [
    b".align",
    b".att_syntax",
    b".balign",
    b".byte",
    b".globl",
    b".intel_syntax",
    b".lto_discard",
    b".p2align",
];

fn is_in_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.' | 0x80..)
}

fn words(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split(|&byte| !is_in_word(byte))
}

/// All that may be a symbol's name. A `$` is part of a name or stands before one.
pub fn names(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    let with_dollars = text.split(|&byte| !is_in_word(byte) && byte != b'$');
    let quoted = text.split(|&byte| byte == b'"');
    words(text).chain(with_dollars).chain(quoted).filter(|name| !name.is_empty())
}

/// Whether it defines no symbol or macro that other code could use.
pub fn is_plain(text: &[u8]) -> bool {
    let mut before_colons = text.split(|&byte| byte == b':').rev().skip(1);
    !text.contains(&b'=')
        && !before_colons.any(ends_in_label)
        && words(text).all(|word| !word.starts_with(b".") || HARMLESS.contains(&word))
}

/// Tells `name:` from `1:`, `%fs:` and `${0:k}`.
fn ends_in_label(text: &[u8]) -> bool {
    let text = text.trim_ascii_end();
    let word = words(text).last().unwrap_or_default();
    let before = &text[..text.len() - word.len()];
    let is_number = !word.is_empty() && word.iter().all(u8::is_ascii_digit);
    !(is_number || before.ends_with(b"%") || before.ends_with(b"{"))
}

/// Whether the object depends on a file that no cache key covers.
pub fn reads_files(text: &[u8]) -> bool {
    let reads = |word: &[u8]| [".incbin", ".include"].map(str::as_bytes).contains(&word);
    words(&text.to_ascii_lowercase()).any(reads)
}
