//! The unwrapper, judged by brute force on the UVs alone.

use std::f32::consts::TAU;

use glam::{DVec2, Vec2, Vec3, vec2, vec3};
use kiln_graph::eval::Progress;
use kiln_graph::value::mesh::{Attribute, Domain, Faces, names};
use kiln_graph::value::{Alpha, Material, Mesh};
use kiln_nodes::geometry::rebuild::{flipped, pieces, triangulated};
use kiln_nodes::geometry::unwrap::{Layout, Settings, layout};
use kiln_nodes::geometry::{join, shapes};
use kiln_nodes::random::Random;
use serde_json::json;

use crate::rig::{Rig, assert_near};

fn unwrap(mesh: &Mesh, settings: &Settings) -> Layout {
    layout(mesh, settings, &Progress::default()).unwrap()
}

fn small_map() -> Settings {
    Settings { resolution: 256, ..Settings::default() }
}

fn moved(mesh: &Mesh, place: impl FnMut(Vec3) -> Vec3) -> Mesh {
    Mesh { positions: mesh.positions.iter().copied().map(place).collect(), ..mesh.clone() }
}

/// A grid whose points are placed by their UVs.
fn sheet(columns: u32, rows: u32, place: impl Fn(f32, f32) -> Vec3) -> Mesh {
    moved(&shapes::plane(Vec2::ONE, columns, rows), |at| place(at.x + 0.5, at.z + 0.5))
}

/// Positive for a triangle that is not mirrored.
fn area([a, b, c]: [DVec2; 3]) -> f64 {
    (c - a).perp_dot(b - a) / 2.0
}

/// How far apart two triangles are along the axis that parts them best; negative if they overlap.
fn clearance(a: [DVec2; 3], b: [DVec2; 3]) -> f64 {
    let beyond = |own: [DVec2; 3], other: [DVec2; 3], side: usize| {
        let outward = (own[(side + 1) % 3] - own[side]).perp().normalize();
        other.iter().map(|at| outward.dot(at - own[side])).fold(f64::INFINITY, f64::min)
    };
    (0..3).flat_map(|side| [beyond(a, b, side), beyond(b, a, side)]).fold(f64::NEG_INFINITY, f64::max)
}

fn distance(a: [DVec2; 3], b: [DVec2; 3]) -> f64 {
    let to_sides = |at: DVec2, of: [DVec2; 3]| {
        (0..3).map(move |side| {
            let way = of[(side + 1) % 3] - of[side];
            at.distance(of[side] + way * ((at - of[side]).dot(way) / way.length_squared()).clamp(0.0, 1.0))
        })
    };
    (0..3).flat_map(|corner| to_sides(a[corner], b).chain(to_sides(b[corner], a))).fold(f64::INFINITY, f64::min)
}

/// Holds a layout to all that is promised of any, and gives the share of the surface whose density is off by a third.
#[track_caller]
fn judge(mesh: &Mesh, settings: &Settings, layout: &Layout) -> f64 {
    let mut triangles = mesh.triangles().corners;
    // A face that crosses itself has triangles that run against it.
    for corners in &mut triangles {
        corners.sort_unstable();
    }
    let flat = Vec::from_iter(triangles.iter().map(|own| own.map(|corner| layout.uvs[corner as usize].as_dvec2())));
    let solid = Vec::from_iter(triangles.iter().map(|own| {
        let [a, b, c] = own.map(|corner| mesh.positions[mesh.faces.corners[corner as usize] as usize].as_dvec3());
        (b - a).cross(c - a).length() / 2.0
    }));
    let gutter = f64::from(layout.gutter) / settings.resolution as f64;
    let covered: f64 = flat.iter().map(|&own| area(own)).sum();
    let whole: f64 = solid.iter().sum();
    // The faces of a soup may cross themselves, and their triangles then cover less than their outlines.
    let is_plain = mesh.faces.uniform_size().is_some();
    assert!(
        !is_plain || (covered - f64::from(layout.fill)).abs() < 0.001,
        "{covered} is covered, and it says {}",
        layout.fill
    );

    let seen = Vec::from_iter((0..flat.len()).filter(|&index| solid[index] > 1e-7 * whole));
    let mut links = Vec::new();
    let mut near = Vec::new();
    for (count, &a) in seen.iter().enumerate() {
        assert!(area(flat[a]) > 0.0, "triangle {a} is mirrored or has no area");
        assert!(flat[a].iter().all(|uv| (uv - 0.5).abs().max_element() <= 0.5 - gutter / 2.0 + 1e-6));
        let reach =
            |own: [DVec2; 3]| [own[0].min(own[1]).min(own[2]) - gutter, own[0].max(own[1]).max(own[2]) + gutter];
        let [min, max] = reach(flat[a]);
        for &b in &seen[..count] {
            let [low, high] = reach(flat[b]);
            if low.cmple(max).all() && high.cmpge(min).all() {
                assert!(clearance(flat[a], flat[b]) > -1e-5, "triangles {a} and {b} overlap");
                links.extend(flat[a].iter().any(|uv| flat[b].contains(uv)).then_some([a as u32, b as u32]));
                near.push([a, b]);
            }
        }
    }
    let (island, _) = pieces(flat.len(), links.into_iter());
    for [a, b] in near.into_iter().filter(|&[a, b]| island[a] != island[b]) {
        assert!(distance(flat[a], flat[b]) > gutter - 1e-5, "triangles {a} and {b} lie within the gutter");
    }
    let is_uneven =
        |&&index: &&usize| !(0.75..1.33).contains(&(area(flat[index]) / covered * whole / solid[index]).sqrt());
    seen.iter().filter(is_uneven).map(|&index| solid[index]).sum::<f64>() / whole
}

