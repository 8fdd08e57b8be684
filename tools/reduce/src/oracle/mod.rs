//! The three ways to tell whether a candidate still shows the failure.

mod crash;
mod miscompile;
mod script;

pub use {
    crash::Crash,
    miscompile::Miscompile,
    script::{NotInteresting, Script},
};

use crate::{
    module::{Module, Size},
    process::{self, Child, Ending, Limits},
};
use anyhow::Result;
use serde::{Serialize, de::DeserializeOwned};
use std::path::{Path, PathBuf};

/// A module and a pipeline that fail together.
#[derive(Clone)]
pub struct Case {
    pub file: PathBuf,
    /// Empty for a script.
    pub pipeline: String,
    /// The function that the failing pass was working on.
    pub focus: Option<Vec<u8>>,
}

/// How many short cuts a test may take.
#[derive(Clone, Copy, PartialEq)]
pub enum Care {
    /// For candidates. The number counts the results that were then found not to fail.
    Quick(u32),
    /// For results.
    Full,
}

impl Care {
    /// Whether a candidate is tested as a reader makes it, and not as the edits left it.
    pub fn rereads(self) -> bool {
        matches!(self, Self::Quick(1..))
    }
}

/// Whether a test runs the module as a program.
#[derive(Clone, Copy, PartialEq)]
pub enum Execution {
    Never,
    Possible,
    Certain,
}

pub trait Oracle {
    /// In a child: loads `file` and gives it to `work`, which ends the process.
    fn open(&self, file: &Path, work: &mut dyn FnMut(Module)) -> anyhow::Error;

    /// In a worker: does ahead what each candidate would do.
    fn prepare(&self, _module: Module) {}

    fn limits(&self, size: Size, care: Care) -> Limits;

    /// In a child, which may die of it. An error ends the whole reduction.
    fn test(&self, module: Module, pipeline: &str, care: Care) -> Result<bool>;

    /// Whether a child that ran `test` has shown the failure.
    fn accepts(&self, ending: &Ending<bool>) -> bool {
        matches!(ending.reply, Some(Ok(true)))
    }

    /// How to go on when a result of `care` does not fail. An error if nothing would help.
    fn after_false_result(&self, care: Care) -> Result<Care>;

    /// Whether what `care` accepts is too doubtful to be saved before it is checked.
    fn is_provisional(&self, _care: Care) -> bool {
        false
    }

    fn execution(&self) -> Execution {
        Execution::Never
    }

    /// What stands at the top of a result in text.
    fn header(&self, pipeline: &str) -> Result<String>;
}

impl dyn Oracle + '_ {
    /// Runs `work` on a file in a new process.
    pub fn with_file<T: Serialize + DeserializeOwned>(
        &self,
        file: &Path,
        mut work: impl FnMut(Module) -> Result<T>,
    ) -> Result<Ending<T>> {
        Child::run(|| Err(self.open(file, &mut |module| process::finish(work(module)))))
    }

    /// Whether a file fails, with no short cut and nothing left over from other runs.
    pub fn replays(&self, file: &Path, pipeline: &str) -> Result<bool> {
        self.verdict(self.with_file(file, |module| {
            self.limits(Size::default(), Care::Full).impose()?;
            self.test(module, pipeline, Care::Full)
        })?)
    }

    pub fn verdict(&self, ending: Ending<bool>) -> Result<bool> {
        match ending.reply {
            Some(Err(_)) => ending.result(),
            _ => Ok(self.accepts(&ending)),
        }
    }
}
