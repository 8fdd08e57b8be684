//! Keeps a mutated program from touching anything outside its own folder.
//!
//! Landlock confines what it opens for writing. It does not cover `chmod`, signals or sockets, so
//! seccomp refuses every system call that a self-contained program has no need of.

use anyhow::{Context, Result, ensure};
use landlock::{
    ABI, AccessFs, Ruleset, RulesetAttr, RulesetCreatedAttr, RulesetStatus, path_beneath_rules,
};
use libc::*;
use seccompiler::{
    BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition, SeccompFilter,
    SeccompRule,
};
use std::{collections::BTreeMap, env, path::Path, process};

#[rustfmt::skip]
const ALLOWED: &[c_long] = &[
    SYS_read, SYS_write, SYS_readv, SYS_writev, SYS_pread64, SYS_pwrite64, SYS_lseek, SYS_close,
    SYS_fstat, SYS_newfstatat, SYS_statx, SYS_faccessat, SYS_faccessat2, SYS_readlinkat,
    SYS_getdents64, SYS_getcwd, SYS_mkdirat, SYS_unlinkat, SYS_renameat, SYS_ftruncate, SYS_fsync,
    SYS_fdatasync, SYS_dup, SYS_dup3, SYS_pipe2, SYS_ppoll,
    SYS_mmap, SYS_munmap, SYS_mremap, SYS_mprotect, SYS_madvise, SYS_brk,
    SYS_rt_sigaction, SYS_rt_sigprocmask, SYS_rt_sigreturn, SYS_sigaltstack,
    SYS_futex, SYS_set_robust_list, SYS_rseq, SYS_sched_yield, SYS_sched_getaffinity,
    SYS_clock_gettime, SYS_clock_nanosleep, SYS_gettimeofday, SYS_getrusage, SYS_times,
    SYS_getpid, SYS_gettid, SYS_getuid, SYS_geteuid, SYS_getgid, SYS_getegid, SYS_uname,
    SYS_getrandom, SYS_exit, SYS_exit_group,
];

/// The older forms of some of those.
#[cfg(target_arch = "x86_64")]
const ALSO_ALLOWED: &[c_long] =
    &[SYS_access, SYS_readlink, SYS_mkdir, SYS_rmdir, SYS_unlink, SYS_rename, SYS_dup2, SYS_poll];
#[cfg(not(target_arch = "x86_64"))]
const ALSO_ALLOWED: &[c_long] = &[];

/// Makes `folder` the working directory, and the only place where this process can write.
pub fn enter(folder: &Path) -> Result<()> {
    env::set_current_dir(folder)?;
    // SAFETY: the objects that own these descriptors are never used or dropped in this process.
    ensure!(unsafe { close_range(3, c_uint::MAX, 0) } == 0, "cannot close open files");
    confine_writes(folder).context("cannot confine the program with Landlock")?;
    filter_calls().context("cannot confine the program with seccomp")
}

fn confine_writes(folder: &Path) -> Result<()> {
    let writing = AccessFs::from_write(ABI::V3);
    let rules = path_beneath_rules([folder, Path::new("/dev/null")], writing);
    let status =
        Ruleset::default().handle_access(writing)?.create()?.add_rules(rules)?.restrict_self()?;
    ensure!(status.ruleset != RulesetStatus::NotEnforced, "it takes Linux 5.13 with Landlock on");
    Ok(())
}

fn filter_calls() -> Result<()> {
    let only_if = |argument, test, value| -> Result<_> {
        let condition = SeccompCondition::new(argument, SeccompCmpArgLen::Dword, test, value)?;
        Ok(SeccompRule::new(vec![condition])?)
    };
    let mut rules: BTreeMap<_, _> =
        ALLOWED.iter().chain(ALSO_ALLOWED).map(|&call| (call, Vec::new())).collect();
    // Threads, and signals to itself, as `abort` sends.
    let thread = CLONE_THREAD as u64;
    rules.insert(SYS_clone, vec![only_if(0, SeccompCmpOp::MaskedEq(thread), thread)?]);
    rules.insert(SYS_tgkill, vec![only_if(0, SeccompCmpOp::Eq, process::id().into())?]);
    // Before Linux 6.2, Landlock lets a file be truncated by opening it for reading.
    let harmless = [(O_TRUNC, 0), (O_ACCMODE, O_WRONLY), (O_ACCMODE, O_RDWR)];
    let harmless =
        harmless.map(|(mask, is)| only_if(2, SeccompCmpOp::MaskedEq(mask as u64), is as u64));
    rules.insert(SYS_openat, harmless.into_iter().collect::<Result<_>>()?);

    // With this error the C library falls back from a newer call to an older one.
    let refuse = SeccompAction::Errno(ENOSYS as u32);
    let filter =
        SeccompFilter::new(rules, refuse, SeccompAction::Allow, env::consts::ARCH.try_into()?)?;
    Ok(seccompiler::apply_filter(&BpfProgram::try_from(filter)?)?)
}
