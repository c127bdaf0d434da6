//! `UsdSkel`: the blend shapes and the skin of a mesh, in the pose that its animation starts with.

use std::collections::HashMap;

use glam::{DMat4, DQuat, DVec3, DVec4, Mat4};
use kiln_graph::value::Mesh;
use openusd::usd::Prim;

use super::materials::Materials;
use super::transforms;
use super::values::{ancestors, flatten, kind_of, matrices, metadata, numbers, owner_of, targets, texts};
use crate::formats::mesh::scene::deform::{blended, reshaped, skinned};

/// The mesh stays in its own prim's space.
pub fn posed(prim: &Prim, mesh: Mesh, materials: &mut Materials) -> Mesh {
    let Some(skeleton) = inherited_target(prim, "skel:skeleton") else { return mesh };
    if !ancestors(prim).any(|ancestor| kind_of(&ancestor) == "SkelRoot") {
        return mesh;
    }
    let animation = inherited_target(&skeleton, "skel:animationSource");
    let shaped = match &animation {
        Some(animation) => with_shapes(prim, &mesh, animation),
        None => mesh,
    };
    if owner_of(prim, "primvars:skel:jointIndices").is_none() {
        return shaped;
    }
    let method = owner_of(prim, "primvars:skel:skinningMethod");
    if method.is_some_and(|owner| texts(&owner, "primvars:skel:skinningMethod") == ["dualQuaternion"]) {
        materials.warn("a skin that uses dual quaternions is blended linearly".into());
    }
    match skin(prim, shaped.positions.len(), &skeleton, animation.as_ref()) {
        Some(transforms) => skinned(&shaped, &transforms),
        None => {
            materials.warn(format!(
                "the skin of {} does not fit its mesh or skeleton, and is not applied",
                prim.path().as_str()
            ));
            shaped
        }
    }
}

/// The nearest prim that has the relationship decides, even if it names nothing.
fn inherited_target(prim: &Prim, name: &str) -> Option<Prim> {
    let owner = ancestors(prim).find(|own| own.relationship(name).has_authored_targets().unwrap_or(false))?;
    Some(prim.stage().prim(targets(&owner, name).into_iter().next()?))
}

fn vectors(prim: &Prim, name: &str) -> Vec<DVec3> {
    numbers(prim, name).as_chunks().0.iter().map(|&vector| DVec3::from_array(vector)).collect()
}

fn with_shapes(prim: &Prim, mesh: &Mesh, animation: &Prim) -> Mesh {
    let weights: HashMap<String, f64> =
        texts(animation, "blendShapes").into_iter().zip(numbers(animation, "blendShapeWeights")).collect();
    let mut positions = mesh.positions.to_vec();
    for (name, path) in texts(prim, "skel:blendShapes").iter().zip(targets(prim, "skel:blendShapeTargets")) {
        let Some(&weight) = weights.get(name).filter(|weight| **weight != 0.0) else { continue };
        let shape = prim.stage().prim(path);
        let points = numbers(&shape, "pointIndices");
        for (attribute, share) in stages(&shape, weight) {
            for (index, offset) in vectors(&shape, &attribute).into_iter().enumerate() {
                let point =
                    if points.is_empty() { Some(index) } else { points.get(index).map(|&point| point as usize) };
                if let Some(position) = point.and_then(|point| positions.get_mut(point)) {
                    *position += (offset * share).as_vec3();
                }
            }
        }
    }
    reshaped(mesh, positions)
}

/// A shape may have stages between none and all of it. Gives the offsets of the two around `weight`, with their shares.
fn stages(shape: &Prim, weight: f64) -> Vec<(String, f64)> {
    let mut stages = vec![(None, 0.0), (Some("offsets".to_owned()), 1.0)];
    for name in shape.property_names().unwrap_or_default() {
        let is_a_stage = name.as_str().strip_prefix("inbetweens:").is_some_and(|own| !own.contains(':'));
        let at = metadata(&shape.attribute(name.as_str()), "weight").and_then(|at| flatten(at).pop());
        if let Some(at) = at.filter(|at| is_a_stage && stages.iter().all(|(_, other)| other != at)) {
            stages.push((Some(name.as_str().to_owned()), at));
        }
    }
    stages.sort_by(|a, b| a.1.total_cmp(&b.1));
    let upper = stages.partition_point(|(_, at)| *at < weight).clamp(1, stages.len() - 1);
    let ((low, from), (high, to)) = (stages[upper - 1].clone(), stages[upper].clone());
    let share = (weight - from) / (to - from);
    [(low, 1.0 - share), (high, share)].into_iter().filter_map(|(name, share)| Some((name?, share))).collect()
}

