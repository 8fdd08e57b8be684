//! Makes and removes pass crates, from the files in xtask/templates.

use crate::{codegen, workspace::Workspace};
use anyhow::{Context, Result, ensure};
use fs_err as fs;
use passlink_corpus::{Run, stock};
use std::path::Path;
use toml_edit::{DocumentMut, value};

/// Pairs each file's path in a template's folder with its text.
macro_rules! template {
    ($folder:literal: $($file:literal),+) => {
        &[$(($file, include_str!(concat!("../templates/", $folder, "/", $file, ".in")))),+]
    };
}

type Template = &'static [(&'static str, &'static str)];

const PASS: Template = template!("pass": "Cargo.toml", "src/lib.rs", "tests/basic.ll");
const TOOL: Template = template!("tool": "Cargo.toml", "build.rs", "src/main.rs");
const WORKSPACE: Template = template!("workspace": "Cargo.toml", ".gitignore", "passes/lit.cfg.py");

/// A name becomes a folder, a feature, a crate, a pass and the start of options.
pub fn parse_name(name: &str) -> Result<String> {
    let is_word = |word: &str| {
        !word.is_empty() && word.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9'))
    };
    ensure!(
        name.starts_with(char::is_alphabetic) && name.split('-').all(is_word) && name.len() <= 48,
        "a name is lower-case words joined by hyphens, such as `my-pass`, of at most 48 characters"
    );
    Ok(name.into())
}

pub fn new_pass(workspace: &Workspace, name: &str) -> Result<()> {
    let folder = workspace.root.join("passes").join(name);
    ensure!(!folder.exists(), "{} exists already", folder.display());
    check_free(workspace, name)?;
    render(PASS, &folder, name, "")?;
    codegen::write()?;
    println!("Edit passes/{name}/src/lib.rs, then:");
    println!("  cargo build --features {name}\n  cargo xtask test passes/{name}");
    Ok(())
}

pub fn new_workspace(workspace: &Workspace, name: &str, folder: &Path) -> Result<()> {
    let is_vacant = !folder.exists() || fs::read_dir(folder)?.next().is_none();
    ensure!(is_vacant, "{} is not empty", folder.display());
    check_free(workspace, name)?;
    let root = workspace.root.to_str().context("cargo needs the checkout's path to be UTF-8")?;
    render(WORKSPACE, folder, name, "")?;
    render(PASS, &folder.join("passes").join(name), name, "")?;
    for tool in ["opt", "lto"] {
        render(TOOL, &folder.join("tools").join(tool), name, tool)?;
    }

    let path = folder.join("Cargo.toml");
    let mut manifest: DocumentMut = codegen::read(&path)?;
    let dependencies = manifest["workspace"]["dependencies"].as_table_mut();
    for (_, dependency) in dependencies.into_iter().flat_map(|table| table.iter_mut()) {
        let inside = dependency["path"].as_str().unwrap_or_default();
        dependency["path"] = value(format!("{root}/{inside}"));
    }
    // Cargo reads profiles and the lock file only at the root of the workspace that it builds.
    let mut profiles = DocumentMut::new();
    profiles["profile"] = codegen::read(&workspace.root.join("Cargo.toml"))?["profile"].clone();
    fs::write(path, format!("{manifest}{profiles}"))?;
    fs::copy(workspace.root.join("Cargo.lock"), folder.join("Cargo.lock"))?;
    fs::write(folder.join("passes/clippy.toml"), include_str!("../../passes/clippy.toml"))?;

    println!("In {}, edit passes/{name}/src/lib.rs, then:", folder.display());
    println!("  cargo build\n  cargo clippy\n  cargo test\n  {} passes", stock("lit")?.line());
    Ok(())
}

pub fn remove_pass(workspace: &Workspace, name: &str) -> Result<()> {
    workspace.pass(name)?;
    for pass in &workspace.passes {
        ensure!(!pass.settings.requires.contains(&name.into()), "{} requires {name}", pass.name);
    }
    // It may hold work that git has never seen.
    let removed = workspace.root.join("target/removed");
    fs::create_dir_all(&removed)?;
    let kept = tempfile::TempDir::with_prefix_in(format!("{name}-"), removed)?.keep();
    fs::rename(workspace.root.join("passes").join(name), &kept)?;
    println!("Moved passes/{name} to {}", kept.display());
    codegen::write()
}

fn check_free(workspace: &Workspace, name: &str) -> Result<()> {
    let package = format!("passlink-{name}");
    let is_free = workspace.packages.iter().all(|member| member.name != package);
    ensure!(is_free, "there is a package {package} already");
    let adaptors =
        ["default", "module", "cgscc", "function", "loop", "repeat", "require", "invalidate"];
    let passes = stock("opt")?.arg("--print-passes").read()?;
    let mut taken = passes.lines().filter_map(|line| line.trim().split('<').next()).chain(adaptors);
    ensure!(
        !taken.any(|pass| pass == name),
        "`{name}` means something in LLVM's pipelines already"
    );
    Ok(())
}

fn render(template: Template, folder: &Path, name: &str, tool: &str) -> Result<()> {
    for (file, text) in template {
        let path = folder.join(file);
        fs::create_dir_all(path.parent().unwrap_or(folder))?;
        let text = text.replace("{{name}}", name).replace("{{crate}}", &name.replace('-', "_"));
        fs::write(path, text.replace("{{tool}}", tool))?;
    }
    Ok(())
}
