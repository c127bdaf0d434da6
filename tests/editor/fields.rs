//! Fields in the editor: their wires, their pictures, and the panels that go with them.

use std::sync::Arc;

use egui::{Key, Modifiers, OutputCommand, vec2};
use kiln::editor::Shown;
use kiln::render::Model;
use kiln_graph::document::NodeId;
use serde_json::{Value as Json, json};

use super::Artist;

const BOX_TRIANGLES: usize = 12;

/// A box that Noise and a Game Value dissolve.
fn dissolve_nodes() -> Vec<Json> {
    vec![
        json!({"id": 1, "type": "mesh.box", "position": [250, 150]}),
        json!({"id": 2, "type": "field.noise", "position": [0, 0]}),
        json!({"id": 3, "type": "field.game_value", "position": [0, 220], "values": {"name": "dissolve"}}),
        json!({"id": 4, "type": "value.compare", "position": [250, 0], "wires": {"a": ["2.value"], "b": ["3.value"]}}),
        json!({"id": 5, "type": "field.set_surface", "position": [520, 0], "wires": {"mesh": ["1.mesh"], "alpha": ["4.mask"]}}),
    ]
}

fn with_dissolve(view: &str, more: impl IntoIterator<Item = Json>) -> Artist {
    Artist::with_nodes(view, dissolve_nodes().into_iter().chain(more).collect())
}

fn viewed(artist: &Artist) -> Model {
    artist.session().live.view.as_ref().and_then(|view| view.shown.model()).expect("a model is viewed").clone()
}

fn thumbnail_triangles(artist: &Artist, id: u32) -> Option<usize> {
    Some(artist.session().live.thumbnails[&NodeId(id)].shown.model()?.geometry.vertices.triangles.len())
}

#[test]
fn a_field_shows_on_the_mesh_where_it_ends_or_else_on_a_ball() {
    let artist = with_dissolve("2.value", [json!({"id": 6, "type": "field.cells", "position": [780, 0]})]);
    assert_eq!(thumbnail_triangles(&artist, 2), Some(BOX_TRIANGLES));
    assert_eq!(thumbnail_triangles(&artist, 4), Some(BOX_TRIANGLES));
    let ball = artist.session().live.thumbnails[&NodeId(6)].shown.model().unwrap();
    assert!(ball.mesh.positions.len() > 100 && ball.mesh.positions.iter().all(|at| (at.length() - 1.0).abs() < 1e-4));
    assert!(
        matches!(&artist.session().live.thumbnails[&NodeId(3)].shown, Shown::Words(words) if words.contains("0.5"))
    );
    assert_eq!(viewed(&artist).geometry.vertices.triangles.len(), BOX_TRIANGLES);
    assert!(artist.session().live.statuses.values().all(|status| status.error.is_none()));
}

#[test]
fn a_node_that_can_take_fields_shows_its_number_while_it_gets_none() {
    let mut artist = with_dissolve("4.mask", []);
    artist.select("Compare");
    artist.click("Disconnect A");
    assert!(matches!(&artist.session().live.view.as_ref().unwrap().shown, Shown::Words(words) if words == "0"));
    assert_eq!(thumbnail_triangles(&artist, 4), None);
}

#[test]
fn a_thumbnail_follows_the_output_that_is_in_use() {
    let artist = Artist::with_nodes(
        "3.mesh",
        json!([
            {"id": 1, "type": "mesh.box"},
            {"id": 2, "type": "field.expression"},
            {"id": 3, "type": "field.set_position", "wires": {"mesh": ["1.mesh"], "offset": ["2.vector"]}},
        ]),
    );
    assert_eq!(thumbnail_triangles(&artist, 2), Some(BOX_TRIANGLES));
}

#[test]
fn a_number_field_joins_a_colour_and_the_search_lists_only_what_takes_fields() {
    let mut artist = with_dissolve("5.mesh", []);
    artist.wire("Noise 3D output Value", "Set Surface input Emission");
    assert_eq!(artist.feeding("Set Surface", "emission").as_deref(), Some("Noise 3D"));
    artist.drag(artist.place("Noise 3D output Value"), artist.on_canvas(0.95, 0.5));
    assert!(artist.shows("Choose Ready groups") && !artist.shows("Choose Export"));
    artist.click("Choose Mesh");
    assert!(artist.shows("Choose Outline") && !artist.shows("Choose Sphere"));
    artist.enter("set position");
    assert_eq!(artist.feeding("Set Position", "selection").as_deref(), Some("Noise 3D"));
}

#[test]
fn a_field_where_one_number_is_needed_is_that_nodes_error() {
    let sphere = json!({"id": 6, "type": "mesh.sphere", "position": [780, 0], "wires": {"radius": ["2.value"]}});
    let artist = with_dissolve("5.mesh", [sphere]);
    let statuses = &artist.session().live.statuses;
    assert!(statuses[&NodeId(6)].error.as_ref().unwrap().contains("Radius needs one number"));
    assert_eq!(statuses[&NodeId(2)].error, None);
}

