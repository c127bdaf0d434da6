//! Runs Unity's and Unreal's players, and then their HLSL on the GPU, on data that has been through each engine's own
//! conversions.

use std::path::Path;

use glam::{Vec2, Vec3, Vec4};
use kiln_graph::eval::files::Disk;
use kiln_graph::value::mesh::names;
use kiln_nodes::lava::state_after;
use kiln_nodes::tree::effect::BendEffect;
use kiln_shaders::table::Table;
use serde_json::json;

use super::hlsl_players::{Call, UnrealMaterial, play_in_unity, play_in_unreal};
use super::hlsl_probe::Corner;
use super::hlsl_shader::Shader;
use super::{AWKWARD, Export, HIDDEN, collapsed_tiles, everything, lava, rounded_box, texel_centres, tiles, tree};
use crate::graphs::Row;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Engine {
    Unity,
    Unreal,
}

pub const ENGINES: [(Engine, &str); 2] = [(Engine::Unity, "unity"), (Engine::Unreal, "unreal")];

/// What its glTF importer does.
impl Engine {
    /// The same change brings a direction back.
    pub fn direction(self, way: Vec3) -> Vec3 {
        match self {
            Self::Unity => Vec3::new(-way.x, way.y, way.z),
            Self::Unreal => Vec3::new(way.x, way.z, way.y),
        }
    }

    pub fn units_a_metre(self) -> f32 {
        if self == Self::Unreal { 100.0 } else { 1.0 }
    }

    pub fn place(self, metres: Vec3) -> Vec3 {
        self.direction(metres) * self.units_a_metre()
    }

    fn tangent(self, way: Vec3) -> Vec3 {
        if self == Self::Unity { Vec3::new(way.x, way.y, -way.z) } else { self.direction(way) }
    }

    fn uv(self, uv: Vec2) -> Vec2 {
        if self == Self::Unity { Vec2::new(uv.x, 1.0 - uv.y) } else { uv }
    }
}

/// Each corner of the exported GLB: its place, and what the engine makes of it.
pub fn imported(engine: Engine, export: &Export) -> (Vec<Vec3>, Vec<Corner>) {
    let mesh = kiln_nodes::formats::mesh::load(&mut Disk::default(), &export.folder.join("effect.glb")).unwrap();
    let mut corners = Vec::new();
    for face in 0..mesh.faces.len() {
        for corner in mesh.faces.range(face) {
            let value = |name: &str| mesh.attribute(name).map(|own| own.get(mesh.element(own.domain, face, corner)));
            let rest = mesh.positions[mesh.faces.corners[corner] as usize];
            let uv = |set| value(&names::uv(set)).unwrap_or_default().truncate().truncate();
            let own = Corner {
                position: engine.place(rest),
                normal: engine.direction(value(names::NORMAL).unwrap().truncate()),
                tangent: engine.tangent(value(names::TANGENT).unwrap_or(Vec4::X).truncate()),
                sets: std::array::from_fn(|set| engine.uv(uv(set))),
            };
            corners.push((rest, own));
        }
    }
    corners.into_iter().unzip()
}

/// Each vertex of the exported GLB, and where the engine's shader puts it after these calls, in Kiln's axes.
pub fn moves_after(engine: Engine, export: &Export, calls: &[Call]) -> Vec<(Vec3, Vec3)> {
    let (rests, corners) = imported(engine, export);
    let moved = Shader::after(engine, export, calls).run("return moved_place(corner);", &corners);
    rests.into_iter().zip(moved.into_iter().map(|place| engine.direction(place) / engine.units_a_metre())).collect()
}

/// The same after a seek.
pub fn moves(engine: Engine, export: &Export, time: f64) -> Vec<(Vec3, Vec3)> {
    moves_after(engine, export, &[Call::Seek(time)])
}

/// Each vertex, and the emission of a pixel there.
pub fn glows_after(engine: Engine, export: &Export, calls: &[Call]) -> Vec<(Vec3, Vec3)> {
    let (rests, corners) = imported(engine, export);
    rests.into_iter().zip(Shader::after(engine, export, calls).run("return emission(corner);", &corners)).collect()
}

