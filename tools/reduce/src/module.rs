//! The module that is being reduced: reading, writing and measuring it.

use anyhow::{Result, bail, ensure};
use llvm_sys::{
    core::*,
    error::{LLVMDisposeErrorMessage, LLVMGetErrorMessage},
    ir_reader::LLVMParseIRInContext2,
    prelude::LLVMModuleRef,
    transforms::pass_builder::*,
};
use passlink::{
    bytes::{Buffer, BufferRef},
    internal::verify,
    prelude::*,
};
use serde::{Deserialize, Serialize};
use std::{
    ffi::{CStr, CString},
    fmt,
    ops::Deref,
    ptr,
};

// No context is ever freed, so every handle is `'static`.
pub type Value = passlink::Value<'static>;
pub type Function = FunctionValue<'static>;
pub type Block = BasicBlock<'static>;
pub type Instruction = InstructionValue<'static>;
pub type Cx = PassContext<'static>;

/// It and its context last until the process ends, which is the quickest way to free them.
#[derive(Clone, Copy)]
pub struct Module(pub &'static inkwell::module::Module<'static>);

impl Deref for Module {
    type Target = inkwell::module::Module<'static>;

    fn deref(&self) -> &Self::Target {
        self.0
    }
}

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
    /// Reads text or bitcode into a context of its own. Complaints call it `name`.
    pub fn parse(bytes: &[u8], name: &[u8]) -> Result<Self> {
        let name = CString::new(name)?;
        let (mut module, mut message) = (ptr::null_mut(), ptr::null_mut());
        // SAFETY: the buffer holds a copy, and is ours until it is disposed of. The context is
        // never destroyed, and the message is left to the end of the process.
        unsafe {
            let (data, size) = (bytes.as_ptr().cast(), bytes.len());
            let buffer = LLVMCreateMemoryBufferWithMemoryRangeCopy(data, size, name.as_ptr());
            let failed =
                LLVMParseIRInContext2(LLVMContextCreate(), buffer, &mut module, &mut message);
            LLVMDisposeMemoryBuffer(buffer);
            ensure!(failed == 0, "{}", CStr::from_ptr(message).to_string_lossy().trim_end());
            Ok(Self::adopt(module))
        }
    }

    /// # Safety
    /// The module lasts until the process ends, and nothing else uses it meanwhile.
    pub unsafe fn adopt(raw: LLVMModuleRef) -> Self {
        // SAFETY: the handle is never dropped.
        Self(Box::leak(Box::new(unsafe { inkwell::module::Module::new(raw) })))
    }

    pub fn write(self, format: Format) -> Vec<u8> {
        unsafe extern "C" {
            fn passlink_reduce_write(
                module: LLVMModuleRef,
                bitcode: bool,
                order: bool,
                to: BufferRef,
            );
        }
        let (bitcode, order) = (format == Format::Bitcode, format != Format::Text);
        // SAFETY: the module is never freed, and the buffer is lent for the call.
        Buffer::bytes(|buffer| unsafe {
            passlink_reduce_write(self.as_mut_ptr(), bitcode, order, buffer)
        })
    }

    pub fn verify(self) -> Result<()> {
        verify::module(&self)
    }

    /// Runs LLVM's own passes on the module, or on one function, with no target. They free what they
    /// erase, so only a tracked handle may be used afterwards.
    pub fn run_passes(self, pipeline: &str, function: Option<Function>) -> Result<()> {
        let (pipeline, target) = (CString::new(pipeline)?, ptr::null_mut());
        // SAFETY: the module is never freed. The options, the error and its message are ours.
        unsafe {
            let options = LLVMCreatePassBuilderOptions();
            let error = match function.map(|only| only.as_value().as_raw()) {
                Some(only) => LLVMRunPassesOnFunction(only, pipeline.as_ptr(), target, options),
                None => LLVMRunPasses(self.as_mut_ptr(), pipeline.as_ptr(), target, options),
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

    pub fn of_kind(self, kind: Kind) -> impl Iterator<Item = Value> {
        self.globals().into_iter().filter(move |global| global.kind() == kind)
    }

    pub fn definitions(self) -> impl Iterator<Item = Function> {
        self.get_functions().filter(|function| function.has_body())
    }

    pub fn blocks(self) -> impl Iterator<Item = Block> {
        self.get_functions().flat_map(Function::get_basic_block_iter)
    }

    pub fn instructions(self) -> impl Iterator<Item = Instruction> {
        self.get_functions().flat_map(Function::instructions)
    }

    pub fn main(self) -> Option<Function> {
        self.get_function("main").filter(|main| main.has_body())
    }

    pub fn size(self) -> Size {
        let variables = self.get_functions().map(|function| function.count_params() as usize).sum();
        let mut size = Size { instructions: 0, globals: self.globals().len(), variables };
        for instruction in self.instructions() {
            let operands = (0..).map_while(|index| instruction.operand(index));
            size.instructions += 1;
            size.variables += operands.filter(|operand| !operand.is_constant_value()).count();
        }
        size
    }

    /// Takes out the path that a reader has put in, so that a result does not depend on it.
    pub fn forget_path(self) {
        if self.get_source_file_name() == self.get_name() {
            self.set_source_file_name("");
        }
        self.set_name("");
    }
}
