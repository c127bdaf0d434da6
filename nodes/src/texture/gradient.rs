use kiln_graph::Result;
use kiln_graph::eval::Context;
use kiln_graph::node::{Category, Input, NodeType};
use kiln_graph::value::{Type, Value};

use crate::choice::choice;
use crate::images::texels::{Canvas, turn};
use crate::inputs::size_input;

choice! {
    enum Kind {
        Linear("linear", "Linear"),
        Radial("radial", "Radial"),
        Angular("angular", "Angular"),
        Mirrored("mirrored", "Mirrored"),
    }
}

pub fn node() -> NodeType {
    NodeType::new(
        "image.gradient",
        "Gradient",
        Category::Image,
        "A ramp from black to white: straight, outward or around.",
    )
    .input(
        Input::choice("kind", "Kind", Kind::OPTIONS)
            .help("Radial and mirrored are black in the middle and white at the sides."),
    )
    .input(
        Input::number("angle", "Angle", 0.0, -1e6..=1e6)
            .slider(0.0..=360.0)
            .unit("°")
            .help("At 0 it runs from left to right, and at 90 downward."),
    )
    .input(Input::number("repeat", "Repeat", 1.0, 1.0..=4096.0).slider(1.0..=16.0).help("How often it starts again."))
    .input(size_input())
    .output("image", "Image", Type::Image, "Grey data.", run)
}

fn run(cx: &mut Context) -> Result<Value> {
    let kind = Kind::read(cx, "kind")?;
    let back = turn(-cx.float("angle")?);
    let repeat = cx.float("repeat")?;
    let value = |uv: glam::Vec2| {
        let at = back.rotate(uv - 0.5);
        let share = match kind {
            Kind::Linear => at.x + 0.5,
            Kind::Radial => 2.0 * at.length(),
            Kind::Angular => (libm::atan2f(at.y, at.x) / std::f32::consts::TAU).rem_euclid(1.0),
            Kind::Mirrored => 2.0 * at.x.abs(),
        };
        if repeat > 1.0 { (share * repeat).rem_euclid(1.0) } else { share.clamp(0.0, 1.0) }
    };
    Ok(Canvas::square(cx)?.shade(cx.progress(), value)?.into())
}
