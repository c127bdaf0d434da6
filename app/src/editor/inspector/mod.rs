//! The inspector: the selected node's inputs, or else the project's parameters.

mod groups;
mod pin;
mod row_names;
mod tables;

use egui::{Align, Frame, Label, Layout, Rect, RichText, ScrollArea, Sense, Ui, pos2, vec2};
use egui_phosphor::regular as icon;
use kiln_graph::document::{Document, Edit, NodeId, Socket};
use kiln_graph::eval::Status;
use kiln_graph::node::layout::IN;
use kiln_graph::node::{Input, Kind, NodeType, Part};
use kiln_nodes::registry;

use super::controls::{field, formula, tooltip};
use super::problems::{frozen_text, is_about_freezing};
use super::session::Session;
use super::widgets::{capitalized, cell, duration_text, icon_button, section_title, text_field};
use super::{keyframes, naming, theme};

const BUTTON: f32 = 20.0;

pub fn show(ui: &mut Ui, session: &mut Session) {
    ui.painter().rect_filled(ui.max_rect(), 0.0, theme::PANEL);
    let document = session.document().clone();
    // A click elsewhere both ends the typing in a field and selects another node. The field needs this frame to commit.
    let memory = ui.id().with("shown node");
    let typing =
        ui.ctx().text_edit_focused() || ui.input(|input| input.pointer.any_down() || input.pointer.any_released());
    let last = ui.data(|data| data.get_temp::<(Option<NodeId>, bool)>(memory));
    let active = last.filter(|&(_, was_typing)| was_typing && typing).map_or(session.active(), |(last, _)| last);
    let is_typing = ui.ctx().text_edit_focused();
    ui.data_mut(|data| data.insert_temp(memory, (active, is_typing || typing && active != session.active())));
    if active != session.active() {
        ui.ctx().request_repaint();
    }

    ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
        Frame::new().inner_margin(10).show(ui, |ui| match active.filter(|id| document.nodes.contains_key(id)) {
            Some(id) => node(ui, session, &document, id),
            None => parameters(ui, session, &document),
        });
    });
}

fn section(ui: &mut Ui, title: &str) {
    ui.add_space(8.0);
    ui.label(section_title(title));
}

fn parameters(ui: &mut Ui, session: &mut Session, document: &Document) {
    ui.heading(&session.name);
    match session.selection.len() {
        0 | 1 => ui.weak("Select a node to see its inputs."),
        count => ui.weak(format!("{count} nodes are selected.")),
    };
    section(ui, "Parameters");
    if document.parameters.is_empty() {
        ui.weak(format!(
            "None yet. Press {} beside an input to list it here, and to set it from the command line.",
            icon::PUSH_PIN
        ));
    }
    for parameter in &document.parameters {
        let user = document
            .parameter_users(&parameter.name)
            .find_map(|user| Some((document.editable(&user, registry())?, user)));
        if let Some((input, socket)) = user {
            input_row(ui, session, &socket, input, &capitalized(&parameter.name.replace('_', " ")));
        }
    }
    // The nodes' errors and warnings are listed here too, for a user who sets parameters without the canvas.
    let with_problems: Vec<_> = session
        .live
        .statuses
        .iter()
        .filter(|(id, status)| {
            status.error.is_some() || !status.warnings.is_empty() || session.live.offers.contains_key(id)
        })
        .filter_map(|(&id, status)| Some((id, document.nodes.get(&id)?, status.clone())))
        .take(20)
        .collect();
    for (id, node, status) in with_problems {
        section(ui, node.title(registry()));
        problems(ui, &status);
        offer(ui, session, id);
    }
}

