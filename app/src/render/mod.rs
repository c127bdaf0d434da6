//! The renderer behind the viewport, the thumbnails and `kiln render`.

pub mod camera;
mod capsule_strokes;
mod collapse;
mod collapse_strokes;
mod flat;
pub mod gpu;
pub mod hardware;
mod images;
pub mod light;
mod marks;
mod materials;
mod melts;
pub mod model;
mod occlusion;
pub mod painted;
mod particle_view;
mod pipelines;
pub mod pose;
mod post;
mod resident;
mod shading;
mod sorting;
mod stage;
mod strokes;
mod surfaces;
mod surroundings;

use anyhow::Result;
use glam::Vec3;
use kiln_graph::value::layer::Drawing;
use kiln_graph::value::{Image, Melt, Role};

pub use camera::Camera;
pub use flat::{FlatView, value_range};
pub use gpu::Gpu;
pub use kiln_nodes::staging::ToneMap;
pub use light::{Light, Lighting};
pub use model::{Model, Models};
pub use particle_view::ParticleView;

use gpu::view_of;
use images::Access;

pub const NO_GPU: &str = if cfg!(windows) {
    "no graphics device was found. Install the current driver from NVIDIA, AMD or Intel, which brings DirectX 12 and \
     Vulkan. `kiln bake` needs none."
} else if cfg!(target_os = "macos") {
    "no graphics device with Metal was found. `kiln bake` needs none."
} else {
    "no graphics device was found. Install a Vulkan driver (on Debian, mesa-vulkan-drivers works without a GPU). \
     `kiln bake` needs none."
};

/// What a model is coloured by.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Paint {
    Material,
    Part,
    Branch,
    Depth,
    CurveU,
    AttachU,
    Radius,
    BendWeight,
}

/// How a model is shown.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Shot {
    pub camera: Camera,
    pub time: f64,
    pub grid: bool,
    pub wireframe: bool,
    pub ghosts: bool,
    pub paint: Paint,
    /// The ids from the first up to the second are lit.
    pub lit_parts: [u32; 2],
    pub lit_branches: [u32; 2],
    /// A tree's skeleton, and the bonds between parts.
    pub skeleton: bool,
    /// A tree is shown at rest.
    pub still: bool,
}

impl Shot {
    pub fn new(camera: Camera, time: f64) -> Self {
        Self {
            camera,
            time,
            grid: true,
            wireframe: false,
            ghosts: false,
            paint: Paint::Material,
            lit_parts: [0; 2],
            lit_branches: [0; 2],
            skeleton: false,
            still: false,
        }
    }
}

/// The textures that a picture of one size is drawn through.
struct Scratch {
    samples: wgpu::TextureView,
    depth: wgpu::TextureView,
    light: wgpu::Texture,
    bloom: wgpu::Texture,
    shadow: wgpu::Texture,
    occlusion: occlusion::Textures,
    /// Made when a model first reads it.
    behind: Option<stage::Behind>,
}

impl Scratch {
    fn new(gpu: &Gpu, size: [u32; 2]) -> Self {
        let shadow_side =
            (size[0].max(size[1]) * 3 / 2).next_power_of_two().clamp(256, 4096).min(gpu.largest_side() as u32);
        Self {
            samples: view_of(&gpu.texture(size, gpu::HDR, 1, stage::SAMPLES)),
            depth: view_of(&gpu.texture(size, gpu::DEPTH, 1, stage::SAMPLES)),
            light: gpu.texture(size, gpu::HDR, 1, 1),
            bloom: post::Post::bloom_texture(gpu, size),
            shadow: gpu.texture([shadow_side; 2], gpu::DEPTH, 1, 1),
            occlusion: occlusion::Textures::new(gpu, size),
            behind: None,
        }
    }
}

pub struct Renderer {
    pub gpu: Gpu,
    post: post::Post,
    stage: stage::Stage,
    surroundings: surroundings::Surroundings,
    /// Made when it is first used.
    occlusion: Option<occlusion::Occlusion>,
    melts: melts::Melts,
    surfaces: surfaces::Surfaces,
    strokes: strokes::Strokes,
    flat: flat::Flat,
    images: images::Images,
    /// For the two sizes used last, the older first: the viewport's and the thumbnails'.
    scratch: Vec<Scratch>,
}

