//! One run of a plugin's pass, and the checks on what it did.

use crate::{
    building, due,
    failure::{self, Failure},
    ffi,
    marks::{self, Ran},
    options::{read, record},
    output,
    registry::PluginPass,
    report::{self, Tally},
    reproducer, runtime,
    selection::Place,
};
use anyhow::{Context, Result, anyhow};
use passlink::{
    Changed, FunctionExt, PassContext, Point, Unit, ValueExt,
    inkwell::{
        module::Module,
        values::{AsValueRef, FunctionValue},
    },
    internal::{Job, Parameter, RawUnit, verify, with_parameters},
};
use std::{iter, time::Instant};

/// A plugin's pass at one spot in one pipeline.
pub struct Placed {
    pub entry: PluginPass,
    pub place: Place,
    pub once: bool,
    /// As the pipeline spelled them.
    pub parameters: Vec<String>,
    pub values: Vec<Parameter>,
}

impl Placed {
    pub fn run<'ir>(
        &self,
        module: &Module<'ir>,
        unit: RawUnit,
        offered: Vec<FunctionValue<'ir>>,
    ) -> Result<Changed, Failure> {
        let select = || due::select(self.entry, &self.place, self.once, module, offered);
        let (due, _) = with_parameters(&self.values, select);
        let mut tally =
            Tally { skipped: due.skipped, opted_out: due.opted_out, ..Tally::default() };
        let mut changed = Changed::Nothing;
        if due.runs {
            runtime::correct_declarations(module, self.entry.plugin);
            reproducer::before_run(self.entry, &self.parameters, module, &due.functions);
            let before = Before::take(self.unit(), module, &due.functions);
            let start = Instant::now();
            let (plugin, level, phase) =
                (Some(self.entry.plugin), building::level(), building::phase());
            let job = Job { plugin, level, phase, output: output::tell };
            // SAFETY: the pass manager is running this pass on `unit`, which holds the functions.
            let context = unsafe { PassContext::new(self.entry.pass, job, unit, &due.functions) };
            let outcome = report::count_for(self.entry.plugin, || self.call(&context));
            tally.time = start.elapsed();

            changed = outcome.map_err(|cause| before.blame(self, module, cause))?;
            before.check(self, module, &due.functions, changed)?;
            runtime::shield_references(module, self.entry.plugin);
            tally.checking = start.elapsed() - tally.time;
            tally.runs = 1;
            tally.functions = due.functions.len();
            tally.changes = usize::from(changed > Changed::Nothing);
        }
        report::add(self.entry, &self.place, tally);
        Ok(changed)
    }

    fn call(&self, context: &PassContext) -> Result<Changed> {
        let call = || building::inside_pass(|| failure::catch_panic(|| context.run()));
        let (outcome, options) =
            with_parameters(&self.values, || match self.once && self.unit() == Unit::Module {
                true => Ran::new(self.entry.pass.name).hiding_variables(call),
                false => call(),
            });
        // No link comes to that point again.
        if self.once || self.place == Place::Point(Point::PipelineStart) {
            read::note(&options);
        }
        record::check_secrets(&options).unwrap_or_else(failure::raise);
        outcome
    }

    fn unit(&self) -> Unit {
        self.entry.pass.unit()
    }
}

/// What is noted before a run, to hold the pass to its kind's rules afterwards.
struct Before<'ir> {
    /// The name of the unit's first function, which the pass may change.
    function: Option<Vec<u8>>,
    fingerprints: Vec<ffi::Fingerprint>,
    /// Unless it is a module pass: LLVM appends new functions behind this one.
    last_function: Option<FunctionValue<'ir>>,
}

impl<'ir> Before<'ir> {
    fn take(unit: Unit, module: &Module<'ir>, functions: &[FunctionValue<'ir>]) -> Self {
        // It costs as much as a small pass does, so a release build trusts what a pass returns.
        let compare = unit == Unit::Loop || cfg!(debug_assertions);
        Self {
            function: functions.first().filter(|_| unit != Unit::Module).map(|f| f.name_bytes()),
            fingerprints: functions.iter().filter(|_| compare).map(|f| fingerprint(*f)).collect(),
            last_function: module.get_last_function().filter(|_| unit != Unit::Module),
        }
    }

    fn blame(&self, placed: &Placed, module: &Module, cause: anyhow::Error) -> Failure {
        match &self.function {
            Some(function) => Failure::of_function(placed.entry, function, cause),
            None => Failure::of_module(placed.entry, module, cause),
        }
    }

    fn check(
        &self,
        placed: &Placed,
        module: &Module<'ir>,
        functions: &[FunctionValue<'ir>],
        changed: Changed,
    ) -> Result<(), Failure> {
        let blame = |function: FunctionValue, cause| {
            Failure::of_function(placed.entry, &function.name_bytes(), cause)
        };
        if changed > Changed::Nothing && placed.unit() == Unit::Module {
            return verify::module(module).context(INVALID).map_err(|cause| {
                let culprit =
                    marks::bodies(module).find(|&function| verify::function(function).is_err());
                match culprit {
                    Some(function) => blame(function, cause),
                    None => self.blame(placed, module, cause),
                }
            });
        }
        let mut added = iter::successors(self.last_function, |f| f.get_next_function()).skip(1);
        if let Some(function) = added.find(|function| function.has_body()) {
            let cause = anyhow!("added the function '{}'; only a module pass may", function.name());
            return Err(self.blame(placed, module, cause));
        }
        if changed > Changed::Nothing {
            for &function in functions {
                verify::function(function)
                    .context(INVALID)
                    .map_err(|cause| blame(function, cause))?;
            }
        }
        for (&function, &before) in iter::zip(functions, &self.fingerprints) {
            let after = fingerprint(function);
            let cause = match changed {
                _ if after.edges != before.edges && placed.unit() == Unit::Loop => {
                    "changed blocks or edges, which a loop pass may not"
                }
                Changed::Nothing if after != before => "changed it, but returned Changed::Nothing",
                Changed::Instructions if after.edges != before.edges => {
                    "changed blocks or edges, but returned Changed::Instructions"
                }
                _ => continue,
            };
            return Err(blame(function, anyhow!(cause)));
        }
        Ok(())
    }
}

const INVALID: &str = "left invalid IR";

fn fingerprint(function: FunctionValue) -> ffi::Fingerprint {
    // SAFETY: the function is alive, and C++ only reads it.
    unsafe { ffi::passlink_fingerprint(function.as_value_ref()) }
}
