fn main() {
    passlink_build::link_tool();
}
