//! Times the presets on large inputs. Each case runs in a process of its own, so that its peak memory is its own.

use std::f32::consts::TAU;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result, bail, ensure};
use kiln::render::Models;
use kiln_graph::bake::{Options, bake};
use kiln_graph::document::{Document, Edit, Node, NodeId, Socket, project};
use kiln_graph::eval::{Evaluator, Progress};
use kiln_graph::value::Value;
use kiln_nodes::registry;
use serde_json::json;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const RUNS: usize = 5;

/// Gives what it measured, and each run's milliseconds.
type Case = fn(&Path) -> Result<(String, Vec<f64>)>;

const CASES: [(&str, Case); 5] =
    [("merge", merge), ("extract", extract), ("subdivide", subdivide), ("bake", bake_maps), ("crease", drag_crease)];

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).filter(|argument| argument != "--bench").collect();
    if let [name, folder] = &arguments[..] {
        let (_, case) = CASES.iter().find(|(own, _)| own == name).context("no such case")?;
        let (what, mut times) = case(Path::new(folder))?;
        times.sort_by(f64::total_cmp);
        println!("{name:10} {:8.1} ms {:>8}   {what}", times[times.len() / 2], peak_memory().unwrap_or_default());
        return Ok(());
    }
    let folder = tempfile::tempdir()?;
    std::fs::write(folder.path().join("parts.obj"), tori(1000, 25, 20))?;
    std::fs::write(folder.path().join("cage.obj"), tori(1, 80, 50))?;
    for (name, _) in CASES.iter().filter(|(name, _)| arguments.first().is_none_or(|wanted| wanted == name)) {
        ensure!(
            Command::new(std::env::current_exe()?).arg(name).arg(folder.path()).status()?.success(),
            "{name} failed"
        );
    }
    Ok(())
}

fn peak_memory() -> Option<String> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let kilobytes: u64 = status.split("VmHWM:").nth(1)?.split_whitespace().next()?.parse().ok()?;
    Some(format!("{} MB", kilobytes * 1024 / 1_000_000))
}

/// An OBJ of tori in a row, each an object of quads with UVs.
fn tori(count: usize, around: usize, across: usize) -> String {
    let mut text = String::new();
    let cells = |extra: usize| (0..around + extra).flat_map(move |i| (0..across + extra).map(move |j| (i, j)));
    for (i, j) in cells(1) {
        writeln!(text, "vt {} {}", i as f32 / around as f32, j as f32 / across as f32).ok();
    }
    for torus in 0..count {
        writeln!(text, "o torus{torus}").ok();
        for (i, j) in cells(0) {
            let (a, b) = (TAU * i as f32 / around as f32, TAU * j as f32 / across as f32);
            let reach = 1.0 + 0.4 * b.cos();
            writeln!(text, "v {} {} {}", reach * a.sin() + 3.0 * torus as f32, 0.4 * b.sin(), reach * a.cos()).ok();
        }
        for (i, j) in cells(0) {
            let corner = |(i, j): (usize, usize)| {
                format!("{}/{}", (torus * around + i % around) * across + j % across + 1, i * (across + 1) + j + 1)
            };
            writeln!(text, "f {}", [(i, j), (i + 1, j), (i + 1, j + 1), (i, j + 1)].map(corner).join(" ")).ok();
        }
    }
    text
}

fn timed(runs: usize, mut work: impl FnMut(usize) -> Result<()>) -> Result<Vec<f64>> {
    let once = |run| {
        let start = Instant::now();
        work(run).map(|()| 1e3 * start.elapsed().as_secs_f64())
    };
    (0..runs).map(once).collect()
}

/// Bakes a preset from an empty cache into an empty folder.
fn bakes(preset: &str, mesh: &Path, settings: &[(&str, &str)], options: &Options) -> Result<Vec<f64>> {
    let path = PathBuf::from(format!("{}/../projects/{preset}.kiln", env!("CARGO_MANIFEST_DIR")));
    let mut document = project::load(&path, registry())?;
    for (name, value) in settings.iter().chain(&[("mesh", &*mesh.to_string_lossy())]) {
        document.override_parameter(name, value, registry())?;
    }
    timed(RUNS, |_| {
        let out = tempfile::tempdir()?;
        bake(&mut Evaluator::default(), &document, registry(), out.path(), options, &Progress::default())?;
        Ok(())
    })
}

