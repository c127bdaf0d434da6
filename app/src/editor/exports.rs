//! Export nodes from the menu bar: the choice of engine, and a node for a project that has none.

use egui::{ComboBox, Ui};
use kiln_graph::document::{Edit, Node, NodeId, Socket};
use kiln_graph::value::Type;
use kiln_nodes::engines::{ENGINES, EXPORT};
use kiln_nodes::registry;

use super::session::{Session, Tone};
use super::widgets::name_widget;
use crate::fields::is_field_view;

const EXPORT_VAT: &str = "export.vat";

/// The inputs that choose an engine.
fn inputs(session: &Session) -> Vec<Socket> {
    session
        .document()
        .nodes
        .iter()
        .filter(|(_, node)| [EXPORT, EXPORT_VAT].contains(&node.type_id.as_str()))
        .map(|(&id, _)| Socket::new(id, "engine"))
        .collect()
}

/// The edits that wire the viewed output into a new export node, right of all others.
fn attach(session: &Session, type_id: &str) -> Option<(NodeId, Vec<Edit>)> {
    let document = session.document();
    let (from, id) = (document.view.clone()?, document.free_id());
    let viewed = document.nodes.get(&from.node)?;
    let right = document.nodes.values().filter(|node| node.group == viewed.group).map(|node| node.position[0]).max()?;
    let node = Node { group: viewed.group, ..Node::new(type_id, [right.saturating_add(240), viewed.position[1]]) };
    Some((
        id,
        vec![
            Edit::Add(id, node),
            Edit::Connect { from, to: Socket::new(id, registry().get(type_id)?.inputs.first()?.id) },
        ],
    ))
}

/// Whether there is something to export. A project with no export node gets one for what is viewed.
pub fn ensure_node(session: &mut Session) -> bool {
    let document = session.document().clone();
    if document
        .nodes
        .keys()
        .any(|&id| document.node_type(id, registry()).is_some_and(|declared| declared.export.is_some()))
    {
        return true;
    }
    let fitting = match document.view.as_ref().and_then(|view| document.output_type(view, registry())) {
        Some(Type::Mesh) => attach(session, "export.mesh"),
        Some(Type::Image) => attach(session, "export.image"),
        _ => None,
    };
    let is_added = fitting.is_some_and(|(_, edits)| session.edit_all("Add Export Node", edits));
    match is_added {
        true => session.tell(Tone::Done, "added an export node for what is viewed"),
        false => {
            session.tell(Tone::Warning, "there is nothing to export; view a mesh or an image, or add an export node")
        }
    }
    is_added
}

/// A project with no node that exports for an engine gets one, on the mesh that is viewed.
fn choose(session: &mut Session, engine: &str) {
    let mut edits: Vec<Edit> = inputs(session).into_iter().map(|input| Edit::Set(input, engine.into())).collect();
    if edits.is_empty() && engine != ENGINES[0].0 {
        let shown = session
            .live
            .view
            .as_ref()
            .and_then(|view| view.shown.model())
            .filter(|model| !model.mesh.layers.is_empty() && !is_field_view(&model.mesh));
        let Some((id, added)) = shown.and_then(|_| attach(session, EXPORT)) else {
            return session
                .tell(Tone::Warning, "first view a mesh that carries an effect, such as Set Surface or Wind");
        };
        edits = added;
        edits.extend([
            Edit::Set(Socket::new(id, "name"), session.name.as_str().into()),
            Edit::Expose(Socket::new(id, "engine"), session.document().free_parameter_name("engine")),
            Edit::Set(Socket::new(id, "engine"), engine.into()),
        ]);
    }
    session.edit_all("Choose Engine", edits);
}

pub fn menu(ui: &mut Ui, session: &mut Session) {
    let chosen = inputs(session)
        .first()
        .and_then(|input| ENGINES.iter().find(|(id, _)| session.value(input) == id))
        .unwrap_or(&ENGINES[0]);
    let menu = ComboBox::from_id_salt("engine").selected_text(chosen.1).show_ui(ui, |ui| {
        for (id, label) in ENGINES {
            ui.selectable_label(*id == chosen.0, *label).clicked().then(|| choose(session, id));
        }
    });
    name_widget(
        &menu.response.on_hover_text("The export adds a folder with this engine's shader, code and import settings."),
        "Export for",
    );
}
