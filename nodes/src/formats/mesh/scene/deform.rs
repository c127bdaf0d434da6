//! Shape weights and skins, once a reader has worked out what they do to each point.

use glam::{Affine3A, Mat3, Mat4, Quat, Vec3};
use kiln_graph::value::Mesh;
use kiln_graph::value::mesh::{Attribute, Domain, names};
use rustc_hash::FxHashMap;

use crate::geometry::rebuild::flipped;
use crate::geometry::skinning::deformed;

/// Moves the points. Each normal turns as the faces that share it do, so hard edges stay hard and smooth ones smooth.
pub fn reshaped(mesh: &Mesh, positions: Vec<Vec3>) -> Mesh {
    if positions[..] == mesh.positions[..] {
        return mesh.clone();
    }
    let mut moved = Mesh { positions: positions.into(), ..mesh.clone() };
    let Some(normals) = mesh.attribute(names::NORMAL) else { return moved };
    let (domain, normals) = (normals.domain, mesh.on_corners(normals));
    let normal_at = |corner: usize| normals.get(corner).truncate();
    let fan_of = |corner: usize| (mesh.faces.corners[corner], normal_at(corner).to_array().map(f32::to_bits));

    let mut fans: FxHashMap<_, [Vec3; 2]> = FxHashMap::default();
    for face in 0..mesh.faces.len() {
        let (before, after) = (mesh.face_vector(face), moved.face_vector(face));
        for corner in mesh.faces.range(face) {
            let sums = fans.entry(fan_of(corner)).or_default();
            *sums = [sums[0] + before, sums[1] + after];
        }
    }
    let turned = (0..mesh.faces.corners.len()).map(|corner| match fans[&fan_of(corner)].map(Vec3::try_normalize) {
        [Some(before), Some(after)] => Quat::from_rotation_arc(before, after) * normal_at(corner),
        _ => normal_at(corner),
    });
    if domain == Domain::Point {
        let mut on_points = vec![Vec3::Y; mesh.positions.len()];
        for (&point, normal) in mesh.faces.corners.iter().zip(turned) {
            on_points[point as usize] = normal;
        }
        moved.set(names::NORMAL, Attribute::floats(Domain::Point, on_points));
    } else {
        moved.set(names::NORMAL, Attribute::floats(Domain::Corner, turned.collect()));
    }
    moved
}

/// Moves each point by a transform of its own. A skin that mirrors the mesh turns its faces over.
pub fn skinned(mesh: &Mesh, transforms: &[Mat4]) -> Mesh {
    let posed = deformed(mesh, &Vec::from_iter(transforms.iter().copied().map(Affine3A::from_mat4)));
    let mirrored = transforms.iter().filter(|matrix| Mat3::from_mat4(**matrix).determinant() < 0.0).count();
    if 2 * mirrored > transforms.len() { flipped(&posed) } else { posed }
}

/// The weighted mean of joints' transforms, since files' weights often miss a sum of 1. `None` with no weight at all.
pub fn blended(pulls: impl Iterator<Item = (Mat4, f32)>) -> Option<Mat4> {
    let (mut sum, mut total) = (Mat4::ZERO, 0.0);
    for (joint, weight) in pulls.filter(|(_, weight)| *weight != 0.0) {
        sum += joint * weight;
        total += weight;
    }
    (total > 0.0).then(|| sum * total.recip())
}
