//! The choice of engine beside the Export button. It is the `engine` of the project's Export for Engine nodes.

use egui::{ComboBox, Ui};
use kiln_graph::document::{Edit, Node, Socket};
use kiln_nodes::engines::{ENGINES, EXPORT};

use super::session::{Session, Tone};
use super::widgets::name_widget;

fn inputs(session: &Session) -> Vec<Socket> {
    session.document().nodes.iter().filter(|(_, node)| node.type_id == EXPORT).map(|(&id, _)| Socket::new(id, "engine")).collect()
}

/// A project with no such node gets one, on the mesh that is viewed.
fn choose(session: &mut Session, engine: &str) {
    let (document, mut edits) = (session.document().clone(), Vec::new());
    edits.extend(inputs(session).into_iter().map(|input| Edit::Set(input, engine.into())));
    if edits.is_empty() && engine != ENGINES[0].0 {
        let shown = session.live.view.as_ref().and_then(|view| view.shown.model()).filter(|model| model.mesh.effects != Default::default());
        let Some((from, viewed)) = document.view.clone().filter(|_| shown.is_some()).and_then(|view| Some((view.clone(), document.nodes.get(&view.node)?))) else {
            return session.tell(Tone::Warning, "first view a mesh from Lava Material, Visibility Mask, Bend, Wind or Displace");
        };
        let (id, right) = (document.free_id(), document.nodes.values().filter(|node| node.group == viewed.group).map(|node| node.position[0]).max());
        let node = Node { group: viewed.group, ..Node::new(EXPORT, [right.unwrap_or(0).saturating_add(240), viewed.position[1]]) };
        edits = vec![
            Edit::Add(id, node),
            Edit::Connect { from, to: Socket::new(id, "mesh") },
            Edit::Set(Socket::new(id, "name"), session.name.as_str().into()),
            Edit::Expose(Socket::new(id, "engine"), document.free_parameter_name("engine")),
            Edit::Set(Socket::new(id, "engine"), engine.into()),
        ];
    }
    session.edit_all("Choose Engine", edits);
}

pub fn menu(ui: &mut Ui, session: &mut Session) {
    let chosen = inputs(session).first().and_then(|input| ENGINES.iter().find(|(id, _)| session.value(input) == id)).unwrap_or(&ENGINES[0]);
    let menu = ComboBox::from_id_salt("engine").selected_text(chosen.1).show_ui(ui, |ui| {
        for (id, label) in ENGINES {
            ui.selectable_label(*id == chosen.0, *label).clicked().then(|| choose(session, id));
        }
    });
    name_widget(&menu.response.on_hover_text("The export adds a folder with this engine's shader, code and import settings."), "Export for");
}
