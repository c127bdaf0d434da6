//! Whether two parts overlap or share a patch of surface, and else how far apart they are.
//!
//! Game meshes are open and concave, so the tests work on triangles: two that lie in one plane and cover each other,
//! two that pass through each other, or one that lies inside the other part.

use glam::Vec3;

use super::boxes::{Bounds, around, gap};
use super::bvh::Bvh;

type Triangle = [Vec3; 3];

/// Surfaces nearer than this share of the smaller part's size touch, and a patch must be wider than it.
const SLACK: f32 = 1e-3;
/// The cosine of about one degree.
const PARALLEL: f32 = 0.9998;
/// A larger part is measured from a sample of this many triangles.
const MAX_MEASURED: usize = 256;
const MAX_TRIED_INSIDE: usize = 4;

/// One part's surface.
pub struct Shell {
    pub bounds: Bounds,
    bvh: Bvh,
}

impl Shell {
    pub fn new(positions: &[Vec3], triangles: &[[u32; 3]]) -> Self {
        let bvh = Bvh::new(positions, triangles);
        Self { bounds: around(bvh.triangles().flatten()), bvh }
    }

    /// How near another surface must be to touch it. Far from the origin, floats are coarser than that.
    pub fn slack(&self) -> f32 {
        let [min, max] = self.bounds;
        SLACK * min.distance(max) + 3e-7 * min.abs().max(max.abs()).max_element()
    }

    /// Surfaces that face each other across `allowed_gap` metres share a patch too.
    pub fn touches(&self, other: &Self, allowed_gap: f32) -> bool {
        let slack = self.slack().min(other.slack());
        let reach = slack + allowed_gap;
        let common = [self.bounds[0].max(other.bounds[0]), self.bounds[1].min(other.bounds[1])];
        let extent = common[1] - common[0];
        if extent.min_element() < -reach || extent.cmpgt(Vec3::splat(slack)).bitmask().count_ones() < 2 {
            return false;
        }
        let grown = |[min, max]: Bounds| [min - reach, max + reach];
        let surfaces_meet = self.bvh.any_within(grown(other.bounds), &mut |ours| {
            let Some(normal) = normal_of(ours) else { return false };
            other.bvh.any_within(grown(around(ours)), &mut |theirs| triangles_meet(ours, normal, theirs, slack, reach))
        });
        surfaces_meet || self.reaches_into(other, slack) || other.reaches_into(self, slack)
    }

    fn reaches_into(&self, other: &Self, slack: f32) -> bool {
        let mut tried = 0;
        let mut is_inside = false;
        self.bvh.any_within(other.bounds, &mut |[a, b, c]| {
            let middle = (a + b + c) / 3.0;
            if gap([middle; 2], other.bounds) == 0.0 {
                tried += 1;
                is_inside = other.holds(middle, slack);
            }
            is_inside || tried == MAX_TRIED_INSIDE
        });
        is_inside
    }

    /// Of six rays, one may leave through an opening. They are askew, so that they meet no box's edges.
    fn holds(&self, point: Vec3, slack: f32) -> bool {
        const RAYS: [Vec3; 3] = [Vec3::new(1.0, 0.07, 0.03), Vec3::new(0.05, 1.0, 0.02), Vec3::new(0.04, 0.06, 1.0)];
        let escapes =
            RAYS.into_iter().flat_map(|ray| [ray, -ray]).filter(|&ray| !self.bvh.meets_back_first(point, ray));
        escapes.take(2).count() < 2 && self.bvh.nearest(point, slack, |_| true).is_none()
    }

    /// From the corners and middles of each one's triangles to the other's surface; `None` past `reach`.
    pub fn distance(&self, other: &Self, reach: f32) -> Option<f32> {
        let least_possible = gap(self.bounds, other.bounds) * (1.0 + 1e-4);
        let mut nearest = None;
        for (from, to) in [(self, other), (other, self)] {
            for [a, b, c] in from.bvh.triangles().step_by(from.bvh.triangles().len() / MAX_MEASURED + 1) {
                for point in [a, b, c, (a + b + c) / 3.0] {
                    let Some(contact) = to.bvh.nearest(point, nearest.unwrap_or(reach), |_| true) else { continue };
                    nearest = Some(contact.distance);
                    if contact.distance <= least_possible {
                        return nearest;
                    }
                }
            }
        }
        nearest
    }
}

