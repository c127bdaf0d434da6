//! Draws the wires, and makes new ones.

use egui::{Color32, Painter, Pos2, Rect, Shape, Stroke};
use kiln_graph::document::{Edit, NodeId, Socket};
use kiln_graph::value::Type;
use kiln_nodes::registry;

use super::lettering::WIRABLE;
use super::routes::{Course, curve};
use super::sheet::{End, Sheet};
use super::sockets::Loose;
use crate::editor::session::Session;
use crate::editor::theme;
use crate::fields::Carried;

/// How near to a socket a wire snaps, in canvas units.
const SNAP: f32 = 22.0;
const LONGEST_DASHED: f32 = 20_000.0;

pub struct Wire {
    pub from: Socket,
    pub to: Socket,
    /// The cards that it joins.
    pub cards: [NodeId; 2],
    pub course: Course,
    pub ty: Option<Type>,
    pub carried: Carried,
    /// It brings a field to an input that needs one value.
    pub is_refused: bool,
}

fn stroke(color: Color32, zoom: f32) -> Stroke {
    Stroke::new(2.0 / zoom.sqrt(), color)
}

/// `marked` wires are those that the gesture under way would change.
pub fn paint_all(
    painter: &Painter,
    sheet: &Sheet,
    session: &Session,
    drag: Option<&WireDrag>,
    marked: &[usize],
    zoom: f32,
) {
    let is_lifted = |wire: &Wire| {
        drag.is_some_and(|drag| drag.anchor.socket == wire.from && drag.lifted.as_ref() == Some(&wire.to))
    };
    let area = painter.clip_rect().expand(4.0);
    let mut shapes = Vec::new();
    for (index, wire) in sheet.wires.iter().enumerate().filter(|(_, wire)| !is_lifted(wire)) {
        let path = wire.course.path_in(area, 0.3 / zoom);
        if path.is_empty() {
            continue;
        }
        let is_lit = wire.cards.iter().any(|card| session.selection.contains(card));
        let color = wire.ty.map_or(theme::WEAK, theme::type_color).gamma_multiply(if is_lit { 1.0 } else { 0.7 });
        let stroke = match () {
            () if marked.contains(&index) => stroke(Color32::WHITE, zoom / 3.0),
            () if wire.is_refused => stroke(theme::ERROR, zoom),
            () => stroke(color, zoom),
        };
        add_line(&mut shapes, path, stroke, wire.carried, zoom);
    }
    painter.extend(shapes);
}

/// A field's wire is dashed, unless it is too far away or too long for the dashes to be worth drawing.
fn add_line(shapes: &mut Vec<Shape>, path: Vec<Pos2>, stroke: Stroke, carried: Carried, zoom: f32) {
    if carried.is_field() && zoom >= WIRABLE && Rect::from_points(&path).size().length() < LONGEST_DASHED {
        Shape::dashed_line_many(&path, stroke, 7.0, 4.0, shapes);
    } else {
        shapes.push(Shape::line(path, stroke));
    }
}

/// A wire that follows the pointer.
pub struct WireDrag {
    pub anchor: End,
    /// The input that it was pulled out of. The document keeps that wire until this one is dropped.
    pub lifted: Option<Socket>,
}

pub enum Target {
    Socket(Socket, Pos2),
    Node(NodeId),
    /// The card that the wire starts from.
    Home,
    Nothing,
}

impl WireDrag {
    /// Grabbing a wired input picks up its wire, as in Blender.
    pub fn start(sheet: &Sheet, grabbed: End) -> Self {
        match sheet.wires.iter().rfind(|wire| !grabbed.is_output && wire.to == grabbed.socket) {
            Some(wire) => {
                Self { anchor: End { socket: wire.from.clone(), is_output: true }, lifted: Some(grabbed.socket) }
            }
            None => Self { anchor: grabbed, lifted: None },
        }
    }

    fn home(&self, sheet: &Sheet) -> Option<(NodeId, Pos2)> {
        sheet
            .place(self.anchor.socket.node, &self.anchor.socket.name, self.anchor.is_output)
            .map(|(card, at, _)| (card, at))
    }

    pub fn target(&self, sheet: &Sheet, pointer: Pos2) -> Target {
        let home = self.home(sheet).map(|(card, _)| card);
        let near = sheet.cards.iter().filter(|card| !card.rows.is_empty() && card.rect.expand(SNAP).contains(pointer));
        let rows = near.clone().filter(|card| Some(card.id) != home).flat_map(|card| &card.rows);
        let sockets =
            rows.filter(|row| row.input.is_some() == self.anchor.is_output).filter_map(|row| Some((row, row.place()?)));
        let nearest = sockets
            .filter(|(_, at)| at.distance(pointer) < SNAP)
            .min_by(|a, b| a.1.distance(pointer).total_cmp(&b.1.distance(pointer)));
        match (nearest, near.clone().find(|card| Some(card.id) != home && card.rect.contains(pointer))) {
            (Some((row, at)), _) => Target::Socket(row.socket(), at),
            (None, Some(card)) => Target::Node(card.id),
            _ if near.clone().any(|card| Some(card.id) == home) => Target::Home,
            _ => Target::Nothing,
        }
    }

    /// Draws the wire. Returns why it could not be dropped here, if so.
    pub fn paint(&self, painter: &Painter, sheet: &Sheet, pointer: Pos2, zoom: f32) -> Option<String> {
        let ((_, start), mut end, mut refusal) = (self.home(sheet)?, pointer, None);
        if let Target::Socket(socket, at) = self.target(sheet, pointer) {
            let (from, to) = self.anchor.joined_to(socket);
            (end, refusal) =
                (at, sheet.document.check_wire(&from, &to, registry()).err().map(|error| error.to_string()));
        }
        let loose = Loose::of(sheet, &self.anchor);
        let type_color = loose.map(Loose::ty).map_or(theme::WEAK, theme::type_color);
        let color = if refusal.is_some() { theme::ERROR } else { type_color };
        let ends = if self.anchor.is_output { [start, end] } else { [end, start] };
        let carried = if let Some(Loose::FromOutput(_, carried)) = loose { carried } else { Carried::Value };
        let mut shapes = Vec::new();
        add_line(&mut shapes, curve(ends).flatten(Some(0.3 / zoom)), stroke(color, zoom), carried, zoom);
        painter.extend(shapes);
        refusal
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
