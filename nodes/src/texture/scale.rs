use kiln_graph::eval::Context;
use kiln_graph::node::{Category, Input, NodeType};
use kiln_graph::value::{Image, Role, Type, Value};
use kiln_graph::{Result, memory};

use crate::choice::choice;
use crate::images::resize::{average, resize};
use crate::images::texels::Canvas;

choice! {
    enum Filter {
        Smooth("smooth", "Smooth"),
        Nearest("nearest", "Nearest"),
    }
}

pub fn node() -> NodeType {
    let side = |id, label, default| Input::whole(id, label, default, 0..=32_768).slider(0.0..=2048.0).unit("px");
    NodeType::new("image.resize", "Resize", Category::Image, "Changes an image's resolution.")
        .input(Input::wire("image", "Image", Type::Image).help("The image."))
        .input(side("width", "Width", 256).help("0 follows the height in proportion."))
        .input(side("height", "Height", 0).help("0 follows the width in proportion."))
        .input(
            Input::choice("filter", "Filter", Filter::OPTIONS)
                .help("Nearest never mixes texels, which ids and packed data need."),
        )
        .output("image", "Image", Type::Image, "The image at its new size.", run)
}

fn run(cx: &mut Context) -> Result<Value> {
    let image = cx.image("image")?;
    let follow = |side: usize, old_side: usize, other: usize| ((side * other + old_side / 2) / old_side).max(1);
    let (width, height) = match (cx.count("width")?, cx.count("height")?) {
        (0, 0) => return Ok(image.into()),
        (width, 0) => (width, follow(width, image.width, image.height)),
        (0, height) => (follow(height, image.height, image.width), height),
        both => both,
    };
    Image::check_size(width, height)?;
    memory::check(width * height, 2 * image.bytes_per_texel())?;
    cx.note(format!("{width} × {height}"));
    if Filter::read(cx, "filter")? == Filter::Nearest {
        return Ok(Image { role: image.role, ..resize(&Image { role: Role::Data, ..image }, width, height) }.into());
    }
    let shrunk = average(&image, width.min(image.width), height.min(image.height));
    let canvas = Canvas { width, height, ..Canvas::like(&image) };
    Ok(canvas.fill(cx.progress(), |x, y| canvas.read(&shrunk, x, y))?.into())
}
