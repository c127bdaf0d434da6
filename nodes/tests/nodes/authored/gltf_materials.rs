use super::*;

/// A triangle with this material. Texture 0 is the first of `texels`, and so on.
pub fn file_with(material: Value, texels: &[[u8; 4]]) -> String {
    let mut file = gltf_triangle();
    file["meshes"][0]["primitives"][0]["material"] = 0.into();
    file["materials"] = json!([material]);
    file["images"] = texels.iter().map(|&texel| json!({"uri": data_uri(&plain(texel))})).collect();
    file["textures"] = (0..texels.len()).map(|image| json!({"source": image})).collect();
    file.to_string()
}

fn glossy(inputs: Value, texels: &[[u8; 4]]) -> Look {
    let material = json!({"alphaMode": "BLEND", "extensions": {"KHR_materials_pbrSpecularGlossiness": inputs}});
    Look::of(&Rig::new().read("a.gltf", file_with(material, texels)).unwrap().materials[0])
}

#[test]
fn specular_and_glossiness_become_metal_and_roughness() {
    let gold =
        glossy(json!({"diffuseFactor": [0, 0, 0, 1], "specularFactor": [1, 0.77, 0.34], "glossinessFactor": 0.9}), &[]);
    near(&[&gold.color[..], &[gold.metallic, gold.roughness]].concat(), &[1.0, 0.77, 0.34, 1.0, 0.1]);

    let inputs = json!({"diffuseTexture": {"index": 0}, "specularFactor": [0.04, 0.04, 0.04], "glossinessFactor": 0.8});
    let tile = glossy(inputs, &[[188, 0, 255, 51]]);
    near(&[&tile.color[..], &[tile.metallic, tile.roughness, tile.opacity]].concat(), &[HALF, 0.0, 1.0, 0.0, 0.2, 0.2]);

    let inputs =
        json!({"diffuseTexture": {"index": 0}, "specularGlossinessTexture": {"index": 1}, "glossinessFactor": 0.5});
    let copper = glossy(inputs, &[[0, 0, 0, 51], [255, 188, 188, 204]]);
    near(
        &[&copper.color[..], &[copper.metallic, copper.roughness, copper.opacity]].concat(),
        &[1.0, HALF, HALF, 1.0, 0.6, 0.2],
    );
}

#[test]
fn an_extension_is_named_only_if_it_changes_the_look() {
    let extensions = json!({
        "KHR_materials_clearcoat": {"clearcoatFactor": 1}, "KHR_materials_sheen": {}, "KHR_materials_specular": {"specularFactor": 1},
    });
    let mut rig = Rig::new();
    rig.read("a.gltf", file_with(json!({"name": "Paint", "extensions": extensions}), &[])).unwrap();
    assert_warns(&rig, &["KHR_materials_clearcoat", "\"Paint\""]);
    assert_eq!(rig.warnings.len(), 1);
}
