//! The CPU time of a whole editor frame, tessellation included, with 2,000 nodes on the canvas.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;
use eframe::App;
use egui::{Event, Modifiers, MouseWheelUnit, PointerButton, Pos2, Rect, pos2, vec2};
use kiln::editor::{Editor, Options};
use serde_json::json;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const NODES: i32 = 2000;
const COLUMNS: i32 = 80;
const FRAMES: usize = 200;
/// The middle of the canvas, in a window of 1920 × 1080.
const MIDDLE: Pos2 = pos2(960.0, 785.0);

struct Window {
    ctx: egui::Context,
    editor: Editor,
}

impl Window {
    fn frame(&mut self, events: Vec<Event>) -> Duration {
        let screen_rect = Some(Rect::from_min_size(Pos2::ZERO, vec2(1920.0, 1080.0)));
        let (input, start) = (egui::RawInput { screen_rect, events, ..Default::default() }, Instant::now());
        let mut output = self.ctx.run_ui(input, |ui| self.editor.ui(ui, &mut eframe::Frame::_new_kittest()));
        output.textures_delta.clear();
        std::hint::black_box(self.ctx.tessellate(output.shapes, output.pixels_per_point));
        start.elapsed()
    }

    fn settle(&mut self, events: Vec<Event>) {
        self.frame(events);
        while self.editor.is_busy() {
            std::thread::sleep(Duration::from_millis(20));
            self.frame(Vec::new());
        }
        (0..10).for_each(|_| _ = self.frame(Vec::new()));
    }

    /// `event` is given a number that swings back and forth.
    fn measure(&mut self, what: &str, event: impl Fn(f32) -> Event) {
        let mut times: Vec<Duration> =
            (0..FRAMES).map(|frame| self.frame(vec![event((frame as f32 / 8.0).sin())])).collect();
        times.sort();
        let [median, slow] = [FRAMES / 2, FRAMES * 95 / 100].map(|rank| 1e3 * times[rank].as_secs_f64());
        println!("{median:6.2} ms median {slow:6.2} ms at the 95th percentile   {what}");
    }
}

fn main() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let node = |id: i32| {
        let from =
            |other: i32| if id % COLUMNS > 0 && other >= 0 { vec![format!("{other}.value")] } else { Vec::new() };
        let wires = json!({"a": from(id - 1), "b": from(id - COLUMNS - 1)});
        json!({"id": id, "type": "value.maths", "position": [id % COLUMNS * 230, id / COLUMNS * 150], "wires": wires, "values": {"operation": "minimum"}})
    };
    let project = folder.path().join("large.kiln");
    std::fs::write(&project, json!({"kiln": 1, "nodes": Vec::from_iter((0..NODES).map(node))}).to_string())?;

    let mut setup = egui_kittest::wgpu::default_wgpu_setup();
    if let eframe::egui_wgpu::WgpuSetup::CreateNew(setup) = &mut setup {
        setup.device_descriptor = Arc::new(kiln::render::gpu::device_descriptor);
    }
    let mut creation = eframe::CreationContext::_new_kittest(egui::Context::default());
    creation.wgpu_render_state = Some(egui_kittest::wgpu::create_render_state(setup, Default::default()));
    let editor = Editor::new(
        &creation,
        Options { open: Some(project), data_folder: folder.path().join("data"), native_dialogs: false },
    )?;
    let mut window = Window { ctx: creation.egui_ctx, editor };
    let (modifiers, phase) = (Modifiers::NONE, egui::TouchPhase::Move);
    let pan =
        |swing: f32| Event::MouseWheel { unit: MouseWheelUnit::Point, delta: vec2(3.0 * swing, 0.0), modifiers, phase };

    window.settle(vec![Event::PointerMoved(MIDDLE)]);
    window.measure("panning, with all 2,000 nodes and their 3,871 wires in view", pan);
    window.settle(vec![Event::Zoom(3.1)]);
    window.measure("panning, at the smallest zoom that shows sockets", pan);
    window.settle(vec![Event::Zoom(3.1)]);
    window.measure("panning, at full size", pan);

    let button = |pos, pressed| Event::PointerButton { pos, button: PointerButton::Primary, pressed, modifiers };
    let mut places = (0..40u8).map(|step| MIDDLE + vec2(17.0, 11.0) * f32::from(step));
    let grip = places.find(|&at| {
        [Event::PointerMoved(at), button(at, true), button(at, false)]
            .into_iter()
            .for_each(|event| window.settle(vec![event]));
        window.editor.session.active().is_some()
    });
    let grip = grip.ok_or_else(|| anyhow::anyhow!("no node was hit"))?;
    window.settle(vec![button(grip, true)]);
    window.measure("dragging a node, at full size", |swing| Event::PointerMoved(grip + vec2(90.0 * swing, 30.0)));
    anyhow::ensure!(window.editor.session.has_unsaved_changes(), "the node did not move");
    Ok(())
}
