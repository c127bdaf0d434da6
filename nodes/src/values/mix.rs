//! Mixing two values, and the comparison that often says by how much.

use glam::Vec3;
use kiln_graph::Result;
use kiln_graph::eval::Context;
use kiln_graph::node::{Category, Input, NodeType};
use kiln_graph::value::Type;
use kiln_graph::value::field::{Field, Op};

use crate::choice::choice;
use crate::inputs::any_number;

choice! {
    enum Mode {
        Mix("mix", "Mix"),
        Add("add", "Add"),
        Multiply("multiply", "Multiply"),
        Screen("screen", "Screen"),
    }
}

choice! {
    enum Comparison {
        Greater("greater", "Greater than"),
        Less("less", "Less than"),
        Near("near", "Near"),
    }
}

pub fn nodes() -> [NodeType; 4] {
    let node = |id, label, help, [a, b]: [Input; 2]| {
        NodeType::new(id, label, Category::Value, help)
            .input(Input::number("share", "Share", 0.5, 0.0..=1.0).field().help("0 gives A, and 1 gives B."))
            .input(a.field().help("The first."))
            .input(b.field().help("The second."))
    };
    let colors = [Input::color("a", "A", Vec3::ZERO), Input::color("b", "B", Vec3::ONE)];
    let vectors = [Input::vector("a", "A", [0.0; 3]), Input::vector("b", "B", [1.0; 3])];
    [
        node("value.mix", "Mix", "Mixes two numbers.", [any_number("a", "A", 0.0), any_number("b", "B", 1.0)]).field(
            "value",
            "Value",
            Type::Number,
            "The mix.",
            |cx| mixed(cx, Mode::Mix),
        ),
        node("value.mix_vector", "Mix Vector", "Mixes two vectors.", vectors).field(
            "vector",
            "Vector",
            Type::Vector,
            "The mix.",
            |cx| mixed(cx, Mode::Mix),
        ),
        node("value.mix_color", "Mix Colour", "Mixes two colours, or lays one over the other.", colors)
            .input(Input::choice("mode", "Mode", Mode::OPTIONS).help("What B does to A."))
            .field("color", "Colour", Type::Color, "The mix.", |cx| {
                let mode = Mode::read(cx, "mode")?;
                mixed(cx, mode)
            }),
        NodeType::new(
            "value.compare",
            "Compare",
            Category::Value,
            "Makes a mask by comparing two numbers, with a hard or a soft edge.",
        )
        .input(Input::choice("operation", "A is", Comparison::OPTIONS).help("Where the mask is 1."))
        .input(any_number("a", "A", 0.0).field().help("The first number."))
        .input(any_number("b", "B", 0.5).field().help("The second."))
        .input(
            any_number("within", "Within", 0.1).when("operation", &["near"]).field().help("How far apart they may be."),
        )
        .input(
            Input::number("softness", "Softness", 0.0, 0.0..=1e9)
                .slider(0.0..=1.0)
                .field()
                .help("The width of the edge, in their units."),
        )
        .field("mask", "Mask", Type::Number, "From 0 to 1.", compared),
    ]
}

fn mixed(cx: &mut Context, mode: Mode) -> Result<Field> {
    let [a, b] = [cx.field("a")?, cx.field("b")?];
    let whole = match mode {
        Mode::Mix => b,
        Mode::Add => &a + b,
        Mode::Multiply => &a * b,
        Mode::Screen => &a + &b - &a * &b,
    };
    Ok(a.mix(whole, cx.field("share")?))
}

fn compared(cx: &mut Context) -> Result<Field> {
    let comparison = Comparison::read(cx, "operation")?;
    cx.note(comparison.label().into());
    let [a, b] = [cx.field("a")?, cx.field("b")?];
    // How far it is from holding.
    let short = match comparison {
        Comparison::Greater => b - a,
        Comparison::Less => a - b,
        Comparison::Near => (a - b).then(Op::Absolute) - cx.field("within")?,
    };
    if !cx.is_set("softness")? {
        return Ok(short.reaches(0.0).complement());
    }
    let half = cx.field("softness")? * 0.5;
    Ok(short.share_between(&(&half * -1.0), &half).then(Op::Saturate).eased().complement())
}
