use kiln_graph::Result;
use kiln_graph::eval::Context;
use kiln_graph::node::{Category, Input, NodeType};
use kiln_graph::text::counted;
use kiln_graph::value::mesh::names;
use kiln_graph::value::{Type, Value};

use crate::geometry::column::on_faces;
use crate::geometry::rebuild::keep_faces;
use crate::inputs::name_input;

pub fn node() -> NodeType {
    NodeType::new(
        "mesh.delete",
        "Delete Faces",
        Category::Attribute,
        "Removes the selected faces, and the points that only they use.",
    )
    .input(Input::wire("mesh", "Mesh", Type::Mesh).help("A mesh from Select."))
    .input(
        name_input("selection", "Selection", names::SELECTION)
            .help("A face counts as selected where this attribute averages over a half."),
    )
    .input(
        Input::wire("field", "Field", Type::Number)
            .optional()
            .field()
            .help("Selects in place of the attribute. To hide faces as a game runs, use Set Surface's Alpha."),
    )
    .input(Input::switch("invert", "Keep selected", false).help("Removes the other faces instead."))
    .output("mesh", "Mesh", Type::Mesh, "What is left.", run)
}

fn run(cx: &mut Context) -> Result<Value> {
    let (mesh, keep_selected) = (cx.mesh("mesh")?, cx.switch("invert")?);
    let selection = match cx.optional_field("field")? {
        Some(field) => crate::layers::evaluated_on_faces(cx, &field, "Field", &mesh)?,
        None => on_faces(&mesh, &cx.text("selection")?)?,
    };
    let kept = keep_faces(&mesh, |face| (selection[face] > 0.5) == keep_selected);
    cx.note(format!("{} left", counted(kept.faces.len(), "face")));
    Ok(kept.into())
}
