//! Files in a cache folder, beside ThinLTO's and under the same pruning.
//!
//! An entry is its contents and then a digest of its key and contents. It appears by a rename, and
//! one that does not match its digest counts as missing. So nothing needs a lock or a sync.

use crate::cache_key::add;
use sha2::{Digest, Sha256};
use std::{
    fs,
    io::{self, Write},
    path::PathBuf,
    sync::Once,
};

/// LLVM prunes the files whose names start with this.
const PREFIX: &str = "llvmcache-passlink-";

pub type Key = [u8; 32];

pub struct Cache {
    folder: PathBuf,
    /// All that goes into each key of this link.
    salt: Sha256,
}

impl Cache {
    pub fn new(folder: PathBuf, salt: Sha256) -> Self {
        Self { folder, salt }
    }

    /// The key for the result of `job` on `input`.
    pub fn key(&self, job: &str, input: &[u8]) -> Key {
        let mut digest = self.salt.clone();
        add(&mut digest, job.as_bytes());
        add(&mut digest, input);
        digest.finalize().into()
    }

    pub fn get(&self, key: &Key) -> Option<Vec<u8>> {
        let mut entry = fs::read(self.path(key)).ok()?;
        let (contents, found) = entry.split_last_chunk()?;
        let length = (seal(key, contents) == *found).then_some(contents.len())?;
        entry.truncate(length);
        Some(entry)
    }

    /// The link goes on without an entry that cannot be written.
    pub fn put(&self, key: &Key, contents: &[u8]) {
        static WARNED: Once = Once::new();
        if let Err(error) = self.write(key, contents) {
            let folder = self.folder.display();
            let warning =
                format!("passlink: warning: cannot write to the cache {folder}: {error}\n");
            WARNED.call_once(|| drop(io::stderr().write_all(warning.as_bytes())));
        }
    }

    fn write(&self, key: &Key, contents: &[u8]) -> io::Result<()> {
        fs::create_dir_all(&self.folder)?;
        // With the prefix, what a killed link leaves behind is pruned too.
        let mut file = tempfile::Builder::new().prefix(PREFIX).tempfile_in(&self.folder)?;
        file.write_all(contents)?;
        file.write_all(&seal(key, contents))?;
        file.persist(self.path(key))?;
        Ok(())
    }

    fn path(&self, key: &Key) -> PathBuf {
        let digits: String = key.iter().map(|byte| format!("{byte:02x}")).collect();
        self.folder.join(format!("{PREFIX}{digits}"))
    }
}

fn seal(key: &Key, contents: &[u8]) -> Key {
    Sha256::new().chain_update(key).chain_update(contents).finalize().into()
}
