use egui::{Key, Modifiers};
use egui_kittest::kittest::Queryable;
use serde_json::json;

use super::Artist;

fn with_heights() -> Artist {
    Artist::with_nodes(
        "2.mesh",
        json!([
            {"id": 1, "type": "mesh.box"},
            {"id": 2, "type": "attribute.maths", "position": [250, 0], "values": {"value": 4.0}, "wires": {"mesh": ["1.mesh"]}},
        ]),
    )
}

fn legend(artist: &Artist) -> Option<(String, Option<[f32; 2]>)> {
    artist.session().live.view.as_ref()?.legend.clone().map(|legend| (legend.name, legend.range))
}

#[test]
fn the_spreadsheet_lists_the_attributes_of_each_domain() {
    let mut artist = with_heights();
    artist.press_with(Modifiers::SHIFT, Key::S);
    assert!(artist.shows("Columns position value") && artist.shows("Row 0 -1.0000 -1.0000 -1.0000 3.0000"));
    artist.click("Faces  6");
    assert!(artist.shows("Row 5 ") && !artist.shows("Row 6 "));
}

#[test]
fn the_viewport_shows_a_written_attribute_by_itself_and_any_other_when_asked() {
    let mut artist = with_heights();
    assert_eq!(legend(&artist), Some(("value".into(), Some([3.0, 5.0]))));
    artist.click("Colour by");
    artist.click("Attribute position");
    assert_eq!(legend(&artist), Some(("position".into(), Some([-1.0, 1.0]))));
    artist.click("Colour by");
    artist.click("Material");
    assert_eq!(legend(&artist), None);
}

#[test]
fn a_socket_tells_its_value_on_hover_and_a_name_is_picked_from_a_list() {
    let mut artist = with_heights();
    artist.hover(artist.place("Attribute Maths input Mesh"));
    artist.wait_until(|artist| artist.shows("= 8 points, 6 faces"));
    artist.select("Attribute Maths");
    artist.in_one_step(|artist| {
        artist.click("List the choices for A");
        artist.click("uv0.x");
    });
    assert_eq!(artist.node("Attribute Maths").values["a"], "uv0.x");
}

#[test]
fn the_palette_runs_commands_and_the_sheet_lists_their_keys() {
    let mut artist = Artist::with_chain();
    artist.select("Normals");
    artist.in_one_step(|artist| artist.ask("bypass"));
    assert!(artist.node("Normals").bypassed);
    artist.press(Key::F1);
    assert!(artist.harness.query_by_label("Ctrl+J").is_some() && artist.shows("Cut wires"));
    artist.press(Key::Escape);
    assert!(!artist.shows("Cut wires"));
}

#[test]
fn an_idle_editor_asks_for_no_frames_even_with_unsaved_work() {
    let mut artist = Artist::with_chain();
    artist.select("Normals");
    artist.press(Key::M);
    artist.harness.run_steps(120);
    artist.wait_until(|artist| artist.path("data/autosaves").exists());
    for _ in 0..10 {
        artist.harness.step();
        assert_eq!(
            artist.harness.output().viewport_output[&egui::ViewportId::ROOT].repaint_delay,
            std::time::Duration::MAX
        );
    }
}

#[test]
fn the_panel_under_the_pointer_takes_the_whole_window_and_gives_it_back() {
    let mut artist = Artist::with_chain();
    artist.hover(artist.on_canvas(0.5, 0.9));
    for is_restored in [false, true] {
        artist.press_with(Modifiers::CTRL, Key::Space);
        assert!(artist.shows("Box node") && artist.shows("Picture") == is_restored);
    }
}

#[test]
fn reset_gives_what_a_new_node_has() {
    let mut artist = Artist::with_empty_graph();
    artist.add("Plane", artist.on_canvas(0.3, 0.1));
    assert!(!artist.shows("Reset Segments"));
    artist.click("Segments");
    artist.enter("8");
    artist.click("Reset Segments");
    assert_eq!(artist.node("Plane").values["segments"], 64);
}
