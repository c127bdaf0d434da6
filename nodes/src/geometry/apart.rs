//! A mesh taken apart into many, in time that grows with its size and not with their number.

use kiln_graph::value::Mesh;
use kiln_graph::value::layer::Layer;
use kiln_graph::value::mesh::{Domain, Faces};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::parts::Parts;
use super::rebuild::{Origins, faces_by_id, rebuild, sizes_and_corners};

/// The entry, name and plain mesh of each part that has faces. Faces with no part come last, under the next entry.
pub fn each_part(mesh: &Mesh) -> Vec<(usize, String, Mesh)> {
    let parts = Parts::of(mesh);
    // Normals are worked out first, so that they stay smooth across a cut.
    let mut bare = Mesh { layers: Vec::new(), hierarchy: None, edges: Default::default(), ..mesh.with_normals() };
    bare.attributes.retain(|name, attribute| !Layer::keeps(name) && attribute.domain != Domain::Edge);
    let faces = faces_by_id(&parts.of_faces, parts.names.len());
    let piece = |part: usize| {
        let name = parts.names.get(part).map_or("rest", String::as_str);
        (!faces.get(part).is_empty()).then(|| (part, name.to_owned(), extracted(&bare, faces.get(part))))
    };
    (0..faces.len()).into_par_iter().filter_map(piece).collect()
}

fn extracted(mesh: &Mesh, faces: &[u32]) -> Mesh {
    let mut new_point = FxHashMap::default();
    let mut points = Vec::new();
    let (sizes, corners) = sizes_and_corners(mesh, faces);
    let renumbered = |&corner: &u32| {
        let point = mesh.faces.corners[corner as usize];
        *new_point.entry(point).or_insert_with(|| {
            points.push(point);
            points.len() as u32 - 1
        })
    };
    let corner_points = corners.iter().map(renumbered).collect();
    let origins = Origins { points: Some(&points), faces: Some(faces), corners: Some(&corners) };
    rebuild(mesh, Faces::from_sizes(&sizes, corner_points), &origins)
}
