use glam::Vec2;
use kiln_graph::Result;
use kiln_graph::eval::Context;
use kiln_graph::node::{Category, Input, NodeType};
use kiln_graph::value::{Type, Value};

use crate::choice::choice;
use crate::images::texels::{Canvas, turn};
use crate::inputs::size_input;

choice! {
    enum Kind {
        Circle("circle", "Circle"),
        Square("square", "Square"),
        Polygon("polygon", "Polygon"),
        Star("star", "Star"),
    }
}

pub fn node() -> NodeType {
    let share = |id, label, default| Input::number(id, label, default, -10.0..=10.0).slider(0.0..=1.0);
    let length = |id, label, default| Input::number(id, label, default, 0.0..=10.0).slider(0.0..=0.5);
    NodeType::new("image.shape", "Shape", Category::Image, "A white circle, square, polygon, star or ring on black.")
        .input(Input::choice("kind", "Kind", Kind::OPTIONS).help("Its outline."))
        .input(
            length("radius", "Radius", 0.4)
                .help("From its centre to its sides, or to a star's tips. The image is 1 wide."),
        )
        .input(
            Input::whole("sides", "Sides", 6, 3..=256)
                .slider(3.0..=16.0)
                .when("kind", &["polygon", "star"])
                .help("Its sides, or its tips."),
        )
        .input(
            length("outline", "Outline", 0.0)
                .help("Keeps only a band this wide inside its edge, as a ring. 0 fills it."),
        )
        .input(length("softness", "Softness", 0.0).help("The width over which it fades in from its edge."))
        .input(share("x", "Centre X", 0.5).help("From the left."))
        .input(share("y", "Centre Y", 0.5).help("From the top."))
        .input(
            Input::number("angle", "Angle", 0.0, -1e6..=1e6).slider(0.0..=360.0).unit("°").help("Turns it clockwise."),
        )
        .input(
            Input::whole("repeat", "Repeat", 1, 1..=1024).slider(1.0..=16.0).help("Copies along each side, in a grid."),
        )
        .input(size_input())
        .output("image", "Image", Type::Image, "Grey data.", run)
}

fn run(cx: &mut Context) -> Result<Value> {
    let kind = Kind::read(cx, "kind")?;
    let canvas = Canvas::square(cx)?;
    let repeat = cx.float("repeat")?;
    let radius = cx.float("radius")?;
    let outline = cx.float("outline")?;
    let softness = cx.float("softness")?;
    let centre = Vec2::new(cx.float("x")?, cx.float("y")?);
    let back = turn(-cx.float("angle")?);
    let sides = if kind == Kind::Square { 4 } else { cx.count("sides")? };
    // Each side or tip has an axis. A point is measured against the one that it lies nearest.
    let axes: Vec<Vec2> = (0..sides).map(|side| turn(360.0 * side as f32 / sides as f32 - 90.0)).collect();
    let flank = (turn(180.0 / sides as f32) * 0.45 - Vec2::X).perp().normalize();
    let texel = repeat / canvas.width as f32;
    let value = |uv: Vec2| {
        let at = back.rotate((uv * repeat).fract() - centre);
        let axis = || axes.iter().copied().max_by(|a, b| a.dot(at).total_cmp(&b.dot(at))).unwrap_or(Vec2::X);
        let depth = match kind {
            Kind::Circle => radius - at.length(),
            Kind::Star => {
                let axis = axis();
                flank.dot(Vec2::new(axis.dot(at) - radius, axis.perp_dot(at).abs()))
            }
            Kind::Square | Kind::Polygon => radius - axis().dot(at),
        };
        let depth = if outline > 0.0 { depth.min(outline - depth) } else { depth };
        let share = ((depth + texel / 2.0) / (softness + texel)).clamp(0.0, 1.0);
        share * share * (3.0 - 2.0 * share)
    };
    Ok(canvas.shade(cx.progress(), value)?.into())
}
