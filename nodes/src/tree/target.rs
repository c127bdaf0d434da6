//! Finds the branch at a point. Nodes keep one, so that a new hit shows at once.

use glam::Vec3;
use kiln_graph::value::{Footprint, Mesh, Stored};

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
        self.nearest_within(point, f32::INFINITY, &self.branch_points)
    }

    /// The same within `reach`, for a tree whose branches have since been edited into `branch_points`.
    pub fn nearest_within(
        &self,
        point: Vec3,
        reach: f32,
        branch_points: &[BranchPoint],
    ) -> Option<(Vec3, BranchPoint)> {
        let contact = self.surface.nearest(point, reach, |_| !branch_points.is_empty())?;
        let corners = self.triangles[contact.triangle].map(|point| branch_points[point as usize]);
        let u = Vec3::from(corners.map(|corner| corner.u)).dot(contact.weights);
        Some((contact.point, BranchPoint { u, ..corners[contact.weights.max_position()] }))
    }
}
