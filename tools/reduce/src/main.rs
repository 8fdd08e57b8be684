fn main() -> std::process::ExitCode {
    passlink_reduce::main()
}
