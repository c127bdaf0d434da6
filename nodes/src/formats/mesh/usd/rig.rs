//! A stage's prims and joints as bones, its blend shapes as shape keys, and its time samples as clips.

use std::collections::{BTreeMap, HashMap};

use glam::{Affine3A, DMat4, Vec3, Vec4};
use kiln_graph::value::Mesh;
use kiln_graph::value::mesh::{Channel, Track, Transform};
use kiln_graph::{Result, fail};
use openusd::sdf::Path;
use openusd::usd::{Prim, Stage};

use super::skeleton::{self, Joint, Weights};
use super::transforms;
use super::values::{ancestors, flatten, kind_of, samples, texts};
use crate::formats::mesh::scene::rigging::{ROOT, Rigging, linear_track, set_shape};
use crate::geometry::weights::{Influence, set_influences};

/// Between two samples of a prim's operations, up to this many more follow a rotation by any angle.
const MAX_FRAMES_BETWEEN: f64 = 64.0;
const DEFAULT_CODES_A_SECOND: f64 = 24.0;

pub struct RigReader {
    rigging: Rigging,
    /// The bone that turns the stage into metres, with Y up.
    stage_bone: usize,
    bones: HashMap<Path, usize>,
    /// By their paths, in a fixed order.
    skeletons: BTreeMap<String, Skeleton>,
    /// Those of the prims' own operations.
    tracks: Vec<Track>,
    start_code: f64,
    codes_a_second: f64,
}

struct Skeleton {
    prim: Prim,
    joints: Vec<Joint>,
    /// For each joint.
    bones: Vec<usize>,
    /// The shape keys of its meshes, with the names that animations know them by.
    shapes: Vec<(String, usize)>,
}

fn affine(matrix: DMat4) -> Affine3A {
    Affine3A::from_mat4(matrix.as_mat4())
}

