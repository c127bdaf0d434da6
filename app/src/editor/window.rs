//! The native window, and what becomes of it when the graphics device fails.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow, bail};
use kiln_graph::error::contain_panic;

use super::app::{Editor, Options};
use super::files::Settings;
use crate::render::{NO_GPU, gpu, hardware};

/// A window that fails sooner than this would fail again, and is not reopened.
const WORTH_REOPENING: Duration = Duration::from_secs(30);

fn native_options(viewport: egui::ViewportBuilder, backends: wgpu::Backends) -> eframe::NativeOptions {
    let mut native = eframe::NativeOptions { viewport, ..Default::default() };
    if let eframe::egui_wgpu::WgpuSetup::CreateNew(setup) = &mut native.wgpu_options.wgpu_setup {
        setup.instance_descriptor.backends = backends;
        setup.device_descriptor = Arc::new(gpu::device_descriptor);
    }
    native
}

/// Opens the window, and returns when it is closed.
pub fn run(open: Option<PathBuf>) -> Result<()> {
    let folders = directories::ProjectDirs::from("", "", "Kiln");
    let data_folder =
        folders.map_or_else(|| std::env::temp_dir().join("kiln"), |folders| folders.data_dir().to_owned());
    let window = Settings::load(&data_folder).window;
    let icon = eframe::icon_data::from_png_bytes(include_bytes!("../../../packaging/kiln.png"));
    let viewport = egui::ViewportBuilder { icon: icon.ok().map(Arc::new), ..Default::default() }
        .with_app_id("kiln")
        .with_inner_size(window.size.map(|side| side.clamp(400.0, 8000.0)))
        .with_maximized(window.maximized)
        .with_min_inner_size([800.0, 520.0]);
    let options = || Options { open: open.clone(), data_folder: data_folder.clone(), native_dialogs: true };
    let opened = Instant::now();
    let mut failure = None;
    let mut ended = Ok(Ok(()));
    for backends in hardware::backends() {
        let create: eframe::AppCreator = Box::new(|creation| {
            // Some drivers crash if their device or instance is dropped as the process ends.
            std::mem::forget(creation.wgpu_render_state.clone());
            let editor = Editor::new(creation, options())?;
            failure = Some(editor.gpu().failure.clone());
            Ok(Box::new(editor))
        });
        // The toolkit panics if the device goes in the middle of a frame.
        ended = contain_panic(|| Ok(eframe::run_native("Kiln", native_options(viewport.clone(), backends), create)));
        if failure.is_some() || !matches!(ended, Ok(Err(eframe::Error::Wgpu(_)))) {
            break;
        }
    }
    if let (None, Err(error)) = (&failure, &ended) {
        bail!("cannot open a window ({error}). `kiln bake` and `kiln render` need none.");
    }
    let failure = failure.and_then(|failure| failure.get().map(ToString::to_string));
    if let Some(failure) = failure.or_else(|| ended.as_ref().err().map(ToString::to_string)) {
        if opened.elapsed() > WORTH_REOPENING {
            std::env::current_exe().and_then(|kiln| std::process::Command::new(kiln).spawn()).ok();
        }
        bail!("{failure}. Unsaved work is kept, and Kiln offers it as it starts.");
    }
    ended?.map_err(|error| match error {
        eframe::Error::Wgpu(_) => anyhow!(NO_GPU),
        eframe::Error::WinitEventLoop(_) => {
            anyhow!("there is no display to open a window on. `kiln bake` and `kiln render` need none.")
        }
        other => anyhow!("cannot open a window ({other}). `kiln bake` and `kiln render` need none."),
    })
}
