use glam::DVec3;
use kiln_graph::Result;
use kiln_graph::eval::Context;
use kiln_graph::node::{Category, NodeType};
use kiln_graph::value::Type;
use kiln_graph::value::field::{Field, Op};

use crate::inputs::any_number;
use crate::stops::{self, Blend};

pub fn node() -> NodeType {
    let node = NodeType::new("value.ramp", "Ramp", Category::Value, "Gives a number a colour from a gradient.").input(
        any_number("value", "Value", 0.5).field().help("Where to read the gradient. It is level beyond its ends."),
    );
    stops::declare(node).field("color", "Colour", Type::Color, "The colour there.", run)
}

fn run(cx: &mut Context) -> Result<Field> {
    let value = cx.field("value")?;
    let (stops, blend) = stops::read(cx)?;
    super::check_count(stops.len(), "colours")?;
    let color = |stop: &stops::Stop| {
        Field::triple(DVec3::from(stop.color).as_vec3().clamp(glam::Vec3::ZERO, glam::Vec3::splat(1e9)))
    };
    let place = |stop: &stops::Stop| Field::number(stop.at.clamp(-1e9, 1e9) as f32);
    let Some(first) = stops.first() else { return Ok(value.widened(3)) };
    let mut ramp = color(first);
    for (from, to) in stops.iter().zip(&stops[1..]) {
        let share = || value.share_between(&place(from), &place(to)).then(Op::Saturate);
        let weight = match blend {
            Blend::Linear => share(),
            Blend::Smooth => share().eased(),
            Blend::Constant => value.reaches(place(to)),
        };
        ramp = ramp.mix(color(to), weight);
    }
    Ok(ramp)
}
