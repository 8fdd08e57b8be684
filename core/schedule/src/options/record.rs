//! Options that travel from the compile to the link inside the bitcode.

use super::{
    llvm::own,
    read, store,
    words::{self, Setting},
};
use crate::{ffi, metadata};
use anyhow::{Context, Result, bail, ensure};
use passlink::{bytes::Buffer, inkwell::module::Module, option};
use std::{
    collections::HashSet,
    ffi::OsString,
    mem,
    os::unix::ffi::{OsStrExt, OsStringExt},
    sync::Mutex,
};

/// Names the list of `!{TAG, NAME, VALUE}` nodes. Bitcode stores the tag's bytes as they are, so a
/// file without them need not be parsed.
pub const TAG: &str = "passlink.option";

const WITHHELD_OPTION: &str = "passlink-withheld";
option! { WITHHELD: Vec<String> = vec![], "passlink-withheld", "Fail if a pass reads one of these secret options and it was not given" }

pub(crate) fn write(module: &Module) {
    let given = store::given().into_iter().filter(|it| store::belongs_to_plugins(&it.name));
    let (secrets, mut settings): (Vec<_>, Vec<_>) = given.partition(Setting::is_secret);
    if !secrets.is_empty() {
        let names: Vec<_> = secrets.into_iter().map(|secret| secret.name).collect();
        settings.push(Setting { name: WITHHELD_OPTION.into(), value: names.join(",").into() });
    }
    for list in settings.chunk_by(|one, next| one.name == next.name) {
        for (place, Setting { name, value }) in list.iter().enumerate() {
            // The place keeps a value that is repeated from being taken for a copy.
            let number = place.to_string();
            let fields = [TAG.as_bytes(), name.as_bytes(), value.as_bytes(), number.as_bytes()];
            metadata::add(module, TAG, &fields[..if place == 0 { 3 } else { 4 }]);
        }
    }
    read::write(module);
}

/// Each once: ThinLTO's imports bring the lists of other modules along.
fn recorded(module: &Module) -> impl Iterator<Item = Setting> {
    let mut seen = HashSet::new();
    let distinct =
        metadata::read(module, TAG).into_iter().filter(move |it| seen.insert(it.clone()));
    distinct.filter_map(|fields| {
        let [_tag, name, value] = fields.first_chunk()?.clone();
        Some(Setting {
            name: String::from_utf8_lossy(&name).into(),
            value: OsString::from_vec(value),
        })
    })
}

/// Applies the options that were recorded in `input`, except those that the user sets here.
pub fn adopt(module: &Module, input: &str) -> Result<()> {
    take(module, input, false)
}

/// As [`adopt`], at the start of a module's pipeline. A stock linker lets us see no module sooner.
pub(crate) fn begin(module: &Module, input: &str, is_thin_link: bool) -> Result<()> {
    static HAS_BEGUN: Mutex<bool> = Mutex::new(false);
    let mut has_begun = HAS_BEGUN.lock().unwrap();
    take(module, input, mem::replace(&mut has_begun, is_thin_link))
}

fn take(module: &Module, input: &str, has_begun: bool) -> Result<()> {
    let all: Vec<_> = recorded(module).filter(|setting| !is_overruled(&setting.name)).collect();
    // An option that C++ declares may be a list, with an entry for each value.
    for settings in all.chunk_by(|one, next| one.name == next.name && own(&one.name).is_none()) {
        let (name, ours) = (&settings[0].name, spelled(settings));
        let adopted = store::adopted().into_iter().filter(|(earlier, _)| earlier.name == *name);
        let (earlier, others): (Vec<_>, Vec<_>) = adopted.unzip();
        let context = || format!("{input} was compiled with {ours}");
        // The lists of secrets add up.
        if let Some(other) = others.first().filter(|_| name != WITHHELD_OPTION) {
            ensure!(
                earlier == settings,
                "{other} was compiled with {}, but {}; {}",
                spelled(&earlier),
                context(),
                match read::was_read(module, name) {
                    true => "compile both with the same value".into(),
                    false => format!("give -{name} at the link to choose"),
                }
            );
        } else if !earlier.contains(&settings[0]) {
            ensure!(
                !has_begun,
                "{}, which comes too late for the modules before it; set that in PASSLINK_OPTIONS",
                context()
            );
            let is_known = store::belongs_to_plugins(name);
            ensure!(is_known, "{}: no plugin of this tool has that option", context());
            settings
                .iter()
                .try_for_each(|it| store::give_from_bitcode(it, input))
                .with_context(context)?;
        }
    }
    Ok(())
}

fn spelled(settings: &[Setting]) -> String {
    settings.iter().map(Setting::to_string).collect::<Vec<_>>().join(" ")
}

/// The user's list of the plugins that run leaves no say to an input's list of those that do not.
fn is_overruled(name: &str) -> bool {
    store::is_set_by_user(name) || name == store::DISABLE && store::is_set_by_user(store::ONLY)
}

/// Fails if a pass has read the default of a secret that its module was compiled with.
pub(crate) fn check_secrets(read: &[&str]) -> Result<()> {
    let is_lacking =
        |name: &&&str| WITHHELD.get().iter().any(|it| it == *name) && store::source(name).is_none();
    match read.iter().find(is_lacking) {
        Some(name) => {
            bail!("-{name} is secret, so bitcode does not carry it; give it to the link too")
        }
        None => Ok(()),
    }
}

/// Refuses a module in which the compiler has recorded a secret option, however that was given.
pub(crate) fn check_recorded_commands(module: &Module) -> Result<()> {
    // SAFETY: the module is alive, and C++ only reads it.
    let commands =
        Buffer::bytes(|all| unsafe { ffi::passlink_recorded_commands(module.as_mut_ptr(), all) });
    match words::secret_in(&commands) {
        Some(name) => bail!(
            "recording the command line would put the secret -{name} into the output; set that in PASSLINK_OPTIONS"
        ),
        None => Ok(()),
    }
}
