use kiln_graph::node::{Category, Input, NodeType};
use kiln_graph::value::Type;
use kiln_graph::value::field::Input as Read;

use crate::inputs::any_number;

pub fn node() -> NodeType {
    let help = "Shades a surface as if a height were added to it. Wire it into Set Surface's Normal.";
    NodeType::new("field.bump", "Bump", Category::Field, help)
        .input(any_number("height", "Height", 0.0).field().help("A pattern, such as noise."))
        .input(
            any_number("depth", "Depth", 0.02)
                .slider(0.0..=0.2)
                .unit("m")
                .field()
                .help("How high a height of 1 stands."),
        )
        .input(
            Input::wire("normal", "Normal", Type::Vector)
                .optional()
                .field()
                .help("The normal to tilt. Without a wire, the surface's own."),
        )
        .field("normal", "Normal", Type::Vector, "The tilted normal.", |cx| {
            let normal = cx.optional_field("normal")?.unwrap_or(Read::Normal.into());
            Ok((normal - cx.field("height")?.surface_gradient() * cx.field("depth")?).normalized())
        })
}
