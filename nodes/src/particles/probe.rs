//! What a sample of a system's particles does, for the things that have no closed form: its longest life and its box.

use glam::Vec3;
use kiln_graph::Result;
use kiln_graph::eval::Progress;
use kiln_graph::value::Mesh;
use kiln_graph::value::field::{Column, Expr, Field, Source, Uniform, evaluate};
use kiln_graph::value::mesh::{Attribute, Domain};

use super::frame::Stage;
use super::particle::Particle;
use super::system::System;
use crate::geometry::boxes;

const PROBES: usize = 512;
/// A game may set a value to this many times what the graph has for it.
const HEADROOM: f32 = 2.0;

/// The field with each Game Value at 1. One that starts at 0 is usually a switch, which the game turns up to 1.
fn with_game_values_on(field: &Field) -> Field {
    field.rewritten(|term| match term.expr() {
        Expr::Uniform(Uniform { source: Source::GameValue { .. }, width: 1, .. }) => Some(1.0.into()),
        _ => None,
    })
}

/// The most that a number which is the same for all particles comes to: in the first minutes, and as a game sets it.
pub fn peak(field: &Field) -> f32 {
    let moments = if field.depends().time { 1200 } else { 1 };
    let highest = |field: &Field| (0..moments).map(|tenth| field.at(f64::from(tenth) / 10.0).x).fold(0.0, f32::max);
    if field.depends().game {
        HEADROOM * highest(field).max(highest(&with_game_values_on(field)))
    } else {
        highest(field)
    }
}

/// Whether each probe's slot holds a particle, and what `read` gives for it, at several moments.
fn probed(system: &System, read: impl Fn(&Particle, &Field) -> Result<Field>) -> Result<Vec<(bool, Vec3)>> {
    let slots = system.slot_count();
    let spread = |probe: usize| {
        [(probe as f64 * slots as f64 / PROBES as f64).floor() as f32, (probe as f32 * 0.618_034).fract()]
    };
    let probes = Field::from(Column::of(&Attribute::floats(Domain::Point, (0..PROBES).map(spread).collect())));
    let stage = Stage::default();
    let particle = Particle::new(system, &stage, &probes.component(0), system.longest_life, false)?;
    let mut result = Field::quaternion(&read(&particle, &probes.component(1))?.widened(3), particle.exists.clone());
    particle.finish(&mut [&mut result])?;

    let events = system.schedule.timed_events();
    let after_events =
        events.iter().step_by(events.len() / 6 + 1).map(|event| event.time + f64::from(system.memory()) / 2.0);
    let points = Mesh { positions: vec![Vec3::ZERO; PROBES].into(), ..Mesh::default() };
    let mut found = Vec::new();
    for time in [1.0, 4.0, 9.0].into_iter().chain(after_events) {
        let numbers =
            evaluate(std::slice::from_ref(&result), &points, Domain::Point, time, &Progress::default())?.concat();
        found.extend(numbers.chunks(4).map(|probe| (probe[3] > 0.0, Vec3::from_slice(probe))));
    }
    Ok(found)
}

/// The most that a field on Emit comes to.
pub fn peak_at_birth(system: &System, field: &Field) -> Result<f32> {
    if !field.varies() {
        return Ok(peak(field));
    }
    let values = probed(system, |particle, _| particle.at_birth(field))?;
    // The sample may just miss the very highest.
    let headroom = if field.depends().game { HEADROOM } else { 1.02 };
    Ok(headroom * values.iter().map(|(_, value)| value.x).fold(0.0, f32::max))
}

/// Places that its particles pass through, and the usual value of a field of theirs.
pub fn places(system: &System, size: &Field) -> Result<(Vec<Vec3>, f32)> {
    let moment = |particle: &Particle, life: &Field| particle.moment(&(&particle.lifetime * life));
    let of_born = |mut found: Vec<(bool, Vec3)>| {
        if found.iter().any(|(exists, _)| *exists) {
            found.retain(|(exists, _)| *exists);
        }
        Vec::from_iter(found.into_iter().map(|(_, value)| value))
    };
    let places = of_born(probed(system, |particle, life| Ok(moment(particle, life)?.position))?);
    let sizes = of_born(probed(system, |particle, life| particle.bound(size, &moment(particle, life)?))?);
    Ok((places, sizes.iter().map(|size| size.x.abs()).sum::<f32>() / sizes.len() as f32))
}

/// Two corners of the box around most of the places, with room for a radius.
pub fn bulk(places: Vec<Vec3>, radius: f32) -> Vec<Vec3> {
    let [min, max] = boxes::around_most(places, 50);
    vec![min - radius, max + radius]
}
