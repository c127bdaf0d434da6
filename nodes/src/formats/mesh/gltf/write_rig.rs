//! Writes a rig: a node for each bone, one skin for every mesh, morph targets and animations.

use glam::{Mat4, Vec3, Vec4};
use kiln_graph::Result;
use kiln_graph::text::distinct_names;
use kiln_graph::value::mesh::{Channel, Clip, Interpolation, Rig, Track, Transform, Vertices};
use kiln_graph::value::{Json, Mesh};
use serde_json::json;

use super::write::{Animation, Glb};
use crate::geometry::skinning::shape_on_points;
use crate::geometry::weights::influences;

/// One channel holds all of a node's weights, so a curve among them is sampled this often in a second.
const SAMPLE_RATE: f32 = 60.0;

/// A node whose mesh follows the rig.
pub struct Skinned {
    pub node: usize,
    /// The shape keys that are its morph targets.
    pub shapes: Vec<usize>,
}

/// Adds the weights and the morph targets of a mesh in its bind pose to its entry in the document. Gives the shape keys
/// that it has.
pub fn add_deformers(
    glb: &mut Glb,
    entry: &mut Json,
    mesh: &Mesh,
    rig: &Rig,
    vertices: &Vertices,
) -> Result<Vec<usize>> {
    let influences = influences(mesh);
    let mut shapes = Vec::from_iter((0..rig.shapes.len()).map(|shape| (shape, shape_on_points(mesh, shape))));
    shapes
        .retain(|(_, changes)| changes.iter().flatten().any(|deltas| deltas.words().iter().any(|word| word << 1 != 0)));
    let has_normals = shapes.iter().any(|(_, [_, normals])| normals.is_some());
    glb.reserve(vertices.points.len() * (24 + 24 * shapes.len()))?;
    for (index, batch) in vertices.batches.iter().enumerate() {
        let points = || vertices.points[batch.vertices.clone()].iter().map(|&point| point as usize);
        let primitive = &mut entry["primitives"][index];
        let joints = Vec::from_iter(points().map(|point| influences[point].bones.map(|bone| bone as u16)));
        primitive["attributes"]["JOINTS_0"] = glb.joints(&joints).into();
        primitive["attributes"]["WEIGHTS_0"] =
            glb.weights(&Vec::from_iter(points().map(|point| influences[point].weights))).into();
        let mut targets = Vec::new();
        for (_, changes) in &shapes {
            let [offsets, normals] = changes.each_ref().map(|deltas| {
                Vec::from_iter(
                    points().map(|point| deltas.as_ref().map_or(Vec3::ZERO, |deltas| deltas.get(point).truncate())),
                )
            });
            let mut target = json!({"POSITION": glb.positions(&offsets)});
            if has_normals {
                target["NORMAL"] = glb.vectors(&normals).into();
            }
            targets.push(target);
        }
        if !targets.is_empty() {
            primitive["targets"] = targets.into();
        }
    }
    let shapes = Vec::from_iter(shapes.into_iter().map(|(shape, _)| shape));
    if !shapes.is_empty() {
        entry["weights"] = Json::from_iter(shapes.iter().map(|&shape| rig.shapes[shape].saved_weight));
        entry["extras"]["targetNames"] =
            distinct_names(shapes.iter().map(|&shape| rig.shapes[shape].name.as_str())).into();
    }
    Ok(shapes)
}

/// Adds the bones, the skin and the clips, once the meshes' nodes are there.
pub fn add_rig(glb: &mut Glb, rig: &Rig, skinned: &[Skinned]) {
    let first = glb.root["nodes"].as_array().map_or(0, Vec::len);
    let mut children = vec![Vec::new(); rig.bones.len()];
    for (index, bone) in rig.bones.iter().enumerate() {
        if let Some(parent) = bone.parent {
            children[parent].push(first + index);
        }
    }
    for (bone, children) in rig.bones.iter().zip(children) {
        let Transform { translation, rotation, scale } = bone.saved;
        let mut node = json!({"name": bone.name, "translation": translation.to_array(), "rotation": rotation.to_array(), "scale": scale.to_array()});
        if !children.is_empty() {
            node["children"] = children.into();
        }
        glb.push("nodes", node);
    }
    if let Some(roots) = glb.root["scenes"][0]["nodes"].as_array_mut() {
        roots.push(first.into());
    }
    let inverse_binds = Vec::from_iter(rig.bones.iter().flat_map(|bone| Mat4::from(bone.inverse_bind).to_cols_array()));
    let skin = json!({"joints": Vec::from_iter(first..first + rig.bones.len()), "inverseBindMatrices": glb.keys(&inverse_binds, 16)});
    let skin = glb.push("skins", skin);
    for mesh in skinned {
        glb.root["nodes"][mesh.node]["skin"] = skin.into();
    }
    for clip in rig.clips.iter() {
        add_clip(glb, rig, clip, first, skinned);
    }
}

