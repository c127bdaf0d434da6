//! Levels and gutters, against the plain way of computing them.

use glam::{Vec2, Vec4Swizzles};
use kiln_graph::eval::Progress;
use kiln_graph::value::{Image, Role};
use kiln_nodes::formats::image::{Format, encode};
use kiln_nodes::geometry::unwrapped::Unwrapped;
use serde_json::json;

use crate::rig::Rig;

#[test]
fn levels_follow_the_exact_curve_in_every_depth() {
    let to_light = |x: f64| if x <= 0.04045 { x / 12.92 } else { ((x + 0.055) / 1.055).powf(2.4) };
    let mut rig = Rig::new();
    let floats = (0..4096).map(|step| step as f32 / 4095.0).collect();
    let ramp = Image::from_floats(32, 32, Role::Color, floats);
    rig.write("float.exr", encode(&ramp, Format::Exr).unwrap());
    image::RgbaImage::from_fn(16, 16, |x, y| image::Rgba([(16 * y + x) as u8, 7, 200, x as u8]))
        .save(rig.path("8.png"))
        .unwrap();
    let deep = image::ImageBuffer::from_fn(32, 32, |x, y| image::Rgba([(2048 * y + 61 * x) as u16, 0, u16::MAX, 77]));
    deep.save(rig.path("16.png")).unwrap();
    for name in ["float.exr", "8.png", "16.png"] {
        for gamma in [0.2, 1.0, 2.2, 9.0] {
            let source = rig.add("texture.source", json!({"file": rig.path(name)}));
            let levels = rig.filter(source, "image.levels", json!({"gamma": gamma, "white": 0.9, "black_out": 0.1}));
            let (before, after) = (rig.image(source, "image"), rig.image(levels, "image"));
            for texel in 0..before.texel_count() {
                let (given, got) = (before.encoded(texel), after.linear(texel));
                for channel in 0..3 {
                    let wanted = to_light(0.1 + 0.9 * (f64::from(given[channel]) / 0.9).min(1.0).powf(1.0 / gamma));
                    assert!(
                        (f64::from(got[channel]) - wanted).abs() < 2e-5,
                        "{name} at {gamma}: {got} is not {wanted}"
                    );
                }
                assert_eq!(got.w, given.w);
            }
        }
    }
}

#[test]
fn each_texel_of_a_wide_gutter_shows_the_nearest_place_of_any_island() {
    const SIDE: usize = 96;
    const GUTTER: usize = 20;
    let uvs = [[0.1, 0.12], [0.3, 0.1], [0.33, 0.35], [0.12, 0.3], [0.6, 0.55], [0.9, 0.62], [0.7, 0.8], [0.2, 0.2]];
    let corners = uvs.map(|[u, v]| format!("v {u} {v} 0\nvt {u} {}\n", 1.0 - v)).concat();
    // A fan with a mirrored triangle, and an island apart.
    let faces = [[1, 2, 8], [2, 3, 8], [8, 4, 3], [5, 6, 7]];
    let lines = faces.map(|[a, b, c]| format!("f {a}/{a} {b}/{b} {c}/{c}\n")).concat();
    let mesh = Rig::new().read("islands.obj", corners + &lines).unwrap();
    let unwrapped = Unwrapped::new(&mesh, 0, [SIDE; 2], GUTTER, &Progress::default()).unwrap();

    let distance = |at: Vec2, face: [usize; 3]| {
        let [a, b, c] = face.map(|corner| Vec2::from(uvs[corner - 1]) * SIDE as f32);
        let sides = [(a, b), (b, c), (c, a)];
        let turns = sides.map(|(from, to)| (to - from).perp_dot(at - from) > 0.0);
        let to_side = |(from, to): (Vec2, Vec2)| {
            at.distance(from.lerp(to, ((at - from).dot(to - from) / from.distance_squared(to)).clamp(0.0, 1.0)))
        };
        if turns == [turns[0]; 3] { 0.0 } else { sides.map(to_side).into_iter().fold(f32::INFINITY, f32::min) }
    };
    for texel in 0..SIDE * SIDE {
        let at = Vec2::new((texel % SIDE) as f32, (texel / SIDE) as f32) + 0.5;
        let least = faces.map(|face| distance(at, face)).into_iter().fold(f32::INFINITY, f32::min);
        match unwrapped.blend(texel, |_, corner| mesh.positions[mesh.faces.corners[corner] as usize].extend(0.0)) {
            Some(place) => {
                assert!((at.distance(place.xy() * SIDE as f32) - least).abs() < 1e-3 && least < 20.02, "{at}")
            }
            None => assert!(least > GUTTER as f32, "{at} is empty"),
        }
    }
}
