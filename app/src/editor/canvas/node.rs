//! Draws one node, and reports what is done to it.

use egui::text::{LayoutJob, TextWrapping};
use egui::{Align2, Color32, CornerRadius, FontId, Painter, Pos2, Rect, Sense, Stroke, StrokeKind, Ui, Vec2, vec2};
use egui_phosphor::regular as icon;
use kiln_graph::document::{Edit, NodeId};
use kiln_graph::eval::{Cause, Status};
use kiln_graph::node::Part;
use kiln_nodes::registry;

use super::sheet::{Card, End, HEADER, PADDING, ROW, Row, Sheet, WIDTH};
use super::sockets::{self, Loose};
use super::{boxes, callout};
use crate::editor::inspector::{self, cell, field, formula};
use crate::editor::live::Shown;
use crate::editor::session::Session;
use crate::editor::theme;
use crate::editor::thumbnails::{self, Thumbnails};
use crate::editor::widgets::{capitalized, duration_text, name_widget};
use crate::fields::Carried;

const RADIUS: u8 = 6;
const SOCKET_RADIUS: f32 = 5.0;
/// Below this zoom, text cannot be read, and is not drawn.
pub const READABLE: f32 = 0.3;

pub struct NodeView<'a> {
    pub session: &'a mut Session,
    pub sheet: &'a Sheet,
    pub thumbnails: &'a mut Thumbnails,
    pub zoom: f32,
    /// The wire being dragged. The sockets that it does not fit dim.
    pub wiring: Option<Loose>,
    /// Set when a drag starts on a socket.
    pub grabbed: Option<End>,
}

pub fn text(painter: &Painter, at: Pos2, anchor: Align2, text: &str, size: f32, color: Color32, width: f32) {
    let mut job = LayoutJob::simple_singleline(text.to_owned(), FontId::proportional(size), color);
    job.wrap = TextWrapping::truncate_at_width(width);
    let galley = painter.layout_job(job);
    painter.galley(anchor.anchor_size(at, galley.size()).min, galley, color);
}

fn header_color(card: &Card) -> Color32 {
    match (card.declared, card.rows.first()) {
        (_, Some(row)) if card.part.is_relay() => theme::NODE.blend(theme::type_color(row.ty).gamma_multiply(0.3)),
        (Some(declared), _) if !card.node.bypassed => theme::category_color(declared.category),
        _ => theme::FIELD,
    }
}

