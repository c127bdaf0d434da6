use super::*;

/// A Phong material, with a plain map on each of the `wired` properties.
fn read(properties: &[(&str, &str)], wired: &[(&str, [u8; 4])]) -> Material {
    let mut rig = Rig::new();
    let material =
        format!("Material: 2, \"Material::M\", \"\" {{\nShadingModel: \"phong\"\n{}}}\n", fbx_properties(properties));
    let mut objects = vec![fbx_triangle(1, ""), fbx_model(10, "Wall", "Mesh", &[]), material];
    let mut connections = vec![(10, 0, ""), (1, 10, ""), (2, 10, "")];
    for (id, (property, texel)) in (20..).zip(wired) {
        rig.write(&format!("{id}.png"), plain(*texel));
        objects.push(format!("Texture: {id}, \"Texture::\", \"\" {{\nRelativeFilename: \"{id}.png\"\n}}\n"));
        connections.push((id, 2, property));
    }
    Material::clone(&rig.read("a.fbx", fbx(&objects, &connections)).unwrap().materials[0])
}

#[test]
fn factors_scale_the_normal_and_emissive_maps() {
    let maps = [("NormalMap", [204, 128, 230, 255]), ("EmissiveColor", [188, 0, 255, 255])];
    let look = Look::of(&read(&[("BumpFactor", "0.5"), ("EmissiveFactor", "4")], &maps));
    near(&look.normal, &Vec3::new(0.3, 0.0, 0.804).normalize().to_array());
    near(&look.emission, &[4.0 * HALF, 0.0, 4.0]);
}

#[test]
fn transparency_is_read_as_each_exporter_writes_it() {
    let pane = [255, 255, 255, 77];
    for (material, opacity) in [
        (read(&[], &[("DiffuseColor", pane), ("TransparentColor", pane)]), 0.302),
        (read(&[], &[("DiffuseColor", pane)]), 1.0),
        (read(&[("TransparentColor", "0.6,0.6,0.6"), ("TransparencyFactor", "1")], &[]), 0.4),
        (read(&[("TransparentColor", "0,0,0"), ("TransparencyFactor", "1")], &[]), 1.0),
        (read(&[("TransparentColor", "1,1,1"), ("TransparencyFactor", "0.25")], &[]), 0.75),
        (read(&[("Opacity", "0.1")], &[]), 0.1),
    ] {
        near(&[Look::of(&material).opacity], &[opacity]);
        assert_eq!(material.alpha == Alpha::Blend, opacity < 1.0);
    }
}
