//! The user's choice of which plugins run, and where.

use crate::{
    options::{self, Source},
    registry::{self, Plugin, PluginPass},
    spelling,
    suggest::nearest,
};
use anyhow::{Context, Error, Result, anyhow, bail, ensure};
use passlink::{OptionValue, Point, Stage, Unit, internal::Body, option};
use std::{
    ffi::{OsStr, OsString},
    fmt,
};

option! { ONLY: Option<Vec<PluginName>> = None, "passlink-only", "Only these plugins take their placement" }
option! { DISABLE: Vec<PluginName> = vec![], "passlink-disable", "These plugins do not take their placement" }
option! { MOVES: Vec<Move> = vec![], "passlink-place", "Move a pass: PASS@POINT, PASS@STAGE or PASS@after:LLVM-PASS" }
option! { ALWAYS: Vec<PassText> = vec![], "passlink-always", "Also run these passes after an explicit pipeline" }

/// Where a pass runs.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Place {
    Stage(Stage),
    Point(Point),
    /// Right behind one of LLVM's passes.
    After(String),
    /// Where a pipeline names it.
    Named,
    Always,
}

impl fmt::Display for Place {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Stage(stage) => write!(out, "{stage:?}"),
            Self::Point(point) => write!(out, "{point:?}"),
            Self::After(pass) => write!(out, "after:{pass}"),
            Self::Named => write!(out, "-passes"),
            Self::Always => write!(out, "-passlink-always"),
        }
    }
}

pub fn is_enabled(plugin: Plugin) -> bool {
    let listed = |names: Vec<PluginName>| names.iter().any(|name| name.0 == plugin.name);
    ONLY.get().is_none_or(listed) && !listed(DISABLE.get())
}

/// Whether leaving the plugin out would make a difference.
pub fn is_active(plugin: Plugin) -> bool {
    is_enabled(plugin) && has_place(plugin) && has_effect(plugin)
}

fn has_effect(plugin: Plugin) -> bool {
    (plugin.acts)() || (plugin.prints)()
}

/// Whether any of it runs in a pipeline that does not name it.
fn has_place(plugin: Plugin) -> bool {
    let is_placed = |entry: PluginPass| {
        entry.pass.stage.is_some()
            || Point::ALL.into_iter().any(|point| entry.pass.is_at(point))
            || entry.moved_to().is_some()
            || always().iter().any(|always| always.entry.pass.name == entry.pass.name)
    };
    plugin.cpp.is_some() || registry::passes_of(plugin).any(is_placed)
}

/// Whether it is an option of this very run, and not of its inputs, that turns the pass off or
/// takes it out of its stage.
pub fn is_dropped_by_user(entry: PluginPass) -> bool {
    let is_users = |name| options::source(name).is_some_and(|it| it != Source::Bitcode);
    let plugin = entry.plugin;
    let is_listed = |names: Vec<PluginName>| names.iter().any(|name| name.0 == plugin.name);
    is_users(options::ONLY) && !ONLY.get().is_none_or(is_listed)
        || is_users(options::DISABLE) && is_listed(DISABLE.get())
        || is_users("passlink-place") && entry.moved_to().is_some() && entry.stage().is_none()
        || !has_effect(plugin) && registry::options_of(plugin).any(|it| is_users(it.name()))
}

/// The complaint for an input that has had the pass, if this very run disables or moves it.
pub fn too_late(entry: PluginPass, input: &str) -> Option<Error> {
    let is_disabled = DISABLE.get().iter().any(|name| name.0 == entry.plugin.name);
    let is_moved = entry.pass.stage == Some(Stage::Early) && entry.stage() != entry.pass.stage;
    let reasons = [(options::DISABLE, is_disabled), ("passlink-place", is_moved)];
    let (option, _) =
        reasons.into_iter().find(|&(name, holds)| holds && options::is_set_by_user(name))?;
    Some(anyhow!(
        "-{option} comes too late for {input}, on which the pass '{}' has run; give it to the compile too",
        entry.pass.name
    ))
}

pub fn active_plugins() -> impl Iterator<Item = Plugin> {
    registry::plugins().filter(|plugin| is_active(plugin))
}

pub(crate) fn check_requirements() -> Result<()> {
    for plugin in registry::plugins().filter(|plugin| is_enabled(plugin)) {
        for name in plugin.requires {
            let enabled = is_enabled(registry::plugin(name)?);
            ensure!(enabled, "plugin '{}' requires '{name}', which is disabled", plugin.name);
        }
    }
    Ok(())
}

