//! Layers through Transform, Merge and Scatter.
//!
//! Most layers go on working in the space that they were made in, and only note where each copy has been put. The
//! others rewrite themselves.

use glam::Affine3A;
use kiln_graph::Result;
use kiln_graph::value::Mesh;
use kiln_graph::value::field::NumberTable;
use kiln_graph::value::layer::{Instance, Layer};
use kiln_graph::value::mesh::{Attribute, Domain};

use super::check_count;
use crate::geometry::join::join_with_hidden_attributes;
use crate::geometry::packed;
use crate::geometry::placing::transformed;

fn branch_count(mesh: &Mesh) -> u32 {
    mesh.hierarchy.as_ref().map_or(0, |hierarchy| hierarchy.branches.len() as u32)
}

fn placements_of(layer: &Layer) -> Vec<Affine3A> {
    (0..layer.placements.len().max(1)).map(|copy| layer.placement(copy)).collect()
}

/// The mesh in another place, with all that it carries.
pub fn placed(mesh: &Mesh, transform: Affine3A) -> Mesh {
    let mut moved = transformed(mesh, transform);
    if transform == Affine3A::IDENTITY {
        return moved;
    }
    packed::place_pivots(&mut moved, transform);
    moved.companions = mesh.companions.iter().map(|companion| placed(companion, transform)).collect();
    for layer in &mut moved.layers {
        if let Some(effect) = layer.effect.placed(transform) {
            layer.effect = effect;
        } else if layer.effect.keeps_its_space() {
            layer.placements = placements_of(layer).into_iter().map(|placement| transform * placement).collect();
        }
    }
    moved
}

/// The meshes as one, in which each layer covers the faces that it came with. Of their masks only the first stays,
/// for `Health` to rewrite.
pub fn joined(mut meshes: Vec<Mesh>) -> Result<Mesh> {
    if meshes.len() == 1 {
        return Ok(meshes.remove(0));
    }
    let mut before_mask = Vec::new();
    let mut mask = None;
    let mut after_mask = Vec::new();
    let mut first_branch = 0;
    let mut next_id = 0;
    for mesh in &mut meshes {
        let mut kept = Vec::new();
        let mut is_masked = false;
        for old in std::mem::take(&mut mesh.layers) {
            let mut layer = Layer { id: next_id, ..old.clone() };
            next_id += 1;
            if old.effect.gives_health() {
                mask.get_or_insert(layer);
                is_masked = true;
                continue;
            }
            let prefix = old.attribute_name("");
            let whole = || Attribute::ids(Domain::Face, vec![0; mesh.faces.len()]);
            let copies = old.attribute(mesh, Layer::COPY).cloned().unwrap_or_else(whole);
            for (name, attribute) in mesh.attributes.extract_if(.., |name, _| name.starts_with(&prefix)) {
                kept.push((layer.attribute_name(&name[prefix.len()..]), attribute));
            }
            kept.push((layer.attribute_name(Layer::COPY), copies));
            if let Some(effect) = old.effect.copied(&[Instance { transform: Affine3A::IDENTITY, first_branch }])? {
                layer.effect = effect;
            }
            if is_masked { after_mask.push(layer) } else { before_mask.push(layer) }
        }
        mesh.attributes.extend(kept);
        first_branch += branch_count(mesh);
    }
    let layers = [before_mask, Vec::from_iter(mask), after_mask].concat();
    check_count(layers.len())?;
    let mut joined = join_with_hidden_attributes(&Vec::from_iter(&meshes))?;
    joined.layers = layers;
    Ok(joined)
}

/// Gives `copies`, which is `item` joined to itself once for each transform, the item's layers.
pub fn scattered(copies: &mut Mesh, item: &Mesh, transforms: &[Affine3A]) -> Result<()> {
    if transforms.is_empty() || item.faces.is_empty() {
        return Ok(());
    }
    copies.layers.clone_from(&item.layers);
    let instance =
        |(copy, &transform): (u32, &Affine3A)| Instance { transform, first_branch: copy * branch_count(item) };
    let instances = Vec::from_iter((0u32..).zip(transforms).map(instance));
    for index in 0..item.layers.len() {
        let layer = &item.layers[index];
        if let Some(effect) = layer.effect.copied(&instances)? {
            copies.layers[index].effect = effect;
        } else if layer.effect.keeps_its_space() {
            let earlier = placements_of(layer);
            NumberTable::check_length(earlier.len() * transforms.len(), "the places of the copies")?;
            let placed =
                transforms.iter().flat_map(|&transform| earlier.iter().map(move |&placement| transform * placement));
            copies.layers[index].placements = placed.collect();
            let inner = layer.copies(item);
            let copy_of = |face: usize| match inner.map_or(0, |inner| inner[face % item.faces.len()]) {
                Attribute::NO_ID => Attribute::NO_ID,
                inner => (face / item.faces.len() * earlier.len()) as u32 + inner,
            };
            let ids = Attribute::ids(Domain::Face, (0..copies.faces.len()).map(copy_of).collect());
            copies.set(layer.attribute_name(Layer::COPY), ids);
        }
    }
    Ok(())
}
