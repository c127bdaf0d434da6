//! Atlas and Simplify make a mesh cheaper to draw, and leave it looking the same.

use std::fmt::Write;

use base64::Engine;
use glam::{Vec2, Vec3, Vec4, Vec4Swizzles};
use kiln_graph::value::mesh::{Domain, names};
use kiln_graph::value::{Alpha, Material, Mesh, Texture};
use serde_json::{Value as Json, json};

use crate::rig::{Added, Rig, assert_near};

const NEAREST: u32 = 9728;

/// A triangle for each material. UV set 0 spans the texture, and set 1 lies in its lower right.
fn panels(rig: &mut Rig, materials: Json) -> Added {
    let pattern = |x: u32, y: u32| image::Rgb([(50 * x) as u8, (50 * y) as u8, (255 * ((x + y) % 2)) as u8]);
    image::RgbImage::from_fn(5, 5, pattern).save(rig.path("pixels.png")).unwrap();
    image::RgbImage::from_fn(32, 32, |x, y| image::Rgb([8 * x as u8, 8 * y as u8, 255]))
        .save(rig.path("slope.png"))
        .unwrap();
    let floats = [
        [0., 0., 0., 1., 0., 0., 0., 1., 0.].as_slice(),
        &[0.03, 0.03, 0.97, 0.03, 0.03, 0.97],
        &[0.9, 0.9, 0.6, 0.9, 0.9, 0.6f32],
    ];
    let data = base64::prelude::BASE64_STANDARD.encode(bytemuck::cast_slice::<f32, u8>(&floats.concat()));
    let uvs =
        |offset| json!({"bufferView": 0, "byteOffset": offset, "componentType": 5126, "count": 3, "type": "VEC2"});
    let primitive =
        |material| json!({"attributes": {"POSITION": 0, "TEXCOORD_0": 1, "TEXCOORD_1": 2}, "material": material});
    let gltf = json!({
        "asset": {"version": "2.0"},
        "buffers": [{"byteLength": 84, "uri": format!("data:application/octet-stream;base64,{data}")}],
        "bufferViews": [{"buffer": 0, "byteLength": 84}],
        "accessors": [
            {"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3", "min": [0, 0, 0], "max": [1, 1, 0]},
            uvs(36),
            uvs(60),
        ],
        "images": [{"uri": "pixels.png"}, {"uri": "slope.png"}],
        "samplers": [{"magFilter": NEAREST, "minFilter": NEAREST}],
        "textures": [{"source": 0, "sampler": 0}, {"source": 1}],
        "meshes": [{"primitives": Vec::from_iter((0..materials.as_array().unwrap().len()).map(primitive))}],
        "materials": materials,
        "nodes": [{"mesh": 0}],
        "scenes": [{"nodes": [0]}],
    });
    rig.source("panels.gltf", gltf.to_string())
}

fn material_of(mesh: &Mesh, face: usize) -> &Material {
    &mesh.materials[mesh.ids(names::MATERIAL, Domain::Face).map_or(0, |ids| ids[face] as usize)]
}

/// Colour, opacity, occlusion, glow and transmission at a place on a triangle.
fn look(mesh: &Mesh, face: usize, weights: [f32; 3]) -> Vec<f32> {
    let texel = |map: &Option<Texture>| {
        let Some(map) = map else { return Vec4::ONE };
        let uvs = mesh.attribute(&names::uv(map.uv_set)).unwrap();
        let corners = mesh.faces.range(face).zip(weights);
        let uv: Vec2 =
            corners.map(|(corner, weight)| weight * uvs.get(mesh.element(uvs.domain, face, corner)).xy()).sum();
        map.sample(map.transform.transform_point2(uv))
    };
    let own = material_of(mesh, face);
    let color = own.base_color * texel(&own.base_color_map);
    let glow = own.emissive * texel(&own.emissive_map).xyz();
    let occlusion = 1.0 + own.occlusion_strength * (texel(&own.occlusion_map).x - 1.0);
    [&color.to_array()[..], &glow.to_array(), &[occlusion, own.transmission * texel(&own.transmission_map).x]].concat()
}

/// Checks that each face looks as it did.
fn atlas_of(rig: &mut Rig, source: Added) -> Mesh {
    let node = rig.then(source, "mesh.atlas", json!({}));
    let (before, after) = (rig.mesh(source), rig.mesh(node));
    for face in 0..before.faces.len() {
        for (a, b) in [(0.05, 0.05), (0.17, 0.3), (0.19, 0.59), (0.62, 0.11), (0.38, 0.41), (0.85, 0.1)] {
            let weights = [1.0 - a - b, a, b];
            assert_near(&look(&after, face, weights), &look(&before, face, weights), 0.015);
        }
    }
    after
}

