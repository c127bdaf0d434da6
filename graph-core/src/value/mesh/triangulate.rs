//! Splits polygons into triangles: a fan where the polygon is convex, and ear clipping where it is not.

use glam::{Vec2, Vec3, Vec3A};
use rayon::prelude::*;

use super::Mesh;

const BLOCK: usize = 1 << 14;

/// A face of n corners always gives n - 2 triangles, in the order of the faces.
#[derive(Clone, Debug, Default)]
pub struct Triangles {
    pub corners: Vec<[u32; 3]>,
    pub faces: Vec<u32>,
}

impl Mesh {
    pub fn triangles(&self) -> Triangles {
        let count = self.faces.triangle_count();
        let mut triangles = Triangles { corners: vec![[0; 3]; count], faces: vec![0; count] };
        let (mut corners, mut faces) = (&mut triangles.corners[..], &mut triangles.faces[..]);
        let mut blocks = Vec::new();
        for first in (0..self.faces.len()).step_by(BLOCK) {
            let block = first..(first + BLOCK).min(self.faces.len());
            let size = self.faces.range(block.end - 1).end - self.faces.range(first).start - 2 * block.len();
            blocks.extend(corners.split_off_mut(..size).zip(faces.split_off_mut(..size)).map(|out| (block, out)));
        }
        blocks.into_par_iter().for_each(|(block, (corners, faces))| {
            let mut start = 0;
            for face in block {
                let end = start + self.faces.range(face).len() - 2;
                self.triangulate_face(face, &mut corners[start..end]);
                faces[start..end].fill(face as u32);
                start = end;
            }
        });
        triangles
    }

    /// The triangles as points instead of corners.
    pub fn triangle_points(&self, triangles: &Triangles) -> Vec<[u32; 3]> {
        triangles
            .corners
            .par_iter()
            .with_min_len(BLOCK)
            .map(|corners| corners.map(|corner| self.faces.corners[corner as usize]))
            .collect()
    }

    #[inline(always)]
    fn triangulate_face(&self, face: usize, out: &mut [[u32; 3]]) {
        let first = self.faces.range(face).start as u32;
        if let &[a, b, c, d] = self.faces.points(face) {
            let [a, b, c, d] = [a, b, c, d].map(|point| Vec3A::from(self.positions[point as usize]));
            // The usual quad, whose halves face the same way.
            if (b - a).cross(c - a).dot((c - a).cross(d - a)) > 0.0 {
                return out.copy_from_slice(&[[first, first + 1, first + 2], [first, first + 2, first + 3]]);
            }
        }
        self.triangulate_polygon(face, first, out);
    }

    fn triangulate_polygon(&self, face: usize, first: u32, out: &mut [[u32; 3]]) {
        for (k, triangle) in (0..).zip(out.iter_mut()) {
            *triangle = [first, first + k + 1, first + k + 2];
        }
        if out.len() == 1 {
            return;
        }
        let points = self.faces.points(face);
        let at = |corner: usize| self.positions[points[corner] as usize];
        let normal = self.face_vector(face);
        let fan_holds = (2..points.len()).all(|k| (at(k - 1) - at(0)).cross(at(k) - at(0)).dot(normal) > 0.0);
        let Some(normal) = (!fan_holds).then(|| normal.try_normalize()).flatten() else { return };

        let (across, _) = normal.any_orthonormal_pair();
        let flatten = |p: Vec3| Vec2::new(p.dot(across), p.dot(normal.cross(across)));
        let outline: Vec<Vec2> = (0..points.len()).map(|corner| flatten(at(corner) - at(0))).collect();
        let mut ears: Vec<u32> = Vec::new();
        earcut::Earcut::new().earcut(outline.iter().map(|p| p.as_dvec2().to_array()), &[], &mut ears);
        if ears.is_empty() {
            return;
        }
        // Ear clipping drops corners that lie on a straight line. Their triangles stay, with no area.
        out.fill([first; 3]);
        for (triangle, &[a, b, c]) in out.iter_mut().zip(ears.as_chunks().0) {
            let [pa, pb, pc] = [a, b, c].map(|corner| outline[corner as usize]);
            *triangle = if (pb - pa).perp_dot(pc - pa) < 0.0 { [a, c, b] } else { [a, b, c] }.map(|k| first + k);
        }
    }
}
