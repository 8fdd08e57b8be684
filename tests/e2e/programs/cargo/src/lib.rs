#[inline(never)]
#[unsafe(no_mangle)]
pub fn square(number: u32) -> u32 {
    std::hint::black_box(number * number)
}
