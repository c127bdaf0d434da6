//! What holds a mesh's parts up: the bonds between them, and the parts that the ground or an anchor holds.

use std::sync::atomic::{AtomicUsize, Ordering};

use kiln_graph::eval::Progress;
use kiln_graph::value::mesh::{Domain, Groups, names};
use kiln_graph::value::{Footprint, Mesh, Stored};
use kiln_graph::{Result, fail};
use rayon::prelude::*;

use super::boxes::{Bounds, BoxTree, is_empty};
use super::parts::Parts;
use super::rebuild::{pieces, undirected};
use super::touching::Shell;

/// How many pairs of parts can have boxes that meet.
pub const MAX_PAIRS: usize = 8_000_000;
/// Neighbours that are this much further than the nearest are as near.
const TIE: f32 = 1.02;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Bond {
    /// The lower entry comes first.
    pub parts: [u32; 2],
    /// Otherwise it ties a part that would float to its nearest neighbour.
    pub touches: bool,
}

#[derive(Clone, Debug)]
pub struct Structure {
    /// In order of their parts.
    pub bonds: Vec<Bond>,
    /// These two are for each part. One with no faces counts as grounded.
    pub is_grounded: Vec<bool>,
    pub bounds: Vec<Bounds>,
    /// For each part, the ends of bonds that it has: 2i and 2i + 1 for bond i.
    ends: Groups,
}

impl Stored for Structure {
    fn measure(&self, footprint: &mut Footprint) {
        footprint.other_bytes += 20 * self.bonds.len() + 29 * self.bounds.len();
    }
}

impl Structure {
    /// Surfaces that face each other across `gap` metres are bonded too. Where each part is a branch, it is bonded
    /// to its parent alone, and not to every twig that it brushes.
    pub fn new(mesh: &Mesh, parts: &Parts, mut is_grounded: Vec<bool>, gap: f32, progress: &Progress) -> Result<Self> {
        let shells = Vec::from_par_iter(parts.triangles(mesh).par_iter().map(|part| Shell::new(&mesh.positions, part)));
        let bounds = Vec::from_iter(shells.iter().map(|shell| shell.bounds));
        for (is_grounded, &bounds) in is_grounded.iter_mut().zip(&bounds) {
            *is_grounded |= is_empty(bounds);
        }
        let tree = BoxTree::new(&bounds);
        let mut bonds = match branch_bonds(mesh, parts, &mut is_grounded) {
            Some(bonds) => bonds,
            None => touching_bonds(&shells, &tree, gap, progress)?,
        };
        while tie_floating_parts(&shells, &tree, &is_grounded, &mut bonds, progress)? {}
        bonds.par_sort_unstable();
        let ends = Groups::new(bounds.len(), bonds.iter().flat_map(|bond| bond.parts));
        Ok(Self { bonds, is_grounded, bounds, ends })
    }

    pub fn neighbours(&self, part: u32) -> impl Iterator<Item = u32> {
        self.ends.get(part as usize).iter().map(|&end| self.bonds[end as usize / 2].parts[1 - end as usize % 2])
    }

    /// Of the parts that still stand, those with no path of bonds through them to a grounded one.
    pub fn unsupported(&self, stands: impl Fn(u32) -> bool) -> Vec<u32> {
        let all = 0..self.bounds.len() as u32;
        let mut is_held = Vec::from_iter(all.clone().map(|part| self.is_grounded[part as usize] && stands(part)));
        let mut waiting = Vec::from_iter(all.clone().filter(|&part| is_held[part as usize]));
        while let Some(part) = waiting.pop() {
            for neighbour in self.neighbours(part) {
                if !is_held[neighbour as usize] && stands(neighbour) {
                    is_held[neighbour as usize] = true;
                    waiting.push(neighbour);
                }
            }
        }
        all.filter(|&part| !is_held[part as usize] && stands(part)).collect()
    }
}