impl Renderer {
    pub fn new(gpu: Gpu) -> Self {
        let stage = stage::Stage::new(&gpu);
        Self {
            post: post::Post::new(&gpu),
            surroundings: surroundings::Surroundings::new(&gpu, &stage.layout),
            occlusion: None,
            surfaces: surfaces::Surfaces::new(&gpu, &stage),
            strokes: strokes::Strokes::new(&gpu, &stage),
            flat: flat::Flat::new(&gpu),
            images: images::Images::default(),
            scratch: Vec::new(),
            stage,
            melts: melts::Melts::default(),
            gpu,
        }
    }

    /// A texture for the `draw_` methods to draw into.
    pub fn target(&self, size: [u32; 2]) -> wgpu::Texture {
        self.gpu.texture(size.map(|side| side.min(self.gpu.largest_side() as u32)), gpu::DISPLAY, 1, 1)
    }

    /// Whether drawing a model would compile no shader. If it would, another thread starts on that, so that a caller
    /// can keep its last picture and ask again.
    pub fn is_ready(&mut self, model: &Model, light: &Light) -> bool {
        let with_depth = light.occlusion > 0.0 || model.reads_scene();
        model.with_companions().all(|model| self.surfaces.is_ready(&self.gpu, model, with_depth))
    }

    /// How many pipelines have been compiled for models so far.
    pub fn compiled_pipelines(&self) -> usize {
        self.surfaces.pipelines.made()
    }

    /// Draws the model, with the edges of `cage` over it. With no model, just the ground is drawn.
    pub fn draw_lit(
        &mut self,
        model: Option<&Model>,
        cage: Option<&Model>,
        shot: &Shot,
        lighting: &Lighting,
        target: &wgpu::Texture,
    ) -> Result<()> {
        self.gpu.check()?;
        let light = &lighting.light;
        let (gpu, size) = (&self.gpu, [target.width(), target.height()]);
        let mut draws = Vec::new();
        for model in model.iter().flat_map(|model| model.with_companions()) {
            draws.extend(self.surfaces.prepare(gpu, &mut self.post, &mut self.images, model, shot)?);
        }
        let model_draws = draws.len();
        if let Some(stage) = &lighting.stage {
            let plain = Shot::new(shot.camera, 0.0);
            draws.extend(self.surfaces.prepare(gpu, &mut self.post, &mut self.images, stage, &plain)?);
        }
        let fitting = self.scratch.iter().position(|scratch| scratch.light.size() == target.size());
        let mut scratch = fitting.map_or_else(|| Scratch::new(gpu, size), |index| self.scratch.remove(index));
        let reads_scene = model.is_some_and(Model::reads_scene);
        if reads_scene && scratch.behind.is_none() {
            scratch.behind = Some(stage::Behind::new(gpu, size));
        }
        let behind = scratch.behind.as_ref().filter(|_| reads_scene);
        let mut bounds = model.map_or([Vec3::ZERO, Vec3::ONE], |model| model.bounds(shot.time));
        if lighting.stage.is_some() {
            let Camera { focus, distance, .. } = shot.camera;
            bounds = [bounds[0].min(focus - distance), bounds[1].max(focus + distance)];
        }
        let occluding = model.filter(|_| light.occlusion > 0.0 && model_draws > 0);
        let maps = stage::Maps {
            shadow: &scratch.shadow,
            glossy: &self.surroundings.choose(gpu, &lighting.panorama),
            hidden: occluding.map(|_| &scratch.occlusion.hidden),
            behind,
        };
        let lit = self.stage.light(gpu, shot, lighting, bounds, size, &maps);
        let mut encoder = gpu.device.create_command_encoder(&Default::default());

        let mut pass = depth_pass(&mut encoder, &view_of(&scratch.shadow));
        pass.set_bind_group(0, &lit.from_sun, &[]);
        for draws in &draws {
            draws.shadows(&mut pass);
        }
        drop(pass);

        let draw_depth = |encoder: &mut wgpu::CommandEncoder, target| {
            let mut pass = depth_pass(encoder, target);
            pass.set_bind_group(0, &lit.from_camera, &[]);
            for draws in &draws {
                draws.depth(&mut pass);
            }
        };
        if let Some(model) = occluding {
            draw_depth(&mut encoder, &scratch.occlusion.depth);
            let occlusion = self.occlusion.get_or_insert_with(|| occlusion::Occlusion::new(gpu));
            occlusion.find(gpu, &mut encoder, &scratch.occlusion, [model.rest_bounds(), bounds], shot, light.occlusion);
        }
        if let Some(behind) = behind {
            draw_depth(&mut encoder, &behind.depth);
        }

        let lit_picture = view_of(&scratch.light);
        let background = Some(light.tone_map.background());
        let resolved = behind.map_or(&lit_picture, |behind| &behind.color);
        let mut pass = main_pass(&mut encoder, &scratch, resolved, background, reads_scene);
        pass.set_bind_group(0, &lit.from_camera, &[]);
        for draws in &draws {
            draws.solids(&mut pass);
        }
        if light.backdrop {
            self.surroundings.draw_backdrop(gpu, &mut pass);
        }
        if lighting.stage.is_none() {
            self.stage.draw_ground(&mut pass);
        }
        if let Some(with_scene) = &lit.with_scene {
            drop(pass);
            pass = main_pass(&mut encoder, &scratch, &lit_picture, None, false);
            pass.set_bind_group(0, with_scene, &[]);
        }
        for priority in Drawing::PRIORITIES {
            for draws in &draws {
                draws.blended(&mut pass, priority);
            }
        }
        for draws in &draws {
            draws.wires(&mut pass);
            if shot.ghosts && draws.hides {
                draws.ghosts(&mut pass);
            }
        }
        if let Some(model) = model {
            self.strokes.draw(gpu, &mut pass, model, cage, shot);
        }
        drop(pass);

        let bloom = light.bloom.then_some(&scratch.bloom);
        self.post.bloom_and_tone_map(gpu, &mut encoder, &scratch.light, bloom, light.tone_map, target);
        gpu.queue.submit([encoder.finish()]);
        self.scratch.drain(..self.scratch.len().saturating_sub(1));
        self.scratch.push(scratch);
        self.trim();
        Ok(())
    }

