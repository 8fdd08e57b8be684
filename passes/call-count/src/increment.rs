//! The code that adds one to a counter, exactly, under threads and signal handlers.

use passlink::{
    inkwell::{
        AtomicOrdering::Monotonic, AtomicRMWBinOp::Add, GlobalVisibility, builder::Builder,
        module::Linkage, types::FunctionType, values::PointerValue,
    },
    prelude::*,
};

/// The runtime sets it, and explains it.
const ALONE: &str = "__call_count_alone";

/// The lock prefix doubles the run time of a program that makes many calls, so a process with one
/// thread goes without. IR cannot ask for one unlocked instruction, which no signal can divide.
/// The instructions are bytes, which read the same in both of the assembler's dialects.
const X86_64: &str = concat!(
    ".byte 0x49, 0x8b, 0x03\n",             // movq (%r11), %rax
    ".byte 0x41, 0x80, 0x3c, 0x03, 0x00\n", // cmpb $0, (%r11,%rax)
    ".byte 0x74, 0x05\n",                   // je to the locked one
    ".byte 0x49, 0xff, 0x02\n",             // incq (%r10)
    ".byte 0xeb, 0x04\n",                   // jmp to the end
    ".byte 0xf0, 0x49, 0xff, 0x02",         // lock incq (%r10)
);
/// A scratch register, the counter and the runtime's variable.
const X86_64_OPERANDS: &str = "=&{rax},{r10},{r11},~{flags},~{memory}";

pub struct Increment<'ir> {
    alone: PointerValue<'ir>,
    assembly: Option<(FunctionType<'ir>, PointerValue<'ir>)>,
}

impl<'ir> Increment<'ir> {
    pub fn new(module: &Module<'ir>, cx: &PassContext<'ir>) -> Result<Self> {
        let context = module.get_context();
        let alone = module
            .get_global(ALONE)
            .unwrap_or_else(|| module.add_global(context.i64_type(), None, ALONE));
        // libtool may have declared it with another type, and then another object defines it.
        if alone.is_declaration()
            && alone.content_type() == Some(Type::Basic(context.i64_type().into()))
        {
            cx.set_initializer(alone, context.i64_type().const_zero())?;
            alone.set_linkage(Linkage::WeakAny);
        }
        alone.set_visibility(GlobalVisibility::Hidden);
        cx.keep(alone);

        let triple = cx.target();
        let assembly = (triple.starts_with("x86_64-") && !triple.ends_with("x32")).then(|| {
            let pointer = context.ptr_type(Default::default()).into();
            let signature = context.i64_type().fn_type(&[pointer, pointer], false);
            let (code, operands) = (X86_64.into(), X86_64_OPERANDS.into());
            let code =
                context.create_inline_asm(signature, code, operands, true, false, None, false);
            (signature, code)
        });
        Ok(Self { alone: alone.as_pointer_value(), assembly })
    }

    pub fn build(&self, builder: &Builder<'ir>, counter: PointerValue<'ir>) -> Result<()> {
        if let Some((signature, code)) = self.assembly {
            builder.build_indirect_call(
                signature,
                code,
                &[counter.into(), self.alone.into()],
                "",
            )?;
        } else {
            let one = counter.get_type().get_context().i64_type().const_int(1, false);
            builder.build_atomicrmw(Add, counter, one, Monotonic)?;
        }
        Ok(())
    }
}