#[test]
fn curved_shapes_get_few_even_islands_that_fill_the_map() {
    let torus = sheet(32, 16, |u, v| {
        let reach = 1.0 + 0.4 * (TAU * v).cos();
        vec3(reach * (TAU * u).cos(), 0.4 * (TAU * v).sin(), reach * (TAU * u).sin())
    });
    let ball = shapes::sphere(1.0, 32, 16);
    let rock = triangulated(&moved(&ball, |at| at * (1.0 + 0.2 * (4.0 * at).map(f32::sin).element_product())));
    for (name, mesh, most) in [("ball", ball, 8), ("torus", torus, 12), ("rock", rock, 20)] {
        let layout = unwrap(&mesh, &small_map());
        let uneven = judge(&mesh, &small_map(), &layout);
        assert!(
            layout.charts <= most && layout.fill > 0.5 && uneven < 0.01,
            "{name}: {} {} {uneven}",
            layout.charts,
            layout.fill
        );
    }
}

#[test]
fn a_pipe_unrolls_into_one_island_at_its_true_lengths() {
    let pipe = sheet(24, 4, |u, v| vec3((TAU * u).cos(), 6.0 * v, (TAU * u).sin()));
    let layout = unwrap(&pipe, &small_map());
    judge(&pipe, &small_map(), &layout);
    assert!(layout.charts <= 2 && layout.fill > 0.85, "{} {}", layout.charts, layout.fill);
    for face in 0..pipe.faces.len() {
        let corner = pipe.faces.range(face).start;
        let [a, _, c, _] = [0, 1, 2, 3].map(|side| pipe.positions[pipe.faces.points(face)[side] as usize]);
        let texels = 256.0 * layout.uvs[corner].distance(layout.uvs[corner + 2]);
        assert_near(&[texels / layout.texels_a_metre], &[a.distance(c)], 0.005);
    }
}

#[test]
fn a_spiral_ramp_is_cut_where_it_would_lie_on_itself_and_a_road_where_it_is_too_long() {
    let ramp = sheet(90, 3, |u, v| vec3((3.0 * TAU * u).cos() * (1.0 + v), u, (3.0 * TAU * u).sin() * (1.0 + v)));
    let road = sheet(100, 1, |u, v| vec3(100.0 * u, 0.0, v));
    for (mesh, least) in [(ramp, 0.4), (road, 0.55)] {
        let layout = unwrap(&mesh, &small_map());
        assert!(judge(&mesh, &small_map(), &layout) < 0.01 && layout.fill > least, "{}", layout.fill);
    }
}

#[test]
fn many_small_pieces_fill_most_of_the_map_and_narrow_a_gutter_that_cannot_fit() {
    let mut random = Random::new(3);
    let mut block = |index: usize| {
        let size = vec3(0.1 + 2.0 * random.unit(), 0.1 + 0.3 * random.unit(), 0.1 + random.unit());
        moved(&shapes::cuboid(size), |at| at + Vec3::Y * index as f32)
    };
    let pile = join::join(&Vec::from_iter(&Vec::from_iter((0..120).map(&mut block)))).unwrap();
    let settings = Settings { resolution: 512, ..Settings::default() };
    let layout = unwrap(&pile, &settings);
    assert_eq!(judge(&pile, &settings, &layout), 0.0);
    assert!(layout.fill > 0.7 && layout.charts < 3 * 120 && layout.gutter == 2.0, "{} {}", layout.fill, layout.charts);

    let tight = Settings { resolution: 32, gutter: 8, ..Settings::default() };
    let layout = unwrap(&pile, &tight);
    judge(&pile, &tight, &layout);
    assert!(layout.gutter < 2.0 && layout.fill > 0.1, "{} {}", layout.gutter, layout.fill);
}

