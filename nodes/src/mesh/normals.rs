use kiln_graph::Result;
use kiln_graph::eval::Context;
use kiln_graph::node::{Category, Input, NodeType};
use kiln_graph::value::mesh::names;
use kiln_graph::value::{Mesh, Type, Value};

use crate::geometry::rebuild::{coincident_points, flipped, weld_tolerance};
use crate::layers;

pub fn node() -> NodeType {
    NodeType::new(
        "mesh.normals",
        "Normals",
        Category::Mesh,
        "Shades a mesh smooth or flat by computing its normals afresh, and can flip its faces.",
    )
    .input(Input::wire("mesh", "Mesh", Type::Mesh).help("The mesh."))
    .input(
        Input::number("angle", "Smooth up to", 50.0, 0.0..=180.0)
            .unit("°")
            .help("Faces that meet at more than this keep a hard edge. 0 is flat, and 180 all smooth."),
    )
    .input(
        Input::switch("weld", "Across seams", true)
            .help("Smooths across points that only share their place, as those of a glTF file do at UV seams."),
    )
    .input(Input::switch("flip", "Flip", false).help("Turns the faces over."))
    .output("mesh", "Mesh", Type::Mesh, "The mesh with new normals, and without tangents.", run)
}

fn run(cx: &mut Context) -> Result<Value> {
    let mesh = layers::settled(layers::input(cx, "mesh")?);
    let mut mesh = if cx.switch("flip")? { flipped(&mesh) } else { Mesh::clone(&mesh) };
    let mut shape = mesh.clone();
    if cx.switch("weld")? {
        let twins = coincident_points(&mesh.positions, weld_tolerance(&mesh));
        shape.faces = mesh.faces.with_corners(mesh.faces.corners.iter().map(|&point| twins[point as usize]).collect());
    }
    mesh.set(names::NORMAL, shape.normals_by_angle(cx.float("angle")?));
    mesh.attributes.remove(names::TANGENT);
    Ok(mesh.into())
}
