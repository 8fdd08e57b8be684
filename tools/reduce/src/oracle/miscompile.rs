//! `--miscompile`: the program behaves differently after the pipeline.

use super::{Care, Case, Execution, Oracle};
use crate::{
    input::Input,
    locate::{Snapshot, Survey},
    module::{Module, Size},
    opt::{self, Run},
    opt_arguments::OptArguments,
    process::{self, Child, Ending, Limits},
    program::{Behavior, Program, jit},
    progress::Progress,
};
use anyhow::{Context, Error, Result, ensure};
use serde::{Deserialize, Serialize};
use std::{
    path::Path,
    time::{Duration, Instant},
};

pub struct Miscompile {
    arguments: OptArguments,
    limits: Limits,
    program: Program,
    /// The signal that the optimized program dies of. A wrong result must not turn into a crash.
    signal: Option<i32>,
}

#[derive(Serialize, Deserialize)]
struct Findings {
    program: Program,
    survey: Survey,
    wrong: Behavior,
    snapshot: Option<Snapshot>,
}

impl Miscompile {
    /// Runs the input with and without the pipeline, and finds the first pass that matters.
    pub fn start(
        input: &Input,
        arguments: OptArguments,
        limits: Limits,
        program: Program,
        progress: &Progress,
    ) -> Result<(Self, Case)> {
        let ending = Child::run(|| {
            Err(enter(&arguments, &input.copy, &mut |module, pipeline| {
                let survey = Survey::take(input, &arguments, module, pipeline);
                let program = program.clone();
                process::finish(
                    survey.and_then(|it| examine(input, module, pipeline, limits, program, it)),
                )
            }))
        })?;
        let Findings { program, survey, wrong, snapshot } = input.explain(ending.result())?;
        if let Some(Snapshot { pass, function }) = &snapshot {
            let function = function.as_deref().map(String::from_utf8_lossy);
            let place = function.map(|name| format!(" on '{name}'")).unwrap_or_default();
            progress.say(format_args!(
                "the program first behaves differently after pass '{pass}'{place}"
            ));
        }
        let oracle = Self { arguments, limits, program, signal: wrong.signal() };
        let case = survey.isolate(&oracle, input, snapshot)?;
        Ok((oracle, case))
    }

    /// An error says why the module is no fit program.
    fn differs(&self, module: Module, pipeline: &str) -> Result<bool> {
        let (right, _) = self.program.screened(module)?;
        let wrong = optimized(&self.program, module, pipeline, self.limits)?.result()?;
        Ok(wrong != right
            && wrong.signal() == self.signal
            && Child::run(|| self.program.plain(module))?.result()? == right)
    }
}

impl Oracle for Miscompile {
    fn open(&self, file: &Path, work: &mut dyn FnMut(Module)) -> Error {
        enter(&self.arguments, file, &mut |module, _| work(module))
    }

    fn prepare(&self, module: Module) {
        opt::prepare_target(module);
    }

    fn limits(&self, _: Size, _: Care) -> Limits {
        self.limits
    }

    fn test(&self, module: Module, pipeline: &str, _: Care) -> Result<bool> {
        Ok(self.differs(module, pipeline).unwrap_or(false))
    }

    fn after_false_result(&self, care: Care) -> Result<Care> {
        ensure!(!care.rereads(), "the program is flaky: it does not always behave the same way");
        Ok(Care::Quick(1))
    }

    fn execution(&self) -> Execution {
        Execution::Certain
    }

    fn header(&self, pipeline: &str) -> Result<String> {
        self.arguments.run_line(pipeline, "-S")
    }
}

fn enter(arguments: &OptArguments, file: &Path, work: opt::Work) -> Error {
    opt::enter(&arguments.all, file, &mut |module, pipeline| {
        process::place::ignore();
        match jit::start() {
            Ok(()) => work(module, pipeline),
            Err(error) => process::finish::<()>(Err(error)),
        }
    })
}

fn examine(
    input: &Input,
    module: Module,
    pipeline: &str,
    limits: Limits,
    mut program: Program,
    survey: Survey,
) -> Result<Findings> {
    let (name, started) = (input.name.display(), Instant::now());
    let unfit = || format!("{name} cannot show a miscompile");
    let (right, steps) = program.screened(module).with_context(unfit)?;
    program.expect(steps, started.elapsed().max(Duration::from_millis(10)));
    let plain = Child::run(|| program.plain(module))?.result().with_context(unfit)?;
    ensure!(plain == right, "{}: its result depends on undefined values", unfit());

    let optimized = optimized(&program, module, pipeline, limits)?;
    let passes = optimized.passes;
    let wrong = optimized.result().context("the pipeline fails, so leave out --miscompile")?;
    ensure!(
        wrong != right,
        "{name} does not fail: it behaves the same with and without the pipeline"
    );
    // Midway, IR may hold what the code generator does not take, such as an unsplit coroutine.
    let is_wrong = || {
        let behavior = Child::run(|| program.plain(module)).and_then(Ending::result);
        behavior.is_ok_and(|behavior| behavior != right)
    };
    let bisection =
        Child::run(|| Snapshot::bisect(input, (module, pipeline), passes, limits, is_wrong))?;
    Ok(Findings { program, survey, wrong, snapshot: bisection.result().ok() })
}

fn optimized(
    program: &Program,
    module: Module,
    pipeline: &str,
    limits: Limits,
) -> Result<Ending<Behavior>> {
    Child::run(|| {
        limits.impose()?;
        Run { pipeline, ..Run::default() }.traced(module);
        program.plain(module)
    })
}
