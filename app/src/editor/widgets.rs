//! Small pieces of UI that several panels use.

use std::ops::Range;

use egui::text::{CCursor, CCursorRange};
use egui::text_edit::TextEditOutput;
use egui::{
    Align, Button, Color32, Event, Id, Layout, MouseWheelUnit, Rect, Response, RichText, Shape, TextEdit, Ui,
    UiBuilder, Vec2, WidgetInfo, WidgetType, pos2,
};

use super::commands::Command;
use super::theme;

/// A button that shows an icon, and goes by `name` in its tooltip and for screen readers.
pub fn icon_button(ui: &mut Ui, icon: &str, name: &str, on: bool) -> Response {
    let text = RichText::new(icon).size(15.0).color(if on { theme::ACCENT } else { theme::TEXT.gamma_multiply(0.8) });
    let padding = std::mem::replace(&mut ui.spacing_mut().button_padding, Vec2::new(3.0, 2.0));
    let response = ui.add(Button::new(text).frame_when_inactive(false));
    ui.spacing_mut().button_padding = padding;
    response.widget_info(|| WidgetInfo::labeled(WidgetType::Button, ui.is_enabled(), name));
    name_widget(&response, name);
    response.on_hover_text(name)
}

/// Names a field for screen readers, whose visible label is a widget of its own.
pub fn name_widget(response: &Response, name: &str) {
    // egui leaves the canvas's pan and zoom out of the bounds that it reports.
    let rect = response.ctx.layer_transform_to_global(response.layer_id).unwrap_or_default() * response.rect;
    response.ctx.accesskit_node_builder(response.id, |node| {
        node.set_label(name);
        node.set_bounds(egui::accesskit::Rect::new(
            rect.min.x.into(),
            rect.min.y.into(),
            rect.max.x.into(),
            rect.max.y.into(),
        ));
    });
}

/// A line of text that gives its new value once, when the user leaves it or presses Enter.
pub fn text_field(ui: &mut Ui, id: Id, name: &str, text: &str, hint: &str) -> Option<String> {
    let mut draft = ui.data(|data| data.get_temp::<String>(id)).unwrap_or_else(|| text.to_owned());
    let field = TextEdit::singleline(&mut draft).id(id).hint_text(hint).margin(Vec2::new(6.0, 3.0));
    let response = ui.add(field.desired_width(ui.available_width()));
    name_widget(&response, name);
    if response.has_focus() {
        ui.data_mut(|data| data.insert_temp(id, draft));
        return None;
    }
    ui.data_mut(|data| data.remove::<String>(id));
    let escaped = ui.input(|input| input.key_pressed(egui::Key::Escape));
    (response.lost_focus() && !escaped && draft != text).then_some(draft)
}

/// What has become of a dialog or a search in this frame.
pub enum Outcome<T> {
    Open,
    Dismissed,
    Chosen(T),
}

pub fn dialog(ctx: &egui::Context, name: &str) -> egui::Modal {
    egui::Modal::new(Id::new(name)).frame(egui::Frame::window(&ctx.global_style()))
}

/// What the wheel or the trackpad asks of a view.
pub struct Scroll {
    pub zoom: f32,
    /// Two fingers, in points.
    pub slide: Vec2,
}

impl Scroll {
    /// A wheel's notches zoom, as in Blender; two fingers slide, and a pinch zooms. It takes the frame's scrolling.
    pub fn take(ui: &Ui) -> Self {
        let mut scroll = Self { zoom: 1.0, slide: Vec2::ZERO };
        ui.input_mut(|input| {
            input.smooth_scroll_delta = Vec2::ZERO;
            for event in &input.events {
                match *event {
                    Event::Zoom(factor) => scroll.zoom *= factor,
                    Event::MouseWheel { unit, delta, modifiers, .. } => {
                        let in_lines = unit != MouseWheelUnit::Point;
                        let is_notch = in_lines && delta.x == 0.0 && delta.y.fract() == 0.0;
                        let points = delta * if in_lines { 40.0 } else { 1.0 };
                        if modifiers.command || is_notch && !modifiers.shift {
                            scroll.zoom *= (points.y / 260.0).exp();
                        } else {
                            scroll.slide += points;
                        }
                    }
                    _ => {}
                }
            }
        });
        scroll
    }
}

/// Empty for a node that has not run.
pub fn duration_text(duration: std::time::Duration) -> String {
    match duration.as_secs_f64() * 1e3 {
        0.0 => String::new(),
        ..0.1 => "<0.1 ms".to_owned(),
        ms @ ..10.0 => format!("{ms:.1} ms"),
        ms @ ..1000.0 => format!("{ms:.0} ms"),
        ms => format!("{:.1} s", ms / 1e3),
    }
}

/// A message as the start of a sentence.
pub fn capitalized(text: &str) -> String {
    let first_word_is_plain = text.split(' ').next().is_some_and(|word| word.chars().all(char::is_alphabetic));
    let mut letters = text.chars();
    match letters.next() {
        Some(first) if first_word_is_plain => first.to_uppercase().chain(letters).collect(),
        _ => text.to_owned(),
    }
}

/// Lays `content` out from left to right inside `rect`, without taking room from `ui`.
pub fn cell<R>(ui: &mut Ui, rect: Rect, content: impl FnOnce(&mut Ui) -> R) -> R {
    content(&mut ui.new_child(UiBuilder::new().max_rect(rect).layout(Layout::left_to_right(Align::Center))))
}

pub fn section_title(title: &str) -> RichText {
    RichText::new(title.to_uppercase()).size(11.0).weak().extra_letter_spacing(0.8)
}

/// A bar that shows `color` from 0 at its left to 1 at its right.
pub fn gradient(rect: Rect, color: impl Fn(f32) -> Color32) -> Shape {
    let (mut mesh, steps) = (egui::Mesh::default(), (rect.width() / 2.0).ceil());
    for step in (0..steps as u16).map(f32::from) {
        let [left, right] = [step, step + 1.0].map(|step| rect.left() + rect.width() * step / steps);
        mesh.add_colored_rect(
            Rect::from_min_max(pos2(left, rect.top()), pos2(right, rect.bottom())),
            color((step + 0.5) / steps),
        );
    }
    mesh.into()
}

/// The spacing of a ruler's ticks: the smallest 1, 2 or 5 times a power of ten that reaches `least`.
pub fn round_spacing(least: f64) -> f64 {
    let decade = 10f64.powf(least.log10().floor());
    [1.0, 2.0, 5.0].into_iter().map(|n| n * decade).find(|&spacing| spacing >= least).unwrap_or(10.0 * decade)
}

pub fn command_button(ui: &mut Ui, command: Command, label: &str, enabled: bool) -> bool {
    ui.add_enabled(enabled, Button::new(label).shortcut_text(command.shortcut_text(ui.ctx()))).clicked()
}

/// Gives a text field the focus, with the characters in `range` selected.
pub fn focus_and_select(mut field: TextEditOutput, range: Range<usize>) {
    field.state.cursor.set_char_range(Some(CCursorRange::two(CCursor::new(range.start), CCursor::new(range.end))));
    field.state.store(&field.response.ctx, field.response.id);
    field.response.request_focus();
}

/// Each request restarts the system's input method. One in every frame would break off a character that is being
/// composed, and under X11 it keeps all input from the window.
pub fn keep_focus(ui: &Ui, id: egui::Id) {
    if !ui.memory(|memory| memory.has_focus(id)) {
        ui.memory_mut(|memory| memory.request_focus(id));
    }
}
