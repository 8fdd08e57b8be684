//! Natural loops.

use std::{ffi::c_void, marker::PhantomData, ptr::NonNull};

/// A natural loop.
#[derive(Clone, Copy)]
pub struct Loop<'ir> {
    #[allow(dead_code)]
    raw: NonNull<c_void>,
    lifetime: PhantomData<&'ir ()>,
}

impl Loop<'_> {
    pub(crate) fn new(raw: NonNull<c_void>) -> Self {
        Self { raw, lifetime: PhantomData }
    }
}
