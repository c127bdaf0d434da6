//! The node reference is made from the declarations. `UPDATE_DOCS=1` rewrites it.

use std::collections::BTreeSet;

use kiln_graph::node::Input;
use kiln_nodes::registry;

fn takes(input: &Input) -> String {
    let marks =
        [(input.optional, ", optional"), (input.many, ", any number of wires"), (input.fixed, ", not animated")];
    marks.iter().filter(|(is_set, _)| *is_set).fold(input.accepts(), |text, (_, mark)| text + mark)
}

fn reference() -> String {
    let mut text =
        "# Nodes\n\nThis page is generated from the nodes' declarations. Ids are what project files use.\n".to_owned();
    let mut category = None;
    for node in registry().iter().filter(|node| !node.part.is_relay()) {
        if category.replace(node.category) != Some(node.category) {
            text += &format!("\n## {}\n", node.category.name());
        }
        text += &format!("\n### {}\n\n`{}`. {}\n", node.label, node.id, node.help);
        if !node.inputs.is_empty() {
            text += "\n| Socket | Id | Type | Default | Meaning |\n|---|---|---|---|---|\n";
        }
        for input in &node.inputs {
            let default =
                if input.has_value() && input.default != "" { format!("`{}`", input.default) } else { String::new() };
            text += &format!("| {} | `{}` | {} | {default} | {} |\n", input.label, input.id, takes(input), input.help);
        }
        for output in &node.outputs {
            text += &format!("| → {} | `{}` | {} | | {} |\n", output.label, output.id, output.ty.name(), output.help);
        }
    }
    text
}

#[test]
fn the_node_reference_is_current() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/nodes.md");
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(path, reference()).unwrap();
    }
    assert!(std::fs::read_to_string(path).unwrap().lines().eq(reference().lines()), "run the tests with UPDATE_DOCS=1");
}

#[test]
fn every_socket_has_help_a_unique_id_and_a_valid_default() {
    assert_eq!(registry().iter().map(|node| node.id).collect::<BTreeSet<_>>().len(), registry().iter().count());
    for node in registry().iter() {
        let helps = node.inputs.iter().map(|input| input.help).chain(node.outputs.iter().map(|output| output.help));
        assert!(helps.chain([node.help]).all(|help| help.ends_with('.')), "{}", node.id);
        assert_eq!(
            node.inputs.iter().map(|input| input.id).collect::<BTreeSet<_>>().len(),
            node.inputs.len(),
            "{}",
            node.id
        );
        for (choice, options) in node.inputs.iter().filter_map(|input| input.condition) {
            assert!(options.iter().all(|option| node.find_input(choice).unwrap().parse(option).is_ok()), "{}", node.id);
        }
        assert!(
            node.inputs.iter().all(|input| !input.has_value() || input.read(&input.default).is_ok()),
            "{}",
            node.id
        );
    }
}
