use kiln_graph::Result;
use kiln_graph::eval::Context;
use kiln_graph::node::{Category, Input, NodeType};
use kiln_graph::value::field::Field;
use kiln_graph::value::{Type, Value};

pub fn node() -> NodeType {
    NodeType::new("value.time", "Time", Category::Value, "The timeline's time, sped up, slowed down or shifted.")
        .input(
            Input::number("speed", "Speed", 1.0, -1e6..=1e6)
                .slider(0.0..=10.0)
                .unit("×")
                .field()
                .help("Multiplies the time. 0 holds it at the offset."),
        )
        .input(
            Input::number("offset", "Offset", 0.0, -1e9..=1e9)
                .slider(-60.0..=60.0)
                .unit("s")
                .field()
                .help("Added after the speed."),
        )
        .output("seconds", "Seconds", Type::Number, "Time × speed + offset.", seconds)
        .or_field(|cx| Ok(Field::time() * cx.field("speed")? + cx.field("offset")?))
}

fn seconds(cx: &mut Context) -> Result<Value> {
    let (speed, offset) = (cx.number("speed")?, cx.number("offset")?);
    Ok(Value::Number(if speed == 0.0 { offset } else { cx.time() * speed + offset }))
}
