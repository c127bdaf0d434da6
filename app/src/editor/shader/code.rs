//! Source code to read, of any length.

use egui::text::LayoutJob;
use egui::{FontId, Frame, Label, ScrollArea, TextFormat, Ui};

use crate::editor::theme;

const FONT: FontId = FontId::monospace(11.5);

pub fn show(ui: &mut Ui, name: &str, text: &str) {
    let lines = Vec::from_iter(text.lines());
    let height = ui.fonts_mut(|fonts| fonts.row_height(&FONT));
    Frame::new().fill(theme::CANVAS).corner_radius(4).inner_margin(6).show(ui, |ui| {
        ui.spacing_mut().item_spacing.y = 1.0;
        ScrollArea::both().id_salt(name).auto_shrink(false).show_rows(ui, height, lines.len(), |ui, shown| {
            for line in &lines[shown] {
                ui.add(Label::new(colored(line)).selectable(true).extend());
            }
        });
    });
}

/// Comments are dimmed.
fn colored(line: &str) -> LayoutJob {
    let (code, comment) = line.split_at(line.find("//").unwrap_or(line.len()));
    let mut job = LayoutJob::default();
    job.append(code, 0.0, TextFormat::simple(FONT, theme::TEXT));
    job.append(comment, 0.0, TextFormat::simple(FONT, theme::COMMENT));
    job
}
