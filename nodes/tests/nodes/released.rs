//! A project of each released format, frozen. The fixtures are never edited: a change that breaks one needs a migration.

use std::path::Path;

use kiln_graph::document::{Socket, project};
use kiln_graph::value::Json;
use kiln_nodes::registry;

use crate::rig::Rig;

#[test]
fn format_1_opens_whole_evaluates_and_bakes() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures");
    let mut rig = Rig::new();
    rig.document = project::load(&folder.join("format_1.kiln"), registry()).unwrap();
    let document = rig.document.clone();
    assert!(document.unknown.is_empty());
    for (&id, node) in &document.nodes {
        let declared = registry().get(&node.type_id).unwrap_or_else(|| panic!("{} has gone", node.type_id));
        let input =
            |name: &String| declared.find_input(name).unwrap_or_else(|| panic!("{}.{name} has gone", node.type_id));
        node.values.iter().for_each(|(name, value)| drop(input(name).read(value).unwrap()));
        for (name, wires) in &node.wires {
            assert!(
                wires.iter().all(|wire| document.output_type(wire, registry()).is_some()) && !input(name).id.is_empty()
            );
        }
        if let Some(output) = declared.outputs.first().filter(|_| !declared.part.is_relay() && !node.bypassed) {
            rig.get(crate::rig::Added(id), output.id).unwrap();
        }
    }
    assert_eq!(document.view, Some(Socket::new(kiln_graph::document::NodeId(1), "mesh")));
    let saved: Json = serde_json::from_str(&project::to_json(&document, &folder, registry())).unwrap();
    assert_eq!(saved, serde_json::from_slice::<Json>(&std::fs::read(folder.join("format_1.kiln")).unwrap()).unwrap());
    assert!(rig.bake().unwrap().files.len() > 10);
}
