//! Takes the strain out of a flat chart, and judges what is left.
//!
//! This is the as-rigid-as-possible method of Liu and others: turn each triangle's true shape to suit the chart, then
//! move the vertices to suit those shapes, by conjugate gradients.

use glam::Vec2;
use kiln_graph::Result;
use kiln_graph::eval::Progress;

use super::chart::Chart;
use super::surface::THINNEST;

const ROUNDS: usize = 4;
const MAX_STEPS: usize = 150;
/// A round ends when its squared residual has fallen to this share.
const SOLVED: f64 = 1e-5;
/// Cotangent weights are held in this range, so that slivers and obtuse angles keep the system well behaved.
const STIFFNESS: [f32; 2] = [0.02, 30.0];
/// For a stretch or a squeeze by some factor, the share of a chart's area that may have more.
const ALLOWED_STRAIN: [(f32, f32); 2] = [(1.3, 0.05), (2.0, 0.002)];
/// The share of a chart's area that rounding may turn over.
const ALLOWED_FOLD: f32 = 1e-6;
/// The least share of its area that a triangle keeps.
const EDGE_ON: f32 = 0.02;

/// A side of a triangle.
#[derive(Clone, Copy)]
struct Spring {
    ends: [u32; 2],
    stiffness: f32,
}

impl Spring {
    fn span(&self, values: &[Vec2]) -> Vec2 {
        values[self.ends[1] as usize] - values[self.ends[0] as usize]
    }

    fn push(&self, forces: &mut [Vec2], by: Vec2) {
        forces[self.ends[0] as usize] -= by * self.stiffness;
        forces[self.ends[1] as usize] += by * self.stiffness;
    }
}

/// Moves all vertices but the `pinned` ones.
pub fn relax(chart: &mut Chart, pinned: &[u32], progress: &Progress) -> Result<()> {
    let mut springs = Vec::with_capacity(3 * chart.triangles.len());
    let mut true_spans = Vec::with_capacity(3 * chart.triangles.len());
    let mut give = vec![0.0; chart.uvs.len()];
    for triangle in &chart.triangles {
        let [b, c] = chart.true_shape(triangle);
        let spans = [b, c - b, -c];
        for side in 0..3 {
            let cotangent = -spans[(side + 1) % 3].dot(spans[(side + 2) % 3]) / (b.x * c.y).max(f32::MIN_POSITIVE);
            let stiffness = cotangent.clamp(STIFFNESS[0], STIFFNESS[1]);
            let ends = [triangle[side], triangle[(side + 1) % 3]];
            springs.push(Spring { ends, stiffness });
            for vertex in ends {
                give[vertex as usize] += stiffness;
            }
        }
        true_spans.extend(spans);
    }
    for own in give.iter_mut().filter(|own| **own > 0.0) {
        *own = own.recip();
    }
    for &vertex in pinned {
        give[vertex as usize] = 0.0;
    }

    for _ in 0..ROUNDS {
        let mut forces = vec![Vec2::ZERO; give.len()];
        for (springs, spans) in springs.chunks(3).zip(true_spans.chunks(3)) {
            let sides = || springs.iter().zip(spans).map(|(spring, &wanted)| (spring, wanted, spring.span(&chart.uvs)));
            let turns = sides().map(|(spring, wanted, now)| turn_between(wanted, now) * spring.stiffness);
            let turn = turns.sum::<Vec2>().normalize_or(Vec2::X);
            for (spring, wanted, now) in sides() {
                spring.push(&mut forces, turn.rotate(wanted) - now);
            }
        }
        settle(&mut chart.uvs, forces, &springs, &give, progress)?;
    }
    Ok(())
}

/// The turn from one vector to another as a complex number, times both of their lengths.
pub fn turn_between(from: Vec2, to: Vec2) -> Vec2 {
    Vec2::new(from.dot(to), from.perp_dot(to))
}

/// Moves `uvs` until the springs take up the `forces`. `give` is the inverse of each vertex's stiffness.
fn settle(
    uvs: &mut [Vec2],
    mut forces: Vec<Vec2>,
    springs: &[Spring],
    give: &[f32],
    progress: &Progress,
) -> Result<()> {
    let residual_of = |forces: &[Vec2]| -> f64 {
        forces.iter().zip(give).map(|(force, give)| f64::from(force.length_squared() * give)).sum()
    };
    let mut way = Vec::from_iter(forces.iter().zip(give).map(|(force, give)| force * give));
    let mut response = vec![Vec2::ZERO; uvs.len()];
    let mut residual = residual_of(&forces);
    // Below the second term, the forces are rounding.
    let enough = SOLVED * residual + f64::from(THINNEST * THINNEST) * 1e-2 * uvs.len() as f64;
    for _ in 0..(4 + 2 * uvs.len().isqrt()).min(MAX_STEPS) {
        progress.check()?;
        if residual <= enough {
            break;
        }
        response.fill(Vec2::ZERO);
        for spring in springs {
            spring.push(&mut response, spring.span(&way));
        }
        let curvature: f64 = way.iter().zip(&response).map(|(way, response)| f64::from(way.dot(*response))).sum();
        if curvature <= 0.0 {
            break;
        }
        let step = (residual / curvature) as f32;
        for ((uv, force), (way, response)) in uvs.iter_mut().zip(&mut forces).zip(way.iter().zip(&response)) {
            *uv += way * step;
            *force -= response * step;
        }
        let left = residual_of(&forces);
        let kept = (left / residual) as f32;
        for (way, (force, give)) in way.iter_mut().zip(forces.iter().zip(give)) {
            *way = force * give + *way * kept;
        }
        residual = left;
    }
    Ok(())
}

/// Whether triangles are turned over, or seen edge-on.
pub fn is_folded(chart: &Chart) -> bool {
    let lost = |triangle: &[u32; 3]| {
        let [b, c] = chart.true_shape(triangle);
        (EDGE_ON * b.x * c.y - chart.signed_area(triangle)).max(0.0) / 2.0
    };
    chart.triangles.iter().map(lost).sum::<f32>() > ALLOWED_FOLD * chart.area
        || !chart.uvs.iter().all(|uv| uv.is_finite())
}

/// Whether too much of it is stretched or squeezed.
pub fn is_strained(chart: &Chart) -> bool {
    let mut strained = ALLOWED_STRAIN.map(|_| 0.0);
    for triangle in &chart.triangles {
        let [b, c] = chart.true_shape(triangle);
        if b.x.min(c.y) < THINNEST {
            continue;
        }
        // The singular values of the map from the true shape, from its parts that keep and mirror angles.
        let [first, second, third] = triangle.map(|vertex| chart.uvs[vertex as usize]);
        let along = (second - first) / b.x;
        let up = (third - first - along * c.x) / c.y;
        let kept = (along - up.perp()).length() / 2.0;
        let mirrored = (along + up.perp()).length() / 2.0;
        for (area, (factor, _)) in strained.iter_mut().zip(ALLOWED_STRAIN) {
            if kept + mirrored > factor || (kept - mirrored) * factor < 1.0 {
                *area += b.x * c.y / 2.0;
            }
        }
    }
    strained.into_iter().zip(ALLOWED_STRAIN).any(|(area, (_, share))| area > share * chart.area)
}
