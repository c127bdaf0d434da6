//! Writes a GLB whose animation blends from each frame's morph target to the next.

use glam::Vec3;
use kiln_graph::Result;
use kiln_graph::value::Mesh;
use serde_json::json;

use super::write::{Animation, assemble};

/// For each frame in turn, a value for each of the mesh's points. The first frame is the mesh itself.
pub struct Morphs<'a> {
    pub offsets: &'a [Vec3],
    pub normals: &'a [Vec3],
    /// Empty for a mesh that has none.
    pub tangents: &'a [Vec3],
    pub rate: f64,
}

pub fn write_animated_glb(mesh: &Mesh, morphs: &Morphs) -> Result<Vec<u8>> {
    let (mut glb, vertices) = assemble(mesh)?;
    let points = mesh.positions.len();
    let frames = morphs.offsets.len() / points;
    glb.reserve(
        size_of_val(morphs.offsets) + size_of_val(morphs.normals) + size_of_val(morphs.tangents) + 4 * frames * frames,
    )?;
    for (primitive, batch) in vertices.batches.iter().enumerate() {
        let sources = || vertices.points[batch.vertices.clone()].iter().map(|&point| point as usize);
        let target = |first: usize| {
            let offsets: Vec<Vec3> = sources().map(|point| morphs.offsets[first + point]).collect();
            let mut target = json!({"POSITION": glb.positions(&offsets)});
            for (semantic, directions) in [("NORMAL", morphs.normals), ("TANGENT", morphs.tangents)] {
                if !directions.is_empty() {
                    let turns = Vec::from_iter(sources().map(|point| directions[first + point] - directions[point]));
                    target[semantic] = glb.vectors(&turns).into();
                }
            }
            target
        };
        let targets: Vec<_> = (1..frames).map(|frame| frame * points).map(target).collect();
        glb.root["meshes"][0]["primitives"][primitive]["targets"] = targets.into();
    }
    let times: Vec<f32> = (0..frames).map(|frame| (frame as f64 / morphs.rate) as f32).collect();
    let weights: Vec<f32> =
        (0..frames).flat_map(|frame| (1..frames).map(move |target| f32::from(target == frame))).collect();
    let mut animation = Animation::default();
    animation.add_channel(0, "weights", json!({"input": glb.times(&times), "output": glb.keys(&weights, 1)}));
    animation.finish(&mut glb, "Animation");
    glb.finish()
}
