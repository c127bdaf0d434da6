//! The strips of buttons around the picture. They take their own room, so that none covers the model.

use egui::{Align, Button, Label, Layout, Rect, Ui, UiBuilder, vec2};
use egui_phosphor::regular as icon;
use kiln_graph::text::counted;

use super::{Viewport, levels, light_panel, switcher};
use crate::editor::commands::Command;
use crate::editor::session::Session;
use crate::editor::widgets::{icon_button, name_widget};
use crate::editor::{naming, theme};
use crate::render::Model;

const ROW_HEIGHT: f32 = 22.0;
const PADDING: egui::Vec2 = vec2(6.0, 3.0);
const MAX_TITLE_WIDTH: f32 = 260.0;
const TRIALS_WIDTH: f32 = 84.0;
const MIN_PICTURE_SIDE: f32 = 8.0;

/// The heights that the strips took in the last frame. They wrap, so that is known only once they are shown.
#[derive(Clone, Copy, PartialEq)]
pub struct Heights {
    header: f32,
    footer: f32,
}

impl Default for Heights {
    fn default() -> Self {
        Self { header: ROW_HEIGHT + 2.0 * PADDING.y, footer: 0.0 }
    }
}

impl Viewport {
    fn has_light_panel(&self) -> bool {
        self.shows_light && !self.is_flat
    }

    /// What the strips leave of the panel.
    pub(super) fn picture_rect(&self, panel: Rect) -> Rect {
        let side = if self.has_light_panel() { light_panel::WIDTH } else { 0.0 };
        let size = panel.size() - vec2(side, self.heights.header + self.heights.footer);
        Rect::from_min_size(panel.min + vec2(0.0, self.heights.header), size.max(egui::Vec2::splat(MIN_PICTURE_SIDE)))
    }

    pub(super) fn bars(&mut self, ui: &mut Ui, panel: Rect, session: &mut Session, model: Option<&Model>) {
        let picture = self.picture_rect(panel);
        if self.has_light_panel() {
            let lighting = self.environment.lighting(session);
            let place = Rect::from_min_max(picture.right_top(), panel.max);
            light_panel::show(&mut strip(ui, "light", place), session, &lighting, &self.scene.shot.camera);
        }

        let mut header = strip(ui, "header", panel.with_max_y(picture.top()));
        header.spacing_mut().item_spacing = vec2(2.0, 2.0);
        self.header(&mut header, session, model);

        let mut footer =
            strip(ui, "footer", Rect::from_min_max(picture.left_bottom(), panel.with_max_x(picture.right()).max));
        let has_footer = self.game_values.show(&mut footer, 0.3 * panel.height(), session);

        let height = |strip: &Ui| (strip.min_rect().height() + 2.0 * PADDING.y).round();
        let heights = Heights { header: height(&header), footer: if has_footer { height(&footer) } else { 0.0 } };
        if std::mem::replace(&mut self.heights, heights) != heights || self.picture_rect(panel) != picture {
            self.scene.picture_changed();
            ui.ctx().request_repaint();
        }
    }

    fn header(&mut self, ui: &mut Ui, session: &mut Session, model: Option<&Model>) {
        let row = Rect::from_min_size(ui.max_rect().min, vec2(ui.max_rect().width(), ROW_HEIGHT));
        let mut right = ui
            .new_child(UiBuilder::new().id_salt("switches").max_rect(row).layout(Layout::right_to_left(Align::Center)));
        self.switches(&mut right, session, model);

        let beside = row.with_max_x((right.min_rect().left() - 8.0).max(row.left()));
        let wrapping = Layout::left_to_right(Align::Center).with_main_wrap(true);
        ui.scope_builder(UiBuilder::new().max_rect(beside).layout(wrapping), |ui| {
            ui.set_min_height(ROW_HEIGHT);
            title(ui, session);
            switcher::buttons(ui, session);
            if let Some(model) = model.filter(|_| !self.is_flat && !switcher::is_viewed(session)) {
                levels::buttons(ui, session, model, &mut self.scene.shot.camera);
            }
            self.scene.tools.buttons(ui);
            // The button is there before the first click, or the bar could wrap and move the model from under the
            // pointer.
            if self.scene.tools.adds_events() || session.trial_count() > 0 {
                trials_button(ui, session);
            }
        });
    }

    /// From right to left.
    fn switches(&mut self, ui: &mut Ui, session: &mut Session, model: Option<&Model>) {
        if icon_button(ui, icon::CORNERS_OUT, "Frame (F)", false).clicked() {
            self.frame();
        }
        for (symbol, command) in [(icon::FILM_STRIP, Command::SaveClip), (icon::CAMERA, Command::SavePicture)] {
            if icon_button(ui, symbol, &command.hint(ui.ctx()), false).clicked() {
                session.asked.commands.push(command);
            }
        }
        if self.is_flat {
            self.flat.buttons(ui);
        } else {
            self.shows_light ^= icon_button(ui, icon::SUN, "Light", self.shows_light).clicked();
            self.scene.buttons(ui, session, model);
        }
        if model.and_then(Model::melt).is_some() {
            self.prefers_flat ^=
                icon_button(ui, icon::IMAGE, "Show the melt as a texture", self.prefers_flat).clicked();
        }
    }
}

fn strip(ui: &mut Ui, name: &str, place: Rect) -> Ui {
    ui.painter().rect_filled(place, 0.0, theme::PANEL);
    let inside = Rect::from_min_size(place.min + PADDING, (place.size() - 2.0 * PADDING).max(egui::Vec2::ZERO));
    ui.new_child(UiBuilder::new().id_salt(name).max_rect(inside).layout(Layout::top_down(Align::LEFT)))
}

fn title(ui: &mut Ui, session: &Session) {
    let document = session.document();
    let Some(view) = &document.view else { return };
    let text = format!("{}  {}", icon::EYE, naming::output_name(document, view));
    let room = vec2(ui.available_width().min(MAX_TITLE_WIDTH), ROW_HEIGHT);
    ui.allocate_ui_with_layout(room, Layout::left_to_right(Align::Center), |ui| ui.add(Label::new(text).truncate()));
    ui.add_space(10.0);
}

fn trials_button(ui: &mut Ui, session: &mut Session) {
    let count = session.trial_count();
    let text = egui::RichText::new(format!("{} {}", icon::ERASER, counted(count, "click")));
    let sized = |text| Button::new(text).wrap_mode(egui::TextWrapMode::Extend).min_size(vec2(TRIALS_WIDTH, 0.0));
    if count == 0 {
        ui.add_enabled(false, sized(text));
        return;
    }
    let button = ui.add(sized(text.color(theme::WARNING)));
    name_widget(&button, "Remove test clicks");
    if button
        .on_hover_text("Your clicks are events in the graph, and a game would get them. Click to remove them.")
        .clicked()
    {
        session.remove_trials();
    }
}
