//! What the viewport knows of a model that can fall: its bonds, when each part leaves, and where they land.

use std::sync::{Arc, OnceLock};

use glam::Vec3;
use kiln_graph::Result;
use kiln_graph::eval::{Key, Progress};
use kiln_graph::value::Mesh;
use kiln_nodes::geometry::boxes::NO_BOUNDS;
use kiln_nodes::geometry::parts::Parts;
use kiln_nodes::geometry::structure::Structure;
use kiln_nodes::layers::{self, PartMotion, SupportEffect};
use kiln_shaders::effects::collapse::{CollapseEffect, Impact};

use super::Model;

pub struct Wreck {
    pub impacts: Vec<Impact>,
    pub swept: Option<[Vec3; 2]>,
    /// The box around where most of it comes to lie.
    rubble: [Vec3; 2],
    /// For each part, the second at which it starts to move.
    leaves: Vec<f64>,
    structure: OnceLock<Option<Arc<Structure>>>,
}

impl Wreck {
    /// What it depends on besides the geometry; `None` for a mesh that has not been through Support.
    pub(super) fn key(mesh: &Mesh) -> Option<Key> {
        let mut sources = Vec::new();
        for layer in &mesh.layers {
            if let Some(effect) = layer.effect::<CollapseEffect>() {
                sources.push(Key::of((effect.tracks.id(), layer.placements.id())));
            } else if let Some(effect) = layer.effect::<SupportEffect>() {
                sources.push(effect.key(mesh, layer));
            }
        }
        (!sources.is_empty()).then(|| Key::of(sources))
    }

    pub(super) fn new(mesh: &Mesh) -> Self {
        let parts = Parts::of(mesh);
        let motions = layers::motions(mesh, &parts);
        Self {
            impacts: layers::impacts(mesh, &parts),
            swept: layers::swept(mesh),
            rubble: bulk_of(motions.iter().flatten().map(resting_place).collect()),
            leaves: motions.iter().map(|motion| motion.map_or(f64::INFINITY, |motion| motion.span()[0])).collect(),
            structure: OnceLock::new(),
        }
    }

    pub fn has_left(&self, part: u32, time: f64) -> bool {
        self.leaves.get(part as usize).is_some_and(|&leaves| time > leaves)
    }
}

fn resting_place(motion: &PartMotion) -> Vec3 {
    motion.transform_at(motion.span()[1]).transform_point3(motion.placement.transform_point3(motion.track().pivot))
}

/// The box around points, without the furthest twentieth on each side.
fn bulk_of(mut points: Vec<Vec3>) -> [Vec3; 2] {
    let mut bulk = NO_BOUNDS;
    if points.is_empty() {
        return bulk;
    }
    for axis in 0..3 {
        points.sort_by(|a, b| a[axis].total_cmp(&b[axis]));
        bulk[0][axis] = points[points.len() / 20][axis];
        bulk[1][axis] = points[points.len() - 1 - points.len() / 20][axis];
    }
    bulk
}

impl Model {
    /// What a camera should take in: the model, and the ground that its rubble covers.
    pub fn framed(&self) -> [Vec3; 2] {
        let [min, max] = self.geometry.bounds;
        let [least, most] = self.wreck.as_ref().map_or(NO_BOUNDS, |wreck| wreck.rubble);
        let furthest = min.distance(max);
        [min.min(least.max(min - furthest)).with_y(min.y), max.max(most.min(max + furthest))]
    }

    /// Works out its bonds, unless Support has. They are drawn only after this.
    pub fn find_bonds(&self, progress: &Progress) -> Result<()> {
        if let Some(wreck) = self.wreck.as_ref().filter(|wreck| wreck.structure.get().is_none()) {
            wreck.structure.set(layers::structure(&self.mesh, progress)?).ok();
        }
        Ok(())
    }

    pub fn structure(&self) -> Option<&Structure> {
        self.wreck.as_ref()?.structure.get()?.as_deref()
    }

    /// Whether a part is whole enough to show, and where it was built.
    pub fn stands(&self, part: u32, time: f64) -> bool {
        let is_destroyed = self.mesh.effects.visibility.as_ref().is_some_and(|mask| mask.health(part) == 0.0);
        !is_destroyed && !self.wreck.as_ref().is_some_and(|wreck| wreck.has_left(part, time))
    }

    /// What would have no support if that part went.
    pub fn doomed_by(&self, part: u32, time: f64) -> Vec<u32> {
        let stands = |other: u32| other != part && self.stands(other, time);
        self.structure().map(|structure| structure.unsupported(stands)).unwrap_or_default()
    }
}
