use glam::{Vec2, Vec3, vec3};
use kiln_graph::value::mesh::{Attribute, Domain, names};
use kiln_graph::value::{Mesh, Value};
use serde_json::json;

use crate::rig::{Added, Rig};

fn cube(rig: &mut Rig) -> Added {
    rig.add("mesh.box", json!({}))
}

fn has_point(mesh: &Mesh, wanted: Vec3) -> bool {
    mesh.positions.iter().any(|point| point.abs_diff_eq(wanted, 1e-6))
}

fn wired(rig: &mut Rig, node: Added, output: &str) -> Mesh {
    let Value::Mesh(mesh) = rig.get(node, output).unwrap() else { panic!("not a mesh") };
    Mesh::clone(&mesh)
}

fn data(rig: &mut Rig, node: Added, output: &str) -> serde_json::Value {
    let Value::Data(data) = rig.get(node, output).unwrap() else { panic!("not data") };
    serde_json::Value::clone(&data)
}

/// A bent quad and a bent triangle, each its own island. `shift` moves the triangle's along U.
fn two_islands(rig: &mut Rig, shift: f32) -> Added {
    let [a, b] = [0.6 + shift, 0.9 + shift];
    let points = "v 0 0 0\nv 1 0 0.3\nv 1 1 0\nv 0 1 0.2\nv 2 0.5 -1\n";
    let uvs = format!("vt 0.1 0.1\nvt 0.4 0.15\nvt 0.45 0.9\nvt 0.1 0.8\nvt {a} 0.1\nvt {b} 0.5\nvt {a} 0.9\n");
    rig.source("cage.obj", format!("{points}{uvs}f 1/1 2/2 3/3 4/4\nf 2/5 5/6 3/7\n"))
}

#[test]
fn a_cube_refines_to_the_points_worked_out_by_hand() {
    let mut rig = Rig::new();
    let cube = cube(&mut rig);
    let smooth = rig.then(cube, "subdivision.subdivide", json!({"level": 1}));
    let mesh = rig.mesh(smooth);
    assert_eq!((mesh.positions.len(), mesh.faces.len()), (26, 24));
    assert!([Vec3::splat(5.0 / 9.0), vec3(0.75, 0.75, 0.0), Vec3::X].iter().all(|&point| has_point(&mesh, point)));
    for level in [1, 4] {
        rig.set(smooth, json!({"level": level, "limit": true}));
        assert!(has_point(&rig.mesh(smooth), Vec3::splat(0.5)), "a corner's limit is the same from any level");
    }
    rig.set(smooth, json!({"level": 1, "limit": false, "scheme": "bilinear"}));
    let flat = rig.mesh(smooth);
    assert!(flat.faces == mesh.faces && has_point(&flat, Vec3::ONE) && has_point(&flat, vec3(1.0, 1.0, 0.0)));
}

#[test]
fn creases_hold_for_as_many_levels_as_they_are_sharp() {
    let mut rig = Rig::new();
    let cube = cube(&mut rig);
    let creased = rig.then(cube, "subdivision.crease", json!({"by_angle": true}));
    let smooth = rig.then(creased, "subdivision.subdivide", json!({"level": 3, "limit": true}));
    let sharpness = rig.mesh(creased).attribute(names::CREASE).unwrap().get(0).x;
    for (wanted, level, corner) in [(10.0, 3, 1.0), (2.0, 2, 1.0), (0.5, 1, 7.0 / 9.0)] {
        rig.set(creased, json!({"scale": wanted / sharpness}));
        rig.set(smooth, json!({"level": level, "limit": wanted == 10.0}));
        assert!(has_point(&rig.mesh(smooth), Vec3::splat(corner)), "sharpness {wanted}");
    }
    rig.set(creased, json!({"by_angle": false, "scale": 1, "picks": [{"sharpness": 10, "middle": [1, 1, 0]}]}));
    let mesh = rig.mesh(smooth);
    assert!(has_point(&mesh, vec3(1.0, 1.0, 0.0)) && has_point(&mesh, vec3(-0.75, 0.75, 0.0)));
}

#[test]
fn too_many_faces_are_refused() {
    let mut rig = Rig::new();
    let cube = cube(&mut rig);
    let smooth = rig.then(cube, "subdivision.subdivide", json!({"level": 12}));
    let error = rig.get(smooth, "mesh").unwrap_err().to_string();
    assert!(error.contains("Subdivide") && error.contains("faces"), "{error}");
}

