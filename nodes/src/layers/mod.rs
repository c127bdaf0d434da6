//! A mesh's layers: adding them, and carrying them through the nodes that are not effects.
//!
//! A layer keeps its own copies of the attributes that it reads, under hidden names. So a node that carries attributes
//! carries layers, and one that rewrites an attribute leaves them unharmed. `docs/effects.md` says what each node does.

mod companions;
mod copies;
mod effect;
mod fields;
mod moving;
mod pose;
mod rigged;
mod solved_once;

use std::sync::Arc;

use kiln_graph::eval::Context;
use kiln_graph::value::layer::{Effect, Layer, MAX_LAYERS, Order};
use kiln_graph::value::mesh::{Attribute, Domain, names};
use kiln_graph::value::{Buffer, Mesh};
use kiln_graph::{Result, fail};

pub use companions::{PICTURE_UV, TINT, on_each, shown_now, take_companions};
pub use copies::{joined, placed, scattered};
pub use effect::{FieldEffect, keeps_only};
pub(crate) use fields::attributes_read;
pub use fields::{
    Baking, add_fields, add_to_companions, capture, check_for_vertices, evaluated, evaluated_on_faces, home,
    vertex_field,
};
pub use moving::{TransformEffect, attribute, carried, carried_point, input_to_write};
pub use pose::{has_offset, is_shape, posed, posed_in_place, reach_of_offsets, settled, settled_bounds, time_for};
pub use rigged::{pose_at, still, still_at, still_input, with_rig_at};
pub use solved_once::SolvedOnce;

/// The mesh at an input, with its layers.
pub fn input(cx: &mut Context, id: &str) -> Result<Mesh> {
    Ok(Arc::unwrap_or_clone(cx.mesh(id)?))
}

/// The mesh at an input for a node that cuts faces. A rig is applied, and particles are refused.
pub fn solid_input(cx: &mut Context, id: &str) -> Result<Mesh> {
    let mesh = still_input(cx, id)?;
    check_solid(&mesh)?;
    Ok(mesh)
}

pub fn check_solid(mesh: &Mesh) -> Result<()> {
    if mesh.is_drawn_apart() {
        fail!("the mesh is particles, which this node cannot work on; use it on Draw's Item or on Emit's Mesh");
    }
    Ok(())
}

/// Adds a layer after the others, as far as its [`Order`] allows. `covered` says for each face whether it applies there; `None` is all.
pub fn add(
    mesh: &mut Mesh,
    effect: impl Effect,
    attributes: Vec<(String, Attribute)>,
    covered: Option<Attribute>,
) -> Result<()> {
    check_count(mesh.layers.len() + 1)?;
    if effect.gives_health() {
        check_solid(mesh)?;
    }
    let id = mesh.layers.iter().map(|layer| layer.id + 1).max().unwrap_or(0);
    let layer = Layer { effect: Arc::new(effect), id, placements: Buffer::default() };
    for (name, attribute) in attributes.into_iter().chain(covered.map(|copies| (Layer::COPY.to_owned(), copies))) {
        mesh.set(layer.attribute_name(&name), attribute);
    }
    insert(mesh, layer);
    Ok(())
}

fn insert(mesh: &mut Mesh, layer: Layer) {
    let carrier = mesh.layers.iter().position(|earlier| earlier.effect.order() == Order::Carries);
    match carrier.filter(|_| layer.effect.order() == Order::InPlace) {
        Some(place) => mesh.layers.insert(place, layer),
        None => mesh.layers.push(layer),
    }
}

/// What [`add`] takes for a layer that covers some faces.
pub fn coverage(is_covered: impl Iterator<Item = bool>) -> Attribute {
    Attribute::ids(Domain::Face, is_covered.map(|is_covered| if is_covered { 0 } else { Attribute::NO_ID }).collect())
}

