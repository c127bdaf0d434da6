//! Hits and wind on the CPU: the reference for `bend.wgsl`.

use glam::{Quat, Vec3, Vec4};
use kiln_graph::value::Mesh;
use kiln_graph::value::effect::Bend;
use kiln_graph::value::mesh::{Hierarchy, names};
use kiln_shaders::bend as shader;
pub use kiln_shaders::effects::bend::branch_table;
use libm::{atan2f, expf, sinf};
use rayon::prelude::*;

use super::hierarchy::branch_points_of;
use super::placing::map_attribute;

/// A swing that has died down to this share of its first peak is over.
const DIED_DOWN: f32 = 0.002;

/// The phase of a swing's first peak.
pub(crate) fn first_peak(damping: f32) -> f32 {
    atan2f(1.0, damping)
}

/// A damped spring, scaled so that its first peak is 1.
fn spring(phase: f32, damping: f32) -> f32 {
    let peak = first_peak(damping);
    expf(-damping * (phase - peak)) * sinf(phase) / sinf(peak)
}

/// A tree at one moment.
pub struct Pose<'a> {
    hierarchy: &'a Hierarchy,
    uniform: shader::Bend,
    /// For each branch, the axis times the angle by which its tip has turned.
    turns: Vec<Vec3>,
}

impl<'a> Pose<'a> {
    /// The shader's uniform at `time`. If more hits swing than it holds, the newest are kept.
    pub fn uniform(bend: &Bend, time: f64) -> shader::Bend {
        let mut uniform = shader::Bend { damping: bend.damping, ..Default::default() };
        if let Some(wind) = bend.wind {
            uniform.wind = wind.push.into();
            uniform.gusts = wind.gusts;
            uniform.flutter = wind.flutter;
            // Wrapped, since sines of large floats are coarse.
            uniform.wind_time = (time * f64::from(wind.speed) % 3600.0) as f32;
        }
        let begun = bend.hits[..bend.hits.partition_point(|hit| hit.time < time)].iter().rev();
        let swings = begun.map(|hit| shader::Hit {
            turn: hit.turn.into(),
            branch: hit.branch,
            phase: (time - hit.time) as f32 * hit.pace,
            padding: [0.0; 3],
        });
        for (slot, hit) in uniform.hits.iter_mut().zip(swings.filter(|hit| expf(-bend.damping * hit.phase) > DIED_DOWN))
        {
            *slot = hit;
            uniform.hit_count += 1;
        }
        uniform
    }

    pub fn new(hierarchy: &'a Hierarchy, uniform: shader::Bend) -> Self {
        let wind = Vec3::from(uniform.wind);
        let time = uniform.wind_time;
        let gust = 1.0 + uniform.gusts * sinf(0.7 * time) * sinf(0.23 * time + 1.0);
        let sway = |(index, branch): (u32, shader::Branch)| {
            let own = (index.wrapping_mul(2_654_435_769) >> 22) as f32 * (std::f32::consts::TAU / 1024.0);
            let phase = 0.3 * branch.pace * time + own;
            let chord = Vec3::from(branch.chord);
            let lean = chord.cross(wind);
            (lean * (0.6 + 0.5 * sinf(phase)) + chord.cross(lean) * 0.3 * sinf(1.31 * phase)) * 0.3 * branch.give * gust
        };
        let mut turns: Vec<Vec3> = (0..).zip(branch_table(hierarchy)).map(sway).collect();
        for hit in &uniform.hits[..uniform.hit_count as usize] {
            let swing = spring(hit.phase, uniform.damping);
            if let Some(turn) = turns.get_mut(hit.branch as usize) {
                *turn += Vec3::from(hit.turn) * swing;
            }
        }
        Self { hierarchy, uniform, turns }
    }

    /// With every hit that has landed, however many swing at once.
    pub fn at(hierarchy: &'a Hierarchy, bend: &Bend, time: f64) -> Self {
        let mut pose = Self::new(hierarchy, Self::uniform(&Bend { hits: Default::default(), ..bend.clone() }, time));
        for hit in bend.hits.iter().filter(|hit| hit.time < time) {
            let phase = (time - hit.time) as f32 * hit.pace;
            if let Some(turn) = pose.turns.get_mut(hit.branch as usize).filter(|_| phase.is_finite()) {
                *turn += hit.turn * spring(phase, bend.damping);
            }
        }
        pose
    }