#[test]
fn any_soup_of_polygons_gets_a_sound_layout() {
    let leaf = sheet(3, 3, |u, v| vec3(u, u * u, v));
    let mut meshes = vec![join::join(&[&leaf, &flipped(&leaf), &leaf]).unwrap()];
    let mut random = Random::new(8);
    for round in 0..60 {
        // Points on a coarse lattice give shared edges, repeated points, straight faces and faces that cross themselves.
        let mut pick = |count: u32| (random.unit() * count as f32) as u32;
        let positions = Vec::from_iter((0..12).map(|_| vec3(pick(4) as f32, pick(2) as f32, pick(4) as f32)));
        let sizes = Vec::from_iter((0..30).map(|_| 3 + pick(1 + round % 3)));
        let corners = Vec::from_iter((0..sizes.iter().sum()).map(|_: u32| pick(12)));
        meshes.push(Mesh::new(positions, Faces::from_sizes(&sizes, corners)));
    }
    for mesh in meshes {
        judge(&mesh, &small_map(), &unwrap(&mesh, &small_map()));
    }
}

#[test]
fn size_place_and_threads_do_not_matter() {
    let ball = shapes::sphere(1.0, 24, 12);
    let on = |threads| rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
    let usual = on(1).install(|| unwrap(&ball, &small_map()));
    assert_eq!(on(4).install(|| unwrap(&ball, &small_map())).uvs, usual.uvs);
    for (scale, shift) in [(1e-9, 0.0), (1e12, 0.0), (1.0, 500.0)] {
        let other = moved(&ball, |at| at * scale + shift);
        let layout = unwrap(&other, &small_map());
        assert!(judge(&other, &small_map(), &layout) < 0.01 && layout.fill > 0.5, "{scale} {shift}: {}", layout.fill);
    }
}

#[test]
fn islands_stop_at_parts_glass_and_hard_edges_when_asked() {
    let floor = shapes::plane(Vec2::ONE, 2, 2);
    let halves = Attribute::ids(Domain::Face, vec![0, 0, 1, 1]);
    let (mut parted, mut glazed) = (floor.clone(), floor);
    parted.set(names::PART, halves.clone());
    glazed.set(names::MATERIAL, halves);
    glazed.materials = vec![Default::default(), Material { alpha: Alpha::Blend, ..Material::default() }.into()];
    let joined = Settings { separates_parts: false, separates_see_through: false, ..small_map() };
    for mesh in [parted, glazed] {
        assert_eq!([unwrap(&mesh, &small_map()).charts, unwrap(&mesh, &joined).charts], [2, 1]);
    }
    let cube = shapes::cuboid(Vec3::ONE);
    assert!(unwrap(&cube, &small_map()).charts < 6);
    assert_eq!(unwrap(&cube, &Settings { cuts_hard_edges: true, ..small_map() }).charts, 6);
}

#[test]
fn a_plank_fills_the_map_only_if_it_may_stretch() {
    let plank = shapes::plane(vec2(10.0, 1.0), 1, 1);
    assert_near(&[unwrap(&plank, &small_map()).fill], &[0.1], 0.005);
    assert!(unwrap(&plank, &Settings { stretches_to_fill: true, ..small_map() }).fill > 0.9);
}

#[test]
fn a_plane_from_above_gives_a_floor_its_own_uvs_and_a_box_tiles_in_metres() {
    let mut rig = Rig::new();
    let floor = rig.add("mesh.plane", json!({}));
    let projected = rig.then(floor, "mesh.unwrap", json!({"method": "plane", "uv_set": 1}));
    let mesh = rig.mesh(projected);
    let [own, new] = [0, 1].map(|set| mesh.on_corners(mesh.attribute(&names::uv(set)).unwrap()));
    let numbers = |uvs: &Attribute| bytemuck::cast_slice::<u32, f32>(uvs.words()).to_vec();
    assert_near(&numbers(&new), &numbers(&own), 1e-5);

    let block = rig.add("mesh.box", json!({"size": [1, 2, 3]}));
    let boxed = rig.then(block, "mesh.unwrap", json!({"method": "box", "tile": 0.5}));
    let mesh = rig.mesh(boxed);
    let uvs: &[Vec2] = mesh.attribute("uv0").unwrap().as_floats().unwrap();
    for face in 0..6 {
        let quad = Vec::from_iter(uvs[4 * face..][..3].iter().map(|uv| uv.as_dvec2()));
        assert_eq!(2.0 * area([quad[0], quad[1], quad[2]]) as f32, mesh.face_vector(face).length() / 2.0 * 4.0);
    }
    let height = |corner: usize| mesh.positions[mesh.faces.corners[corner] as usize].y;
    assert!((0..8).all(|corner| uvs[corner].y == -2.0 * height(corner)), "walls are upright");
}
