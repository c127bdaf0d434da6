//! A bounding volume hierarchy over triangles, for rays and nearest points.

use std::cell::Cell;

use glam::Vec3;
use rayon::prelude::*;

use super::boxes::{Bounds, around};

const LEAF_SIZE: usize = 4;
/// Fewer triangles are not worth another thread.
const SHARED_FROM: usize = 4096;

/// A complete binary tree in an array: node i has the children 2i and 2i + 1, and each splits its triangles in half.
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

impl Bvh {
    pub fn new(positions: &[Vec3], triangles: &[[u32; 3]]) -> Self {
        let corners = |triangle: u32| triangles[triangle as usize].map(|point| positions[point as usize]);
        let mut order: Vec<(Vec3, u32)> = (0..triangles.len() as u32)
            .into_par_iter()
            .with_min_len(SHARED_FROM)
            .map(|t| (corners(t).into_iter().sum(), t))
            .collect();
        sort_into_halves(&mut order);
        let triangles: Vec<_> = order
            .into_par_iter()
            .with_min_len(SHARED_FROM)
            .map(|(_, triangle)| (corners(triangle), triangle))
            .collect();
        let mut bounds = vec![[Vec3::ZERO; 2]; 2 * triangles.len().div_ceil(LEAF_SIZE).next_power_of_two()];
        fit(&triangles, 1, &mut bounds);
        Self { triangles, bounds }
    }

    /// The first contact along a ray that `accept` agrees to. Both sides of a triangle count.
    pub fn cast(&self, origin: Vec3, direction: Vec3, accept: impl Fn(&Contact) -> bool) -> Option<Contact> {
        let enter = entry_of_ray(origin, direction);
        self.search(f32::INFINITY, enter, |[a, b, c]| ray_on_triangle(origin, direction, a, b, c), accept)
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
        self.search(f32::INFINITY, entry_of_ray(origin, direction), touch, accept);
        faces_away.get()
    }

    pub fn triangles(&self) -> impl ExactSizeIterator<Item = [Vec3; 3]> {
        self.triangles.iter().map(|(corners, _)| *corners)
    }

    /// Whether `test` holds for a triangle whose box meets this one.
    pub fn any_within(&self, bounds: Bounds, test: &mut impl FnMut([Vec3; 3]) -> bool) -> bool {
        self.any_below(1, &self.triangles, bounds, test)
    }

    fn any_below(
        &self,
        node: usize,
        triangles: &[([Vec3; 3], u32)],
        bounds: Bounds,
        test: &mut impl FnMut([Vec3; 3]) -> bool,
    ) -> bool {
        let meets = |[min, max]: Bounds| min.cmple(bounds[1]).all() && max.cmpge(bounds[0]).all();
        if !meets(self.bounds[node]) {
            return false;
        }
        if triangles.len() <= LEAF_SIZE {
            return triangles.iter().any(|&(corners, _)| meets(around(corners)) && test(corners));
        }
        let (left, right) = triangles.split_at(triangles.len() / 2);
        self.any_below(2 * node, left, bounds, test) || self.any_below(2 * node + 1, right, bounds, test)
    }

    /// The nearest contact within `reach` that `accept` agrees to.
    pub fn nearest(&self, point: Vec3, reach: f32, accept: impl Fn(&Contact) -> bool) -> Option<Contact> {
        let touch = |[a, b, c]: [Vec3; 3]| {
            let weights = nearest_on_triangle(point, a, b, c);
            Some((weights, point.distance(a * weights.x + b * weights.y + c * weights.z)))
        };
        self.search(reach, |[min, max]| point.distance(point.max(min).min(max)), touch, accept)
    }

    /// Visits each triangle whose box may lie within `reach` of a point.
    pub fn near(&self, point: Vec3, reach: f32, mut visit: impl FnMut(usize)) {
        let mut waiting = vec![(1, &self.triangles[..])];
        while let Some((node, triangles)) = waiting.pop() {
            let ([min, max], (left, right)) = (self.bounds[node], triangles.split_at(triangles.len() / 2));
            match triangles.len() {
                _ if point.distance(point.max(min).min(max)) > reach => {}
                ..=LEAF_SIZE => triangles.iter().for_each(|&(_, triangle)| visit(triangle as usize)),
                _ => waiting.extend([(2 * node, left), (2 * node + 1, right)]),
            }
        }
    }

    fn search(
        &self,
        mut limit: f32,
        least_distance: impl Fn(Bounds) -> f32,
        touch: impl Fn([Vec3; 3]) -> Option<(Vec3, f32)>,
        accept: impl Fn(&Contact) -> bool,
    ) -> Option<Contact> {
        let mut best = None;
        let (mut stack, mut depth) = ([(1, &self.triangles[..], 0.0); 34], 1);
        while depth > 0 {
            depth -= 1;
            let (node, triangles, distance) = stack[depth];
            if distance >= limit {
                continue;
            }
            if triangles.len() > LEAF_SIZE {
                let (left, right) = triangles.split_at(triangles.len() / 2);
                let [a, b] =
                    [(2 * node, left), (2 * node + 1, right)].map(|(n, t)| (n, t, least_distance(self.bounds[n])));
                stack[depth..depth + 2].copy_from_slice(&if a.2 < b.2 { [b, a] } else { [a, b] });
                depth += 2;
                continue;
            }
            for &([a, b, c], triangle) in triangles {
                let Some((weights, distance)) = touch([a, b, c]).filter(|(_, distance)| *distance < limit) else {
                    continue;
                };
                let point = a * weights.x + b * weights.y + c * weights.z;
                let contact = Contact { triangle: triangle as usize, point, weights, distance };
                if accept(&contact) {
                    (best, limit) = (Some(contact), distance);
                }
            }
        }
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

fn sort_into_halves(centres: &mut [(Vec3, u32)]) {
    if centres.len() <= LEAF_SIZE {
        return;
    }
    let [min, max] = around(centres.iter().map(|(centre, _)| *centre));
    let (axis, half) = ((max - min).max_position(), centres.len() / 2);
    centres.select_nth_unstable_by(half, |a, b| a.0[axis].total_cmp(&b.0[axis]));
    let (left, right) = centres.split_at_mut(half);
    if half > SHARED_FROM {
        rayon::join(|| sort_into_halves(left), || sort_into_halves(right));
    } else {
        sort_into_halves(left);
        sort_into_halves(right);
    }
}

fn fit(triangles: &[([Vec3; 3], u32)], node: usize, bounds: &mut [Bounds]) -> Bounds {
    bounds[node] = if triangles.len() <= LEAF_SIZE {
        around(triangles.iter().flat_map(|(corners, _)| *corners))
    } else {
        let (left, right) = triangles.split_at(triangles.len() / 2);
        around([fit(left, 2 * node, bounds), fit(right, 2 * node + 1, bounds)].into_iter().flatten())
    };
    bounds[node]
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
