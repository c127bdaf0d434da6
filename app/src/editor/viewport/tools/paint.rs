//! The brush, in the 2D view and on the 3D surface.

use egui::{Button, DragValue, Key, Stroke as Outline, Ui};
use egui_phosphor::regular as icon;
use glam::{Vec2, Vec3};
use kiln_graph::document::{Edit, Socket};
use kiln_graph::value::Value;
use kiln_nodes::texture::paint::Stroke;

use super::{Pointing, Texel, rounded, setting};
use crate::editor::session::Session;
use crate::editor::theme;
use crate::editor::widgets::{icon_button, name_widget};
use crate::render::Shot;

/// A new point joins the path once the brush has moved by this share of its radius.
const SPACING: f32 = 0.2;

pub struct Tool {
    color: [f32; 3],
    /// As a percentage of the image's width, or of the mesh's size.
    radius: f64,
    hardness: f64,
    opacity: f64,
    erase: bool,
    /// The last dab of the stroke under way.
    last: Option<Dab>,
    under_pointer: Option<Dab>,
}

#[derive(Clone, Copy)]
struct Dab {
    /// A UV, or a place on the mesh.
    at: Vec3,
    radius: f32,
    on_mesh: bool,
    pointer: egui::Pos2,
    /// The radius on screen, in points.
    seen: f32,
}

impl Dab {
    fn on_image(Texel { uv, pointer, image_width }: Texel, radius: f32) -> Self {
        Self { at: uv.extend(0.0), radius, on_mesh: false, pointer, seen: radius * image_width }
    }
}

impl Default for Tool {
    fn default() -> Self {
        Self {
            color: [1.0; 3],
            radius: 4.0,
            hardness: 0.6,
            opacity: 1.0,
            erase: false,
            last: None,
            under_pointer: None,
        }
    }
}

impl Tool {
    pub fn settings(&mut self, ui: &mut Ui) {
        name_widget(&egui::color_picker::color_edit_button_rgb(ui, &mut self.color), "Brush colour");
        if icon_button(ui, icon::SWAP, "Swap black and white", false).clicked() {
            self.color = [f32::from(self.color != [1.0; 3]); 3];
        }
        setting(ui, "Radius", DragValue::new(&mut self.radius).range(0.05..=50.0).speed(0.05).suffix("%"));
        setting(ui, "Hardness", DragValue::new(&mut self.hardness).range(0.0..=1.0).speed(0.01));
        setting(ui, "Opacity", DragValue::new(&mut self.opacity).range(0.01..=1.0).speed(0.01));
        self.erase ^= ui.add(Button::selectable(self.erase, "Erase")).clicked();
    }

    pub fn on_image(&mut self, session: &mut Session, socket: &Socket, texel: Option<Texel>, held: bool) {
        let dab = texel.map(|texel| Dab::on_image(texel, self.radius as f32 / 100.0));
        self.apply(session, socket, dab, held);
    }

    pub fn on_surface(&mut self, session: &mut Session, socket: &Socket, pointing: &Pointing, shot: &Shot) {
        let (geometry, radius) = (&pointing.model.geometry, self.radius as f32 / 100.0);
        let wire = session.document().nodes[&socket.node].wires_into("mesh").first().cloned();
        let painted = wire
            .and_then(|wire| session.probe(&wire))
            .and_then(|value| if let Ok(Value::Mesh(mesh)) = value { Some(mesh) } else { None });
        let dab = || {
            let (contact, texel) = (pointing.contact?, pointing.texel(shot));
            let Some(mesh) = painted.filter(|mesh| mesh.positions.len() == pointing.model.mesh.positions.len()) else {
                return texel.map(|texel| Dab::on_image(texel, radius));
            };
            // The mesh on screen may have been moved since, so the place is found on the one that the image is for.
            let vertices = geometry.vertices.triangles[contact.triangle].map(|vertex| vertex as usize);
            let on_mesh = vertices.map(|vertex| mesh.positions[geometry.vertices.points[vertex] as usize]);
            let shown = vertices.map(|vertex| geometry.positions[vertex]);
            let at = glam::Mat3::from_cols(on_mesh[0], on_mesh[1], on_mesh[2]) * contact.weights;
            let metres = radius * pointing.size();
            let seen = metres * shot.camera.heights_per_metre(contact.point) * pointing.response.rect.height();
            let radius = metres * on_mesh[0].distance(on_mesh[1]) / shown[0].distance(shown[1]).max(1e-20);
            Some(Dab { at, radius, on_mesh: true, pointer: pointing.pointer?, seen })
        };
        self.apply(session, socket, dab(), pointing.held);
    }

    /// Outlines the brush, and takes the keys that size it.
    pub fn show(&mut self, ui: &Ui) {
        let Some(dab) = self.under_pointer else { return };
        let notches =
            ui.input(|input| input.num_presses(Key::CloseBracket) as i32 - input.num_presses(Key::OpenBracket) as i32);
        self.radius = (self.radius * 1.2f64.powi(notches)).clamp(0.05, 50.0);
        ui.painter().circle_stroke(dab.pointer, dab.seen, Outline::new(3.0, theme::GAP.gamma_multiply(0.5)));
        ui.painter().circle_stroke(dab.pointer, dab.seen, Outline::new(1.2, theme::TEXT));
    }

    fn apply(&mut self, session: &mut Session, socket: &Socket, dab: Option<Dab>, held: bool) {
        self.under_pointer = dab;
        let Some(dab) = dab else { return self.last = None };
        self.last.take_if(|_| !held);
        let step = self
            .last
            .map(|last| (last.at.distance(dab.at) / dab.radius, last.pointer.distance(dab.pointer) / dab.seen));
        if !held || step.is_some_and(|(step, _)| step < SPACING) {
            return;
        }
        // A step much longer than the pointer's has crossed a seam or an edge, and starts a new path.
        let continues = step.is_some_and(|(step, pointer)| step < 4.0 * pointer + 1.0);
        let mut strokes = session.rows(socket).to_vec();
        let point = rounded(dab.at).into_iter().take(if dab.on_mesh { 3 } else { 2 });
        match strokes.last_mut().and_then(|stroke| stroke.get_mut("points")?.as_array_mut()).filter(|_| continues) {
            Some(points) => points.extend(point.map(Into::into)),
            None => strokes.extend(serde_json::to_value(Stroke {
                color: rounded(self.color.into()),
                radius: rounded(Vec3::splat(dab.radius))[0],
                hardness: self.hardness,
                opacity: self.opacity,
                erase: self.erase,
                on_mesh: dab.on_mesh,
                points: point.collect(),
            })),
        }
        session.drag_all("Paint", vec![Edit::Set(socket.clone(), strokes.into())]);
        self.last = Some(dab);
    }
}

/// How many metres one width of the texture covers on a triangle.
pub fn metres_across(positions: [Vec3; 3], uvs: [Vec2; 3]) -> f32 {
    let area = (positions[1] - positions[0]).cross(positions[2] - positions[0]).length();
    (area / (uvs[1] - uvs[0]).perp_dot(uvs[2] - uvs[0]).abs().max(1e-20)).sqrt()
}
