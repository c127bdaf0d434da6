use kiln_graph::Result;
use kiln_graph::eval::Context;
use kiln_graph::node::{Category, Input, NodeType};
use kiln_graph::value::{Role, Type, Value, srgb_to_linear};

use crate::images::texels::Canvas;
use crate::inputs::any_number;

pub fn node() -> NodeType {
    NodeType::new(
        "image.levels",
        "Levels",
        Category::Image,
        "Sets the contrast of an image, or inverts or thresholds it.",
    )
    .input(Input::wire("image", "Image", Type::Image).help("Colour is adjusted as it looks, in sRGB. Alpha is kept."))
    .input(any_number("black", "Black in", 0.0).help("Values up to this become Black out."))
    .input(
        any_number("white", "White in", 1.0)
            .help("Values from this on become White out. Equal to Black in, it makes a hard edge."),
    )
    .input(Input::number("gamma", "Gamma", 1.0, 0.01..=100.0).slider(0.2..=4.0).help("Above 1 brightens the middle."))
    .input(any_number("black_out", "Black out", 0.0).help("The darkest result. Swap it with White out to invert."))
    .input(any_number("white_out", "White out", 1.0).help("The brightest result."))
    .output("image", "Image", Type::Image, "The adjusted image.", run)
}

fn run(cx: &mut Context) -> Result<Value> {
    let (image, gamma) = (cx.image("image")?, cx.float("gamma")?);
    let [black, white, black_out, white_out] =
        [cx.float("black")?, cx.float("white")?, cx.float("black_out")?, cx.float("white_out")?];
    let level = |value: f32| {
        let share = if black == white {
            f32::from(value >= white)
        } else {
            ((value - black) / (white - black)).clamp(0.0, 1.0)
        };
        let out =
            black_out + (white_out - black_out) * if gamma == 1.0 { share } else { libm::powf(share, 1.0 / gamma) };
        if image.role == Role::Color { srgb_to_linear(out) } else { out }
    };
    let texel = |x, y| {
        let texel = image.encoded(y * image.width + x);
        if image.channels == 1 { texel.with_x(level(texel.x)) } else { texel.truncate().map(level).extend(texel.w) }
    };
    Ok(Canvas::like(&image).fill(cx.progress(), texel)?.into())
}
