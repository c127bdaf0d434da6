use std::collections::HashMap;

use glam::{Vec3, Vec4Swizzles};
use kiln_graph::value::mesh::{Domain, names};
use kiln_graph::value::{Mesh, Pixels};
use kiln_nodes::geometry::rebuild::{keep_faces, sides};
use serde_json::{Value, json};

use crate::rig::{Added, Rig, labels, png, volume};

/// Unit squares in a row that share their points. Each is given by its name and its place in the row.
fn row(rig: &mut Rig, squares: &[(&str, usize)]) -> Added {
    let points: String = (0..=squares.len()).map(|x| format!("v {x} 0 0\nv {x} 1 0\n")).collect();
    let faces = squares
        .iter()
        .map(|(name, x)| format!("o {name}\nf {} {} {} {}\n", 2 * x + 1, 2 * x + 3, 2 * x + 4, 2 * x + 2));
    rig.source("row.obj", points + &faces.collect::<String>())
}

fn health(rig: &mut Rig, mask: Added) -> Vec<u8> {
    let Pixels::U8(bytes) = rig.image(mask, "texture").pixels else { panic!("not bytes") };
    bytes.to_vec()
}

fn masked(rig: &mut Rig, squares: &[(&str, usize)], inputs: Value) -> Added {
    let source = row(rig, squares);
    let merged = rig.then(source, "destruction.merge", json!({}));
    rig.then(merged, "destruction.visibility_mask", inputs)
}

#[test]
fn health_follows_names_in_any_order_namesakes_too() {
    for (order, wanted) in
        [([("a", 0), ("b", 1), ("a", 2)], [255, 1, 127, 255]), ([("a", 2), ("a", 0), ("b", 1)], [127, 255, 1, 255])]
    {
        let mut rig = Rig::new();
        let mask = masked(&mut rig, &order, json!({"health": {"a.001": 0.5, "b": 0.001, "gone": 0}}));
        assert_eq!(health(&mut rig, mask), wanted);
        assert!(rig.warnings.len() == 1 && rig.warnings[0].contains("\"gone\""));
        assert_eq!(rig.mesh(mask).positions.len(), 12, "no point is shared between parts");
    }
}

#[test]
fn damage_builds_up_to_its_time_and_falls_off_with_distance() {
    let mut rig = Rig::new();
    let events = json!([{"time": 2, "point": [0.5, 0.5, 0], "radius": 2, "amount": 1}, {"time": 1, "point": [0, 0, 0], "amount": 1, "part": "other"}]);
    let mask = masked(&mut rig, &[("a", 0), ("b", 1), ("c", 2), ("d", 3)], json!({"damage": events, "fade": 1}));
    let remaining = rig.then(mask, "destruction.apply_mask", json!({}));
    for (time, wanted, faces) in [(1.0, [255; 4], 4), (1.5, [127, 127, 191, 255], 4), (2.0, [0, 0, 127, 255], 2)] {
        rig.time = time;
        assert_eq!((health(&mut rig, mask), rig.mesh(remaining).faces.len()), (wanted.to_vec(), faces));
    }
}

#[test]
fn ids_in_colours_survive_a_glb_and_an_image_sets_health() {
    let mut rig = Rig::new();
    let names: Vec<String> = (0..300).map(|x| format!("n{x}")).collect();
    let source = row(&mut rig, &names.iter().map(String::as_str).zip(0..).collect::<Vec<_>>());
    let merged = rig.then(source, "destruction.merge", json!({"store": "colors"}));
    rig.then(merged, "export.mesh", json!({}));
    rig.bake().unwrap();
    image::GrayImage::from_fn(512, 1, |x, _| image::Luma([(x % 256) as u8])).save(rig.path("health.png")).unwrap();
    let (back, image) = (
        rig.add("mesh.source", json!({"file": rig.path("out/mesh.glb")})),
        rig.add("texture.source", json!({"file": rig.path("health.png")})),
    );
    let mask = rig.then(back, "destruction.visibility_mask", json!({"image": image.wire("image")}));
    assert!(health(&mut rig, mask)[..300].iter().enumerate().all(|(part, &byte)| usize::from(byte) == part % 256));
    let mesh = rig.mesh(mask);
    let parts = mesh.ids(names::PART, Domain::Face).unwrap();
    assert!(mesh.faces.iter().zip(parts).all(|(points, &part)| mesh.positions[points[0] as usize].x == part as f32));
    assert!(mesh.attribute(names::COLOR).is_none(), "ids do not tint the mesh");

    let glb = gltf::Glb::from_reader(std::fs::File::open(rig.path("out/mesh.glb")).unwrap()).unwrap();
    let root: Value = serde_json::from_slice(&glb.json).unwrap();
    let accessor = root["meshes"][0]["primitives"][0]["attributes"]["_PART"].as_u64().unwrap() as usize;
    let view = &root["bufferViews"][root["accessors"][accessor]["bufferView"].as_u64().unwrap() as usize];
    let [start, length] = ["byteOffset", "byteLength"].map(|key| view[key].as_u64().unwrap() as usize);
    let entries = glb.bin.unwrap()[start..][..length]
        .as_chunks()
        .0
        .iter()
        .map(|&bytes| f32::from_le_bytes(bytes))
        .collect::<Vec<_>>();
    assert_eq!(entries, (0..1200).map(|vertex| (vertex / 4) as f32).collect::<Vec<_>>());
}

