//! Grows a tree's geometry: tapering tubes sunk into their parents, and sprigs of leaves on the twigs.

use std::f32::consts::TAU;

use glam::{Vec2, Vec3};
use kiln_graph::value::Mesh;
use kiln_graph::value::mesh::{Attribute, Domain, Faces, SpineSample, names};
use libm::sincosf;

use super::rig::Limb;
use crate::random::Random;

/// Successive branches turn by this about their parent, so that none stands above another.
const GOLDEN_ANGLE: f32 = 2.399_963;

pub struct Habit {
    pub height: f32,
    pub levels: usize,
    pub limbs: usize,
    /// In radians.
    pub spread: f32,
    pub droop: f32,
    pub leaves: usize,
    pub leaf_size: f32,
}

struct Grower<'a> {
    habit: &'a Habit,
    random: Random,
    positions: Vec<Vec3>,
    normals: Vec<Vec3>,
    uvs: Vec<Vec2>,
    quads: Vec<[u32; 4]>,
    materials: Vec<u32>,
}

fn sides(level: usize) -> usize {
    [12, 7, 5].get(level).copied().unwrap_or(3)
}

fn rings(level: usize) -> usize {
    [18, 10, 5].get(level).copied().unwrap_or(3)
}

impl Habit {
    fn children(&self, level: usize) -> usize {
        match level {
            _ if level + 1 >= self.levels => 0,
            0 => self.limbs,
            _ => (self.limbs * 6 / (5 + 5 * level)).clamp(2, 8),
        }
    }

    /// An upper bound.
    pub fn triangles(&self) -> f64 {
        let of_branch = |level: usize| 2.0 * (sides(level) * rings(level) + self.leaves) as f64;
        (0..self.levels).rev().fold(0.0, |beyond, level| of_branch(level) + self.children(level) as f64 * beyond)
    }

    /// Material 0 is bark, and 1 leaves.
    pub fn grow(&self, random: Random) -> Mesh {
        let (positions, normals, uvs, quads, materials) = Default::default();
        let mut grower = Grower { habit: self, random, positions, normals, uvs, quads, materials };
        grower.branch(0, Vec3::ZERO, Vec3::Y, self.height, 0.036 * self.height);
        let mut mesh = Mesh::new(grower.positions, Faces::uniform(4, grower.quads.into_flattened()));
        mesh.set(names::NORMAL, Attribute::floats(Domain::Point, grower.normals));
        mesh.set(names::uv(0), Attribute::floats(Domain::Point, grower.uvs));
        mesh.set(names::MATERIAL, Attribute::ids(Domain::Face, grower.materials));
        mesh
    }
}

/// The direction at `angle` from `axis`, turned `around` it.
fn tilted(axis: Vec3, angle: f32, around: f32) -> Vec3 {
    let ((sin, cos), (y, x), (across, further)) = (sincosf(angle), sincosf(around), axis.any_orthonormal_pair());
    axis * cos + (across * x + further * y) * sin
}

