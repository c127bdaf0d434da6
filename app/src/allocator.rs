//! The programs' allocator. It is no part of the library, whose users choose their own.

// It asks the system for huge pages and reuses what is freed, which matters for buffers of many megabytes.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

pub fn release_when_memory_is_short() {
    kiln_graph::memory::release_with(|| mimalloc::collect(true));
}