impl RigReader {
    /// `None` if none of these prims can move.
    pub fn new<'a>(stage: &Stage, world: DMat4, mut prims: impl Iterator<Item = &'a Prim>) -> Result<Option<Self>> {
        let setting = |name: &str| stage.stage_metadata(name).ok().flatten().and_then(|value| flatten(value).pop());
        let start_code = setting("startTimeCode").unwrap_or_default();
        let has_frames = setting("endTimeCode").is_some_and(|end| end > start_code);
        if !has_frames && !prims.any(|prim| skeleton::skeleton_of(prim).is_some()) {
            return Ok(None);
        }
        let rate = setting("timeCodesPerSecond").or(setting("framesPerSecond")).filter(|rate| *rate > 0.0);
        let mut rigging = Rigging::default();
        let stage_bone = rigging.add_bone("Stage", ROOT, Transform::nearest(affine(world)))?;
        Ok(Some(Self {
            rigging,
            stage_bone,
            bones: HashMap::new(),
            skeletons: BTreeMap::new(),
            tracks: Vec::new(),
            start_code,
            codes_a_second: rate.unwrap_or(DEFAULT_CODES_A_SECOND),
        }))
    }

    fn seconds(&self, code: f64) -> f64 {
        (code - self.start_code) / self.codes_a_second
    }

    fn bone(&mut self, prim: &Prim) -> Result<usize> {
        let unknown = Vec::from_iter(ancestors(prim).take_while(|ancestor| !self.bones.contains_key(ancestor.path())));
        for ancestor in unknown.iter().rev() {
            let ignores_parent = texts(ancestor, "xformOpOrder").iter().any(|name| name == "!resetXformStack!");
            let parent = ancestor.path().parent().filter(|_| !ignores_parent).and_then(|path| self.bones.get(&path));
            let saved = Transform::nearest(affine(transforms::below(DMat4::IDENTITY, DMat4::IDENTITY, ancestor)));
            let name = ancestor.path().name().unwrap_or_default();
            let bone = self.rigging.add_bone(name, parent.copied().unwrap_or(self.stage_bone), saved)?;
            self.bones.insert(ancestor.path().clone(), bone);
            self.add_motion(ancestor, bone);
        }
        Ok(self.bones.get(prim.path()).copied().unwrap_or(self.stage_bone))
    }

    fn add_motion(&mut self, prim: &Prim, bone: usize) {
        let codes = transforms::sample_times(prim);
        let [_, .., last] = codes[..] else { return };
        let mut frames = Vec::new();
        for pair in codes.windows(2) {
            let steps = (pair[1] - pair[0]).round().clamp(1.0, MAX_FRAMES_BETWEEN);
            frames.extend((0..steps as u32).map(|step| pair[0] + (pair[1] - pair[0]) * f64::from(step) / steps));
        }
        frames.push(last);
        let key = |code: f64| (self.seconds(code), Transform::nearest(affine(transforms::local_at(prim, code))));
        let keys = Vec::from_iter(frames.into_iter().map(key));
        if keys.iter().all(|(_, transform)| *transform == keys[0].1) {
            return;
        }
        let track = |channel, value: fn(&Transform) -> Vec4| {
            linear_track(channel, keys.iter().map(|(seconds, transform)| (*seconds, value(transform))))
        };
        self.tracks.extend([
            track(Channel::Translation(bone), |key| key.translation.extend(0.0)),
            track(Channel::Rotation(bone), |key| key.rotation.into()),
            track(Channel::Scale(bone), |key| key.scale.extend(0.0)),
        ]);
    }

    /// Takes it out of the list, or reads it.
    fn take_skeleton(&mut self, prim: Prim) -> Result<Skeleton> {
        if let Some(known) = self.skeletons.remove(prim.path().as_str()) {
            return Ok(known);
        }
        let top = self.bone(&prim)?;
        let joints = skeleton::joints_of(&prim).unwrap_or_default();
        let mut bones = Vec::new();
        for joint in &joints {
            let name = joint.path.rsplit('/').next().unwrap_or_default();
            let parent = joint.parent.map_or(top, |parent| bones[parent]);
            bones.push(self.rigging.add_bone(name, parent, Transform::nearest(affine(joint.local)))?);
        }
        Ok(Skeleton { prim, joints, bones, shapes: Vec::new() })
    }

    /// Gives a prim's shape its weights and its shape keys, before it is posed.
    pub fn bind(&mut self, prim: &Prim, mesh: &mut Mesh) -> Result<()> {
        let bone = self.bone(prim)?;
        *mesh = self.rigging.hung(mesh, bone);
        let Some(skeleton) = skeleton::skeleton_of(prim) else { return Ok(()) };
        let mut skeleton = self.take_skeleton(skeleton)?;
        self.add_shapes(prim, mesh, &mut skeleton)?;
        if let Some(weights) = Weights::of(prim, mesh.positions.len()).filter(|_| !skeleton.joints.is_empty()) {
            self.add_skin(prim, mesh, &skeleton, &weights)?;
        }
        self.skeletons.insert(skeleton.prim.path().as_str().to_owned(), skeleton);
        Ok(())
    }

    fn add_shapes(&mut self, prim: &Prim, mesh: &mut Mesh, skeleton: &mut Skeleton) -> Result<()> {
        let weights =
            skeleton::animation_of(&skeleton.prim).map(|clip| skeleton::first_weights(&clip)).unwrap_or_default();
        let mut shapes = Vec::new();
        for (name, source) in skeleton::shapes_of(prim) {
            let shape = self.rigging.add_shape(&name, weights.get(&name).copied().unwrap_or_default() as f32);
            skeleton.shapes.push((name, shape));
            shapes.push((shape, source));
        }
        self.rigging.count_points(mesh.positions.len())?;
        for (shape, source) in shapes {
            let mut offsets = vec![Vec3::ZERO; mesh.positions.len()];
            skeleton::add_shape(&mut offsets, &source, 1.0);
            set_shape(mesh, shape, [Some(offsets), None]);
        }
        Ok(())
    }

    fn add_skin(&mut self, prim: &Prim, mesh: &mut Mesh, skeleton: &Skeleton, weights: &Weights) -> Result<()> {
        let bind = skeleton::bind_transform(prim);
        let numbers: HashMap<&String, usize> = skeleton.joints.iter().map(|joint| &joint.path).zip(0..).collect();
        let mut joints = Vec::new();
        for path in skeleton::joint_order(prim, &skeleton.joints) {
            let Some(&joint) = numbers.get(&path) else { fail!("the joint \"{path}\" is missing from its skeleton") };
            joints.push((skeleton.bones[joint], affine(skeleton.joints[joint].bind.inverse() * bind)));
        }
        let bones = self.rigging.add_skin(&joints)?;
        let unweighted = self.rigging.rigid(self.bones[skeleton.prim.path()]);
        let mut influences = Vec::new();
        for point in 0..mesh.positions.len() {
            if let Some((joint, _)) = weights.at(point).find(|(joint, weight)| *joint >= bones.len() && *weight > 0.0) {
                fail!("point {point} follows joint {joint}, which is missing");
            }
            let pulls = weights.at(point).filter_map(|(joint, weight)| Some((*bones.get(joint)?, weight)));
            influences.push(Influence::strongest(pulls).unwrap_or(unweighted));
        }
        set_influences(mesh, &influences);
        Ok(())
    }

    /// What the stage plays is the first clip. Each other animation beside a skeleton is one more.
    pub fn finish(mut self) -> Result<Rigging> {
        let mut played = (String::from("Animation"), std::mem::take(&mut self.tracks));
        let mut others = Vec::new();
        let bound = Vec::from_iter(self.skeletons.values().filter_map(|known| skeleton::animation_of(&known.prim)));
        for skeleton in self.skeletons.values() {
            let name_of = |animation: &Prim| animation.path().name().unwrap_or_default().to_owned();
            if let Some(animation) = skeleton::animation_of(&skeleton.prim) {
                played.0 = name_of(&animation);
                played.1.extend(self.tracks_of(&animation, skeleton));
            }
            for animation in skeleton::root_of(&skeleton.prim).into_iter().flat_map(animations_under) {
                if bound.iter().all(|known| known.path() != animation.path()) {
                    others.push((name_of(&animation), self.tracks_of(&animation, skeleton)));
                }
            }
        }
        for (name, tracks) in [played].into_iter().chain(others).filter(|(_, tracks)| !tracks.is_empty()) {
            self.rigging.add_clip(&name, tracks)?;
        }
        Ok(self.rigging)
    }

    fn tracks_of(&self, animation: &Prim, skeleton: &Skeleton) -> Vec<Track> {
        let track = |channel, samples: &[(f64, Vec<f64>)], index: usize, width: usize| {
            let key = |(code, numbers): &(f64, Vec<f64>)| {
                let row = numbers.get(index * width..(index + 1) * width)?;
                let value = std::array::from_fn(|axis| row.get(axis).map_or(0.0, |number| *number as f32));
                Some((self.seconds(*code), Vec4::from_array(value)))
            };
            linear_track(channel, samples.iter().filter_map(key))
        };
        let [moves, turns, scales, weights] = ["translations", "rotations", "scales", "blendShapeWeights"]
            .map(|name| samples(animation, name, self.start_code));
        let bones: HashMap<_, _> = skeleton.joints.iter().map(|joint| &joint.path).zip(&skeleton.bones).collect();
        let mut tracks = Vec::new();
        for (index, path) in texts(animation, "joints").iter().enumerate() {
            if let Some(&&bone) = bones.get(path) {
                tracks.push(track(Channel::Translation(bone), &moves, index, 3));
                tracks.push(track(Channel::Rotation(bone), &turns, index, 4));
                tracks.push(track(Channel::Scale(bone), &scales, index, 3));
            }
        }
        for (index, name) in texts(animation, "blendShapes").iter().enumerate() {
            for (_, shape) in skeleton.shapes.iter().filter(|(known, _)| known == name) {
                tracks.push(track(Channel::Weight(*shape), &weights, index, 1));
            }
        }
        tracks
    }
}

fn animations_under(root: Prim) -> Vec<Prim> {
    let mut animations = Vec::new();
    let mut waiting = vec![root];
    while let Some(prim) = waiting.pop() {
        waiting.extend(prim.children().unwrap_or_default().into_iter().rev());
        if kind_of(&prim) == "SkelAnimation" {
            animations.push(prim);
        }
    }
    animations
}
