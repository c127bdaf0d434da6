//! Changes to a hierarchy: the artist's corrections, and the joining of a branch that was modelled in segments.

use kiln_graph::value::mesh::SpineSample;
use kiln_graph::{Result, fail};
use serde::{Deserialize, Serialize};

use super::rig::Rig;
use crate::geometry::hierarchy::BranchPoint;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Action {
    SetRoot,
    Reparent,
    Flip,
    Merge,
    MarkAsLeaf,
}

/// It names branches by places on their surface, so that it outlives a re-import.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct HierarchyEdit {
    pub action: Action,
    pub point: [f64; 3],
    /// On the new parent.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub target: Option<[f64; 3]>,
}

/// What has become of a limb's `curve_u`: it is now `offset + scale × u` on `limb`.
#[derive(Clone, Copy)]
struct Remap {
    limb: usize,
    offset: f32,
    scale: f32,
}

impl Rig {
    /// Moves every branch point and joint. `remaps` has one entry for each limb.
    fn remap(&mut self, remaps: &[Remap]) {
        for branch_point in &mut self.branch_points {
            let remap = remaps[branch_point.limb as usize];
            branch_point.limb = remap.limb as u32;
            branch_point.u = remap.offset + remap.scale * branch_point.u;
        }
        for limb in &mut self.limbs {
            if let Some(remap) = limb.parent.map(|parent| remaps[parent]) {
                (limb.parent, limb.attach_u) = (Some(remap.limb), remap.offset + remap.scale * limb.attach_u);
            }
        }
    }

    fn unchanged(&self) -> Vec<Remap> {
        (0..self.limbs.len()).map(|limb| Remap { limb, offset: 0.0, scale: 1.0 }).collect()
    }

    /// Makes one limb of each run of limbs, given from base to tip.
    fn concatenate(&mut self, runs: &[Vec<usize>]) {
        let mut remaps = self.unchanged();
        for run in runs {
            let lengths: Vec<f32> = run.iter().map(|&limb| self.limbs[limb].length().max(1e-20)).collect();
            let (total, mut offset, mut spine) = (lengths.iter().sum::<f32>(), 0.0, Vec::new());
            for (&limb, length) in run.iter().zip(lengths) {
                let scale = length / total;
                remaps[limb] = Remap { limb: run[0], offset, scale };
                spine.extend(
                    std::mem::take(&mut self.limbs[limb].spine)
                        .into_iter()
                        .map(|sample| SpineSample { u: offset + scale * sample.u, ..sample }),
                );
                offset += scale;
            }
            self.limbs[run[0]].spine = spine;
        }
        self.remap(&remaps);
    }

    /// Of the `joints`, those that go straight on from their parent's tip, and are about as thick, become part of it.
    pub fn join_segments(&mut self, joints: &[usize]) {
        let mut next: Vec<Option<(f32, usize)>> = vec![None; self.limbs.len()];
        for (child, limb) in joints.iter().map(|&child| (child, &self.limbs[child])) {
            let Some((index, parent)) = limb.parent.map(|parent| (parent, &self.limbs[parent])) else { continue };
            let (tip, base, straightness) =
                (parent.sample_at(1.0), limb.spine[0], parent.heading(0.8, 1.0).dot(limb.heading(0.0, 0.2)));
            let fits = limb.attach_u > 0.9
                && tip.at.distance(base.at) < 1.5 * tip.radius
                && (0.7..1.5).contains(&(base.radius / tip.radius));
            if fits && straightness > next[index].map_or(0.75, |(best, _)| best) {
                next[index] = Some((straightness, child));
            }
        }
        let is_first = |limb: &usize| {
            next[*limb].is_some()
                && self.limbs[*limb].parent.is_none_or(|parent| next[parent].is_none_or(|(_, child)| child != *limb))
        };
        let runs: Vec<Vec<usize>> = (0..self.limbs.len())
            .filter(is_first)
            .map(|first| std::iter::successors(Some(first), |&limb| Some(next[limb]?.1)).collect())
            .collect();
        self.concatenate(&runs);
    }