fn normal_of([a, b, c]: Triangle) -> Option<Vec3> {
    (b - a).cross(c - a).try_normalize()
}

fn triangles_meet(ours: Triangle, normal: Vec3, other: Triangle, slack: f32, reach: f32) -> bool {
    let heights = Vec3::from(other.map(|corner| (corner - ours[0]).dot(normal)));
    if heights.min_element() > reach || heights.max_element() < -reach {
        return false;
    }
    let Some(other_normal) = normal_of(other) else { return false };
    if normal.dot(other_normal).abs() > PARALLEL {
        return common_width(ours, normal, other, reach) > slack;
    }
    let our_heights = Vec3::from(ours.map(|corner| (corner - other[0]).dot(other_normal)));
    let straddles = |heights: Vec3| heights.min_element() < -slack && heights.max_element() > slack;
    if !straddles(heights) || !straddles(our_heights) {
        return false;
    }
    let line = normal.cross(other_normal).normalize();
    let along = |triangle: Triangle| Vec3::from(triangle.map(|corner| (corner - ours[0]).dot(line)));
    let [our_start, our_end] = crossing(along(ours), our_heights);
    let [other_start, other_end] = crossing(along(other), heights);
    our_end.min(other_end) - our_start.max(other_start) > slack
}

/// Where along a line a triangle meets the plane that its corners have these heights above.
fn crossing(along: Vec3, heights: Vec3) -> [f32; 2] {
    let mut span = [f32::INFINITY, f32::NEG_INFINITY];
    for (from, to) in [(0, 1), (1, 2), (2, 0)] {
        if (heights[from] < 0.0) != (heights[to] < 0.0) {
            let at = along[from] + (along[to] - along[from]) * heights[from] / (heights[from] - heights[to]);
            span = [span[0].min(at), span[1].max(at)];
        }
    }
    span
}

/// About how wide the piece of `other` is that lies over `own` and within `reach` of it.
fn common_width(ours: Triangle, normal: Vec3, other: Triangle, reach: f32) -> f32 {
    let [a, b, c] = ours.map(|corner| corner - ours[0]);
    let mut common = Polygon::from(other.map(|corner| corner - ours[0]));
    for (from, to) in [(a, b), (b, c), (c, a)] {
        common = common.behind(from, (to - from).cross(normal));
    }
    for side in [normal, -normal] {
        common = common.behind(side * reach, side);
    }
    let corners = common.corners();
    let mut double_area = Vec3::ZERO;
    let mut outline = 0.0;
    for (index, &from) in corners.iter().enumerate() {
        let to = corners[(index + 1) % corners.len()];
        double_area += (from - corners[0]).cross(to - corners[0]);
        outline += from.distance(to);
    }
    if outline > 0.0 { double_area.length() / outline } else { 0.0 }
}

/// What up to five planes leave of a triangle.
#[derive(Default)]
pub(super) struct Polygon {
    corners: [Vec3; 8],
    count: usize,
}

impl From<Triangle> for Polygon {
    fn from(triangle: Triangle) -> Self {
        let mut polygon = Self::default();
        for corner in triangle {
            polygon.push(corner);
        }
        polygon
    }
}

impl Polygon {
    pub fn corners(&self) -> &[Vec3] {
        &self.corners[..self.count]
    }

    /// Rounding can make a sliver cross a plane more often than a convex shape does. It then loses those corners.
    fn push(&mut self, corner: Vec3) {
        if let Some(free) = self.corners.get_mut(self.count) {
            *free = corner;
            self.count += 1;
        }
    }

    pub fn behind(&self, origin: Vec3, normal: Vec3) -> Self {
        let mut kept = Self::default();
        for (index, &from) in self.corners().iter().enumerate() {
            let to = self.corners[if index + 1 == self.count { 0 } else { index + 1 }];
            let [start, end] = [from, to].map(|corner| (corner - origin).dot(normal));
            if start <= 0.0 {
                kept.push(from);
            }
            if start < 0.0 && end > 0.0 || start > 0.0 && end < 0.0 {
                kept.push(from.lerp(to, start / (start - end)));
            }
        }
        kept
    }
}
