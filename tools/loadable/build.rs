fn main() {
    passlink_build::Bridge::new().loadable();
}