#[test]
fn an_optional_input_is_set_and_unset() {
    let mut artist = with_dissolve("5.mesh", []);
    artist.select("Set Surface");
    artist.in_one_step(|artist| artist.click("Set Roughness"));
    assert_eq!(artist.node("Set Surface").values["roughness"], 0.7);
    artist.in_one_step(|artist| artist.click("Unset Roughness"));
    assert!(artist.node("Set Surface").values.is_empty());
}

#[test]
fn dragging_a_game_value_sets_all_of_its_name_and_compiles_and_uploads_nothing() {
    let twin = json!({"id": 6, "type": "field.game_value", "position": [780, 0], "values": {"name": "dissolve"}});
    let mut artist = with_dissolve("5.mesh", [twin]);
    let (compiled, before) = (artist.harness.state().compiled_pipelines(), viewed(&artist));
    assert!(compiled > 0);

    let slider = artist.place("Game Value dissolve");
    let project = artist.document();
    artist.drag(slider, slider + vec2(40.0, 0.0));
    assert!(artist.document() == project && !Arc::ptr_eq(&before.mesh, &viewed(&artist).mesh));
    artist.in_one_step(|artist| artist.click("Keep dissolve in the project"));
    let values = [3, 6].map(|id| artist.document().nodes[&NodeId(id)].values["value"].as_f64().unwrap());
    assert!(values[0] > 0.6 && values[0] == values[1], "{values:?}");

    artist.select("Noise 3D");
    let scale = artist.place("Scale");
    artist.drag(scale, scale + vec2(30.0, 0.0));
    assert!(artist.node("Noise 3D").values["scale"].as_f64().unwrap() > 5.0);

    let after = viewed(&artist);
    assert!(!Arc::ptr_eq(&before.mesh, &after.mesh) && Arc::ptr_eq(&before.geometry, &after.geometry));
    assert_eq!(artist.harness.state().compiled_pipelines(), compiled);
}

#[test]
fn a_node_that_reads_a_game_value_only_once_says_that_it_is_frozen() {
    let sphere = json!({"id": 6, "type": "mesh.sphere", "position": [780, 0], "wires": {"radius": ["3.value"]}});
    let mut artist = with_dissolve("5.mesh", [sphere]);
    assert_eq!(Vec::from_iter(artist.session().live.frozen.keys()), [&NodeId(6)]);
    assert!(artist.shows("Frozen in a game: Radius comes from a Game Value"));
    artist.select("Sphere");
    artist.click("Disconnect Radius");
    assert!(!artist.shows("Frozen in a game"));
}

#[test]
fn the_shader_panel_copies_the_file_that_the_export_writes() {
    let export = json!({"id": 6, "type": "export.engine", "position": [780, 0], "values": {"engine": "godot"}, "wires": {"mesh": ["5.mesh"]}});
    let mut artist = with_dissolve("5.mesh", [export]);
    artist.press_with(Modifiers::SHIFT, Key::C);
    artist.wait_until(|artist| artist.shows("1 UV set, 0 textures"));

    egui_kittest::kittest::Queryable::get_by_label(&artist.harness, "Copy the file").click_accesskit();
    artist.harness.step();
    let [OutputCommand::CopyText(copied)] = &artist.harness.output().platform_output.commands[..] else {
        panic!("nothing was copied");
    };
    let mut bake = std::process::Command::new(env!("CARGO_BIN_EXE_kiln"));
    let baked = bake.arg("bake").arg(artist.path("given.kiln")).arg("--out").arg(artist.path("out")).output().unwrap();
    assert!(baked.status.success(), "{baked:?}");
    let written = std::fs::read_to_string(artist.path("out/godot/effect.gdshader")).unwrap();
    assert_eq!(copied, written.split("\n// Exporting again keeps").next().unwrap());
}

#[test]
fn a_click_on_the_model_adds_an_impact_there_and_now() {
    let mut artist = Artist::with_nodes(
        "3.mesh",
        json!([
            {"id": 1, "type": "mesh.box"},
            {"id": 2, "type": "field.impacts", "position": [250, 0]},
            {"id": 3, "type": "field.set_surface", "position": [500, 0], "wires": {"mesh": ["1.mesh"], "emission": ["2.ring"]}},
        ]),
    );
    artist.harness.state_mut().session.time = 1.25;
    artist.click("Picture");
    let impacts = artist.node("Impacts").values["impacts"].clone();
    assert_eq!(impacts.as_array().unwrap().len(), 1);
    assert_eq!(impacts[0]["time"], 1.25);
    let furthest = (0..3).map(|axis| impacts[0]["point"][axis].as_f64().unwrap().abs()).fold(0.0, f64::max);
    assert!((furthest - 1.0).abs() < 1e-4, "it lies on the box");
}

#[test]
fn a_formula_is_typed_on_its_node_and_a_mistake_is_shown_there() {
    let mut artist = Artist::with_nodes("1.value", json!([{"id": 1, "type": "field.expression"}]));
    artist.click("Expression");
    artist.in_one_step(|artist| artist.enter("2 * tim"));
    assert_eq!(artist.node("Expression").values["expression"], "2 * tim");
    assert!(artist.shows("at character 5: 2 * »tim"));
}

