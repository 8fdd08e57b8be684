//! Keeps the promises of a link whose ThinLTO backends are compilers on other machines.
//!
//! The link adds arguments to each compiler's command: the plugins' options, its own identity, and
//! which module is to hold the runtimes. The compiler, a worker, checks and follows them.

use anyhow::{Result, ensure};
use passlink::bytes::{Buffer, BufferRef, Bytes};
use passlink_host::or_exit;
use passlink_schedule::{
    building::Supply,
    options::{self, Source, words},
    registry, report, runtime,
};
use std::{
    ffi::{OsStr, OsString},
    os::unix::ffi::{OsStrExt, OsStringExt},
    path::Path,
    sync::OnceLock,
};

/// The option that tells a worker that each module's path has been through [`relocated`].
pub const RELOCATED: &str = "passlink-relocated";
const BUILD: &str = ", build ";

#[repr(C)]
struct Orders {
    identity: Bytes<'static>,
    options: Bytes<'static>,
    missing_runtimes: Bytes<'static>,
    runtime_holder: Bytes<'static>,
}
passlink::mirrors!(Orders, PasslinkOrders);

unsafe extern "C" {
    safe fn passlink_distributed_orders() -> Orders;
    safe fn passlink_distributed_build_id(path: Bytes, id: BufferRef);
}

static OWN_COMPILER: OnceLock<&str> = OnceLock::new();

/// Says by what file name a link knows the compiler that can follow its orders.
pub fn name_own_compiler(name: &'static str) {
    OWN_COMPILER.get_or_init(|| name);
}

/// A path below the current folder for any path. Different paths stay different and keep their
/// order, which is the order of imports.
pub fn relocated(path: &[u8]) -> Vec<u8> {
    let parts: Vec<_> = path.split(|&byte| byte == b'/').map(|it| [b"_", it].concat()).collect();
    parts.join(&b'/')
}

/// One line that is the same for a link and its workers if they will do the same.
fn describe(build_id: &[u8]) -> Result<String> {
    let plugins: Vec<_> = registry::alphabetical().iter().map(|plugin| plugin.name).collect();
    let given: Vec<_> = options::given().iter().map(ToString::to_string).collect();
    let mut text = format!("plugins [{}], options [{}]", plugins.join(" "), given.join(" "));
    if let Some(digest) = crate::identity()? {
        text += &format!(", digest {}", &digest[..16]);
    }
    if !build_id.is_empty() {
        text += BUILD;
        text += &hex::encode(build_id);
    }
    Ok(text)
}

fn arguments(compiler: &Path, first_module: &OsStr) -> Result<Vec<OsString>> {
    let real = compiler.canonicalize().unwrap_or(compiler.into());
    let is_ours = OWN_COMPILER.get().is_some_and(|name| real.ends_with(name));
    // Any other compiler will refuse the arguments, as it should if there is a pass to run.
    if !is_ours && crate::identity()?.is_none() {
        return Ok(Vec::new());
    }
    // The workers must run the same code as this machine's copy of the compiler.
    let path = Bytes::new(if is_ours { compiler.as_os_str().as_bytes() } else { b"" });
    let build_id = Buffer::bytes(|id| passlink_distributed_build_id(path, id));

    let own = options::given().into_iter().filter(|it| options::belongs_to_plugins(&it.name));
    // Stock clang would print them in its refusal.
    let is_clang =
        |path: &Path| path.file_name().is_some_and(|it| it.to_string_lossy().contains("clang"));
    let is_stock = is_clang(compiler) || is_clang(&real);
    let own = own.filter(|setting| is_ours || !(is_stock && setting.is_secret()));
    let mut settings: Vec<_> = own.map(|setting| setting.word()).collect();
    settings.extend(report::is_wanted().then(|| "-passlink-report".into()));
    let missing: Vec<_> = runtime::missing().map(|plugin| plugin.name).collect();
    let orders: [(_, OsString); _] = [
        ("-passlink-link-identity", describe(&build_id)?.into()),
        // As one word: a worker that lacks a plugin must get as far as comparing identities.
        ("-passlink-link-options", OsString::from_vec(words::join(&settings)?)),
        ("-passlink-missing-runtimes", missing.join(",").into()),
        ("-passlink-runtime-holder", first_module.into()),
    ];
    let spell = |(name, value): (&str, OsString)| [name.into(), value].join(OsStr::new("="));
    Ok(orders.into_iter().flat_map(|order| ["-mllvm".into(), spell(order)]).collect())
}

/// In a worker: fails unless it matches its link, and says whether `module` gets the runtimes.
/// `None` if no link has started this compiler.
pub(crate) fn follow_orders(module: &[u8]) -> Result<Option<Supply>> {
    let orders = passlink_distributed_orders();
    let link = String::from_utf8_lossy(orders.identity.get());
    if link.is_empty() {
        return Ok(None);
    }
    let give = |setting: Result<_>| options::give(&setting?, Source::CommandLine);
    let given: Vec<_> = words::settings(&words::split(orders.options.get())?).map(give).collect();
    let worker = describe(if link.contains(BUILD) { crate::build_id()? } else { &[] })?;
    ensure!(
        link == worker,
        "this worker does not match the link\n  link:   {link}\n  worker: {worker}"
    );
    given.into_iter().collect::<Result<()>>()?;

    let missing: Vec<_> = orders.missing_runtimes.get().split(|&byte| byte == b',').collect();
    let present = registry::plugins().filter(|plugin| !missing.contains(&plugin.name.as_bytes()));
    present.for_each(runtime::note_present);
    Ok(Some(if orders.runtime_holder.get() == module { Supply::Always } else { Supply::Never }))
}

#[unsafe(no_mangle)]
extern "C" fn passlink_distributed_arguments(compiler: Bytes, first: Bytes) -> Bytes<'static> {
    let [compiler, first] = [compiler, first].map(|it| OsStr::from_bytes(it.get()));
    let words = or_exit(arguments(compiler.as_ref(), first));
    Bytes::new(words.join(OsStr::new("\0")).into_vec().leak())
}

#[unsafe(no_mangle)]
extern "C" fn passlink_distributed_relocate(path: Bytes) -> Bytes<'static> {
    Bytes::new(relocated(path.get()).leak())
}
