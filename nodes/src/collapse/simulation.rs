//! Runs a collapse from its first event until all lies still.

use std::collections::{BTreeMap, BTreeSet};

use crate::collapse::effect::{CollapseEffect, Impact};
use glam::Vec3;
use kiln_graph::Result;
use kiln_graph::eval::Progress;

use super::breaking::{Blow, broken};
use super::events::{Burst, Events, Moment};
use super::freezing::{CROWD, Freezing};
use super::impacts::Impacts;
use super::recording::Recording;
use super::scene::{EARTH, RATE, Scene};
use super::settling::Settling;
use super::world::{Placing, Velocity, World};
use crate::geometry::boxes::around;
use crate::random::Random;

const FRAME_SECONDS: f32 = 1.0 / RATE as f32;
/// In a step, the fastest part should move no more than this share of the usual size.
const STRIDE: f32 = 0.3;
const SAG: f32 = 15.0;
const MAX_STEPS: f32 = 8.0;
/// The least share of the speed of a drop by the usual size that counts as an impact.
const GENTLEST: f32 = 0.2;
/// What breaks does not stop: its chunks keep this share of the motion that the blow would have taken.
const CARRIED: f32 = 0.75;
/// The share of that speed with which chunks fly apart.
const SCATTER: f32 = 0.12;
/// A smaller clump is too light to crush anything.
const MIN_CRUSHING: usize = 16;
/// The share of the speed of a drop by the usual size with which a crushed part leaves.
const SQUEEZED: f32 = 0.5;
/// How long it goes on after the time for settling, for as long as a part is on its way down.
const MAX_OVERTIME_FRAMES: usize = 300 * RATE as usize;

pub struct Outcome {
    pub effect: CollapseEffect,
    /// How many parts were still on their way when it had to stop.
    pub unsettled: usize,
}

struct Simulation<'a> {
    scene: &'a Scene<'a>,
    world: World<'a>,
    unit: f32,
    /// The speed of a drop by `unit`.
    pace: f32,
    /// The speed of the longest drop, with some to spare.
    drop_speed: f32,
    /// Nothing can be faster but by the solver's error.
    top_speed: f32,
    random: Random,
    impacts: Impacts,
    settling: Settling,
    freezing: Freezing,
    /// In the last frame.
    steps: f32,
}

/// `moving` are the parts that fall in `events`, of which there must be one.
pub fn simulate(scene: &Scene, events: &Events, moving: &[u32], progress: &Progress) -> Result<Outcome> {
    let mut simulation = Simulation::new(scene, moving, progress)?;
    let mut recording = Recording::new(scene);
    let mut unsettled = 0;
    let mut moments = events.0.iter().peekable();
    let last_frame = events.0.keys().last().map_or(0, |frame| frame + scene.settling_frames);
    while let Some((&start, moment)) = moments.next() {
        simulation.apply(moment);
        let settled = start + scene.settling_frames;
        // With no gravity, nothing would ever land.
        let limit = settled + if scene.gravity > 0.0 { MAX_OVERTIME_FRAMES } else { 0 };
        let end = moments.peek().map_or(limit, |(next, _)| limit.min(**next));
        let mut calm_frames = 0;
        for frame in start..end {
            simulation.freezing.update(&mut simulation.world, &simulation.settling);
            let awake = simulation.world.awake();
            // Only a step wakes the rubble that lay on what has gone.
            if awake.is_empty() && frame > start {
                break;
            }
            let under_way = simulation.settling.parts_under_way(&simulation.world);
            calm_frames = if under_way == 0 { calm_frames + 1 } else { 0 };
            let is_over = calm_frames > simulation.settling.patience() || !recording.has_room_for(moving.len());
            if frame >= settled && is_over {
                unsettled = unsettled.max(under_way);
                break;
            }
            simulation.cap_speeds(&awake);
            let lateness = (frame - start) as f32 / scene.settling_frames as f32;
            simulation.settling.brake(&mut simulation.world, &awake, lateness);
            simulation.run_frame(frame, &awake, || progress.advance(frame.min(last_frame), last_frame))?;
            for clump in simulation.world.awake() {
                let placing = simulation.world.placing(clump);
                for &part in &simulation.world.clumps[clump].parts {
                    recording.add(part, frame + 1, &placing)?;
                }
            }
            if frame + 1 == limit {
                unsettled = unsettled.max(simulation.settling.parts_under_way(&simulation.world));
            }
        }
    }
    Ok(Outcome { effect: recording.finish(scene, simulation.impacts.listed()), unsettled })
}

