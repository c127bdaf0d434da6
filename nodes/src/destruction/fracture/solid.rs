//! A closed solid that can be cut by planes and stays closed.
//!
//! Each face is flat, and is kept as a bag of directed edges rather than as a polygon, so it may be concave or have
//! holes. A cut gives every new edge to one old face and, reversed, to the cap. That keeps the solid closed by
//! construction, whatever rounding does to the geometry. Only at the end are the edges chained into polygons.

use std::ops::Range;

use glam::{DMat3, DVec3};
use rustc_hash::FxHashMap;

use super::polygons::shapes;
use super::space::{Bounds, Plane};
use crate::geometry::rebuild::{pieces, sides};

/// Where a face comes from, which decides its look.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Origin {
    /// It lies on this triangle of the model, or is shaded as if it did.
    Front(u32),
    /// It is this triangle's other side.
    Back(u32),
    /// It closes an opening beside this triangle.
    Patch(u32),
    /// A flat cut, with this Voronoi cell beyond it.
    Cut(u32),
    /// One facet of a rough cut. Its `normal` is that of the whole cut.
    Facet,
    /// A flat cut with nothing beyond it.
    Inside,
}

impl Origin {
    /// The model's triangle, for a face of the outside.
    pub fn triangle(self) -> Option<usize> {
        match self {
            Self::Front(triangle) | Self::Back(triangle) | Self::Patch(triangle) => Some(triangle as usize),
            Self::Cut(_) | Self::Facet | Self::Inside => None,
        }
    }
}

#[derive(Clone)]
pub struct Face {
    edges: Range<usize>,
    pub normal: DVec3,
    pub origin: Origin,
}

#[derive(Clone, Default)]
pub struct Solid {
    pub points: Vec<DVec3>,
    edges: Vec<[u32; 2]>,
    pub faces: Vec<Face>,
    /// A card has no inside, so its cuts get no caps.
    is_card: bool,
}

impl Solid {
    /// It has no faces yet.
    pub fn on_points(points: Vec<DVec3>, is_card: bool) -> Self {
        Self { points, is_card, ..Self::default() }
    }

    pub fn cuboid(bounds: Bounds) -> Self {
        const SIDES: [[u32; 4]; 6] =
            [[1, 3, 7, 5], [0, 4, 6, 2], [2, 6, 7, 3], [0, 1, 5, 4], [4, 5, 7, 6], [0, 2, 3, 1]];
        let corner = |bits: u32| {
            DVec3::from_array(
                [0, 1, 2].map(|axis| if bits >> axis & 1 == 1 { bounds.max[axis] } else { bounds.min[axis] }),
            )
        };
        let mut solid = Self::on_points((0..8).map(corner).collect(), false);
        for (side, plane) in SIDES.iter().zip(bounds.planes()) {
            solid.add_face(sides(side), plane.normal, Origin::Inside);
        }
        solid
    }

    pub fn add_point(&mut self, point: DVec3) -> u32 {
        self.points.push(point);
        self.points.len() as u32 - 1
    }

    pub fn add_face(&mut self, edges: impl IntoIterator<Item = [u32; 2]>, normal: DVec3, origin: Origin) {
        let first = self.edges.len();
        self.edges.extend(edges);
        self.close_face(first, normal, origin);
    }

    fn close_face(&mut self, first_edge: usize, normal: DVec3, origin: Origin) {
        if self.edges.len() > first_edge {
            self.faces.push(Face { edges: first_edge..self.edges.len(), normal, origin });
        }
    }

    pub fn edges(&self, face: &Face) -> &[[u32; 2]] {
        &self.edges[face.edges.clone()]
    }

    pub fn ends(&self, edge: [u32; 2]) -> [DVec3; 2] {
        edge.map(|point| self.points[point as usize])
    }

    pub fn plane(&self, face: &Face) -> Plane {
        Plane { origin: self.ends(self.edges(face)[0])[0], normal: face.normal }
    }

    pub fn bounds(&self) -> Bounds {
        Bounds::of(&self.points)
    }

    /// The face's normal times its area.
    pub fn area_vector(&self, face: &Face) -> DVec3 {
        let start = self.plane(face).origin;
        let swept = |[a, b]: [DVec3; 2]| (a - start).cross(b - start) / 2.0;
        self.edges(face).iter().map(|&edge| swept(self.ends(edge))).sum()
    }

    pub fn volume(&self) -> f64 {
        let cone = |face: &Face| self.area_vector(face).dot(self.plane(face).origin - self.points[0]) / 3.0;
        self.faces.iter().map(cone).sum()
    }

