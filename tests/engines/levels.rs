//! Levels of detail, and many copies of one export, in all four engines.

use std::collections::BTreeSet;
use std::process::Command;

use glam::Vec3;
use kiln_graph::value::mesh::{Domain, names};
use serde_json::json;

use super::compiling::python_tool;
use super::godot::{COMPATIBILITY, in_scene};
use super::graph::Graph;
use super::hlsl::{ENGINES, Engine, moves_after};
use super::hlsl_compiling::compile_hlsl;
use super::hlsl_players::{Call, UnrealMaterial, play_in_unity};
use super::hlsl_shader::unity_code;
use super::three::{Moves, in_page, in_page_named, vectors};
use super::{Export, here, hits, run};

/// Where a copy stands, and the seconds by which the docs put its wind ahead.
const PLACE: [f32; 3] = [3.0, 1.0, -5.0];
const AHEAD: f64 = 3.0 * 0.61 + 0.23 - 5.0 * 0.97;
/// The timeline's hits have died down by then.
const LATE: f64 = 30.0;

/// A tree whose levels start at 20 and 50 m. The export's mesh is the last level.
fn wood(engine: &str) -> Export {
    let mut graph = Graph::default();
    let tree = graph.add("tree.grow", json!({"levels": 3}), "mesh");
    let tree = graph.add("tree.extract", json!({"mesh": tree}), "mesh");
    let tree = graph.add("tree.bend", json!({"mesh": tree, "hits": hits()}), "mesh");
    let tree = graph.add("tree.wind", json!({"mesh": tree, "strength": 1.5, "speed": 1.4}), "mesh");
    let [middle, far] =
        [0.4, 0.15].map(|ratio| graph.add("tree.detail", json!({"mesh": tree, "ratio": ratio}), "mesh"));
    let inputs =
        json!({"engine": engine, "mesh": tree, "level2": middle, "level3": far, "distance2": 20, "distance3": 50});
    graph.add("export.engine", inputs, "");
    graph.bake(engine, &far)
}

/// A broken ball that a Game Value lifts. Its far level has a material, UVs and a layer of its own, whose Game Value
/// comes first in that level's code.
fn ruin(engine: &str) -> Export {
    let mut graph = Graph::default();
    let ball = graph.add("mesh.sphere", json!({}), "mesh");
    let ball = graph.add("destruction.fracture", json!({"mesh": ball, "pieces": 5}), "mesh");
    let ball = graph.add("destruction.visibility_mask", json!({"mesh": ball}), "mesh");
    let [lift, push] =
        ["lift", "push"].map(|name| graph.add("field.game_value", json!({"name": name, "value": 0}), "value"));
    let up = graph.formula(json!({"expression": "vec(0, a, 0)", "a": lift}));
    let aside = graph.formula(json!({"expression": "vec(a, 0, 0)", "a": push}));
    let near = graph.add("field.set_position", json!({"mesh": ball, "offset": up}), "mesh");
    let far = graph.add("mesh.simplify", json!({"mesh": ball, "ratio": 0.3, "error": 10}), "mesh");
    let far = graph.add("mesh.atlas", json!({"mesh": far}), "mesh");
    let far = graph.add("field.set_position", json!({"mesh": far, "offset": aside}), "mesh");
    let far = graph.add("field.set_position", json!({"mesh": far, "offset": up}), "mesh");
    graph.add("export.engine", json!({"engine": engine, "mesh": near, "level2": far}), "");
    graph.bake(engine, &far)
}

fn second_part(export: &Export) -> String {
    export.facts()["parts"]["names"][1].as_str().unwrap().to_owned()
}

/// After the second part is destroyed, "lift" is 7 and "push" is 2.
fn assert_far_ruin(export: &Export, moves: impl IntoIterator<Item = (Vec3, Vec3)>) {
    let key = |at: Vec3| (at + 0.0).to_array().map(f32::to_bits);
    let mesh = &export.mesh;
    let parts = mesh.ids(names::PART, Domain::Face).unwrap();
    let points = mesh.faces.iter().zip(parts).filter(|(_, part)| **part == 1).flat_map(|(points, _)| points);
    let destroyed = BTreeSet::from_iter(points.map(|&point| key(mesh.positions[point as usize])));
    let (gone, standing): (Vec<_>, Vec<_>) = moves.into_iter().partition(|(_, moved)| moved.length() < 1e-3);
    assert_eq!(BTreeSet::from_iter(gone.iter().map(|(rest, _)| key(*rest))), destroyed);
    assert!(!standing.is_empty());
    assert!(standing.iter().all(|(rest, moved)| moved.distance(rest + Vec3::new(2.0, 7.0, 0.0)) < 1e-3));
}

