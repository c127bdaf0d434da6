//! Saved skins and shape weights.

use serde_json::json;

use super::*;

#[track_caller]
fn assert_faces(mesh: &Mesh, wanted: Vec3) {
    near(&mesh.face_vector(0).normalize().to_array(), &wanted.to_array());
    near(&mesh.attribute(names::NORMAL).unwrap().get(0).truncate().to_array(), &wanted.to_array());
}

#[test]
fn a_gltf_node_s_weights_outrank_its_mesh_s() {
    let mut file = gltf_triangle();
    let lift = add_accessor(&mut file, 3, &[0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 2.0]);
    let normals = add_accessor(&mut file, 3, &[0.0, 0.0, 1.0].repeat(3));
    file["meshes"][0]["primitives"][0]["attributes"]["NORMAL"] = normals.into();
    file["meshes"][0]["primitives"][0]["targets"] = json!([{"POSITION": lift}]);
    file["meshes"][0]["weights"] = json!([0.5]);
    file["nodes"] = json!([{"mesh": 0}, {"mesh": 0, "weights": [-1]}]);
    let mesh = Rig::new().read("a.gltf", file.to_string()).unwrap();
    assert_bounds(&mesh, [0.0, 0.0, -2.0], [1.0, 1.0, 1.0]);
    assert_faces(&mesh, Vec3::new(0.0, -1.0, 1.0).normalize());
}

#[test]
fn a_gltf_skin_uses_every_set_of_joints_and_may_mirror() {
    let mut file = gltf_triangle();
    for (name, values) in [
        ("JOINTS_0", [0.0; 4]),
        ("WEIGHTS_0", [0.125; 4]),
        ("JOINTS_1", [1.0, 0.0, 0.0, 0.0]),
        ("WEIGHTS_1", [0.5, 0.0, 0.0, 0.0]),
    ] {
        file["meshes"][0]["primitives"][0]["attributes"][name] = add_accessor(&mut file, 4, &values.repeat(3)).into();
    }
    file["skins"] = json!([{"joints": [1, 2]}]);
    file["nodes"] = json!([
        {"mesh": 0, "skin": 0, "translation": [9, 9, 9]}, {"scale": [-1, 1, 1], "children": [2]}, {"translation": [0, 0, 4]},
    ]);
    let mesh = Rig::new().read("a.gltf", file.to_string()).unwrap();
    assert_bounds(&mesh, [-1.0, 0.0, 2.0], [0.0, 1.0, 2.0]);
    assert_faces(&mesh, Vec3::Z);
}

#[test]
fn an_fbx_is_shaped_and_then_posed_by_five_bones() {
    const IDENTITY: &str = "*16 {\na: 1,0,0,0,0,1,0,0,0,0,1,0,0,0,0,1\n}";
    let normals = "LayerElementNormal: 0 {\nMappingInformationType: \"ByPolygonVertex\"\nReferenceInformationType: \"Direct\"\n\
                   Normals: *9 {\na: 0,0,1,0,0,1,0,0,1\n}\n}\n";
    let mut objects = vec![
        fbx_triangle(1, normals),
        fbx_model(10, "Arm", "Mesh", &[]),
        "Deformer: 2, \"Deformer::\", \"Skin\" {\n}\nDeformer: 3, \"Deformer::\", \"BlendShape\" {\n}\n\
         Deformer: 4, \"SubDeformer::Long\", \"BlendShapeChannel\" {\nDeformPercent: 50\nFullWeights: *1 {\na: 100\n}\n}\n\
         Geometry: 5, \"Geometry::Long\", \"Shape\" {\nIndexes: *1 {\na: 1\n}\nVertices: *3 {\na: 4,0,0\n}\n}\n"
            .to_owned(),
    ];
    let mut connections = vec![(10, 0, ""), (1, 10, ""), (2, 1, ""), (3, 1, ""), (4, 3, ""), (5, 4, "")];
    for (bone, place) in (20..).zip(["0,0,0", "0,0,0", "0,0,0", "0,0,0", "0,5,0"]) {
        objects.push(fbx_model(bone, "Bone", "LimbNode", &[("Lcl Translation", place), ("Lcl Rotation", "90,0,0")]));
        objects.push(format!(
            "Deformer: {}, \"SubDeformer::\", \"Cluster\" {{\nIndexes: *3 {{\na: 0,1,2\n}}\n\
             Weights: *3 {{\na: 0.2,0.2,0.2\n}}\nTransform: {IDENTITY}\nTransformLink: {IDENTITY}\n}}\n",
            bone + 10
        ));
        connections.extend([(bone, 0, ""), (bone + 10, 2, ""), (bone, bone + 10, "")]);
    }
    let mesh = Rig::new().read("a.fbx", fbx(&objects, &connections)).unwrap();
    assert_bounds(&mesh, [0.0, 1.0, 0.0], [3.0, 1.0, 1.0]);
    assert_faces(&mesh, Vec3::NEG_Y);
}

