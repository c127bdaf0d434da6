//! Cuts triangles along level sets of a value, and measures the rings that come out.

use glam::{DVec3, Vec3};
use kiln_graph::value::mesh::SpineSample;

/// A spine is smoothed over about this many of its radii to each side.
const SMOOTHING: f32 = 1.2;

/// Evenly spaced cuts through a range of levels. The value is linear across each triangle.
#[derive(Clone, Debug)]
pub struct Contours {
    pub low: f32,
    pub high: f32,
    /// For each cut: its length, and over that length the sums of the position and of its square.
    sums: Vec<(f64, DVec3, f64)>,
}

#[derive(Clone, Copy, Debug)]
pub struct Ring {
    pub level: f32,
    pub centre: Vec3,
    /// Of a circle of the same length.
    pub radius: f32,
    /// How far it lies from its centre. Far more than the radius where a cut goes through several roots.
    pub spread: f32,
}

impl Contours {
    pub fn new(low: f32, high: f32, cuts: usize) -> Self {
        Self { low, high, sums: vec![Default::default(); if high > low { cuts } else { 0 }] }
    }

    fn level(&self, cut: usize) -> f32 {
        self.low + (self.high - self.low) * (cut as f32 + 0.5) / self.sums.len() as f32
    }

    pub fn add(&mut self, mut corners: [(f32, Vec3); 3]) {
        corners.sort_by(|a, b| a.0.total_cmp(&b.0));
        let [bottom, middle, top] = corners;
        let first = ((bottom.0 - self.low) / (self.high - self.low) * self.sums.len() as f32 - 0.5).max(0.0) as usize;
        for cut in first..self.sums.len() {
            let level = self.level(cut);
            if level > top.0 {
                break;
            }
            if level > bottom.0 {
                let between = |a: (f32, Vec3), b: (f32, Vec3)| a.1.lerp(b.1, (level - a.0) / (b.0 - a.0)).as_dvec3();
                let (a, b) = (
                    between(bottom, top),
                    if level <= middle.0 { between(bottom, middle) } else { between(middle, top) },
                );
                let (length, sum) = (a.distance(b), &mut self.sums[cut]);
                *sum = (
                    sum.0 + length,
                    sum.1 + (a + b) * length / 2.0,
                    sum.2 + (a.dot(a) + a.dot(b) + b.dot(b)) * length / 3.0,
                );
            }
        }
    }

    /// From low to high, without the cuts that met nothing.
    pub fn rings(&self) -> Vec<Ring> {
        let ring = |(cut, &(length, sum, squares)): (usize, &(f64, DVec3, f64))| {
            let (centre, radius) = (sum / length, (length / std::f64::consts::TAU) as f32);
            let spread = (squares / length - centre.dot(centre)).max(0.0).sqrt() as f32;
            (length > 0.0).then(|| Ring { level: self.level(cut), centre: centre.as_vec3(), radius, spread })
        };
        self.sums.iter().enumerate().filter_map(ring).collect()
    }
}

/// A spine from `base` through the rings between two levels, run on to the tip. With no rings it goes to `far_point`.
pub fn spine(base: Vec3, rings: &[Ring], [low, high]: [f32; 2], far_point: Vec3) -> Vec<SpineSample> {
    let inner = rings.iter().filter(|ring| ring.level > low && ring.level < high);
    let mut samples: Vec<SpineSample> = inner
        .map(|ring| SpineSample { at: ring.centre, radius: ring.radius, u: (ring.level - low) / (high - low) })
        .collect();
    // The first cuts of a fork are slanted and too long, and those of a capped end too short.
    let mut early: Vec<f32> =
        samples.iter().take((samples.len() / 4).clamp(1, 5)).map(|sample| sample.radius).collect();
    early.sort_by(f32::total_cmp);
    samples.insert(
        0,
        SpineSample {
            at: base,
            radius: early.get(early.len() / 2).copied().unwrap_or(base.distance(far_point) / 8.0),
            u: 0.0,
        },
    );
    let last = samples[samples.len() - 1];
    let tip = match samples.iter().rev().find(|sample| last.u - sample.u >= 0.08) {
        Some(before) => last.at + (last.at - before.at) * (1.0 - last.u) / (last.u - before.u),
        None => far_point,
    };
    samples.push(SpineSample { at: tip, u: 1.0, ..last });
    samples
}

/// A spine with no turn tighter than its own thickness. The cuts below a fork take in both of its sides, so their
/// centres stray toward the crotch and then leap back. Each sample is put on the line that best fits those around it.
pub fn smoothed(spine: &[SpineSample], length: f32) -> Vec<SpineSample> {
    let last = spine.len() - 1;
    let mut smooth = vec![spine[0]];
    for sample in &spine[1..last] {
        let width = SMOOTHING * sample.radius / length;
        let clear = 0.5 * width.min(0.2);
        if sample.u - smooth[smooth.len() - 1].u < clear || 1.0 - sample.u < clear {
            continue;
        }
        let first = spine.partition_point(|other| other.u < sample.u - 2.5 * width);
        let end = spine.partition_point(|other| other.u <= sample.u + 2.5 * width);
        // Sums of weight × offset to the powers 0, 1 and 2, and of weight × place × the first two of those.
        let mut moments = Vec3::ZERO;
        let mut places = [Vec3::ZERO; 2];
        for index in first..end {
            let offset = (spine[index].u - sample.u) / width;
            let stretch = spine[(index + 1).min(last)].u - spine[index.saturating_sub(1)].u;
            let weight = stretch * libm::expf(-0.5 * offset * offset);
            let place = spine[index].at - sample.at;
            moments += weight * Vec3::new(1.0, offset, offset * offset);
            places[0] += weight * place;
            places[1] += weight * offset * place;
        }
        let determinant = moments.x * moments.z - moments.y * moments.y;
        let has_line = determinant > 1e-3 * moments.x * moments.x;
        let shift = if has_line { (places[0] * moments.z - places[1] * moments.y) / determinant } else { Vec3::ZERO };
        smooth.push(SpineSample { at: sample.at + shift, ..*sample });
    }
    smooth.push(spine[last]);
    smooth
}
