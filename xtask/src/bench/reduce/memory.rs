//! The memory of a group of processes, in which pages that they share count once.

use anyhow::{Result, ensure};
use passlink_corpus::Run;
use std::{
    fs::{self, DirEntry},
    os::unix::process::CommandExt,
    process::{Command, Stdio},
    thread,
    time::{Duration, Instant},
};

const INTERVAL: Duration = Duration::from_millis(250);

/// Runs a command, and returns its seconds and the peak of its memory in MiB.
pub fn watch(command: &mut Command) -> Result<(f64, f64)> {
    let start = Instant::now();
    let mut child = command.process_group(0).stderr(Stdio::null()).spawn()?;
    let group = child.id().to_string();
    thread::scope(|scope| {
        let waiter = scope.spawn(|| child.wait().map(|status| (status, start.elapsed())));
        let mut peak = 0;
        while !waiter.is_finished() {
            peak = peak.max(kibibytes(&group));
            thread::sleep(INTERVAL);
        }
        let (status, time) = waiter.join().expect("it does not panic")?;
        ensure!(status.success(), "{} failed ({status})", command.line());
        Ok((time.as_secs_f64(), peak as f64 / 1024.0))
    })
}

/// Of a group of processes. One that has just ended counts for nothing.
fn kibibytes(group: &str) -> u64 {
    let share = |process: DirEntry| -> Option<u64> {
        let read = |file| fs::read_to_string(process.path().join(file)).ok();
        // PID (NAME) STATE PARENT GROUP
        read("stat")?.rsplit_once(") ")?.1.split(' ').nth(2).filter(|&it| it == group)?;
        read("smaps_rollup")?.split_once("Pss:")?.1.split_whitespace().next()?.parse().ok()
    };
    fs::read_dir("/proc").into_iter().flatten().flatten().filter_map(share).sum()
}