impl Grower<'_> {
    fn branch(&mut self, level: usize, base: Vec3, mut heading: Vec3, length: f32, radius: f32) {
        let (habit, rings) = (self.habit, rings(level));
        let (mut at, mut wander, mut spine) = (base, Vec3::ZERO, Vec::new());
        for u in (0..=rings).map(|ring| ring as f32 / rings as f32) {
            let flare = if level == 0 { 1.0 + 0.5 * (1.0 - 8.0 * u).max(0.0).powi(2) } else { 1.0 };
            spine.push(SpineSample { at, radius: radius * flare * (1.0 - 0.88 * u), u });
            at += heading * length / rings as f32;
            wander = 0.5 * wander + self.random.in_cube() * if level == 0 { 1.3 } else { 1.5 };
            let lift = if level == 0 { 2.5 } else { 0.9 - 3.0 * habit.droop * (0.4 + u) };
            heading = (heading + (wander + Vec3::Y * lift) / rings as f32).normalize();
        }
        let limb = Limb { spine, ..Limb::default() };
        self.tube(&limb, sides(level), length);

        let (children, mut around) = (habit.children(level), self.random.between(0.0, TAU));
        for child in 0..children {
            let share = (child as f32 + self.random.between(0.1, 0.9)) / children as f32;
            let u = if level == 0 { 0.27 + 0.6 * share } else { 0.25 + 0.62 * share };
            around += GOLDEN_ANGLE + self.random.between(-0.4, 0.4);
            let heading = tilted(limb.heading(u - 0.05, u + 0.05), habit.spread * (1.2 - 0.5 * share), around);
            // Long low limbs and short high ones make a round crown.
            let reach = if level == 0 { 0.6 - 0.33 * share * share } else { 0.56 - 0.2 * share }
                * self.random.between(0.85, 1.15);
            let joint = limb.sample_at(u);
            let radius = joint.radius * self.random.between(0.52, 0.64);
            self.branch(level + 1, joint.at, heading, length * reach, radius);
        }
        let leaves = if children == 0 { habit.leaves } else { habit.leaves.min(2) };
        for leaf in (0..leaves).filter(|_| habit.levels > 1) {
            let u = 1.0 - leaf as f32 / leaves as f32 * if children == 0 { 0.75 } else { 0.15 };
            around += GOLDEN_ANGLE;
            self.sprig(
                limb.sample_at(u).at,
                tilted(limb.heading(u - 0.2, u), if leaf == 0 { 0.1 } else { 0.95 }, around),
            );
        }
    }

    fn tube(&mut self, limb: &Limb, sides: usize, length: f32) {
        let mut across = limb.heading(0.0, 0.01).any_orthonormal_vector();
        for (ring, sample) in limb.spine.iter().enumerate() {
            let along = limb.heading(sample.u - 0.01, sample.u + 0.01);
            across = across.reject_from_normalized(along).normalize();
            for side in 0..=sides {
                let (sin, cos) = sincosf(TAU * (side % sides) as f32 / sides as f32);
                let outward = across * cos + along.cross(across) * sin;
                let (here, below) =
                    (self.positions.len() as u32, (self.positions.len() as u32).wrapping_sub(sides as u32 + 1));
                self.point(
                    sample.at + outward * sample.radius,
                    outward,
                    Vec2::new(side as f32 / sides as f32, -sample.u * length / (5.0 * limb.spine[0].radius)),
                );
                if ring > 0 && side > 0 {
                    self.quad([below - 1, below, here, here - 1], 0);
                }
            }
        }
    }

    fn sprig(&mut self, stem: Vec3, heading: Vec3) {
        let size = 0.08 * self.habit.height * self.habit.leaf_size * self.random.between(0.8, 1.2);
        let outward = (stem - Vec3::Y * 0.55 * self.habit.height).normalize_or(Vec3::Y);
        let heading = (heading + 0.4 * outward - Vec3::Y * (0.2 + 0.4 * self.habit.droop)).normalize_or(Vec3::X);
        // Leaves face up and out, toward the light.
        let facing = (outward + Vec3::Y + 0.7 * self.random.in_cube())
            .reject_from_normalized(heading)
            .normalize_or(heading.any_orthonormal_vector());
        let (first, right) = (self.positions.len() as u32, heading.cross(facing));
        for uv in [(0.0, 1.0), (1.0, 1.0), (1.0, 0.0), (0.0, 0.0)].map(Vec2::from) {
            self.point(
                stem + (right * (uv.x - 0.5) + heading * (1.0 - uv.y)) * size,
                (facing + 0.8 * outward).normalize(),
                uv,
            );
        }
        self.quad([first, first + 1, first + 2, first + 3], 1);
    }

    fn point(&mut self, at: Vec3, normal: Vec3, uv: Vec2) {
        self.positions.push(at);
        self.normals.push(normal);
        self.uvs.push(uv);
    }

    fn quad(&mut self, points: [u32; 4], material: u32) {
        self.quads.push(points);
        self.materials.push(material);
    }
}
