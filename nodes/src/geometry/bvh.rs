//! A bounding volume hierarchy over triangles, for rays and nearest points.

use std::cell::Cell;

use glam::Vec3;
use rayon::prelude::*;

use super::boxes::{Bounds, Node, around, gap, node_boxes, sort_into_leaves};
use super::median_tree::SHARED_FROM;

pub struct Bvh {
    /// Each triangle's corners and its first index, in the order of the leaves.
    triangles: Vec<([Vec3; 3], u32)>,
    bounds: Vec<Bounds>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Contact {
    pub triangle: usize,
    pub point: Vec3,
    /// The share of each of the triangle's corners in the point.
    pub weights: Vec3,
    pub distance: f32,
}

impl Contact {
    #[inline]
    pub(super) fn new([a, b, c]: [Vec3; 3], triangle: u32, weights: Vec3, distance: f32) -> Self {
        Self { triangle: triangle as usize, point: a * weights.x + b * weights.y + c * weights.z, weights, distance }
    }
}

impl Bvh {
    pub fn new(positions: &[Vec3], triangles: &[[u32; 3]]) -> Self {
        let corners = |triangle: u32| triangles[triangle as usize].map(|point| positions[point as usize]);
        let all = (0..triangles.len() as u32).into_par_iter().with_min_len(SHARED_FROM);
        let mut order: Vec<(Vec3, u32)> = all.map(|t| (corners(t).into_iter().sum(), t)).collect();
        sort_into_leaves(&mut order, |(centre, _)| *centre);
        let sorted = order.into_par_iter().with_min_len(SHARED_FROM);
        let triangles: Vec<_> = sorted.map(|(_, triangle)| (corners(triangle), triangle)).collect();
        Self { bounds: node_boxes(&triangles), triangles }
    }

    /// The first contact along a ray that `accept` agrees to. Both sides of a triangle count.
    pub fn cast(&self, origin: Vec3, direction: Vec3, accept: impl Fn(&Contact) -> bool) -> Option<Contact> {
        let enter = entry_of_ray(origin, direction);
        self.search(
            f32::INFINITY,
            |node| enter(self.bounds[node]),
            |[a, b, c]| ray_on_triangle(origin, direction, a, b, c),
            accept,
        )
    }

    /// Whether the first triangle along a ray faces away from it, as each does from inside a solid.
    pub fn meets_back_first(&self, origin: Vec3, direction: Vec3) -> bool {
        let faces_away = Cell::new(false);
        let latest = Cell::new(false);
        let touch = |[a, b, c]: [Vec3; 3]| {
            latest.set((b - a).cross(c - a).dot(direction) > 0.0);
            ray_on_triangle(origin, direction, a, b, c)
        };
        let accept = |_: &Contact| {
            faces_away.set(latest.get());
            true
        };
        let enter = entry_of_ray(origin, direction);
        self.search(f32::INFINITY, |node| enter(self.bounds[node]), touch, accept);
        faces_away.get()
    }

    pub fn triangles(&self) -> impl ExactSizeIterator<Item = [Vec3; 3]> {
        self.triangles.iter().map(|(corners, _)| *corners)
    }

    /// Whether `test` holds for a triangle whose box meets this one.
    pub fn any_within(&self, bounds: Bounds, test: &mut impl FnMut([Vec3; 3]) -> bool) -> bool {
        self.any_below(Node::root(&self.triangles), bounds, test)
    }

    fn any_below(
        &self,
        node: Node<([Vec3; 3], u32)>,
        bounds: Bounds,
        test: &mut impl FnMut([Vec3; 3]) -> bool,
    ) -> bool {
        let meets = |[min, max]: Bounds| min.cmple(bounds[1]).all() && max.cmpge(bounds[0]).all();
        if !meets(self.bounds[node.index]) {
            return false;
        }
        match node.children() {
            Some([low, high]) => self.any_below(low, bounds, test) || self.any_below(high, bounds, test),
            None => node.items.iter().any(|&(corners, _)| meets(around(corners)) && test(corners)),
        }
    }

    /// The nearest contact within `reach` that `accept` agrees to.
    pub fn nearest(&self, point: Vec3, reach: f32, accept: impl Fn(&Contact) -> bool) -> Option<Contact> {
        self.nearest_skipping(point, reach, |_| false, accept)
    }

    /// For each node, the piece that all its triangles are of, if there is one.
    pub fn pieces_of_nodes(&self, piece_of: impl Fn(usize) -> u32) -> Vec<Option<u32>> {
        Node::root(&self.triangles).common_groups(|&(_, triangle)| piece_of(triangle as usize))
    }

