//! Splits a surface into patches whose faces look much the same way, so that each can be projected onto a plane.
//!
//! Patches first grow one at a time, which settles how many there are. Then all grow again at once from their middles,
//! which smooths their borders.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};

use glam::Vec3;
use kiln_graph::Result;
use kiln_graph::eval::Progress;
use kiln_graph::value::mesh::Groups;
use rayon::prelude::*;

use super::surface::{NONE, Surface};

/// The cosine of how far a face may look away from a patch that grows alone.
const CONE: f32 = 0.55;
/// The same for any face of a patch. Its projection must not turn over.
const STEEPEST: f32 = 0.15;
/// The cosine of the sharpest edge inside a patch.
const CREASE: f32 = 0.55;
/// What a step costs on a face that looks just as its patch does. With more, borders are straighter and follow folds less.
const SLOWNESS: f32 = 0.1;
/// Normals are blurred this often, so that borders follow the shape and not its noise.
const BLURS: usize = 3;
const CHECK_EVERY: usize = 1 << 14;

/// The faces of each patch, in order. Faces with no area are in none.
pub fn grow(surface: &Surface, progress: &Progress) -> Result<Vec<Vec<u32>>> {
    let mut seeds = Vec::from_iter((0..surface.faces.len() as u32).filter(|&face| surface.areas[face as usize] > 0.0));
    seeds.par_sort_by(|&a, &b| surface.areas[b as usize].total_cmp(&surface.areas[a as usize]));
    let mut growth = Growth {
        surface,
        progress,
        blurred: blurred_normals(surface, progress)?,
        patch_of: vec![NONE; surface.faces.len()],
        axes: Vec::new(),
        front: BinaryHeap::new(),
        steps: 0,
    };
    growth.one_at_a_time(&seeds)?;
    growth.all_at_once()?;
    growth.one_at_a_time(&seeds)?;
    growth.pull_teeth()?;
    let count = growth.axes.len();
    let patches = Groups::new(count + 1, growth.patch_of.iter().map(|&patch| patch.min(count as u32)));
    Ok(patches.iter().take(count).filter(|faces| !faces.is_empty()).map(<[u32]>::to_vec).collect())
}

/// The sides of a face that are no creases, each with the face beyond it.
fn smooth_sides(surface: &Surface, face: u32) -> impl Iterator<Item = (u32, u32)> {
    let normal = surface.normals[face as usize];
    let sides = surface.corners(face).filter_map(|side| Some((side, surface.face_beyond(side)?)));
    sides.filter(move |&(_, other)| surface.normals[other as usize].dot(normal) > CREASE)
}

fn blurred_normals(surface: &Surface, progress: &Progress) -> Result<Vec<Vec3>> {
    let mut normals = surface.normals.clone();
    for _ in 0..BLURS {
        progress.check()?;
        let weighted = |face: u32| normals[face as usize] * surface.areas[face as usize];
        let blur = |face: u32| {
            let around: Vec3 = smooth_sides(surface, face).map(|(_, other)| weighted(other)).sum();
            (2.0 * weighted(face) + around).normalize_or(Vec3::Y)
        };
        normals = (0..normals.len() as u32).into_par_iter().map(blur).collect();
    }
    Ok(normals)
}

/// A face that a patch could take next. The least comes first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Candidate {
    /// The bits of a float that is not negative, which sort as it does.
    cost: u32,
    face: u32,
    patch: u32,
}

struct Growth<'a> {
    surface: &'a Surface,
    progress: &'a Progress,
    blurred: Vec<Vec3>,
    patch_of: Vec<u32>,
    /// Each patch's mean normal.
    axes: Vec<Vec3>,
    front: BinaryHeap<Reverse<Candidate>>,
    steps: usize,
}

