fn main() {
    let half: u32 = env!("HALF").parse().unwrap();
    println!("{}", (1..=macros::twice!(half)).map(program::square).sum::<u32>());
}