#[test]
fn merge_takes_any_number_of_meshes_and_pieces_join_across_seams() {
    let mut rig = Rig::new();
    let merged = rig.add("destruction.merge", json!({"uv_set": 0}));
    for shape in ["mesh.box", "mesh.sphere", "mesh.cylinder"] {
        let shape = rig.add(shape, json!({}));
        rig.set(merged, json!({"meshes": shape.wire("mesh")}));
    }
    let mesh = rig.mesh(merged);
    assert_eq!(labels(&mesh, names::PART).len(), 3);
    assert!(
        mesh.attribute("uv0").unwrap().get(6).x == 0.375 && mesh.attribute("uv1").is_some(),
        "the mesh's own UVs move aside"
    );

    let seamed = rig.source(
        "s.obj",
        "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nv 5 0 0\nv 6 0 0\nv 5 1 0\nf 1 2 3\nf 4 5 6\nf 7 8 9",
    );
    let pieces = rig.then(seamed, "destruction.assign_parts", json!({"by": "piece"}));
    assert_eq!(rig.mesh(pieces).ids(names::PART, Domain::Face), Some(&[0, 0, 1][..]));
}

pub fn is_closed(mesh: &Mesh) -> bool {
    let mut balance = HashMap::new();
    mesh.faces
        .iter()
        .flat_map(sides)
        .for_each(|[a, b]| *balance.entry([a.min(b), a.max(b)]).or_insert(0) += if a < b { 1 } else { -1 });
    balance.values().all(|&surplus| surplus == 0)
}

#[test]
fn fracture_gives_closed_pieces_that_add_up_to_the_whole_even_of_a_hollow_box() {
    let mut rig = Rig::new();
    let (solid, ball) = (rig.add("mesh.box", json!({})), rig.add("mesh.sphere", json!({})));
    let cube = kiln_nodes::geometry::shapes::cuboid;
    let hollow = kiln_nodes::geometry::join::join(&[
        &cube(Vec3::splat(2.0)),
        &kiln_nodes::geometry::rebuild::flipped(&cube(Vec3::ONE)),
    ])
    .unwrap();
    let hollow = rig.source("hollow.obj", kiln_nodes::formats::mesh::obj::write(&hollow, "").unwrap());
    let ball_volume = volume(&rig.mesh(ball));
    for (source, whole) in [(solid, 8.0), (hollow, 7.0), (ball, ball_volume)] {
        for (seed, count) in [(1, 2), (2, 3), (3, 7), (4, 40)] {
            let fracture = rig.then(source, "destruction.fracture", json!({"pieces": count, "seed": seed}));
            let mesh = rig.mesh(fracture);
            let parts = mesh.ids(names::PART, Domain::Face).unwrap();
            let pieces: Vec<Mesh> = (0..count).map(|part| keep_faces(&mesh, |face| parts[face] == part)).collect();
            assert!(
                pieces.iter().all(|piece| is_closed(piece) && volume(piece) > 0.0) && rig.warnings.is_empty(),
                "seed {seed}"
            );
            assert!((pieces.iter().map(volume).sum::<f64>() - whole).abs() < 1e-4, "seed {seed}");
        }
    }
}

