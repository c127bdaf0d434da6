//! The Material node's maps, and its changes to the materials that a mesh has.

use glam::{Vec2, Vec3, Vec4};
use kiln_graph::value::mesh::{Domain, names};
use kiln_graph::value::{Alpha, Material, Texture};
use serde_json::{Value as Json, json};

use crate::rig::{Added, Rig, assert_near, png};

/// A wire from a file of one colour.
fn map(rig: &mut Rig, side: u32, texel: [u8; 4]) -> Json {
    let path = rig.path(&format!("{side}-{texel:?}.png"));
    image::RgbaImage::from_pixel(side, side, image::Rgba(texel)).save(&path).unwrap();
    rig.add("texture.source", json!({"file": path})).wire("image")
}

fn material(rig: &mut Rig, inputs: Json) -> Material {
    let node = rig.add("mesh.material", inputs);
    Material::clone(&rig.mesh(node).materials[0])
}

fn texel(map: &Option<Texture>) -> Vec4 {
    map.as_ref().map_or(Vec4::ONE, |map| map.sample(Vec2::splat(0.5)))
}

/// Roughness, metal and occlusion.
fn finish(material: &Material) -> [f32; 3] {
    let packed = texel(&material.metallic_roughness_map);
    [material.roughness * packed.y, material.metallic * packed.z, texel(&material.occlusion_map).x]
}

#[test]
fn separate_maps_of_any_size_are_read_as_data_and_packed() {
    let mut rig = Rig::new();
    let [rough, metal, shade, clear] =
        [(2, 51), (8, 204), (4, 102), (4, 153)].map(|(side, grey)| map(&mut rig, side, [grey, grey, grey, 255]));
    let red = map(&mut rig, 2, [255, 0, 0, 255]);
    let all = json!({"roughness_map": rough, "metallic_map": metal, "occlusion_map": shade, "opacity_map": clear, "base_color_map": red});
    let made = material(&mut rig, all);
    assert_near(&finish(&made), &[0.2, 0.8, 0.4], 1e-3);
    assert_near(&texel(&made.base_color_map).to_array(), &[1.0, 0.0, 0.0, 0.6], 1e-3);
    assert_eq!((made.alpha, made.metallic_roughness_map.unwrap().image.width), (Alpha::Blend, 8));

    let glossy = material(&mut rig, json!({"roughness_map": rough, "gloss": true, "metallic": 0.3}));
    assert_near(&finish(&glossy), &[0.8, 0.3, 1.0], 1e-3);
    let leaf = map(&mut rig, 2, [255, 255, 255, 51]);
    let cut = material(&mut rig, json!({"opacity_map": leaf, "cutout": true}));
    assert_eq!((cut.alpha, texel(&cut.base_color_map).w), (Alpha::Cutout(0.5), 0.2));
}

#[test]
fn each_packing_is_unpacked_and_green_is_turned_up() {
    let mut rig = Rig::new();
    let packed = map(&mut rig, 2, [51, 102, 153, 25]);
    for (packing, wanted) in [
        ("orm", [0.4, 0.6, 0.2]),
        ("rma", [0.2, 0.4, 0.6]),
        ("mra", [0.4, 0.2, 0.6]),
        ("gltf", [0.4, 0.6, 1.0]),
        ("unity_mask", [0.9, 0.2, 0.4]),
        ("unity_metal", [0.9, 0.2, 1.0]),
    ] {
        assert_near(&finish(&material(&mut rig, json!({"packed_map": packed, "packing": packing}))), &wanted, 3e-3);
    }
    let bumpy = material(&mut rig, json!({"normal_map": packed, "green": "down"}));
    assert_near(&texel(&bumpy.normal_map).truncate().to_array(), &[0.2, 0.6, 0.6], 1e-3);
}

fn house(rig: &mut Rig) -> Added {
    rig.write("green.png", png([0, 255, 0]));
    rig.write("m.mtl", "newmtl Wall_A\nmap_Kd green.png\nnewmtl Glass\nKd 0 0 1\nd 0.25\nnewmtl Wall_B\nKd 1 0 0\n");
    let faces = ["Wall_A", "Glass", "Wall_B"].map(|name| format!("usemtl {name}\nf 1/1 2/1 3/1\n")).concat();
    rig.source("house.obj", format!("mtllib m.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\n{faces}"))
}

#[test]
fn only_what_is_set_changes_and_only_in_the_materials_that_are_named() {
    let mut rig = Rig::new();
    let house = house(&mut rig);
    let before = rig.mesh(house);
    // 0.7 is the default, and is set all the same.
    let node = rig.then(
        house,
        "mesh.material",
        json!({"change": "set", "materials": "wall*", "roughness": 0.7, "metallic": 1}),
    );
    let after = rig.mesh(node);
    for (old, new) in before.materials.iter().zip(&after.materials) {
        let changed = Material { roughness: 0.7, metallic: 1.0, ..Material::clone(old) };
        assert_eq!(**new, if old.name == "Glass" { Material::clone(old) } else { changed });
    }
    assert_eq!((after.materials.len(), &after.attributes), (3, &before.attributes));

    rig.set(node, json!({"materials": "Glas"}));
    assert_eq!(rig.mesh(node).materials, before.materials);
    assert!(rig.warnings[0].contains("did you mean \"Glass\""), "{:?}", rig.warnings);
}

#[test]
fn a_change_keeps_the_other_channels_and_the_tiling_of_the_map_that_it_shares() {
    let mut rig = Rig::new();
    let [packed, leaf, red] =
        [[51, 102, 153, 255], [0, 255, 0, 51], [255, 0, 0, 255]].map(|texel| map(&mut rig, 2, texel));
    let first =
        rig.add("mesh.material", json!({"packed_map": packed, "base_color_map": leaf, "cutout": true, "tiling": 3}));
    let second = rig.then(first, "mesh.material", json!({"change": "set", "roughness": 0.9, "base_color_map": red}));
    let made = rig.mesh(second).materials[0].clone();
    assert_near(&finish(&made), &[0.9, 0.6, 0.2], 1e-3);
    assert_eq!((texel(&made.base_color_map), made.alpha), (Vec3::X.extend(0.2), Alpha::Cutout(0.5)));
    assert!(made.textures().all(|map| map.transform.matrix2.x_axis.x == 3.0));
}

#[test]
fn the_materials_that_are_named_can_become_one_new_one() {
    let mut rig = Rig::new();
    let house = house(&mut rig);
    let node = rig.then(house, "mesh.material", json!({"materials": "wall_a, wall_b", "name": "Plaster"}));
    let mesh = rig.mesh(node);
    let of_faces =
        mesh.ids(names::MATERIAL, Domain::Face).unwrap().iter().map(|&id| &*mesh.materials[id as usize].name);
    assert_eq!((Vec::from_iter(of_faces), mesh.materials.len()), (vec!["Plaster", "Glass", "Plaster"], 2));
    assert!(mesh.materials[0].base_color_map.is_none());
}
