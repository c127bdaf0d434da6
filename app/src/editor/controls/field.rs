//! The widget for one input, made from its declaration.

use std::path::Path;

use egui::{Button, Color32, ComboBox, DragValue, Id, Rect, Shape, Ui, vec2};
use egui_phosphor::regular as icon;
use kiln_graph::document::{Edit, Socket};
use kiln_graph::node::{Input, Kind, Range, Table};
use kiln_graph::text::counted;
use kiln_graph::value::Json;
use kiln_nodes::fields::typing_a_formula;
use kiln_nodes::registry;
use kiln_nodes::stops::Blend;
use serde_json::json;

use super::{color, curve, formula, optional, ramp};
use crate::editor::session::Session;
use crate::editor::widgets::{name_widget, round_spacing, text_field};
use crate::editor::{keyframes, theme};

pub const HEIGHT: f32 = 22.0;

/// For a control that takes the whole width, under or in place of its label.
pub fn wide_control_height(input: &Input) -> Option<f32> {
    match input.kind {
        Kind::Table(Table::Ramp) => Some(ramp::HEIGHT),
        Kind::Table(Table::Curve) => Some(curve::HEIGHT),
        _ => formula::is_formula(input).then_some(formula::HEIGHT),
    }
}

/// Fills the available width.
pub fn show(ui: &mut Ui, session: &mut Session, socket: &Socket, input: &Input) {
    let is_optional = input.optional || session.document().is_optional(socket, registry());
    if is_optional && !optional::buttons(ui, session, socket, input) {
        return;
    }
    let document = session.document().clone();
    let node = document.nodes.get(&socket.node);
    let name = node.map_or(input.label.into(), |node| document.label(node, input, registry()));
    let mut input = document.with_slider(socket, input, registry());
    // A group's own default stays within a drag's reach, wherever the value has gone.
    let default = node.and_then(|node| node.default.as_ref()?.as_f64());
    if let (Kind::Number(range), Some(default)) = (&mut input.kind, default) {
        let [low, high] = span(range, default);
        range.soft = low..=high;
    }
    if let Some(value) = control(ui, session, socket, &input, &name) {
        session.set_now(socket, value);
    }
}

/// For a number, a vector or a colour. It gives the value that it is dragged to.
pub fn numeric(ui: &mut Ui, input: &Input, name: &str, value: &Json) -> Option<Json> {
    match input.kind {
        Kind::Color => color::show(ui, name, triple(value), None).map(|rgb| json!(rgb)),
        _ if value.is_array() => vector(ui, input, name, triple(value)),
        _ => number(ui, input, name, value.as_f64().unwrap_or_default()),
    }
}

/// The widget alone, which goes by `name`. It gives the value that it is dragged to, and leaves setting that to the caller.
fn control(ui: &mut Ui, session: &mut Session, socket: &Socket, input: &Input, name: &str) -> Option<Json> {
    let value = &session.value_now(socket);
    let (id, text) = (ui.id().with(socket), value.as_str().unwrap_or_default());
    if input.can_be_animated() {
        keyframes::take_keys(ui, session, socket);
        ui.visuals_mut().override_text_color = keyframes::color(session, socket);
    }
    match &input.kind {
        Kind::Number(_) | Kind::Vector | Kind::Color => numeric(ui, input, name, value),
        Kind::Switch => {
            let mut on = value.as_bool().unwrap_or_default();
            let response = ui.checkbox(&mut on, "");
            name_widget(&response, name);
            response.changed().then(|| json!(on))
        }
        Kind::Text => {
            if let Some(names) = input.names {
                super::names::menu(ui, session, socket, name, names);
            }
            // Typing is a separate undo step, since the click that ends it may begin a drag.
            if !formula::is_formula(input) {
                if let Some(typed) = text_field(ui, id, name, text, "") {
                    session.edit(Edit::Set(socket.clone(), json!(typed)));
                }
            } else if let Some(typed) = formula::show(ui, id, name, text) {
                let edits = match session.document().part(socket.node, registry()).is_port() {
                    true => vec![Edit::Set(socket.clone(), json!(typed))],
                    false => typing_a_formula(session.document(), socket.node, &typed),
                };
                session.edit_all("Change Formula", edits);
            }
            None
        }
        Kind::Choice(options) => choice(ui, id, input, options, text),
        Kind::Path(_) => {
            let has_failed = session.live.statuses.get(&socket.node).is_some_and(|status| status.error.is_some());
            if path(ui, input, text, has_failed) {
                session.asked.browse = Some(socket.clone());
            }
            None
        }
        Kind::Table(Table::Curve) => curve::show(ui, id, value),
        Kind::Table(Table::Ramp) => {
            let blend = session.value(&Socket::new(socket.node, "blend")).as_str().and_then(Blend::from_id);
            ramp::show(ui, id, value, blend.unwrap_or(Blend::Constant))
        }
        Kind::Table(_) => {
            let count = value.as_array().map(Vec::len).or(value.as_object().map(|table| table.len())).unwrap_or(0);
            ui.weak(counted(count, "entry"));
            None
        }
        Kind::Wire(_) => None,
    }
}

fn triple(value: &Json) -> [f64; 3] {
    [0, 1, 2].map(|index| value[index].as_f64().unwrap_or_default())
}

