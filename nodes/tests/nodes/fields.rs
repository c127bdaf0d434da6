//! Fields on the CPU, against values worked out by hand, and what they refuse.

use crate::rig::pose_at;
use glam::{Vec3, vec3};
use kiln_graph::document::{Edit, Keyframe, Socket, project};
use kiln_graph::value::mesh::names;
use kiln_graph::value::{Image, Mesh, Role};
use kiln_nodes::formats::image::{Format, encode};
use kiln_nodes::registry;
use serde_json::{Value as Json, json};

use crate::rig::{Added, Rig, assert_near};

fn formula(rig: &mut Rig, text: &str) -> Added {
    rig.add("field.expression", json!({"expression": text}))
}

/// A plane 2 m wide, moved by a field.
fn moved_by(rig: &mut Rig, offset: Json) -> Added {
    let plane = rig.add("mesh.plane", json!({"segments": 8}));
    rig.then(plane, "field.set_position", json!({"offset": offset}))
}

/// Each point at rest, and its offset.
fn offsets(rig: &mut Rig, offset: Json, time: f64) -> Vec<(Vec3, Vec3)> {
    let moved = moved_by(rig, offset);
    let mesh = rig.mesh(moved);
    let posed = pose_at(mesh.clone().into(), time);
    mesh.positions.iter().zip(posed.positions.iter()).map(|(rest, moved)| (*rest, moved - rest)).collect()
}

fn error_of(rig: &mut Rig, node: Added) -> String {
    rig.get(node, "mesh").err().unwrap().to_string()
}

#[test]
fn formulas_follow_the_usual_order_of_operations() {
    type OfPosition = fn(Vec3) -> Vec3;
    let cases: [(&str, OfPosition); 17] = [
        ("vec(div(-7, 2), rem(-7, 2), div(16777215, 3))", |_| vec3(-4.0, 1.0, 5_592_405.0)),
        ("vec(and(12, 10), or(12, 10), xor(12.9, -1))", |_| vec3(8.0, 14.0, -13.0)),
        ("rem(vec(7, 8, 9), -3) + div(1, 0)", |_| vec3(-2.0, -1.0, 0.0)),
        ("length(uv.xy - 0.5)", |at| Vec3::splat(at.length() / 2.0)),
        ("distance(uv, 0.5) + length(uv - 0.5)", |at| Vec3::splat(at.length())),
        ("dot(position.xz + 1, 2) + dot(2, 3)", |at| Vec3::splat(2.0 * (at.x + at.z) + 10.0)),
        ("normalize(vec2(2, 3) + 1) * normalize(-2)", |_| vec3(-0.6, -0.8, 0.0)),
        ("cos(vec2(0, 0)) + vec(1, 2, 3)", |_| vec3(2.0, 3.0, 3.0)),
        ("(uv + 1).z", |_| Vec3::ZERO),
        ("sin(position.x * 4 + time) * 0.1", |at| Vec3::splat((at.x * 4.0 + 0.5).sin() * 0.1)),
        ("1 + 2 * 3 - 8 / 4 / 2", |_| Vec3::splat(6.0)),
        ("-2 ^ 2 + 2 ^ 3 ^ 0", |_| Vec3::splat(-2.0)),
        ("-1.25 % 1", |_| Vec3::splat(0.75)),
        ("position.zyx * (position.x > 0.1)", |at| vec3(at.z, at.y, at.x) * f32::from(at.x > 0.1)),
        ("cross(normal, vec(1, 0, 0)) + uv", |at| vec3(at.x / 2.0 + 0.5, at.z / 2.0 + 0.5, -1.0)),
        ("smoothstep(0, 4, 1) + atan2(1, -1)", |_| Vec3::splat(0.15625 + 135f32.to_radians())),
        ("1 / 0 + sqrt(-1) + log(0) + normalize(vec(0, 0, 0))", |_| Vec3::ZERO),
    ];
    for (text, wanted) in cases {
        let mut rig = Rig::new();
        let field = formula(&mut rig, text);
        for (rest, offset) in offsets(&mut rig, field.wire("vector"), 0.5) {
            assert!(offset.abs_diff_eq(wanted(rest), 1e-5), "{text} at {rest} is {offset}");
        }
    }
}

#[test]
fn a_formula_s_errors_point_at_the_place() {
    for (text, wanted) in [
        ("sin(position.x * ) + 1", "character 18: …in(position.x * ») + 1"),
        ("positon.x", "\"position\""),
        ("2 time", "an operator such as * is missing, at character 3"),
        ("mix(1, 2)", "mix takes 3 values, not 2"),
        ("time.x", "a number has no x, y or z"),
        ("1; discard", "this sign means nothing here, at character 2"),
        (&"(".repeat(5000), "nested past the limit"),
        (&"time + ".repeat(2500), "past the limit"),
    ] {
        let mut rig = Rig::new();
        let field = formula(&mut rig, text);
        let moved = moved_by(&mut rig, field.wire("vector"));
        let error = error_of(&mut rig, moved);
        assert!(error.contains("Expression") && error.contains(wanted), "{error}");
    }
}

