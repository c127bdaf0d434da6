use glam::Vec3;
use kiln_graph::Result;
use kiln_graph::eval::Context;
use kiln_graph::node::{Category, Input, NodeType};
use kiln_graph::value::{Type, Value};

use crate::images::texels::Canvas;
use crate::inputs::{Green, data_input};

pub fn node() -> NodeType {
    NodeType::new(
        "image.normal",
        "Normal from Height",
        Category::Image,
        "Makes a tangent-space normal map from a height map.",
    )
    .input(Input::wire("image", "Height", Type::Image).help("Its red is the height."))
    .input(
        Input::number("depth", "Depth", 3.0, -1e4..=1e4)
            .slider(0.0..=20.0)
            .unit("%")
            .help("The height from black to white, as a share of the image's width."),
    )
    .input(Input::choice("green", "Green", Green::OPTIONS).help("Unreal wants down. Kiln and the others want up."))
    .input(Input::switch("tiling", "Tiling", true).help("Reads the slope across the edges."))
    .output("image", "Image", Type::Image, "RGB data.", run)
}

fn run(cx: &mut Context) -> Result<Value> {
    let image = data_input(cx, "image")?;
    let tiling = cx.switch("tiling")?;
    let depth = cx.float("depth")? / 100.0 * image.width as f32;
    let green = match Green::read(cx, "green")? {
        Green::Up => 1.0,
        Green::Down => -1.0,
    };
    // The neighbours on both sides, and how far apart they lie.
    let around = |at: usize, size: usize| {
        let (before, after) = (at.saturating_sub(1), (at + 1).min(size - 1));
        if tiling && after - before < 2 {
            ((at + size - 1) % size, (at + 1) % size, 2.0)
        } else {
            (before, after, (after - before).max(1) as f32)
        }
    };
    let height = |x: usize, y: usize| image.stored(y * image.width + x).x * depth;
    let texel = |x, y| {
        let ((left, right, across), (above, below, down)) = (around(x, image.width), around(y, image.height));
        let normal = Vec3::new(
            (height(left, y) - height(right, y)) / across,
            green * (height(x, below) - height(x, above)) / down,
            1.0,
        );
        (normal.normalize_or(Vec3::Z) * 0.5 + 0.5).extend(1.0)
    };
    Ok(Canvas { channels: 3, ..Canvas::like(&image) }.fill(cx.progress(), texel)?.into())
}
