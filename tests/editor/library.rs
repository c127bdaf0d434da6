//! The library, the search by other tools' names, and exporting on every change.

use egui::{Event, Key, vec2};
use egui_kittest::kittest::Queryable;
use kiln::examples::examples;
use kiln_graph::document::{Document, Edit, NodeId, Socket};
use kiln_graph::eval::{Evaluator, Progress};
use kiln_graph::node::Part;
use kiln_graph::value::Value;
use kiln_nodes::registry;
use serde_json::json;

use super::Artist;
use crate::program::files_in;

#[test]
fn the_search_knows_other_tools_names_in_both_spellings() {
    let mut artist = Artist::with_empty_graph();
    let cases = [
        ("lerp", "value.mix", None),
        ("saturate", "value.maths", Some(("operation", "clamp"))),
        ("multiply", "value.maths", Some(("operation", "multiply"))),
        ("normalize", "value.vector_maths", Some(("operation", "normalize"))),
        ("step", "field.expression", Some(("expression", "step(edge, value)"))),
        ("OneMinus", "field.expression", Some(("expression", "1 - value"))),
        ("panner", "field.expression", Some(("names", "speed_u, speed_v"))),
        ("vertex color", "field.attribute", Some(("name", "color"))),
        ("vertex colour", "field.attribute", Some(("name", "color"))),
        ("parameter", "field.game_value", None),
        ("world position offset", "field.set_position", None),
        ("voronoi", "field.cells", None),
    ];
    for (typed, type_id, setting) in cases {
        artist.add(typed, artist.on_canvas(0.3, 0.1));
        let node = artist.document().nodes[&NodeId(1)].clone();
        assert!(
            node.type_id == type_id && setting.is_none_or(|(input, value)| node.values[input] == value),
            "{typed}: {node:?}"
        );
        artist.command(Key::Z);
    }
}

#[test]
fn with_no_text_the_search_lists_kinds() {
    let mut artist = Artist::with_empty_graph();
    artist.hover(artist.on_canvas(0.3, 0.1));
    artist.press(Key::Tab);
    assert!(artist.shows("Choose Ready groups") && !artist.shows("Choose Plane"));
    artist.click("Choose Mesh");
    artist.click("Choose Plane");
    let Value::Mesh(plane) = artist.output("Plane", "mesh") else { panic!("not a mesh") };
    assert_eq!(plane.faces.len(), 64 * 64);
}

#[test]
fn a_dropped_wire_takes_a_ready_group_or_an_example_whose_inputs_reset_to_its_own_values() {
    for (title, input, default) in [("Dissolve", "Edge width", 0.06), ("Hologram", "Lines", 55.0)] {
        let mut artist = Artist::with_nodes("1.mesh", json!([{"id": 1, "type": "mesh.sphere"}]));
        artist.in_one_step(|artist| {
            artist.drag(artist.place("Sphere output Mesh"), artist.on_canvas(0.7, 0.1));
            artist.enter(title);
        });
        let document = artist.document();
        assert_eq!(document.nodes.values().filter(|node| node.group.is_none()).count(), 2);
        assert!(document.upstream(document.view.as_ref().unwrap().node).contains(&NodeId(1)));
        artist.select(title);
        assert!(!artist.shows("Reset "), "{title}");
        let outer = |artist: &Artist| {
            let document = artist.document();
            let group = artist.session().selection.first().copied();
            document.nodes.values().find(|node| node.label == input && node.group == group).unwrap().values["in"]
                .clone()
        };
        let (&port, _) = document.nodes.iter().rev().find(|(_, node)| node.label == input).unwrap();
        artist.harness.state_mut().session.edit(Edit::Set(Socket::new(port, "in"), json!(0.5)));
        artist.settle();
        artist.click(&format!("Reset {input}"));
        assert_eq!(outer(&artist), json!(default));
    }
}

fn key_of(document: &Document, output: &Socket) -> Result<(usize, usize, Option<[glam::Vec3; 2]>), String> {
    let value = Evaluator::default().begin(document, registry(), 0.0, &Progress::default()).output(output);
    match value {
        Ok(Value::Mesh(mesh)) => Ok((mesh.layers.len(), mesh.companions.len(), mesh.bounds())),
        Ok(_) => Err("it is not a mesh".to_owned()),
        Err(error) => Err(error.to_string()),
    }
}

#[test]
fn every_example_is_one_group_that_gives_what_it_exports_and_has_a_moving_picture() {
    let folder = tempfile::tempdir().unwrap();
    for example in examples() {
        let (whole, piece) = (example.open(folder.path()).unwrap(), example.as_group(folder.path()).unwrap());
        let (&group, _) =
            piece.nodes.iter().find(|(_, node)| node.label == example.title && node.group.is_none()).unwrap();
        let [output] = piece.ports(group, Part::GroupOutput, registry())[..] else { panic!("{}", example.name) };
        let export = whole.nodes.values().find(|node| node.type_id == "export.engine").unwrap();
        assert_eq!(
            key_of(&piece, &Socket::new(output, "out")),
            Ok(key_of(&whole, &export.wires_into("mesh")[0]).unwrap()),
            "{}",
            example.name
        );
        assert!(example.moving_picture().is_some(), "{}: scripts/pictures makes it", example.name);
    }
}

#[test]
fn the_group_of_an_example_that_starts_from_an_image_takes_any_image() {
    let folder = tempfile::tempdir().unwrap();
    let example = examples().iter().find(|example| example.name == "lava").unwrap();
    let piece = example.as_group(folder.path()).unwrap();
    let (&group, _) = piece.nodes.iter().find(|(_, node)| node.label == example.title).unwrap();
    let inputs = piece.ports(group, Part::GroupInput, registry());
    assert_eq!(inputs.iter().filter(|port| piece.nodes[port].type_id == "layout.input.image").count(), 1);
}

