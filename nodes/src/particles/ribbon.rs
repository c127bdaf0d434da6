use glam::Vec3;
use kiln_graph::Result;
use kiln_graph::eval::Context;
use kiln_graph::node::{Category, Handle, Input, NodeType};
use kiln_graph::value::field::Field;
use kiln_graph::value::{Type, Value};

use super::effect::{Figure, Vertex, drawn};
use super::frame::Stage;
use super::info::Fact;
use super::look::{self, Binder, Canvas, Look};
use super::reach::{length, loosened};
use super::slots::{Slots, strip};
use super::trail::{facing_camera, segments_input, strip_coordinates, taper_input, width_input};
use crate::choice::choice;
use crate::layers::vertex_field;

choice! {
    enum Kind {
        Streak("streak", "A streak behind a point"),
        Blade("blade", "The sweep of a blade"),
    }
}

pub fn node() -> NodeType {
    let help = "Draws the way that a point or a blade has just come: as the game moves the effect's node, or as the points themselves move.";
    let point = |id, label, default| Input::vector(id, label, default).unit("m").handle(Handle::Point).live();
    let node = NodeType::new("particles.ribbon", "Ribbon", Category::Particles, help)
        .input(
            Input::choice("kind", "Is", Kind::OPTIONS)
                .help("A streak faces the camera. A blade's sweep lies between its two points."),
        )
        .input(point("point", "Point", [0.0; 3]).help("The streak's head, or the blade's base."))
        .input(
            point("tip", "Tip", [0.0, 1.0, 0.0])
                .when("kind", &["blade"])
                .help("The blade's tip, which is the top of the image."),
        )
        .input(
            Input::number("seconds", "Length", 0.3, 0.001..=60.0)
                .slider(0.02..=2.0)
                .unit("s")
                .help("How far back it reaches."),
        )
        .input(width_input(0.15).when("kind", &["streak"]))
        .input(taper_input(0.8));
    look::with_inputs(node, Canvas::Strip).input(segments_input(48)).output(
        "mesh",
        "Mesh",
        Type::Mesh,
        "It shows nothing while all stands still. The viewport's Carry button moves it.",
        run,
    )
}

#[derive(Debug)]
struct Ribbon {
    point: Field,
    /// `None` for a streak.
    tip: Option<Field>,
    seconds: f32,
    width: Field,
    /// The share of its width that it has at each place.
    fullness: Field,
    segments: usize,
}

fn slots(cx: &mut Context) -> Result<Slots> {
    Slots::new(&strip(cx.count("segments")?), 1)
}

fn run(cx: &mut Context) -> Result<Value> {
    let figure = Ribbon {
        point: cx.uniform_field("point")?,
        tip: if Kind::read(cx, "kind")? == Kind::Blade { Some(cx.uniform_field("tip")?) } else { None },
        seconds: cx.float("seconds")?,
        width: vertex_field(cx, "width")?,
        fullness: (vertex_field(cx, "taper")? * Fact::Along).complement(),
        segments: cx.count("segments")?,
    };
    let mut look = Look::read(cx, Canvas::Strip, Fact::Along)?;
    look.presence = Field::from(Fact::Along).complement();
    drawn(&*cx.shared(slots)?, figure, look)
}

/// Where a point of the effect was some seconds ago, as the copy sees that place now.
fn passed(stage: &Stage, point: &Field, delay: &Field) -> Field {
    stage.earlier(delay).position_in(&stage.now(), &point.rewritten(|term| stage.logs.earlier(term, delay)))
}

impl Figure for Ribbon {
    fn name(&self) -> &'static str {
        "Ribbon"
    }

    fn vertex<'a>(&'a self, stage: &'a Stage, _: &Field, _: bool) -> Result<Vertex<'a>> {
        let [along, side] = strip_coordinates();
        let age = &along * Field::number(self.seconds);
        let middle = passed(stage, &self.point, &age);
        let binder =
            Binder::Strip { position: middle.clone(), along, age: age.clone(), random: Vec3::splat(0.5).into() };
        let fullness = binder.for_vertices(&self.fullness)?;
        let [position, normal] = match &self.tip {
            Some(tip) => {
                let position = passed(stage, tip, &age).mix(&middle, (Field::from(0.5) - side) * fullness);
                let to_eye = (stage.camera().eye - &position).normalized();
                [position, to_eye]
            }
            None => {
                let further = passed(stage, &self.point, &(age + Field::number(self.seconds / self.segments as f32)));
                facing_camera(stage, &middle, &(further - &middle), &(binder.for_vertices(&self.width)? * fullness))
            }
        };
        Ok(Vertex { position, normal, tangent: None, is_alive: 1.0.into(), binder })
    }

    fn reach(&self) -> Result<Field> {
        let reach = length(&self.point) + self.tip.as_ref().map_or(0.0.into(), length);
        Ok(length(&loosened(&self.width, None, &reach)) + reach + 1.0)
    }

    fn outline(&self) -> Result<Vec<Vec3>> {
        let mut places = Vec::new();
        for point in [&self.point].into_iter().chain(&self.tip) {
            places.extend((0..100).map(|step| point.at(f64::from(step) * 0.043).truncate()));
        }
        Ok(places.iter().flat_map(|place| [place - 0.1, place + 0.1]).collect())
    }

    fn memory(&self) -> f32 {
        2.0 * self.seconds
    }
}
