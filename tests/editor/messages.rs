use egui::Key;
use kiln_graph::document::NodeId;
use serde_json::json;

use super::Artist;

/// A mesh that is viewed deep in two groups, neither of which has a socket.
fn with_hidden_view() -> Artist {
    Artist::with_nodes(
        "4.mesh",
        json!([
            {"id": 1, "type": "layout.group", "label": "Outer"},
            {"id": 2, "type": "layout.group", "label": "Inner", "group": 1},
            {"id": 3, "type": "mesh.cylinder", "group": 2},
            {"id": 4, "type": "tree.wind", "label": "Breeze", "position": [9000, 0], "group": 2, "wires": {"mesh": ["3.mesh"]}},
        ]),
    )
}

#[test]
fn the_panel_lists_every_error_and_warning_and_a_click_finds_the_node_in_its_group() {
    let mut artist = Artist::with_nodes(
        (),
        json!([
            {"id": 1, "type": "layout.group", "label": "Props"},
            {"id": 2, "type": "mesh.source", "label": "Lost", "position": [9000, 0], "group": 1, "values": {"file": "gone.obj"}},
            {"id": 3, "type": "mesh.box", "group": 1, "values": {"sise": 1, "hight": 2}},
        ]),
    );
    assert!(artist.shows("1 node with an error"));
    artist.click("2 warnings");
    assert!(artist.shows("no input \"sise\"") && artist.shows("no input \"hight\"") && artist.shows("gone.obj"));
    artist.click("Find Props › Lost");
    assert_eq!((artist.session().group, artist.session().active()), (Some(NodeId(1)), Some(NodeId(2))));
    assert!(artist.place("Lost node").distance(artist.on_canvas(0.5, 0.5)) < 30.0);
}

#[test]
fn all_the_warnings_of_an_export_are_listed() {
    let mut artist = Artist::with_nodes(
        "1.mesh",
        json!([
            {"id": 1, "type": "mesh.box", "values": {"sise": 1}},
            {"id": 2, "type": "export.mesh", "position": [250, 0], "wires": {"mesh": ["1.mesh"]}},
            {"id": 3, "type": "from.later", "label": "New: thing", "position": [500, 0]},
        ]),
    );
    artist.command(Key::E);
    artist.enter(artist.path("out"));
    artist.wait_until(|artist| artist.shows("Messages lists its 2 warnings"));
    artist.settle();
    assert!(artist.shows("Find Box") && artist.shows("Find New: thing") && artist.shows("does not know its type"));
}

#[test]
fn export_adds_its_node_outside_the_groups_and_leads_the_view_out_to_it() {
    let mut artist = with_hidden_view();
    artist.command(Key::E);
    artist.enter(artist.path("out"));
    artist.wait_until(|artist| artist.path("out/mesh.glb").exists());
    artist.click("Export for");
    artist.in_one_step(|artist| artist.click("Godot 4"));
    let document = artist.document();
    assert_eq!(document.nodes.len(), 8, "one socket on each group serves both");
    for export in ["Export Mesh", "Export for Engine"].map(|title| artist.node(title)) {
        let source = document.resolve(&export.wires_into("mesh")[0], kiln_nodes::registry());
        assert_eq!((export.group, source), (None, document.view.as_ref()));
    }
    artist.press(Key::Home);
    artist.select("Export Mesh");
    assert!(artist.shows("Outer › Mesh"), "the wire is named by its group");
}

#[test]
fn a_node_is_found_by_its_name_or_its_kind() {
    let mut artist = with_hidden_view();
    for (query, id) in [("breeze", 4), ("outer", 1), ("cyl", 3), ("wind", 4)] {
        artist.command(Key::F);
        artist.enter(query);
        assert_eq!(artist.session().active(), Some(NodeId(id)));
    }
    assert!(artist.canvas().contains(artist.place("Breeze node")));
}

#[test]
fn export_nodes_fold_into_a_group_with_what_only_they_need() {
    let mut artist = Artist::with_nodes(
        "1.mesh",
        json!([
            {"id": 1, "type": "mesh.box"},
            {"id": 2, "type": "mesh.normals", "position": [250, 0], "wires": {"mesh": ["1.mesh"]}},
            {"id": 3, "type": "export.mesh", "position": [500, 0], "wires": {"mesh": ["2.mesh"]}},
            {"id": 4, "type": "mesh.sphere", "position": [0, 200]},
        ]),
    );
    artist.in_one_step(|artist| artist.ask("Group Export Nodes"));
    let folded = ["Box", "Normals", "Export Mesh", "Sphere"].map(|title| artist.node(title).group.is_some());
    assert_eq!(folded, [false, true, true, false]);
}