impl PluginPass {
    fn moved_to(self) -> Option<Place> {
        MOVES.get().into_iter().rfind(|moved| moved.pass == self.pass.name).map(|moved| moved.place)
    }

    pub fn is_at(self, point: Point) -> bool {
        self.moved_to().map_or(self.pass.is_at(point), |place| place == Place::Point(point))
    }

    pub fn stage(self) -> Option<Stage> {
        match self.moved_to() {
            None => self.pass.stage,
            Some(Place::Stage(stage)) => Some(stage),
            Some(_) => None,
        }
    }

    /// The pass of LLVM's that this one was moved behind.
    pub fn follows(self) -> Option<String> {
        match self.moved_to()? {
            Place::After(pass) => Some(pass),
            _ => None,
        }
    }
}

/// The passes of the enabled plugins, in order.
pub fn enabled_passes() -> impl Iterator<Item = PluginPass> {
    registry::plugins().filter(|plugin| is_enabled(plugin)).flat_map(registry::passes_of)
}

pub fn staged(stage: Stage) -> impl Iterator<Item = PluginPass> {
    enabled_passes().filter(move |entry| entry.stage() == Some(stage))
}

/// What `-passlink-always` names, each with its parameters.
pub fn always() -> Vec<PassText> {
    ALWAYS.get()
}

#[derive(Clone)]
struct PluginName(&'static str);

impl OptionValue for PluginName {
    const PLACEHOLDER: Option<&'static str> = Some("plugin");

    fn parse(text: &OsStr) -> Result<Self> {
        Ok(Self(registry::plugin(&text.to_string_lossy())?.name))
    }

    fn text(&self) -> OsString {
        self.0.into()
    }
}

/// A pass as a pipeline would name it.
#[derive(Clone)]
pub struct PassText {
    pub entry: PluginPass,
    pub text: String,
}

impl OptionValue for PassText {
    const PLACEHOLDER: Option<&'static str> = Some("pass");

    fn parse(text: &OsStr) -> Result<Self> {
        let text = <String as OptionValue>::parse(text)?;
        let entry =
            spelling::split(&text).map_or_else(|| registry::pass(&text), |(entry, _)| Ok(entry))?;
        Ok(Self { entry, text })
    }

    fn text(&self) -> OsString {
        self.text.clone().into()
    }
}

#[derive(Clone)]
struct Move {
    pass: &'static str,
    place: Place,
}

impl OptionValue for Move {
    const PLACEHOLDER: Option<&'static str> = Some("pass@point");

    fn parse(text: &OsStr) -> Result<Self> {
        let text = text.to_string_lossy();
        let (name, place) = text.split_once('@').context("expected PASS@POINT")?;
        let (entry, place) = (registry::pass(name)?, parse_place(place)?);
        match (&place, entry.pass.body) {
            (Place::Point(point), _) => entry.check_fit(point.unit(), &place)?,
            (Place::Stage(_), Body::Pipeline(..)) => {
                bail!("'{name}' is made of LLVM's passes, which cannot keep a stage's promise")
            }
            _ => {}
        }
        Ok(Self { pass: entry.pass.name, place })
    }

    fn text(&self) -> OsString {
        format!("{}@{}", self.pass, self.place).into()
    }
}

fn parse_place(text: &str) -> Result<Place> {
    if let Some(pass) = text.strip_prefix("after:") {
        return Ok(Place::After(pass.into()));
    }
    let stages = [Stage::Early, Stage::Late, Stage::WholeProgram].map(Place::Stage);
    let places = [&Point::ALL.map(Place::Point)[..], &stages].concat();
    let names: Vec<String> = places.iter().map(Place::to_string).collect();
    match names.iter().position(|name| name.eq_ignore_ascii_case(text)) {
        Some(index) => Ok(places[index].clone()),
        None => match nearest(text, names.iter().map(String::as_str)).as_str() {
            "" => bail!("'{text}' is not after:PASS or one of {}", names.join(", ")),
            hint => bail!("there is no extension point '{text}'{hint}"),
        },
    }
}

impl PluginPass {
    /// Refuses a place whose pipeline runs on something narrower than the pass needs.
    pub(crate) fn check_fit(self, room: Unit, place: &Place) -> Result<()> {
        let kind = |unit: Unit| format!("{unit:?}").to_lowercase();
        ensure!(
            self.pass.unit() <= room,
            "the {} pass '{}' cannot go at {place}, which is in a {} pipeline",
            kind(self.pass.unit()),
            self.pass.name,
            kind(room)
        );
        Ok(())
    }
}
