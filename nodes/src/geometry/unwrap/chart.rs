//! A piece of the surface that lies flat in one piece.

use glam::{Vec2, Vec3};

use super::surface::Surface;
use crate::geometry::rebuild::pieces;

/// A side of a face that has none of its chart beyond it. The chart lies to its left.
#[derive(Clone, Copy)]
pub struct Side {
    pub corner: u32,
    /// Vertices.
    pub ends: [u32; 2],
}

#[derive(Clone, Default)]
pub struct Chart {
    /// For each vertex, where it lies on the surface.
    pub positions: Vec<Vec3>,
    /// For each vertex, where it lies in the plane, with V up. Lengths are the surface's until it is packed.
    pub uvs: Vec<Vec2>,
    pub triangles: Vec<[u32; 3]>,
    /// Each corner of its faces, face by face, with its vertex.
    pub corners: Vec<[u32; 2]>,
    pub border: Vec<Side>,
    pub area: f32,
}

impl Chart {
    /// Projects `faces`, which are in order, along their mean normal.
    pub fn projected(surface: &Surface, faces: &[u32]) -> Self {
        let corners = Vec::from_iter(faces.iter().flat_map(|&face| surface.corners(face)));
        let index_of = |corner: u32| corners.binary_search(&corner).ok().map(|index| index as u32);
        let mut links = Vec::with_capacity(corners.len());
        let mut border = Vec::new();
        for (index, &corner) in (0..).zip(&corners) {
            let next = surface.next(corner);
            let next_index = index + next - corner;
            if let Some(twin) = surface.twin(corner).and_then(index_of) {
                links.push([next_index, twin]);
            } else if surface.points[corner as usize] == surface.points[next as usize] {
                links.push([index, next_index]);
            } else {
                border.push(Side { corner, ends: [index, next_index] });
            }
        }
        let (vertices, count) = pieces(corners.len(), links.into_iter());
        for side in &mut border {
            side.ends = side.ends.map(|index| vertices[index as usize]);
        }
        let mut positions = vec![Vec3::ZERO; count];
        for (&corner, &vertex) in corners.iter().zip(&vertices) {
            positions[vertex as usize] = surface.position(corner);
        }

        let mut triangles = Vec::new();
        let mut rest = &vertices[..];
        for &face in faces {
            let own = surface.corners(face);
            let vertex = |corner: u32| rest[(corner - own.start) as usize];
            triangles.extend(surface.triangles(face as usize).iter().map(|corners| corners.map(vertex)));
            rest = &rest[own.len()..];
        }

        let area_of = |&face: &u32| f64::from(surface.areas[face as usize]);
        let axis = faces.iter().map(|face| surface.normals[*face as usize].as_dvec3() * area_of(face));
        let axis = axis.sum::<glam::DVec3>().as_vec3().normalize_or(Vec3::Y);
        let across = axis.any_orthonormal_vector();
        let up = axis.cross(across);
        let project = |at: &Vec3| Vec2::new((at - positions[0]).dot(across), (at - positions[0]).dot(up));
        Self {
            uvs: positions.iter().map(project).collect(),
            positions,
            triangles,
            corners: corners.into_iter().zip(vertices).map(Into::into).collect(),
            border,
            area: faces.iter().map(area_of).sum::<f64>() as f32,
        }
    }

    pub fn ends(&self, side: &Side) -> [Vec2; 2] {
        side.ends.map(|vertex| self.uvs[vertex as usize])
    }

    pub fn border_points(&self) -> impl Iterator<Item = Vec2> {
        self.border.iter().map(|side| self.uvs[side.ends[0] as usize])
    }

    pub fn perimeter(&self) -> f32 {
        self.border.iter().map(|side| self.ends(side)).map(|[from, to]| from.distance(to)).sum()
    }

    /// Twice a triangle's area in the plane, which is negative if it is turned over.
    pub fn signed_area(&self, triangle: &[u32; 3]) -> f32 {
        let [a, b, c] = triangle.map(|vertex| self.uvs[vertex as usize]);
        (b - a).perp_dot(c - a)
    }

    pub fn flat_area(&self) -> f64 {
        self.triangles.iter().map(|triangle| f64::from(self.signed_area(triangle).abs()) / 2.0).sum()
    }

    /// A triangle's true shape: its second and third corners, with the first at the origin and the second along X.
    pub fn true_shape(&self, triangle: &[u32; 3]) -> [Vec2; 2] {
        let [a, b, c] = triangle.map(|vertex| self.positions[vertex as usize]);
        let along = (b - a).normalize_or((c - a).normalize_or_zero());
        [Vec2::new(a.distance(b), 0.0), Vec2::new(along.dot(c - a), along.cross(c - a).length())]
    }
}
