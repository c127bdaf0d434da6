use kiln_graph::bake::FileList;
use kiln_graph::eval::Context;
use kiln_graph::node::{Category, Input, NodeType};
use kiln_graph::value::Type;
use kiln_graph::{Error, Result};

pub fn node() -> NodeType {
    NodeType::new("export.data", "Export Data", Category::Export, "Writes a table or a list as JSON.")
        .input(Input::wire("data", "Data", Type::Data).help("The data."))
        .input(Input::text("file", "File", "data.json").help("Its name in the export folder."))
        .exports(export)
}

fn export(cx: &mut Context, files: &mut FileList) -> Result<()> {
    let name = cx.text("file")?;
    cx.note(name.clone());
    files.add(&name, || {
        let data = cx.data("data")?;
        Ok(move || Ok((serde_json::to_string_pretty(&*data).map_err(Error::from_cause)? + "\n").into_bytes()))
    })
}
