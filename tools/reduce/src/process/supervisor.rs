//! Makes sure that no process and no temporary file outlives the first process.

use super::{
    Limits, check,
    child::{kill, reap},
    signals,
};
use anyhow::{Context, Result};
use std::{
    env, fs, mem,
    path::{self, Path},
    process,
};
use tempfile::TempDir;

pub struct Supervisor {
    scratch: TempDir,
    /// Children from before a shell ran this program in its own place. They are not ours to end.
    inherited: Vec<libc::pid_t>,
}

impl Supervisor {
    pub fn start() -> Result<Self> {
        signals::treat(libc::SIGCHLD, libc::SIG_DFL);
        signals::treat(libc::SIGPIPE, libc::SIG_IGN);
        signals::treat(libc::SIGXFSZ, libc::SIG_IGN);
        signals::mask(libc::SIG_BLOCK, &[libc::SIGINT, libc::SIGTERM]);
        // Under nohup it stays ignored.
        if signals::treat(libc::SIGHUP, libc::SIG_IGN) != libc::SIG_IGN {
            signals::mask(libc::SIG_BLOCK, &[libc::SIGHUP]);
            signals::treat(libc::SIGHUP, libc::SIG_DFL);
        }
        Limits::lower(libc::RLIMIT_CORE, 0);
        // SAFETY: it takes no pointer.
        check(unsafe { libc::prctl(libc::PR_SET_CHILD_SUBREAPER, 1) })?;
        let home = path::absolute(env::temp_dir())?;
        let scratch = TempDir::with_prefix_in("reduce-", &home)
            .with_context(|| format!("cannot make a folder in {}", home.display()))?;
        Ok(Self { scratch, inherited: children() })
    }

    pub fn scratch(&self) -> &Path {
        self.scratch.path()
    }

    /// Ends whatever workers and scripts have left running. Each orphan becomes a child of ours.
    pub fn end_orphans(&self) {
        loop {
            let mut orphans = children();
            orphans.retain(|pid| !self.inherited.contains(pid));
            orphans.iter().copied().for_each(kill);
            if orphans.into_iter().filter(|&pid| reap(pid, 0).is_ok()).count() == 0 {
                return;
            }
        }
    }
}

impl Drop for Supervisor {
    fn drop(&mut self) {
        self.end_orphans();
    }
}

fn children() -> Vec<libc::pid_t> {
    // SAFETY: the record lives on this stack, and all zeros is a valid one.
    let any = unsafe {
        let look = libc::WEXITED | libc::WNOHANG | libc::WNOWAIT;
        libc::waitid(libc::P_ALL, 0, &mut mem::zeroed(), look) == 0
    };
    let processes = any.then(|| fs::read_dir("/proc").ok()).flatten().into_iter().flatten();
    let pids = processes.filter_map(|entry| entry.ok()?.file_name().to_str()?.parse().ok());
    pids.filter(|&pid| parent_of(pid) == Some(process::id())).collect()
}

fn parent_of(pid: libc::pid_t) -> Option<u32> {
    let status = fs::read(format!("/proc/{pid}/stat")).ok()?;
    // PID (NAME) STATE PARENT, where the name may hold anything.
    String::from_utf8_lossy(&status).rsplit_once(") ")?.1.split(' ').nth(1)?.parse().ok()
}
