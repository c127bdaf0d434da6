//! What the tooltip of a socket says.

use egui::{RichText, Ui};
use kiln_graph::document::Socket;
use kiln_graph::node::{Input, Kind, Varying};
use kiln_graph::value::{Type, Value};
use kiln_nodes::geometry::column;

use crate::editor::session::Session;
use crate::editor::theme;
use crate::editor::widgets::capitalized;

pub fn describe(ui: &mut Ui, label: &str, ty: Type, help: &str) {
    ui.label(RichText::new(format!("{label}  ·  {}", ty.name())).color(theme::type_color(ty)));
    ui.label(help);
}

/// What flows through a socket now. `input` is its declaration, or `None` for an output.
pub fn socket_value(ui: &mut Ui, session: &mut Session, socket: &Socket, input: Option<&Input>) {
    let wire =
        session.document().nodes.get(&socket.node).and_then(|node| node.wires_into(&socket.name).last().cloned());
    let value = match (input, wire) {
        (None, _) => session.probe(socket),
        (Some(_), Some(wire)) => session.probe(&wire),
        (Some(input), None) if input.has_value() => Some(input.read(&session.value_now(socket))),
        (Some(_), None) => return,
    };
    ui.separator();
    match &value {
        Some(Ok(value)) => ui.strong(format!("= {}", value.summary())),
        Some(Err(error)) => ui.colored_label(theme::ERROR, capitalized(&error.to_string())),
        None => ui.weak("Evaluating…"),
    };
    if let Some(Ok(Value::Mesh(mesh))) = value {
        ui.weak(column::names_in(&mesh).join(", "));
    }
}

pub fn help(ui: &mut Ui, input: &Input) {
    describe(ui, input.label, input.ty(), input.help);
    if let Kind::Number(range) = &input.kind {
        ui.weak(format!("{} to {} {}  ·  default {}", range.hard.start(), range.hard.end(), input.unit, input.usual()));
    }
    if input.fixed {
        ui.weak("It cannot change with time.");
    }
    if input.varying == Varying::OverTime {
        ui.weak("It follows time and Game Values in a game.");
    }
}
