//! The editor of a colour ramp: its stops, the chosen one's colour, alpha and place, and presets.

use egui::{Color32, Id, Rect, Sense, StrokeKind, Ui, Vec2, vec2};
use glam::DVec3;
use kiln_graph::value::Json;
use kiln_nodes::stops::{Blend, Stop, color_at};
use serde::Deserialize;
use serde_json::json;

use super::color::{self, on_screen, rounded};
use super::pad::{self, Gesture, Pad};
use crate::editor::theme;
use crate::editor::widgets::{cell, gradient, name_widget};

pub const HEIGHT: f32 = 82.0;
/// Each stop is its place, and then linear RGB and alpha.
const PRESETS: [(&str, &[[f64; 5]]); 8] = [
    ("Black to white", &[[0.0, 0.0, 0.0, 0.0, 1.0], [1.0, 1.0, 1.0, 1.0, 1.0]]),
    ("Fade in and out", &[[0.0, 1.0, 1.0, 1.0, 0.0], [0.15, 1.0, 1.0, 1.0, 1.0], [1.0, 1.0, 1.0, 1.0, 0.0]]),
    ("Heat", &[[0.0, 0.0, 0.0, 0.0, 1.0], [0.6, 0.8, 0.1, 0.01, 1.0], [1.0, 1.0, 0.85, 0.3, 1.0]]),
    (
        "A flame's life",
        &[
            [0.0, 4.0, 2.8, 1.0, 1.0],
            [0.3, 2.0, 0.5, 0.04, 1.0],
            [0.65, 0.3, 0.03, 0.01, 0.7],
            [1.0, 0.03, 0.03, 0.03, 0.0],
        ],
    ),
    ("Ice", &[[0.0, 0.01, 0.05, 0.2, 1.0], [0.6, 0.15, 0.55, 0.9, 1.0], [1.0, 0.9, 0.97, 1.0, 1.0]]),
    ("Poison", &[[0.0, 0.03, 0.0, 0.06, 1.0], [0.55, 0.08, 0.45, 0.01, 1.0], [1.0, 0.75, 1.0, 0.1, 1.0]]),
    ("Magic", &[[0.0, 0.02, 0.0, 0.15, 1.0], [0.55, 0.6, 0.05, 0.9, 1.0], [1.0, 0.5, 0.9, 1.0, 1.0]]),
    (
        "Rainbow",
        &[
            [0.0, 1.0, 0.0, 0.0, 1.0],
            [0.25, 1.0, 0.8, 0.0, 1.0],
            [0.5, 0.0, 0.8, 0.1, 1.0],
            [0.75, 0.0, 0.2, 1.0, 1.0],
            [1.0, 0.5, 0.0, 0.8, 1.0],
        ],
    ),
];

fn stops_of(preset: &[[f64; 5]]) -> Vec<Stop> {
    preset.iter().map(|&[at, red, green, blue, alpha]| Stop { at, color: [red, green, blue], alpha }).collect()
}

/// Fills the available room, and gives the stops once they have changed.
pub fn show(ui: &mut Ui, id: Id, value: &Json, blend: Blend) -> Option<Json> {
    let before = Vec::<Stop>::deserialize(value).unwrap_or_default();
    let (mut stops, mut sorted) = (before.clone(), before.clone());
    sorted.sort_by(|a, b| a.at.total_cmp(&b.at));
    let [area, fields, menu] = pad::layout(ui, 2.0);
    let pad = Pad::new(ui, id, "Ramp editor", area, &Vec::from_iter(stops.iter().map(|stop| [stop.at, 0.0])), true);
    match pad.gesture {
        Some(Gesture::Add([at, _])) => {
            let there = color_at(&sorted, blend, at);
            stops.push(Stop { at, color: rounded(there.truncate().as_vec3()), alpha: (there.w * 1e3).round() / 1e3 });
        }
        Some(Gesture::Move(index, [at, _])) => stops[index].at = at,
        Some(Gesture::Remove(index)) => drop(stops.remove(index)),
        None => {}
    }
    paint_bar(ui, pad.rect.with_min_y(area.top()), &sorted, blend);
    let chosen = pad.chosen.min(stops.len().saturating_sub(1));
    for (index, stop) in stops.iter().enumerate() {
        let knob = Rect::from_center_size(pad.place([stop.at, 0.0]), Vec2::splat(9.0));
        let outline = if index == chosen { theme::ACCENT } else { theme::TEXT };
        ui.painter().rect(knob, 3, on_screen(stop.color.into()), (1.5, outline), StrokeKind::Outside);
    }
    let edited = pad.edited.min(stops.len().saturating_sub(1));
    if let Some(stop) = stops.get_mut(edited) {
        edit_stop(ui, &pad, fields, menu, stop);
    }
    if let Some((_, preset)) = pad::presets(ui, menu, "Ramp presets", &PRESETS, preset_button) {
        stops = stops_of(preset);
    }
    (stops != before).then(|| json!(stops))
}

/// Over a checkerboard, which shows where it is see-through.
fn paint_bar(ui: &Ui, rect: Rect, sorted: &[Stop], blend: Blend) {
    let (upper, lower) = rect.split_top_bottom_at_fraction(0.5);
    for (row, half) in (0..).zip([upper, lower]) {
        let square = |share: f32| (share * rect.width() / half.height()) as u32 + row;
        ui.painter().add(gradient(half, |share| {
            let color = color_at(sorted, blend, share.into());
            let behind = Color32::from_gray(if square(share) % 2 == 0 { 60 } else { 110 });
            behind.lerp_to_gamma(on_screen(color.truncate()), color.w as f32)
        }));
    }
}

fn edit_stop(ui: &mut Ui, pad: &Pad, fields: Rect, menu: Rect, stop: &mut Stop) {
    let (upper, lower) = (fields.with_max_y(fields.top() + menu.height()), fields.with_min_y(menu.top()));
    let (swatch, brightness) = upper.split_left_right_at_fraction(0.66);
    let ramp = ui.max_rect();
    let swatch = swatch.with_max_x(swatch.right() - 2.0);
    if let Some(picked) = cell(ui, swatch, |ui| color::show(ui, "Colour of the stop", stop.color, Some(ramp))) {
        stop.color = picked;
    }
    let before = DVec3::from(stop.color).max_element().max(1.0);
    let mut strength = before;
    if pad.number(ui, brightness, ["Brightness above 1, for glow", "× "], &mut strength, 100.0) {
        stop.color = rounded((DVec3::from(stop.color) * strength.max(1.0) / before).as_vec3());
    }
    let (left, right) = lower.with_max_x(menu.left()).split_left_right_at_fraction(0.45);
    pad.number(ui, left, ["Place of the stop", "At "], &mut stop.at, 1.0);
    pad.number(ui, right, ["Alpha of the stop", "Alpha "], &mut stop.alpha, 1.0);
}

fn preset_button(ui: &mut Ui, (name, stops): &(&str, &[[f64; 5]])) -> bool {
    let row = ui.horizontal(|ui| {
        let (rect, bar) = ui.allocate_exact_size(vec2(90.0, 16.0), Sense::click());
        paint_bar(ui, rect, &stops_of(stops), Blend::Linear);
        let button = ui.button(*name);
        name_widget(&button, name);
        bar.clicked() || button.clicked()
    });
    row.inner
}
