//! Draws the wires, and makes new ones.

use egui::epaint::CubicBezierShape;
use egui::{Color32, Painter, Pos2, Rect, Stroke, vec2};
use kiln_graph::document::{Document, Edit, NodeId, Socket};
use kiln_nodes::registry;

use super::layout::{End, Layout};
use crate::editor::session::Session;
use crate::editor::theme;

/// How near to a socket a wire snaps, in canvas units.
const SNAP: f32 = 22.0;

fn paint(painter: &Painter, from: Pos2, to: Pos2, color: Color32, zoom: f32) {
    let handle = vec2(((to.x - from.x).abs() * 0.5).max((to.y - from.y).abs().min(80.0) * 0.6), 0.0);
    let points = [from, from + handle, to - handle, to];
    if painter.clip_rect().intersects(Rect::from_points(&points).expand(4.0)) {
        let curve = CubicBezierShape::from_points_stroke(points, false, Color32::TRANSPARENT, Stroke::NONE);
        painter.line(curve.flatten(Some(0.25 / zoom)), Stroke::new(2.0 / zoom.sqrt(), color));
    }
}

pub fn paint_all(painter: &Painter, session: &Session, drag: Option<&WireDrag>, zoom: f32) {
    let document = session.document();
    for (from, to, input) in document.wires() {
        let (Some(source), Some(target)) = (Layout::of(document, from.node), Layout::of(document, to)) else {
            continue;
        };
        let is_lifted = |drag: &WireDrag| {
            drag.anchor.socket == *from && drag.lifted.as_ref().is_some_and(|l| l.node == to && l.name == input)
        };
        if !drag.is_some_and(is_lifted) {
            let (start, ty) = source.socket(&from.name, true);
            let is_lit = session.selection.contains(&to) || session.selection.contains(&from.node);
            let color = ty.map_or(theme::WEAK, theme::type_color).gamma_multiply(if is_lit { 1.0 } else { 0.7 });
            paint(painter, start, target.socket(input, false).0, color, zoom);
        }
    }
}

/// A wire that follows the pointer.
pub struct WireDrag {
    pub anchor: End,
    /// The input that it was pulled out of. The document keeps that wire until this one is dropped.
    lifted: Option<Socket>,
}

pub enum Target {
    Socket(Socket),
    Node(NodeId),
    Nothing,
}

impl WireDrag {
    /// Grabbing a wired input picks up its wire, as in Blender.
    pub fn start(document: &Document, grabbed: End) -> Self {
        let wire =
            document.nodes.get(&grabbed.socket.node).and_then(|node| node.wires_into(&grabbed.socket.name).last());
        match wire.filter(|_| !grabbed.is_output) {
            Some(from) => Self { anchor: End { socket: from.clone(), is_output: true }, lifted: Some(grabbed.socket) },
            None => Self { anchor: grabbed, lifted: None },
        }
    }

    pub fn target(&self, document: &Document, pointer: Pos2) -> Target {
        let (mut nearest, mut target) = (SNAP, Target::Nothing);
        for (&id, node) in document.nodes.iter().filter(|(id, _)| **id != self.anchor.socket.node) {
            let layout = Layout::new(node);
            if !layout.rect().expand(SNAP).contains(pointer) {
                continue;
            }
            let inputs =
                layout.inputs().filter(|_| self.anchor.is_output).map(|(input, row)| (input.id, row.left_center()));
            let outputs = layout
                .outputs()
                .filter(|_| !self.anchor.is_output)
                .map(|(output, row)| (output.id, row.right_center()));
            for (name, at) in inputs.chain(outputs) {
                if at.distance(pointer) < nearest {
                    (nearest, target) = (at.distance(pointer), Target::Socket(Socket::new(id, name)));
                }
            }
            if matches!(target, Target::Nothing) && layout.rect().contains(pointer) {
                target = Target::Node(id);
            }
        }
        target
    }

    /// Draws the wire. Returns why it could not be dropped here, if so.
    pub fn paint(&self, painter: &Painter, document: &Document, pointer: Pos2, zoom: f32) -> Option<String> {
        let (start, ty) = self.anchor.place(document)?;
        let (mut end, mut refusal) = (pointer, None);
        if let Target::Socket(socket) = self.target(document, pointer) {
            end = End { socket: socket.clone(), is_output: !self.anchor.is_output }.place(document)?.0;
            let (from, to) = self.anchor.joined_to(socket);
            refusal = document.check_wire(&from, &to, registry()).err().map(|error| error.to_string());
        }
        let color = if refusal.is_some() { theme::ERROR } else { ty.map_or(theme::WEAK, theme::type_color) };
        let [from, to] = if self.anchor.is_output { [start, end] } else { [end, start] };
        paint(painter, from, to, color, zoom);
        refusal
    }

    pub fn was_lifted(&self) -> bool {
        self.lifted.is_some()
    }

    /// Joins the wire to `other`, or with none just takes it out of where it was.
    pub fn drop_on(&self, session: &mut Session, other: Option<Socket>) {
        if other.is_some() && other == self.lifted {
            return;
        }
        let pulled = self.lifted.clone().map(|to| Edit::Disconnect { from: self.anchor.socket.clone(), to });
        let joined = other.map(|other| self.anchor.joined_to(other)).map(|(from, to)| Edit::Connect { from, to });
        session.edit_all(
            if joined.is_some() { "Connect" } else { "Disconnect" },
            pulled.into_iter().chain(joined).collect(),
        );
    }
}
