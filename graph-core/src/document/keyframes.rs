//! Numbers, vectors and colours that change along the timeline.

use glam::DVec3;
use serde::{Deserialize, Serialize};

use super::{Document, Edit, Node, Socket};
use crate::node::{Input, Registry};
use crate::value::field::{Field, Op};
use crate::value::{Json, Value};

/// How a value travels from a keyframe to the next.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Ease {
    #[default]
    Smooth,
    Linear,
    Hold,
    /// The heights of a Bézier curve's two handles, as shares of the rise. They stand a third of the way from each end.
    Handles([f64; 2]),
}

impl Ease {
    pub const PRESETS: [(Self, &str); 7] = [
        (Self::Smooth, "Smooth"),
        (Self::Linear, "Linear"),
        (Self::Hold, "Hold"),
        (Self::Handles([0.0, 0.0]), "Ease In"),
        (Self::Handles([1.0, 1.0]), "Ease Out"),
        (Self::Handles([0.0, -0.57]), "Wind Up"),
        (Self::Handles([1.57, 1.0]), "Overshoot"),
    ];
    pub const FURTHEST_HANDLE: f64 = 1e3;

    /// `None` for one that jumps.
    pub fn handles(self) -> Option<[f64; 2]> {
        match self {
            Self::Smooth => Some([0.0, 1.0]),
            Self::Linear => Some([1.0 / 3.0, 2.0 / 3.0]),
            Self::Hold => None,
            Self::Handles(heights) => {
                Some(heights.map(|height| height.clamp(-Self::FURTHEST_HANDLE, Self::FURTHEST_HANDLE)))
            }
        }
    }

    /// The share of the rise that is made at a share of the time.
    pub fn at(self, share: f64) -> f64 {
        match self {
            Self::Smooth => share * share * (3.0 - 2.0 * share),
            Self::Linear => share,
            Self::Hold => 0.0,
            Self::Handles(_) => {
                let [linear, square, cube] = self.coefficients();
                ((cube * share + square) * share + linear) * share
            }
        }
    }

