//! Finds where each shell that is not a branch hangs, or that it is clutter.
//!
//! A leaf's stem is the place on it that lies nearest to an axis. In a crown, its blade cuts through other twigs'
//! bark, so surfaces decide only for a leaf that has no place inside any.

use glam::Vec3;
use kiln_graph::value::Mesh;

use super::axes::Axes;
use super::shells::{Shell, ShellKind};
use crate::geometry::boxes::around;
use crate::geometry::bvh::{Bvh, Contact};
use crate::geometry::hierarchy::BranchPoint;
use crate::geometry::rebuild::sides;
use crate::tree::rig::Limb;

/// Up to this many of a shell's points are tried as its stem.
const MAX_PROBES: usize = 24;
/// A stem within this share of a twig's radius of its axis was put there on purpose.
const ON_AXIS: f32 = 0.25;
/// The ground may be uneven by this share of a plant's height.
const GROUND: f32 = 0.02;

pub struct Hanger<'a> {
    /// The mesh's triangles that are bark, in the order of the surface's.
    bark: Vec<u32>,
    surface: Bvh,
    axes: Axes,
    limbs: &'a [Limb],
    branch_points: &'a [BranchPoint],
    trunks: Vec<usize>,
    /// For each limb, its trunk.
    trunk_of: Vec<usize>,
    /// For each trunk, how high its plant reaches.
    top_of: Vec<f32>,
}

/// Where a shell is held.
#[derive(Clone, Copy)]
struct Hold {
    limb: usize,
    u: f32,
    stem: Vec3,
    /// From the stem to the bark.
    gap: f32,
    is_on_axis: bool,
}

impl<'a> Hanger<'a> {
    /// `branch_points` has one for each corner of the mesh.
    pub fn new(mesh: &Mesh, bark: Vec<u32>, limbs: &'a [Limb], branch_points: &'a [BranchPoint]) -> Self {
        let all: &[[u32; 3]] = mesh.faces.corners.as_chunks().0;
        let surface = Bvh::new(&mesh.positions, &Vec::from_iter(bark.iter().map(|&triangle| all[triangle as usize])));
        let mut trunk_of = Vec::<usize>::new();
        let mut top_of = vec![f32::NEG_INFINITY; limbs.len()];
        for (index, limb) in limbs.iter().enumerate() {
            let trunk = limb.parent.map_or(index, |parent| trunk_of[parent]);
            trunk_of.push(trunk);
            top_of[trunk] = limb.spine.iter().map(|sample| sample.at.y).fold(top_of[trunk], f32::max);
        }
        let trunks = (0..limbs.len()).filter(|&limb| limbs[limb].parent.is_none()).collect();
        let axes = Axes::new(limbs.iter().map(|limb| &limb.spine[..]).enumerate());
        Self { bark, surface, axes, limbs, branch_points, trunks, trunk_of, top_of }
    }

    /// The branch point of all the points of shells that hang as one, and their stem.
    pub fn hang(&self, shells: &[&Shell]) -> (BranchPoint, Vec3) {
        let is_leaf = shells[0].kind == ShellKind::Foliage;
        let probes = Vec::from_iter(shells.iter().flat_map(|shell| probes(shell)));
        let inside = if is_leaf { self.nearest_axis(&probes, shells[0].span) } else { None };
        let Some(hold) = inside.or_else(|| self.nearest_surface(&probes)) else {
            return (BranchPoint::default(), Vec3::ZERO);
        };
        let [min, max] = around(shells.iter().flat_map(|shell| shell.bounds));
        if self.is_clutter(hold, [min, max], shells[0]) {
            let away = |trunk: &usize| self.limbs[*trunk].spine[0].at.distance(min.midpoint(max));
            let trunk = self.trunks.iter().copied().min_by(|a, b| away(a).total_cmp(&away(b))).unwrap_or(0);
            return (BranchPoint { limb: trunk as u32, u: 0.0, leaf: None }, hold.stem);
        }
        (BranchPoint { limb: hold.limb as u32, u: hold.u, leaf: is_leaf.then_some(0.0) }, hold.stem)
    }

