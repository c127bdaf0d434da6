//! Breaks a pane as a blow does. Straight cracks run out from the impact, and the wedges between them then snap across,
//! each at its own places. Both steps are Voronoi diagrams; one alone would give bent cracks, or a dartboard.

use std::f64::consts::TAU;

use glam::DVec3;
use kiln_graph::Result;
use kiln_graph::eval::Progress;
use rayon::prelude::*;

use super::cutting::Lump;
use super::shell::{Axes, Shell};
use super::voronoi::{Diagram, SeedTree, Share};
use crate::random::Random;

/// How many wedges there are for each shard along one.
const WEDGES_A_RING: f64 = 6.0;
const TRIES: usize = 24;

/// The seeds lie in the middle of the pane, so that each crack goes straight through.
pub struct Web {
    /// On a small circle about the impact.
    wedges: Vec<DVec3>,
    /// Those of each wedge.
    shards: Vec<Vec<DVec3>>,
}

impl Web {
    /// `focus`, from 0 to 1, draws the shards toward the impact.
    pub fn new(
        pane: &Shell,
        count: usize,
        impact: DVec3,
        focus: f64,
        random: &mut Random,
        progress: &Progress,
    ) -> Result<Self> {
        let Axes { directions: [across, up, normal], lengths, centre } = pane.axes();
        let toward =
            |axis: DVec3, length: f64| axis * (impact - centre).dot(axis).min(0.49 * length).max(-0.49 * length);
        let hit = centre + toward(across, lengths[0]) + toward(up, lengths[1]);
        let distances = pane.points().iter().map(|&at| (at - hit).reject_from_normalized(normal).length());
        let reach = distances.fold(0.0, f64::max);
        let place = |turns: f64, outward: f64| {
            let (sin, cos) = libm::sincos(TAU * turns);
            hit + (across * cos + up * sin) * reach * outward
        };
        let before = normal * (lengths[2] + 0.01 * reach);
        let is_on_pane = |at: DVec3| pane.bvh().cast((at + before).as_vec3(), -normal.as_vec3(), |_| true).is_some();

        // Some of the web misses the pane, so it is made finer until enough seeds are left.
        let mut wedges = Vec::new();
        let mut seeds = Vec::new();
        let mut wanted = count as f64;
        for _ in 0..TRIES {
            wedges.clear();
            seeds.clear();
            let rings = (wanted / WEDGES_A_RING).sqrt().round().max(1.0);
            let spokes = (wanted / rings).ceil();
            let mut jitter = |most: f64| most * f64::from(random.between(-1.0, 1.0));
            let turn = jitter(0.5);
            for spoke in 0..spokes as usize {
                progress.check()?;
                let angle = spoke as f64 + turn + jitter(0.48);
                // Not quite a circle, or rounding would decide where the cracks meet.
                wedges.push(place(angle / spokes, 0.05 * (1.0 + jitter(1.0) / (spokes * spokes))));
                for ring in 0..rings as usize {
                    let outward = (ring as f64 + 0.6 + jitter(0.4)) / (rings + 0.2);
                    let seed = place((angle + jitter(0.4)) / spokes, libm::pow(outward, 1.5 + 1.5 * focus));
                    seeds.extend(is_on_pane(seed).then_some(seed));
                }
            }
            if seeds.len() >= count || wanted > 64.0 * count as f64 {
                break;
            }
            wanted *= (1.05 * count as f64 / seeds.len().max(1) as f64).min(4.0);
        }
        while seeds.len() > count {
            seeds.swap_remove((random.bits() % seeds.len() as u64) as usize);
        }
        for (at, _) in pane.scatter(count - seeds.len(), random) {
            seeds.push(at - normal * (at - centre).dot(normal));
        }
        Ok(Self::of(&wedges, &seeds))
    }

    /// A wedge that holds no seed goes to its neighbours.
    fn of(wedges: &[DVec3], seeds: &[DVec3]) -> Self {
        let tree = SeedTree::new(wedges);
        let mut shards = vec![Vec::new(); wedges.len()];
        for &seed in seeds {
            shards[tree.nearest(seed)].push(seed);
        }
        let (wedges, shards) = wedges.iter().copied().zip(shards).filter(|(_, of_wedge)| !of_wedge.is_empty()).unzip();
        Self { wedges, shards }
    }

    /// The lumps of each shard that holds any.
    pub fn cut<'a>(&self, shells: &'a [Shell], progress: &Progress) -> Result<Vec<Vec<Lump<'a>>>> {
        if self.wedges.is_empty() {
            return Ok(vec![shells.iter().map(Lump::whole).collect()]);
        }
        let no_lumps = |seeds: &Vec<DVec3>| Vec::from_iter(seeds.iter().map(|_| Vec::new()));
        let mut lumps = Vec::from_iter(self.shards.iter().map(no_lumps));
        let snap = |wedge: &Share| {
            let seeds = &self.shards[wedge.cell as usize];
            Diagram::new(seeds, wedge.solid.bounds(), progress)?.divide(&wedge.solid, progress)
        };
        let diagram = Diagram::new(&self.wedges, Shell::bounds_of(shells), progress)?;
        for shell in shells {
            let wedges = diagram.divide(&shell.solid(), progress)?;
            let snapped: Vec<Vec<Share>> = wedges.par_iter().map(snap).collect::<Result<_>>()?;
            for (wedge, shards) in wedges.iter().zip(snapped) {
                for Share { cell, solid } in shards {
                    lumps[wedge.cell as usize][cell as usize].push(Lump { solid, shell, grain: None });
                }
            }
        }
        Ok(lumps.into_iter().flatten().filter(|shard| !shard.is_empty()).collect())
    }
}
