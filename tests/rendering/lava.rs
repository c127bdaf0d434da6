use glam::vec3;
use kiln_graph::eval::Progress;
use kiln_graph::value::{Melt, MeltRule, Mesh};
use kiln_nodes::lava::effect::LavaEffect;
use kiln_nodes::lava::{floor_for, solve, state_after};

use super::Studio;

fn melt(width: usize, height: usize, rate: u32, texel: impl Fn(usize) -> [u8; 4]) -> Melt {
    solve(
        (0..width * height).flat_map(texel).collect(),
        width,
        height,
        MeltRule { rate, threshold: 127 },
        Vec::new(),
        &Progress::default(),
    )
    .unwrap()
}

fn floor(melt: Melt) -> Mesh {
    let mut floor = floor_for(&melt);
    kiln_nodes::lava::effect::add_lava(&mut floor, melt, "").unwrap();
    floor
}

#[test]
fn the_wgsl_lava_equals_the_rust_one() {
    let mut studio = Studio::from_above(1.0);
    let texel = |index: usize| {
        let [a, b, c, d, e, ..] = (index as u64 + 1)
            .wrapping_mul(0x9E37_79B9_7F4A_7C15)
            .rotate_left(29)
            .wrapping_mul(0xBF58_476D_1CE4_E5B9)
            .to_be_bytes();
        [if a < 5 { b / 2 } else { b | 128 }, c, if c < 80 { d } else { 0 }, if e < 20 { 199 } else { 200 }]
    };
    for (width, height, rate) in [(97, 61, 256), (61, 33, 1), (1, 200, 19), (50, 50, 65_536), (20, 20, 0)] {
        let melt = melt(width, height, rate, texel);
        let end = melt.end_seconds() as u32;
        for steps in [0, 1, 2, end / 50, end / 7, end / 2, end, end + 40_000, 2_000_000_000] {
            let on_gpu = studio.renderer.melt_state(&melt, f64::from(steps)).unwrap();
            let on_gpu = studio.renderer.gpu.read(&on_gpu).unwrap().rgba8();
            assert!(*on_gpu == *state_after(&melt, steps), "{width} × {height} at rate {rate}, step {steps}");
        }
    }
}

#[test]
fn playing_a_large_melt_uploads_nothing_and_the_lava_advances() {
    let mut studio = Studio::from_above(36.0);
    let floor = floor(melt(2048, 2048, 4096, |index| [if index % 2048 < 64 { 0 } else { 255 }, 0, 0, 255]));
    let first = studio.draw(&floor);
    let uploads = studio.renderer.gpu.uploads();
    assert!(uploads.texture_bytes >= 2 * 4 * 2048 * 2048);

    let middle = floor.effect::<LavaEffect>().unwrap().melt.arrival[1024 * 2048 + 1024];
    studio.shot.time = f64::from(middle) + 4.0;
    let later = studio.draw(&floor);
    assert_eq!(studio.renderer.gpu.uploads(), uploads);
    let glow = |picture, x: f32| {
        (-8..=8).map(|z| studio.color_at(picture, vec3(x, 0.0, z as f32))).map(|c| c.x - c.z).sum::<f32>() / 17.0
    };
    assert!(glow(&first, -2.0) < 0.05 && glow(&later, -2.0) > 0.2 && glow(&later, 5.0) < 0.05);
}
