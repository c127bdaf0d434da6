//! A mesh with its effects applied, for a program that needs plain geometry. [`crate::layers`] does the work.

use std::sync::Arc;

use kiln_graph::Result;
use kiln_graph::eval::{Context, Progress};
use kiln_graph::value::Mesh;

use crate::layers;

/// The mesh at an input, as its effects have moved it by now.
pub fn posed(cx: &mut Context, input: &str) -> Result<Arc<Mesh>> {
    layers::posed(cx, input)
}

pub fn pose(cx: &mut Context, mesh: Arc<Mesh>) -> Arc<Mesh> {
    let mesh = layers::adopted(mesh);
    let time = layers::time_for(cx, &mesh);
    pose_at(mesh, time)
}

/// Layers that are past a limit leave the mesh at rest.
pub fn pose_at(mesh: Arc<Mesh>, time: f64) -> Arc<Mesh> {
    layers::pose_at(mesh.clone(), time, &Progress::default()).unwrap_or(mesh)
}

/// The same, without the parts that are destroyed by now.
pub fn flattened(cx: &mut Context, input: &str) -> Result<Mesh> {
    let mesh = posed(cx, input)?;
    Ok(layers::remaining(cx, &mesh))
}

pub fn flatten(cx: &mut Context, mesh: Arc<Mesh>) -> Mesh {
    let mesh = pose(cx, mesh);
    layers::remaining(cx, &mesh)
}