fn node(ui: &mut Ui, session: &mut Session, document: &Document, id: NodeId) {
    let node = &document.nodes[&id];
    let status = session.live.statuses.get(&id).cloned().unwrap_or_default();
    let Some(node_type) = registry().get(&node.type_id) else {
        ui.heading(&node.type_id);
        problems(ui, &status);
        ui.weak("It is kept as it is when the project is saved.");
        return;
    };
    ui.horizontal(|ui| {
        let (swatch, _) = ui.allocate_exact_size(vec2(5.0, 20.0), Sense::hover());
        ui.painter().rect_filled(swatch, 2.0, theme::category_color(node_type.category));
        ui.heading(if node_type.part == Part::Group { node.title(registry()) } else { node_type.label });
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| ui.weak(duration_text(status.duration)));
    });
    ui.weak(node_type.help);
    problems(ui, &status);
    offer(ui, session, id);
    if let Some(&cause) =
        session.live.frozen.get(&id).filter(|_| !status.warnings.iter().any(|warning| is_about_freezing(warning)))
    {
        boxed(ui, theme::FROZEN, &frozen_text(cause));
    }
    let members = session.live.statuses.iter().filter(|(member, status)| {
        status.error.is_some() && document.nesting(**member).skip(1).any(|group| group == id)
    });
    members.for_each(|(_, status)| problems(ui, status));
    status.notes.iter().for_each(|note| drop(ui.label(format!("{}  {note}", icon::INFO))));

    section(ui, "Inputs");
    let declared = node_type
        .inputs
        .iter()
        .filter(|input| node_type.part != Part::Group && document.matters(node, input, registry()))
        .map(|input| Socket::new(id, input.id));
    for socket in
        declared.chain(document.ports(id, Part::GroupInput, registry()).into_iter().map(|port| Socket::new(port, IN)))
    {
        let (Some(input), owner) = (document.editable(&socket, registry()), &document.nodes[&socket.node]) else {
            continue;
        };
        input_row(ui, session, &socket, input, &document.label(owner, input, registry()));
        if let Some(name) = owner.parameters.get(&socket.name) {
            let [label, field, _] = columns(ui);
            cell(ui, label, |ui| ui.label(RichText::new("    exposed as").small().weak()));
            if let Some(to) = cell(ui, field, |ui| text_field(ui, ui.id().with(&socket), "Parameter name", name, "")) {
                let to = to.trim().to_owned();
                let is_shared = document.parameter(&to).is_some();
                session.edit(if is_shared {
                    Edit::Expose(socket, to)
                } else {
                    Edit::RenameParameter { from: name.clone(), to }
                });
            }
        }
    }
    outputs(ui, session, document, id, node_type);
    if node_type.part == Part::Group {
        groups::show(ui, session, document, id);
    }
    section(ui, "Label");
    if let Some(label) = text_field(ui, ui.id().with((id, "label")), "Label", &node.label, node_type.label) {
        session.edit(Edit::Rename(id, label.trim().to_owned()));
    }
}

fn offer(ui: &mut Ui, session: &mut Session, id: NodeId) {
    if let Some(reason) = super::offers::reason(session, id) {
        ui.label(reason);
    }
    super::offers::button(ui, session, [id]);
}

fn problems(ui: &mut Ui, status: &Status) {
    let blocked = status.blocked.then(|| "waiting for an error upstream to be mended".to_owned());
    let errors = status.error.iter().map(|text| (theme::ERROR, text));
    for (color, text) in errors.chain(status.warnings.iter().chain(&blocked).map(|text| (theme::WARNING, text))) {
        boxed(ui, color, text);
    }
}

fn boxed(ui: &mut Ui, color: egui::Color32, text: &str) {
    Frame::new().fill(color.gamma_multiply(0.1)).corner_radius(4).inner_margin(6).show(ui, |ui| {
        ui.set_width(ui.available_width());
        ui.add(Label::new(formula::message(text, 13.0, color)).selectable(true).wrap());
    });
}

fn outputs(ui: &mut Ui, session: &mut Session, document: &Document, id: NodeId, node_type: &NodeType) {
    if !node_type.outputs.is_empty() {
        section(ui, "View an output");
    }
    ui.horizontal_wrapped(|ui| {
        for output in &node_type.outputs {
            let socket = Some(Socket::new(id, output.id));
            if ui
                .add(egui::Button::new(output.label).selected(document.view == socket))
                .on_hover_text(output.help)
                .clicked()
            {
                session.edit(Edit::View(socket));
            }
        }
    });
}