#[test]
fn quadrangulate_recovers_a_cube_from_loose_triangles() {
    let mut rig = Rig::new();
    let cube = cube(&mut rig);
    let cube = rig.mesh(cube);
    let points = cube.triangle_points(&cube.triangles()).concat().into_iter().map(|at| cube.positions[at as usize]);
    let points: String = points.map(|at| format!("v {} {} {}\n", at.x, at.y, at.z)).collect();
    let faces: String = (0..12).map(|k| format!("f {} {} {}\n", 3 * k + 1, 3 * k + 2, 3 * k + 3)).collect();
    let loose = rig.source("loose.obj", points + &faces);
    let quads = rig.then(loose, "subdivision.quadrangulate", json!({}));
    let mesh = rig.mesh(quads);
    assert_eq!((mesh.positions.len(), mesh.faces.len(), mesh.faces.corners.len()), (8, 6, 24));
}

#[test]
fn a_flat_cage_bakes_to_zeros() {
    let mut rig = Rig::new();
    let square = "v 0 0 7\nv 3 0 7\nv 3 3 7\nv 0 3 7\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\nf 1/1 2/2 3/3 4/4\n";
    let square = rig.source("square.obj", square);
    let bake = rig.then(square, "subdivision.bake", json!({"resolution": 16, "boundary": "corners"}));
    let (offsets, normals) = (rig.image(bake, "displacement"), rig.image(bake, "normal_tangent"));
    assert!((0..256).all(|texel| offsets.stored(texel).truncate() == Vec3::ZERO));
    assert!((0..256).all(|texel| normals.stored(texel).truncate().abs_diff_eq(vec3(0.5, 0.5, 1.0), 0.003)));
}

#[test]
fn the_maps_rebuild_the_surface_without_seams_in_either_space_and_under_any_transform() {
    for (space, map) in [("object", "displacement"), ("object", "packed"), ("tangent", "displacement")] {
        let mut rig = Rig::new();
        let (cage, placing) =
            (two_islands(&mut rig, 0.0), json!({"move": [5, 0, 1], "rotate": [20, 70, 0], "scale": [-2, 1, 3]}));
        let bake = rig.then(cage, "subdivision.bake", json!({"resolution": 512, "space": space, "deep": true}));
        let flat = rig.add("mesh.transform", placing.clone());
        rig.set(flat, json!({"mesh": bake.wire("flat")}));
        let rebuilt = rig.then(flat, "subdivision.displace", json!({"map": bake.wire(map), "info": bake.wire("info")}));
        let truth = rig.then(cage, "subdivision.subdivide", json!({}));
        let truth = rig.then(truth, "mesh.transform", placing);
        let compare = rig.then(rebuilt, "subdivision.compare", json!({"reference": truth.wire("mesh")}));
        let report = data(&mut rig, compare, "report");
        assert!(
            report["largest"].as_f64().unwrap() < 0.002 * report["diagonal"].as_f64().unwrap(),
            "{space} {map}: {report}"
        );
        assert!(space == "tangent" || report["widest_seam"] == 0.0, "{space} {map}: {report}");

        rig.set(rebuilt, json!({"blend": 0}));
        assert_eq!(crate::rig::pose_at(rig.mesh(rebuilt).into(), 0.0).bounds(), rig.mesh(flat).bounds());
    }
}

#[test]
fn compare_measures_a_known_gap() {
    let mut rig = Rig::new();
    let [inner, outer] = [2, 4].map(|size| rig.add("mesh.box", json!({"size": [size, size, size]})));
    let compare = rig.then(inner, "subdivision.compare", json!({"reference": outer.wire("mesh")}));
    let report = data(&mut rig, compare, "report");
    assert!(["largest", "rms"].iter().all(|key| (report[key].as_f64().unwrap() - 1.0).abs() < 1e-6), "{report}");
}

