use kiln_graph::Result;
use kiln_graph::eval::Context;
use kiln_graph::node::{Category, Input, NodeType};
use kiln_graph::value::{Type, Value};

const SLOTS: [(&str, &str); 6] =
    [("mesh1", "1"), ("mesh2", "2"), ("mesh3", "3"), ("mesh4", "4"), ("mesh5", "5"), ("mesh6", "6")];

pub fn node() -> NodeType {
    let node = NodeType::new(
        "mesh.switch",
        "Switch Mesh",
        Category::Mesh,
        "Passes on one of several meshes. The others are not evaluated.",
    );
    let slot = |(id, label)| Input::wire(id, label, Type::Mesh).optional().help("A mesh to choose.");
    (SLOTS.into_iter().map(slot).fold(node, NodeType::input))
        .input(
            Input::whole("show", "Show", 1, 1..=6).help("Which mesh to pass on. The viewport has a button for each."),
        )
        .input(Input::text("names", "Names", "").help("What to call those buttons, with commas between."))
        .output("mesh", "Mesh", Type::Mesh, "The chosen mesh.", run)
}

fn run(cx: &mut Context) -> Result<Value> {
    let (id, label) = SLOTS[cx.count("show")? - 1];
    cx.values(id)?.pop().ok_or_else(|| format!("wire a mesh into {label}").into())
}
