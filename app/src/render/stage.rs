//! What surrounds a model: the camera's and the sun's uniforms, the shadow map, and the ground.

use bytemuck::{Pod, Zeroable};
use glam::{Mat4, Vec2, Vec3, Vec4};
use wgpu::BindingResource::{Sampler, TextureView};

use super::Shot;
use super::camera::{HALF_VIEW, NEAR};
use super::gpu::{self, Gpu, binding, view_of};
use super::light::Lighting;

pub const FRAME: &str = include_str!("wgsl/frame.wgsl");
pub const SAMPLES: u32 = 4;

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Frame {
    world_to_clip: Mat4,
    world_to_shadow: Mat4,
    eye: Vec3,
    shadow_texel: f32,
    to_sun: Vec3,
    grid_height: f32,
    focus: Vec3,
    distance: f32,
    pixels: Vec2,
    ground_shadow: f32,
    grid_lines: f32,
    sun_light: Vec3,
    exposure: f32,
    turn: Vec2,
    environment_strength: f32,
    roughest: f32,
    matt: [Vec4; 9],
    near: f32,
    view_slope: f32,
    helps_leaves: f32,
    padding: f32,
}

pub struct Stage {
    pub layout: wgpu::BindGroupLayout,
    shadow_sampler: wgpu::Sampler,
    panorama_sampler: wgpu::Sampler,
    no_occlusion: wgpu::TextureView,
    /// Bound while the real shadow map is being drawn.
    no_shadow: wgpu::TextureView,
    ground: wgpu::RenderPipeline,
}

/// The textures that the main pass lights with.
pub struct Maps<'a> {
    pub shadow: &'a wgpu::Texture,
    pub glossy: &'a wgpu::TextureView,
    pub hidden: Option<&'a wgpu::TextureView>,
    pub behind: Option<&'a Behind>,
}

/// The solid things, for the surfaces that read them.
pub struct Behind {
    pub depth: wgpu::TextureView,
    pub color: wgpu::TextureView,
}

impl Behind {
    pub fn new(gpu: &Gpu, size: [u32; 2]) -> Self {
        Self {
            depth: view_of(&gpu.texture(size, gpu::DEPTH, 1, 1)),
            color: view_of(&gpu.texture(size, gpu::HDR, 1, 1)),
        }
    }
}

/// The first bind group, for the shadow pass and for the others.
pub struct Lit {
    pub from_sun: wgpu::BindGroup,
    pub from_camera: wgpu::BindGroup,
    /// For what is drawn once the solid things have been.
    pub with_scene: Option<wgpu::BindGroup>,
}

pub fn depth_state(write: bool) -> wgpu::DepthStencilState {
    wgpu::DepthStencilState {
        format: gpu::DEPTH,
        depth_write_enabled: Some(write),
        depth_compare: Some(wgpu::CompareFunction::GreaterEqual),
        stencil: wgpu::StencilState::default(),
        bias: wgpu::DepthBiasState::default(),
    }
}

/// A pipeline of the main pass that blends over the model and writes no depth.
pub fn overlay_pipeline(
    gpu: &Gpu,
    module: &wgpu::ShaderModule,
    [vertex, fragment]: [&str; 2],
    layout: &wgpu::PipelineLayout,
    buffers: &[Option<wgpu::VertexBufferLayout>],
) -> wgpu::RenderPipeline {
    let target =
        wgpu::ColorTargetState { blend: Some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING), ..gpu::HDR.into() };
    gpu.pipeline([(module, vertex), (module, fragment)], layout, buffers, target, Some(depth_state(false)), SAMPLES)
}

impl Stage {
    pub fn new(gpu: &Gpu) -> Self {
        let layout = gpu.layout(&[
            binding::UNIFORM,
            binding::DEPTH,
            binding::COMPARISON,
            binding::SAMPLER,
            binding::FILTERED,
            binding::FILTERED,
            binding::LOADED,
            binding::FILTERED,
        ]);
        let panorama_sampler = gpu
            .device
            .create_sampler(&wgpu::SamplerDescriptor { address_mode_u: wgpu::AddressMode::Repeat, ..gpu::trilinear() });
        let shadow_sampler = gpu.device.create_sampler(&wgpu::SamplerDescriptor {
            mag_filter: wgpu::FilterMode::Linear,
            min_filter: wgpu::FilterMode::Linear,
            compare: Some(wgpu::CompareFunction::GreaterEqual),
            ..Default::default()
        });
        let module = gpu.shader("ground", &[FRAME, include_str!("wgsl/grid.wgsl")]);
        let ground =
            overlay_pipeline(gpu, &module, ["ground_vertex", "ground_fragment"], &gpu.pipeline_layout(&[&layout]), &[]);
        let blank = |format| view_of(&gpu.texture([1, 1], format, 1, 1));
        let no_occlusion = blank(wgpu::TextureFormat::R8Unorm);
        Self { layout, shadow_sampler, panorama_sampler, no_occlusion, no_shadow: blank(gpu::DEPTH), ground }
    }

