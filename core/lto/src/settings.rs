//! What the linker has asked of LLVM: `cpp/settings.cpp`.

use passlink::bytes::{Buffer, BufferRef};
use passlink_schedule::options::belongs_to_plugins;

#[repr(C)]
pub struct Facts {
    /// 0 if the user has set no limit.
    pub threads: u32,
    pub codegen_level: u8,
    /// The link is to tell what each pass does, in remarks, statistics or a log.
    pub traced: bool,
    pub custom_pipeline: bool,
    pub loads_plugins: bool,
    /// The linker, or a plugin that is linked in, adds passes to the code generator.
    pub machine_passes: bool,
    pub assembly: bool,
    pub split_dwarf: bool,
    /// Each function and each variable gets a section with a name of its own.
    pub own_sections: bool,
    /// A file says, by the names of functions, which blocks get sections.
    pub lists_blocks: bool,
    pub emulated_tls: bool,
}
passlink::mirrors!(Facts, PasslinkLinkFacts);

unsafe extern "C" {
    safe fn passlink_link_facts() -> Facts;
    safe fn passlink_link_given_options(names: BufferRef);
    safe fn passlink_link_describe(settings: BufferRef);
}

pub fn facts() -> Facts {
    passlink_link_facts()
}

/// The names of LLVM's own options that were given, from any source, sorted.
pub fn given_options() -> Vec<String> {
    let text = Buffer::text(|out| passlink_link_given_options(out));
    let own = text.split_terminator('\0').filter(|name| !belongs_to_plugins(name));
    let mut names: Vec<_> = own.map(String::from).collect();
    names.sort();
    names
}

/// Every field of the linker's `lto::Config`.
pub fn description() -> Vec<u8> {
    Buffer::bytes(|out| passlink_link_describe(out))
}
