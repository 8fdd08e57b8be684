//! Limits of time and memory that a child puts on itself.

use super::{check, signals};
use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use std::{ffi::c_int, fs, ptr, time::Duration};

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Limits {
    /// Past it the process dies of SIGALRM.
    pub time: Option<Duration>,
    /// Past it the process dies of SIGPROF. Unlike time, it does not depend on the machine's load.
    pub processor_time: Option<Duration>,
    /// In bytes, on top of what the process has.
    pub memory: Option<u64>,
}

impl Limits {
    /// Whether a process that died of `signal` ran out of time.
    pub fn is_timeout(signal: c_int) -> bool {
        matches!(signal, libc::SIGALRM | libc::SIGPROF)
    }

    /// With no more processor time than this.
    pub fn within(self, processor_time: Duration) -> Self {
        Self { processor_time: Some(processor_time), ..self }
    }

    /// The clocks start now. A process that is forked later inherits only the limit of memory.
    pub fn impose(self) -> Result<()> {
        start_timer(libc::ITIMER_REAL, libc::SIGALRM, self.time)?;
        start_timer(libc::ITIMER_PROF, libc::SIGPROF, self.processor_time)?;
        if let Some(memory) = self.memory {
            let statistics = fs::read_to_string("/proc/self/statm")?;
            let pages: u64 = statistics.split(' ').next().context("no size")?.parse()?;
            Self::lower(libc::RLIMIT_AS, memory.saturating_add(pages * page_size()));
        }
        Ok(())
    }

    /// One of `setrlimit`'s limits. A lower one that is in force already stays.
    pub fn lower(resource: libc::__rlimit_resource_t, value: u64) {
        let mut limit = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
        // SAFETY: the limit lives on this stack.
        unsafe {
            libc::getrlimit(resource, &mut limit);
            limit.rlim_cur = limit.rlim_cur.min(value);
            libc::setrlimit(resource, &limit);
        }
    }

    pub fn physical_memory() -> u64 {
        // SAFETY: it takes no pointer.
        page_size() * unsafe { libc::sysconf(libc::_SC_PHYS_PAGES) } as u64
    }
}

fn page_size() -> u64 {
    // SAFETY: it takes no pointer.
    unsafe { libc::sysconf(libc::_SC_PAGESIZE) as u64 }
}

fn start_timer(timer: c_int, signal: c_int, limit: Option<Duration>) -> Result<()> {
    let Some(limit) = limit else { return Ok(()) };
    signals::treat(signal, libc::SIG_DFL);
    let value = libc::itimerval {
        it_interval: libc::timeval { tv_sec: 0, tv_usec: 0 },
        it_value: libc::timeval {
            tv_sec: limit.as_secs() as _,
            tv_usec: limit.subsec_micros() as _,
        },
    };
    // SAFETY: the value lives on this stack.
    check(unsafe { libc::setitimer(timer, &value, ptr::null_mut()) })?;
    Ok(())
}
