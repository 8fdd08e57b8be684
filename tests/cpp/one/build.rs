fn main() {
    passlink_build::CppPlugin::new(["../Hello.cpp"]).flag("-DNAME=\"cpp-one\"").compile();
}
