//! Keeps a welded skin whole where it passes from one branch to another.
//!
//! Copies of a point in several branches move alike if the child's has `curve_u` 0 and the parent's has the child's
//! `attach_u`. So siblings that touch must share one `attach_u`, and a child that touches its parent's base has 0.

use glam::Vec3;
use kiln_graph::value::mesh::Groups;
use rayon::prelude::*;

use super::rig::Rig;
use crate::geometry::rebuild::{coincident_points, pieces, weld_tolerance};

/// Branches more distantly related than this touch by accident, and are left free to part.
const FURTHEST_KIN: usize = 3;
/// The parent's `curve_u` is back to its own at this many radii of the seam.
const BLEND_REACH: f32 = 2.5;

pub fn seal(rig: &mut Rig) {
    let welded = coincident_points(&rig.mesh.positions, weld_tolerance(&rig.mesh));
    let copies = Groups::new(welded.len(), welded.iter().copied());
    // One more item than there are limbs: what is linked to the last must have an `attach_u` of 0.
    let zero = rig.limbs.len() as u32;
    let (mut links, mut pins, mut seams) = (Vec::new(), Vec::new(), vec![Vec::new(); rig.limbs.len()]);
    for points in copies.iter().filter(|points| points.len() > 1) {
        let bark = points.iter().map(|&point| point as usize).filter(|&point| rig.branch_points[point].leaf.is_none());
        let limb_of = |point: usize| rig.branch_points[point].limb as usize;
        let Some(first) =
            bark.clone().next().map(limb_of).filter(|&first| bark.clone().any(|point| limb_of(point) != first))
        else {
            continue;
        };
        let line = |limb: usize| rig.lineage(limb).take(FURTHEST_KIN + 1);
        let Some(common) =
            line(first).find(|&ancestor| bark.clone().all(|point| line(limb_of(point)).any(|limb| limb == ancestor)))
        else {
            continue;
        };
        // Each line leaves the common ancestor through one child, and bends nowhere below that.
        let paths: Vec<Vec<usize>> =
            bark.clone().map(|point| line(limb_of(point)).take_while(|&limb| limb != common).collect()).collect();
        let is_near_base = |limb: &usize| rig.limbs[*limb].attach_u < 0.25;
        if !paths.iter().all(|path| path.iter().rev().skip(1).all(is_near_base)) {
            continue;
        }
        let Some(&child) = paths.iter().find_map(|path| path.last()) else { continue };
        for (point, path) in bark.zip(&paths) {
            pins.push((point, if path.is_empty() { child as u32 } else { zero }));
            links.extend(
                path.iter()
                    .rev()
                    .enumerate()
                    .map(|(depth, &limb)| [limb as u32, if depth == 0 { child as u32 } else { zero }]),
            );
            path.last().into_iter().for_each(|&child| seams[child].push(rig.mesh.positions[point]));
        }
    }
    if pins.is_empty() {
        return;
    }

    let (group_of, count) = pieces(rig.limbs.len() + 1, links.into_iter());
    let mut sums = vec![(0.0, 0.0); count];
    rig.limbs.iter().zip(&group_of).for_each(|(limb, &group)| {
        sums[group as usize] = (sums[group as usize].0 + limb.attach_u, sums[group as usize].1 + 1.0)
    });
    sums[group_of[zero as usize] as usize] = (0.0, 1.0);
    let attach_u = |item: usize| sums[group_of[item] as usize].0 / sums[group_of[item] as usize].1;
    rig.limbs.iter_mut().enumerate().for_each(|(index, limb)| limb.attach_u = attach_u(index));
    blend_around(rig, &seams);
    for (point, item) in pins {
        rig.branch_points[point].u = attach_u(item as usize);
    }
}

/// Eases each parent's `curve_u` toward its children's `attach_u` around their seams.
fn blend_around(rig: &mut Rig, seams: &[Vec<Vec3>]) {
    let mut pulls: Vec<Vec<(Vec3, f32, f32)>> = vec![Vec::new(); rig.limbs.len()];
    for (limb, seam) in rig.limbs.iter().zip(seams).filter(|(_, seam)| !seam.is_empty()) {
        let centre = seam.iter().sum::<Vec3>() / seam.len() as f32;
        let radius = seam.iter().map(|at| at.distance(centre)).fold(1e-20, f32::max);
        limb.parent.into_iter().for_each(|parent| pulls[parent].push((centre, radius, limb.attach_u)));
    }
    // The ends of a branch stay as they are.
    let branch_points = rig
        .branch_points
        .par_iter_mut()
        .zip(&rig.mesh.positions[..])
        .filter(|(branch_point, _)| branch_point.leaf.is_none() && branch_point.u > 0.0);
    branch_points.for_each(|(branch_point, at)| {
        let nearest = pulls[branch_point.limb as usize]
            .iter()
            .map(|&(centre, radius, u)| (at.distance(centre) / radius, u))
            .min_by(|a, b| a.0.total_cmp(&b.0));
        if let Some((radii, attach_u)) = nearest {
            let free = ((radii - 1.0) / (BLEND_REACH - 1.0)).clamp(0.0, 1.0);
            branch_point.u = attach_u + (branch_point.u - attach_u) * free * free * (3.0 - 2.0 * free);
        }
    });
}
