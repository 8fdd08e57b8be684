//! Makes a link job run the passes, whichever linker the user chose.

use crate::{
    foreign, inputs, mllvm, paths, section_bounds, usual_linker, whole_program,
    words::{after, joined},
};
use anyhow::Result;
use passlink::bytes::Bytes;
use passlink_schedule::{
    options::{Setting, defaults},
    peer, report,
};
use std::{ffi::OsString, path::Path};

const REMOTE_COMPILER: &str = "--thinlto-remote-compiler=";
const PLUGIN_OPTION: &str = "-plugin-opt=";

#[repr(C)]
#[derive(Clone, Copy)]
pub struct Choice<'a> {
    flavor: Bytes<'a>,
    path: Bytes<'a>,
    is_elf: bool,
}
passlink::mirrors!(Choice<'static>, PasslinkLinkerChoice);

impl Choice<'_> {
    fn flavor(&self) -> Option<&[u8]> {
        self.path.get().is_empty().then(|| self.flavor.get())
    }

    fn is_lld(self) -> bool {
        self.is_elf && matches!(self.flavor(), Some(b"lld" | b"lld-22"))
    }

    fn is_open(self) -> bool {
        self.is_elf && self.flavor() == Some(b"")
    }

    fn takes_plugin(self) -> bool {
        matches!(self.flavor(), Some(b"bfd" | b"gold" | b"mold" | b"ld"))
    }
}

#[unsafe(no_mangle)]
extern "C" fn passlink_cc_linker_path(choice: Choice) -> Bytes<'static> {
    Bytes::new(if choice.is_lld() { paths::LLD } else { "" })
}

pub fn edit(mut job: Vec<OsString>, choice: Choice, settings: &[Setting]) -> Result<Vec<OsString>> {
    if choice.takes_plugin() {
        return with_plugin(job, settings);
    }
    // For some targets the job is gcc's.
    if choice.is_open() && (is_gnu_ld(&job) || Path::new(&job[0]).ends_with("ld.lld")) {
        // `cargo install` leaves the plugin out.
        if usual_linker::accepts(&job) && (!needs_plugin(&job) || paths::linker_plugin().is_ok()) {
            return with_plugin(job, settings);
        }
        return for_lto(in_place_of_gnu_ld(job)?, settings);
    }
    if choice.is_lld() && job[0] == paths::LLD {
        job[0] = paths::lto()?.into();
    } else if !foreign::is_lto(&job[0]) {
        return foreign::check(&job).map(|()| job);
    }
    for_lto(job, settings)
}

/// By its name.
fn is_gnu_ld(job: &[OsString]) -> bool {
    let name = Path::new(&job[0]).file_name().unwrap_or_default().to_string_lossy();
    matches!(name.rsplit('-').next(), Some("ld" | "ld.bfd"))
}

fn in_place_of_gnu_ld(mut job: Vec<OsString>) -> Result<Vec<OsString>> {
    // LLVM's plugin takes the bitcode of a fat object.
    if let Some(plugin) = usual_linker::stock_plugin(&job) {
        job.splice(plugin..plugin + 2, ["--fat-lto-objects".into()]);
    }
    job.splice(..1, [paths::lto()?.into(), "--undefined-version".into()]);
    Ok(job)
}

fn for_lto(mut job: Vec<OsString>, settings: &[Setting]) -> Result<Vec<OsString>> {
    for word in &mut job {
        if after(REMOTE_COMPILER, word).is_some_and(|compiler| compiler == paths::CLANG) {
            *word = joined(REMOTE_COMPILER, paths::passcc()?);
        }
    }
    // The native half of a fat object has not had that pass.
    job.extend(whole_program::plugin().map(|_| "--fat-lto-objects".into()));
    // First, so that the user's own -Wl,-mllvm has the last word.
    job.splice(1..1, mllvm::spell(&[&[peer::demand()], settings].concat()));
    Ok(job)
}

/// For GNU ld, gold and mold. Left alone, they load LLVMgold.so, which runs no plugin's pass.
fn with_plugin(mut job: Vec<OsString>, given: &[Setting]) -> Result<Vec<OsString>> {
    if is_gnu_ld(&job) {
        section_bounds::hide(&mut job)?;
    }
    if !needs_plugin(&job) {
        return Ok(job);
    }
    if let Some(stock) = usual_linker::stock_plugin(&job) {
        job.drain(stock..stock + 2);
    }
    // SAFETY: clang's driver has one thread.
    unsafe { defaults::hand_down() };
    let settings = [&[peer::demand()], given].concat();
    let mut front = vec!["-plugin".into(), paths::linker_plugin()?.into()];
    front.extend(settings.iter().map(|setting| joined(PLUGIN_OPTION, setting.word())));
    front.extend(passlink_engine::helper_symbols().map(|symbol| joined("--undefined=", symbol)));
    job.splice(1..1, front);
    Ok(job)
}

/// Loading the plugin would take longer than many a native link does.
fn needs_plugin(job: &[OsString]) -> bool {
    inputs::has_lto_options(job)
        || report::is_wanted()
        || inputs::find(job, |it| it.is_bitcode).is_some()
}
