//! Buttons that show each level of detail that Export for Engine takes, and from where a game first shows it.

use egui::{Button, TextWrapMode, Ui};
use kiln_graph::document::{Edit, NodeId, Socket};
use kiln_nodes::engines::{EXPORT, FAR_INPUTS};
use kiln_nodes::registry;

use crate::editor::session::Session;
use crate::render::{Camera, Model};

/// The export node with several levels that is nearest to what is viewed, and the output that each of its levels takes.
fn levels(session: &Session) -> Option<(NodeId, Vec<Socket>)> {
    let document = session.document();
    let view = document.resolve(document.view.as_ref()?, registry())?;
    let mut exports = Vec::new();
    for (&id, node) in document.nodes.iter().filter(|(_, node)| node.type_id == EXPORT) {
        let inputs = std::iter::once("mesh").chain(FAR_INPUTS.iter().map(|inputs| inputs.mesh));
        let sources = Vec::from_iter(
            inputs.map_while(|input| document.resolve(node.wires_into(input).first()?, registry()).cloned()),
        );
        if sources.len() > 1 {
            exports.push((id, sources));
        }
    }
    exports.into_iter().min_by_key(|(id, sources)| (!sources.contains(view), !session.selection.contains(id)))
}

pub fn buttons(ui: &mut Ui, session: &mut Session, model: &Model, camera: &mut Camera) {
    let Some((export, sources)) = levels(session) else { return };
    let document = session.document().clone();
    let view = document.view.as_ref().and_then(|view| document.resolve(view, registry()));
    let shown = sources.iter().position(|source| view == Some(source));
    let [min, max] = model.geometry.bounds;
    // The first level gives way where the second starts.
    let start = shown.map(|index| &FAR_INPUTS[index.max(1) - 1]).and_then(|inputs| {
        let typed = session.value(&Socket::new(export, inputs.distance)).as_f64()?;
        let is_wired = !document.nodes[&export].wires_into(inputs.distance).is_empty();
        (!is_wired).then(|| inputs.start(typed as f32, min.distance(max)))
    });
    for (index, source) in sources.iter().enumerate() {
        let button = Button::selectable(shown == Some(index), format!("Detail {}", index + 1));
        if ui.add(button.wrap_mode(TextWrapMode::Extend)).clicked() {
            session.edit(Edit::View(Some(source.clone())));
        }
    }
    if let Some(start) = start {
        let help = "Moves the camera to where a game switches. Press the levels in turn to see the change.";
        if ui.add(Button::new("From the switch").wrap_mode(TextWrapMode::Extend)).on_hover_text(help).clicked() {
            camera.focus = min.midpoint(max);
            camera.distance = start;
        }
    }
    ui.add_space(10.0);
}
