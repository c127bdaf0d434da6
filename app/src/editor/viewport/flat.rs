//! The 2D view: zoom, pan, channel switches, and the value under the pointer.

use egui::{Button, Response, Ui};
use glam::Vec2;
use kiln_graph::value::{Image, Melt, Pixels};
use kiln_nodes::lava::{ground_value, texel_after};

use super::vector;
use crate::editor::widgets::Scroll;
use crate::render::{FlatView, Renderer};

pub const HINT: &str = "Drag: pan   ·   Wheel: zoom   ·   F: fit   ·   Click R, G, B or A: that channel alone   ·   Shift click: switch it on or off";

pub enum Subject<'a> {
    /// With the range of its values.
    Image(&'a Image, [f32; 2]),
    /// With the timeline's time.
    Melt(&'a Melt, f64),
}

impl Subject<'_> {
    fn size(&self) -> Vec2 {
        match self {
            Self::Image(image, _) => Vec2::new(image.width as f32, image.height as f32),
            Self::Melt(melt, _) => Vec2::new(melt.width as f32, melt.height as f32),
        }
    }

    pub fn draw(&self, renderer: &mut Renderer, view: &FlatView, target: &wgpu::Texture) -> anyhow::Result<()> {
        match self {
            Self::Image(image, _) => renderer.draw_image(image, view, target),
            Self::Melt(melt, time) => renderer.draw_melt(melt, *time, view, target)?,
        }
        Ok(())
    }

    /// What the texel at `uv` holds.
    pub fn describe(&self, uv: Vec2) -> String {
        let [x, y] = (uv * self.size()).min(self.size() - 1.0).to_array().map(|at| at as usize);
        let value = match *self {
            Self::Melt(melt, time) => {
                let (steps, arrival) = (melt.steps(time), melt.arrival[y * melt.width + x]);
                let texel @ [r, g, b, a] = texel_after(melt, x, y, steps);
                let fate = match arrival {
                    _ if arrival <= steps => "lava".to_owned(),
                    Melt::NEVER if a < kiln_nodes::lava::INERT_BELOW => "inert".to_owned(),
                    Melt::NEVER => "never turns to lava".to_owned(),
                    _ => format!("lava in {:.1} s", f64::from(arrival - steps) * melt.step_seconds),
                };
                return format!(
                    "Ground value {}   ·   {fate}   ·   texel {x}, {y}:  R {r}  G {g}  B {b}  A {a}",
                    ground_value(texel)
                );
            }
            Self::Image(image, _) => {
                let first = (y * image.width + x) * image.channels;
                let names = if image.channels == 1 { &["Value"][..] } else { &["R", "G", "B", "A"][..image.channels] };
                let channel = |(offset, name): (usize, &&str)| match &image.pixels {
                    Pixels::U8(samples) => format!("{name} {}", samples[first + offset]),
                    Pixels::U16(samples) => format!("{name} {}", samples[first + offset]),
                    Pixels::F32(samples) => format!("{name} {}", samples[first + offset]),
                };
                names.iter().enumerate().map(channel).collect::<Vec<_>>().join("  ")
            }
        };
        format!("Texel {x}, {y}:  {value}")
    }
}

pub struct FlatState {
    /// The UV at the middle of the picture.
    centre: Vec2,
    /// 1 fits the whole image.
    zoom: f32,
    pub channels: [bool; 4],
}

impl Default for FlatState {
    fn default() -> Self {
        Self { centre: Vec2::splat(0.5), zoom: 1.0, channels: [true; 4] }
    }
}

impl FlatState {
    pub fn frame(&mut self) {
        *self = Self { channels: self.channels, ..Self::default() };
    }

    /// Where the whole image lies on screen.
    pub fn place(&self, rect: egui::Rect, subject: &Subject) -> egui::Rect {
        let size = subject.size() * (0.94 * vector(rect.size()) / subject.size()).min_element() * self.zoom;
        let corner = rect.center() - egui::vec2(self.centre.x * size.x, self.centre.y * size.y);
        egui::Rect::from_min_size(corner, egui::vec2(size.x, size.y))
    }

    /// `pans` is off while a tool has the left button.
    pub fn interact(
        &mut self,
        ui: &Ui,
        response: &Response,
        subject: &Subject,
        pans: bool,
        readouts: &mut Vec<String>,
    ) -> FlatView {
        let (scale, pixels) = (ui.pixels_per_point(), (vector(response.rect.size()) * ui.pixels_per_point()).round());
        let fitted = subject.size() * (0.94 * pixels / subject.size()).min_element();
        let pointer = response.hover_pos().map(|at| vector(at - response.rect.center()) * scale);
        if pans {
            self.centre -= vector(response.drag_delta()) * scale / (fitted * self.zoom);
        }
        if let Some(pointer) = pointer {
            let (scroll, uv) = (Scroll::take(ui), self.centre + pointer / (fitted * self.zoom));
            if scroll.zoom != 1.0 || scroll.slide != egui::Vec2::ZERO {
                self.zoom = (self.zoom * scroll.zoom).clamp(0.1, (subject.size().x * 200.0 / fitted.x).max(1.0));
                self.centre = uv - (pointer + vector(scroll.slide) * scale) / (fitted * self.zoom);
            }
            if uv.min_element() >= 0.0 && uv.max_element() < 1.0 {
                readouts.push(subject.describe(uv));
            }
        }
        let size = fitted * self.zoom;
        let mut range = [0.0, 1.0];
        if let &Subject::Image(image, values @ [low, high]) = subject {
            let stretch =
                if values == range { String::new() } else { format!("   ·   black is {low:.4}, white is {high:.4}") };
            readouts.push(format!("{}   ·   {:.0}%{stretch}", image.summary(), 100.0 * size.x / subject.size().x));
            range = values;
        }
        FlatView { origin: (pixels / 2.0 - self.centre * size).round(), size, channels: self.channels, range }
    }

    pub fn buttons(&mut self, ui: &mut Ui) {
        for (index, name) in ["R", "G", "B", "A"].into_iter().enumerate().rev() {
            if ui
                .add(Button::selectable(self.channels[index], name))
                .on_hover_text("Click: this channel alone. Shift click: on or off.")
                .clicked()
            {
                let alone = std::array::from_fn(|other| other == index);
                match ui.input(|input| input.modifiers.shift) {
                    true => self.channels[index] ^= true,
                    false => self.channels = if self.channels == alone { [true; 4] } else { alone },
                }
            }
        }
    }
}
