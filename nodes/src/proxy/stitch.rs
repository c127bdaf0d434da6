//! Joins triangles into clean sheets, which the simplifier is free to work on.
//!
//! meshoptimizer takes all points in one place for one, and locks those where more than a sheet meets, as at every
//! corner of a brick wall. So points are joined only across edges where it is clear which faces continue each other, and the others are moved apart by
//! the least step of a float. Where a sheet runs on into another part, each part has its own points in the very same
//! places, and the simplifier keeps that seam shut.

use kiln_graph::Result;
use kiln_graph::eval::Progress;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::shape::{Group, Shape};
use crate::geometry::edge_order::sort_by_edge;
use crate::geometry::rebuild::{coincident_points, pieces, undirected};
use crate::geometry::sheets::{Welded, next};

/// As a share of the diagonal.
pub const WELD_TOLERANCE: f32 = 5e-6;

/// The sides of triangles, each named by the corner that it starts from.
struct Sides {
    unpaired: Vec<u32>,
    /// Corners that have become one point.
    links: Vec<[u32; 2]>,
}

impl Sides {
    /// Pairs the sides that run opposite ways between the same points, where no third in their `group` could as well.
    fn pair(&mut self, welded: Welded, group: impl Fn(u32) -> Option<Group> + Sync) {
        let points = welded.points;
        let key = |&side: &u32| (undirected(points[side as usize], points[next(side) as usize]), group(side), side);
        let mut keys: Vec<_> = self.unpaired.par_iter().map(key).collect();
        sort_by_edge(&mut keys, |&(edge, group, side)| (edge, (group, side)));
        let mut is_paired = vec![false; points.len()];
        let mut link = |a: u32, b: u32| {
            self.links.extend([[a, next(b)], [next(a), b]]);
            is_paired[a as usize] = true;
            is_paired[b as usize] = true;
        };
        for shared in keys.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)) {
            match *shared {
                [_] => {}
                // However sharp, the edge of a blade is closed.
                [(.., a), (.., b)] if points[a as usize] != points[b as usize] && shared[0].1.is_some() => link(a, b),
                _ => welded.partners(&Vec::from_iter(shared.iter().map(|&(.., side)| side)), &mut link),
            }
        }
        self.unpaired.retain(|&side| !is_paired[side as usize]);
    }
}

impl Shape {
    pub fn stitched(&self, progress: &Progress) -> Result<Self> {
        let welded = coincident_points(&self.positions, WELD_TOLERANCE);
        let is_whole = |&triangle: &usize| {
            let [a, b, c] = self.triangles[triangle].map(|point| welded[point as usize]);
            a != b && b != c && c != a
        };
        let kept = Vec::from_iter((0..self.len()).filter(is_whole));
        let groups = Vec::from_iter(kept.iter().map(|&triangle| self.groups[triangle]));
        let points = Vec::from_iter(kept.iter().flat_map(|&triangle| self.triangles[triangle]));
        let places = Vec::from_iter(points.iter().map(|&point| welded[point as usize]));

        let mut sides = Sides { unpaired: (0..points.len() as u32).collect(), links: Vec::new() };
        for points in [&points, &places] {
            progress.check()?;
            sides.pair(Welded { positions: &self.positions, points }, |side| Some(groups[side as usize / 3]));
        }
        sides.pair(Welded { positions: &self.positions, points: &places }, |_| None);
        progress.check()?;
        let (fan_of_corners, fan_count) = pieces(points.len(), sides.links.into_iter());

        let mut fans_at_places = vec![0; self.positions.len()];
        let mut place_of_fans = vec![None; fan_count];
        let mut new_points = FxHashMap::default();
        let mut positions = Vec::new();
        let mut point_of = |corner: usize| {
            let fan = fan_of_corners[corner];
            let position = *place_of_fans[fan as usize].get_or_insert_with(|| {
                let place = places[corner] as usize;
                let position = self.positions[place];
                fans_at_places[place] += 1;
                position.with_x(f32::from_bits(position.x.to_bits() + fans_at_places[place] - 1))
            });
            *new_points.entry((fan, groups[corner / 3])).or_insert_with(|| {
                positions.push(position);
                positions.len() as u32 - 1
            })
        };
        let triangles = (0..groups.len()).map(|triangle| [0, 1, 2].map(|at| point_of(3 * triangle + at))).collect();
        Ok(Self { positions, triangles, groups })
    }
}
