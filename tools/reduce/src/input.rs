//! The module to reduce.

use anyhow::{Context, Error, Result, anyhow, ensure};
use passlink_schedule::{options::words, reproducer};
use std::{
    ffi::OsString,
    fs::{self, File},
    io::{self, Read},
    path::{Path, PathBuf},
};

const MODULE_LIMIT: u64 = 4 << 30;
const ARGUMENTS_LIMIT: u64 = 1 << 20;
const BITCODE_MAGIC: [&[u8]; 2] = [b"BC\xc0\xde", b"\xde\xc0\x17\x0b"];

pub struct Input {
    /// As the user gave it.
    pub name: PathBuf,
    /// Workers read this one: the original may be a pipe, or be replaced meanwhile.
    pub copy: PathBuf,
    pub is_bitcode: bool,
}

impl Input {
    pub fn new(name: &Path, bytes: Vec<u8>, scratch: &Path) -> Result<Self> {
        let copy = scratch.join("input");
        // LLVM's parser would stop at the mark that some editors put in front.
        fs::write(&copy, bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes))
            .with_context(|| format!("cannot write {}", copy.display()))?;
        Ok(Self { name: name.into(), copy, is_bitcode: is_bitcode(&bytes) })
    }

    pub fn invalid(&self, complaint: Error) -> Error {
        complaint.context(format!("{} is not valid IR", self.name.display()))
    }

    /// Words the error of the first worker, which may be LLVM's about the copy.
    pub fn explain<T>(&self, outcome: Result<T>) -> Result<T> {
        let (copy, name) = (self.copy.display().to_string(), self.name.display().to_string());
        outcome.map_err(|error| {
            let message = format!("{error:#}").replace(&copy, &name);
            match message.split_once(&format!("reduce: {name}: error: input module is broken!")) {
                Some((complaint, _)) => self.invalid(anyhow!("{}", complaint.trim_end())),
                None if message.contains(&name) => anyhow!(message.replacen(": error: ", ": ", 1)),
                None => anyhow!("cannot reduce {name}: {}", message.trim_start_matches("error: ")),
            }
        })
    }
}

pub fn read_module(name: &Path) -> Result<Vec<u8>> {
    let bytes = read(name, MODULE_LIMIT)?;
    ensure!(!bytes.trim_ascii().is_empty(), "{} is empty", name.display());
    ensure!(!bytes.starts_with(b"---"), "{} is MIR; {}", name.display(), crate::cli::NO_MIR);
    Ok(bytes)
}

pub fn is_bitcode(bytes: &[u8]) -> bool {
    BITCODE_MAGIC.iter().any(|magic| bytes.starts_with(magic))
}

/// The module and the arguments of `opt` in the folder that a failed compile or link has left.
pub fn reproducer(folder: &Path) -> Result<(PathBuf, Vec<OsString>)> {
    let (module, arguments) = (folder.join(reproducer::MODULE), folder.join(reproducer::ARGUMENTS));
    let (shown, names) =
        (folder.display(), [reproducer::MODULE, reproducer::ARGUMENTS].join(" and "));
    ensure!(
        module.exists() && arguments.exists(),
        "{shown} is a directory, and no reproducer: that holds {names}"
    );
    let text = read(&arguments, ARGUMENTS_LIMIT)?;
    // As passlink writes the file, a carriage return is part of a word.
    let split = if text.ends_with(b"\r\n") { words::split_edited } else { words::split };
    let words = split(&text).and_then(|words| {
        ensure!(words.iter().all(|word| !word.as_encoded_bytes().contains(&0)), "it holds a NUL");
        Ok(words)
    });
    Ok((module, words.with_context(|| format!("cannot read {}", arguments.display()))?))
}

/// `-` is standard input.
fn read(path: &Path, limit: u64) -> Result<Vec<u8>> {
    let read = || {
        let too_large = || format!("it is larger than the limit of {} MiB", limit >> 20);
        let source: Box<dyn Read> = match path == Path::new("-") {
            true => Box::new(io::stdin()),
            false => Box::new(File::open(path)?),
        };
        ensure!(!path.metadata().is_ok_and(|file| file.len() > limit), too_large());
        let mut bytes = Vec::new();
        source.take(limit + 1).read_to_end(&mut bytes)?;
        ensure!(bytes.len() as u64 <= limit, too_large());
        Ok(bytes)
    };
    read().with_context(|| format!("cannot read {}", path.display()))
}
