//! Takes channels apart, and packs masks together.

use glam::Vec4;
use kiln_graph::Result;
use kiln_graph::eval::Context;
use kiln_graph::node::{Category, Input, NodeType};
use kiln_graph::value::{Image, Role, Type, Value};

use crate::images::texels::Canvas;
use crate::inputs::{data_input, optional_data_input};

/// Each channel's image input, its label, and its value's input and label.
const CHANNELS: [[&str; 4]; 4] = [
    ["red", "Red", "red_value", "Red value"],
    ["green", "Green", "green_value", "Green value"],
    ["blue", "Blue", "blue_value", "Blue value"],
    ["alpha", "Alpha", "alpha_value", "Alpha value"],
];

pub fn split() -> NodeType {
    let computes = [channel::<0>, channel::<1>, channel::<2>, channel::<3>];
    let node = NodeType::new(
        "image.split",
        "Split Channels",
        Category::Image,
        "Separates an image into a grey image for each channel.",
    )
    .input(Input::wire("image", "Image", Type::Image).help("Colour is split as it is stored in a file, in sRGB."));
    CHANNELS.iter().zip(computes).fold(node, |node, ([id, label, ..], compute)| {
        node.output(id, label, Type::Image, "That channel, as grey data.", compute)
    })
}

fn channel<const INDEX: usize>(cx: &mut Context) -> Result<Value> {
    let image = data_input(cx, "image")?;
    Ok(Canvas::like(&image)
        .grey()
        .fill(cx.progress(), |x, y| Vec4::splat(image.stored(y * image.width + x)[INDEX]))?
        .into())
}

pub fn pack() -> NodeType {
    let help = "Combines up to four grey images into the channels of one, such as a lava arena. It has the size of the largest.";
    let images = CHANNELS
        .map(|[id, label, ..]| Input::wire(id, label, Type::Image).optional().help("Its red goes into this channel."));
    let values = CHANNELS.map(|[channel, _, id, label]| {
        Input::number(id, label, f64::from(channel == "alpha"), 0.0..=1.0)
            .help("Fills the channel while it has no image.")
    });
    let node = NodeType::new("image.pack", "Pack Channels", Category::Image, help);
    images.into_iter().chain(values).fold(node, NodeType::input).output(
        "image",
        "Image",
        Type::Image,
        "RGBA data.",
        packed,
    )
}

fn packed(cx: &mut Context) -> Result<Value> {
    let mut sources: Vec<(Option<Image>, f32)> = Vec::new();
    for [image, _, value, _] in CHANNELS {
        sources.push((optional_data_input(cx, image)?, cx.float(value)?));
    }
    let largest = sources.iter().filter_map(|(image, _)| image.as_ref()).max_by_key(|image| image.texel_count());
    let (width, height) = largest.map_or((4, 4), |image| (image.width, image.height));
    let canvas = Canvas { width, height, channels: 4, role: Role::Data };
    let read =
        |(image, value): &(Option<Image>, f32), x, y| image.as_ref().map_or(*value, |image| canvas.read(image, x, y).x);
    Ok(canvas
        .fill(cx.progress(), |x, y| Vec4::from_array(std::array::from_fn(|channel| read(&sources[channel], x, y))))?
        .into())
}
