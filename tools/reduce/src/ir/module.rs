//! Modules: reading, writing, walking and measuring them.

use super::{
    Type, Value,
    ffi::*,
    value::{chain, copied},
};
use anyhow::{Result, bail, ensure};
use llvm_sys::{
    analysis::{LLVMVerifierFailureAction, LLVMVerifyModule},
    error::{LLVMDisposeErrorMessage, LLVMGetErrorMessage},
    ir_reader::LLVMParseIRInContext2,
    prelude::*,
    transforms::pass_builder::*,
};
use passlink::bytes::Buffer;
use serde::{Deserialize, Serialize};
use std::{
    ffi::{CStr, CString, c_char},
    fmt, ptr,
};

/// A module. It and its context last until the process ends, which is the quickest way to free them.
#[repr(transparent)]
#[derive(Clone, Copy)]
pub struct Module(pub(super) LLVMModuleRef);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Text,
    /// Text with `uselistorder` directives. Some failures depend on the order of a value's uses.
    OrderedText,
    /// Always keeps the order of uses.
    Bitcode,
}

/// How much there is to a module, the weightiest part first.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Size {
    pub instructions: usize,
    globals: usize,
    /// Parameters, and operands that are not constants.
    variables: usize,
}

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(
            f,
            "{} instruction{}",
            self.instructions,
            if self.instructions == 1 { "" } else { "s" }
        )
    }
}

impl Module {
    methods! {
        pub(super) fn context() -> LLVMContextRef = LLVMGetModuleContext;
        fn first_function() -> Option<Value> = LLVMGetFirstFunction;
        fn first_variable() -> Option<Value> = LLVMGetFirstGlobal;
        fn first_alias() -> Option<Value> = LLVMGetFirstGlobalAlias;
        fn first_ifunc() -> Option<Value> = LLVMGetFirstGlobalIFunc;
        fn find_function(name: *const c_char, length: usize) -> Option<Value> = LLVMGetNamedFunctionWithLength;
        fn set_identifier(name: *const c_char, length: usize) = LLVMSetModuleIdentifier;
        fn set_source_name(name: *const c_char, length: usize) = LLVMSetSourceFileName;
        fn set_assembly(text: *const c_char, length: usize) = LLVMSetModuleInlineAsm2;
    }

    /// Reads text or bitcode into a context of its own. Complaints call it `name`.
    pub fn parse(bytes: &[u8], name: &[u8]) -> Result<Self> {
        let name = CString::new(name)?;
        let (mut module, mut message) = (ptr::null_mut(), ptr::null_mut());
        // SAFETY: the buffer holds a copy, and is ours until it is disposed of. The context is
        // never destroyed, and the message is ours.
        unsafe {
            let (data, size) = (bytes.as_ptr().cast(), bytes.len());
            let buffer = LLVMCreateMemoryBufferWithMemoryRangeCopy(data, size, name.as_ptr());
            let failed =
                LLVMParseIRInContext2(LLVMContextCreate(), buffer, &mut module, &mut message);
            LLVMDisposeMemoryBuffer(buffer);
            ensure!(failed == 0, "{}", taken(message));
        }
        Ok(Self(module))
    }

    /// # Safety
    /// The module lasts until the process ends, and nothing else uses it meanwhile.
    pub unsafe fn adopt(raw: LLVMModuleRef) -> Self {
        Self(raw)
    }

    pub fn raw(self) -> LLVMModuleRef {
        self.0
    }

    pub fn write(self, format: Format) -> Vec<u8> {
        let (bitcode, order) = (format == Format::Bitcode, format != Format::Text);
        // SAFETY: the module is never freed, and the buffer is lent for the call.
        Buffer::bytes(|buffer| unsafe { passlink_reduce_write(self.0, bitcode, order, buffer) })
    }

    pub fn verify(self) -> Result<()> {
        let mut message = ptr::null_mut();
        // SAFETY: the module is never freed, and the message is ours.
        let (broken, complaint) = unsafe {
            let action = LLVMVerifierFailureAction::LLVMReturnStatusAction;
            (LLVMVerifyModule(self.0, action, &mut message) != 0, taken(message))
        };
        ensure!(!broken, "{complaint}");
        Ok(())
    }