#[test]
fn the_library_is_searched_adds_to_the_project_holds_the_user_s_groups_and_leads_to_tutorials() {
    let mut artist = Artist::with_chain();
    artist.select("Normals");
    artist.command(Key::G);
    artist.ask("Save Group to Library");
    assert!(!artist.path("data/library").exists(), "an unnamed group waits for its name");
    artist.enter("Smooth Shading");
    artist.command(Key::L);
    artist.click("Your groups");
    assert!(artist.shows("Add Smooth Shading") && !artist.shows("Open Fire"));
    artist.harness.event(Event::Text("campfire".to_owned()));
    artist.settle();
    assert!(!artist.shows("Open Pond"));
    artist.in_one_step(|artist| artist.click("Add Fire to this project"));
    assert!(artist.shows("Fire input Flames rate") && artist.shows("Box node"));

    artist.command(Key::L);
    artist.click("A pond");
    assert!(
        artist.shows("The hollow around it is only a stage") && artist.harness.query_by_label("Open Fire").is_none()
    );
}

#[test]
fn an_engine_that_is_chosen_first_waits_for_the_effect_and_each_change_is_then_exported() {
    let mut artist = Artist::with_nodes(
        "1.mesh",
        json!([
            {"id": 1, "type": "mesh.sphere"},
            {"id": 2, "type": "field.set_surface", "position": [300, 0], "values": {"roughness": 0.3}, "wires": {"mesh": ["1.mesh"]}},
        ]),
    );
    artist.click("Export for");
    artist.click("Godot 4");
    assert_eq!(kiln_nodes::engines::chosen_engine(&artist.document()), Some(kiln_shaders::Engine::Godot));
    artist.click("View Set Surface");
    artist.click("Export on every change");
    artist.enter(artist.path("game"));
    let folder = artist.path("game/godot");
    let first = files_in(&folder);

    let slider = artist.place("Roughness");
    artist.drag(slider, slider + vec2(20.0, 0.0));
    let second = files_in(&folder);
    assert_eq!(
        Vec::from_iter(first.keys().filter(|name| first[*name] != second[*name])),
        [".kiln-export.json", "effect.json"]
    );

    artist.ask("Export Again");
    let shader = "effect.gdshader";
    assert!(files_in(&folder)[shader] != second[shader], "Export writes the numbers into the shader");
    artist.drag(slider, slider + vec2(20.0, 0.0));
    let second = files_in(&folder);

    artist.select("Sphere");
    artist.press(Key::Delete);
    assert!(artist.shows("The game keeps the last export") && files_in(&folder) == second);
    artist.click("Export on every change");
    artist.command(Key::Z);
    artist.command(Key::Z);
    assert!(files_in(&folder) == second);
}

#[test]
fn many_loose_nodes_are_laid_out_as_a_block() {
    let nodes = Vec::from_iter((1..=33).map(|id| json!({"id": id, "type": "field.noise"})));
    let mut artist = Artist::with_nodes((), nodes.into());
    artist.hover(artist.on_canvas(0.9, 0.9));
    artist.press(Key::L);
    let places = Vec::from_iter(artist.document().nodes.values().map(|node| node.position));
    let [width, height] = [0, 1].map(|axis| places.iter().map(|place| place[axis]).max().unwrap());
    assert!(width > height, "{width} by {height}");
}

#[test]
fn framing_takes_in_where_the_mesh_is_moved_to() {
    let mut artist = Artist::with_nodes(
        "2.mesh",
        json!([
            {"id": 1, "type": "mesh.box"},
            {"id": 2, "type": "field.set_position", "values": {"offset": [30, 0, 0]}, "wires": {"mesh": ["1.mesh"]}},
        ]),
    );
    artist.hover(artist.place("Picture"));
    artist.press(Key::F);
    let camera = artist.session().pose.unwrap().camera();
    assert!((camera.focus.x - 30.0).abs() < 1.0 && camera.distance < 10.0, "{camera:?}");
}

#[test]
fn a_search_field_asks_for_the_keyboard_once_even_in_a_window_that_is_behind_others() {
    for (modifiers, key) in [(egui::Modifiers::COMMAND, egui::Key::L), (egui::Modifiers::NONE, egui::Key::F3)] {
        let mut artist = Artist::with_empty_graph();
        artist.harness.key_press_modifiers(modifiers, key);
        artist.harness.run_steps(6);
        let typing = |artist: &Artist| artist.harness.output().platform_output.ime;
        assert!(typing(&artist).is_some_and(|ime| !ime.should_interrupt_composition));
        artist.harness.input_mut().focused = false;
        artist.harness.step();
        assert!(typing(&artist).is_none_or(|ime| !ime.should_interrupt_composition));
    }
}

#[test]
fn a_tutorial_covers_no_panel_and_gives_its_room_back() {
    let mut artist = Artist::with_chain();
    let before = artist.canvas();
    artist.command(Key::L);
    artist.click("A pond");
    let steps = artist.harness.get_all_by_label_contains("The hollow around it is only a stage").next().unwrap().rect();
    assert!(artist.place_rect("Picture").right() < steps.left() && artist.canvas().right() < steps.left());
    artist.click("Close the tutorial");
    assert!((artist.canvas().width() - before.width()).abs() < 1.0 && !artist.shows("The hollow around it"));
}
