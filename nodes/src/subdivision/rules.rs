//! Catmull-Clark's rules with semi-sharp creases, as OpenSubdiv 3.5 defines them. They know no mesh.

use glam::Vec3;
use kiln_graph::value::Mesh;

pub const INFINITE: f32 = Mesh::INFINITELY_SHARP;
/// With the smooth-triangle variant, the weight of a triangle's centre in its edges' points.
const TRIANGLE_WEIGHT: f32 = 0.47;

/// An edge, as the point at one end of it sees it.
#[derive(Clone, Copy, Default)]
pub struct Spoke {
    pub far_end: Vec3,
    pub sharpness: f32,
    /// Of its half at this end, after the step.
    pub next_sharpness: f32,
}

pub fn soften(sharpness: f32) -> f32 {
    if sharpness >= INFINITE { INFINITE } else { (sharpness - 1.0).max(0.0) }
}

/// The next sharpness of an edge's half at a point. Chaikin's variant blends in the point's other semi-sharp edges;
/// `around` is the sharpness of all of its edges, this one too.
pub fn soften_at(sharpness: f32, around: impl Iterator<Item = f32>, chaikin: bool) -> f32 {
    let is_semi_sharp = |sharpness: &f32| *sharpness > 0.0 && *sharpness < INFINITE;
    if !chaikin || !is_semi_sharp(&sharpness) {
        return soften(sharpness);
    }
    let (sum, count) = around.filter(is_semi_sharp).fold((0.0, 0.0), |(sum, count), other| (sum + other, count + 1.0));
    soften(if count > 1.0 { 0.75 * sharpness + 0.25 * (sum - sharpness) / (count - 1.0) } else { sharpness })
}

/// `centres` is the mean of the new points of the edge's faces, of which `triangles` count as smooth triangles.
pub fn edge_point(middle: Vec3, centres: Vec3, triangles: usize, sharpness: f32, stays_sharp: bool) -> Vec3 {
    let pull = 0.5 + triangles as f32 * (TRIANGLE_WEIGHT - 0.25);
    if stays_sharp { middle } else { middle + (centres - middle) * pull * (1.0 - sharpness) }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Rule {
    /// With at most one sharp edge.
    Smooth,
    Crease,
    Corner,
}

pub fn rule(point_sharpness: f32, edge_sharpness: impl Iterator<Item = f32>) -> Rule {
    match edge_sharpness.filter(|&sharpness| sharpness > 0.0).count() {
        _ if point_sharpness > 0.0 => Rule::Corner,
        0 | 1 => Rule::Smooth,
        2 => Rule::Crease,
        _ => Rule::Corner,
    }
}

/// `centres` is the sum of the new points of the faces around it.
#[inline(always)]
pub fn vertex_point(point: Vec3, sharpness: f32, spokes: &[Spoke], centres: Vec3) -> Vec3 {
    match sharpness <= 0.0 && spokes.iter().all(|spoke| spoke.sharpness <= 0.0) {
        true => smooth_point(point, spokes, centres),
        false => sharpened_point(point, sharpness, spokes, centres),
    }
}

#[inline(always)]
fn smooth_point(point: Vec3, spokes: &[Spoke], centres: Vec3) -> Vec3 {
    let valence = spokes.len() as f32;
    let pull = spokes.iter().map(|spoke| spoke.far_end - point).sum::<Vec3>() + (centres - point * valence);
    point + pull / (valence * valence)
}

fn sharpened_point(point: Vec3, sharpness: f32, spokes: &[Spoke], centres: Vec3) -> Vec3 {
    let by = |of_point: f32, of: fn(&Spoke) -> f32| {
        let rule = rule(of_point, spokes.iter().map(of));
        let moved = match rule {
            Rule::Smooth => smooth_point(point, spokes, centres),
            Rule::Crease => {
                point
                    + spokes.iter().filter(|spoke| of(spoke) > 0.0).map(|spoke| spoke.far_end - point).sum::<Vec3>()
                        / 8.0
            }
            Rule::Corner => point,
        };
        (rule, moved)
    };
    let (rule_now, now) = by(sharpness, |spoke| spoke.sharpness);
    let (rule_next, next) = by(soften(sharpness), |spoke| spoke.next_sharpness);
    if rule_now == rule_next {
        return now;
    }
    // Between two rules it blends by the mean sharpness of all that turns smooth in this step.
    let features =
        spokes.iter().map(|spoke| (spoke.sharpness, spoke.next_sharpness)).chain([(sharpness, soften(sharpness))]);
    let (sum, count) = features
        .filter(|&(now, next)| now > 0.0 && next <= 0.0)
        .fold((0.0, 0.0), |(sum, count), (now, _)| (sum + now, count + 1.0));
    next.lerp(now, f32::min(sum / count, 1.0))
}

/// Where a point of a quad mesh ends up after infinitely many steps, with what is sharp now staying sharp.
/// `diagonals` is the sum of the points opposite it in its faces.
pub fn limit_point(point: Vec3, sharpness: f32, spokes: &[Spoke], diagonals: Vec3) -> Vec3 {
    let valence = spokes.len() as f32;
    let pull = |only_sharp: bool| {
        let pulling = spokes.iter().filter(|spoke| !only_sharp || spoke.sharpness > 0.0);
        pulling.map(|spoke| spoke.far_end - point).sum::<Vec3>()
    };
    match rule(sharpness, spokes.iter().map(|spoke| spoke.sharpness)) {
        Rule::Smooth if spokes.len() > 2 => {
            point + (4.0 * pull(false) + (diagonals - point * valence)) / (valence * (valence + 5.0))
        }
        Rule::Crease => point + pull(true) / 6.0,
        _ => point,
    }
}

/// The limit normal of a fan of quads, not normalized. Each is given by its first edge, its diagonal and its second
/// edge from the point, counter-clockwise. A smooth fan goes all the way round.
pub fn limit_normal(rule: Rule, fan: &[[Vec3; 3]]) -> Vec3 {
    let count = fan.len() as f32;
    let wave = |step: f32, of: fn(f32) -> f32, edge_weight: f32| -> Vec3 {
        let term = |(k, [edge, diagonal, _]): (usize, &[Vec3; 3])| {
            let (here, next) = (of(step * k as f32), of(step * (k + 1) as f32));
            *edge * edge_weight * here + *diagonal * (here + next)
        };
        fan.iter().enumerate().map(term).sum()
    };
    let (half_turn, first, last) = (std::f32::consts::PI / count, fan[0][0], fan[fan.len() - 1][2]);
    match rule {
        Rule::Smooth if fan.len() > 2 => {
            let cos = libm::cosf(2.0 * half_turn);
            let weight = 1.0 + cos + libm::cosf(half_turn) * (2.0 * (9.0 + cos)).sqrt();
            wave(2.0 * half_turn, libm::cosf, weight).cross(wave(2.0 * half_turn, libm::sinf, weight))
        }
        Rule::Crease if fan.len() > 1 => {
            let (sin, cos) = libm::sincosf(half_turn);
            (first - last)
                .cross(wave(half_turn, libm::sinf, 4.0) - (first + last) * (cos + 1.0) / sin * (1.0 + 2.0 * cos))
        }
        _ => fan.iter().map(|[first, _, second]| first.cross(*second)).sum(),
    }
}
