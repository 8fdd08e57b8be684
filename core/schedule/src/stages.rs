//! The stages: what goes before and after a pipeline so that each staged pass runs exactly once.

use crate::{
    helpers,
    marks::{self, Ran},
    parse::ONCE,
    record,
    registry::{self, Plugin, PluginPass},
    runtime,
    selection::{self, Place, staged},
    sink::Sink,
};
use anyhow::{Result, bail};
use passlink::{Changed, Phase, Stage, inkwell::module::Module};
use std::fmt;

/// The framework's own module passes. They have names so that a printed pipeline parses again.
#[derive(Clone, Copy)]
pub(crate) enum Step {
    /// Applies the options that the module carries, and sets its helpers apart.
    Begin,
    /// Marks every function as having had the pass.
    Ran(PluginPass),
    /// Leaves the link what it needs: the options, and which passes are still due.
    Defer,
    /// Fails: this is the module's last pipeline, and it is not the whole program.
    Unmet(PluginPass),
    /// Links in the plugin's runtime, if the module uses it.
    Runtime(Plugin),
}

impl Step {
    pub fn name(self) -> &'static str {
        match self {
            Self::Begin => "passlink-begin",
            Self::Ran(_) => "passlink-ran",
            Self::Defer => "passlink-defer",
            Self::Unmet(_) => "passlink-unmet",
            Self::Runtime(_) => "passlink-runtime",
        }
    }

    pub fn parse(text: &str) -> Option<Result<Self>> {
        let text = text.strip_prefix("passlink-")?;
        let bracketed = text.strip_suffix('>').and_then(|text| text.split_once('<'));
        Some(match bracketed.unwrap_or((text, "")) {
            ("begin", "") => Ok(Self::Begin),
            ("ran", pass) => registry::pass(pass).map(Self::Ran),
            ("defer", "") => Ok(Self::Defer),
            ("unmet", pass) => registry::pass(pass).map(Self::Unmet),
            ("runtime", plugin) => registry::plugin(plugin).map(Self::Runtime),
            _ => return None,
        })
    }

    pub fn run(self, module: &Module) -> Result<Changed> {
        let name = module.get_name().to_string_lossy();
        let changed = match self {
            Self::Begin => {
                record::adopt(module, &name)?;
                helpers::mark(module)
            }
            Self::Ran(entry) => {
                let is_active = selection::is_active(entry.plugin);
                if is_active {
                    Ran::new(entry.pass.name).put_on_module(module);
                }
                marks::clear_due(module, entry.pass.name);
                is_active
            }
            Self::Defer => {
                record::write(module);
                for entry in staged(Stage::WholeProgram).chain(staged(Stage::Late)) {
                    if is_due(entry, module) {
                        marks::put_due(module, entry.pass.name);
                    }
                }
                true
            }
            Self::Unmet(entry) if is_due(entry, module) => bail!(
                "plugin '{0}' needs the whole program, but '{name}' is being compiled on its own: \
                 use full LTO (-flto, or opt -passes='lto<O2>'), or give -passlink-disable={0}",
                entry.plugin.name
            ),
            Self::Unmet(_) => false,
            Self::Runtime(plugin) => runtime::supply(module, plugin)?,
        };
        Ok(Changed::Anything.when(changed))
    }

    fn add_to(self, sink: Sink) -> Result<()> {
        sink.parse(&self.to_string(), Place::Named)
    }
}

impl fmt::Display for Step {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(self.name())?;
        match self {
            Self::Ran(entry) | Self::Unmet(entry) => write!(out, "<{}>", entry.pass.name),
            Self::Runtime(plugin) => write!(out, "<{}>", plugin.name),
            Self::Begin | Self::Defer => Ok(()),
        }
    }
}

pub fn is_due(entry: PluginPass, module: &Module) -> bool {
    let mark = Ran::new(entry.pass.name);
    let is_done = |function| mark.is_on(function) || marks::is_runtime(function);
    selection::is_active(entry.plugin)
        && !(mark.is_on_module(module) && marks::bodies(module).all(is_done))
}

pub fn is_pre_link(phase: Phase) -> bool {
    matches!(phase, Phase::ThinPreLink | Phase::FullPreLink)
}

/// Adds what goes before a pipeline.
pub fn open(sink: Sink, phase: Phase) -> Result<()> {
    let needs_begin =
        |entry: PluginPass| entry.stage().is_some() || !entry.plugin.helpers.is_empty();
    if selection::enabled_passes().any(needs_begin) {
        Step::Begin.add_to(sink)?;
    }
    add_stage(sink, Stage::Early)?;
    defer(sink, phase)
}

/// Adds what a pipeline leaves for the link, if one follows.
pub fn defer(sink: Sink, phase: Phase) -> Result<()> {
    // With no plugin at work the bitcode stays the stock compiler's, byte for byte.
    if is_pre_link(phase) && selection::active_plugins().next().is_some() {
        Step::Defer.add_to(sink)?;
    }
    Ok(())
}

/// Adds what goes after a pipeline.
pub fn close(sink: Sink, phase: Phase) -> Result<()> {
    // What the pipeline has made, such as a sanitizer's constructor, is not new code for the link.
    staged(Stage::Early).try_for_each(|entry| Step::Ran(entry).add_to(sink))?;
    match phase {
        Phase::ThinPreLink | Phase::FullPreLink => return Ok(()),
        Phase::FullLink => add_stage(sink, Stage::WholeProgram)?,
        Phase::NoLto | Phase::ThinLink => {
            staged(Stage::WholeProgram).try_for_each(|entry| Step::Unmet(entry).add_to(sink))?;
        }
    }
    add_stage(sink, Stage::Late)
}

pub fn add_stage(sink: Sink, stage: Stage) -> Result<()> {
    staged(stage).try_for_each(|entry| {
        sink.place(entry, &format!("{}<{ONCE}>", entry.pass.name), Place::Stage(stage))?;
        Step::Ran(entry).add_to(sink)
    })
}

/// Adds the steps that link in these plugins' runtimes.
pub fn add_runtimes(sink: Sink, plugins: impl Iterator<Item = Plugin>) -> Result<()> {
    let mut carriers = plugins.filter(|plugin| plugin.runtime.is_some());
    carriers.try_for_each(|plugin| Step::Runtime(plugin).add_to(sink))
}
