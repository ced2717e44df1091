fn main() -> std::process::ExitCode {
    jess::cli::main()
}
