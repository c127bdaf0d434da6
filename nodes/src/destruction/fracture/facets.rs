//! A flat triangulation that takes new points, and keeps its triangles well shaped by Delaunay's rule.

use glam::DVec2;
use rustc_hash::FxHashMap;

use crate::geometry::rebuild::sides;

pub struct Facets {
    points: Vec<DVec2>,
    pub triangles: Vec<[u32; 3]>,
    owners: FxHashMap<[u32; 2], usize>,
}

impl Facets {
    pub fn new(points: Vec<DVec2>, triangles: Vec<[u32; 3]>) -> Self {
        let mut facets = Self { points, triangles: Vec::new(), owners: FxHashMap::default() };
        for &triangle in &triangles {
            facets.put(facets.triangles.len(), triangle);
        }
        facets.relax(triangles.iter().flat_map(|triangle| sides(triangle)).collect());
        facets
    }

    /// The point must lie in the triangle. It gets the next number.
    pub fn insert(&mut self, triangle: usize, at: DVec2) {
        let ([a, b, c], point) = (self.triangles[triangle], self.points.len() as u32);
        self.points.push(at);
        self.put(triangle, [a, b, point]);
        self.put(self.triangles.len(), [b, c, point]);
        self.put(self.triangles.len(), [c, a, point]);
        self.relax(vec![[a, b], [b, c], [c, a]]);
    }

    fn put(&mut self, index: usize, triangle: [u32; 3]) {
        match self.triangles.get_mut(index) {
            Some(old) => *old = triangle,
            None => self.triangles.push(triangle),
        }
        self.owners.extend(sides(&triangle).map(|side| (side, index)));
    }

    /// The triangle that has this side, and its third corner.
    fn beside(&self, side: [u32; 2]) -> Option<(usize, u32)> {
        let index = *self.owners.get(&side)?;
        let corner = sides(&self.triangles[index]).position(|other| other == side)?;
        Some((index, self.triangles[index][(corner + 2) % 3]))
    }

    fn relax(&mut self, mut waiting: Vec<[u32; 2]>) {
        // Rounding could flip a ring of edges for ever.
        let mut flips_left = 32 * self.triangles.len();
        while let Some([a, b]) = waiting.pop() {
            let (Some((left, c)), Some((right, d))) = (self.beside([a, b]), self.beside([b, a])) else { continue };
            if flips_left > 0 && is_better_flipped([a, b, c, d].map(|point| self.points[point as usize])) {
                flips_left -= 1;
                self.put(left, [a, d, c]);
                self.put(right, [d, b, c]);
                waiting.extend([[a, d], [d, b], [b, c], [c, a]]);
            }
        }
    }
}

/// For the triangles `a b c` and `b a d`: whether the angles at `c` and `d` add up to more than half a turn.
fn is_better_flipped([a, b, c, d]: [DVec2; 4]) -> bool {
    let angle = |from: DVec2, to: DVec2| DVec2::new(from.dot(to), from.perp_dot(to).abs()).normalize_or(DVec2::X);
    let is_convex = (d - a).perp_dot(c - a) > 0.0 && (b - d).perp_dot(c - d) > 0.0;
    is_convex && angle(a - c, b - c).x + angle(b - d, a - d).x < -1e-9
}
