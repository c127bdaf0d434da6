//! The lower part of a card: what its node gave, and what it has to say.

use egui::text::LayoutJob;
use egui::{Align2, Color32, FontId, Rect, Sense, Ui, vec2};
use egui_phosphor::regular as icon;
use kiln_graph::document::{Keyframe, NodeId};
use kiln_graph::eval::Status;
use kiln_graph::node::Part;
use kiln_graph::value::Value;
use kiln_nodes::fields::GAME_VALUES;

use super::lettering::{in_row, text};
use super::node::NodeView;
use crate::editor::controls::formula;
use crate::editor::live::Shown;
use crate::editor::problems::is_about_freezing;
use crate::editor::widgets::{capitalized, duration_text};
use crate::editor::{theme, thumbnails};

/// Below this zoom a card's footer leaves out the node's duration, to make room for its readout.
const TIMED: f32 = 0.85;

impl NodeView<'_> {
    /// What a Game Value's keyframes give now. The worker's results follow the time only while it is paused.
    fn keyed_game_value(&self, id: NodeId) -> Option<String> {
        let node = self.sheet.document.nodes.get(&id).filter(|node| GAME_VALUES.contains(&&*node.type_id))?;
        let keyed = Keyframe::sample(node.keys_of("value"), self.session.time)?;
        self.session.tried(id).is_none().then(|| Value::from(keyed).summary())
    }

    pub(super) fn thumbnail(&mut self, ui: &Ui, id: NodeId, rect: Rect, status: &Status) {
        let painter = ui.painter();
        painter.rect_filled(rect, 2.0, theme::CANVAS);
        let size = in_row(11.5, self.zoom);
        let words = |words: &str, color: Color32| {
            let mut job = LayoutJob::simple(capitalized(words), FontId::proportional(size), color, rect.width() - 10.0);
            job.wrap.max_rows = (rect.height() / (1.2 * size)).max(1.0) as usize;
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
            (_, Some(Shown::Words(summary))) => {
                words(self.keyed_game_value(id).as_ref().unwrap_or(summary), theme::TEXT)
            }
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
pub fn holds_error(thumbnail: Rect, error: &str) -> bool {
    thumbnail.height() >= thumbnails::SIZE.y && !formula::is_quoted_in(error)
}

/// A message that starts with a path, with only the file's name left of it.
pub fn without_folders(message: &str) -> String {
    match message.split_once(": ").filter(|_| !formula::is_quoted_in(message)) {
        Some((place, cause)) => format!("{}: {cause}", place.rsplit(['/', '\\']).next().unwrap_or(place)),
        None => message.to_owned(),
    }
}

/// One line for each, as far as they fit.
pub fn list(ui: &Ui, rect: Rect, lines: &[String], zoom: f32) {
    ui.painter().rect_filled(rect, 2.0, theme::CANVAS);
    let size = in_row(11.5, zoom);
    let most = ((rect.height() - 4.0) / (1.2 * size)) as usize;
    let mut shown = lines.to_vec();
    if lines.len() > most {
        shown.truncate(most - 1);
        shown.push(format!("and {} more", lines.len() - shown.len()));
    }
    for (index, line) in shown.iter().enumerate() {
        let at = rect.min + vec2(6.0, 3.0 + 1.2 * size * index as f32);
        text(ui.painter(), at, Align2::LEFT_TOP, line, size, theme::TEXT, rect.width() - 10.0);
    }
    if !lines.is_empty() {
        ui.interact(rect, ui.id().with("list"), Sense::hover()).on_hover_text(lines.join("\n"));
    }
}

/// The first warning or readout, and the time.
pub fn footer(ui: &Ui, rect: Rect, status: &Status, part: Part, zoom: f32) {
    let (size, mut room) = (in_row(10.5, zoom), rect.width());
    if zoom >= TIMED {
        let (time, font) = (duration_text(status.duration), FontId::proportional(size));
        room -= ui.painter().text(rect.right_center(), Align2::RIGHT_CENTER, time, font, theme::WEAK).width() + 5.0;
    }
    // A warning of freezing is left to the callout under the card.
    let warning = status.warnings.iter().find(|warning| !is_about_freezing(warning));
    let (line, color) = match (warning, status.notes.first().filter(|_| part != Part::Group)) {
        (Some(warning), _) => (format!("{} {}", icon::WARNING, capitalized(&without_folders(warning))), theme::WARNING),
        (None, Some(note)) => (note.clone(), theme::TEXT),
        (None, None) => return,
    };
    text(ui.painter(), rect.left_center(), Align2::LEFT_CENTER, &line, size, color, room);
    ui.interact(rect, ui.id().with("footer"), Sense::hover()).on_hover_ui(|ui| {
        status.warnings.iter().for_each(|warning| drop(ui.colored_label(theme::WARNING, capitalized(warning))));
        status.notes.iter().for_each(|note| drop(ui.label(note)));
    });
}