#[test]
fn normals_follow_the_offset() {
    let mut rig = Rig::new();
    let field = formula(&mut rig, "vec(0, position.x * position.x, 0)");
    let moved = moved_by(&mut rig, field.wire("vector"));
    let posed = pose_at(rig.mesh(moved).with_normals().into(), 0.0);
    let normals = posed.on_corners(posed.attribute(names::NORMAL).unwrap());
    for (corner, &point) in posed.faces.corners.iter().enumerate() {
        let wanted = vec3(-2.0 * posed.positions[point as usize].x, 1.0, 0.0).normalize();
        assert_near(&normals.get(corner).truncate().to_array(), &wanted.to_array(), 0.01);
    }
}

#[test]
fn normals_follow_an_offset_that_reads_an_attribute() {
    // One is linear in the position and the other is not, which take different paths.
    for (stored, slope) in [("position.x * 0.5", [0.5, 0.0]), ("position.x ^ 2", [0.0, 2.0])] {
        let mut rig = Rig::new();
        let plane = rig.add("mesh.plane", json!({"segments": 16}));
        let height = formula(&mut rig, stored);
        let stored = rig.then(plane, "field.store", json!({"number": height.wire("value")}));
        let height = rig.add("field.attribute", json!({"name": "value"}));
        let offset = rig.add("value.combine", json!({"y": height.wire("value")}));
        let moved = rig.then(stored, "field.set_position", json!({"offset": offset.wire("vector")}));
        let posed = pose_at(rig.mesh(moved).into(), 0.0);
        let normals = posed.attribute(names::NORMAL).unwrap();
        for (point, at) in posed.positions.iter().enumerate().filter(|(_, at)| at.x.abs() < 0.99) {
            let wanted = vec3(-slope[0] - slope[1] * at.x, 1.0, 0.0).normalize();
            assert_near(&normals.get(point).truncate().to_array(), &wanted.to_array(), 0.01);
        }
    }
}

#[test]
fn a_later_layer_reads_the_position_that_the_earlier_left() {
    let mut rig = Rig::new();
    let lifted = moved_by(&mut rig, json!([0, 2, 0]));
    let position = rig.add("field.position", json!({}));
    let doubled = rig.then(lifted, "field.set_position", json!({"offset": position.wire("position")}));
    let posed = pose_at(rig.mesh(doubled).into(), 0.0);
    assert_eq!(posed.bounds().unwrap(), [vec3(-2.0, 4.0, -2.0), vec3(2.0, 4.0, 2.0)]);
}

#[test]
fn a_game_value_plays_its_keyframes_and_is_not_frozen() {
    let mut rig = Rig::new();
    let value = rig.add("field.game_value", json!({}));
    let keys = json!([{"time": 0, "value": 0, "ease": "linear"}, {"time": 2, "value": 3, "ease": "linear"}]);
    let keys: Vec<Keyframe> = serde_json::from_value(keys).unwrap();
    rig.document.apply(Edit::SetKeyframes(Socket::new(value.0, "value"), keys), registry()).unwrap();
    assert_near(&offsets(&mut rig, value.wire("value"), 0.5)[0].1.to_array(), &[0.75; 3], 1e-5);
    let moved = moved_by(&mut rig, value.wire("value"));
    let [early, late] = [0.5, 1.5].map(|time| {
        rig.time = time;
        rig.mesh(moved)
    });
    assert!(std::sync::Arc::ptr_eq(&early.layers[0].effect, &late.layers[0].effect), "playing evaluates it again");
    rig.then(moved, "export.engine", json!({"engine": "godot"}));
    assert_eq!(rig.bake().unwrap().warnings, [""; 0]);
}

#[test]
fn keyframes_that_wait_for_play_are_exported_at_their_start_wherever_the_playhead_is() {
    let mut rig = Rig::new();
    let value = rig.add("field.game_value", json!({"waits": true}));
    let keys = serde_json::from_value(json!([{"time": 0, "value": 0}, {"time": 2, "value": 1}])).unwrap();
    rig.document.apply(Edit::SetKeyframes(Socket::new(value.0, "value"), keys), registry()).unwrap();
    let mut mesh = rig.add("mesh.box", json!({}));
    for type_id in ["destruction.fracture", "destruction.merge", "destruction.visibility_mask"] {
        mesh = rig.then(mesh, type_id, json!({}));
    }
    let faded = rig.then(mesh, "field.set_surface", json!({"alpha": value.wire("value")}));
    rig.then(faded, "export.engine", json!({"engine": "three"}));
    let [at_start, later] = [0.0, 1.5].map(|time| {
        rig.time = time;
        rig.bake().unwrap();
        std::fs::read(rig.path("out/three/effect_tables.json")).unwrap()
    });
    assert!(at_start == later);
}

