//! A folder with all that one job needs, and a script that prints the job's object.
//!
//! GNU parallel sees only the folder's number, so it can take no name for a command or for one of
//! its replacement strings.

use super::job_file::{Common, Job};
use anyhow::{Context, Result};
use passlink_engine::distributed::{RELOCATED, relocated};
use passlink_schedule::options::words;
use std::{
    collections::{BTreeMap, BTreeSet},
    env,
    ffi::OsString,
    fs,
    os::unix::fs::symlink,
    path::{self, Component, Path, PathBuf},
};

pub const SCRIPT: &str = "script";
const FILES: &str = "files";

/// For a job that runs on this machine, where its files are.
pub fn pack_in_place(folder: &Path, common: &Common, job: &Job) -> Result<()> {
    fs::create_dir(folder)?;
    let command: Vec<OsString> = common.args.iter().chain(&job.args).map(Into::into).collect();
    write_script(folder, &words::join(&[env::current_dir()?.into()])?, &command, &job.outputs[0])
}

/// For a job that may run anywhere.
pub fn pack_for_travel(folder: &Path, common: &Common, job: &Job) -> Result<()> {
    let inputs: BTreeSet<&str> = common.inputs.iter().chain(&job.inputs).map(|it| &**it).collect();
    let output = &*job.outputs[0];
    let files = || inputs.iter().copied().chain([output]);
    let relocate = !files().all(stays_inside);
    let rename = |file| match relocate {
        true => String::from_utf8_lossy(&relocated(str::as_bytes(file))).into_owned(),
        false => file.into(),
    };
    let names: BTreeMap<&str, String> = files().map(|file| (file, rename(file))).collect();

    let home = folder.join(FILES);
    for (&file, name) in &names {
        let place = home.join(name);
        fs::create_dir_all(place.parent().unwrap_or(&home))?;
        // Two spellings of one path need one link.
        if file != output && !place.exists() {
            fs::canonicalize(file)
                .and_then(|original| symlink(original, &place))
                .with_context(|| format!("cannot send {file}"))?;
        }
    }

    let mut command = vec![compiler(&common.args[0])?.into()];
    command.extend(common.args[1..].iter().chain(&job.args).map(|word| {
        let (flag, value) = match word.find('=') {
            Some(at) if !names.contains_key(&**word) => word.split_at(at + 1),
            _ => ("", &**word),
        };
        OsString::from(names.get(value).map_or(word.clone(), |name| format!("{flag}{name}")))
    }));
    if relocate {
        command.extend(["-mllvm".into(), format!("-{RELOCATED}").into()]);
    }
    write_script(folder, format!("\"${{0%/*}}/{FILES}\"").as_bytes(), &command, &names[output])
}

fn stays_inside(file: &str) -> bool {
    Path::new(file).components().all(|it| matches!(it, Component::Normal(_) | Component::CurDir))
}

/// A bare name is for the worker's `PATH` to find.
fn compiler(name: &str) -> Result<PathBuf> {
    Ok(if name.contains('/') { path::absolute(name)? } else { name.into() })
}

/// The object goes back as the job's output, since GNU parallel takes a failure to fetch a file
/// for success. A compiler that refuses a job would refuse again, so that prints nothing and ends
/// with status 0; only a job that is killed is worth another try.
fn write_script(folder: &Path, home: &[u8], command: &[OsString], output: &str) -> Result<()> {
    let (command, output) = (words::join(command)?, words::join(&[output.into()])?);
    let parts: [&[u8]; _] = [
        b"cd -- ",
        home,
        b" || exit\n",
        &command,
        b" >&2 && exec cat <",
        &output,
        b"\n[ $? -lt 128 ]\n",
    ];
    Ok(fs::write(folder.join(SCRIPT), parts.concat())?)
}
