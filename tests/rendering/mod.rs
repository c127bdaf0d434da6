//! The renderer, and each effect's WGSL against its Rust twin.

mod collapse;
mod destruction;
mod fields;
mod glass;
mod lava;
mod materials;
mod subdivision;
mod trees;

use std::sync::Arc;

use glam::{Vec3, vec2};
use kiln::render::{Camera, Gpu, Model, Models, Renderer, Shot};
use kiln_graph::value::{Image, Mesh};

const SIDE: u32 = 192;

pub struct Studio {
    pub renderer: Renderer,
    pub models: Models,
    pub shot: Shot,
    /// Kept, as the editor keeps the model that it shows.
    last: Option<Model>,
}

impl Studio {
    /// Looks straight down on the origin, with -Z at the top.
    pub fn from_above(distance: f32) -> Self {
        Self::on(Gpu::headless().unwrap(), distance)
    }

    pub fn on(gpu: Gpu, distance: f32) -> Self {
        let camera = Camera { focus: Vec3::ZERO, distance, yaw: 0.0, pitch: std::f32::consts::FRAC_PI_2 };
        let shot = Shot { grid: false, ..Shot::new(camera, 0.0) };
        Self { renderer: Renderer::new(gpu), models: Models::default(), shot, last: None }
    }

    pub fn draw(&mut self, mesh: &Mesh) -> Image {
        self.try_to_draw(mesh).unwrap()
    }

    pub fn try_to_draw(&mut self, mesh: &Mesh) -> anyhow::Result<Image> {
        let (model, target) = (self.models.of_mesh(Arc::new(mesh.clone())), self.renderer.target([SIDE; 2]));
        self.renderer.draw_model(Some(&model), &self.shot, &target)?;
        self.last = Some(model);
        self.renderer.gpu.read(&target)
    }

    /// The picture's colour where a point of the world shows.
    pub fn color_at(&self, picture: &Image, point: Vec3) -> Vec3 {
        let at = self.shot.camera.world_to_clip(1.0).project_point3(point);
        picture.stored(picture.index_at(vec2(at.x, -at.y) * 0.5 + 0.5)).truncate()
    }
}

/// The mean difference of two pictures' channels.
pub fn difference(a: &Image, b: &Image) -> f32 {
    (0..a.texel_count()).map(|at| (a.stored(at) - b.stored(at)).abs().element_sum()).sum::<f32>()
        / (3 * a.texel_count()) as f32
}
