//! Ramps, curves and colours, edited on their nodes, and keyframes' handles.

use egui::vec2;
use egui_kittest::kittest::Queryable;
use kiln_graph::value::Value;
use serde_json::json;

use super::Artist;

#[track_caller]
fn assert_gives(artist: &Artist, title: &str, output: &str, wanted: f64) {
    let Value::Number(given) = artist.output(title, output) else { panic!("not a number") };
    assert!((given - wanted).abs() < 0.02, "{given} and not {wanted}");
}

#[test]
fn a_ramp_is_edited_on_its_node_with_presets_alpha_and_hex() {
    let mut artist = Artist::with_nodes("1.color", json!([{"id": 1, "type": "value.ramp", "values": {"value": 0}}]));
    assert!(artist.canvas().contains(artist.place("Ramp editor")));
    artist.in_one_step(|artist| {
        artist.click("Ramp presets");
        artist.click("Fade in and out");
    });
    assert_gives(&artist, "Ramp", "alpha", 0.0);
    artist.click("Alpha of the stop");
    artist.enter("0.25");
    assert_gives(&artist, "Ramp", "alpha", 0.25);

    artist.click("Colour of the stop");
    artist.click("Colour of the stop in hex");
    artist.enter("ff8000");
    let Value::Color(color) = artist.output("Ramp", "color") else { panic!("not a colour") };
    assert!(color.abs_diff_eq([1.0, 0.2159, 0.0].into(), 1e-3), "{color}");
}

#[test]
fn a_curve_is_edited_on_its_node_with_presets_numbers_and_handles() {
    let mut artist = Artist::with_nodes("1.value", json!([{"id": 1, "type": "value.curve"}]));
    artist.click("Curve presets");
    artist.click("Ease In");
    assert_gives(&artist, "Curve", "value", 0.125);
    artist.click("Y of the point");
    artist.enter("0.5");
    // A cubic from 0.5 to 1, with slopes of 0 and 3.
    assert_gives(&artist, "Curve", "value", 0.375);

    let (pad, handle) = (artist.place_rect("Curve editor"), artist.place("Right handle"));
    artist.in_one_step(|artist| artist.drag(handle, pad.center_top()));
    assert_gives(&artist, "Curve", "value", 0.51);
}

#[test]
fn a_typed_number_goes_to_its_own_stop_when_another_is_clicked() {
    let mut artist = Artist::with_nodes("1.color", json!([{"id": 1, "type": "value.ramp", "values": {"value": 0}}]));
    artist.click("Alpha of the stop");
    artist.harness.event(egui::Event::Text("0.25".to_owned()));
    artist.harness.run_steps(2);
    let pad = artist.place_rect("Ramp editor");
    artist.click_at(pad.right_center() - vec2(6.0, 0.0));
    assert_gives(&artist, "Ramp", "alpha", 0.25);
}

#[test]
fn a_curve_s_point_above_1_stays_on_its_pad() {
    let mut artist = Artist::with_nodes("1.value", json!([{"id": 1, "type": "value.curve", "values": {"value": 0}}]));
    artist.click("Y of the point");
    artist.enter("4");
    let pad = artist.place_rect("Curve editor").shrink(6.0);
    artist.drag(pad.left_top(), pad.left_center());
    assert_gives(&artist, "Curve", "value", 2.0);
}

#[test]
fn a_keyframe_has_handles_and_ease_presets() {
    let keys = json!([{"time": 0, "value": 0, "ease": "linear"}, {"time": 2, "value": 8}]);
    let mut artist =
        Artist::with_nodes("1.value", json!([{"id": 1, "type": "value.number", "keyframes": {"value": keys}}]));
    artist.harness.state_mut().session.time = 1.0;
    artist.ask("Curves");
    let first = artist.harness.get_all_by_label_contains(" at 0.00 s").last().unwrap().rect().center();
    artist.click_at(first);
    artist.click("Ease Out");
    assert_gives(&artist, "Number", "value", 7.0);
    let handle = artist.place("Handle after 0.00 s");
    artist.in_one_step(|artist| artist.drag(handle, vec2(handle.x, first.y).to_pos2()));
    assert_gives(&artist, "Number", "value", 4.0);
}

#[test]
fn a_number_beyond_its_slider_is_dragged_at_its_own_scale_and_both_ways() {
    let formula = json!({"id": 1, "type": "field.expression", "values": {"expression": "a", "a": 45}});
    let mut artist = Artist::with_nodes("1.value", json!([formula]));
    artist.select("Expression");
    let bar = artist.place_rect("a");
    artist.drag(bar.center(), bar.center() + vec2(4.0 * bar.width(), 0.0));
    assert_gives(&artist, "Expression", "value", 100.0);
    artist.drag(bar.center(), bar.center() - vec2(4.0 * bar.width(), 0.0));
    assert_gives(&artist, "Expression", "value", 0.0);
}

#[test]
fn a_group_s_own_default_stays_within_reach_of_a_drag() {
    let mut artist = Artist::with_nodes("1.mesh", json!([{"id": 1, "type": "mesh.box"}]));
    artist.command(egui::Key::L);
    artist.click("Open Hit Flash");
    artist.select("Hit Flash");
    let bar = artist.place_rect("Glow");
    for way in [-4.0, 4.0] {
        artist.drag(bar.center(), bar.center() + vec2(way * bar.width(), 0.0));
    }
    assert_eq!(artist.node("Glow").values["in"], 5.0);
}

#[test]
fn a_stop_s_picker_leaves_its_ramp_in_view() {
    let mut artist = Artist::with_nodes("1.color", json!([{"id": 1, "type": "value.ramp"}]));
    let ramp = artist.place_rect("Ramp editor").shrink(2.0);
    artist.click("Colour of the stop");
    let ctx = &artist.harness.ctx;
    let picker = ctx.layer_id_at(artist.place("Colour of the stop in hex")).unwrap();
    assert!(!ctx.memory(|memory| memory.area_rect(picker.id)).unwrap().intersects(ramp));
}
