use kiln_graph::Result;
use kiln_graph::eval::Context;
use kiln_graph::node::{Category, Input, NodeType};
use kiln_graph::value::Type;

use crate::inputs::any_number;

const SHAPES: &[(&str, &str)] =
    &[("clamped", "Linear, clamped"), ("smooth", "Smooth"), ("linear", "Linear, unlimited")];

pub fn node() -> NodeType {
    let node = NodeType::new("value.remap", "Remap", Category::Value, "Maps a number from one range to another.")
        .input(any_number("value", "Value", 0.0).help("The number."));
    Remap::declare(node).output("value", "Value", Type::Number, "The number in its new range.", |cx| {
        Ok(Remap::read(cx)?.apply(cx.number("value")?).into())
    })
}

#[derive(Clone, Copy)]
pub struct Remap {
    from: [f64; 2],
    to: [f64; 2],
    shape: usize,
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
                Input::choice("shape", "Shape", SHAPES)
                    .help("Smooth eases in and out. Unlimited carries on past the ends."),
            )
    }

    pub fn read(cx: &mut Context) -> Result<Self> {
        let (from, to) =
            ([cx.number("from_start")?, cx.number("from_end")?], [cx.number("to_start")?, cx.number("to_end")?]);
        Ok(Self { from, to, shape: cx.option("shape")? })
    }

    pub fn apply(self, value: f64) -> f64 {
        let [start, end] = self.from;
        let share = if (end - start).abs() < 1e-12 { f64::from(value >= end) } else { (value - start) / (end - start) };
        let clamped = share.clamp(0.0, 1.0);
        let shaped = [clamped, clamped * clamped * (3.0 - 2.0 * clamped), share][self.shape];
        self.to[0] + (self.to[1] - self.to[0]) * shaped
    }
}
