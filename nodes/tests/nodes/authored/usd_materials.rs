use kiln_graph::value::mesh::Domain;

use super::*;

fn shader(name: &str, id: &str, inputs: &str) -> String {
    format!("def Shader \"{name}\" {{\nuniform token info:id = \"{id}\"\n{inputs}\n}}\n")
}

fn texture(name: &str, file: &str, more: &str) -> String {
    shader(name, "UsdUVTexture", &format!("asset inputs:file = @{file}@\n{more}"))
}

fn material(name: &str, id: &str, inputs: &str, shaders: &[String]) -> String {
    let output = if id.starts_with("ND_") { "mtlx:surface" } else { "surface" };
    let surface = shader("S", id, inputs);
    format!(
        "def Material \"{name}\" {{\ntoken outputs:{output}.connect = </{name}/S.outputs:out>\n{surface}{}}}\n",
        shaders.concat()
    )
}

fn read_with(rig: &mut Rig, on_mesh: &str, id: &str, inputs: &str, shaders: &[String]) -> Mesh {
    let triangle = usd_triangle("Wall", &format!("rel material:binding = </M>\n{on_mesh}"));
    rig.read("a.usda", usd(&(triangle + &material("M", id, inputs, shaders)))).unwrap()
}

fn preview(rig: &mut Rig, inputs: &str, shaders: &[String]) -> Material {
    Material::clone(&read_with(rig, "", "UsdPreviewSurface", inputs, shaders).materials[0])
}

fn material_at(mesh: &Mesh, face: usize) -> &Material {
    &mesh.materials[mesh.ids(names::MATERIAL, Domain::Face).unwrap()[face] as usize]
}

const COLOR: &str = "color3f inputs:diffuseColor.connect = </M/T.outputs:rgb>\n";

#[test]
fn alpha_is_only_what_is_wired() {
    let mut rig = Rig::new();
    rig.write("pane.png", plain([188, 0, 0, 77]));
    let wired = "float inputs:opacity.connect = </M/T.outputs:a>";
    for (inputs, alpha, opacity) in [
        (String::new(), Alpha::Opaque, 1.0),
        ("float inputs:opacity = 0.8".to_owned(), Alpha::Blend, 0.8),
        (wired.to_owned(), Alpha::Blend, 0.302),
        (format!("{wired}\nfloat inputs:opacityThreshold = 0.25"), Alpha::Cutout(0.25), 1.0),
        ("float inputs:opacity.connect = </M/T.outputs:g>".to_owned(), Alpha::Blend, 0.0),
    ] {
        let material = preview(&mut rig, &format!("{COLOR}{inputs}"), &[texture("T", "pane.png", "")]);
        assert_eq!((material.alpha, material.two_sided), (alpha, false));
        near(&[Look::of(&material).opacity, Look::of(&material).color[0]], &[opacity, HALF]);
    }
}

#[test]
fn scale_and_bias_apply_to_every_input() {
    let mut rig = Rig::new();
    rig.write("t.png", plain([188, 51, 255, 255]));
    let raw = |name, more: &str| texture(name, "t.png", &format!("token inputs:sourceColorSpace = \"raw\"\n{more}"));
    let inputs = "float inputs:roughness.connect = </M/Gloss.outputs:g>\nfloat inputs:metallic.connect = </M/T.outputs:r>\n\
                  float inputs:occlusion.connect = </M/Shade.outputs:g>\nnormal3f inputs:normal.connect = </M/N.outputs:rgb>\n\
                  color3f inputs:emissiveColor.connect = </M/Glow.outputs:rgb>";
    let shaders = [
        texture(
            "T",
            "t.png",
            "token inputs:sourceColorSpace = \"sRGB\"\nfloat4 inputs:scale = (0.5, 0, 0.2, 1)\nfloat4 inputs:bias = (0, 0.3, 0.1, 0)",
        ),
        raw("Gloss", "float4 inputs:scale = (-1, -1, -1, 1)\nfloat4 inputs:bias = (1, 1, 1, 0)"),
        raw("Shade", ""),
        raw("N", "float4 inputs:scale = (2, -2, 2, 1)\nfloat4 inputs:bias = (-1, 1, -1, 0)"),
        texture("Glow", "t.png", "float4 inputs:scale = (4, 0, 3, 1)"),
    ];
    let look = Look::of(&preview(&mut rig, &format!("{COLOR}{inputs}"), &shaders));
    near(&look.color, &[0.5 * HALF, 0.3, 0.3]);
    near(&[look.roughness, look.metallic, look.occlusion], &[0.8, 0.5 * HALF, 0.2]);
    near(&look.normal, &Vec3::new(0.475, 0.6, 1.0).normalize().to_array());
    near(&look.emission, &[4.0 * HALF, 0.0, 3.0]);
}

