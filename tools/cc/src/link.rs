//! Makes a link job run the passes, whichever linker the user chose.

use crate::{
    foreign, inputs, mllvm, paths, whole_program,
    words::{after, joined},
};
use anyhow::Result;
use passlink::bytes::Bytes;
use passlink_schedule::{
    options::{Setting, defaults},
    peer,
};
use std::{ffi::OsString, path::Path};

const REMOTE_COMPILER: &str = "--thinlto-remote-compiler=";
const PLUGIN_OPTION: &str = "-plugin-opt=";

/// `PasslinkLinkerChoice`.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Choice<'a> {
    flavor: Bytes<'a>,
    path: Bytes<'a>,
}

impl Choice<'_> {
    fn flavor(&self) -> Option<&[u8]> {
        self.path.get().is_empty().then(|| self.flavor.get())
    }

    fn is_lld(self) -> bool {
        matches!(self.flavor(), Some(b"" | b"lld" | b"lld-22"))
    }

    fn takes_plugin(self) -> bool {
        matches!(self.flavor(), Some(b"bfd" | b"gold" | b"mold" | b"ld"))
    }
}

#[unsafe(no_mangle)]
extern "C" fn passlink_cc_linker_path(choice: Choice, is_elf: bool) -> Bytes<'static> {
    Bytes::new(if is_elf && choice.is_lld() { paths::LLD } else { "" })
}

pub fn edit(mut job: Vec<OsString>, choice: Choice, settings: &[Setting]) -> Result<Vec<OsString>> {
    if choice.takes_plugin() {
        return with_plugin(job, settings);
    }
    if choice.is_lld() && job[0] == paths::LLD {
        job[0] = paths::lto()?.into();
    } else if !foreign::is_lto(&job[0]) {
        return foreign::check(&job).map(|()| job);
    }
    for_lto(job, settings)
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
    let is_stock =
        |pair: &[OsString]| pair[0] == "-plugin" && Path::new(&pair[1]).ends_with("LLVMgold.so");
    match job.windows(2).position(is_stock) {
        Some(stock) => drop(job.drain(stock..stock + 2)),
        // Loading the plugin would take longer than many a native link does.
        None if !inputs::has_lto_options(&job)
            && inputs::find_bitcode(&job, |_| true).is_none() =>
        {
            return Ok(job);
        }
        None => {}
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
