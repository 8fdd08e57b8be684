//! Where in a pipeline a pass can go.

use crate::Unit;

/// One of LLVM's extension points. It fires as often as LLVM fires it: never, once or many times.
#[repr(u8)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Point {
    /// Before anything else, at compile time only.
    PipelineStart,
    /// After the first clean-up of the front end's output.
    PipelineEarlySimplification,
    /// After each run of `instcombine`.
    Peephole,
    /// In the loop pipeline, before loops are deleted.
    LateLoopOptimizations,
    /// At the end of the loop pipeline.
    LoopOptimizerEnd,
    /// After most of a function's simplification.
    ScalarOptimizerLate,
    /// After the inliner has seen a component of the call graph.
    CgsccOptimizerLate,
    /// After simplification, before the per-function optimizations.
    OptimizerEarly,
    /// Before the vectorizers.
    VectorizerStart,
    /// After the vectorizers.
    VectorizerEnd,
    /// Near the end of the optimizer, before the sanitizers.
    OptimizerLast,
    /// At the start of full LTO.
    FullLinkTimeOptimizationEarly,
    /// At the end of full LTO.
    FullLinkTimeOptimizationLast,
    /// LLVM's pre-codegen callback: on each module that is about to become machine code.
    PreCodeGen,
}

impl Point {
    /// Every point.
    pub const ALL: [Self; 14] = [
        Self::PipelineStart,
        Self::PipelineEarlySimplification,
        Self::Peephole,
        Self::LateLoopOptimizations,
        Self::LoopOptimizerEnd,
        Self::ScalarOptimizerLate,
        Self::CgsccOptimizerLate,
        Self::OptimizerEarly,
        Self::VectorizerStart,
        Self::VectorizerEnd,
        Self::OptimizerLast,
        Self::FullLinkTimeOptimizationEarly,
        Self::FullLinkTimeOptimizationLast,
        Self::PreCodeGen,
    ];

    /// The widest kind of pass that fits here.
    pub const fn unit(self) -> Unit {
        match self {
            Self::LateLoopOptimizations | Self::LoopOptimizerEnd => Unit::Loop,
            Self::Peephole
            | Self::ScalarOptimizerLate
            | Self::VectorizerStart
            | Self::VectorizerEnd => Unit::Function,
            Self::CgsccOptimizerLate => Unit::Cgscc,
            _ => Unit::Module,
        }
    }
}

/// A promise that a pass runs exactly once in every build mode, or that the build fails.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stage {
    /// Once on each function, before it is optimized. Bitcode from a stock compiler gets it before
    /// link-time optimization.
    Early,
    /// Once on the merged module, after full LTO's optimizations.
    WholeProgram,
    /// Once on each function, after the last IR optimization that it will get.
    Late,
}

/// An optimization level.
#[allow(missing_docs)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Level {
    O0,
    O1,
    O2,
    O3,
    Os,
    Oz,
}

/// The part that a pipeline plays in link-time optimization.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    /// A compile without LTO.
    NoLto,
    /// A compile with `-flto=thin`.
    ThinPreLink,
    /// A ThinLTO backend.
    ThinLink,
    /// A compile with `-flto`.
    FullPreLink,
    /// A full LTO link.
    FullLink,
}
