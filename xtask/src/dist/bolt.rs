//! Profiles each tool and rewrites it with its hot code together.

use super::training::{self, Training};
use anyhow::{Result, ensure};
use fs_err as fs;
use passlink_corpus::{Run, llvm, stock};
use std::{
    ffi::OsString,
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

struct Tool {
    name: &'static str,
    training: Training,
    /// Other tools that run the same code, and so can do with its profile.
    alike: &'static [&'static str],
    /// Copying the hot code to huge pages pays off in a long job, and doubles a tiny one.
    huge_pages: bool,
}

const TOOLS: [Tool; 3] = [
    Tool { name: "opt", training: training::opt, alike: &["reduce"], huge_pages: false },
    Tool { name: "lto", training: training::lto, alike: &[], huge_pages: true },
    Tool { name: "passcc", training: training::passcc, alike: &[], huge_pages: false },
];

const LAYOUT: [&str; 8] = [
    "--reorder-blocks=ext-tsp",
    "--reorder-functions=cdsort",
    "--split-functions",
    "--split-all-cold",
    "--split-eh",
    "--plt=hot",
    "--jump-tables=move",
    "--use-gnu-stack",
];

/// `profiles` keeps the profiles for the next time. They are of LLVM's code, whatever the plugins.
pub fn optimize(bin: &Path, profiles: &Path, scratch: &Path) -> Result<()> {
    fs::create_dir_all(profiles)?;
    for tool in &TOOLS {
        let profile = profiles.join(format!("{}-{}.fdata", tool.name, llvm()?.version));
        if !profile.exists() {
            eprintln!("Profiling {}", tool.name);
            fs::rename(train(tool, bin, &scratch.join(tool.name))?, &profile)?;
        }
        for name in [tool.name].iter().chain(tool.alike) {
            eprintln!("Laying out {name}");
            let (plain, rewritten) = (bin.join(name), scratch.join("rewritten"));
            let mut bolt = stock("llvm-bolt")?;
            bolt.arg(&plain).arg("-o").arg(&rewritten).arg(option("--data=", &profile));
            bolt.args(LAYOUT).args(tool.huge_pages.then_some("--hugify")).capture()?;
            fs::rename(rewritten, plain)?;
        }
    }
    Ok(())
}

/// Runs a copy of the tool that counts its branches, and returns the file of all its counts.
fn train(tool: &Tool, bin: &Path, folder: &Path) -> Result<PathBuf> {
    let (counting, counts) = (folder.join(tool.name), folder.join("counts"));
    fs::create_dir_all(folder)?;
    let mut bolt = stock("llvm-bolt")?;
    bolt.arg(bin.join(tool.name)).arg("-o").arg(&counting).arg("--instrument");
    bolt.arg(option("--instrumentation-file=", &counts));
    // lld leaves through _exit, so a watching process has to write the counts.
    bolt.args(["--instrumentation-sleep-time=100000", "--instrumentation-no-counters-clear"]);
    bolt.capture()?;

    let mut files = Vec::new();
    for mut run in (tool.training)(&counting, folder)? {
        run_with_watcher(
            run.env("PASSLINK_OPTIONS", "-passlink-only=").env_remove("PASSLINK_CACHE_DIR"),
        )?;
        let file = counts.with_extension(files.len().to_string());
        fs::rename(&counts, &file)?;
        files.push(file);
    }
    let merged = folder.join("profile");
    stock("merge-fdata")?.args(files).arg("-o").arg(&merged).capture()?;
    Ok(merged)
}

/// The watcher writes once its job has been reaped, and holds the job's output open until then.
fn run_with_watcher(job: &mut Command) -> Result<()> {
    let mut child = job.stdout(Stdio::piped()).spawn()?;
    let status = child.wait()?;
    child.wait_with_output()?;
    ensure!(status.success(), "{} failed ({status})", job.line());
    Ok(())
}

fn option(name: &str, path: &Path) -> OsString {
    [name.as_ref(), path.as_os_str()].into_iter().collect()
}
