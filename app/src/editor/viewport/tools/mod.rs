//! What the left button does on the model. Each tool writes rows into a table input that feeds the view.

mod crease;
mod damage;
mod tree;

use egui::{Button, DragValue, Rect, Response, Ui};
use egui_phosphor::regular as icon;
use glam::Vec3;
use kiln_graph::document::Socket;
use kiln_graph::node::Table;
use kiln_nodes::mesh::bvh::Contact;

use super::overlay::{self, Corner};
use crate::editor::live::{Preview, Shown};
use crate::editor::session::Session;
use crate::editor::widgets::name_widget;
use crate::render::{Model, Shot};

/// The model under the pointer, in this frame.
pub struct Pointing<'a> {
    pub response: &'a Response,
    pub model: &'a Model,
    pub ray: Option<(Vec3, Vec3)>,
    pub contact: Option<Contact>,
    /// The left button went down on the model in this frame, or did so earlier and is still down.
    pub pressed: bool,
    pub held: bool,
}

impl Pointing<'_> {
    pub fn size(&self) -> f32 {
        self.model.geometry.bounds[0].distance(self.model.geometry.bounds[1])
    }
}

#[derive(Default)]
pub struct Tools {
    /// The tables that the view has, in the order of [`TOOLS`].
    offered: Vec<(Table, Socket)>,
    /// `None` takes the first on offer; `Some(None)` is no tool, so that the left button orbits.
    chosen: Option<Option<Table>>,
    damage: damage::Tool,
    hit: tree::HitTool,
    edit: tree::EditTool,
    crease: crease::Tool,
    /// The cage that the crease tool is working on.
    pub cage: Option<Preview>,
    held: bool,
}

/// Each tool's table, icon, name and hint.
const TOOLS: [(Table, &str, &str, &str); 4] = [
    (Table::Hits, icon::CROSSHAIR, "Hit", "Click the tree: hit it"),
    (Table::Damage, icon::HAMMER, "Damage", "Click a part: damage it   ·   Drag over parts: sweep"),
    (Table::HierarchyEdits, icon::PENCIL_SIMPLE, "Edit", "Click a branch: correct it"),
    (Table::Creases, icon::BEZIER_CURVE, "Crease", "Press on an edge and drag sideways: set its sharpness"),
];

/// Rounded, so that projects stay readable.
fn saved(point: Vec3) -> [f64; 3] {
    point.to_array().map(|x| format!("{x:.5e}").parse().unwrap_or_default())
}

/// The current time, rounded down so that an event made now has happened now.
fn now(session: &Session) -> f64 {
    ((session.time * 1e3).floor() / 1e3).min(session.time)
}

fn setting(ui: &mut Ui, name: &str, field: DragValue) {
    name_widget(&ui.add(field.prefix(format!("{name} ")).max_decimals(2).update_while_editing(false)), name);
}

impl Tools {
    fn active(&self) -> Option<&(Table, Socket)> {
        let chosen = self.offered.iter().find(|(table, _)| self.chosen == Some(Some(*table)));
        // The cage would hide the surface that it shapes, so that tool waits to be asked for.
        chosen
            .or(self.offered.first().filter(|(table, _)| *table != Table::Creases))
            .filter(|_| self.chosen != Some(None))
    }

    pub fn hint(&self) -> Option<&'static str> {
        TOOLS.iter().find(|tool| Some(tool.0) == self.active().map(|(table, _)| *table)).map(|tool| tool.3)
    }

    /// Returns whether the tool has the left button, which then does not move the camera.
    pub fn interact(
        &mut self,
        ui: &Ui,
        session: &mut Session,
        pointing: Pointing,
        shot: &mut Shot,
        readouts: &mut Vec<String>,
    ) -> bool {
        let mut pointing = pointing;
        let effects = &pointing.model.mesh.effects;
        let applies = |table: Table| match table {
            Table::Damage => effects.visibility.is_some(),
            Table::Hits => effects.bend.is_some(),
            Table::HierarchyEdits => pointing.model.mesh.hierarchy.is_some(),
            Table::Creases => true,
            Table::Health => false,
        };
        self.offered = TOOLS
            .iter()
            .filter(|tool| applies(tool.0))
            .filter_map(|tool| Some((tool.0, session.table_input(tool.0)?)))
            .collect();
        let creases = self.active().filter(|(table, _)| *table == Table::Creases);
        let cage = creases.and_then(|(_, socket)| session.live.thumbnails.get(&socket.node)).cloned();
        if let Some(Shown::Model(cage)) = cage.as_ref().map(|preview| &preview.shown) {
            let contact = pointing.ray.and_then(|(eye, direction)| {
                cage.geometry.make_pickable();
                cage.pick(eye, direction)
            });
            pointing = Pointing { model: cage, contact, ..pointing };
        }
        self.cage.clone_from(&cage);
        let (is_down, went_down, alt) =
            ui.input(|input| (input.pointer.primary_down(), input.pointer.primary_pressed(), input.modifiers.alt));
        pointing.pressed =
            went_down && !alt && pointing.response.hovered() && pointing.contact.is_some() && self.active().is_some();
        self.held = pointing.pressed || self.held && is_down;
        pointing.held = self.held;

        damage::describe(&pointing, session, shot, readouts);
        tree::describe(&pointing, shot, readouts);
        match self.active().cloned() {
            Some((Table::Damage, socket)) => self.damage.interact(ui, session, &socket, &pointing, shot),
            Some((Table::Hits, socket)) => self.hit.interact(session, &socket, &pointing, shot),
            Some((Table::HierarchyEdits, socket)) => {
                self.edit.interact(ui, session, &socket, &pointing, shot, readouts)
            }
            Some((Table::Creases, socket)) if cage.is_some() => {
                self.crease.interact(ui, session, &socket, &pointing, shot, readouts)
            }
            Some((Table::Health | Table::Creases, _)) | None => {}
        }
        self.held
    }

    pub fn withdraw(&mut self) {
        self.offered.clear();
        self.cage = None;
    }

    pub fn bar(&mut self, ui: &mut Ui, rect: Rect) {
        if self.offered.is_empty() {
            return;
        }
        let active = self.active().map(|(table, _)| *table);
        overlay::bar(ui, rect, Corner::Tools, |ui| {
            for &(table, symbol, name, _) in
                TOOLS.iter().filter(|tool| self.offered.iter().any(|(table, _)| *table == tool.0))
            {
                let button = ui.add(Button::selectable(active == Some(table), format!("{symbol} {name}")));
                name_widget(&button, &format!("{name} tool"));
                if button.on_hover_text("With the tool off, the left button orbits.").clicked() {
                    self.chosen = Some((active != Some(table)).then_some(table));
                }
            }
            match active {
                Some(Table::Damage) => self.damage.settings(ui),
                Some(Table::Hits) => self.hit.settings(ui),
                Some(Table::HierarchyEdits) => self.edit.settings(ui),
                Some(Table::Creases) => self.crease.settings(ui),
                Some(Table::Health) | None => {}
            }
        });
    }
}
