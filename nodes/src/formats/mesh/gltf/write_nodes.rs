//! Writes a GLB with a named node for each group of faces, which an animation can move.

use glam::{Quat, Vec3};
use kiln_graph::Result;
use kiln_graph::value::{Json, Mesh};
use serde_json::json;

use super::write::{Animation, Glb, add_primitives, new_document};
use super::write_materials::write_materials;
use super::write_rig::{Skinned, add_deformers, add_rig};
use crate::geometry::skinning::in_bind_pose;

pub struct Object {
    pub name: String,
    /// In the node's own space. All objects have the same list of materials, and those with a rig the same rig.
    pub mesh: Mesh,
    pub place: Vec3,
    pub keys: Keys,
}

impl Object {
    pub fn named(name: impl Into<String>, mesh: Mesh) -> Self {
        Self { name: name.into(), mesh, place: Vec3::ZERO, keys: Keys::default() }
    }
}

/// Each list is empty where the node keeps that property.
#[derive(Default)]
pub struct Keys {
    pub times: Vec<f32>,
    pub places: Vec<Vec3>,
    pub rotations: Vec<Quat>,
    /// The second at which it shrinks to nothing.
    pub gone_at: Option<f32>,
}

pub fn write_objects(objects: &[Object]) -> Result<Vec<u8>> {
    let mut glb = new_document();
    if objects.is_empty() {
        // glTF allows no empty list, so the one empty node stays.
        return glb.finish();
    }
    glb.root["nodes"] = json!([]);
    let mut used = Vec::new();
    let mut animation = Animation::default();
    let rig = objects.iter().find_map(|object| object.mesh.rig.as_ref());
    let mut skinned = Vec::new();
    for (index, object) in objects.iter().enumerate() {
        let mesh = object.mesh.rig.as_ref().map_or_else(|| object.mesh.clone(), |rig| in_bind_pose(&object.mesh, rig));
        let (mut primitives, vertices) = add_primitives(&mut glb, &mesh)?;
        for (primitive, batch) in primitives.iter_mut().zip(&vertices.batches) {
            if batch.material < object.mesh.materials.len() {
                let slot = used.iter().position(|&known| known == batch.material).unwrap_or(used.len());
                used.extend((slot == used.len()).then_some(batch.material));
                primitive["material"] = slot.into();
            }
        }
        let mut node = json!({"name": object.name});
        if !primitives.is_empty() {
            let mut entry = json!({"name": object.name, "primitives": primitives});
            if let Some(rig) = &mesh.rig {
                skinned
                    .push(Skinned { node: index, shapes: add_deformers(&mut glb, &mut entry, &mesh, rig, &vertices)? });
                // Engines rename one of two nodes that have one name, and it must not be the bone.
                if rig.bones.iter().any(|bone| bone.name == object.name) {
                    node["name"] = format!("{}_Mesh", object.name).into();
                }
            }
            node["mesh"] = glb.push("meshes", entry).into();
        }
        if object.place != Vec3::ZERO {
            node["translation"] = json!(object.place.to_array());
        }
        glb.push("nodes", node);
        add_keys(&mut glb, &mut animation, index, &object.keys);
    }
    glb.root["scenes"][0]["nodes"] = Json::from_iter(0..objects.len());
    write_materials(&mut glb, &Vec::from_iter(used.iter().map(|&material| &objects[0].mesh.materials[material])))?;
    if !animation.is_empty() {
        animation.finish(&mut glb, "Collapse");
    }
    if let Some(rig) = rig.filter(|_| !skinned.is_empty()) {
        add_rig(&mut glb, rig, &skinned);
    }
    glb.finish()
}

fn add_keys(glb: &mut Glb, animation: &mut Animation, node: usize, keys: &Keys) {
    if !keys.times.is_empty() {
        let times = glb.times(&keys.times);
        let places = glb.keys(bytemuck::cast_slice(&keys.places), 3);
        animation.add_channel(node, "translation", json!({"input": times, "output": places}));
        let rotations = glb.keys(&Vec::from_iter(keys.rotations.iter().flat_map(|turn| turn.to_array())), 4);
        animation.add_channel(node, "rotation", json!({"input": times, "output": rotations}));
    }
    if let Some(seconds) = keys.gone_at {
        // Some importers cannot invert a scale of exactly 0.
        let scales = glb.keys([[1.0; 3], [1e-4; 3]].as_flattened(), 3);
        let times = glb.times(&[0.0, seconds.max(1e-3)]);
        animation.add_channel(node, "scale", json!({"input": times, "output": scales, "interpolation": "STEP"}));
    }
}
