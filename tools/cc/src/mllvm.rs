//! The plugins' options among clang's arguments.
//!
//! The driver never sees them. It would drop them from a link with a warning, hand them to stock
//! clang's assembler, and write a watermark's text into the object under `-frecord-command-line`.

use crate::words::after;
use anyhow::Result;
use passlink_schedule::options::{self, Setting, words::settings};
use std::{ffi::OsString, ops::Range};

/// Removes them from `words`, and returns them in order.
pub fn take(words: &mut Vec<OsString>) -> Result<Vec<Setting>> {
    let (mut spans, values): (Vec<_>, Vec<_>) = llvm_words(words).into_iter().unzip();
    let mut taken = Vec::new();
    let mut index = 0;
    while index < values.len() {
        // Alone, an option that wants the next word as its value is an error.
        let alone = settings(&values[index..=index]).next().is_some_and(|setting| setting.is_ok());
        let is_pair = !alone && after("-", &values[index]).is_some();
        let own = index..values.len().min(index + 1 + usize::from(is_pair));
        match settings(&values[own.clone()]).next() {
            Some(Ok(setting)) if options::belongs_to_plugins(&setting.name) => taken.push(setting),
            Some(Err(error)) if is_pair && is_plugins(&values[index]) => return Err(error),
            _ => spans[own.clone()].fill(0..0),
        }
        index = own.end;
    }
    spans.into_iter().rev().for_each(|span| drop(words.drain(span)));
    Ok(taken)
}

fn is_plugins(word: &OsString) -> bool {
    options::belongs_to_plugins(word.to_string_lossy().trim_start_matches('-'))
}

/// How `-cc1` and lld take them.
pub fn spell(settings: &[Setting]) -> impl Iterator<Item = OsString> {
    settings.iter().flat_map(|setting| ["-mllvm".into(), setting.word()])
}

/// Each word that is meant for LLVM, with the arguments that carry it.
fn llvm_words(words: &[OsString]) -> Vec<(Range<usize>, OsString)> {
    let mut found = Vec::new();
    let mut start = 1;
    while start < words.len() && words[start] != "--" {
        let (length, value) = match &words[start..] {
            [flag, value, ..] if flag == "-mllvm" => (2, Some(value.as_os_str())),
            [x, flag, y, value, ..] if [x, flag, y] == ["-Xclang", "-mllvm", "-Xclang"] => {
                (4, Some(value.as_os_str()))
            }
            [flag, _, ..] if ["-Xlinker", "-Xassembler", "-Xclang"].iter().any(|x| flag == x) => {
                (2, None)
            }
            _ => (1, after("-mllvm=", &words[start])),
        };
        found.extend(value.map(|value| (start..start + length, value.to_owned())));
        start += length;
    }
    found
}
