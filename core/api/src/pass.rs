//! The description of one pass.

use crate::{Level, Loop, PassContext, Phase, Point, Stage};
use anyhow::Result;
use inkwell::{module::Module, values::FunctionValue};

/// What a pass runs on, from the narrowest to the widest.
#[repr(u8)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Unit {
    /// A natural loop.
    Loop,
    /// A function with a body.
    Function,
    /// A strongly connected component of the call graph.
    Cgscc,
    /// A module.
    Module,
}

/// What a pass did, which decides what is verified and which analyses LLVM keeps.
#[repr(u8)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Changed {
    /// The IR is as it was.
    Nothing,
    /// Blocks and the edges between them are as they were.
    Instructions,
    /// Always a safe answer, except from a loop pass.
    Anything,
}

impl Changed {
    /// `self` if `changed`, else [`Changed::Nothing`].
    pub fn when(self, changed: bool) -> Self {
        if changed { self } else { Self::Nothing }
    }
}

type ModulePass = for<'ir> fn(&Module<'ir>, &PassContext<'ir>) -> Result<Changed>;
type CgsccPass = for<'ir> fn(&[FunctionValue<'ir>], &PassContext<'ir>) -> Result<Changed>;
type FunctionPass = for<'ir> fn(FunctionValue<'ir>, &PassContext<'ir>) -> Result<Changed>;
type LoopPass = for<'ir> fn(Loop<'ir>, &PassContext<'ir>) -> Result<Changed>;

#[doc(hidden)]
#[derive(Clone, Copy)]
pub enum Body {
    Module(ModulePass),
    Cgscc(CgsccPass),
    Function(FunctionPass),
    Loop(LoopPass),
    Pipeline(Unit, &'static str),
}

/// A pass: its name in pipelines, its code and its placement. With no placement it runs by name only.
///
/// A placement that cannot work does not compile:
///
/// ```compile_fail,E0080
/// # use passlink::prelude::*;
/// const PASS: Pass = Pass::module("wide", |_, _| Ok(Changed::Nothing)).at(Point::Peephole);
/// ```
#[derive(Clone, Copy)]
pub struct Pass {
    #[doc(hidden)]
    pub name: &'static str,
    #[doc(hidden)]
    pub body: Body,
    #[doc(hidden)]
    pub stage: Option<Stage>,
    #[doc(hidden)]
    pub required: bool,
    points: u16,
    levels: Option<&'static [Level]>,
    phases: Option<&'static [Phase]>,
}

impl Pass {
    const fn new(name: &'static str, body: Body) -> Self {
        Self { name, body, stage: None, required: true, points: 0, levels: None, phases: None }
    }

    /// A pass that may change anything. It takes its functions from [`PassContext::functions`].
    pub const fn module(name: &'static str, run: ModulePass) -> Self {
        Self::new(name, Body::Module(run))
    }

    /// A pass over each set of mutually recursive functions, callees first.
    ///
    /// It may change their bodies and add declarations and variables. Adding a function with a
    /// body, or a reference to one that the set did not reach before, is an
    /// error: LLVM is walking the call graph.
    pub const fn cgscc(name: &'static str, run: CgsccPass) -> Self {
        Self::new(name, Body::Cgscc(run))
    }

    /// A pass over each function. It may change that function and add declarations and variables.
    pub const fn function(name: &'static str, run: FunctionPass) -> Self {
        Self::new(name, Body::Function(run))
    }

    /// A pass over each loop, inner loops first.
    ///
    /// It may change instructions. Changing blocks or edges is an error: LLVM is walking the loops.
    pub const fn loops(name: &'static str, run: LoopPass) -> Self {
        Self::new(name, Body::Loop(run))
    }

    /// LLVM's own passes over `unit`, written as for `opt -passes=`.
    pub const fn pipeline(name: &'static str, unit: Unit, text: &'static str) -> Self {
        Self::new(name, Body::Pipeline(unit, text))
    }

    /// Runs the pass at an extension point. Call it again for more points.
    pub const fn at(mut self, point: Point) -> Self {
        assert!(
            self.unit() as u8 <= point.unit() as u8,
            "this extension point holds only passes of a narrower kind: see Point::unit"
        );
        self.points |= 1 << point as u8;
        self.checked()
    }

    /// Runs the pass exactly once, in a stage.
    pub const fn stage(mut self, stage: Stage) -> Self {
        assert!(
            !matches!(self.body, Body::Pipeline(..)),
            "LLVM's own passes cannot keep a stage's promise: use an extension point"
        );
        self.stage = Some(stage);
        self.checked()
    }

    /// Takes its extension points at these optimization levels only.
    pub const fn levels(mut self, levels: &'static [Level]) -> Self {
        self.levels = Some(levels);
        self.checked()
    }

    /// Takes its extension points in these phases of LTO only.
    pub const fn phases(mut self, phases: &'static [Phase]) -> Self {
        self.phases = Some(phases);
        self.checked()
    }

    /// Lets LLVM skip the pass on `optnone` functions, as it does its own optimizations.
    pub const fn optional(mut self) -> Self {
        self.required = false;
        self.checked()
    }

    const fn checked(self) -> Self {
        let conditional = self.levels.is_some() || self.phases.is_some() || !self.required;
        assert!(
            self.stage.is_none() || (self.points == 0 && !conditional),
            "a stage runs once in every build: it takes no `at`, `levels`, `phases` or `optional`"
        );
        self
    }

    #[doc(hidden)]
    pub const fn unit(&self) -> Unit {
        match self.body {
            Body::Module(_) => Unit::Module,
            Body::Cgscc(_) => Unit::Cgscc,
            Body::Function(_) => Unit::Function,
            Body::Loop(_) => Unit::Loop,
            Body::Pipeline(unit, _) => unit,
        }
    }

    #[doc(hidden)]
    pub fn is_at(&self, point: Point) -> bool {
        self.points & (1 << point as u8) != 0
    }

    #[doc(hidden)]
    pub fn accepts(&self, level: Level, phase: Phase) -> bool {
        self.levels.is_none_or(|levels| levels.contains(&level))
            && self.phases.is_none_or(|phases| phases.contains(&phase))
    }
}
