//! Typing on the canvas: a node's name, or a note's words.

use egui::emath::TSTransform;
use egui::{Area, Id, Key, Order, TextEdit, vec2};
use kiln_graph::document::{Edit, NodeId, Socket};
use kiln_graph::node::Part;

use super::sheet::Sheet;
use crate::editor::commands::Command;
use crate::editor::session::Session;
use crate::editor::widgets::{focus_and_select, name_widget};

pub struct Typing {
    id: NodeId,
    /// `None` until the field has been shown.
    draft: Option<String>,
    /// The command that waits for this name, and runs if it is given with Enter.
    then: Option<Command>,
}

impl Typing {
    pub fn new(id: NodeId) -> Self {
        Self { id, draft: None, then: None }
    }

    pub fn before(command: Command, id: NodeId) -> Self {
        Self { then: Some(command), ..Self::new(id) }
    }

    /// Gives itself back until the field is left.
    pub fn show(
        mut self,
        ctx: &egui::Context,
        session: &mut Session,
        sheet: &Sheet,
        to_screen: TSTransform,
    ) -> Option<Self> {
        let card = sheet.card(self.id)?;
        let words = Socket::new(self.id, "text");
        let is_new = self.draft.is_none();
        let is_note = card.part == Part::Note;
        let rect = to_screen * card.rect;
        let before = if is_note { session.value(&words).as_str().unwrap_or_default() } else { card.title() }.to_owned();
        let draft = self.draft.get_or_insert_with(|| before.clone());
        let area = Area::new(Id::new("typing")).order(Order::Foreground).fixed_pos(rect.min).fade_in(false);
        let shown = area.show(ctx, |ui| {
            let field =
                if is_note { TextEdit::multiline(draft).min_size(rect.size()) } else { TextEdit::singleline(draft) };
            let field = field
                .id(Id::new("typed"))
                .desired_width(rect.width().clamp(180.0, 600.0))
                .margin(vec2(6.0, 4.0))
                .show(ui);
            name_widget(&field.response, if is_note { "Words" } else { "Name" });
            let response = field.response.clone();
            if is_new {
                let end = before.chars().count();
                focus_and_select(field, if is_note { end..end } else { 0..end });
            }
            // The first pass only measures the area, and its widgets cannot keep the focus.
            (response.has_focus(), ui.is_sizing_pass())
        });
        match shown.inner {
            (_, true) => return Some(Self { draft: None, ..self }),
            (true, _) => return Some(self),
            _ if self.then.is_some() && ctx.input(|input| input.key_pressed(Key::Enter)) => {
                session.edit(Edit::Rename(self.id, draft.trim().to_owned()));
                session.asked.commands.extend(self.then);
            }
            _ if *draft == before => {}
            _ if is_note => {
                // Enter adds a line, so Escape is how a note is finished.
                session.drag_is_cancelled = false;
                session.edit(Edit::Set(words, draft.as_str().into()));
            }
            _ if ctx.input(|input| input.key_pressed(Key::Escape)) => {}
            _ => drop(session.edit(Edit::Rename(self.id, draft.trim().to_owned()))),
        }
        ctx.request_repaint();
        None
    }
}
