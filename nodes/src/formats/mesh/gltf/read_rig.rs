//! A file's nodes as bones, its morph targets as shape keys, and its animations as clips.

use std::collections::HashMap;
use std::ops::Range;

use glam::{Affine3A, Mat4, Quat, Vec3, Vec4};
use gltf::Node;
use kiln_graph::value::Json;
use kiln_graph::value::mesh::{Channel, Interpolation, Track, Transform};
use kiln_graph::{Result, fail};

use super::data::Views;
use super::document::File;
use super::nodes::{name_of, parentless};
use crate::formats::mesh::scene::rigging::{ROOT, Rigging};

pub struct RigReader<'a> {
    file: &'a File,
    views: &'a Views,
    pub rigging: Rigging,
    /// For each node. One in a loop has none.
    bones: Vec<Option<usize>>,
    /// The shape keys of each node that has any.
    shapes: HashMap<usize, Range<usize>>,
}

impl<'a> RigReader<'a> {
    /// `None` for a file in which nothing can move.
    pub fn new(file: &'a File, views: &'a Views) -> Result<Option<Self>> {
        let document = &file.document;
        let has_targets = document.meshes().any(|mesh| target_count(file, &mesh) > 0);
        if document.skins().len() == 0 && file.animations[0].is_null() && !has_targets {
            return Ok(None);
        }
        let mut rigging = Rigging::default();
        let mut bones = vec![None; document.nodes().len()];
        let mut waiting = Vec::from_iter(parentless(document).into_iter().rev().map(|node| (node, ROOT)));
        while let Some((node, parent)) = waiting.pop() {
            if bones[node.index()].is_some() {
                continue;
            }
            let bone = rigging.add_bone(&name_of(&node), parent, transform_of(&node))?;
            bones[node.index()] = Some(bone);
            waiting.extend(Vec::from_iter(node.children()).into_iter().rev().map(|child| (child, bone)));
        }
        Ok(Some(Self { file, views, rigging, bones, shapes: HashMap::new() }))
    }

    pub fn bone(&self, node: &Node) -> Result<usize> {
        match self.bones[node.index()] {
            Some(bone) => Ok(bone),
            None => fail!("the bone \"{}\" hangs in a loop of bones", name_of(node)),
        }
    }

    /// The bone that each joint's weights are to name.
    pub fn add_skin(&mut self, skin: &gltf::Skin, inverse_binds: &[Mat4]) -> Result<Vec<usize>> {
        let mut joints = Vec::new();
        for (joint, &inverse_bind) in skin.joints().zip(inverse_binds) {
            joints.push((self.bone(&joint)?, Affine3A::from_mat4(inverse_bind)));
        }
        self.rigging.add_skin(&joints)
    }

    /// A shape key for each morph target of a node's mesh.
    pub fn add_shapes(&mut self, node: &Node, mesh: &gltf::Mesh, weights: &[f32]) -> Result<Range<usize>> {
        let names = &self.file.meshes[mesh.index()]["extras"]["targetNames"];
        let mut shapes = 0..0;
        for target in 0..target_count(self.file, mesh) {
            let name = names[target].as_str().map_or_else(|| format!("morph_{target}"), str::to_owned);
            let shape = self.rigging.add_shape(&name, weights.get(target).copied().unwrap_or_default());
            shapes = shape - target..shape + 1;
        }
        let positions = mesh.primitives().filter_map(|primitive| primitive.get(&gltf::Semantic::Positions));
        self.rigging.count_points(positions.map(|accessor| accessor.count()).sum())?;
        self.shapes.insert(node.index(), shapes.clone());
        Ok(shapes)
    }

    /// Reads the clips. Gives whether any animates something other than nodes and shape keys.
    pub fn add_clips(&mut self) -> Result<bool> {
        let mut has_others = false;
        for animation in self.file.animations.as_array().into_iter().flatten() {
            let name = animation["name"].as_str().unwrap_or_default();
            let mut tracks = Vec::new();
            for channel in animation["channels"].as_array().into_iter().flatten() {
                let sampler = &animation["samplers"][channel["sampler"].as_u64().unwrap_or(u64::MAX) as usize];
                let read = self
                    .tracks(&channel["target"], sampler)
                    .map_err(|error| error.at(format_args!("clip \"{name}\"")))?;
                has_others |= read.is_none();
                tracks.extend(read.into_iter().flatten());
            }
            self.rigging.add_clip(name, tracks)?;
        }
        Ok(has_others)
    }

    /// `None` for a target that a rig does not have.
    fn tracks(&self, target: &Json, sampler: &Json) -> Result<Option<Vec<Track>>> {
        let Some(index) = target["node"].as_u64() else { return Ok(None) };
        let Some(node) = self.file.document.nodes().nth(index as usize) else {
            fail!("it moves node {index}, which is missing")
        };
        let bone = self.bone(&node)?;
        let (channels, width) = match target["path"].as_str() {
            Some("translation") => (vec![Channel::Translation(bone)], 3),
            Some("rotation") => (vec![Channel::Rotation(bone)], 4),
            Some("scale") => (vec![Channel::Scale(bone)], 3),
            Some("weights") => {
                (Vec::from_iter(self.shapes.get(&node.index()).cloned().unwrap_or_default().map(Channel::Weight)), 1)
            }
            _ => return Ok(None),
        };
        let [Some(input), Some(output)] = ["input", "output"].map(|end| self.file.accessor(&sampler[end])) else {
            fail!("the keys of \"{}\" are missing", name_of(&node))
        };
        let times = kiln_graph::value::Buffer::from(self.views.floats(&input)?);
        let numbers = self.views.floats(&output)?;
        let interpolation = match sampler["interpolation"].as_str() {
            Some("STEP") => Interpolation::Step,
            Some("CUBICSPLINE") => Interpolation::Cubic,
            _ => Interpolation::Linear,
        };
        let padded = |key: &[f32]| Vec4::from_array(std::array::from_fn(|axis| key.get(axis).copied().unwrap_or(0.0)));
        let track = |(slot, &channel): (usize, &Channel)| {
            let values = numbers.chunks_exact(width).skip(slot).step_by(channels.len()).map(padded).collect();
            Track { channel, interpolation, times: times.clone(), values }
        };
        Ok(Some(channels.iter().enumerate().map(track).collect()))
    }
}

fn target_count(file: &File, mesh: &gltf::Mesh) -> usize {
    let primitives = file.meshes[mesh.index()]["primitives"].as_array().into_iter().flatten();
    primitives.filter_map(|primitive| primitive["targets"].as_array()).map(Vec::len).max().unwrap_or(0)
}

fn transform_of(node: &Node) -> Transform {
    match node.transform() {
        gltf::scene::Transform::Matrix { matrix } => {
            Transform::nearest(Affine3A::from_mat4(Mat4::from_cols_array_2d(&matrix)))
        }
        gltf::scene::Transform::Decomposed { translation, rotation, scale } => Transform {
            translation: Vec3::from(translation),
            rotation: Quat::from_vec4(Vec4::from(rotation).normalize_or(Vec4::W)),
            scale: Vec3::from(scale),
        },
    }
}