#[test]
fn godot_shows_one_level_at_each_distance_and_the_last_moves_as_in_kiln_wherever_it_stands() {
    let export = wood("godot");
    let lines = [
        "var models := effect.find_children('*', 'MeshInstance3D', true, false)",
        "var triangles := models.map(func(own): return own.mesh.get_faces().size() / 3)",
        "var camera := Camera3D.new()",
        "root.add_child(camera)",
        "var drawn_from := func(distance: float) -> int:",
        "\tcamera.position = models[0].get_aabb().get_center() + distance * Vector3.BACK",
        "\tfor frame in 2:",
        "\t\tawait RenderingServer.frame_post_draw",
        "\treturn root.get_render_info(root.RENDER_INFO_TYPE_VISIBLE, root.RENDER_INFO_PRIMITIVES_IN_FRAME)",
        "var shown := []",
        "for distance in [19.9, 20.1, 49.9, 50.1, 900.0]:",
        "\tshown.append(triangles.find(await drawn_from.call(distance)))",
        "effect.level_distance_scale = 2.0",
        "shown.append(triangles.find(await drawn_from.call(39.0)))",
        "effect.level = 3",
        "shown.append(triangles.find(await drawn_from.call(15.0)))",
        "probed_level = 2",
        "effect.seek(0.6)",
        "var at_origin := moves()",
        "effect = load('res://effect.tscn').instantiate()",
        "root.add_child(effect)",
        &format!("effect.position = Vector3({}, {}, {})", PLACE[0], PLACE[1], PLACE[2]),
        &format!("effect.seek({LATE})"),
        "return [shown, at_origin, moves()]",
    ];
    let (shown, at_origin, placed): (Vec<i32>, Moves, Moves) = in_scene(&export, COMPATIBILITY, &lines);
    assert_eq!(shown, [0, 1, 1, 2, 2, 0, 2]);
    export.assert_moved_as_in_kiln(0.6, vectors(at_origin));
    export.assert_moved_as_in_kiln(LATE + AHEAD, vectors(placed));
}

#[test]
fn godot_s_far_crown_does_not_thin_as_its_map_is_blurred() {
    let lines = [
        "var view := SubViewport.new()",
        "view.transparent_bg = true",
        "view.render_target_update_mode = SubViewport.UPDATE_ALWAYS",
        "var camera := Camera3D.new()",
        "camera.set_orthogonal(10, 1, 100)",
        "camera.position = Vector3(0, 4, 20)",
        "view.add_child(camera)",
        "root.add_child(view)",
        "var covers := []",
        "for shot in [[1, 400], [3, 30]]:",
        "\teffect.level = shot[0]",
        "\tview.size = Vector2i.ONE * shot[1]",
        "\tfor frame in 2:",
        "\t\tawait RenderingServer.frame_post_draw",
        "\tvar bytes := view.get_texture().get_image().get_data()",
        "\tvar alphas := range(3, bytes.size(), 4)",
        "\tcovers.append(float(alphas.filter(func(at): return bytes[at] > 127).size()) / alphas.size())",
        "return covers",
    ];
    let [near, far]: [f32; 2] = in_scene(&wood("godot"), COMPATIBILITY, &lines);
    assert!(near > 0.03 && (0.85..1.45).contains(&(far / near)), "{near} and {far} of the picture");
}

