use kiln_graph::value::{Image, Role};
use proptest::prelude::*;
use serde_json::json;

use crate::rig::{Added, Rig, assert_near, seeded};

fn reds(image: &Image) -> Vec<f32> {
    (0..image.texel_count()).map(|texel| image.stored(texel).x).collect()
}

fn greys(rig: &mut Rig, width: u32, bytes: &[u8]) -> Added {
    let path = rig.path(&format!("{}.png", rig.document.nodes.len()));
    image::save_buffer(&path, bytes, width, bytes.len() as u32 / width, image::ColorType::L8).unwrap();
    rig.add("texture.source", json!({"file": path, "role": "data"}))
}

#[test]
fn every_noise_spans_its_range_tiles_and_follows_its_seed() {
    for kind in ["perlin", "ridged", "voronoi", "cracks", "cells"] {
        let mut rig = Rig::new();
        let noise = rig.add("image.noise", json!({"kind": kind, "size": 256, "octaves": 2, "scale": 5}));
        let values = reds(&rig.image(noise, "image"));
        let step = |a: usize, b: usize| {
            (0..256)
                .map(|at| {
                    (values[at * 256 + a] - values[at * 256 + b]).abs()
                        + (values[a * 256 + at] - values[b * 256 + at]).abs()
                })
                .sum::<f32>()
        };
        let (seam, roughest) = (step(255, 0), (1..256).map(|at| step(at - 1, at)).fold(0.0, f32::max));
        assert!(seam <= roughest && seam < step(255, 128) / 3.0, "{kind} has a seam");
        assert!(
            values.iter().all(|value| (0.0..=1.0).contains(value))
                && values.iter().any(|value| *value < 0.35)
                && values.iter().any(|value| *value > 0.6),
            "{kind}"
        );
        rig.set(noise, json!({"evolve": 3}));
        assert_eq!(reds(&rig.image(noise, "image")), values);
        rig.set(noise, json!({"seed": 2}));
        assert_ne!(reds(&rig.image(noise, "image")), values);
    }
}

#[test]
fn shapes_have_the_areas_of_geometry() {
    use std::f32::consts::PI;
    for (inputs, area) in [
        (json!({"kind": "circle"}), PI * 0.16),
        (json!({"kind": "circle", "outline": 0.1, "repeat": 2}), PI * (0.16 - 0.09)),
        (json!({"kind": "square", "radius": 0.25, "angle": 30}), 0.25),
        (json!({"kind": "polygon", "sides": 6}), 2.0 * 3f32.sqrt() * 0.16),
        (json!({"kind": "star", "sides": 5}), 5.0 * 0.4 * 0.18 * (PI / 5.0).sin()),
    ] {
        let mut rig = Rig::new();
        let shape = rig.add("image.shape", inputs);
        assert_near(&[reds(&rig.image(shape, "image")).iter().sum::<f32>() / (512.0 * 512.0)], &[area], 1e-3);
    }
}

#[test]
fn a_gradient_through_levels_and_a_ramp_gives_the_values_worked_out_by_hand() {
    let mut rig = Rig::new();
    let gradient = rig.add("image.gradient", json!({"size": 4}));
    assert_near(&reds(&rig.image(gradient, "image"))[..4], &[0.125, 0.375, 0.625, 0.875], 1e-6);
    let levels = rig.filter(
        gradient,
        "image.levels",
        json!({"black": 0.125, "white": 0.625, "gamma": 0.5, "black_out": 1, "white_out": 0}),
    );
    assert_near(&reds(&rig.image(levels, "image"))[..4], &[1.0, 0.75, 0.0, 0.0], 1e-6);
    let ramp = rig.filter(
        levels,
        "image.ramp",
        json!({"stops": [{"at": 1.0, "color": [4, 0, 0]}, {"at": 0.5, "color": [0, 0, 1]}]}),
    );
    let colored = rig.image(ramp, "image");
    assert_eq!(
        (colored.role, colored.linear(1).to_array(), colored.linear(2).to_array()),
        (Role::Color, [2.0, 0.0, 0.5, 1.0], [0.0, 0.0, 1.0, 1.0])
    );
}

#[test]
fn each_blend_mode_follows_its_formula_where_the_mask_lets_it() {
    let mut rig = Rig::new();
    let (base, top, mask) = (greys(&mut rig, 2, &[51, 51]), greys(&mut rig, 1, &[153]), greys(&mut rig, 2, &[255, 0]));
    let blend = rig.filter(base, "image.blend", json!({"top": top.wire("image"), "mask": mask.wire("image")}));
    for (mode, wanted) in [
        ("mix", 0.6),
        ("add", 0.8),
        ("subtract", 0.0),
        ("multiply", 0.12),
        ("screen", 0.68),
        ("overlay", 0.24),
        ("darken", 0.2),
        ("lighten", 0.6),
        ("difference", 0.4),
    ] {
        rig.set(blend, json!({"mode": mode}));
        assert_near(&reds(&rig.image(blend, "image")), &[wanted, 0.2], 1e-6);
    }
}

