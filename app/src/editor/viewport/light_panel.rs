//! The light's settings, in a strip beside the picture.

use std::ops::RangeInclusive;

use egui::{Align, Align2, ComboBox, DragValue, FontId, Label, Layout, ScrollArea, Sense, Stroke, Ui, Vec2};
use egui_phosphor::regular as icon;
use kiln_nodes::engines::chosen_engine;
use kiln_shaders::Engine;

use crate::editor::commands::Command;
use crate::editor::session::Session;
use crate::editor::theme;
use crate::editor::widgets::name_widget;
use crate::render::light::{Environment, Stage, Sun};
use crate::render::{Camera, Light, Lighting, ToneMap};

pub const WIDTH: f32 = 236.0;
const LABEL_SIZE: Vec2 = Vec2::new(78.0, 22.0);
const CONTROL_WIDTH: f32 = 130.0;
const DIAL_RADIUS: f32 = 36.0;

pub fn show(ui: &mut Ui, session: &mut Session, lighting: &Lighting, camera: &Camera) {
    let mut light = session.light();
    let mut sun = lighting.sun();
    ScrollArea::vertical().id_salt("light").auto_shrink(false).show(ui, |ui| {
        ui.spacing_mut().item_spacing.y = 4.0;
        stage_row(ui, session, &mut light);
        environment_rows(ui, session, &mut light);
        sun_row(ui, &mut sun, camera);
        picture_rows(ui, &mut light, chosen_engine(session.document()));
        if ui.add_enabled(light != Light::default(), egui::Button::new("Reset Light")).clicked() {
            light = Light::default();
        }
    });
    if sun != lighting.sun() {
        light.sun = Some(sun);
    }
    if light != session.light() {
        session.set_light(&light);
        ui.ctx().request_repaint();
    }
}

fn row(ui: &mut Ui, label: &str, help: &str, content: impl FnOnce(&mut Ui)) {
    ui.horizontal_top(|ui| {
        ui.allocate_ui_with_layout(LABEL_SIZE, Layout::left_to_right(Align::Center), |ui| {
            ui.set_min_size(LABEL_SIZE);
            ui.add(Label::new(egui::RichText::new(label).weak()).extend()).on_hover_text(help);
        });
        ui.allocate_ui(Vec2::new(CONTROL_WIDTH, LABEL_SIZE.y), content);
    });
}

fn number(ui: &mut Ui, name: &str, value: &mut f32, range: RangeInclusive<f32>, suffix: &str) {
    let mut shown = *value;
    let field = DragValue::new(&mut shown).range(range).speed(0.01).fixed_decimals(2).suffix(suffix);
    let response = ui.add(field.update_while_editing(false));
    name_widget(&response, name);
    if response.changed() {
        *value = shown;
    }
}

fn stage_row(ui: &mut Ui, session: &mut Session, light: &mut Light) {
    row(ui, "Stage", "Things to see the effect among. They are no part of it.", |ui| {
        let menu = ComboBox::from_id_salt("stage").width(CONTROL_WIDTH).truncate();
        let menu = menu.selected_text(light.stage.label()).show_ui(ui, |ui| {
            for built_in in Stage::BUILT_IN {
                ui.selectable_value(&mut light.stage, built_in.clone(), built_in.label());
            }
            if ui.selectable_label(matches!(light.stage, Stage::File(_)), "From a File…").clicked() {
                session.asked.commands.push(Command::ChooseStage);
            }
        });
        name_widget(&menu.response, "Choose stage");
    });
}

fn environment_rows(ui: &mut Ui, session: &mut Session, light: &mut Light) {
    row(ui, "Environment", "What lights the model from all sides. Drop an HDR panorama to use it.", |ui| {
        let menu = ComboBox::from_id_salt("environment").width(CONTROL_WIDTH).truncate();
        let menu = menu.selected_text(light.environment.label()).show_ui(ui, |ui| {
            for built_in in Environment::BUILT_IN {
                if ui.selectable_label(light.environment == built_in, built_in.label()).clicked() {
                    light.choose(built_in);
                }
            }
            if ui.selectable_label(matches!(light.environment, Environment::File(_)), "From a File…").clicked() {
                session.asked.commands.push(Command::ChooseEnvironment);
            }
        });
        name_widget(&menu.response, "Choose environment");
    });
    row(ui, "Strength", "Of the environment. Show puts it behind the model.", |ui| {
        number(ui, "Environment strength", &mut light.environment_strength, Light::STRENGTH, "");
        ui.checkbox(&mut light.backdrop, "Show");
    });
}

