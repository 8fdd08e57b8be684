//! Lists LLVM's functions that the smallest jobs run, for the linker to put together. Spread over
//! 60 MB of code, they cost such a job more in page faults than its work does.

use crate::{cargo, coverage::functions_run, setup, workspace::Workspace};
use anyhow::Result;
use fs_err as fs;
use itertools::Itertools;
use passlink_corpus::{Run, stock};
use std::{collections::BTreeMap, process::Command};

const FILE: &str = "core/build/function-order.txt";

const SOURCE: &str = r#"
#include <stdio.h>
static int twice(int number) { return 2 * number; }
int main(int count, char **words) {
  if (count > 1) printf("%s %d\n", words[1], twice(count));
  return 0;
}
"#;
const JOBS: [(&str, &str); 5] = [
    ("passcc", "-O2 -c small.c"),
    ("passcc", "-O2 -S -emit-llvm -Xclang -disable-llvm-passes small.c"),
    ("passcc", "-O2 -c -flto -fPIC small.c"),
    ("opt", "-O2 small.ll -o small.bc"),
    ("lto", "-shared small.o"),
];

pub fn run(workspace: &Workspace) -> Result<()> {
    setup::for_testing()?;
    let (built, scratch) = (workspace.target.join("order"), tempfile::tempdir()?);
    cargo::install(cargo::build_tools(workspace, &[""; 0]).arg("--release"), &built)?;
    fs::write(scratch.path().join("small.c"), SOURCE)?;

    // For each function, a bit for each job that runs it.
    let mut users = BTreeMap::<String, u8>::new();
    for (index, (tool, arguments)) in JOBS.iter().enumerate() {
        let copy = scratch.path().join(tool);
        stock("llvm-objcopy")?.arg("--strip-debug").arg(built.join(tool)).arg(&copy).capture()?;
        let mut job = Command::new(copy);
        job.args(arguments.split(' ')).current_dir(&scratch);
        for name in functions_run(&job)?.into_iter().filter(|name| is_llvms(name)) {
            *users.entry(name).or_default() |= 1 << index;
        }
    }
    let mut names = users.iter().sorted_by_key(|(_, users)| **users).map(|(name, _)| name);
    let heading = "# Written by `cargo xtask order`.";
    Ok(fs::write(workspace.root.join(FILE), format!("{heading}\n{}\n", names.join("\n")))?)
}

/// Rust's names end in a hash, which changes from build to build.
fn is_llvms(name: &str) -> bool {
    let is_rust = name.ends_with('E') && name.rfind("17h") == name.len().checked_sub(20);
    (name.starts_with("_Z") || name.starts_with("LLVM")) && !is_rust && !name.contains(".llvm.")
}
