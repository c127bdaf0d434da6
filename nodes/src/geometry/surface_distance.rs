//! The distance from many points to a surface.
//!
//! From deep inside a curved surface, most of it is nearly as close as its nearest point, and boxes rule none of it out.
//! So each node of this tree is also bounded by a disc that lies along its triangles, and is as thin as they allow.

use glam::{Vec3, Vec3A};
use kiln_graph::Result;
use kiln_graph::eval::Progress;
use rayon::prelude::*;

use super::bvh::nearest_on_triangle;

const LEAF_SIZE: usize = 4;
const WORTH_SHARING: usize = 4096;
/// The points that one thread takes at a time.
const RUN: usize = 256;

type Triangle = [Vec3; 3];

#[derive(Clone, Copy, Default)]
struct Bounds {
    min: Vec3A,
    max: Vec3A,
    centre: Vec3A,
    axis: Vec3A,
    radius: f32,
    half_thickness: f32,
}

impl Bounds {
    fn around(triangles: &[Triangle]) -> Self {
        let points = || triangles.as_flattened().iter().map(|&point| Vec3A::from(point));
        let min = points().fold(Vec3A::INFINITY, Vec3A::min);
        let max = points().fold(Vec3A::NEG_INFINITY, Vec3A::max);
        let mut facing = Vec3::ZERO;
        for &[a, b, c] in triangles {
            let normal = (b - a).cross(c - a);
            facing += if normal.dot(facing) < 0.0 { -normal } else { normal };
        }
        let axis = Vec3A::from(facing.normalize_or(Vec3::Y));
        let middle = min.midpoint(max);
        let mut low = f32::INFINITY;
        let mut high = f32::NEG_INFINITY;
        let mut widest = 0.0f32;
        for offset in points().map(|point| point - middle) {
            let height = offset.dot(axis);
            low = low.min(height);
            high = high.max(height);
            widest = widest.max((offset - axis * height).length_squared());
        }
        let centre = middle + axis * low.midpoint(high);
        Self { min, max, centre, axis, radius: widest.sqrt(), half_thickness: (high - low) / 2.0 }
    }

    /// No triangle inside has a smaller squared distance.
    #[inline]
    fn least_square(&self, point: Vec3A) -> f32 {
        let offset = point - self.centre;
        let height = offset.dot(self.axis);
        let above = (height.abs() - self.half_thickness).max(0.0);
        let beside = ((offset - self.axis * height).length() - self.radius).max(0.0);
        (above * above + beside * beside).max(point.distance_squared(point.max(self.min).min(self.max)))
    }
}

/// For each point, the distance to the nearest triangle. There must be one.
pub fn distances(points: &[Vec3], mut triangles: Vec<Triangle>, progress: &Progress) -> Result<Vec<f32>> {
    let mut nodes = vec![Bounds::default(); 2 * triangles.len().div_ceil(LEAF_SIZE).next_power_of_two() - 1];
    build(&mut triangles, &mut nodes, progress)?;
    let mut distances = vec![0.0; points.len()];
    distances.par_chunks_mut(RUN).zip(points.par_chunks(RUN)).try_for_each(|(distances, points)| -> Result<()> {
        // Neighbours in a list of points are mostly neighbours in space, so the last answer is a good first guess.
        let mut triangle = triangles[0];
        for (distance, &point) in distances.iter_mut().zip(points) {
            progress.check()?;
            let mut nearest = Nearest { point, triangle, square: square_between(point, triangle) };
            nearest.search(&triangles, &nodes);
            triangle = nearest.triangle;
            *distance = nearest.square.sqrt();
        }
        Ok(())
    })?;
    Ok(distances)
}

/// Each node halves its triangles. It is followed by the nodes of its first half, and then by those of its second.
fn build(triangles: &mut [Triangle], nodes: &mut [Bounds], progress: &Progress) -> Result<()> {
    nodes[0] = Bounds::around(triangles);
    if triangles.len() <= LEAF_SIZE {
        return Ok(());
    }
    let axis = (nodes[0].max - nodes[0].min).max_position();
    let along = |[a, b, c]: &Triangle| a[axis] + b[axis] + c[axis];
    let half = triangles.len() / 2;
    triangles.select_nth_unstable_by(half, |a, b| along(a).total_cmp(&along(b)));
    let (first, second) = triangles.split_at_mut(half);
    let nodes_of_half = nodes.len() / 2;
    let (first_nodes, second_nodes) = nodes[1..].split_at_mut(nodes_of_half);
    if half < WORTH_SHARING {
        build(first, first_nodes, progress)?;
        return build(second, second_nodes, progress);
    }
    progress.check()?;
    let built = rayon::join(|| build(first, first_nodes, progress), || build(second, second_nodes, progress));
    built.0.and(built.1)
}

/// The nearest triangle to a point so far, and its squared distance.
struct Nearest {
    point: Vec3,
    triangle: Triangle,
    square: f32,
}

impl Nearest {
    fn search(&mut self, triangles: &[Triangle], nodes: &[Bounds]) {
        if triangles.len() <= LEAF_SIZE {
            for &triangle in triangles {
                let square = square_between(self.point, triangle);
                if square < self.square {
                    self.triangle = triangle;
                    self.square = square;
                }
            }
            return;
        }
        let (first, second) = triangles.split_at(triangles.len() / 2);
        let (first_nodes, second_nodes) = nodes[1..].split_at(nodes.len() / 2);
        let first = (first_nodes[0].least_square(self.point.into()), first, first_nodes);
        let second = (second_nodes[0].least_square(self.point.into()), second, second_nodes);
        for (least, triangles, nodes) in if first.0 <= second.0 { [first, second] } else { [second, first] } {
            if least < self.square {
                self.search(triangles, nodes);
            }
        }
    }
}

fn square_between(point: Vec3, [a, b, c]: Triangle) -> f32 {
    let weights = nearest_on_triangle(point, a, b, c);
    point.distance_squared(a * weights.x + b * weights.y + c * weights.z)
}
