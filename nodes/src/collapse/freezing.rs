//! Freezes rubble that lies still, and thaws it before anything can disturb it. `rapier` lets only a whole heap sleep,
//! so one brick that slides would keep thousands in the solver.

use super::scene::RATE;
use super::settling::Settling;
use super::world::{Placing, World};

/// Fewer clumps than this are left to the solver, which takes little time over them.
pub const CROWD: usize = 256;
/// A clump lies still for as long as it stays within this share of the usual size. A contact with a frozen clump is
/// stiffer, so what lies on that rises by a hundredth or two, which must not thaw it again.
const STILL: f32 = 0.05;
/// The least upward share of a contact's normal with which one clump bears another.
const BEARING: f32 = 0.1;
/// The frames from one search for what can be frozen to the next.
const INTERVAL: u32 = 5;

#[derive(Clone, Copy, Default)]
struct Watch {
    /// Where it last moved to.
    anchor: Option<Placing>,
    /// The last frame in which it moved, or might have been made to.
    stirred_at: u32,
}

pub struct Freezing {
    unit: f32,
    /// The speed of a drop by `unit`.
    pace: f32,
    /// It counts only the frames that are simulated.
    frame: u32,
    /// For each clump.
    watches: Vec<Watch>,
    has_begun: bool,
}

impl Freezing {
    pub fn new(unit: f32, pace: f32) -> Self {
        Self { unit, pace, frame: 0, watches: Vec::new(), has_begun: false }
    }

    /// Before a frame.
    pub fn update(&mut self, world: &mut World, settling: &Settling) {
        self.frame += 1;
        self.watches.resize(world.clumps.len(), Watch::default());
        let awake = world.awake();
        let mut stirred = self.restless(world, &awake, settling);
        stirred.extend(world.take_disturbed());
        stirred.retain(|&clump| self.stir(clump));

        if self.has_begun {
            self.thaw_around(world, stirred);
        }
        if self.frame.is_multiple_of(INTERVAL) {
            let wait = settling.patience() / 2;
            let (calm, moving): (Vec<_>, Vec<_>) =
                world.awake().into_iter().partition(|&clump| self.frame - self.watches[clump].stirred_at > wait);
            self.has_begun |= calm.len() >= CROWD;
            if self.has_begun {
                freeze(world, &calm, moving);
            }
        }
    }

    /// Whether it is the first time in this frame.
    fn stir(&mut self, clump: usize) -> bool {
        std::mem::replace(&mut self.watches[clump].stirred_at, self.frame) != self.frame
    }

    /// Those of `awake` that have left their anchors, or are starting to fall.
    fn restless(&mut self, world: &World, awake: &[usize], settling: &Settling) -> Vec<usize> {
        let mut restless = Vec::new();
        for &clump in awake {
            let placing = world.placing(clump);
            let anchor = &mut self.watches[clump].anchor;
            let has_left = |anchor: Placing| placing.distance(&anchor, world.clumps[clump].radius) > STILL * self.unit;
            if anchor.is_none_or(has_left) || settling.is_toppling(clump) {
                *anchor = Some(placing);
                restless.push(clump);
            }
        }
        restless
    }

    /// Thaws these clumps, those within their reach, and all that lies on what is thawed.
    fn thaw_around(&mut self, world: &mut World, stirred: Vec<usize>) {
        let mut waiting = stirred.clone();
        for clump in stirred {
            let reach = self.reach(world, clump);
            waiting.extend(world.clumps_near(clump, reach).filter(|&near| self.stir(near)));
        }
        waiting.retain(|&clump| world.is_frozen(clump));
        while let Some(clump) = waiting.pop() {
            world.thaw(clump);
            waiting.extend(borne_by(world, clump).filter(|&borne| world.is_frozen(borne) && self.stir(borne)));
        }
    }

    /// How far a clump may get in two frames, and past that as many parts as its momentum can shove.
    fn reach(&self, world: &World, clump: usize) -> f32 {
        let speed = world.velocity(clump).speed(world.clumps[clump].radius);
        let shoved = world.mass(clump) / world.usual_mass * speed / self.pace;
        2.0 * speed / RATE as f32 + self.unit * (0.5 + shoved)
    }
}

fn borne_by(world: &World, clump: usize) -> impl Iterator<Item = usize> {
    let upward = world.touches(clump).into_iter().filter(|touch| touch.normal.y > BEARING);
    upward.filter_map(|touch| world.clump_of(touch.other?))
}

/// Freezes those of `calm` that lie on something, but not on any of `moving`, however many others are between.
fn freeze(world: &mut World, calm: &[usize], mut moving: Vec<usize>) {
    let mut is_ready = vec![false; world.clumps.len()];
    for &clump in calm {
        is_ready[clump] = true;
    }
    while let Some(clump) = moving.pop() {
        moving.extend(borne_by(world, clump).filter(|&borne| std::mem::take(&mut is_ready[borne])));
    }
    for &clump in calm {
        if is_ready[clump] && !world.touches(clump).is_empty() {
            world.freeze(clump);
        }
    }
}
