//! Runs worker after worker on an ever smaller case, and checks what each one hands back.

use crate::{
    engine::{Engine, Position, Settings},
    module::{Format, Module, Size},
    opt::Run,
    oracle::{Care, Case, Oracle},
    output::Output,
    pipeline::Pipeline,
    process::Supervisor,
    progress::Progress,
    reductions::{Options, Subject},
};
use anyhow::{Context, Result};
use passlink::internal::Editor;
use serde::{Deserialize, Serialize};
use std::{
    cell::RefCell,
    fs,
    path::{Path, PathBuf},
    rc::Rc,
    time::{Duration, Instant},
};

/// The output is brought up to date this long after a change, and this much later for each
/// instruction, so that saving takes a small share of the time.
const SAVE_DELAY: (Duration, Duration) = (Duration::from_millis(50), Duration::from_micros(20));

/// How many of a pipeline's first passes are tried for running once and for all.
const ADVANCES: usize = 4;

pub struct Driver<'a> {
    pub oracle: &'a dyn Oracle,
    pub settings: Settings,
    pub options: Options,
    pub output: &'a Output,
    pub progress: &'a Progress,
    pub supervisor: &'a Supervisor,
}

/// What a worker hands back.
#[derive(Serialize, Deserialize)]
struct Handover {
    /// The same module in the formats to try, as names in the scratch folder.
    files: Vec<String>,
    pipeline: String,
    position: Position,
    size: Size,
    is_finished: bool,
}

impl Driver<'_> {
    pub fn reduce(&self, mut case: Case) -> Result<()> {
        let (mut position, mut care) = (Position::default(), Care::Quick(0));
        loop {
            let work = |module| self.work(module, &case, position, care);
            let handover = self.oracle.with_file(&case.file, work)?.result()?;
            self.supervisor.end_orphans();
            let Some(file) = self.first_that_fails(&handover)? else {
                // What it has saved meanwhile is no better.
                self.oracle.with_file(&case.file, |it| self.save(it, &case.pipeline))?.result()?;
                care = self.oracle.after_false_result(care)?;
                self.progress
                    .say("that result does not hold up; going back, with fewer short cuts");
                continue;
            };
            if handover.is_finished {
                return self.conclude(&file, &handover);
            }
            let is_shorter = handover.pipeline != case.pipeline;
            (case.file, case.pipeline, position) = (file, handover.pipeline, handover.position);
            while is_shorter && let Some(advanced) = self.advance(&case)? {
                (case, position.smallest) = (advanced, None);
            }
        }
    }

    /// In a worker.
    fn work(
        &self,
        module: Module,
        case: &Case,
        position: Position,
        care: Care,
    ) -> Result<Handover> {
        let subject = Subject {
            module,
            editor: Editor::new(module.0),
            pipeline: Rc::new(RefCell::new(Pipeline::parse(&case.pipeline))),
            focus: case.focus.clone(),
            execution: self.oracle.execution(),
            options: self.options.clone(),
        };
        let pipeline = || subject.pipeline.borrow().to_string();
        self.oracle.prepare(module);
        let mut engine = Engine::new(&self.settings, self.oracle, care, &subject, position);
        // The case that it starts on has been checked, but not saved.
        let mut unsaved_since = Some(Instant::now());
        engine.run(|status| {
            self.progress.show(&status);
            if status.changed && self.oracle.is_provisional(care) {
                unsaved_since = None;
            } else if status.changed {
                unsaved_since.get_or_insert_with(Instant::now);
            }
            let delay = SAVE_DELAY.0 + SAVE_DELAY.1 * status.size.instructions as u32;
            match unsaved_since.take_if(|since| since.elapsed() >= delay) {
                Some(_) => self.save(module, &pipeline()),
                None => Ok(()),
            }
        })?;
        self.progress.flush();

        let is_finished = engine.is_finished();
        let formats = if is_finished { self.output.formats() } else { &[Format::Bitcode] };
        let files =
            formats.iter().map(|&format| self.keep(module, format)).collect::<Result<_>>()?;
        Ok(Handover {
            files,
            pipeline: pipeline(),
            position: engine.position,
            size: engine.size,
            is_finished,
        })
    }

    fn save(&self, module: Module, pipeline: &str) -> Result<()> {
        self.output.save_so_far(&self.oracle.header(pipeline)?, |format| module.write(format))
    }

    /// Writes the module to a new file in the scratch folder, and returns its name.
    fn keep(&self, module: Module, format: Format) -> Result<String> {
        let name = format!("case-{}-{}", std::process::id(), format as u8);
        let file = self.scratch(&name);
        fs::write(&file, module.write(format))
            .with_context(|| format!("cannot write {}", file.display()))?;
        Ok(name)
    }

    fn scratch(&self, name: &str) -> PathBuf {
        self.supervisor.scratch().join(name)
    }

    fn first_that_fails(&self, handover: &Handover) -> Result<Option<PathBuf>> {
        for file in handover.files.iter().map(|name| self.scratch(name)) {
            if self.oracle.replays(&file, &handover.pipeline)? {
                return Ok(Some(file));
            }
        }
        Ok(None)
    }

    /// The case with one of its first passes done and dropped, if all that it does is in the IR.
    fn advance(&self, case: &Case) -> Result<Option<Case>> {
        let pipeline = Pipeline::parse(&case.pipeline);
        let but_the_last = pipeline.pass_count().saturating_sub(1);
        let mut advanced = (0..but_the_last.min(ADVANCES)).map(|index| {
            let mut rest = pipeline.clone();
            rest.take_out(pipeline.passes()[index]);
            self.advance_by(case, &pipeline.slice(index..=index).to_string(), rest.to_string())
        });
        advanced.find_map(Result::transpose).transpose()
    }

    fn advance_by(&self, case: &Case, first: &str, rest: String) -> Result<Option<Case>> {
        let ending = self.oracle.with_file(&case.file, |module| {
            self.oracle.limits(module.size(), Care::Full).impose()?;
            Run { pipeline: first, ..Run::default() }.traced(module);
            self.keep(module, Format::Bitcode)
        })?;
        let Ok(file) = ending.result().map(|name| self.scratch(&name)) else { return Ok(None) };
        let still_fails = self.oracle.replays(&file, &rest)?;
        Ok(still_fails.then(|| Case { file, pipeline: rest, focus: case.focus.clone() }))
    }

    fn conclude(&self, file: &Path, handover: &Handover) -> Result<()> {
        let header = self.oracle.header(&handover.pipeline)?;
        self.output.save(&header, &fs::read(file)?)?;
        self.progress.say(format_args!(
            "wrote {}: {}, in {:.1} s; attempts: {}",
            self.output.name.display(),
            handover.size,
            self.progress.elapsed().as_secs_f64(),
            handover.position.attempts
        ));
        if let Some(command) = header.strip_prefix("; RUN: ") {
            self.progress.say(format_args!("replay it with: {}", command.trim_end()));
        }
        Ok(())
    }
}
