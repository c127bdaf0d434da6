//! A solved lava melt: enough to show any moment of it at once.

use super::{Buffer, Footprint, Stored};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MeltRule {
    /// The melt value in 64ths. It is also the red lost in a step to a quarter of heat, in 256ths.
    pub rate: u32,
    /// A texel is lava while its red is below this.
    pub threshold: u32,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Melt {
    pub width: usize,
    pub height: usize,
    /// The RGBA8 texture before the first step.
    pub start: Buffer<u8>,
    /// The step at which each texel turns to lava, or [`Melt::NEVER`].
    pub arrival: Buffer<u32>,
    /// Each step at which ground gives way, from step 0, with the count of texels that are still floor after it.
    pub floor_left: Buffer<(u32, u32)>,
    pub rule: MeltRule,
    pub step_seconds: f64,
    /// The moment to show, in seconds. `None` follows the timeline.
    pub clock: Option<f64>,
}

impl Melt {
    pub const NEVER: u32 = i32::MAX as u32;

    /// The moment that this melt shows while the timeline is at `timeline`.
    pub fn seconds(&self, timeline: f64) -> f64 {
        self.clock.unwrap_or(timeline).max(0.0)
    }

    pub fn steps(&self, timeline: f64) -> u32 {
        // The nudge keeps 0.15 / 0.05, which is 2.999… in binary, on step 3.
        ((self.seconds(timeline) / self.step_seconds + 1e-9) as u32).min(Self::NEVER - 1)
    }

    /// When the last texel turns to lava.
    pub fn end_seconds(&self) -> f64 {
        self.floor_left.last().map_or(0.0, |&(step, _)| f64::from(step) * self.step_seconds)
    }

    /// The share of the first floor that still stands after `steps`.
    pub fn floor_share(&self, steps: u32) -> f64 {
        let passed = self.floor_left.partition_point(|&(step, _)| step <= steps);
        match (self.floor_left.first(), self.floor_left[..passed].last()) {
            (Some(&(_, first)), Some(&(_, now))) if first > 0 => f64::from(now) / f64::from(first),
            _ => 0.0,
        }
    }
}

impl Stored for Melt {
    fn measure(&self, footprint: &mut Footprint) {
        footprint.add(&self.start);
        footprint.add(&self.arrival);
        footprint.add(&self.floor_left);
    }
}
