//! Parts of the full-LTO pipeline, for a linker that runs some of them on partitions.

use crate::{frame, selection::Place, sink::Sink};
use anyhow::Result;
use passlink::{Level, option};

option! {
    pub PARTITION_SIZE: Option<usize> = None,
    "passlink-partition-size",
    "Split full LTO into partitions of up to this many instructions, however small the program"
}

/// The last of LLVM's passes that moves code between functions, by its class.
const LAST_INTERPROCEDURAL: &str = "CoroSplitPass";

/// A place in the framed pipeline.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Cut {
    Start,
    /// Behind the Early stage and LLVM's interprocedural passes.
    Inlined,
    /// Behind all of LLVM's passes.
    Optimized,
    /// Behind the WholeProgram and Late stages and the runtimes.
    End,
}

/// The passes between two cuts.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Span(pub Cut, pub Cut);

impl Span {
    pub const ALL: Self = Self(Cut::Start, Cut::End);

    /// Whether it holds the passes that end at `cut`.
    fn reaches(self, cut: Cut) -> bool {
        self.0 < cut && cut <= self.1
    }

    /// Removes all other passes from a framed pipeline.
    pub(crate) fn trim(self, before: Sink, body: Sink, after: Sink) -> Result<()> {
        if self == Self::ALL {
            return Ok(());
        }
        let middle = body.count_through(LAST_INTERPROCEDURAL);
        let position = |cut| match cut {
            Cut::Start => 0,
            Cut::Inlined => middle,
            Cut::Optimized | Cut::End => usize::MAX,
        };
        body.keep(position(self.0)..position(self.1));
        for (sink, end) in [(before, Cut::Inlined), (after, Cut::End)] {
            if !self.reaches(end) {
                sink.keep(0..0);
            }
        }
        if self.1 == Cut::Inlined
            && frame::level().is_some_and(|it| !matches!(it, Level::O0 | Level::O1))
        {
            // LLVM does this a little later, when a partition would see only some of the callees.
            body.parse("cgscc(function-attrs)", Place::Named)?;
        }
        Ok(())
    }
}
