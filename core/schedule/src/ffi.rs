//! The functions of `cpp/schedule.h`.

use llvm_sys::prelude::{LLVMModuleRef, LLVMValueRef};
use passlink::{
    PassPluginInfo,
    bytes::{BufferRef, Bytes},
    inkwell::values::FunctionValue,
    internal::CppEntry,
};
use std::ffi::c_void;

/// An `llvm::PassBuilder` that C++ lends for the length of one callback.
#[repr(transparent)]
#[derive(Clone, Copy)]
pub struct Builder(*mut c_void);

/// `PasslinkSink`: a pass manager that is being filled. C++ lends it for the length of one callback.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Sink {
    pub(crate) builder: Builder,
    passes: *mut c_void,
    pub(crate) unit: u8,
}
passlink::mirrors!(Sink, PasslinkSink);

#[repr(C)]
pub struct Pass<'a> {
    pub name: Bytes<'static>,
    pub spelling: Bytes<'a>,
    pub bisectable: bool,
    pub instance: *mut c_void,
}
passlink::mirrors!(Pass<'static>, PasslinkPass);

#[repr(C)]
#[derive(Clone, Copy, PartialEq)]
pub struct Fingerprint {
    pub instructions: u64,
    pub edges: u64,
}
passlink::mirrors!(Fingerprint, PasslinkFingerprint);

#[repr(C)]
pub struct OptionSpec {
    pub name: Bytes<'static>,
    pub help: Bytes<'static>,
    pub placeholder: Bytes<'static>,
    pub index: usize,
}
passlink::mirrors!(OptionSpec, PasslinkOption);

#[repr(C)]
pub struct OptionFacts {
    pub exists: bool,
    pub takes_value: bool,
    pub given: bool,
    /// As `-help` and `-version` are, which act on the parser itself.
    pub generic: bool,
    pub is_list: bool,
}
passlink::mirrors!(OptionFacts, PasslinkOptionFacts);

// `Builder` and `Sink` come only from C++, during a callback, so what takes them is safe.
#[allow(improper_ctypes, reason = "a plugin is an opaque pointer to C++")]
unsafe extern "C" {
    pub safe fn passlink_builder_parse_names(builder: Builder);
    pub safe fn passlink_builder_listen(builder: Builder, plugin: &'static PassPluginInfo);
    pub safe fn passlink_builder_add_cpp(builder: Builder, entry: CppEntry, placed: bool);
    pub safe fn passlink_builder_has_pass(builder: Builder, name: Bytes) -> bool;
    pub safe fn passlink_sink_parse(sink: Sink, text: Bytes, error: BufferRef);
    pub fn passlink_run_pipeline(
        module: LLVMModuleRef,
        target_machine: *mut c_void,
        text: Bytes,
        error: BufferRef,
    );

    pub fn passlink_sink_add(sink: Sink, pass: Pass);
    pub fn passlink_sink_add_group(sink: Sink, pass: Pass, text: Bytes, error: BufferRef);
    pub fn passlink_sink_visit(sink: Sink, name: Bytes, visitor: *mut c_void);

    pub fn passlink_fingerprint(function: LLVMValueRef) -> Fingerprint;
    pub fn passlink_recorded_commands(module: LLVMModuleRef, commands: BufferRef);
    pub fn passlink_add_dangling_reference(module: LLVMModuleRef, symbol: Bytes);
    pub fn passlink_remove_dangling_reference(module: LLVMModuleRef, symbol: Bytes);
    pub fn passlink_add_excluded_section(module: LLVMModuleRef, name: Bytes, contents: Bytes);
    pub fn passlink_mark_variables(module: LLVMModuleRef, key: Bytes);
    pub fn passlink_has_unmarked_variable(module: LLVMModuleRef, key: Bytes) -> bool;
    pub safe fn passlink_hide_marked_variables(key: Bytes) -> Bytes<'static>;
    pub fn passlink_forbid_inlining(call: LLVMValueRef);
    pub fn passlink_settle_inline_calls(function: LLVMValueRef) -> bool;
    pub fn passlink_function_named(module: LLVMModuleRef, name: Bytes) -> LLVMValueRef;
    pub safe fn passlink_local_copy(function: FunctionValue) -> FunctionValue;
    pub fn passlink_erase_named_metadata(module: LLVMModuleRef, name: Bytes);
    pub fn passlink_unkey_structors(module: LLVMModuleRef, prefix: Bytes);
    pub fn passlink_same_platform(one: LLVMModuleRef, other: LLVMModuleRef) -> bool;
    pub fn passlink_link_runtime(
        module: LLVMModuleRef,
        runtime: LLVMModuleRef,
        name: Bytes,
        error: BufferRef,
    );

    pub safe fn passlink_option_register(option: OptionSpec);
    pub safe fn passlink_option_facts(name: Bytes) -> OptionFacts;
    pub fn passlink_option_give(name: Bytes, value: Bytes) -> bool;
    pub safe fn passlink_option_clear(name: Bytes);
    pub safe fn passlink_watch_shutdown();
    pub safe fn passlink_abandon() -> !;
}
