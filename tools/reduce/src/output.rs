//! Where the result goes. A file is replaced in one step, so it is never half written.

use crate::module::Format;
use anyhow::{Context, Result};
use std::{
    fs::{self, File},
    io::{self, Write},
    os::unix::fs::MetadataExt,
    path::{Path, PathBuf},
};
use tempfile::{NamedTempFile, TempPath};

pub struct Output {
    pub name: PathBuf,
    pub is_bitcode: bool,
    /// The file behind any links, and a name beside it to write to first. A pipe or a device has
    /// none, and gets only the final result.
    file: Option<(PathBuf, TempPath)>,
}

impl Output {
    /// Fails now if it could not be written later.
    pub fn new(name: &Path, is_bitcode: bool) -> Result<Self> {
        let open = || {
            let existing = name.metadata().ok();
            if name == Path::new("-")
                || existing.as_ref().is_some_and(|it| !it.is_file() && !it.is_dir())
            {
                return Ok(None);
            }
            if existing.is_some() {
                File::options().write(true).open(name)?;
            }
            let file = name.canonicalize().or_else(|_| std::path::absolute(name))?;
            let folder = file.parent().unwrap_or(&file).canonicalize()?;
            let draft = NamedTempFile::with_prefix_in(".reduce-", folder)?.into_temp_path();
            fs::remove_file(&draft)?;
            io::Result::Ok(Some((file, draft)))
        };
        let file = open().with_context(|| format!("cannot write {}", name.display()))?;
        Ok(Self { name: name.into(), is_bitcode, file })
    }

    /// The formats that the result may have, the plainest first.
    pub fn formats(&self) -> &'static [Format] {
        if self.is_bitcode { &[Format::Bitcode] } else { &[Format::Text, Format::OrderedText] }
    }

    /// What tells one version of the file from the next.
    pub fn version(&self) -> Option<(u64, i64, i64)> {
        let file = self.file.as_ref()?.0.metadata().ok()?;
        Some((file.ino(), file.ctime(), file.ctime_nsec()))
    }

    /// Saves a result that a better one may follow.
    pub fn save_so_far(&self, header: &str, write: impl FnOnce(Format) -> Vec<u8>) -> Result<()> {
        let format = if self.is_bitcode { Format::Bitcode } else { Format::OrderedText };
        if self.file.is_some() { self.save(header, &write(format)) } else { Ok(()) }
    }

    pub fn save(&self, header: &str, module: &[u8]) -> Result<()> {
        let bytes = [if self.is_bitcode { b"" } else { header.as_bytes() }, module].concat();
        let write = || match &self.file {
            None if self.name == Path::new("-") => {
                io::stdout().write_all(&bytes).and_then(|()| io::stdout().flush())
            }
            None => fs::write(&self.name, &bytes),
            Some((file, draft)) => {
                let mut opened = File::create_new(draft)?;
                opened.write_all(&bytes)?;
                if let Ok(old) = file.metadata() {
                    opened.set_permissions(old.permissions())?;
                }
                fs::rename(draft, file)
            }
        };
        write().with_context(|| format!("cannot write {}", self.name.display()))
    }
}

pub fn is_same_file(a: &Path, b: &Path) -> bool {
    let identity =
        |path: &Path| path.metadata().ok().filter(|it| it.is_file()).map(|it| (it.dev(), it.ino()));
    identity(a).is_some() && identity(a) == identity(b)
}
