//! Tries the reductions in turn on one module, in one worker.
//!
//! Each candidate is a forked child that makes the edit, verifies the module and tests it. If it is
//! accepted, the worker makes the same edit. Nothing is copied, printed or parsed on the way.

use crate::{
    module::{Format, Module, Size},
    oracle::{Care, Oracle},
    plan::{Demand, Plan},
    process::{self, Child},
    reductions::{Reduction, Subject},
    search::{Choice, Search},
};
use anyhow::Result;
use serde::{Deserialize, Serialize};
use std::{collections::VecDeque, time::Duration};

/// A worker that starts on more instructions than this makes way for a new one when the module has
/// shrunk: its heap does not shrink, and each fork pays for the heap.
const LARGE: usize = 30_000;
/// In later rounds most edits are refused, so up to this many are tried singly.
const SETTLED: usize = 12;
const TICK: Duration = Duration::from_millis(100);

pub struct Settings {
    pub reductions: Vec<&'static Reduction>,
    pub rounds: usize,
    pub jobs: usize,
}

/// How far a reduction has come. One worker hands it on to the next.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Position {
    /// The next reduction, counted through all rounds.
    pub step: usize,
    /// The step after the last one that made the module smaller than ever.
    last_gain: usize,
    pub smallest: Option<Size>,
    pub attempts: usize,
}

/// What the engine is doing, for those who watch it.
pub struct Status {
    pub round: usize,
    pub reduction: &'static str,
    pub size: Size,
    pub attempts: usize,
    /// About how many attempts the round has still to make.
    pub remaining: usize,
    /// Whether the module has changed since the last status.
    pub changed: bool,
}

/// A reduction that is under way.
struct Stage {
    step: usize,
    plan: Plan,
    search: Search,
}

struct Attempt {
    step: usize,
    choice: Choice,
    child: Child<bool>,
    accepted: Option<bool>,
}

pub struct Engine<'a> {
    settings: &'a Settings,
    oracle: &'a dyn Oracle,
    care: Care,
    subject: &'a Subject,
    pub position: Position,
    pub size: Size,
    /// The instructions and passes that this worker started on.
    start: (usize, usize),
    stages: Vec<Stage>,
    /// In the order in which they count. Each takes those before it to be refused.
    attempts: VecDeque<Attempt>,
}

impl<'a> Engine<'a> {
    pub fn new(
        settings: &'a Settings,
        oracle: &'a dyn Oracle,
        care: Care,
        subject: &'a Subject,
        mut position: Position,
    ) -> Self {
        let size = subject.module.size();
        position.smallest.get_or_insert(size);
        let start = (size.instructions, subject.pipeline.borrow().pass_count());
        let (stages, attempts) = Default::default();
        Self { settings, oracle, care, subject, position, size, start, stages, attempts }
    }

    /// Runs until the reduction is finished, or a new worker should go on with it.
    pub fn run(&mut self, mut watch: impl FnMut(Status) -> Result<()>) -> Result<()> {
        loop {
            self.launch()?;
            let Some(step) = self.attempts.front().map(|attempt| attempt.step) else {
                return Ok(());
            };
            if !self.collect()? {
                process::pause(TICK)?;
            }
            let changed = self.settle();
            watch(self.status(step, changed))?;
        }
    }

    /// Whether every reduction has been tried since the last gain, or the rounds are used up.
    pub fn is_finished(&self) -> bool {
        let (Position { step, last_gain, .. }, count) =
            (self.position, self.settings.reductions.len());
        step >= (last_gain + count).min(self.settings.rounds.saturating_mul(count))
    }

    fn wants_new_worker(&self) -> bool {
        let (instructions, passes) = self.start;
        let passes_left = self.subject.pipeline.borrow().pass_count();
        // The first process can try to run the first of several passes once and for all.
        (instructions > LARGE && self.size.instructions * 4 < instructions)
            || (passes_left > 1 && passes_left < passes)
    }

