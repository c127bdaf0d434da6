//! Tells apart the surfaces of a mesh whose faces are doubled, back to back or as plain duplicates.
//!
//! Four faces then meet at each edge, so a simplifier takes no two for neighbours. But a face never continues into one
//! that lies on it, and that leaves one way to pair them up.

use glam::Vec3;
use kiln_graph::value::mesh::Groups;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::edge_order::sort_by_edge;
use super::rebuild::{pieces, undirected};

/// The cosine of the widest angle between two faces at an edge that lie on each other. The two ways of cutting a quad
/// that is not flat differ by some degrees.
const FOLDED: f32 = 0.95;
/// An edge with more faces is left alone.
const MAX_FACES: usize = 8;

/// The corner after one in its triangle. A side is named by the corner that it starts from.
pub fn next(corner: u32) -> u32 {
    corner - corner % 3 + (corner + 1) % 3
}

/// Triangles, over points that are one wherever they lie in one place.
#[derive(Clone, Copy)]
pub struct Welded<'a> {
    pub positions: &'a [Vec3],
    /// Three for each triangle.
    pub points: &'a [u32],
}

impl Welded<'_> {
    fn at(self, corner: u32) -> Vec3 {
        self.positions[self.points[corner as usize] as usize]
    }

    fn area_vector(self, corner: u32) -> Vec3 {
        (self.at(next(corner)) - self.at(corner)).cross(self.at(next(next(corner))) - self.at(corner))
    }

    fn run_opposite_ways(self, a: u32, b: u32) -> bool {
        self.points[a as usize] != self.points[b as usize]
    }

    /// Whether the faces of two sides on one edge lie on each other.
    fn are_folded(self, a: u32, b: u32) -> bool {
        let [first, second] = [a, b].map(|side| self.area_vector(side).normalize_or_zero());
        first.dot(if self.run_opposite_ways(a, b) { -second } else { second }) > FOLDED
    }

    /// Of the sides on one edge, the pairs whose faces continue each other. Where three or more meet and none lies on
    /// another, there is no telling.
    pub fn partners(self, sides: &[u32], mut pair: impl FnMut(u32, u32)) {
        let fit = |a: u32, b: u32| self.run_opposite_ways(a, b) && !self.are_folded(a, b);
        if let [a, b] = *sides {
            if fit(a, b) {
                pair(a, b);
            }
            return;
        }
        let is_doubled = |&a: &u32| sides.iter().any(|&b| a != b && self.are_folded(a, b));
        if sides.len() > MAX_FACES || !sides.iter().any(is_doubled) {
            return;
        }
        // The side with the fewest choices takes its first, so duplicates pair up in the order of the file.
        let mut left = sides.to_vec();
        loop {
            let choice = |&a: &u32| {
                let mut others = left.iter().copied().filter(|&b| fit(a, b));
                let first = others.next()?;
                Some((others.count(), a, first))
            };
            let Some((_, a, b)) = left.iter().filter_map(choice).min() else { return };
            pair(a, b);
            left.retain(|&side| side != a && side != b);
        }
    }
}

/// A sheet all of whose points are another's.
#[derive(Clone, Copy)]
pub struct Overlay {
    /// The sheet under it, which itself lies on none.
    pub base: u32,
    /// It covers all of that.
    pub is_whole: bool,
    /// It faces the other way.
    pub is_back: bool,
}

/// The pieces of a surface in which each face continues its neighbours.
pub struct Sheets {
    pub of_triangles: Vec<u32>,
    /// For each sheet.
    pub overlays: Vec<Option<Overlay>>,
}

impl Sheets {
    /// A sheet keeps to the triangles of one `group`, and lies only on another of that group.
    pub fn find<G: Ord + Copy + Send + Sync>(welded: Welded, group: impl Fn(usize) -> G + Sync) -> Self {
        let points = welded.points;
        let key = |side: u32| {
            (undirected(points[side as usize], points[next(side) as usize]), group(side as usize / 3), side)
        };
        let mut keys: Vec<_> = (0..points.len() as u32).into_par_iter().map(key).collect();
        sort_by_edge(&mut keys, |&(edge, group, side)| (edge, (group, side)));
        let mut links = Vec::new();
        let mut contacts = Vec::new();
        let mut sides = Vec::new();
        for shared in keys.chunk_by(|a, b| a.0 == b.0 && a.1 == b.1) {
            sides.clear();
            sides.extend(shared.iter().map(|&(.., side)| side));
            let before = links.len();
            welded.partners(&sides, |a, b| links.push([a / 3, b / 3]));
            if sides.len() > MAX_FACES || sides.len() == 2 && links.len() > before {
                continue;
            }
            for (index, &a) in sides.iter().enumerate() {
                contacts.extend(sides[..index].iter().filter(|&&b| welded.are_folded(a, b)).map(|&b| [a, b]));
            }
        }
        let (of_triangles, count) = pieces(points.len() / 3, links.into_iter());
        Self { overlays: overlays(welded, &of_triangles, count, contacts), of_triangles }
    }
}

/// `contacts` are the pairs of sides whose faces lie on each other.
fn overlays(welded: Welded, of_triangles: &[u32], count: usize, contacts: Vec<[u32; 2]>) -> Vec<Option<Overlay>> {
    let mut overlays = vec![None; count];
    if contacts.is_empty() {
        return overlays;
    }
    let sheet_of = |corner: u32| of_triangles[corner as usize / 3];
    let corners = Groups::new(count, (0..welded.points.len() as u32).map(sheet_of));
    let members = FxHashSet::from_iter((0..).zip(welded.points).map(|(corner, &point)| (sheet_of(corner), point)));
    let lies_on = |sheet: u32, base: u32| {
        corners.get(sheet as usize).iter().all(|&corner| members.contains(&(base, welded.points[corner as usize])))
    };
    // Larger sheets come first, so each base is settled before what lies on it.
    let rank = |side: u32| (std::cmp::Reverse(corners.get(sheet_of(side) as usize).len()), sheet_of(side));
    let mut contacts =
        Vec::from_iter(contacts.into_iter().map(|[a, b]| if rank(a) < rank(b) { [a, b] } else { [b, a] }));
    contacts.sort_by_key(|sides| sides.map(rank));
    contacts.dedup_by_key(|sides| sides.map(sheet_of));
    for [under, over] in contacts {
        let [base, sheet] = [under, over].map(sheet_of);
        let is_free = |sheet: u32| overlays[sheet as usize].is_none();
        if base != sheet && is_free(base) && is_free(sheet) && lies_on(sheet, base) {
            let is_whole = rank(under).0 == rank(over).0;
            overlays[sheet as usize] = Some(Overlay { base, is_whole, is_back: welded.run_opposite_ways(under, over) });
        }
    }
    overlays
}
