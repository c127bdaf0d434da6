//! Skin weights: which bones move each point, and how much.

use std::ops::{Add, Mul};

use glam::{Affine3A, Mat3A, Vec3A, Vec4};
use kiln_graph::value::Mesh;
use kiln_graph::value::mesh::{Attribute, Domain, Rig};
use kiln_graph::{Result, memory};
use rayon::prelude::*;

/// Up to four bones, strongest first, which is what all four engines play. The weights sum to 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Influence {
    pub bones: [usize; 4],
    pub weights: [f32; 4],
}

impl Influence {
    pub fn of_bone(bone: usize) -> Self {
        Self { bones: [bone, 0, 0, 0], weights: [1.0, 0.0, 0.0, 0.0] }
    }

    /// From an element of each of the two attributes. With no weights, it stays with the root.
    pub fn stored(bones: Vec4, weights: Vec4) -> Self {
        if weights == Vec4::ZERO {
            return Self::of_bone(0);
        }
        Self { bones: bones.to_array().map(|bone| bone as usize), weights: weights.into() }
    }

    /// The strongest of any number of pulls, which may name a bone twice. `None` with no weight at all.
    pub fn strongest(pulls: impl IntoIterator<Item = (usize, f32)>) -> Option<Self> {
        let mut sums: Vec<(usize, f32)> = Vec::new();
        for (bone, weight) in pulls.into_iter().filter(|(_, weight)| weight.is_normal() && *weight > 0.0) {
            match sums.iter_mut().find(|(known, _)| *known == bone) {
                Some((_, sum)) => *sum += weight,
                None => sums.push((bone, weight)),
            }
        }
        sums.sort_by(|a, b| b.1.total_cmp(&a.1));
        sums.truncate(4);
        let total: f32 = sums.iter().map(|(_, weight)| weight).sum();
        let mut strongest = Self { bones: [0; 4], weights: [0.0; 4] };
        for (slot, (bone, weight)) in sums.into_iter().enumerate() {
            strongest.bones[slot] = bone;
            strongest.weights[slot] = weight / total;
        }
        total.is_normal().then_some(strongest)
    }

    pub fn pulls(self) -> impl Iterator<Item = (usize, f32)> {
        self.bones.into_iter().zip(self.weights).filter(|(_, weight)| *weight > 0.0)
    }

    /// The weighted mean of a value that each bone has.
    pub fn mean<T: Mul<f32, Output = T> + Add<Output = T>>(self, of_bone: impl Fn(usize) -> T) -> T {
        let first = of_bone(self.bones[0]) * self.weights[0];
        self.pulls().skip(1).fold(first, |sum, (bone, weight)| sum + of_bone(bone) * weight)
    }

    pub fn blend(self, matrices: &[Affine3A]) -> Affine3A {
        Affine3A {
            matrix3: self.mean::<Mat3A>(|bone| matrices[bone].matrix3),
            translation: self.mean::<Vec3A>(|bone| matrices[bone].translation),
        }
    }
}

/// An attribute on the points. Where a point's corners differ, one of them decides, since bones cannot be averaged.
pub fn on_points(mesh: &Mesh, attribute: &Attribute) -> Attribute {
    if attribute.domain != Domain::Corner || mesh.faces.is_empty() {
        return attribute.clone();
    }
    let mut corners = vec![0; mesh.positions.len()];
    for (corner, &point) in (0..).zip(&*mesh.faces.corners) {
        corners[point as usize] = corner;
    }
    attribute.gather(Domain::Point, &corners)
}

/// For each point. One that has no weights stays with the root.
pub fn influences(mesh: &Mesh) -> Vec<Influence> {
    let Some((bones, weights)) = mesh.attribute(Rig::BONES).zip(mesh.attribute(Rig::WEIGHTS)) else {
        return vec![Influence::of_bone(0); mesh.positions.len()];
    };
    let [bones, weights] = [bones, weights].map(|attribute| on_points(mesh, attribute));
    (0..mesh.positions.len()).map(|point| Influence::stored(bones.get(point), weights.get(point))).collect()
}

pub fn set_influences(mesh: &mut Mesh, influences: &[Influence]) {
    let bones = influences.iter().map(|influence| influence.bones.map(|bone| bone as f32));
    let weights = influences.iter().map(|influence| influence.weights);
    mesh.set(Rig::BONES, Attribute::floats(Domain::Point, bones.collect()));
    mesh.set(Rig::WEIGHTS, Attribute::floats(Domain::Point, weights.collect()));
}

/// Gives each bone in the mesh's weights another number.
pub fn renumber_bones(mesh: &mut Mesh, new_number: impl Fn(usize) -> usize) {
    let renumbered = |old: Influence| {
        Influence::strongest(old.pulls().map(|(bone, weight)| (new_number(bone), weight))).unwrap_or(old)
    };
    set_influences(mesh, &Vec::from_iter(influences(mesh).into_iter().map(renumbered)));
}

/// The attribute with the weights of the four bones from `4 * group` on.
fn group_name(group: usize) -> String {
    format!("{}weights{group}", Rig::PREFIX)
}

/// Gives each bone a weight of its own on every point, so that a node can interpolate those, up to `points` of them.
pub fn spread(mesh: &mut Mesh, points: usize) -> Result<()> {
    let Some(rig) = &mesh.rig else { return Ok(()) };
    let mut groups = vec![Vec::new(); rig.bones.len().div_ceil(4)];
    memory::check(points, size_of::<Vec4>() * groups.len())?;
    for (point, influence) in influences(mesh).into_iter().enumerate() {
        for (bone, weight) in influence.pulls() {
            groups[bone / 4].resize(mesh.positions.len(), [0.0f32; 4]);
            groups[bone / 4][point][bone % 4] = weight;
        }
    }
    mesh.attributes.retain(|name, _| name != Rig::BONES && name != Rig::WEIGHTS);
    for (group, weights) in groups.into_iter().enumerate().filter(|(_, weights)| !weights.is_empty()) {
        mesh.set(group_name(group), Attribute::floats(Domain::Point, weights));
    }
    Ok(())
}

/// Undoes [`spread`].
pub fn gather(mesh: &mut Mesh) {
    let Some(rig) = &mesh.rig else { return };
    let mut groups = Vec::new();
    for group in 0..rig.bones.len().div_ceil(4) {
        if let Some(weights) = mesh.attributes.remove(&group_name(group)) {
            groups.push((4 * group, on_points(mesh, &weights)));
        }
    }
    let influence = |point: usize| {
        let pulls = groups.iter().flat_map(|(first, weights)| (*first..).zip(weights.get(point).to_array()));
        Influence::strongest(pulls).unwrap_or(Influence::of_bone(0))
    };
    let influences: Vec<Influence> = (0..mesh.positions.len()).into_par_iter().map(influence).collect();
    set_influences(mesh, &influences);
}
