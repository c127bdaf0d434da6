use kiln_nodes::collapse;
use std::collections::BTreeMap;

use glam::{Vec3, vec3};
use kiln_graph::eval::Progress;
use kiln_graph::value::{Mesh, Value};
use kiln_nodes::destruction::effect::VisibilityEffect;
use kiln_nodes::geometry::hulls::{self, Hull};
use kiln_nodes::geometry::parts::Parts;
use kiln_nodes::layers;
use serde_json::{Value as Json, json};

use crate::rig::{Added, Rig, assert_near, labels};
use crate::support::{Block, block, obj, source, wall};

const GRAVITY: f32 = 9.81;

/// A slab, 4 m up on a post.
fn table() -> Vec<Block> {
    vec![
        block("post", [0.0; 3], [1.0, 4.0, 1.0]),
        block("slab", [-0.5, 4.0, -0.5], [2.0, 0.5, 2.0]),
        block("stump", [9.0, 0.0, 0.0], [1.0; 3]),
    ]
}

fn collapsing(rig: &mut Rig, blocks: &[Block], mask: Json, inputs: Json) -> Added {
    let source = source(rig, blocks);
    let mask = rig.then(source, "destruction.visibility_mask", mask);
    rig.then(mask, "destruction.collapse", inputs)
}

fn without_lowest(blocks: &[Block], height: f32) -> Json {
    let gone = blocks.iter().filter(|(_, low, _)| low.y < height);
    json!({"health": BTreeMap::from_iter(gone.map(|(name, ..)| (name, 0)))})
}

fn posed(rig: &mut Rig, node: Added, time: f64) -> Mesh {
    rig.time = time;
    Mesh::clone(&layers::pose_at(rig.mesh(node).into(), time, &Progress::default()).unwrap())
}

/// The box of each part at a time.
fn boxes(rig: &mut Rig, node: Added, time: f64) -> BTreeMap<String, [Vec3; 2]> {
    let mesh = posed(rig, node, time);
    labels(&mesh, "part").into_iter().zip(Parts::of(&mesh).bounds(&mesh)).collect()
}

fn middle([min, max]: [Vec3; 2]) -> Vec3 {
    min.midpoint(max)
}

fn impacts(rig: &mut Rig, node: Added) -> Vec<Json> {
    let Value::Data(rows) = rig.get(node, "impacts").unwrap() else { panic!("not data") };
    rows.as_array().unwrap().clone()
}

#[test]
fn a_slab_waits_for_its_post_to_go_falls_freely_and_lands_when_and_how_hard_it_should() {
    let mut rig = Rig::new();
    let damage = json!({"fade": 0, "damage": [{"time": 1, "point": [0, 0, 0], "amount": 1, "part": "post"}]});
    let node = collapsing(&mut rig, &table(), damage, json!({"tumble": 0}));
    assert_eq!(boxes(&mut rig, node, 1.0)["slab"][0].y, 4.0);
    let runs = rig.evaluator.runs();
    let dropped = 4.0 - boxes(&mut rig, node, 1.7)["slab"][0].y;
    assert!((dropped / (GRAVITY * 0.49 / 2.0) - 1.0).abs() < 0.02, "{dropped}");
    assert!(rig.evaluator.runs() - runs <= 3, "the timeline does not simulate again");
    let end = boxes(&mut rig, node, 9.0);
    assert!(end["slab"][0].y.abs() < 0.02 && end["stump"] == [vec3(9.0, 0.0, 0.0), vec3(10.0, 1.0, 1.0)], "{end:?}");

    let first = &impacts(&mut rig, node)[0];
    let near = |key: &str, wanted: f32| (first[key].as_f64().unwrap() as f32 / wanted - 1.0).abs() < 0.05;
    assert!(near("time", 1.0 + (8.0 / GRAVITY).sqrt()) && near("speed", (8.0 * GRAVITY).sqrt()), "{first}");
    assert!(first["part"] == "slab" && first["strength"] == 1.0 && rig.warnings.is_empty());
}