#[test]
fn a_point_that_is_sent_far_stays_in_reach_and_one_that_overflows_has_no_answer() {
    let mut rig = Rig::new();
    let far = formula(&mut rig, "vec(0, exp(50 + position.x), 0)");
    let endless = formula(&mut rig, "vec(0, exp(50 + position.x) * exp(50), 0)");
    for (offset, height) in [(far, 1e12), (endless, 0.0)] {
        assert!(offsets(&mut rig, offset.wire("vector"), 0.0).iter().all(|(_, offset)| offset.y == height));
    }
}

#[test]
fn a_node_that_would_be_frozen_in_a_game_says_why() {
    let mut rig = Rig::new();
    let time = rig.add("value.time", json!({"offset": 1}));
    let ball = rig.add("mesh.sphere", json!({"radius": time.wire("seconds")}));
    let red = rig.then(ball, "field.set_surface", json!({"color": [1, 0, 0]}));
    rig.then(red, "export.engine", json!({"engine": "godot"}));
    let warnings = rig.bake().unwrap().warnings;
    assert!(matches!(&warnings[..], [own] if own.starts_with("Sphere") && own.contains("Radius changes with time")));
}

#[test]
fn a_field_where_one_number_is_needed_is_an_error_on_that_node() {
    let mut rig = Rig::new();
    let noise = rig.add("field.noise", json!({}));
    let doubled = rig.add("value.maths", json!({"operation": "multiply", "a": noise.wire("value"), "b": 2}));
    let ball = rig.add("mesh.sphere", json!({"radius": doubled.wire("value")}));
    let error = error_of(&mut rig, ball);
    assert!(error.starts_with("Sphere") && error.contains("Radius needs one number"), "{error}");

    let view = rig.add("field.view", json!({}));
    let moved = moved_by(&mut rig, view.wire("direction"));
    assert!(error_of(&mut rig, moved).contains("only Set Surface can"));
}

#[test]
fn store_attribute_and_field_to_image_bake_a_field() {
    let mut rig = Rig::new();
    let plane = rig.add("mesh.plane", json!({"segments": 2}));
    let field = formula(&mut rig, "position.x * 0.25 + 0.5");
    let stored = rig.then(plane, "field.store", json!({"number": field.wire("value"), "on": "faces"}));
    let values = rig.mesh(stored).attribute("value").unwrap().clone();
    assert_near(&[0, 1].map(|face| values.get(face).x), &[0.375, 0.625], 1e-6);

    let baked = rig.then(plane, "field.to_image", json!({"value": field.wire("vector"), "holds": "data", "size": 8}));
    let image = rig.image(baked, "image");
    assert_near(&[0, 7].map(|texel| image.stored(texel).x), &[0.28125, 0.71875], 1e-5);
}

#[test]
fn delete_faces_takes_a_field() {
    let mut rig = Rig::new();
    let plane = rig.add("mesh.plane", json!({"segments": 4}));
    let right = formula(&mut rig, "position.x > 0.4");
    let left = rig.then(plane, "mesh.delete", json!({"field": right.wire("value")}));
    let mesh: Mesh = rig.mesh(left);
    assert_eq!((mesh.faces.len(), mesh.bounds().unwrap()[1].x), (12, 0.5));
}

#[test]
fn a_click_on_a_transformed_mesh_is_an_impact_in_the_effect_s_own_space() {
    let mut rig = Rig::new();
    let impacts = rig.add("field.impacts", json!({}));
    let dented = moved_by(&mut rig, impacts.wire("spot"));
    let placed = rig.then(dented, "mesh.transform", json!({"move": [10, 0, 0], "size": 4}));
    let place = kiln_nodes::fields::impact_place(&rig.mesh(placed), vec3(12.0, 0.0, -1.0));
    assert_near(&place.to_array(), &[0.5, 0.0, -0.25], 1e-5);
}