impl NodeView<'_> {
    /// A group shows the first error and the warnings of its members, and their time together.
    fn status(&self, card: &Card) -> Status {
        let statuses = &self.session.live.statuses;
        let Some(members) = self.sheet.members.get(&card.id) else {
            return statuses.get(&card.id).cloned().unwrap_or_default();
        };
        let inner = || members.iter().filter_map(|id| statuses.get(id));
        Status {
            offer: None,
            error: inner().find_map(|status| status.error.clone()),
            blocked: inner().any(|status| status.blocked),
            warnings: inner().flat_map(|status| status.warnings.clone()).collect(),
            notes: Vec::new(),
            duration: inner().map(|status| status.duration).sum(),
        }
    }

    /// A card from far away: plain rectangles, which thousands of cards can afford.
    pub fn sketch(&mut self, painter: &Painter, mesh: &mut egui::Mesh, card: &Card, is_selected: bool) {
        let has_error = |id| self.session.live.statuses.get(id).is_some_and(|status| status.error.is_some());
        match card.part {
            Part::Frame => return,
            Part::Note => return boxes::note(painter, self.session, card, is_selected, self.zoom),
            _ if is_selected => mesh.add_colored_rect(card.rect.expand(1.5 / self.zoom), theme::ACCENT),
            _ if has_error(&card.id) => mesh.add_colored_rect(card.rect.expand(1.5 / self.zoom), theme::ERROR),
            _ => {}
        }
        mesh.add_colored_rect(card.rect, theme::FIELD);
        mesh.add_colored_rect(
            card.rect.with_max_y((card.rect.top() + HEADER.max(3.0 / self.zoom)).min(card.rect.bottom())),
            header_color(card),
        );
        if self.zoom >= READABLE / 2.0 && card.thumbnail.height() > 30.0 {
            self.thumbnails
                .get(card.id)
                .into_iter()
                .for_each(|picture| picture.paint(painter, card.thumbnail, Color32::WHITE));
        }
    }

    pub fn show(&mut self, ui: &mut Ui, card: &Card, is_selected: bool) {
        let (rect, mut painter, title) = (card.rect, ui.painter().clone(), card.title());
        ui.set_min_size(card.grip().size());
        if self.zoom < READABLE || card.part == Part::Frame {
            return;
        }
        if card.part == Part::Note {
            boxes::note(&painter, self.session, card, is_selected, self.zoom);
            return boxes::resize_corner(ui, self.session, card, self.zoom);
        }
        let (status, header) = (self.status(card), rect.with_max_y(rect.top() + HEADER));
        let outline = match () {
            () if is_selected => Stroke::new(1.5 / self.zoom.max(0.5), theme::ACCENT),
            () if status.error.is_some() => Stroke::new(1.5, theme::ERROR),
            () => Stroke::new(1.0, theme::GAP),
        };
        if card.part.is_relay() {
            painter.rect(rect, 11, header_color(card), outline, StrokeKind::Outside);
            let (at, words) = if card.part == Part::Reroute {
                (rect.center_top() - vec2(0.0, 9.0), &*card.node.label)
            } else {
                (rect.center(), title)
            };
            text(&painter, at, Align2::CENTER_CENTER, words, 13.0, theme::TEXT, 130.0);
            return card.rows.iter().for_each(|row| self.socket(ui, title, row));
        }
        let shadow = egui::Shadow { offset: [0, 3], blur: 10, spread: 0, color: Color32::from_black_alpha(90) };
        painter.add(shadow.as_shape(rect, RADIUS));
        if card.part == Part::Group {
            painter.rect(
                rect.translate(vec2(4.0, 4.0)),
                RADIUS,
                theme::FIELD,
                Stroke::new(1.0, theme::GAP),
                StrokeKind::Outside,
            );
        }
        painter.rect(rect, RADIUS, theme::NODE, outline, StrokeKind::Outside);
        painter.rect_filled(header, CornerRadius { nw: RADIUS, ne: RADIUS, sw: 0, se: 0 }, header_color(card));
        if card.node.bypassed {
            painter.set_opacity(0.45);
            ui.set_opacity(0.45);
        }
        self.thumbnail(ui, card.id, card.thumbnail, &status);
        text(
            &painter,
            header.left_center() + vec2(22.0, 0.0),
            Align2::LEFT_CENTER,
            title,
            13.5,
            Color32::WHITE,
            WIDTH - 48.0,
        );
        self.header_buttons(ui, card, header);
        self.rows(ui, card);
        if status.error.is_some() || !status.warnings.is_empty() {
            self.offer(ui, card);
        }
        let foot = rect.with_min_y(card.thumbnail.bottom()).shrink2(vec2(PADDING + 1.0, 0.0));
        ui.set_opacity(1.0);
        match card.node.bypassed {
            true => {
                text(ui.painter(), foot.left_center(), Align2::LEFT_CENTER, "Bypassed", 11.5, theme::WARNING, WIDTH)
            }
            false => footer(ui, foot, &status),
        }
        match (&status.error, self.frozen(card)) {
            (Some(error), _) if !holds_error(card.thumbnail, error) => {
                callout::show(ui, rect, &without_folders(error), theme::ERROR)
            }
            (None, Some(cause)) => callout::show(ui, rect, &inspector::frozen_text(cause), theme::FROZEN),
            _ => {}
        }
    }

    /// On the picture, just above the warning that it goes with.
    fn offer(&mut self, ui: &mut Ui, card: &Card) {
        let members = self.sheet.members.get(&card.id).into_iter().flatten().copied();
        let place = card.thumbnail.with_min_y(card.thumbnail.bottom() - ROW - 2.0).shrink2(vec2(3.0, 2.0));
        cell(ui, place, |ui| crate::editor::offers::button(ui, self.session, members.chain([card.id])));
    }

    /// Why a game would see the node frozen, or one of the group's members.
    fn frozen(&self, card: &Card) -> Option<Cause> {
        let members = self.sheet.members.get(&card.id).into_iter().flatten();
        members.chain([&card.id]).find_map(|id| self.session.live.frozen.get(id).copied())
    }

    fn header_buttons(&mut self, ui: &Ui, card: &Card, header: Rect) {
        let (title, left) = (card.title(), header.left_center() + vec2(11.0, 0.0));
        if card.part == Part::Group {
            header_button(ui, left, icon::SIGN_IN, false, &format!("Enter {title}"))
                .then(|| self.session.enter(Some(card.id)));
        } else {
            let caret = if card.node.expanded { icon::CARET_DOWN } else { icon::CARET_RIGHT };
            if header_button(ui, left, caret, false, &format!("Show or hide the inputs of {title}")) {
                self.session.edit(Edit::Expand(card.id, !card.node.expanded));
            }
        }
        let document = self.session.document();
        let is_viewed =
            document.view.as_ref().and_then(|view| document.stand_in(view.node, card.node.group)) == Some(card.id);
        if header_button(ui, header.right_center() - vec2(13.0, 0.0), icon::EYE, is_viewed, &format!("View {title}")) {
            self.session.view(card.id);
        }
    }

    fn rows(&mut self, ui: &mut Ui, card: &Card) {
        let (painter, view) = (ui.painter().clone(), self.session.document().view.clone());
        let outputs_end = card
            .rows
            .iter()
            .filter(|row| row.input.is_none())
            .filter_map(|row| row.rect)
            .map(|rect| rect.bottom())
            .fold(f32::NEG_INFINITY, f32::max);
        for (row, rect) in card.rows.iter().filter_map(|row| Some((row, row.rect?))) {
            if let Some(input) = row.input.filter(|input| row.has_control && formula::is_formula(input)) {
                cell(ui, rect.shrink2(vec2(PADDING + 3.0, 2.0)), |ui| {
                    field::show(ui, self.session, &row.socket(), input)
                });
            } else if let Some(input) = row.input {
                let is_shared = rect.top() < outputs_end - 1.0;
                let room = if row.has_control { 72.0 } else { WIDTH - if is_shared { 80.0 } else { 22.0 } };
                let color = if self.is_unset(row) { theme::WEAK } else { theme::TEXT };
                text(
                    &painter,
                    rect.left_center() + vec2(11.0, 0.0),
                    Align2::LEFT_CENTER,
                    &row.label,
                    12.5,
                    color,
                    room,
                );
                if row.has_control {
                    let place = Rect::from_x_y_ranges(rect.left() + 84.0..=rect.right() - PADDING, rect.y_range());
                    cell(ui, place, |ui| field::show(ui, self.session, &row.socket(), input));
                }
            } else {
                let color = if view == Some(row.socket()) { theme::ACCENT } else { theme::TEXT };
                text(
                    &painter,
                    rect.right_center() - vec2(11.0, 0.0),
                    Align2::RIGHT_CENTER,
                    &row.label,
                    12.5,
                    color,
                    WIDTH - 22.0,
                );
            }
            self.socket(ui, card.title(), row);
        }
    }

    /// Whether it is an optional input that the node is doing without.
    fn is_unset(&self, row: &Row) -> bool {
        let document = &self.sheet.document;
        let (Some(input), Some(node)) = (document.input(&row.socket(), registry()), document.nodes.get(&row.node))
        else {
            return false;
        };
        row.input.is_some()
            && (input.optional || document.is_optional(&row.socket(), registry()))
            && !document.is_set(node, input)
    }

    fn socket(&mut self, ui: &Ui, title: &str, row: &Row) {
        let (Some(at), end) = (row.place(), row.end()) else { return };
        let area = Rect::from_center_size(at, vec2(24.0, ROW));
        let response = ui.interact(area, ui.id().with((&end.socket, end.is_output)), Sense::click_and_drag());
        name_widget(&response, &format!("{title} {} {}", if end.is_output { "output" } else { "input" }, row.label));
        let fits = self.wiring.is_none_or(|loose| loose.fits(row));
        let color = theme::type_color(row.ty).gamma_multiply(if fits { 1.0 } else { 0.25 });
        let radius = SOCKET_RADIUS + if response.hovered() { 1.5 } else { 0.0 };
        sockets::paint(ui.painter(), row, at, radius, theme::NODE.blend(color));
        if response.clicked() && end.is_output {
            self.session.edit(Edit::View(Some(row.socket())));
        }
        if response.drag_started_by(egui::PointerButton::Primary) {
            self.grabbed = Some(end);
        }
        response.on_hover_ui(|ui| {
            match row.input {
                Some(input) => inspector::help(ui, input),
                None => inspector::describe(ui, &row.label, row.ty, &format!("{} Click to view it.", row.help)),
            }
            if let Some(meaning) = sockets::meaning(row) {
                ui.weak(meaning);
            }
            if row.carried != Carried::Varying && !self.is_unset(row) {
                inspector::socket_value(ui, self.session, &row.socket(), row.input);
            }
        });
    }

    fn thumbnail(&mut self, ui: &Ui, id: NodeId, rect: Rect, status: &Status) {
        let painter = ui.painter();
        painter.rect_filled(rect, 2.0, theme::CANVAS);
        let words = |words: &str, color: Color32| {
            let mut job = LayoutJob::simple(capitalized(words), FontId::proportional(11.5), color, rect.width() - 10.0);
            job.wrap.max_rows = (rect.height() / 14.0) as usize;
            let galley = painter.layout_job(job);
            painter.galley(rect.center() - galley.size() / 2.0, galley, color);
        };
        match (&status.error, self.session.live.thumbnails.get(&id).map(|preview| &preview.shown)) {
            (Some(error), _) if !holds_error(rect, error) => words("no result", theme::ERROR),
            (Some(error), _) => {
                words(&without_folders(error), theme::ERROR);
                ui.interact(rect, ui.id().with("error"), Sense::hover()).on_hover_text(capitalized(error));
            }
            _ if status.blocked => words("waiting for an error upstream", theme::WEAK),
            (_, Some(Shown::Words(summary))) => words(summary, theme::TEXT),
            (_, Some(_)) => {
                self.thumbnails.get(id).into_iter().for_each(|picture| picture.paint(painter, rect, Color32::WHITE))
            }
            (_, None) => {}
        }
        if let Some(progress) = self.session.live.progress().filter(|progress| progress.task().0 == Some(id)) {
            let bar =
                Rect::from_min_size(rect.left_bottom() - vec2(0.0, 3.0), vec2(rect.width() * progress.fraction(), 3.0));
            painter.rect_filled(bar, 0.0, theme::ACCENT);
        }
    }
}

