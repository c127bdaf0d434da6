//! The hits and the wind that bend a hierarchy.

use glam::{Affine3A, Mat3, Vec3};
use kiln_graph::value::Buffer;
use kiln_graph::value::field::Field;
use kiln_graph::value::layer::Instance;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hit {
    pub time: f64,
    pub branch: u32,
    /// The axis, times the angle of the branch's tip at the first peak.
    pub turn: Vec3,
    /// Radians a second.
    pub pace: f32,
    /// Where it landed and which way it went, for what it throws off.
    pub point: Vec3,
    pub direction: Vec3,
    pub strength: f32,
    /// The strength, times the flexibility and the leverage.
    pub force: f32,
}

/// The graph can drive all but its speed.
#[derive(Clone, Debug)]
pub struct Wind {
    /// The direction, times the strength.
    pub push: Field,
    pub gusts: Field,
    pub flutter: Field,
    pub speed: f32,
}

impl Wind {
    /// What a tree with no Wind node has, for a game to change.
    pub fn calm() -> Self {
        Self { push: Field::triple(Vec3::ZERO), gusts: Field::number(0.6), flutter: Field::number(1.0), speed: 1.0 }
    }

    pub fn fields(&self) -> [&Field; 3] {
        [&self.push, &self.gusts, &self.flutter]
    }
}

impl PartialEq for Wind {
    fn eq(&self, other: &Self) -> bool {
        let values = |wind: &Self| (wind.fields().map(Field::content_key), wind.speed);
        values(self) == values(other)
    }
}

/// The turn or mirror in a transform.
pub(super) fn rotation_of(transform: Affine3A) -> Mat3 {
    let [x, y, z] = Mat3::from(transform.matrix3).to_cols_array_2d().map(|axis| Vec3::from(axis).normalize_or_zero());
    Mat3::from_cols(x, y, z)
}

/// The hits of each copy, in order of time.
pub(super) fn placed_hits(hits: &[Hit], copies: &[Instance]) -> Buffer<Hit> {
    let mut placed = Vec::new();
    for hit in hits {
        for &Instance { transform, first_branch } in copies {
            let rotation = rotation_of(transform);
            placed.push(Hit {
                branch: hit.branch + first_branch,
                // An axis of turning flips in a mirror.
                turn: rotation * hit.turn * rotation.determinant().signum(),
                point: transform.transform_point3(hit.point),
                direction: rotation * hit.direction,
                ..*hit
            });
        }
    }
    placed.into()
}
