//! Effects through the nodes that rebuild a mesh.

use crate::rig::pose_at;
use glam::{Affine3A, Quat, Vec3, vec3};
use kiln_graph::value::{Mesh, Type, Value};
use kiln_nodes::registry;
use serde_json::json;

use crate::rig::{Added, Rig};

const TIME: f64 = 1.7;

fn windy_tree(rig: &mut Rig) -> Added {
    let tree = rig.add("tree.grow", json!({"levels": 2}));
    rig.then(tree, "tree.wind", json!({"strength": 1.5}))
}

fn waving(rig: &mut Rig, mesh: Added) -> Added {
    let wave = rig.add("field.expression", json!({"expression": "vec(0.1, 0.3, 0) * sin(position.x * 3 + time)"}));
    rig.then(mesh, "field.set_position", json!({"offset": wave.wire("vector")}))
}

fn posed(rig: &mut Rig, node: Added) -> Vec<Vec3> {
    let mesh = pose_at(rig.mesh(node).into(), TIME);
    mesh.faces.corners.iter().map(|&point| mesh.positions[point as usize]).collect()
}

fn assert_alike(got: &[Vec3], wanted: impl IntoIterator<Item = Vec3>) {
    let wanted = Vec::from_iter(wanted);
    let furthest = got.iter().zip(&wanted).map(|(got, wanted)| got.distance(*wanted)).fold(0.0, f32::max);
    assert!(got.len() == wanted.len() && furthest < 1e-3, "{} of {} corners, {furthest} off", got.len(), wanted.len());
}

fn effects(mesh: &Mesh) -> Vec<&'static str> {
    mesh.layers.iter().map(|layer| layer.effect.name()).collect()
}

#[test]
fn every_node_of_one_mesh_keeps_its_effects_and_hierarchy_or_warns() {
    // These apply or replace effects by their nature, or need more inputs than a mesh.
    let others = [
        "mesh.source",
        "mesh.scatter",
        "mesh.delete",
        "image.paint",
        "attribute.from_image",
        "lava.material",
        "destruction.apply_mask",
        "subdivision.displace",
        "subdivision.compare",
        "tree.leaf",
    ];
    let mut rig = Rig::new();
    let tree = windy_tree(&mut rig);
    let waving = waving(&mut rig, tree);
    let tinted = rig.then(waving, "field.set_surface", json!({"color": [1, 0, 0]}));
    let wanted = effects(&rig.mesh(tinted));
    let mut tried = 0;
    for node_type in registry().iter().filter(|own| !others.contains(&own.id) && !own.id.starts_with("layout.")) {
        if node_type.inputs.first().is_none_or(|input| input.ty() != Type::Mesh) {
            continue;
        }
        let small = [("level", 1), ("resolution", 1024), ("pieces", 3)];
        let small = small.into_iter().filter(|(id, _)| node_type.find_input(id).is_some());
        let node = rig.then(tinted, node_type.id, small.collect());
        for output in node_type.outputs.iter().filter(|output| output.ty == Type::Mesh && output.id != "peak") {
            let place = format!("{}.{}", node_type.id, output.id);
            let Value::Mesh(mesh) = rig.get(node, output.id).expect(&place) else { panic!("{place} is no mesh") };
            let lost = Vec::from_iter(wanted.iter().filter(|effect| !effects(&mesh).contains(effect)));
            assert!(lost.iter().all(|effect| rig.warnings.concat().contains(*effect)), "{place} loses {lost:?}");
            if lost.is_empty() {
                assert!(mesh.hierarchy.is_some(), "{place} loses the hierarchy");
                let moved = pose_at(mesh.clone(), TIME);
                assert!(moved.bounds() != mesh.bounds(), "{place} does not move");
            }
            tried += 1;
        }
    }
    assert!(tried > 20);
}

#[test]
fn transform_takes_wind_and_fields_with_it() {
    let mut rig = Rig::new();
    let tree = windy_tree(&mut rig);
    let before = waving(&mut rig, tree);
    let after = rig.then(before, "mesh.transform", json!({"rotate": [0, 70, 0], "move": [2, 0, 1], "size": 2}));
    let turn = Quat::from_rotation_y(70f32.to_radians());
    let transform = Affine3A::from_scale_rotation_translation(Vec3::splat(2.0), turn, vec3(2.0, 0.0, 1.0));
    let wanted = posed(&mut rig, before).into_iter().map(|place| transform.transform_point3(place));
    assert_alike(&posed(&mut rig, after), wanted);
}

#[test]
fn merge_keeps_each_mesh_s_own_effects() {
    let mut rig = Rig::new();
    let tree = windy_tree(&mut rig);
    let plane = rig.add("mesh.plane", json!({"segments": 6}));
    let sea = waving(&mut rig, plane);
    let swell = waving(&mut rig, sea);
    let merged = rig.add("destruction.merge", json!({}));
    let mut wanted = Vec::new();
    for own in [sea, tree, plane, swell] {
        rig.set(merged, json!({"meshes": own.wire("mesh")}));
        wanted.extend(posed(&mut rig, own));
    }
    assert_alike(&posed(&mut rig, merged), wanted);
    assert_eq!(rig.warnings, [""; 0]);
}

#[test]
fn three_scattered_trees_are_three_plants() {
    let mut rig = Rig::new();
    let tree = windy_tree(&mut rig);
    let ground = rig.add("mesh.plane", json!({"width": 30}));
    let grove = rig.then(ground, "mesh.scatter", json!({"item": tree.wire("mesh"), "count": 3, "turn": 90}));
    let [one, three] = [tree, grove].map(|node| rig.mesh(node).hierarchy.unwrap());
    assert_eq!(three.branches.len(), 3 * one.branches.len());
    assert_eq!(three.branches.iter().filter(|branch| branch.level == 0).count(), 3);
}

#[test]
fn layers_that_start_alike_are_the_same_only_if_they_go_on_alike() {
    let mut rig = Rig::new();
    let pole = rig.add("mesh.cylinder", json!({}));
    let [first, again, other] = ["1 + 2 * time", "1 + 2 * time", "1 + 4 * time"].map(|expression| {
        let strength = rig.add("field.expression", json!({"expression": expression}));
        let windy = rig.then(pole, "tree.wind", json!({"strength": strength.wire("value")}));
        rig.mesh(windy).layers
    });
    assert!(first == again && first != other);
}
