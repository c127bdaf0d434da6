//! Plain values, and the nodes that join numbers into vectors and colours and split them again.

use glam::Vec3;
use kiln_graph::Result;
use kiln_graph::eval::Context;
use kiln_graph::node::{Category, Handle, Input, NodeType};
use kiln_graph::value::field::{Field, Op};
use kiln_graph::value::{Type, Value};

use crate::inputs::any_number;

pub fn nodes() -> Vec<NodeType> {
    let node = |id, label, help| NodeType::new(id, label, Category::Value, help);
    let axis = |id, label| any_number(id, label, 0.0).slider(-5.0..=5.0).field().help("One of its three numbers.");
    vec![
        node("value.number", "Number", "One number, to feed several inputs or to animate.")
            .input(any_number("value", "Value", 1.0).slider(0.0..=10.0).field().help("The number."))
            .output("value", "Value", Type::Number, "The number.", |cx| cx.value("value"))
            .or_field(|cx| cx.field("value")),
        node("value.vector", "Vector", "A point or a direction, which can be dragged in the viewport.")
            .input(Input::vector("value", "Value", [0.0; 3]).handle(Handle::Point).field().help("X, Y and Z."))
            .output("value", "Value", Type::Vector, "The vector.", |cx| cx.value("value"))
            .or_field(|cx| cx.field("value")),
        node("value.color", "Colour", "One colour, to feed several inputs or to animate.")
            .input(Input::color("value", "Value", Vec3::new(0.8, 0.25, 0.05)).field().help("The colour."))
            .output("value", "Value", Type::Color, "The colour.", |cx| cx.value("value"))
            .or_field(|cx| cx.field("value")),
        node("value.toggle", "Toggle", "On or off, for switch inputs.")
            .input(Input::switch("on", "On", false).help("Turns it on."))
            .input(
                any_number("number", "Or above 0", 0.0)
                    .help("It is also on while this is above 0, as a comparison in Maths is."),
            )
            .output("value", "Value", Type::Switch, "On or off.", |cx| {
                Ok(Value::Switch(cx.switch("on")? || cx.number("number")? > 0.0))
            }),
        node(
            "value.combine",
            "Combine XYZ",
            "Joins three numbers into a vector, or into a colour as red, green and blue.",
        )
        .input(axis("x", "X"))
        .input(axis("y", "Y"))
        .input(axis("z", "Z"))
        .output("vector", "Vector", Type::Vector, "X, Y and Z.", |cx| {
            Ok(Value::Vector(Vec3::new(cx.float("x")?, cx.float("y")?, cx.float("z")?)))
        })
        .or_field(combined)
        .output("color", "Colour", Type::Color, "The same, as linear light.", |cx| {
            Ok(Value::Color(Vec3::new(cx.float("x")?, cx.float("y")?, cx.float("z")?).max(Vec3::ZERO)))
        })
        .or_field(|cx| Ok(combined(cx)?.with(Op::Maximum, 0.0))),
        node("value.separate", "Separate XYZ", "Splits a vector into its numbers.")
            .input(Input::vector("vector", "Vector", [0.0; 3]).field().help("The vector."))
            .output("x", "X", Type::Number, "Its first number.", |cx| Ok(f64::from(cx.vector("vector")?.x).into()))
            .or_field(|cx| Ok(cx.field("vector")?.component(0)))
            .output("y", "Y", Type::Number, "Its second.", |cx| Ok(f64::from(cx.vector("vector")?.y).into()))
            .or_field(|cx| Ok(cx.field("vector")?.component(1)))
            .output("z", "Z", Type::Number, "Its third.", |cx| Ok(f64::from(cx.vector("vector")?.z).into()))
            .or_field(|cx| Ok(cx.field("vector")?.component(2)))
            .output("length", "Length", Type::Number, "Its length.", |cx| {
                Ok(cx.vector("vector")?.as_dvec3().length().into())
            })
            .or_field(|cx| Ok(cx.field("vector")?.then(Op::Length))),
    ]
}

fn combined(cx: &mut Context) -> Result<Field> {
    Ok(Field::vector([cx.field("x")?, cx.field("y")?, cx.field("z")?]))
}