    /// The matrix must not mirror.
    pub fn transform(&mut self, matrix: DMat3) {
        let for_normals = matrix.inverse().transpose();
        for point in &mut self.points {
            *point = matrix * *point;
        }
        for face in &mut self.faces {
            face.normal = (for_normals * face.normal).normalize_or(DVec3::Y);
        }
    }

    /// What lies behind the plane; `None` if that is all of it.
    pub fn cut(&self, plane: Plane, origin: Origin) -> Option<Self> {
        if !self.points.iter().any(|&point| plane.height(point) > 0.0) {
            return None;
        }
        let mut out = Self {
            points: Vec::with_capacity(self.points.len() + 8),
            edges: Vec::with_capacity(self.edges.len() + 24),
            faces: Vec::with_capacity(self.faces.len() + 1),
            is_card: self.is_card,
        };
        let kept: Vec<Option<u32>> =
            self.points.iter().map(|&point| (plane.height(point) <= 0.0).then(|| out.add_point(point))).collect();
        let mut crossings: FxHashMap<[u32; 2], u32> = FxHashMap::with_capacity_and_hasher(14, Default::default());
        let (mut cap, mut exits, mut entries) = (Vec::with_capacity(16), Vec::new(), Vec::new());
        for face in &self.faces {
            let first = out.edges.len();
            for &[a, b] in self.edges(face) {
                let mut crossing = |inside: u32, outside: u32| {
                    *crossings.entry([inside, outside]).or_insert_with(|| {
                        let [from, to] = self.ends([inside, outside]);
                        let (low, high) = (plane.height(from), plane.height(to));
                        out.add_point(from + (to - from) * (low / (low - high)))
                    })
                };
                let edge = match (kept[a as usize], kept[b as usize]) {
                    (Some(a), Some(b)) => [a, b],
                    (Some(from), None) => [from, *exits.push_mut(crossing(a, b))],
                    (None, Some(to)) => [*entries.push_mut(crossing(b, a)), to],
                    (None, None) => continue,
                };
                out.edges.push(edge);
            }
            // Along the line where the face meets the plane, exits and entries alternate.
            if exits.len() > 1 {
                let along = face.normal.cross(plane.normal);
                let place = |point: u32| out.points[point as usize].dot(along);
                for ends in [&mut exits, &mut entries] {
                    ends.sort_by(|&a, &b| place(a).total_cmp(&place(b)));
                }
            }
            for (exit, entry) in exits.drain(..).zip(entries.drain(..)) {
                out.edges.push([exit, entry]);
                cap.push([entry, exit]);
            }
            out.close_face(first, face.normal, face.origin);
        }
        if !self.is_card {
            out.add_face(cap, plane.normal, origin);
        }
        Some(out)
    }

    /// The solid as lumps that do not touch. One with a cavity stays whole.
    pub fn into_lumps(self) -> Vec<Self> {
        // The rings of a face with holes belong together, and those of a face in several patches do not.
        let mut links = self.edges.clone();
        for face in self.faces.iter().filter(|face| face.origin.triangle().is_none()) {
            for shape in shapes(self.edges(face), &self.points, face.normal) {
                links.extend(shape[1..].iter().map(|hole| [shape[0][0], hole[0]]));
            }
        }
        let (lump_of_point, count) = pieces(self.points.len(), links.into_iter());
        if count == 1 {
            return vec![self];
        }
        let mut lumps = vec![Self::on_points(Vec::new(), self.is_card); count];
        let renumbered = self.points.iter().zip(&lump_of_point).map(|(&at, &lump)| lumps[lump as usize].add_point(at));
        let renumbered = Vec::from_iter(renumbered);
        let lump_of = |edge: &[u32; 2]| lump_of_point[edge[0] as usize] as usize;
        for face in &self.faces {
            let mut edges = self.edges(face).to_vec();
            edges.sort_by_key(lump_of);
            for of_lump in edges.chunk_by(|a, b| lump_of(a) == lump_of(b)) {
                let edges = of_lump.iter().map(|edge| edge.map(|point| renumbered[point as usize]));
                lumps[lump_of(&of_lump[0])].add_face(edges, face.normal, face.origin);
            }
        }
        lumps.retain(|lump| !lump.faces.is_empty());
        let least = -1e-6 * self.volume().abs();
        if !self.is_card && lumps.iter().any(|lump| lump.volume() < least) { vec![self] } else { lumps }
    }
}
