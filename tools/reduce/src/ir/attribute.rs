//! The attributes of functions and calls.

use super::{Value, ffi::*};
use llvm_sys::{LLVMAttributeFunctionIndex, prelude::*};
use std::{ffi::c_char, slice};

/// An attribute at its place: the function, the result or a parameter. The context owns it forever.
#[derive(Clone, Copy)]
pub struct Attribute {
    place: u32,
    raw: LLVMAttributeRef,
}

impl Value {
    /// Of a function or a call.
    pub fn attributes(self) -> Vec<Attribute> {
        let is_call = self.as_instruction().is_some();
        let last = if is_call { self.argument_count() } else { self.parameter_count() };
        let (count, list): (unsafe extern "C" fn(_, _) -> _, unsafe extern "C" fn(_, _, _)) =
            match is_call {
                true => (LLVMGetCallSiteAttributeCount, LLVMGetCallSiteAttributes),
                false => (LLVMGetAttributeCountAtIndex, LLVMGetAttributesAtIndex),
            };
        let at = |place| {
            // SAFETY: the module owns the value, and `list` writes as many as `count` says.
            let all = unsafe { filled(count(self.raw(), place), |to| list(self.raw(), place, to)) };
            all.into_iter().map(move |raw| Attribute { place, raw })
        };
        (0..=last).chain([LLVMAttributeFunctionIndex]).flat_map(at).collect()
    }

    pub fn remove_attribute(self, attribute: Attribute) {
        let (raw, place, is_call) = (self.raw(), attribute.place, self.as_instruction().is_some());
        // SAFETY: the module owns the value, and the context the attribute and its key.
        unsafe {
            if let Some(key) = attribute.key() {
                let remove = match is_call {
                    true => LLVMRemoveCallSiteStringAttribute,
                    false => LLVMRemoveStringAttributeAtIndex,
                };
                remove(raw, place, key.as_ptr().cast(), key.len() as u32);
            } else {
                let remove = match is_call {
                    true => LLVMRemoveCallSiteEnumAttribute,
                    false => LLVMRemoveEnumAttributeAtIndex,
                };
                remove(raw, place, LLVMGetEnumAttributeKind(attribute.raw));
            }
        }
    }

    /// The value of a function's attribute that has a string as its key.
    pub fn setting(self, key: &[u8]) -> Option<&'static [u8]> {
        let found = self.attributes().into_iter().find(|attribute| attribute.key() == Some(key));
        found?.text(LLVMGetStringAttributeValue)
    }

    pub fn set_setting(self, key: &[u8], value: &[u8]) {
        let [(key, key_size), (value, value_size)] =
            [key, value].map(|text| (text.as_ptr().cast(), text.len() as u32));
        // SAFETY: the module owns the function, and the context copies both strings.
        unsafe {
            let raw = LLVMCreateStringAttribute(self.context(), key, key_size, value, value_size);
            LLVMAddAttributeAtIndex(self.raw(), LLVMAttributeFunctionIndex, raw);
        }
    }
}

impl Attribute {
    fn key(self) -> Option<&'static [u8]> {
        self.text(LLVMGetStringAttributeKind)
    }

    fn text(
        self,
        get: unsafe extern "C" fn(LLVMAttributeRef, *mut u32) -> *const c_char,
    ) -> Option<&'static [u8]> {
        let mut length = 0;
        // SAFETY: the context owns the attribute and its strings, and is never destroyed.
        unsafe {
            let data =
                (LLVMIsStringAttribute(self.raw) != 0).then(|| get(self.raw, &mut length))?;
            Some(slice::from_raw_parts(data.cast(), length as usize))
        }
    }
}
