fn main() {
    passlink_build::Bridge::new().needs(&["lldELF", "lldCommon"]).tool();
}