#[test]
fn bounce_and_gravity_and_the_ground_are_as_given() {
    let mut rig = Rig::new();
    let node =
        collapsing(&mut rig, &table(), json!({"health": {"post": 0}}), json!({"tumble": 0, "gravity": 2, "drop": 5}));
    // It lands after 3 s at 6 m/s. With half of that speed, it rises by a quarter of the 9 m at most.
    for (bounce, rise) in [(0.0, -0.02..0.02), (0.5, 0.7..2.3)] {
        rig.set(node, json!({"bounce": bounce}));
        assert!((middle(boxes(&mut rig, node, 2.0)["slab"]).y - 0.25).abs() < 0.05);
        let height = middle(boxes(&mut rig, node, 4.2)["slab"]).y + 5.0 - 0.25;
        assert!(rise.contains(&height), "{height} at a bounce of {bounce}");
    }
}

#[test]
fn a_strong_island_lands_whole_and_a_weak_one_breaks_into_rubble_that_does_not_overlap() {
    let bricks = wall(6, 9);
    for (strength, breaks) in [(1000.0, false), (0.3, true)] {
        let mut rig = Rig::new();
        let node = collapsing(&mut rig, &bricks, without_lowest(&bricks, 1.9), json!({"strength": strength}));
        let spans = |boxes: &BTreeMap<String, [Vec3; 2]>| {
            let upper = boxes.iter().filter(|(name, _)| name.ends_with(['4', '5', '6', '7', '8']));
            Vec::from_iter(upper.map(|(_, own)| middle(*own).distance(middle(boxes["0_4"]))))
        };
        let change = |a: &BTreeMap<_, _>, b: &BTreeMap<_, _>| {
            spans(a).iter().zip(spans(b)).map(|(a, b)| (a - b).abs()).fold(0.0, f32::max)
        };
        let [start, falling, end] = [0.0, 0.4, 10.0].map(|time| boxes(&mut rig, node, time));
        assert!(change(&start, &falling) < 1e-3, "it falls as one");
        assert_eq!(change(&start, &end) > 0.05, breaks);
        let fallen = Vec::from_iter(end.iter().filter(|(name, _)| start[*name][0].y > 1.9).map(|(_, own)| *own));
        for (index, own) in fallen.iter().enumerate() {
            assert!(
                own[0].y > -0.03 && fallen[..index].iter().all(|other| middle(*other).distance(middle(*own)) > 0.47)
            );
        }
    }
}

#[test]
fn a_blast_throws_what_it_reaches_away_from_it_and_leaves_the_rest() {
    let mut rig = Rig::new();
    let blasts = json!([
        {"time": 0.5, "point": [4.5, 1.25, 1.2], "radius": 1, "strength": 1.5},
        {"time": 0.1, "point": [1, 1, 1], "radius": 9, "strength": 1, "part": "of another mesh"},
    ]);
    let node = collapsing(&mut rig, &wall(9, 6), json!({}), json!({"blasts": blasts}));
    let [start, before, end] = [0.0, 0.5, 8.0].map(|time| boxes(&mut rig, node, time));
    assert_eq!(start, before);
    for (name, &own) in &start {
        let is_reached = middle(own).distance(vec3(4.5, 1.25, 1.2)) < 1.0;
        assert_eq!(end[name] != own, is_reached, "{name}");
    }
    assert!(middle(end["4_2"]).z < -0.5, "{:?}", end["4_2"]);
}

#[test]
fn a_field_lets_go_of_parts_but_cannot_follow_time() {
    let mut rig = Rig::new();
    let when = rig.add("field.expression", json!({"expression": "mix(-1, 2, position.x > 5)"}));
    let node = collapsing(&mut rig, &table(), json!({}), json!({"let_go": when.wire("value"), "drop": 100}));
    assert_eq!(boxes(&mut rig, node, 2.0)["stump"][0].y, 0.0);
    let later = boxes(&mut rig, node, 3.0);
    assert!((middle(later["stump"]).y - 0.5 + GRAVITY / 2.0).abs() < 0.1 && later["slab"][0].y == 4.0);
    rig.set(when, json!({"expression": "time"}));
    assert!(rig.get(node, "mesh").is_err());
}

