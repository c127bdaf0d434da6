use glam::{Affine3A, Vec3};
use kiln_graph::eval::Context;
use kiln_graph::node::{Category, Input, NodeType};
use kiln_graph::value::{Type, Value};
use kiln_graph::{Result, fail};

use super::placing::{rotation_from_degrees, transformed};
use crate::effects;

pub fn node() -> NodeType {
    NodeType::new("mesh.transform", "Transform", Category::Mesh, "Scales, turns and then moves a mesh.")
        .input(Input::wire("mesh", "Mesh", Type::Mesh).help("The mesh."))
        .input(Input::vector("move", "Move", [0.0; 3]).unit("m").help("Along X, Y and Z."))
        .input(
            Input::vector("move_by_size", "Move by size", [0.0; 3])
                .unit("×")
                .help("A further move, in multiples of the mesh's own size along each axis. 1 sets it beside itself."),
        )
        .input(Input::vector("rotate", "Rotate", [0.0; 3]).unit("°").help("About X, then Y, then Z."))
        .input(Input::vector("scale", "Scale", [1.0; 3]).help("Along each axis. A negative scale mirrors the mesh."))
        .input(
            Input::number("size", "Uniform scale", 1.0, 1e-6..=1e6)
                .slider(0.01..=4.0)
                .unit("×")
                .help("Scales all axes. 0.01 turns centimetres into metres."),
        )
        .output("mesh", "Mesh", Type::Mesh, "The mesh in its new place.", run)
}

fn run(cx: &mut Context) -> Result<Value> {
    let (scale, rotation) = (cx.vector("scale")? * cx.float("size")?, rotation_from_degrees(cx.vector("rotate")?));
    let (mesh, steps) = (effects::posed(cx, "mesh")?, cx.vector("move_by_size")?);
    let beside = mesh.bounds().map_or(Vec3::ZERO, |[min, max]| (max - min) * scale.abs() * steps);
    let mesh =
        transformed(&mesh, Affine3A::from_scale_rotation_translation(scale, rotation, cx.vector("move")? + beside));
    if !mesh.positions.iter().all(|point| point.abs().max_element() < 1e18) {
        fail!("the scale makes the mesh too large to compute with");
    }
    Ok(mesh.into())
}
