//! The commands that act on the selected nodes.

use std::path::Path;

use egui::{Rect, vec2};
use kiln_graph::document::{Edit, Node, project};
use kiln_graph::node::Part;
use kiln_graph::node::layout::{FRAME, NOTE};
use kiln_nodes::registry;

use super::moving::Moving;
use super::picker::Picker;
use super::sheet::{Card, whole};
use super::typing::Typing;
use super::{Canvas, arrange, layout};
use crate::editor::commands::Command;
use crate::editor::exports;
use crate::editor::session::{Session, Tone};

impl Canvas {
    /// Nodes on the clipboard are a project's text, with paths that hold in any window.
    pub fn paste(&mut self, ctx: &egui::Context, session: &mut Session, text: &str) {
        let corner = self.pointer(ctx).map_or(self.centre(), whole);
        match project::from_json(text, Path::new(""), registry()) {
            Ok(nodes) => session.paste("Paste", &nodes, corner, |_, _| Vec::new()),
            Err(error) if text.contains("\"kiln\"") => {
                session.tell(Tone::Warning, error.at("the clipboard").to_string())
            }
            Err(_) => session.tell(Tone::Warning, "the clipboard holds no nodes"),
        }
    }

    fn grab(&mut self, ctx: &egui::Context, session: &Session) {
        let at = ctx.pointer_latest_pos().map_or(self.centre, |at| self.to_screen().inverse() * at);
        self.moving = Some(Moving::start(&self.sheet(session), session, Some(at)));
    }

    /// Adds a frame, or a note that is ready to be typed in.
    fn add_box(&mut self, session: &mut Session, label: &'static str, type_id: &str, rect: Rect) {
        let (id, size) = (session.document().free_id(), Some(whole(rect.size().to_pos2())));
        if session.edit_all(
            label,
            vec![Edit::Add(id, Node { group: session.group, size, ..Node::new(type_id, whole(rect.min)) })],
        ) {
            session.selection = [id].into();
            self.typing = (type_id == NOTE).then(|| Typing::new(id));
        }
    }

    pub fn run(&mut self, ctx: &egui::Context, session: &mut Session, command: Command) {
        let (sheet, selection) = (self.sheet(session), session.selection.clone());
        let (document, here) = (&sheet.document, self.pointer(ctx).unwrap_or(self.centre));
        let cards: Vec<&Card> = selection.iter().filter_map(|&id| sheet.card(id)).collect();
        let label = command.label();
        match command {
            Command::AddOrEnter if session.active_group().is_some() => session.enter(session.active_group()),
            Command::AddOrEnter if session.group.is_some() => self.run(ctx, session, Command::LeaveGroup),
            Command::AddOrEnter | Command::AddNode => self.open_search(ctx, session),
            Command::Copy | Command::Cut => {
                ctx.copy_text(project::to_json(&document.extract(&selection), Path::new(""), registry()));
                (command == Command::Cut).then(|| session.edit_all(label, document.dissolve(&selection, registry())));
            }
            Command::Paste => ctx.send_viewport_cmd(egui::ViewportCommand::RequestPaste),
            Command::Duplicate | Command::DuplicateAndMove => {
                let (edit, copies) = document.duplicate(&selection, [40, 40]);
                session.history.close_step();
                if session.drag_all("Duplicate", vec![edit]) {
                    session.selection = copies;
                    (command == Command::DuplicateAndMove).then(|| self.grab(ctx, session));
                }
            }
            Command::Move => self.grab(ctx, session),
            Command::Delete => drop(session.edit(Edit::Remove(selection))),
            Command::Dissolve => drop(session.edit_all(label, document.dissolve(&selection, registry()))),
            Command::SelectAll => session.selection = sheet.cards.iter().map(|card| card.id).collect(),
            Command::SelectNone => session.selection.clear(),
            Command::ViewNode => session.active().into_iter().for_each(|id| session.view(id)),
            Command::ToggleInputs => {
                let expand = cards.iter().any(|card| !card.node.expanded);
                session.edit_all("Show Inputs", selection.iter().map(|&id| Edit::Expand(id, expand)).collect());
            }
            Command::Bypass => {
                let working = cards.iter().filter(|card| matches!(card.part, Part::Work | Part::Group));
                let bypass = working.clone().any(|card| !card.node.bypassed);
                session.edit_all(label, working.map(|card| Edit::Bypass(card.id, bypass)).collect());
            }
            Command::Rename => self.typing = session.active().map(Typing::new),
            Command::Group => match document.collapse(&selection, registry()) {
                Ok((edits, group)) => {
                    session.edit_all(label, edits).then(|| session.selection = [group].into());
                }
                Err(error) => session.tell(Tone::Warning, error.to_string()),
            },
            Command::Ungroup => {
                let Some((edits, freed)) = session.active_group().map(|group| document.ungroup(group, registry()))
                else {
                    return;
                };
                session.edit_all(label, edits).then(|| session.selection = freed);
            }
            Command::EnterGroup => session.enter(session.active_group()),
            Command::LeaveGroup => session.enter(session.group.and_then(|group| document.nodes.get(&group)?.group)),
            Command::GroupExports => exports::fold(session),
            Command::SaveToLibrary
                if cards.iter().any(|card| card.node.label.is_empty() && card.node.link().is_none()) =>
            {
                self.typing = session.active().map(|group| Typing::before(command, group));
                session.tell(Tone::Done, "name the group, and press Enter to save it to the library");
            }
            Command::SaveToLibrary => self.library.save_selected(session),
            Command::UpdateFromLibrary => self.library.update_selected(session),
            Command::MakeSingle => {
                let linked = cards.iter().filter(|card| card.node.link().is_some());
                session.edit_all(label, linked.map(|card| Edit::linking(card.id, "")).collect());
            }
            Command::FindNode => {
                self.picker = Some(Picker::of_graph(self.rect.center_top() - vec2(130.0, 70.0), session))
            }
            Command::AddFrame if cards.is_empty() => {
                self.add_box(session, label, FRAME, Rect::from_min_size(here, vec2(480.0, 280.0)))
            }
            Command::AddFrame => self.add_box(session, label, FRAME, arrange::frame_around(arrange::bounds(&cards))),
            Command::AddNote => self.add_box(session, label, NOTE, Rect::from_min_size(here, vec2(280.0, 110.0))),
            Command::AlignLeft => drop(session.edit_all(label, vec![arrange::align(cards, 0)])),
            Command::AlignTop => drop(session.edit_all(label, vec![arrange::align(cards, 1)])),
            Command::Distribute => drop(session.edit_all(label, vec![arrange::distribute(cards)])),
            Command::AutoLayout if cards.len() > 1 => {
                session.edit_all(label, layout::auto_layout(&sheet, cards));
            }
            Command::AutoLayout => {
                session.edit_all(label, layout::auto_layout(&sheet, sheet.cards.iter().collect()));
                self.frame(session, false);
            }
            _ => {}
        }
    }
}
