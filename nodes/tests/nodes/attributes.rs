use glam::{Vec3, vec3};
use kiln_graph::value::{Mesh, Value};
use serde_json::json;

use crate::rig::{Rig, assert_near, labels, volume};

const YARD: &str = "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 3 0\no wall_a\nusemtl brick\nf 1 2 3\no wall_b\nusemtl Old, red\nf 1 2 4\no door\nusemtl brick\nf 2 3 4\n";

fn floats(mesh: &Mesh, name: &str) -> Vec<f32> {
    mesh.attribute(name).unwrap().as_floats().unwrap().to_vec()
}

#[test]
fn selections_by_name_and_range_combine_and_delete_takes_just_those_faces() {
    let mut rig = Rig::new();
    let source = rig.source("yard.obj", YARD);
    let walls = rig.then(source, "mesh.select", json!({"by": "part", "parts": "WALL*, *r_x"}));
    assert_eq!(floats(&rig.mesh(walls), "selection"), [1.0, 1.0, 0.0]);
    assert!(rig.warnings.iter().any(|warning| warning.contains("nothing is named \"*r_x\"")));
    for (inputs, wanted) in [
        (json!({"by": "material", "materials": "brick", "mode": "intersect"}), [1.0, 0.0, 0.0]),
        (json!({"by": "material", "materials": "Old, red", "invert": true}), [1.0, 0.0, 1.0]),
        (json!({"attribute": "position.y", "least": 0.9, "most": 1.1, "mode": "subtract"}), [1.0, 0.0, 0.0]),
    ] {
        let select = rig.then(walls, "mesh.select", inputs);
        assert_eq!(floats(&rig.mesh(select), "selection"), wanted);
    }
    let delete = rig.then(walls, "mesh.delete", json!({}));
    assert_eq!(rig.mesh(delete).positions[..], [Vec3::X, Vec3::Y, 3.0 * Vec3::Y]);
    rig.set(delete, json!({"selection": "selction"}));
    assert!(rig.get(delete, "mesh").unwrap_err().to_string().contains("did you mean \"selection\""));
}

#[test]
fn attribute_maths_measures_remaps_and_moves_points() {
    let mut rig = Rig::new();
    let source = rig.source("yard.obj", YARD);
    let away =
        rig.then(source, "attribute.maths", json!({"operation": "distance", "a": "position", "vector": [4, 0, 0]}));
    assert_near(&floats(&rig.mesh(away), "value"), &[4.0, 3.0, 17f32.sqrt(), 5.0], 1e-6);
    let near = rig.then(
        away,
        "attribute.remap",
        json!({"attribute": "value", "from_start": 4, "from_end": 3, "to_start": 1, "to_end": 7}),
    );
    let moved = rig.then(
        near,
        "attribute.maths",
        json!({"operation": "multiply", "a": "position", "b": "value", "result": "position"}),
    );
    assert_eq!(rig.mesh(moved).positions[..], [Vec3::ZERO, 7.0 * Vec3::X, Vec3::Y, 3.0 * Vec3::Y]);
    rig.set(moved, json!({"result": "part"}));
    assert!(rig.get(moved, "mesh").unwrap_err().to_string().contains("\"part\" cannot name a result"));
}

#[test]
fn an_attribute_baked_to_an_image_reads_back_at_the_same_places() {
    let mut rig = Rig::new();
    let plane = rig.add("mesh.plane", json!({"segments": 4}));
    let baked = rig.then(plane, "attribute.to_image", json!({"attribute": "position", "size": 8}));
    assert_near(&rig.image(baked, "image").stored(8 + 2).to_array(), &[-0.375, 0.0, -0.625, 1.0], 1e-6);
    for place in ["uv", "above"] {
        let read = rig.then(
            plane,
            "attribute.from_image",
            json!({"image": baked.wire("image"), "place": place, "channel": "blue", "on": "faces"}),
        );
        assert_near(&floats(&rig.mesh(read), "value"), &[[-0.75; 4], [-0.25; 4], [0.25; 4], [0.75; 4]].concat(), 1e-6);
    }
}

