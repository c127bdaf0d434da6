//! Melts on the GPU. The start and the arrival steps are uploaded once; a new moment costs one uniform and one pass.

use anyhow::{Result, ensure};
use kiln_graph::value::{BufferId, Melt};
use kiln_shaders::lava::{self, Rule};
use wgpu::BindingResource::TextureView;

use super::gpu::{self, Gpu, binding, level_of, view_of};
use super::post::{Filter, Post};
use super::resident::Resident;

/// Finer fields than this show no more, and a pass over them would cost more than the picture.
const LARGEST_FIELD: usize = 2048;

/// A texture, and the rule that it was last drawn with.
type Drawn = Option<(wgpu::Texture, Option<Rule>)>;

struct Uploaded {
    start: wgpu::TextureView,
    arrival: wgpu::TextureView,
    /// For [`Pass::Fields`] and [`Pass::State`].
    drawn: [Drawn; 2],
}

#[derive(Clone, Copy, PartialEq)]
pub enum Pass {
    /// What the lava's look is shaded from.
    Fields { warning_seconds: f32 },
    /// The exact RGBA8 state.
    State,
}

pub struct Melts {
    layout: wgpu::BindGroupLayout,
    pipelines: [wgpu::RenderPipeline; 2],
    resident: Resident<BufferId, Uploaded>,
}

impl Melts {
    pub fn new(gpu: &Gpu) -> Self {
        let module = gpu.shader("melt", &[gpu::SCREEN, lava::STATE, lava::FIELD, include_str!("wgsl/melt.wgsl")]);
        let layout = gpu.layout(&[binding::UNIFORM, binding::LOADED, binding::WHOLE]);
        let pipelines = [("fields", gpu::HDR), ("state", gpu::DISPLAY)]
            .map(|(entry, format)| gpu.screen_pipeline(&module, entry, &layout, format.into()));
        Self { layout, pipelines, resident: Resident::default() }
    }

    /// Draws a pass for the moment that `melt` shows while the timeline is at `time`, unless it is drawn already.
    pub fn draw(&mut self, gpu: &Gpu, post: &mut Post, melt: &Melt, time: f64, pass: Pass) -> Result<wgpu::Texture> {
        let (size, limit) = ([melt.width, melt.height], gpu.largest_side());
        ensure!(
            melt.width.max(melt.height) <= limit,
            "this GPU shows melts of up to {limit} texels a side; exports still work"
        );
        let uploaded = self.resident.get_or(melt.arrival.id(), || Uploaded {
            start: view_of(&gpu.filled_texture(size, wgpu::TextureFormat::Rgba8Unorm, 1, &melt.start)),
            arrival: view_of(&gpu.filled_texture(
                size,
                wgpu::TextureFormat::R32Uint,
                1,
                bytemuck::cast_slice(&melt.arrival),
            )),
            drawn: [None, None],
        });
        let (slot, warning_seconds) = match pass {
            Pass::Fields { warning_seconds } => (0, warning_seconds),
            Pass::State => (1, 1.0),
        };
        let (texture, drawn_with) = uploaded.drawn[slot].get_or_insert_with(|| {
            let shrink = melt.width.max(melt.height).div_ceil(LARGEST_FIELD);
            let field = size.map(|side| side.div_ceil(shrink) as u32);
            let texture = match pass {
                Pass::Fields { .. } => gpu.texture(field, gpu::HDR, gpu::mip_count(field), 1),
                Pass::State => gpu.texture(size.map(|side| side as u32), gpu::DISPLAY, 1, 1),
            };
            (texture, None)
        });
        let warning_steps = warning_seconds / melt.step_seconds as f32;
        let rule =
            Rule { rate: melt.rule.rate, threshold: melt.rule.threshold, steps: melt.steps(time), warning_steps };
        if drawn_with.replace(rule) != Some(rule) {
            let uniform = gpu.uniform(&rule);
            let resources = [uniform.as_entire_binding(), TextureView(&uploaded.start), TextureView(&uploaded.arrival)];
            let mut encoder = gpu.device.create_command_encoder(&Default::default());
            gpu::cover(&mut encoder, &self.pipelines[slot], &gpu.bind(&self.layout, &resources), &level_of(texture, 0));
            post.make_mips(gpu, &mut encoder, texture, Filter::Blur);
            gpu.queue.submit([encoder.finish()]);
        }
        Ok(texture.clone())
    }

    pub fn trim(&mut self) {
        self.resident.trim();
    }
}
