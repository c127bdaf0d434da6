//! What becomes of a mesh's effect records in a node that is not an effect. It is decided here, once.
//!
//! | The node | Takes the mesh with | Motion | Hidden parts | Looks |
//! |---|---|---|---|---|
//! | leaves every vertex where it is | `cx.mesh` | carried | carried | carried |
//! | needs real positions, or exports | [`posed`] | applied | carried | carried |
//! | makes other parts | [`flattened`] | applied | removed | carried |

use std::sync::Arc;

use kiln_graph::Result;
use kiln_graph::eval::Context;
use kiln_graph::value::Mesh;
use kiln_graph::value::effect::Bend;

use crate::geometry::pose::Pose;

/// The mesh at an input, as its effects have moved it by now.
pub fn posed(cx: &mut Context, input: &str) -> Result<Arc<Mesh>> {
    let mesh = cx.mesh(input)?;
    Ok(pose(cx, mesh))
}

pub fn pose(cx: &mut Context, mesh: Arc<Mesh>) -> Arc<Mesh> {
    let time = if mesh.effects.bend.as_ref().is_some_and(Bend::moves) { cx.time() } else { 0.0 };
    pose_at(mesh, time)
}

pub fn pose_at(mesh: Arc<Mesh>, time: f64) -> Arc<Mesh> {
    let mesh =
        if mesh.effects.displace.is_some() { Arc::new(crate::geometry::displace::displaced(&mesh)) } else { mesh };
    Pose::of(&mesh, time).map(|pose| Arc::new(pose.apply(&mesh))).unwrap_or(mesh)
}

/// The same, without the parts that are destroyed by now.
pub fn flattened(cx: &mut Context, input: &str) -> Result<Mesh> {
    let mesh = cx.mesh(input)?;
    Ok(flatten(cx, mesh))
}

pub fn flatten(cx: &mut Context, mesh: Arc<Mesh>) -> Mesh {
    crate::geometry::visibility::without_destroyed(&pose(cx, mesh))
}
