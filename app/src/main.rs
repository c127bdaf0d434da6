// It asks the system for huge pages and reuses what is freed, which matters for buffers of many megabytes.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    kiln_graph::memory::release_with(|| mimalloc::collect(true));
    kiln::cli::run()
}