#[test]
fn maps_that_tile_differently_keep_their_places_in_one_texture() {
    let mut rig = Rig::new();
    rig.write("half.png", picture(8, |x, _| if x < 4 { [255; 4] } else { [0, 0, 0, 255] }));
    let shaders = [
        texture("T", "half.png", "float2 inputs:st.connect = </M/Twice.outputs:result>"),
        shader("Twice", "UsdTransform2d", "float2 inputs:scale = (2, 2)"),
        texture("Mask", "half.png", ""),
    ];
    let material = preview(&mut rig, &format!("{COLOR}float inputs:opacity.connect = </M/Mask.outputs:r>"), &shaders);
    let looks = [0.125, 0.375, 0.625].map(|u| Look::at(&material, Vec2::new(u, 0.5)));
    near(&looks.map(|look| [look.color[0], look.opacity]).concat(), &[1.0, 1.0, 0.0, 1.0, 1.0, 0.0]);
    assert_eq!(rig.warnings, [""; 0]);
}

#[test]
fn sides_belong_to_the_mesh() {
    let bound = |name, more| usd_triangle(name, &format!("rel material:binding = </M>\n{more}"));
    let sided = "uniform bool doubleSided = 1";
    let prims =
        [bound("A", sided), bound("B", ""), usd_triangle("C", sided), material("M", "UsdPreviewSurface", "", &[])];
    let mesh = Rig::new().read("a.usda", usd(&prims.concat())).unwrap();
    assert_eq!([0, 1, 2].map(|face| material_at(&mesh, face).two_sided), [true, false, true]);
}

#[test]
fn bindings_resolve_by_collection_strength_and_purpose() {
    let own = "rel material:binding = </Own>";
    let members = [usd_triangle("In", ""), usd_triangle("Out", ""), usd_triangle("Bound", own)].concat();
    let materials = ["Own", "Direct", "Member"].map(|name| material(name, "UsdPreviewSurface", "", &[])).concat();
    for (binding, wanted) in [
        ("collection:c = [</W.collection:c>, </Member>]", ["Member", "Direct", "Own"]),
        (
            "collection:c = [</W.collection:c>, </Member>] (bindMaterialAs = \"strongerThanDescendants\")",
            ["Member", "Direct", "Member"],
        ),
        ("collection:preview:c = [</W.collection:c>, </Member>]", ["Member", "Direct", "Member"]),
        ("full = </Member>", ["Direct", "Direct", "Own"]),
    ] {
        let file = usd(&format!(
            "def Xform \"W\" {{\nrel collection:c:includes = </W>\nrel collection:c:excludes = </W/Out>\n\
             rel material:binding = </Direct>\nrel material:binding:{binding}\n{members}}}\n{materials}"
        ));
        let mesh = Rig::new().read("a.usda", file).unwrap();
        assert_eq!([0, 1, 2].map(|face| &*material_at(&mesh, face).name), wanted, "{binding}");
    }
}

#[test]
fn a_primvar_colours_the_mesh_only_where_a_reader_wires_it() {
    let painted = "color3f[] primvars:displayColor = [(1,0,0), (0,1,0), (0,0,1)] (interpolation = \"vertex\")\n\
                   color3f[] primvars:moss = [(0, 0.5, 0)]";
    let wired = "color3f inputs:diffuseColor.connect = </M/V.outputs:result>";
    for (name, second) in [("displayColor", [0.0, 1.0, 0.0]), ("moss", [0.0, 0.5, 0.0]), ("gone", [0.1, 0.2, 0.3])] {
        let inputs = format!("string inputs:varname = \"{name}\"\nfloat3 inputs:fallback = (0.1, 0.2, 0.3)");
        let reader = shader("V", "UsdPrimvarReader_float3", &inputs);
        let mesh = read_with(&mut Rig::new(), painted, "UsdPreviewSurface", wired, &[reader]);
        near(&(mesh.attribute(names::COLOR).unwrap().get(1) * mesh.materials[0].base_color).to_array()[..3], &second);
    }
    assert!(read_with(&mut Rig::new(), painted, "UsdPreviewSurface", "", &[]).attribute(names::COLOR).is_none());
}

#[test]
fn each_face_shows_its_own_udim_tile() {
    let mut rig = Rig::new();
    rig.write("wall.1001.png", plain([255, 0, 0, 255]));
    rig.write("wall.1012.png", picture(4, |x, y| if (x, y) == (0, 3) { [0, 0, 255, 255] } else { [0; 4] }));
    let faces = "def Mesh \"Wall\" {\npoint3f[] points = [(0,0,0), (1,0,0), (0,1,0)]\nint[] faceVertexCounts = [3, 3]\n\
                 int[] faceVertexIndices = [0, 1, 2, 2, 1, 0]\nrel material:binding = </M>\n\
                 texCoord2f[] primvars:st = [(0,0), (1,0), (0,1), (1,1), (2,1), (1,2)] (interpolation = \"faceVarying\")\n}\n";
    let material = material("M", "UsdPreviewSurface", COLOR, &[texture("T", "wall.<UDIM>.png", "")]);
    let mesh = rig.read("a.usda", usd(&format!("{faces}{material}"))).unwrap();
    let at_corner = |face: usize| {
        Look::at(material_at(&mesh, face), mesh.attribute("uv0").unwrap().get(3 * face).truncate().truncate())
    };
    near(&[at_corner(0).color, at_corner(1).color].concat(), &[1.0, 0.0, 0.0, 0.0, 0.0, 1.0]);
    assert_eq!(rig.warnings, [""; 0]);
}

