use kiln_graph::Result;
use kiln_graph::eval::Context;
use kiln_graph::node::{Category, Input, NodeType};
use kiln_graph::value::{Type, Value};

use crate::images::texels::{Canvas, turn};
use crate::inputs::size_input;

const KINDS: &[(&str, &str)] =
    &[("linear", "Linear"), ("radial", "Radial"), ("angular", "Angular"), ("mirrored", "Mirrored")];

pub fn node() -> NodeType {
    NodeType::new(
        "image.gradient",
        "Gradient",
        Category::Image,
        "A ramp from black to white: straight, outward or around.",
    )
    .input(
        Input::choice("kind", "Kind", KINDS)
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
    let (kind, back, repeat) = (cx.option("kind")?, turn(-cx.float("angle")?), cx.float("repeat")?);
    let value = |uv: glam::Vec2| {
        let at = back.rotate(uv - 0.5);
        let share = match kind {
            0 => at.x + 0.5,
            1 => 2.0 * at.length(),
            2 => (libm::atan2f(at.y, at.x) / std::f32::consts::TAU).rem_euclid(1.0),
            _ => 2.0 * at.x.abs(),
        };
        if repeat > 1.0 { (share * repeat).rem_euclid(1.0) } else { share.clamp(0.0, 1.0) }
    };
    Ok(Canvas::square(cx)?.shade(cx.progress(), value)?.into())
}