    /// Of the probes that are inside the bark, the one nearest to an axis.
    fn nearest_axis(&self, probes: &[Vec3], span: f32) -> Option<Hold> {
        // A twig's tip has no thickness to be inside.
        let slack = 0.005 * span;
        let mut best: Option<(f32, Hold)> = None;
        for &stem in probes {
            self.axes.near(stem, slack, |limb, sample| {
                let distance = sample.at.distance(stem);
                let radii = distance / (sample.radius + slack);
                if best.is_none_or(|(least, _)| radii < least) {
                    best = Some((radii, Hold { limb, u: sample.u, stem, gap: 0.0, is_on_axis: radii < ON_AXIS }));
                }
            });
        }
        best.map(|(_, hold)| hold)
    }

    fn nearest_surface(&self, probes: &[Vec3]) -> Option<Hold> {
        let mut best: Option<(Contact, Vec3)> = None;
        for &probe in probes {
            let reach = best.map_or(f32::INFINITY, |(contact, _)| contact.distance);
            if let Some(contact) = self.surface.nearest(probe, reach, |_| true) {
                best = Some((contact, probe));
            }
        }
        let (contact, stem) = best?;
        let corners = &self.branch_points[3 * self.bark[contact.triangle] as usize..][..3];
        let u = Vec3::new(corners[0].u, corners[1].u, corners[2].u).dot(contact.weights);
        Some(Hold { limb: corners[0].limb as usize, u, stem, gap: contact.distance, is_on_axis: false })
    }

    /// What is far from the plant, or lies or stands on the ground with no twig to hold it.
    fn is_clutter(&self, hold: Hold, [min, max]: [Vec3; 2], shell: &Shell) -> bool {
        let trunk = self.trunk_of[hold.limb];
        let ground = self.limbs[trunk].spine[0].at.y;
        let height = self.top_of[trunk] - ground;
        let size = min.distance(max);
        if hold.gap > 0.3 * height + size {
            return true;
        }
        let [bottom, top, stem] = [min, max, hold.stem].map(|at| (at.y - ground) / height);
        let is_grounded = bottom < GROUND;
        let is_low = top < 0.08 || is_grounded && top < 0.6;
        let is_on_limb = hold.limb != trunk;
        if !is_low || is_on_limb && hold.gap < 0.3 * size && size < 0.3 * height {
            return false;
        }
        // A leaf may droop to the ground from its stem, but grass has its foot there, and fallen leaves lie flat.
        let is_held = hold.is_on_axis && (is_on_limb || stem > GROUND);
        let touches_limb = is_on_limb && stem > GROUND && hold.gap < 0.02 * size;
        let is_beside_bark = !is_grounded && hold.gap < size;
        let floats = shell.is_like_crown && bottom > 0.25 * GROUND && top > 2.0 * GROUND;
        !(shell.kind == ShellKind::Foliage && (is_held || touches_limb || is_beside_bark || floats))
    }
}

/// The places that may be a shell's stem: its points, its far ends, and on a card the middles of its edges.
fn probes(shell: &Shell) -> Vec<Vec3> {
    let step = shell.points.len().div_ceil(MAX_PROBES);
    let mut probes = Vec::from_iter(shell.points.iter().step_by(step).copied());
    if step > 1 {
        probes.extend(shell.far_ends);
    }
    let middle = |[a, b]: [u32; 2]| shell.points[a as usize].midpoint(shell.points[b as usize]);
    if let Some(rim) = shell.borders.first().filter(|rim| rim.points.len() <= 2 * MAX_PROBES) {
        probes.extend(rim.points.as_chunks().0.iter().copied().map(middle));
    } else if shell.triangles.len() <= MAX_PROBES {
        probes.extend(shell.triangles.iter().flat_map(|triangle| sides(triangle)).map(middle));
    }
    // A twig may run through the middle of a card.
    if shell.normal.is_some() {
        probes.push(shell.middle());
    }
    probes
}
