use egui::{Key, PointerButton, vec2};
use kiln_graph::document::Ease;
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