    /// Runs LLVM's own passes on the module, or on one function, with no target.
    pub fn run_passes(self, pipeline: &str, function: Option<Value>) -> Result<()> {
        let (pipeline, target) = (CString::new(pipeline)?, ptr::null_mut());
        // SAFETY: the module is never freed. The options, the error and its message are ours.
        unsafe {
            let options = LLVMCreatePassBuilderOptions();
            let error = match function {
                Some(only) => {
                    LLVMRunPassesOnFunction(only.raw(), pipeline.as_ptr(), target, options)
                }
                None => LLVMRunPasses(self.0, pipeline.as_ptr(), target, options),
            };
            LLVMDisposePassBuilderOptions(options);
            if !error.is_null() {
                let message = LLVMGetErrorMessage(error);
                let text = CStr::from_ptr(message).to_string_lossy().into_owned();
                LLVMDisposeErrorMessage(message);
                bail!(text);
            }
        }
        Ok(())
    }

    pub fn functions(self) -> impl Iterator<Item = Value> {
        chain(self.first_function(), Value::next_function)
    }

    pub fn definitions(self) -> impl Iterator<Item = Value> {
        self.functions().filter(|function| !function.is_declaration())
    }

    pub fn variables(self) -> impl Iterator<Item = Value> {
        chain(self.first_variable(), Value::next_variable)
    }

    pub fn aliases(self) -> impl Iterator<Item = Value> {
        chain(self.first_alias(), Value::next_alias)
    }

    pub fn ifuncs(self) -> impl Iterator<Item = Value> {
        chain(self.first_ifunc(), Value::next_ifunc)
    }

    pub fn globals(self) -> impl Iterator<Item = Value> {
        self.functions().chain(self.variables()).chain(self.aliases()).chain(self.ifuncs())
    }

    pub fn blocks(self) -> impl Iterator<Item = Value> {
        self.functions().flat_map(Value::blocks)
    }

    pub fn instructions(self) -> impl Iterator<Item = Value> {
        self.functions().flat_map(Value::body)
    }

    pub fn function(self, name: &[u8]) -> Option<Value> {
        self.find_function(name.as_ptr().cast(), name.len())
    }

    pub fn size(self) -> Size {
        let variables = self.functions().map(|function| function.parameter_count() as usize).sum();
        let mut size = Size { instructions: 0, globals: self.globals().count(), variables };
        for instruction in self.instructions() {
            size.instructions += 1;
            size.variables += instruction.operands().filter(|value| !value.is_constant()).count();
        }
        size
    }

    pub fn source_name(self) -> Vec<u8> {
        // SAFETY: the module owns the string.
        unsafe { copied(|length| LLVMGetSourceFileName(self.0, length)) }
    }

    pub fn clear_source_name(self) {
        self.set_source_name(c"".as_ptr(), 0);
    }

    /// Takes out the path that a reader has put in, so that a result does not depend on it.
    pub fn forget_path(self) {
        // SAFETY: the module owns the string.
        if self.source_name() == unsafe { copied(|length| LLVMGetModuleIdentifier(self.0, length)) }
        {
            self.clear_source_name();
        }
        self.set_identifier(c"".as_ptr(), 0);
    }

    pub fn has_assembly(self) -> bool {
        // SAFETY: the module owns the string.
        !unsafe { copied(|length| LLVMGetModuleInlineAsm(self.0, length)) }.is_empty()
    }

    pub fn clear_assembly(self) {
        self.set_assembly(c"".as_ptr(), 0);
    }

    pub fn integer_type(self, width: u32) -> Type {
        // SAFETY: the context is never destroyed.
        Type(unsafe { LLVMIntTypeInContext(self.context(), width) })
    }

    pub fn void_type(self) -> Type {
        // SAFETY: the context is never destroyed.
        Type(unsafe { LLVMVoidTypeInContext(self.context()) })
    }
}

impl Value {
    methods! {
        fn next_function() -> Option<Value> = LLVMGetNextFunction;
        fn next_variable() -> Option<Value> = LLVMGetNextGlobal;
        fn next_alias() -> Option<Value> = LLVMGetNextGlobalAlias;
        fn next_ifunc() -> Option<Value> = LLVMGetNextGlobalIFunc;
    }
}

/// # Safety
/// `message` came from LLVM, and this is its last use.
unsafe fn taken(message: *mut c_char) -> String {
    // SAFETY: the caller owns the message.
    unsafe {
        let text = CStr::from_ptr(message).to_string_lossy().trim_end().to_owned();
        LLVMDisposeMessage(message);
        text
    }
}
