//! Joins meshes into one, welding nothing.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use kiln_graph::value::layer::Layer;
use kiln_graph::value::mesh::{Attribute, Domain, Faces, Values, names};
use kiln_graph::value::{Material, Mesh};
use kiln_graph::{Result, fail, memory};

/// An attribute that only some of the meshes have is filled in for the others, and one that lies on different domains
/// moves to the corners. Named ids and branches stay apart. Effects are dropped: see [`crate::layers::joined`].
pub fn join(meshes: &[&Mesh]) -> Result<Mesh> {
    let mut joined = join_with_hidden_attributes(meshes)?;
    joined.attributes.retain(|name, _| !Layer::keeps(name));
    Ok(joined)
}

/// The same, with the attributes that layers keep.
pub(crate) fn join_with_hidden_attributes(meshes: &[&Mesh]) -> Result<Mesh> {
    Mesh::check_face_count(meshes.iter().map(|mesh| mesh.faces.len() as u128).sum())?;
    if meshes.iter().map(|mesh| mesh.positions.len().max(mesh.faces.corners.len())).sum::<usize>() >= u32::MAX as usize
    {
        fail!("the mesh has more points or corners than 32 bits can count");
    }
    if let [only] = meshes {
        return Ok(Mesh { layers: Vec::new(), ..Mesh::clone(only) });
    }
    if meshes.iter().any(|mesh| mesh.rig.is_some()) {
        let mut renumbered = Vec::from_iter(meshes.iter().copied().cloned());
        let rig = super::rigs::unite(&mut renumbered)?;
        for mesh in &mut renumbered {
            mesh.rig = None;
        }
        return Ok(Mesh { rig, ..join_with_hidden_attributes(&Vec::from_iter(&renumbered))? });
    }
    // Lists that grow take up to twice their length.
    memory::check(meshes.iter().map(|mesh| mesh.geometry_bytes()).sum(), 2)?;
    let (mut positions, mut sizes, mut corners, mut edges) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for mesh in meshes {
        let first = positions.len() as u32;
        positions.extend_from_slice(&mesh.positions);
        sizes.extend(mesh.faces.iter().map(|points| points.len() as u32));
        corners.extend(mesh.faces.corners.iter().map(|point| first + point));
        edges.extend(mesh.edges.iter().map(|edge| edge.map(|point| first + point)));
    }
    let mut joined = Mesh::new(positions, Faces::from_sizes(&sizes, corners));
    joined.edges = edges.into();
    joined.rules = meshes.first().map(|mesh| mesh.rules).unwrap_or_default();

    let examples: BTreeMap<&String, &Attribute> = meshes.iter().rev().flat_map(|mesh| &mesh.attributes).collect();
    for (name, example) in examples.into_iter().filter(|(name, _)| *name != names::MATERIAL) {
        // Tangents cannot be made up for some faces; without any, engines compute their own.
        if name != names::TANGENT || meshes.iter().all(|mesh| mesh.attribute(name).is_some()) {
            joined.set(name, join_attribute(meshes, name, example));
        }
    }
    join_materials(meshes, &mut joined);
    super::hierarchy::join_hierarchies(meshes, &mut joined);
    Ok(joined)
}

fn join_attribute(meshes: &[&Mesh], name: &str, example: &Attribute) -> Attribute {
    let is_alike = |other: &Attribute| {
        let on_edges = |attribute: &Attribute| attribute.domain == Domain::Edge;
        (other.width(), other.as_ids().is_some(), on_edges(other))
            == (example.width(), example.as_ids().is_some(), on_edges(example))
    };
    let attribute_of = |mesh: &&Mesh| match mesh.attribute(name).filter(|attribute| is_alike(attribute)) {
        None if name == names::NORMAL => mesh.with_normals().attributes.remove(name).filter(is_alike),
        found => found.cloned(),
    };
    let pieces = Vec::from_iter(meshes.iter().map(attribute_of));
    let is_on_one_domain = pieces.iter().flatten().all(|piece| piece.domain == example.domain);
    let domain = if is_on_one_domain { example.domain } else { Domain::Corner };
    let filler = match &example.values {
        Values::Ids { labels, .. } if !labels.is_empty() => Attribute::NO_ID,
        _ if name.ends_with(Layer::COPY) => Attribute::NO_ID,
        _ if name == names::COLOR => 1f32.to_bits(),
        _ => 0,
    };

    let (mut words, mut labels) = (Vec::new(), Vec::new());
    for (mesh, piece) in meshes.iter().zip(pieces) {
        let Some(piece) = piece else {
            words.resize(words.len() + mesh.count(domain) * example.width(), filler);
            continue;
        };
        let piece = if piece.domain == domain { piece } else { mesh.on_corners(&piece) };
        words.extend(piece.words().iter().map(|word| word.saturating_add(labels.len() as u32)));
        labels.extend_from_slice(&piece.labels());
    }
    if example.as_ids().is_some() {
        Attribute::labelled(domain, words, labels.into())
    } else {
        example.with_words(domain, words)
    }
}

fn join_materials(meshes: &[&Mesh], joined: &mut Mesh) {
    if meshes.iter().all(|mesh| mesh.materials.is_empty()) {
        return;
    }
    let mut plain_materials: Vec<Arc<Material>> = Vec::new();
    let mut slots = HashMap::new();
    let mut ids = Vec::new();
    for mesh in meshes {
        let mut materials = &mesh.materials[..];
        if materials.is_empty() {
            let plain = mesh.plain_material();
            let index = plain_materials.iter().position(|known| **known == plain).unwrap_or_else(|| {
                plain_materials.push(plain.into());
                plain_materials.len() - 1
            });
            materials = &plain_materials[index..=index];
        }
        let old_ids = mesh.ids(names::MATERIAL, Domain::Face);
        ids.extend((0..mesh.faces.len()).map(|face| {
            let material = &materials[old_ids.map_or(0, |ids| ids[face] as usize).min(materials.len() - 1)];
            *slots.entry(Arc::as_ptr(material)).or_insert_with(|| {
                joined.materials.push(material.clone());
                joined.materials.len() as u32 - 1
            })
        }));
    }
    joined.set(names::MATERIAL, Attribute::ids(Domain::Face, ids));
}
