//! Making room for data in a mesh's UV sets.

use std::ops::Range;
use std::sync::Arc;

use kiln_graph::eval::Context;
use kiln_graph::value::Mesh;
use kiln_graph::value::mesh::names;

/// Moves what is in `sets` to the free sets after them, with the textures that use it. What finds no room is dropped.
pub fn vacate(cx: &mut Context, mesh: &mut Mesh, sets: Range<usize>) {
    for set in sets.clone() {
        let Some(uvs) = mesh.attributes.remove(&names::uv(set)) else { continue };
        let free = (sets.end..names::MAX_UV_SETS).find(|&other| mesh.attribute(&names::uv(other)).is_none());
        cx.warn(match free {
            Some(free) => format!("the mesh's own UV set {set} is now set {free}"),
            None => format!("the mesh's own UV set {set} is dropped, as all eight are taken"),
        });
        mesh.attributes.extend(free.map(|free| (names::uv(free), uvs)));
        for material in
            mesh.materials.iter_mut().filter(|material| material.textures().any(|texture| texture.uv_set == set))
        {
            let readers = Arc::make_mut(material).textures_mut().filter(|texture| texture.uv_set == set);
            readers.for_each(|texture| texture.uv_set = free.unwrap_or(0));
        }
    }
}
