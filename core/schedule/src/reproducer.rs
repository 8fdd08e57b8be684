//! The folder that replays a failed pass in `opt`.
//!
//! When a pass fails, the module that it started from is gone, and keeping a copy would tax every
//! good run. So the failed job runs once more, in a child that copies the module before each run of
//! that one pass on that one function.

use crate::{
    marks,
    options::{self, Setting, defaults::FILE_VARIABLE, words},
    registry::PluginPass,
    spelling::{ONCE, adapted},
};
use anyhow::{Result, ensure};
use passlink::{
    FunctionExt, Unit, ValueExt,
    inkwell::{module::Module, values::FunctionValue},
};
use std::{
    cell::RefCell,
    collections::HashSet,
    env,
    ffi::{OsStr, OsString},
    fs::{self, Permissions},
    os::unix::{ffi::OsStrExt, fs::PermissionsExt, process::CommandExt},
    path::{Path, PathBuf},
    process::{Command, Stdio},
    sync::OnceLock,
};

/// The module as the pass found it.
pub const MODULE: &str = "module.bc";
/// The arguments of `opt` apart from the module, as shell-style words.
pub const ARGUMENTS: &str = "opt.args";
/// The secret ones among them again, for a command that is printed.
const SECRETS: &str = "secret.options";
/// Tells the child the folder, the pass and the function, as shell-style words.
const REQUEST: &str = "PASSLINK_REPRODUCE";

struct Request {
    folder: PathBuf,
    pass: OsString,
    unit: OsString,
}

/// From this program's or library's own file, the programs that replay and that shrink a reproducer.
pub type FindTools = fn(&Path) -> [OsString; 2];

enum Role {
    Parent(FindTools),
    Child(Request),
}

/// Set if failures leave reproducers.
static ROLE: OnceLock<Role> = OnceLock::new();

/// The shared library that holds this code, if one does.
pub(crate) static LIBRARY: OnceLock<PathBuf> = OnceLock::new();

thread_local! {
    /// In the child: the last copy of the module, and the pipeline that replays the run.
    static COPY: RefCell<Option<(Vec<u8>, String)>> = const { RefCell::new(None) };
}

/// For compilers and linkers, whose input is not the module that failed.
pub fn enable(find_tools: FindTools) {
    let request = || {
        let [folder, pass, unit] =
            words::split(env::var_os(REQUEST)?.as_bytes()).ok()?.try_into().ok()?;
        Some(Request { folder: folder.into(), pass, unit })
    };
    ROLE.get_or_init(|| request().map_or(Role::Parent(find_tools), Role::Child));
}

pub(crate) fn before_run(
    entry: PluginPass,
    parameters: &[String],
    module: &Module,
    functions: &[FunctionValue],
) {
    let Some(Role::Child(request)) = ROLE.get() else { return };
    let pass = entry.pass;
    let is_it = |function: &FunctionValue| function.name_bytes() == request.unit.as_bytes();
    if request.pass != pass.name || (pass.unit() != Unit::Module && !functions.iter().any(is_it)) {
        return;
    }
    // The marks confine the replay to the same functions.
    let copy = module.clone();
    let mark = marks::Ran::new(pass.name);
    let given: HashSet<_> = functions.iter().collect();
    for (original, copied) in module.get_functions().zip(copy.get_functions()) {
        if original.has_body() && !given.contains(&original) {
            mark.put_on(copied);
        }
    }
    let parameters = [parameters, &[ONCE.into()]].concat().join(";");
    let pipeline = adapted(&format!("{}<{parameters}>", pass.name), pass.unit(), Unit::Module);
    COPY.set(Some((copy.write_bitcode_to_memory().as_slice().into(), pipeline)));
}

/// Makes the reproducer, and returns what to tell the user about it.
pub(crate) fn after_failure(entry: PluginPass, unit: &[u8]) -> Vec<u8> {
    let outcome = match ROLE.get() {
        None => Ok(Vec::new()),
        Some(Role::Child(request)) => save(&request.folder).map(|()| Vec::new()),
        Some(&Role::Parent(find_tools)) => rerun(entry, OsStr::from_bytes(unit), find_tools),
    };
    outcome.unwrap_or_else(|error| format!("passlink: no reproducer: {error:#}\n").into())
}

fn save(folder: &Path) -> Result<()> {
    let Some((bitcode, pipeline)) = COPY.take() else { return Ok(()) };
    let mut arguments: Vec<OsString> = options::given().iter().map(Setting::word).collect();
    arguments.push(format!("-passes={pipeline}").into());
    fs::write(folder.join(MODULE), bitcode)?;
    Ok(fs::write(folder.join(ARGUMENTS), [words::join(&arguments)?, b"\n".into()].concat())?)
}

fn rerun(entry: PluginPass, unit: &OsStr, find_tools: FindTools) -> Result<Vec<u8>> {
    let private = Permissions::from_mode(0o700);
    let folder =
        tempfile::Builder::new().prefix("passlink-reproducer-").permissions(private).tempdir()?;
    let request = words::join(&[folder.path().into(), entry.pass.name.into(), unit.into()])?;
    let (program, mut arguments) = (env::current_exe()?, env::args_os());
    Command::new(&program)
        .arg0(arguments.next().unwrap_or_default())
        .args(arguments)
        .env(REQUEST, OsStr::from_bytes(&request))
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .status()?;
    let saved = folder.path().join(ARGUMENTS);
    ensure!(saved.exists(), "the job did not fail in the same way when run again");

    let arguments = words::split(&fs::read(saved)?)?;
    let is_secret = |word: &OsString| words::settings(&[word]).flatten().any(|it| it.is_secret());
    let (secrets, mut arguments): (Vec<_>, Vec<_>) = arguments.into_iter().partition(is_secret);
    let mut prefix = Vec::new();
    if !secrets.is_empty() {
        let file = folder.path().join(SECRETS);
        fs::write(&file, words::join(&secrets)?)?;
        prefix =
            vec!["env".into(), [FILE_VARIABLE.as_ref(), file.as_os_str()].join(OsStr::new("="))];
    }
    let folder = folder.keep();
    arguments.extend(["-disable-output".into(), folder.join(MODULE).into()]);
    let [optimizer, reducer] = find_tools(LIBRARY.get().unwrap_or(&program));
    Ok([
        &b"passlink: to replay the failure: "[..],
        &words::join(&[prefix, vec![optimizer], arguments].concat())?,
        b"\npasslink: to shrink it: ",
        &words::join(&[reducer, folder.into()])?,
        b"\n",
    ]
    .concat())
}
