//! What a material holds reaches each export, or is named in a warning.

use super::gltf_materials::file_with;
use super::*;
use crate::rig::Added;

fn rich_glass(rig: &mut Rig) -> Added {
    let material = json!({
        "name": "Pane", "doubleSided": true, "alphaMode": "MASK", "alphaCutoff": 0.25, "emissiveFactor": [1, 0.5, 0],
        "pbrMetallicRoughness": {
            "baseColorFactor": [0.8, 0.8, 0.8, 1], "baseColorTexture": {"index": 0},
            "roughnessFactor": 0.5, "metallicFactor": 0.25, "metallicRoughnessTexture": {"index": 1},
        },
        "normalTexture": {"index": 1, "scale": 0.3}, "occlusionTexture": {"index": 1, "strength": 0.5}, "emissiveTexture": {"index": 0},
        "extensions": {
            "KHR_materials_transmission": {"transmissionFactor": 0.9, "transmissionTexture": {"index": 1}},
            "KHR_materials_ior": {"ior": 1.33}, "KHR_materials_emissive_strength": {"emissiveStrength": 4},
        },
    });
    rig.source("pane.gltf", file_with(material, &[[188, 255, 0, 77], [204, 102, 255, 255]]))
}

fn unlit_scan(rig: &mut Rig) -> Added {
    let material =
        json!({"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}, "extensions": {"KHR_materials_unlit": {}}});
    rig.source("scan.gltf", file_with(material, &[[188, 0, 0, 0]]))
}

fn read_back(rig: &mut Rig, file: &str) -> Material {
    let source = rig.add("mesh.source", json!({"file": rig.path(&format!("out/{file}"))}));
    Material::clone(&rig.mesh(source).materials[0])
}

#[test]
fn a_material_survives_glb_and_obj() {
    for ending in ["glb", "obj"] {
        let mut rig = Rig::new();
        for (source, name) in [(rich_glass(&mut rig), "pane"), (unlit_scan(&mut rig), "scan")] {
            rig.then(source, "export.mesh", json!({"file": format!("{name}.{ending}")}));
        }
        assert_eq!(rig.bake().unwrap().warnings, [""; 0]);

        let pane = read_back(&mut rig, &format!("pane.{ending}"));
        let look = Look::of(&pane);
        assert_eq!((pane.alpha, pane.two_sided, pane.ior, pane.unlit), (Alpha::Cutout(0.25), true, 1.33, false));
        near(&[look.color, look.emission].concat(), &[0.8 * HALF, 0.8, 0.0, 4.0 * HALF, 2.0, 0.0]);
        near(&[look.roughness, look.metallic, look.occlusion, look.transmission], &[0.2, 0.25, 0.9, 0.72]);
        near(&look.normal, &Vec3::new(0.18, -0.06, 1.0).normalize().to_array());
        let scan = read_back(&mut rig, &format!("scan.{ending}"));
        assert_eq!((scan.unlit, scan.alpha), (true, Alpha::Opaque));
    }
}

#[test]
fn an_obj_names_what_it_cannot_hold() {
    let turned = json!({"index": 0, "extensions": {"KHR_texture_transform": {"rotation": 1}}});
    let mut rig = Rig::new();
    let source = rig.source("a.gltf", file_with(json!({"name": "Tile", "emissiveTexture": turned}), &[[9; 4]]));
    rig.then(source, "export.mesh", json!({"file": "a.obj"}));
    rig.warnings = rig.bake().unwrap().warnings;
    assert_warns(&rig, &["OBJ", "rotation", "\"Tile\""]);
}

#[test]
fn glass_is_real_in_three_js_and_blended_with_a_warning_elsewhere() {
    for engine in ["three", "godot", "unity", "unreal"] {
        let mut rig = Rig::new();
        let pane = rich_glass(&mut rig);
        let moved = rig.then(pane, "field.set_position", json!({"offset": [0, 1, 0]}));
        rig.then(moved, "export.engine", json!({"engine": engine}));
        let warnings = rig.bake().unwrap().warnings;
        let exported = read_back(&mut rig, &format!("{engine}/effect.glb"));
        let look = Look::of(&exported);
        near(&[look.occlusion, exported.normal_strength, look.emission[1]], &[0.9, 0.3, 2.0]);
        if engine == "three" {
            near(&[look.transmission, look.opacity], &[0.72, 1.0]);
            assert_eq!(warnings, [""; 0]);
        } else {
            // Three quarters of the 0.72 that is clear, of the 0.75 that is no metal.
            near(
                &[look.transmission, look.opacity, exported.occlusion_strength],
                &[0.0, 1.0 - 0.75 * 0.72 * 0.75, 1.0],
            );
            rig.warnings = warnings;
            assert_warns(&rig, &["transmission", "\"Pane\""]);
        }
    }
}

#[test]
fn an_obj_named_like_a_folder_is_refused_in_plain_words() {
    let mut rig = Rig::new();
    let cube = rig.add("mesh.box", json!({}));
    rig.then(cube, "export.mesh", json!({"file": "cube.obj/"}));
    let error = rig.bake().unwrap_err().to_string();
    assert!(error.contains("must name a file inside the export folder"), "{error}");
}
