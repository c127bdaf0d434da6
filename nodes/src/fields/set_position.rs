use kiln_graph::Result;
use kiln_graph::eval::Context;
use kiln_graph::node::{Category, Input, NodeType};
use kiln_graph::value::field::WorldFrame;
use kiln_graph::value::layer::{Fields, Motion};
use kiln_graph::value::{Type, Value};

use super::world::Space;
use crate::layers;

/// Normals follow by the offset's change over this share of the mesh's size.
const STEP: f32 = 2e-3;
/// The step is no less than this share of the furthest coordinate, which floats can still tell apart.
const MIN_STEP: f32 = 1e-4;

pub fn node() -> NodeType {
    let help = "Moves each vertex by a field, in the viewport and in the game. Its normals follow.";
    NodeType::new("field.set_position", "Set Position", Category::Field, help)
        .input(Input::wire("mesh", "Mesh", Type::Mesh).help("The mesh. It needs enough points to show the motion."))
        .input(Input::vector("offset", "Offset", [0.0; 3]).unit("m").field().help("How far each vertex moves."))
        .input(
            Input::number("selection", "Selection", 1.0, 0.0..=1.0).field().help("How much of the offset each takes."),
        )
        .input(
            Input::choice("space", "Space", Space::OPTIONS)
                .help("An offset in the world goes the same way, and as far, on every copy."),
        )
        .output(
            "mesh",
            "Mesh",
            Type::Mesh,
            "The mesh, moving on the GPU. Export Mesh writes it as it is at that time.",
            run,
        )
}

fn run(cx: &mut Context) -> Result<Value> {
    let mut mesh = layers::input(cx, "mesh")?;
    let mut offset = layers::vertex_field(cx, "offset")?;
    if cx.is_set("selection")? {
        offset = offset * layers::vertex_field(cx, "selection")?;
    }
    if Space::read(cx, "space")? == Space::World {
        offset = WorldFrame::of_layer().own_offset(&offset);
    }
    // A few points tell the size well enough, and spare a large mesh a pass.
    let sample = Vec::from_iter(mesh.positions.iter().step_by(mesh.positions.len() / 4096 + 1).copied());
    let [min, max] =
        [glam::Vec3::min, glam::Vec3::max].map(|pick| sample.iter().copied().reduce(pick).unwrap_or_default());
    let step = (STEP * min.distance(max)).max(MIN_STEP * min.abs().max(max.abs()).max_element());
    let fields = Fields { motion: Motion::Stretch { offset, step }, ..Fields::default() };
    layers::add_to_companions(&mut mesh, "Set Position", &fields, |_| true)?;
    layers::add_fields(&mut mesh, "Set Position", fields, None)?;
    Ok(mesh.into())
}
