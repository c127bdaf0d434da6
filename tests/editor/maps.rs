//! Dropping a folder of maps, and changing only some of a material.

use glam::Vec2;
use kiln_graph::value::{Material, Value};
use serde_json::json;

use super::Artist;

fn write_maps(artist: &Artist, folder: &str, maps: &[(&str, [u8; 3])]) -> std::path::PathBuf {
    std::fs::create_dir_all(artist.path(folder)).unwrap();
    for &(name, color) in maps {
        image::RgbImage::from_pixel(4, 4, image::Rgb(color)).save(artist.path(folder).join(name)).unwrap();
    }
    artist.path(folder)
}

fn material(artist: &Artist) -> Material {
    let Value::Mesh(mesh) = artist.output("Material", "mesh") else { panic!("not a mesh") };
    Material::clone(&mesh.materials[0])
}

#[test]
fn a_dropped_folder_fills_a_material_and_another_takes_its_place() {
    let mut artist = Artist::with_chain();
    let bricks = [
        ("Bricks_1K_Color.png", [255, 0, 0]),
        ("Bricks_1K_NormalDX.png", [128, 51, 255]),
        ("Bricks_1K_Roughness.png", [102; 3]),
        ("Bricks_1K_Displacement.png", [0; 3]),
    ];
    let bricks = write_maps(&artist, "bricks", &bricks);
    artist.drop_file(bricks);
    assert!(artist.shows("Material now reads 3 maps, and not Bricks_1K_Displacement.png"));
    assert_eq!(artist.feeding("Material", "mesh").as_deref(), Some("Normals"));
    let made = material(&artist);
    let middle = Vec2::splat(0.5);
    assert_eq!((made.base_color * made.base_color_map.unwrap().sample(middle)).to_array(), [1.0, 0.0, 0.0, 1.0]);
    assert_eq!(made.normal_map.unwrap().sample(middle).y, 0.8);
    assert_eq!(made.roughness * made.metallic_roughness_map.unwrap().sample(middle).y, 0.4);

    let steel = write_maps(&artist, "steel", &[("T_Steel_BC.png", [0, 0, 255]), ("T_Steel_ORM.png", [255, 51, 255])]);
    artist.in_one_step(|artist| artist.drop_file(steel));
    let made = material(&artist);
    assert_eq!((made.normal_map, artist.document().nodes.len()), (None, 7));
    assert_eq!(made.metallic_roughness_map.unwrap().sample(middle).to_array(), [1.0, 0.2, 1.0, 1.0]);

    let before = artist.document();
    let photos = write_maps(&artist, "photos", &[("holiday.png", [9; 3])]);
    artist.drop_file(photos);
    assert!(artist.shows("Kiln cannot use the folder photos") && artist.document() == before);
}

#[test]
fn of_several_sets_the_one_that_is_named_after_the_material_is_used() {
    let nodes = json!([{"id": 1, "type": "mesh.material", "values": {"name": "Wood"}}]);
    let mut artist = Artist::with_nodes("1.mesh", nodes);
    let maps = [
        ("Crate_Iron_BaseColor.png", [0; 3]),
        ("Crate_Iron_Metallic.png", [255; 3]),
        ("Crate_Wood_BaseColor.png", [0, 255, 0]),
    ];
    let folder = write_maps(&artist, "crate", &maps);
    artist.drop_file(folder);
    let made = material(&artist);
    assert_eq!((made.base_color_map.unwrap().sample(Vec2::ZERO).y, made.metallic), (1.0, 0.0));
}

#[test]
fn an_input_is_left_to_the_material_until_it_is_set_even_to_its_default() {
    let nodes = json!([
        {"id": 1, "type": "mesh.material", "label": "First", "values": {"roughness": 0.1}},
        {"id": 2, "type": "mesh.material", "position": [300, 0], "values": {"change": "set"}, "wires": {"mesh": ["1.mesh"]}},
    ]);
    let mut artist = Artist::with_nodes("2.mesh", nodes);
    artist.select("Material");
    assert_eq!(material(&artist).roughness, 0.1);
    artist.in_one_step(|artist| artist.click("Set Roughness"));
    assert_eq!(material(&artist).roughness, 0.7);
    artist.click("Unset Roughness");
    assert_eq!(material(&artist).roughness, 0.1);
}
