fn main() -> std::process::ExitCode {
    kiln::cli::run()
}
