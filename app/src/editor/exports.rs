//! Export nodes from the menu bar: the choice of engine, a node for a project that has none, and a group for them all.

use std::collections::BTreeSet;

use egui::{ComboBox, Ui};
use kiln_graph::document::extras::ENGINE;
use kiln_graph::document::{Document, Edit, Node, NodeId, Socket};
use kiln_graph::node::Part;
use kiln_graph::node::layout::{IN, OUT};
use kiln_graph::value::Type;
use kiln_graph::{Result, fail};
use kiln_nodes::engines::{ENGINES, EXPORT};
use kiln_nodes::registry;

use super::naming;
use super::session::{Session, Tone, apply_all};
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

pub fn is_export(document: &Document, id: NodeId) -> bool {
    document.node_type(id, registry()).is_some_and(|declared| declared.export.is_some())
}

/// Right of all that lies in `group`, and level with `beside`.
fn free_place(document: &Document, group: Option<NodeId>, beside: NodeId) -> [i32; 2] {
    let right = document.nodes.values().filter(|node| node.group == group).map(|node| node.position[0]).max();
    [right.unwrap_or(0).saturating_add(240), document.nodes[&beside].position[1]]
}

/// Leads an output out of the groups around it, through sockets that they have or get.
fn lead_out(document: &mut Document, mut from: Socket) -> Result<Socket> {
    loop {
        let card = card_of(document, from.node);
        let Some(group) = document.nodes[&card].group else { return Ok(from) };
        let is_port = |reader: &Socket| card_of(document, reader.node) == group && reader.node != from.node;
        let existing = document.readers(&from).find(is_port).map(|port| port.node);
        let id = existing.unwrap_or_else(|| document.free_id());
        if existing.is_none() {
            let place = free_place(document, Some(group), card);
            let Some(port) = document.port_for(Part::GroupOutput, &from, group, place, registry()) else {
                fail!("a node of unknown type cannot be exported")
            };
            document.apply(Edit::Add(id, port), registry())?;
            document.apply(Edit::Connect { from, to: Socket::new(id, IN) }, registry())?;
        }
        from = Socket::new(id, OUT);
    }
}

/// The card that a node's output is on: a group's output is on the group.
fn card_of(document: &Document, id: NodeId) -> NodeId {
    document.nodes[&id].group.filter(|_| document.part(id, registry()) == Part::GroupOutput).unwrap_or(id)
}

/// Wires the viewed output into a new export node. That stands outside all groups, where it is seen.
fn attach(document: &mut Document, type_id: &str) -> Result<NodeId> {
    let Some((view, declared)) = document.view.clone().zip(registry().get(type_id)) else { fail!("nothing is viewed") };
    let from = lead_out(document, view)?;
    let (id, place) = (document.free_id(), free_place(document, None, card_of(document, from.node)));
    document.apply(Edit::Add(id, Node::of_type(declared, place)), registry())?;
    document.apply(Edit::Connect { from, to: Socket::new(id, declared.inputs[0].id) }, registry())?;
    Ok(id)
}

/// Folds the open canvas's export nodes into one group, with the nodes that serve only them.
pub fn fold(session: &mut Session) {
    let (document, here) = (session.document().clone(), session.group);
    let on_canvas = document.nodes.keys().copied().filter(|id| document.nodes[id].group == here);
    let mut folded: BTreeSet<NodeId> = on_canvas.clone().filter(|&id| is_export(&document, id)).collect();
    if folded.is_empty() {
        return session.tell(Tone::Warning, "there is no export node on this canvas");
    }
    let exported: BTreeSet<NodeId> = folded.iter().flat_map(|&id| document.upstream(id)).collect();
    let ends = document.nodes.keys().copied().filter(|id| !exported.contains(id));
    let needed: BTreeSet<NodeId> =
        ends.chain(document.view.as_ref().map(|view| view.node)).flat_map(|id| document.upstream(id)).collect();
    let serves_exports = |id: &NodeId| exported.contains(id) && !needed.contains(id);
    folded.extend(on_canvas.filter(serves_exports).filter(|_| document.view.is_some()));
    let mut made = None;
    let is_folded = session.change("Group Export Nodes", |document| {
        let (edits, group) = document.collapse(&folded, registry())?;
        apply_all(document, edits)?;
        document.apply(Edit::Rename(group, "Export".to_owned()), registry())?;
        made = Some(group);
        name_inputs(document, group)
    });
    if is_folded {
        session.selection = made.into_iter().collect();
    }
}

