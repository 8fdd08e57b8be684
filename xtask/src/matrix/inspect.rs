//! Checks that one built tool holds and runs exactly the selected plugins.

use super::tools::Tool;
use crate::workspace::{Pass, Workspace};
use anyhow::{Result, bail, ensure};
use fs_err as fs;
use itertools::Itertools;
use passlink_corpus::{Run, llvm, own, stock};
use std::{env, path::Path, process::Command};

const ENTRY: &str = "llvmGetPassPluginInfo";

/// Fills a folder with the inputs that [`Tool`] promises.
pub fn prepare(folder: &Path) -> Result<()> {
    fs::copy(own("matmul.c"), folder.join("probe.c"))?;
    let inputs: [(&str, &[&str]); 3] = [
        ("probe.bc", &["-emit-llvm", "-Xclang", "-disable-llvm-passes"]),
        ("thin.o", &["-flto=thin"]),
        ("full.o", &["-flto"]),
    ];
    inputs.into_iter().try_for_each(|(file, flags)| {
        stock("clang")?
            .current_dir(folder)
            .args(["-O3", "-c", "probe.c", "-o", file])
            .args(flags)
            .run()
    })
}

pub struct Inspection<'a> {
    pub workspace: &'a Workspace,
    pub selected: &'a [&'a Pass],
    pub tool: &'a Tool,
    pub file: &'a Path,
    /// Filled by [`prepare`].
    pub inputs: &'a Path,
}

impl Inspection<'_> {
    pub fn run(&self) -> Result<()> {
        self.lists_the_selection()?;
        self.holds_only_the_selection()?;
        self.probe("", |_| true)?;
        self.selected.iter().try_for_each(|pass| self.runs(pass))
    }

    fn lists_the_selection(&self) -> Result<()> {
        let list = self.shell(self.tool.list, "")?.read()?;
        let listed =
            list.lines().map(|line| line.split_whitespace().next().unwrap_or("")).join(",");
        let selected = self.selected.iter().map(|pass| &pass.name).join(",");
        ensure!(listed == selected, "it lists [{listed}] instead of [{selected}]");
        Ok(())
    }

    fn holds_only_the_selection(&self) -> Result<()> {
        let flags = ["--defined-only", "--no-sort", "--format=just-symbols"];
        let symbols = stock("llvm-nm")?.args(flags).arg(self.file).read()?;
        let entries = symbols.lines().filter(|symbol| *symbol == ENTRY).count();
        ensure!(entries <= 1, "it defines {ENTRY} {entries} times");
        for pass in &self.workspace.passes {
            let selected = self.selected.iter().any(|other| other.name == pass.name);
            let mangled = format!("{}{}", pass.library.len(), pass.library);
            // What a plugin brings from LLVM's libraries, the loadable plugin finds in its host.
            let outside = pass.settings.symbols.iter().filter(|_| self.tool.name != "loadable");
            for mark in outside.chain([&mangled]) {
                // Finding the marks of a selected plugin shows that their absence means something.
                match (selected, symbols.contains(mark)) {
                    (true, false) => bail!("it has no symbol with {mark}, of {}", pass.name),
                    (false, true) => {
                        bail!("it has a symbol with {mark}, of unselected {}", pass.name)
                    }
                    _ => {}
                }
            }
        }
        Ok(())
    }

    fn runs(&self, pass: &Pass) -> Result<()> {
        let needed = self.workspace.selected(std::slice::from_ref(&pass.name))?;
        let only = needed.iter().map(|pass| &pass.name).join(",");
        let options =
            format!("-passlink-report -passlink-only={only} {}", pass.settings.probe_options);
        self.probe(&options, |printed| match &pass.settings.probe_output {
            Some(text) => printed.contains(text),
            None => reports_a_run(printed, &pass.name),
        })
    }

    /// Fails unless one of the tool's probes succeeds and prints what `accept` wants.
    fn probe(&self, options: &str, accept: impl Fn(&str) -> bool) -> Result<()> {
        let mut transcript = String::new();
        for script in self.tool.probes {
            let output = self.shell(script, options)?.output()?;
            let printed =
                String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
            if output.status.success() && accept(&printed) {
                return Ok(());
            }
            transcript += &format!("\n$ {script} ({})\n{}", output.status, printed.trim_end());
        }
        bail!("no probe shows a run with PASSLINK_OPTIONS='{options}'{transcript}")
    }

    fn shell(&self, script: &str, options: &str) -> Result<Command> {
        let inherited = env::var_os("PATH").unwrap_or_default();
        let path = [llvm()?.bin.clone()].into_iter().chain(env::split_paths(&inherited));
        let mut shell = Command::new("sh");
        shell.args(["-c", script]).current_dir(self.inputs).env("PATH", env::join_paths(path)?);
        shell.env("TOOL", self.file).env("PASSLINK_OPTIONS", options);
        Ok(shell)
    }
}

/// Looks for `passlink: PLUGIN/PASS at PLACE: N runs` with N above zero.
fn reports_a_run(report: &str, plugin: &str) -> bool {
    let prefix = format!("passlink: {plugin}/");
    let runs = |line: &str| -> Option<u64> {
        let (_, counts) = line.strip_prefix(&prefix)?.split_once(": ")?;
        counts.split_once(" run")?.0.parse().ok()
    };
    report.lines().any(|line| runs(line) > Some(0))
}

#[cfg(test)]
mod tests {
    use super::reports_a_run;

    #[test]
    fn only_a_run_of_the_same_plugin_counts() {
        let report =
            "passlink: idle/a at Late: 0 runs\npasslink: busy-too/b at after:gvn: 1 run, 0 changed";
        assert!(reports_a_run(report, "busy-too"));
        assert!(!reports_a_run(report, "busy"));
        assert!(!reports_a_run(report, "idle"));
    }
}
