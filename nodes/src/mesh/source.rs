use kiln_graph::eval::Context;
use kiln_graph::node::{Category, Input, NodeType};
use kiln_graph::text::counted;
use kiln_graph::value::{Type, Value};
use kiln_graph::{Result, fail};

use crate::formats::mesh;

pub fn node() -> NodeType {
    let help = "Imports an OBJ, glTF, FBX or USD file as one mesh in metres with Y up, and loads it again whenever it changes on disk.";
    NodeType::new("mesh.source", "Mesh Source", Category::Source, help)
        .input(Input::path("file", "File", mesh::EXTENSIONS).help("The mesh file. You can also drop one on the node."))
        .input(
            Input::wire("stand_in", "Stand-in", Type::Mesh)
                .optional()
                .help("The mesh to pass on while no file is chosen."),
        )
        .output("mesh", "Mesh", Type::Mesh, "All of its objects, each face knowing its own.", run)
}

fn run(cx: &mut Context) -> Result<Value> {
    let Some(path) = cx.path("file")? else {
        let Some(stand_in) = cx.optional_mesh("stand_in")? else { fail!("choose a file, or drop one here") };
        cx.note("No file: using the stand-in".into());
        return Ok(Value::Mesh(stand_in));
    };
    let mesh = mesh::load(cx, &path)?;
    cx.note(counted(mesh.faces.triangle_count(), "triangle"));
    Ok(mesh.into())
}
