//! How far from the origin particles can get, as a field that is simple enough for a player's interval arithmetic.

use glam::Vec3;
use kiln_graph::Result;
use kiln_graph::value::field::{Column, Expr, Field, Input, Op};
use kiln_graph::value::layer::compose_reach;

use super::info::Fact;
use super::schedule::{Schedule, Trigger};
use super::system::{System, Volume};
use crate::geometry::column;

/// The bounds allow for a game's events up to this strength, and for this many metres of radius.
const STRONGEST_EVENT: f32 = 10.0;
const WIDEST_EVENT: f32 = 5.0;
/// For a field that reads a particle's velocity.
const FASTEST: f32 = 100.0;
/// A clip is taken to keep a skin within this many times its reach in the saved pose.
const POSED_REACH: f32 = 2.0;

/// Takes every value from 0 to `most`.
fn up_to(most: impl Into<Field>) -> Field {
    Field::from(Input::Anywhere).component(0).then(Op::Absolute) * most
}

/// At least the length of a vector, or the size of a number.
pub fn length(field: &Field) -> Field {
    field.then(if field.width() == 1 { Op::Absolute } else { Op::Length })
}

/// A field that takes all the values of a fact, for particles that stay within `reach` of the origin.
pub fn bound_of(fact: Fact, system: Option<&System>, reach: &Field) -> Field {
    let anywhere = Field::from(Input::Anywhere);
    let events = system.map_or(&[][..], |system| system.schedule.timed_events());
    match fact {
        Fact::Age | Fact::Lifetime => up_to(system.map_or(1.0, |system| system.longest_life)),
        Fact::Life | Fact::Random | Fact::Along => up_to(1.0),
        Fact::RandomVector | Fact::Direction | Fact::Color => anywhere,
        Fact::Position | Fact::Birthplace => anywhere * reach,
        Fact::Velocity => anywhere * FASTEST,
        Fact::Strength => up_to(events.iter().map(|event| event.strength).fold(STRONGEST_EVENT, f32::max)),
        Fact::Radius => up_to(events.iter().map(|event| event.radius).fold(WIDEST_EVENT, f32::max)),
    }
}

/// An artist's field, with all that it reads of a particle replaced by the range of that.
pub fn loosened(field: &Field, system: Option<&System>, reach: &Field) -> Field {
    let surface = system.and_then(|system| system.surface.as_ref()).map(|surface| &surface.mesh);
    field.rewritten(|term| {
        let Expr::Input(input) = term.expr() else { return None };
        let attribute = match input {
            Input::Provided(name, _) => return Some(bound_of(Fact::named(name)?, system, reach)),
            Input::Position | Input::Posed | Input::PlacedPosition | Input::WorldPosition => {
                return Some(bound_of(Fact::Position, system, reach));
            }
            Input::Normal => return Some(Input::Anywhere.into()),
            Input::Least => return Some(Field::extent(surface?.bounds()?)[0].clone()),
            Input::Greatest => return Some(Field::extent(surface?.bounds()?)[1].clone()),
            Input::Attribute(name, _) => surface.and_then(|mesh| column::read(mesh, name).ok()),
            Input::Derived(derived) => surface.and_then(|mesh| derived.on(mesh).ok()),
            _ => return None,
        };
        let any = || Field::from(Input::Anywhere).component(0);
        Some(attribute.map_or_else(any, |attribute| Column::of(&attribute).into()).widened(term.width()))
    })
}

impl System {
    /// The player adds to it how far the copy has moved, and how far away the game's events lie.
    pub fn reach(&self) -> Result<Field> {
        let size = |field: &Field, reach: &Field| length(&loosened(field, Some(self), reach));
        let launch = &self.launch;
        let mut reach = self.reach_of_origins()?;
        let volume = match &launch.volume {
            Volume::Point => 0.0.into(),
            Volume::Sphere { radius } | Volume::Disc { radius, .. } | Volume::Ring { radius, .. } => {
                size(radius, &reach)
            }
            Volume::Box { size: sides } => size(sides, &reach) * 0.5,
        };
        reach = &reach + size(&launch.point, &reach) + volume;

        let of_option = |field: &Option<Field>| field.as_ref().map_or(0.0.into(), |field| size(field, &reach));
        let speed =
            (size(&launch.velocity, &reach) + of_option(&launch.outward)) * (of_option(&launch.speed_spread) + 1.0);
        let life = self.longest_life;
        let mut flown = speed * life;
        if let Some(forces) = &self.forces {
            // Drag leaves no more than this share of the way that the first speed would go.
            let slowed = loosened(&forces.drag, Some(self), &reach).with(Op::Maximum, 0.0) * life;
            let push = size(&forces.gravity, &reach) + size(&forces.pull_of_wind, &reach);
            let left = Field::from(1.0) / slowed.with(Op::Maximum, 1.0);
            flown = flown * &left + push * (life * life) * left.with(Op::Minimum, 0.5);
        }
        if let Some(ground) = &self.ground {
            flown = flown * 2.0 + size(&ground.height, &reach);
        }
        reach = reach + flown;
        for steering in &self.steering {
            reach = steering.reach(&reach, life, |field| size(field, &reach));
        }
        Ok(reach)
    }

    fn reach_of_origins(&self) -> Result<Field> {
        if let Some(surface) = &self.surface {
            let [min, max] = Field::extent(surface.mesh.bounds().unwrap_or_default());
            let at_rest = Field::from(Input::Anywhere) * ((&max - &min) * 0.5) + (min + max) * 0.5;
            let is_position = |term: &Field| matches!(term.expr(), Expr::Input(Input::Position));
            let moved = compose_reach(&surface.mesh)?.rewritten(|term| is_position(term).then(|| at_rest.clone()));
            return Ok(length(&moved) * if surface.mesh.rig.is_some() { POSED_REACH } else { 1.0 });
        }
        if let Schedule::Bursts { cause: Trigger::Milestones(parent), .. } = &self.schedule {
            return parent.system.reach();
        }
        let points = self.schedule.timed_events().iter().map(|event| event.point);
        Ok(points.map(Vec3::length).fold(0.0, f32::max).into())
    }
}
