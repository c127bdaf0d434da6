//! For each example: the time from opening it to its first picture, and the time of a frame as it plays.
//!
//! After `--`, words choose the examples whose names hold one of them.

use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use kiln::render::{Camera, Gpu, Lighting, Models, Renderer, Shot};
use kiln_graph::document::project;
use kiln_graph::eval::{Evaluator, Progress};
use kiln_graph::value::Value;
use kiln_nodes::registry;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const SIZE: [u32; 2] = [1280, 720];
const FRAMES: usize = 11;

fn main() -> Result<()> {
    let projects = Path::new(env!("CARGO_MANIFEST_DIR")).join("../projects");
    let adapter = kiln::render::hardware::headless()?.1.get_info();
    println!("{} through {}, at {}×{}", adapter.name, adapter.backend, SIZE[0], SIZE[1]);
    println!("{:16} {:>21} {:>31}", "", "open: graph   in all", "frame: graph  commands   in all");
    let words = Vec::from_iter(std::env::args().skip(1).filter(|word| !word.starts_with('-')));
    for path in glob::glob(&format!("{}/*.kiln", glob::Pattern::escape(&projects.to_string_lossy())))? {
        let path = path?;
        let name = path.file_stem().unwrap_or_default().to_string_lossy();
        if !words.is_empty() && !words.iter().any(|word| name.contains(word)) {
            continue;
        }
        let mut frames = play(&path)?;
        let first = frames.remove(0);
        frames.sort_by_key(|frame| frame.in_all);
        let median = &frames[FRAMES / 2];
        let [evaluated, opened, followed, recorded, drawn] =
            [first.graph, first.in_all, median.graph, median.commands, median.in_all]
                .map(|time| 1e3 * time.as_secs_f64());
        println!("{name:16} {evaluated:9.0} ms {opened:5.0} ms {followed:9.1} ms {recorded:6.1} ms {drawn:5.1} ms");
    }
    Ok(())
}

struct Frame {
    graph: Duration,
    /// The processor's time to record and submit them.
    commands: Duration,
    in_all: Duration,
}

/// The first frame includes opening the project.
fn play(path: &Path) -> Result<Vec<Frame>> {
    let mut renderer = Renderer::new(Gpu::headless()?);
    let target = renderer.target(SIZE);
    let mut evaluator = Evaluator::default();
    let mut models = Models::default();
    let mut shown = None;
    let mut start = Instant::now();
    let document = project::load(path, registry())?;
    let view = document.view.as_ref().context("nothing is viewed")?;
    let lighting = Lighting::of(&document, |_| {})?;
    let mut frames = Vec::new();
    for time in (0..=FRAMES).map(|frame| frame as f64 * 0.4) {
        let progress = Progress::default();
        let mut step = evaluator.begin(&document, registry(), time, &progress).in_sweep(Some(1));
        let Value::Mesh(mesh) = step.output(view)? else { bail!("no mesh") };
        let model = models.of_mesh(mesh);
        let graph = start.elapsed();
        let shot = Shot::new(Camera::facing(model.geometry.bounds, 16.0 / 9.0), time);
        renderer.draw_lit(Some(&model), None, &shot, &lighting, &target)?;
        let commands = start.elapsed() - graph;
        renderer.gpu.device.poll(wgpu::PollType::wait_indefinitely())?;
        frames.push(Frame { graph, commands, in_all: start.elapsed() });
        start = Instant::now();
        // Kept, as the editor keeps the model that it shows.
        shown.replace(model);
    }
    Ok(frames)
}