fn add_clip(glb: &mut Glb, rig: &Rig, clip: &Clip, first_bone: usize, skinned: &[Skinned]) {
    let mut animation = Animation::default();
    for track in &clip.tracks {
        let (bone, path, width) = match track.channel {
            Channel::Translation(bone) => (bone, "translation", 3),
            Channel::Rotation(bone) => (bone, "rotation", 4),
            Channel::Scale(bone) => (bone, "scale", 3),
            Channel::Weight(_) => continue,
        };
        let numbers = Vec::from_iter(track.values.iter().flat_map(|value| value.to_array().into_iter().take(width)));
        let sampler = sampler(glb, &track.times, &numbers, width, track.interpolation);
        animation.add_channel(first_bone + bone, path, sampler);
    }
    for mesh in skinned {
        if let Some(sampler) = weights_sampler(glb, rig, clip, &mesh.shapes) {
            animation.add_channel(mesh.node, "weights", sampler);
        }
    }
    if animation.is_empty() {
        // glTF allows no animation without a channel.
        let held = sampler(glb, &[0.0], &rig.bones[0].saved.scale.to_array(), 3, Interpolation::Linear);
        animation.add_channel(first_bone, "scale", held);
    }
    animation.finish(glb, &clip.name);
}

fn sampler(glb: &mut Glb, times: &[f32], numbers: &[f32], width: usize, interpolation: Interpolation) -> Json {
    let interpolation = match interpolation {
        Interpolation::Step => "STEP",
        Interpolation::Linear => "LINEAR",
        Interpolation::Cubic => "CUBICSPLINE",
    };
    json!({"input": glb.times(times), "output": glb.keys(numbers, width), "interpolation": interpolation})
}

/// `None` if the clip leaves all these shape keys alone.
fn weights_sampler(glb: &mut Glb, rig: &Rig, clip: &Clip, shapes: &[usize]) -> Option<Json> {
    let track_of = |&shape: &usize| clip.tracks.iter().find(|track| track.channel == Channel::Weight(shape));
    let tracks: Vec<Option<&Track>> = shapes.iter().map(track_of).collect();
    let first = tracks.iter().flatten().next()?;
    let saved = |slot: usize| Vec4::splat(rig.shapes[shapes[slot]].saved_weight);
    let slots = 0..shapes.len();
    let is_alike = |track: &&Track| track.times == first.times && track.interpolation == first.interpolation;
    if tracks.iter().all(|track| track.as_ref().is_some_and(is_alike)) {
        let row = |value: usize| tracks.iter().flatten().map(move |track| track.values[value].x);
        let numbers = Vec::from_iter((0..first.values.len()).flat_map(row));
        return Some(sampler(glb, &first.times, &numbers, 1, first.interpolation));
    }
    let mut times = Vec::new();
    for track in tracks.iter().flatten() {
        times.extend_from_slice(&track.times);
        match track.interpolation {
            Interpolation::Step => times.extend(track.times.iter().map(|time| (time - 1e-3).max(0.0))),
            Interpolation::Cubic => {
                let frames = (clip.seconds() * SAMPLE_RATE).min(f32::from(u16::MAX)) as u16;
                times.extend((0..frames).map(|frame| f32::from(frame) / SAMPLE_RATE));
            }
            Interpolation::Linear => {}
        }
    }
    times.sort_by(f32::total_cmp);
    times.dedup();
    let tracks = &tracks;
    let row = |&time: &f32| slots.clone().map(move |slot| tracks[slot].map_or(saved(slot), |track| track.at(time)).x);
    Some(sampler(glb, &times, &Vec::from_iter(times.iter().flat_map(row)), 1, Interpolation::Linear))
}
