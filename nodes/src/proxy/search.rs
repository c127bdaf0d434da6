//! Finds the shape within a budget that looks most like the source.
//!
//! No one method suits all models: a statue simplifies well, a wall of bricks does best to lose its inner faces, and a
//! heap of planks needs a new skin. So several are tried and measured. Each is simplified to a few sizes at and above
//! the budget, and what is over the budget is then taken from the triangles that are seen least.

use std::collections::BTreeMap;

use kiln_graph::Result;
use kiln_graph::eval::Progress;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::exposure::{Effort, Viewers, seen_areas, seen_areas_alone};
use super::likeness::Likeness;
use super::shape::{Fabric, Shape};
use crate::choice::choice;
use crate::geometry::bvh::Contact;
use crate::geometry::ray_tree::RayTree;

/// The sizes to simplify to, as multiples of the budget.
const SIZES: [f32; 6] = [1.0, 1.2, 1.45, 1.8, 2.5, 4.0];
/// A larger shape is brought to this multiple of the budget once, for all sizes to start from.
const WORKING_SIZE: usize = 8;
/// With less error than this, nothing else is tried.
const FLAWLESS: f32 = 0.005;
/// With more error than this, remeshing is tried too.
const POOR: f32 = 0.08;
/// The error that losing all the faces between parts counts as.
const COST_OF_HOLLOW_PARTS: f32 = 0.02;
/// The error that one skin over all parts counts as, since it breaks along other lines than they do.
const COST_OF_FUSING: f32 = 0.03;
/// A part needs about this many triangles for a skin of its own.
const TRIANGLES_A_SKIN: usize = 40;
/// Heaps of small pieces get a skin if they have this share of the triangles.
const MIN_HEAPED: f32 = 0.05;
/// The diagonal of a small piece, and the voxel of a heap's skin, over the side of a triangle in an even proxy.
const SMALL_PIECE: f32 = 1.6;
const HEAP_VOXEL: f32 = 0.28;
/// What the error counts for where heaps have a skin. The eye minds their holes more than their area says.
const COST_WHEN_PATCHED: f32 = 0.8;
/// Faces that lie back to back flicker once both are two-sided, so a shape with a larger share of them is not.
const MAX_BACK_TO_BACK: f32 = 0.02;
/// The share of a leafy shape's triangles that its wood keeps. By area alone, the leaves would take them all.
const SHARE_OF_WOOD: f32 = 0.35;

choice! {
    pub enum Method {
        Auto("auto", "Automatic"),
        Simplify("simplify", "Simplify"),
        Remesh("remesh", "Remesh"),
    }
}

#[derive(Clone, Copy)]
pub struct Goal {
    pub budget: usize,
    pub method: Method,
    pub viewers: Viewers,
    pub keeps_inner_faces: bool,
}

/// What is simplified.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Start {
    /// The source as it is.
    Whole,
    /// Only its faces that are seen while it stands, joined across parts.
    Outside,
    /// The source, with a skin in place of each part's heaps of small pieces.
    Patched,
    /// A new skin for each part.
    Remeshed,
    /// One new skin over all parts.
    Fused,
}

pub struct Found {
    pub shape: Shape,
    pub start: Start,
    pub error: f32,
    /// Faces are missing that could have been seen, so the backs of others should be drawn.
    pub needs_backs: bool,
    /// The parts that are left with no triangle.
    pub lost_parts: usize,
}

struct Attempt {
    /// Not yet cut to the budget.
    shape: Shape,
    start: Start,
    cost: f32,
}

struct Search<'a> {
    source: &'a Shape,
    tree: RayTree,
    likeness: Likeness,
    area: f32,
    /// Most of the area is cut out, as a tree's is.
    is_leafy: bool,
    /// For each part, its largest triangle.
    largest_of_parts: BTreeMap<u32, usize>,
    goal: Goal,
    progress: &'a Progress,
}

