use glam::{Vec2, Vec4};
use kiln_graph::Result;
use kiln_graph::eval::Context;
use kiln_graph::node::{Category, Input, NodeType};
use kiln_graph::value::{Type, Value};

use crate::choice::choice;
use crate::images::texels::{Canvas, sample_clamped, sample_tiled, turn};
use crate::inputs::optional_data_input;

choice! {
    enum Edges {
        Tile("tile", "Tile"),
        Extend("extend", "Extend"),
        Black("black", "Black"),
    }
}

pub fn node() -> NodeType {
    let shift = |id, label| Input::number(id, label, 0.0, -1e4..=1e4).slider(-1.0..=1.0);
    let scale = |id, label| Input::number(id, label, 1.0, -1e4..=1e4).slider(0.1..=4.0).unit("×");
    NodeType::new(
        "image.transform",
        "Transform Image",
        Category::Image,
        "Scales, turns, moves and warps an image about its centre.",
    )
    .input(Input::wire("image", "Image", Type::Image).help("The image."))
    .input(
        Input::wire("warp", "Warp", Type::Image)
            .optional()
            .help("Pushes each place by its red and green, where a half is no push. Try Noise."),
    )
    .input(shift("x", "Move X").help("To the right, in widths."))
    .input(shift("y", "Move Y").help("Down, in heights."))
    .input(Input::number("angle", "Angle", 0.0, -1e6..=1e6).slider(0.0..=360.0).unit("°").help("Turns it clockwise."))
    .input(scale("scale", "Scale").help("Along both sides."))
    .input(scale("stretch", "Stretch").help("A further scale along its width. -1 mirrors it."))
    .input(
        Input::number("warp_amount", "Warp amount", 0.1, -100.0..=100.0)
            .slider(0.0..=0.5)
            .help("The push from black to white, in widths."),
    )
    .input(Input::choice("edges", "Edges", Edges::OPTIONS).help("What lies beyond the image."))
    .output("image", "Image", Type::Image, "An image of the same size.", run)
}

fn run(cx: &mut Context) -> Result<Value> {
    let image = cx.image("image")?;
    let warp = optional_data_input(cx, "warp")?;
    let edges = Edges::read(cx, "edges")?;
    let shift = Vec2::new(cx.float("x")?, cx.float("y")?);
    let back = turn(-cx.float("angle")?);
    let amount = cx.float("warp_amount")?;
    let canvas = Canvas::like(&image);
    let scale = Vec2::new(cx.float("stretch")?, 1.0) * cx.float("scale")?;
    let texel = |x, y| {
        let push = warp.as_ref().map_or(Vec2::ZERO, |warp| {
            let texel = canvas.read(warp, x, y);
            // One grey would push only along the diagonal, so the other way is read with the axes swapped.
            let down = if warp.channels == 1 {
                warp.sample(Vec2::new(canvas.uv(x, y).y, canvas.uv(x, y).x)).x
            } else {
                texel.y
            };
            (Vec2::new(texel.x, down) - 0.5) * amount
        });
        let uv = back.rotate((canvas.uv(x, y) - 0.5 - shift - push) * canvas.size()) / canvas.size() / scale + 0.5;
        match edges {
            Edges::Tile => sample_tiled(&image, uv),
            Edges::Extend => sample_clamped(&image, uv.clamp(Vec2::ZERO, Vec2::ONE)),
            Edges::Black if (uv - 0.5).abs().max_element() <= 0.5 => sample_clamped(&image, uv),
            Edges::Black => Vec4::ZERO,
        }
    };
    Ok(canvas.fill(cx.progress(), texel)?.into())
}
