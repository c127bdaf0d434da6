//! Other ways for the viewport to show particles. None of them reaches an export.

use glam::Vec3;
use kiln_graph::value::field::{Field, Op};
use kiln_graph::value::layer::{Blend, Drawing, Fields, Motion};
use kiln_graph::value::{Mesh, Recipe, Value};
use kiln_graph::{Result, fail};

use super::effect::{ParticleEffect, extent};
use super::system::System;
use crate::layers::{self, TransformEffect};

/// The light that each layer of particles adds to the view of overdraw: red at 8 layers, and yellow at 40.
const HEAT: Vec3 = Vec3::new(0.12, 0.025, 0.008);
/// In radians a second.
const CARRYING_PACE: f32 = 1.6;

/// Particles that have not been drawn yet, as dots.
pub fn preview(particles: &Recipe) -> Result<Value> {
    let Some(system) = particles.get::<System>() else { fail!("internal error: these are no particles") };
    super::draw::plainly(system)
}

/// The effect as a game would show it if it carried its node around a figure of eight.
pub fn carried_around(mesh: &Mesh) -> Result<Mesh> {
    let [min, max] = extent(mesh).unwrap_or_default();
    let radius = (0.4 * min.distance(max)).max(0.8);
    let wave = |pace: f32| (Field::time() * (pace * CARRYING_PACE)).then(Op::Sine);
    let path = Field::vector([wave(1.0), 0.0.into(), wave(2.0) * 0.5]) * Field::number(radius);
    let mut carried = mesh.clone();
    layers::on_each(&mut carried, |member| {
        for index in 0..member.layers.len() {
            if let Some(effect) = member.layers[index].effect::<ParticleEffect>() {
                let mut effect = effect.clone();
                effect.path = Some(path.clone());
                layers::replace(member, index, effect);
            }
        }
        let motion = Motion::Shift { offset: path.clone() };
        layers::add(member, TransformEffect { motion, mirrors: false }, Vec::new(), None)
    })?;
    Ok(carried)
}

/// Each pixel as hot as the number of particles that are drawn over it, seen or not.
pub fn overdrawn(mesh: &Mesh) -> Result<Mesh> {
    let mut heated = mesh.clone();
    layers::on_each(&mut heated, |member| {
        if !member.is_drawn_apart() {
            return Ok(());
        }
        let fields = Fields {
            color: Some(HEAT.into()),
            emission: Some(Vec3::ZERO.into()),
            alpha: Some(1.0.into()),
            drawing: Drawing { blend: Some(Blend::Add), unlit: true, ..Drawing::default() },
            ..Fields::default()
        };
        layers::add_fields(member, "Overdraw", fields, None)
    })?;
    Ok(heated)
}
