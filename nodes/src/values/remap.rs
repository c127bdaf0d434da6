use kiln_graph::Result;
use kiln_graph::eval::Context;
use kiln_graph::node::{Category, Input, NodeType, Varying};
use kiln_graph::value::Type;
use kiln_graph::value::field::{Field, Op};

use crate::choice::choice;
use crate::inputs::any_number;

choice! {
    enum Shape {
        Clamped("clamped", "Linear, clamped"),
        Smooth("smooth", "Smooth"),
        Unlimited("linear", "Linear, unlimited"),
    }
}

pub fn node() -> NodeType {
    let node = NodeType::new("value.remap", "Remap", Category::Value, "Maps a number from one range to another.")
        .input(any_number("value", "Value", 0.0).help("The number."));
    let mut node = Remap::declare(node);
    for input in node.inputs.iter_mut().filter(|input| input.ty() == Type::Number) {
        input.varying = Varying::OverMesh;
    }
    node.output("value", "Value", Type::Number, "The number in its new range.", |cx| {
        Ok(Remap::read(cx)?.apply(cx.number("value")?).into())
    })
    .or_field(field)
}

fn field(cx: &mut Context) -> Result<Field> {
    let share = cx.field("value")?.share_between(&cx.field("from_start")?, &cx.field("from_end")?);
    let shaped = match Shape::read(cx, "shape")? {
        Shape::Clamped => share.then(Op::Saturate),
        Shape::Smooth => share.then(Op::Saturate).eased(),
        Shape::Unlimited => share,
    };
    Ok(cx.field("to_start")?.mix(cx.field("to_end")?, shaped))
}

/// How far a value has come from `start` to `end`. Where those are one, it is 0 before them and 1 from there on.
pub(super) fn share_between(value: f64, start: f64, end: f64) -> f64 {
    if (end - start).abs() < 1e-12 { f64::from(value >= end) } else { (value - start) / (end - start) }
}

#[derive(Clone, Copy)]
pub struct Remap {
    from: [f64; 2],
    to: [f64; 2],
    shape: Shape,
}

impl Remap {
    pub fn declare(node: NodeType) -> NodeType {
        node.input(any_number("from_start", "From start", 0.0).help("The value that becomes To start."))
            .input(
                any_number("from_end", "From end", 1.0).help("The value that becomes To end. It may be the smaller."),
            )
            .input(any_number("to_start", "To start", 0.0).help("The result at From start."))
            .input(any_number("to_end", "To end", 1.0).help("The result at From end."))
            .input(
                Input::choice("shape", "Shape", Shape::OPTIONS)
                    .help("Smooth eases in and out. Unlimited carries on past the ends."),
            )
    }

    pub fn read(cx: &mut Context) -> Result<Self> {
        let (from, to) =
            ([cx.number("from_start")?, cx.number("from_end")?], [cx.number("to_start")?, cx.number("to_end")?]);
        Ok(Self { from, to, shape: Shape::read(cx, "shape")? })
    }

    pub fn apply(self, value: f64) -> f64 {
        let share = share_between(value, self.from[0], self.from[1]);
        let clamped = share.clamp(0.0, 1.0);
        let shaped = match self.shape {
            Shape::Clamped => clamped,
            Shape::Smooth => clamped * clamped * (3.0 - 2.0 * clamped),
            Shape::Unlimited => share,
        };
        self.to[0] + (self.to[1] - self.to[0]) * shaped
    }
}
