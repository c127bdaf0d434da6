mod attributes;
mod reduce;
mod regions;
mod simplifier;

use kiln_graph::eval::Context;
use kiln_graph::node::{Category, Input, NodeType};
use kiln_graph::text::{counted, grouped};
use kiln_graph::value::{Type, Value};
use kiln_graph::{Result, memory};
use meshopt::SimplifyOptions;

use crate::layers;
use reduce::{Goal, simplify};

pub fn node() -> NodeType {
    let help = "Reduces the triangles of each part on its own, with meshoptimizer. It follows colours, UVs and other attributes. No part disappears, and no gap opens where two meet.";
    NodeType::new("mesh.simplify", "Simplify", Category::Mesh, help)
        .input(Input::wire("mesh", "Mesh", Type::Mesh).help("The mesh. Without parts, each object is one."))
        .input(Input::switch("enabled", "Enabled", true).help("Off passes the mesh through unchanged."))
        .input(Input::number("ratio", "Keep", 0.5, 0.0..=1.0).help("The share of the triangles to aim for."))
        .input(
            Input::number("error", "Largest error", 1.0, 0.0..=100.0)
                .slider(0.0..=5.0)
                .unit("%")
                .help("It stops early rather than stray further than this share of the whole mesh's size."),
        )
        .input(
            Input::switch("lock_borders", "Lock borders", false)
                .help("Keeps all open edges in place, so that other meshes which meet there leave no gap."),
        )
        .output("mesh", "Mesh", Type::Mesh, "The simpler mesh, as triangles.", run)
}

fn run(cx: &mut Context) -> Result<Value> {
    if !cx.switch("enabled")? {
        cx.note("Off".into());
        return cx.value("mesh");
    }
    let mesh = layers::settled(layers::input(cx, "mesh")?).with_normals();
    layers::check_solid(&mesh)?;
    if mesh.layers.iter().any(layers::has_offset) {
        cx.warn("Set Position is left with fewer points to move, as Simplify sees the mesh at rest".into());
    }
    let size = mesh.bounds().map_or(0.0, |[min, max]| min.distance(max));
    let ratio = cx.float("ratio")?;
    let error = size * cx.float("error")? / 100.0;
    let borders = if cx.switch("lock_borders")? { SimplifyOptions::LockBorder } else { SimplifyOptions::None };
    memory::check(mesh.faces.corners.len(), 240)?;
    let goal = Goal { ratio, error, borders };
    let simpler = simplify(&mesh, goal, cx.progress())?;

    let before = mesh.faces.triangle_count();
    let after = simpler.faces.len();
    cx.note(format!("{} to {}", grouped(before), counted(after, "triangle")));
    if goal.is_missed(before, after) {
        cx.warn(format!(
            "{} are left, not the {} aimed for; raise Largest error, though seams and the edges where parts meet always stay",
            counted(after, "triangle"),
            grouped(goal.count(before))
        ));
    }
    Ok(simpler.into())
}
