//! An output that cannot be written ends the job with its name, and leaves no part of itself.

use crate::or_exit;
use anyhow::Context;
use passlink::bytes::Bytes;
use std::{
    ffi::{OsStr, c_int},
    fs, io,
    mem::MaybeUninit,
    os::unix::ffi::OsStrExt,
    path::Path,
    ptr,
    sync::atomic::{AtomicBool, Ordering},
};

/// Set for a driver that gives up on a file that it cannot open, and does not say which it was.
pub(crate) static NAME_UNOPENED: AtomicBool = AtomicBool::new(false);

/// Makes a write past `ulimit -f` fail as on a full disk. LLVM would take the signal for a crash,
/// even where it is ignored.
pub(crate) fn block_size_signal() {
    let mut set = MaybeUninit::uninit();
    // SAFETY: the set is ours, and the first call fills it.
    unsafe {
        libc::sigemptyset(set.as_mut_ptr());
        libc::sigaddset(set.as_mut_ptr(), libc::SIGXFSZ);
        libc::pthread_sigmask(libc::SIG_BLOCK, set.as_ptr(), ptr::null_mut());
    }
}

#[unsafe(no_mangle)]
extern "C" fn passlink_output_not_opened(path: Bytes, cause: c_int) {
    if NAME_UNOPENED.load(Ordering::Relaxed) {
        fail(Path::new(OsStr::from_bytes(path.get())), cause);
    }
}

#[unsafe(no_mangle)]
extern "C" fn passlink_output_not_written(file: c_int, cause: c_int) {
    if file == libc::STDOUT_FILENO {
        fail(Path::new("to standard output"), cause);
    }
    let Ok(path) = fs::read_link(format!("/proc/self/fd/{file}")) else { return };
    // SAFETY: this only asks about the file, which the stream holds open.
    let appends = unsafe { libc::fcntl(file, libc::F_GETFL) } & libc::O_APPEND != 0;
    // lld writes straight to its output, and make would take the stump for a finished program.
    if file != libc::STDERR_FILENO && !appends && path.is_file() {
        let _ = fs::remove_file(&path);
    }
    fail(&path, cause);
}

fn fail(path: &Path, cause: c_int) {
    let outcome = Err(io::Error::from_raw_os_error(cause));
    or_exit(outcome.with_context(|| format!("cannot write {}", path.display())))
}
