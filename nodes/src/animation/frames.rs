//! A moving mesh, sampled at a steady rate onto one set of vertices.

use std::sync::Arc;

use glam::{Vec3, Vec4Swizzles};
use kiln_graph::eval::Context;
use kiln_graph::node::{Input, NodeType};
use kiln_graph::value::mesh::{Attribute, Faces, Vertices, names};
use kiln_graph::value::{Buffer, Footprint, Mesh, Stored, Type, Value};
use kiln_graph::{Result, fail, memory};

use crate::destruction::mask_and_parts;
use crate::geometry::rebuild::{Origins, rebuild};
use crate::layers::{self, pose_at};

const MAX_FRAMES: usize = 4096;
/// Vertices times frames, which at 36 bytes each is 2.25 GiB.
const MAX_SAMPLES: usize = 64 << 20;

pub struct Frames {
    /// The first frame, as triangles whose attributes all lie on points.
    pub rest: Mesh,
    /// For each frame, each vertex's way from its place in `rest`.
    pub offsets: Buffer<Vec3>,
    pub normals: Buffer<Vec3>,
    /// Empty for a mesh that has none.
    pub tangents: Buffer<Vec3>,
    pub count: usize,
    pub rate: f64,
}

impl Stored for Frames {
    fn measure(&self, footprint: &mut Footprint) {
        self.rest.measure(footprint);
        footprint.add(&self.offsets);
        footprint.add(&self.normals);
        footprint.add(&self.tangents);
    }
}

pub fn declare(node: NodeType) -> NodeType {
    let seconds =
        |id, label, default| Input::number(id, label, default, 0.0..=1e6).slider(0.0..=20.0).unit("s").fixed();
    node.input(
        Input::wire("mesh", "Mesh", Type::Mesh)
            .help("A mesh that keeps its faces as it moves. Destroyed parts shrink to a point."),
    )
    .input(seconds("start", "Start", 0.0).help("The time of the first frame, which is the rest pose."))
    .input(seconds("end", "End", 2.0).help("The time of the last frame. Unless it is set, a clip plays once."))
    .input(
        Input::number("rate", "Rate", 24.0, 0.1..=240.0)
            .slider(1.0..=60.0)
            .unit("fps")
            .fixed()
            .help("Frames a second."),
    )
}

/// The mesh at a moment, with normals and any tangents on its corners.
fn still(cx: &mut Context, time: f64) -> Result<Mesh> {
    let Value::Mesh(mesh) = cx.value_at("mesh", time)? else { fail!("Mesh takes a mesh") };
    if mesh.is_drawn_apart() {
        fail!("frames cannot hold particles, which face the camera and change colour; use Export for Engine");
    }
    let mut mesh = Arc::unwrap_or_clone(pose_at(mesh, time, cx.progress())?).with_normals();
    for name in [names::NORMAL, names::TANGENT] {
        if let Some(directions) = mesh.attribute(name) {
            mesh.set(name, mesh.on_corners(directions));
        }
    }
    Ok(mesh)
}

/// A mesh whose points are `vertices`.
fn split(mesh: &Mesh, vertices: &Vertices) -> Mesh {
    let mut bare = Mesh { layers: Vec::new(), companions: Vec::new(), hierarchy: None, ..mesh.clone() };
    bare.attributes.retain(|name, _| name == names::MATERIAL);
    let origins = Origins { points: Some(&vertices.points), faces: Some(&vertices.triangle_faces), corners: None };
    let mut split = rebuild(&bare, Faces::uniform(3, vertices.triangles.concat()), &origins);
    let others = mesh.visible_attributes().filter(|(name, _)| *name != names::MATERIAL);
    split.attributes.extend(others.filter_map(|(name, attribute)| Some((name.clone(), vertices.gather(attribute)?))));
    split
}

