//! How much memory is free, so that work which would not fit is refused. A failed allocation ends the process.

use std::sync::{LazyLock, Mutex, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate, System};

use crate::{Error, Result, fail};

/// Less than this is granted unasked, as asking takes longer than such work.
const UNCHECKED_BYTES: u64 = 32 << 20;
/// Left for stacks, small allocations and the editor's window.
const SPARE: u64 = 4 * UNCHECKED_BYTES;
/// For this long, a reading serves for needs that are far below it.
const FRESH: Duration = Duration::from_millis(50);
const SHORTAGE: &str = "there is not enough memory";

static RELEASE: OnceLock<fn()> = OnceLock::new();

/// Names the call that makes the program's allocator hand back what has been freed, which until then counts as used.
pub fn release_with(release: fn()) {
    RELEASE.get_or_init(|| release);
}

/// The bytes that this process can still take: the least that the machine, its container and its own limits leave.
pub fn free() -> u64 {
    let Some((mut system, pid)) = system_with_own_process() else { return u64::MAX };
    system.refresh_memory();
    let Some(process) = system.process(pid) else { return u64::MAX };

    let mut free = system.available_memory() + system.free_swap();
    if let Some(container) = process.cgroup_limits() {
        // Its own figure for what is free counts cached files as used.
        free = free.min(container.total_memory.saturating_sub(container.rss) + container.free_swap);
    }
    free.min(process_limit().saturating_sub(process.memory())).saturating_sub(SPARE)
}

fn system_with_own_process() -> Option<(System, Pid)> {
    let (mut system, pid) = (System::new().ok()?, sysinfo::get_current_pid().ok()?);
    let wanted = ProcessRefreshKind::nothing().with_memory().without_tasks();
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), false, wanted);
    Some((system, pid))
}

/// All that this process has reserved, used or not.
fn address_space() -> u64 {
    let reserved = system_with_own_process().and_then(|(system, pid)| Some(system.process(pid)?.virtual_memory()));
    reserved.unwrap_or(u64::MAX)
}

/// What [`free`] gave when this was first called.
pub fn free_at_start() -> u64 {
    static FREE: LazyLock<u64> = LazyLock::new(recently_free);
    *FREE
}

#[cfg(unix)]
fn process_limit() -> u64 {
    let limits = [rlimit::Resource::DATA, rlimit::Resource::AS].map(|resource| resource.get_soft().unwrap_or(u64::MAX));
    limits[0].min(limits[1])
}

#[cfg(not(unix))]
fn process_limit() -> u64 {
    u64::MAX
}

/// Refuses work on `count` things that take about `bytes_each`, if that much is not free. Call it before allocating.
pub fn check(count: usize, bytes_each: usize) -> Result<()> {
    let needed = (count as u64).saturating_mul(bytes_each as u64);
    if needed < UNCHECKED_BYTES || (needed <= recently_free() / 4 || needed <= free()) && is_granted(needed) {
        return Ok(());
    }
    if let Some(release) = RELEASE.get() {
        release();
    }
    let free = free();
    if needed > free {
        fail!("{SHORTAGE}: this needs about {}, and {} are free", amount(needed), amount(free));
    }
    if !is_granted(needed) {
        fail!("{SHORTAGE}: this needs about {}, which is more than the process's limit leaves", amount(needed));
    }
    Ok(())
}

/// A process's limit counts what the allocator has reserved and not used, which only asking the allocator shows. Memory
/// that is never written to costs nothing. It asks for a few large buffers, as the work will.
fn is_granted(bytes: u64) -> bool {
    const BUFFERS: u64 = 6;
    // Asking touches fresh pages, which is not worth it far below the limit.
    if process_limit() == u64::MAX || process_limit().saturating_sub(address_space()) / 4 > bytes.max(1 << 30) {
        return true;
    }
    let mut buffers = [const { Vec::<u8>::new() }; BUFFERS as usize];
    let is_granted = buffers.iter_mut().all(|buffer| buffer.try_reserve_exact((bytes / BUFFERS) as usize).is_ok());
    std::hint::black_box(&buffers);
    is_granted
}

/// Makes room in a list for more items, or fails as [`check`] does.
pub fn reserve<T>(list: &mut Vec<T>, more: usize) -> Result<()> {
    if list.capacity() - list.len() >= more {
        return Ok(());
    }
    // Growing copies it.
    check(list.len() + more, size_of::<T>())?;
    if list.try_reserve(more).or_else(|_| list.try_reserve_exact(more)).is_err() {
        fail!("{SHORTAGE}: this needs about {} in one piece", amount(((list.len() + more) * size_of::<T>()) as u64));
    }
    Ok(())
}

fn recently_free() -> u64 {
    static READING: Mutex<Option<(Instant, u64)>> = Mutex::new(None);
    let mut reading = READING.lock().unwrap_or_else(PoisonError::into_inner);
    reading.take_if(|(taken, _)| taken.elapsed() > FRESH);
    reading.get_or_insert_with(|| (Instant::now(), free())).1
}

/// Whether [`check`] gave this error. It says nothing of the input, and the same work may succeed later.
pub fn is_shortage(error: &Error) -> bool {
    matches!(error, Error::Failed(message) if message.contains(SHORTAGE))
}

fn amount(bytes: u64) -> String {
    if bytes < 1 << 30 {
        format!("{} MiB", bytes >> 20)
    } else {
        format!("{:.1} GiB", bytes as f64 / f64::from(1 << 30))
    }
}
