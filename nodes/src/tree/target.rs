//! Finds the branch at a point. Nodes keep one, so that a new hit shows at once.

use glam::Vec3;
use kiln_graph::value::{Footprint, Mesh, Stored};

use super::rig::Rig;
use crate::geometry::bvh::Bvh;
use crate::geometry::hierarchy::{BranchPoint, branch_points_of};

pub struct Target {
    surface: Bvh,
    triangles: Vec<[u32; 3]>,
    branch_points: Vec<BranchPoint>,
}

impl Stored for Target {
    fn measure(&self, footprint: &mut Footprint) {
        footprint.other_bytes += 80 * self.triangles.len() + size_of_val(&self.branch_points[..]);
    }
}

impl Target {
    pub fn new(mesh: &Mesh) -> Self {
        let triangles = mesh.triangle_points(&mesh.triangles());
        Self {
            surface: Bvh::new(&mesh.positions, &triangles),
            triangles,
            branch_points: branch_points_of(mesh).unwrap_or_default(),
        }
    }

    /// The nearest point of the surface, and where it sits in the tree.
    pub fn nearest(&self, point: Vec3) -> Option<(Vec3, BranchPoint)> {
        let contact = self.surface.nearest(point, f32::INFINITY, |_| !self.branch_points.is_empty())?;
        Some((
            contact.point,
            Rig::branch_point_at(&self.branch_points, self.triangles[contact.triangle], contact.weights),
        ))
    }
}
