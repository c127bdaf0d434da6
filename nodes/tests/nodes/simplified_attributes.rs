//! Simplify spends its triangles on attributes too, and keeps their seams.

use glam::{Vec2, Vec3};
use kiln_graph::value::mesh::names;
use serde_json::json;

use crate::destruction::is_closed;
use crate::rig::Rig;
use crate::sheets::{Sheet, places, spot};

fn is_painted(at: Vec2) -> bool {
    at.distance(Vec2::new(0.4, 0.55)) < 0.2
}

#[test]
fn a_painted_spot_keeps_its_outline_in_colours_and_in_what_a_layer_reads() {
    let mut rig = Rig::new();
    let color = |at| Vec3::splat(f32::from(is_painted(at)));
    let painted = rig.source("painted.obj", Sheet { color: Some(color), ..Sheet::hilly(40) }.obj());
    let read = rig.add("field.attribute", json!({"name": "color"}));
    let glowing = rig.then(painted, "field.set_surface", json!({"emission": read.wire("value")}));
    let only_in_layer =
        rig.then(glowing, "field.store", json!({"type": "color", "color": [1, 1, 1], "result": "color"}));
    for (source, is_hidden) in [(painted, false), (only_in_layer, true)] {
        let node = rig.then(source, "mesh.simplify", json!({"ratio": 0.2}));
        let [before, after] = [source, node].map(|own| rig.mesh(own));
        assert!(after.faces.len() <= 640);
        let mut names = after.attributes.keys();
        let name = if is_hidden { names.find(|name| name.starts_with('.')).unwrap() } else { names::COLOR };
        for at in places() {
            let [wanted, got] = [&before, &after].map(|mesh| spot(mesh, at, 1.0).unwrap().value(name).unwrap().x);
            assert!((got - wanted).abs() < 0.1, "{name} is {got} at {at}, not {wanted}");
        }
    }
}

#[test]
fn noisy_colours_do_not_keep_it_from_its_goal() {
    let mut rig = Rig::new();
    let color = |at: Vec2| Vec3::splat((at.dot(Vec2::new(912.7, 377.3)).sin() * 437.5).rem_euclid(1.0));
    let scan = rig.source("scan.obj", Sheet { color: Some(color), ..Sheet::hilly(40) }.obj());
    let node = rig.then(scan, "mesh.simplify", json!({"ratio": 0.25}));
    assert!(rig.mesh(node).faces.len() <= 800);
}

#[test]
fn no_triangle_comes_to_span_two_islands_of_a_later_uv_set() {
    let mut rig = Rig::new();
    let left = Sheet { place: |at| (Sheet::hilly(0).place)(at * Vec2::new(0.5, 1.0)), ..Sheet::flat(16) };
    let right = Sheet { place: |at| (Sheet::hilly(0).place)(at * Vec2::new(0.5, 1.0) + Vec2::X * 0.5), ..left };
    let floor = rig.source("floor.obj", left.obj() + &Sheet { uv: |at| at + 5.0, ..right }.obj());
    let first = rig.add("field.uv", json!({}));
    let moved = rig.then(
        floor,
        "field.store",
        json!({"type": "vector", "vector": first.wire("uv"), "on": "corners", "result": "uv1"}),
    );
    let whole = rig.then(moved, "mesh.unwrap", json!({"method": "plane", "side": "top"}));
    let node = rig.then(whole, "mesh.simplify", json!({"ratio": 0.1}));
    let mesh = rig.mesh(node);
    assert!(mesh.faces.len() <= 110, "{} faces", mesh.faces.len());
    let uvs = mesh.on_corners(mesh.attribute("uv1").unwrap());
    for face in 0..mesh.faces.len() {
        assert_eq!(mesh.faces.range(face).filter(|&corner| uvs.get(corner).x > 3.0).count() % 3, 0);
    }
}

/// Flat where X is under a half.
fn ripples(at: Vec2) -> f32 {
    0.04 * (at.x - 0.5).max(0.0) * (40.0 * at.x).sin() * (30.0 * at.y).cos()
}

#[test]
fn a_large_mesh_gives_its_triangles_to_where_the_detail_is() {
    let mut rig = Rig::new();
    let sheet = Sheet { place: |at| Vec3::new(at.x, ripples(at), at.y), ..Sheet::flat(400) };
    let source = rig.source("land.obj", sheet.obj());
    let node = rig.then(source, "mesh.simplify", json!({"ratio": 0.1}));
    let mesh = rig.mesh(node);
    assert!((31_900..=32_000).contains(&mesh.faces.len()), "{} faces", mesh.faces.len());
    let is_on_the_flat = |face: &&[u32]| face.iter().all(|&point| mesh.positions[point as usize].x < 0.49);
    let on_the_flat = mesh.faces.iter().filter(is_on_the_flat).count();
    assert!(on_the_flat < mesh.faces.len() / 50, "{on_the_flat} faces");
    for at in places() {
        let error = (spot(&mesh, at, 1.0).unwrap().height - ripples(at)).abs();
        assert!(error < 3e-4, "{error} at {at}");
    }
}

#[test]
fn a_large_ball_with_a_seam_stays_closed_and_near_the_largest_error() {
    let mut rig = Rig::new();
    let ball = rig.add("mesh.sphere", json!({"radius": 1, "segments": 600, "rings": 300}));
    for (ratio, error) in [(0.5, 1.0), (0.03, 1.0), (0.0, 0.1)] {
        let node = rig.then(ball, "mesh.simplify", json!({"ratio": ratio, "error": error}));
        let mesh = rig.mesh(node);
        assert!(is_closed(&mesh) && mesh.faces.len() as f32 <= 360_000.0 * f32::max(ratio, 0.02), "at {ratio}");
        let middle = |face: &[u32]| face.iter().map(|&point| mesh.positions[point as usize]).sum::<Vec3>() / 3.0;
        let deepest = mesh.faces.iter().map(|face| 1.0 - middle(face).length()).fold(0.0, f32::max);
        // meshoptimizer's error is a mean over the faces around a point, so the deepest lies somewhat deeper.
        assert!(deepest < 2.0 * error / 100.0 * 12f32.sqrt(), "{deepest} at {ratio}");
    }
}
