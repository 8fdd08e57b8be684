//! Options as shell-style words.

use super::llvm::{facts, own};
use anyhow::{Context, Result, anyhow};
use std::{
    borrow::Cow,
    ffi::{OsStr, OsString},
    fmt, iter,
    os::unix::ffi::{OsStrExt, OsStringExt},
};

/// An option with a value; for a flag the value may be empty.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Setting {
    pub name: String,
    pub value: OsString,
}

impl Setting {
    /// As on a command line.
    pub fn word(&self) -> OsString {
        let mut word = OsString::from(format!("-{}", self.name));
        if !self.value.is_empty() || facts(&self.name).takes_value {
            word.extend([OsStr::new("="), &self.value]);
        }
        word
    }

    pub fn is_secret(&self) -> bool {
        own(&self.name).is_some_and(|option| option.is_secret())
    }
}

/// As in a message.
impl fmt::Display for Setting {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self.is_secret() {
            true => write!(out, "-{}=(secret)", self.name),
            false => self.word().display().fmt(out),
        }
    }
}

/// The name and the value in `-name`, `--name` or `-name=value`. None for any other word.
pub fn option(word: &OsStr) -> Option<(Cow<'_, str>, Option<&OsStr>)> {
    let rest = word.as_bytes().strip_prefix(b"-")?;
    let mut parts = rest.strip_prefix(b"-").unwrap_or(rest).splitn(2, |&byte| byte == b'=');
    Some((String::from_utf8_lossy(parts.next()?), parts.next().map(OsStr::from_bytes)))
}

/// A secret option that this text gives, which may be one word or a whole recorded command line.
pub fn secret_in(text: &[u8]) -> Option<&'static str> {
    let pieces = text.split(|byte| b" ,=\0".contains(byte)).map(OsStr::from_bytes);
    let mut options = pieces.filter_map(|piece| own(&option(piece)?.0));
    options.find(|option| option.is_secret()).map(|option| option.name())
}

/// Splits as a shell would, with quotes and `#` comments and no expansion.
pub fn split(text: &[u8]) -> Result<Vec<OsString>> {
    let words = shlex::bytes::split(text).context("a quote is not closed")?;
    Ok(words.into_iter().map(OsString::from_vec).collect())
}

/// As [`split`], for text from an editor, with any line ends and perhaps a byte order mark.
pub fn split_edited(text: &[u8]) -> Result<Vec<OsString>> {
    let text = text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text);
    let lines =
        text.split(|&byte| byte == b'\n').map(|line| line.strip_suffix(b"\r").unwrap_or(line));
    let lines: Vec<_> = lines.flat_map(|line| line.split(|&byte| byte == b'\r')).collect();
    split(&lines.join(&b'\n'))
}

/// The opposite of [`split`].
pub fn join(words: &[OsString]) -> Result<Vec<u8>> {
    Ok(shlex::bytes::try_join(words.iter().map(|word| word.as_bytes()))?)
}

/// Reads `-name`, `--name=value` and `-name value`, as LLVM does.
pub fn settings(words: &[impl AsRef<OsStr>]) -> impl Iterator<Item = Result<Setting>> {
    let mut words = words.iter().map(|word| word.as_ref());
    iter::from_fn(move || {
        // A backslash at the end of a line leaves an empty word.
        let word = words.find(|word| !word.is_empty())?;
        let Some((name, value)) = option(word) else {
            return Some(Err(anyhow!("'{}' is not an option", word.display())));
        };
        let value = match value {
            None if facts(&name).takes_value => words.next(),
            value => Some(value.unwrap_or_default()),
        };
        let value = value.with_context(|| format!("-{name} needs a value"));
        Some(value.map(|value| Setting { name: name.into(), value: value.into() }))
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use pretty_assertions::assert_eq;

    #[test]
    fn any_line_ends_read_alike() {
        for end in ["\n", "\r\n", "\r"] {
            let text = "\u{feff}# note\n-a \\\n -b='c d'\n".replace('\n', end);
            let words = split_edited(text.as_bytes()).unwrap();
            let words: Vec<_> = settings(&words).map(|setting| setting.unwrap().word()).collect();
            assert_eq!(words, ["-a", "-b=c d"]);
        }
    }

    #[test]
    fn any_words_survive_joining() {
        let mut random = fastrand::Rng::with_seed(2);
        let alphabet = b"a -='\"\\#$\t\r\n\xff\xc3";
        for _ in 0..2000 {
            let mut word = || {
                let length = random.usize(..6);
                OsString::from_vec((0..length).map(|_| *random.choice(alphabet).unwrap()).collect())
            };
            let words = [word(), word(), word()];
            assert_eq!(split(&join(&words).unwrap()).unwrap(), words);
        }
    }

    #[test]
    fn any_bytes_give_settings_or_an_error() {
        let mut random = fastrand::Rng::with_seed(3);
        let mut parsed = 0;
        for _ in 0..5000 {
            let text: Vec<u8> = (0..random.usize(..12))
                .map(|_| *random.choice(b"--a= '\\\r\n\0\xff").unwrap())
                .collect();
            let words = split_edited(&text).unwrap_or_default();
            for setting in settings(&words).flatten() {
                assert!(!setting.name.contains('='));
                parsed += 1;
            }
        }
        assert!(parsed > 500);
    }
}