    pub fn draw_image(&mut self, image: &Image, view: &FlatView, target: &wgpu::Texture) {
        let texture = self.images.view(&self.gpu, &mut self.post, image, Access::Exact);
        self.flat.draw(&self.gpu, &texture, image.role, view, target);
        self.trim();
    }

    /// Shows a melt's state as an image, computed on the GPU.
    pub fn draw_melt(&mut self, melt: &Melt, time: f64, view: &FlatView, target: &wgpu::Texture) -> Result<()> {
        let state = self.melt_state(melt, time)?;
        self.flat.draw(&self.gpu, &view_of(&state), Role::Data, view, target);
        self.trim();
        Ok(())
    }

    /// The RGBA8 state that the WGSL rule gives.
    pub fn melt_state(&mut self, melt: &Melt, time: f64) -> Result<wgpu::Texture> {
        self.melts.state(&self.gpu, &mut self.post, &mut self.images, melt, time)
    }

    fn trim(&mut self) {
        self.images.trim();
        self.melts.trim();
        self.surfaces.trim();
    }
}

fn depth_pass<'e>(encoder: &'e mut wgpu::CommandEncoder, depth: &wgpu::TextureView) -> wgpu::RenderPass<'e> {
    let operations = wgpu::Operations { load: wgpu::LoadOp::Clear(0.0), store: wgpu::StoreOp::Store };
    let depth = wgpu::RenderPassDepthStencilAttachment { view: depth, depth_ops: Some(operations), stencil_ops: None };
    encoder
        .begin_render_pass(&wgpu::RenderPassDescriptor { depth_stencil_attachment: Some(depth), ..Default::default() })
}

/// With no background, it goes on from an earlier pass that has kept its samples.
fn main_pass<'e>(
    encoder: &'e mut wgpu::CommandEncoder,
    scratch: &Scratch,
    resolved: &wgpu::TextureView,
    background: Option<Vec3>,
    keeps_samples: bool,
) -> wgpu::RenderPass<'e> {
    let store = if keeps_samples { wgpu::StoreOp::Store } else { wgpu::StoreOp::Discard };
    let clear = |light: Vec3| {
        wgpu::LoadOp::Clear(wgpu::Color { r: light.x.into(), g: light.y.into(), b: light.z.into(), a: 1.0 })
    };
    let color = wgpu::RenderPassColorAttachment {
        view: &scratch.samples,
        depth_slice: None,
        resolve_target: Some(resolved),
        ops: wgpu::Operations { load: background.map_or(wgpu::LoadOp::Load, clear), store },
    };
    let load = background.map_or(wgpu::LoadOp::Load, |_| wgpu::LoadOp::Clear(0.0));
    encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        color_attachments: &[Some(color)],
        depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
            view: &scratch.depth,
            depth_ops: Some(wgpu::Operations { load, store }),
            stencil_ops: None,
        }),
        ..Default::default()
    })
}