impl<'a> Simulation<'a> {
    fn new(scene: &'a Scene<'a>, moving: &[u32], progress: &Progress) -> Result<Self> {
        let unit = scene.usual_size(moving);
        let [min, max] = around(moving.iter().map(|&part| scene.pieces[part as usize].centre));
        let drop_speed = 1.3 * (2.0 * scene.gravity.max(EARTH) * (max.y - scene.ground + unit)).sqrt();
        let pace = (2.0 * EARTH * unit).sqrt();
        Ok(Self {
            scene,
            world: World::new(scene, moving, unit, progress)?,
            unit,
            pace,
            drop_speed,
            top_speed: drop_speed,
            random: Random::new(scene.seed),
            impacts: Impacts::new((1.5 * unit).max((max - min).max_element().min(20.0 * unit) / 5.0)),
            settling: Settling::new(scene.gravity, unit),
            freezing: Freezing::new(unit, pace),
            steps: 1.0,
        })
    }

    fn apply(&mut self, moment: &Moment) {
        self.take_out(&moment.destroyed);
        self.world.remove(&moment.falling);
        for island in self.scene.islands(&moment.falling) {
            let [min, max] = around(island.iter().map(|&part| self.scene.pieces[part as usize].centre));
            let half = (max - min) / 2.0;
            let clump = self.world.add_clump(island, Placing::default());
            // A long wall tips over more readily than it swings.
            let about_axes = (Vec3::splat(half.length_squared()) - half * half).max(Vec3::ZERO).sqrt();
            let arms = about_axes.max(Vec3::splat(self.world.clumps[clump].radius.min(3.0 * self.unit)));
            let spin = self.random.in_cube() * Vec3::new(1.0, 0.3, 1.0) * self.scene.tumble * self.pace;
            self.world.set_velocity(clump, Vec3::ZERO, spin / arms, true);
        }
        for burst in &moment.bursts {
            self.throw(burst);
        }
    }

    /// A clump that loses these parts may come apart where they were.
    fn take_out(&mut self, parts: &[u32]) {
        let mut clumps = BTreeMap::new();
        for clump in parts.iter().filter_map(|&part| self.world.clump_of(part)) {
            clumps.insert(clump, self.world.velocity(clump));
        }
        self.world.remove(parts);
        for (clump, velocity) in clumps {
            let islands = self.scene.islands(&self.world.clumps[clump].parts);
            self.split(clump, islands, &velocity, 0.0);
        }
    }