#[test]
fn the_engine_menu_sets_a_vertex_animations_engine() {
    let mut artist = with_dissolve("5.mesh", [json!({"id": 6, "type": "export.vat", "position": [780, 0]})]);
    artist.click("Export for");
    artist.click("Godot 4");
    assert_eq!(artist.node("Export Vertex Animation").values["engine"], "godot");
    assert_eq!(artist.document().nodes.len(), 6);
}

#[test]
fn the_spreadsheet_hides_what_layers_keep() {
    let mut artist = Artist::with_nodes(
        "4.mesh",
        json!([
            {"id": 1, "type": "mesh.box"},
            {"id": 2, "type": "attribute.maths", "wires": {"mesh": ["1.mesh"]}},
            {"id": 3, "type": "field.attribute", "values": {"name": "value"}},
            {"id": 4, "type": "field.set_surface", "wires": {"mesh": ["2.mesh"], "color": ["3.value"]}},
        ]),
    );
    assert!(viewed(&artist).mesh.attribute(".0.value").is_some());
    artist.press_with(Modifiers::SHIFT, Key::S);
    assert!(artist.shows("Columns position value") && !artist.shows(".0.value"));
}

#[test]
fn the_command_line_draws_a_viewed_field_at_the_time_asked_for() {
    let folder = tempfile::tempdir().unwrap();
    let (project, picture) = (folder.path().join("field.kiln"), folder.path().join("field.png"));
    let formula = "vec(1 - time, time, position.x * 0)";
    let nodes = json!([{"id": 1, "type": "field.expression", "values": {"expression": formula}}]);
    std::fs::write(&project, json!({"kiln": 1, "view": "1.vector", "nodes": nodes}).to_string()).unwrap();
    for (time, brightest) in [("0", 0), ("1", 1)] {
        let mut render = std::process::Command::new(env!("CARGO_BIN_EXE_kiln"));
        render.arg("render").arg(&project).args(["--size", "64x64", "--time", time, "--out"]).arg(&picture);
        let rendered = render.output().unwrap();
        assert!(rendered.status.success(), "{rendered:?}");
        let middle = image::open(&picture).unwrap().to_rgb8().get_pixel(32, 32).0;
        assert!(middle[brightest] > 180 && middle[1 - brightest] < middle[brightest] - 60, "{middle:?} at {time} s");
    }
}

#[test]
fn a_game_value_s_slider_has_its_own_range() {
    let nodes = json!([{"id": 1, "type": "field.game_value", "values": {"name": "speed", "value": 10, "least": -50, "most": 50}}]);
    let mut artist = Artist::with_nodes("1.value", nodes);
    let slider = artist.place("Game Value speed");
    artist.drag(slider, slider - vec2(400.0, 0.0));
    assert_eq!(artist.session().tried(NodeId(1)), Some(&json!(-50.0)));
    artist.click("Stop trying speed");
    assert!(artist.session().tried(NodeId(1)).is_none() && !artist.session().has_unsaved_changes());
}

#[test]
fn an_expression_s_inputs_take_the_names_in_its_text_and_keep_their_wires() {
    let nodes = json!([
        {"id": 1, "type": "value.vector", "values": {"value": [1, 2, 3]}},
        {"id": 2, "type": "field.expression", "position": [300, 0], "values": {"expression": "u.y"}, "wires": {"u": ["1.value"]}},
    ]);
    let mut artist = Artist::with_nodes("2.value", nodes);
    let typed = |artist: &mut Artist, formula: &str| {
        artist.click("Expression");
        artist.enter(formula);
        artist.output("Expression", "value").summary()
    };
    assert_eq!(typed(&mut artist, "wind.z + gust"), "3");
    assert!(
        artist.shows("Expression input wind")
            && artist.shows("Expression input gust")
            && !artist.shows("Expression input u")
    );
    artist.click("gust");
    artist.enter("4");
    assert_eq!(typed(&mut artist, "gust * breeze.y"), "8");
    assert!(artist.shows("Expression input breeze") && !artist.shows("Expression input wind"));
}

#[test]
fn a_keyframed_game_value_s_card_follows_playback() {
    let keys = json!([{"time": 0, "value": 0.1234, "ease": "hold"}, {"time": 1, "value": 0.8765}]);
    let game_value =
        json!({"id": 1, "type": "field.game_value", "values": {"name": "heat"}, "keyframes": {"value": keys}});
    let mut artist =
        Artist::with_nodes("2.mesh", json!([game_value, {"id": 2, "type": "mesh.box", "position": [300, 0]}]));
    let paints = |artist: &Artist, words: &str| {
        let mut shapes = artist.harness.output().shapes.iter();
        shapes.any(|clipped| matches!(&clipped.shape, egui::Shape::Text(text) if text.galley.text() == words))
    };
    assert!(paints(&artist, "0.1234"));
    let session = &mut artist.harness.state_mut().session;
    (session.playing, session.time) = (true, 2.0);
    artist.harness.run_steps(3);
    assert!(paints(&artist, "0.8765") && !paints(&artist, "0.1234"));
}
