//! A choice between two values, for each type but meshes, whose switch has more inputs.

use glam::Vec3;
use kiln_graph::Result;
use kiln_graph::eval::Context;
use kiln_graph::node::{Category, Input, NodeType};
use kiln_graph::value::Type;

use crate::inputs::any_number;

type Slot = fn(&'static str, &'static str) -> Input;

pub fn nodes() -> [NodeType; 4] {
    let kinds: [(&str, &str, Category, Slot); 4] = [
        ("value.switch_number", "Switch Number", Category::Value, |id, label| any_number(id, label, 0.0)),
        ("value.switch_vector", "Switch Vector", Category::Value, |id, label| Input::vector(id, label, [0.0; 3])),
        ("value.switch_color", "Switch Colour", Category::Value, |id, label| Input::color(id, label, Vec3::ONE)),
        ("image.switch", "Switch Image", Category::Image, |id, label| Input::wire(id, label, Type::Image)),
    ];
    kinds.map(|(id, label, category, slot)| {
        let ty = slot("", "").ty();
        let side = |id, label| if ty.is_numeric() { slot(id, label).field() } else { slot(id, label) };
        let node = NodeType::new(id, label, category, "Passes on one of two values. The other is not evaluated.")
            .input(side("off", "Off").help("Passed on while the switch is off."))
            .input(side("on", "On").help("Passed on while it is on."))
            .input(Input::switch("switch", "Switch", false).help("Which to pass on. Toggle makes one from a number."))
            .output("value", "Value", ty, "The chosen value.", |cx| chosen(cx).and_then(|id| cx.value(id)));
        if ty.is_numeric() { node.or_field(|cx| chosen(cx).and_then(|id| cx.field(id))) } else { node }
    })
}

fn chosen(cx: &mut Context) -> Result<&'static str> {
    Ok(if cx.switch("switch")? { "on" } else { "off" })
}