#[test]
fn a_usd_mesh_follows_its_shapes_and_its_skeleton() {
    let at = |x: u32| format!("((1,0,0,0), (0,1,0,0), (0,0,1,0), ({x},0,0,1))");
    let skinned = usd_triangle(
        "Arm",
        r#"uniform token[] skel:joints = ["Hip/Knee", "Hip"]
        int[] primvars:skel:jointIndices = [1, 1, 1, 1, 0] (elementSize = 5)
        float[] primvars:skel:jointWeights = [0, 0, 0, 0, 1] (elementSize = 5)
        uniform token[] skel:blendShapes = ["long"]
        rel skel:blendShapeTargets = </Root/Long>
        double3 xformOp:translate = (7, 7, 7)
        uniform token[] xformOpOrder = ["xformOp:translate"]"#,
    );
    let file = usd(&format!(
        r#"def SkelRoot "Root" {{
            rel skel:skeleton = </Root/Bones>
            rel skel:animationSource = </Root/Pose>
            def Skeleton "Bones" {{
                uniform token[] joints = ["Hip", "Hip/Knee"]
                uniform matrix4d[] bindTransforms = [{0}, {1}]
                uniform matrix4d[] restTransforms = [{0}, {1}]
                double3 xformOp:translate = (0, 0, 10)
                uniform token[] xformOpOrder = ["xformOp:translate"]
            }}
            def SkelAnimation "Pose" {{
                uniform token[] joints = ["Hip"]
                float3[] translations = [(0, 2, 0)]
                quatf[] rotations.timeSamples = {{ 1: [(0.70710678, 0.70710678, 0, 0)] }}
                half3[] scales = [(1, 1, 1)]
                uniform token[] blendShapes = ["long"]
                float[] blendShapeWeights = [0.75]
            }}
            def BlendShape "Long" {{
                uniform int[] pointIndices = [1]
                uniform vector3f[] offsets = [(4, 0, 0)]
                uniform vector3f[] inbetweens:half = [(0, 0, 0)] (weight = 0.5)
            }}
            {skinned}
        }}"#,
        at(0),
        at(1)
    ));
    assert_bounds(&Rig::new().read("a.usda", &file).unwrap(), [0.0, 2.0, 10.0], [3.0, 2.0, 11.0]);

    let indexed = "[1, 0, 0, 0, 0, 0, 0, 0, 0, 1] (elementSize = 5)\nint[] primvars:skel:jointWeights:indices = [1]";
    let indexed = file.replace("[0, 0, 0, 0, 1] (elementSize = 5)", indexed);
    assert_bounds(&Rig::new().read("a.usda", indexed).unwrap(), [0.0, 2.0, 10.0], [3.0, 2.0, 11.0]);

    let mut rig = Rig::new();
    rig.read("a.usda", file.replace("[0, 0, 0, 0, 1]", "[1]")).unwrap();
    assert_warns(&rig, &["skin of /Root/Arm"]);
}
