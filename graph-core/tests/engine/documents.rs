use std::path::Path;

use kiln_graph::document::{Edit, History, NodeId, Socket, project};
use serde_json::{Value, json};

use crate::toys::{Graph, apply, number, out, registry};

#[test]
fn a_wire_of_the_wrong_type_or_in_a_loop_is_refused_and_changes_nothing() {
    let mut graph = Graph::default();
    let (image, first) = (graph.add("image", &[]), graph.constant(1.0));
    let second = graph.add("add", &[first]);
    let before = graph.document.clone();
    for (from, reason) in [
        (image, "a takes number, but out gives image"),
        (second, "that wire would make a loop"),
        (first, "that wire would make a loop"),
    ] {
        assert_eq!(graph.apply(Edit::Connect { from: out(from), to: Socket::new(first, "a") }), Err(reason.into()));
    }
    assert_eq!(graph.document, before);
}

#[test]
fn edits_before_a_step_is_closed_are_undone_together() {
    let mut graph = Graph::default();
    let id = graph.constant(1.0);
    let mut history = History::new(graph.document.clone());
    (1..5).for_each(|x| apply(&mut history, "Move", vec![Edit::Move(vec![(id, [x, 0])])]).unwrap());
    assert!(history.undo());
    assert_eq!(**history.document(), graph.document);
    assert!(!history.undo());
}

#[test]
fn a_duplicate_keeps_its_wires_and_leaves_the_parameter_behind() {
    let mut graph = Graph::default();
    let outside = graph.constant(5.0);
    let first = graph.add("add", &[outside]);
    let second = graph.add("add", &[first]);
    graph.apply(Edit::Expose(Socket::new(first, "b"), "extra".into())).unwrap();
    graph.set(first, "b", 2.0);
    let (edit, copies) = graph.document.duplicate(&[first, second].into(), [1, 1]);
    graph.apply(edit).unwrap();
    graph.document.override_parameter("extra", "100", registry()).unwrap();
    assert_eq!(graph.run(*copies.last().unwrap(), 0.0), number(7.0, 3));
    assert_eq!(graph.run(second, 0.0), number(105.0, 2));
}

#[test]
fn a_moved_project_folder_still_finds_its_sources() {
    let root = tempfile::tempdir().unwrap();
    let (old, new) = (root.path().join("old"), root.path().join("été 火"));
    std::fs::create_dir_all(old.join("art")).unwrap();
    std::fs::write(old.join("art/a.txt"), "four").unwrap();
    let mut graph = Graph::default();
    let length = graph.add("length", &[]);
    graph.set(length, "file", old.join("art/a.txt").to_str().unwrap());
    project::save(&graph.document, &old.join("p.kiln"), registry()).unwrap();
    assert!(std::fs::read_to_string(old.join("p.kiln")).unwrap().contains(r#""file": "art/a.txt""#));
    assert_eq!(std::fs::read_dir(&old).unwrap().count(), 2, "no draft is left");

    std::fs::rename(&old, &new).unwrap();
    graph.document = project::load(&new.join("p.kiln"), registry()).unwrap();
    assert_eq!(graph.run(length, 0.0), number(4.0, 1));
}

#[test]
fn unknown_nodes_and_fields_survive_a_load_and_a_save() {
    let saved = json!({
        "kiln": 1, "timeline": {"seconds": 5.0, "frames_per_second": 30.0, "loop": false}, "parameters": [],
        "nodes": [
            {"id": 1, "type": "time", "position": [0, 0], "bypassed": true},
            {"id": 2, "type": "future", "position": [1, 2], "values": {"x": [1, {"y": 2}]}, "wires": {"z": ["1.out"]}, "tint": "red"},
        ],
        "author": "someone",
    });
    let document = project::from_json(&saved.to_string(), Path::new("/"), registry()).unwrap();
    assert_eq!(serde_json::from_str::<Value>(&project::to_json(&document, Path::new("/"), registry())).unwrap(), saved);
    let error = Graph { document, ..Graph::default() }.run(NodeId(2), 0.0).0.unwrap_err();
    assert!(error.to_string().contains("no node of type \"future\""));
}

#[test]
fn a_project_reads_the_same_as_editors_save_it() {
    let folder = tempfile::tempdir().unwrap();
    let text =
        r#"{"kiln": 1, "nodes": [{"id": 1, "type": "length", "label": "Été", "values": {"file": "art\\a.txt"}}]}"#;
    let utf16 =
        |mark: &[u8]| mark.iter().copied().chain(text.encode_utf16().flat_map(u16::to_le_bytes)).collect::<Vec<_>>();
    let latin = text.chars().map(|c| c as u8).collect();
    for bytes in
        [format!("\u{feff}{}\r\n", text.replace(", ", ",\r\n")).into_bytes(), utf16(&[0xFF, 0xFE]), utf16(&[]), latin]
    {
        std::fs::write(folder.path().join("p.kiln"), bytes).unwrap();
        let node = project::load(&folder.path().join("p.kiln"), registry()).unwrap().nodes[&NodeId(1)].clone();
        assert_eq!(
            (&*node.label, Path::new(node.values["file"].as_str().unwrap())),
            ("Été", &*folder.path().join("art/a.txt"))
        );
    }
}

#[test]
fn a_damaged_project_is_refused_with_its_cause() {
    let add = |id: u32, from: &str| json!({"id": id, "type": "add", "wires": {"a": [from]}});
    for (file, cause) in [
        (json!({"kiln": 2, "nodes": 5}), "newer Kiln"),
        (json!({"nodes": []}), "not a Kiln project"),
        // These are no nodes, so only a count made before they are read can name the limit.
        (json!({"kiln": 1, "nodes": vec![0; 100_001]}), "100,001 nodes are past the limit of 100,000"),
        (json!({"kiln": 1, "nodes": [add(1, "2.out"), add(2, "1.out")]}), "make a loop"),
        (json!({"kiln": 1, "nodes": [add(1, "7.out")]}), "node 7, which does not exist"),
        (json!({"kiln": 1, "nodes": [add(1, "out")]}), "not a socket"),
        (json!({"kiln": 1, "nodes": [{"id": 1, "type": "add"}, {"id": 1, "type": "add"}]}), "two nodes have the id 1"),
        (json!({"kiln": 1, "nodes": [{"id": 1, "type": "add", "parameters": {"a": "p"}}]}), "parameter \"p\""),
        (json!({"kiln": 1, "nodes": [], "timeline": {"seconds": 0}}), "timeline"),
    ] {
        let error = project::from_json(&file.to_string(), Path::new("/"), registry()).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}
