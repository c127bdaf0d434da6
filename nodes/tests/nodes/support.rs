use kiln_nodes::collapse;
use std::collections::BTreeSet;
use std::fmt::Write;

use glam::{Vec3, vec3};
use kiln_graph::eval::Progress;
use kiln_graph::value::Value;
use serde_json::{Value as Json, json};

use crate::rig::{Added, Rig, labels};

/// A name, the lowest corner and the size.
pub type Block = (String, Vec3, Vec3);

pub fn block(name: &str, low: [f32; 3], size: [f32; 3]) -> Block {
    (name.to_owned(), low.into(), size.into())
}

pub fn source(rig: &mut Rig, blocks: &[Block]) -> Added {
    rig.source("blocks.obj", obj(blocks))
}

pub fn obj(blocks: &[Block]) -> String {
    const SIDES: [[usize; 4]; 6] = [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]];
    let mut text = String::new();
    for (index, (name, low, size)) in blocks.iter().enumerate() {
        writeln!(text, "o {name}").unwrap();
        for corner in 0..8 {
            let at = low + size * Vec3::from([1, 2, 4].map(|bit| f32::from(corner & bit != 0)));
            writeln!(text, "v {} {} {}", at.x, at.y, at.z).unwrap();
        }
        for [a, b, c, d] in SIDES.map(|side| side.map(|corner| 8 * index + corner + 1)) {
            writeln!(text, "f {a} {b} {c} {d}").unwrap();
        }
    }
    text
}

/// Bricks of 1 by 0.5 by 1 named `column_row`, with every second row shifted by half a brick.
pub fn wall(columns: usize, rows: usize) -> Vec<Block> {
    let brick = |index: usize| {
        let (column, row) = (index % columns, index / columns);
        (
            format!("{column}_{row}"),
            vec3(column as f32 + 0.5 * (row % 2) as f32, row as f32 / 2.0, 0.0),
            vec3(1.0, 0.5, 1.0),
        )
    };
    (0..columns * rows).map(brick).collect()
}

/// Each bond as "a-b" with the names in order, and the grounded names.
fn bonds(blocks: &[Block], inputs: Json) -> (Vec<String>, Vec<String>) {
    let mut rig = Rig::new();
    let source = source(&mut rig, blocks);
    let support = rig.then(source, "destruction.support", inputs);
    let Value::Data(listing) = rig.get(support, "bonds").unwrap() else { panic!("not data") };
    assert_eq!(rig.warnings, [""; 0]);
    let parts = listing["parts"].as_array().unwrap();
    let name = |part: &Json| part["name"].as_str().unwrap().to_owned();
    let joined = |bond: &Json| {
        let names = BTreeSet::from([0, 1].map(|end| name(&parts[bond["parts"][end].as_u64().unwrap() as usize])));
        Vec::from_iter(names).join("-")
    };
    let bonds = BTreeSet::from_iter(listing["bonds"].as_array().unwrap().iter().map(joined));
    (bonds.into_iter().collect(), parts.iter().filter(|part| part["grounded"] == true).map(name).collect())
}

#[test]
fn a_patch_or_an_overlap_bonds_and_an_edge_or_a_corner_does_not() {
    let blocks = [
        block("a", [0.0; 3], [1.0; 3]),
        block("face", [1.0, 0.0, 0.5], [1.0; 3]),
        block("edge", [-1.0, 0.0, -1.0], [1.0; 3]),
        block("inside", [0.4; 3], [0.2; 3]),
        block("through", [0.1, 0.8, 0.1], [0.1, 2.0, 0.1]),
        block("corner", [2.0, 1.0, 1.5], [1.0; 3]),
        block("post", [2.5, 0.0, 2.0], [0.3, 1.0, 0.3]),
    ];
    let (bonds, grounded) = bonds(&blocks, json!({}));
    assert_eq!(bonds, ["a-face", "a-inside", "a-through", "corner-post"]);
    assert_eq!(grounded, ["a", "face", "edge", "post"]);
}

#[test]
fn a_staggered_wall_has_the_bonds_that_counting_gives() {
    let (columns, rows) = (6, 5);
    let (bonds, grounded) = bonds(&wall(columns, rows), json!({}));
    assert_eq!(bonds.len(), rows * (columns - 1) + (rows - 1) * (2 * columns - 1));
    assert_eq!(grounded.len(), columns);
}

#[test]
fn what_floats_is_tied_to_its_nearest_neighbour_unless_a_gap_or_an_anchor_holds_it() {
    let blocks = [
        block("left", [0.0; 3], [1.0; 3]),
        block("right", [2.0, 0.0, 0.0], [1.0, 0.9, 1.0]),
        block("beam", [0.0, 1.05, 0.0], [3.0, 0.2, 1.0]),
    ];
    assert_eq!(bonds(&blocks, json!({})).0, ["beam-left"]);
    assert_eq!(bonds(&blocks, json!({"gap": 0.2})).0, ["beam-left", "beam-right"]);
    assert_eq!(bonds(&blocks, json!({"anchors": "B*"})), (vec![], vec!["left".into(), "right".into(), "beam".into()]));
    assert_eq!(bonds(&blocks, json!({"depth": 1.1})).1.len(), 3);
}

#[test]
fn support_follows_its_mesh_through_a_transform_a_merge_and_a_fracture() {
    let mut rig = Rig::new();
    let source = source(&mut rig, &[block("foot", [0.0; 3], [1.0; 3]), block("head", [0.0, 1.0, 0.0], [1.0; 3])]);
    let support = rig.then(source, "destruction.support", json!({}));
    let lifted = rig.then(support, "mesh.transform", json!({"move": [5, 3, 0]}));
    let merged = rig.then(lifted, "destruction.merge", json!({}));
    let cloud = rig.add("mesh.box", json!({}));
    let cloud = rig.then(cloud, "mesh.transform", json!({"move": [0, 9, 0]}));
    rig.set(merged, json!({"meshes": cloud.wire("mesh")}));
    let mesh = rig.mesh(merged);
    let structure = collapse::structure(&mesh, &Progress::default()).unwrap().unwrap();
    assert_eq!(labels(&mesh, "part")[..2], ["foot", "head"]);
    assert_eq!(structure.is_grounded, [true, false, true], "what has no Support never falls");
    assert_eq!(structure.unsupported(|part| part != 0), [1]);

    let cut = rig.then(support, "destruction.fracture", json!({"pieces": 40}));
    let structure = collapse::structure(&rig.mesh(cut), &Progress::default()).unwrap().unwrap();
    let is_low = Vec::from_iter(structure.bounds.iter().map(|[min, _]| min.y < 0.02));
    assert!(is_low.contains(&false) && is_low.len() > 20);
    assert_eq!(structure.is_grounded, is_low);
}

#[test]
fn a_gap_grows_and_shrinks_with_its_mesh() {
    let blocks = [0.0, 1.1, 2.5].map(|x| block(&format!("at {x}"), [x, 0.0, 0.0], [1.0; 3]));
    for scale in [0.1, 10.0] {
        let mut rig = Rig::new();
        let source = source(&mut rig, &blocks);
        let support = rig.then(source, "destruction.support", json!({"gap": 0.2}));
        let scaled = rig.then(support, "mesh.transform", json!({"scale": [scale, scale, scale]}));
        let structure = collapse::structure(&rig.mesh(scaled), &Progress::default()).unwrap().unwrap();
        assert_eq!(Vec::from_iter(structure.bonds.iter().map(|bond| bond.parts)), [[0, 1]], "{scale}");
    }
}