#[test]
fn a_collapse_that_is_moved_turned_and_mirrored_later_is_the_same_collapse() {
    let mut rig = Rig::new();
    let node = collapsing(&mut rig, &table(), json!({"health": {"post": 0}}), json!({"tumble": 1}));
    let placed =
        rig.then(node, "mesh.transform", json!({"move": [3, 1, 0], "rotate": [0, 90, 0], "scale": [-2, 2, 2]}));
    let slab = boxes(&mut rig, node, 0.8)["slab"];
    let expected = |point: Vec3| vec3(3.0 + 2.0 * point.z, 1.0 + 2.0 * point.y, 2.0 * point.x);
    let got = boxes(&mut rig, placed, 0.8)["slab"];
    assert!(
        got[0].abs_diff_eq(expected(slab[0]), 2e-3) && got[1].abs_diff_eq(expected(slab[1]), 2e-3),
        "{got:?} {slab:?}"
    );

    let normals = rig.then(placed, "mesh.normals", json!({}));
    let mesh = posed(&mut rig, normals, 0.8);
    let normals = mesh.on_corners(mesh.attribute("normal").unwrap());
    for face in 0..mesh.faces.len() {
        assert!(normals.get(mesh.faces.range(face).start).truncate().dot(mesh.face_vector(face).normalize()) > 0.999);
    }
}

#[test]
fn it_gives_the_same_poses_on_any_number_of_threads() {
    let bricks = wall(24, 14);
    let positions = [1, 3].map(|threads| {
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| {
            let mut rig = Rig::new();
            let node = collapsing(&mut rig, &bricks, without_lowest(&bricks, 1.9), json!({"settle": 3}));
            posed(&mut rig, node, 3.0).positions
        })
    });
    assert!(positions[0] == positions[1]);
}

#[test]
fn slivers_flat_parts_nested_parts_and_far_ones_land_near_where_they_fell() {
    for origin in [0.0, 900.0] {
        let mut blocks =
            vec![block("post", [origin, 0.0, 0.0], [1.0, 2.0, 1.0]), block("far", [-100.0, 0.0, 0.0], [1.0; 3])];
        let sizes = [
            [1.0, 0.0, 1.0],
            [1.0, 1e-4, 1e-4],
            [1e-3; 3],
            [0.0; 3],
            [1.0; 3],
            [1.0; 3],
            [0.9; 3],
            [0.5; 3],
            [0.0, 1.0, 0.7],
        ];
        blocks.extend(
            sizes.into_iter().enumerate().map(|(index, size)| block(&format!("odd{index}"), [origin, 2.0, 0.0], size)),
        );
        for strength in [0.0, 0.3] {
            let mut rig = Rig::new();
            let node = collapsing(&mut rig, &blocks, json!({"health": {"post": 0}}), json!({"strength": strength}));
            for (name, own) in boxes(&mut rig, node, 10.0).into_iter().filter(|(name, _)| name.starts_with("odd")) {
                let is_near = middle(own).distance(vec3(origin + 0.5, 0.0, 0.5)) < 4.0;
                assert!(is_near && own[0].y > -0.05 && own[0].y < 1.5, "{name} at {own:?}, strength {strength}");
            }
        }
    }
}

#[test]
fn too_many_falling_parts_are_refused() {
    let mut rig = Rig::new();
    let item = rig.add("mesh.box", json!({"size": [0.1, 0.1, 0.1]}));
    let grid = rig.add("mesh.plane", json!({"segments": 142, "width": 100, "length": 100}));
    let copies = rig.then(grid, "mesh.scatter", json!({"item": item.wire("mesh"), "place": "faces"}));
    let node = rig.then(copies, "destruction.collapse", json!({"let_go": 0}));
    let error = rig.get(node, "mesh").unwrap_err().to_string();
    assert!(error.contains("20,164 parts") && error.contains("limit"), "{error}");
}

