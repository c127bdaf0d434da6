//! A mesh's skeleton, shape keys and clips.
//!
//! The mesh's points lie in the saved pose, so a node that knows nothing of rigs sees what the file's author saw. Its
//! weights and the offsets of its shape keys are hidden attributes.

use glam::{Affine3A, Quat, Vec3, Vec4, Vec4Swizzles};

use super::clip::{Channel, Clip};
use crate::text::distinct_names;
use crate::value::{Buffer, Footprint, Stored};

/// A scale, then a rotation, then a translation.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Transform {
    pub translation: Vec3,
    pub rotation: Quat,
    pub scale: Vec3,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Bone {
    pub name: String,
    pub parent: Option<usize>,
    /// Within its parent, in the saved pose.
    pub saved: Transform,
    /// From the mesh's bind pose into the bone's own space.
    pub inverse_bind: Affine3A,
}

#[derive(Clone, Debug, PartialEq)]
pub struct ShapeKey {
    pub name: String,
    /// How much of it is in the mesh's points.
    pub saved_weight: f32,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Rig {
    /// Parents come first. The first is the only one with no parent, and no clip moves it.
    pub bones: Buffer<Bone>,
    pub shapes: Buffer<ShapeKey>,
    pub clips: Buffer<Clip>,
    /// The clip that the timeline plays.
    pub playing: Option<usize>,
}

/// Where a rig's bones are within their parents, and the weights of its shape keys.
#[derive(Clone, Debug)]
pub struct Stance {
    pub bones: Vec<Transform>,
    pub weights: Vec<f32>,
}

impl Transform {
    pub const IDENTITY: Self = Self { translation: Vec3::ZERO, rotation: Quat::IDENTITY, scale: Vec3::ONE };

    /// It loses any shear.
    pub fn nearest(matrix: Affine3A) -> Self {
        let (scale, rotation, translation) = matrix.to_scale_rotation_translation();
        Self { translation, rotation: unit_quaternion(rotation.into()), scale }
    }

    pub fn matrix(&self) -> Affine3A {
        Affine3A::from_scale_rotation_translation(self.scale, self.rotation, self.translation)
    }
}

fn unit_quaternion(numbers: Vec4) -> Quat {
    Quat::from_vec4(numbers.normalize_or(Vec4::W))
}

impl Bone {
    /// One at the origin that moves nothing.
    pub fn root() -> Self {
        Self { name: "Root".into(), parent: None, saved: Transform::IDENTITY, inverse_bind: Affine3A::IDENTITY }
    }
}

impl Rig {
    pub const MAX_BONES: usize = u16::MAX as usize;
    /// What the names of its attributes start with.
    pub const PREFIX: &str = ".rig.";
    /// Four floats each: the numbers of the bones that move a point, strongest first, and weights that sum to 1.
    pub const BONES: &str = ".rig.bones";
    pub const WEIGHTS: &str = ".rig.weights";

    /// The attributes with what a shape key adds to each position and to each normal, in the saved pose. A mesh may
    /// lack either.
    pub fn shape_attributes(shape: usize) -> [String; 2] {
        ["offset", "normal"].map(|kind| format!("{}shape{shape}_{kind}", Self::PREFIX))
    }

    /// The clips' names, with a number for each that the file leaves empty or repeats.
    pub fn clip_names(&self) -> Vec<String> {
        distinct_names(self.clips.iter().map(|clip| if clip.name.is_empty() { "Clip" } else { &clip.name }))
    }

    pub fn played_clip(&self) -> Option<&Clip> {
        self.clips.get(self.playing?)
    }

    pub fn follows_time(&self) -> bool {
        self.played_clip().is_some_and(|clip| clip.seconds() > 0.0)
    }

    pub fn saved_stance(&self) -> Stance {
        Stance {
            bones: self.bones.iter().map(|bone| bone.saved).collect(),
            weights: self.shapes.iter().map(|shape| shape.saved_weight).collect(),
        }
    }

    /// At a second of the played clip.
    pub fn stance_in_clip(&self, seconds: f32) -> Stance {
        let mut stance = self.saved_stance();
        for track in self.played_clip().into_iter().flat_map(|clip| &clip.tracks) {
            let value = track.at(seconds);
            match track.channel {
                Channel::Translation(bone) => stance.bones[bone].translation = value.xyz(),
                Channel::Rotation(bone) => stance.bones[bone].rotation = unit_quaternion(value),
                Channel::Scale(bone) => stance.bones[bone].scale = value.xyz(),
                Channel::Weight(shape) => stance.weights[shape] = value.x,
            }
        }
        stance
    }

    /// At a second of the timeline.
    pub fn stance_at(&self, time: f64) -> Stance {
        self.stance_in_clip(self.played_clip().map_or(0.0, |clip| clip.looped(time)))
    }

    /// For each bone, the way from its own space to the mesh's.
    pub fn bone_frames(&self, stance: &Stance) -> Vec<Affine3A> {
        let mut frames: Vec<Affine3A> = Vec::with_capacity(self.bones.len());
        for (bone, local) in self.bones.iter().zip(&stance.bones) {
            frames.push(bone.parent.map_or(local.matrix(), |parent| frames[parent] * local.matrix()));
        }
        frames
    }

    /// For each bone, the way from the bind pose to a stance.
    pub fn skin_matrices(&self, stance: &Stance) -> Vec<Affine3A> {
        self.bone_frames(stance).into_iter().zip(&*self.bones).map(|(frame, bone)| frame * bone.inverse_bind).collect()
    }

    /// Whether the saved pose is the bind pose, as it is in most files.
    pub fn is_saved_as_bound(&self) -> bool {
        let frames = self.bone_frames(&self.saved_stance());
        let size = frames.iter().map(|frame| frame.translation.length()).fold(1e-3, f32::max);
        self.skin_matrices(&self.saved_stance()).iter().all(|matrix| {
            matrix.matrix3.abs_diff_eq(glam::Mat3A::IDENTITY, 1e-4) && matrix.translation.length() < 1e-4 * size
        })
    }
}

impl Stored for Rig {
    fn measure(&self, footprint: &mut Footprint) {
        footprint.add(&self.bones);
        let keys = self.clips.iter().flat_map(|clip| &clip.tracks).map(|track| track.values.len());
        // Thousands of small buffers would cost more to list than to count with their clips.
        footprint.buffers.push((self.clips.id(), 20 * keys.sum::<usize>()));
    }
}
