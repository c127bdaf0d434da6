//! `kiln nodes` and `kiln parameters`.

use std::path::Path;

use anyhow::{Result, bail};
use kiln_graph::document::project;
use kiln_graph::error::suggestion;
use kiln_graph::node::{Input, Kind, NodeType};
use kiln_graph::value::Json;
use kiln_nodes::registry;
use serde_json::json;

use super::print;

fn describe_input(id: &str, input: &Input, value: &Json) -> Json {
    let mut facts = json!({"id": id, "label": input.label, "type": input.ty().name(), "help": input.help});
    match &input.kind {
        Kind::Number(range) => {
            (facts["min"], facts["max"], facts["whole"]) =
                (json!(range.hard.start()), json!(range.hard.end()), json!(range.whole))
        }
        Kind::Choice(options) => facts["choices"] = options.iter().map(|(id, _)| *id).collect(),
        Kind::Path(extensions) => (facts["type"], facts["extensions"]) = (json!("file"), json!(extensions)),
        _ => {}
    }
    if input.has_value() {
        facts["value"] = value.clone();
    }
    facts
}

fn print_input(id: &str, input: &Input, value: &Json) {
    let shown = match value {
        Json::Array(items) if items.iter().all(Json::is_number) && !items.is_empty() => {
            value.to_string().trim_matches(['[', ']']).to_owned()
        }
        Json::String(text) => text.clone(),
        _ if value.to_string().len() > 60 => "…".to_owned(),
        _ => value.to_string(),
    };
    let value = if input.has_value() { format!("={shown}") } else { String::new() };
    print(format_args!("{id}{value}\n    {} ({})", input.help, input.accepts().replace('`', "")));
}

pub fn parameters(path: &Path, as_json: bool) -> Result<()> {
    let document = project::load(path, registry())?;
    let used = document.parameters.iter().filter_map(|parameter| {
        let input = document.parameter_users(&parameter.name).find_map(|user| document.editable(&user, registry()))?;
        Some((&*parameter.name, input, &parameter.value))
    });
    match as_json {
        true => print(used.map(|(name, input, value)| describe_input(name, input, value)).collect::<Json>()),
        false if document.parameters.is_empty() => print(format_args!("{} exposes no parameter", path.display())),
        false => used.for_each(|(name, input, value)| print_input(name, input, value)),
    }
    Ok(())
}

fn describe_node(node: &NodeType) -> Json {
    let inputs: Json = node.inputs.iter().map(|input| describe_input(input.id, input, &input.default)).collect();
    let outputs: Json = node
        .outputs
        .iter()
        .map(|output| json!({"id": output.id, "label": output.label, "type": output.ty.name(), "help": output.help}))
        .collect();
    json!({"id": node.id, "label": node.label, "category": node.category.name(), "help": node.help, "inputs": inputs, "outputs": outputs})
}

pub fn nodes(filter: &str, as_json: bool) -> Result<()> {
    let mentions = |node: &&NodeType| {
        format!("{} {} {}", node.id, node.label, node.help).to_lowercase().contains(&filter.to_lowercase())
    };
    let listed = || registry().iter().filter(|node| !node.part.is_relay());
    let found: Vec<&NodeType> =
        registry().get(filter).map_or_else(|| listed().filter(mentions).collect(), |node| vec![node]);
    match found[..] {
        [] => bail!("no node matches \"{filter}\"; {}", suggestion(filter, listed().map(|node| node.id))),
        _ if as_json => print(found.into_iter().map(describe_node).collect::<Json>()),
        [node] => {
            print(format_args!("{} ({})\n{}\n", node.label, node.id, node.help));
            node.inputs.iter().for_each(|input| print_input(input.id, input, &input.default));
            node.outputs
                .iter()
                .for_each(|output| print(format_args!("→ {}\n    {} ({})", output.id, output.help, output.ty.name())));
        }
        _ => found
            .iter()
            .for_each(|node| print(format_args!("{:<29}{:<25}{}", node.id, node.label, node.category.name()))),
    }
    Ok(())
}
