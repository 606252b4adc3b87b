fn main() -> std::process::ExitCode {
    bakeoff::main()
}