#[test]
fn the_glb_has_a_node_for_each_part_whose_keys_put_it_where_the_layer_does() {
    let mut rig = Rig::new();
    let damage = json!({"fade": 0, "health": {"stump": 0}, "damage": [{"time": 0.5, "point": [0, 0, 0], "amount": 1, "part": "post"}]});
    let node = collapsing(&mut rig, &table(), damage, json!({"tumble": 1}));
    rig.then(node, "export.collapse", json!({}));
    rig.bake().unwrap();
    let file = gltf::Gltf::open(rig.path("out/collapse.glb")).unwrap();
    assert_eq!(Vec::from_iter(file.nodes().map(|node| node.name().unwrap())), ["post", "slab"]);
    let numbers = |accessor: gltf::Accessor| -> Vec<f32> {
        let view = accessor.view().unwrap();
        bytemuck::pod_collect_to_vec(&file.blob.as_ref().unwrap()[view.offset()..][..view.length()])
    };
    let channels = Vec::from_iter(file.animations().next().unwrap().channels());
    let [scale, places, rotations] = [0, 1, 2].map(|index| numbers(channels[index].sampler().output()));
    assert_eq!((numbers(channels[0].sampler().input()), scale[0], scale[3] < 1e-3), (vec![0.0, 0.5], 1.0, true));
    let key = 20;
    let mesh = posed(&mut rig, node, numbers(channels[1].sampler().input())[key].into());
    let corner =
        Vec3::from_slice(&places[3 * key..]) + glam::Quat::from_slice(&rotations[4 * key..]) * vec3(1.0, 0.25, 1.0);
    assert!(corner.y < 4.0 && mesh.positions.iter().any(|point| point.distance(corner) < 1e-3));
}

#[test]
fn a_plain_file_has_the_same_faces_at_any_time_and_can_keep_its_objects() {
    let mut rig = Rig::new();
    let damage =
        json!({"health": {"stump": 0}, "damage": [{"time": 1, "point": [0, 0, 0], "amount": 1, "part": "post"}]});
    let node = collapsing(&mut rig, &table(), damage, json!({}));
    rig.then(node, "export.mesh", json!({"objects": true}));
    for (time, height) in [(0.0, 4.5), (9.0, 0.5)] {
        rig.time = time;
        rig.bake().unwrap();
        let mesh = rig.read("again.glb", std::fs::read(rig.path("out/mesh.glb")).unwrap()).unwrap();
        assert_eq!((mesh.faces.len(), labels(&mesh, "object")), (24, vec!["post".into(), "slab".into()]));
        assert!((Parts::of(&mesh).bounds(&mesh)[1][1].y - height).abs() < 0.03);
    }
}

#[test]
fn a_mask_after_a_collapse_says_that_it_brings_nothing_down() {
    let mut rig = Rig::new();
    let node = collapsing(&mut rig, &table(), json!({}), json!({}));
    let late = rig.then(node, "destruction.visibility_mask", json!({"health": {"post": 0}}));
    assert_eq!(boxes(&mut rig, late, 5.0)["slab"][0].y, 4.0);
    assert!(rig.warnings.len() == 1 && rig.warnings[0].contains("put the mask first"));
}

#[test]
fn the_maths_under_the_simulation_is_the_same_on_every_system() {
    for step in 1..100_000 {
        let x = std::hint::black_box(step as f32 / 100_000.0);
        assert_eq!([x.acos(), x.cos(), x.log2()], [libm::acosf(x), libm::cosf(x), libm::log2f(x)], "{x}");
    }
}

#[test]
fn rubble_that_has_come_to_rest_falls_again_when_what_it_lies_on_goes() {
    let mut rig = Rig::new();
    let mut blocks = table();
    blocks[2] = block("ledge", [-2.0, 0.0, -2.0], [5.0, 2.0, 5.0]);
    let hit = |time, part| json!({"time": time, "point": [0, 0, 0], "amount": 1, "part": part});
    let mask = json!({"fade": 0, "damage": [hit(0.5, "post"), hit(6.0, "ledge")]});
    let node = collapsing(&mut rig, &blocks, mask, json!({"tumble": 0}));
    for (time, height) in [(5.9, 2.0), (10.0, 0.0)] {
        let lowest = boxes(&mut rig, node, time)["slab"][0].y;
        assert!((lowest - height).abs() < 0.03, "{lowest} at {time} s");
    }
}

