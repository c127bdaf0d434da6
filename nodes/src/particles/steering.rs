//! Motion that is laid over a particle's flight, in the order of its nodes. Each is nothing at the birth.

use std::f32::consts::TAU;

use glam::Vec3;
use kiln_graph::eval::Context;
use kiln_graph::node::{Category, Handle, Input, NodeType};
use kiln_graph::value::field::{Field, Op};
use kiln_graph::value::{Type, Value};
use kiln_graph::{Result, fail};

use super::particle::{Moment, Particle, Salt};
use super::system::System;
use crate::inputs::any_number;
use crate::layers::vertex_field;

const MAX_STEERING: usize = 16;
/// The sum of the weights of turbulence's waves, along each axis.
const TURBULENCE_REACH: f32 = 1.5;

#[derive(Clone, Debug)]
pub enum Steering {
    Turbulence { strength: Field, size: Field, speed: Field, chaos: Field },
    Vortex { centre: Field, axis: Field, turns: Field, pull: Field },
    Attract { point: Field, strength: Field },
    Flutter { width: Field, pace: Field },
    Offset(Field),
}

pub fn nodes() -> [NodeType; 5] {
    let node = |id, label, help| NodeType::new(id, label, Category::Particles, help).input(System::input());
    let output = |node: NodeType, run| {
        node.output("particles", "Particles", Type::Particles, "With this motion over their flight.", run)
    };
    let size = |id, label, default, most| Input::number(id, label, default, 0.0..=1e6).slider(0.0..=most).field();
    let point = |id, label| Input::vector(id, label, [0.0; 3]).unit("m").handle(Handle::Point).field();
    [
        output(
            node("particles.turbulence", "Turbulence", "Swirls particles about, as rising air does.")
                .input(size("strength", "Strength", 0.2, 2.0).unit("m").help("How far it takes them off their course."))
                .input(size("size", "Size", 1.0, 5.0).unit("m").help("How wide a swirl is."))
                .input(size("speed", "Speed", 1.0, 5.0).help("How fast the swirls change."))
                .input(
                    Input::number("chaos", "Chaos", 0.3, 0.0..=1.0)
                        .field()
                        .help("At 0 neighbours move together, and at 1 each goes its own way."),
                ),
            |cx| {
                let [strength, size, speed, chaos] = fields(cx, ["strength", "size", "speed", "chaos"])?;
                added(cx, Steering::Turbulence { strength, size, speed, chaos })
            },
        ),
        output(
            node("particles.vortex", "Vortex", "Turns particles about an axis, and draws them toward it.")
                .input(point("centre", "Centre").help("A point on the axis."))
                .input(
                    Input::vector("axis", "Axis", [0.0, 1.0, 0.0])
                        .handle(Handle::Direction(Some("centre")))
                        .field()
                        .help("Its direction."),
                )
                .input(
                    any_number("turns", "Turns", 0.5)
                        .slider(-3.0..=3.0)
                        .unit("/s")
                        .field()
                        .help("How fast they go round."),
                )
                .input(
                    Input::number("pull", "Pull", 0.0, -10.0..=1e3)
                        .slider(-2.0..=4.0)
                        .unit("/s")
                        .field()
                        .help("How fast they near the axis. Below 0 they leave it."),
                ),
            |cx| {
                let [centre, axis, turns, pull] = fields(cx, ["centre", "axis", "turns", "pull"])?;
                added(cx, Steering::Vortex { centre, axis, turns, pull })
            },
        ),
        output(
            node("particles.attract", "Attract", "Pulls particles to a point, ever harder as they age.")
                .input(
                    point("point", "Point")
                        .help("Where they go. They follow it as it moves, so a Game Vector makes them home in."),
                )
                .input(
                    Input::number("strength", "Strength", 1.0, 0.0..=1.0).field().help("At 1 each arrives as it dies."),
                ),
            |cx| {
                let [point, strength] = fields(cx, ["point", "strength"])?;
                added(cx, Steering::Attract { point, strength })
            },
        ),
        output(
            node("particles.flutter", "Flutter", "Swings particles from side to side, as a leaf or a snowflake falls.")
                .input(size("width", "Width", 0.25, 1.0).unit("m").help("How far each swings."))
                .input(size("pace", "Pace", 0.6, 3.0).unit("/s").help("About how many swings it makes in a second.")),
            |cx| {
                let [width, pace] = fields(cx, ["width", "pace"])?;
                added(cx, Steering::Flutter { width, pace })
            },
        ),
        output(
            node(
                "particles.offset",
                "Offset Particles",
                "Moves each particle by any field of its age, its place and the time.",
            )
            .input(
                Input::vector("offset", "Offset", [0.0; 3]).unit("m").field().help("It is read as the particle lives."),
            ),
            |cx| {
                let offset = vertex_field(cx, "offset")?;
                added(cx, Steering::Offset(offset))
            },
        ),
    ]
}

