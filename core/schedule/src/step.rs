//! The passes that keep the stages' books.

use crate::{
    building,
    due::is_due,
    helpers, inlining,
    marks::{self, Ran},
    options::{read, record},
    registry::{self, Plugin, PluginPass},
    runtime,
    selection::{self, staged},
};
use anyhow::{Result, bail};
use passlink::{Changed, Phase, Stage, inkwell::module::Module};
use std::fmt;

/// The framework's own module passes. They have names so that a printed pipeline parses again.
#[derive(Clone, Copy)]
pub(crate) enum Step {
    /// Applies the options that the module carries, and sets apart what a stage is not to get.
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
                record::begin(module, &name, building::phase() == Phase::ThinLink)?;
                if !matches!(building::phase(), Phase::ThinLink | Phase::FullLink) {
                    record::check_recorded_commands(module)?;
                }
                marks::upgrade(module);
                helpers::mark(module) | inlining::restrain(module)
            }
            Self::Ran(entry) => {
                let is_active = selection::is_active(entry.plugin);
                if is_active {
                    Ran::new(entry.pass.name).put_on_module(module);
                    renew_earlier_marks(entry, module);
                    read::write(module);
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
                 use full LTO (-flto, or -passes='lto<O2>'), or give -passlink-disable={0}",
                entry.plugin.name
            ),
            Self::Unmet(_) => false,
            Self::Runtime(plugin) => {
                let is_supplied = runtime::supply(module, plugin)?;
                if building::will_be_cut() {
                    runtime::prepare_for_cut(module);
                }
                is_supplied || building::will_be_cut()
            }
        };
        Ok(Changed::Anything.when(changed))
    }
}

/// What a pass has added at the end of a pipeline is not new code for the passes before it.
fn renew_earlier_marks(entry: PluginPass, module: &Module) {
    let all = [Stage::Early, Stage::WholeProgram, Stage::Late].into_iter().flat_map(staged);
    let earlier = all.take_while(|it| it.pass.name != entry.pass.name);
    let active = earlier.filter(|it| selection::is_active(it.plugin));
    if entry.stage().is_some_and(|stage| stage != Stage::Early) {
        let marks =
            active.map(|it| Ran::new(it.pass.name)).filter(|mark| mark.is_on_module(module));
        marks.for_each(|mark| mark.put_on_module(module));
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
