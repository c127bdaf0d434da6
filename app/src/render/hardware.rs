//! Which back end and which graphics card the process uses.
//!
//! NVIDIA's driver can crash or hang if instances or devices are made on several threads at once, if one is dropped
//! as the process ends, or if GL is tried beside Vulkan. So there is one instance, which is never dropped.

use std::sync::{LazyLock, Mutex, PoisonError};

use anyhow::{Context, Result};
use wgpu::Backends;

/// What to try, in order. `WGPU_BACKEND` overrides it.
pub fn backends() -> Vec<Backends> {
    Backends::from_env().map_or_else(|| vec![Backends::PRIMARY, Backends::GL], |chosen| vec![chosen])
}

fn find(backends: Backends) -> Option<(wgpu::Instance, wgpu::Adapter)> {
    let usual = wgpu::InstanceDescriptor::new_without_display_handle_from_env();
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor { backends, ..usual });
    let power_preference = wgpu::PowerPreference::from_env().unwrap_or(wgpu::PowerPreference::HighPerformance);
    let options = wgpu::RequestAdapterOptions { power_preference, ..Default::default() };
    let adapter = pollster::block_on(instance.request_adapter(&options)).ok()?;
    Some((instance, adapter))
}

/// For a process with no window. The editor's are made with its window, since they must be able to draw on that.
pub fn headless() -> Result<&'static (wgpu::Instance, wgpu::Adapter)> {
    static FOUND: LazyLock<Option<(wgpu::Instance, wgpu::Adapter)>> =
        LazyLock::new(|| backends().into_iter().find_map(find));
    FOUND.as_ref().context(super::NO_GPU)
}

pub fn open_device(adapter: &wgpu::Adapter, wanted: &wgpu::DeviceDescriptor) -> Result<(wgpu::Device, wgpu::Queue)> {
    static OPENING: Mutex<()> = Mutex::new(());
    let _alone = OPENING.lock().unwrap_or_else(PoisonError::into_inner);
    pollster::block_on(adapter.request_device(wanted))
        .with_context(|| format!("cannot use the graphics device {}", adapter.get_info().name))
}