    /// [`Self::nearest`], which looks into no node that `skips` names.
    pub fn nearest_skipping(
        &self,
        point: Vec3,
        reach: f32,
        skips: impl Fn(usize) -> bool,
        accept: impl Fn(&Contact) -> bool,
    ) -> Option<Contact> {
        let distance_to = |bounds: Bounds| gap([point; 2], bounds);
        let least_distance = |node: usize| if skips(node) { f32::INFINITY } else { distance_to(self.bounds[node]) };
        // With a short reach, most of a leaf's triangles are ruled out by their boxes.
        let is_near = |corners| reach.is_infinite() || distance_to(around(corners)) <= reach;
        let touch = |corners| is_near(corners).then(|| point_on_triangle(point, corners));
        self.search(reach, least_distance, touch, accept)
    }

    /// `distance` gives the least that a node's triangles can have.
    fn search(
        &self,
        mut limit: f32,
        distance: impl Fn(usize) -> f32,
        touch: impl Fn([Vec3; 3]) -> Option<(Vec3, f32)>,
        accept: impl Fn(&Contact) -> bool,
    ) -> Option<Contact> {
        let mut best = None;
        let matters = |limit: &f32, _, distance| distance < *limit;
        Node::root(&self.triangles).search(&mut limit, distance, f32::lt, matters, |limit, (corners, triangle)| {
            if let Some((weights, distance)) = touch(corners)
                && distance < *limit
            {
                let contact = Contact::new(corners, triangle, weights, distance);
                if accept(&contact) {
                    best = Some(contact);
                    *limit = distance;
                }
            }
        });
        best
    }
}

/// How far along a ray it enters a box.
fn entry_of_ray(origin: Vec3, direction: Vec3) -> impl Fn(Bounds) -> f32 {
    let inverse = direction.map(|x| 1.0 / if x == 0.0 { 1e-30 } else { x });
    move |[min, max]| {
        let (a, b) = ((min - origin) * inverse, (max - origin) * inverse);
        let near = a.min(b).max_element().max(0.0);
        if near <= a.max(b).min_element() * (1.0 + 1e-6) { near } else { f32::INFINITY }
    }
}

/// The Möller-Trumbore test.
#[inline]
pub(super) fn ray_on_triangle(origin: Vec3, direction: Vec3, a: Vec3, b: Vec3, c: Vec3) -> Option<(Vec3, f32)> {
    const SLACK: f32 = 1e-5;
    let (ab, ac, from_a) = (b - a, c - a, origin - a);
    let (p, q) = (direction.cross(ac), from_a.cross(ab));
    let scale = 1.0 / ab.dot(p);
    let (v, w, distance) = (from_a.dot(p) * scale, direction.dot(q) * scale, ac.dot(q) * scale);
    (v >= -SLACK && w >= -SLACK && v + w <= 1.0 + SLACK && distance >= 0.0)
        .then_some((Vec3::new(1.0 - v - w, v, w), distance))
}

/// The weights of the triangle's point nearest to `point`, and its distance.
#[inline]
pub(super) fn point_on_triangle(point: Vec3, [a, b, c]: [Vec3; 3]) -> (Vec3, f32) {
    let weights = nearest_on_triangle(point, a, b, c);
    (weights, point.distance(a * weights.x + b * weights.y + c * weights.z))
}

/// The weights of the corners at the triangle's point nearest to `p`.
pub fn nearest_on_triangle(p: Vec3, a: Vec3, b: Vec3, c: Vec3) -> Vec3 {
    let normal = (b - a).cross(c - a);
    let areas =
        Vec3::new((c - b).cross(p - b).dot(normal), (a - c).cross(p - c).dot(normal), (b - a).cross(p - a).dot(normal));
    if areas.min_element() >= 0.0 && areas.element_sum() > 0.0 {
        return areas / areas.element_sum();
    }
    let (ab, bc, ca) = (along_segment(p, a, b), along_segment(p, b, c), along_segment(p, c, a));
    let distance = |w: &Vec3| p.distance_squared(a * w.x + b * w.y + c * w.z);
    let on_edges = [Vec3::new(1.0 - ab, ab, 0.0), Vec3::new(0.0, 1.0 - bc, bc), Vec3::new(ca, 0.0, 1.0 - ca)];
    on_edges.into_iter().min_by(|x, y| distance(x).total_cmp(&distance(y))).unwrap_or(Vec3::X)
}

/// Where the point of a segment nearest to `p` lies, from 0 to 1.
pub fn along_segment(p: Vec3, from: Vec3, to: Vec3) -> f32 {
    let length_squared = from.distance_squared(to);
    if length_squared > 0.0 { ((p - from).dot(to - from) / length_squared).clamp(0.0, 1.0) } else { 0.0 }
}
