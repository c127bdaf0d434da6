//! Hidden objects, hulls and levels of detail.

use glam::Vec3;
use kiln_graph::value::mesh::{Domain, names};
use serde_json::{Value, json};

use super::*;

/// A file of each format, with one triangle for each name.
fn in_each_format(names: &[&str]) -> [(&'static str, String); 4] {
    let mut gltf = gltf_triangle();
    gltf["nodes"] = names.iter().map(|name| json!({"name": name, "mesh": 0})).collect();
    let (mut models, mut connections) = (vec![fbx_triangle(1, "")], Vec::new());
    for (id, name) in (10..).zip(names) {
        models.push(fbx_model(id, name, "Mesh", &[]));
        connections.extend([(id, 0, ""), (1, id, "")]);
    }
    let faces = String::from_iter(names.iter().map(|name| format!("o {name}\nf 1 2 3\n")));
    [
        ("a.gltf", gltf.to_string()),
        ("a.fbx", fbx(&models, &connections)),
        ("a.obj", format!("v 0 0 0\nv 1 0 0\nv 0 1 0\n{faces}")),
        ("a.usda", usd(&String::from_iter(names.iter().map(|name| usd_triangle(name, ""))))),
    ]
}

fn chosen(rig: &mut Rig, (name, text): &(&str, String), inputs: Value) -> Vec<String> {
    let source = rig.source(name, text);
    rig.set(source, inputs);
    let mesh = rig.mesh(source);
    assert_eq!(mesh.ids(names::OBJECT, Domain::Face).unwrap(), Vec::from_iter(0..objects(&mesh).len() as u32));
    objects(&mesh)
}

#[test]
fn hulls_and_lower_lods_are_left_out_by_name_and_can_be_chosen() {
    let names =
        ["Rock_LOD0", "Rock_LOD1", "rock_lod2", "UCX_Rock_01", "ubx_Rock", "Wall_colonly2", "Door_col", "Melody1"];
    for file in in_each_format(&names) {
        let mut rig = Rig::new();
        assert_eq!(chosen(&mut rig, &file, json!({})), ["Rock_LOD0", "Door_col", "Melody1"], "{}", file.0);
        assert_warns(&rig, &["hulls", "UCX_Rock_01", "Wall_colonly2"]);
        assert_warns(&rig, &["LODs", "Rock_LOD1"]);
        assert_eq!(chosen(&mut rig, &file, json!({"lod": 1})), ["Rock_LOD1", "Door_col", "Melody1"]);
        assert_eq!(chosen(&mut rig, &file, json!({"lod": 9}))[0], "rock_lod2");
        assert_eq!(chosen(&mut rig, &file, json!({"hulls": "only"})), names[3..6]);
        assert_eq!(chosen(&mut rig, &file, json!({"hulls": "keep", "lods": "all"})), names);
        assert_eq!(rig.warnings, [""; 0]);
    }
}

#[test]
fn a_name_leaves_out_only_what_something_else_stands_for() {
    for (names, level, kept) in [
        (&["Rock", "Rock_LOD1"][..], 0, &["Rock"][..]),
        (&["House_LOD0", "Tree_LOD1"], 0, &["House_LOD0", "Tree_LOD1"]),
        (&["Rock_LOD1", "Floor"], 0, &["Rock_LOD1", "Floor"]),
        (&["A_LOD0.001", "A_LOD1.001", "B_LOD1", "B_LOD2"], 0, &["A_LOD0.001", "B_LOD1"]),
        (&["Oak_LOD0_Bark", "Oak_LOD0_Leaf", "Oak_LOD1_Bark"], 0, &["Oak_LOD0_Bark", "Oak_LOD0_Leaf"]),
        (&["Oak_LOD0", "Oak_LOD1", "Card_LOD2"], 0, &["Oak_LOD0"]),
        (&["Oak_LOD0", "Oak_LOD1", "Card_LOD2"], 2, &["Card_LOD2"]),
        (&["Wall-col", "Wall-convcol", "Hull-convcolonly.001", "Note-noimp"], 0, &["Wall-col", "Wall-convcol"]),
        (&["UCX_Wall"], 0, &["UCX_Wall"]),
    ] {
        assert_eq!(chosen(&mut Rig::new(), &in_each_format(names)[0], json!({"lod": level})), kept);
    }
}

#[test]
fn hidden_objects_take_their_children_with_them() {
    let mut gltf = gltf_triangle();
    let hidden = json!({"KHR_node_visibility": {"visible": false}});
    gltf["nodes"] = json!([
        {"name": "Shown", "mesh": 0}, {"name": "Hidden", "mesh": 0, "children": [2], "extensions": hidden}, {"name": "Child", "mesh": 0},
    ]);
    let connections = [(10, 0, ""), (11, 0, ""), (12, 11, ""), (1, 10, ""), (1, 11, ""), (1, 12, "")];
    let models = |properties| {
        let [shown, child] = [(10, "Shown"), (12, "Child")].map(|(id, name)| fbx_model(id, name, "Mesh", &[]));
        vec![fbx_triangle(1, ""), shown, fbx_model(11, "Hidden", "Mesh", properties), child]
    };
    let layer = format!(
        "CollectionExclusive: 20, \"DisplayLayer::Old\", \"DisplayLayer\" {{\n{}}}\n",
        fbx_properties(&[("Show", "0")])
    );
    let prims = |mark: &str| {
        let children = format!("{mark}\n{}def Scope \"More\" {{}}", usd_triangle("Child", ""));
        usd(&(usd_triangle("Shown", "") + &usd_triangle("Hidden", &children)))
    };
    for file in [
        ("a.gltf", gltf.to_string()),
        ("a.fbx", fbx(&models(&[("Visibility", "0")]), &connections)),
        ("layer.fbx", fbx(&[models(&[]), vec![layer]].concat(), &[&connections[..], &[(11, 20, "")]].concat())),
        ("a.usda", prims("token visibility = \"invisible\"")),
        ("guide.usda", prims("uniform token purpose = \"guide\"")),
    ] {
        let mut rig = Rig::new();
        assert_eq!(chosen(&mut rig, &file, json!({})), ["Shown"], "{}", file.0);
        assert_warns(&rig, &["hidden", "\"Hidden\", \"Child\""]);
        assert_eq!(chosen(&mut rig, &file, json!({"hidden": "keep"})), ["Shown", "Hidden", "Child"]);
        assert_eq!(chosen(&mut rig, &file, json!({"hidden": "only"})), ["Hidden", "Child"]);
    }
    gltf["nodes"][0]["extensions"] = hidden;
    assert!(Rig::new().read("a.gltf", gltf.to_string()).unwrap_err().to_string().contains("Hidden objects to Keep"));
}

#[test]
fn a_lod_group_gives_one_level_whichever_was_on_show() {
    let models = [
        fbx_triangle(1, ""),
        "NodeAttribute: 2, \"NodeAttribute::\", \"LodGroup\" {\n}\n".to_owned(),
        fbx_model(10, "Column", "LodGroup", &[]),
        fbx_model(11, "far", "Mesh", &[]),
        fbx_model(12, "near", "Mesh", &[("Visibility", "0")]),
    ];
    let connections = [(10, 0, ""), (2, 10, ""), (12, 10, ""), (11, 10, ""), (1, 11, ""), (1, 12, "")];
    let mut gltf = gltf_triangle();
    gltf["nodes"] =
        json!([{"name": "near", "mesh": 0, "extensions": {"MSFT_lod": {"ids": [1]}}}, {"name": "far", "mesh": 0}]);
    for file in [("a.fbx", fbx(&models, &connections)), ("a.gltf", gltf.to_string())] {
        let mut rig = Rig::new();
        assert_eq!(chosen(&mut rig, &file, json!({})), ["near"]);
        assert_eq!(chosen(&mut rig, &file, json!({"lod": 3})), ["far"]);
        assert_eq!(chosen(&mut rig, &file, json!({"lods": "all"})).len(), 2);
    }
}

#[test]
fn a_gltf_may_have_an_empty_scene_and_an_animation_pointer() {
    let mut file = gltf_triangle();
    file["nodes"] = json!([{"name": "Here", "mesh": 0}, {"name": "Elsewhere", "mesh": 0}]);
    file["scenes"] = json!([{"name": "Spare"}, {"nodes": [0]}, {"nodes": [1]}]);
    let target = json!({"path": "pointer", "extensions": {"KHR_animation_pointer": {"pointer": "/nodes/0/scale"}}});
    file["animations"] =
        json!([{"channels": [{"sampler": 0, "target": target}], "samplers": [{"input": 0, "output": 0}]}]);
    for scene in [0, 1] {
        file["scene"] = scene.into();
        let mut rig = Rig::new();
        assert_eq!(objects(&rig.read("a.gltf", file.to_string()).unwrap()), ["Here"]);
        assert_warns(&rig, &["scene", "Elsewhere"]);
    }
}

#[test]
fn a_required_extension_that_is_not_known_is_named() {
    let (mut rig, mut file) = (Rig::new(), gltf_triangle());
    file["extensionsRequired"] = json!(["KHR_texture_transform", "ACME_squeeze"]);
    rig.read("a.gltf", file.to_string()).unwrap();
    assert_warns(&rig, &["requires ACME_squeeze,"]);
    file["accessors"][0]["count"] = 99.into();
    assert!(rig.read("b.gltf", file.to_string()).unwrap_err().to_string().contains("ACME_squeeze"));
}

#[test]
fn a_gltf_without_normals_is_flat() {
    let mut file = gltf_triangle();
    let folded = add_accessor(&mut file, 3, &[0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 1.0, 1.0, 0.1]);
    file["meshes"][0]["primitives"][0] = json!({"attributes": {"POSITION": folded}, "mode": 5});
    let mesh = Rig::new().read("a.gltf", file.to_string()).unwrap();
    let (normals, tilted) =
        (mesh.on_corners(mesh.attribute(names::NORMAL).unwrap()), Vec3::new(-0.1, -0.1, 1.0).normalize());
    assert_near(bytemuck::cast_slice(normals.words()), bytemuck::cast_slice(&[[Vec3::Z; 3], [tilted; 3]]), 1e-6);
}

#[test]
fn an_fbx_corner_may_have_no_uv_but_must_have_a_point() {
    let uvs = "LayerElementUV: 0 {\nMappingInformationType: \"ByPolygonVertex\"\nReferenceInformationType: \"IndexToDirect\"\n\
               UV: *2 {\na: 0.25,0.25\n}\nUVIndex: *3 {\na: 0,-1,-1\n}\n}\n";
    let file = fbx(&[fbx_triangle(1, uvs), fbx_model(10, "Wall", "Mesh", &[])], &[(10, 0, ""), (1, 10, "")]);
    let mesh = Rig::new().read("a.fbx", &file).unwrap();
    assert_eq!(mesh.attribute("uv0").unwrap().as_floats::<[f32; 2]>().unwrap(), [[0.25, 0.75], [0.0, 1.0], [0.0, 1.0]]);
    let error = Rig::new().read("a.fbx", file.replace("0,1,-3", "0,7,-3")).unwrap_err().to_string();
    assert!(error.contains("a.fbx: not a readable FBX file"), "{error}");
}
