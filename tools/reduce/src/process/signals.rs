//! Waiting for signals, which are blocked and so never interrupt anything.

use std::{error::Error, ffi::c_int, fmt, mem, ptr, time::Duration};

/// The user has asked the reduction to stop, with this signal.
#[derive(Debug)]
pub struct Interrupted(pub c_int);

impl fmt::Display for Interrupted {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("interrupted")
    }
}

impl Error for Interrupted {}

/// Changes the set of blocked signals as `sigprocmask` does, and returns what it was.
pub(super) fn mask(how: c_int, signals: &[c_int]) -> libc::sigset_t {
    // SAFETY: both sets live on this stack, and all zeros is an empty one.
    unsafe {
        let (mut set, mut old) = (mem::zeroed(), mem::zeroed());
        signals.iter().for_each(|&signal| _ = libc::sigaddset(&mut set, signal));
        libc::sigprocmask(how, &set, &mut old);
        old
    }
}

/// Gives a signal its default action or has it ignored, and returns what it had.
pub(super) fn treat(signal: c_int, action: libc::sighandler_t) -> libc::sighandler_t {
    // SAFETY: callers pass no handler of their own.
    unsafe { libc::signal(signal, action) }
}

/// Sleeps until a child ends, the user interrupts, or `longest` has passed.
pub fn pause(longest: Duration) -> Result<(), Interrupted> {
    let blocked = mask(libc::SIG_BLOCK, &[]);
    let longest =
        libc::timespec { tv_sec: longest.as_secs() as _, tv_nsec: longest.subsec_nanos() as _ };
    // SAFETY: both arguments live on this stack.
    match unsafe { libc::sigtimedwait(&blocked, ptr::null_mut(), &longest) } {
        signal @ (libc::SIGINT | libc::SIGTERM | libc::SIGHUP) => Err(Interrupted(signal)),
        _ => Ok(()),
    }
}
