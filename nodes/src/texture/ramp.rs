use glam::{DVec3, Vec3};
use kiln_graph::Result;
use kiln_graph::eval::Context;
use kiln_graph::node::{Category, Input, NodeType, Table};
use kiln_graph::value::{Role, Type, Value};
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::choice::choice;
use crate::images::texels::Canvas;
use crate::inputs::data_input;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stop {
    pub at: f64,
    /// Linear RGB, which may exceed 1.
    pub color: [f64; 3],
}

choice! {
    enum Blend {
        Linear("linear", "Linear"),
        Smooth("smooth", "Smooth"),
        Constant("constant", "Constant"),
    }
}

impl Blend {
    /// The weight of the next colour, at a share of the way to it.
    fn weight(self, share: f64) -> f64 {
        match self {
            Self::Linear => share,
            Self::Smooth => share * share * (3.0 - 2.0 * share),
            Self::Constant => 0.0,
        }
    }
}

pub fn node() -> NodeType {
    let fire = json!([{"at": 0.0, "color": [0.0, 0.0, 0.0]}, {"at": 0.6, "color": [0.8, 0.1, 0.01]}, {"at": 1.0, "color": [1.0, 0.85, 0.3]}]);
    NodeType::new("image.ramp", "Colour Ramp", Category::Image, "Gives each grey of an image a colour from a gradient.")
        .input(
            Input::wire("image", "Image", Type::Image)
                .optional()
                .help("Its red picks the colour. Without a wire, the result is the ramp itself."),
        )
        .input(
            Input::table("stops", "Ramp", Table::Ramp).starting_as(fire).help("Colours, each at a value from 0 to 1."),
        )
        .input(Input::choice("blend", "Blend", Blend::OPTIONS).help("How one colour passes into the next."))
        .output("image", "Image", Type::Image, "Colour.", run)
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
    let mut stops: Vec<Stop> = cx.parsed("stops")?;
    let blend = Blend::read(cx, "blend")?;
    stops.sort_by(|a, b| a.at.total_cmp(&b.at));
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