#[test]
fn parts_land_on_a_wide_floor_and_neither_over_it_nor_under_it() {
    let brick = |name, low| block(name, low, [1.0, 0.5, 1.0]);
    let small = [
        block("post", [0.0; 3], [1.0, 1.9, 1.0]),
        brick("standing", [0.0, 2.0, 0.0]),
        brick("dropped", [3.0, 9.0, 0.0]),
    ];
    let slab = obj(&[&small[..], &[block("floor", [-20.0, 1.98, -20.0], [40.0, 0.02, 40.0])]].concat());
    let sheet = obj(&small) + "o floor\nv -20 2 -20\nv -20 2 20\nv 20 2 20\nv 20 2 -20\n";
    for model in [slab, sheet.clone() + "f -4 -3 -2 -1\n", sheet + "f -1 -2 -3 -4\n"] {
        let mut rig = Rig::new();
        let source = rig.source("floor.obj", model);
        let mask = rig.then(source, "destruction.visibility_mask", json!({}));
        let when = rig.add("field.expression", json!({"expression": "(position.y > 2.01) * 2 - 1"}));
        let node = rig.then(mask, "destruction.collapse", json!({"let_go": when.wire("value"), "tumble": 0}));
        let end = boxes(&mut rig, node, 9.0);
        assert!(["standing", "dropped"].iter().all(|name| (end[*name][0].y - 2.0).abs() < 0.02), "{end:?}");
    }
}

#[test]
fn thin_boards_stay_on_a_thin_floor_however_small_the_parts_are_that_stand() {
    let mut blocks =
        vec![block("post", [0.0; 3], [0.2, 1.9, 0.2]), block("floor", [-20.0, 1.97, -20.0], [40.0, 0.03, 40.0])];
    for index in 0..30 {
        blocks.push(block(&format!("bolt{index}"), [index as f32 / 2.0, 0.0, 3.0], [0.2; 3]));
    }
    for index in 0..16 {
        let low = [(index % 4 * 4 - 8) as f32, 5.0 + 0.09 * index as f32, (index / 4 * 4 - 8) as f32];
        blocks.push(block(&format!("board{index}"), low, [2.0, 0.02, 2.0]));
    }
    let mut rig = Rig::new();
    let when = rig.add("field.expression", json!({"expression": "(position.y > 2.01) * 2 - 1"}));
    let node = collapsing(&mut rig, &blocks, json!({}), json!({"let_go": when.wire("value")}));
    for (name, [low, _]) in boxes(&mut rig, node, 12.0).into_iter().filter(|(name, _)| name.starts_with("board")) {
        assert!((low.y - 2.0).abs() < 0.1, "{name} is at {low}");
    }
}

/// A wall of 600 bricks with no mortar, let go a hand above a ledge that is 3 m high. At 4 s, the part `doomed` goes.
fn dry_wall(rig: &mut Rig, more: &[Block], doomed: &str) -> Added {
    let mut blocks =
        Vec::from_iter(wall(100, 6).into_iter().map(|(name, low, size)| (name, low + 3.1 * Vec3::Y, size)));
    blocks.push(block("ledge", [-5.0, 0.0, -5.0], [110.0, 3.0, 11.0]));
    blocks.extend_from_slice(more);
    let when = rig
        .add("field.expression", json!({"expression": "(position.y > 3) * (position.y < 10) * (position.z < 2) - 1"}));
    let inputs = json!({"let_go": when.wire("value"), "tumble": 0, "strength": 0});
    let damage = json!([{"time": 4, "point": [0, 0, 0], "amount": 1, "part": doomed}]);
    collapsing(rig, &blocks, json!({"fade": 0, "damage": damage}), inputs)
}

#[test]
fn a_large_heap_at_rest_falls_freely_when_what_it_lies_on_goes() {
    let mut rig = Rig::new();
    let node = dry_wall(&mut rig, &[], "ledge");
    let before = boxes(&mut rig, node, 3.9);
    assert!((before["50_0"][0].y - 3.0).abs() < 0.02, "{:?}", before["50_0"]);
    for (name, [low, _]) in boxes(&mut rig, node, 4.6).into_iter().filter(|(name, _)| name != "ledge") {
        let dropped = before[&name][0].y - low.y;
        assert!((dropped - GRAVITY * 0.36 / 2.0).abs() < 0.2, "{name} dropped {dropped} m");
    }
}

