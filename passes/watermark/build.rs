fn main() {
    passlink_build::runtime("runtime/watermark.c");
}
