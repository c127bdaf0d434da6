use glam::{Affine3A, Vec3};
use kiln_graph::eval::Context;
use kiln_graph::node::{Category, Handle, Input, NodeType};
use kiln_graph::value::{Type, Value};
use kiln_graph::{Result, fail};

use crate::choice::choice;
use crate::geometry::packed::Packed;
use crate::geometry::placing::rotation_from_degrees;
use crate::layers;

choice! {
    enum Pivot {
        Origin("origin", "The origin"),
        Centre("centre", "Its centre"),
    }
}

pub fn node() -> NodeType {
    NodeType::new("mesh.transform", "Transform", Category::Mesh, "Scales, turns and then moves a mesh.")
        .input(Input::wire("mesh", "Mesh", Type::Mesh).help("The mesh."))
        .input(Input::vector("move", "Move", [0.0; 3]).unit("m").handle(Handle::Point).help("Along X, Y and Z."))
        .input(
            Input::vector("move_by_size", "Move by size", [0.0; 3])
                .unit("×")
                .help("A further move, in multiples of the mesh's own size along each axis. 1 sets it beside itself."),
        )
        .input(
            Input::vector("rotate", "Rotate", [0.0; 3])
                .unit("°")
                .handle(Handle::Rotation("move"))
                .help("About X, then Y, then Z."),
        )
        .input(
            Input::vector("scale", "Scale", [1.0; 3])
                .handle(Handle::Scale("move"))
                .help("Along each axis. A negative scale mirrors the mesh."),
        )
        .input(
            Input::number("size", "Uniform scale", 1.0, 1e-6..=1e6)
                .slider(0.01..=4.0)
                .unit("×")
                .help("Scales all axes. 0.01 turns centimetres into metres."),
        )
        .input(Input::choice("about", "About", Pivot::OPTIONS).help("The point that it is scaled and turned about."))
        .output("mesh", "Mesh", Type::Mesh, "The mesh in its new place.", run)
}

fn run(cx: &mut Context) -> Result<Value> {
    let scale = cx.vector("scale")? * cx.float("size")?;
    let rotation = rotation_from_degrees(cx.vector("rotate")?);
    let mesh = layers::input(cx, "mesh")?;
    if let Some(warning) = Packed::of(&mesh).stale_textures() {
        cx.warn(warning);
    }
    let steps = cx.vector("move_by_size")?;
    let [min, max] = layers::settled_bounds(&mesh).unwrap_or_default();
    let pivot = match Pivot::read(cx, "about")? {
        Pivot::Origin => Vec3::ZERO,
        Pivot::Centre => min.midpoint(max),
    };
    let shift = cx.vector("move")? + (max - min) * scale.abs() * steps + (pivot - rotation * (scale * pivot));
    let mesh = layers::placed(&mesh, Affine3A::from_scale_rotation_translation(scale, rotation, shift));
    if !mesh.positions.iter().all(|point| point.abs().max_element() < 1e18) {
        fail!("the scale makes the mesh too large to compute with");
    }
    Ok(mesh.into())
}
