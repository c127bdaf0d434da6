//! UVs that are read straight from positions, as a slide is thrown onto a model.

use glam::{Vec2, Vec3};
use kiln_graph::value::Mesh;

use super::outline::bounds;

/// Where a point lies in the picture of a viewer on the `side` of it, which is an axis or its opposite. The picture is
/// upright, and from above it reads from +Z.
fn seen_from(side: Vec3, at: Vec3) -> Vec2 {
    let down = if side.y == 0.0 { Vec3::NEG_Y } else { Vec3::Z * side.y };
    Vec2::new(at.dot(side.cross(down)), at.dot(down))
}

/// The axis that a vector lies nearest to, with its sign.
fn nearest_side(vector: Vec3) -> Vec3 {
    let axis = vector.abs().max_position();
    Vec3::AXES[axis] * if vector[axis] < 0.0 { -1.0 } else { 1.0 }
}

/// The side from which most of the mesh is seen.
pub fn broadest_side(mesh: &Mesh) -> Vec3 {
    let vectors = || (0..mesh.faces.len()).map(|face| mesh.face_vector(face).as_dvec3());
    let axis = vectors().map(glam::DVec3::abs).sum::<glam::DVec3>().max_position();
    let facing: f64 = vectors().map(|vector| vector[axis]).sum();
    let total: f64 = vectors().map(|vector| vector[axis].abs()).sum();
    // A closed mesh faces both ways alike.
    Vec3::AXES[axis] * if facing < -0.01 * total { -1.0 } else { 1.0 }
}

/// One UV for each corner. The square covers `tile` metres, or with none the mesh's bounds.
pub fn from_plane(mesh: &Mesh, side: Vec3, tile: Option<f32>) -> Vec<Vec2> {
    let seen = Vec::from_iter(mesh.faces.corners.iter().map(|&point| seen_from(side, mesh.positions[point as usize])));
    let [min, max] = tile.map_or_else(|| bounds(seen.iter().copied()), |tile| [Vec2::ZERO, Vec2::splat(tile)]);
    let size = (max - min).max(Vec2::splat(f32::MIN_POSITIVE));
    seen.into_iter().map(|at| (at - min) / size).collect()
}

/// One UV for each corner. Each face is seen from the side that it faces most, and the square covers `tile` metres.
pub fn from_box(mesh: &Mesh, tile: f32) -> Vec<Vec2> {
    let mut uvs = Vec::with_capacity(mesh.faces.corners.len());
    for (face, points) in mesh.faces.iter().enumerate() {
        let side = nearest_side(mesh.face_vector(face));
        uvs.extend(points.iter().map(|&point| seen_from(side, mesh.positions[point as usize]) / tile));
    }
    uvs
}
