mod allocator;

fn main() -> std::process::ExitCode {
    allocator::release_when_memory_is_short();
    kiln::cli::run()
}
