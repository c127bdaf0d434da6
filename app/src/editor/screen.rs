//! Pictures that the renderer draws and egui shows.

use eframe::egui_wgpu::RenderState;
use egui::{Color32, Painter, Rect, pos2};

use crate::render::gpu::view_of;
use crate::render::{Gpu, Renderer};

pub struct Screen {
    pub renderer: Renderer,
    state: RenderState,
}

pub struct Picture {
    pub texture: wgpu::Texture,
    id: egui::TextureId,
    state: RenderState,
}

impl Screen {
    pub fn new(state: RenderState) -> Self {
        Self { renderer: Renderer::new(Gpu::new(state.device.clone(), state.queue.clone())), state }
    }

    pub fn picture(&self, size: [u32; 2]) -> Picture {
        let (texture, state) = (self.renderer.target(size), self.state.clone());
        let id =
            state.renderer.write().register_native_texture(&state.device, &view_of(&texture), wgpu::FilterMode::Linear);
        Picture { texture, id, state }
    }
}

impl Picture {
    pub fn paint(&self, painter: &Painter, rect: Rect, tint: Color32) {
        painter.image(self.id, rect, Rect::from_min_max(pos2(0.0, 0.0), pos2(1.0, 1.0)), tint);
    }
}

impl Drop for Picture {
    fn drop(&mut self) {
        self.state.renderer.write().free_texture(&self.id);
    }
}
