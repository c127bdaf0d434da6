//! Bark within a budget. Branches go from the thinnest up, children before their parents, and the others are simplified
//! no further than the thinnest of them can bear.

use std::f32::consts::TAU;

use glam::Vec3;
use kiln_graph::Result;
use kiln_graph::eval::Progress;
use rustc_hash::FxHashMap;

use super::Tree;
use super::patch::{Triangle, UvSeams, place_of, simplified};

/// The error that a branch can bear, in its mean radii.
const BEARABLE: f32 = 1.0;
/// How far bark may swell, in the mean radii of the thinnest branch that is kept.
const MAX_SWELLING: f32 = 3.0;
/// With less than this share of the triangles, keeping the seams of the UVs would cost whole branches.
const SEAMS_STAY_FROM: f32 = 0.15;
/// The search ends when it knows how many branches fit to one part in this many.
const PRECISION: usize = 50;

pub struct Bark {
    pub triangles: Vec<Triangle>,
    /// Where each point moves to thicken the most.
    swellings: Vec<(u32, Vec3)>,
}

/// For each branch, the greatest mean radius in its family. A trunk's is infinite.
fn thicknesses(tree: &Tree, wood: &[Triangle]) -> Vec<f32> {
    let branches = &tree.hierarchy.branches;
    let mut radii = vec![0.0f32; branches.len()];
    for triangle in wood {
        let branch = branch_of(tree, triangle);
        if let Some(radius) = radii.get_mut(branch) {
            *radius += triangle.vector(tree.mesh).length() / (TAU * branches[branch].length).max(1e-12);
        }
    }
    for (index, branch) in branches.iter().enumerate().rev() {
        match branch.parent {
            Some(parent) => radii[parent as usize] = radii[parent as usize].max(radii[index]),
            None => radii[index] = f32::INFINITY,
        }
    }
    radii
}

fn branch_of(tree: &Tree, triangle: &Triangle) -> usize {
    tree.points[triangle.points[0] as usize].limb as usize
}

pub fn pruned(tree: &Tree, wood: &[Triangle], budget: usize, progress: &Progress) -> Result<Bark> {
    let thickness = thicknesses(tree, wood);
    // The sort is stable, so a parent comes before a child that is as thick.
    let mut order = Vec::from_iter(0..thickness.len());
    order.sort_by(|&a, &b| thickness[b].total_cmp(&thickness[a]));
    let mut ranks = vec![0; order.len()];
    for (rank, &branch) in order.iter().enumerate() {
        ranks[branch] = rank;
    }
    let trunk_radius = tree.hierarchy.branches.iter().map(|branch| branch.radius).fold(0.0, f32::max);
    let thinnest = |count: usize| order[..count].last().map_or(0.0, |&branch| thickness[branch].min(trunk_radius));
    let seams = if budget as f32 > SEAMS_STAY_FROM * wood.len() as f32 { UvSeams::Stay } else { UvSeams::MayGo };
    let keeping = |count: usize| {
        progress.check()?;
        let is_kept = |triangle: &&Triangle| ranks.get(branch_of(tree, triangle)).is_none_or(|&rank| rank < count);
        simplified(
            tree,
            &Vec::from_iter(wood.iter().filter(is_kept).copied()),
            budget,
            BEARABLE * thinnest(count),
            seams,
        )
    };

    let mut count = thickness.iter().filter(|radius| radius.is_infinite()).count();
    let mut too_many = order.len() + 1;
    let mut fitting = None;
    while too_many - count > 1 + count / PRECISION {
        let middle = count.midpoint(too_many);
        let triangles = keeping(middle)?;
        if triangles.len() <= budget {
            count = middle;
            fitting = Some(triangles);
        } else {
            too_many = middle;
        }
    }
    let triangles = fitting.map_or_else(|| keeping(count), Ok)?;
    let swellings = swellings(tree, &triangles, |branch| {
        let radius = thickness.get(branch).copied().unwrap_or(f32::INFINITY);
        // A limb that is far thicker than what has gone keeps its shape.
        MAX_SWELLING * thinnest(count) * (thinnest(count) / radius).min(1.0)
    });
    Ok(Bark { triangles, swellings })
}

/// All points in one place move alike, so that no seam opens.
fn swellings(tree: &Tree, triangles: &[Triangle], depth_of: impl Fn(usize) -> f32) -> Vec<(u32, Vec3)> {
    let place = |point: u32| place_of(tree.mesh.positions[point as usize]);
    let mut places: FxHashMap<[u32; 3], (Vec3, f32)> = FxHashMap::default();
    for triangle in triangles {
        for point in triangle.points {
            let (outward, depth) = places.entry(place(point)).or_insert((Vec3::ZERO, f32::INFINITY));
            *outward += triangle.vector(tree.mesh);
            *depth = depth.min(depth_of(branch_of(tree, triangle)));
        }
    }
    let mut points = Vec::from_iter(triangles.iter().flat_map(|triangle| triangle.points));
    points.sort_unstable();
    points.dedup();
    let swelling = |point: u32| {
        let (outward, depth) = places[&place(point)];
        (point, outward.normalize_or_zero() * depth)
    };
    points.into_iter().map(swelling).collect()
}

impl Bark {
    /// `growth` runs from 0 to 1.
    pub fn thicken(&self, growth: f32, positions: &mut [Vec3]) {
        for &(point, swelling) in &self.swellings {
            positions[point as usize] += swelling * growth;
        }
    }
}
