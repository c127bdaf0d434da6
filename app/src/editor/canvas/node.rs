//! Draws one node, and reports what is done to it.

use egui::text::{LayoutJob, TextWrapping};
use egui::{
    Align2, Color32, CornerRadius, FontId, Painter, Pos2, Rect, Response, Sense, Stroke, StrokeKind, Ui, Vec2, pos2,
    vec2,
};
use egui_phosphor::regular as icon;
use kiln_graph::document::{Edit, NodeId, Socket};
use kiln_graph::eval::Status;
use kiln_graph::value::Type;
use kiln_nodes::registry;

use super::layout::{End, HEADER, Layout, PADDING, ROW, WIDTH};
use crate::editor::inspector::{self, cell, field};
use crate::editor::live::Shown;
use crate::editor::session::Session;
use crate::editor::theme;
use crate::editor::thumbnails::Thumbnails;
use crate::editor::widgets::{capitalized, duration_text, name_widget};

const RADIUS: u8 = 6;
pub const SOCKET_RADIUS: f32 = 5.0;
/// Below this zoom, text cannot be read, and is not drawn.
const READABLE: f32 = 0.3;

pub struct NodeView<'a> {
    pub session: &'a mut Session,
    pub thumbnails: &'a mut Thumbnails,
    pub browse: &'a mut Option<Socket>,
    pub zoom: f32,
    /// The type of the wire being dragged. Other sockets dim.
    pub wiring: Option<Type>,
    /// Set when a drag starts on a socket.
    pub grabbed: Option<End>,
}

fn text(painter: &Painter, at: Pos2, anchor: Align2, text: &str, size: f32, color: Color32, width: f32) {
    let mut job = LayoutJob::simple_singleline(text.to_owned(), FontId::proportional(size), color);
    job.wrap = TextWrapping::truncate_at_width(width);
    let galley = painter.layout_job(job);
    painter.galley(anchor.anchor_size(at, galley.size()).min, galley, color);
}

