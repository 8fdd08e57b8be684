fn main() {
    passlink_build::Bridge::new().library();
}