#[test]
fn godot_s_forest_shares_its_data_and_a_click_hits_one_tree() {
    let lines = [
        "var forest: Node3D = load('res://forest.tscn').instantiate()",
        "forest.count = 12",
        "root.add_child(forest)",
        "await process_frame",
        "var tree: Node3D = forest._trees[0]",
        "forest._camera.look_at(tree.position + Vector3.UP)",
        "forest._shoot(root.get_visible_rect().get_center())",
        "await process_frame",
        "await process_frame",
        "var sets := [{}, {}, {}, {}, {}]",
        "for model in forest.find_children('*', 'MeshInstance3D', true, false).slice(0, -1):",
        "\tvar leaves: ShaderMaterial = model.get_surface_override_material(1)",
        "\tvar names := ['base_color_map', 'kiln_branches']",
        "\tvar own := [model.mesh, leaves.shader, leaves] + names.map(leaves.get_shader_parameter)",
        "\tfor kind in 5:",
        "\t\tsets[kind][own[kind]] = true",
        "var swinging: Array = forest._trees.filter(func(own): return own._playback.runtime.pack_events(0) > 0)",
        "return [sets.map(func(own): return own.size()), swinging == [tree]]",
    ];
    let (different, has_hit_one): ([usize; 5], bool) = in_scene(&wood("godot"), COMPATIBILITY, &lines);
    assert_eq!(different, [3, 1, 12, 1, 1], "meshes, shaders, materials, maps and tables");
    assert!(has_hit_one);
}

#[test]
fn godot_s_proxy_has_the_state_of_the_first_level_and_another_copy_has_its_own() {
    let export = ruin("godot");
    let lines = [
        "var other: Node3D = load('res://effect.tscn').instantiate()",
        "root.add_child(other)",
        &format!("effect.set_health('{}', 0)", second_part(&export)),
        "effect.set_game_value('lift', 7)",
        "effect.set_game_value('push', 2)",
        "effect.seek(0)",
        "probed_level = 1",
        "var hurt := moves()",
        "var is_shared: bool = other._parts == effect._parts",
        "effect = other",
        "return [hurt, moves(), is_shared]",
    ];
    let (hurt, whole, is_shared): (Moves, Moves, bool) = in_scene(&export, COMPATIBILITY, &lines);
    assert_far_ruin(&export, vectors(hurt));
    assert!(is_shared && whole.iter().all(|(rest, moved)| rest == moved));
}

#[test]
fn the_page_shows_one_level_at_each_distance_and_the_last_moves_as_in_kiln_wherever_it_stands() {
    let export = wood("three");
    let code = format!(
        "const levelsOf = ({{ object }}) => object.getObjectByProperty('isLOD', true);
        const {{ renderer, scene, camera }} = kiln;
        const middle = new THREE.Box3().setFromObject(levelsOf(effect).levels[0].object).getCenter(new THREE.Vector3());
        const shownFrom = (distance) => {{
            camera.position.copy(middle).z += distance;
            renderer.render(scene, camera);
            return levelsOf(effect).levels.flatMap(({{ object }}, index) => (object.visible ? [index] : []));
        }};
        const shown = [10, 19.9, 20.1, 49.9, 50.1].flatMap(shownFrom);
        effect.levelDistanceScale = 2;
        shown.push(...shownFrom(30));
        effect.level = 3;
        shown.push(...shownFrom(15));
        effect.seek(0.6);
        const copy = effect.clone();
        copy.object.position.set(...{PLACE:?});
        copy.seek({LATE});
        return [shown, moves(levelsOf(effect).levels[2]), moves(levelsOf(copy).levels[2])];"
    );
    let (shown, at_origin, placed): (Vec<i32>, Moves, Moves) = in_page(&export, &code);
    assert_eq!(shown, [0, 0, 1, 1, 2, 0, 2]);
    export.assert_moved_as_in_kiln(0.6, vectors(at_origin));
    export.assert_moved_as_in_kiln(LATE + AHEAD, vectors(placed));
}

#[test]
fn the_page_s_forest_shares_its_data() {
    let code = "
        const leaves = kiln.trees.flatMap(({ object }) => object.getObjectsByProperty('isMesh', true)).filter((own) => own.material.alphaTest > 0);
        const different = (items) => new Set(items).size;
        return [
            different(leaves.map((own) => own.geometry)),
            different(leaves.map((own) => kiln.renderer.properties.get(own.material).currentProgram).filter(Boolean)),
            different(leaves.map((own) => own.material)),
            different(leaves.map((own) => own.material.map)),
            different(kiln.trees.map((own) => own.uniforms.kiln_branches.value)),
        ];";
    let different: [usize; 5] = in_page_named(&wood("three"), "forest.html?count=12", code);
    assert_eq!(different, [3, 1, 1, 1, 1], "meshes, shaders, materials, maps and tables");
}

