//! How byte strings cross between Rust and C++; see `cpp/bytes.h`.

use std::{marker::PhantomData, slice};

/// Bytes that are borrowed for the length of one call.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct Bytes<'a> {
    data: *const u8,
    size: usize,
    lifetime: PhantomData<&'a [u8]>,
}
crate::mirrors!(Bytes<'static>, PasslinkBytes);

// SAFETY: it is a `&[u8]` with a layout that C knows.
unsafe impl Send for Bytes<'_> {}

impl<'a> Bytes<'a> {
    pub fn new(bytes: &'a (impl AsRef<[u8]> + ?Sized)) -> Self {
        let bytes = bytes.as_ref();
        Self { data: bytes.as_ptr(), size: bytes.len(), lifetime: PhantomData }
    }

    pub fn get(self) -> &'a [u8] {
        if self.size == 0 {
            return &[];
        }
        // SAFETY: whoever made this value, Rust or C++, keeps the bytes alive for 'a.
        unsafe { slice::from_raw_parts(self.data, self.size) }
    }
}

/// Bytes that C++ fills through `passlink::append`. It is opaque to C++.
#[derive(Default)]
pub struct Buffer(pub Vec<u8>);

impl Buffer {
    /// Lends C++ a buffer, and returns what it wrote there as text.
    pub fn text(fill: impl FnOnce(BufferRef)) -> String {
        String::from_utf8_lossy(&Self::bytes(fill)).into_owned()
    }

    /// Lends C++ a buffer, and returns what it wrote there.
    pub fn bytes(fill: impl FnOnce(BufferRef)) -> Vec<u8> {
        let mut buffer = Self::default();
        fill(BufferRef((&raw mut buffer).cast(), PhantomData));
        buffer.0
    }

    /// For C++ functions that say whether there is an answer.
    pub fn optional(fill: impl FnOnce(BufferRef) -> bool) -> Option<Vec<u8>> {
        let mut is_answered = false;
        let bytes = Self::bytes(|buffer| is_answered = fill(buffer));
        is_answered.then_some(bytes)
    }

    /// For C++ functions that write nothing unless they fail.
    pub fn complaint(call: impl FnOnce(BufferRef)) -> anyhow::Result<()> {
        let complaint = Self::text(call);
        anyhow::ensure!(complaint.is_empty(), "{}", complaint.trim_end());
        Ok(())
    }
}

/// `PasslinkBuffer *`.
#[repr(transparent)]
pub struct BufferRef<'a>(*mut std::ffi::c_void, PhantomData<&'a mut ()>);

#[unsafe(no_mangle)]
extern "C" fn passlink_buffer_append(buffer: BufferRef, bytes: Bytes) {
    // SAFETY: `Buffer::bytes` owns the buffer until the call that it was lent to returns.
    unsafe { &mut *buffer.0.cast::<Buffer>() }.0.extend(bytes.get());
}