#[test]
fn unreal_s_margin_without_a_player_covers_where_the_offset_goes() {
    for (text, least) in [("vec(0, 50, 0)", 50.0), ("vec(0, time * 10, 0)", 600.0)] {
        let mut rig = Rig::new();
        let field = formula(&mut rig, text);
        let moved = moved_by(&mut rig, field.wire("vector"));
        rig.then(moved, "export.engine", json!({"engine": "unreal"}));
        rig.bake().unwrap();
        let facts: Json = serde_json::from_slice(&std::fs::read(rig.path("out/unreal/effect.json")).unwrap()).unwrap();
        let metres = facts["margin"].as_f64().unwrap() / 100.0;
        assert!((least..least + 5.0).contains(&metres), "{metres}");
    }
}

#[test]
fn a_second_way_of_blending_warns_that_it_replaces_the_first() {
    let mut rig = Rig::new();
    let plane = rig.add("mesh.plane", json!({}));
    let added = rig.then(plane, "field.set_surface", json!({"alpha_mode": "add"}));
    let blended = rig.then(added, "field.set_surface", json!({"alpha_mode": "blend"}));
    rig.mesh(blended);
    assert!(matches!(&rig.warnings[..], [own] if own.contains("either blends or adds")), "{:?}", rig.warnings);
}

#[test]
fn ten_images_of_float_data_play_and_read_as_they_are_stored() {
    for (is_grey, repeats) in [(true, true), (false, true), (false, false)] {
        let mut rig = Rig::new();
        // Two by two texels, of which the first is 1 in red and 0.25 in green.
        let first = if is_grey { Vec3::ONE } else { vec3(1.0, 0.25, 0.0) };
        let mut sum = formula(&mut rig, "0");
        for index in 0..10 {
            let texels = [first, Vec3::ZERO, Vec3::ZERO, Vec3::ZERO].map(|texel| texel * (index + 1) as f32 / 55.0);
            let floats = texels.iter().flat_map(|texel| texel.to_array().into_iter().take(if is_grey { 1 } else { 3 }));
            let image = Image::from_floats(2, 2, Role::Data, floats.collect());
            let file = rig.write(&format!("{index}.exr"), encode(&image, Format::Exr).unwrap());
            let image = rig.add("texture.source", json!({"file": file, "role": "data"}));
            let sample = rig.filter(image, "field.sample_image", json!({"repeat": repeats}));
            let inputs = json!({"expression": "u + v", "u": sum.wire("vector"), "v": sample.wire("color")});
            sum = rig.add("field.expression", inputs);
        }
        let weight = |at: f32| match (at / 2.0 + 0.5, repeats) {
            (uv, true) => 1.0 - 2.0 * (uv - 0.25).abs().min((uv - 1.25).abs()),
            (uv, false) => (1.5 - 2.0 * uv).clamp(0.0, 1.0),
        };
        for (rest, offset) in offsets(&mut rig, sum.wire("vector"), 0.0) {
            assert!(offset.abs_diff_eq(first * weight(rest.x) * weight(rest.z), 3e-4), "{offset} at {rest}");
        }
        let moved = moved_by(&mut rig, sum.wire("vector"));
        rig.then(moved, "export.engine", json!({"engine": "three"}));
        rig.bake().unwrap();
    }
}

#[test]
fn triplanar_shows_its_image_the_right_way_round_on_each_side() {
    let mut rig = Rig::new();
    let group = concat!(env!("CARGO_MANIFEST_DIR"), "/../projects/groups/triplanar.kiln");
    rig.document = project::load(group.as_ref(), registry()).unwrap();
    let find = |type_id: &str| Added(*rig.document.nodes.iter().find(|(_, node)| node.type_id == type_id).unwrap().0);
    let [input, output] = ["layout.input.image", "layout.output.color"].map(find);
    let ramps = (0..64 * 64).flat_map(|texel| [4 * (texel % 64) as u8, 4 * (texel / 64) as u8, 0]).collect();
    let file = rig.write("ramps.png", encode(&Image::from_bytes(64, 64, Role::Data, ramps), Format::Png8).unwrap());
    let image = rig.add("texture.source", json!({"file": file, "role": "data"}));
    rig.set(input, json!({"in": image.wire("image")}));
    let cube = rig.add("mesh.box", json!({"size": [0.5, 0.5, 0.5]}));
    let cube = rig.then(cube, "mesh.transform", json!({"move": [0.5, 0.5, 0.5]}));
    let inputs = json!({"type": "color", "color": output.wire("out"), "on": "corners", "result": "seen"});
    let stored = rig.then(cube, "field.store", inputs);
    let mesh = rig.mesh(stored);
    for face in 0..6 {
        let [a, b, c] = [0, 1, 2].map(|corner| mesh.attribute("seen").unwrap().get(4 * face + corner).truncate());
        // V runs down, so an anticlockwise face has a negative area in the image.
        assert_near(&[(b - a).cross(c - a).z], &[-0.25], 0.01);
    }
}