#[test]
fn the_page_s_proxy_has_the_state_of_the_first_level_and_a_clone_has_its_own() {
    let export = ruin("three");
    let code = format!(
        "const far = ({{ object }}) => moves(object.getObjectByProperty('isLOD', true).levels[1]);
        effect.setHealth('{}', 0);
        effect.setGameValue('lift', 7);
        effect.setGameValue('push', 2);
        effect.level = 2;
        lighting();
        return [far(effect), far(effect.clone())];",
        second_part(&export)
    );
    let (hurt, whole): (Moves, Moves) = in_page(&export, &code);
    assert_far_ruin(&export, vectors(hurt));
    assert!(whole.iter().all(|(rest, moved)| rest == moved));
}

/// Puts the last level's mesh and shaders in the place of the first's, where the probes look for them.
fn probe_last_level(export: &Export) {
    let mut facts = export.facts();
    let levels = facts["levels"].as_array().unwrap();
    let number = levels.len() + 1;
    facts["uv_sets"] = levels[number - 2]["uv_sets"].clone();
    std::fs::write(export.folder.join("effect.json"), facts.to_string()).unwrap();
    for file in crate::program::files_in(&export.folder).into_keys() {
        let first = file.replace(&format!("_level{number}."), ".").replace(&format!("Level{number}."), ".");
        if first != file {
            std::fs::copy(export.folder.join(file), export.folder.join(first)).unwrap();
        }
    }
}

#[test]
fn the_hlsl_of_a_tree_s_last_level_moves_as_in_kiln_wherever_it_stands() {
    for (engine, name) in ENGINES {
        let export = wood(name);
        probe_last_level(&export);
        export.assert_moved_as_in_kiln(0.6, moves_after(engine, &export, &[Call::Seek(0.6)]));
        let mut calls = vec![Call::Seek(LATE)];
        if engine == Engine::Unity {
            calls.insert(0, Call::Stand(PLACE.into()));
        } else {
            let origin = json!(engine.place(PLACE.into()).to_array());
            std::fs::write(export.folder.join("origin.json"), origin.to_string()).unwrap();
        }
        export.assert_moved_as_in_kiln(LATE + AHEAD, moves_after(engine, &export, &calls));
    }
}

#[test]
fn the_hlsl_of_a_proxy_has_the_state_of_the_first_level() {
    for (engine, name) in ENGINES {
        let export = ruin(name);
        probe_last_level(&export);
        let part = second_part(&export);
        let calls = [Call::Health(&part, 0.0), Call::Number("lift", 7.0), Call::Number("push", 2.0), Call::Seek(0.0)];
        assert_far_ruin(&export, moves_after(engine, &export, &calls));
    }
}

#[test]
fn unity_and_unreal_switch_at_the_sizes_on_the_screen_that_the_distances_give() {
    let is_near =
        |got: &[f32], wanted: [f32; 2]| got.iter().zip(wanted).all(|(got, own)| (got / own - 1.0).abs() < 1e-3);
    let heights = &play_in_unity(&wood("unity"), &[])["screen_heights"];
    let view_at = |metres: f32| 2.0 * metres * 30f32.to_radians().tan();
    assert!(is_near(heights, [20.0, 50.0].map(|metres| view_at(metres).recip())) && heights[2] == 0.0, "{heights:?}");
    // A view that is 90° wide is 9/8 of the distance high, and the stand-in's mesh is 18 m across.
    let sizes = UnrealMaterial::of(&wood("unreal")).screen_sizes;
    assert!(sizes.len() == 3 && is_near(&sizes[1..], [20.0, 50.0].map(|metres| 18.0 / (1.125 * metres))), "{sizes:?}");
}

#[test]
fn the_files_of_levels_and_forests_pass_their_languages_tools() {
    let godot = wood("godot");
    run(python_tool("gdlint", &godot).arg("."));
    let meshes = ["effect_level2.glb", "effect_level3.glb"].map(|file| godot.folder.join(file));
    run(Command::new("node").arg(here().join("validate.js")).args(meshes));
    for three in [wood("three"), ruin("three")] {
        run(Command::new(here().join("node_modules/.bin/oxlint"))
            .args(["--deny-warnings", "."])
            .current_dir(&three.folder));
    }
    let unity = wood("unity");
    compile_hlsl(&unity, &unity_code(&unity), "frag", "Lit");
}
