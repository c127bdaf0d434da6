//! Buttons for a viewed Switch Mesh node, and the readouts of the node that it shows.

use egui::{Button, Rect, Ui};
use kiln_graph::document::{Edit, Socket};

use super::overlay::{self, Corner};
use crate::editor::session::Session;

/// Returns whether there is one.
pub fn show(ui: &mut Ui, rect: Rect, session: &mut Session, readouts: &mut Vec<String>) -> bool {
    let document = session.document().clone();
    let viewed = document.view.as_ref().and_then(|view| document.nodes.get_key_value(&view.node));
    let Some((&id, node)) =
        viewed.filter(|(_, node)| node.type_id == "mesh.switch" && !node.wires.contains_key("show"))
    else {
        return false;
    };
    let (choice, names) =
        (Socket::new(id, "show"), session.value(&Socket::new(id, "names")).as_str().unwrap_or_default().to_owned());
    let (now, names) = (session.value(&choice).as_f64(), names.split(',').map(str::trim).collect::<Vec<_>>());
    overlay::bar(ui, rect, Corner::Choices, |ui| {
        for (number, source) in
            (1..=6u8).rev().filter_map(|number| Some((number, node.wires_into(&format!("mesh{number}")).first()?)))
        {
            let name = names
                .get(usize::from(number) - 1)
                .filter(|name| !name.is_empty())
                .map_or(number.to_string(), |name| (*name).to_owned());
            let is_shown = now == Some(number.into());
            if ui.add(Button::selectable(is_shown, name)).clicked() {
                session.edit(Edit::Set(choice.clone(), number.into()));
            }
            for note in
                session.live.statuses.get(&source.node).filter(|_| is_shown).iter().flat_map(|status| &status.notes)
            {
                if !readouts.iter().any(|line| line.contains(note.as_str())) {
                    readouts.push(note.clone());
                }
            }
        }
    });
    true
}
