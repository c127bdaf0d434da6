//! Plane geometry on the borders of charts: hulls, frames around them, and crossings.

use glam::{Affine2, Mat2, Vec2};
use kiln_graph::Result;
use kiln_graph::eval::Progress;

use super::chart::Chart;
use super::surface::THINNEST;

/// How many sides of a hull are tried as the base of its frame.
const MAX_BASES: usize = 64;

/// The convex hull, counter-clockwise, by Andrew's monotone chain.
pub fn hull(points: impl Iterator<Item = Vec2>) -> Vec<Vec2> {
    let mut points = Vec::from_iter(points);
    points.sort_unstable_by(|a, b| a.x.total_cmp(&b.x).then(a.y.total_cmp(&b.y)));
    let mut hull: Vec<Vec2> = Vec::new();
    for _ in 0..2 {
        let start = hull.len();
        for &point in &points {
            while let [.., a, b] = hull[start..]
                && (b - a).perp_dot(point - a) <= 0.0
            {
                hull.pop();
            }
            hull.push(point);
        }
        hull.pop();
        points.reverse();
    }
    hull
}

pub fn sides(polygon: &[Vec2]) -> impl Iterator<Item = [Vec2; 2]> {
    (0..polygon.len()).map(|index| [polygon[index], polygon[(index + 1) % polygon.len()]])
}

pub fn bounds(points: impl IntoIterator<Item = Vec2>) -> [Vec2; 2] {
    points.into_iter().fold([Vec2::INFINITY, Vec2::NEG_INFINITY], |[min, max], at| [min.min(at), max.max(at)])
}

/// A rectangle around a chart, with its longer side along X.
#[derive(Clone, Copy)]
pub struct Frame {
    /// Into the rectangle, whose corner is the origin.
    pub transform: Affine2,
    pub size: Vec2,
}

impl Frame {
    /// The one that takes the least room, if each side is longer by `margin`.
    pub fn around(hull: &[Vec2], margin: f32) -> Self {
        let along = |base: Vec2| {
            let turn = Mat2::from_cols(base, base.perp()).transpose();
            let [min, max] = bounds(hull.iter().map(|&at| turn * at));
            Self { transform: Affine2::from_mat2_translation(turn, -min), size: max - min }
        };
        let room = |base: Vec2| (along(base).size + margin).element_product();
        let bases =
            sides(hull).step_by(hull.len() / MAX_BASES + 1).filter_map(|[from, to]| (to - from).try_normalize());
        let best = bases.map(|base| (room(base), base)).min_by(|a, b| a.0.total_cmp(&b.0));
        let base = best.map_or(Vec2::X, |(_, base)| base);
        let frame = along(base);
        if frame.size.x < frame.size.y { along(base.perp()) } else { frame }
    }

    pub fn of(chart: &Chart, margin: f32) -> Self {
        Self::around(&hull(chart.border_points()), margin)
    }
}

/// Whether two sides of borders show an overlap: they cross, or run the same way along each other.
pub fn clash([a, b]: [Vec2; 2], [c, d]: [Vec2; 2]) -> bool {
    let way = (b - a).normalize_or_zero();
    let other_way = (d - c).normalize_or_zero();
    let slack = THINNEST + 1e-5 * a.distance(b).min(c.distance(d));
    let straddles = |[first, second]: [f32; 2]| first.min(second) < -slack && first.max(second) > slack;
    let heights = [c, d].map(|end| way.perp_dot(end - a));
    if heights.iter().all(|height| height.abs() <= slack) {
        // Sides that meet may lie along each other in a sliver, but then run opposite ways.
        return way.dot(d - a).min(a.distance(b)) - way.dot(c - a).max(0.0) > 4.0 * slack;
    }
    straddles(heights) && straddles([a, b].map(|end| other_way.perp_dot(end - c)))
}

/// A chart with no folds overlaps itself only where its border does.
pub fn overlaps_itself(chart: &Chart, progress: &Progress) -> Result<bool> {
    if chart.triangles.len() == 1 {
        return Ok(false);
    }
    let mut sides = Vec::from_iter(chart.border.iter().map(|side| chart.ends(side)).map(|ends| (bounds(ends), ends)));
    let [min, max] = bounds(chart.border_points());
    let axis = (max - min).max_position();
    sides.sort_by(|a, b| a.0[0][axis].total_cmp(&b.0[0][axis]));
    for (index, &([low, high], ends)) in sides.iter().enumerate() {
        if index % 256 == 255 {
            progress.check()?;
        }
        let abreast = sides[index + 1..].iter().take_while(|(other, _)| other[0][axis] <= high[axis] + THINNEST);
        let mut near = abreast.filter(|(other, _)| boxes_meet([low, high], *other, THINNEST));
        if near.any(|&(_, other)| clash(ends, other)) {
            return Ok(true);
        }
    }
    Ok(false)
}

pub fn boxes_meet([low, high]: [Vec2; 2], [min, max]: [Vec2; 2], reach: f32) -> bool {
    (low - reach).cmple(max).all() && (high + reach).cmpge(min).all()
}