/// For each joint by its path, what takes a point from where it was bound to the skeleton's space.
fn joint_transforms(skeleton: &Prim, animation: Option<&Prim>) -> Option<Vec<(String, DMat4)>> {
    let mut animated = HashMap::new();
    if let Some(animation) = animation {
        let (moves, scales) = (vectors(animation, "translations"), vectors(animation, "scales"));
        let turns = numbers(animation, "rotations");
        for (index, joint) in texts(animation, "joints").into_iter().enumerate() {
            let (Some(&place), Some(&turn)) = (moves.get(index), turns.as_chunks().0.get(index)) else { break };
            let turn = DQuat::from_vec4(DVec4::from_array(turn).normalize_or(DVec4::W));
            let scale = scales.get(index).copied().unwrap_or(DVec3::ONE);
            animated.insert(joint, DMat4::from_scale_rotation_translation(scale, turn, place));
        }
    }
    let (rests, binds) = (matrices(skeleton, "restTransforms"), matrices(skeleton, "bindTransforms"));
    let (mut posed, mut joints) = (HashMap::<String, DMat4>::new(), Vec::new());
    for (index, joint) in texts(skeleton, "joints").into_iter().enumerate() {
        // Parents come first. A path may skip steps that are no joints.
        let parent = joint.rmatch_indices('/').find_map(|(end, _)| posed.get(&joint[..end]));
        let pose = *parent.unwrap_or(&DMat4::IDENTITY) * *animated.get(&joint).or(rests.get(index))?;
        posed.insert(joint.clone(), pose);
        joints.push((joint, pose * binds.get(index)?.inverse()));
    }
    Some(joints)
}

/// A transform for each of `count` points.
fn skin(prim: &Prim, count: usize, skeleton: &Prim, animation: Option<&Prim>) -> Option<Vec<Mat4>> {
    let mut joints = joint_transforms(skeleton, animation)?;
    // A mesh may number the joints in its own way.
    if let Some(order) = ancestors(prim).map(|own| texts(&own, "skel:joints")).find(|order| !order.is_empty()) {
        let by_name: HashMap<String, DMat4> = joints.into_iter().collect();
        joints =
            order.into_iter().map(|name| (name.clone(), by_name.get(&name).copied().unwrap_or_default())).collect();
    }
    let bind = owner_of(prim, "primvars:skel:geomBindTransform");
    let bind = bind.and_then(|owner| matrices(&owner, "primvars:skel:geomBindTransform").pop()).unwrap_or_default();
    let to_prim = transforms::on_stage(prim).inverse() * transforms::on_stage(skeleton);
    let joints: Vec<Mat4> = joints.into_iter().map(|(_, joint)| (to_prim * joint * bind).as_mat4()).collect();
    let unmoved = (to_prim * bind).as_mat4();

    let ([ids, weights], size) = influences(prim)?;
    // One set of influences moves the whole mesh.
    let stride = if ids.len() == size { 0 } else { size };
    let fits = ids.len() == weights.len() && (stride == 0 || Some(ids.len()) == size.checked_mul(count));
    if !fits || !joints.iter().all(Mat4::is_finite) {
        return None;
    }
    let transform = |point: usize| {
        let pulls = ids[point * stride..][..size].iter().zip(&weights[point * stride..]);
        let pulls = pulls.filter_map(|(&id, &weight)| Some((*joints.get(id as usize)?, weight as f32)));
        blended(pulls).unwrap_or(unmoved)
    };
    Some((0..count).map(transform).collect())
}

/// The joints and their weights, and how many of them a point has.
fn influences(prim: &Prim) -> Option<([Vec<f64>; 2], usize)> {
    let names = ["primvars:skel:jointIndices", "primvars:skel:jointWeights"];
    let size = metadata(&owner_of(prim, names[0])?.attribute(names[0]), "elementSize");
    let size = size.and_then(|size| flatten(size).pop()).map_or(1, |size| (size as usize).max(1));
    let [ids, weights] = names.map(|name| expanded(&owner_of(prim, name)?, name, size));
    Some(([ids?, weights?], size))
}

/// A primvar's values in the order of its indices, each of which names `size` of them.
fn expanded(prim: &Prim, name: &str, size: usize) -> Option<Vec<f64>> {
    let (values, order) = (numbers(prim, name), numbers(prim, &format!("{name}:indices")));
    if order.is_empty() {
        return Some(values);
    }
    kiln_graph::memory::check(order.len(), size.checked_mul(size_of::<f64>())?).ok()?;
    let elements: Option<Vec<&[f64]>> =
        order.iter().map(|&index| values.chunks_exact(size).nth(index as usize)).collect();
    Some(elements?.concat())
}
