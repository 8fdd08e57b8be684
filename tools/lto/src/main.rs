fn main() -> std::process::ExitCode {
    passlink_lto::main()
}
