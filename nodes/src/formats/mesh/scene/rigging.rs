//! Gathers a file's nodes, skins, shape keys and clips into one rig, alike for every format.

use glam::{Affine3A, DMat4, Vec3, Vec4};
use kiln_graph::value::Mesh;
use kiln_graph::value::mesh::{Attribute, Bone, Channel, Clip, Domain, Interpolation, Rig, ShapeKey, Track, Transform};
use kiln_graph::{Result, fail, memory};

use crate::geometry::rigs::{check_bone_count, name_apart};
use crate::geometry::skinning::without_rig;
use crate::geometry::weights::{Influence, influences, renumber_bones, set_influences};

pub const ROOT: usize = 0;
/// What stands for a saved scale of 0, from which no clip could bring a shape back.
const MIN_SCALE: f32 = 1e-3;

/// Every node of a file is a bone here, until those that nothing moves are dropped.
pub struct Rigging {
    bones: Vec<Bone>,
    /// For each bone: the way from its space to the mesh's in the saved pose, and how it is used.
    frames: Vec<Affine3A>,
    uses: Vec<Use>,
    shapes: Vec<ShapeKey>,
    clips: Vec<Clip>,
    /// Of all meshes so far.
    points: usize,
}

#[derive(Clone, Copy, Default)]
struct Use {
    /// Points follow it, so its inverse bind matrix is settled.
    is_bound: bool,
    is_joint: bool,
    is_animated: bool,
}

impl Default for Rigging {
    fn default() -> Self {
        Self {
            bones: vec![Bone::root()],
            frames: vec![Affine3A::IDENTITY],
            uses: vec![Use { is_bound: true, ..Use::default() }],
            shapes: Vec::new(),
            clips: Vec::new(),
            points: 0,
        }
    }
}

fn inverse_of(matrix: Affine3A) -> Option<Affine3A> {
    Some(matrix.inverse()).filter(Affine3A::is_finite)
}

fn are_alike(first: Affine3A, second: Affine3A) -> bool {
    let size = first.to_cols_array().into_iter().map(f32::abs).fold(0.0, f32::max);
    first.abs_diff_eq(second, 1e-5 * size)
}

impl Rigging {
    pub fn add_bone(&mut self, name: &str, parent: usize, mut saved: Transform) -> Result<usize> {
        saved.scale = saved.scale.map(|factor| if factor == 0.0 { MIN_SCALE } else { factor });
        if !saved.matrix().is_finite() {
            fail!("the bone \"{name}\" has a transform that is not finite");
        }
        Ok(self.push_bone(name, parent, saved))
    }

    fn push_bone(&mut self, name: &str, parent: usize, saved: Transform) -> usize {
        let frame = self.frames[parent] * saved.matrix();
        let inverse_bind = inverse_of(frame).unwrap_or_default();
        self.bones.push(Bone { name: name.to_owned(), parent: Some(parent), saved, inverse_bind });
        self.frames.push(frame);
        self.uses.push(Use::default());
        self.bones.len() - 1
    }

    /// The file's own transform of a node, unless that is flat.
    pub fn frame(&self, bone: usize, exact: DMat4) -> DMat4 {
        if exact.determinant() == 0.0 { glam::Mat4::from(self.frames[bone]).as_dmat4() } else { exact }
    }

    /// The bone itself, or a new child in its place if other points are bound to it in another pose.
    fn bind(&mut self, mut bone: usize, inverse_bind: Affine3A) -> usize {
        if self.uses[bone].is_bound && !are_alike(self.bones[bone].inverse_bind, inverse_bind) {
            let is_same = |other: &usize| {
                let child = &self.bones[*other];
                child.parent == Some(bone)
                    && child.name == self.bones[bone].name
                    && are_alike(child.inverse_bind, inverse_bind)
            };
            let known = (bone..self.bones.len()).find(is_same);
            bone = known.unwrap_or_else(|| self.push_bone(&self.bones[bone].name.clone(), bone, Transform::IDENTITY));
        }
        self.bones[bone].inverse_bind = inverse_bind;
        self.uses[bone].is_bound = true;
        bone
    }

    /// Takes each joint's bone and inverse bind matrix, and gives the bone that its weights are to name.
    pub fn add_skin(&mut self, joints: &[(usize, Affine3A)]) -> Result<Vec<usize>> {
        if let Some((bone, _)) = joints.iter().find(|(_, inverse_bind)| !inverse_bind.is_finite()) {
            fail!("the bind pose of the joint \"{}\" is not finite", self.bones[*bone].name);
        }
        // A file may bind its mesh in any space. That of the saved pose keeps it in metres, and upright.
        let from_saved = joints.iter().find_map(|&(bone, inverse_bind)| inverse_of(self.frames[bone] * inverse_bind));
        let mut bones = Vec::new();
        for &(bone, inverse_bind) in joints {
            self.uses[bone].is_joint = true;
            bones.push(self.bind(bone, inverse_bind * from_saved.unwrap_or_default()));
        }
        Ok(bones)
    }

    /// The weights of points that move with a bone as one rigid piece.
    pub fn rigid(&mut self, bone: usize) -> Influence {
        Influence::of_bone(self.bind(bone, inverse_of(self.frames[bone]).unwrap_or_default()))
    }

    /// The mesh as an object that hangs on a bone.
    pub fn hung(&mut self, mesh: &Mesh, bone: usize) -> Mesh {
        let mut hung = mesh.clone();
        set_influences(&mut hung, &vec![self.rigid(bone); mesh.positions.len()]);
        hung
    }

    pub fn add_shape(&mut self, name: &str, saved_weight: f32) -> usize {
        self.shapes.push(ShapeKey { name: name.to_owned(), saved_weight });
        self.shapes.len() - 1
    }