/// Takes up one row, and gives its places for the label, the field and the buttons.
fn columns(ui: &mut Ui) -> [Rect; 3] {
    let (_, row) = ui.allocate_space(vec2(ui.available_width(), field::HEIGHT));
    let (label, rest) = row.split_left_right_at_x(row.left() + (row.width() * 0.35).min(150.0));
    let (field, buttons) = rest.split_left_right_at_x(row.right() - 3.0 * BUTTON - 2.0);
    [label, field, Rect::from_min_max(pos2(buttons.left() + 2.0, buttons.top()), buttons.max)]
}

fn input_row(ui: &mut Ui, session: &mut Session, socket: &Socket, input: &Input, label: &str) {
    let document = session.document().clone();
    let node = &document.nodes[&socket.node];
    let [label_cell, field_cell, buttons] = columns(ui);
    cell(ui, label_cell, |ui| {
        ui.add(Label::new(label).truncate().show_tooltip_when_elided(false)).on_hover_ui(|ui| tooltip::help(ui, input))
    });

    let wires = node.wires_into(&socket.name);
    let [key, reset, pin] = [0.0, 1.0, 2.0]
        .map(|place| Rect::from_min_size(buttons.min + vec2(place * BUTTON, 0.0), vec2(BUTTON, field::HEIGHT)));
    let is_exposed = node.parameters.contains_key(&socket.name);
    pin::show(ui, pin, session, socket, input, label);
    if !wires.is_empty() || !input.has_value() {
        let titles: Vec<String> = wires.iter().map(|from| naming::wire_source(&document, from)).collect();
        let text = match wires {
            [] => RichText::new(if input.optional { "No wire (optional)" } else { "No wire" }).weak(),
            _ => RichText::new(format!("{}  {}", icon::PLUGS_CONNECTED, titles.join(", ")))
                .color(theme::type_color(input.ty())),
        };
        cell(ui, field_cell, |ui| ui.add(Label::new(text).truncate()));
        if !wires.is_empty()
            && cell(ui, reset, |ui| icon_button(ui, icon::X, &format!("Disconnect {label}"), false)).clicked()
        {
            session.edit_all(
                "Disconnect",
                wires.iter().map(|from| Edit::Disconnect { from: from.clone(), to: socket.clone() }).collect(),
            );
        }
        return;
    }

    let place = match field::wide_control_height(input) {
        Some(height) if formula::is_formula(input) => ui.allocate_space(vec2(ui.available_width(), height)).1,
        Some(height) => ui.allocate_space(vec2(ui.available_width(), 1.3 * height)).1,
        None => field_cell,
    };
    cell(ui, place, |ui| field::show(ui, session, socket, input));
    if input.can_be_animated() && !is_exposed {
        keyframes::button(ui, key, session, socket, label);
    }
    let (value, is_animated) = (session.value(socket), !node.keys_of(&socket.name).is_empty());
    let default = node.default.as_ref().unwrap_or(input.usual());
    let is_same = value == default || !matches!(input.kind, Kind::Table(_)) && input.read(value) == input.read(default);
    let is_default = is_same && !is_animated;
    if cell(ui, reset, |ui| {
        !is_default
            && (!input.optional || node.default.is_some())
            && icon_button(ui, icon::ARROW_COUNTER_CLOCKWISE, &format!("Reset {label}"), false).clicked()
    }) {
        session.edit_all(
            "Reset",
            vec![Edit::SetKeyframes(socket.clone(), Vec::new()), Edit::Set(socket.clone(), default.clone())],
        );
    }
    if let Kind::Table(table) = input.kind {
        ui.push_id(socket, |ui| tables::show(ui, session, socket, table));
    }
}