    /// `None` for a mesh that does not bend.
    pub fn of(mesh: &'a Mesh, time: f64) -> Option<Self> {
        Some(Self::at(mesh.hierarchy.as_ref()?, mesh.effects.bend.as_ref()?, time))
    }

    /// Where a point goes, and how it turns.
    pub fn place(&self, rest: Vec3, branch: u32, curve_u: f32, leaf: f32) -> (Vec3, Quat) {
        let (mut position, mut rotation) = (rest, Quat::IDENTITY);
        let flutter = 0.12 * leaf * self.uniform.flutter * Vec3::from(self.uniform.wind).length();
        if flutter != 0.0 {
            let beat = 9.0 * self.uniform.wind_time + (branch % 61) as f32 + 40.0 * curve_u;
            position += Vec3::new(sinf(beat), sinf(1.3 * beat + 2.0), sinf(0.8 * beat + 4.0)) * flutter;
        }
        for (branch, u) in self.hierarchy.lineage(branch, curve_u) {
            let turn = self.turns[branch as usize] * u;
            let pivot = self.hierarchy.branches[branch as usize].pivot;
            let angle = turn.length();
            if angle > 0.0 {
                let (sin, cos) = libm::sincosf(0.5 * angle);
                let own = Quat::from_vec4((turn * sin / angle).extend(cos));
                (position, rotation) = (pivot + own * (position - pivot), own * rotation);
            }
        }
        (position, rotation)
    }

    /// The mesh in this pose, as plain geometry.
    pub fn apply(&self, mesh: &Mesh) -> Mesh {
        let mut posed = self.apply_to(mesh, |_| true);
        posed.effects.bend = None;
        posed
    }

    /// The same for just some points, and the branches that they lie on.
    pub(crate) fn apply_to(&self, mesh: &Mesh, is_moved: impl Fn(usize) -> bool + Sync) -> Mesh {
        let branch_points = branch_points_of(mesh).unwrap_or_default();
        let places = mesh.positions.par_iter().zip(&branch_points).enumerate().map(|(point, (&rest, branch_point))| {
            if !is_moved(point) {
                return (rest, Quat::IDENTITY);
            }
            self.place(rest, branch_point.limb, branch_point.u, branch_point.leaf.unwrap_or(0.0))
        });
        let (positions, rotations): (Vec<Vec3>, Vec<Quat>) = places.unzip();
        let mut posed = mesh.clone();
        if positions.len() != mesh.positions.len() {
            return posed;
        }
        posed.positions = positions.into();
        for name in [names::NORMAL, names::TANGENT] {
            let Some(attribute) = mesh.attribute(name) else { continue };
            let on_points = attribute.domain == kiln_graph::value::mesh::Domain::Point;
            posed.set(name, if on_points { attribute.clone() } else { mesh.on_corners(attribute) });
            let turn = |element: usize, vector: Vec3| {
                (rotations[if on_points { element } else { mesh.faces.corners[element] as usize }] * vector)
                    .normalize_or(vector)
            };
            map_attribute(&mut posed, name, turn);
            map_attribute(&mut posed, name, |element, tangent: [f32; 4]| {
                turn(element, Vec4::from(tangent).truncate()).extend(tangent[3]).to_array()
            });
        }
        // The skeleton follows, so that the posed tree can be encoded or bent again.
        let skeleton = mesh.hierarchy.as_ref().unwrap_or(self.hierarchy);
        let mut beads = skeleton.beads.to_vec();
        let mut branches = skeleton.branches.to_vec();
        let mut stays = vec![false; branches.len()];
        for (point, branch_point) in branch_points.iter().enumerate().filter(|(_, own)| own.u > 0.0) {
            if let Some(stays) = stays.get_mut(branch_point.limb as usize) {
                *stays = !is_moved(point);
            }
        }
        for (index, branch) in (0..).zip(&mut branches).filter(|(index, _)| !stays[*index as usize]) {
            beads[branch.beads.clone()].iter_mut().for_each(|bead| bead.at = self.place(bead.at, index, bead.u, 0.0).0);
            let (pivot, rotation) = self.place(branch.pivot, index, 0.0, 0.0);
            (branch.pivot, branch.direction, branch.tip) =
                (pivot, rotation * branch.direction, self.place(branch.tip, index, 1.0, 0.0).0);
        }
        posed.hierarchy = Some(Hierarchy { branches: branches.into(), beads: beads.into() });
        posed
    }
}