    /// Call it for each mesh before its shape keys are read. Once joined, every point has an offset for every key.
    pub fn count_points(&mut self, points: usize) -> Result<()> {
        self.points += points;
        memory::check(self.points, 2 * size_of::<Vec3>() * self.shapes.len())
    }

    /// Tracks with no keys are dropped, and a later track for one channel replaces an earlier one.
    pub fn add_clip(&mut self, name: &str, tracks: Vec<Track>) -> Result<()> {
        let mut kept: Vec<Track> = Vec::new();
        let mut channels = rustc_hash::FxHashSet::default();
        for track in tracks.into_iter().rev().filter(|track| !track.times.is_empty()) {
            if let Some(bone) = track.channel.bone() {
                self.uses[bone].is_animated = true;
            }
            if channels.insert(track.channel) {
                kept.push(mended(track).map_err(|error| error.at(format_args!("clip \"{name}\"")))?);
            }
        }
        kept.reverse();
        self.clips.push(Clip { name: name.to_owned(), tracks: kept });
        Ok(())
    }

    /// Gives the joined mesh its rig, unless nothing can move any of it.
    pub fn finish(mut self, mut mesh: Mesh) -> Result<Mesh> {
        let mut is_moving = Vec::new();
        for (bone, used) in self.bones.iter().zip(&self.uses) {
            is_moving.push(used.is_joint || used.is_animated || bone.parent.is_some_and(|parent| is_moving[parent]));
        }
        if self.shapes.is_empty() && !influences(&mesh).iter().any(|influence| is_moving[influence.bones[0]]) {
            return Ok(without_rig(mesh));
        }
        let is_kept = self.kept_bones(&is_moving);
        let mut numbers = vec![ROOT; self.bones.len()];
        let mut bones = Vec::new();
        for (old, bone) in std::mem::take(&mut self.bones).into_iter().enumerate().filter(|(old, _)| is_kept[*old]) {
            numbers[old] = bones.len();
            let parent = bone.parent.filter(|_| !bones.is_empty()).map(|parent| numbers[parent]);
            bones.push(Bone { parent, ..bone });
        }
        check_bone_count(bones.len())?;
        name_apart(&mut bones);
        renumber_bones(&mut mesh, |bone| numbers[bone]);
        for track in self.clips.iter_mut().flat_map(|clip| &mut clip.tracks) {
            track.channel = track.channel.with_bone(|bone| numbers[bone]);
        }
        mesh.rig =
            Some(Rig { bones: bones.into(), shapes: self.shapes.into(), clips: self.clips.into(), playing: None });
        Ok(mesh)
    }

    /// Those that move, and those above them. The file's own top node is the root if it can be.
    fn kept_bones(&self, is_moving: &[bool]) -> Vec<bool> {
        let mut is_kept = is_moving.to_vec();
        for (index, bone) in self.bones.iter().enumerate().rev() {
            if let Some(parent) = bone.parent {
                is_kept[parent] |= is_kept[index];
            }
        }
        let tops =
            Vec::from_iter((0..is_kept.len()).filter(|&bone| is_kept[bone] && self.bones[bone].parent == Some(ROOT)));
        let is_still = |bone: usize| {
            !self.uses[bone].is_animated
                && are_alike(Affine3A::IDENTITY, self.frames[bone] * self.bones[bone].inverse_bind)
        };
        is_kept[ROOT] = !matches!(tops[..], [only] if is_still(only));
        is_kept
    }
}

/// Stores what a shape key adds to each point's position, and to its normal.
pub fn set_shape(mesh: &mut Mesh, shape: usize, changes: [Option<Vec<Vec3>>; 2]) {
    for (name, changes) in Rig::shape_attributes(shape).into_iter().zip(changes) {
        if let Some(changes) = changes.filter(|changes| changes.iter().any(|change| *change != Vec3::ZERO)) {
            mesh.set(name, Attribute::floats(Domain::Point, changes));
        }
    }
}

/// A track of linear keys.
pub fn linear_track(channel: Channel, keys: impl IntoIterator<Item = (f64, Vec4)>) -> Track {
    let (times, values): (Vec<f32>, Vec<Vec4>) = keys.into_iter().map(|(time, value)| (time as f32, value)).unzip();
    Track { channel, interpolation: Interpolation::Linear, times: times.into(), values: values.into() }
}

/// With times that rise from 0 on, and rotations of length 1.
fn mended(track: Track) -> Result<Track> {
    let stride = track.interpolation.values_a_key();
    if track.values.len() != stride * track.times.len() {
        fail!("a track has {} values for {} keys", track.values.len() / stride, track.times.len());
    }
    if !track.times.iter().all(|time| time.is_finite()) || !track.values.iter().all(|value| value.is_finite()) {
        fail!("a key is not finite");
    }
    let mut times: Vec<f32> = Vec::new();
    let mut values = Vec::new();
    let first = track.times.partition_point(|time| *time <= 0.0).saturating_sub(1);
    for (&time, key) in track.times.iter().zip(track.values.chunks(stride)).skip(first) {
        // Two keys at one time make a jump.
        times.push(times.last().map_or(time.max(0.0), |last| time.max(last.next_up().max(1e-6))));
        values.extend_from_slice(key);
    }
    if matches!(track.channel, Channel::Rotation(_)) {
        for value in values.iter_mut().skip(stride / 2).step_by(stride) {
            *value = value.normalize_or(Vec4::W);
        }
    }
    if times.len() == 1 {
        let values = vec![values[stride / 2]].into();
        return Ok(Track { interpolation: Interpolation::Linear, times: times.into(), values, ..track });
    }
    Ok(Track { times: times.into(), values: values.into(), ..track })
}