    fn throw(&mut self, burst: &Burst) {
        let mut thrown = Vec::new();
        for (part, piece) in (0..).zip(&self.scene.pieces) {
            let Some(clump) = self.world.clump_of(part) else { continue };
            let placing = self.world.placing(clump);
            let middle = placing.of(piece.centre);
            if burst.reaches(part, middle) {
                thrown.push((part, placing, middle, self.world.velocity(clump).at(middle)));
            }
        }
        self.take_out(&Vec::from_iter(thrown.iter().map(|(part, ..)| *part)));
        let radius = burst.radius.max(self.unit / 2.0);
        let full_speed = burst.strength * (2.0 * EARTH * radius).sqrt();
        self.top_speed = self.top_speed.max(self.drop_speed + full_speed.abs());
        for &(part, placing, middle, before) in &thrown {
            // Else a stone would stay wedged in its arch.
            self.world.let_through(part, self.scene.structure.neighbours(part));
            let clump = self.world.add_clump(vec![part], placing);
            let speed = full_speed * (1.0 - 0.6 * (middle.distance(burst.point) / radius).min(1.0));
            let way = (middle - burst.point).normalize_or_zero() + 0.3 * Vec3::Y + 0.3 * self.random.in_cube();
            let spin = self.random.in_cube() * 0.4 * speed / self.world.clumps[clump].radius.max(self.unit / 4.0);
            self.world.set_velocity(clump, before + way.normalize_or_zero() * speed, spin, true);
        }
        if let Some(&(part, ..)) = thrown.first() {
            let mass: f32 = thrown.iter().map(|(part, ..)| self.scene.pieces[*part as usize].mass).sum();
            let speed = full_speed.abs();
            self.impacts.add(Impact::new(burst.time, burst.point, part, speed, mass * speed * speed / 2.0));
        }
    }

    /// Makes a clump of each piece, moving as `velocity` has it there. The largest keeps the body and its contacts.
    fn split(&mut self, clump: usize, mut pieces: Vec<Vec<u32>>, velocity: &Velocity, scatter: f32) {
        let Some(largest) = (0..pieces.len()).max_by_key(|&piece| pieces[piece].len()) else { return };
        pieces.swap_remove(largest);
        let placing = self.world.placing(clump);
        self.world.remove(&pieces.concat());
        self.world.set_velocity(clump, velocity.at(self.world.velocity(clump).centre), velocity.angular, true);
        for piece in pieces {
            let chunk = self.world.add_clump(piece, placing);
            self.world.clumps[chunk].has_broken_off = true;
            let linear = velocity.at(self.world.velocity(chunk).centre) + self.random.in_cube() * scatter;
            let angular = velocity.angular
                + self.random.in_cube() * scatter / self.world.clumps[chunk].radius.max(self.unit / 4.0);
            self.world.set_velocity(chunk, linear, angular, true);
        }
    }

    fn cap_speeds(&mut self, awake: &[usize]) {
        for &clump in awake {
            let velocity = self.world.velocity(clump);
            let radius = self.world.clumps[clump].radius;
            if velocity.speed(radius) > self.top_speed {
                let angular = velocity.angular.clamp_length_max(self.top_speed / radius);
                self.world.set_velocity(clump, velocity.linear.clamp_length_max(self.top_speed), angular, false);
            }
        }
    }

    fn speed(&self, clump: usize) -> f32 {
        self.world.velocity(clump).linear.length()
    }

    fn run_frame(&mut self, frame: usize, awake: &[usize], check: impl Fn() -> Result<()>) -> Result<()> {
        let fastest = awake.iter().map(|&clump| self.speed(clump)).fold(0.0, f32::max);
        // What lies on the ground sinks in by what it falls in a step, which shows on small parts.
        let stride = fastest * FRAME_SECONDS + SAG * self.scene.gravity * FRAME_SECONDS * FRAME_SECONDS;
        // A tall heap that goes back to one step sags, and trembles for seconds.
        let fewest = if self.world.clumps.len() >= CROWD { self.steps.min(2.0) } else { 1.0 };
        let steps = (stride / (STRIDE * self.unit)).ceil().clamp(fewest, MAX_STEPS);
        self.steps = steps;
        let mut struck = BTreeSet::new();
        for step in 1..=steps as usize {
            check()?;
            let awake = self.world.awake();
            let mut before = vec![Velocity::default(); self.world.clumps.len()];
            for &clump in &awake {
                before[clump] = self.world.velocity(clump);
            }
            self.world.step(FRAME_SECONDS / steps);
            let time = (frame as f64 + step as f64 / f64::from(steps)) / RATE;
            for (clump, blows) in self.blows(&awake, &before, time, FRAME_SECONDS / steps) {
                struck.insert(clump);
                self.strike(clump, blows, &before[clump]);
            }
        }
        for clump in self.world.awake().into_iter().filter(|clump| !struck.contains(clump)) {
            self.crush(clump, FRAME_SECONDS / steps);
        }
        self.world.forget_overlaps();
        Ok(())
    }

