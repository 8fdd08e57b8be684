//! Runs the `passcc` beside it under this program's name, which makes that a C++ compiler.

use std::{
    env,
    ffi::{CStr, OsStr, OsString},
    io,
    os::unix::{ffi::OsStrExt, process::CommandExt},
    path::{self, PathBuf},
    process::{Command, ExitCode},
};

fn main() -> ExitCode {
    let passcc = match passcc() {
        Ok(path) => path,
        Err(error) => return fail(format!("cannot find its own file: {error}")),
    };
    let mut args = env::args_os();
    // A name such as aarch64-linux-gnu-c++ says the target too.
    let means_cpp =
        |name: &OsString| [&b"passcxx"[..], b"++"].iter().any(|end| name.as_bytes().ends_with(end));
    let name = args.next().filter(means_cpp).unwrap_or("passcxx".into());
    let error = Command::new(&passcc).arg0(name).args(args).exec();
    fail(format!("cannot run {}: {error}", passcc.display()))
}

/// A folder of links to the tools may have a `passlink.options` of its own, so it comes first.
fn passcc() -> io::Result<PathBuf> {
    // SAFETY: Linux gives every process this string, on its first stack, for life.
    let as_run = unsafe { CStr::from_ptr(libc::getauxval(libc::AT_EXECFN) as *const _) };
    let near = path::absolute(OsStr::from_bytes(as_run.to_bytes()))?.with_file_name("passcc");
    let real = env::current_exe()?.with_file_name("passcc");
    Ok(if near.canonicalize().is_ok_and(|path| path == real) { near } else { real })
}

fn fail(message: String) -> ExitCode {
    eprintln!("passcxx: error: {message}");
    ExitCode::FAILURE
}
