//! A game's hits, its questions about the ground and the water, and its own clock, in all four engines.

use std::path::Path;

use glam::{Vec2, Vec3};
use kiln_nodes::lava::state_after;
use kiln_nodes::tree::effect::BendEffect;
use serde_json::json;

use super::graph::Graph;
use super::hlsl_players::Call::{self, Advance, GroundValue, LeaveOutTimedHits, Look, Pause, Seek, Wait};
use super::part_calls::Answers;
use super::{Export, hits, lava, tree};
use crate::graphs::Row;

const ENGINES: [&str; 4] = ["godot", "three", "unity", "unreal"];

fn branching_tree(sources: &Path) -> Row {
    let mut nodes = tree(sources);
    nodes.insert(1, ("tree.extract", json!({})));
    nodes
}

#[test]
fn a_games_hits_take_the_timelines_branches_and_swing_as_its_hits_do() {
    let mut calls = vec![LeaveOutTimedHits, Seek(0.0), Pause];
    let mut now = 0.0;
    for hit in hits().as_array().unwrap() {
        let vector = |name: &str| serde_json::from_value::<[f32; 3]>(hit[name].clone()).unwrap().into();
        let time = hit["time"].as_f64().unwrap();
        let strength = hit["strength"].as_f64().unwrap() as f32;
        calls.push(Advance(time - now));
        calls.push(Call::Hit { point: vector("point"), direction: vector("direction"), strength });
        now = time;
    }
    // A paused effect stands still in the game's frames.
    calls.extend([Advance(0.6 - now), Wait(5.0), Look]);
    for engine in ENGINES {
        let export = Export::new(engine, branching_tree);
        let mut answers = Answers::to(&calls, engine, &export);
        let bend = export.mesh.layers.iter().find_map(|layer| layer.effect::<BendEffect>()).unwrap();
        assert!(bend.hits.iter().any(|hit| hit.branch > 0));
        for hit in bend.hits.iter() {
            assert_eq!(answers.next("hit"), [hit.branch as f32], "{engine}");
        }
        export.assert_moved_as_in_kiln(0.6, answers.moves());
    }
}

/// Two floors 40 m apart, the second of them turned, which no one plane of UVs fits.
fn two_floors(sources: &Path) -> Row {
    let floors = "v 0 0 0\nv 0 0 4\nv 4 0 4\nv 4 0 0\nv 44 2 0\nv 40 2 0\nv 40 2 4\nv 44 2 4\n\
        vt 0 1\nvt 0 0\nvt 1 0\nvt 1 1\nf 1/1 2/2 3/3 4/4\nf 5/1 6/2 7/3 8/4\n";
    let file = sources.join("floors.obj");
    std::fs::write(&file, floors).unwrap();
    let mut nodes = lava(sources);
    nodes.insert(0, ("mesh.source", json!({"file": file})));
    nodes[3].1 = json!({"mesh": "@1.mesh"});
    nodes
}

#[test]
fn the_grounds_value_is_right_on_each_of_two_floors() {
    const STEPS: u32 = 40;
    let texels = [[3, 2], [30, 20], [57, 33], [44, 9], [12, 30]];
    let mut calls = vec![Seek((f64::from(STEPS) + 0.5) * 0.05), Pause];
    for [x, y] in texels {
        let at = 4.0 * (Vec2::new(x as f32, y as f32) + 0.5) / Vec2::new(61.0, 37.0);
        calls.push(GroundValue(Vec3::new(at.x, 0.5, at.y)));
        calls.push(GroundValue(Vec3::new(44.0 - at.y, 2.5, at.x)));
    }
    calls.push(GroundValue(Vec3::new(20.0, 0.0, 2.0)));
    for engine in ENGINES {
        let export = Export::new(engine, two_floors);
        let state = state_after(export.melt(), STEPS);
        let mut answers = Answers::to(&calls, engine, &export);
        let mut solid = 0;
        for [x, y] in texels {
            let texel = &state[4 * (y * 61 + x)..][..4];
            let wanted = if texel[3] < 200 { 0 } else { texel[0].max(texel[2]) };
            solid += usize::from(wanted > 0);
            for floor in ["first", "second"] {
                assert_eq!(answers.next("ground"), [f32::from(wanted)], "{engine}, {floor} floor, texel {x}, {y}");
            }
        }
        assert!(solid >= 2);
        assert_eq!(answers.next("ground"), [0.0], "{engine}, between the floors");
    }
}

#[test]
fn the_surfaces_height_is_that_of_the_point_that_a_wave_has_carried_there() {
    const SECONDS: f32 = 1.7;
    const SWELL: f32 = 0.4;
    let stand = Vec3::new(3.0, 1.0, -2.0);
    let moved = |rest: Vec3| {
        let phase = 0.9 * rest.x + 0.5 * rest.z - 2.0 * SECONDS;
        rest + SWELL * Vec3::new(phase.cos(), phase.sin(), 0.5 * phase.cos())
    };
    let places = [[0.0, 0.0], [1.3, -2.2], [-3.1, 0.7], [2.0, 3.0]].map(|[x, z]| moved(stand + Vec3::new(x, 0.0, z)));
    let mut calls = vec![Call::Stand(stand), Call::Number("swell", SWELL), Seek(SECONDS.into()), Pause];
    calls.extend(places.map(|place| Call::SurfaceHeight(place.with_y(7.0))));
    for engine in ENGINES {
        let mut graph = Graph::default();
        let mesh = graph.add("mesh.plane", json!({"width": 10, "length": 10}), "mesh");
        let world = graph.add("field.position", json!({}), "world");
        let swell = graph.add("field.game_value", json!({"name": "swell", "value": 1}), "value");
        let phase = graph.add(
            "field.expression",
            json!({"expression": "0.9 * u.x + 0.5 * u.z - 2 * time", "u": world}),
            "value",
        );
        let offset =
            graph.formula(json!({"expression": "vec(cos(a), sin(a), 0.5 * cos(a)) * b", "a": phase, "b": swell}));
        let mesh = graph.add("field.set_position", json!({"mesh": mesh, "offset": offset, "space": "world"}), "mesh");
        let mut answers = Answers::to(&calls, engine, &graph.export(engine, &mesh));
        for place in places {
            let height = answers.next("height")[0];
            assert!((height - place.y).abs() < 0.005, "{engine}: {height} at {place}");
        }
    }
}