    fn reduction(&self, step: usize) -> &'static Reduction {
        self.settings.reductions[step % self.settings.reductions.len()]
    }

    /// Starts attempts on all free cores.
    fn launch(&mut self) -> Result<()> {
        let count = |attempts: &VecDeque<Attempt>, verdict| {
            attempts.iter().filter(|attempt| attempt.accepted == verdict).count()
        };
        while count(&self.attempts, None) < self.settings.jobs
            && count(&self.attempts, Some(true)) == 0
        {
            let Some(choice) = self.propose() else { break };
            let stage = self.stages.last().expect("the stage of the choice");
            let child = Child::spawn(|| self.try_out(stage, &choice))?;
            self.attempts.push_back(Attempt { step: stage.step, choice, child, accepted: None });
        }
        Ok(())
    }

    fn propose(&mut self) -> Option<Choice> {
        loop {
            if let Some(Stage { plan, search, .. }) = self.stages.last_mut()
                && let Some(choice) = search.next(|site| plan.is_live(site))
            {
                return Some(choice);
            }
            if self.is_finished() || self.wants_new_worker() {
                return None;
            }
            let step = self.position.step;
            self.position.step += 1;
            let plan = (self.reduction(step).plan)(self.subject);
            let count = plan.site_count();
            let is_settled = step >= self.settings.reductions.len() && count <= SETTLED;
            let search = match plan.one_by_one || is_settled {
                true => Search::one_by_one(count),
                false => Search::halving(count),
            };
            self.stages.push(Stage { step, plan, search });
        }
    }

    /// In the child.
    fn try_out(&self, stage: &Stage, choice: &Choice) -> Result<bool> {
        // Some edits run LLVM's passes, which may be what hangs.
        self.oracle.limits(self.size, Care::Full).impose()?;
        if stage.plan.apply(self.subject.editor, &choice.sites).is_err() {
            return Ok(false);
        }
        let mut module = self.subject.module;
        let size = module.size();
        let is_worth_it = match stage.plan.demand {
            Demand::Nothing => true,
            Demand::SmallerInTheEnd if stage.step < self.settings.reductions.len() => {
                size.instructions <= self.size.instructions
            }
            _ => size < self.size,
        };
        if !is_worth_it || module.verify().is_err() {
            return Ok(false);
        }
        if self.care.rereads() {
            let Ok(read) = Module::parse(&module.write(Format::Bitcode), b"") else {
                return Ok(false);
            };
            module = read;
        }
        self.oracle.limits(size, self.care).impose()?;
        let pipeline = self.subject.pipeline.borrow().to_string();
        self.oracle.test(module, &pipeline, self.care)
    }

    /// Notes the verdicts that have come in, and says whether there were any.
    fn collect(&mut self) -> Result<bool> {
        let mut any = false;
        for attempt in self.attempts.iter_mut().filter(|attempt| attempt.accepted.is_none()) {
            let ending = attempt.child.poll()?;
            attempt.accepted = ending.map(|ending| self.oracle.verdict(ending)).transpose()?;
            any |= attempt.accepted.is_some();
        }
        Ok(any)
    }

    /// Acts on the verdicts that are due, and says whether the module has changed.
    fn settle(&mut self) -> bool {
        while let Some(attempt) = self.attempts.pop_front_if(|attempt| attempt.accepted.is_some()) {
            self.position.attempts += 1;
            if attempt.accepted == Some(true) {
                self.commit(&attempt);
                return true;
            }
        }
        false
    }

    fn commit(&mut self, attempt: &Attempt) {
        self.attempts.clear();
        self.stages.retain(|stage| stage.step == attempt.step);
        let stage = &mut self.stages[0];
        stage.search.accept(&attempt.choice);
        stage
            .plan
            .apply(self.subject.editor, &attempt.choice.sites)
            .expect("it worked in the child");
        self.position.step = attempt.step + 1;
        self.size = self.subject.module.size();
        if Some(self.size) < self.position.smallest {
            self.position.smallest = Some(self.size);
            self.position.last_gain = self.position.step;
        }
        self.oracle.prepare(self.subject.module);
    }

    fn status(&self, step: usize, changed: bool) -> Status {
        let count = self.settings.reductions.len();
        let in_stage = self.stages.last().map_or(0, |stage| stage.search.remaining());
        // The reductions to come are taken to be like those so far.
        let to_come = (count - 1 - step % count) * self.position.attempts / (step + 1);
        Status {
            round: step / count + 1,
            reduction: self.reduction(step).name,
            size: self.size,
            attempts: self.position.attempts,
            remaining: in_stage + to_come,
            changed,
        }
    }
}
