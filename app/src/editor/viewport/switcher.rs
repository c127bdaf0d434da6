//! Buttons for a viewed Switch Mesh node, and the readouts of the node that it shows.

use egui::{Button, TextWrapMode, Ui};
use kiln_graph::document::{Edit, Node, NodeId, Socket};

use crate::editor::session::Session;

fn viewed_switch(session: &Session) -> Option<(NodeId, &Node)> {
    let document = session.document();
    let (&id, node) = document.nodes.get_key_value(&document.view.as_ref()?.node)?;
    (node.type_id == "mesh.switch" && !node.wires.contains_key("show")).then_some((id, node))
}

pub fn is_viewed(session: &Session) -> bool {
    viewed_switch(session).is_some()
}

fn source(switch: &Node, number: u8) -> Option<&Socket> {
    switch.wires_into(&format!("mesh{number}")).first()
}

pub fn buttons(ui: &mut Ui, session: &mut Session) {
    let Some((id, node)) = viewed_switch(session) else { return };
    let choice = Socket::new(id, "show");
    let names = session.value(&Socket::new(id, "names")).as_str().unwrap_or_default();
    let mut clicked = None;
    for number in (1..=6u8).filter(|&number| source(node, number).is_some()) {
        let name = names.split(',').nth(usize::from(number) - 1).map(str::trim).filter(|name| !name.is_empty());
        let is_shown = session.value(&choice).as_f64() == Some(number.into());
        let button = Button::selectable(is_shown, name.map_or(number.to_string(), str::to_owned));
        if ui.add(button.wrap_mode(TextWrapMode::Extend)).clicked() {
            clicked = Some(number);
        }
    }
    ui.add_space(10.0);
    if let Some(number) = clicked {
        session.edit(Edit::Set(choice, number.into()));
    }
}

pub fn add_readouts(session: &Session, readouts: &mut Vec<String>) {
    let Some((id, node)) = viewed_switch(session) else { return };
    let shown = session.value(&Socket::new(id, "show")).as_f64().and_then(|number| source(node, number as u8));
    let Some(status) = shown.and_then(|shown| session.live.statuses.get(&shown.node)) else { return };
    for note in &status.notes {
        if !readouts.iter().any(|line| line.contains(note.as_str())) {
            readouts.push(note.clone());
        }
    }
}