impl NodeView<'_> {
    pub fn show(&mut self, ui: &mut Ui, id: NodeId, layout: Layout, is_selected: bool) {
        let (rect, painter) = (layout.rect(), ui.painter().clone());
        ui.set_min_size(rect.size());
        let status = self.session.live.statuses.get(&id).cloned().unwrap_or_default();
        let header = Rect::from_min_size(rect.min, vec2(WIDTH, HEADER));
        let color = layout.declared.map_or(theme::FIELD, |declared| theme::category_color(declared.category));
        let outline = match () {
            () if is_selected => Stroke::new(1.5 / self.zoom.max(0.5), theme::ACCENT),
            () if status.error.is_some() => Stroke::new(1.5, theme::ERROR),
            () => Stroke::new(1.0, theme::GAP),
        };
        if self.zoom >= READABLE {
            painter.add(
                egui::Shadow { offset: [0, 3], blur: 10, spread: 0, color: Color32::from_black_alpha(90) }
                    .as_shape(rect, RADIUS),
            );
        }
        painter.rect(rect, RADIUS, theme::NODE, outline, StrokeKind::Outside);
        painter.rect_filled(header, CornerRadius { nw: RADIUS, ne: RADIUS, sw: 0, se: 0 }, color);
        self.thumbnail(ui, id, layout.thumbnail(), &status);
        if self.zoom < READABLE {
            return;
        }

        let title = layout.node.title(registry());
        text(
            &painter,
            header.left_center() + vec2(22.0, 0.0),
            Align2::LEFT_CENTER,
            title,
            13.5,
            Color32::WHITE,
            WIDTH - 48.0,
        );
        let caret = if layout.node.expanded { icon::CARET_DOWN } else { icon::CARET_RIGHT };
        if header_button(
            ui,
            header.left_center() + vec2(11.0, 0.0),
            caret,
            false,
            &format!("Show or hide the inputs of {title}"),
        ) {
            self.session.edit(Edit::Expand(id, !layout.node.expanded));
        }
        let is_viewed = self.session.document().view.as_ref().is_some_and(|view| view.node == id);
        if header_button(ui, header.right_center() - vec2(13.0, 0.0), icon::EYE, is_viewed, &format!("View {title}")) {
            self.session.view(id);
        }
        self.rows(ui, id, layout);
        footer(
            ui,
            Rect::from_min_max(pos2(rect.left(), layout.thumbnail().bottom()), rect.max)
                .shrink2(vec2(PADDING + 1.0, 0.0)),
            &status,
        );
    }

    fn rows(&mut self, ui: &mut Ui, id: NodeId, layout: Layout) {
        let (painter, title) = (ui.painter().clone(), layout.node.title(registry()));
        let view = self.session.document().view.clone();
        let outputs_end = layout.outputs().last().map_or(0.0, |(_, row)| row.bottom() - layout.origin().y);
        for (output, row) in layout.outputs() {
            let end = End { socket: Socket::new(id, output.id), is_output: true };
            let color = if view.as_ref() == Some(&end.socket) { theme::ACCENT } else { theme::TEXT };
            text(
                &painter,
                row.right_center() - vec2(11.0, 0.0),
                Align2::RIGHT_CENTER,
                output.label,
                12.5,
                color,
                WIDTH - 22.0,
            );
            let socket = self.socket(
                ui,
                end.clone(),
                row.right_center(),
                output.ty,
                &format!("{title} output {}", output.label),
            );
            if socket.on_hover_text(format!("{}\nClick to view it.", output.help)).clicked() {
                self.session.edit(Edit::View(Some(end.socket)));
            }
        }
        for (input, row) in layout.inputs() {
            let socket = Socket::new(id, input.id);
            let is_shared = row.top() - layout.origin().y < outputs_end - 1.0;
            let room = if layout.has_field(input) { 72.0 } else { WIDTH - if is_shared { 80.0 } else { 22.0 } };
            let color = if input.optional && !layout.is_wired(input) { theme::WEAK } else { theme::TEXT };
            text(&painter, row.left_center() + vec2(11.0, 0.0), Align2::LEFT_CENTER, input.label, 12.5, color, room);
            if layout.has_field(input) {
                let place = Rect::from_x_y_ranges(row.left() + 84.0..=row.right() - PADDING, row.y_range());
                cell(ui, place, |ui| field::show(ui, self.session, &socket, input, self.browse));
            }
            let name = format!("{title} input {}", input.label);
            self.socket(ui, End { socket, is_output: false }, row.left_center(), input.ty(), &name)
                .on_hover_ui(|ui| inspector::help(ui, input));
        }
    }

    fn socket(&mut self, ui: &Ui, end: End, at: Pos2, ty: Type, name: &str) -> Response {
        let area = Rect::from_center_size(at, vec2(24.0, ROW));
        let response = ui.interact(area, ui.id().with((&end.socket.name, end.is_output)), Sense::click_and_drag());
        name_widget(&response, name);
        if response.drag_started_by(egui::PointerButton::Primary) {
            self.grabbed = Some(end);
        }
        let color =
            theme::type_color(ty).gamma_multiply(if self.wiring.is_none_or(|wire| wire == ty) { 1.0 } else { 0.25 });
        let radius = SOCKET_RADIUS + if response.hovered() { 1.5 } else { 0.0 };
        ui.painter().circle(at, radius, theme::NODE.blend(color), Stroke::new(1.0, theme::GAP));
        response
    }

    fn thumbnail(&mut self, ui: &Ui, id: NodeId, rect: Rect, status: &Status) {
        let painter = ui.painter();
        painter.rect_filled(rect, 2.0, theme::CANVAS);
        if self.zoom < READABLE / 2.0 {
            return;
        }
        let words = |words: &str, color: Color32| {
            let mut job = LayoutJob::simple(capitalized(words), FontId::proportional(11.5), color, rect.width() - 10.0);
            job.wrap.max_rows = (rect.height() / 14.0) as usize;
            let galley = painter.layout_job(job);
            painter.galley(rect.center() - galley.size() / 2.0, galley, color);
        };
        match (&status.error, self.session.live.thumbnails.get(&id).map(|preview| &preview.shown)) {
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

/// A message that starts with a path, with only the file's name left of it.
fn without_folders(message: &str) -> String {
    match message.split_once(": ") {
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
    let (line, color) = match (status.warnings.first(), status.notes.first()) {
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
