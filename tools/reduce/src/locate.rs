//! Goes from a whole pipeline on the input to the failing pass on the IR just before it.

use crate::{
    input::Input,
    module::{Format, Module, Value},
    opt::{self, Run},
    opt_arguments::OptArguments,
    oracle::{Case, Oracle},
    pipeline::Pipeline,
    process::{self, Child, Ending, Limits},
};
use anyhow::{Result, bail};
use passlink::ValueExt;
use serde::{Deserialize, Serialize};
use std::{fs, io, path::PathBuf};

/// How many passes to try, counting back from the failing one. More than one are needed if the
/// others leave something behind that is not in the IR, such as a stale analysis.
const WINDOWS: [usize; 3] = [1, 2, 8];

/// The pipeline that the input is run through.
#[derive(Default, Serialize, Deserialize)]
pub struct Survey {
    pub given: String,
    /// With every pass spelled out, unless LLVM prints a pass in a way that it cannot parse.
    expanded: Option<String>,
}

/// The module just before a pass.
#[derive(Serialize, Deserialize)]
pub struct Snapshot {
    pub pass: String,
    pub function: Option<Vec<u8>>,
}

impl Snapshot {
    pub fn take(
        input: &Input,
        module: Module,
        pass: &[u8],
        function: Option<Value>,
    ) -> Result<Self> {
        fs::write(Self::file(input), module.write(Format::Bitcode))?;
        Ok(Self { pass: opt::pass_name(pass), function: function.map(Value::name_bytes) })
    }

    /// The module before the first of `passes` passes after which it `is_bad`.
    ///
    /// It bisects with copies of one run, which go ahead and look, so the pipeline runs about twice.
    /// In a process that has entered `opt`, and that this ends.
    pub fn bisect(
        input: &Input,
        (module, pipeline): (Module, &str),
        passes: u64,
        limits: Limits,
        is_bad: impl Fn() -> bool,
    ) -> Result<Self> {
        let (mut good, mut bad, mut done, mut goal) = (0, passes, 0, None);
        let mut step = |pass: &[u8], function| -> Result<()> {
            if goal == Some(done) {
                process::finish(Ok(is_bad()));
            }
            while goal.is_none() && done == good {
                if bad <= good + 1 {
                    process::finish(Self::take(input, module, pass, function));
                }
                let middle = good.midpoint(bad);
                match Child::fork()?.map(Child::wait).transpose()?.map(Ending::result) {
                    None => goal = limits.impose().map(|()| Some(middle))?,
                    Some(Ok(false)) => good = middle,
                    Some(_) => bad = middle,
                }
            }
            done += 1;
            Ok(())
        };
        Run { pipeline, ..Run::default() }.observed(module, &mut |pass, function| {
            step(pass, function).unwrap_or_else(|error| process::finish::<Self>(Err(error)));
        });
        bail!("the pipeline ran fewer passes than before")
    }

    fn file(input: &Input) -> PathBuf {
        input.copy.with_file_name("snapshot.bc")
    }
}

impl Survey {
    /// In a process that has entered `opt`.
    pub fn take(
        input: &Input,
        arguments: &OptArguments,
        module: Module,
        pipeline: &str,
    ) -> Result<Self> {
        // Otherwise opt has just done it.
        if arguments.all.iter().any(|word| word.to_string_lossy().contains("disable-verify")) {
            module.verify().map_err(|complaint| input.invalid(complaint))?;
        }
        let printing = Child::run(|| {
            process::redirect(1, &io::stderr())?;
            Run { pipeline, print_pipeline: true, ..Run::default() }
                .observed(module, &mut |_, _| ());
            Ok(())
        })?;
        let printed = String::from_utf8_lossy(&printing.stderr);
        let expanded = printed.lines().last().filter(|_| matches!(printing.reply, Some(Ok(()))));
        Ok(Self { given: pipeline.into(), expanded: expanded.map(String::from) })
    }

    /// The first of ever larger guesses that fails.
    pub fn isolate(
        self,
        oracle: &dyn Oracle,
        input: &Input,
        snapshot: Option<Snapshot>,
    ) -> Result<Case> {
        let pipeline = Pipeline::parse(self.expanded.as_ref().unwrap_or(&self.given));
        let mut guesses: Vec<(PathBuf, String)> = Vec::new();
        if let Some(snapshot) = &snapshot {
            let places = places(&pipeline, &snapshot.pass);
            for (window, &last) in WINDOWS.iter().flat_map(|w| places.iter().map(move |p| (w, p))) {
                let run = pipeline.slice((last + 1).saturating_sub(*window)..=last);
                guesses.push((Snapshot::file(input), run.to_string()));
            }
        }
        guesses.extend([pipeline.to_string(), self.given].map(|whole| (input.copy.clone(), whole)));
        for (index, (file, pipeline)) in guesses.iter().enumerate() {
            if !guesses[..index].contains(&guesses[index]) && oracle.replays(file, pipeline)? {
                let focus = snapshot.and_then(|snapshot| snapshot.function);
                return Ok(Case { file: file.clone(), pipeline: pipeline.clone(), focus });
            }
        }
        let name = input.name.display();
        bail!("the failure is flaky: {name} fails differently or not at all on a second run")
    }
}

/// Where in the pipeline a pass may be, counted in passes.
fn places(pipeline: &Pipeline, pass: &str) -> Vec<usize> {
    let (passes, name) = (pipeline.passes(), pass.split('<').next().unwrap_or_default());
    let named: Vec<_> = (0..passes.len()).filter(|&at| pipeline.name(passes[at]) == name).collect();
    // A loaded plugin's pass goes by its class, which says nothing of its name in a pipeline.
    let is_short = passes.len() <= WINDOWS[WINDOWS.len() - 1];
    if named.is_empty() && is_short { (0..passes.len()).collect() } else { named }
}
