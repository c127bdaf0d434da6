//! Normals for meshes that came without them.

use glam::Vec3;
use rayon::prelude::*;

use super::{Attribute, Domain, Groups, Mesh, names};

/// Faces that meet at more than this keep a hard edge.
const DEFAULT_SMOOTH_DEGREES: f32 = 50.0;
/// Around a point with more faces than this, all of them are averaged, which bounds the work.
const MOST_COMPARED: usize = 256;

impl Mesh {
    /// This mesh with its own normals, or else with computed ones.
    pub fn with_normals(&self) -> Self {
        let mut mesh = self.clone();
        if self.attribute(names::NORMAL).is_none() {
            mesh.set(names::NORMAL, self.normals_by_angle(DEFAULT_SMOOTH_DEGREES));
        }
        mesh
    }

    /// Area-weighted normals, smooth across every edge.
    pub fn point_normals(&self) -> Vec<Vec3> {
        let mut sums = vec![Vec3::ZERO; self.positions.len()];
        for (face, points) in self.faces.iter().enumerate() {
            let vector = self.face_vector(face);
            points.iter().for_each(|&point| sums[point as usize] += vector);
        }
        sums.par_iter_mut().for_each(|sum| *sum = sum.normalize_or(Vec3::Y));
        sums
    }

    /// Corner normals that average the faces around a point which lie within `degrees` of the corner's own.
    pub fn normals_by_angle(&self, degrees: f32) -> Attribute {
        let vectors: Vec<Vec3> = (0..self.faces.len()).into_par_iter().map(|face| self.face_vector(face)).collect();
        let units: Vec<Vec3> = vectors.par_iter().map(|vector| vector.normalize_or_zero()).collect();
        let face_of = self.faces.face_of_corners();
        let around = Groups::new(self.positions.len(), self.faces.corners.iter().copied());
        let least_cosine = libm::cosf(degrees.to_radians()) - 1e-6;
        let crowded = (0..around.len()).any(|point| around.get(point).len() > MOST_COMPARED);
        let smooth = if crowded { self.point_normals() } else { Vec::new() };

        let normals = self.faces.corners.par_iter().zip(&face_of).map(|(&point, &face)| {
            let (own, corners) = (units[face as usize], around.get(point as usize));
            if corners.len() > MOST_COMPARED {
                let average = smooth[point as usize];
                return if average.dot(own) >= least_cosine { average } else { own.normalize_or(average) };
            }
            let faces = corners.iter().map(|&corner| face_of[corner as usize] as usize);
            let near = faces.filter(|&other| own == Vec3::ZERO || units[other].dot(own) >= least_cosine);
            near.map(|other| vectors[other]).sum::<Vec3>().normalize_or(Vec3::Y)
        });
        Attribute::floats(Domain::Corner, normals.collect())
    }
}