#[test]
fn the_hlsl_lava_equals_the_rust_one() {
    for (engine, name) in ENGINES {
        let export = Export::new(name, lava);
        let melt = export.melt();
        let texel = |at: usize| Vec3::new((at % melt.width) as f32, (at / melt.width) as f32, 0.0);
        let texels = (0..melt.width * melt.height).map(|at| Corner { position: texel(at), ..Corner::default() });
        let texels = Vec::from_iter(texels);
        let red = |texel: &str| {
            format!(
                "kiln_lava_red(kiln_start, kiln_arrival, int2({texel}), int(kiln_steps), int(kiln_rate), int(kiln_threshold))"
            )
        };
        for steps in export.step_counts() {
            let mut shader = Shader::after(engine, &export, &[Call::Seek(f64::from(steps) * melt.step_seconds)]);
            let statement = if engine == Engine::Unity {
                format!("return ((float3){});", red("corner.position.xy"))
            } else {
                // The count of steps is known only inside the node.
                let early = format!("return ((float3){});\nKilnMoved moved = kiln_move(", red("position.xy"));
                shader.code = shader.code.replace("KilnMoved moved = kiln_move(", &early);
                "return MP_WORLD_POSITION_OFFSET(corner);".to_owned()
            };
            let reds = shader.run(&statement, &texels).into_iter().map(|red| red.x);
            assert!(
                state_after(melt, steps).chunks(4).map(|texel| f32::from(texel[0])).eq(reds),
                "{name} at step {steps}"
            );
        }
    }
}

#[test]
fn unity_s_ground_values_equal_kiln_s() {
    let export = Export::new("unity", lava);
    let [min, max] = export.mesh.bounds().unwrap();
    let places = texel_centres(export.melt()).into_iter().map(|uv| min + (max - min) * Vec3::new(uv.x, 0.0, uv.y));
    let questions = Vec::from_iter(places.map(Call::GroundValue));
    let mut calls = Vec::new();
    let mut wanted = Vec::new();
    for steps in export.step_counts() {
        calls.push(Call::LavaSteps(steps.into()));
        calls.extend_from_slice(&questions);
        let value = |texel: &[u8]| if texel[3] < 200 { 0.0 } else { f32::from(texel[0].max(texel[2])) };
        wanted.extend(state_after(export.melt(), steps).chunks(4).map(value));
    }
    assert!(play_in_unity(&export, &calls)["answers"] == wanted);
}

#[test]
fn a_seek_in_unreal_undoes_a_change_of_the_lava_s_pace() {
    let export = Export::new("unreal", lava);
    let material = UnrealMaterial::of(&export);
    let set = |name: &str, number| Call::Set(name.to_owned(), vec![number]);
    let calls =
        [set("kiln_steps_per_second", 70.0), set("kiln_steps_then", 9.0), set("kiln_then", 1.0), Call::Seek(3.0)];
    let values = play_in_unreal(&export, &material, &calls);
    assert_eq!(["kiln_steps_then", "kiln_then", "kiln_flow"].map(|name| values[name][0]), [60.0, 3.0, 1.0]);
}

#[test]
fn the_hlsl_hides_parts_past_255() {
    for (engine, name) in ENGINES {
        assert_eq!(collapsed_tiles(moves(engine, &Export::new(name, tiles), 0.0)), HIDDEN, "{name}");
    }
    let calls = [Call::Pause, Call::Health(AWKWARD, 0.0), Call::Health("tile0256", 0.001), Call::Wait(0.01)];
    for (engine, name) in ENGINES {
        assert_eq!(
            collapsed_tiles(moves_after(engine, &Export::new(name, tiles), &calls)),
            [0, 255, 300, 1024],
            "{name}"
        );
    }
}

/// Tile 4 goes at the second second.
fn damaged_tiles(sources: &Path) -> Row {
    let mut nodes = tiles(sources);
    nodes[2].1 = json!({"damage": [{"time": 2, "point": [5.1, 0, 0.1], "radius": 0.2, "amount": 10}], "fade": 0});
    nodes
}

