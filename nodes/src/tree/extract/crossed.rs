//! Finds the cards that cross each other to make one leaf, so that they hang as one.
//!
//! Such cards are copies turned about a common line. So their middles nearly meet, and they cover the same stretch of
//! the line in which their planes cut.

use glam::Vec3;
use kiln_graph::Result;
use kiln_graph::eval::Progress;
use kiln_graph::value::mesh::Groups;
use rayon::prelude::*;

use super::shells::{Shell, ShellKind};
use crate::geometry::boxes::{BoxTree, NO_BOUNDS};
use crate::geometry::rebuild::pieces;

/// As shares of a card's span: how far apart the middles may lie, and the ends along the common line.
const MIDDLES_APART: f32 = 0.06;
const ENDS_APART: f32 = 0.02;
/// The sine of the least angle between two cards that cross.
const MIN_CROSSING: f32 = 0.3;
/// A card that has a close match ignores those that are this many times worse, which cross it by chance.
const WORSE_MATCH: f32 = 5.0;
/// A leaf has no more cards than this.
const MAX_CARDS: usize = 8;

/// Groups the shells. Each that crosses no other is a group by itself.
pub fn group(shells: &[&Shell], progress: &Progress) -> Result<Groups> {
    let middles = Vec::from_iter(shells.iter().map(|shell| shell.middle()));
    let is_card = |index: usize| shells[index].kind == ShellKind::Foliage && shells[index].normal.is_some();
    let spot = |index: usize| if is_card(index) { [middles[index]; 2] } else { NO_BOUNDS };
    let tree = BoxTree::new(&Vec::from_iter((0..shells.len()).map(spot)));
    let links_of = |index: usize| {
        progress.check()?;
        let mut matches = Vec::new();
        tree.near(spot(index), MIDDLES_APART * shells[index].span, |other| {
            let apart = middles[index].distance(middles[other as usize]) / shells[index].span;
            if cross(shells[index], shells[other as usize]) {
                matches.push((apart, other));
            }
        });
        matches.sort_by(|a, b| a.0.total_cmp(&b.0));
        let limit = WORSE_MATCH * matches.first().map_or(0.0, |best| best.0) + 1e-3;
        let close = matches.into_iter().take(MAX_CARDS).filter(|&(apart, _)| apart <= limit);
        Ok(close.map(|(_, other)| [index as u32, other]).collect())
    };
    let cards = (0..shells.len()).into_par_iter().filter(|&index| is_card(index));
    let links: Vec<Vec<[u32; 2]>> = cards.map(links_of).collect::<Result<_>>()?;
    let (group_of, count) = pieces(shells.len(), links.into_iter().flatten());
    Ok(Groups::new(count, group_of.iter().copied()))
}

fn cross(a: &Shell, b: &Shell) -> bool {
    let line = a.normal.unwrap_or_default().cross(b.normal.unwrap_or_default());
    if line.length() < MIN_CROSSING {
        return false;
    }
    let far_end = |shell: &Shell, way: Vec3| shell.points.iter().map(|at| at.dot(way)).fold(f32::MIN, f32::max);
    let ways = [line.normalize(), -line.normalize()];
    ways.into_iter().all(|way| (far_end(a, way) - far_end(b, way)).abs() < ENDS_APART * a.span)
}
