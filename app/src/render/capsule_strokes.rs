//! The hit capsules of a tree's branch, in outline.

use std::f32::consts::TAU;

use glam::{Vec3, vec4};
use kiln_graph::value::mesh::SpineSample;
use kiln_nodes::tree::capsules_along;

use super::strokes::{Shape, Stroke};

const SIDES: u8 = 12;

/// A circle about each end of each capsule, and four lines between.
pub fn outline(spine: &[SpineSample]) -> Vec<Stroke> {
    let line = |ends: [Vec3; 2]| Stroke::new(Shape::LineInFront, ends, 1.0, vec4(0.3, 1.6, 0.5, 1.0));
    let mut strokes = Vec::new();
    for capsule in capsules_along(spine) {
        let (across, further) = (capsule.ends[1] - capsule.ends[0]).normalize_or(Vec3::Y).any_orthonormal_pair();
        let outward = |side: u8| {
            let (sin, cos) = (TAU * f32::from(side) / f32::from(SIDES)).sin_cos();
            (across * cos + further * sin) * capsule.radius
        };
        for side in 0..SIDES {
            strokes.extend(capsule.ends.map(|end| line([end + outward(side), end + outward(side + 1)])));
            if side.is_multiple_of(SIDES / 4) {
                strokes.push(line(capsule.ends.map(|end| end + outward(side))));
            }
        }
    }
    strokes
}