fn only(file: &str, dry_run: bool) -> Options {
    Options { time: 0.0, only: Some(file.into()), dry_run }
}

fn merge(folder: &Path) -> Result<(String, Vec<f64>)> {
    let times = bakes("destruction", &folder.join("parts.obj"), &[], &Options::default())?;
    Ok(("1,000,000 triangles in 1,000 parts: import, merge and write every file".into(), times))
}

fn subdivide(folder: &Path) -> Result<(String, Vec<f64>)> {
    let times = bakes("subdivision", &folder.join("cage.obj"), &[("level", "5")], &only("smooth.obj", true))?;
    Ok(("4,000 faces to 4,096,000, not written".into(), times))
}

fn bake_maps(folder: &Path) -> Result<(String, Vec<f64>)> {
    let settings = [("level", "5"), ("resolution", "4096")];
    let times = bakes("subdivision", &folder.join("cage.obj"), &settings, &Options::default())?;
    Ok(("4,096,000 faces: write every map at 4096² and both meshes".into(), times))
}

/// Nodes numbered from 0, each taking the mesh of the one before.
fn row(nodes: &[(&str, serde_json::Value)]) -> Result<Document> {
    let mut document = Document::default();
    for (number, (type_id, inputs)) in (0..).zip(nodes) {
        let id = NodeId(number);
        document.apply(Edit::Add(id, Node::new(type_id, [0, 0])), registry())?;
        if number > 0 {
            let (from, to) = (Socket::new(NodeId(number - 1), "mesh"), Socket::new(id, "mesh"));
            document.apply(Edit::Connect { from, to }, registry())?;
        }
        for (name, value) in inputs.as_object().into_iter().flatten() {
            document.apply(Edit::Set(Socket::new(id, name), value.clone()), registry())?;
        }
    }
    Ok(document)
}

fn output(evaluator: &mut Evaluator, document: &Document, node: NodeId, name: &str) -> Result<Value> {
    Ok(evaluator.begin(document, registry(), 0.0, &Progress::default()).output(&Socket::new(node, name))?)
}

fn extract(_: &Path) -> Result<(String, Vec<f64>)> {
    let mut document = row(&[("tree.grow", json!({"limbs": 30})), ("tree.extract", json!({}))])?;
    let mut evaluator = Evaluator::default();
    let Value::Mesh(tree) = output(&mut evaluator, &document, NodeId(0), "mesh")? else { bail!("no tree") };
    let times = timed(RUNS, |run| {
        document.apply(Edit::Set(Socket::new(NodeId(1), "detail"), json!(1.0 + run as f64 * 1e-4)), registry())?;
        output(&mut evaluator, &document, NodeId(1), "mesh").map(drop)
    })?;
    Ok((format!("the hierarchy of a tree of {} triangles", tree.triangle_points(&tree.triangles()).len()), times))
}

fn drag_crease(folder: &Path) -> Result<(String, Vec<f64>)> {
    let source = ("mesh.source", json!({"file": folder.join("cage.obj")}));
    let mut document = row(&[source, ("subdivision.crease", json!({})), ("subdivision.subdivide", json!({}))])?;
    let (mut evaluator, mut models, mut shown) = (Evaluator::default(), Models::default(), None);
    let times = timed(41, |run| {
        let picks = json!([{"sharpness": 0.1 * run as f64, "middle": [0.055, 0.0, 1.398], "loop": true}]);
        document.apply(Edit::Set(Socket::new(NodeId(1), "picks"), picks), registry())?;
        let Value::Mesh(mesh) = output(&mut evaluator, &document, NodeId(2), "patches")? else { bail!("no mesh") };
        shown = Some(models.of_mesh(mesh));
        Ok(())
    })?;
    Ok(("a step of a drag on a 4,000-face cage, up to level 3 vertices that are ready to upload".into(), times))
}
