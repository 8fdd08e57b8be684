//! One module's way through a link-time pipeline.

use crate::inputs;
use llvm_sys::prelude::LLVMModuleRef;
use passlink::{Level, Phase, inkwell::module::Module};
use passlink_host::or_exit;
use passlink_schedule::{
    building::{self, Link, Supply},
    marks,
    options::{read, record},
    registry, runtime,
};
use std::{ffi::c_void, mem::ManuallyDrop};

#[repr(C)]
struct Backend {
    module: LLVMModuleRef,
    level: u8,
    thin: bool,
    in_link: bool,
    first: bool,
    will_be_cut: bool,
}
passlink::mirrors!(Backend, PasslinkBackend);

#[unsafe(no_mangle)]
extern "C" fn passlink_lto_backend(
    backend: Backend,
    run: extern "C" fn(*mut c_void),
    context: *mut c_void,
) {
    // SAFETY: the backend's caller owns the module until this returns.
    let module = ManuallyDrop::new(unsafe { Module::new(backend.module) });
    let ordered = or_exit(crate::distributed::follow_orders(module.get_name().to_bytes()));
    let name = module.get_name().to_string_lossy();
    if ordered.is_some() {
        // The link has checked its options.
        or_exit(record::adopt(&module, &name));
    } else if !backend.in_link {
        or_exit(inputs::check_options(&name, &read::marks_of(&module)));
        or_exit(inputs::adopt(&module, &name));
    }
    marks::upgrade(&module);
    // What is due here either runs now or was turned off by the user.
    registry::passes().for_each(|entry| marks::clear_due(&module, entry.pass.name));

    if backend.will_be_cut {
        runtime::prepare_for_cut(&module);
    }

    let link = Link {
        will_be_cut: backend.will_be_cut,
        phase: if backend.thin { Phase::ThinLink } else { Phase::FullLink },
        level: [Level::O0, Level::O1, Level::O2, Level::O3][usize::from(backend.level.min(3))],
        // lld does not fold the comdats of LTO's objects, so one module holds the runtimes for all.
        runtimes: ordered.unwrap_or(match (backend.thin && backend.in_link, backend.first) {
            (false, _) => Supply::IfUsed,
            (true, true) => Supply::Always,
            (true, false) => Supply::Never,
        }),
    };
    building::linking(link, || run(context));
}

#[unsafe(no_mangle)]
extern "C" fn passlink_lto_loaded(module: LLVMModuleRef) {
    // SAFETY: C++ owns the module until this returns.
    marks::upgrade(&ManuallyDrop::new(unsafe { Module::new(module) }));
}