#[test]
fn materialx_s_surfaces_are_read_through_their_nodes() {
    let mut rig = Rig::new();
    rig.write("t.png", plain([188, 51, 0, 255]));
    let shaders = [
        shader("Image", "ND_image_color3", "asset inputs:file = @t.png@"),
        shader(
            "Tint",
            "ND_multiply_color3",
            "color3f inputs:in1.connect = </M/Image.outputs:out>\ncolor3f inputs:in2 = (0.5, 0, 1)",
        ),
        shader("Data", "ND_image_vector3", "asset inputs:file = @t.png@"),
        shader("Green", "ND_extract_vector3", "float3 inputs:in.connect = </M/Data.outputs:out>\nint inputs:index = 1"),
    ];
    for (id, [rough, metal, glow, glow_color, glass]) in [
        (
            "ND_standard_surface_surfaceshader",
            ["specular_roughness", "metalness", "emission", "emission_color", "transmission"],
        ),
        (
            "ND_open_pbr_surface_surfaceshader",
            ["specular_roughness", "base_metalness", "emission_luminance", "emission_color", "transmission_weight"],
        ),
        ("ND_gltf_pbr_surfaceshader", ["roughness", "metallic", "emissive_strength", "emissive", "transmission"]),
    ] {
        let inputs = format!(
            "color3f inputs:base_color.connect = </M/Tint.outputs:out>\nfloat inputs:{rough}.connect = </M/Green.outputs:out>\n\
             float inputs:{metal} = 0.6\nfloat inputs:{glow} = 3\ncolor3f inputs:{glow_color} = (1, 0.5, 0)\nfloat inputs:{glass} = 0.4"
        );
        let look = Look::of(&read_with(&mut rig, "", id, &inputs, &shaders).materials[0]);
        near(&[look.color, look.emission].concat(), &[0.5 * HALF, 0.0, 0.0, 3.0, 1.5, 0.0]);
        near(&[look.roughness, look.metallic, look.transmission], &[0.2, 0.6, 0.4]);
        assert_eq!(rig.warnings, [""; 0]);
    }
}

#[test]
fn what_is_not_kept_is_named() {
    let mut rig = Rig::new();
    let inputs = "color3f inputs:base_color.connect = </M/Noise.outputs:out>\nfloat inputs:coat = 1";
    read_with(&mut rig, "", "ND_standard_surface_surfaceshader", inputs, &[shader("Noise", "ND_fractal3d_color3", "")]);
    assert_warns(&rig, &["MaterialX node ND_fractal3d_color3", "\"M\""]);
    assert_warns(&rig, &["coat"]);
    read_with(&mut rig, "", "PxrSurface", "", &[]);
    assert_warns(&rig, &["PxrSurface"]);

    let looped = shader(
        "Loop",
        "ND_add_color3",
        "color3f inputs:in1.connect = </M/Loop.outputs:out>\ncolor3f inputs:in2.connect = </M/Loop.outputs:out>",
    );
    preview(&mut rig, "color3f inputs:diffuseColor.connect = </M/Loop.outputs:out>", &[looped]);
    assert_warns(&rig, &["ND_add_color3"]);
}

#[test]
fn uvs_of_three_numbers_are_read_and_what_does_not_fit_is_named() {
    let mut rig = Rig::new();
    let uvs = "texCoord3f[] primvars:st = [(0,0,0), (0.5,0.25,0), (0,1,0)] (interpolation = \"vertex\")";
    let mesh = rig.read("a.usda", usd(&usd_triangle("Wall", uvs))).unwrap();
    near(&mesh.attribute(&names::uv(0)).unwrap().get(1).to_array()[..2], &[0.5, 0.75]);

    for (on_mesh, words) in [
        ("texCoord2f[] primvars:st = [(0,0), (1,0)] (interpolation = \"vertex\")", ["UVs st", "/Wall"]),
        ("rel material:binding = </Gone>", ["/Gone", "not found"]),
    ] {
        let mut rig = Rig::new();
        rig.read("a.usda", usd(&usd_triangle("Wall", on_mesh))).unwrap();
        assert_warns(&rig, &words);
    }

    rig.write("t.png", plain([255; 4]));
    let shaders = [
        texture("T", "t.png", "token inputs:wrapS = \"black\"\nfloat2 inputs:st.connect = </M/R.outputs:result>"),
        shader("R", "UsdPrimvarReader_float2", "string inputs:varname = \"lightmap\""),
    ];
    read_with(&mut rig, uvs, "UsdPreviewSurface", COLOR, &shaders);
    assert_warns(&rig, &["border"]);
    assert_warns(&rig, &["lightmap", "has st"]);
    read_with(&mut rig, "", "ND_standard_surface_surfaceshader", "float inputs:specular = 0", &[]);
    assert_warns(&rig, &["the input specular"]);
}
