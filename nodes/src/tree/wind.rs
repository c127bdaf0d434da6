use kiln_graph::Result;
use kiln_graph::eval::Context;
use kiln_graph::node::{Category, Handle, Input, NodeType};
use kiln_graph::value::{Mesh, Type, Value};

use super::bend::{axis_input, bendable, with_bend};
use super::forces::Wind;

pub fn node() -> NodeType {
    NodeType::new(
        "tree.wind",
        "Wind",
        Category::Tree,
        "Sways each level of a tree, and flutters its leaves. It runs on the GPU.",
    )
    .input(Input::wire("mesh", "Mesh", Type::Mesh).help("A mesh with a hierarchy. One without sways along the axis."))
    .input(
        Input::vector("direction", "Direction", [1.0, 0.0, 0.3])
            .live()
            .handle(Handle::Direction(None))
            .help("Which way it blows."),
    )
    .input(
        Input::number("strength", "Strength", 0.5, 0.0..=20.0)
            .live()
            .slider(0.0..=3.0)
            .help("0.5 is a breeze, and 3 a storm."),
    )
    .input(Input::number("gusts", "Gusts", 0.6, 0.0..=1.0).live().help("How much the strength comes and goes."))
    .input(
        Input::number("flutter", "Flutter", 1.0, 0.0..=20.0)
            .live()
            .slider(0.0..=3.0)
            .help("How much the leaves tremble."),
    )
    .input(Input::number("speed", "Speed", 1.0, 0.0..=100.0).slider(0.0..=3.0).unit("×").help("How fast it all moves."))
    .input(axis_input())
    .output("mesh", "Mesh", Type::Mesh, "The mesh, swaying.", run)
}

fn run(cx: &mut Context) -> Result<Value> {
    let mesh = Mesh::clone(&*cx.shared(bendable)?);
    let wind = Wind {
        push: cx.uniform_field("direction")?.normalized() * cx.uniform_field("strength")?,
        gusts: cx.uniform_field("gusts")?,
        flutter: cx.uniform_field("flutter")?,
        speed: cx.float("speed")?,
    };
    with_bend(mesh, |effect| effect.wind = Some(wind))
}
