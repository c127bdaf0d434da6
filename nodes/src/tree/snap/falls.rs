//! Where each branch would come to lie, if it broke off.

use glam::{Quat, Vec3};
use kiln_graph::value::mesh::{Groups, Hierarchy};

/// A branch's shape is judged by about this many of its points.
const SAMPLE: usize = 256;
/// One in this many of them sinks into the ground, as twigs and leaves give way.
const CRUSHED: usize = 12;
/// How far it moves away from the trunk, for each metre that it drops.
const DRIFT: f32 = 0.15;

/// A turn about the branch's pivot, and then a move.
pub struct Fall {
    pub rotation: Quat,
    pub offset: Vec3,
}

/// `branches` is each point's.
pub fn of(hierarchy: &Hierarchy, positions: &[Vec3], branches: &[u32]) -> Vec<Fall> {
    let groups = Groups::new(hierarchy.branches.len(), branches.iter().copied());
    let mut sorted = Vec::new();
    let mut firsts = vec![0];
    for points in groups.iter() {
        sorted.extend(points.iter().map(|&point| positions[point as usize]));
        firsts.push(sorted.len());
    }
    let mut ground = 0.0;
    let mut falls = Vec::new();
    for (index, branch) in hierarchy.branches.iter().enumerate() {
        if branch.parent.is_none() {
            ground = branch.pivot.y;
        }
        let family = &sorted[firsts[index]..firsts[branch.family_end as usize]];
        let mut arms =
            Vec::from_iter(family.iter().step_by(family.len() / SAMPLE + 1).map(|point| point - branch.pivot));
        arms.push(branch.tip - branch.pivot);
        falls.push(lying(&arms, branch.pivot.y - ground));
    }
    falls
}

/// It ends on its broken end and its twigs. `arms` lead from that end, which is `height` above the ground.
fn lying(arms: &[Vec3], height: f32) -> Fall {
    let depth = |rotation: Quat| {
        let mut heights = Vec::from_iter(arms.iter().map(|arm| (rotation * *arm).y));
        heights.select_nth_unstable_by(arms.len() / CRUSHED, f32::total_cmp).1.min(0.0).abs()
    };
    let middle = arms.iter().sum::<Vec3>() / arms.len() as f32;
    let along = middle.normalize_or(Vec3::X);
    let outward = along.with_y(0.0).normalize_or(Vec3::X);
    let level = Quat::from_rotation_arc(along, outward);
    let propped = (outward * middle.length() + Vec3::Y * 0.6 * depth(level)).normalize_or(outward);
    let rotation = Quat::from_rotation_arc(along, propped);
    let drop = (height - depth(rotation)).max(0.0);
    Fall { rotation, offset: (outward * DRIFT - Vec3::Y) * drop }
}
