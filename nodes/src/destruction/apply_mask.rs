use kiln_graph::Result;
use kiln_graph::eval::Context;
use kiln_graph::node::{Category, Input, NodeType};
use kiln_graph::value::mesh::{Domain, names};
use kiln_graph::value::{Mesh, Type, Value};

use crate::mesh::rebuild::keep_faces;

pub fn node() -> NodeType {
    NodeType::new(
        "destruction.apply_mask",
        "Apply Mask",
        Category::Destruction,
        "Removes the parts whose health is 0 from the mesh itself.",
    )
    .input(Input::wire("mesh", "Mesh", Type::Mesh).help("From Visibility Mask."))
    .output("mesh", "Mesh", Type::Mesh, "What remains. Its parts keep their table entries.", run)
}

fn run(cx: &mut Context) -> Result<Value> {
    let mesh = cx.mesh("mesh")?;
    if mesh.effects.visibility.is_none() {
        cx.warn("the mesh has no mask; put a Visibility Mask before this node".into());
    }
    Ok(without_destroyed(&mesh).into())
}

/// The Rust twin of `visibility.wgsl`.
pub fn without_destroyed(mesh: &Mesh) -> Mesh {
    let (Some(mask), Some(parts)) = (&mesh.effects.visibility, mesh.ids(names::PART, Domain::Face)) else {
        return mesh.clone();
    };
    let mut remaining = keep_faces(mesh, |face| mask.health(parts[face]) > 0.0);
    remaining.effects.visibility = None;
    remaining
}
