//! Normals for meshes that came without them.

use glam::Vec3;
use rayon::prelude::*;

use super::{Attribute, Domain, Groups, Mesh, names};

/// Faces that meet at more than this keep a hard edge.
const DEFAULT_SMOOTH_DEGREES: f32 = 50.0;
/// Around a point with more faces than this, all of them are averaged, which bounds the work.
const MAX_COMPARED: usize = 256;
const POINTS_A_TASK: usize = 4096;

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
        let face_of = self.faces.face_of_corners();
        let around = Groups::new(self.positions.len(), self.faces.corners.iter().copied());
        let least_cosine = libm::cosf(degrees.to_radians()) - 1e-6;

        // Point by point, so that each face is fetched once for each of its corners, however the file orders them.
        let of_points = |first: usize| {
            let (mut found, mut fan) = (Vec::new(), Vec::new());
            for corners in (first..around.len().min(first + POINTS_A_TASK)).map(|point| around.get(point)) {
                fan.clear();
                fan.extend(corners.iter().map(|&corner| (vectors[face_of[corner as usize] as usize], Vec3::ZERO)));
                fan.iter_mut().for_each(|(vector, unit)| *unit = vector.normalize_or_zero());
                let average = fan.iter().map(|(vector, _)| vector).sum::<Vec3>().normalize_or(Vec3::Y);
                found.extend(fan.iter().map(|&(_, unit)| {
                    if fan.len() > MAX_COMPARED {
                        return if average.dot(unit) >= least_cosine { average } else { unit.normalize_or(average) };
                    }
                    let near = fan.iter().filter(|(_, other)| unit == Vec3::ZERO || other.dot(unit) >= least_cosine);
                    near.map(|(vector, _)| vector).sum::<Vec3>().normalize_or(Vec3::Y)
                }));
            }
            found
        };
        let found: Vec<Vec<Vec3>> = (0..around.len()).into_par_iter().step_by(POINTS_A_TASK).map(of_points).collect();
        let mut normals = vec![Vec3::ZERO; face_of.len()];
        around
            .iter()
            .flatten()
            .zip(found.iter().flatten())
            .for_each(|(&corner, &normal)| normals[corner as usize] = normal);
        Attribute::floats(Domain::Corner, normals)
    }
}
