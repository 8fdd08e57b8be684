//! Follows a pipeline while LLVM builds it.
//!
//! Building nests: `opt` parses text that names a default pipeline, whose extension points parse
//! more text.

use crate::{registry::PluginPass, selection::Place};
use passlink::{Level, Phase};
use std::cell::RefCell;

/// When a module gets a runtime.
#[derive(Clone, Copy, PartialEq)]
pub enum Supply {
    IfUsed,
    /// For the sake of the link's other modules.
    Always,
    Never,
}

/// The LTO backend that this thread is in.
#[derive(Clone, Copy)]
pub struct Link {
    pub phase: Phase,
    pub level: Level,
    pub runtimes: Supply,
    /// Whether the user has asked for LLVM's own partitions.
    pub will_be_cut: bool,
}

/// A default pipeline.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct DefaultPipeline {
    phase: i8,
    speed_level: u8,
    size_level: u8,
    fat: bool,
}
passlink::mirrors!(DefaultPipeline, PasslinkDefaultPipeline);

#[derive(Default)]
struct Building {
    depth: usize,
    /// The depth of the default pipeline that is being built, which may build another.
    default_depth: Option<usize>,
    /// The last default pipeline, which stays after it is built: code generation follows it.
    default: Option<DefaultPipeline>,
    link: Option<Link>,
    place: Option<Place>,
    added: Vec<(PluginPass, Place)>,
    is_inside_pass: bool,
}

thread_local! {
    static BUILDING: RefCell<Building> = RefCell::default();
}

/// From LLVM's `ThinOrFullLTOPhase`.
pub fn phase_from_llvm(phase: i8) -> Option<Phase> {
    use Phase::*;
    [NoLto, ThinPreLink, ThinLink, FullPreLink, FullLink].get(usize::try_from(phase).ok()?).copied()
}

/// From the two numbers of LLVM's `OptimizationLevel`.
pub fn level_from_llvm(speed: u8, size: u8) -> Level {
    match (speed, size) {
        (0, _) => Level::O0,
        (1, _) => Level::O1,
        (2, 0) => Level::O2,
        (2, 1) => Level::Os,
        (2, _) => Level::Oz,
        _ => Level::O3,
    }
}

impl Building {
    fn phase(&self) -> Option<Phase> {
        self.link.map(|link| link.phase).or_else(|| phase_from_llvm(self.default?.phase))
    }
}

pub(crate) fn phase() -> Phase {
    BUILDING.with_borrow(Building::phase).unwrap_or(Phase::NoLto)
}

pub fn level() -> Option<Level> {
    BUILDING.with_borrow(|building| {
        let default = building.default.map(|it| level_from_llvm(it.speed_level, it.size_level));
        building.link.map(|link| link.level).or(default)
    })
}

pub(crate) fn runtimes() -> Supply {
    BUILDING.with_borrow(|building| building.link).map_or(Supply::IfUsed, |link| link.runtimes)
}

pub(crate) fn will_be_cut() -> bool {
    BUILDING.with_borrow(|building| building.link.is_some_and(|link| link.will_be_cut))
}

pub(crate) fn place() -> Place {
    BUILDING.with_borrow(|building| building.place.clone()).unwrap_or(Place::Named)
}

/// Notes that the pass is in the pipeline, and says where.
pub(crate) fn note_added(entry: PluginPass) -> Place {
    let place = place();
    BUILDING.with_borrow_mut(|building| building.added.push((entry, place.clone())));
    place
}

/// The passes that are in the pipeline so far.
pub(crate) fn added() -> Vec<(PluginPass, Place)> {
    BUILDING.with_borrow(|building| building.added.clone())
}

/// Runs a plugin's pass. A pipeline that it builds for itself holds only what it names.
pub(crate) fn inside_pass<T>(run: impl FnOnce() -> T) -> T {
    let outer =
        BUILDING.replace(Building { depth: 1, is_inside_pass: true, ..Building::default() });
    let result = run();
    BUILDING.set(outer);
    result
}

pub(crate) fn is_inside_pass() -> bool {
    BUILDING.with_borrow(|building| building.is_inside_pass)
}

/// Runs an LTO backend. Its pipeline gets the stages even if it is a custom one.
pub fn linking<T>(link: Link, backend: impl FnOnce() -> T) -> T {
    let outer = BUILDING.with_borrow_mut(|building| building.link.replace(link));
    let result = backend();
    BUILDING.with_borrow_mut(|building| building.link = outer);
    result
}

/// For a stock host, whose extension points are all that tells which pipeline it is building.
pub fn assume(pipeline: Link) {
    BUILDING.with_borrow_mut(|building| building.link = Some(pipeline));
}

/// Whether it is the host that is parsing a pipeline, and not a placement of ours.
pub fn is_outermost() -> bool {
    BUILDING.with_borrow(|building| building.depth == 0)
}

/// Builds something that is part of a larger pipeline, and so gets no frame.
pub fn nested<T>(build: impl FnOnce() -> T) -> T {
    BUILDING.with_borrow_mut(|building| building.depth += 1);
    let result = build();
    BUILDING.with_borrow_mut(|building| building.depth -= 1);
    result
}

/// As [`nested`], for passes that the report shows at `place`.
pub(crate) fn placing<T>(place: Place, build: impl FnOnce() -> T) -> T {
    let outer = BUILDING.with_borrow_mut(|building| building.place.replace(place));
    let result = nested(build);
    BUILDING.with_borrow_mut(|building| building.place = outer);
    result
}

/// LLVM starts on a module pipeline: a default one, or with `None` one written as text.
pub fn begin(default: Option<DefaultPipeline>) {
    BUILDING.with_borrow_mut(|building| {
        if building.depth == 0 {
            (building.default, building.added) = (None, Vec::new());
        }
        building.depth += 1;
        if default.is_some() && building.default_depth.is_none() {
            (building.default, building.default_depth) = (default, Some(building.depth));
        }
    });
}

/// What is known of a finished pipeline that is part of no other.
pub(crate) struct Outermost {
    /// None for text that names no default pipeline, outside a link.
    pub phase: Option<Phase>,
    pub is_fat: bool,
    pub is_text: bool,
}

/// LLVM has finished a module pipeline. `frame` gets to add to it if it is the outermost one.
pub(crate) fn end(frame: impl FnMut(Outermost)) {
    let outermost = BUILDING.with_borrow(|building| {
        (building.depth == 1).then(|| Outermost {
            phase: building.phase(),
            is_fat: building.link.is_none() && building.default.is_some_and(|default| default.fat),
            is_text: building.default_depth.is_none(),
        })
    });
    outermost.into_iter().for_each(frame);
    BUILDING.with_borrow_mut(|building| {
        building.default_depth.take_if(|depth| *depth == building.depth);
        building.depth -= 1;
    });
}
