//! Noise on a lattice that can wrap. It is written here because the noise crates cannot tile cell noise, and saved
//! projects rely on the exact pattern.

use std::ops::Range;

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

    /// The cell that a U or a V lies in, and the place in that.
    fn locate(&self, along: f32) -> (i32, f32) {
        let cell = (along * self.scale) as i32;
        (cell, along * self.scale - cell as f32)
    }
}

/// One layer of the fractal. A row is drawn a cell at a time, so that each cell's points are found once.
struct Octave {
    lattice: Lattice,
    weight: f32,
    /// For each column, its place in its cell.
    within: Vec<f32>,
    /// Each cell, with its columns.
    runs: Vec<(i32, Range<usize>)>,
}

impl Octave {
    fn new(lattice: Lattice, weight: f32, canvas: Canvas) -> Self {
        let (cells, within): (Vec<i32>, Vec<f32>) =
            (0..canvas.width).map(|x| lattice.locate(canvas.uv(x, 0).x)).unzip();
        let (mut runs, mut first) = (Vec::new(), 0);
        for run in cells.chunk_by(|a, b| a == b) {
            runs.push((run[0], first..first + run.len()));
            first += run.len();
        }
        Self { lattice, weight, within, runs }
    }
}

#[inline(always)]
fn ease(within: f32) -> f32 {
    within * within * within * (within * (within * 6.0 - 15.0) + 10.0)
}

/// From -1 to 1, between the slopes at a cell's corners.
#[inline(always)]
fn perlin(slopes: &[Vec2; 4], within: Vec2) -> f32 {
    let slope = |x: usize, y: usize| slopes[2 * y + x].dot(within - Vec2::new(x as f32, y as f32));
    let row = |y: usize| slope(0, y) * (1.0 - ease(within.x)) + slope(1, y) * ease(within.x);
    (row(0) * (1.0 - ease(within.y)) + row(1) * ease(within.y)) * std::f32::consts::SQRT_2
}

/// The distances to the two nearest points, and the random value of the nearest.
#[inline(always)]
fn voronoi(points: &[(Vec2, f32); 9], within: Vec2) -> [f32; 3] {
    let [mut nearest, mut second, mut value] = [9.0f32, 9.0, 0.0];
    for &(point, random) in points {
        let distance = point.distance_squared(within);
        let is_nearer = distance < nearest;
        let loser = if is_nearer { nearest } else { distance };
        second = if loser < second { loser } else { second };
        value = if is_nearer { random } else { value };
        nearest = if is_nearer { distance } else { nearest };
    }
    [nearest.sqrt(), second.sqrt(), value]
}

#[inline(always)]
fn add_each(sums: &mut [f32], columns: &[f32], weight: f32, value: impl Fn(f32) -> f32) {
    for (sum, &x) in sums.iter_mut().zip(columns) {
        *sum += weight * value(x);
    }
}

#[multiversion::multiversion(targets("x86_64+avx2"))]
fn add_octave(row: &mut [f32], v: f32, octave: &Octave, kind: Kind, directions: &[Vec2; 256]) {
    let Octave { lattice, weight, .. } = octave;
    let (cell_y, y) = lattice.locate(v);
    for (cell_x, columns) in &octave.runs {
        let (sums, within) = (&mut row[columns.clone()], &octave.within[columns.clone()]);
        let hash = |offset: IVec2| lattice.hash(IVec2::new(*cell_x, cell_y) + offset);
        let slopes = || {
            std::array::from_fn(|corner| {
                directions[(hash(IVec2::new(corner as i32 % 2, corner as i32 / 2)) >> 24) as usize]
            })
        };
        let points = || {
            std::array::from_fn(|index| {
                let offset = IVec2::new(index as i32 % 3 - 1, index as i32 / 3 - 1);
                let bits = hash(offset);
                let way = directions[(bits >> 24) as usize] * (0.2 + 0.3 / 255.0 * (bits & 255) as f32);
                (offset.as_vec2() + 0.5 + way, (bits >> 8 & 0xFFFF) as f32 / 65_535.0)
            })
        };
        if let Kind::Perlin | Kind::Ridged = kind {
            let slopes = slopes();
            let height = |x| perlin(&slopes, Vec2::new(x, y));
            match kind {
                Kind::Perlin => add_each(sums, within, *weight, |x| 0.5 + 0.75 * height(x)),
                _ => add_each(sums, within, *weight, |x| (1.0 - height(x).abs()).powi(2)),
            }
        } else {
            let points = points();
            let found = |x| voronoi(&points, Vec2::new(x, y));
            match kind {
                Kind::VoronoiEdges => add_each(sums, within, *weight, |x| found(x)[1] - found(x)[0]),
                Kind::VoronoiCells => add_each(sums, within, *weight, |x| found(x)[2]),
                _ => add_each(sums, within, *weight, |x| found(x)[0]),
            }
        }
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
    let canvas = Canvas::square(cx)?;
    let mut octaves = Vec::new();
    let mut weight = 1.0;
    for octave in 0..cx.count("octaves")? as u32 {
        let scale = if tiling { scale.round().max(1.0) } else { scale } * (1 << octave) as f32;
        let seed = seed.wrapping_mul(0x9E37_79B9).wrapping_add(octave.wrapping_mul(0x632B_E5AB));
        octaves.push(Octave::new(Lattice { scale, period: tiling.then_some(scale as i32), seed }, weight, canvas));
        weight *= roughness;
    }
    let total: f32 = octaves.iter().map(|octave| octave.weight).sum();
    let draw = |y: usize, row: &mut [f32]| {
        for octave in &octaves {
            add_octave(row, canvas.uv(0, y).y, octave, kind, &directions);
        }
        row.iter_mut().for_each(|sum| *sum = (*sum / total).clamp(0.0, 1.0));
    };
    Ok(canvas.fill_rows(cx.progress(), draw)?.into())
}