#[test]
fn an_atlas_keeps_opaque_apart_from_blended_glass_and_unlit() {
    let mut rig = Rig::new();
    let source = panels(
        &mut rig,
        json!([
            {"name": "stone", "pbrMetallicRoughness": {"baseColorTexture": {"index": 1}}},
            {"name": "window", "alphaMode": "BLEND", "pbrMetallicRoughness": {"baseColorFactor": [0.4, 0.6, 1, 0.3]}},
            {"name": "wood", "pbrMetallicRoughness": {"baseColorFactor": [0.3, 0.2, 0.1, 1]}},
            {"name": "bottle"},
            {"name": "sign"},
        ]),
    );
    let glass = rig.then(source, "mesh.material", json!({"change": "set", "materials": "bottle", "transmission": 0.6}));
    let unlit = rig.then(glass, "mesh.material", json!({"change": "set", "materials": "sign", "unlit": true}));
    let mesh = atlas_of(&mut rig, unlit);
    assert_eq!(mesh.ids(names::MATERIAL, Domain::Face).unwrap(), [0, 1, 0, 2, 3]);
    let ways = mesh.materials.iter().map(|own| (own.alpha, own.transmission > 0.0, own.unlit));
    let wanted = [
        (Alpha::Opaque, false, false),
        (Alpha::Blend, false, false),
        (Alpha::Opaque, true, false),
        (Alpha::Opaque, false, true),
    ];
    assert_eq!(Vec::from_iter(ways), wanted);
}

#[test]
fn an_atlas_keeps_pixel_art_sharp_and_other_maps_smooth() {
    let mut rig = Rig::new();
    let colored = |index| json!({"pbrMetallicRoughness": {"baseColorTexture": {"index": index}}});
    let source = panels(&mut rig, json!([{"name": "plain"}, colored(0), colored(1)]));
    let mesh = atlas_of(&mut rig, source);
    let is_sharp = |face| material_of(&mesh, face).base_color_map.as_ref().unwrap().nearest;
    assert_eq!((mesh.materials.len(), is_sharp(1), is_sharp(2)), (2, true, false));
}

#[test]
fn an_atlas_keeps_each_map_s_own_uv_set_and_transform() {
    let mut rig = Rig::new();
    let moved = json!({"KHR_texture_transform": {"offset": [0.25, 0.5], "scale": [0.5, 0.25]}});
    let source = panels(
        &mut rig,
        json!([
            {
                "name": "wall",
                "pbrMetallicRoughness": {"baseColorTexture": {"index": 1}},
                "occlusionTexture": {"index": 1, "texCoord": 1},
                "emissiveTexture": {"index": 1, "extensions": moved},
                "emissiveFactor": [1, 0.5, 0],
            },
            {"name": "plain"},
        ]),
    );
    let weaker = rig.then(source, "mesh.material", json!({"change": "set", "occlusion_strength": 0.5}));
    let mesh = atlas_of(&mut rig, weaker);
    assert_eq!((mesh.materials.len(), mesh.materials[0].occlusion_map.as_ref().unwrap().uv_set), (1, 1));
    assert!(rig.warnings[0].contains("UV set 1 is replaced"), "{:?}", rig.warnings);
}

/// Two tiles of rolling ground, which meet at x = 1.
fn tiles(rig: &mut Rig) -> Added {
    const SIDE: usize = 21;
    let mut text = String::new();
    for tile in 0..2 {
        writeln!(text, "o tile{tile}").unwrap();
        for point in 0..SIDE * SIDE {
            let at =
                Vec2::new((point % SIDE) as f32, (point / SIDE) as f32) / (SIDE - 1) as f32 + Vec2::X * tile as f32;
            writeln!(text, "v {} {} {}", at.x, 0.05 * (5.0 * at.y + 3.0 * at.x * at.x).sin(), at.y).unwrap();
        }
        for point in (0..SIDE * (SIDE - 1)).filter(|point| point % SIDE != SIDE - 1) {
            let first = 1 + tile * SIDE * SIDE + point;
            writeln!(text, "f {first} {} {} {}", first + SIDE, first + SIDE + 1, first + 1).unwrap();
        }
    }
    rig.source("tiles.obj", text)
}

#[test]
fn simplified_tiles_still_share_every_edge_where_they_met() {
    let mut rig = Rig::new();
    let source = tiles(&mut rig);
    let node = rig.then(source, "mesh.simplify", json!({"ratio": 0.2, "error": 5}));
    let mesh = rig.mesh(node);
    assert!(mesh.faces.len() <= 1600 / 4 && rig.warnings.is_empty(), "{} faces, {:?}", mesh.faces.len(), rig.warnings);
    let mut along_seam = Vec::new();
    for points in mesh.faces.iter() {
        for side in 0..3 {
            let ends: [Vec3; 2] = [side, (side + 1) % 3].map(|corner| mesh.positions[points[corner] as usize]);
            if ends.iter().all(|end| end.x == 1.0) {
                along_seam.push(ends);
            }
        }
    }
    let is_closed = |&[from, to]: &[Vec3; 2]| along_seam.contains(&[to, from]);
    let length: f32 = along_seam.iter().map(|[from, to]| (to.z - from.z).abs()).sum();
    assert!(along_seam.iter().all(is_closed) && length > 1.999, "{along_seam:?}");
}

#[test]
fn a_simplify_that_misses_its_target_says_by_how_much() {
    let mut rig = Rig::new();
    let ball = rig.add("mesh.sphere", json!({}));
    let node = rig.then(ball, "mesh.simplify", json!({"ratio": 0.1, "error": 0.01}));
    let left = rig.mesh(node).faces.len();
    assert!(
        rig.warnings[0].contains(&format!("{left} triangles are left, not the 96 aimed for")),
        "{:?}",
        rig.warnings
    );
}
