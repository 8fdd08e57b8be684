fn main() {
    passlink_build::link_linker_plugin();
    // Beside `onload`, the callbacks for C++ and the bounds of linkme's tables would be exported.
    println!("cargo::rustc-link-arg=-Wl,--exclude-libs,ALL,-z,start-stop-visibility=hidden");
}
