//! Which sockets a dragged wire fits, and the shape that tells what a socket carries.

use egui::{Color32, Painter, Pos2, Shape, Stroke, vec2};
use kiln_graph::node::Input;
use kiln_graph::value::Type;
use kiln_nodes::registry;

use super::sheet::{End, Row, Sheet};
use crate::editor::theme;
use crate::fields::Carried;

/// What a wire that is held by one end needs at the other.
#[derive(Clone, Copy)]
pub enum Loose {
    FromOutput(Type, Carried),
    FromInput(&'static Input),
}

impl Loose {
    pub fn of(sheet: &Sheet, anchor: &End) -> Option<Self> {
        let document = &sheet.document;
        if anchor.is_output {
            let ty = document.output_type(&anchor.socket, registry())?;
            Some(Self::FromOutput(ty, sheet.flow.carried(document, &anchor.socket)))
        } else {
            document.input(&anchor.socket, registry()).map(Self::FromInput)
        }
    }

    pub fn ty(self) -> Type {
        match self {
            Self::FromOutput(ty, _) => ty,
            Self::FromInput(input) => input.ty(),
        }
    }

    pub fn fits(self, row: &Row) -> bool {
        match (self, row.input) {
            (Self::FromOutput(ty, _), Some(_)) if row.is_relay => ty == row.ty,
            (Self::FromOutput(ty, carried), Some(input)) => input.takes(ty) && !row.refuses(carried),
            (Self::FromInput(input), None) => input.takes(row.ty),
            _ => false,
        }
    }
}

/// As in Blender: a diamond carries a field, a diamond with a dot could, and a circle is one value.
pub fn paint(painter: &Painter, row: &Row, at: Pos2, radius: f32, color: Color32) {
    let outline = Stroke::new(1.0, theme::GAP);
    if !row.carried.is_field() && !row.takes_fields() {
        painter.circle(at, radius, color, outline);
        return;
    }
    let corners = [vec2(0.0, -1.0), vec2(1.0, 0.0), vec2(0.0, 1.0), vec2(-1.0, 0.0)];
    painter.add(Shape::convex_polygon(corners.map(|corner| at + corner * radius * 1.35).into(), color, outline));
    if !row.carried.is_field() {
        painter.circle_filled(at, radius * 0.36, theme::GAP);
    }
}

/// What the shape means, for a tooltip.
pub fn meaning(row: &Row) -> Option<&'static str> {
    match row.carried {
        Carried::Varying => Some("A field: it is computed for each vertex or pixel."),
        Carried::Uniform => Some("A game can change it."),
        Carried::Value => row.takes_fields().then_some("It takes one value, or a field."),
    }
}