#[test]
fn simplify_thins_each_part_and_keeps_its_shape() {
    let mut rig = Rig::new();
    let (ball, cube) = (rig.add("mesh.sphere", json!({"segments": 64, "rings": 32})), rig.add("mesh.box", json!({})));
    let merged = rig.then(ball, "destruction.merge", json!({}));
    rig.set(merged, json!({"meshes": cube.wire("mesh")}));
    let simple = rig.then(merged, "mesh.simplify", json!({"ratio": 0.25}));
    let mesh = rig.mesh(simple);
    let parts = mesh.ids(names::PART, Domain::Face).unwrap();
    let [ball, cube] = [0, 1].map(|part| keep_faces(&mesh, |face| parts[face] == part));
    assert!(ball.faces.len() <= 1000 && (volume(&ball) / 4.18879 - 1.0).abs() < 0.04, "{} faces", ball.faces.len());
    assert_eq!((cube.faces.len(), volume(&cube)), (12, 8.0));
}

#[test]
fn an_atlas_shows_each_face_its_old_colour_with_one_material() {
    let mut rig = Rig::new();
    image::RgbImage::from_fn(32, 32, |x, _| image::Rgb(if x < 16 { [255, 0, 0] } else { [0, 255, 0] }))
        .save(rig.path("halves.png"))
        .unwrap();
    rig.write("white.png", png([255; 3]));
    rig.write("m.mtl", "newmtl a\nmap_Kd halves.png\nnewmtl b\nKd 0 0 1\nnewmtl c\nmap_Kd white.png\n");
    let uvs = "vt 5.1 0\nvt 5.4 0\nvt 5.1 2\nvt -0.4 0\nvt -0.1 0\nvt -0.4 1\n";
    let faces = "usemtl a\nf 1/1 2/2 3/3\nf 1/4 2/5 3/6\nusemtl b\nf 1 2 3\nusemtl c\nf 1/1 2/2 3/3\n";
    let source = rig.source("m.obj", format!("mtllib m.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\n{uvs}{faces}"));
    let atlas = rig.then(source, "mesh.atlas", json!({}));
    let mesh = rig.mesh(atlas);
    let (map, uvs) = (mesh.materials[0].base_color_map.as_ref().unwrap(), mesh.attribute("uv0").unwrap());
    let color = |face: usize| map.sample((3 * face..3 * face + 3).map(|corner| uvs.get(corner).xy() / 3.0).sum()).xyz();
    assert_eq!(mesh.materials.len(), 1);
    assert!(
        [Vec3::X, Vec3::Y, Vec3::Z, Vec3::ONE]
            .iter()
            .enumerate()
            .all(|(face, wanted)| color(face).abs_diff_eq(*wanted, 0.01))
    );
}

#[test]
fn a_mirrored_turned_box_keeps_its_volume_and_its_normals_point_out() {
    let mut rig = Rig::new();
    let cube = rig.add("mesh.box", json!({}));
    let moved =
        rig.then(cube, "mesh.transform", json!({"scale": [-1, 2, 3], "rotate": [0, 90, 0], "move": [10, 0, 0]}));
    let mesh = rig.mesh(moved);
    assert!(
        (volume(&mesh) - 48.0).abs() < 1e-3 && mesh.bounds().unwrap()[1].abs_diff_eq(Vec3::new(13.0, 2.0, 1.0), 1e-5)
    );
    assert!((0..6).all(|face| {
        mesh.attribute(names::NORMAL).unwrap().get(4 * face).xyz().abs_diff_eq(mesh.face_vector(face).normalize(), 1e-5)
    }));
}

#[test]
fn ids_in_a_second_uv_set_are_not_lost_to_an_obj_in_silence() {
    let mut rig = Rig::new();
    let source = row(&mut rig, &[("a", 0), ("b", 1)]);
    let merged = rig.then(source, "destruction.merge", json!({}));
    rig.then(merged, "export.mesh", json!({"file": "m.obj"}));
    assert!(rig.bake().unwrap().warnings[0].contains("one UV set"));

    rig.set(merged, json!({"store": "colors"}));
    let parts = rig.then(merged, "destruction.assign_parts", json!({"by": "colors"}));
    assert_eq!(labels(&rig.mesh(parts), names::PART), ["part_0", "part_1"]);
    let beside = rig.then(source, "mesh.transform", json!({"move_by_size": [1.5, 0, 0]}));
    assert_eq!(rig.mesh(beside).bounds().unwrap().map(|corner| corner.x), [3.0, 5.0]);
}
