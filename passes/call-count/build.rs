fn main() {
    passlink_build::runtime("runtime/call_count.c");
}
