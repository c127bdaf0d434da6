//! A colour's swatch, with its picker and its hex code.

use egui::color_picker::{Alpha, color_picker_hsva_2d};
use egui::ecolor::Hsva;
use egui::{Color32, Popup, PopupCloseBehavior, Rect, Rgba, Sense, StrokeKind, Ui, vec2};
use glam::{DVec3, Vec3};

use super::field::HEIGHT;
use crate::editor::theme;
use crate::editor::widgets::{cell, name_widget, text_field};

const HEX_WIDTH: f32 = 76.0;

/// Light that is brighter than white shows as its hue.
pub fn on_screen(linear: DVec3) -> Color32 {
    let color = (linear / linear.max_element().max(1.0)).as_vec3();
    Rgba::from_rgb(color.x, color.y, color.z).into()
}

pub fn rounded(linear: Vec3) -> [f64; 3] {
    linear.to_array().map(|channel| (f64::from(channel) * 1e4).round() / 1e4)
}

/// Fills the available width. The colour is linear, and keeps its brightness above white. The picker opens beside
/// `uncovered`, or else beside the swatch.
pub fn show(ui: &mut Ui, name: &str, linear: [f64; 3], uncovered: Option<Rect>) -> Option<[f64; 3]> {
    let (_, row) = ui.allocate_space(vec2(ui.available_width(), HEIGHT));
    let has_room = row.width() > 1.8 * HEX_WIDTH;
    let (rect, beside) = row.split_left_right_at_x(row.right() - if has_room { HEX_WIDTH + 3.0 } else { 0.0 });
    let swatch = ui.interact(rect, ui.id().with(name), Sense::click());
    name_widget(&swatch, name);
    let outline = if swatch.hovered() { theme::TEXT } else { theme::GAP };
    ui.painter().rect(rect, 4, on_screen(linear.into()), (1.0, outline), StrokeKind::Inside);

    let strength = DVec3::from(linear).max_element().max(1.0) as f32;
    let before = DVec3::from(linear).as_vec3() / strength;
    let mut after = None;
    if has_room {
        let place = Rect::from_x_y_ranges(beside.left() + 3.0..=beside.right(), beside.y_range());
        after = cell(ui, place, |ui| hex_field(ui, name, before));
    }
    let anchor = ui.ctx().layer_transform_to_global(ui.layer_id()).unwrap_or_default() * uncovered.unwrap_or(rect);
    let picker = Popup::from_toggle_button_response(&swatch).anchor(anchor);
    picker.close_behavior(PopupCloseBehavior::CloseOnClickOutside).show(|ui| {
        ui.spacing_mut().slider_width = 250.0;
        // A grey has no hue, so the picker's own is kept for as long as it gives this colour.
        let kept = ui.data(|data| data.get_temp::<Hsva>(swatch.id));
        let kept = kept.filter(|hsva| Vec3::from(hsva.to_rgb()).abs_diff_eq(before, 1e-3));
        let mut picked = kept.unwrap_or_else(|| Hsva::from_rgb(before.into()));
        if color_picker_hsva_2d(ui, &mut picked, Alpha::Opaque) {
            ui.data_mut(|data| data.insert_temp(swatch.id, picked));
            after = Some(picked.to_rgb().into());
        }
        if !has_room {
            ui.set_max_width(250.0);
            after = hex_field(ui, name, before).or(after);
        }
    });
    after.map(|color| rounded(color * strength))
}

/// In sRGB, as other programs give it.
fn hex_field(ui: &mut Ui, name: &str, linear: Vec3) -> Option<Vec3> {
    let [red, green, blue, _] = on_screen(linear.as_dvec3()).to_array();
    let text = format!("#{red:02X}{green:02X}{blue:02X}");
    let typed = text_field(ui, ui.id().with((name, "hex")), &format!("{name} in hex"), &text, "")?;
    let color = Rgba::from(Color32::from_hex(&format!("#{}", typed.trim().trim_start_matches('#'))).ok()?.to_opaque());
    Some(Vec3::new(color.r(), color.g(), color.b()))
}