    fn turn_around(&mut self, limb: usize) {
        let mut remaps = self.unchanged();
        remaps[limb] = Remap { limb, offset: 1.0, scale: -1.0 };
        self.remap(&remaps);
        self.limbs[limb].spine =
            self.limbs[limb].spine.iter().rev().map(|sample| SpineSample { u: 1.0 - sample.u, ..*sample }).collect();
        self.limbs[limb].direction = None;
    }

    fn attach(&mut self, limb: usize, parent: usize) {
        self.limbs[limb].attach_u = self.limbs[parent].nearest(self.limbs[limb].spine[0].at).u;
        self.limbs[limb].parent = Some(parent);
    }

    fn descends_from(&self, limb: usize, ancestor: usize) -> bool {
        self.lineage(limb).any(|other| other == ancestor)
    }

    /// Makes `limbs` ride rigidly on the parent of the first of them, at its joint.
    fn absorb(&mut self, limbs: &[usize]) -> Result<()> {
        let Some(parent) = self.limbs[limbs[0]].parent else { fail!("a trunk has no parent to become part of") };
        let (mut remaps, offset) = (self.unchanged(), self.limbs[limbs[0]].attach_u);
        for &limb in limbs {
            remaps[limb] = Remap { limb: parent, offset, scale: 0.0 };
            self.limbs[limb].spine.clear();
        }
        self.remap(&remaps);
        Ok(())
    }

    /// `branch_point` is where the edit's point lies, and `target` the limb of its target.
    pub fn apply(&mut self, action: Action, branch_point: BranchPoint, target: Option<usize>) -> Result<()> {
        let limb = branch_point.limb as usize;
        match (action, target) {
            (Action::SetRoot, _) => {
                // Each ancestor becomes a child of the one that hung on it, by its end nearer to their joint.
                let line: Vec<usize> = self.lineage(limb).collect();
                let joints: Vec<f32> =
                    [branch_point.u].into_iter().chain(line.iter().map(|&limb| self.limbs[limb].attach_u)).collect();
                line.iter().zip(joints).filter(|(_, u)| *u > 0.5).for_each(|(&limb, _)| self.turn_around(limb));
                self.limbs[limb].parent = None;
                line.windows(2).for_each(|pair| self.attach(pair[1], pair[0]));
            }
            (Action::Reparent, None) => fail!("it names no new parent"),
            (Action::Reparent, Some(parent)) if self.descends_from(parent, limb) => {
                fail!("a branch cannot hang on itself or its own descendant")
            }
            (Action::Reparent, Some(parent)) => self.attach(limb, parent),
            (Action::Flip, _) => {
                self.turn_around(limb);
                let base = self.limbs[limb].spine[0].at;
                let gap = |other: &usize| {
                    let sample = self.limbs[*other].nearest(base);
                    sample.at.distance(base) - sample.radius
                };
                let others = (0..self.limbs.len())
                    .filter(|&other| !self.limbs[other].spine.is_empty() && !self.descends_from(other, limb));
                if let Some(parent) =
                    others.min_by(|a, b| gap(a).total_cmp(&gap(b))).filter(|_| self.limbs[limb].parent.is_some())
                {
                    self.attach(limb, parent);
                }
            }
            (Action::Merge, _) => match self.limbs[limb].parent {
                Some(parent) if self.limbs[limb].attach_u > 0.8 => self.concatenate(&[vec![parent, limb]]),
                _ => self.absorb(&[limb])?,
            },
            (Action::MarkAsLeaf, _) => {
                let (stem, mut family) = (self.limbs[limb].spine[0].at, vec![limb]);
                let is_kin: Vec<bool> = (0..self.limbs.len()).map(|other| self.descends_from(other, limb)).collect();
                family.extend((0..self.limbs.len()).filter(|&other| is_kin[other] && other != limb));
                let is_leaf = Vec::from_iter(self.branch_points.iter().map(|point| is_kin[point.limb as usize]));
                self.absorb(&family)?;
                for point in (0..is_leaf.len()).filter(|&point| is_leaf[point]) {
                    self.branch_points[point].leaf = Some(stem.distance(self.mesh.positions[point]));
                }
            }
        }
        Ok(())
    }
}
