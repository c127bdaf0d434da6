//! Layers that are worked out once, on the mesh as it is at the start, and then hold for all of the timeline.

use std::sync::Arc;

use kiln_graph::eval::Context;
use kiln_graph::value::layer::Layer;
use kiln_graph::value::{Footprint, Mesh, Stored, Value};
use kiln_graph::{Result, fail};

use super::{input, insert, remove, still_at};
use crate::geometry::skinning;

/// A mesh at time 0, before and after a node gave it layers.
pub struct SolvedOnce {
    before: Arc<Mesh>,
    pub after: Mesh,
}

impl SolvedOnce {
    /// Asking for time 0 keeps the node's work cached while the timeline plays.
    pub fn start(cx: &mut Context, id: &str) -> Result<Self> {
        let Value::Mesh(before) = cx.value_at(id, 0.0)? else { fail!("internal error: \"{id}\" is not a mesh") };
        let before = Arc::new(still_at(cx, Arc::unwrap_or_clone(before), 0.0));
        Ok(Self { after: Mesh::clone(&before), before })
    }

    /// The mesh at the input now, with the same changes.
    pub fn now(&self, cx: &mut Context, id: &str) -> Result<Mesh> {
        let mut mesh = skinning::posed(&input(cx, id)?, 0.0);
        let ids = |mesh: &Mesh| Vec::from_iter(mesh.layers.iter().map(|layer| layer.id));
        if mesh.faces != self.before.faces || ids(&mesh) != ids(&self.before) {
            fail!(
                "the mesh has other faces now than at the start; hide faces with a Visibility Mask instead of removing them"
            );
        }
        let has =
            |mesh: &Mesh, layer: &Layer| mesh.layers.iter().any(|other| Arc::ptr_eq(&other.effect, &layer.effect));
        let removed = self.before.layers.iter().filter(|layer| !has(&self.after, layer));
        let gone = Vec::from_iter(removed.map(|layer| layer.id));
        remove(&mut mesh, |layer| gone.contains(&layer.id));
        for (name, attribute) in &self.after.attributes {
            if mesh.attribute(name).is_none() {
                mesh.set(name, attribute.clone());
            }
        }
        for layer in self.after.layers.iter().filter(|layer| !has(&self.before, layer)) {
            insert(&mut mesh, layer.clone());
        }
        Ok(mesh)
    }
}

impl Stored for SolvedOnce {
    fn measure(&self, footprint: &mut Footprint) {
        self.before.measure(footprint);
        self.after.measure(footprint);
    }
}