/// The source must be stitched, and have a triangle.
pub fn search(source: &Shape, goal: Goal, progress: &Progress) -> Result<Found> {
    let tree = source.tree(progress)?;
    let larger = |a: &usize, b: &usize| source.area_of(*a).total_cmp(&source.area_of(*b));
    let parts = source.sorted_by(|group| group.part).into_iter();
    let largest_of_parts =
        parts.filter_map(|(part, members)| Some((part, members.into_iter().max_by(larger)?))).collect();
    let likeness = Likeness::to(source, &tree, goal.viewers);
    let area = source.area();
    let is_leafy = source.only((0..source.len()).filter(|&triangle| source.is_leaf(triangle))).area() > 0.5 * area;
    let search = Search { source, tree, likeness, area, is_leafy, largest_of_parts, goal, progress };

    let mut attempts = Vec::new();
    let least_cost = |attempts: &[Attempt]| attempts.iter().map(|attempt| attempt.cost).fold(f32::INFINITY, f32::min);
    if goal.method != Method::Remesh {
        let whole = search.working(source)?;
        attempts.push(search.attempt(&whole, Start::Whole, goal.budget)?);
        if least_cost(&attempts) > FLAWLESS {
            attempts.extend(search.attempts(&whole, Start::Whole, &SIZES[1..])?);
        }
        if least_cost(&attempts) > FLAWLESS && !(goal.keeps_inner_faces && search.has_parts()) {
            attempts.extend(search.attempts(&search.outside()?, Start::Outside, &SIZES[..4])?);
        }
    }
    if goal.method == Method::Auto
        && least_cost(&attempts) > FLAWLESS
        && let Some(patched) = search.patched()?
    {
        attempts.extend(search.attempts(&patched, Start::Patched, &SIZES)?);
    }
    if goal.method != Method::Simplify && least_cost(&attempts) > POOR {
        attempts.extend(search.remeshing()?);
    }
    let best = attempts.into_iter().min_by(|a, b| a.cost.total_cmp(&b.cost));
    search.finish(best.ok_or("internal error: no proxy was tried")?)
}