    /// The blows of the last step on each clump. Only a clump whose motion has changed can have dealt one.
    fn blows(&mut self, awake: &[usize], before: &[Velocity], time: f64, seconds: f32) -> BTreeMap<usize, Vec<Blow>> {
        let mut blows: BTreeMap<usize, Vec<Blow>> = BTreeMap::new();
        let gentlest = GENTLEST * self.pace;
        for &clump in awake {
            let (old, new) = (before[clump], self.world.velocity(clump));
            let change = new.linear - old.linear;
            let push = change.length().min((change + Vec3::Y * self.scene.gravity * seconds).length());
            if push + new.angular.distance(old.angular) * self.world.clumps[clump].radius < gentlest / 4.0 {
                continue;
            }
            for touch in self.world.touches(clump) {
                let other = touch.other.and_then(|part| Some((part, self.world.clump_of(part)?)));
                let own_speed = old.at(touch.point).dot(touch.normal);
                let other_speed = other.map_or(0.0, |(_, other)| -before[other].at(touch.point).dot(touch.normal));
                let speed = own_speed + other_speed;
                // The faster of the two tells of the blow for both.
                if speed < gentlest || own_speed < other_speed {
                    continue;
                }
                let energy = touch.impulse * speed / 2.0;
                self.impacts.add(Impact::new(time, touch.point, touch.part, speed, energy));
                for (part, clump) in [(touch.part, clump)].into_iter().chain(other) {
                    if self.world.clumps[clump].parts.len() > 1 {
                        blows.entry(clump).or_default().push(Blow { part, speed, energy });
                    }
                }
            }
        }
        blows
    }

    /// A clump that leans on few of its parts crushes them, and so keels over or sinks.
    fn crush(&mut self, clump: usize, seconds: f32) {
        if self.world.clumps[clump].parts.len() < MIN_CRUSHING {
            return;
        }
        let mut loads: BTreeMap<u32, f32> = BTreeMap::new();
        for touch in self.world.touches(clump) {
            *loads.entry(touch.part).or_default() += touch.impulse / seconds;
        }
        let is_crushed = |&(&part, &load): &(&u32, &f32)| {
            load > self.scene.pieces[part as usize].bearable_load(self.world.usual_mass)
        };
        let crushed = Vec::from_iter(loads.iter().filter(is_crushed).map(|(&part, _)| part));
        if crushed.is_empty() {
            return;
        }
        let placing = self.world.placing(clump);
        let velocity = self.world.velocity(clump);
        self.take_out(&crushed);
        for part in crushed {
            let loose = self.world.add_clump(vec![part], placing);
            let middle = self.world.velocity(loose).centre;
            let outward = (middle - velocity.centre).with_y(0.0).normalize_or_zero() + 0.5 * self.random.in_cube();
            let spin = self.random.in_cube() * SQUEEZED * self.pace / self.unit;
            self.world.set_velocity(loose, velocity.at(middle) + outward * SQUEEZED * self.pace, spin, true);
        }
    }

    fn strike(&mut self, clump: usize, mut blows: Vec<Blow>, before: &Velocity) {
        let Some(pieces) = broken(self.scene, &self.world.clumps[clump], &mut blows, &mut self.random) else {
            return;
        };
        let after = self.world.velocity(clump);
        let lost = before.at(after.centre) - after.linear;
        let carried = Velocity {
            centre: after.centre,
            linear: after.linear + CARRIED * lost,
            angular: after.angular.lerp(before.angular, CARRIED),
        };
        self.split(clump, pieces, &carried, SCATTER * lost.length());
    }
}
