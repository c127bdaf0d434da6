//! A file's nodes as bones, its blend channels as shape keys, and its takes as clips.

use glam::{Affine3A, Quat, Vec3, Vec4};
use kiln_graph::value::Mesh;
use kiln_graph::value::mesh::{Channel, Transform};
use kiln_graph::{Result, fail};

use super::{explain, matrix, vector};
use crate::formats::mesh::scene::rigging::{ROOT, Rigging, linear_track, set_shape};
use crate::geometry::weights::{Influence, set_influences};

pub struct RigReader {
    rigging: Rigging,
    /// For each node.
    bones: Vec<usize>,
    /// The element of each blend channel that has been read, with its shape key.
    channels: Vec<(u32, usize)>,
}

pub fn can_move(file: &ufbx::Scene) -> bool {
    !file.skin_deformers.is_empty() || !file.blend_deformers.is_empty() || !file.anim_curves.is_empty()
}

fn quaternion(rotation: ufbx::Quat) -> Vec4 {
    glam::dvec4(rotation.x, rotation.y, rotation.z, rotation.w).as_vec4().normalize_or(Vec4::W)
}

impl RigReader {
    pub fn new(file: &ufbx::Scene) -> Result<Self> {
        let mut rigging = Rigging::default();
        let mut bones = vec![ROOT; file.nodes.len()];
        // Parents come first in the list.
        for node in &file.nodes {
            let ufbx::Transform { translation, rotation, scale } = node.local_transform;
            let saved = Transform {
                translation: vector(translation),
                rotation: Quat::from_vec4(quaternion(rotation)),
                scale: vector(scale),
            };
            let parent = node.parent.as_ref().map_or(ROOT, |parent| bones[parent.element.typed_id as usize]);
            let name = if node.is_root { "Root" } else { &node.element.name };
            bones[node.element.typed_id as usize] = rigging.add_bone(name, parent, saved)?;
        }
        Ok(Self { rigging, bones, channels: Vec::new() })
    }

    fn bone(&self, node: &ufbx::Node) -> usize {
        self.bones[node.element.typed_id as usize]
    }

    /// Gives a node's shape its weights and its shape keys, while it is in its own space.
    pub fn bind(&mut self, mesh: &mut Mesh, source: &ufbx::Mesh, node: &ufbx::Node) -> Result<()> {
        let count = mesh.positions.len();
        let channels = Vec::from_iter(source.blend_deformers.iter().flat_map(|deformer| deformer.channels.iter()));
        let shapes = Vec::from_iter(
            channels.iter().map(|channel| self.rigging.add_shape(&channel.element.name, channel.weight as f32)),
        );
        self.rigging.count_points(count)?;
        for (channel, shape) in channels.into_iter().zip(shapes) {
            self.channels.push((channel.element.element_id, shape));
            let Some(target) = &channel.target_shape else { continue };
            let offsets: Vec<Vec3> = (0..count).map(|point| vector(target.get_vertex_offset(point))).collect();
            set_shape(mesh, shape, [Some(offsets), None]);
        }

        let Some(skin) = super::geometry::skin_of(source) else {
            *mesh = self.rigging.hung(mesh, self.bone(node));
            return Ok(());
        };
        let mut joints = Vec::new();
        for cluster in skin.clusters.iter() {
            let Some(bone) = &cluster.bone_node else { fail!("the bone of \"{}\" is missing", cluster.element.name) };
            joints.push((self.bone(bone), Affine3A::from_mat4(matrix(&cluster.geometry_to_bone).as_mat4())));
        }
        let bones = self.rigging.add_skin(&joints)?;
        let unweighted = self.rigging.rigid(self.bone(node));
        let influence = |point: usize| {
            let vertex = skin.vertices.get(point)?;
            let weights = skin.weights.get(vertex.weight_begin as usize..)?.iter().take(vertex.num_weights as usize);
            Influence::strongest(
                weights.filter_map(|pull| Some((*bones.get(pull.cluster_index as usize)?, pull.weight as f32))),
            )
        };
        set_influences(mesh, &Vec::from_iter((0..count).map(|point| influence(point).unwrap_or(unweighted))));
        Ok(())
    }

    /// Reads the clips. `ufbx` turns their curves, layers and pivots into linear keys.
    pub fn finish(mut self, file: &ufbx::Scene) -> Result<Rigging> {
        for stack in file.anim_stacks.iter() {
            let options = ufbx::BakeOpts { trim_start_time: true, key_reduction_enabled: true, ..Default::default() };
            let baked = ufbx::bake_anim(file, &stack.anim, options).map_err(explain)?;
            let key = |key: &ufbx::BakedVec3| (key.time, vector(key.value).extend(0.0));
            let mut tracks = Vec::new();
            for node in baked.nodes.iter() {
                let bone = self.bones[node.typed_id as usize];
                let rotations = node.rotation_keys.iter().map(|key| (key.time, quaternion(key.value)));
                tracks.push(linear_track(Channel::Translation(bone), node.translation_keys.iter().map(key)));
                tracks.push(linear_track(Channel::Rotation(bone), rotations));
                tracks.push(linear_track(Channel::Scale(bone), node.scale_keys.iter().map(key)));
            }
            for element in baked.elements.iter() {
                let Some(percents) = element.props.iter().find(|property| &*property.name == "DeformPercent") else {
                    continue;
                };
                for &(_, shape) in self.channels.iter().filter(|(id, _)| *id == element.element_id) {
                    let weights = percents.keys.iter().map(key).map(|(time, percent)| (time, percent / 100.0));
                    tracks.push(linear_track(Channel::Weight(shape), weights));
                }
            }
            if !tracks.is_empty() {
                self.rigging.add_clip(&stack.element.name, tracks)?;
            }
        }
        Ok(self.rigging)
    }
}
