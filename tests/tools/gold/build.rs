fn main() {
    passlink_build::link_linker_plugin();
}
