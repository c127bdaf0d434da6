//! Foliage within a budget. Each leaf is simplified, an evenly spread share of them is kept, and each of those stands
//! for the ones near it that went.

use glam::Vec3;
use kiln_graph::Result;
use kiln_graph::eval::Progress;
use kiln_graph::value::mesh::Groups;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::Tree;
use super::patch::{Triangle, UvSeams, place_of, simplified};
use crate::geometry::boxes::{Bounds, around};
use crate::geometry::median_tree;
use crate::geometry::rebuild::pieces;

/// How far a simplified leaf may stray, as a share of its diagonal.
const LEAF_ERROR: f32 = 0.06;
/// No leaf stands for a clump that is larger than this share of the crown's diagonal.
const LARGEST_CLUMP: f32 = 0.25;
/// At full growth a leaf has this many times the area of those that it stands for.
const MAX_GROWTH: f32 = 3.0;

struct Leaf {
    triangles: Vec<Triangle>,
    bounds: Bounds,
    /// How many leaves it stands for, itself among them.
    weight: f32,
}

impl Leaf {
    fn middle(&self) -> Vec3 {
        self.bounds[0].midpoint(self.bounds[1])
    }

    /// Its chance to be kept, where those that stay are to grow to a diagonal of `clump`.
    fn chance(&self, clump: f32) -> f32 {
        (self.bounds[0].distance_squared(self.bounds[1]) / (clump * clump)).min(1.0)
    }
}

pub struct Leaves {
    kept: Vec<Leaf>,
    crown: Bounds,
}

/// Triangles of one branch that touch are one leaf.
fn separate(tree: &Tree, foliage: &[Triangle]) -> Groups {
    let mut first_at = FxHashMap::default();
    let mut links = Vec::new();
    for (index, triangle) in (0u32..).zip(foliage) {
        for point in triangle.points.map(|point| point as usize) {
            let key = (place_of(tree.mesh.positions[point]), tree.points[point].limb);
            links.push([*first_at.entry(key).or_insert(index), index]);
        }
    }
    let (leaf_of_triangles, count) = pieces(foliage.len(), links.into_iter());
    Groups::new(count, leaf_of_triangles.iter().copied())
}

/// Halves them along their longest axis again and again, so that neighbours in the list are neighbours in space.
fn sort_in_space(leaves: &mut [Leaf]) {
    median_tree::sort(leaves, 2, &|leaves| {
        let [min, max] = around(leaves.iter().map(Leaf::middle));
        let axis = (max - min).max_position();
        leaves.select_nth_unstable_by(leaves.len() / 2, |a, b| a.middle()[axis].total_cmp(&b.middle()[axis]));
    });
}

/// The smallest clump at which the leaves that are kept fit the budget.
fn clump_size(leaves: &[Leaf], budget: usize, largest: f32) -> f32 {
    let mut range = 0.0..largest;
    for _ in 0..24 {
        let middle = f32::midpoint(range.start, range.end);
        let triangles: f64 =
            leaves.iter().map(|leaf| f64::from(leaf.chance(middle)) * leaf.triangles.len() as f64).sum();
        if triangles > budget as f64 {
            range.start = middle;
        } else {
            range.end = middle;
        }
    }
    range.end
}

pub fn thinned(tree: &Tree, foliage: &[Triangle], budget: usize, progress: &Progress) -> Result<Leaves> {
    let groups = separate(tree, foliage);
    let share = budget as f32 / foliage.len().max(1) as f32;
    let leaf = |group: usize| {
        progress.check()?;
        let whole = Vec::from_iter(groups.get(group).iter().map(|&index| foliage[index as usize]));
        let bounds = around(whole.iter().flat_map(|triangle| triangle.corners(tree.mesh)));
        let target = ((whole.len() as f32 * share) as usize).max(2);
        let triangles = simplified(tree, &whole, target, LEAF_ERROR * bounds[0].distance(bounds[1]), UvSeams::Stay)?;
        Ok(Leaf { triangles, bounds, weight: 1.0 })
    };
    let mut leaves = (0..groups.len()).into_par_iter().map(leaf).collect::<Result<Vec<_>>>()?;
    sort_in_space(&mut leaves);
    let crown = around(leaves.iter().flat_map(|leaf| leaf.bounds));
    let clump = clump_size(&leaves, budget, LARGEST_CLUMP * crown[0].distance(crown[1]));

    // Summing the chances along the list leaves no gaps or bunches, as drawing lots would.
    let mut owed = 0.5;
    leaves.retain_mut(|leaf| {
        let chance = leaf.chance(clump);
        leaf.weight = chance.recip();
        owed += chance;
        let is_kept = owed >= 1.0;
        owed -= f32::from(is_kept);
        is_kept
    });
    Ok(Leaves { kept: leaves, crown })
}

impl Leaves {
    pub fn triangles(&self) -> impl Iterator<Item = Triangle> {
        self.kept.iter().flat_map(|leaf| leaf.triangles.iter().copied())
    }

    pub fn can_grow(&self) -> bool {
        self.kept.iter().any(|leaf| leaf.weight > 1.0)
    }

    /// `growth` runs from 0 to 1. A leaf grows about its middle, and moves in where it would leave the crown's box.
    pub fn grow(&self, growth: f32, positions: &mut [Vec3]) {
        let rest = positions.to_vec();
        for leaf in &self.kept {
            let scale = (1.0 + growth * MAX_GROWTH * (leaf.weight - 1.0)).sqrt();
            let middle = leaf.middle();
            let reach = (leaf.bounds[1] - middle) * scale;
            let centre = middle.max(self.crown[0] + reach).min(self.crown[1] - reach);
            for point in leaf.triangles.iter().flat_map(|triangle| triangle.points) {
                positions[point as usize] = centre + (rest[point as usize] - middle) * scale;
            }
        }
    }
}
