//! Forked processes.
//!
//! The first process never touches IR: it starts workers, and cleans up after them. A worker loads
//! one module, and forks again for each candidate. None of them has a second thread, so a child may
//! do anything that its parent may.

pub mod checkpoint;
mod child;
mod limits;
mod mailbox;
pub mod place;
mod signals;
mod supervisor;

pub use child::{Child, Ending, exit, finish, lead_group, own_mailbox, redirect, restart_stderr};
pub use limits::Limits;
pub use mailbox::Mailbox;
pub use signals::{Interrupted, pause};
pub use supervisor::Supervisor;

use std::io;

/// Turns the C library's -1 into an error.
fn check<T: PartialEq + From<i8>>(result: T) -> io::Result<T> {
    if result == T::from(-1) { Err(io::Error::last_os_error()) } else { Ok(result) }
}
