use glam::Vec3;
use kiln_graph::Result;
use kiln_graph::eval::Context;
use kiln_graph::node::{Category, Handle, Input, NodeType};
use kiln_graph::value::Type;
use kiln_graph::value::field::{Field, Op};

use super::{position, position_input};
use crate::choice::choice;

choice! {
    enum Shape {
        Sphere("sphere", "Sphere"),
        Box("box", "Box"),
        Plane("plane", "Plane"),
        Cylinder("cylinder", "Cylinder"),
        Ring("ring", "Ring"),
    }
}

pub fn node() -> NodeType {
    let help = "How far each place is from a shape's surface: below 0 inside it, and above 0 outside.";
    NodeType::new("field.distance", "Distance to Shape", Category::Field, help)
        .input(
            Input::choice("shape", "Shape", Shape::OPTIONS)
                .help("A cylinder has no ends, and a ring is a circle's line."),
        )
        .input(position_input())
        .input(
            Input::vector("centre", "Centre", [0.0; 3])
                .unit("m")
                .handle(Handle::Point)
                .field()
                .help("The shape's middle."),
        )
        .input(
            Input::number("radius", "Radius", 0.5, 0.0..=1e9)
                .slider(0.0..=5.0)
                .unit("m")
                .when("shape", &["sphere", "cylinder", "ring"])
                .field()
                .help("A sphere of 0 is a point."),
        )
        .input(
            Input::vector("size", "Size", [1.0; 3]).unit("m").when("shape", &["box"]).field().help("The box's sides."),
        )
        .input(
            Input::vector("axis", "Axis", [0.0, 1.0, 0.0])
                .handle(Handle::Direction(Some("centre")))
                .when("shape", &["plane", "cylinder", "ring"])
                .field()
                .help("The way that a plane or a ring faces, or that a cylinder runs."),
        )
        .field("distance", "Distance", Type::Number, "In the position's units.", distance)
}

fn distance(cx: &mut Context) -> Result<Field> {
    let shape = Shape::read(cx, "shape")?;
    cx.note(shape.label().into());
    let at = position(cx)? - cx.field("centre")?;
    Ok(match shape {
        Shape::Sphere => at.then(Op::Length) - cx.field("radius")?,
        Shape::Box => {
            let beyond = at.then(Op::Absolute) - cx.field("size")?.then(Op::Absolute) * 0.5;
            let deepest =
                beyond.component(0).with(Op::Maximum, beyond.component(1)).with(Op::Maximum, beyond.component(2));
            beyond.with(Op::Maximum, Vec3::ZERO).then(Op::Length) + deepest.with(Op::Minimum, 0.0)
        }
        Shape::Plane => at.dot(cx.field("axis")?.normalized()),
        Shape::Cylinder | Shape::Ring => {
            let axis = cx.field("axis")?.normalized();
            let along = at.dot(&axis);
            let across = (at - axis * &along).then(Op::Length) - cx.field("radius")?;
            if shape == Shape::Ring { Field::vector([across, along]).then(Op::Length) } else { across }
        }
    })
}
