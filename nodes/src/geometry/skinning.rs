//! Linear blend skinning and shape keys, on the CPU.

use glam::{Affine3A, Mat3A, Vec3, Vec4};
use kiln_graph::value::Mesh;
use kiln_graph::value::mesh::{Attribute, Domain, Rig, names};

use super::placing::{cofactors, map_attribute};
use super::weights::{influences, on_points};

/// Changes each element of an attribute of points or corners, with the point that it lies on.
fn map_by_point<T: bytemuck::Pod>(mesh: &mut Mesh, name: &str, change: impl Fn(usize, T) -> T) {
    let Some(attribute) = mesh.attribute(name) else { return };
    if attribute.domain == Domain::Point {
        return map_attribute(mesh, name, change);
    }
    mesh.set(name, mesh.on_corners(attribute));
    let corners = mesh.faces.corners.clone();
    map_attribute(mesh, name, |corner, item| change(corners[corner] as usize, item));
}

/// Turns and scales what the shape keys add to each point, by that point's matrix.
pub fn turn_shapes(mesh: &mut Mesh, linear: impl Fn(usize) -> Mat3A) {
    let prefix = format!("{}shape", Rig::PREFIX);
    for name in Vec::from_iter(mesh.attributes.keys().filter(|name| name.starts_with(&prefix)).cloned()) {
        if name.ends_with("offset") {
            map_by_point(mesh, &name, |point, offset: Vec3| linear(point) * offset);
        } else {
            let turned = |point, change: Vec3| (cofactors(linear(point).into()) * change).normalize_or_zero();
            map_by_point(mesh, &name, |point, change: Vec3| turned(point, change) * change.length());
        }
    }
}

/// Moves each point by a transform of its own, with its normal, its tangent and its shape keys.
pub fn deformed(mesh: &Mesh, transforms: &[Affine3A]) -> Mesh {
    let mut moved = mesh.clone();
    moved.positions = mesh.positions.iter().zip(transforms).map(|(&at, to)| to.transform_point3(at)).collect();
    map_by_point(&mut moved, names::NORMAL, |point, normal: Vec3| {
        (cofactors(transforms[point].matrix3.into()) * normal).normalize_or(normal)
    });
    map_by_point(&mut moved, names::TANGENT, |point, tangent: [f32; 4]| {
        let linear = transforms[point].matrix3;
        let direction = (linear * Vec3::from_slice(&tangent)).normalize_or(Vec3::X);
        direction.extend(tangent[3] * linear.determinant().signum()).to_array()
    });
    turn_shapes(&mut moved, |point| transforms[point].matrix3);
    moved
}

/// The mesh with its shape keys at these weights in place of the saved ones.
fn with_weights(mesh: &Mesh, rig: &Rig, weights: &[f32]) -> Mesh {
    let mut shaped = mesh.clone();
    let mut positions = mesh.positions.to_vec();
    let mut turns = vec![Vec4::ZERO; positions.len()];
    for (index, (shape, weight)) in rig.shapes.iter().zip(weights).enumerate() {
        let change = weight - shape.saved_weight;
        if change == 0.0 {
            continue;
        }
        let [offsets, normals] = shape_on_points(mesh, index);
        for point in 0..positions.len() {
            positions[point] += offsets.as_ref().map_or(Vec3::ZERO, |deltas| deltas.get(point).truncate() * change);
            turns[point] += normals.as_ref().map_or(Vec4::ZERO, |deltas| deltas.get(point) * change);
        }
    }
    shaped.positions = positions.into();
    map_by_point(&mut shaped, names::NORMAL, |point, normal: Vec3| {
        (normal + turns[point].truncate()).normalize_or(normal)
    });
    shaped
}

/// What a shape key adds to each point's position, and to its normal.
pub fn shape_on_points(mesh: &Mesh, shape: usize) -> [Option<Attribute>; 2] {
    Rig::shape_attributes(shape).map(|name| Some(on_points(mesh, mesh.attribute(&name)?)))
}

/// For each point, the way from the saved pose to the bind pose.
fn unposing(mesh: &Mesh, rig: &Rig) -> Vec<Affine3A> {
    let saved = rig.skin_matrices(&rig.saved_stance());
    let inverses = influences(mesh).into_iter().map(|influence| influence.blend(&saved).inverse());
    inverses.map(|inverse| if inverse.is_finite() { inverse } else { Affine3A::IDENTITY }).collect()
}

/// As a file holds it: in the bind pose, with none of any shape key.
pub fn in_bind_pose(mesh: &Mesh, rig: &Rig) -> Mesh {
    let bare = with_weights(&mesh.with_normals(), rig, &vec![0.0; rig.shapes.len()]);
    if rig.is_saved_as_bound() { bare } else { deformed(&bare, &unposing(mesh, rig)) }
}

/// The still mesh that its rig gives at a second of the timeline.
pub fn posed(mesh: &Mesh, time: f64) -> Mesh {
    let Some(rig) = mesh.rig.as_ref().filter(|rig| rig.playing.is_some()) else { return without_rig(mesh.clone()) };
    let stance = rig.stance_at(time);
    let matrices = rig.skin_matrices(&stance);
    let mut transforms = unposing(mesh, rig);
    for (transform, influence) in transforms.iter_mut().zip(influences(mesh)) {
        *transform = influence.blend(&matrices) * *transform;
    }
    // Normals come first, or those of a bent joint would find hard edges there.
    deformed(&without_rig(with_weights(&mesh.with_normals(), rig, &stance.weights)), &transforms)
}

/// In its saved pose.
pub fn without_rig(mut mesh: Mesh) -> Mesh {
    mesh.rig = None;
    mesh.attributes.retain(|name, _| !name.starts_with(Rig::PREFIX));
    mesh
}
