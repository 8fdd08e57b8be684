//! A handle that follows a value when that is rebuilt.

use crate::{Handle, ValueExt, ffi};
use std::{ffi::c_void, marker::PhantomData, ptr::NonNull};

/// Holds a value through edits that put a copy in its place, such as
/// [`run_passes`](crate::PassContext::run_passes) and
/// [`change_signature`](crate::PassContext::change_signature).
pub struct Tracked<T>(NonNull<c_void>, PhantomData<T>);

impl<'ir, T: Handle<'ir>> Tracked<T> {
    /// Starts to follow a value.
    pub fn new(value: T) -> Self {
        Self(ffi::passlink_track(value.into()), PhantomData)
    }

    /// The value now. It is `None` once that is erased, or replaced by a different value.
    pub fn get(&self) -> Option<T> {
        // SAFETY: `self` owns the tracker, which LLVM empties when it frees the value.
        unsafe { ffi::passlink_tracked(self.0) }.filter(|it| !it.is_erased())?.to()
    }
}

impl<T> Drop for Tracked<T> {
    fn drop(&mut self) {
        // SAFETY: `self` owns the tracker, and this is its last use.
        unsafe { ffi::passlink_untrack(self.0) }
    }
}
