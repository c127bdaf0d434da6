//! Click the floor to pour lava there, at the current time.

use egui::{DragValue, Stroke, Ui};
use kiln_graph::document::Socket;
use kiln_nodes::lava::Pour;
use kiln_nodes::lava::effect::LavaEffect;

use super::{Texel, rounded, setting};
use crate::editor::session::Session;
use crate::editor::theme;

pub struct Tool {
    /// As a percentage of the arena's width.
    radius: f64,
}

impl Default for Tool {
    fn default() -> Self {
        Self { radius: 2.5 }
    }
}

impl Tool {
    pub fn settings(&mut self, ui: &mut Ui) {
        setting(ui, "Radius", DragValue::new(&mut self.radius).range(0.1..=50.0).speed(0.05).suffix("%"));
    }

    pub fn interact(&self, ui: &Ui, session: &mut Session, socket: &Socket, texel: Option<Texel>, pressed: bool) {
        let Some(texel) = texel else { return };
        ui.painter().circle_stroke(
            texel.pointer,
            self.radius as f32 / 100.0 * texel.image_width,
            Stroke::new(1.5, theme::ACCENT),
        );
        if pressed {
            let melt = session
                .live
                .view
                .as_ref()
                .and_then(|view| view.shown.model()?.mesh.effect::<LavaEffect>())
                .map(|lava| &lava.melt);
            // It starts on the step that is showing, so that it is seen at once.
            let time = melt.map_or(session.time, |melt| f64::from(melt.steps(session.time)) * melt.step_seconds);
            let [u, v, _] = rounded(texel.uv.extend(0.0));
            session.try_event(
                "Pour",
                socket,
                Pour { time: (time * 1e3 + 1e-6).floor() / 1e3, uv: [u, v], size: self.radius / 100.0 },
            );
        }
    }
}
