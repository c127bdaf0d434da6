use glam::vec3;
use kiln_graph::document::Socket;
use kiln_graph::value::{Json, Value};
use kiln_nodes::registry;
use serde_json::json;

use crate::rig::Rig;

fn number(type_id: &str, inputs: Json) -> f64 {
    let mut rig = Rig::new();
    let node = rig.add(type_id, inputs);
    let Value::Number(number) = rig.get(node, "value").unwrap() else { panic!("not a number") };
    number
}

#[test]
fn maths_gives_the_schoolbook_answers_and_zero_for_none() {
    for (operation, a, b, wanted) in [
        ("add", 2.0, 3.0, 5.0),
        ("subtract", 2.0, 3.0, -1.0),
        ("multiply", 2.0, 3.0, 6.0),
        ("divide", 3.0, 2.0, 1.5),
        ("divide", 3.0, 0.0, 0.0),
        ("power", 2.0, 10.0, 1024.0),
        ("power", -8.0, 0.5, 0.0),
        ("minimum", 2.0, 3.0, 2.0),
        ("maximum", 2.0, 3.0, 3.0),
        ("modulo", -1.0, 3.0, 2.0),
        ("greater", 3.0, 2.0, 1.0),
        ("less", 3.0, 2.0, 0.0),
        ("equal", 2.0, 2.0, 1.0),
        ("absolute", -2.0, 0.0, 2.0),
        ("floor", -1.5, 0.0, -2.0),
        ("round", 1.6, 0.0, 2.0),
        ("root", 9.0, 0.0, 3.0),
        ("sine", std::f64::consts::FRAC_PI_2, 0.0, 1.0),
        ("cosine", 0.0, 0.0, 1.0),
    ] {
        assert_eq!(number("value.maths", json!({"operation": operation, "a": a, "b": b})), wanted, "{operation}");
    }
}

#[test]
fn remap_clamps_eases_or_carries_on() {
    let remap = |shape, value| {
        number("value.remap", json!({"value": value, "from_start": 4, "from_end": 0, "to_end": 32, "shape": shape}))
    };
    assert_eq!(
        [remap("clamped", 3), remap("smooth", 3), remap("clamped", -4), remap("linear", -4)],
        [8.0, 5.0, 32.0, 64.0]
    );
}

#[test]
fn a_curve_passes_through_its_points_and_never_overshoots() {
    let points = json!([{"x": 1.0, "y": 1.0}, {"x": 0.0, "y": 0.0}, {"x": 0.1, "y": 0.95}]);
    let heights: Vec<f64> = (-1..=21)
        .map(|step| number("value.curve", json!({"value": f64::from(step) / 20.0, "points": points})))
        .collect();
    assert!(heights.is_sorted() && [heights[0], heights[3], heights[22]] == [0.0, 0.95, 1.0]);
    assert!((number("value.curve", json!({"value": 0.3})) - 0.3).abs() < 1e-12);
}

#[test]
fn a_switch_follows_its_toggle_and_leaves_the_other_side_alone() {
    let mut rig = Rig::new();
    let (broken, shape) = (rig.add("texture.source", json!({})), rig.add("image.shape", json!({"size": 4})));
    let toggle = rig.add("value.toggle", json!({"number": 1}));
    let switch = rig.add(
        "image.switch",
        json!({"off": broken.wire("image"), "on": shape.wire("image"), "switch": toggle.wire("value")}),
    );
    assert_eq!(rig.image(switch, "value").width, 4);
    rig.set(toggle, json!({"number": 0}));
    assert!(rig.get(switch, "value").is_err());
}

#[test]
fn a_keyframed_vector_eases_between_its_keys_and_separates_into_numbers() {
    let mut rig = Rig::new();
    let vector = rig.add("value.vector", json!({}));
    for (time, value) in [(1.0, json!([0, 0, 0])), (3.0, json!([6, 0, 8]))] {
        let edit = rig.document.keying(&Socket::new(vector.0, "value"), &value, time).unwrap();
        rig.document.apply(edit, registry()).unwrap();
    }
    let parts = rig.add("value.separate", json!({"vector": vector.wire("value")}));
    let swapped = rig.add("value.combine", json!({"x": parts.wire("z"), "y": parts.wire("length")}));
    rig.time = 2.0;
    assert_eq!(rig.get(swapped, "vector"), Ok(Value::Vector(vec3(4.0, 5.0, 0.0))));
    rig.time = 9.0;
    assert_eq!(rig.get(swapped, "color"), Ok(Value::Color(vec3(8.0, 10.0, 0.0))));
}
