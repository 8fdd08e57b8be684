//! A handle that knows when its value is gone.

use super::{Value, ffi::*};
use std::ffi::c_void;

/// Holds a value until it is erased. It follows a function, parameter or call that is rebuilt.
pub struct Anchor(*mut c_void);

impl Anchor {
    pub fn new(value: Value) -> Self {
        // SAFETY: the context owns the value, and `self` owns the new object.
        Self(unsafe { passlink_reduce_anchor(value.raw()) })
    }

    pub fn get(&self) -> Option<Value> {
        // SAFETY: `self` owns the object.
        unsafe { passlink_reduce_anchored(self.0) }.cross()
    }
}

impl Drop for Anchor {
    fn drop(&mut self) {
        // SAFETY: `self` owns the object, and this is its last use.
        unsafe { passlink_reduce_release(self.0) }
    }
}
