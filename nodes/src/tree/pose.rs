//! Hits and wind on the CPU: the reference for `bend.wgsl`.

use glam::{Quat, Vec3, Vec4};
use kiln_graph::Result;
use kiln_graph::eval::Progress;
use kiln_graph::value::Mesh;
use kiln_graph::value::field::{NumberTable, evaluate};
use kiln_graph::value::layer::Layer;
use kiln_graph::value::mesh::{Attribute, Domain, Hierarchy, names};
use libm::{atan2f, expf, sinf};
use rayon::prelude::*;

use super::effect::{BendEffect, branch_table, looseness};
use super::forces::Wind;
use crate::geometry::hierarchy::branch_points_of;
use crate::geometry::placing::map_attribute;
use crate::geometry::rebuild::split_by;
use crate::layers::{attributes_read, copies_of_points};

pub(super) fn pose(mesh: &mut Mesh, layer: &Layer, time: f64, progress: &Progress) -> Result<()> {
    if let Some((effect, hierarchy)) = layer.effect::<BendEffect>().zip(mesh.hierarchy.clone()) {
        let shares = swaying_shares(mesh, layer, time, progress)?;
        *mesh = Pose::at(&hierarchy, effect, time).apply(mesh, |point| shares[point]);
    }
    Ok(())
}

/// For each point, how much of a bend it takes. Points come apart where their faces differ in that.
fn swaying_shares(mesh: &mut Mesh, layer: &Layer, time: f64, progress: &Progress) -> Result<Vec<f32>> {
    let mut shares = vec![1.0; mesh.positions.len()];
    if let Some(loose) = looseness(mesh) {
        *mesh = split_by(mesh, &attributes_read([&loose], mesh));
        shares.resize(mesh.positions.len(), 1.0);
        let of_corners = evaluate(&Vec::from_iter(looseness(mesh)), mesh, Domain::Corner, time, progress)?.concat();
        for (&point, loose) in mesh.faces.corners.iter().zip(of_corners) {
            shares[point as usize] = 1.0 - loose;
        }
    }
    for (share, copy) in shares.iter_mut().zip(copies_of_points(mesh, layer).unwrap_or_default()) {
        if copy == Attribute::NO_ID {
            *share = 0.0;
        }
    }
    Ok(shares)
}

/// The phase of a swing's first peak.
pub(crate) fn first_peak(damping: f32) -> f32 {
    atan2f(1.0, damping)
}

/// A damped spring, scaled so that its first peak is 1.
pub(super) fn spring(phase: f32, damping: f32) -> f32 {
    let peak = first_peak(damping);
    expf(-damping * (phase - peak)) * sinf(phase) / sinf(peak)
}

/// A sine of an angle that may have grown for days.
fn wave(angle: f64) -> f32 {
    libm::sin(angle) as f32
}

/// The wind at one moment.
pub(super) struct Air {
    pub push: Vec3,
    pub gusts: f32,
    pub flutter: f32,
    /// The wind's clock, in seconds.
    pub time: f64,
}

impl Air {
    /// The axis times the angle by which it turns a branch's tip.
    pub fn sway(&self, index: u32, chord: Vec3, give: f32, pace: f32) -> Vec3 {
        let gust = 1.0 + self.gusts * wave(0.7 * self.time) * wave(0.23 * self.time + 1.0);
        let head_start = f64::from(index.wrapping_mul(2_654_435_769) >> 22) * (std::f64::consts::TAU / 1024.0);
        // With the pace as the shader's table holds it, or the two would drift apart.
        let phase = 0.3 * f64::from(NumberTable::rounded(pace)) * self.time + head_start;
        let lean = chord.cross(self.push);
        let circling = chord.cross(lean) * 0.3 * wave(1.31 * phase);
        (lean * (0.6 + 0.5 * wave(phase)) + circling) * 0.3 * give * gust
    }

    /// How far a leaf's tip moves, for each metre of its length.
    pub fn quiver(&self, branch: u32, curve_u: f32) -> Vec3 {
        let beat = 9.0 * self.time + f64::from(branch % 61) + 40.0 * f64::from(curve_u);
        Vec3::new(wave(beat), wave(1.3 * beat + 2.0), wave(0.8 * beat + 4.0))
            * (0.12 * self.flutter * self.push.length())
    }
}

/// Turns a point and its rotation about a pivot, by an axis times an angle.
pub(super) fn turn_about(pivot: Vec3, turn: Vec3, (position, rotation): (Vec3, Quat)) -> (Vec3, Quat) {
    let angle = turn.length();
    if angle <= 0.0 {
        return (position, rotation);
    }
    let (sin, cos) = libm::sincosf(0.5 * angle);
    let added = Quat::from_vec4((turn * sin / angle).extend(cos));
    (pivot + added * (position - pivot), added * rotation)
}

