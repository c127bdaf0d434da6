//! The few impacts that stand for a collapse's many, for dust and sound.

use std::collections::BTreeMap;

use crate::collapse::effect::Impact;

/// As many as the Impacts node takes.
const MAX_LISTED: usize = 256;
/// Impacts within this many seconds, and in one cell, are heard as one.
const TOGETHER: f64 = 0.2;

pub struct Impacts {
    cell_size: f32,
    /// For each stretch of time and cell, its hardest impact, and the energy of all.
    cells: BTreeMap<(u64, [i32; 3]), (Impact, f32)>,
}

impl Impacts {
    pub fn new(cell_size: f32) -> Self {
        Self { cell_size, cells: BTreeMap::new() }
    }

    pub fn add(&mut self, impact: Impact) {
        let cell = (impact.point / self.cell_size).floor().as_ivec3().to_array();
        let (hardest, energy) = self.cells.entry(((impact.time / TOGETHER) as u64, cell)).or_insert((impact, 0.0));
        *energy += impact.energy;
        if impact.energy > hardest.energy {
            *hardest = impact;
        }
    }

    /// The hardest, in order of time.
    pub fn listed(self) -> Vec<Impact> {
        let mut all = Vec::from_iter(self.cells.into_values().map(|(hardest, energy)| Impact { energy, ..hardest }));
        all.sort_by(|a, b| b.energy.total_cmp(&a.energy));
        all.truncate(MAX_LISTED);
        let most_energy = all.first().map_or(1.0, |hardest| hardest.energy.max(f32::MIN_POSITIVE));
        for impact in &mut all {
            // As loudness does, it grows far more slowly than the energy.
            impact.strength = libm::cbrtf(impact.energy / most_energy);
            impact.radius = self.cell_size * (0.3 + 0.7 * impact.strength);
        }
        all.sort_by(|a, b| a.time.total_cmp(&b.time));
        all
    }
}
