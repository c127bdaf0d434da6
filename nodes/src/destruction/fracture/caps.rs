//! Triangles that close the cracks and holes of a shell.

use glam::DVec3;
use rustc_hash::FxHashMap;

use super::polygons::{Ring, fan, fill, rings, shapes};
use super::shell::{Shell, Triangle};
use super::solid::Origin;
use super::space::{Bounds, Plane, area_vector};
use crate::geometry::rebuild::sides;

/// The search for the least area takes the cube of this.
const MAX_CORNERS_SEARCHED: usize = 96;
/// Looking for rings that share a plane takes the square of this.
const MAX_RINGS_COMPARED: usize = 2_000;

/// Whether a path through three points goes back the way it came.
pub fn folds_back([from, tip, to]: [DVec3; 3]) -> bool {
    let (back, onward) = (from - tip, to - tip);
    let gap = back.cross(onward).length() / back.length().max(onward.length());
    let rounding = 2e-7 * tip.abs().max_element();
    back.dot(onward) > 0.0 && gap < rounding + 1e-4 * back.length().min(onward.length())
}

/// Each runs the way that its cap does.
fn holes(shell: &Shell) -> Vec<Ring> {
    rings(&Vec::from_iter(shell.open_edges().into_iter().map(|[a, b]| [b, a])))
}

/// Each takes its look from a triangle at its rim.
fn as_patches(shell: &Shell, triangles: Vec<[u32; 3]>) -> Vec<Triangle> {
    let mut at_point = vec![0; shell.points().len()];
    let mut at_edge = FxHashMap::default();
    for triangle in shell.triangles() {
        at_edge.extend(sides(&triangle.points).map(|side| (side, triangle.source())));
        for point in triangle.points {
            at_point[point as usize] = triangle.source();
        }
    }
    let patch = |points: [u32; 3]| {
        let beside = sides(&points).find_map(|[a, b]| at_edge.get(&[b, a]).copied());
        Triangle { points, origin: Origin::Patch(beside.unwrap_or(at_point[points[0] as usize])) }
    };
    triangles.into_iter().map(patch).collect()
}

/// The shell with its T-junctions closed by triangles that have no area.
pub fn stitched(shell: Shell) -> Shell {
    let is_tip = |corners: [u32; 3]| folds_back(corners.map(|point| shell.points()[point as usize]));
    let mut stitches = Vec::new();
    for hole in holes(&shell) {
        let mut path: Vec<u32> = Vec::new();
        for point in hole {
            while let [.., from, tip] = path[..]
                && is_tip([from, tip, point])
            {
                stitches.push([from, tip, point]);
                path.pop();
            }
            path.push(point);
        }
        let mut rest = &path[..];
        while rest.len() >= 3 {
            let last = rest.len() - 1;
            let (at_end, at_start) = ([rest[last - 1], rest[last], rest[0]], [rest[last], rest[0], rest[1]]);
            if is_tip(at_end) {
                stitches.push(at_end);
                rest = &rest[..last];
            } else if is_tip(at_start) {
                stitches.push(at_start);
                rest = &rest[1..];
            } else {
                break;
            }
        }
    }
    if stitches.is_empty() {
        return shell;
    }
    shell.with_triangles([shell.triangles(), &as_patches(&shell, stitches)].concat())
}

struct Hole {
    ring: Ring,
    area: f64,
    plane: Plane,
    /// How far from the plane a point may lie and still be on it.
    slack: f64,
}

impl Hole {
    fn new(ring: Ring, points: &[DVec3]) -> Self {
        let at = |point: u32| points[point as usize];
        let vector: DVec3 = fan(&ring).map(|triangle| area_vector(triangle.map(at))).sum();
        let plane = Plane { origin: at(ring[0]), normal: vector.normalize_or(DVec3::Y) };
        let size = Bounds::of(&Vec::from_iter(ring.iter().copied().map(at))).diagonal();
        Self { ring, area: vector.length(), plane, slack: 0.01 * size }
    }

    fn is_level_with(&self, other: &Self, points: &[DVec3]) -> bool {
        other.ring.iter().all(|&point| self.plane.height(points[point as usize]).abs() <= self.slack)
    }
}

/// Triangles that close every hole. Rings in one plane, such as the two at the back of a frame, share a cap.
pub fn caps(shell: &Shell) -> Vec<Triangle> {
    let points = shell.points();
    let mut waiting = Vec::from_iter(holes(shell).into_iter().map(|ring| Hole::new(ring, points)));
    waiting.sort_by(|a, b| a.area.total_cmp(&b.area));
    let mut triangles = Vec::new();
    while let Some(hole) = waiting.pop() {
        let normal = hole.plane.normal;
        let mut edges = Vec::from_iter(sides(&hole.ring));
        let is_flat = hole.is_level_with(&hole, points);
        if is_flat && waiting.len() < MAX_RINGS_COMPARED {
            let is_inner = |other: &mut Hole| other.plane.normal.dot(normal) < 0.0 && hole.is_level_with(other, points);
            for inner in waiting.extract_if(.., is_inner) {
                edges.extend(sides(&inner.ring));
            }
        }
        for shape in shapes(&edges, points, normal) {
            match &shape[..] {
                [ring] if !is_flat && ring.len() <= MAX_CORNERS_SEARCHED => triangles.extend(least_area(ring, points)),
                _ => triangles.extend(fill(&shape, points, normal)),
            }
        }
    }
    as_patches(shell, triangles)
}

/// The triangles on a ring's own corners that have the least area. For a beam with no back and no ends, those three.
fn least_area(ring: &[u32], points: &[DVec3]) -> Vec<[u32; 3]> {
    let count = ring.len();
    // For the corners from one to another: the least area, and the corner of the triangle that stands on those two.
    let mut best = vec![vec![(0.0, 0); count]; count];
    for span in 2..count {
        for first in 0..count - span {
            let last = first + span;
            best[first][last] = (f64::INFINITY, first + 1);
            for apex in first + 1..last {
                let added = area_vector([first, apex, last].map(|corner| points[ring[corner] as usize])).length();
                let area = best[first][apex].0 + added + best[apex][last].0;
                if area < best[first][last].0 {
                    best[first][last] = (area, apex);
                }
            }
        }
    }
    let mut triangles = Vec::new();
    let mut waiting = vec![(0, count - 1)];
    while let Some((first, last)) = waiting.pop() {
        if last - first >= 2 {
            let apex = best[first][last].1;
            triangles.push([ring[first], ring[apex], ring[last]]);
            waiting.extend([(first, apex), (apex, last)]);
        }
    }
    triangles
}
