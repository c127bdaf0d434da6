//! Capsules for a game's own hit tests: a short chain along each branch, and one around the whole of it.

use glam::Vec3;
use kiln_graph::value::Mesh;
use kiln_graph::value::mesh::SpineSample;

use crate::geometry::bvh::along_segment;
use crate::geometry::hierarchy::branch_points_of;

/// A capsule is cut in two if it is wider than the bark by this share of the bark's radius.
const MAX_SLACK: f32 = 0.5;
/// Bark that stands out further than this many of a capsule's radii is a root or a stub, and is left outside.
const MAX_GROWTH: f32 = 1.5;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Capsule {
    pub ends: [Vec3; 2],
    /// The branch's `curve_u` at each end.
    pub curve_u: [f32; 2],
    pub radius: f32,
}

impl Capsule {
    /// One capsule around all of a spine.
    pub(super) fn around(spine: &[SpineSample]) -> Self {
        let ends = [spine.first(), spine.last()].map(|sample| sample.copied().unwrap_or_default());
        let mut capsule =
            Self { ends: ends.map(|sample| sample.at), curve_u: ends.map(|sample| sample.u), radius: 0.0 };
        capsule.radius = spine.iter().map(|sample| capsule.off_axis(sample.at) + sample.radius).fold(0.0, f32::max);
        capsule
    }

    pub fn off_axis(&self, point: Vec3) -> f32 {
        let [start, end] = self.ends;
        point.distance(start.lerp(end, along_segment(point, start, end)))
    }
}

/// The capsules that follow a spine, from base to tip, by Douglas and Peucker's method.
pub fn capsules_along(spine: &[SpineSample]) -> Vec<Capsule> {
    // Or a tip that tapers to nothing would be cut at every sample.
    let least_radius = 0.5 * spine.first().map_or(0.0, |base| base.radius);
    let mut chain = Vec::new();
    let mut waiting = vec![spine];
    while let Some(samples) = waiting.pop() {
        let capsule = Capsule::around(samples);
        let fits = |sample: &SpineSample| capsule.radius - sample.radius <= MAX_SLACK * sample.radius.max(least_radius);
        if samples.len() <= 2 || samples.iter().all(fits) {
            chain.push(capsule);
            continue;
        }
        let off_axis = |index: usize| capsule.off_axis(samples[index].at);
        let furthest = (1..samples.len() - 1).max_by(|&a, &b| off_axis(a).total_cmp(&off_axis(b)));
        // What is straight fails by its taper alone.
        let cut = furthest.filter(|&bend| off_axis(bend) > 0.2 * capsule.radius).unwrap_or(samples.len() / 2);
        waiting.extend([&samples[cut..], &samples[..=cut]]);
    }
    chain
}

/// For each branch its chain, widened to take in the corners of its bark.
pub(super) fn capsules_of(mesh: &Mesh) -> Vec<Vec<Capsule>> {
    let Some(hierarchy) = &mesh.hierarchy else { return Vec::new() };
    let chains = Vec::from_iter((0..hierarchy.branches.len()).map(|branch| capsules_along(hierarchy.spine(branch))));
    let mut widened = chains.clone();
    for (point, &at) in branch_points_of(mesh).unwrap_or_default().iter().zip(&mesh.positions[..]) {
        let Some(chain) = chains.get(point.limb as usize).filter(|_| point.leaf.is_none()) else { continue };
        let first = chain.partition_point(|capsule| capsule.curve_u[1] < point.u);
        for index in (first..chain.len()).take_while(|&index| chain[index].curve_u[0] <= point.u) {
            let reach = chain[index].off_axis(at);
            let radius = &mut widened[point.limb as usize][index].radius;
            if reach < MAX_GROWTH * chain[index].radius {
                *radius = radius.max(reach);
            }
        }
    }
    widened
}
