use std::io::Write;

use glam::{Vec3, vec3, vec4};
use kiln_graph::value::mesh::{Boundary, Domain, names};
use serde_json::json;

use crate::rig::{Rig, labels, png, volume};

const QUAD: &str = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nvt 0 0\nvt 1 0.25\n";

#[test]
fn an_obj_keeps_polygons_objects_uvs_and_tags() {
    let text = format!(
        "{QUAD}o left door\nf 1/1 2/2 3/2 4/1\no\nf -4 -3 \\\n -2 # note\nt crease 2/1/0 1 0 2.5\nt corner 1/1/0 2 99\nt hole 1/0/0 1\nt interpolateboundary 1/0/0 1\nt odd 0/0/0"
    );
    let mut rig = Rig::new();
    let mesh = rig.read("house.obj", &text).unwrap();
    assert_eq!(mesh.faces.iter().collect::<Vec<_>>(), [&[0, 1, 2, 3][..], &[0, 1, 2]]);
    assert_eq!(labels(&mesh, names::OBJECT), ["left door", "house"]);
    assert_eq!(mesh.attribute("uv0").unwrap().get(1), vec4(1.0, 0.75, 0.0, 0.0));
    assert_eq!(mesh.creases().collect::<Vec<_>>(), [([0, 1], 2.5)]);
    assert_eq!(mesh.attribute(names::CORNER_SHARPNESS).unwrap().get(2).x, 10.0);
    assert_eq!(
        (mesh.ids(names::HOLE, Domain::Face), mesh.rules.boundary),
        (Some(&[0, 1][..]), Boundary::EdgesAndCorners)
    );
    assert!(rig.warnings[0].contains("\"odd\""));

    let utf16: Vec<u8> = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let spellings =
        [text.replace('\n', "\r\n"), text.replace('\n', "\r"), format!("\u{feff}{text}"), text.replace('.', ",")];
    for bytes in spellings.map(String::into_bytes).into_iter().chain([utf16]) {
        assert_eq!(rig.read("house.obj", bytes).unwrap(), mesh);
    }
}

#[test]
fn a_bad_obj_is_refused_with_its_file_line_and_cause() {
    for (last_line, cause) in [
        ("f 1 2 9", "\"9\" names no point"),
        ("v 1 inf 0", "finite"),
        ("v 1 x 0", "\"x\" is not a number"),
        ("t crease 2/1/0 0 4 1", "names point 4"),
    ] {
        let error = Rig::new().read("bad.obj", format!("{QUAD}f 1 2 3\n{last_line}")).unwrap_err().to_string();
        assert!(error.contains("bad.obj: line 8: ") && error.contains(cause), "{error}");
    }
}

#[test]
fn textures_are_found_where_they_have_ended_up_and_a_missing_one_only_warns() {
    let mut rig = Rig::new();
    rig.write("Textures/Old Brick.PNG", png([255, 0, 0]));
    rig.write("bark.png", png([0, 255, 0]));
    let library = "newmtl a\nmap_Kd -s 2 3 1 C:\\Users\\art\\textures\\old brick.png\nnewmtl b\nmap_Kd /gone/bark.tga\nnewmtl c\nKd 0 0 1\nmap_Kd lost.png\n";
    rig.write("My Set.MTL", library);
    let mesh = rig
        .read("m.obj", format!("mtllib my set.mtl\n{QUAD}usemtl a\nf 1 2 3\nusemtl b\nf 1 2 3\nusemtl c\nf 1 2 3\n"))
        .unwrap();
    let colors: Vec<_> = mesh
        .materials
        .iter()
        .map(|m| m.base_color_map.as_ref().map_or(m.base_color, |map| map.image.stored(0)).truncate())
        .collect();
    assert_eq!(colors, Vec3::AXES);
    assert_eq!(mesh.materials[0].base_color_map.as_ref().unwrap().transform.matrix2.y_axis.y, 3.0);
    let [replaced, lost] = &rig.warnings[..] else { panic!("{:?}", rig.warnings) };
    assert!(replaced.contains("uses \"bark.png\"") && lost.contains("lost.png"), "{:?}", rig.warnings);

    rig.write("lost.png", png([9, 9, 9]));
    assert!(rig.evaluator.sources_changed());
    assert!(rig.mesh(crate::rig::Added(kiln_graph::document::NodeId(1))).materials[2].base_color_map.is_some());
}

#[test]
fn an_exported_obj_reads_back_with_its_material_and_a_name_stays_a_name() {
    let mut rig = Rig::new();
    let (file, cube) = (rig.write("a.png", png([1, 2, 3])), rig.add("mesh.box", json!({"size": [1, 2, 3]})));
    let texture = rig.add("texture.source", json!({"file": file}));
    let painted =
        rig.then(cube, "mesh.material", json!({"base_color_map": texture.wire("image"), "name": "x\nv 9 9 9 #"}));
    rig.then(painted, "export.mesh", json!({"file": "sub/box.obj"}));
    assert_eq!(rig.bake().unwrap().files, ["sub/box.obj", "sub/box_1.png", "sub/box.mtl"]);
    let back = rig.add("mesh.source", json!({"file": rig.path("out/sub/box.obj")}));
    let mesh = rig.mesh(back);
    assert_eq!((mesh.positions.len(), mesh.faces.len(), volume(&mesh)), (8, 6, 6.0));
    assert_eq!(mesh.materials[0].base_color_map.as_ref().unwrap().image.rgba8()[..3], [1, 2, 3]);
}

const USD_ASSET: &str = r#"#usda 1.0
def Xform "Thing" (variants = { string size = "small" } prepend variantSets = "size") {
    variantSet "size" = {
        "small" { def Cube "Shape" { double size = 1 } }
        "large" { def Cube "Shape" { double size = 2 } }
    }
}
"#;

