//! `UsdSkel`: the blend shapes and the skin of a mesh, in the pose that its animation starts with.

use std::collections::HashMap;

use glam::{DMat4, DQuat, DVec3, DVec4, Mat4, Vec3};
use kiln_graph::value::Mesh;
use openusd::usd::Prim;

use super::materials::Materials;
use super::transforms;
use super::values::{ancestors, flatten, kind_of, matrices, metadata, numbers, owner_of, targets, texts};
use crate::formats::mesh::scene::deform::{blended, reshaped, skinned};

/// A joint of a skeleton, in the pose that its animation starts with.
pub struct Joint {
    pub path: String,
    /// An earlier joint.
    pub parent: Option<usize>,
    pub local: DMat4,
    pub bind: DMat4,
}

/// The joints and the weights of a mesh's points.
pub struct Weights {
    ids: Vec<f64>,
    weights: Vec<f64>,
    size: usize,
    /// 0 where one set of influences moves the whole mesh.
    stride: usize,
}

pub fn skeleton_of(prim: &Prim) -> Option<Prim> {
    inherited_target(prim, "skel:skeleton").filter(|_| root_of(prim).is_some())
}

pub fn root_of(prim: &Prim) -> Option<Prim> {
    ancestors(prim).find(|ancestor| kind_of(ancestor) == "SkelRoot")
}

pub fn animation_of(skeleton: &Prim) -> Option<Prim> {
    inherited_target(skeleton, "skel:animationSource")
}

