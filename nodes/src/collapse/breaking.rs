//! How a clump comes apart under blows: into single parts where it was struck, and larger chunks further in.
//!
//! The blows' energy is a budget. Each chunk costs the toughness of the parts along its cracks, and what is left when
//! the budget has run out stays whole.

use std::collections::VecDeque;

use rustc_hash::FxHashSet;

use super::scene::Scene;
use super::world::Clump;
use crate::random::Random;

/// The share of a blow's energy that goes into cracks.
const CRACKING: f32 = 0.25;
/// Chunks grow from one part at a blow to about this many where the budget runs out.
const LARGEST_CHUNK: f32 = 9.0;
/// A chunk has lost its weak joints, and is this much tougher. Without that, all rubble would end as single parts.
const TEMPERED: f32 = 6.0;

#[derive(Clone, Copy, Debug)]
pub struct Blow {
    pub part: u32,
    pub speed: f32,
    pub energy: f32,
}

/// The pieces that it becomes; `None` if it holds.
pub fn broken(scene: &Scene, clump: &Clump, blows: &mut [Blow], random: &mut Random) -> Option<Vec<Vec<u32>>> {
    let parts = &clump.parts;
    let is_chunk = clump.has_broken_off && parts.len() as f32 <= 2.0 * LARGEST_CHUNK;
    blows.sort_by(|a, b| b.energy.total_cmp(&a.energy));
    let temper = if is_chunk { TEMPERED } else { 1.0 };
    let toughness = |part: u32| temper * scene.pieces[part as usize].toughness();
    // A blow that only passes through it, from the load above to the ground, cracks no more than its own fall would.
    let mass: f32 = parts.iter().map(|&part| scene.pieces[part as usize].mass).sum();
    let speed = blows.iter().map(|blow| blow.speed).fold(0.0, f32::max);
    let budget = CRACKING * blows.iter().map(|blow| blow.energy).sum::<f32>().min(mass * speed * speed / 2.0);
    if parts.len() < 2 || budget < toughness(blows.first()?.part) {
        return None;
    }
    let mut whole = FxHashSet::from_iter(parts.iter().copied());
    let mut front = VecDeque::from_iter(blows.iter().map(|blow| blow.part));
    let mut chunks = Vec::new();
    let mut spent = 0.0;
    while let Some(first) = front.pop_front() {
        if !whole.contains(&first) || spent + toughness(first) > budget {
            continue;
        }
        let wanted = 1.0 + (LARGEST_CHUNK - 1.0) * (spent / budget).sqrt() * 1.5 * random.unit();
        let chunk = grown(scene, first, wanted.round() as usize, &mut whole);
        // Cracks run only along a chunk's outside.
        spent += chunk.iter().map(|&part| toughness(part)).sum::<f32>() / (chunk.len() as f32).sqrt();
        front
            .extend(chunk.iter().flat_map(|&part| scene.clinging_neighbours(part)).filter(|part| whole.contains(part)));
        chunks.push(chunk);
    }
    let rest = Vec::from_iter(parts.iter().copied().filter(|part| whole.contains(part)));
    chunks.extend(scene.islands(&rest));
    (chunks.len() > 1).then_some(chunks)
}

/// Takes `first` and its nearest neighbours out of `whole`.
fn grown(scene: &Scene, first: u32, wanted: usize, whole: &mut FxHashSet<u32>) -> Vec<u32> {
    whole.remove(&first);
    let mut chunk = vec![first];
    let mut next = 0;
    while let Some(&part) = chunk.get(next) {
        for neighbour in scene.clinging_neighbours(part) {
            if chunk.len() < wanted && whole.remove(&neighbour) {
                chunk.push(neighbour);
            }
        }
        next += 1;
    }
    chunk
}