    pub fn light(
        &self,
        gpu: &Gpu,
        shot: &Shot,
        lighting: &Lighting,
        bounds: [Vec3; 2],
        size: [u32; 2],
        maps: &Maps,
    ) -> Lit {
        let camera = &shot.camera;
        let sun = lighting.sun();
        let to_sun = sun.direction();
        let [min, max] = bounds;
        let whole = (max - min).length().max(1e-6) / 2.0;
        // Close up, the shadow map covers just what is in view, and so stays sharp on a large scene.
        let (centre, radius) =
            if camera.distance < whole { (camera.focus, camera.distance) } else { ((min + max) / 2.0, whole) };
        let right = sun.rotation() * Vec3::X;
        let sun_axes =
            glam::Mat3::from_cols(right / radius, to_sun.cross(right) / radius, to_sun / (8.0 * whole)).transpose();
        let world_to_shadow =
            Mat4::from_translation(Vec3::Z * 0.5) * Mat4::from_mat3(sun_axes) * Mat4::from_translation(-centre);

        // An engine's demo has no floor to take a shadow, so there the shadow goes with the grid.
        let has_floor = shot.grid || !lighting.is_as_engine;
        let rests_on_ground = min.y > -0.05 * whole;
        let pixels = Vec2::new(size[0] as f32, size[1] as f32);
        let frame = Frame {
            world_to_clip: camera.world_to_clip(pixels.x / pixels.y),
            world_to_shadow,
            eye: camera.eye(),
            shadow_texel: 2.0 * radius / maps.shadow.width() as f32,
            to_sun,
            // Just under a model that rests on it, so that the two never fight.
            grid_height: if rests_on_ground { min.y.min(0.0) - 2e-4 * camera.distance } else { 0.0 },
            focus: camera.focus,
            distance: camera.distance,
            pixels,
            ground_shadow: if rests_on_ground && has_floor { ground_shadow(lighting) } else { 0.0 },
            grid_lines: f32::from(shot.grid),
            sun_light: Vec3::from(sun.color) * sun.strength,
            exposure: lighting.light.exposure.exp2(),
            turn: Vec2::from_angle(lighting.turn()),
            environment_strength: lighting.light.environment_strength,
            roughest: (lighting.panorama.glossy.len() - 1) as f32,
            matt: lighting.panorama.matt.map(|factor| factor.extend(0.0)),
            near: camera.distance * NEAR,
            view_slope: HALF_VIEW,
            helps_leaves: f32::from(!lighting.is_as_engine),
            padding: 0.0,
        };
        let bind =
            |frame: &Frame, shadow: &wgpu::TextureView, hidden: Option<&wgpu::TextureView>, behind: Option<&Behind>| {
                let uniform = gpu.uniform(frame);
                let resources = [
                    uniform.as_entire_binding(),
                    TextureView(shadow),
                    Sampler(&self.shadow_sampler),
                    Sampler(&self.panorama_sampler),
                    TextureView(maps.glossy),
                    TextureView(hidden.unwrap_or(&self.no_occlusion)),
                    TextureView(behind.map_or(&self.no_occlusion, |behind| &behind.depth)),
                    TextureView(behind.map_or(&self.no_occlusion, |behind| &behind.color)),
                ];
                gpu.bind(&self.layout, &resources)
            };
        Lit {
            from_sun: bind(&Frame { world_to_clip: world_to_shadow, ..frame }, &self.no_shadow, None, None),
            from_camera: bind(&frame, &view_of(maps.shadow), maps.hidden, None),
            with_scene: maps.behind.map(|_| bind(&frame, &view_of(maps.shadow), maps.hidden, maps.behind)),
        }
    }

    pub fn draw_ground(&self, pass: &mut wgpu::RenderPass) {
        pass.set_pipeline(&self.ground);
        pass.draw(0..6, 0..1);
    }
}

/// The sun's share of the light on level ground.
fn ground_shadow(lighting: &Lighting) -> f32 {
    let sun = lighting.sun();
    let direct = sun.strength * sun.direction().y.max(0.0);
    let [even, _, upward, ..] = lighting.panorama.matt;
    let around = (even + upward).y * lighting.light.environment_strength;
    direct / (direct + around).max(1e-9)
}