/// Attributes for [`add`] to keep. Each pair is the layer's name for an attribute, and the mesh's.
pub fn kept(mesh: &Mesh, pairs: &[(&str, &str)]) -> Vec<(String, Attribute)> {
    pairs.iter().filter_map(|&(name, source)| Some((name.to_owned(), mesh.attribute(source)?.clone()))).collect()
}

/// What [`add`] takes for a layer that covers one material.
pub fn faces_with_material(mesh: &Mesh, name: &str) -> Attribute {
    let ids = mesh.ids(names::MATERIAL, Domain::Face);
    let is_named = Vec::from_iter(mesh.materials.iter().map(|material| material.name == name));
    coverage((0..mesh.faces.len()).map(|face| is_named.get(ids.map_or(0, |ids| ids[face] as usize)) == Some(&true)))
}

fn check_count(count: usize) -> Result<()> {
    if count > MAX_LAYERS {
        fail!("{count} layers on one mesh are past the limit of {MAX_LAYERS}; merge the meshes before their effects");
    }
    Ok(())
}

/// Takes away each layer that `is_removed`, with its attributes.
pub fn remove(mesh: &mut Mesh, is_removed: impl Fn(&Layer) -> bool) {
    for layer in mesh.layers.extract_if(.., |layer| is_removed(layer)) {
        let prefix = layer.attribute_name("");
        mesh.attributes.retain(|name, _| !name.starts_with(&prefix));
    }
}

/// Gives the layer at `index` another effect.
pub fn replace(mesh: &mut Mesh, index: usize, effect: impl Effect) {
    mesh.layers[index].effect = Arc::new(effect);
}

/// Gives one of its layers the effect that the same layer has at a later time.
pub fn update(mesh: &mut Mesh, later: &Layer) {
    let is_same = |layer: &&mut Layer| layer.id == later.id && layer.effect.name() == later.effect.name();
    if let Some(layer) = mesh.layers.iter_mut().find(is_same) {
        layer.effect = later.effect.clone();
    }
}

/// Gives a mesh that was built anew, with all of `source`'s attributes, that mesh's layers.
pub fn inherit(mesh: &mut Mesh, source: &Mesh) {
    mesh.layers.clone_from(&source.layers);
    mesh.companions.clone_from(&source.companions);
    mesh.placement = source.placement;
}

pub fn is<T: Effect>(layer: &Layer) -> bool {
    layer.effect::<T>().is_some()
}

/// The layers' names, for a message.
pub fn names<'a>(layers: impl IntoIterator<Item = &'a Layer>) -> String {
    let mut names = Vec::from_iter(layers.into_iter().map(|layer| layer.effect.name()));
    names.dedup();
    names.join(" and ")
}

/// For a node that gives all faces one material: a way of blending belongs to a whole material.
pub fn warn_if_blending_spreads(cx: &mut Context, mesh: &Mesh) {
    let spreads = |layer: &Layer| {
        layer.effect::<FieldEffect>().is_some_and(|effect| effect.fields.drawing.blend.is_some())
            && layer.copies(mesh).is_some()
    };
    if mesh.layers.iter().any(spreads) {
        cx.warn("the blending of Set Surface now covers every face, as they share one material".into());
    }
}

/// For a node that is about to give all faces a base colour map, which must not change how a layer looks.
pub fn keep_unmapped(mesh: &mut Mesh) {
    for index in 0..mesh.layers.len() {
        let layer = &mesh.layers[index];
        if let Some(effect) = layer.effect.unmapped(mesh, layer) {
            mesh.layers[index].effect = effect;
        }
    }
}

/// For each point, which of a layer's copies it belongs to; `None` where it covers the whole mesh as one.
pub(crate) fn copies_of_points(mesh: &Mesh, layer: &Layer) -> Option<Vec<u32>> {
    let copies = layer.copies(mesh)?;
    let mut of_points = vec![Attribute::NO_ID; mesh.positions.len()];
    for (points, &copy) in mesh.faces.iter().zip(copies) {
        for &point in points {
            of_points[point as usize] = copy;
        }
    }
    Some(of_points)
}
