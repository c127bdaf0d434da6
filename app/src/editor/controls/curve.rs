//! The editor of a curve: its points, the chosen one's handles and numbers, and presets.

use egui::{Id, Rect, Sense, Stroke, Ui, Vec2, vec2};
use kiln_graph::document::Ease;
use kiln_graph::value::Json;
use kiln_nodes::values::curve::{Curve, CurvePoint};
use serde::Deserialize;
use serde_json::json;

use super::pad::{self, Gesture, MARGIN, Pad};
use crate::editor::theme;
use crate::editor::widgets::name_widget;

pub const HEIGHT: f32 = 130.0;
const HANDLE_LENGTH: f32 = 26.0;

fn presets() -> Vec<(&'static str, Vec<CurvePoint>)> {
    let point = |x, y, slope| CurvePoint { x, y, slope };
    let mut all = Vec::new();
    for (ease, name) in Ease::PRESETS {
        let Some([first, second]) = ease.handles() else { continue };
        let slope = |rise: f64| Some((300.0 * rise).round() / 100.0);
        all.push((name, vec![point(0.0, 0.0, slope(first)), point(1.0, 1.0, slope(1.0 - second))]));
    }
    all.push(("Rise and Fall", vec![point(0.0, 0.0, Some(0.0)), point(0.5, 1.0, None), point(1.0, 0.0, Some(0.0))]));
    all.push(("Flash and Fade", vec![point(0.0, 0.0, None), point(0.12, 1.0, None), point(1.0, 0.0, Some(0.0))]));
    all
}

/// Fills the available room, and gives the points once they have changed.
pub fn show(ui: &mut Ui, id: Id, value: &Json) -> Option<Json> {
    let before = Vec::<CurvePoint>::deserialize(value).unwrap_or_default();
    let mut points = before.clone();
    let [area, fields, menu] = pad::layout(ui, 1.0);
    let pad =
        Pad::new(ui, id, "Curve editor", area, &Vec::from_iter(points.iter().map(|point| [point.x, point.y])), false);
    match pad.gesture {
        Some(Gesture::Add([x, y])) => points.push(CurvePoint { x, y, slope: None }),
        Some(Gesture::Move(index, [x, y])) => points[index] = CurvePoint { x, y, ..points[index] },
        Some(Gesture::Remove(index)) => drop(points.remove(index)),
        None => {}
    }
    let (curve, chosen) = (Curve::new(points.clone()), pad.chosen.min(points.len().saturating_sub(1)));
    paint(ui, &pad, &curve, &points, chosen);
    if let Some(point) = points.get_mut(chosen) {
        turn_handles(ui, id, &pad, curve.slope_near(point.x), point);
    }
    let edited = pad.edited.min(points.len().saturating_sub(1));
    if let Some(point) = points.get_mut(edited) {
        let (left, right) = fields.with_max_x(menu.left()).split_left_right_at_fraction(0.5);
        pad.number(ui, left, ["X of the point", "X "], &mut point.x, 1.0);
        pad.number(ui, right, ["Y of the point", "Y "], &mut point.y, 10.0);
    }
    if let Some((_, preset)) =
        pad::presets(ui, menu, "Curve presets", &presets(), |ui, preset| ui.button(preset.0).clicked())
    {
        points.clone_from(preset);
    }
    (points != before).then(|| json!(points))
}

fn paint(ui: &Ui, pad: &Pad, curve: &Curve, points: &[CurvePoint], chosen: usize) {
    let painter = ui.painter_at(pad.rect.expand(MARGIN));
    painter.rect_filled(pad.rect.expand(MARGIN), 4, theme::CANVAS);
    for share in [0.0, 0.25, 0.5, 0.75, 1.0] {
        painter.vline(pad.place([share, 0.0]).x, pad.rect.y_range(), (1.0, theme::LINE));
        painter.hline(pad.rect.x_range(), pad.place([0.0, share]).y, (1.0, theme::LINE));
    }
    let path = (0..=96).map(|step| f64::from(step) / 96.0).map(|x| pad.place([x, curve.at(x)]));
    painter.line(path.collect(), Stroke::new(2.0, theme::ACCENT));
    for (index, point) in points.iter().enumerate() {
        let fill = if index == chosen { theme::ACCENT } else { theme::TEXT };
        painter.circle(pad.place([point.x, point.y]), 4.5, fill, (1.0, theme::GAP));
    }
}

fn turn_handles(ui: &Ui, id: Id, pad: &Pad, slope: f64, point: &mut CurvePoint) {
    let middle = pad.place([point.x, point.y]);
    let along = (vec2(1.0, (-slope / pad.top) as f32) * pad.rect.size()).normalized() * HANDLE_LENGTH;
    for (side, name) in [(-1.0, "Left handle"), (1.0, "Right handle")] {
        let end = middle + side * along;
        if !pad.rect.expand(MARGIN).contains(end) && !ui.ctx().is_being_dragged(id.with(name)) {
            continue;
        }
        let handle =
            ui.interact(Rect::from_center_size(end, Vec2::splat(12.0)), id.with(name), Sense::click_and_drag());
        name_widget(&handle, name);
        ui.painter().line_segment([middle, end], (1.0, theme::WEAK));
        ui.painter().circle(end, 3.0, theme::CANVAS, (1.2, theme::TEXT));
        if let Some(pointer) = handle.interact_pointer_pos().filter(|_| handle.dragged()) {
            let [x, y] = pad.point(pointer);
            let slope = (y - point.y) * f64::from(side) / ((x - point.x) * f64::from(side)).max(0.01);
            point.slope = Some((slope * 100.0).round() / 100.0);
        }
        if handle.on_hover_text("Drag: turn it.  Right click: make it automatic.").secondary_clicked() {
            point.slope = None;
        }
    }
}
