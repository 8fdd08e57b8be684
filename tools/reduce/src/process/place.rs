//! Notes where a child crashes, so that two crashes can be told apart without a symbolizer.

use super::own_mailbox;
use std::{
    ffi::{CStr, c_int, c_void},
    io::{Cursor, Write},
    mem,
    ops::Range,
    ptr,
};

const CRASHES: [c_int; 6] =
    [libc::SIGSEGV, libc::SIGBUS, libc::SIGILL, libc::SIGFPE, libc::SIGABRT, libc::SIGTRAP];
/// A crash in `abort` or `memcpy` belongs to the caller.
const SYSTEM_LIBRARIES: [&str; 4] = ["/libc.so", "/libstdc++.so", "/libgcc_s.so", "linux-vdso"];
/// A fault this near the stack pointer is an overflow, which strikes at no place in particular.
const NEAR: usize = 64 << 10;
/// Rust reaches `abort` through two frames that every caller shares.
const ABORT_FRAMES: usize = 3;

unsafe extern "C" {
    static __executable_start: u8;
    static etext: u8;
    fn _Unwind_Backtrace(
        visit: extern "C" fn(*mut c_void, *mut c_void) -> c_int,
        walk: *mut c_void,
    ) -> c_int;
    fn _Unwind_GetIPInfo(frame: *mut c_void, interrupted: &mut c_int) -> usize;
    fn _Unwind_GetCFA(frame: *mut c_void) -> usize;
}

struct Walk {
    fault: usize,
    is_past_handler: bool,
    /// How many more frames belong to the place.
    frames: usize,
    place: Cursor<[u8; 256]>,
}

/// Replaces LLVM's handlers, whose stack trace takes far longer than a candidate does.
pub fn watch() {
    handle_with(on_crash as *const () as usize);
}

/// Lets a crash end the process at once.
pub fn ignore() {
    handle_with(libc::SIG_DFL);
}

fn handle_with(handler: libc::sighandler_t) {
    // SAFETY: the action lives on this stack, and all zeros is a valid one. LLVM and Rust have both
    // set up a stack for handlers.
    unsafe {
        let mut action: libc::sigaction = mem::zeroed();
        action.sa_sigaction = handler;
        action.sa_flags = libc::SA_SIGINFO | libc::SA_ONSTACK | libc::SA_RESETHAND;
        CRASHES.iter().for_each(|&signal| _ = libc::sigaction(signal, &action, ptr::null_mut()));
    }
}

/// The heap may be broken, so nothing here allocates.
extern "C" fn on_crash(signal: c_int, info: &libc::siginfo_t, _: *mut c_void) {
    // SAFETY: the kernel owns `info` for the call, and the walk lives on this stack. The signal has
    // its default action again, and arrives when the handler returns.
    unsafe {
        let fault = if signal == libc::SIGSEGV { info.si_addr() as usize } else { 0 };
        let frames = if signal == libc::SIGABRT { ABORT_FRAMES } else { 1 };
        let mut walk = Walk { fault, is_past_handler: false, frames, place: Cursor::new([0; 256]) };
        _Unwind_Backtrace(visit, (&raw mut walk).cast());
        libc::raise(signal);
    }
}

extern "C" fn visit(frame: *mut c_void, walk: *mut c_void) -> c_int {
    // SAFETY: the walk is on the stack of the handler, which is waiting for the unwinder.
    let walk = unsafe { &mut *walk.cast::<Walk>() };
    const GO_ON: c_int = 0;
    const STOP: c_int = 4;
    let mut interrupted = 0;
    // SAFETY: the unwinder owns the frame for the call.
    let (address, stack) =
        unsafe { (_Unwind_GetIPInfo(frame, &mut interrupted), _Unwind_GetCFA(frame)) };
    walk.is_past_handler |= interrupted != 0;
    if !walk.is_past_handler {
        return GO_ON;
    }
    if walk.fault.abs_diff(stack) < NEAR {
        own_mailbox().place.set(b"a stack overflow");
        return STOP;
    }
    let (file, offset) = locate(address);
    if SYSTEM_LIBRARIES.iter().any(|library| file.contains(library)) {
        return GO_ON;
    }
    let _ = write!(walk.place, "{}+{offset:#x} ", file.rsplit('/').next().unwrap_or(file));
    own_mailbox().place.set(walk.place.get_ref()[..walk.place.position() as usize].trim_ascii());
    walk.frames -= 1;
    if walk.frames == 0 { STOP } else { GO_ON }
}

/// The file that holds the code at `address`, and how far into it that is.
fn locate(address: usize) -> (&'static str, usize) {
    // `dladdr` would search all of the executable's symbols.
    let executable: Range<usize> =
        (&raw const __executable_start).addr()..(&raw const etext).addr();
    if executable.contains(&address) {
        return ("reduce", address - executable.start);
    }
    // SAFETY: the record lives on this stack, and the loader owns the name for good.
    unsafe {
        let mut found: libc::Dl_info = mem::zeroed();
        if libc::dladdr(address as *const c_void, &mut found) == 0 {
            return ("", 0);
        }
        let file = CStr::from_ptr(found.dli_fname).to_str().unwrap_or_default();
        (file, address - found.dli_fbase.addr())
    }
}