fn fields<const N: usize>(cx: &mut Context, ids: [&str; N]) -> Result<[Field; N]> {
    let fields: Vec<Field> = ids.iter().map(|id| vertex_field(cx, id)).collect::<Result<_>>()?;
    Ok(std::array::from_fn(|index| fields[index].clone()))
}

fn added(cx: &mut Context, steering: Steering) -> Result<Value> {
    let mut system = System::read(cx)?;
    if system.steering.len() == MAX_STEERING {
        fail!("the particles are past the limit of {MAX_STEERING} such nodes in a row");
    }
    system.steering.push(steering);
    Ok(system.into())
}

/// From 0 at the birth to nearly 1 after `seconds`.
fn setting_in(age: &Field, seconds: f32) -> Field {
    (age * (-2.0 / seconds)).then(Op::Exponential).complement()
}

fn rotated_components(vector: &Field, by: usize) -> Field {
    Field::vector([0, 1, 2].map(|axis| vector.component((axis + by) % 3)))
}

impl Steering {
    /// Where it takes a particle that is at the moment's position.
    pub fn steer(&self, particle: &Particle, moment: &Moment) -> Result<Field> {
        let Moment { age, position, .. } = moment;
        let at_birth = |field: &Field| particle.at_birth(field);
        let chances = particle.chances(Salt::Steering);
        Ok(match self {
            // Each axis follows a wave along another, so the flow swirls and does not bunch.
            Self::Turbulence { strength, size, speed, chaos } => {
                let place = position * (Field::from(TAU / 2.0) / at_birth(size)?) + chances * (at_birth(chaos)? * TAU);
                let born = at_birth(&(Field::time() * speed))?;
                let phase = born + age * at_birth(speed)?;
                let broad = (rotated_components(&place, 1) + &phase * Vec3::new(1.0, 1.3, 0.8)).then(Op::Sine);
                let fine = (rotated_components(&place, 2) * 2.3 - &phase * Vec3::new(1.9, 1.5, 2.2)).then(Op::Sine);
                position + (broad + fine * 0.5) * (at_birth(strength)? * setting_in(age, 1.0))
            }
            Self::Vortex { centre, axis, turns, pull } => {
                let axis = at_birth(axis)?.normalized();
                let from_centre = position - at_birth(centre)?;
                let arm = &from_centre - &axis * from_centre.dot(&axis);
                let turned = arm.turned(&Field::rotation(&axis, &(age * at_birth(turns)? * TAU)));
                position - arm + turned * (age * at_birth(pull)? * -1.0).then(Op::Exponential)
            }
            Self::Attract { point, strength } => {
                let life = age / &particle.lifetime;
                position
                    .mix(particle.in_own_frame(&particle.bound(point, moment)?), &life * &life * at_birth(strength)?)
            }
            Self::Flutter { width, pace } => {
                let up = particle.up();
                let [along, across] = up.perpendiculars();
                let heading = chances.component(0) * TAU + age * (chances.component(2) - 0.5);
                let side = along * heading.then(Op::Cosine) + across * heading.then(Op::Sine);
                let swing = (age * at_birth(pace)? * (chances.component(1) * 0.6 + 0.7) * TAU).then(Op::Sine);
                // Like a pendulum, it rises at each end of its swing.
                position + (side * &swing + up * (&swing * &swing * 0.35)) * (at_birth(width)? * setting_in(age, 0.8))
            }
            Self::Offset(offset) => position + particle.bound(offset, moment)?,
        })
    }

    /// How far from the origin it can take a particle that is within `reach` of it. `size` bounds a field's length.
    pub fn reach(&self, reach: &Field, longest_life: f32, size: impl Fn(&Field) -> Field) -> Field {
        match self {
            Self::Turbulence { strength, .. } => reach + size(strength) * (TURBULENCE_REACH * 3f32.sqrt()),
            Self::Vortex { centre, pull, .. } => {
                let widening = size(&(pull * -longest_life).with(Op::Maximum, 0.0).then(Op::Exponential));
                (reach + size(centre)) * widening + size(centre)
            }
            Self::Attract { point, .. } => reach.with(Op::Maximum, size(point)),
            Self::Flutter { width, .. } => reach + size(width) * 1.35,
            Self::Offset(offset) => reach + size(offset),
        }
    }
}
