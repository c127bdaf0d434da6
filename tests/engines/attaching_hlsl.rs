//! Rigs and attaching in Unity and Unreal, against their stand-ins.
//!
//! The game's model is a post that is 2 m tall and 0.2 m wide, and stands at [`STAND`]. Its upper half is on the bone
//! "Hand.R", which `bend` lays forward along +Z.

use glam::{Vec3, Vec4};
use serde_json::json;

use super::Export;
use super::attaching::{cinder, on_a_box, sparks_on_skin, trail_of_hand};
use super::graph::Graph;
use super::hlsl::{ENGINES, Engine};
use super::hlsl_compiling::compile_hlsl;
use super::hlsl_players::{Call, UnrealMaterial, Values, play_in_unity, play_in_unreal};
use super::hlsl_probe::Corner;
use super::hlsl_shader::{Shader, unity_code_of};

const STAND: Vec3 = Vec3::new(5.0, 0.0, -3.0);

fn call(engine: Engine, verb: &'static str) -> Call<'static> {
    if engine == Engine::Unity { Call::InUnity(verb, String::new(), vec![]) } else { Call::InUnreal(verb, "", vec![]) }
}

/// `shader` is empty for the engine's usual material.
fn post(engine: Engine, shader: &'static str) -> Call<'static> {
    let place = engine.place(STAND).to_array().to_vec();
    if engine == Engine::Unity {
        Call::InUnity("post", shader.into(), place)
    } else {
        Call::InUnreal("post", shader, place)
    }
}

fn play(engine: Engine, export: &Export, calls: &[Call]) -> Values {
    match engine {
        Engine::Unity => play_in_unity(export, calls),
        Engine::Unreal => play_in_unreal(export, &UnrealMaterial::of(export), calls),
    }
}

fn answers(values: &Values) -> Vec<Vec<f32>> {
    values.iter().filter(|(name, _)| name.starts_with("answer ")).map(|(_, numbers)| numbers.clone()).collect()
}

/// It glows with its height in the model, and the Game Value "lift" raises it.
fn raised(engine: &str) -> Export {
    on_a_box(engine, |graph, mesh| {
        let within = graph.add("field.position", json!({}), "within");
        let glow = graph.formula(json!({"expression": "vec(u.y, 0, 0)", "u": within}));
        let mesh = graph.add("field.set_surface", json!({"mesh": mesh, "emission": glow}), "mesh");
        let lift = graph.add("field.game_value", json!({"name": "lift", "value": 0}), "value");
        let offset = graph.formula(json!({"expression": "vec(0, a, 0)", "a": lift}));
        graph.add("field.set_position", json!({"mesh": mesh, "offset": offset}), "mesh")
    })
}

fn corner_at(engine: Engine, height: f32) -> Corner {
    let normal = engine.direction(Vec3::Z);
    Corner { position: engine.place(Vec3::Y * height), normal, tangent: Vec3::X, ..Corner::default() }
}

#[test]
fn a_pattern_stays_on_the_game_s_skin_and_fits_it() {
    for (engine, name) in ENGINES {
        let export = raised(name);
        let calls = [post(engine, ""), call(engine, "attach"), Call::Number("lift", 0.25)];
        let shader = Shader::attached(engine, &export, &calls);
        let corners = [0.5, 1.5].map(|height| corner_at(engine, height));
        let glows = shader.run("skinned_by = float3(7.0, 7.0, 7.0); return emission(corner);", &corners);
        assert!(
            glows[0].abs_diff_eq(Vec3::X * 0.25, 1e-3) && glows[1].abs_diff_eq(Vec3::X * 0.75, 1e-3),
            "{name}: {glows:?}"
        );
        let moved = shader.run("return moved_place(corner);", &corners)[0];
        assert!(moved.abs_diff_eq(engine.place(Vec3::Y * 0.75), 0.01), "{name}: {moved}");
        let color =
            &play(engine, &export, &calls)[if engine == Engine::Unity { "baseColorFactor" } else { "base_color" }];
        assert_eq!(color[..3], [0.25, 0.5, 0.75], "{name}");
    }
}

#[test]
fn a_second_effect_or_a_game_s_own_shader_gets_an_overlay_and_nothing_is_left_behind() {
    for (engine, name) in ENGINES {
        let export = raised(name);
        let [attach, detach, destroy, look] =
            ["attach", "detach", "destroy", "post_state"].map(|verb| call(engine, verb));
        let another = call(engine, if engine == Engine::Unity { "copy" } else { "spawn" });
        let first = match engine {
            Engine::Unity => Call::InUnity("use", String::new(), vec![0.0]),
            Engine::Unreal => Call::InUnreal("choose", "", vec![0.0]),
        };
        let mut calls = vec![post(engine, "")];
        for step in [vec![attach.clone()], vec![another, attach.clone()], vec![destroy], vec![first, detach]] {
            calls.extend(step.into_iter().chain([look.clone()]));
        }
        calls.extend([post(engine, "Toon"), attach, look]);
        // Whether the post has its own material, and how many overlays.
        let wanted = [[0.0, 0.0], [0.0, 1.0], [0.0, 0.0], [1.0, 0.0], [1.0, 1.0]];
        assert_eq!(answers(&play(engine, &export, &calls)), wanted, "{name}");
    }
}

#[test]
fn a_detached_effect_shows_its_own_mesh_unless_it_lies_under_the_model() {
    for (engine, name) in ENGINES {
        let mut calls = vec![post(engine, "")];
        for verb in ["attach", "detach", "place", "attach", "detach", "detach", "attach"] {
            calls.extend([verb, "shows", "post_state"].map(|verb| call(engine, verb)));
        }
        let answers = answers(&play(engine, &raised(name), &calls));
        let [shows, is_plain] = [0, 1].map(|at| Vec::from_iter(answers.chunks(2).map(|pair| pair[at][0])));
        assert_eq!(shows, [0.0, 1.0, 1.0, 0.0, 0.0, 0.0, 0.0], "{name}");
        assert_eq!(is_plain, [0.0, 1.0, 1.0, 0.0, 1.0, 1.0, 0.0], "{name}");
    }
}

#[test]
fn unity_s_disabled_component_leaves_the_model_plain_and_its_own_mesh_hidden() {
    let mut calls = vec![post(Engine::Unity, "")];
    calls.extend(["attach", "disable", "shows", "post_state"].map(|verb| call(Engine::Unity, verb)));
    assert_eq!(answers(&play_in_unity(&raised("unity"), &calls)), [vec![0.0], vec![1.0, 0.0]]);
}

#[test]
fn unity_s_overlay_shows_at_the_levels_of_detail_that_its_mesh_does() {
    let mut calls = vec![post(Engine::Unity, "Toon")];
    calls.extend(
        ["post_levels", "attach", "level_sizes", "detach", "level_sizes"].map(|verb| call(Engine::Unity, verb)),
    );
    assert_eq!(answers(&play_in_unity(&raised("unity"), &calls)), [[2.0, 0.0], [1.0, 0.0]]);
}

#[test]
fn unreal_s_model_has_bounds_that_hold_the_motion_until_it_is_detached() {
    let [attach, detach, bounds] = ["attach", "detach", "post_bounds"].map(|verb| call(Engine::Unreal, verb));
    let calls = [post(Engine::Unreal, ""), attach, Call::Number("lift", 3.0), bounds.clone(), detach, bounds];
    let scales = answers(&play(Engine::Unreal, &raised("unreal"), &calls));
    // The post reaches 1 m from its middle, and is lifted by 3.
    assert!(scales[0][0] >= 4.0 && scales[1][0] == 1.0, "{scales:?}");
}

#[test]
fn a_hidden_mesh_of_unreal_s_model_bears_no_particles() {
    let engine = Engine::Unreal;
    let calls = [post(engine, ""), call(engine, "hidden_prop"), call(engine, "attach"), Call::Advance(0.5)];
    let corners = posed_corners(engine, &play(engine, &sparks_on_skin("unreal"), &calls));
    let highest = corners.iter().map(|corner| corner.y).fold(0.0, f32::max);
    assert!((highest - 2.0).abs() < 1e-3, "{highest}");
}

/// Where the shader would put each corner of the sampled triangles, in Kiln's axes, by the newest of two poses.
fn posed_corners(engine: Engine, values: &Values) -> Vec<Vec3> {
    let texel = |name: &str, rows: usize, column: usize, row: usize| {
        let width = values[name].len() / 4 / rows;
        let row = if engine == Engine::Unity { rows - 1 - row } else { row };
        Vec4::from_slice(&values[name][4 * (row * width + column)..])
    };
    let mut corners = Vec::new();
    for (column, corner) in (0..1024).flat_map(|column| [0, 4, 8].map(|corner| (column, corner))) {
        let [place, slots] = [0, 2].map(|row| texel("kiln_host_triangles", 12, column, corner + row));
        let [x, y, z, origin] = [0, 1, 2, 3].map(|at| texel("kiln_poses", 64, 4 * slots.x as usize + at, 1).truncate());
        corners.push(engine.direction(x * place.x + y * place.y + z * place.z + origin) / engine.units_a_metre());
    }
    corners
}

#[test]
fn particles_are_told_of_the_game_s_skin_in_its_pose() {
    for (engine, name) in ENGINES {
        let calls = [post(engine, ""), call(engine, "attach"), call(engine, "bend"), Call::Advance(0.5)];
        let corners = posed_corners(engine, &play(engine, &sparks_on_skin(name), &calls));
        let count = |wanted: Vec3| corners.iter().filter(|own| own.with_x(0.0).distance(wanted) < 1e-3).count();
        assert_eq!([Vec3::ZERO, Vec3::Y, Vec3::new(0.0, 1.0, 1.0)].map(count), [1024; 3], "{name}");
    }
}

#[test]
fn a_bone_is_found_by_a_part_of_its_name() {
    for (engine, name) in ENGINES {
        let values = play(engine, &trail_of_hand(name), &[post(engine, ""), call(engine, "attach")]);
        let width = values["kiln_poses"].len() / 64;
        let row = if engine == Engine::Unity { 63 } else { 0 };
        let origin = Vec3::from_slice(&values["kiln_poses"][row * width + 16 * values["kiln_bone"][0] as usize + 12..]);
        assert!(origin.abs_diff_eq(engine.place(Vec3::Y), 1e-3), "{name}: {origin}");
    }
}

#[test]
fn an_impact_on_a_bent_limb_marks_its_place_in_the_saved_pose() {
    for (engine, name) in ENGINES {
        let export = on_a_box(name, |graph, mesh| {
            let spot = graph.add("field.impacts", json!({"radius": 0.2, "lifetime": 0}), "spot");
            graph.add("field.set_surface", json!({"mesh": mesh, "emission": spot}), "mesh")
        });
        let hit = Call::Impact(STAND + Vec3::new(0.0, 1.0, 0.9), 1.0);
        let calls = [post(engine, ""), call(engine, "attach"), call(engine, "bend"), hit];
        let corners = [1.9, 1.0].map(|height| corner_at(engine, height));
        let glows = Shader::attached(engine, &export, &calls).run("return emission(corner);", &corners);
        assert!(glows[0].x > 0.99 && glows[1].x == 0.0, "{name}: {glows:?}");
    }
}

#[test]
fn an_own_rig_shows_the_timeline_s_clip_and_its_pattern_reads_the_saved_pose() {
    for (engine, name) in ENGINES {
        let mut graph = Graph::default();
        let mesh = cinder(&mut graph);
        let glow = graph.formula(json!({"expression": "abs(position)"}));
        let mesh = graph.add("field.set_surface", json!({"mesh": mesh, "emission": glow}), "mesh");
        let export = graph.export(name, &mesh);
        let calls = [Call::Seek(2.25), call(engine, "clip_time")];
        assert_eq!(answers(&play(engine, &export, &calls)), [[0.25]], "{name}");
        let (rests, corners) = super::hlsl::imported(engine, &export);
        let shader = Shader::after(engine, &export, &calls);
        let glows = shader.run("skinned_by = float3(7.0, 7.0, 7.0); return emission(corner);", &corners[..300]);
        assert!(rests.iter().zip(glows).all(|(rest, glow)| rest.abs().abs_diff_eq(glow, 1e-3)), "{name}");
    }
}

#[test]
fn unity_attaches_by_placing_and_compiles_each_stage_for_the_game_s_model() {
    let mut graph = Graph::default();
    let mesh = graph.add("mesh.box", json!({}), "mesh");
    let mesh = graph.add("field.set_surface", json!({"mesh": mesh, "emission": [1, 0, 0]}), "mesh");
    graph.add("export.engine", json!({"mesh": mesh, "engine": "unity", "attaches": true}), "");
    let export = graph.bake("unity", &mesh);
    let [place, look] = ["place", "post_state"].map(|verb| call(Engine::Unity, verb));
    let calls = [post(Engine::Unity, ""), place, Call::Wait(0.1), look];
    assert_eq!(answers(&play_in_unity(&export, &calls)), [[1.0, 1.0]]);
    for (stage, entry) in [("vert", "ShadowVertex"), ("frag", "Lit"), ("frag", "Normals")] {
        compile_hlsl(&export, &unity_code_of(&export, "KilnEffectAttached"), stage, entry);
    }
}
