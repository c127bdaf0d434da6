//! The shapes that parts collide with: a few convex hulls each, of few points and never flat.
//!
//! A hull spans the points that lie furthest in a fixed set of directions. A part that leaves much of its hull empty,
//! such as an arch, is cut in two, and each half is taken anew.

use glam::{Mat3, Quat, Vec3};
use kiln_graph::Result;
use kiln_graph::eval::Progress;
use kiln_graph::value::Mesh;
use kiln_graph::value::mesh::{Domain, names};
use rapier3d::math::Vector;
use rapier3d::parry::transformation::try_convex_hull;
use rayon::prelude::*;

use super::boxes::around;
use super::parts::Parts;
use super::touching::Polygon;

type Triangle = [Vec3; 3];

/// A hull is at least this share of its length thick, and this many metres.
const THINNEST_SHARE: f32 = 0.03;
const THINNEST: f32 = 1e-3;
/// It is thickened to no more than this share of the usual part's length, which is enough to stop one in a step.
const MAX_THICKENED: f32 = 0.5;
/// A plate is a floor if it is this many usual parts long, and its normal has this share along Y.
const LONG: f32 = 4.0;
const LEVEL: f32 = 0.7;
/// A part is cut where its surface lies deeper in its hull than this share of the whole part's length.
const HOLLOW_SHARE: f32 = 0.1;
const MAX_CUTS: u32 = 3;
/// A hull that fills this much of its box is that box.
const BOX_SHARE: f32 = 0.985;

#[derive(Clone, Debug)]
pub struct Hull {
    /// The box around it, in the mesh's space.
    pub centre: Vec3,
    pub rotation: Quat,
    pub half_size: Vec3,
    pub is_box: bool,
    /// In the box's space.
    pub points: Vec<Vec3>,
    pub triangles: Vec<[u32; 3]>,
}

/// The median of the longest sides of some parts' boxes.
pub fn usual_length(bounds: impl IntoIterator<Item = [Vec3; 2]>) -> f32 {
    let mut lengths = Vec::from_iter(bounds.into_iter().map(|[min, max]| (max - min).max_element()));
    lengths.retain(|length| *length > 0.0);
    lengths.sort_by(f32::total_cmp);
    lengths.get(lengths.len().saturating_sub(1) / 2).copied().unwrap_or(f32::INFINITY)
}

/// For each part, its hulls. Leaves stop nothing, so they count only in a part that has no wood. `usual_length` is that
/// of the parts that will strike them.
pub fn of_parts(mesh: &Mesh, parts: &Parts, usual_length: f32, progress: &Progress) -> Result<Vec<Vec<Hull>>> {
    let leaf = mesh.attribute(names::LEAF).filter(|leaf| leaf.domain == Domain::Point);
    let is_wood =
        |triangle: &[u32; 3]| triangle.iter().all(|&point| leaf.is_none_or(|leaf| leaf.get(point as usize).x <= 0.0));
    let hulls_of = |mut triangles: Vec<[u32; 3]>| {
        progress.check()?;
        if triangles.iter().any(is_wood) {
            triangles.retain(is_wood);
        }
        let corners = triangles.iter().map(|triangle| triangle.map(|point| mesh.positions[point as usize]));
        let mut hulls = Vec::new();
        cover(&Vec::from_iter(corners), usual_length, None, MAX_CUTS, &mut hulls);
        Ok(hulls)
    };
    parts.triangles(mesh).into_par_iter().map(hulls_of).collect()
}

fn cover(triangles: &[Triangle], usual_length: f32, whole_length: Option<f32>, cuts_left: u32, hulls: &mut Vec<Hull>) {
    if triangles.is_empty() {
        return;
    }
    let hull = Hull::new(triangles, usual_length);
    let length = whole_length.unwrap_or(2.0 * hull.half_size.max_element());
    if cuts_left == 0 || hull.hollowness(triangles) <= HOLLOW_SHARE * length {
        return hulls.push(hull);
    }
    let axis = hull.rotation * Vec3::AXES[hull.half_size.max_position()];
    for side in [axis, -axis] {
        let mut half = Vec::new();
        for &triangle in triangles {
            let kept = Polygon::from(triangle).behind(hull.centre, side);
            let corners = kept.corners();
            half.extend((2..corners.len()).map(|last| [corners[0], corners[last - 1], corners[last]]));
        }
        cover(&half, usual_length, Some(length), cuts_left - 1, hulls);
    }
}

fn double_area([a, b, c]: &Triangle) -> Vec3 {
    (b - a).cross(c - a)
}

/// Of the mesh's own axes and those along the sides of the largest triangle, the ones that give the smallest box.
fn best_axes(triangles: &[Triangle]) -> Quat {
    let largest = triangles.iter().max_by(|a, b| double_area(a).length().total_cmp(&double_area(b).length()));
    let mut candidates = vec![Quat::IDENTITY];
    if let Some(triangle @ [a, b, c]) = largest
        && let Some(normal) = double_area(triangle).try_normalize()
    {
        for side in [b - a, c - b, a - c] {
            if let Some(along) = side.reject_from_normalized(normal).try_normalize() {
                candidates.push(Quat::from_mat3(&Mat3::from_cols(along, normal.cross(along), normal)).normalize());
            }
        }
    }
    let mut best = (f32::INFINITY, Quat::IDENTITY);
    for axes in candidates {
        let into = Mat3::from_quat(axes.inverse());
        let [min, max] = around(triangles.as_flattened().iter().map(|&point| into * (point - triangles[0][0])));
        let volume = (max - min + 0.01 * min.distance(max)).element_product();
        if volume < 0.999 * best.0 {
            best = (volume, axes);
        }
    }
    best.1
}

