//! Functions, variables, aliases and ifuncs.

use super::{Module, Type, Value, ffi::*, value::chain};
use llvm_sys::{
    LLVMDLLStorageClass, LLVMLinkage, LLVMThreadLocalMode, LLVMUnnamedAddr, LLVMVisibility,
    comdat::{LLVMGetComdat, LLVMSetComdat},
    prelude::*,
};
use std::{ffi::c_char, ptr};

impl Value {
    methods! {
        pub fn is_declaration() -> bool = LLVMIsDeclaration;
        pub fn is_unused_global() -> bool = passlink_reduce_is_unused;
        pub fn value_type() -> Type = LLVMGlobalGetValueType;
        pub fn linkage() -> LLVMLinkage = LLVMGetLinkage;
        pub fn set_linkage(linkage: LLVMLinkage) = LLVMSetLinkage;
        pub fn visibility() -> LLVMVisibility = LLVMGetVisibility;
        pub fn set_visibility(visibility: LLVMVisibility) = LLVMSetVisibility;
        pub fn dll_storage() -> LLVMDLLStorageClass = LLVMGetDLLStorageClass;
        pub fn set_dll_storage(class: LLVMDLLStorageClass) = LLVMSetDLLStorageClass;
        pub fn unnamed_addr() -> LLVMUnnamedAddr = LLVMGetUnnamedAddress;
        pub fn set_unnamed_addr(kind: LLVMUnnamedAddr) = LLVMSetUnnamedAddress;
        pub fn is_dso_local() -> bool = passlink_reduce_is_dso_local;
        pub fn clear_dso_local() = passlink_reduce_clear_dso_local;
        pub fn alignment() -> u32 = LLVMGetAlignment;
        pub fn set_alignment(bytes: u32) = LLVMSetAlignment;

        pub fn initializer() -> Option<Value> = LLVMGetInitializer;
        pub fn set_initializer(value: Option<Value>) = LLVMSetInitializer;
        pub fn is_thread_local() -> bool = LLVMIsThreadLocal;
        pub fn set_thread_local(mode: LLVMThreadLocalMode) = LLVMSetThreadLocalMode;
        pub fn is_externally_initialized() -> bool = LLVMIsExternallyInitialized;
        pub fn set_externally_initialized(is: bool) = LLVMSetExternallyInitialized;
        pub fn aliasee() -> Value = LLVMAliasGetAliasee;

        pub fn parameter_count() -> u32 = LLVMCountParams;
        pub fn parameter(index: u32) -> Value = LLVMGetParam;
        pub fn function_of_parameter() -> Value = LLVMGetParamParent;
        pub fn convention() -> u32 = LLVMGetFunctionCallConv;
        pub fn set_convention(convention: u32) = LLVMSetFunctionCallConv;
        pub fn has_personality() -> bool = LLVMHasPersonalityFn;
        pub fn set_personality(value: Option<Value>) = LLVMSetPersonalityFn;
        pub fn has_prefix() -> bool = LLVMHasPrefixData;
        pub fn set_prefix(value: Option<Value>) = LLVMSetPrefixData;
        pub fn has_prologue() -> bool = LLVMHasPrologueData;
        pub fn set_prologue(value: Option<Value>) = LLVMSetPrologueData;
        pub fn entry() -> Option<Value> = LLVMGetFirstBasicBlock;

        fn raw_module() -> LLVMModuleRef = LLVMGetGlobalParent;
        fn intrinsic_id() -> u32 = LLVMGetIntrinsicID;
        fn section() -> *const c_char = LLVMGetSection;
        fn set_section(name: *const c_char) = LLVMSetSection;
        fn collector() -> *const c_char = LLVMGetGC;
        fn set_collector(name: *const c_char) = LLVMSetGC;
        fn delete_body() = passlink_reduce_delete_body;
        fn erase_from_module() = passlink_reduce_erase_global;
        fn next_block() -> Option<Value> = LLVMGetNextBasicBlock;
    }

    pub fn module(self) -> Module {
        Module(self.raw_module())
    }

    pub fn is_intrinsic(self) -> bool {
        self.intrinsic_id() != 0
    }

    /// Whether LLVM gives the global a meaning by its name, as it does `llvm.used`.
    pub fn is_special(self) -> bool {
        self.name().starts_with(b"llvm.")
    }

    pub fn has_section(self) -> bool {
        !self.section().is_null()
    }

    pub fn clear_section(self) {
        self.set_section(c"".as_ptr());
    }

    pub fn has_collector(self) -> bool {
        !self.collector().is_null()
    }

    pub fn clear_collector(self) {
        self.set_collector(ptr::null());
    }

    pub fn has_comdat(self) -> bool {
        // SAFETY: the module owns the global.
        !unsafe { LLVMGetComdat(self.raw()) }.is_null()
    }

    pub fn clear_comdat(self) {
        // SAFETY: the module owns the global.
        unsafe { LLVMSetComdat(self.raw(), ptr::null_mut()) }
    }

    pub fn parameters(self) -> impl Iterator<Item = Value> {
        (0..self.parameter_count()).map(move |index| self.parameter(index))
    }

    pub fn blocks(self) -> impl Iterator<Item = Value> {
        chain(self.entry(), Self::next_block)
    }

    pub fn body(self) -> impl Iterator<Item = Value> {
        self.blocks().flat_map(Self::instructions)
    }

    /// Turns a function or a variable into a declaration, which no alias may name.
    pub fn make_declaration(self) {
        let aliases = self.users().filter(|user| user.kind() == ALIAS);
        aliases.collect::<Vec<_>>().into_iter().for_each(|alias| alias.replace_global(self));
        if self.kind() == super::ValueKind::LLVMFunctionValueKind {
            self.delete_body();
        } else {
            self.set_initializer(None);
            self.set_linkage(LLVMLinkage::LLVMExternalLinkage);
        }
        self.clear_comdat();
    }

    pub fn replace_global(self, with: Value) {
        self.replace_uses(with);
        self.erase_from_module();
    }

    /// Erases a global; null stands in for it.
    pub fn erase_global(self) {
        self.replace_global(self.type_of().zero());
    }

    /// Rebuilds a function and its direct calls with another result, the parameters that `keep`
    /// accepts, and `more` after those. Its `ret` instructions are the caller's to mend.
    pub fn reshape(self, result: Type, keep: impl Fn(Value) -> bool, more: &[Type]) -> Value {
        let keep: Vec<bool> = self.parameters().map(keep).collect();
        let (keep, types) = (keep.as_ptr(), more.as_ptr().cast());
        // SAFETY: the module owns the function, and both lists are only read during the call.
        unsafe { passlink_reduce_reshape(self.raw(), result.0, keep, types, more.len()) }.cross()
    }

    /// Gives a function more parameters, and returns them.
    pub fn add_parameters(self, types: &[Type]) -> Vec<Value> {
        if types.is_empty() {
            return Vec::new();
        }
        let count = self.parameter_count() as usize;
        self.reshape(self.value_type().result(), |_| true, types).parameters().skip(count).collect()
    }

    /// Gives a function another result type, which is zero wherever it returns.
    pub fn set_result(self, result: Type) -> Value {
        if result == self.value_type().result() {
            return self;
        }
        let function = self.reshape(result, |_| true, &[]);
        let returns = |block: &Value| block.terminator().opcode() == super::Opcode::LLVMRet;
        function.blocks().filter(returns).for_each(|block| block.retain_successors(|_| false));
        function
    }
}

const ALIAS: super::ValueKind = super::ValueKind::LLVMGlobalAliasValueKind;
