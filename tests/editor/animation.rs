use egui::{Key, Modifiers, PointerButton, vec2};
use kiln_graph::document::{Ease, Keyframe};
use kiln_graph::value::Value;
use serde_json::json;

use super::Artist;

fn go_to(artist: &mut Artist, seconds: &str) {
    artist.click("Current time");
    artist.enter(seconds);
}

#[test]
fn keyframes_are_set_by_editing_moved_on_the_timeline_eased_and_removed() {
    let mut artist =
        Artist::with_nodes("1.value", json!([{"id": 1, "type": "value.maths", "values": {"a": 1, "b": 0}}]));
    artist.select("Maths");
    artist.in_one_step(|artist| artist.click("Add a keyframe to A"));
    go_to(&mut artist, "10");
    artist.in_one_step(|artist| {
        artist.click("A");
        artist.enter("5");
    });
    go_to(&mut artist, "5");
    assert_eq!(artist.output("Maths", "value"), Value::Number(3.0));

    let (first, second) =
        (artist.place("Keyframe of Maths › A at 0.00 s"), artist.place("Keyframe of Maths › A at 10.00 s"));
    artist.in_one_step(|artist| artist.drag(second, first.lerp(second, 2.0)));
    artist.in_one_step(|artist| {
        artist.click_with(first, PointerButton::Secondary);
        artist.click("Linear");
    });
    assert_eq!(
        (artist.node("Maths").keyframes["a"][0].ease, artist.output("Maths", "value")),
        (Ease::Linear, Value::Number(2.0))
    );
    artist.hover(artist.place("A"));
    artist.in_one_step(|artist| artist.press(Key::I));
    artist.press(Key::ArrowUp);
    assert_eq!(artist.session().time, 20.0);
    artist.in_one_step(|artist| artist.click("Remove the keyframe of A"));
    assert!(artist.node("Maths").keyframes["a"].iter().map(|key| key.time).eq([0.0, 5.0]));
}

#[test]
fn gizmos_move_turn_and_scale_along_one_axis_and_aim_a_direction() {
    let mut artist = Artist::with_nodes(
        "3.mesh",
        json!([
            {"id": 1, "type": "mesh.box"},
            {"id": 2, "type": "mesh.transform", "position": [250, 0], "wires": {"mesh": ["1.mesh"]}},
            {"id": 3, "type": "tree.wind", "position": [500, 0], "wires": {"mesh": ["2.mesh"]}},
        ]),
    );
    let vector = |artist: &Artist, title, input: &str| {
        serde_json::from_value::<[f64; 3]>(artist.node(title).values[input].clone()).unwrap()
    };
    artist.select("Transform");
    artist.click("Look along Z");
    let drag = |artist: &mut Artist, name: &str, by| {
        artist.in_one_step(|artist| artist.drag(artist.place(name), artist.place(name) + by))
    };
    drag(&mut artist, "Move handle Y", vec2(25.0, -20.0));
    assert!(matches!(vector(&artist, "Transform", "move"), [0.0, 0.01..9.0, 0.0]));
    drag(&mut artist, "Scale handle X", vec2(12.0, 0.0));
    assert!(matches!(vector(&artist, "Transform", "scale"), [1.05..9.0, 1.0, 1.0]));
    let arm = artist.place("Rotate handle Z") - artist.place("Move handle");
    drag(&mut artist, "Rotate handle Z", vec2(arm.y, -arm.x) - arm);
    assert!(matches!(vector(&artist, "Transform", "rotate"), [0.0, 0.0, 88.0..92.0]));
    artist.select("Wind");
    drag(&mut artist, "Direction handle", vec2(-60.0, -90.0));
    assert!(vector(&artist, "Wind", "direction")[1] > 0.5);
}

fn with_three_keys() -> Artist {
    let keys = json!([{"time": 0, "value": 0}, {"time": 4, "value": 2}, {"time": 8, "value": 1}]);
    Artist::with_nodes(
        "1.value",
        json!([{"id": 1, "type": "value.maths", "values": {"b": 0}, "keyframes": {"a": keys}}]),
    )
}

#[test]
fn pinning_an_animated_input_asks_first() {
    let mut artist = with_three_keys();
    artist.select("Maths");
    go_to(&mut artist, "4");
    let before = artist.document();
    artist.click("Expose A as a parameter");
    artist.click("Keep the Animation");
    assert_eq!(artist.document(), before);
    artist.click("Expose A as a parameter");
    artist.in_one_step(|artist| artist.click("Switch It Off and Expose"));
    assert_eq!(artist.document().parameter("a").unwrap().value, 2.0, "it keeps the value that showed");
    artist.click("Stop exposing A");
    assert_eq!(artist.node("Maths").keys_of("a").len(), 3);
}

#[test]
fn the_curve_editor_moves_adds_types_eases_and_deletes_keyframes() {
    let mut artist = with_three_keys();
    let keys = |artist: &Artist| -> Vec<(f64, f64)> {
        let value = |key: &Keyframe| (serde_json::to_value(key.value).unwrap().as_f64().unwrap() * 20.0).round() / 20.0;
        artist.node("Maths").keys_of("a").iter().map(|key| (key.time, value(key))).collect()
    };
    artist.select("Maths");
    artist.ask("Curves");
    let [first, second, third] = ["0", "4", "8"].map(|time| artist.place(&format!("Maths › A at {time}.00 s")));
    let at = |time: f32, value: f32| first + (second - first) * vec2(time / 4.0, value / 2.0);

    artist.in_one_step(|artist| artist.drag(first, at(6.0, 0.5)));
    assert_eq!(keys(&artist), [(4.0, 2.0), (6.0, 0.5), (8.0, 1.0)], "it passes another and leaves that");
    artist.in_one_step(|artist| artist.double_click_at(at(1.0, 1.5)));
    assert_eq!(keys(&artist)[0], (1.0, 1.5));
    artist.click("Maths › A at 1.00 s");
    artist.click("Value of the keyframe");
    artist.enter("-1");
    artist.in_one_step(|artist| artist.click("Linear"));
    go_to(&mut artist, "2");
    assert_eq!(artist.output("Maths", "value"), Value::Number(0.0));

    artist.drag(at(5.0, 1.6), third + vec2(20.0, 120.0));
    artist.drag_with(Modifiers::COMMAND, PointerButton::Primary, third, at(7.0, 1.2));
    assert_eq!(keys(&artist)[2..], [(5.0, 0.5), (7.0, 1.0)], "both that were boxed, along one axis");
    artist.in_one_step(|artist| artist.press(Key::X));
    assert_eq!(keys(&artist), [(1.0, -1.0), (4.0, 2.0)], "the keyframes go, and not the selected node");
}
