use kiln_graph::eval::Context;
use kiln_graph::node::{Category, Input, NodeType};
use kiln_graph::text::counted;
use kiln_graph::value::{Type, Value};
use kiln_graph::{Result, fail};

use crate::choice::choice;
use crate::formats::mesh::{self, Keep, Selection};

choice! {
    enum Lods {
        One("one", "One level"),
        All("all", "All levels"),
    }
}

pub fn node() -> NodeType {
    let help = "Imports an OBJ, glTF, FBX or USD file as one mesh in metres with Y up, and loads it again whenever it changes on disk.";
    NodeType::new("mesh.source", "Mesh Source", Category::Source, help)
        .input(Input::path("file", "File", mesh::EXTENSIONS).help("The mesh file. You can also drop one on the node."))
        .input(
            Input::wire("stand_in", "Stand-in", Type::Mesh)
                .optional()
                .help("The mesh to pass on while no file is chosen."),
        )
        .input(
            Input::choice("hidden", "Hidden objects", Keep::OPTIONS)
                .help("Objects that the file hides, with their children, and USD's guides and proxies."),
        )
        .input(
            Input::choice("hulls", "Collision hulls", Keep::OPTIONS)
                .help("Objects named as Unreal's hulls (UCX_, UBX_, USP_, UCP_) or Godot's (-colonly, -convcolonly)."),
        )
        .input(
            Input::choice("lods", "LODs", Lods::OPTIONS)
                .help("Levels of detail, from a file's LOD groups or from names such as Rock_LOD1."),
        )
        .input(
            Input::whole("lod", "LOD", 0, 0..=15)
                .when("lods", &["one"])
                .help("The level to read, from 0 for the finest. An object with fewer levels gives its coarsest."),
        )
        .output("mesh", "Mesh", Type::Mesh, "All of its objects, each face knowing its own.", run)
}

fn run(cx: &mut Context) -> Result<Value> {
    let Some(path) = cx.path("file")? else {
        let Some(stand_in) = cx.optional_mesh("stand_in")? else { fail!("choose a file, or drop one here") };
        cx.note("No file: using the stand-in".into());
        return Ok(Value::Mesh(stand_in));
    };
    let level = match Lods::read(cx, "lods")? {
        Lods::One => Some(cx.count("lod")?),
        Lods::All => None,
    };
    let selection = Selection { hidden: Keep::read(cx, "hidden")?, hulls: Keep::read(cx, "hulls")?, level };
    let mesh = mesh::load_selection(cx, &path, &selection)?;
    cx.note(counted(mesh.faces.triangle_count(), "triangle"));
    Ok(mesh.into())
}
