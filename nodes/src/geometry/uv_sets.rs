//! Making room for data in a mesh's UV sets.

use std::ops::Range;
use std::sync::Arc;

use glam::{Vec2, Vec4Swizzles};
use kiln_graph::eval::Context;
use kiln_graph::value::mesh::{Attribute, Domain, names};
use kiln_graph::value::{Material, Mesh};

/// Moves what is in `sets` to the free sets after them, with the textures that use it. What finds no room is dropped.
pub fn vacate(cx: &mut Context, mesh: &mut Mesh, sets: Range<usize>) {
    for set in sets.clone() {
        if mesh.attribute(&names::uv(set)).is_some() {
            cx.warn(match move_aside(mesh, set, sets.end) {
                Some(free) => format!("the mesh's own UV set {set} is now set {free}"),
                None => format!("the mesh's own UV set {set} is dropped, as all eight are taken"),
            });
        }
    }
}

/// Moves one set, with the textures that use it, to the first free set from `least` on. With none free it is dropped.
pub fn move_aside(mesh: &mut Mesh, set: usize, least: usize) -> Option<usize> {
    let free = (least..names::MAX_UV_SETS).find(|&other| mesh.attribute(&names::uv(other)).is_none());
    let uvs = mesh.attributes.remove(&names::uv(set))?;
    mesh.attributes.extend(free.map(|free| (names::uv(free), uvs)));
    for material in mesh.materials.iter_mut().filter(|material| material.textures().any(|map| map.uv_set == set)) {
        for map in Arc::make_mut(material).textures_mut().filter(|map| map.uv_set == set) {
            map.uv_set = free.unwrap_or(0);
        }
    }
    free
}

/// Gives each face, as its first UV set, the one that all the maps of its material read. Layers keep their own copies.
pub fn bring_maps_to_first_set(mesh: &mut Mesh) {
    let only_set = |material: &Arc<Material>| {
        let set = material.textures().next()?.uv_set;
        let uvs = mesh.attribute(&names::uv(set)).filter(|_| set > 0)?;
        material.textures().all(|map| map.uv_set == set).then_some(uvs)
    };
    let sources = Vec::from_iter(mesh.materials.iter().map(only_set));
    if sources.iter().all(Option::is_none) {
        return;
    }
    let materials = mesh.ids(names::MATERIAL, Domain::Face);
    let first = mesh.attribute(&names::uv(0));
    let mut uvs = Vec::with_capacity(mesh.faces.corners.len());
    for face in 0..mesh.faces.len() {
        let material = materials.map_or(0, |ids| ids[face] as usize).min(sources.len() - 1);
        let source = sources[material].or(first);
        let uv = |corner| source.map_or(Vec2::ZERO, |uvs| uvs.get(mesh.element(uvs.domain, face, corner)).xy());
        uvs.extend(mesh.faces.range(face).map(uv));
    }
    let is_moved = Vec::from_iter(sources.iter().map(Option::is_some));
    mesh.set(names::uv(0), Attribute::floats(Domain::Corner, uvs));
    for (material, _) in mesh.materials.iter_mut().zip(is_moved).filter(|&(_, is_moved)| is_moved) {
        for map in Arc::make_mut(material).textures_mut() {
            map.uv_set = 0;
        }
    }
}
