use passlink_test_passes as _;

fn main() -> std::process::ExitCode {
    passlink_cc::main()
}
