//! Text on the canvas. It shrinks with the zoom only as long as it can be read, and then takes more of its card.

use std::sync::Arc;

use egui::text::{LayoutJob, TextWrapping};
use egui::{Align2, Color32, FontId, Galley, Painter, Pos2, Ui};

/// Below this zoom a card is its title and its picture.
pub const DETAILED: f32 = 0.55;
/// Below this zoom cards have no sockets, and are not widgets.
pub const WIRABLE: f32 = 0.3;
/// Below this zoom a card is narrower than a word.
pub const TITLED: f32 = 0.16;

/// The least sizes on screen, in points.
pub const MIN_TEXT_SIZE: f32 = 10.0;
pub const MIN_TITLE_SIZE: f32 = 11.5;
/// The most that a row has room for.
const MAX_SIZE_IN_ROW: f32 = 16.0;

/// The size for text in a row of a card, whose size from near is `size`.
pub fn in_row(size: f32, zoom: f32) -> f32 {
    size.max((MIN_TEXT_SIZE / zoom).min(MAX_SIZE_IN_ROW))
}

/// Gives the controls in `ui` text of that size.
pub fn enlarge_controls(ui: &mut Ui, zoom: f32) {
    for font in ui.style_mut().text_styles.values_mut() {
        font.size = in_row(font.size, zoom);
    }
}

pub fn text(painter: &Painter, at: Pos2, anchor: Align2, text: &str, size: f32, color: Color32, width: f32) {
    let mut job = LayoutJob::simple_singleline(text.to_owned(), FontId::proportional(size), color);
    job.wrap = TextWrapping::truncate_at_width(width);
    let galley = painter.layout_job(job);
    painter.galley(anchor.anchor_size(at, galley.size()).min, galley, color);
}

/// The size for a title in a header. A long one gives up some size before it gives up letters.
pub fn title_size(painter: &Painter, title: &str, width: f32, zoom: f32) -> f32 {
    let (wanted, least) = ((MIN_TITLE_SIZE / zoom).clamp(13.5, 19.0), in_row(12.0, zoom));
    let needed = painter.layout_no_wrap(title.to_owned(), FontId::proportional(wanted), Color32::WHITE).size().x;
    if needed > width { least } else { wanted }
}

/// A title from far away, on as many lines as `room` holds. Words stay whole unless one is wider than the room.
pub fn wrapped_title(painter: &Painter, title: &str, room: egui::Vec2, zoom: f32) -> Arc<Galley> {
    let font = FontId::proportional(if zoom < WIRABLE { MIN_TEXT_SIZE } else { MIN_TITLE_SIZE } / zoom);
    let rows = (room.y / (1.15 * font.size)).max(1.0) as usize;
    let width_of = |word: &str| painter.layout_no_wrap(word.to_owned(), font.clone(), Color32::WHITE).size().x;
    let shortened = |word: &str| {
        let mut word = word.to_owned();
        while width_of(&word) > room.x && word.chars().count() > 2 {
            word = word.chars().take(word.chars().count() - 2).chain(['.']).collect();
        }
        word
    };
    let words: Vec<String> = title.split(' ').take(8).map(|word| shortened(first_letters(word))).collect();
    let mut job = LayoutJob::simple(words.join(" "), font.clone(), Color32::WHITE, room.x);
    job.wrap.max_rows = rows;
    painter.layout_job(job)
}

/// Cuts a word to 24 letters, which is wider than any card, so that shortening it to fit takes few steps.
fn first_letters(word: &str) -> &str {
    word.char_indices().nth(24).map_or(word, |(end, _)| &word[..end])
}