/// The mesh stays in its own prim's space.
pub fn posed(prim: &Prim, mesh: Mesh, materials: &mut Materials) -> Mesh {
    let Some(skeleton) = skeleton_of(prim) else { return mesh };
    let animation = animation_of(&skeleton);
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
    match skin(prim, shaped.positions.len(), &skeleton) {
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
    let owner = ancestors(prim).find(|above| above.relationship(name).has_authored_targets().unwrap_or(false))?;
    Some(prim.stage().prim(targets(&owner, name).into_iter().next()?))
}

fn vectors(prim: &Prim, name: &str) -> Vec<DVec3> {
    numbers(prim, name).as_chunks().0.iter().map(|&vector| DVec3::from_array(vector)).collect()
}

/// The weight that an animation starts with for each blend shape.
pub fn first_weights(animation: &Prim) -> HashMap<String, f64> {
    texts(animation, "blendShapes").into_iter().zip(numbers(animation, "blendShapeWeights")).collect()
}

/// A mesh's blend shapes, each with the name that animations know it by.
pub fn shapes_of(prim: &Prim) -> Vec<(String, Prim)> {
    let shapes = targets(prim, "skel:blendShapeTargets").into_iter().map(|path| prim.stage().prim(path));
    texts(prim, "skel:blendShapes").into_iter().zip(shapes).collect()
}

/// Adds a blend shape at a weight to each point.
pub fn add_shape(points: &mut [Vec3], shape: &Prim, weight: f64) {
    let indices = numbers(shape, "pointIndices");
    for (attribute, share) in stages(shape, weight) {
        for (index, offset) in vectors(shape, &attribute).into_iter().enumerate() {
            let point = if indices.is_empty() { Some(index) } else { indices.get(index).map(|&point| point as usize) };
            if let Some(position) = point.and_then(|point| points.get_mut(point)) {
                *position += (offset * share).as_vec3();
            }
        }
    }
}

fn with_shapes(prim: &Prim, mesh: &Mesh, animation: &Prim) -> Mesh {
    let weights = first_weights(animation);
    let mut positions = mesh.positions.to_vec();
    for (name, shape) in shapes_of(prim) {
        if let Some(&weight) = weights.get(&name).filter(|weight| **weight != 0.0) {
            add_shape(&mut positions, &shape, weight);
        }
    }
    reshaped(mesh, positions)
}

/// A shape may have stages between none and all of it. Gives the offsets of the two around `weight`, with their shares.
fn stages(shape: &Prim, weight: f64) -> Vec<(String, f64)> {
    let mut stages = vec![(None, 0.0), (Some("offsets".to_owned()), 1.0)];
    for name in shape.property_names().unwrap_or_default() {
        let is_a_stage = name.as_str().strip_prefix("inbetweens:").is_some_and(|stage| !stage.contains(':'));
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

/// `None` if one lacks a rest pose or a bind pose.
pub fn joints_of(skeleton: &Prim) -> Option<Vec<Joint>> {
    let mut animated = HashMap::new();
    if let Some(animation) = &animation_of(skeleton) {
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
    let mut numbers = HashMap::<String, usize>::new();
    let mut joints = Vec::new();
    for (index, path) in texts(skeleton, "joints").into_iter().enumerate() {
        // Parents come first. A path may skip steps that are no joints.
        let parent = path.rmatch_indices('/').find_map(|(end, _)| numbers.get(&path[..end])).copied();
        let local = *animated.get(&path).or(rests.get(index))?;
        numbers.insert(path.clone(), index);
        joints.push(Joint { path, parent, local, bind: *binds.get(index)? });
    }
    Some(joints)
}

/// The paths of the joints that a mesh's weights number, which it may do in its own way.
pub fn joint_order(prim: &Prim, joints: &[Joint]) -> Vec<String> {
    let listed = ancestors(prim).map(|above| texts(&above, "skel:joints")).find(|order| !order.is_empty());
    listed.unwrap_or_else(|| joints.iter().map(|joint| joint.path.clone()).collect())
}

/// From a mesh's own space to the one that it was bound in.
pub fn bind_transform(prim: &Prim) -> DMat4 {
    let name = "primvars:skel:geomBindTransform";
    owner_of(prim, name).and_then(|owner| matrices(&owner, name).pop()).unwrap_or_default()
}

/// A transform for each of `count` points.
fn skin(prim: &Prim, count: usize, skeleton: &Prim) -> Option<Vec<Mat4>> {
    let joints = joints_of(skeleton)?;
    let mut poses: Vec<DMat4> = Vec::new();
    let mut by_path = HashMap::new();
    for joint in &joints {
        let pose = joint.parent.map_or(joint.local, |parent| poses[parent] * joint.local);
        poses.push(pose);
        by_path.insert(&joint.path, pose * joint.bind.inverse());
    }
    let bind = bind_transform(prim);
    let to_prim = transforms::on_stage(prim).inverse() * transforms::on_stage(skeleton);
    let matrix = |path: &String| (to_prim * by_path.get(path).copied().unwrap_or_default() * bind).as_mat4();
    let matrices = Vec::from_iter(joint_order(prim, &joints).iter().map(matrix));
    let weights = Weights::of(prim, count).filter(|_| matrices.iter().all(Mat4::is_finite))?;
    let transform = |point: usize| {
        let pulls = weights.at(point).filter_map(|(joint, weight)| Some((*matrices.get(joint)?, weight)));
        blended(pulls).unwrap_or((to_prim * bind).as_mat4())
    };
    Some((0..count).map(transform).collect())
}

impl Weights {
    /// `None` if it has none, or they do not fit so many points.
    pub fn of(prim: &Prim, count: usize) -> Option<Self> {
        let names = ["primvars:skel:jointIndices", "primvars:skel:jointWeights"];
        let size = metadata(&owner_of(prim, names[0])?.attribute(names[0]), "elementSize");
        let size = size.and_then(|size| flatten(size).pop()).map_or(1, |size| (size as usize).max(1));
        let [ids, weights] = names.map(|name| expanded(&owner_of(prim, name)?, name, size));
        let (ids, weights) = ids.zip(weights)?;
        let stride = if ids.len() == size { 0 } else { size };
        let fits = ids.len() == weights.len() && (stride == 0 || Some(ids.len()) == size.checked_mul(count));
        fits.then_some(Self { ids, weights, size, stride })
    }

    /// Each joint of a point, with its weight.
    pub fn at(&self, point: usize) -> impl Iterator<Item = (usize, f32)> {
        let first = point * self.stride;
        let pulls = self.ids[first..][..self.size].iter().zip(&self.weights[first..]);
        pulls.map(|(&id, &weight)| (id as usize, weight as f32))
    }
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
