//! A running game follows each new export.

use glam::vec3;
use kiln::examples::examples;
use kiln_graph::bake::{Options, bake};
use kiln_graph::document::{Document, Edit, Socket};
use kiln_graph::eval::{Evaluator, Progress};
use kiln_nodes::registry;
use serde_json::json;

use super::Export;
use super::graph::Graph;
use super::pictures::{GAMES, pictures};
use crate::program::files_in;

const TUNED: [&str; 7] = ["fire", "pond", "hit_flash", "meadow", "dissolve", "explosion", "hologram"];

/// A box in `color` times the Game Value "power", which a pattern may darken.
fn version(engine: &str, size: f32, color: [f32; 3], has_pattern: bool) -> Export {
    let mut graph = Graph::default();
    let mesh = graph.add("mesh.box", json!({"size": [size, 3, 1]}), "mesh");
    let power = graph.add("field.game_value", json!({"name": "power", "value": 1}), "value");
    let mut color = graph.formula(json!({"expression": "u * a", "u": color, "a": power}));
    if has_pattern {
        let grey = graph.add("image.ramp", json!({"stops": [{"at": 0, "color": [0.5, 0.5, 0.5]}]}), "image");
        let grey = graph.add("field.sample_image", json!({"image": grey}), "color");
        color = graph.formula(json!({"expression": "u * v", "u": color, "v": grey}));
    }
    let mesh = graph.add("field.set_surface", json!({"mesh": mesh, "color": color, "lighting": "unlit"}), "mesh");
    graph.export_live(engine, &mesh)
}

#[test]
fn a_running_game_takes_new_numbers_shaders_textures_and_meshes_and_keeps_its_own_values() {
    for game in GAMES {
        let exports = [
            version(game.0, 0.4, [0.8, 0.3, 0.2], false),
            version(game.0, 0.4, [0.2, 0.8, 0.3], false),
            version(game.0, 1.0, [0.3, 0.2, 0.8], true),
        ];
        // Godot's editor has not seen the later ones.
        exports[1..].iter().for_each(|later| std::fs::write(later.folder.join(".gdignore"), "").unwrap());
        let steps = json!([
            ["box", [0.2, 0.2, 0.2]],
            ["place_model", [[1, 0, 0], [0, 1, 0], [0, 0, 1], [0.65, 0.8, 0]]],
            ["effect", ""],
            ["attach"],
            ["effect", ""],
            ["value", "power", 0.5],
            ["look"],
            ["export", "other"],
            ["look"],
            ["value_for_all", "power", 0.75],
            ["export", "third"],
            ["look"]
        ]);
        let seen: [_; 3] = pictures(game, &exports, steps);
        // In three.js, each load makes an effect with copies of its own.
        let for_other = if game.0 == "three" { 1.0 } else { 0.75 };
        let wanted = [
            (vec3(0.8, 0.3, 0.2), [0.5, 1.0]),
            (vec3(0.2, 0.8, 0.3), [0.5, 1.0]),
            (vec3(0.15, 0.1, 0.4), [0.75, for_other]),
        ];
        for (picture, (color, powers)) in seen.iter().zip(wanted) {
            let [own, attached] = [0.0, 0.65].map(|x| picture.at([x, 0.8]));
            assert!(
                own.abs_diff_eq(color * powers[0], 0.02) && attached.abs_diff_eq(color * powers[1], 0.02),
                "{game:?}: {own}, {attached}"
            );
        }
        assert!(seen[1].at([0.4, 0.8]).z == 0.0 && seen[2].at([0.4, 0.8]).z > 0.1, "{game:?} keeps the old mesh");
    }
}

#[test]
fn tuning_a_number_on_an_example_s_group_changes_no_shader() {
    let (scratch, mut changed) = (tempfile::tempdir().unwrap(), Vec::new());
    for example in examples().iter().filter(|example| TUNED.contains(&&*example.name)) {
        let mut document = example.open(scratch.path()).unwrap();
        document.override_parameter("engine", "godot", registry()).unwrap();
        let (out, mut evaluator) = (scratch.path().join(&example.name), Evaluator::default());
        let mut shaders = |document: &Document| {
            let options = Options { is_live: true, keep_cache: true, ..Options::default() };
            bake(&mut evaluator, document, registry(), &out, &options, &Progress::default()).unwrap();
            let mut files = files_in(&out.join("godot"));
            files.retain(|name, _| name.ends_with(".gdshader") || name == "kiln_coat_code.gd");
            files
        };
        let before = shaders(&document);
        for (&id, port) in document.nodes.iter().filter(|(_, node)| node.type_id == "layout.input.number") {
            let Some(number) = port.values.get("in").and_then(|own| own.as_f64()) else { continue };
            let mut tuned = document.clone();
            tuned.apply(Edit::Set(Socket::new(id, "in"), json!(number * 0.9)), registry()).unwrap();
            if shaders(&tuned) != before {
                changed.push(format!("{}: {}", example.name, port.label));
            }
        }
    }
    assert!(changed.is_empty(), "{changed:?}");
}
