//! The plugins that are linked in.

use crate::{order, suggest::nearest};
use anyhow::{Result, anyhow, bail, ensure};
use passlink::{
    Pass, PassPluginInfo,
    internal::{AnyOption, OPTIONS, Origin},
    inventory,
};
use std::{collections::HashMap, path::PathBuf, sync::OnceLock};

pub type Plugin = &'static PassPluginInfo;

/// A pass with the plugin that holds it.
#[derive(Clone, Copy)]
pub struct PluginPass {
    pub plugin: Plugin,
    pub pass: &'static Pass,
}

static PLUGINS: OnceLock<Vec<Plugin>> = OnceLock::new();

pub(crate) fn check() -> Result<()> {
    let mut plugins: Vec<Plugin> = inventory::iter::<PassPluginInfo>().collect();
    plugins.sort_by_key(|plugin| plugin.origin.package);
    distinct("plugin", plugins.iter().map(|plugin| (plugin.name, plugin.origin)))?;
    let passes = || plugins.iter().flat_map(|&plugin| passes_of(plugin));
    distinct("pass", passes().map(|entry| (entry.pass.name, entry.plugin.origin)))?;
    for PluginPass { plugin, pass } in passes() {
        ensure!(
            !pass.name.is_empty() && !pass.name.contains([',', '(', ')', ' ', '@']),
            "crate {}: a pipeline cannot name the pass '{}'",
            plugin.origin.package,
            pass.name
        );
    }
    let mut options: Vec<_> =
        OPTIONS.iter().map(|option| (option.name(), option.origin())).collect();
    options.sort_by_key(|(_, origin)| origin.package);
    distinct("option", options)?;
    PLUGINS.set(order::sorted(plugins)?).map_err(|_| anyhow!("passlink was started twice"))
}

fn distinct(kind: &str, names: impl IntoIterator<Item = (&'static str, Origin)>) -> Result<()> {
    let mut packages = HashMap::new();
    for (name, Origin { package, .. }) in names {
        if let Some(other) = packages.insert(name, package) {
            bail!("the crates {other} and {package} both define the {kind} '{name}'");
        }
    }
    Ok(())
}

/// Every plugin, in the order that they run.
pub fn plugins() -> impl Iterator<Item = Plugin> + Clone {
    PLUGINS.get().expect("`start` has run").iter().copied()
}

/// Whether what is declared at `origin` is the plugin's. Of the plugins that enclose it, the nearest
/// has it, and of those the one whose name is the longest start of `name`.
pub fn owns(plugin: Plugin, origin: Origin, name: &str) -> bool {
    let claim = |it: Plugin| {
        let rest =
            name.strip_prefix(it.name).filter(|rest| rest.is_empty() || rest.starts_with('-'));
        it.origin.contains(&origin).then(|| (it.origin.module.len(), rest.map(|_| it.name.len())))
    };
    claim(plugin).is_some() && claim(plugin) == plugins().filter_map(claim).max()
}

pub fn options_of(plugin: Plugin) -> impl Iterator<Item = &'static dyn AnyOption> {
    OPTIONS.iter().copied().filter(move |option| owns(plugin, option.origin(), option.name()))
}

/// The files that the plugin says that it reads, sorted.
pub fn files_of(plugin: Plugin) -> Vec<PathBuf> {
    let mut files: Vec<_> = options_of(plugin).flat_map(|option| option.files()).collect();
    files.extend((plugin.reads)());
    files.sort();
    files
}

pub fn passes_of(plugin: Plugin) -> impl Iterator<Item = PluginPass> + Clone {
    plugin.passes.iter().map(move |pass| PluginPass { plugin, pass })
}

pub fn passes() -> impl Iterator<Item = PluginPass> + Clone {
    plugins().flat_map(passes_of)
}

pub fn plugin(name: &str) -> Result<Plugin> {
    plugins().find(|plugin| plugin.name == name).ok_or_else(|| {
        let mut hint = nearest(name, plugins().map(|plugin| plugin.name));
        if let Ok(owner) = pass(name) {
            hint = format!("; that is a pass of the plugin '{}'", owner.plugin.name);
        } else if hint.is_empty() {
            hint = format!("; if it is under passes/, build with `--features {name}`");
        }
        anyhow!("no plugin '{name}' is linked in{hint}")
    })
}

pub fn pass(name: &str) -> Result<PluginPass> {
    passes().find(|entry| entry.pass.name == name).ok_or_else(|| {
        let hint = match passes().find(|entry| entry.plugin.name == name) {
            Some(entry) => format!("; that plugin's pass is '{}'", entry.pass.name),
            None => nearest(name, passes().map(|entry| entry.pass.name)),
        };
        anyhow!("no plugin has a pass '{name}'{hint}")
    })
}

/// The plugins sorted by name, as users see them listed.
pub fn alphabetical() -> Vec<Plugin> {
    let mut plugins: Vec<Plugin> = plugins().collect();
    plugins.sort_by_key(|plugin| plugin.name);
    plugins
}
