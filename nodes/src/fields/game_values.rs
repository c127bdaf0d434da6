//! Values that a game sets by name.

use glam::{Vec3, Vec4};
use kiln_graph::document::{Document, Node};
use kiln_graph::eval::Context;
use kiln_graph::node::{Category, Handle, Input, NodeType, Showing};
use kiln_graph::value::field::{Field, Meaning, Op, Rate, Source, Uniform};
use kiln_graph::value::{Json, Type};
use kiln_graph::{Result, fail};

use crate::choice::choice;
use crate::inputs::any_number;

/// Their ids. Each has the inputs `name` and `value`.
pub const GAME_VALUES: [&str; 3] = ["field.game_value", "field.game_vector", "field.game_color"];

/// What the uniform of an animated Game Value holds until the game sets it, so that players need no flag for that.
const NOT_SET: f32 = 1e15;

choice! {
    enum Kind {
        Point("point", "A point"),
        Direction("direction", "A direction"),
        Numbers("numbers", "Three numbers"),
    }
}

pub fn nodes() -> [NodeType; 3] {
    let node = |id, label, help, name| {
        NodeType::new(id, label, Category::Field, help).input(
            Input::text("name", "Name", name).help("What the game calls it. Nodes of one name are set together."),
        )
    };
    let until_set = "What it is until the game sets it. Keyframes play until then too.";
    let waits = || {
        let help = "In a game its keyframes wait for play or seek, so that the effect is at rest until it is wanted.";
        Input::switch("waits", "Wait for play", false).help(help)
    };
    [
        node(GAME_VALUES[0], "Game Value", "A number that the game sets as it runs, such as how far a dissolve has come.", "amount")
            .input(any_number("value", "Value", 0.5).live().help(until_set))
            .input(any_number("least", "Least", 0.0).fixed().help("Where its slider starts, in Kiln and in the engine. A game may set less."))
            .input(any_number("most", "Most", 1.0).fixed().slider(0.0..=10.0).help("Where its slider ends."))
            .shown_by(slider)
            .input(waits())
            .field("value", "Value", Type::Number, "The number.", |cx| game_value(cx, 1, Meaning::Plain)),
        node(GAME_VALUES[1], "Game Vector", "A vector that the game sets as it runs, such as where the player is.", "point")
            .input(Input::vector("value", "Value", [0.0; 3]).handle(Handle::Point).live().help(until_set))
            .input(Input::choice("kind", "Is", Kind::OPTIONS).help(
                "The game gives a point or a direction in the model's space, in its own axes and units. Three numbers arrive as they are.",
            ))
            .input(waits())
            .field("value", "Value", Type::Vector, "The vector.", |cx| {
                let meaning = match Kind::read(cx, "kind")? {
                    Kind::Point => Meaning::Metres,
                    Kind::Direction => Meaning::Direction,
                    Kind::Numbers => Meaning::Plain,
                };
                game_value(cx, 3, meaning)
            }),
        node(GAME_VALUES[2], "Game Colour", "A colour that the game sets as it runs, such as a team's.", "tint")
            .input(Input::color("value", "Value", Vec3::new(0.1, 0.45, 1.0)).live().help(until_set))
            .input(waits())
            .field("value", "Value", Type::Color, "The colour.", |cx| game_value(cx, 3, Meaning::Color)),
    ]
}

fn slider(document: &Document, node: &Node, input: &Input) -> Showing {
    let end = |id, default| document.setting_of(node, id).and_then(Json::as_f64).unwrap_or(default);
    let (least, most) = (end("least", 0.0), end("most", 1.0));
    if input.id == "value" && least < most { Showing::Spanning(least..=most) } else { Showing::AsDeclared }
}

fn game_value(cx: &mut Context, width: usize, meaning: Meaning) -> Result<Field> {
    let name = cx.text("name")?.trim().to_owned();
    if name.is_empty() {
        fail!("give it a name, by which the game can set it");
    }
    cx.note(name.clone());
    let mut keyed = cx.uniform_field("value")?;
    let first = keyed.at(0.0);
    let range = if width == 1 { [cx.float("least")?, cx.float("most")?] } else { [0.0, 1.0] };
    if range[0] >= range[1] {
        fail!("Least must be below Most");
    }
    let uniform = |value| {
        Field::from(Uniform {
            name: "kiln_game_value",
            width,
            meaning,
            source: Source::GameValue { name, value, first, range },
        })
    };
    if keyed.rate() == Rate::Constant {
        return Ok(uniform(first));
    }
    let of_game = uniform(Vec4::splat(NOT_SET));
    let is_set = of_game.component(0).then(Op::Absolute).reaches(NOT_SET / 10.0).complement();
    if cx.switch("waits")? {
        keyed = keyed.rewritten(|term| (*term == Field::time()).then(Field::cued_time));
    }
    Ok(keyed.mix(of_game, is_set))
}
