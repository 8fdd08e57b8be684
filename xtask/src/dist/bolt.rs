//! Profiles each tool and rewrites it with its hot code together.

use super::training::{self, Training};
use crate::coverage::functions_run;
use anyhow::{Context, Result, ensure};
use fs_err as fs;
use itertools::Itertools;
use passlink_corpus::{Run, in_parallel, llvm, stock};
use std::{
    ffi::OsString,
    path::{Path, PathBuf},
    process::{Command, Stdio},
    thread,
};

struct Tool {
    name: &'static str,
    training: Training,
    /// Other tools that run the same code, and so can do with its profile.
    alike: &'static [&'static str],
}

/// Not the linker plugin, which crashes once BOLT has rewritten it.
const TOOLS: [Tool; 3] = [
    Tool { name: "opt", training: training::opt, alike: &["reduce"] },
    Tool { name: "lto", training: training::lto, alike: &[] },
    Tool { name: "passcc", training: training::passcc, alike: &[] },
];

/// BOLT numbers the local functions of one name. Any past this many are left as they are.
const NAMESAKES: usize = 12;

const LAYOUT: [&str; 9] = [
    "--reorder-blocks=ext-tsp",
    "--reorder-functions=cdsort",
    "--split-functions",
    "--split-all-cold",
    "--split-eh",
    "--plt=hot",
    "--jump-tables=move",
    "--use-gnu-stack",
    "--hugify",
];

/// `profiles` keeps the profiles for the next time. They are of LLVM's code, whatever the plugins.
pub fn optimize(bin: &Path, profiles: &Path, scratch: &Path) -> Result<()> {
    fs::create_dir_all(profiles)?;
    for tool in &TOOLS {
        let profile = profiles.join(format!("{}-{}.fdata", tool.name, llvm()?.version));
        let folder = scratch.join(tool.name);
        fs::create_dir_all(&folder)?;
        if !profile.exists() {
            eprintln!("Profiling {}", tool.name);
            fs::rename(train(tool, bin, &folder)?, &profile)?;
        }
        for name in [tool.name].iter().chain(tool.alike) {
            eprintln!("Laying out {name}");
            let (plain, rewritten) = (bin.join(name), scratch.join("rewritten"));
            let mut bolt = stock("llvm-bolt")?;
            bolt.arg(&plain).arg("-o").arg(&rewritten).arg(option("--data=", &profile));
            bolt.args(LAYOUT).capture()?;
            fs::rename(rewritten, plain)?;
        }
        let check = in_parallel(jobs(tool, &bin.join(tool.name), &folder)?);
        check.with_context(|| format!("BOLT has broken {}", tool.name))?;
    }
    Ok(())
}

/// The tool's training, for one copy of it, with no plugin and no cache.
fn jobs(tool: &Tool, copy: &Path, folder: &Path) -> Result<Vec<Command>> {
    let mut jobs = (tool.training)(copy, folder)?;
    for job in &mut jobs {
        job.env("PASSLINK_OPTIONS", "-passlink-only=").env("PASSLINK_CACHE_DIR", "");
    }
    Ok(jobs)
}

/// Runs a copy of the tool that counts its branches, and returns the file of all its counts.
fn train(tool: &Tool, bin: &Path, folder: &Path) -> Result<PathBuf> {
    let (counting, counts) = (folder.join(tool.name), folder.join("counts"));
    fs::copy(bin.join(tool.name), &counting)?;
    let runs = jobs(tool, &counting, folder)?;
    // Instrumenting all functions would take over 20 GB of memory.
    let list = folder.join("functions");
    fs::write(&list, functions_of(&runs)?)?;

    let mut bolt = stock("llvm-bolt")?;
    bolt.arg(bin.join(tool.name)).arg("-o").arg(&counting).arg("--instrument");
    bolt.arg(option("--funcs-file-no-regex=", &list));
    bolt.arg(option("--instrumentation-file=", &counts));
    // lld leaves through _exit, so a watching process has to write the counts.
    bolt.args(["--instrumentation-sleep-time=100000", "--instrumentation-no-counters-clear"]);
    bolt.capture()?;

    let mut files = Vec::new();
    for mut run in runs {
        run_with_watcher(&mut run)?;
        let file = counts.with_extension(files.len().to_string());
        fs::rename(&counts, &file)?;
        files.push(file);
    }
    let merged = folder.join("profile");
    stock("merge-fdata")?.args(files).arg("-o").arg(&merged).capture()?;
    Ok(merged)
}

/// The functions that the jobs run, one to a line, as BOLT names them.
fn functions_of(jobs: &[Command]) -> Result<String> {
    let lists = thread::scope(|scope| {
        let threads = jobs.iter().map(|job| scope.spawn(|| functions_run(job))).collect_vec();
        threads.into_iter().map(|thread| thread.join().unwrap()).collect::<Result<Vec<_>>>()
    })?;
    let spellings = |name: String| {
        let local = (1..=NAMESAKES).map(|number| format!("{name}/{number}\n"));
        format!("{name}\n{}", local.collect::<String>())
    };
    Ok(lists.into_iter().flatten().unique().map(spellings).collect())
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