fn sun_row(ui: &mut Ui, sun: &mut Sun, camera: &Camera) {
    row(ui, "Sun", "Drag it here, or Shift+right drag in the picture. The environment turns with it.", |ui| {
        dial(ui, sun, camera);
        ui.vertical(|ui| {
            number(ui, "Sun strength", &mut sun.strength, Light::STRENGTH, "");
            let mut color = sun.color;
            let button = egui::color_picker::color_edit_button_rgb(ui, &mut color);
            name_widget(&button, "Sun colour");
            if button.changed() {
                sun.color = color.map(|channel| channel.clamp(0.0, 1.0));
            }
            ui.weak(format!("{:.0}° up", sun.elevation));
        });
    });
}

/// The sky from above, with the horizon at the rim and the camera at the bottom.
fn dial(ui: &mut Ui, sun: &mut Sun, camera: &Camera) {
    let (rect, response) = ui.allocate_exact_size(Vec2::splat(2.0 * DIAL_RADIUS + 6.0), Sense::click_and_drag());
    name_widget(&response, "Sun dial");
    let yaw = camera.yaw.to_degrees();
    if let Some(pointer) = response.interact_pointer_pos() {
        let offset = (pointer - rect.center()) / DIAL_RADIUS;
        *sun = sun.at(yaw + offset.x.atan2(offset.y).to_degrees(), 90.0 * (1.0 - offset.length()));
    }
    let painter = ui.painter();
    painter.circle(rect.center(), DIAL_RADIUS, theme::CANVAS, Stroke::new(1.0, theme::LINE));
    painter.circle_stroke(rect.center(), DIAL_RADIUS / 2.0, Stroke::new(1.0, theme::NODE));
    let font = FontId::proportional(12.0);
    painter.text(rect.center_bottom(), Align2::CENTER_BOTTOM, icon::EYE, font, theme::WEAK);
    let (right, toward_camera) = (sun.azimuth - yaw).to_radians().sin_cos();
    let place = rect.center() + egui::vec2(right, toward_camera) * DIAL_RADIUS * (1.0 - sun.elevation / 90.0);
    painter.circle(place, if response.hovered() { 6.5 } else { 5.5 }, theme::WARNING, (1.0, theme::GAP));
}

fn picture_rows(ui: &mut Ui, light: &mut Light, engine: Option<Engine>) {
    let mut shown = light.clone().in_engine(engine);
    row(ui, "Exposure", "Each stop doubles the light.", |ui| {
        number(ui, "Exposure in stops", &mut light.exposure, Light::EXPOSURE, " stops");
    });
    row(ui, "Tone map", "Choose the one that your game uses. With an engine chosen, only its own are listed.", |ui| {
        let menu = ComboBox::from_id_salt("tone map").width(CONTROL_WIDTH).height(400.0);
        let menu = menu.selected_text(shown.tone_map.label()).show_ui(ui, |ui| {
            for &tone_map in
                ToneMap::ALL.iter().filter(|curve| engine.is_none_or(|engine| curve.in_engine(engine) == **curve))
            {
                if ui.selectable_label(shown.tone_map == tone_map, tone_map.label()).clicked() {
                    light.tone_map = tone_map;
                }
            }
        });
        name_widget(&menu.response, "Choose tone map");
    });
    row(
        ui,
        "Occlusion",
        "How much corners are shaded from the environment. With an engine chosen there is none, as in its demo.",
        |ui| {
            let occlusion = if engine.is_none() { &mut light.occlusion } else { &mut shown.occlusion };
            ui.add_enabled_ui(engine.is_none(), |ui| number(ui, "Occlusion strength", occlusion, Light::OCCLUSION, ""));
            let has_bloom = engine != Some(Engine::Three);
            ui.add_enabled(
                has_bloom,
                egui::Checkbox::new(if has_bloom { &mut light.bloom } else { &mut shown.bloom }, "Bloom"),
            );
        },
    );
}
