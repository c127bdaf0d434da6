//! Noise on a lattice that can wrap. It is written here because the noise crates cannot tile cell noise, and saved
//! projects rely on the exact pattern.

use glam::{IVec2, Vec2};
use kiln_graph::Result;
use kiln_graph::eval::Context;
use kiln_graph::node::{Category, Input, NodeType};
use kiln_graph::value::{Type, Value};

use crate::choice::choice;
use crate::images::texels::{Canvas, turn};
use crate::inputs::size_input;

choice! {
    enum Kind {
        Perlin("perlin", "Perlin"),
        Ridged("ridged", "Ridged"),
        Voronoi("voronoi", "Voronoi"),
        VoronoiEdges("cracks", "Voronoi edges"),
        VoronoiCells("cells", "Voronoi cells"),
    }
}

pub fn node() -> NodeType {
    NodeType::new("image.noise", "Noise", Category::Image, "Perlin or Voronoi noise from 0 to 1, fractal and tiling.")
        .input(
            Input::choice("kind", "Kind", Kind::OPTIONS)
                .help("Voronoi is the distance to the nearest point; its cells each have one random value."),
        )
        .input(
            Input::number("scale", "Scale", 6.0, 0.01..=4096.0)
                .slider(1.0..=64.0)
                .help("Cells across the image. It is rounded while tiling."),
        )
        .input(Input::whole("octaves", "Octaves", 4, 1..=12).help("Layers of the fractal, each twice as fine."))
        .input(
            Input::number("roughness", "Roughness", 0.5, 0.0..=1.0)
                .help("The weight of each layer against the one before."),
        )
        .input(Input::whole("seed", "Seed", 1, 0..=1_000_000_000).slider(0.0..=100.0).help("Picks another pattern."))
        .input(
            Input::number("evolve", "Evolve", 0.0, -1e6..=1e6)
                .slider(0.0..=4.0)
                .help("Changes the pattern smoothly, and returns to it at each whole number. Wire Time to it."),
        )
        .input(Input::switch("tiling", "Tiling", true).help("Makes opposite edges meet."))
        .input(size_input())
        .output("image", "Image", Type::Image, "Grey data.", run)
}

struct Lattice {
    scale: f32,
    /// Cells after which it repeats.
    period: Option<i32>,
    seed: u32,
}

impl Lattice {
    fn hash(&self, cell: IVec2) -> u32 {
        let cell = self.period.map_or(cell, |period| {
            cell.map(|at| {
                if at < 0 {
                    at + period
                } else if at >= period {
                    at - period
                } else {
                    at
                }
            })
        });
        let mut bits =
            (cell.x as u32).wrapping_mul(0x8DA6_B343) ^ (cell.y as u32).wrapping_mul(0xD816_3841) ^ self.seed;
        bits = (bits ^ bits >> 16).wrapping_mul(0x7FEB_352D);
        bits = (bits ^ bits >> 15).wrapping_mul(0x846C_A68B);
        bits ^ bits >> 16
    }

    /// The cell that holds `uv`, and the place in it.
    fn locate(&self, uv: Vec2) -> (IVec2, Vec2) {
        let cell = (uv * self.scale).as_ivec2();
        (cell, uv * self.scale - cell.as_vec2())
    }

    /// From -1 to 1.
    fn perlin(&self, uv: Vec2, directions: &[Vec2; 256]) -> f32 {
        let (cell, within) = self.locate(uv);
        let slope = |x: i32, y: i32| {
            directions[(self.hash(cell + IVec2::new(x, y)) >> 24) as usize].dot(within - IVec2::new(x, y).as_vec2())
        };
        let ease = within * within * within * (within * (within * 6.0 - 15.0) + 10.0);
        let row = |y: i32| slope(0, y) * (1.0 - ease.x) + slope(1, y) * ease.x;
        (row(0) * (1.0 - ease.y) + row(1) * ease.y) * std::f32::consts::SQRT_2
    }

    /// The distances to the two nearest points, and a random value for the nearest.
    fn voronoi(&self, uv: Vec2, directions: &[Vec2; 256]) -> [f32; 3] {
        let (cell, within) = self.locate(uv);
        let mut nearest = 9.0f32;
        let mut second = 9.0f32;
        let mut owner = 0;
        for offset in (0..9).map(|index| IVec2::new(index % 3 - 1, index / 3 - 1)) {
            let bits = self.hash(cell + offset);
            let point =
                offset.as_vec2() + 0.5 + directions[(bits >> 24) as usize] * (0.2 + 0.3 / 255.0 * (bits & 255) as f32);
            let distance = point.distance_squared(within);
            second = second.min(distance.max(nearest));
            owner = if distance < nearest { bits } else { owner };
            nearest = nearest.min(distance);
        }
        [nearest.sqrt(), second.sqrt(), (owner >> 8 & 0xFFFF) as f32 / 65_535.0]
    }
}

fn run(cx: &mut Context) -> Result<Value> {
    let kind = Kind::read(cx, "kind")?;
    let tiling = cx.switch("tiling")?;
    let seed = cx.count("seed")? as u32;
    let scale = cx.float("scale")?;
    let roughness = cx.float("roughness")?;
    let evolve = cx.number("evolve")?.rem_euclid(1.0) as f32;
    // Half of the directions turn each way, so that the pattern churns rather than spins.
    let directions: [Vec2; 256] = std::array::from_fn(|index| {
        turn(360.0 * (index as f32 / 256.0 + if index % 2 == 0 { evolve } else { -evolve }))
    });
    let mut layers = Vec::new();
    let mut weight = 1.0;
    for octave in 0..cx.count("octaves")? as u32 {
        let scale = if tiling { scale.round().max(1.0) } else { scale } * (1 << octave) as f32;
        let seed = seed.wrapping_mul(0x9E37_79B9).wrapping_add(octave.wrapping_mul(0x632B_E5AB));
        layers.push((Lattice { scale, period: tiling.then_some(scale as i32), seed }, weight));
        weight *= roughness;
    }
    let total: f32 = layers.iter().map(|(_, weight)| weight).sum();
    let layer = |lattice: &Lattice, uv: Vec2| match kind {
        Kind::Perlin => 0.5 + 0.75 * lattice.perlin(uv, &directions),
        Kind::Ridged => (1.0 - lattice.perlin(uv, &directions).abs()).powi(2),
        Kind::Voronoi | Kind::VoronoiEdges | Kind::VoronoiCells => {
            let [nearest, second, value] = lattice.voronoi(uv, &directions);
            match kind {
                Kind::VoronoiEdges => second - nearest,
                Kind::VoronoiCells => value,
                _ => nearest,
            }
        }
    };
    let value =
        |uv| (layers.iter().map(|(lattice, weight)| weight * layer(lattice, uv)).sum::<f32>() / total).clamp(0.0, 1.0);
    Ok(Canvas::square(cx)?.shade(cx.progress(), value)?.into())
}
