//! Full LTO on all cores. docs/full-lto.md describes what users see.
//!
//! LLVM's own backend runs on the one merged module. Two of its steps work function by function, and
//! are lent to other threads in partitions: the main function passes ([`optimize`]) and the code
//! generator ([`compile`]). What comes back is put together as if one thread had made it, so no
//! other pass, no linker and no debugger has a cut to see. Where either step cannot be sure of that,
//! LLVM does it on the whole module, which is still there.

mod assembly;
mod clusters;
mod compile;
mod known;
mod optimize;
mod plan;
mod round;
mod rules;
mod survey;
mod workers;

use crate::linker;
use llvm_sys::prelude::LLVMModuleRef;
use passlink::bytes::Bytes;
use passlink_join::marks;

#[unsafe(no_mangle)]
extern "C" fn passlink_partition_is_wanted(module: LLVMModuleRef) -> bool {
    // SAFETY: the backend's caller owns the module until this returns.
    let instructions = unsafe { survey::instructions(module) };
    // A link of thin modules has an empty one.
    let is_offered = linker::may_split() && instructions > 0;
    is_offered
        && rules::of_link(instructions)
            .inspect_err(|why| round::note(format!("not split, because {why}")))
            .is_ok()
}

#[repr(C)]
struct Marks {
    order: Bytes<'static>,
    last_frame: Bytes<'static>,
    suffix: Bytes<'static>,
    node: Bytes<'static>,
    callee: Bytes<'static>,
}
passlink::mirrors!(Marks, PasslinkMarks);

#[unsafe(no_mangle)]
extern "C" fn passlink_partition_marks() -> Marks {
    use marks::*;
    let [order, last_frame, suffix, node, callee] =
        [ORDER, LAST_FRAME, SUFFIX, NODE, CALLEE].map(Bytes::new);
    Marks { order, last_frame, suffix, node, callee }
}