/// Whether an error is shown in the thumbnail's place. If not, it hangs under the node.
fn holds_error(thumbnail: Rect, error: &str) -> bool {
    thumbnail.height() >= thumbnails::SIZE.y && !formula::is_quoted_in(error)
}

/// A message that starts with a path, with only the file's name left of it.
fn without_folders(message: &str) -> String {
    match message.split_once(": ").filter(|_| !formula::is_quoted_in(message)) {
        Some((place, cause)) => format!("{}: {cause}", place.rsplit(['/', '\\']).next().unwrap_or(place)),
        None => message.to_owned(),
    }
}

fn header_button(ui: &Ui, centre: Pos2, symbol: &str, is_on: bool, name: &str) -> bool {
    let rect = Rect::from_center_size(centre, Vec2::splat(20.0));
    let response = ui.interact(rect, ui.id().with(symbol), Sense::click());
    name_widget(&response, name);
    if is_on {
        ui.painter().rect_filled(rect.shrink2(vec2(0.0, 1.0)), 4.0, theme::ACCENT);
    }
    let color =
        if is_on { theme::GAP } else { Color32::WHITE.gamma_multiply(if response.hovered() { 1.0 } else { 0.55 }) };
    ui.painter().text(centre, Align2::CENTER_CENTER, symbol, FontId::proportional(14.0), color);
    response.on_hover_text(name).clicked()
}

/// The first warning or readout, and the time.
fn footer(ui: &Ui, rect: Rect, status: &Status) {
    let time = ui.painter().text(
        rect.right_center(),
        Align2::RIGHT_CENTER,
        duration_text(status.duration),
        FontId::proportional(10.5),
        theme::WEAK,
    );
    // The callout tells of that.
    let warning = status.warnings.iter().find(|warning| !inspector::is_about_freezing(warning));
    let (line, color) = match (warning, status.notes.first()) {
        (Some(warning), _) => (format!("{} {}", icon::WARNING, capitalized(&without_folders(warning))), theme::WARNING),
        (None, Some(note)) => (note.clone(), theme::TEXT),
        (None, None) => return,
    };
    text(ui.painter(), rect.left_center(), Align2::LEFT_CENTER, &line, 10.5, color, rect.width() - time.width() - 5.0);
    ui.interact(rect, ui.id().with("footer"), Sense::hover()).on_hover_ui(|ui| {
        status.warnings.iter().for_each(|warning| drop(ui.colored_label(theme::WARNING, capitalized(warning))));
        status.notes.iter().for_each(|note| drop(ui.label(note)));
    });
}
