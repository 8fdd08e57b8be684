//! The check that a struct has the layout of its twin in C.

/// Fails to compile unless the Rust struct has the size, the alignment and the fields of the C struct
/// in one of this crate's headers. `passlink_build::Bridge` writes the assertions.
#[doc(hidden)]
#[macro_export]
macro_rules! mirrors {
    ($rust:ty, $c:ident) => {
        const _: () = {
            type Mirror = $rust;
            const fn size_of_field<T>(_: fn(&Mirror) -> &T) -> usize {
                size_of::<T>()
            }
            include!(concat!(env!("OUT_DIR"), "/", stringify!($c), ".rs"))
        };
    };
}