#[test]
fn a_seesaw_at_rest_beside_a_large_heap_tips_when_its_counterweight_goes() {
    // Each overhang rocks for another while, so the stack is frozen in another order.
    for left in [100.5, 100.6, 100.8, 101.0] {
        let mut more = vec![
            block("plank", [left, 3.02, -4.0], [10.0, 0.3, 1.0]),
            block("load", [left + 8.5, 3.34, -4.25], [1.5; 3]),
            block("counterweight", [left - 0.25, 7.5, -4.25], [1.5; 3]),
        ];
        for index in 0..8 {
            more.push(block(&format!("stack{index}"), [left, 3.34 + 0.52 * index as f32, -4.0], [1.0, 0.5, 1.0]));
        }
        let mut rig = Rig::new();
        let node = dry_wall(&mut rig, &more, "counterweight");
        let [before, after] = [3.9, 12.0].map(|time| boxes(&mut rig, node, time)["load"][0].y);
        assert!(before > 3.0 && after < 2.0, "{before} and {after}, at {left}");
    }
}

#[test]
fn a_large_heap_at_rest_gives_way_where_it_is_struck_and_nowhere_else() {
    let mut rig = Rig::new();
    // The boulder comes down on the front edge of the wall, and weighs as much as 54 bricks.
    let more = [block("post", [50.0, 3.0, 3.0], [0.5, 17.0, 0.5]), block("boulder", [49.0, 20.0, 0.8], [3.0; 3])];
    let node = dry_wall(&mut rig, &more, "post");
    let [before, after] = [3.9, 12.0].map(|time| boxes(&mut rig, node, time));
    let moved = |name: &str| middle(before[name]).distance(middle(after[name]));
    assert!((before["50_5"][0].y - 5.5).abs() < 0.05, "{:?}", before["50_5"]);
    assert!(moved("50_5") > 0.3, "{}", moved("50_5"));
    assert!(moved("10_5") < 0.02 && moved("90_0") < 0.02, "{} and {}", moved("10_5"), moved("90_0"));
}

#[test]
fn rough_pieces_lie_on_the_ground_and_not_in_it() {
    for seed in 0..4 {
        let mut rig = Rig::new();
        let source = source(&mut rig, &[block("rock", [0.0; 3], [3.0; 3])]);
        let pieces = rig.then(source, "destruction.fracture", json!({"pieces": 12, "roughness": 1, "seed": seed}));
        let node =
            rig.then(pieces, "destruction.collapse", json!({"let_go": 0, "drop": 4, "strength": 0, "tumble": 1}));
        let lowest = posed(&mut rig, node, 10.0).bounds().unwrap()[0].y;
        // A hull has few corners, so a bump on a piece of 3 m can stick out of it.
        assert!((lowest + 4.0).abs() < 0.25, "{lowest} with seed {seed}");
        let mesh = rig.mesh(node);
        let parts = Parts::of(&mesh);
        let hulls = hulls::of_parts(&mesh, &parts, f32::INFINITY, &Progress::default()).unwrap();
        for (hulls, motion) in hulls.iter().zip(collapse::motions(&mesh, &parts)) {
            let end = motion.unwrap().transform_at(10.0);
            for corner in hulls.iter().flat_map(Hull::corners).map(|corner| end.transform_point3(corner)) {
                assert!(corner.y > -4.02, "{corner} with seed {seed}");
            }
        }
        assert_eq!(rig.warnings, [""; 0]);
    }
}

#[test]
fn a_fall_goes_on_to_the_ground_however_short_settle_is() {
    // The slab has most of its weight beyond the post's edge.
    let blocks = [block("post", [0.0; 3], [1.0, 2.0, 1.0]), block("slab", [0.4, 2.0, 0.0], [1.5, 0.2, 1.0])];
    for (gravity, settle, drop) in
        [(9.81, 0.1, 0.0), (9.81, 0.3, 0.0), (1.0, 2.0, 0.0), (0.05, 8.0, 0.0), (9.81, 8.0, 600.0)]
    {
        let mut rig = Rig::new();
        let when = rig.add("field.expression", json!({"expression": "mix(-9, 0.1, position.y > 1.99)"}));
        let inputs =
            json!({"let_go": when.wire("value"), "tumble": 0, "gravity": gravity, "settle": settle, "drop": drop});
        let node = collapsing(&mut rig, &blocks, json!({}), inputs);
        let height = boxes(&mut rig, node, 400.0)["slab"][0].y + drop as f32;
        assert!(height.abs() < 0.03, "{height} m up, under {gravity} m/s² with a Settle of {settle} s");
        assert_eq!(rig.warnings, Vec::<String>::new());
    }
}

