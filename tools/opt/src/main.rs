fn main() -> std::process::ExitCode {
    passlink_opt::main()
}
