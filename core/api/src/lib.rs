//! Write an LLVM pass as a Rust crate.
//!
//! ```
//! use passlink::prelude::*;
//!
//! inventory::submit! { plugin!("hello", Pass::function("hello", run).stage(Stage::Early)) }
//!
//! fn run(function: FunctionValue, _: &PassContext) -> Result<Changed> {
//!     eprintln!("{} has {} blocks", function.name(), function.count_basic_blocks());
//!     Ok(Changed::Nothing)
//! }
//! # fn main() { passlink_testing::run("hello", "define void @f() { ret void }").unwrap(); }
//! ```
//!
//! A [`PassPluginInfo`] is constant data that holds one or more [`Pass`]es. Each pass is a plain
//! function over [`inkwell`]'s types, placed at an extension [`Point`] or in a [`Stage`].
//!
//! | to | see |
//! |---|---|
//! | walk IR | [`ValueExt`], [`FunctionExt`], [`BlockExt`], [`InstructionExt`], [`ModuleExt`] |
//! | read and match it | [`ConstantExt`], [`AttributeExt`], [`Shape`] |
//! | add code | [`Position`], [`PassContext::insert`], [`PassContext::only_if`] |
//! | replace code | [`PassContext::replace`], [`PassContext::erase`] |
//! | transform it | [`PassContext::clone_function`], [`PassContext::inline`], [`PassContext::run_passes`] |
//! | ask LLVM | [`PassContext::dominates`], [`PassContext::alias`], [`Loop`], [`Scev`] |
//! | write an analysis | [`FunctionAnalysis`], [`ModuleAnalysis`] |
//! | tell the user | [`PassContext::remark`], [`statistic!`] |
//!
//! No order among plugins is promised beyond what they declare, and ThinLTO runs a pass on many
//! modules at once, each on its own thread.
#![warn(missing_docs)]

mod analysis;
#[doc(hidden)]
pub mod bytes;
mod context;
mod cpp_plugin;
mod edit;
mod ffi;
mod ir;
mod job;
mod loops;
mod mirrors;
mod option;
mod option_value;
mod pass;
mod placement;
mod plugin;
mod records;
mod remark;
mod statistic;
mod verify;
mod watch;

pub use analysis::{
    clobber::MemoryAccess,
    custom::{FunctionAnalysis, ModuleAnalysis},
    dominance::Site,
    evolution::{Scev, ScevKind},
    memory::{Alias, Location},
    target::Cost,
    values::KnownBits,
};
pub use context::PassContext;
pub use cpp_plugin::llvm_flag;
pub use edit::{clone::ValueMap, signature::Parameter};
pub use ir::{
    attribute::{AttributeExt, Attributes},
    block::BlockExt,
    builder::BuilderExt,
    constant::ConstantExt,
    function::FunctionExt,
    instruction::InstructionExt,
    module::ModuleExt,
    operand::Operand,
    pattern::NamePattern,
    position::Position,
    shape::{Shape, ShapeExt},
    source::Source,
    tracked::Tracked,
    types::Type,
    value::{Handle, Kind, Use, Value, ValueExt},
};
pub use loops::Loop;
pub use option::PassOption;
pub use option_value::{OptionValue, Secret};
pub use pass::{Changed, Pass, Unit};
pub use placement::{Level, Phase, Point, Stage};
pub use plugin::PassPluginInfo;
pub use remark::Remark;
pub use statistic::Statistic;
pub use {anyhow, inkwell, inventory, llvm_sys};

/// What a pass crate needs in scope.
pub mod prelude {
    pub use crate::{
        Alias, AttributeExt as _, BlockExt as _, BuilderExt as _, Changed, ConstantExt as _, Cost,
        FunctionAnalysis, FunctionExt as _, InstructionExt as _, Kind, Level, Location, Loop,
        MemoryAccess, ModuleAnalysis, ModuleExt as _, NamePattern, Operand, Parameter, Pass,
        PassContext, PassPluginInfo, Phase, Point, Position, Remark, Scev, ScevKind, Secret, Shape,
        ShapeExt as _, Stage, Tracked, Type, Unit, Value, ValueExt, option, plugin, statistic,
    };
    pub use anyhow::{Context as _, Result, anyhow, bail, ensure};
    pub use inkwell::{
        self, IntPredicate,
        basic_block::BasicBlock,
        module::{Linkage, Module},
        values::{
            BasicValue as _, FunctionValue, GlobalValue, InstructionOpcode, InstructionValue,
            IntValue, PointerValue,
        },
    };
    pub use inventory;
}

/// For the macros and for passlink's other crates; no promise of stability.
#[doc(hidden)]
pub mod internal {
    pub use crate::{
        context::{Editor, RawUnit},
        cpp_plugin::{CppEntry, CppPluginInfo},
        job::Job,
        option::{AnyOption, OPTIONS, Parameter, with_parameters},
        pass::Body,
        plugin::Origin,
        statistic::{STATISTICS, counting},
    };
    pub use linkme;

    pub mod records {
        pub use crate::records::{SECTION, decode};
    }

    pub mod verify {
        pub use crate::verify::{function, module};
    }
}