#[test]
fn timed_damage_waits_for_play_or_seek_and_stops_with_pause() {
    use Call::{Pause, Play, Seek, Wait};
    for (engine, name) in ENGINES {
        let export = Export::new(name, damaged_tiles);
        for (calls, is_gone) in [
            (&[Wait(9.0)][..], false),
            (&[Wait(9.0), Play, Wait(1.5)], false),
            (&[Wait(9.0), Play, Wait(2.5)], true),
            (&[Seek(2.0)], true),
            (&[Seek(3.0), Seek(1.0), Pause, Wait(9.0), Play, Wait(0.5)], false),
            (&[Pause, Seek(1.0), Wait(9.0), Play, Wait(1.5)], true),
        ] {
            let wanted: &[usize] = if is_gone { &[4] } else { &[] };
            assert_eq!(collapsed_tiles(moves_after(engine, &export, calls)), wanted, "{name} after {calls:?}");
        }
    }
}

#[test]
fn the_hlsl_bend_and_displacement_equal_the_rust_ones() {
    for (engine, name) in ENGINES {
        for effect in [tree, rounded_box, everything] {
            let export = Export::new(name, effect);
            export.assert_moved_as_in_kiln(0.6, moves(engine, &export, 0.6));
        }
    }
}

#[test]
fn the_timeline_s_hits_play_by_themselves_and_a_seek_drops_the_game_s() {
    for (engine, name) in ENGINES {
        let export = Export::new(name, tree);
        export.assert_moved_as_in_kiln(0.75, moves_after(engine, &export, &[Call::Wait(0.75)]));
        let hit = match engine {
            Engine::Unity => Call::Hit { point: Vec3::Y, direction: Vec3::X, strength: 3.0 },
            Engine::Unreal => Call::Set("kiln_hit0_push".to_owned(), vec![9.0, 0.0, 0.0]),
        };
        export.assert_moved_as_in_kiln(0.5, moves_after(engine, &export, &[hit, Call::Wait(0.25), Call::Seek(0.5)]));
    }
}

#[test]
fn a_game_s_hits_in_unity_bend_as_the_timeline_s_do() {
    let export = Export::new("unity", tree);
    let mut calls = vec![Call::LeaveOutTimedHits];
    let mut now = 0.0;
    for hit in super::hits().as_array().unwrap() {
        let [time, strength] = ["time", "strength"].map(|key| hit[key].as_f64().unwrap());
        let vector = |key: &str| Vec3::from(serde_json::from_value::<[f32; 3]>(hit[key].clone()).unwrap());
        calls.push(Call::Wait(time - now));
        calls.push(Call::Hit { point: vector("point"), direction: vector("direction"), strength: strength as f32 });
        now = time;
    }
    calls.push(Call::Wait(0.6 - now));
    export.assert_moved_as_in_kiln(0.6, moves_after(Engine::Unity, &export, &calls));
}

#[test]
fn a_game_s_hits_in_unreal_bend_as_the_timeline_s_do() {
    let export = Export::new("unreal", tree);
    let bend = export.mesh.effect::<BendEffect>().unwrap();
    let table = Table::for_entries(export.mesh.hierarchy.as_ref().unwrap().branches.len());
    let mut calls = vec![Call::Set("kiln_timed_hits".to_owned(), vec![0.0]), Call::Wait(0.6)];
    for (slot, hit) in bend.hits.iter().enumerate() {
        let tip = table.uv(hit.branch as usize).extend(1.0);
        let push = Engine::Unreal.direction(hit.direction) * hit.force / bend.flexibility;
        calls.push(Call::Set(format!("kiln_hit{slot}_place"), tip.to_array().into()));
        calls.push(Call::Set(format!("kiln_hit{slot}_push"), push.to_array().into()));
        calls.push(Call::Set(format!("kiln_hit{slot}_time"), vec![hit.time as f32]));
    }
    export.assert_moved_as_in_kiln(0.6, moves_after(Engine::Unreal, &export, &calls));
    // Games find a hit's place in these sets.
    assert_eq!(["branch_uv_set", "along_uv_set"].map(|key| export.facts()["tree"][key].clone()), [1, 2]);
}
