use egui::{Key, PointerButton, vec2};

use super::Artist;

#[test]
fn moving_a_node_is_one_step_and_evaluates_nothing() {
    let mut artist = Artist::new();
    let (runs, before, grip) = (artist.session().live.runs, artist.node("Plane").position, artist.grip("Plane"));
    artist.in_one_step(|artist| artist.drag(grip, grip + vec2(37.0, 60.0)));
    assert!((artist.grip("Plane") - grip - vec2(37.0, 60.0)).length() < 6.0);
    assert_ne!(artist.node("Plane").position, before);
    assert_eq!(artist.session().live.runs, runs);
}

#[test]
fn box_select_duplicate_and_delete() {
    let mut artist = Artist::new();
    artist.drag(egui::pos2(artist.place("Arena node").x, artist.on_canvas(0.0, 0.99).y), artist.grip("Lava Sim"));
    assert_eq!(artist.session().selection.len(), 2);
    let (nodes, wires) = (artist.document().nodes.len(), artist.document().wires().count());
    artist.in_one_step(|artist| artist.command(Key::D));
    assert_eq!((artist.document().nodes.len(), artist.document().wires().count()), (nodes + 2, wires + 1));
    artist.click_at(artist.grip("Plane"));
    artist.in_one_step(|artist| artist.press(Key::Delete));
    assert!(!artist.node("Lava Material").wires.contains_key("mesh"));
}

#[test]
fn a_wrong_wire_is_refused_with_its_reason_and_a_lifted_one_comes_off() {
    let mut artist = Artist::new();
    let before = artist.document();
    artist.wire("Plane output Mesh", "Lava Sim input Arena");
    assert!(artist.shows("Arena takes image, but Mesh gives mesh"));
    artist.wire("Lava Material output Mesh", "Lava Sim input Time");
    assert_eq!(artist.document(), before);

    artist.in_one_step(|artist| {
        artist.drag(artist.place("Lava Sim input Arena"), artist.place("Arena node") + vec2(0.0, 100.0))
    });
    assert!(
        artist.shows("1 node with an error") && artist.session().live.view.is_some(),
        "the last good picture stays"
    );
    let (document, statuses) = (artist.document(), &artist.session().live.statuses);
    let blocked = statuses.iter().filter(|(_, status)| status.blocked);
    let titles = Vec::from_iter(blocked.map(|(id, _)| document.nodes[id].title(kiln_nodes::registry())));
    assert!(titles.contains(&"Lava Material") && !titles.contains(&"Plane"), "{titles:?}");
}

#[test]
fn a_wire_dropped_on_empty_canvas_lists_only_what_fits() {
    let mut artist = Artist::new();
    artist.in_one_step(|artist| {
        artist.drag(artist.place("Lava Sim output Melt"), artist.place("Arena node") + vec2(0.0, 100.0));
        assert!(artist.shows("Choose Lava Material") && !artist.shows("Choose Plane"));
        artist.click("Choose Lava Material");
    });
    assert_eq!(artist.document().wires().filter(|(from, ..)| from.name == "melt").count(), 2);
}

#[test]
fn a_wire_dropped_on_a_node_reaches_its_hidden_inputs() {
    let mut artist = Artist::new();
    artist.click_with(artist.place("Arena node") + vec2(-40.0, -115.0), PointerButton::Secondary);
    artist.enter("time");
    artist.drag(artist.place("Time output Seconds"), artist.place("Lava Material node") + vec2(0.0, 20.0));
    artist.enter("glow");
    assert!(artist.node("Lava Material").wires.contains_key("glow") && artist.shows("Lava Material input Glow"));
}

#[test]
fn a_node_from_a_dropped_wire_lies_on_no_other_card() {
    let mut artist = Artist::with_chain();
    let beside_normals = artist.place_rect("Normals node").left_center() - vec2(60.0, 0.0);
    artist.in_one_step(|artist| {
        artist.drag(artist.place("Box output Mesh"), beside_normals);
        artist.enter("Set Position");
    });
    assert_eq!(artist.feeding("Set Position", "mesh").as_deref(), Some("Box"));
    let added = artist.place_rect("Set Position node");
    assert!(["Box node", "Normals node"].iter().all(|other| !artist.place_rect(other).intersects(added)));
}
