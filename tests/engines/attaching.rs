//! Rigs and attaching in Godot and three.js, by their pictures.

use glam::{Vec2, Vec3};
use kiln_graph::eval::files::Disk;
use kiln_graph::value::Mesh;
use kiln_nodes::geometry::skinning::posed;
use serde_json::json;

use super::Export;
use super::graph::Graph;
use super::pictures::{GAMES, Picture, assert_shape, cinder_file, pictures};
use super::three::in_page_named;

pub fn cinder(graph: &mut Graph) -> String {
    graph.add("mesh.source", json!({"file": cinder_file(), "clip": "wave"}), "mesh")
}

pub fn on_a_box(engine: &str, effect: impl Fn(&mut Graph, String) -> String) -> Export {
    let mut graph = Graph::default();
    let mesh = graph.add("mesh.box", json!({"size": [3, 3, 3]}), "mesh");
    let mesh = effect(&mut graph, mesh);
    graph.export(engine, &mesh)
}

/// Green dots that stay where they are born.
fn sparks(graph: &mut Graph, mesh: String) -> String {
    let born = json!({"mesh": mesh, "rate": 40_000, "lifetime": 0.1, "velocity": [0, 0, 0], "starts_full": true});
    let born = graph.add("particles.emit", born, "particles");
    let look = json!({"particles": born, "size": 0.03, "color": [0, 1, 0], "lighting": "unlit", "shape": "square", "blending": "cut"});
    graph.add("particles.draw", look, "mesh")
}

pub fn sparks_on_skin(engine: &str) -> Export {
    on_a_box(engine, sparks)
}

/// A green ribbon behind the bone "hand.R".
pub fn trail_of_hand(engine: &str) -> Export {
    let mut graph = Graph::default();
    let mesh = cinder(&mut graph);
    let hand = graph.add("field.bone", json!({"mesh": mesh, "name": "hand r"}), "position");
    let look = json!({"point": hand, "width": 0.06, "taper": 0, "color": [0, 1, 0], "lighting": "unlit", "shape": "square", "blending": "cut", "seconds": 0.2});
    let ribbon = graph.add("particles.ribbon", look, "mesh");
    graph.export(engine, &ribbon)
}

/// Cuts off what lies above the Game Value "level", as a share of the height.
fn cut(graph: &mut Graph, mesh: String) -> String {
    cut_with_sides(graph, mesh, true)
}

fn cut_from_outside(graph: &mut Graph, mesh: String) -> String {
    cut_with_sides(graph, mesh, false)
}

fn cut_with_sides(graph: &mut Graph, mesh: String, two_sided: bool) -> String {
    let within = graph.add("field.position", json!({}), "within");
    let level = graph.add("field.game_value", json!({"name": "level", "value": 2}), "value");
    let kept = graph.add("field.expression", json!({"expression": "u.y < a", "u": within, "a": level}), "value");
    graph.add("field.set_surface", json!({"mesh": mesh, "alpha": kept, "two_sided": two_sided}), "mesh")
}

/// Glows red as far as the Game Value "flash" says.
fn flash(graph: &mut Graph, mesh: String) -> String {
    let amount = graph.add("field.game_value", json!({"name": "flash", "value": 0}), "value");
    let look = json!({"mesh": mesh, "emission": [1, 0, 0], "color": [0, 0, 0], "roughness": 1, "selection": amount});
    graph.add("field.set_surface", look, "mesh")
}

/// Points all over the character's skin: where each is in the saved pose, and where the clip "wave" holds it.
fn skin_at(seconds: f64) -> Vec<(Vec3, Vec2)> {
    let mut mesh = kiln_nodes::formats::mesh::load(&mut Disk::default(), &cinder_file()).unwrap();
    let rig = mesh.rig.as_mut().unwrap();
    rig.playing = rig.clip_names().iter().position(|name| name == "wave");
    let points = |mesh: &Mesh| {
        let middles =
            mesh.faces.iter().map(|face| face.iter().map(|&at| mesh.positions[at as usize]).sum::<Vec3>() / 3.0);
        Vec::from_iter(middles.chain(mesh.positions.iter().copied()))
    };
    points(&mesh).into_iter().zip(points(&posed(&mesh, seconds)).into_iter().map(Vec3::truncate)).collect()
}

/// The waving hand is above the cut, but was below it in the saved pose.
fn cut_skin() -> Vec<Vec2> {
    let skin = skin_at(0.5);
    let top = skin.iter().map(|(saved, _)| saved.y).fold(0.0, f32::max);
    Vec::from_iter(skin.into_iter().filter(|(saved, _)| saved.y < 0.45 * top).map(|(_, posed)| posed))
}

#[test]
fn a_rig_plays_its_clip_under_a_pattern_and_then_the_game_s_choice() {
    for game in GAMES {
        let mut graph = Graph::default();
        let mesh = cinder(&mut graph);
        let mesh = cut(&mut graph, mesh);
        let steps =
            json!([["effect", ""], ["seek", 4.5], ["value", "level", 0.45], ["look"], ["own_clip", "idle"], ["look"]]);
        let [waving, idle] = pictures(game, &[graph.export(game.0, &mesh)], steps);
        assert_shape(&waving.covered(), &cut_skin(), game);
        assert!(idle.covered().iter().all(|place| place.y < 0.65), "{game:?}");
    }
}

