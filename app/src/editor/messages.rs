//! The Messages panel: every error and warning of the project. A click on one finds its node.

use egui::text::LayoutJob;
use egui::{
    Align, Color32, FontId, Frame, Label, Layout, RichText, ScrollArea, Sense, Shape, TextFormat, Ui, UiBuilder,
};
use egui_phosphor::regular as icon;
use kiln_graph::text::grouped;

use super::inspector::{self, formula};
use super::library;
use super::session::{Message, Session, Tone};
use super::widgets::name_widget;
use super::{naming, theme};

/// In each section.
const MOST_SHOWN: usize = 300;

pub fn color(tone: Tone) -> Color32 {
    match tone {
        Tone::Done => theme::SUCCESS,
        Tone::Warning => theme::WARNING,
        Tone::Error => theme::ERROR,
    }
}

/// What is wrong with the graph now, errors first.
pub fn of_graph(session: &Session) -> Vec<Message> {
    let (document, live) = (session.document(), &session.live);
    let mut messages = Vec::new();
    let mut add = |tone, node, text: String| messages.push(Message { tone, node: Some(node), text });
    for (&id, status) in &live.statuses {
        status.error.iter().for_each(|error| add(Tone::Error, id, error.clone()));
        status.warnings.iter().for_each(|warning| add(Tone::Warning, id, warning.clone()));
    }
    for (&id, &cause) in &live.frozen {
        let mut warnings = live.statuses.get(&id).into_iter().flat_map(|status| &status.warnings);
        if !warnings.any(|warning| inspector::is_about_freezing(warning)) {
            add(Tone::Warning, id, format!("frozen in a game: {}", cause.explain()));
        }
    }
    for link in &session.messages.outdated_links {
        if let Some(group) = document.uses_of(link).next() {
            let text =
                format!("it differs from {}; update it, save it there, or make it single", library::describe(link));
            add(Tone::Warning, group, text);
        }
    }
    messages.retain(|message| message.node.is_some_and(|id| document.nodes.contains_key(&id)));
    messages.sort_by_key(|message| std::cmp::Reverse(message.tone));
    messages
}

/// The last export's warnings that no node shows.
pub fn of_export(session: &Session, of_graph: &[Message]) -> Vec<Message> {
    session.messages.of_last_export.iter().filter(|message| !of_graph.contains(message)).cloned().collect()
}

pub fn show(ui: &mut Ui, session: &mut Session) {
    ui.painter().rect_filled(ui.max_rect(), 0.0, theme::PANEL);
    let graph = of_graph(session);
    let (export, earlier) = (of_export(session, &graph), session.messages.earlier.clone());
    ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
        Frame::new().inner_margin(8).show(ui, |ui| {
            ui.spacing_mut().item_spacing.y = 2.0;
            if graph.is_empty() {
                ui.weak(format!("{}  No node has an error or a warning.", icon::CHECK));
            }
            list(ui, session, &graph);
            if !export.is_empty() && is_cleared(ui, "The last export") {
                session.messages.of_last_export.clear();
            }
            list(ui, session, &export);
            if !earlier.is_empty() && is_cleared(ui, "Earlier") {
                session.messages.earlier.clear();
            }
            list(ui, session, &earlier);
        });
    });
}

/// A section's heading, with a button that empties it.
fn is_cleared(ui: &mut Ui, title: &str) -> bool {
    ui.add_space(8.0);
    let row = ui.horizontal(|ui| {
        ui.label(RichText::new(title.to_uppercase()).size(11.0).weak().extra_letter_spacing(0.8));
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| ui.small_button("Clear")).inner
    });
    name_widget(&row.inner, &format!("Clear {title}"));
    row.inner.clicked()
}

fn list(ui: &mut Ui, session: &mut Session, messages: &[Message]) {
    for message in messages.iter().take(MOST_SHOWN) {
        row(ui, session, message);
    }
    if messages.len() > MOST_SHOWN {
        ui.weak(format!("and {} more", grouped(messages.len() - MOST_SHOWN)));
    }
}

fn row(ui: &mut Ui, session: &mut Session, message: &Message) {
    let node = message.node.filter(|id| session.document().nodes.contains_key(id));
    let path = node.map(|id| naming::node_path(session.document(), id));
    let background = ui.painter().add(Shape::Noop);
    let sense = if node.is_some() { Sense::click() } else { Sense::hover() };
    let row = ui.scope_builder(UiBuilder::new().sense(sense), |ui| {
        Frame::new().inner_margin(5).show(ui, |ui| {
            ui.set_width(ui.available_width());
            ui.horizontal_top(|ui| {
                let symbol = if message.tone == Tone::Error { icon::X_CIRCLE } else { icon::WARNING };
                let format = |color| TextFormat::simple(FontId::proportional(13.0), color);
                let mut head = LayoutJob::single_section(symbol.to_owned(), format(color(message.tone)));
                head.append(path.as_deref().unwrap_or_default(), 6.0, format(Color32::WHITE));
                ui.label(head);
                ui.add(Label::new(formula::message(&message.text, 13.0, color(message.tone))).wrap());
            });
        });
    });
    let response = row.response;
    let Some((id, path)) = node.zip(path) else { return };
    name_widget(&response, &format!("Find {path}"));
    if response.hovered() || session.active() == Some(id) {
        ui.painter().set(background, Shape::rect_filled(response.rect, 4, theme::NODE));
    }
    if response.on_hover_cursor(egui::CursorIcon::PointingHand).clicked() {
        session.reveal(id);
    }
}
