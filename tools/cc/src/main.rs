fn main() -> std::process::ExitCode {
    passlink_cc::main()
}
