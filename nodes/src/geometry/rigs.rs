//! Skeletons and clips, as their meshes are placed and joined.

use glam::Affine3A;
use kiln_graph::text::{distinct_names, grouped};
use kiln_graph::value::Mesh;
use kiln_graph::value::mesh::{Bone, Channel, Clip, Rig, Track, Transform};
use kiln_graph::{Result, fail};

use super::weights::renumber_bones;

/// How often a short clip is repeated, at most, to fill a longer one that it is joined with.
const MAX_REPEATS: usize = 64;

/// The rig of a mesh that has been transformed. `None` if that has scaled it flat.
fn placed(rig: &Rig, transform: Affine3A) -> Option<Rig> {
    let inverse = Some(transform.inverse()).filter(Affine3A::is_finite)?;
    let wanted = transform * rig.bones[0].saved.matrix();
    let size = wanted.matrix3.to_cols_array().into_iter().map(f32::abs).fold(0.0, f32::max);
    let is_sheared = !Transform::nearest(wanted).matrix().matrix3.abs_diff_eq(wanted.matrix3, 1e-5 * size);
    let rig = if is_sheared { under_one_root(&[rig]) } else { rig.clone() };
    let mut bones = rig.bones.to_vec();
    bones[0].saved = Transform::nearest(transform * bones[0].saved.matrix());
    for bone in &mut bones {
        bone.inverse_bind *= inverse;
    }
    Some(Rig { bones: bones.into(), ..rig })
}

/// Gives a mesh that has been transformed its rig in the new place.
pub fn place_rig(mesh: &mut Mesh, transform: Affine3A) {
    let Some(rig) = mesh.rig.take() else { return };
    mesh.rig = placed(&rig, transform);
    if mesh.rig.as_ref().is_some_and(|moved| moved.bones.len() > rig.bones.len()) {
        renumber_bones(mesh, |bone| bone + 1);
    }
}

/// The rig for meshes that are about to be joined. Their weights and shape keys get the numbers that it has for them.
pub fn unite(meshes: &mut [Mesh]) -> Result<Option<Rig>> {
    let mut rigs: Vec<Rig> = Vec::new();
    for rig in meshes.iter().filter_map(|mesh| mesh.rig.as_ref()) {
        if !rigs.contains(rig) {
            rigs.push(rig.clone());
        }
    }
    if rigs.len() <= 1 {
        return Ok(rigs.pop());
    }
    check_bone_count(1 + rigs.iter().map(|rig| rig.bones.len()).sum::<usize>())?;
    for mesh in meshes {
        let Some(old_rig) = mesh.rig.take() else { continue };
        let earlier = || rigs.iter().take_while(|rig| **rig != old_rig);
        let first_bone = 1 + earlier().map(|rig| rig.bones.len()).sum::<usize>();
        let first_shape: usize = earlier().map(|rig| rig.shapes.len()).sum();
        renumber_bones(mesh, |bone| first_bone + bone);
        // From the last, so that none takes a name that is still in use.
        for shape in (0..old_rig.shapes.len()).rev() {
            for (old, new) in Rig::shape_attributes(shape).into_iter().zip(Rig::shape_attributes(first_shape + shape)) {
                if let Some(attribute) = mesh.attributes.remove(&old) {
                    mesh.set(new, attribute);
                }
            }
        }
    }
    Ok(Some(under_one_root(&Vec::from_iter(&rigs))))
}

pub fn check_bone_count(count: usize) -> Result<()> {
    if count > Rig::MAX_BONES {
        fail!("{} bones are past the limit of {}", grouped(count), grouped(Rig::MAX_BONES));
    }
    Ok(())
}

/// Clips of one name become one. If the rigs play clips of different names, a further clip holds those.
fn under_one_root(rigs: &[&Rig]) -> Rig {
    let mut bones = vec![Bone::root()];
    let mut shapes = Vec::new();
    let mut clips: Vec<(String, Vec<Clip>)> = Vec::new();
    let mut played: Vec<Clip> = Vec::new();
    for rig in rigs {
        for (index, (clip, name)) in rig.clips.iter().zip(rig.clip_names()).enumerate() {
            let shifted =
                |track: &Track| Track { channel: shifted(track.channel, bones.len(), shapes.len()), ..track.clone() };
            let clip = Clip { name: name.clone(), tracks: clip.tracks.iter().map(shifted).collect() };
            played.extend((rig.playing == Some(index)).then(|| clip.clone()));
            match clips.iter_mut().find(|(known, _)| *known == name) {
                Some((_, alike)) => alike.push(clip),
                None => clips.push((name, vec![clip])),
            }
        }
        let first = bones.len();
        let below_root =
            |bone: &Bone| Bone { parent: Some(bone.parent.map_or(0, |parent| first + parent)), ..bone.clone() };
        bones.extend(rig.bones.iter().map(below_root));
        shapes.extend_from_slice(&rig.shapes);
    }
    let mut playing = clips.iter().position(|(_, alike)| *alike == played);
    if playing.is_none() && !played.is_empty() {
        playing = Some(clips.len());
        clips.push((Vec::from_iter(played.iter().map(|clip| clip.name.as_str())).join(" + "), played));
    }
    // The new root is named last, so that the files' own bones keep their names.
    bones.rotate_left(1);
    name_apart(&mut bones);
    bones.rotate_right(1);
    let clips = clips.into_iter().map(|(name, alike)| together(name, &alike)).collect();
    Rig { bones: bones.into(), shapes: shapes.into(), clips, playing }
}

/// Engines find bones by name.
pub fn name_apart(bones: &mut [Bone]) {
    let names = distinct_names(bones.iter().map(|bone| if bone.name.is_empty() { "Bone" } else { &bone.name }));
    for (bone, name) in bones.iter_mut().zip(names) {
        bone.name = name;
    }
}

fn shifted(channel: Channel, bones: usize, shapes: usize) -> Channel {
    match channel {
        Channel::Weight(shape) => Channel::Weight(shapes + shape),
        _ => channel.with_bone(|bone| bones + bone),
    }
}

/// As long as the longest. The others repeat within it.
fn together(name: String, clips: &[Clip]) -> Clip {
    let longest = clips.iter().map(Clip::seconds).fold(0.0, f32::max);
    let mut tracks = Vec::new();
    for clip in clips {
        let period = clip.seconds();
        tracks.extend(clip.tracks.iter().map(|track| repeated(track, period, longest)));
    }
    Clip { name, tracks }
}

fn repeated(track: &Track, period: f32, until: f32) -> Track {
    if period <= 0.0 || period >= until {
        return track.clone();
    }
    let mut times: Vec<f32> = Vec::new();
    let mut values = Vec::new();
    for repeat in 0..MAX_REPEATS {
        for (time, key) in track.times.iter().zip(track.values.chunks(track.interpolation.values_a_key())) {
            let time = time + repeat as f32 * period;
            if time <= until && times.last().is_none_or(|last| time > *last) {
                times.push(time);
                values.extend_from_slice(key);
            }
        }
    }
    Track { times: times.into(), values: values.into(), ..track.clone() }
}
