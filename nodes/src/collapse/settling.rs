//! Brings rubble that only creeps to rest, and tells it from what is still on its way down.

use glam::Vec3;

use super::scene::RATE;
use super::world::{Velocity, World};

/// These are shares of the speed of a drop by the usual size: the most that is braked, and the least that is seen to stop.
const CREEPING: f32 = 0.5;
const VISIBLE: f32 = 0.05;
/// The same, for the speed of a drift that is no tremble.
const DRIFTING: f32 = 0.1;
/// A clump that has gathered speed for this many frames may be toppling or sliding, however slowly, and is let be.
const HOPEFUL_FRAMES: u32 = 3;
/// No tremble keeps its direction for this many.
const CERTAIN_FRAMES: u32 = 12;
/// A frame without gain takes back only this many, since a toppling part stumbles as its contacts change.
const SETBACK: u32 = 4;
/// A clump that has fallen freely for this many frames is in the air. One that trembles may do so for fewer.
const AIRBORNE_FRAMES: u32 = 3;
/// After the time for settling, what slides or rolls on the level keeps this share of its speed in each frame.
const COASTING: f32 = 0.9;

#[derive(Clone, Copy, Default)]
struct Trend {
    /// As it entered the last frame.
    velocity: Velocity,
    /// Its middle's velocity, averaged over the last frames.
    drift: Vec3,
    frames: u32,
    /// How many of the last it has gathered speed in, less its setbacks.
    gathering_frames: u32,
    /// How many of the last it has fallen freely in.
    free_frames: u32,
}

impl Trend {
    fn is_airborne(&self) -> bool {
        self.free_frames >= self.frames.saturating_sub(1).clamp(1, AIRBORNE_FRAMES)
    }

    fn is_falling(&self, pace: f32) -> bool {
        // A clump that has only just been let go has had no time to show more.
        let enough = self.frames.saturating_sub(2).clamp(1, CERTAIN_FRAMES);
        self.gathering_frames >= enough || self.drift.length() > DRIFTING * pace
    }
}

pub struct Settling {
    /// The speed of a drop by the usual size, under the scene's gravity.
    pace: f32,
    /// The speed that a free fall gains in a frame.
    gain: f32,
    /// For each clump.
    trends: Vec<Trend>,
}

impl Settling {
    pub fn new(gravity: f32, usual_size: f32) -> Self {
        Self { pace: (2.0 * gravity * usual_size).sqrt(), gain: gravity / RATE as f32, trends: Vec::new() }
    }

    /// Before a frame. It brakes harder as `lateness` goes to 1.
    pub fn brake(&mut self, world: &mut World, awake: &[usize], lateness: f32) {
        self.trends.resize(world.clumps.len(), Trend::default());
        let kept = 1.0 - 0.5 * ((lateness - 0.4) / 0.4).clamp(0.0, 1.0);
        for &clump in awake {
            let velocity = world.velocity(clump);
            let trend = &mut self.trends[clump];
            let gathers = velocity.linear.y < 0.0 && velocity.outruns(&trend.velocity, world.clumps[clump].radius);
            trend.gathering_frames = if gathers {
                (trend.gathering_frames + 1).min(CERTAIN_FRAMES + SETBACK)
            } else {
                trend.gathering_frames.saturating_sub(SETBACK)
            };
            let is_free = trend.velocity.linear.y - velocity.linear.y > 0.9 * self.gain && self.gain > 0.0;
            trend.free_frames = if is_free { trend.free_frames + 1 } else { 0 };
            trend.frames += 1;
            trend.drift = trend.drift.lerp(velocity.linear, 1.0 / CERTAIN_FRAMES as f32);
            let is_level = velocity.linear.y.abs() < VISIBLE * velocity.linear.length() && !is_free;
            let may_be_braked = trend.gathering_frames < HOPEFUL_FRAMES && !trend.is_airborne();
            let kept = match self.haste(world, clump) {
                ..CREEPING => kept,
                _ if lateness >= 1.0 && is_level => COASTING,
                _ => 1.0,
            };
            if kept < 1.0 && may_be_braked {
                // What starts to fall late must still fall.
                let linear = (velocity.linear * kept).with_y(velocity.linear.y);
                world.set_velocity(clump, linear, velocity.angular * kept, false);
            }
            self.trends[clump].velocity = world.velocity(clump);
        }
    }

    /// For how many frames nothing must have been under way. A part that rocks seems calm as it turns back.
    pub fn patience(&self) -> u32 {
        let frames_of_a_drop = self.pace / self.gain.max(1e-9);
        CERTAIN_FRAMES + HOPEFUL_FRAMES + frames_of_a_drop.min(1e4) as u32
    }

    /// Whether a clump has long gathered speed, however slow it still is.
    pub fn is_toppling(&self, clump: usize) -> bool {
        self.trends.get(clump).is_some_and(|trend| trend.gathering_frames >= CERTAIN_FRAMES)
    }

    /// A clump's speed, as a share of the pace.
    fn haste(&self, world: &World, clump: usize) -> f32 {
        world.velocity(clump).speed(world.clumps[clump].radius) / self.pace.max(1e-3)
    }

    /// How many parts would be seen to stop short, if the collapse ended now.
    pub fn parts_under_way(&self, world: &World) -> usize {
        let mut count = 0;
        for clump in world.awake() {
            let trend = self.trends.get(clump).copied().unwrap_or_default();
            let least = if trend.is_falling(self.pace) { VISIBLE } else { CREEPING };
            // A throw is slow at its peak, and a topple at its start. A clump that is new has yet to show what it does.
            let is_starting = trend.frames <= HOPEFUL_FRAMES || self.is_toppling(clump);
            if trend.is_airborne() || is_starting || self.haste(world, clump) > least {
                count += world.clumps[clump].parts.len();
            }
        }
        count
    }
}