#[test]
fn a_blurred_point_keeps_its_sum_and_spreads_by_the_radius() {
    let (mut rig, mut point) = (Rig::new(), vec![0; 100 * 60]);
    point[30 * 100 + 50] = 255;
    let source = greys(&mut rig, 100, &point);
    for radius in [0.4, 2.5, 7.3] {
        let blur = rig.filter(source, "image.blur", json!({"radius": radius}));
        let values = reds(&rig.image(blur, "image"));
        let moment = |offset: fn(usize) -> f32| {
            values.iter().enumerate().map(|(at, value)| value * offset(at).powi(2)).sum::<f32>().sqrt()
        };
        assert_near(
            &[moment(|_| 1.0), moment(|at| (at % 100) as f32 - 50.0), moment(|at| (at / 100) as f32 - 30.0)],
            &[1.0, radius, radius],
            0.01,
        );
    }
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn distance_equals_a_search_of_every_texel(width in 1..20usize, seeds in prop::collection::vec(prop::bool::weighted(0.04), 20..300)) {
        let (mut rig, seeds) = (Rig::new(), &seeds[..seeds.len() / width * width]);
        let source = greys(&mut rig, width as u32, &seeds.iter().map(|&seed| 255 * u8::from(seed)).collect::<Vec<_>>());
        let distance = rig.filter(source, "image.distance", json!({"range": 300}));
        let away = |a: usize, b: usize| ((a % width).abs_diff(b % width) as f32).hypot((a / width).abs_diff(b / width) as f32) / (3 * width) as f32;
        let wanted: Vec<f32> = (0..seeds.len()).map(|at| 1.0 - (0..seeds.len()).filter(|&seed| seeds[seed]).map(|seed| away(at, seed)).fold(1.0, f32::min)).collect();
        assert_near(&reds(&rig.image(distance, "image")), &wanted, 1e-5);
    }
}

#[test]
fn transform_and_resize_move_and_mix_the_right_texels() {
    let mut rig = Rig::new();
    let source = greys(&mut rig, 2, &[0, 51, 102, 255]);
    for (type_id, inputs, wanted) in [
        ("image.transform", json!({"angle": 90}), &[0.4, 0.0, 1.0, 0.2][..]),
        ("image.transform", json!({"x": 0.5}), &[0.2, 0.0, 1.0, 0.4]),
        ("image.transform", json!({"y": 0.5, "edges": "black"}), &[0.0, 0.0, 0.0, 0.2]),
        ("image.resize", json!({"width": 1}), &[0.4]),
        ("image.resize", json!({"width": 4, "height": 1}), &[0.2, 0.3, 0.5, 0.6]),
        ("image.resize", json!({"width": 1, "filter": "nearest"}), &[1.0]),
    ] {
        let node = rig.filter(source, type_id, inputs);
        assert_near(&reds(&rig.image(node, "image")), wanted, 1e-5);
    }
    let huge = rig.filter(source, "image.resize", json!({"width": 32_768}));
    assert!(rig.get(huge, "image").unwrap_err().to_string().contains("past the limit"));
}

#[test]
fn channels_that_are_split_and_packed_keep_their_bytes_even_from_colour() {
    let mut rig = Rig::new();
    let file = rig.write("a.png", crate::rig::png([10, 128, 250]));
    let source = rig.add("texture.source", json!({"file": file}));
    let split = rig.filter(source, "image.split", json!({}));
    let pack =
        rig.add("image.pack", json!({"red": split.wire("blue"), "alpha": split.wire("green"), "green_value": 0.2}));
    assert_eq!(rig.image(pack, "image").rgba8()[..4], [250, 51, 0, 128]);
}

#[test]
fn a_slope_of_45_degrees_that_rises_downward_faces_up_the_image() {
    let mut rig = Rig::new();
    let gradient = rig.add("image.gradient", json!({"size": 8, "angle": 90}));
    let normals = rig.filter(gradient, "image.normal", json!({"depth": 100, "tiling": false}));
    let lean = 0.5 + 0.5 * std::f32::consts::FRAC_1_SQRT_2;
    [0, 27, 63].into_iter().for_each(|texel| {
        assert_near(&rig.image(normals, "image").stored(texel).to_array(), &[0.5, lean, lean, 1.0], 1e-5)
    });
}

#[test]
fn a_stroke_covers_a_capsule_once_however_it_doubles_back_and_the_eraser_lifts_it() {
    let mut rig = Rig::new();
    let stroke = json!({"color": [1, 1, 1], "radius": 0.1, "hardness": 1, "opacity": 0.5, "points": [0.3, 0.5, 0.7, 0.5, 0.4, 0.5]});
    let paint = rig.add("image.paint", json!({"strokes": [stroke]}));
    let cover = |rig: &mut Rig| reds(&rig.image(paint, "image")).iter().sum::<f32>() / (512.0 * 512.0);
    assert_near(&[cover(&mut rig)], &[0.5 * (0.4 * 0.2 + std::f32::consts::PI * 0.01)], 1e-3);
    rig.set(paint, json!({"strokes": [stroke, {"color": [1, 1, 1], "radius": 1, "hardness": 1, "opacity": 1, "erase": true, "points": [0.5, 0.5]}]}));
    assert_eq!(cover(&mut rig), 0.0);
}

#[test]
fn a_dab_on_a_corner_of_a_box_paints_all_three_sides_across_their_seams() {
    let mut rig = Rig::new();
    let cube = rig.add("mesh.box", json!({}));
    let dab =
        json!({"color": [1, 1, 1], "radius": 0.8, "hardness": 1, "opacity": 1, "on_mesh": true, "points": [1, 1, 1]});
    let paint = rig.add("image.paint", json!({"mesh": cube.wire("mesh"), "strokes": [dab]}));
    let read = rig.then(cube, "attribute.from_image", json!({"image": paint.wire("image")}));
    let mesh = rig.mesh(read);
    let wanted: Vec<f32> = mesh.positions.iter().map(|at| f32::from(at.min_element() > 0.0)).collect();
    assert_near(mesh.attribute("value").unwrap().as_floats().unwrap(), &wanted, 1e-3);
}
