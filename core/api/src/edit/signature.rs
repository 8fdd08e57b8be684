//! Changing what a function takes and returns.

use crate::{Changed, FunctionExt, InstructionExt, PassContext, Type, ValueExt, ffi};
use anyhow::{Context, Result, ensure};
use inkwell::{
    types::{AsTypeRef, BasicTypeEnum},
    values::FunctionValue,
};
use llvm_sys::prelude::LLVMTypeRef;
use std::ptr;

/// One parameter of a changed signature.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Parameter<'ir> {
    /// The one that had this index.
    Kept(u32),
    /// A new one, for which each call passes zero until the pass sets that operand.
    Added(BasicTypeEnum<'ir>),
}

#[repr(C)]
pub struct RawParameter {
    added: LLVMTypeRef,
    kept: u32,
}
crate::mirrors!(RawParameter, PasslinkParameter);

impl<'ir> PassContext<'ir> {
    /// Moves a function's name and body to a new function with this result and these parameters, and
    /// rebuilds its direct calls. The old function and the old calls are erased.
    ///
    /// A parameter that goes must be unused. So must the results of the calls if the result changes, and
    /// each `ret` then gives zero until the pass sets its operand. Callers in other modules and through
    /// pointers do not change, so check the linkage and [`is_only_called`](FunctionExt::is_only_called).
    /// Gives `None` for an intrinsic, at either end of a `musttail` call, and where an `sret` or `inalloca`
    /// parameter would leave its place.
    pub fn change_signature(
        &self,
        function: FunctionValue<'ir>,
        result: Type<'ir>,
        parameters: &[Parameter<'ir>],
    ) -> Result<Option<FunctionValue<'ir>>> {
        let graveyard = self.will_change_module("change a signature")?;
        self.will_change(function, Changed::Anything)?;
        let mut left: Vec<_> = function.parameters().map(Some).collect();
        let raw = |parameter: &Parameter<'ir>| match *parameter {
            Parameter::Added(added) => Ok(RawParameter { added: self.own_type(added)?, kept: 0 }),
            Parameter::Kept(kept) => {
                let once = left.get_mut(kept as usize).and_then(Option::take);
                once.with_context(|| {
                    format!("cannot keep parameter {kept} of {}", function.name())
                })?;
                Ok(RawParameter { added: ptr::null_mut(), kept })
            }
        };
        let parameters = parameters.iter().map(raw).collect::<Result<Vec<_>>>()?;
        for dropped in left.into_iter().flatten() {
            ensure!(!dropped.is_used(), "cannot drop {}: it is in use", dropped.as_value());
        }
        let is_same = result == function.return_type();
        for user in function.users() {
            let is_lost = !is_same && user.direct_callee() == Some(function) && user.is_used();
            ensure!(!is_lost, "cannot change the result of {}: it is in use", user.as_value());
            self.changed(self.holder(user)?, Changed::Instructions);
        }
        let result = match result {
            _ if is_same => ptr::null_mut(),
            Type::Void => function.get_type().get_context().void_type().as_type_ref(),
            other => {
                self.own_type(other.basic().with_context(|| format!("cannot return {other:?}"))?)?
            }
        };
        let (list, count) = (parameters.as_ptr(), parameters.len());
        // SAFETY: the types are of the function's LLVM context, and the list is borrowed for the call.
        Ok(unsafe { ffi::passlink_change_signature(graveyard, function, result, list, count) })
    }
}
