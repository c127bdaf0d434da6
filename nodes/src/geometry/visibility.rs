//! Hidden parts, taken out of the mesh itself.

use kiln_graph::value::Mesh;
use kiln_graph::value::mesh::{Domain, names};

use super::rebuild::keep_faces;

/// The mesh without the parts whose health is 0, as plain geometry.
pub fn without_destroyed(mesh: &Mesh) -> Mesh {
    let (Some(mask), Some(parts)) = (&mesh.effects.visibility, mesh.ids(names::PART, Domain::Face)) else {
        return mesh.clone();
    };
    let mut remaining = keep_faces(mesh, |face| mask.health(parts[face]) > 0.0);
    remaining.effects.visibility = None;
    remaining
}
