//! Hulls that lie in one another from the start. Game models are built that way, and a solver would blow them apart.

use std::collections::hash_map::Entry;

use kiln_graph::eval::Progress;
use kiln_graph::{Result, fail};
use rapier3d::parry::bounding_volume::BoundingVolume;
use rapier3d::parry::query::contact;
use rapier3d::prelude::{PairFilterContext, PhysicsHooks, SolverFlags};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::world::{Shape, from_rapier};
use crate::geometry::boxes::BoxTree;

/// How many pairs of hulls can have boxes that meet.
const MAX_PAIRS: usize = 2_000_000;
/// Hulls that overlap by less than this share of the thinner one are pushed apart gently.
const DEEP: f32 = 0.3;
/// What overlaps by less than this share only touches.
const SLIGHT: f32 = 0.02;
const PASSING_FRAMES: u32 = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Depth {
    /// They collide once both are loose. Until then, the one that stands would wedge the other.
    Shallow,
    Deep,
    /// One is on its way through the other, for this many more frames.
    Passing(u32),
}

/// Pairs of shapes, with the lower number first, that pass through each other until they have come apart.
pub struct Overlaps {
    pairs: FxHashMap<[u32; 2], Depth>,
    /// For each shape, how many of the pairs it is in.
    counts: Vec<u32>,
}

impl Overlaps {
    pub fn find(shapes: &[Shape], will_move: &[bool], progress: &Progress) -> Result<Self> {
        let boxes = shapes.iter().map(|shape| shape.solid.compute_aabb(&shape.pose));
        let boxes = Vec::from_iter(boxes.map(|own| [own.mins, own.maxs].map(from_rapier)));
        let tree = BoxTree::new(&boxes);
        let moves = |shape: u32| will_move[shapes[shape as usize].part as usize];
        let mut candidates = Vec::new();
        for (own, &[min, max]) in (0..).zip(&boxes).filter(|(own, _)| moves(*own)) {
            progress.check()?;
            let shape = &shapes[own as usize];
            let slight = SLIGHT * shape.thickness / 2.0;
            tree.near([min + slight, max - slight], 0.0, |other| {
                if shapes[other as usize].part != shape.part && (own < other || !moves(other)) {
                    candidates.push([own.min(other), own.max(other)]);
                }
            });
            if candidates.len() > MAX_PAIRS {
                fail!("so many falling parts lie in one another that they are past the limit of {MAX_PAIRS} pairs");
            }
        }
        let measured = |pair: [u32; 2]| {
            progress.check()?;
            Ok(depth(&shapes[pair[0] as usize], &shapes[pair[1] as usize]).map(|depth| (pair, depth)))
        };
        let found = candidates.into_par_iter().map(measured).collect::<Result<Vec<_>>>()?;
        let pairs = FxHashMap::from_iter(found.into_iter().flatten());
        let mut counts = vec![0; shapes.len()];
        for &shape in pairs.keys().flatten() {
            counts[shape as usize] += 1;
        }
        Ok(Self { pairs, counts })
    }

    /// Lets one shape through another for a moment.
    pub fn add(&mut self, a: u32, b: u32) {
        if let Entry::Vacant(pair) = self.pairs.entry([a.min(b), a.max(b)]) {
            pair.insert(Depth::Passing(PASSING_FRAMES));
            self.counts[a as usize] += 1;
            self.counts[b as usize] += 1;
        }
    }

    pub fn involve(&self, shape: u32) -> bool {
        self.counts[shape as usize] > 0
    }

    /// Ends a frame. Forgets the pairs that have come apart, and gives the shapes that are now in none. `bounds` is `None` for a
    /// shape that is gone.
    pub fn forget_parted<Bounds: BoundingVolume>(&mut self, bounds: impl Fn(u32) -> Option<Bounds>) -> Vec<u32> {
        let mut freed = Vec::new();
        self.pairs.retain(|pair, depth| {
            if let Depth::Passing(frames) = depth {
                *frames -= 1;
            }
            let still_meet = *depth != Depth::Passing(0)
                && bounds(pair[0]).zip(bounds(pair[1])).is_some_and(|(a, b)| a.intersects(&b));
            for &shape in pair.iter().filter(|_| !still_meet) {
                self.counts[shape as usize] -= 1;
                if self.counts[shape as usize] == 0 {
                    freed.push(shape);
                }
            }
            still_meet
        });
        freed.sort_unstable();
        freed
    }
}

fn depth(a: &Shape, b: &Shape) -> Option<Depth> {
    let touch = contact(&a.pose, &*a.solid, &b.pose, &*b.solid, 0.0).ok()??;
    match -touch.dist / a.thickness.min(b.thickness) {
        share if share > DEEP => Some(Depth::Deep),
        share if share > SLIGHT => Some(Depth::Shallow),
        _ => None,
    }
}

impl PhysicsHooks for Overlaps {
    fn filter_contact_pair(&self, pair: &PairFilterContext) -> Option<SolverFlags> {
        let [a, b] = [pair.collider1, pair.collider2].map(|collider| pair.colliders[collider].user_data as u32);
        let collides = match self.pairs.get(&[a.min(b), a.max(b)]) {
            None => true,
            Some(Depth::Shallow) => pair.rigid_body1.is_some() && pair.rigid_body2.is_some(),
            Some(Depth::Deep | Depth::Passing(_)) => false,
        };
        collides.then_some(SolverFlags::COMPUTE_RIGID_IMPULSES)
    }
}
