fn main() {
    println!("cargo::rustc-env=HALF=5");
}