    fn coefficients(self) -> [f64; 3] {
        let [first, second] = self.handles().unwrap_or_default();
        [3.0 * first, 3.0 * second - 6.0 * first, 1.0 + 3.0 * (first - second)]
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Keyed {
    Number(f64),
    Triple([f64; 3]),
}

impl Keyed {
    pub(super) fn triple(self) -> DVec3 {
        match self {
            Self::Number(number) => DVec3::splat(number),
            Self::Triple(triple) => triple.into(),
        }
    }
}

impl From<Keyed> for Value {
    fn from(keyed: Keyed) -> Self {
        match keyed {
            Keyed::Number(number) => Self::Number(number),
            Keyed::Triple(_) => Self::Vector(keyed.triple().as_vec3()),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Keyframe {
    pub time: f64,
    pub value: Keyed,
    #[serde(default)]
    pub ease: Ease,
}

impl Keyframe {
    /// The value of a curve, whose keyframes are in order of time. It is constant beyond its ends.
    pub fn sample(keyframes: &[Self], time: f64) -> Option<Keyed> {
        let (before, after) = keyframes.split_at(keyframes.partition_point(|key| key.time <= time));
        let (Some(from), Some(to)) = (before.last(), after.first()) else {
            return before.last().or(after.first()).map(|key| key.value);
        };
        let share = (time - from.time) / (to.time - from.time);
        let eased = from.ease.at(share);
        let mixed = from.value.triple() + (to.value.triple() - from.value.triple()) * eased;
        Some(if let Keyed::Number(_) = from.value { Keyed::Number(mixed.x) } else { Keyed::Triple(mixed.into()) })
    }

    /// The same curve as a field of time; `None` with no keyframes.
    pub fn field(keyframes: &[Self]) -> Option<Field> {
        let value = |key: &Self| match key.value {
            Keyed::Number(number) => Field::number(number as f32),
            Keyed::Triple(_) => Field::triple(key.value.triple().as_vec3()),
        };
        let time = Field::time();
        let mut curve = value(keyframes.first()?);
        for (from, to) in keyframes.iter().zip(&keyframes[1..]) {
            let elapsed = &time - Field::number(from.time as f32);
            let share = (elapsed * Field::number((to.time - from.time).max(1e-9).recip() as f32)).then(Op::Saturate);
            let eased = match from.ease {
                // Saturated again, so that bounds know its range.
                Ease::Smooth => share.eased().then(Op::Saturate),
                Ease::Linear => share,
                Ease::Hold => time.reaches(Field::number(to.time as f32)),
                Ease::Handles([first, second]) => {
                    let [linear, square, cube] = from.ease.coefficients().map(|factor| Field::number(factor as f32));
                    // The curve stays between its handles, which bounds would not know.
                    let ends = [first.min(second).min(0.0), first.max(second).max(1.0)];
                    let [least, most] = ends.map(|end| Field::number(end as f32));
                    (((cube * &share + square) * &share + linear) * share).clamp(least, most)
                }
            };
            curve = curve.mix(value(to), eased);
        }
        Some(curve)
    }

    pub fn is_at(&self, time: f64) -> bool {
        (self.time - time).abs() < 1e-4
    }
}

impl Node {
    /// The keyframes that drive an input: none while a wire or a parameter does.
    pub fn keys_of(&self, input: &str) -> &[Keyframe] {
        let is_free = !self.parameters.contains_key(input) && !self.wires.contains_key(input);
        self.keyframes.get(input).filter(|_| is_free).map_or(&[], Vec::as_slice)
    }
}

impl Document {
    /// What an input holds at a moment, while it has no wire.
    pub fn value_at(&self, node: &Node, input: &Input, time: f64) -> Json {
        let keyed = Keyframe::sample(node.keys_of(input.id), time).and_then(|keyed| serde_json::to_value(keyed).ok());
        keyed.unwrap_or_else(|| self.value(node, input).clone())
    }

    /// The edit that gives an input a keyframe at the frame nearest to `time`.
    pub fn keying(&self, socket: &Socket, value: &Json, time: f64) -> Option<Edit> {
        let (time, value) = (self.timeline.nearest_frame(time), Keyed::deserialize(value).ok()?);
        let mut keys = self.nodes.get(&socket.node)?.keys_of(&socket.name).to_vec();
        let ease = keys.iter().rfind(|key| key.time < time).map_or(Ease::default(), |before| before.ease);
        match keys.iter_mut().find(|key| key.is_at(time)) {
            Some(key) => key.value = value,
            None => keys.push(Keyframe { time, value, ease }),
        }
        Some(Edit::SetKeyframes(socket.clone(), keys))
    }

    /// The edit that makes an input hold `value` at `time`: a keyframe if it is animated.
    pub fn setting(&self, socket: &Socket, value: Json, time: f64) -> Edit {
        let is_animated = self.nodes.get(&socket.node).is_some_and(|node| !node.keys_of(&socket.name).is_empty());
        is_animated.then(|| self.keying(socket, &value, time)).flatten().unwrap_or(Edit::Set(socket.clone(), value))
    }

    /// The edits that take away an input's keyframe at `time`. The last one leaves its value behind.
    pub fn unkeying(&self, socket: &Socket, time: f64, registry: &Registry) -> Vec<Edit> {
        let Some((node, input)) = self.nodes.get(&socket.node).zip(self.input(socket, registry)) else {
            return Vec::new();
        };
        let keys: Vec<Keyframe> = node.keys_of(input.id).iter().filter(|key| !key.is_at(time)).copied().collect();
        let value = Some(self.value_at(node, input, time)).filter(|value| keys.is_empty() && input.read(value).is_ok());
        let kept = value.map(|value| Edit::Set(socket.clone(), value));
        [Edit::SetKeyframes(socket.clone(), keys)].into_iter().chain(kept).collect()
    }
}
