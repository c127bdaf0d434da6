use glam::Vec3;
use kiln_graph::Result;
use kiln_graph::eval::Context;
use kiln_graph::node::{Category, Input, NodeType};
use kiln_graph::text::counted;
use kiln_graph::value::field::{Field, Input as Read, Op};
use kiln_graph::value::{Type, Value};

use super::effect::{Figure, Vertex, drawn};
use super::frame::Stage;
use super::info::Fact;
use super::look::{self, Binder, Canvas, Look};
use super::particle::{Moment, Particle};
use super::probe;
use super::reach::{length, loosened};
use super::slots::{Slots, strip};
use super::system::System;
use crate::layers::vertex_field;

pub fn node() -> NodeType {
    let help = "Draws a ribbon along the last seconds of each particle's path.";
    let node = NodeType::new("particles.trail", "Trail", Category::Particles, help)
        .input(System::input())
        .input(
            Input::number("seconds", "Length", 0.3, 0.0..=400.0)
                .slider(0.0..=2.0)
                .unit("s")
                .field()
                .help("How far back it reaches."),
        )
        .input(width_input(0.04))
        .input(taper_input(1.0));
    look::with_fades(look::with_inputs(node, Canvas::Strip), [0.0, 0.4]).input(segments_input(16)).output(
        "mesh",
        "Mesh",
        Type::Mesh,
        "Played on the GPU. Merge it with the particles' Draw to show both.",
        run,
    )
}

pub fn width_input(default: f64) -> Input {
    Input::number("width", "Width", default, 0.0..=1e6).slider(0.0..=1.0).unit("m").field().help("At its head.")
}

pub fn taper_input(default: f64) -> Input {
    Input::number("taper", "Taper", default, 0.0..=1.0)
        .field()
        .help("How much of its width it has lost by its other end.")
}

pub fn segments_input(default: i64) -> Input {
    Input::whole("segments", "Segments", default, 1..=1024)
        .slider(4.0..=128.0)
        .help("More follow a curve more closely.")
}

/// The width at each place along a strip.
pub fn tapered_width(cx: &mut Context) -> Result<Field> {
    Ok(vertex_field(cx, "width")? * (vertex_field(cx, "taper")? * Fact::Along).complement())
}

/// For each vertex of a strip: how far along it lies, from 0 to 1, and how far to the side, from -0.5 to 0.5.
pub fn strip_coordinates() -> [Field; 2] {
    [0, 1].map(|axis| Field::from(Read::Position).component(axis))
}

/// A vertex's place on a strip that faces the camera, and its normal. `onward` points the way that `along` grows.
pub fn facing_camera(stage: &Stage, middle: &Field, onward: &Field, width: &Field) -> [Field; 2] {
    let to_eye = (stage.camera().eye - middle).normalized();
    let side = to_eye.cross(onward).normalized();
    [middle + side * (width * &strip_coordinates()[1]), to_eye]
}

#[derive(Debug)]
struct Trail {
    system: System,
    seconds: Field,
    width: Field,
}

fn slots(cx: &mut Context) -> Result<Slots> {
    Slots::new(&strip(cx.count("segments")?), System::read(cx)?.slot_count())
}

fn run(cx: &mut Context) -> Result<Value> {
    let slots = cx.shared(slots)?;
    let figure = Trail { system: System::read(cx)?, seconds: vertex_field(cx, "seconds")?, width: tapered_width(cx)? };
    let mut look = Look::read(cx, Canvas::Strip, Fact::Along)?;
    look.presence = look::fading(cx)? * Field::from(Fact::Along).complement();
    cx.note(counted(slots.count, "trail"));
    drawn(&slots, figure, look)
}

impl Figure for Trail {
    fn name(&self) -> &'static str {
        "Trail"
    }

    fn system(&self) -> Option<&System> {
        Some(&self.system)
    }

    fn vertex<'a>(&'a self, stage: &'a Stage, slot: &Field, is_by_age: bool) -> Result<Vertex<'a>> {
        let particle = Particle::new(&self.system, stage, slot, self.system.longest_life, is_by_age)?;
        let [along, _] = strip_coordinates();
        let age = particle.age();
        let is_alive = particle.is_alive();
        let seconds = particle.bound(&self.seconds, &particle.moment(&age)?)?.with(Op::Minimum, &age) * &is_alive;
        let passing = particle.moment(&(&age - seconds * &along))?;
        let moment = Moment { age, along, ..passing };
        let width = particle.bound(&self.width, &moment)? * &is_alive;
        let backward = particle.placed_offset(&moment.velocity) * -1.0;
        let [position, normal] = facing_camera(stage, &particle.placed(&moment.position), &backward, &width);
        Ok(Vertex { position, normal, tangent: None, is_alive, binder: Binder::Particle(Box::new(particle), moment) })
    }

    fn reach(&self) -> Result<Field> {
        let reach = self.system.reach()?;
        Ok(length(&loosened(&self.width, Some(&self.system), &reach)) + reach + 1.0)
    }

    fn outline(&self) -> Result<Vec<Vec3>> {
        let (places, width) = probe::places(&self.system, &self.width)?;
        Ok(probe::bulk(places, width))
    }
}
