//! Removes the module's source name and its inline assembly.

use super::Subject;
use crate::{module::Module, plan::Plan};
use llvm_sys::core::LLVMGetModuleInlineAsm;

pub fn all(subject: &Subject) -> Plan {
    let (module, mut assembly_size) = (subject.module, 0);
    // SAFETY: the module is never freed.
    unsafe { LLVMGetModuleInlineAsm(module.as_mut_ptr(), &mut assembly_size) };
    let parts: [(_, fn(Module)); _] = [
        (!module.get_source_file_name().is_empty(), |it| it.set_source_file_name("")),
        (assembly_size > 0, |it| it.set_inline_assembly("")),
    ];
    let present = parts.into_iter().filter_map(|(is_there, clear)| is_there.then_some(clear));
    Plan::list(present, move |chosen| chosen.iter().for_each(|clear| clear(module)))
}