#[test]
fn normals_are_flat_or_smooth_by_the_angle_and_a_flip_turns_the_solid_inside_out() {
    let mut rig = Rig::new();
    let cube = rig.add("mesh.box", json!({}));
    for (angle, flip, largest) in [(50, false, 1.0), (100, true, 1.0 / 3f32.sqrt())] {
        let normals = rig.then(cube, "mesh.normals", json!({"angle": angle, "flip": flip}));
        let mesh = rig.mesh(normals);
        let found: &[Vec3] = mesh.attribute("normal").unwrap().as_floats().unwrap();
        assert_near(&found.iter().map(|normal| normal.abs().max_element()).collect::<Vec<_>>(), &[largest; 24], 1e-6);
        assert_eq!(volume(&mesh).round(), if flip { -8.0 } else { 8.0 });
    }
}

#[test]
fn scatter_spreads_named_copies_by_area_and_density() {
    let mut rig = Rig::new();
    let (plane, cube) = (rig.add("mesh.plane", json!({"segments": 2})), rig.add("mesh.box", json!({})));
    let half = rig.then(plane, "mesh.select", json!({"attribute": "position.x", "least": 0}));
    let scatter = rig.then(
        half,
        "mesh.scatter",
        json!({"item": cube.wire("mesh"), "count": 5000, "size": 0.01, "density": "selection", "turn": 180}),
    );
    let mesh = rig.mesh(scatter);
    let centres: Vec<Vec3> = mesh.positions.chunks(8).map(|corners| corners.iter().sum::<Vec3>() / 8.0).collect();
    assert!(centres.iter().all(|at| at.x > -1e-4) && labels(&mesh, "object")[4999] == "copy_4999");
    assert_near(&(centres.iter().sum::<Vec3>() / 5000.0).to_array(), &[0.5, 0.0, 0.0], 0.02);
    assert_near(&[volume(&mesh) as f32], &[5000.0 * 8e-6], 1e-5);
    rig.set(scatter, json!({"place": "faces", "turn": 0, "size": 0.25}));
    let bounds = rig.then(scatter, "mesh.bounds", json!({}));
    assert_eq!(rig.get(bounds, "size"), Ok(Value::Vector(vec3(0.5, 0.5, 1.5))));
}

#[test]
fn decode_measures_reach_along_the_wood_and_its_mask_destroys_one_family() {
    let mut rig = Rig::new();
    let grown = rig.add("tree.grow", json!({}));
    let tree = rig.then(grown, "tree.extract", json!({}));
    let hierarchy = rig.mesh(tree).hierarchy.unwrap();
    let (trunk, (chosen, limb)) = (
        &hierarchy.branches[0],
        hierarchy
            .branches
            .iter()
            .enumerate()
            .find(|(index, own)| own.level == 1 && own.family_end as usize > index + 1)
            .unwrap(),
    );
    let decode = rig.then(tree, "tree.decode", json!({"branch": chosen}));
    let mesh = rig.mesh(decode);
    let (branches, curve_u) = (mesh.attribute("branch").unwrap().as_ids().unwrap(), floats(&mesh, "curve_u"));
    for ((reach, &branch), u) in floats(&mesh, "reach")
        .into_iter()
        .zip(branches)
        .zip(curve_u)
        .filter(|((_, branch), _)| [0, chosen].contains(&(**branch as usize)))
    {
        assert_near(
            &[reach],
            &[if branch == 0 { (u - limb.attach_u).abs() * trunk.length } else { u * limb.length }],
            1e-5,
        );
    }
    let mask = rig.then(decode, "destruction.visibility_mask", json!({"ids": "branches", "harmed": "descendants"}));
    let table = rig.image(mask, "texture");
    assert!(
        (0..table.texel_count()).filter(|&entry| table.stored(entry).x < 1.0).eq(chosen + 1..limb.family_end as usize)
    );
}
