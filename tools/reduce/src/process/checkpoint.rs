//! A sleeping copy of a process, which goes on from where it was made once the original has died.
//!
//! Nobody knows which pass will fail until it has, and by then its input is gone. Going on from a
//! recent copy gets that input back for a fraction of the cost of a second run.

use super::{
    check,
    child::{kill, reap},
    own_mailbox, pause, redirect, signals,
};
use anyhow::Result;
use std::{fs::File, os::unix::process::parent_id, process, time::Duration};

#[derive(PartialEq)]
pub enum Side {
    Original,
    /// The original has died. Its mailbox says how far it came.
    Copy,
}

/// Replaces this child's checkpoint by a new one. It returns a second time in that copy.
pub fn renew() -> Result<Side> {
    let original = process::id();
    // SAFETY: there is no other thread.
    let copy = check(unsafe { libc::fork() })?;
    if copy != 0 {
        end(own_mailbox().checkpoint.replace(copy));
        return Ok(Side::Original);
    }
    redirect(2, &File::create("/dev/null")?)?;
    signals::mask(libc::SIG_BLOCK, &[libc::SIGUSR1]);
    // SAFETY: it takes no pointer.
    unsafe { libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGUSR1) };
    while parent_id() == original {
        pause(Duration::from_secs(60))?;
    }
    Ok(Side::Copy)
}

pub fn discard() {
    end(own_mailbox().checkpoint.take());
}

fn end(copy: libc::pid_t) {
    if copy != 0 {
        kill(copy);
        let _ = reap(copy, 0);
    }
}
