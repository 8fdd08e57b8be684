fn main() {
    passlink_build::Bridge::new().needs(&["LLVMOptDriver"]).library();
}
