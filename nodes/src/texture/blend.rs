use glam::Vec4;
use kiln_graph::Result;
use kiln_graph::eval::Context;
use kiln_graph::node::{Category, Input, NodeType};
use kiln_graph::value::{Role, Type, Value};

use crate::images::texels::Canvas;
use crate::inputs::optional_data_input;

const MODES: &[(&str, &str)] = &[
    ("mix", "Mix"),
    ("add", "Add"),
    ("subtract", "Subtract"),
    ("multiply", "Multiply"),
    ("screen", "Screen"),
    ("overlay", "Overlay"),
    ("darken", "Darken"),
    ("lighten", "Lighten"),
    ("difference", "Difference"),
];

pub fn node() -> NodeType {
    let help = "Mixes, adds or multiplies one image over another. The result has the size of the larger.";
    NodeType::new("image.blend", "Blend", Category::Image, help)
        .input(Input::wire("base", "Base", Type::Image).help("The image underneath."))
        .input(Input::wire("top", "Top", Type::Image).help("The image on top. Its alpha says where it counts."))
        .input(Input::wire("mask", "Mask", Type::Image).optional().help("Its red says where the top image counts."))
        .input(Input::choice("mode", "Mode", MODES).help("How the two combine."))
        .input(Input::number("opacity", "Opacity", 1.0, 0.0..=1.0).help("How much of the result replaces the base."))
        .input(Input::switch("clamp", "Clamp", true).help("Keeps the result from 0 to 1."))
        .output("image", "Image", Type::Image, "Colour if either image is.", run)
}

fn combine(mode: usize, base: Vec4, top: Vec4) -> Vec4 {
    let screen = || 1.0 - (1.0 - base) * (1.0 - top);
    match mode {
        0 => top,
        1 => base + top,
        2 => base - top,
        3 => base * top,
        4 => screen(),
        5 => Vec4::select(base.cmplt(Vec4::splat(0.5)), 2.0 * base * top, 2.0 * screen() - 1.0),
        6 => base.min(top),
        7 => base.max(top),
        _ => (base - top).abs(),
    }
}

fn run(cx: &mut Context) -> Result<Value> {
    let (base, top, mask) = (cx.image("base")?, cx.image("top")?, optional_data_input(cx, "mask")?);
    let (mode, opacity, clamp) = (cx.option("mode")?, cx.float("opacity")?, cx.switch("clamp")?);
    let canvas = Canvas {
        channels: base.channels.max(top.channels.min(3)),
        role: if top.role == Role::Color { Role::Color } else { base.role },
        ..Canvas::like(if top.texel_count() > base.texel_count() { &top } else { &base })
    };
    let texel = |x, y| {
        let (under, over) = (canvas.read(&base, x, y), canvas.read(&top, x, y));
        let cover = opacity * over.w * mask.as_ref().map_or(1.0, |mask| canvas.read(mask, x, y).x.clamp(0.0, 1.0));
        // Data keeps its alpha, which means something of its own.
        let alpha = if canvas.role == Role::Color && mode == 0 { under.w + cover * (1.0 - under.w) } else { under.w };
        let share = if canvas.role == Role::Color && mode == 0 && alpha > 0.0 { cover / alpha } else { cover };
        let mixed = under.lerp(combine(mode, under, over), share).with_w(alpha);
        if clamp { mixed.clamp(Vec4::ZERO, Vec4::ONE) } else { mixed }
    };
    cx.note(MODES[mode].1.into());
    Ok(canvas.fill(cx.progress(), texel)?.into())
}