#[test]
fn a_part_that_is_thrown_up_comes_down_whenever_settle_runs_out() {
    for tenths in 1..16 {
        let mut rig = Rig::new();
        let blast = json!({"time": 0, "point": [0.5, 0, 0.5], "radius": 2, "strength": 1.5});
        let inputs = json!({"blasts": [blast], "settle": f64::from(tenths) / 10.0});
        let node = collapsing(&mut rig, &[block("stone", [0.0; 3], [1.0; 3])], json!({}), inputs);
        let [min, max] = boxes(&mut rig, node, 400.0)["stone"];
        assert_near(&[min.y, max.y], &[0.0, 1.0], 0.05);
    }
}

#[test]
fn a_part_that_is_let_go_too_late_is_told_of() {
    let mut rig = Rig::new();
    let node = collapsing(&mut rig, &table(), json!({}), json!({"let_go": 700}));
    rig.mesh(node);
    assert!(rig.warnings.len() == 1 && rig.warnings[0].contains("600 s"), "{:?}", rig.warnings);
}

#[test]
fn a_part_with_no_health_brings_down_its_load_through_nodes_that_make_parts() {
    let nodes = [
        ("destruction.merge", json!({})),
        ("destruction.assign_parts", json!({})),
        ("destruction.fracture", json!({"pieces": 9})),
        ("destruction.break_up", json!({"when": "always", "size": 1.5, "hollow": false})),
    ];
    for (type_id, inputs) in nodes {
        for is_supported in [true, false] {
            let mut rig = Rig::new();
            let source = source(&mut rig, &table());
            let mut last = rig.then(source, "destruction.visibility_mask", json!({"health": {"post": 0}}));
            if is_supported {
                last = rig.then(last, "destruction.support", json!({}));
            }
            let last = rig.then(last, type_id, inputs.clone());
            let node = rig.then(last, "destruction.collapse", json!({}));
            let remaining = rig.then(node, "destruction.apply_mask", json!({}));
            let top = posed(&mut rig, remaining, 9.0).bounds().unwrap()[1].y;
            assert!(top < 2.5, "{type_id}, supported before it: {is_supported}, is {top} m tall");
        }
    }
}

#[test]
fn events_strike_the_same_place_after_break_up_has_cut_other_pieces() {
    let mut rig = Rig::new();
    let source = source(&mut rig, &[block("wall", [0.0; 3], [8.0, 4.0, 0.3])]);
    let broken = rig.then(source, "destruction.break_up", json!({"when": "always", "size": 0.7}));
    let holds = |[min, max]: [Vec3; 2], point: Vec3| point.distance(point.clamp(min, max)) < 1e-3;
    let (hurt, blasted) = (vec3(1.0, 3.9, 0.3), vec3(7.0, 3.9, 0.3));
    let first = boxes(&mut rig, broken, 0.0);
    let event = |point: Vec3| {
        let name = first.iter().find(|(_, own)| holds(**own, point)).unwrap().0;
        json!([{"time": 0.1, "point": point.to_array(), "radius": 0, "amount": 1, "strength": 2, "part": name}])
    };
    let mask = rig.then(broken, "destruction.visibility_mask", json!({"damage": event(hurt)}));
    let node = rig.then(mask, "destruction.collapse", json!({"blasts": event(blasted)}));
    // The names are gone at the first size, and belong to other places at the second.
    for size in [2.0, 0.4] {
        rig.set(broken, json!({"size": size}));
        let [start, end] = [0.0, 5.0].map(|time| boxes(&mut rig, node, time));
        assert!(start.iter().any(|(name, own)| holds(*own, blasted) && end[name] != *own), "{size}");
        let mesh = rig.mesh(node);
        let health = mesh.effect::<VisibilityEffect>().unwrap();
        let gone = (0..).zip(Parts::of(&mesh).bounds(&mesh)).filter(|(part, _)| health.record.health(*part) == 0.0);
        assert_eq!(Vec::from_iter(gone.map(|(_, own)| holds(own, hurt))), [true], "{size}");
    }
}
