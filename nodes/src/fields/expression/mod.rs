//! A formula that an artist types. It becomes a field, so none of its text reaches a shader.

mod functions;
mod naming;
mod parser;

use kiln_graph::Result;
use kiln_graph::eval::Context;
use kiln_graph::node::{Category, Input, NodeType};
use kiln_graph::value::Type;
use kiln_graph::value::field::{Field, Input as Read};

use crate::inputs::any_number;

pub use naming::typing;

const BUILT_IN: [&str; 6] = ["position", "normal", "uv", "view", "time", "pi"];
const NUMBERS: [&str; 4] = ["a", "b", "c", "d"];
const VECTORS: [&str; 2] = ["u", "v"];
/// The inputs that `names` gives names to, in order.
const NAMED: [&str; 8] = ["in1", "in2", "in3", "in4", "in5", "in6", "in7", "in8"];
const FIRST_FORMULA: &str = "sin(position.x * 4 + time) * 0.1";

pub const EXPRESSION: &str = "field.expression";

/// Whether a formula differs from place to place whatever is wired into it.
pub fn reads_the_surface(formula: &str) -> bool {
    parser::variables(formula).iter().any(|word| matches!(*word, "position" | "normal" | "uv" | "view"))
}

pub fn node() -> NodeType {
    let help = "A formula in one node, such as sin(position.x * 4 + time) * 0.1.";
    let mut node = NodeType::new(EXPRESSION, "Expression", Category::Field, help).input(
        Input::text("expression", "Expression", FIRST_FORMULA).help(
            "It can use position, normal, uv, view, time, pi and any names of your own, which become inputs; + - * / % ^ and comparisons; .x .y .z .xy; and functions such as sin, clamp, mix, smoothstep, length, noise, vec2(x, y) and vec(x, y, z).",
        ),
    );
    for id in NUMBERS {
        node = node.input(any_number(id, id, 0.0).field().help("A number that the formula can use by this name."));
    }
    for id in VECTORS {
        node = node
            .input(Input::vector(id, id, [0.0; 3]).field().help("A vector or a colour that it can use by this name."));
    }
    node = node.input(
        Input::text("names", "Names", "")
            .help("What the formula calls the inputs below, with commas between. The editor keeps it."),
    );
    for id in NAMED {
        node = node
            .input(any_number(id, id, 0.0).field_of_any_width().help("A number, or any field that is wired into it."));
    }
    node.shown_by(naming::show)
        .field("value", "Value", Type::Number, "The result. Of a vector, the average.", |cx| {
            let result = result(cx)?;
            Ok(if result.width() == 1 {
                result
            } else {
                functions::dot(&result, &(result.width() as f32).recip().into())
            })
        })
        .field("vector", "Vector", Type::Vector, "The result. A number is repeated, and a pair gets a Z of 0.", |cx| {
            Ok(result(cx)?.widened(3))
        })
}

fn result(cx: &mut Context) -> Result<Field> {
    Ok(Field::clone(&*cx.shared(parsed)?))
}

fn parsed(cx: &mut Context) -> Result<Field> {
    let text = cx.text("expression")?;
    let given = cx.text("names")?;
    let given = naming::names_in(&given);
    let mut names = [&BUILT_IN[..], &NUMBERS, &VECTORS, &given].concat();
    names.retain(|name| !name.is_empty());
    parser::parse(&text, &names, &mut |name| {
        Ok(match name {
            "position" => Read::Position.into(),
            "normal" => Read::Normal.into(),
            "uv" => super::uv(0).widened(2),
            "view" => Read::View.into(),
            "time" => Field::time(),
            "pi" => std::f32::consts::PI.into(),
            _ => cx.field(given.iter().position(|other| *other == name).map_or(name, |slot| NAMED[slot]))?,
        })
    })
}
