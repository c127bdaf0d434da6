//! The 3D view: orbit, pan, zoom and frame, and what lies under the pointer.

use egui::{PointerButton, Response, Ui};
use egui_phosphor::regular as icon;
use glam::{Vec2, Vec3};

use super::flat::Subject;
use super::{overlay, vector};
use crate::editor::session::Session;
use crate::editor::widgets::{Scroll, grouped, icon_button};
use crate::render::{Camera, Model, Shot};

pub const HINT: &str =
    "Drag or middle drag: orbit   ·   Shift drag or right drag: pan   ·   Wheel: zoom   ·   F: frame";

pub struct SceneState {
    camera: Camera,
    grid: bool,
    /// The bounds of the last model, to tell a new subject from an edited one.
    bounds: Option<[Vec3; 2]>,
    wants_frame: bool,
}

impl Default for SceneState {
    fn default() -> Self {
        Self { camera: Camera::default(), grid: true, bounds: None, wants_frame: false }
    }
}

impl SceneState {
    pub fn frame(&mut self) {
        self.wants_frame = true;
    }

    pub fn buttons(&mut self, ui: &mut Ui) {
        self.grid ^= icon_button(ui, icon::GRID_FOUR, "Grid", self.grid).clicked();
    }

    pub fn interact(
        &mut self,
        ui: &Ui,
        response: &Response,
        session: &mut Session,
        model: Option<&Model>,
        readouts: &mut Vec<String>,
    ) -> Shot {
        let rect = response.rect;
        let aspect = rect.aspect_ratio();
        if let Some(model) = model {
            self.follow(model.geometry.bounds, aspect, ui.input(|input| input.pointer.any_down()));
        }
        let pointer =
            response.hover_pos().map(|at| vector(at - rect.center()) / vector(rect.size()) * Vec2::new(2.0, -2.0));
        let ray = pointer.map(|at| (self.camera.eye(), self.camera.ray(at, aspect)));
        let contact =
            model.zip(ray).and_then(|(model, (eye, direction))| model.geometry.pick(eye, direction, |_| true));
        self.navigate(ui, response, contact.map(|contact| contact.point));
        overlay::axes(ui, rect, &mut self.camera);

        let Some(model) = model else { return Shot { grid: self.grid, ..Shot::new(self.camera, 0.0) } };
        let effects = &model.mesh.effects;
        match &effects.lava {
            Some(lava) => {
                let uv = contact.and_then(|contact| model.geometry.uv_at(&contact, 0));
                readouts.extend(uv.map(|uv| Subject::Melt(&lava.melt, session.time).describe(uv)));
            }
            None => {
                let vertices = &model.geometry.vertices;
                let calls = if vertices.batches.len() == 1 { "draw call" } else { "draw calls" };
                readouts.push(format!(
                    "{} triangles   ·   {} {calls}",
                    grouped(vertices.triangles.len()),
                    vertices.batches.len()
                ));
            }
        }
        Shot { grid: self.grid, ..Shot::new(self.camera, if effects.follow_timeline() { session.time } else { 0.0 }) }
    }

    /// Frames a model that is plainly another thing. One that a drag is resizing leaves the camera alone.
    fn follow(&mut self, bounds: [Vec3; 2], aspect: f32, is_dragging: bool) {
        let is_another = self.bounds.replace(bounds).is_none_or(|old| {
            let size = old[0].distance(old[1]).min(bounds[0].distance(bounds[1]));
            !is_dragging && old[0].distance(bounds[0]) + old[1].distance(bounds[1]) > 0.6 * size
        });
        if is_another {
            self.camera = Camera::facing(bounds, aspect);
        }
        if std::mem::take(&mut self.wants_frame) {
            self.camera.frame(bounds, aspect);
        }
    }

    /// Blender's bindings, and the left and right buttons too for those with no middle one.
    fn navigate(&mut self, ui: &Ui, response: &Response, under_pointer: Option<Vec3>) {
        let (modifiers, height) = (ui.input(|input| input.modifiers), response.rect.height());
        let mut delta = vector(response.drag_delta()) / height;
        if response.hovered() {
            let scroll = Scroll::take(ui);
            delta += vector(scroll.slide) / height;
            if scroll.zoom != 1.0 {
                self.camera.zoom(scroll.zoom, under_pointer.unwrap_or(self.camera.focus));
            }
        }
        if delta == Vec2::ZERO {
        } else if modifiers.shift || response.dragged_by(PointerButton::Secondary) {
            self.camera.pan(delta);
        } else if modifiers.command {
            self.camera.zoom((-3.0 * delta.y).exp(), self.camera.focus);
        } else {
            self.camera.orbit(delta);
        }
    }
}