#[test]
fn two_exports_stack_on_the_game_s_model_and_leave_nothing_behind() {
    for game in GAMES {
        let steps = json!([
            ["model"],
            ["pose", 0.5],
            ["look"],
            ["effect", ""],
            ["attach"],
            ["effect", "other/"],
            ["attach"],
            ["look"],
            ["value", "flash", 1.0],
            ["choose", 0],
            ["value", "level", 0.45],
            ["look"],
            ["free"],
            ["look"],
            ["choose", 1],
            ["detach"],
            ["free"],
            ["look"],
        ]);
        let [plain, at_rest, both, flashing, freed] =
            pictures(game, &[on_a_box(game.0, cut), on_a_box(game.0, flash)], steps);
        assert!(plain.changes(&at_rest) < 10 && plain.changes(&freed) == 0, "{game:?}: {}", plain.changes(&at_rest));
        assert_shape(&both.red(), &cut_skin(), game);
        assert_shape(&flashing.red(), &plain.covered(), game);
    }
}

#[test]
fn each_copy_has_its_own_values_on_skins_instances_and_a_game_s_own_shader() {
    for game in GAMES {
        let mut steps = vec![json!(["model"]), json!(["stand", -0.4]), json!(["effect", ""]), json!(["attach"])];
        let kinds = ["model", "instances", "own_shader"];
        for kind in kinds {
            let own = json!([
                [kind],
                ["stand", 0.4],
                ["look"],
                ["effect", ""],
                ["attach"],
                ["look"],
                ["value", "flash", 1.0],
                ["look"],
                ["free_model"]
            ]);
            steps.extend(own.as_array().unwrap().clone());
        }
        steps.push(json!(["look"]));
        let seen: [Picture; 10] = pictures(game, &[on_a_box(game.0, flash)], steps.into());
        for ([plain, at_rest, flashing], kind) in seen.as_chunks().0.iter().zip(kinds) {
            assert!(plain.changes(at_rest) < 10, "{game:?}: {} pixels change at rest", plain.changes(at_rest));
            let on_the_right = Vec::from_iter(plain.covered().into_iter().filter(|place| place.x > 0.07));
            assert!(flashing.red().iter().all(|place| place.x > -0.07) && on_the_right.len() > 300, "{game:?}");
            let red = flashing.red();
            let missed = Vec::from_iter(on_the_right.iter().filter(|place| !red.contains(place)));
            assert!(missed.len() < 10, "{game:?}: {kind} does not flash at {missed:?}");
        }
        assert!(seen[9].covered().iter().all(|place| place.x < 0.07), "{game:?} shows an effect whose model has gone");
    }
}

#[test]
fn an_effect_that_is_its_model_s_child_shows_nothing_once_detached() {
    for game in GAMES {
        let steps = json!([
            ["model"],
            ["look"],
            ["child_effect"],
            ["attach"],
            ["value", "flash", 1.0],
            ["detach"],
            ["look"],
            ["attach"],
            ["look"]
        ]);
        let [plain, detached, again] = pictures(game, &[on_a_box(game.0, flash)], steps);
        assert_eq!(plain.changes(&detached), 0, "{game:?}");
        assert_shape(&again.red(), &plain.covered(), game);
    }
}

#[test]
fn godot_s_materials_keep_their_features_at_rest_and_can_be_cut() {
    let materials = [
        json!({"distance_fade_mode": 1, "distance_fade_min_distance": 2, "distance_fade_max_distance": 3}),
        json!({"distance_fade_mode": 2, "distance_fade_min_distance": 2, "distance_fade_max_distance": 3}),
        json!({"distance_fade_mode": 3, "distance_fade_min_distance": 2, "distance_fade_max_distance": 4}),
        json!({"proximity_fade_enabled": true, "proximity_fade_distance": 25}),
        json!({"uv1_triplanar": true, "albedo_texture": "map", "normal_enabled": true, "normal_texture": "map"}),
        json!({"uv1_triplanar": true, "uv1_world_triplanar": true, "albedo_texture": "map", "normal_enabled": true, "normal_texture": "map"}),
        json!({"detail_enabled": true, "detail_albedo": "map", "detail_mask": "map", "detail_uv_layer": 1, "detail_blend_mode": 3}),
        json!({"heightmap_enabled": true, "heightmap_texture": "map", "albedo_texture": "map", "heightmap_flip_tangent": true}),
        json!({"heightmap_enabled": true, "heightmap_texture": "map", "albedo_texture": "map", "heightmap_deep_parallax": true}),
        json!({"anisotropy_enabled": true, "anisotropy": 0.8, "anisotropy_flowmap": "map", "roughness": 0.4, "metallic": 1}),
        json!({"rim_enabled": true, "rim_texture": "map", "backlight_enabled": true, "backlight_texture": "map", "ao_enabled": true, "ao_texture": "map"}),
        json!({"use_fov_override": true, "fov_override": 40, "use_z_clip_scale": true, "emission_enabled": true, "emission_texture": "map"}),
    ];
    for game in GAMES.into_iter().filter(|game| game.0 == "godot") {
        let mut steps = vec![json!(["perspective", 3.0])];
        for material in &materials {
            let own = json!([
                ["ball", material],
                ["look"],
                ["effect", ""],
                ["attach"],
                ["look"],
                ["value", "level", -1.0],
                ["look"],
                ["free_model"]
            ]);
            steps.extend(own.as_array().unwrap().clone());
        }
        let seen: [Picture; 36] = pictures(game, &[on_a_box(game.0, cut_from_outside)], steps.into());
        for ([plain, at_rest, gone], material) in seen.as_chunks().0.iter().zip(&materials) {
            assert!(plain.changes(gone) > 300, "{game:?}: {material} does not show");
            assert!(plain.changes(at_rest) < 10, "{game:?}: {} pixels of {material} change", plain.changes(at_rest));
            assert_eq!(gone.places(|[.., alpha]| alpha > 0), [], "{game:?}: {material} is not cut");
        }
    }
}

