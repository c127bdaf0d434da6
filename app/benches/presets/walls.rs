//! Bonds, damage and collapse, on walls of bricks.

use std::fmt::Write;
use std::path::Path;

use anyhow::Result;
use glam::{Vec3, vec3};
use kiln_graph::document::{Edit, NodeId, Socket};
use kiln_graph::eval::Evaluator;
use kiln_graph::text::grouped;
use kiln_nodes::random::Random;
use kiln_nodes::registry;
use serde_json::{Value, json};

use crate::{RUNS, output, row, timed};

const COURSES: usize = 25;
const BRICK: Vec3 = vec3(1.0, 0.5, 1.0);

fn wall(bricks: usize) -> String {
    const SIDES: [[usize; 4]; 6] = [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]];
    let mut text = String::new();
    for brick in 0..bricks {
        let course = brick % COURSES;
        let low = vec3((brick / COURSES) as f32 + 0.5 * (course % 2) as f32, course as f32, 0.0);
        writeln!(text, "o brick{brick}").ok();
        for corner in 0..8 {
            let at = BRICK * (low + Vec3::from([1, 2, 4].map(|bit| f32::from(corner & bit != 0))));
            writeln!(text, "v {} {} {}", at.x, at.y, at.z).ok();
        }
        for [a, b, c, d] in SIDES.map(|side| side.map(|corner| 8 * brick + corner + 1)) {
            writeln!(text, "f {a} {b} {c} {d}").ok();
        }
    }
    text
}

/// Times a node on a merged wall. In each run, `input` has the value that `value` gives.
fn on_wall(
    folder: &Path,
    bricks: usize,
    node: (&str, Value),
    input: &str,
    value: impl Fn(usize) -> Value,
) -> Result<Vec<f64>> {
    let file = folder.join("wall.obj");
    std::fs::write(&file, wall(bricks))?;
    let mut document = row(&[("mesh.source", json!({"file": file})), ("destruction.assign_parts", json!({})), node])?;
    let mut evaluator = Evaluator::default();
    output(&mut evaluator, &document, NodeId(1), "mesh")?;
    let mut values = Vec::from_iter((0..RUNS).map(value));
    timed(RUNS, |run| {
        document.apply(Edit::Set(Socket::new(NodeId(2), input), values[run].take()), registry())?;
        output(&mut evaluator, &document, NodeId(2), "mesh").map(drop)
    })
}

pub fn bonds(folder: &Path, scale: usize) -> Result<(String, Vec<f64>)> {
    let bricks = 5000 * scale;
    let times = on_wall(folder, bricks, ("destruction.support", json!({})), "depth", |run| json!(1e-4 * run as f64))?;
    Ok((format!("the bonds of {} bricks", grouped(bricks)), times))
}

pub fn mask(folder: &Path, scale: usize) -> Result<(String, Vec<f64>)> {
    let bricks = 5000 * scale;
    let size = BRICK * vec3((bricks / COURSES) as f32, COURSES as f32, 1.0);
    let events = |run: usize| {
        let mut random = Random::new(run as u64);
        let event = |_| {
            let point = size * random.in_cube().abs();
            json!({"time": 10.0 * random.unit(), "point": point.to_array(), "radius": 1.5, "amount": 0.5})
        };
        (0..bricks / 10).map(event).collect()
    };
    let times = on_wall(folder, bricks, ("destruction.visibility_mask", json!({})), "damage", events)?;
    Ok((format!("{} parts with {} events", grouped(bricks), grouped(bricks / 10)), times))
}

/// With no strength, each brick is a body of its own from the start.
pub fn collapse(folder: &Path, scale: usize) -> Result<(String, Vec<f64>)> {
    let bricks = 1000 * scale;
    let node = ("destruction.collapse", json!({"let_go": 0, "drop": 2, "strength": 0, "settle": 5}));
    let times = on_wall(folder, bricks, node, "seed", |run| json!(run))?;
    Ok((format!("{} loose bricks for five seconds", grouped(bricks)), times))
}
