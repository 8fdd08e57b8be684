//! The plugins' options among clang's arguments.
//!
//! The driver never sees them. It would drop them from a link with a warning, hand them to stock
//! clang's assembler, and write a watermark's text into the object under `-frecord-command-line`.

use crate::words::after;
use anyhow::{Result, bail};
use bstr::ByteSlice;
use passlink_schedule::options::{
    self, Setting, defaults,
    words::{option, secret_in, settings},
};
use std::{
    ffi::{OsStr, OsString},
    ops::Range,
    os::unix::ffi::{OsStrExt, OsStringExt},
};

/// What can be joined to an option of LLVM's among the linker's words.
const LINKER_FLAGS: [&str; 4] = ["-mllvm=", "--mllvm=", "-plugin-opt=", "--plugin-opt="];
/// An option that adds nothing to a list.
const STAND_IN: &str = "-passlink-helper-callees=";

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
    option(word).is_some_and(|(name, _)| options::belongs_to_plugins(&name))
}

/// As [`take`], for the options that a plugin declares and that stand among the linker's words: the
/// compiles of the same command need them too. Each leaves its `-mllvm` behind, and so its linker.
pub fn take_from_linker(words: &mut [OsString]) -> Vec<Setting> {
    let mut taken = Vec::new();
    let mut take = |piece: &[u8]| {
        let flag = LINKER_FLAGS
            .into_iter()
            .find(|flag| piece.starts_with(flag.as_bytes()))
            .unwrap_or_default();
        match settings(&[OsStr::from_bytes(&piece[flag.len()..])]).next() {
            Some(Ok(setting)) if options::is_declared_by_plugin(&setting.name) => {
                taken.push(setting);
                [flag, STAND_IN].concat().into_bytes()
            }
            _ => piece.to_vec(),
        }
    };
    for index in 1..words.len() {
        let word = words[index].as_bytes();
        if words[index - 1] == "-Xlinker" || words[index - 1] == "--for-linker" {
            words[index] = OsString::from_vec(take(word));
        } else if word.starts_with(b"-Wl,") {
            let pieces: Vec<_> = word.split(|&byte| byte == b',').map(&mut take).collect();
            words[index] = OsString::from_vec(pieces.join(&b','));
        }
    }
    taken
}

/// Takes out of a job the secrets that the driver has found by itself, as in a configuration
/// file, also where the job is to record the command line.
pub fn hide_secrets(job: &mut [OsString]) -> Result<()> {
    let secrets: Vec<_> = take(&mut job.to_vec())?.into_iter().filter(Setting::is_secret).collect();
    for secret in &secrets {
        let spelled = secret.word();
        for carrier in job.iter_mut() {
            // A recorded command line has a backslash before each space and backslash.
            let escape =
                |&byte: &u8| b" \\".contains(&byte).then_some(b'\\').into_iter().chain([byte]);
            let escaped: Vec<u8> = spelled.as_bytes().iter().flat_map(escape).collect();
            let text =
                carrier.as_bytes().replace(spelled.as_bytes(), STAND_IN).replace(escaped, STAND_IN);
            *carrier = OsString::from_vec(text);
        }
    }
    // A value may also be the word behind the next -mllvm.
    for index in 0..job.len().saturating_sub(2) {
        let is_alone = option(&job[index]).is_some_and(|(_, value)| value.is_none());
        if is_alone && secret_in(job[index].as_bytes()).is_some() && job[index + 1] == "-mllvm" {
            (job[index], job[index + 2]) = (STAND_IN.into(), STAND_IN.into());
        }
    }
    // SAFETY: clang's driver has one thread.
    unsafe { defaults::share_secrets(&secrets) }
}

/// Refuses a job that still holds a secret, in a spelling that could not be taken out.
pub fn check_no_secret(job: &[OsString]) -> Result<()> {
    let is_carrier = |[before, word]: &&[OsString; 2]| {
        let is_list =
            ["-Wl,", "--for-linker=", "-Xclangas="].iter().any(|flag| after(flag, word).is_some())
                || ["-record-command-line", "-dwarf-debug-flags"].iter().any(|it| before == it);
        // Only the name counts, since another option's value may be any text.
        let flag = LINKER_FLAGS.iter().find_map(|flag| after(flag, word));
        let name = option(flag.unwrap_or(word)).map(|(name, _)| format!("-{name}"));
        is_list
            || name.is_some_and(|name| secret_in(name.as_bytes()).is_some() && !name.contains(' '))
    };
    match job.array_windows().filter(is_carrier).find_map(|[_, word]| secret_in(word.as_bytes())) {
        Some(name) => bail!(
            "this spelling would put the secret -{name} into a job's command line or output; give -mllvm -{name}=VALUE"
        ),
        None => Ok(()),
    }
}

/// The plugins' options among words that are meant for LLVM.
pub fn of_plugins(words: &[OsString]) -> Vec<Setting> {
    settings(words).flatten().filter(|setting| options::belongs_to_plugins(&setting.name)).collect()
}

/// The command line as it may be printed.
pub fn without_secrets(words: &[OsString]) -> Vec<OsString> {
    let mut shown = words.to_vec();
    let mut taken = take(&mut shown).unwrap_or_default();
    taken.extend(take_from_linker(&mut shown));
    if taken.iter().any(Setting::is_secret) { shown } else { words.to_vec() }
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
            [flag, word, ..] if flag == "-Xarch_host" => (2, after("-mllvm=", word)),
            [flag, _, ..] if hands_on_next(flag) => (2, None),
            _ => (1, after("-mllvm=", &words[start])),
        };
        found.extend(value.map(|value| (start..start + length, value.to_owned())));
        start += length;
    }
    found
}

/// Whether the word behind this one is for another program, as behind `-Xlinker`.
fn hands_on_next(flag: &OsString) -> bool {
    let is_joined = flag.as_bytes().contains(&b'=') && after("-Xopenmp-target=", flag).is_none();
    let stands_alone = ["-X", "-Xcompiler", "-Xparser"].iter().any(|it| flag == it);
    flag == "--for-linker" || after("-X", flag).is_some() && !is_joined && !stands_alone
}
