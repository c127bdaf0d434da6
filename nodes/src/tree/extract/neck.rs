//! Finds where a trunk rises from its spreading roots. That is its base: the pivot is there, and nothing below moves.

use super::graph::ShellGraph;
use crate::tree::contours::{Contours, Ring};

/// As shares of a trunk's height: its waist is looked for between these, and its roots below that.
const WAIST: [f32; 2] = [0.08, 0.3];
const SLICES: usize = 60;
/// A flare grows to this many times the width of the waist, and widens by at least this much for each step down.
const FLARED: f32 = 1.3;
const FLARE_SLOPE: f32 = 0.7;

pub struct Neck {
    /// Its level is its height above the shell's lowest point.
    pub ring: Ring,
    /// The points of the triangles that reach below it, each with that height.
    pub heights: Vec<(u32, f32)>,
}

impl Neck {
    /// Slices level with the ground, since distance from the lowest point would start at the tip of one root.
    /// `foot` is some points at the bottom. What is not joined to them low down is a hanging branch, and is left out.
    pub fn find(graph: &ShellGraph, foot: &[u32]) -> Option<Self> {
        let shell = graph.shell;
        let [low, high] = shell.bounds.map(|corner| corner.y);
        let most = WAIST[1] * (high - low);
        let height = |point: u32| shell.points[point as usize].y - low;
        let reaching_below = |level: f32| {
            let is_reached = graph.flood(foot, |point| height(point) < level);
            shell.triangles.iter().filter(move |triangle| triangle.iter().any(|&point| is_reached[point as usize]))
        };
        let mut slices = Contours::new(0.0, most, SLICES);
        for triangle in reaching_below(most) {
            slices.add(triangle.map(|point| (height(point), shell.points[point as usize])));
        }
        let ring = above_flare(&slices.rings(), high - low)?;
        let heights = reaching_below(ring.level).flatten().map(|&point| (point, height(point)));
        Some(Self { ring, heights: heights.collect() })
    }
}

/// The last ring, on the way down from a trunk's waist, before it flares into roots.
pub fn above_flare(rings: &[Ring], height: f32) -> Option<Ring> {
    let [least, most] = WAIST.map(|share| rings.partition_point(|ring| ring.level < share * height));
    let waist = (least..most).min_by(|&a, &b| rings[a].spread.total_cmp(&rings[b].spread)).or(most.checked_sub(1))?;
    let mut narrowest = rings[waist].spread;
    let mut neck = rings[waist];
    for pair in rings[..=waist].windows(2).rev() {
        let [below, ring] = [pair[0], pair[1]];
        narrowest = narrowest.min(ring.spread);
        let slope = (below.spread - ring.spread) / (ring.level - below.level);
        if slope < FLARE_SLOPE {
            neck = below;
        } else if below.spread > FLARED * narrowest {
            return Some(neck);
        }
    }
    None
}
