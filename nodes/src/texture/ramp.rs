use glam::{DVec3, Vec3};
use kiln_graph::Result;
use kiln_graph::eval::Context;
use kiln_graph::node::{Category, Input, NodeType};
use kiln_graph::value::{Role, Type, Value};

use crate::images::texels::Canvas;
use crate::inputs::data_input;
pub use crate::stops::Stop;
use crate::stops::{self, Blend};

pub fn node() -> NodeType {
    let help = "Gives each grey of an image a colour from a gradient.";
    let node = NodeType::new("image.ramp", "Colour Ramp", Category::Image, help).input(
        Input::wire("image", "Image", Type::Image)
            .optional()
            .help("Its red picks the colour. Without a wire, the result is the ramp itself."),
    );
    stops::declare(node).output("image", "Image", Type::Image, "Colour.", run)
}

/// The colour at `value`, of stops that are in order. `blend` is a place among linear, smooth and constant.
pub fn color_at(stops: &[Stop], blend: usize, value: f64) -> Vec3 {
    color_between_stops(stops, value, |share| Blend::ALL[blend].weight(share))
}

fn color_between_stops(stops: &[Stop], value: f64, weight: impl Fn(f64) -> f64) -> Vec3 {
    let (before, after) = stops.split_at(stops.partition_point(|stop| stop.at <= value));
    let (Some(from), Some(to)) = (before.last(), after.first()) else {
        return before.last().or(after.first()).map_or(DVec3::splat(value), |stop| stop.color.into()).as_vec3();
    };
    let share = (value - from.at) / (to.at - from.at);
    DVec3::from(from.color).lerp(to.color.into(), weight(share)).as_vec3()
}

fn run(cx: &mut Context) -> Result<Value> {
    let (stops, blend) = stops::read(cx)?;
    let color =
        |value: f32, alpha: f32| color_between_stops(&stops, value.into(), |share| blend.weight(share)).extend(alpha);
    if cx.optional_image("image")?.is_none() {
        let strip = Canvas { width: 256, height: 32, channels: 3, role: Role::Color };
        return Ok(strip.fill(cx.progress(), |x, _| color(x as f32 / 255.0, 1.0))?.into());
    }
    let image = data_input(cx, "image")?;
    let canvas = Canvas { channels: image.channels.max(3), role: Role::Color, ..Canvas::like(&image) };
    let texel = |x, y| {
        let grey = image.stored(y * image.width + x);
        color(grey.x, grey.w)
    };
    Ok(canvas.fill(cx.progress(), texel)?.into())
}
