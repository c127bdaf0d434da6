//! Press on an edge of the cage, and drag sideways to set its sharpness.

use egui::{Button, Stroke, Ui};
use glam::Vec3;
use kiln_graph::document::{Edit, Socket};
use kiln_graph::text::counted;
use kiln_graph::value::{BufferId, Mesh};
use kiln_nodes::geometry::bvh::along_segment;
use kiln_nodes::subdivision::{CreasePick, Net};

use super::{Pointing, rounded};
use crate::editor::session::Session;
use crate::editor::theme;
use crate::editor::viewport::overlay;
use crate::render::{Model, Shot};

/// The drag that adds 1 to the sharpness, in points.
const POINTS_A_STEP: f32 = 40.0;

pub struct Tool {
    whole_loop: bool,
    /// The cage's connectivity, kept while its faces stay the same.
    net: Option<(BufferId, Net)>,
    /// The edge being dragged, its sharpness at first, and where the drag began.
    grabbed: Option<(usize, f32, egui::Pos2)>,
}

impl Default for Tool {
    fn default() -> Self {
        Self { whole_loop: true, net: None, grabbed: None }
    }
}

fn ends(net: &Net, mesh: &Mesh, edge: usize) -> [Vec3; 2] {
    net.edges[edge].map(|point| mesh.positions[point as usize])
}

impl Tool {
    pub fn settings(&mut self, ui: &mut Ui) {
        ui.separator();
        for (name, whole_loop) in [("Loop", true), ("Edge", false)] {
            if ui.add(Button::selectable(self.whole_loop == whole_loop, name)).clicked() {
                self.whole_loop = whole_loop;
            }
        }
    }

    /// The pointing is at the cage, which is the Crease node's own output.
    pub fn interact(
        &mut self,
        ui: &Ui,
        session: &mut Session,
        socket: &Socket,
        pointing: &Pointing,
        shot: &Shot,
        readouts: &mut Vec<String>,
    ) {
        let Model { mesh, geometry, .. } = pointing.model;
        if self.net.as_ref().is_none_or(|(faces, _)| *faces != mesh.faces.corners.id()) {
            self.net = Some((mesh.faces.corners.id(), Net::new(mesh.positions.len(), &mesh.faces)));
            self.grabbed = None;
        }
        let (Some((_, net)), Some(pointer)) = (&self.net, ui.input(|input| input.pointer.latest_pos())) else { return };
        let hovered = pointing.contact.and_then(|contact| {
            let away = |edge: &usize| {
                let [a, b] = ends(net, mesh, *edge);
                contact.point.distance(a.lerp(b, along_segment(contact.point, a, b)))
            };
            let face = geometry.vertices.triangle_faces[contact.triangle] as usize;
            let edges = mesh.faces.range(face).map(|corner| net.ends[corner] as usize / 2);
            edges.min_by(|a, b| away(a).total_cmp(&away(b)))
        });
        self.grabbed.take_if(|_| !pointing.held);
        let Some(edge) = self.grabbed.map(|(edge, ..)| edge).or(hovered) else { return };
        let edges = if self.whole_loop { net.edge_loop(&mesh.positions, edge) } else { vec![edge] };
        let mut sharpness = net.creases(mesh)[edge];
        if pointing.pressed {
            self.grabbed = Some((edge, sharpness, pointer));
        }
        if let Some((_, first, start)) = self.grabbed.filter(|(.., start)| (pointer.x - start.x).abs() > 2.0) {
            sharpness = (first + (pointer.x - start.x) / POINTS_A_STEP).clamp(0.0, Mesh::INFINITELY_SHARP);
            let middle = |edge: usize| {
                let [a, b] = ends(net, mesh, edge);
                rounded(a.midpoint(b))
            };
            // A pick that this one covers has no effect any more.
            let mut picks: Vec<CreasePick> = serde_json::from_value(session.value(socket).clone()).unwrap_or_default();
            let covered: Vec<[f64; 3]> = edges.iter().map(|&edge| middle(edge)).collect();
            picks.retain(|pick| pick.whole_loop && !self.whole_loop || !covered.contains(&pick.middle));
            picks.push(CreasePick {
                sharpness: (f64::from(sharpness) * 20.0).round() / 20.0,
                middle: middle(edge),
                whole_loop: self.whole_loop,
            });
            session.drag_all("Crease", vec![Edit::Set(socket.clone(), serde_json::json!(picks))]);
        }

        let rect = pointing.response.rect;
        let on_screen = |at: Vec3| overlay::on_screen(&shot.camera, rect, at);
        for &edge in &edges {
            if let [Some(a), Some(b)] = ends(net, mesh, edge).map(on_screen) {
                ui.painter_at(rect).line_segment([a, b], Stroke::new(2.5, theme::TEXT));
            }
        }
        readouts.push(format!("Sharpness {sharpness:.2}   ·   {}", counted(edges.len(), "edge")));
    }
}
