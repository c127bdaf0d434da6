//! How much of what lies behind it a tree hides, by parallel rays from several sides.

use glam::{Vec3, Vec4, vec3};
use kiln_graph::Result;
use kiln_graph::eval::Progress;
use kiln_graph::value::mesh::{Domain, names};
use kiln_graph::value::{Alpha, Mesh};
use rayon::prelude::*;

use super::patch::Triangle;
use crate::geometry::bvh::{Bvh, Contact};

/// Far trees are seen from the side, or from a little above.
const DIRECTIONS: [Vec3; 5] =
    [vec3(1.0, 0.0, 0.1), vec3(0.7, -0.2, 0.7), vec3(-0.1, 0.0, 1.0), vec3(-0.7, -0.2, 0.7), vec3(0.3, -0.8, -0.5)];
const RAYS_A_SIDE: usize = 96;

pub struct Views {
    middle: Vec3,
    radius: f32,
}

impl Views {
    pub fn around(mesh: &Mesh) -> Self {
        let [min, max] = mesh.bounds().unwrap_or_default();
        Self { middle: min.midpoint(max), radius: min.distance(max) / 2.0 }
    }

    /// How many of the rays a mesh of triangles stops.
    pub fn cover(&self, mesh: &Mesh, progress: &Progress) -> Result<usize> {
        let triangles = Vec::from_iter(Triangle::all_of(mesh).map(|triangle| triangle.points));
        let bvh = Bvh::new(&mesh.positions, &triangles);
        let offset = |index: usize| self.radius * ((2 * index + 1) as f32 / RAYS_A_SIDE as f32 - 1.0);
        let stopped_in_row = |row: usize| {
            progress.check()?;
            let direction = DIRECTIONS[row / RAYS_A_SIDE].normalize();
            let (across, up) = direction.any_orthonormal_pair();
            let start = self.middle - 2.0 * self.radius * direction + up * offset(row % RAYS_A_SIDE);
            let is_stopped = |column: &usize| {
                bvh.cast(start + across * offset(*column), direction, |contact| is_solid(mesh, contact)).is_some()
            };
            Ok((0..RAYS_A_SIDE).filter(is_stopped).count())
        };
        (0..DIRECTIONS.len() * RAYS_A_SIDE).into_par_iter().map(stopped_in_row).sum()
    }
}

/// Whether the material is there, and not cut out.
fn is_solid(mesh: &Mesh, contact: &Contact) -> bool {
    let id = mesh.ids(names::MATERIAL, Domain::Face).map_or(0, |ids| ids[contact.triangle]);
    let Some(material) = mesh.materials.get(id as usize) else { return true };
    let cutoff = match material.alpha {
        Alpha::Opaque => return true,
        Alpha::Cutout(cutoff) => cutoff,
        Alpha::Blend => 0.5,
    };
    let Some(map) = &material.base_color_map else { return true };
    let Some(uvs) = mesh.attribute(&names::uv(map.uv_set)).filter(|uvs| uvs.domain == Domain::Point) else {
        return true;
    };
    let points = mesh.faces.points(contact.triangle);
    let uv = (0..3).map(|corner| uvs.get(points[corner] as usize) * contact.weights[corner]).sum::<Vec4>();
    map.sample(map.transform.transform_point2(uv.truncate().truncate())).w * material.base_color.w >= cutoff
}