fn with_unit<'a>(field: DragValue<'a>, unit: &str) -> DragValue<'a> {
    let field = field.update_while_editing(false).clamp_existing_to_range(false);
    if unit.is_empty() { field } else { field.suffix(format!(" {unit}")) }
}

/// The soft range, with room on both sides of a value that lies beyond it.
fn span(range: &Range, value: f64) -> [f64; 2] {
    let (low, high, beyond) = (*range.soft.start(), *range.soft.end(), round_spacing(1.5 * value.abs()));
    let low = if value < low.min(0.0) { range.hard.start().max(-beyond) } else { low };
    [low, if value > high.max(0.0) { range.hard.end().min(beyond) } else { high }]
}

/// A bar to drag within the soft range, or to click and type anything within the hard one.
pub fn number(ui: &mut Ui, input: &Input, name: &str, before: f64) -> Option<Json> {
    let Kind::Number(range) = &input.kind else { return None };
    // The slider's span is fixed during a drag. Otherwise it would grow with the value, which could never reach its end.
    let held = ui.next_auto_id().with("span");
    let [low, high] = ui.data_mut(|data| data.remove_temp(held)).unwrap_or(span(range, before));
    let width = ui.available_width();
    let mut value = before;
    let background = ui.painter().add(Shape::Noop);
    let widgets = &mut ui.visuals_mut().widgets;
    widgets.inactive.weak_bg_fill = Color32::TRANSPARENT;
    (widgets.hovered.weak_bg_fill, widgets.active.weak_bg_fill) =
        (Color32::from_white_alpha(10), Color32::from_white_alpha(10));
    let field = DragValue::new(&mut value).range(range.hard.clone()).speed((high - low) / f64::from(width.max(100.0)));
    let field = if range.whole {
        field.fixed_decimals(0)
    } else {
        field.custom_formatter(|x, _| {
            if (x * 100.0 - (x * 100.0).round()).abs() < 1e-9 { format!("{x:.2}") } else { format!("{}", x as f32) }
        })
    };
    let response = ui.add_sized([width, HEIGHT], with_unit(field, input.unit));
    name_widget(&response, name);
    if response.dragged() {
        ui.data_mut(|data| data.insert_temp(held, [low, high]));
        value = value.clamp(low.min(before), high.max(before));
    }

    let rect = response.rect;
    let filled = Rect::from_min_size(
        rect.min,
        vec2(rect.width() * ((value - low) / (high - low)).clamp(0.0, 1.0) as f32, rect.height()),
    );
    let bars = [(rect, theme::FIELD), (filled, theme::SLIDER)].map(|(rect, fill)| Shape::rect_filled(rect, 4.0, fill));
    ui.painter().set(background, Shape::Vec(bars.into()));
    (value != before).then(|| if range.whole { json!(value.round() as i64) } else { json!(value) })
}

fn vector(ui: &mut Ui, input: &Input, name: &str, before: [f64; 3]) -> Option<Json> {
    let mut value = before;
    ui.spacing_mut().item_spacing.x = 2.0;
    ui.spacing_mut().button_padding.x = 2.0;
    let width = (ui.available_width() - 4.0) / 3.0;
    for (component, axis) in value.iter_mut().zip(["X", "Y", "Z"]) {
        let speed = if input.unit == "°" { 0.5 } else { 0.01 };
        // As many decimals as fit, since a wider field would push the others out of their row.
        let field = DragValue::new(component).speed(speed).range(-1e9..=1e9).update_while_editing(false);
        let field = field.custom_formatter(move |x, _| {
            let decimals =
                (0..=3).rev().find(|&decimals| format!("{x:.decimals$}").len() as f32 * 7.0 < width).unwrap_or(0);
            format!("{}", (x * 10f64.powi(decimals as i32)).round() / 10f64.powi(decimals as i32))
        });
        name_widget(
            &ui.add_sized([width, HEIGHT], field).on_hover_text(format!("{axis} {}", input.unit)),
            &format!("{name} {axis}"),
        );
    }
    (value != before).then(|| json!(value))
}

fn choice(ui: &mut Ui, id: Id, input: &Input, options: &[(&str, &str)], now: &str) -> Option<Json> {
    let shown = options.iter().find(|(option, _)| *option == now).map_or(now, |(_, label)| label);
    let mut chosen = None;
    let combo =
        ComboBox::from_id_salt(id).width(ui.available_width()).truncate().selected_text(shown).show_ui(ui, |ui| {
            for (option, label) in options {
                if ui.selectable_label(*option == now, *label).clicked() {
                    chosen = Some(json!(option));
                }
            }
        });
    name_widget(&combo.response, input.label);
    chosen
}

/// Returns whether the user asks for a file dialog.
fn path(ui: &mut Ui, input: &Input, path: &str, has_failed: bool) -> bool {
    let name = Path::new(path).file_name().map_or("Choose…".into(), |name| name.to_string_lossy());
    let is_missing = has_failed && !path.is_empty() && !Path::new(path).exists();
    let text = match is_missing {
        true => egui::RichText::new(format!("{}  Relink {name}…", icon::LINK_BREAK)).color(theme::ERROR),
        false => format!("{}  {name}", icon::FOLDER_OPEN).into(),
    };
    let response = ui.add_sized([ui.available_width(), HEIGHT], Button::new(text).truncate());
    name_widget(&response, &if is_missing { format!("Relink {name}") } else { input.label.to_owned() });
    response.on_hover_text(if path.is_empty() { "Choose a file" } else { path }).clicked()
}
