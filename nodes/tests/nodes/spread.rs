use glam::Vec3;
use kiln_graph::value::Mesh;
use serde_json::json;

use crate::rig::Rig;

fn distances(mesh: &Mesh) -> impl Iterator<Item = (Vec3, f32)> {
    let spread = mesh.attribute("spread").unwrap();
    mesh.positions.iter().enumerate().map(move |(point, at)| (*at, spread.get(point).x))
}

#[test]
fn it_is_the_straight_line_on_a_plane_and_the_arc_on_a_ball() {
    let mut rig = Rig::new();
    let plane = rig.add("mesh.plane", json!({"segments": 40}));
    let spread = rig.then(plane, "field.spread", json!({"point": [0, 5, 0]}));
    for (at, distance) in distances(&rig.mesh(spread)) {
        assert!((distance - at.length()).abs() < 0.03, "{distance} at {at}");
    }
    let ball = rig.add("mesh.sphere", json!({"segments": 64, "rings": 48}));
    let spread = rig.then(ball, "field.spread", json!({"point": [2, 0, 0]}));
    for (at, distance) in distances(&rig.mesh(spread)) {
        assert!((distance - at.angle_between(Vec3::X)).abs() < 0.08, "{distance} at {at}");
    }
}

#[test]
fn it_crosses_a_small_gap_between_pieces() {
    let mut rig = Rig::new();
    let near = rig.add("mesh.plane", json!({"segments": 20}));
    let far = rig.then(near, "mesh.transform", json!({"move": [2.02, 0, 0]}));
    let both = rig.then(near, "destruction.merge", json!({}));
    rig.set(both, json!({"meshes": far.wire("mesh")}));
    let spread = rig.then(both, "field.spread", json!({}));
    for (at, distance) in distances(&rig.mesh(spread)) {
        assert!((distance - at.length()).abs() < 0.1, "{distance} at {at}");
    }
}

#[test]
fn on_a_tree_it_is_never_shorter_than_the_straight_line_and_goes_round_by_the_trunk() {
    let mut rig = Rig::new();
    let tree = rig.add("tree.grow", json!({"levels": 2}));
    let start = *rig.mesh(tree).positions.iter().max_by(|a, b| a.x.total_cmp(&b.x)).unwrap();
    let spread = rig.then(tree, "field.spread", json!({"point": start.to_array()}));
    let detours = Vec::from_iter(distances(&rig.mesh(spread)).map(|(at, distance)| distance - at.distance(start)));
    assert!(detours.iter().all(|detour| *detour > -0.8), "{:?}", detours.iter().copied().reduce(f32::min));
    assert!(detours.iter().any(|detour| *detour > 2.0));
}