/// `None` unless each part is the branch of its number. Trunks are grounded, wherever they stand.
fn branch_bonds(mesh: &Mesh, parts: &Parts, is_grounded: &mut [bool]) -> Option<Vec<Bond>> {
    let branches = &mesh.hierarchy.as_ref()?.branches;
    let of_points = mesh.ids(names::BRANCH, Domain::Point)?;
    let is_own = |(points, part): (&[u32], &u32)| of_points[points[0] as usize] == *part;
    if branches.len() != parts.names.len() || !mesh.faces.iter().zip(&parts.of_faces).all(is_own) {
        return None;
    }
    let mut bonds = Vec::new();
    for (part, branch) in (0..).zip(branches.iter()) {
        match branch.parent {
            Some(parent) => bonds.push(Bond { parts: undirected(parent, part), touches: true }),
            None => is_grounded[part as usize] = true,
        }
    }
    Some(bonds)
}

fn touching_bonds(shells: &[Shell], tree: &BoxTree, gap: f32, progress: &Progress) -> Result<Vec<Bond>> {
    let pairs = AtomicUsize::new(0);
    let done = AtomicUsize::new(0);
    let near = |(shell, part): (&Shell, u32)| {
        progress.check()?;
        let mut later = Vec::new();
        if !is_empty(shell.bounds) {
            tree.near(shell.bounds, shell.slack() + gap, |other| later.extend((other > part).then_some(other)));
        }
        if pairs.fetch_add(later.len(), Ordering::Relaxed) + later.len() > MAX_PAIRS {
            fail!("so many parts lie in one another that they are past the limit of {MAX_PAIRS} pairs");
        }
        Ok(later)
    };
    let all = 0..shells.len() as u32;
    let candidates: Vec<Vec<u32>> = shells.par_iter().zip(all.clone()).map(near).collect::<Result<_>>()?;
    let touched = |(others, part): (&Vec<u32>, u32)| {
        progress.advance(done.fetch_add(1, Ordering::Relaxed), shells.len())?;
        let touching = others.iter().filter(|&&other| shells[part as usize].touches(&shells[other as usize], gap));
        Ok(touching.map(|&other| Bond { parts: [part, other], touches: true }).collect())
    };
    Ok(candidates.par_iter().zip(all).map(touched).collect::<Result<Vec<Vec<Bond>>>>()?.concat())
}

/// One round of Borůvka's method: each island with no ground gets a bond to the nearest part outside it. Gives
/// whether any did.
fn tie_floating_parts(
    shells: &[Shell],
    tree: &BoxTree,
    is_grounded: &[bool],
    bonds: &mut Vec<Bond>,
    progress: &Progress,
) -> Result<bool> {
    let (island_of, count) = pieces(shells.len(), bonds.iter().map(|bond| bond.parts));
    let islands = Groups::new(count, island_of.iter().copied());
    let grouping = tree.grouped(&island_of);
    let nearest_bonds = |island: usize| {
        let members = islands.get(island);
        if members.iter().any(|&part| is_grounded[part as usize]) {
            return Ok(Vec::new());
        }
        let mut found: Vec<(f32, [u32; 2])> = Vec::new();
        let mut reach = f32::INFINITY;
        for &part in members {
            progress.check()?;
            let shell = &shells[part as usize];
            if is_empty(shell.bounds) {
                continue;
            }
            tree.near_outside(shell.bounds, reach, &grouping, island as u32, |other, _| {
                if let Some(distance) = shell.distance(&shells[other as usize], reach) {
                    found.push((distance, undirected(part, other)));
                    reach = reach.min(TIE * distance + f32::MIN_POSITIVE);
                }
                reach
            });
        }
        found.retain(|&(distance, _)| distance <= reach);
        Ok(found.into_iter().map(|(_, parts)| Bond { parts, touches: false }).collect())
    };
    let mut ties = (0..count).into_par_iter().map(nearest_bonds).collect::<Result<Vec<Vec<Bond>>>>()?.concat();
    ties.sort_unstable();
    ties.dedup();
    bonds.extend(&ties);
    Ok(!ties.is_empty())
}
