//! Hidden parts, taken out of the mesh itself.

use kiln_graph::eval::Context;
use kiln_graph::value::Mesh;
use kiln_graph::value::mesh::{Domain, names};
use rustc_hash::FxHashMap;

use super::effect::VisibilityEffect;
use crate::geometry::rebuild::{keep_faces, split_between};
use crate::layers::{is, remove};

/// The mesh's mask, and each face's part.
pub fn mask_and_parts(mesh: &Mesh) -> Option<(&VisibilityEffect, &[u32])> {
    mesh.effect().zip(mesh.ids(names::PART, Domain::Face))
}

/// The mesh with each part whose health is 0 shrunk to a point, so that it has the same faces at any time.
pub fn with_destroyed_shrunk(mesh: Mesh) -> Mesh {
    let Some((mask, parts)) = mask_and_parts(&mesh) else { return mesh };
    let mut apart = split_between(&mesh, parts);
    let mut positions = apart.positions.to_vec();
    let mut anchors = FxHashMap::default();
    for (points, &part) in apart.faces.iter().zip(parts).filter(|(_, part)| mask.record.health(**part) == 0.0) {
        let anchor = *anchors.entry(part).or_insert(positions[points[0] as usize]);
        for &point in points {
            positions[point as usize] = anchor;
        }
    }
    apart.positions = positions.into();
    apart
}

/// The mesh without the parts that are destroyed from the start.
pub fn without_dead_parts(mesh: Mesh) -> Mesh {
    match mask_and_parts(&mesh) {
        Some((mask, parts)) => keep_faces(&mesh, |face| mask.health.get(parts[face] as usize) != Some(&0.0)),
        None => mesh,
    }
}

/// The mesh without the parts that are destroyed by now, and without its mask.
pub fn remaining(cx: &mut Context, mesh: &Mesh) -> Mesh {
    if mesh.layers.iter().any(|layer| is::<VisibilityEffect>(layer) && layer.effect.follows_time()) {
        // The mask's record is of this moment already. Reading the time only marks the result as frozen.
        cx.time();
    }
    let mut remaining = match mask_and_parts(mesh) {
        Some((mask, parts)) => keep_faces(mesh, |face| mask.record.health(parts[face]) > 0.0),
        None => mesh.clone(),
    };
    remove(&mut remaining, is::<VisibilityEffect>);
    remaining
}
