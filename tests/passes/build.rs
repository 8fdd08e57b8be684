fn main() {
    passlink_build::cpp(["cpp/depth.cpp"]);
}
