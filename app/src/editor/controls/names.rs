//! The list beside a text field that names an attribute, a material, a part, a bone or a clip of the node's mesh.

use egui::{Popup, Rect, ScrollArea, Ui};
use egui_phosphor::regular as icon;
use kiln_graph::document::{Edit, Socket};
use kiln_graph::node::Names;
use kiln_graph::value::mesh::Rig;
use kiln_graph::value::{Mesh, Value};
use kiln_nodes::geometry::column;
use kiln_nodes::geometry::parts::Parts;
use kiln_nodes::mesh::ANY_CLIP;

use crate::editor::naming::natural_key;
use crate::editor::session::Session;
use crate::editor::widgets::{cell, icon_button};

const MAX_LISTED: usize = 500;

fn naturally(mut names: Vec<String>) -> Vec<String> {
    names.sort_by_cached_key(|name| natural_key(name));
    names.truncate(MAX_LISTED);
    names
}

fn choices(mesh: &Mesh, names: Names) -> Vec<String> {
    let numbers = |name: &str| {
        let width = mesh
            .attribute(name)
            .map_or(if ["position", "normal"].contains(&name) { 3 } else { 1 }, |attribute| attribute.width());
        let axes = ["x", "y", "z", "w"].into_iter().take(if width > 1 { width } else { 0 });
        std::iter::once(name.to_owned()).chain(axes.map(|axis| format!("{name}.{axis}"))).collect::<Vec<_>>()
    };
    match names {
        Names::Attribute => column::names_in(mesh).into_iter().flat_map(numbers).collect(),
        Names::Result => ["value", "selection", "color", "position", "uv1"].map(String::from).into(),
        Names::Material => naturally(mesh.materials.iter().map(|material| material.name.clone()).collect()),
        Names::Part => naturally(Parts::of(mesh).names.to_vec()),
        Names::Bone => {
            naturally(mesh.rig.iter().flat_map(|rig| rig.bones.iter()).map(|bone| bone.name.clone()).collect())
        }
        Names::Clip => {
            let clips = naturally(mesh.rig.iter().flat_map(Rig::clip_names).collect());
            [String::new(), ANY_CLIP.to_owned()].into_iter().chain(clips).collect()
        }
    }
}

/// Takes the right end of the row, and leaves the rest for the field.
pub fn menu(ui: &mut Ui, session: &mut Session, socket: &Socket, label: &str, names: Names) {
    let row = ui.max_rect();
    let place = Rect::from_x_y_ranges(row.right() - 22.0..=row.right(), row.y_range());
    let button =
        cell(ui, place, |ui| icon_button(ui, icon::CARET_DOWN, &format!("List the choices for {label}"), false));
    ui.set_max_width(row.width() - 23.0);
    Popup::menu(&button).show(|ui| {
        let wire = match names {
            Names::Clip => Some(Socket::new(socket.node, "unplayed")),
            _ => session.document().nodes.get(&socket.node).and_then(|node| node.wires_into("mesh").first().cloned()),
        };
        let Some(Ok(Value::Mesh(mesh))) = wire.and_then(|wire| session.probe(&wire)) else {
            return drop(ui.weak("There is no mesh to list yet."));
        };
        ScrollArea::vertical().min_scrolled_height(300.0).max_height(300.0).show(ui, |ui| {
            ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
            for name in choices(&mesh, names) {
                let label = match name.as_str() {
                    "" => "Saved pose",
                    ANY_CLIP => "* A walk, or the first",
                    name => name,
                };
                ui.button(label).clicked().then(|| session.edit(Edit::Set(socket.clone(), name.into())));
            }
        });
    });
}
