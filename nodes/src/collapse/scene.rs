//! What a collapse is simulated from.

use glam::Vec3;

use crate::geometry::boxes::around;
use crate::geometry::hulls::Hull;
use crate::geometry::structure::Structure;

/// Frames a second.
pub const RATE: f64 = 30.0;
/// Strength and blasts are measured by what they do under the Earth's gravity, whatever the scene's is.
pub const EARTH: f32 = 9.81;
/// How many of its like a part of strength 1 can carry.
const BEARING: f32 = 200.0;

/// What a part is made of.
#[derive(Clone, Copy, Debug)]
pub struct PhysicsMaterial {
    /// Kilograms a cubic metre.
    pub weight: f32,
    pub friction: f32,
    pub bounce: f32,
    pub strength: f32,
}

#[derive(Clone, Debug)]
pub struct Piece {
    /// Empty for a part with no faces.
    pub hulls: Vec<Hull>,
    pub material: PhysicsMaterial,
    pub centre: Vec3,
    /// The diagonal of its box.
    pub size: f32,
    pub mass: f32,
}

impl Piece {
    pub fn new(hulls: Vec<Hull>, material: PhysicsMaterial) -> Self {
        let [min, max] = if hulls.is_empty() { [Vec3::ZERO; 2] } else { around(hulls.iter().flat_map(Hull::corners)) };
        let mass = material.weight * hulls.iter().map(Hull::volume).sum::<f32>();
        Self { hulls, material, centre: min.midpoint(max), size: min.distance(max), mass }
    }

    /// The joules that break it off its neighbours.
    pub fn toughness(&self) -> f32 {
        self.mass * EARTH * self.material.strength * self.size
    }

    /// The newtons that it carries without being crushed off its neighbours.
    pub fn bearable_load(&self, usual_mass: f32) -> f32 {
        BEARING * self.material.strength * self.mass.max(usual_mass) * EARTH
    }
}

pub struct Scene<'a> {
    pub pieces: Vec<Piece>,
    pub structure: &'a Structure,
    /// The height of the level plane that stops all that falls.
    pub ground: f32,
    pub gravity: f32,
    pub tumble: f32,
    /// How many frames rubble may creep for after an event.
    pub settling_frames: usize,
    pub seed: u64,
}

impl Scene<'_> {
    /// The median size of these parts, by which tolerances are measured.
    pub fn usual_size(&self, parts: &[u32]) -> f32 {
        let mut sizes = Vec::from_iter(parts.iter().map(|&part| self.pieces[part as usize].size));
        sizes.sort_by(f32::total_cmp);
        sizes.get(sizes.len() / 2).map_or(1.0, |size| size.max(1e-3))
    }

    /// A part of no strength clings to none.
    pub fn clinging_neighbours(&self, part: u32) -> impl Iterator<Item = u32> {
        let clings = |part: u32| self.pieces[part as usize].material.strength > 0.0;
        self.structure.neighbours(part).filter(move |&other| clings(part) && clings(other))
    }

    /// The sets of these parts that cling together.
    pub fn islands(&self, parts: &[u32]) -> Vec<Vec<u32>> {
        let mut waiting = rustc_hash::FxHashSet::from_iter(parts.iter().copied());
        let mut islands = Vec::new();
        for &first in parts {
            if !waiting.remove(&first) {
                continue;
            }
            let mut island = vec![first];
            let mut next = 0;
            while let Some(&part) = island.get(next) {
                island.extend(self.clinging_neighbours(part).filter(|other| waiting.remove(other)));
                next += 1;
            }
            islands.push(island);
        }
        islands
    }
}