#[test]
fn particles_are_born_on_the_game_s_skin_in_its_pose() {
    for game in GAMES {
        let steps = json!([
            ["model"],
            ["effect", ""],
            ["attach"],
            ["stand", 0.2],
            ["pose", 0.5],
            ["advance", 0.2],
            ["advance", 0.2],
            ["hide_meshes"],
            ["look"]
        ]);
        let [seen] = pictures(game, &[sparks_on_skin(game.0)], steps);
        let skin = Vec::from_iter(
            skin_at(0.5).into_iter().filter(|(saved, _)| saved.y < 1.17).map(|(_, posed)| posed + Vec2::X * 0.2),
        );
        assert_shape(&Vec::from_iter(seen.green().into_iter().filter(|place| place.y < 1.17)), &skin, game);
    }
}

#[test]
fn a_ribbon_follows_the_game_s_bone() {
    let hand_at = |seconds| {
        let wrist = Vec3::new(-0.37, 0.45, 0.0);
        skin_at(seconds).into_iter().min_by(|a, b| a.0.distance(wrist).total_cmp(&b.0.distance(wrist))).unwrap().1
    };
    for game in GAMES {
        let steps = json!([
            ["model"],
            ["pose", 0.167],
            ["effect", ""],
            ["attach"],
            ["advance", 0.3],
            ["pose", 0.5],
            ["advance", 0.15],
            ["hide_meshes"],
            ["look"]
        ]);
        let [seen] = pictures(game, &[trail_of_hand(game.0)], steps);
        let ends = [0.167, 0.5].map(hand_at);
        let is_near = |place: &Vec2, end: Vec2, reach| place.distance(end) < reach;
        assert!(ends.iter().all(|end| seen.green().iter().any(|place| is_near(place, *end, 0.06))), "{game:?}");
        assert!(seen.green().iter().all(|place| is_near(place, ends[0].midpoint(ends[1]), 0.15)), "{game:?}");
    }
}

#[test]
fn an_impact_stays_on_the_limb_that_it_struck_and_its_push_goes_its_way() {
    let hand = Vec3::new(-0.385, 0.435, 0.06);
    let raised = skin_at(0.5).into_iter().min_by(|a, b| a.0.distance(hand).total_cmp(&b.0.distance(hand))).unwrap().1;
    for game in GAMES {
        let export = on_a_box(game.0, |graph, mesh| {
            let spot = graph.add("field.impacts", json!({"radius": 0.3, "lifetime": 0}), "spot");
            let marked = graph.add("value.compare", json!({"a": spot, "b": 0.5}), "mask");
            let look = json!({"mesh": mesh, "emission": [1, 0, 0], "color": [0, 0, 0], "selection": marked});
            let mesh = graph.add("field.set_surface", look, "mesh");
            let push = graph.add("field.impacts", json!({"radius": 1000, "lifetime": 0}), "push");
            let offset = graph.formula(json!({"expression": "u * 0.2", "u": push}));
            graph.add("field.set_position", json!({"mesh": mesh, "offset": offset}), "mesh")
        });
        let steps = json!([
            ["model"],
            ["effect", ""],
            ["attach"],
            ["pose", 0.5],
            ["impact", [raised.x, raised.y, 0.1], [0, 1, 0]],
            ["look"]
        ]);
        let [seen] = pictures(game, &[export], steps);
        let red = seen.red();
        assert!(
            red.len() > 20 && red.iter().all(|place| place.distance(raised + Vec2::Y * 0.2) < 0.2),
            "{game:?}: {red:?}"
        );
    }
}

#[test]
fn an_effect_that_needs_its_own_mesh_says_so_and_refuses() {
    let export = Export::new("three", super::tree);
    assert!(export.text("README.md").contains("cannot be attached"));
    let code = "try { effect.attach(new THREE.Mesh()); } catch (error) { return error.message; }";
    assert!(
        in_page_named::<String>(&export, "index.html", code).contains("needs data of the mesh that it was made on")
    );
}
