use glam::Vec4;
use kiln_graph::Result;
use kiln_graph::eval::Context;
use kiln_graph::node::{Category, Input, NodeType};
use kiln_graph::value::{Role, Type, Value};

use crate::choice::choice;
use crate::images::texels::Canvas;
use crate::inputs::optional_data_input;

choice! {
    enum Mode {
        Mix("mix", "Mix"),
        Add("add", "Add"),
        Subtract("subtract", "Subtract"),
        Multiply("multiply", "Multiply"),
        Screen("screen", "Screen"),
        Overlay("overlay", "Overlay"),
        Darken("darken", "Darken"),
        Lighten("lighten", "Lighten"),
        Difference("difference", "Difference"),
    }
}

pub fn node() -> NodeType {
    let help = "Mixes, adds or multiplies one image over another. The result has the size of the larger.";
    NodeType::new("image.blend", "Blend", Category::Image, help)
        .input(Input::wire("base", "Base", Type::Image).help("The image underneath."))
        .input(Input::wire("top", "Top", Type::Image).help("The image on top. Its alpha says where it counts."))
        .input(Input::wire("mask", "Mask", Type::Image).optional().help("Its red says where the top image counts."))
        .input(Input::choice("mode", "Mode", Mode::OPTIONS).help("How the two combine."))
        .input(Input::number("opacity", "Opacity", 1.0, 0.0..=1.0).help("How much of the result replaces the base."))
        .input(Input::switch("clamp", "Clamp", true).help("Keeps the result from 0 to 1."))
        .output("image", "Image", Type::Image, "Colour if either image is.", run)
}

fn combine(mode: Mode, base: Vec4, top: Vec4) -> Vec4 {
    let screen = || 1.0 - (1.0 - base) * (1.0 - top);
    match mode {
        Mode::Mix => top,
        Mode::Add => base + top,
        Mode::Subtract => base - top,
        Mode::Multiply => base * top,
        Mode::Screen => screen(),
        Mode::Overlay => Vec4::select(base.cmplt(Vec4::splat(0.5)), 2.0 * base * top, 2.0 * screen() - 1.0),
        Mode::Darken => base.min(top),
        Mode::Lighten => base.max(top),
        Mode::Difference => (base - top).abs(),
    }
}

fn run(cx: &mut Context) -> Result<Value> {
    let base = cx.image("base")?;
    let top = cx.image("top")?;
    let mask = optional_data_input(cx, "mask")?;
    let mode = Mode::read(cx, "mode")?;
    let opacity = cx.float("opacity")?;
    let clamp = cx.switch("clamp")?;
    let canvas = Canvas {
        channels: base.channels.max(top.channels.min(3)),
        role: if top.role == Role::Color { Role::Color } else { base.role },
        ..Canvas::like(if top.texel_count() > base.texel_count() { &top } else { &base })
    };
    // Data keeps its alpha, which means something of its own.
    let mixes_alpha = canvas.role == Role::Color && mode == Mode::Mix;
    let texel = |x, y| {
        let under = canvas.read(&base, x, y);
        let over = canvas.read(&top, x, y);
        let cover = opacity * over.w * mask.as_ref().map_or(1.0, |mask| canvas.read(mask, x, y).x.clamp(0.0, 1.0));
        let alpha = if mixes_alpha { under.w + cover * (1.0 - under.w) } else { under.w };
        let share = if mixes_alpha && alpha > 0.0 { cover / alpha } else { cover };
        let mixed = under.lerp(combine(mode, under, over), share).with_w(alpha);
        if clamp { mixed.clamp(Vec4::ZERO, Vec4::ONE) } else { mixed }
    };
    cx.note(mode.label().into());
    Ok(canvas.fill(cx.progress(), texel)?.into())
}
