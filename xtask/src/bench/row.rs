//! Times two commands side by side.

use anyhow::{Context, Result, ensure};
use passlink_corpus::Run;
use std::{
    io::{self, Seek},
    process::{Command, Stdio},
    time::{Duration, Instant},
};
use wait4::Wait4;

/// A row runs pairs until it has both this much time and this many of them.
const ENOUGH_TIME: Duration = Duration::from_secs(8);
const ENOUGH_PAIRS: usize = 3;
/// A first pair that is quicker than this only warms the caches.
const WARM_UP: Duration = Duration::from_secs(5);

/// Reads, from a command's standard error, the seconds that one part of its work took.
type Part = fn(&str) -> Result<f64>;

/// One comparison, with its targets.
pub struct Row {
    pub name: String,
    commands: [Command; 2],
    before: Box<dyn FnMut() -> Result<()>>,
    part: Option<Part>,
    time: Option<f64>,
    memory: Option<f64>,
    seconds: Option<f64>,
}

#[derive(Clone, Copy, Default)]
struct Sample {
    seconds: f64,
    peak_bytes: f64,
}

impl Row {
    pub fn new(name: impl Into<String>, ours: Command, theirs: Command) -> Self {
        let (name, before) = (name.into(), Box::new(|| Ok(())));
        Self {
            name,
            commands: [ours, theirs],
            before,
            part: None,
            time: None,
            memory: None,
            seconds: None,
        }
    }

    /// The target for our time over theirs.
    pub fn time(self, ratio: f64) -> Self {
        Self { time: Some(ratio), ..self }
    }

    /// The target for our peak memory over theirs.
    pub fn memory(self, ratio: f64) -> Self {
        Self { memory: Some(ratio), ..self }
    }

    /// The target for our time itself.
    pub fn seconds(self, limit: f64) -> Self {
        Self { seconds: Some(limit), ..self }
    }

    /// Takes for our time only a part that our command times itself.
    pub fn part(self, part: Part) -> Self {
        Self { part: Some(part), ..self }
    }

    /// An untimed step before each pair, such as an edit.
    pub fn before_each_pair(self, step: impl FnMut() -> Result<()> + 'static) -> Self {
        Self { before: Box::new(step), ..self }
    }

    /// Runs the commands and prints the row.
    pub fn measure(mut self) -> Result<()> {
        let start = Instant::now();
        let mut pairs = vec![self.pair(0)?];
        if start.elapsed() < WARM_UP {
            pairs.clear();
        }
        while pairs.len() < ENOUGH_PAIRS || start.elapsed() < ENOUGH_TIME {
            pairs.push(self.pair(pairs.len() % 2)?);
        }

        let median = |figure: fn(Sample, Sample) -> f64| {
            let mut figures: Vec<f64> =
                pairs.iter().map(|&[ours, theirs]| figure(ours, theirs)).collect();
            figures.sort_by(f64::total_cmp);
            figures[figures.len() / 2]
        };
        print_cells([
            &self.name,
            &against(median(|ours, _| ours.seconds), 4, self.seconds),
            &against(median(|_, theirs| theirs.seconds), 4, None),
            &against(median(|ours, theirs| ours.seconds / theirs.seconds), 3, self.time),
            &against(median(|ours, theirs| ours.peak_bytes / theirs.peak_bytes), 2, self.memory),
            &pairs.len().to_string(),
        ]);
        Ok(())
    }

    /// The sides take turns to go first, so that a drift in the machine's speed favours neither.
    fn pair(&mut self, first: usize) -> Result<[Sample; 2]> {
        (self.before)()?;
        let mut pair = [Sample::default(); 2];
        for side in [first, 1 - first] {
            let command = &mut self.commands[side];
            pair[side] =
                sample(command, self.part.filter(|_| side == 0)).with_context(|| command.line())?;
        }
        Ok(pair)
    }
}

fn sample(command: &mut Command, part: Option<Part>) -> Result<Sample> {
    let mut log = tempfile::tempfile()?;
    // `cargo run` sets this, and a dynamic program would search it for each of its libraries.
    command.env_remove("LD_LIBRARY_PATH").stdout(Stdio::null()).stderr(log.try_clone()?);
    let start = Instant::now();
    let usage = command.spawn()?.wait4()?;
    let seconds = start.elapsed().as_secs_f64();
    log.rewind()?;
    ensure!(usage.status.success(), "{}\n{}", usage.status, io::read_to_string(log)?);
    let seconds = part.map_or(Ok(seconds), |part| part(&io::read_to_string(log)?))?;
    Ok(Sample { seconds, peak_bytes: usage.rusage.maxrss as f64 })
}

pub fn against(figure: f64, decimals: usize, target: Option<f64>) -> String {
    match target {
        Some(target) if figure <= target => format!("{figure:.decimals$} ({target:.2} met)"),
        Some(target) => format!("{figure:.decimals$} ({target:.2} MISSED)"),
        None => format!("{figure:.decimals$}"),
    }
}

pub fn print_heading() {
    print_cells([
        "medians (target)",
        "ours, s",
        "theirs, s",
        "time ratio",
        "memory ratio",
        "pairs",
    ]);
}

fn print_cells([name, ours, theirs, time, memory, pairs]: [&str; 6]) {
    println!("{name:<44} {ours:<20} {theirs:<10} {time:<18} {memory:<18} {pairs}");
}
