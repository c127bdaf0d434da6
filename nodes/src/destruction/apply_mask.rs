use kiln_graph::Result;
use kiln_graph::eval::Context;
use kiln_graph::node::{Category, Input, NodeType};
use kiln_graph::value::{Type, Value};

use super::effect::VisibilityEffect;
use crate::layers;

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
    let mesh = layers::input(cx, "mesh")?;
    if mesh.effect::<VisibilityEffect>().is_none() {
        cx.warn("the mesh has no mask; put a Visibility Mask before this node".into());
    }
    Ok(super::remaining(cx, &mesh).into())
}
