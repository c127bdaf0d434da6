//! Freezes rubble that lies still, and thaws it before anything can disturb it. `rapier` lets only a whole heap sleep,
//! so one brick that slides would keep thousands in the solver.

use super::scene::RATE;
use super::settling::Settling;
use super::world::{Placing, Touch, World};

/// Freezing begins once this many clumps lie still but do not sleep. The solver takes little time over fewer.
pub const CROWD: usize = 256;
/// A clump lies still for as long as it stays within this share of the usual size. A contact with a frozen clump is
/// stiffer, so what lies on that rises by a hundredth or two, which must not thaw it again.
const STILL: f32 = 0.05;
/// The least upward share of a contact's normal with which one clump bears another.
const BEARING: f32 = 0.1;
/// A clump of this many times the usual mass may tip what bears it from far below. Following each brick's load would
/// keep most of a wall thawed.
const HEAVY: f32 = 3.0;
/// The frames from one review to the next.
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
    /// Where loads have shifted since the last review: heavy clumps that have moved, and any that was disturbed.
    shifted: Vec<usize>,
    has_begun: bool,
}

impl Freezing {
    pub fn new(unit: f32, pace: f32) -> Self {
        Self { unit, pace, frame: 0, watches: Vec::new(), shifted: Vec::new(), has_begun: false }
    }

    /// Before a frame.
    pub fn update(&mut self, world: &mut World, settling: &Settling) {
        self.frame += 1;
        self.watches.resize(world.clumps.len(), Watch::default());
        let awake = world.awake();
        let mut stirred = self.restless(world, &awake, settling);
        let disturbed = world.take_disturbed();
        self.shifted.extend(stirred.iter().filter(|&&clump| world.mass(clump) > HEAVY * world.usual_mass));
        self.shifted.extend(&disturbed);
        stirred.extend(disturbed);
        stirred.retain(|&clump| self.stir(clump));

        if self.has_begun {
            self.thaw_around(world, stirred);
        }
        if self.frame.is_multiple_of(INTERVAL) {
            self.review(world, settling.patience() / 2);
            self.shifted.clear();
        }
    }

    /// Follows the loads through each heap. What bears a load that has shifted may tip, and so may all that lies on it.
    /// Those are thawed, and the rest is frozen once it has been calm for `wait` frames.
    fn review(&mut self, world: &mut World, wait: u32) {
        let awake = world.awake();
        self.has_begun |= awake.iter().filter(|&&clump| self.calm_frames(clump) > wait).count() >= CROWD;
        if !self.has_begun {
            return;
        }
        let mut unsteady = stacked_from(world, &self.shifted, Way::Down);
        for &clump in &unsteady {
            self.stir(clump);
        }
        unsteady.extend(awake.iter().filter(|&&clump| self.calm_frames(clump) <= wait));
        let mut stays_loose = vec![false; world.clumps.len()];
        for clump in stacked_from(world, &unsteady, Way::Up) {
            stays_loose[clump] = true;
            if world.is_frozen(clump) {
                world.thaw(clump);
                self.stir(clump);
            }
        }
        for clump in awake {
            if !stays_loose[clump] && !world.touches(clump).is_empty() {
                world.freeze(clump);
            }
        }
    }

    fn calm_frames(&self, clump: usize) -> u32 {
        self.frame - self.watches[clump].stirred_at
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
            waiting.extend(stacked(world, clump, Way::Up).filter(|&borne| world.is_frozen(borne) && self.stir(borne)));
        }
    }

    /// How far a clump may get in two frames, and past that as many parts as its momentum can shove.
    fn reach(&self, world: &World, clump: usize) -> f32 {
        let speed = world.velocity(clump).speed(world.clumps[clump].radius);
        let shoved = world.mass(clump) / world.usual_mass * speed / self.pace;
        2.0 * speed / RATE as f32 + self.unit * (0.5 + shoved)
    }
}

#[derive(Clone, Copy)]
enum Way {
    Up,
    Down,
}

/// The clumps that lie on one, or that it lies on.
fn stacked(world: &World, clump: usize, way: Way) -> impl Iterator<Item = usize> {
    let goes_that_way = move |touch: &Touch| match way {
        Way::Up => touch.normal.y > BEARING,
        Way::Down => touch.normal.y < -BEARING,
    };
    world.contacts(clump).filter(goes_that_way).filter_map(|touch| world.clump_of(touch.other?))
}

/// Each of `first` that is still there, and all that are stacked one way from those, however many are between.
fn stacked_from(world: &World, first: &[usize], way: Way) -> Vec<usize> {
    let mut is_found = vec![false; world.clumps.len()];
    let mut is_new = |clump: &usize| !std::mem::replace(&mut is_found[*clump], true);
    let mut found = Vec::from_iter(first.iter().copied().filter(|&clump| world.has_parts(clump)).filter(&mut is_new));
    let mut next = 0;
    while let Some(&clump) = found.get(next) {
        found.extend(stacked(world, clump, way).filter(&mut is_new));
        next += 1;
    }
    found
}
