//! The branches of one shell.

use kiln_graph::value::mesh::SpineSample;

use super::graph::ShellGraph;
use super::neck::above_flare;
use super::stack::Stack;
use crate::tree::rig::Limb;

pub struct Skeleton {
    /// Parents first. The first starts at the shell's base.
    pub limbs: Vec<Limb>,
    pub limb_of_triangles: Vec<u32>,
    /// For each limb, its farthest point.
    pub peaks: Vec<u32>,
    /// For each point, how far it is from the base.
    pub distances: Vec<f32>,
    /// For each limb, the distances of its base and its tip.
    pub spans: Vec<[f32; 2]>,
    /// The triangles of spreading roots.
    pub is_still: Vec<bool>,
}

impl Skeleton {
    /// `base` is the points of the base ring. A trunk's low, spreading parts are roots, and stay still.
    pub fn find(graph: &ShellGraph, base: &[u32], is_trunk: bool, detail: f32) -> Self {
        match Stack::find(graph, base) {
            Some(stack) => Self::of_stack(&stack, graph.shell.triangles.len(), is_trunk),
            None => graph.sweep(base, is_trunk, detail),
        }
    }

    fn of_stack(stack: &Stack, triangles: usize, is_trunk: bool) -> Self {
        let length = stack.rings[stack.rings.len() - 1].level;
        let neck = above_flare(&stack.rings, length).filter(|_| is_trunk);
        let span = [neck.map_or(0.0, |neck| neck.level), length];
        let rings = stack.rings.iter().filter(|ring| ring.level >= span[0]);
        let spine = rings.map(|ring| SpineSample { at: ring.centre, radius: ring.radius, u: share(ring.level, span) });
        Self {
            limbs: vec![Limb { spine: spine.collect(), ..Limb::default() }],
            limb_of_triangles: vec![0; triangles],
            peaks: vec![stack.peak],
            distances: stack.ring_of_points.iter().map(|&ring| stack.rings[ring as usize].level).collect(),
            spans: vec![span],
            is_still: vec![false; triangles],
        }
    }

    pub fn curve_u(&self, triangle: usize, points: [u32; 3]) -> [f32; 3] {
        let span = self.spans[self.limb_of_triangles[triangle] as usize];
        points.map(|point| if self.is_still[triangle] { 0.0 } else { share(self.distances[point as usize], span) })
    }
}

pub fn share(level: f32, [low, high]: [f32; 2]) -> f32 {
    ((level - low) / (high - low).max(1e-20)).clamp(0.0, 1.0)
}
