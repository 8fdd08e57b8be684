//! The file that this job writes.

use crate::options::words;
use std::{
    ffi::{OsStr, OsString},
    os::unix::ffi::OsStrExt,
    path::{Path, PathBuf},
    sync::{
        OnceLock,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
};

static OUTPUT: OnceLock<PathBuf> = OnceLock::new();
static IS_TOLD: AtomicBool = AtomicBool::new(false);

pub fn set(path: Option<PathBuf>) {
    path.filter(|path| path != "-" && !path.is_empty()).map(|path| OUTPUT.get_or_init(|| path));
}

pub fn get() -> Option<&'static Path> {
    OUTPUT.get().map(PathBuf::as_path)
}

/// For a pass, whose result may then depend on it.
pub(crate) fn tell() -> Option<&'static Path> {
    IS_TOLD.store(true, Relaxed);
    get()
}

/// Whether a pass has asked.
pub fn is_told() -> bool {
    IS_TOLD.load(Relaxed)
}

/// What the last `-o` or `--output` among a tool's words names.
pub fn named_in(words: &[OsString]) -> Option<PathBuf> {
    last(words, |_| None)
}

/// The same for an ELF linker, which also takes `-oFILE`, and has a default.
pub fn named_in_link(words: &[OsString]) -> PathBuf {
    fn joined(word: &OsStr) -> Option<&OsStr> {
        let file = word.as_bytes().strip_prefix(b"-o").filter(|file| !file.is_empty());
        // The one other option that linkers take with a single dash.
        file.filter(|file| !file.starts_with(b"rphan-handling")).map(OsStr::from_bytes)
    }
    last(words, joined).unwrap_or("a.out".into())
}

fn last(all: &[OsString], joined: fn(&OsStr) -> Option<&OsStr>) -> Option<PathBuf> {
    let (mut words, mut found) = (all.iter().map(OsString::as_os_str), None);
    while let Some(word) = words.next() {
        let named = words::option(word).filter(|(name, _)| name == "o" || name == "output");
        found = joined(word).or_else(|| named?.1.or_else(|| words.next())).or(found);
    }
    found.map(PathBuf::from)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn words(line: &str) -> Vec<OsString> {
        line.split(' ').map(OsString::from).collect()
    }

    #[test]
    fn the_last_spelling_wins() {
        assert_eq!(named_in(&words("opt -o a -o=b -opt-bisect-limit=1")), Some("b".into()));
        assert_eq!(named_in(&words("opt in.ll")), None);
        for (line, output) in [
            ("ld x.o", "a.out"),
            ("ld -o a --output b", "b"),
            ("ld --output=a -ob -orphan-handling=warn --oformat elf", "b"),
            ("ld -o -ox", "-ox"),
        ] {
            assert_eq!(named_in_link(&words(line)), Path::new(output), "{line}");
        }
    }
}
