//! Cards from too far away for their rows to be read.

use egui::{Color32, CornerRadius, Painter, Ui, vec2};
use kiln_graph::node::Part;

use super::boxes;
use super::lettering::{self, TITLED};
use super::node::{NodeView, RADIUS, header_color};
use super::sheet::{Card, HEADER, PADDING};
use crate::editor::{theme, thumbnails};

impl NodeView<'_> {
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
        let mut header = card.rect.with_max_y((card.rect.top() + HEADER.max(3.0 / self.zoom)).min(card.rect.bottom()));
        if self.zoom >= TITLED && !card.part.is_relay() {
            header = card.rect;
            let title = lettering::wrapped_title(painter, card.title(), card.rect.size() - vec2(8.0, 0.0), self.zoom);
            painter.galley(card.rect.min + vec2(6.0, 0.0), title, Color32::WHITE);
        }
        mesh.add_colored_rect(header, header_color(card));
    }

    /// A card from too far for its rows: its title on a header as tall as that needs, its picture and its sockets.
    pub fn outline(&mut self, ui: &Ui, card: &Card) {
        let painter = ui.painter();
        let title = lettering::wrapped_title(painter, card.title(), card.rect.size() - vec2(16.0, 8.0), self.zoom);
        let header = card.rect.with_max_y(card.rect.top() + title.size().y + 8.0);
        let picture = card.thumbnail.translate(vec2(0.0, card.rect.bottom() - PADDING - card.thumbnail.bottom()));
        if let Some(thumbnail) = self.thumbnails.get(card.id).filter(|_| picture.height() >= thumbnails::SIZE.y) {
            thumbnail.paint(painter, picture, Color32::WHITE);
        }
        painter.rect_filled(header, CornerRadius { nw: RADIUS, ne: RADIUS, sw: 0, se: 0 }, header_color(card));
        painter.galley(card.rect.min + vec2(10.0, 4.0), title, Color32::WHITE);
        if self.is_viewed(card) {
            painter.hline(header.x_range(), header.bottom(), (2.0 / self.zoom, theme::ACCENT));
        }
        for row in &card.rows {
            self.socket(ui, card.title(), row);
        }
    }
}