impl Search<'_> {
    fn has_parts(&self) -> bool {
        self.largest_of_parts.len() > 1
    }

    /// Whether the budget has room for a triangle of every part, besides those that the look needs.
    fn keeps_every_part(&self) -> bool {
        2 * self.largest_of_parts.len() <= self.goal.budget
    }

    fn working(&self, shape: &Shape) -> Result<Shape> {
        self.progress.check()?;
        let count = WORKING_SIZE * self.goal.budget.max(2000);
        Ok(self.simplified(shape, count, count))
    }

    /// To `count` triangles, of which the best `kept` will stay. The wood must fit into those whole.
    fn simplified(&self, shape: &Shape, count: usize, kept: usize) -> Shape {
        if !self.is_leafy {
            return shape.simplified(count);
        }
        let (leaves, wood): (Vec<usize>, Vec<usize>) = (0..shape.len()).partition(|&index| shape.is_leaf(index));
        let leaves = shape.only(leaves);
        let room = ((SHARE_OF_WOOD * kept as f32) as usize).max(kept.saturating_sub(leaves.cost()));
        let mut simpler = shape.only(wood).simplified(room);
        simpler.append(leaves.simplified(count.saturating_sub(simpler.cost())));
        simpler
    }

    fn outside(&self) -> Result<Shape> {
        let seen = seen_areas(self.source, self.goal.viewers, Effort::thorough(self.source.len()), self.progress)?;
        self.working(&self.source.only((0..seen.len()).filter(|&index| seen[index] > 0.0)).stitched(self.progress)?)
    }

    /// Small pieces, such as the stones of a stair, cannot be simplified but by losing faces, which leaves holes.
    /// `None` if they are few.
    fn patched(&self) -> Result<Option<Shape>> {
        let side = 1.0 / (self.goal.budget as f32).sqrt();
        let is_in_heap = self.source.in_heaps(SMALL_PIECE * side);
        let (heaps, rest): (Vec<usize>, Vec<usize>) = (0..self.source.len()).partition(|&index| is_in_heap[index]);
        if (heaps.len() as f32) < MIN_HEAPED * self.source.len() as f32 {
            return Ok(None);
        }
        let mut patched = self.source.only(rest);
        patched.append(self.source.only(heaps).remeshed(HEAP_VOXEL * side, |group| group.part, self.progress)?);
        self.working(&patched).map(Some)
    }

    fn remeshing(&self) -> Result<Vec<Attempt>> {
        let has_room = TRIANGLES_A_SKIN * self.largest_of_parts.len() <= self.goal.budget;
        let start =
            if !self.has_parts() || has_room || self.goal.keeps_inner_faces { Start::Remeshed } else { Start::Fused };
        let mut attempts = Vec::new();
        for fineness in [1.2, 3.0] {
            let voxel = 1.0 / (fineness * (self.goal.budget as f32).sqrt());
            let skins = self.source.remeshed(
                voxel,
                |group| if start == Start::Fused { 0 } else { group.part },
                self.progress,
            )?;
            attempts.extend(self.attempts(&self.working(&skins)?, start, &SIZES[..2])?);
        }
        Ok(attempts)
    }

    fn attempts(&self, shape: &Shape, start: Start, sizes: &[f32]) -> Result<Vec<Attempt>> {
        let count = |size: &f32| shape.cost().min((size * self.goal.budget as f32) as usize);
        let mut counts = Vec::from_iter(sizes.iter().map(count));
        counts.dedup();
        counts.into_par_iter().map(|count| self.attempt(shape, start, count)).collect()
    }

    fn attempt(&self, shape: &Shape, start: Start, count: usize) -> Result<Attempt> {
        self.progress.check()?;
        let mut shape = self.simplified(shape, count, self.goal.budget);
        if start == Start::Fused {
            self.take_nearest_groups(&mut shape);
        }
        let present = FxHashSet::from_iter(shape.groups.iter().map(|group| group.part));
        for (part, &largest) in &self.largest_of_parts {
            if shape.triangles.is_empty() || self.keeps_every_part() && !present.contains(part) {
                shape.push(self.source.corners(largest), self.source.groups[largest]);
            }
        }
        let worths = if shape.cost() <= self.goal.budget {
            vec![1.0; shape.len()]
        } else {
            self.worths(&shape, Effort::ROUGH, self.goal.keeps_inner_faces)?
        };
        let within = shape.only(self.best_triangles(&shape, &worths));
        let mut cost = self.likeness.error(&within, self.progress)?;
        if self.has_parts() {
            cost += COST_OF_HOLLOW_PARTS * (1.0 - within.area() / self.area).max(0.0);
        }
        if start == Start::Fused {
            cost += COST_OF_FUSING;
        } else if start == Start::Patched {
            cost *= COST_WHEN_PATCHED;
        }
        Ok(Attempt { shape, start, cost })
    }

    fn take_nearest_groups(&self, shape: &mut Shape) {
        let is_solid = |contact: &Contact| self.source.groups[contact.triangle].fabric == Fabric::Solid;
        for triangle in 0..shape.len() {
            let centre = shape.corners(triangle).into_iter().sum::<glam::Vec3>() / 3.0;
            if shape.groups[triangle].fabric == Fabric::Solid
                && let Some(contact) = self.tree.nearest(centre, f32::INFINITY, is_solid)
            {
                shape.groups[triangle] = self.source.groups[contact.triangle].without_back();
            }
        }
    }

    /// How much each triangle is seen, and if `counts_inner_faces`, how much it would be after a break.
    fn worths(&self, shape: &Shape, effort: Effort, counts_inner_faces: bool) -> Result<Vec<f32>> {
        let mut worths = seen_areas(shape, self.goal.viewers, effort, self.progress)?;
        if counts_inner_faces && self.has_parts() {
            let share = if self.goal.keeps_inner_faces { 0.5 } else { 0.003 };
            for (worth, alone) in worths.iter_mut().zip(seen_areas_alone(shape, effort, self.progress)?) {
                *worth += share * alone;
            }
        }
        Ok(worths)
    }

    /// As many as the budget allows of those that are worth anything, in their order. Each part's best comes first.
    fn best_triangles(&self, shape: &Shape, worths: &[f32]) -> Vec<usize> {
        let mut ranked = Vec::from_iter(0..shape.len());
        ranked.sort_by(|&a, &b| worths[b].total_cmp(&worths[a]));
        if self.is_leafy {
            ranked.sort_by_key(|&triangle| shape.is_leaf(triangle));
        }
        let mut parts = FxHashSet::default();
        let (mut kept, others): (Vec<usize>, Vec<usize>) = ranked.into_iter().partition(|&triangle| {
            (parts.is_empty() || self.keeps_every_part()) && parts.insert(shape.groups[triangle].part)
        });
        kept.extend(others.into_iter().filter(|&triangle| worths[triangle] > 0.0));
        let mut cost = 0;
        kept.retain(|&triangle| {
            cost += shape.groups[triangle].cost();
            cost <= self.goal.budget
        });
        kept.sort_unstable();
        kept
    }

    fn finish(&self, Attempt { shape, start, .. }: Attempt) -> Result<Found> {
        let worths = self.worths(&shape, Effort::thorough(shape.len()), true)?;
        let worthy = worths.iter().filter(|&&worth| worth > 0.0).count();
        let shape = shape.only(self.best_triangles(&shape, &worths));
        let is_hollow = self.has_parts() && matches!(start, Start::Outside | Start::Fused);
        let is_open = is_hollow || worthy > shape.len();
        let shape = shape.with_backs();
        Ok(Found {
            error: self.likeness.error(&shape, self.progress)?,
            needs_backs: is_open && shape.share_with_own_backs(self.progress)? < MAX_BACK_TO_BACK,
            lost_parts: self.largest_of_parts.len() - shape.sorted_by(|group| group.part).len(),
            start,
            shape,
        })
    }
}
