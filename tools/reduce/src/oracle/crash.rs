//! The pipeline crashes, reports an error, leaves invalid IR or hangs, as it did on the input.

use super::{Care, Case, Oracle};
use crate::{
    failure::Failure,
    input::Input,
    locate::{Snapshot, Survey},
    module::{Module, Size},
    opt::{self, Run},
    opt_arguments::OptArguments,
    process::{self, Child, Ending, Limits, Mailbox, checkpoint, checkpoint::Side},
    progress::Progress,
};
use anyhow::{Error, Result, bail};
use std::{
    path::Path,
    time::{Duration, Instant},
};

/// A candidate is taken to hang after this much processor time, and this much for each instruction.
/// Results must then hang for the whole timeout.
const HANG_PROBE: (Duration, Duration) = (Duration::from_millis(20), Duration::from_micros(20));
/// How much longer the probe gets each time that a result turns out to be merely slow.
const HANG_PROBE_GROWTH: u32 = 8;
const CHECKPOINT_INTERVAL: Duration = Duration::from_millis(60);

pub struct Crash {
    arguments: OptArguments,
    limits: Limits,
    failure: Failure,
    /// How long the input took to fail.
    first_run: Duration,
    /// Whether it is the writing of the output that fails.
    write_output: bool,
}

impl Crash {
    /// Runs the pipeline on the input, and finds the smallest case that takes no search.
    pub fn start(
        input: &Input,
        arguments: OptArguments,
        limits: Limits,
        progress: &Progress,
    ) -> Result<(Self, Case)> {
        let started = Instant::now();
        let Watch { ending, survey, mut snapshot } = Watch::run(input, &arguments, limits)?;
        let first_run = started.elapsed();
        let Some(failure) = Failure::of(&ending) else {
            input.explain(ending.result())?;
            bail!("{} does not fail with these arguments of opt", input.name.display());
        };
        progress.say(&failure);
        let write_output = ending.pass.contains("Writer") || ending.pass == "PrintModulePass";
        let oracle = Self { arguments, limits, failure, first_run, write_output };
        if oracle.failure.is_invalid_ir() && ending.pass == "VerifierPass" {
            let bisection = (&oracle as &dyn Oracle).with_file(&input.copy, |module| {
                let is_invalid = || module.verify().is_err();
                Snapshot::bisect(
                    input,
                    (module, &survey.given),
                    ending.passes - 1,
                    limits,
                    is_invalid,
                )
            });
            snapshot = bisection?.result().ok();
        }
        let case = survey.isolate(&oracle, input, snapshot)?;
        Ok((oracle, case))
    }

    fn hang_probe(&self, size: Size, doubts: u32) -> Duration {
        let probe = HANG_PROBE.0 + HANG_PROBE.1 * size.instructions as u32;
        probe.saturating_mul(HANG_PROBE_GROWTH.saturating_pow(doubts))
    }
}

impl Oracle for Crash {
    fn open(&self, file: &Path, work: &mut dyn FnMut(Module)) -> Error {
        opt::enter(&self.arguments.all, file, &mut |module, _| {
            process::place::watch();
            work(module);
        })
    }

    fn prepare(&self, module: Module) {
        opt::prepare_target(module);
    }

    fn limits(&self, size: Size, care: Care) -> Limits {
        match care {
            Care::Full => self.limits,
            Care::Quick(doubts) if self.failure.is_hang() => {
                self.limits.within(self.hang_probe(size, doubts))
            }
            Care::Quick(_) => self.limits.within(self.first_run * 10 + Duration::from_secs(1)),
        }
    }

    fn test(&self, module: Module, pipeline: &str, _: Care) -> Result<bool> {
        Run { pipeline, write_output: self.write_output, ..Run::default() }.traced(module);
        Ok(false)
    }

    fn accepts(&self, ending: &Ending<bool>) -> bool {
        Failure::of(ending).is_some_and(|failure| failure == self.failure)
    }

    fn after_false_result(&self, care: Care) -> Result<Care> {
        match care {
            Care::Quick(doubts) if doubts == 0 || self.is_provisional(care) => {
                Ok(Care::Quick(doubts + 1))
            }
            _ => bail!("the failure is flaky: the same module and pipeline do not always show it"),
        }
    }

    fn is_provisional(&self, care: Care) -> bool {
        let Care::Quick(doubts) = care else { return false };
        self.failure.is_hang() && Some(self.hang_probe(Size::default(), doubts)) < self.limits.time
    }

    fn header(&self, pipeline: &str) -> Result<String> {
        self.arguments
            .run_line(pipeline, if self.write_output { "-o /dev/null" } else { "-disable-output" })
    }
}

/// A run of the whole pipeline on the input, which leaves the IR from just before its last pass.
struct Watch {
    ending: Ending<()>,
    survey: Survey,
    snapshot: Option<Snapshot>,
}

impl Watch {
    fn run(input: &Input, arguments: &OptArguments, limits: Limits) -> Result<Self> {
        let (survey, snapshot) = (Mailbox::new()?, Mailbox::new()?);
        let ending = Child::run(|| {
            Err(opt::enter(&arguments.all, &input.copy, &mut |module, pipeline| {
                process::finish(Survey::take(input, arguments, module, pipeline).and_then(
                    |taken| {
                        survey.post(&taken);
                        let run = Run { pipeline, write_output: true, ..Run::default() };
                        run_with_checkpoints(run, module, limits, &mut |pass, function| {
                            if let Ok(taken) = Snapshot::take(input, module, pass, function) {
                                snapshot.post(&taken);
                            }
                        })
                    },
                ))
            }))
        })?;
        ending.wait_for_checkpoint()?;
        Ok(Self { ending, survey: survey.reply().unwrap_or_default(), snapshot: snapshot.reply() })
    }
}

/// If the run dies, its last checkpoint goes on to the pass that it died in and calls `take`.
fn run_with_checkpoints(
    run: Run,
    module: Module,
    limits: Limits,
    take: opt::Observer,
) -> Result<()> {
    process::place::watch();
    limits.impose()?;
    let started = Instant::now();
    let (mut due, mut passes, mut side) = (started, 0, Side::Original);
    run.observed(module, &mut |pass, function| {
        passes += 1;
        if side == Side::Original && Instant::now() >= due {
            side = checkpoint::renew().unwrap_or(Side::Original);
            // Each checkpoint costs a page fault for every page that is written after it.
            due = Instant::now() + CHECKPOINT_INTERVAL.max(started.elapsed() / 4);
            if side == Side::Copy && limits.impose().is_err() {
                process::exit(1);
            }
        }
        match side {
            Side::Original => opt::trace(pass),
            Side::Copy if passes < process::own_mailbox().passes.get() => {}
            Side::Copy => {
                take(pass, function);
                process::exit(0)
            }
        }
    });
    if side == Side::Copy {
        process::exit(1);
    }
    checkpoint::discard();
    Ok(())
}