impl Growth<'_> {
    fn step(&mut self) -> Result<()> {
        self.steps += 1;
        if self.steps.is_multiple_of(CHECK_EVERY) { self.progress.check() } else { Ok(()) }
    }

    fn likeness(&self, face: u32, patch: u32) -> f32 {
        self.blurred[face as usize].dot(self.axes[patch as usize])
    }

    fn can_project(&self, face: u32, patch: u32) -> bool {
        self.surface.normals[face as usize].dot(self.axes[patch as usize]) > STEEPEST
    }

    fn take(&mut self, face: u32, patch: u32) {
        self.patch_of[face as usize] = patch;
        for (_, other) in smooth_sides(self.surface, face) {
            if self.patch_of[other as usize] == NONE {
                let cost = (1.0 - self.likeness(other, patch)).max(0.0).to_bits();
                self.front.push(Reverse(Candidate { cost, face: other, patch }));
            }
        }
    }

    /// Starts a patch at each of `seeds` that is still free.
    fn one_at_a_time(&mut self, seeds: &[u32]) -> Result<()> {
        let surface = self.surface;
        for &seed in seeds {
            self.step()?;
            if self.patch_of[seed as usize] != NONE {
                continue;
            }
            let patch = self.axes.len() as u32;
            let mut sum = surface.normals[seed as usize] * surface.areas[seed as usize];
            self.axes.push(surface.normals[seed as usize]);
            self.take(seed, patch);
            while let Some(Reverse(Candidate { face, .. })) = self.front.pop() {
                self.step()?;
                let is_free = self.patch_of[face as usize] == NONE;
                if is_free && self.likeness(face, patch) > CONE && self.can_project(face, patch) {
                    sum += surface.normals[face as usize] * surface.areas[face as usize];
                    self.axes[patch as usize] = sum.normalize_or(Vec3::Y);
                    self.take(face, patch);
                }
            }
        }
        Ok(())
    }

    /// Each patch spreads from its middle, more slowly over faces that look away from it.
    fn all_at_once(&mut self) -> Result<()> {
        let surface = self.surface;
        let middles = self.middles()?;
        self.patch_of.fill(NONE);
        let centre = |face: u32| {
            surface.corners(face).map(|corner| surface.position(corner)).sum::<Vec3>()
                / surface.corners(face).len() as f32
        };
        let centres: Vec<Vec3> = (0..surface.faces.len() as u32).into_par_iter().map(centre).collect();
        self.front.extend((0..).zip(middles).map(|(patch, face)| Reverse(Candidate { cost: 0, face, patch })));
        while let Some(Reverse(Candidate { cost, face, patch })) = self.front.pop() {
            self.step()?;
            if self.patch_of[face as usize] != NONE {
                continue;
            }
            self.patch_of[face as usize] = patch;
            for (_, other) in smooth_sides(surface, face) {
                if self.patch_of[other as usize] == NONE && self.can_project(other, patch) {
                    let slowness = SLOWNESS + (1.0 - self.likeness(other, patch)).max(0.0);
                    let cost =
                        f32::from_bits(cost) + slowness * centres[face as usize].distance(centres[other as usize]);
                    self.front.push(Reverse(Candidate { cost: cost.to_bits(), face: other, patch }));
                }
            }
        }
        Ok(())
    }

    /// For each patch, the face that lies the most steps from its border.
    fn middles(&mut self) -> Result<Vec<u32>> {
        let surface = self.surface;
        let mut middles = vec![NONE; self.axes.len()];
        let mut is_reached = vec![false; self.patch_of.len()];
        let mut waiting = VecDeque::new();
        for (face, &patch) in (0..).zip(&self.patch_of).filter(|&(_, &patch)| patch != NONE) {
            let is_inner = |side| surface.face_beyond(side).is_some_and(|other| self.patch_of[other as usize] == patch);
            middles[patch as usize] = face;
            if !surface.corners(face).all(is_inner) {
                is_reached[face as usize] = true;
                waiting.push_back(face);
            }
        }
        while let Some(face) = waiting.pop_front() {
            self.step()?;
            middles[self.patch_of[face as usize] as usize] = face;
            let beyond = surface.corners(face).filter_map(|side| surface.face_beyond(side));
            waiting.extend(beyond.filter(|&other| !std::mem::replace(&mut is_reached[other as usize], true)));
        }
        Ok(middles)
    }

    /// Hands a face that hangs on by one side to a patch that borders more of it, which shortens the seam.
    fn pull_teeth(&mut self) -> Result<()> {
        let surface = self.surface;
        for face in (0..surface.faces.len() as u32).filter(|&face| surface.corners(face).len() <= 4) {
            self.step()?;
            let own = self.patch_of[face as usize];
            let around = || smooth_sides(surface, face).map(|(side, other)| (side, self.patch_of[other as usize]));
            let sides_on = |patch: u32| around().filter(move |&(_, other)| other == patch);
            if sides_on(own).count() > 1 {
                continue;
            }
            let border = |patch: u32| sides_on(patch).map(|(side, _)| surface.length(side)).sum::<f32>();
            let mut others = around().map(|(_, patch)| patch);
            let is_better = |&patch: &u32| {
                sides_on(patch).count() > 1 && border(patch) > border(own) && self.can_project(face, patch)
            };
            let better = others.find(is_better);
            drop(others);
            self.patch_of[face as usize] = better.unwrap_or(own);
        }
        Ok(())
    }
}
