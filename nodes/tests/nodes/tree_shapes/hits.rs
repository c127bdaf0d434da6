use std::f32::consts::PI;

use glam::{Vec3, vec3};
use kiln_graph::value::Json;
use kiln_nodes::tree::effect::BendEffect;
use serde_json::json;

use super::model::{Log, Model, ending_at, outside, reading};
use crate::rig::{Rig, pose_at};

const ARCH_TIP: [f32; 3] = [4.0, 5.0, 0.0];
const ARCH_TOP: Vec3 = vec3(2.0, 7.0, 0.0);

/// A branch that is half a circle, with a straight one under its arch.
fn arch() -> Model {
    let on_circle = |step: u8| {
        let (sin, cos) = (PI * f32::from(step) / 32.0).sin_cos();
        vec3(2.0 - 2.0 * cos, 5.0 + 2.0 * sin, 0.0)
    };
    let mut model = Model::with_trunk();
    model.tube(&Vec::from_iter((0..=32).map(on_circle)), 0.1);
    model.stick(([0.0, 4.0, 0.0], [2.4, 6.4, 0.0], 0.08));
    model
}

fn read_json(rig: &Rig, file: &str) -> Json {
    serde_json::from_slice(&std::fs::read(rig.path("out").join(file)).unwrap()).unwrap()
}

#[test]
fn capsules_hold_a_curved_branch_and_not_the_air_under_it() {
    let mut rig = Rig::new();
    let tree = arch().extract_in(&mut rig);
    let packed = rig.then(tree, "tree.encode", json!({}));
    rig.add("export.data", json!({"data": packed.wire("branches"), "file": "tree.json"}));
    rig.bake().unwrap();
    let mesh = rig.mesh(tree);
    let arch = ending_at(&mesh, ARCH_TIP);
    let log = |capsule: &Json| -> Log {
        serde_json::from_value(json!([capsule["start"], capsule["end"], capsule["radius"]])).unwrap()
    };
    let table = read_json(&rig, "tree.json");
    let chain = Vec::from_iter(table["branches"][arch as usize]["capsules"].as_array().unwrap().iter().map(log));
    assert!((4..=16).contains(&chain.len()) && chain.iter().all(|capsule| capsule.2 < 0.16), "{chain:?}");
    let gap = |at: Vec3| chain.iter().map(|&capsule| outside(capsule, at).0).fold(f32::MAX, f32::min);
    let mut bark = (0..mesh.positions.len()).filter(|&point| reading(&mesh, point).branch == arch);
    assert!(bark.all(|point| gap(mesh.positions[point]) < 1e-5));
    assert!(gap(ARCH_TOP - 0.2 * Vec3::Y) > 0.0 && gap(vec3(2.0, 5.0, 0.0)) > 1.7);
}

#[test]
fn a_hit_on_the_top_of_an_arch_takes_the_arch() {
    let mut rig = Rig::new();
    let tree = arch().extract_in(&mut rig);
    let bend = rig.then(tree, "tree.bend", json!({"hit_point": ARCH_TOP.to_array(), "hit_strength": 1}));
    let mesh = rig.mesh(bend);
    let arch = ending_at(&mesh, ARCH_TIP);
    assert_eq!(mesh.effect::<BendEffect>().cloned().unwrap().hits[0].branch, arch);
}

#[test]
fn a_branch_snaps_though_another_bent_tree_is_merged_after_its_own() {
    let mut rig = Rig::new();
    let tree = arch().extract_in(&mut rig);
    let arch = ending_at(&rig.mesh(tree), ARCH_TIP);
    let struck = rig.then(tree, "tree.bend", json!({"hit_point": ARCH_TOP.to_array(), "hit_strength": 3}));
    let untouched = rig.then(tree, "tree.bend", json!({}));
    let both = rig.add("destruction.merge", json!({"meshes": struck.wire("mesh")}));
    rig.set(both, json!({"meshes": untouched.wire("mesh")}));
    let snapped = rig.then(both, "tree.snap", json!({}));
    let fallen = pose_at(rig.mesh(snapped).into(), 20.0);
    let bark = (0..fallen.positions.len()).filter(|&point| reading(&fallen, point).branch == arch);
    let lowest = bark.map(|point| fallen.positions[point].y).fold(f32::MAX, f32::min);
    assert!(lowest < 2.0, "it hangs at {lowest} m");
}