#[test]
fn udim_tiles_get_a_file_each_and_overlapping_uvs_get_an_atlas() {
    let mut rig = Rig::new();
    let cage = two_islands(&mut rig, 2.0);
    let bake = rig.then(cage, "subdivision.bake", json!({"resolution": 64}));
    rig.add("export.image", json!({"image": bake.wire("normal_object"), "file": "n.png"}));
    rig.bake().unwrap();
    let written = [1001, 1002, 1003].map(|tile| rig.path(&format!("out/n.{tile}.png")).exists());
    assert_eq!(written, [true, false, true]);

    let overlapping = two_islands(&mut rig, -0.5);
    rig.set(bake, json!({"mesh": overlapping.wire("mesh")}));
    assert_eq!(data(&mut rig, bake, "info")["atlas"], true);
    assert!(rig.warnings.iter().any(|warning| warning.contains("atlas")));
}

struct Reference {
    triangles: Vec<[u32; 3]>,
    mesh: Mesh,
    tangents: Vec<[f32; 4]>,
}

impl Reference {
    fn read(&self, name: &str, face: usize, corner: usize) -> glam::Vec4 {
        let attribute: &Attribute = self.mesh.attribute(name).unwrap();
        assert_eq!(attribute.domain, Domain::Point);
        attribute.get(self.triangles[face][corner] as usize)
    }
}

impl bevy_mikktspace::Geometry for Reference {
    fn num_faces(&self) -> usize {
        self.triangles.len()
    }
    fn num_vertices_of_face(&self, _: usize) -> usize {
        3
    }
    fn position(&self, face: usize, corner: usize) -> [f32; 3] {
        self.mesh.positions[self.triangles[face][corner] as usize].into()
    }
    fn normal(&self, face: usize, corner: usize) -> [f32; 3] {
        self.read(names::NORMAL, face, corner).truncate().into()
    }
    fn tex_coord(&self, face: usize, corner: usize) -> [f32; 2] {
        let uv = self.read(&names::uv(0), face, corner);
        Vec2::new(uv.x, 1.0 - uv.y).into()
    }
    fn set_tangent(&mut self, tangent: Option<bevy_mikktspace::TangentSpace>, face: usize, corner: usize) {
        self.tangents[3 * face + corner] = tangent.unwrap().tangent_encoded();
    }
}

#[test]
fn the_flat_mesh_has_mikktspace_tangents() {
    let mut rig = Rig::new();
    let cage = two_islands(&mut rig, 0.0);
    let bake = rig.then(cage, "subdivision.bake", json!({"level": 2, "resolution": 64}));
    let mesh = wired(&mut rig, bake, "flat");
    let triangles = mesh.triangle_points(&mesh.triangles()).to_vec();
    let mut reference = Reference { tangents: vec![[0.0; 4]; 3 * triangles.len()], triangles, mesh };
    bevy_mikktspace::generate_tangents(&mut reference).unwrap();
    for (index, &wanted) in reference.tangents.iter().enumerate() {
        let own = reference.read(names::TANGENT, index / 3, index % 3);
        assert!(own.abs_diff_eq(wanted.into(), 1e-3), "corner {index}: {own} for {wanted:?}");
    }
}

#[test]
fn udim_tiles_warn_of_clipping_as_a_single_image_does() {
    for (file, is_clipped) in [("offsets.png", true), ("offsets.exr", false)] {
        let mut rig = Rig::new();
        let cage = two_islands(&mut rig, 2.0);
        let bake = rig.then(cage, "subdivision.bake", json!({"resolution": 64}));
        rig.add("export.image", json!({"image": bake.wire("displacement"), "file": file}));
        let warnings = rig.bake().unwrap().warnings;
        assert_eq!(warnings.iter().any(|warning| warning.contains("clipped")), is_clipped, "{warnings:?}");
    }
}

#[test]
fn the_two_maps_get_uv_sets_of_their_own_where_too_few_are_free() {
    let mut rig = Rig::new();
    let mut cage = cube(&mut rig);
    // Each is one point, so the first will not do for the maps. Only set 6 stays free.
    for set in [0, 1, 2, 3, 4, 5, 7] {
        cage = rig.then(cage, "field.store", json!({"type": "vector", "on": "corners", "result": names::uv(set)}));
    }
    let baked = rig.then(cage, "subdivision.bake", json!({"resolution": 64}));
    let Value::Data(info) = rig.get(baked, "info").unwrap() else { panic!("not data") };
    assert_eq!([&info["displacement_uv"], &info["normal_uv"]], [6, 7]);
    assert!(rig.warnings.iter().any(|warning| warning.contains("UV set 7 is replaced")), "{:?}", rig.warnings);
}