fn clip_seconds(cx: &mut Context, time: f64) -> Result<Option<f64>> {
    let Value::Mesh(mesh) = cx.value_at("mesh", time)? else { return Ok(None) };
    let clip = mesh.rig.as_ref().and_then(|rig| rig.played_clip());
    Ok(clip.map(|clip| f64::from(clip.seconds())).filter(|seconds| *seconds > 0.0))
}

pub fn sample(cx: &mut Context) -> Result<Frames> {
    let start = cx.number("start")?;
    let mut end = cx.number("end")?;
    let mut rate = cx.number("rate")?;
    if let Some(seconds) = clip_seconds(cx, start)?.filter(|_| cx.is_set("end").is_ok_and(|is_set| !is_set)) {
        // A whole number of frames, so that the loop has no hitch.
        end = start + seconds;
        rate = (seconds * rate).round().max(1.0) / seconds;
    }
    let count = ((end - start) * rate + 1e-6) as usize + 1;
    if !(2..=MAX_FRAMES).contains(&count) {
        fail!("Start, End and Rate give {count} frames; there must be 2 to {MAX_FRAMES}");
    }
    let first = still(cx, start)?;
    if first.faces.is_empty() {
        fail!("the mesh has no faces");
    }
    if !first.companions.is_empty() {
        cx.warn("the frames leave out the particles; Export for Engine plays those".into());
    }
    let looks = layers::names(first.layers.iter().filter(|layer| layer.effect.hides_colors()));
    if !looks.is_empty() {
        cx.warn(format!("the frames hold only motion, and lose {looks}; Export for Engine plays that"));
    }
    let vertices = Vertices::new(&first, &Vec::from_iter(first.visible_attributes().map(|(_, attribute)| attribute)));
    if vertices.points.len() * count > MAX_SAMPLES {
        fail!(
            "{} vertices in {count} frames are past the limit of {MAX_SAMPLES} samples; lower the rate",
            vertices.points.len()
        );
    }
    // With what the encoders make of them.
    memory::check(vertices.points.len() * count, 84)?;
    let mut rest = split(&first, &vertices);
    let first_tangents = first.attribute(names::TANGENT).filter(|tangents| tangents.width() == 4);
    let [mut offsets, mut normals, mut tangents] = [const { Vec::<Vec3>::new() }; 3];
    for frame in 0..count {
        cx.progress().advance(frame, count)?;
        let time = start + frame as f64 / rate;
        let mesh = still(cx, time)?;
        if mesh.faces != first.faces {
            fail!(
                "the mesh has other faces at {time:.2} s than at the start; hide faces with a Visibility Mask instead of removing them"
            );
        }
        let mut places = vertices.positions(&mesh);
        if let Some((mask, parts)) = mask_and_parts(&mesh) {
            let mut anchors = rustc_hash::FxHashMap::default();
            for (place, part) in places.iter_mut().zip(vertices.faces.iter().map(|&face| parts[face as usize])) {
                *place = if mask.record.health(part) == 0.0 { *anchors.entry(part).or_insert(*place) } else { *place };
            }
        }
        if frame == 0 {
            rest.positions = places.clone().into();
        }
        offsets.extend(places.iter().zip(rest.positions.iter()).map(|(now, rest)| now - rest));
        let own = mesh.attribute(names::NORMAL).and_then(Attribute::as_floats::<Vec3>).unwrap_or_default();
        normals.extend(vertices.corners.iter().map(|&corner| own.get(corner as usize).unwrap_or(&Vec3::Y)));
        if let Some(first_tangents) = first_tangents {
            let now = mesh.attribute(names::TANGENT).unwrap_or(first_tangents);
            tangents
                .extend(vertices.corners.iter().map(|&corner| now.get(corner as usize).xyz().normalize_or(Vec3::X)));
        }
    }
    if offsets.iter().all(|offset| *offset == Vec3::ZERO) {
        cx.warn(format!("the mesh does not move between {start} s and {end} s"));
    }
    cx.note(format!("{count} frames of {} vertices", rest.positions.len()));
    Ok(Frames { rest, offsets: offsets.into(), normals: normals.into(), tangents: tangents.into(), count, rate })
}