#[test]
fn usd_composes_references_and_variants_and_applies_units_axis_and_mirrors() {
    let scene = r#"#usda 1.0
(
    metersPerUnit = 0.5
    upAxis = "Z"
)
def "A" (references = @parts/thing.usda@</Thing>) {}
def "B" (references = @parts/thing.usda@</Thing>
    variants = { string size = "large" }) {
    double3 xformOp:translate = (0, 0, 10)
    float3 xformOp:scale = (-1, 1, 1)
    uniform token[] xformOpOrder = ["xformOp:translate", "xformOp:scale"]
}
"#;
    let mut package = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for (name, text) in [("scene.usda", scene), ("parts/thing.usda", USD_ASSET)] {
        package
            .start_file(
                name,
                zip::write::SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored),
            )
            .unwrap();
        package.write_all(text.as_bytes()).unwrap();
    }
    let mut rig = Rig::new();
    let packaged = rig.read("scene.usdz", package.finish().unwrap().into_inner()).unwrap();
    rig.write("parts/thing.usda", USD_ASSET);
    for mesh in [packaged, rig.read("scene.usda", scene).unwrap()] {
        assert_eq!(labels(&mesh, names::OBJECT), ["A", "B"]);
        assert_eq!(mesh.bounds(), Some([vec3(-0.5, -0.25, -0.5), vec3(0.5, 5.5, 0.5)]));
        assert!((volume(&mesh) - 1.125).abs() < 1e-6);
    }
}

#[test]
fn usd_reads_crease_chains_and_names_the_prim_at_fault() {
    let quad = |indices: &str| {
        format!(
            "#usda 1.0\ndef Mesh \"Quad\" {{\npoint3f[] points = [(0,0,0), (1,0,0), (1,1,0), (0,1,0)]\nint[] faceVertexCounts = [4]\n\
             int[] faceVertexIndices = [{indices}]\nint[] creaseIndices = [0, 1, 2]\nint[] creaseLengths = [3]\nfloat[] creaseSharpnesses = [4]\n}}\n"
        )
    };
    let mesh = Rig::new().read("q.usda", quad("0, 1, 2, 3")).unwrap();
    assert_eq!(mesh.creases().collect::<Vec<_>>(), [([0, 1], 4.0), ([1, 2], 4.0)]);
    assert!(
        Rig::new()
            .read("q.usda", quad("0, 1, 2, 7"))
            .unwrap_err()
            .to_string()
            .contains("q.usda: /Quad: faceVertexIndices holds 7")
    );
}

#[test]
fn an_fbx_in_centimetres_with_z_up_arrives_in_metres_with_y_up() {
    let axes = [
        ("UpAxis", 2),
        ("UpAxisSign", 1),
        ("FrontAxis", 1),
        ("FrontAxisSign", -1),
        ("CoordAxis", 0),
        ("CoordAxisSign", 1),
    ];
    let settings: String =
        axes.iter().map(|(name, value)| format!("P: \"{name}\", \"int\", \"Integer\", \"\",{value}\n")).collect();
    let text = format!(
        "; FBX 7.4.0 project file\nFBXHeaderExtension: {{\nFBXVersion: 7400\n}}\nGlobalSettings: {{\nProperties70: {{\n{settings}\
         P: \"UnitScaleFactor\", \"double\", \"Number\", \"\",1\n}}\n}}\nObjects: {{\nGeometry: 1, \"Geometry::\", \"Mesh\" {{\n\
         Vertices: *12 {{\na: 0,0,0,100,0,0,100,0,200,0,0,200\n}}\nPolygonVertexIndex: *4 {{\na: 0,1,2,-4\n}}\n}}\n\
         Model: 2, \"Model::Sign\", \"Mesh\" {{\n}}\n}}\nConnections: {{\nC: \"OO\",2,0\nC: \"OO\",1,2\n}}\n"
    );
    let mesh = Rig::new().read("sign.fbx", text).unwrap();
    assert_eq!((labels(&mesh, names::OBJECT), mesh.faces.uniform_size()), (vec!["Sign".to_owned()], Some(4)));
    assert!(mesh.bounds().unwrap()[1].abs_diff_eq(vec3(1.0, 2.0, 0.0), 1e-6));
}

#[test]
fn nesting_without_end_is_refused_before_it_overflows_the_stack() {
    let (mut rig, deep) = (Rig::new(), |start: &str, open: &str| format!("{start}{}", open.repeat(200_000)));
    for (name, text) in [
        ("prims.usda", deep("#usda 1.0\n/* don't */", "def \"a\" {\n")),
        ("lists.usda", deep("#usda 1.0\n(customLayerData = {", "dictionary a = {")),
        ("brace.usda", "#usda 1.0\ndef \"a}\" {\n def \"b\" {\n}\n}".to_owned()),
        ("a.gltf", deep("{\"asset\": {\"version\": \"2.0\"}, \"extras\": ", "[")),
        ("a.fbx", deep("; FBX 7.4.0 project file\n", "A: {\n")),
    ] {
        assert!(rig.read(name, text).unwrap_err().to_string().contains(name));
    }
}

#[test]
fn an_obj_names_the_mtl_that_is_written() {
    let mut rig = Rig::new();
    let material = rig.add("mesh.material", json!({"name": "Brick"}));
    rig.then(material, "export.mesh", json!({"file": "sub\\wall#2.obj"}));
    assert_eq!(rig.bake().unwrap().files, ["sub/wall#2.obj", "sub/wall_2.mtl"]);
    assert!(std::fs::read_to_string(rig.path("out/sub/wall#2.obj")).unwrap().starts_with("mtllib wall_2.mtl\n"));
}