/// Names a group's inputs for what they bring: the output, or its node where outputs share a name.
fn name_inputs(document: &mut Document, group: NodeId) -> Result<()> {
    let mut inputs = Vec::new();
    for port in document.ports(group, Part::GroupInput, registry()) {
        let Some(from) = document.nodes[&port].wires_into(IN).first() else { continue };
        let name = naming::output_name(document, from);
        let Some((card, output)) = name.rsplit_once(" › ") else { continue };
        inputs.push((port, card.to_owned(), output.to_owned()));
    }
    for (port, card, output) in &inputs {
        let is_shared = inputs.iter().any(|other| other.0 != *port && other.2 == *output);
        document.apply(Edit::Rename(*port, if is_shared { card } else { output }.clone()), registry())?;
    }
    Ok(())
}

/// Whether there is something to export. A project with no export node gets one for what is viewed.
pub fn ensure_node(session: &mut Session) -> bool {
    if let Some(engine) = waiting_engine(session).filter(|_| shows_an_effect(session)) {
        choose(session, &engine);
    } else if waiting_engine(session).is_some() {
        session.tell(
            Tone::Warning,
            "to export for an engine, view a mesh that carries an effect, such as Set Surface or Wind",
        );
        return false;
    }
    let document = session.document().clone();
    if document.nodes.keys().any(|&id| is_export(&document, id)) {
        return true;
    }
    let fitting = match document.view.as_ref().and_then(|view| document.output_type(view, registry())) {
        Some(Type::Mesh) => Some("export.mesh"),
        Some(Type::Image) => Some("export.image"),
        _ => None,
    };
    let is_added = fitting
        .is_some_and(|type_id| session.change("Add Export Node", |document| attach(document, type_id).map(drop)));
    match is_added {
        true => session.tell(Tone::Done, "added an export node for what is viewed"),
        false => {
            session.tell(Tone::Warning, "there is nothing to export; view a mesh or an image, or add an export node")
        }
    }
    is_added
}

/// The one that has been chosen while no node exports for an engine.
fn waiting_engine(session: &Session) -> Option<String> {
    session.document().extra(ENGINE).ok().flatten().filter(|_| inputs(session).is_empty())
}

fn shows_an_effect(session: &Session) -> bool {
    session.live.viewed_model().map(|model| &model.mesh).is_some_and(|mesh| {
        let is_plain = mesh.layers.is_empty() && mesh.companions.is_empty() && mesh.rig.is_none();
        !is_plain && !is_field_view(mesh)
    })
}

/// A project with no node that exports for an engine gets one, on the effect that is viewed. With none in view, the
/// choice waits for the export.
fn choose(session: &mut Session, engine: &str) {
    let mut edits: Vec<Edit> = inputs(session).into_iter().map(|input| Edit::Set(input, engine.into())).collect();
    let needs_node = edits.is_empty() && engine != ENGINES[0].0;
    let gets_node = needs_node && shows_an_effect(session);
    session.change("Choose Engine", |document| {
        document.set_extra(ENGINE, Some(&engine).filter(|_| needs_node && !gets_node));
        if gets_node {
            let input = Socket::new(attach(document, EXPORT)?, "engine");
            edits = vec![
                Edit::Expose(input.clone(), document.free_parameter_name("engine")),
                Edit::Set(input, engine.into()),
            ];
        }
        apply_all(document, edits)
    });
}

pub fn menu(ui: &mut Ui, session: &mut Session) {
    let of_node = inputs(session).first().and_then(|input| session.value(input).as_str().map(str::to_owned));
    let engine = of_node.or_else(|| waiting_engine(session));
    let chosen = ENGINES.iter().find(|(id, _)| engine.as_deref() == Some(id)).unwrap_or(&ENGINES[0]);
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