/// A tree at one moment.
pub struct Pose<'a> {
    hierarchy: &'a Hierarchy,
    air: Air,
    /// For each branch, the axis times the angle by which its tip has turned.
    turns: Vec<Vec3>,
}

impl<'a> Pose<'a> {
    pub fn at(hierarchy: &'a Hierarchy, bend: &BendEffect, time: f64) -> Self {
        let wind = bend.wind.clone().unwrap_or_else(Wind::calm);
        let [push, gusts, flutter] = wind.fields().map(|field| field.at(time));
        let air = Air { push: push.truncate(), gusts: gusts.x, flutter: flutter.x, time: time * f64::from(wind.speed) };
        let branches = (0..).zip(branch_table(hierarchy));
        let mut turns =
            Vec::from_iter(branches.map(|(index, branch)| air.sway(index, branch.chord, branch.give, branch.pace)));
        for hit in bend.hits.iter().filter(|hit| hit.time < time) {
            let phase = (time - hit.time) as f32 * hit.pace;
            if let Some(turn) = turns.get_mut(hit.branch as usize).filter(|_| phase.is_finite()) {
                *turn += hit.turn * spring(phase, bend.damping);
            }
        }
        Self { hierarchy, air, turns }
    }

    /// `None` for a mesh that does not bend.
    pub fn of(mesh: &'a Mesh, time: f64) -> Option<Self> {
        Some(Self::at(mesh.hierarchy.as_ref()?, mesh.effect()?, time))
    }

    /// Where a point goes, and how it turns.
    pub fn place(&self, rest: Vec3, branch: u32, curve_u: f32, leaf: f32) -> (Vec3, Quat) {
        let mut placed = (rest, Quat::IDENTITY);
        if leaf != 0.0 && self.air.push != Vec3::ZERO {
            placed.0 += self.air.quiver(branch, curve_u) * leaf;
        }
        for (branch, u) in self.hierarchy.lineage(branch, curve_u) {
            placed =
                turn_about(self.hierarchy.branches[branch as usize].pivot, self.turns[branch as usize] * u, placed);
        }
        placed
    }

    /// The mesh and its skeleton in this pose. `share` gives how much of it each point takes, from 0 to 1.
    pub fn apply(&self, mesh: &Mesh, share: impl Fn(usize) -> f32 + Sync) -> Mesh {
        let branch_points = branch_points_of(mesh).unwrap_or_default();
        let places = mesh.positions.par_iter().zip(&branch_points).enumerate().map(|(point, (&rest, branch_point))| {
            let (position, rotation) =
                self.place(rest, branch_point.limb, branch_point.u, branch_point.leaf.unwrap_or(0.0));
            match share(point) {
                1.0 => (position, rotation),
                share => (rest + (position - rest) * share, Quat::IDENTITY.lerp(rotation, share)),
            }
        });
        let (positions, rotations): (Vec<Vec3>, Vec<Quat>) = places.unzip();
        let mut posed = mesh.clone();
        if positions.len() != mesh.positions.len() {
            return posed;
        }
        posed.positions = positions.into();
        for name in [names::NORMAL, names::TANGENT] {
            let Some(attribute) = mesh.attribute(name) else { continue };
            let on_points = attribute.domain == Domain::Point;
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
        let mut samples = self.hierarchy.samples.to_vec();
        let mut branches = self.hierarchy.branches.to_vec();
        let mut stays = vec![false; branches.len()];
        for (point, branch_point) in branch_points.iter().enumerate().filter(|(_, place)| place.u > 0.0) {
            if let Some(stays) = stays.get_mut(branch_point.limb as usize) {
                *stays = share(point) == 0.0;
            }
        }
        for (index, branch) in (0..).zip(&mut branches).filter(|(index, _)| !stays[*index as usize]) {
            samples[branch.samples.clone()]
                .iter_mut()
                .for_each(|sample| sample.at = self.place(sample.at, index, sample.u, 0.0).0);
            let (pivot, rotation) = self.place(branch.pivot, index, 0.0, 0.0);
            (branch.pivot, branch.direction, branch.tip) =
                (pivot, rotation * branch.direction, self.place(branch.tip, index, 1.0, 0.0).0);
        }
        posed.hierarchy = Some(Hierarchy { branches: branches.into(), samples: samples.into() });
        posed
    }
}