/// Directions toward a cube's faces, edges and corners, and toward some places between those.
fn directions() -> impl Iterator<Item = Vec3> {
    let steps = || [-2.0, -1.0, 0.0, 1.0, 2.0].into_iter();
    let all = steps().flat_map(move |x| steps().flat_map(move |y| steps().map(move |z| Vec3::new(x, y, z))));
    all.filter(|way| way.abs().max_element() == 2.0 && [2.0, 3.0, 4.0, 6.0].contains(&way.abs().element_sum()))
}

impl Hull {
    fn new(triangles: &[Triangle], usual_length: f32) -> Self {
        let rotation = best_axes(triangles);
        let into = Mat3::from_quat(rotation.inverse());
        let origin = triangles[0][0];
        let mut points = Vec::from_iter(triangles.as_flattened().iter().map(|&point| into * (point - origin)));
        let [min, max] = around(points.iter().copied());
        let true_half = (max - min) / 2.0;
        let length = 2.0 * true_half.max_element();
        let thinnest = (THINNEST_SHARE * length).min(MAX_THICKENED * usual_length).max(THINNEST);
        let half_size = true_half.max(Vec3::splat(thinnest / 2.0));
        let mut centre = origin + rotation * min.midpoint(max);
        let padding = half_size - true_half;
        let is_plate = padding.cmpgt(Vec3::ZERO).bitmask().count_ones() == 1;
        let lift = rotation * padding;
        if is_plate && length > LONG * usual_length && lift.y.abs() > LEVEL * lift.length() {
            // A floor is thickened downward, so that what stands on it is not inside it.
            centre -= lift * lift.y.signum();
        }

        // In a cube from -1 to 1, a sliver's hull is as easy to find as any other.
        for point in &mut points {
            *point = (*point - min.midpoint(max)) / half_size;
        }
        let found = unit_hull(&points, Vec3::ONE - true_half / half_size);
        let found = found.filter(|(points, triangles)| (0.2..8.0 * BOX_SHARE).contains(&volume(points, triangles)));
        let is_box = found.is_none();
        let (points, triangles) = found.unwrap_or_else(unit_cube);
        let points = points.into_iter().map(|point| point * half_size).collect();
        Self { centre, rotation, half_size, is_box, points, triangles }
    }

    /// Its points, in the mesh's space.
    pub fn corners(&self) -> impl Iterator<Item = Vec3> {
        self.points.iter().map(|&point| self.centre + self.rotation * point)
    }

    pub fn volume(&self) -> f32 {
        volume(&self.points, &self.triangles)
    }

    /// How deep the surface lies inside it at most.
    fn hollowness(&self, surface: &[Triangle]) -> f32 {
        let faces = self.triangles.iter().map(|triangle| triangle.map(|point| self.points[point as usize]));
        let planes = Vec::from_iter(faces.filter_map(|[a, b, c]| Some((a, (b - a).cross(c - a).try_normalize()?))));
        let mut deepest = 0.0f32;
        for [a, b, c] in surface.iter().step_by(surface.len() / 512 + 1) {
            let middle = self.rotation.inverse() * ((a + b + c) / 3.0 - self.centre);
            let depths = planes.iter().map(|(corner, normal)| (corner - middle).dot(*normal));
            deepest = deepest.max(depths.reduce(f32::min).unwrap_or(0.0));
        }
        deepest
    }
}

fn volume(points: &[Vec3], triangles: &[[u32; 3]]) -> f32 {
    let corners = triangles.iter().map(|triangle| triangle.map(|point| points[point as usize]));
    corners.map(|[a, b, c]| a.dot(b.cross(c))).sum::<f32>() / 6.0
}

/// The hull of the furthest points, each pushed outward by `padding`.
fn unit_hull(points: &[Vec3], padding: Vec3) -> Option<(Vec<Vec3>, Vec<[u32; 3]>)> {
    let mut furthest: Vec<Vec3> = Vec::new();
    for way in directions() {
        // A little askew, so that a corner wins over the middle of a face.
        let way = way + Vec3::new(0.013, 0.007, 0.003);
        let point = points.iter().max_by(|a, b| a.dot(way).total_cmp(&b.dot(way)))? + padding * way.signum();
        if furthest.iter().all(|known| known.distance(point) > 0.02) {
            furthest.push(point);
        }
    }
    if furthest.len() < 4 {
        return None;
    }
    let furthest = Vec::from_iter(furthest.iter().map(|point| Vector::from(point.to_array())));
    let (points, triangles) = try_convex_hull(&furthest).ok()?;
    Some((points.iter().map(|point| Vec3::from(point.to_array())).collect(), triangles))
}

fn unit_cube() -> (Vec<Vec3>, Vec<[u32; 3]>) {
    const SIDES: [[u32; 4]; 6] = [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]];
    let corner = |index: u32| Vec3::from([1, 2, 4].map(|bit| if index & bit == 0 { -1.0 } else { 1.0 }));
    ((0..8).map(corner).collect(), SIDES.iter().flat_map(|&[a, b, c, d]| [[a, b, c], [a, c, d]]).collect())
}
