//! Maths on vectors.

use kiln_graph::Result;
use kiln_graph::eval::Context;
use kiln_graph::node::{Category, Handle, Input, NodeType};
use kiln_graph::value::Type;
use kiln_graph::value::field::{Field, Op};

use crate::choice::choice;
use crate::inputs::any_number;

choice! {
    enum Operation {
        Add("add", "Add"),
        Subtract("subtract", "Subtract"),
        Multiply("multiply", "Multiply"),
        Divide("divide", "Divide"),
        Scale("scale", "Scale"),
        Cross("cross", "Cross product"),
        Dot("dot", "Dot product"),
        Distance("distance", "Distance"),
        Length("length", "Length"),
        Normalize("normalize", "Normalise"),
        Project("project", "Project onto B"),
        Reflect("reflect", "Reflect in B"),
        Minimum("minimum", "Minimum"),
        Maximum("maximum", "Maximum"),
        Modulo("modulo", "Modulo"),
        Absolute("absolute", "Absolute"),
        Floor("floor", "Floor"),
        Fraction("fraction", "Fraction"),
        Sine("sine", "Sine"),
    }
}

const WITH_TWO: &[&str] = &[
    "add", "subtract", "multiply", "divide", "cross", "dot", "distance", "project", "reflect", "minimum", "maximum",
    "modulo",
];

pub fn nodes() -> [NodeType; 2] {
    let vector = |id, label, default| Input::vector(id, label, default).field();
    [
        NodeType::new(
            "value.vector_maths",
            "Vector Maths",
            Category::Value,
            "Math on vectors or colours. What has no answer gives 0.",
        )
        .input(
            Input::choice("operation", "Operation", Operation::OPTIONS).help("Most work on each of the three numbers."),
        )
        .input(vector("a", "A", [0.0; 3]).help("The first vector."))
        .input(vector("b", "B", [0.0; 3]).when("operation", WITH_TWO).help("The second vector."))
        .input(
            any_number("scale", "Scale", 1.0)
                .slider(0.0..=10.0)
                .when("operation", &["scale"])
                .field()
                .help("What to multiply A by."),
        )
        .field("vector", "Vector", Type::Vector, "The result. A number is repeated.", |cx| Ok(result(cx)?.widened(3)))
        .field(
            "value",
            "Value",
            Type::Number,
            "A dot product, a distance or a length; else the result's length.",
            |cx| {
                let result = result(cx)?;
                Ok(if result.width() == 1 { result } else { result.then(Op::Length) })
            },
        ),
        NodeType::new("value.rotate", "Rotate", Category::Value, "Turns a point or a direction about an axis.")
            .input(vector("vector", "Vector", [0.0; 3]).help("What to turn, such as Position."))
            .input(vector("centre", "Centre", [0.0; 3]).unit("m").handle(Handle::Point).help("A point on the axis."))
            .input(
                vector("axis", "Axis", [0.0, 1.0, 0.0])
                    .handle(Handle::Direction(Some("centre")))
                    .help("Its direction."),
            )
            .input(
                any_number("angle", "Angle", 0.0)
                    .slider(-180.0..=180.0)
                    .unit("°")
                    .field()
                    .help("Anticlockwise, seen from the axis's tip."),
            )
            .field("vector", "Vector", Type::Vector, "Where it goes.", |cx| Ok(cx.field("vector")? + way(cx)?))
            .field("offset", "Offset", Type::Vector, "The way there, for Set Position.", way),
    ]
}

fn result(cx: &mut Context) -> Result<Field> {
    let operation = Operation::read(cx, "operation")?;
    cx.note(operation.label().into());
    let a = cx.field("a")?;
    let b = if WITH_TWO.contains(&operation.id()) { cx.field("b")? } else { 0.0.into() };
    Ok(match operation {
        Operation::Add => a + b,
        Operation::Subtract => a - b,
        Operation::Multiply => a * b,
        Operation::Divide => a / b,
        Operation::Scale => a * cx.field("scale")?,
        Operation::Cross => a.cross(b),
        Operation::Dot => a.dot(b),
        Operation::Distance => (a - b).then(Op::Length),
        Operation::Length => a.then(Op::Length),
        Operation::Normalize => a.normalized(),
        Operation::Project => &b * (a.dot(&b) / b.dot(&b)),
        Operation::Reflect => &a - &b * (a.dot(&b) / b.dot(&b) * 2.0),
        Operation::Minimum => a.with(Op::Minimum, b),
        Operation::Maximum => a.with(Op::Maximum, b),
        Operation::Modulo => a.with(Op::Modulo, b),
        Operation::Absolute => a.then(Op::Absolute),
        Operation::Floor => a.then(Op::Floor),
        Operation::Fraction => a.then(Op::Fraction),
        Operation::Sine => a.then(Op::Sine),
    })
}

fn way(cx: &mut Context) -> Result<Field> {
    let arm = cx.field("vector")? - cx.field("centre")?;
    let half = cx.field("angle")? * 0.5f32.to_radians();
    let axis = cx.field("axis")?.normalized() * half.then(Op::Sine);
    Ok(axis.cross(axis.cross(&arm) + arm * half.then(Op::Cosine)) * 2.0)
}
