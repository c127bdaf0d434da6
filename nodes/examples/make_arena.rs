//! Draws the lava preset's arena: `cargo run --release --example make_arena projects/assets/arena.png`.

use std::f32::consts::TAU;

use glam::Vec2;
use kiln_graph::value::{Image, Role};
use kiln_nodes::formats::image::{Format, encode};

const SIZE: usize = 512;
const LAVA: [u8; 4] = [0, 0, 0, 255];
const INERT: [u8; 4] = [255, 0, 0, 128];

fn noise(at: Vec2) -> f32 {
    let lattice = |offset: Vec2| {
        let cell = (at.floor() + offset).as_ivec2().as_uvec2();
        let mixed = (cell.x.wrapping_mul(0x9E37_79B1) ^ cell.y.wrapping_mul(0x85EB_CA77)).wrapping_mul(0xC2B2_AE3D);
        ((mixed ^ mixed >> 15).wrapping_mul(0x27D4_EB2F) >> 8) as f32 / (1 << 24) as f32
    };
    let blend = (at - at.floor()).map(|t| t * t * (3.0 - 2.0 * t));
    let row = |y: f32| lattice(Vec2::new(0.0, y)) * (1.0 - blend.x) + lattice(Vec2::new(1.0, y)) * blend.x;
    row(0.0) * (1.0 - blend.y) + row(1.0) * blend.y
}

/// From about -1 to 1.
fn rough(at: Vec2) -> f32 {
    (0..4).map(|octave| (noise(at * 2.03f32.powi(octave) + 17.0) - 0.5) * 1.3 * 0.55f32.powi(octave)).sum()
}

/// `at` runs from -1 to 1 across the image.
fn texel(at: Vec2) -> [u8; 4] {
    let radius = at.length();
    // The arena has six equal sectors. `local` is the place within the nearest one, with x pointing outward.
    let sector = (at.to_angle() / TAU * 6.0).round();
    let local = Vec2::from_angle(-sector * TAU / 6.0).rotate(at);
    let from_refuge = local.distance(Vec2::new(0.62, 0.0));
    if radius < 0.15 || from_refuge < 0.085 {
        return INERT;
    }
    let has_bridge = sector as i32 % 2 == 0;
    if has_bridge && local.y.abs() < 0.032 && radius < 0.62 || radius < 0.2 {
        return [255, 0, 200, 255];
    }
    let shore = 0.86 + 0.09 * rough(at * 3.1);
    let fissure =
        rough(at * 1.9 + 40.0).abs() * 0.5 + (0.62 - radius).max(0.0) * 0.09 + (0.2 - from_refuge).max(0.0) * 0.4;
    let vents = [(0.3, 0.27, 0.045), (-0.08, -0.42, 0.05), (-0.38, 0.2, 0.035)];
    let in_vent =
        vents.iter().any(|&(x, y, size)| at.distance(Vec2::new(x, y)) < size * (1.0 + 0.7 * rough(at * 11.0)));
    if radius > shore || fissure < 0.012 || in_vent {
        return LAVA;
    }
    let hardness = 0.5 + 0.62 * rough(at * 4.3 + 9.0) + 0.3 * rough(at * 15.0);
    [(140.0 + 115.0 * hardness.clamp(0.0, 1.0)) as u8, 0, 0, 255]
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let path = std::env::args().nth(1).ok_or("give the path of the PNG to write")?;
    let place =
        |index: usize| (Vec2::new((index % SIZE) as f32, (index / SIZE) as f32) + 0.5) / SIZE as f32 * 2.0 - 1.0;
    let bytes = (0..SIZE * SIZE).flat_map(|index| texel(place(index))).collect();
    Ok(std::fs::write(path, encode(&Image::from_bytes(SIZE, SIZE, Role::Data, bytes), Format::Png8)?)?)
}
