//! The branches of a tree. The mesh's points name them in the `branch` attribute.

use std::ops::Range;

use glam::Vec3;

use crate::value::{Buffer, Footprint, Stored};

/// A place on a branch's axis.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct SpineSample {
    pub at: Vec3,
    pub radius: f32,
    /// From 0 at the base to 1 at the tip.
    pub u: f32,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Branch {
    pub parent: Option<u32>,
    /// The parent's `curve_u` where this branch joins it.
    pub attach_u: f32,
    pub pivot: Vec3,
    /// At the base, of unit length.
    pub direction: Vec3,
    pub tip: Vec3,
    pub length: f32,
    /// At the base.
    pub radius: f32,
    /// 0 for a trunk.
    pub level: u32,
    /// Its descendants are the branches after it, up to this one.
    pub family_end: u32,
    pub samples: Range<usize>,
}

/// Branches are in depth-first order, so parents come first and each family is one run.
#[derive(Clone, Debug, PartialEq)]
pub struct Hierarchy {
    pub branches: Buffer<Branch>,
    pub samples: Buffer<SpineSample>,
}

impl Hierarchy {
    /// A branch's axis, from base to tip.
    pub fn spine(&self, branch: usize) -> &[SpineSample] {
        &self.samples[self.branches[branch].samples.clone()]
    }

    /// A branch and each of its ancestors, each with the `curve_u` at which the line from `u` on the first passes it.
    pub fn lineage(&self, branch: u32, u: f32) -> impl Iterator<Item = (u32, f32)> {
        let first = self.branches.get(branch as usize).map(|_| (branch, u));
        std::iter::successors(first, |&(branch, _)| {
            let branch = &self.branches[branch as usize];
            Some((branch.parent?, branch.attach_u))
        })
    }
}

impl Stored for Hierarchy {
    fn measure(&self, footprint: &mut Footprint) {
        footprint.add(&self.branches);
        footprint.add(&self.samples);
    }
}
