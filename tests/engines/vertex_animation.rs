//! Export Vertex Animation's player in each engine.

use glam::Vec3;
use serde_json::json;

use super::godot::{COMPATIBILITY, in_scene};
use super::graph::Graph;
use super::three::{in_page, vectors};
use super::{Export, hlsl};

/// Between two frames, in the second loop.
const TIME: f64 = 2.8;

/// A plane that slides at 1 m/s along X and 0.5 m/s along Z, by a Transform that no shader could follow.
fn sliding(engine: &str) -> Export {
    let mut graph = Graph::default();
    let plane = graph.plane();
    let [x, z] = [1.0, 0.5].map(|speed| graph.add("value.time", json!({"speed": speed}), "seconds"));
    let way = graph.add("value.combine", json!({"x": x, "z": z}), "vector");
    let slid = graph.add("mesh.transform", json!({"mesh": plane, "move": way}), "mesh");
    graph.add("export.vat", json!({"mesh": slid, "end": 2, "rate": 2, "name": "effect", "engine": engine}), "");
    graph.bake(&format!("{engine}/effect"), &slid)
}

fn assert_slid(moves: impl IntoIterator<Item = (Vec3, Vec3)>) {
    let offsets = Vec::from_iter(moves.into_iter().map(|(rest, moved)| moved - rest));
    let is_right = |offset: &Vec3| offset.abs_diff_eq(Vec3::new(0.8, 0.0, 0.4), 1e-3);
    assert!(offsets.len() >= 49 && offsets.iter().all(is_right), "{:?}", offsets.first());
}

#[test]
fn each_engine_blends_the_frames_and_loops() {
    assert_slid(vectors(in_page(&sliding("three"), &format!("effect.seek({TIME}); return moves();"))));
    let lines = [&format!("effect.seek({TIME})"), "return moves()"];
    assert_slid(vectors(in_scene(&sliding("godot"), COMPATIBILITY, &lines)));
    for (engine, name) in hlsl::ENGINES {
        assert_slid(hlsl::moves(engine, &sliding(name), TIME));
    }
}
