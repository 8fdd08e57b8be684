//! What the checkout holds, as cargo sees it.

use anyhow::{Context, Result};
use cargo_metadata::{MetadataCommand, Package};
use serde::Deserialize;
use std::{collections::BTreeMap, env, path::PathBuf};

/// The folder of the crate that refers to the selected passes.
pub const SELECTION: &str = "tools/selection";

pub struct Workspace {
    pub root: PathBuf,
    /// Where xtask builds, so that it never replaces the tools that the user built.
    pub target: PathBuf,
    pub passes: Vec<Pass>,
    pub tools: Vec<Member>,
    /// All members.
    pub packages: Vec<Package>,
}

/// A package in `passes/NAME` or `tools/NAME`.
pub struct Member {
    pub name: String,
    pub package: Package,
}

/// A plugin's crate. Its folder's name is its feature.
pub struct Pass {
    pub name: String,
    pub package: String,
    /// The crate's name in Rust.
    pub library: String,
    pub version: String,
    pub settings: Settings,
}

/// A pass crate's `[package.metadata.passlink]`.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Settings {
    /// The plugins that its feature turns on too.
    pub requires: Vec<String>,
    /// Options that make it run, if it does not by default.
    pub probe_options: String,
    /// Printed text that shows that it ran, if `-passlink-report` does not count its passes.
    pub probe_output: Option<String>,
    /// Parts of the names of symbols that it brings from outside its crate.
    pub symbols: Vec<String>,
}

/// The checkout around the current directory.
pub fn root() -> Result<PathBuf> {
    let current = env::current_dir()?;
    let root = current.ancestors().find(|folder| folder.join(SELECTION).is_dir());
    Ok(root.context("run this inside passlink's checkout")?.into())
}

impl Workspace {
    pub fn load() -> Result<Self> {
        let root = root()?;
        let metadata = MetadataCommand::new().current_dir(&root).no_deps().exec()?;
        let members = |group: &str| {
            let mut members: Vec<Member> = (metadata.packages.iter())
                .filter_map(|package| {
                    let folder = package.manifest_path.parent()?;
                    let name = folder.file_name()?.into();
                    (folder.parent()? == root.join(group) && folder != root.join(SELECTION))
                        .then(|| Member { name, package: package.clone() })
                })
                .collect();
            members.sort_by(|a, b| a.name.cmp(&b.name));
            members
        };
        Ok(Self {
            target: metadata.target_directory.join("xtask").into(),
            passes: members("passes").into_iter().map(Pass::new).collect::<Result<_>>()?,
            tools: members("tools"),
            packages: metadata.packages,
            root,
        })
    }

    /// The tools that are not shared libraries.
    pub fn programs(&self) -> impl Iterator<Item = &Member> {
        self.tools.iter().filter(|tool| tool.package.targets.iter().any(|target| target.is_bin()))
    }

    pub fn pass(&self, name: &str) -> Result<&Pass> {
        let pass = self.passes.iter().find(|pass| pass.name == name);
        pass.with_context(|| format!("there is no passes/{name}"))
    }

    /// The passes that these features turn on, sorted.
    pub fn selected(&self, features: &[String]) -> Result<Vec<&Pass>> {
        let mut selected = BTreeMap::new();
        let mut pending: Vec<&String> = features.iter().collect();
        while let Some(name) = pending.pop() {
            let pass = self.pass(name)?;
            if selected.insert(name, pass).is_none() {
                pending.extend(&pass.settings.requires);
            }
        }
        Ok(selected.into_values().collect())
    }
}

impl Pass {
    fn new(Member { name, package }: Member) -> Result<Self> {
        let manifest = &package.manifest_path;
        let library = package.targets.iter().find(|target| target.is_lib());
        let settings = Option::<Settings>::deserialize(&package.metadata["passlink"])
            .with_context(|| format!("{manifest}: bad [package.metadata.passlink]"))?;
        Ok(Self {
            name,
            package: package.name.to_string(),
            version: package.version.to_string(),
            library: library.with_context(|| format!("{manifest} has no library"))?.name.clone(),
            settings: settings.unwrap_or_default(),
        })
    }
}
