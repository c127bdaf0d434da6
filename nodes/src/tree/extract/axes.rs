//! Finds the branches' axes that pass near a point.

use glam::Vec3;
use kiln_graph::value::mesh::SpineSample;

use crate::geometry::boxes::BoxTree;
use crate::geometry::bvh::along_segment;
use crate::tree::rig::blend;

pub struct Axes {
    /// Each with the number of its owner.
    segments: Vec<(usize, [SpineSample; 2])>,
    boxes: BoxTree,
}

impl Axes {
    pub fn new<'a>(spines: impl Iterator<Item = (usize, &'a [SpineSample])>) -> Self {
        let mut segments = Vec::new();
        for (owner, spine) in spines {
            segments.extend(spine.windows(2).map(|pair| (owner, [pair[0], pair[1]])));
        }
        let around = |(_, [a, b]): &(usize, [SpineSample; 2])| {
            [(a.at - a.radius).min(b.at - b.radius), (a.at + a.radius).max(b.at + b.radius)]
        };
        Self { boxes: BoxTree::new(&Vec::from_iter(segments.iter().map(around))), segments }
    }

    /// Visits the nearest place on each segment whose surface is within `reach` of a point, with its owner.
    pub fn near(&self, point: Vec3, reach: f32, mut visit: impl FnMut(usize, SpineSample)) {
        self.boxes.near([point; 2], reach, |segment| {
            let (owner, [a, b]) = self.segments[segment as usize];
            let sample = blend(a, b, along_segment(point, a.at, b.at));
            if sample.at.distance(point) - sample.radius < reach {
                visit(owner, sample);
            }
        });
    }
}
