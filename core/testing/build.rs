fn main() {
    passlink_build::link_shared_llvm();
}
