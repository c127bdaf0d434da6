//! The nodes for the simple solids.

use kiln_graph::eval::Context;
use kiln_graph::node::{Category, Input, NodeType};
use kiln_graph::value::Type;
use kiln_graph::{Result, memory};

use crate::geometry::shapes;

fn length(id: &'static str, label: &'static str, default: f64) -> Input {
    Input::number(id, label, default, 1e-4..=1e6).slider(0.05..=10.0).unit("m")
}

fn segments() -> Input {
    Input::whole("segments", "Segments", 32, 3..=4096).slider(3.0..=128.0).help("Faces around it.")
}

pub fn nodes() -> [NodeType; 3] {
    [
        NodeType::new(
            "mesh.box",
            "Box",
            Category::Mesh,
            "A closed box around the origin, with a UV island for each side.",
        )
        .input(Input::vector("size", "Size", [2.0; 3]).unit("m").help("Its size along X, Y and Z."))
        .output("mesh", "Mesh", Type::Mesh, "Six quads.", |cx| Ok(shapes::cuboid(cx.vector("size")?.abs()).into())),
        NodeType::new("mesh.sphere", "Sphere", Category::Mesh, "A closed sphere around the origin.")
            .input(length("radius", "Radius", 1.0).help("From the centre to the surface."))
            .input(segments())
            .input(Input::whole("rings", "Rings", 16, 2..=4096).slider(2.0..=64.0).help("Faces from pole to pole."))
            .output("mesh", "Mesh", Type::Mesh, "Quads, with triangles at the poles.", |cx| {
                let (segments, rings) = grid(cx)?;
                Ok(shapes::sphere(cx.float("radius")?, segments, rings).into())
            }),
        NodeType::new("mesh.cylinder", "Cylinder", Category::Mesh, "A closed cylinder that stands on the ground.")
            .input(length("radius", "Radius", 0.5).help("From the axis to the side."))
            .input(length("height", "Height", 2.0).help("Along Y."))
            .input(segments())
            .input(
                Input::whole("rings", "Rings", 1, 1..=4096)
                    .slider(1.0..=64.0)
                    .help("Faces up its side. It needs several to bend."),
            )
            .output("mesh", "Mesh", Type::Mesh, "Quads, with triangle fans at the ends.", |cx| {
                let (radius, height) = (cx.float("radius")?, cx.float("height")?);
                let (segments, rings) = grid(cx)?;
                Ok(shapes::cylinder(radius, height, segments, rings).into())
            }),
    ]
}

/// The segments and rings, if there is the memory for their faces.
fn grid(cx: &mut Context) -> Result<(usize, usize)> {
    let segments = cx.count("segments")?;
    let rings = cx.count("rings")?;
    memory::check(segments * rings, 200)?;
    Ok((segments, rings))
}
