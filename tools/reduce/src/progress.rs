//! Says how the reduction is going: one live line on a terminal, plain lines otherwise.

use crate::{engine::Status, module::Size};
use std::{
    cell::Cell,
    fmt::Display,
    fs::File,
    io::{self, IsTerminal, Write},
    os::fd::AsFd,
    time::{Duration, Instant},
};

const REDRAW: Duration = Duration::from_millis(100);
const CLEAR_LINE: &str = "\r\x1b[K";

pub struct Progress {
    /// Our own handle, since a worker's standard error is captured.
    stderr: Option<File>,
    is_terminal: bool,
    started: Instant,
    drawn: Cell<Instant>,
    /// The reduction that last made the module smaller, if no line has said so yet.
    untold: Cell<Option<(&'static str, Size)>>,
    told: Cell<Option<usize>>,
}

impl Progress {
    pub fn new() -> Self {
        Self {
            stderr: io::stderr().as_fd().try_clone_to_owned().ok().map(File::from),
            is_terminal: io::stderr().is_terminal(),
            started: Instant::now(),
            drawn: Instant::now().into(),
            untold: None.into(),
            told: None.into(),
        }
    }

    pub fn elapsed(&self) -> Duration {
        self.started.elapsed()
    }

    pub fn say(&self, message: impl Display) {
        self.write(format!(
            "{}reduce: {message}\n",
            if self.is_terminal { CLEAR_LINE } else { "" }
        ));
    }

    pub fn show(&self, status: &Status) {
        let Status { round, reduction, size, attempts, .. } = *status;
        if !self.is_terminal {
            if self.untold.get().is_some_and(|(last, _)| last != reduction) {
                self.flush();
            }
            if status.changed && self.told.get().is_none_or(|told| size.instructions < told) {
                self.untold.set(Some((reduction, size)));
            }
        } else if self.drawn.get().elapsed() >= REDRAW {
            self.drawn.set(Instant::now());
            let left =
                status.remaining as f64 * self.elapsed().as_secs_f64() / attempts.max(1) as f64;
            // Wrapping is off meanwhile, or a narrow terminal would fill with old lines.
            self.write(format!(
                "{CLEAR_LINE}\x1b[?7l{size}, {attempts} attempts, about {left:.0} s left in round \
                 {round}: {reduction}\x1b[?7h"
            ));
        }
    }

    pub fn flush(&self) {
        if let Some((reduction, size)) = self.untold.take() {
            self.told.set(Some(size.instructions));
            self.say(format_args!("{size} after {reduction}"));
        }
    }

    /// A closed standard error is no reason to stop.
    fn write(&self, text: String) {
        self.stderr.iter().for_each(|mut stderr| _ = stderr.write_all(text.as_bytes()));
    }
}
