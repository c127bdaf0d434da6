//! Numbers that change along the timeline.

use serde::{Deserialize, Serialize};

/// How a value travels from a keyframe to the next.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Ease {
    #[default]
    Smooth,
    Linear,
    Hold,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Keyframe {
    pub time: f64,
    pub value: f64,
    #[serde(default)]
    pub ease: Ease,
}

impl Keyframe {
    /// The value of a curve, whose keyframes are in order of time. It is constant beyond its ends.
    pub fn sample(keyframes: &[Self], time: f64) -> Option<f64> {
        let (before, after) = keyframes.split_at(keyframes.partition_point(|key| key.time <= time));
        let (Some(from), Some(to)) = (before.last(), after.first()) else {
            return before.last().or(after.first()).map(|key| key.value);
        };
        let share = (time - from.time) / (to.time - from.time);
        let eased = match from.ease {
            Ease::Smooth => share * share * (3.0 - 2.0 * share),
            Ease::Linear => share,
            Ease::Hold => 0.0,
        };
        Some(from.value + (to.value - from.value) * eased)
    }
}
