//! Passes over whole textures: mips, bloom and the tone map.

use std::collections::HashMap;

use wgpu::BindingResource::{Sampler, TextureView};

use super::ToneMap;
use super::gpu::{self, DISPLAY, Gpu, HDR, binding, level_of, view_of};

const POST: &str = include_str!("wgsl/post.wgsl");
const BLOOM_LEVELS: u32 = 5;

pub struct Post {
    module: wgpu::ShaderModule,
    layout: wgpu::BindGroupLayout,
    no_bloom: wgpu::TextureView,
    pipelines: HashMap<(Filter, wgpu::TextureFormat), wgpu::RenderPipeline>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Filter {
    Halve,
    Blur,
    AddBlur,
    Weigh,
    Bright,
    ToneMap(ToneMap),
}

impl Post {
    pub fn new(gpu: &Gpu) -> Self {
        let module = gpu.shader("post", &[gpu::SCREEN, POST]);
        Self {
            module,
            layout: gpu.layout(&[binding::FILTERED, binding::SAMPLER, binding::FILTERED]),
            no_bloom: view_of(&gpu.texture([1, 1], HDR, 1, 1)),
            pipelines: HashMap::new(),
        }
    }

    pub fn bloom_texture(gpu: &Gpu, picture: [u32; 2]) -> wgpu::Texture {
        let size = picture.map(|side| side.div_ceil(2).max(2));
        gpu.texture(size, HDR, BLOOM_LEVELS.min(gpu::mip_count(size)), 1)
    }

    /// Fills each level from the one above it.
    pub fn make_mips(
        &mut self,
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        texture: &wgpu::Texture,
        filter: Filter,
    ) {
        for level in 1..texture.mip_level_count() {
            let source = level_of(texture, level - 1);
            self.run(gpu, encoder, filter, [&source; 2], &level_of(texture, level));
        }
    }

    /// Turns the scene's light into the picture, in `target`.
    pub fn bloom_and_tone_map(
        &mut self,
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        scene: &wgpu::Texture,
        bloom: Option<&wgpu::Texture>,
        tone_map: ToneMap,
        target: &wgpu::Texture,
    ) {
        debug_assert_eq!(target.format(), DISPLAY);
        let scene = view_of(scene);
        let mut glow = self.no_bloom.clone();
        if let Some(bloom) = bloom {
            glow = level_of(bloom, 0);
            let blurred = level_of(bloom, 1);
            self.run(gpu, encoder, Filter::Weigh, [&scene; 2], &glow);
            self.run(gpu, encoder, Filter::Blur, [&glow; 2], &blurred);
            self.run(gpu, encoder, Filter::Bright, [&blurred; 2], &glow);
            self.make_mips(gpu, encoder, bloom, Filter::Blur);
            for level in (1..bloom.mip_level_count()).rev() {
                self.run(gpu, encoder, Filter::AddBlur, [&level_of(bloom, level); 2], &level_of(bloom, level - 1));
            }
        }
        self.run(gpu, encoder, Filter::ToneMap(tone_map), [&scene, &glow], &view_of(target));
    }

    fn run(
        &mut self,
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        filter: Filter,
        [source, second]: [&wgpu::TextureView; 2],
        target: &wgpu::TextureView,
    ) {
        let format = target.texture().format();
        let pipeline = self.pipelines.entry((filter, format)).or_insert_with(|| {
            let (module, entry) = match filter {
                Filter::Halve => (self.module.clone(), "halve"),
                Filter::Blur | Filter::AddBlur => (self.module.clone(), "blur"),
                Filter::Weigh => (self.module.clone(), "weigh"),
                Filter::Bright => (self.module.clone(), "bright"),
                Filter::ToneMap(tone_map) => (tone_map_module(gpu, tone_map), "tone_map"),
            };
            let add = wgpu::BlendComponent { dst_factor: wgpu::BlendFactor::One, ..wgpu::BlendComponent::REPLACE };
            let blend = (filter == Filter::AddBlur).then_some(wgpu::BlendState { color: add, alpha: add });
            gpu.screen_pipeline(&module, entry, &self.layout, wgpu::ColorTargetState { blend, ..format.into() })
        });
        let group = gpu.bind(&self.layout, &[TextureView(source), Sampler(&gpu.smooth_sampler), TextureView(second)]);
        gpu::cover(encoder, pipeline, &group, target);
    }
}

/// A module for each tone map, since a software driver runs every arm of a switch.
fn tone_map_module(gpu: &Gpu, tone_map: ToneMap) -> wgpu::ShaderModule {
    let function = match tone_map {
        ToneMap::Aces => "wide_aces",
        ToneMap::Linear => "saturate",
        ToneMap::GodotFilmic => "godot_filmic",
        ToneMap::GodotAces => "godot_aces",
        ToneMap::GodotAgx => "godot_agx",
        ToneMap::UnityNeutral => "unity_neutral",
        ToneMap::UnrealFilmic => "unreal_filmic",
        ToneMap::ThreeAces => "three_aces",
        ToneMap::ThreeNeutral => "khronos_neutral",
        ToneMap::Kiln => "kiln_film",
    };
    let curve = format!("fn curve(light: vec3f) -> vec3f {{ return {function}(light); }}");
    gpu.shader("tone map", &[gpu::SCREEN, POST, include_str!("wgsl/tone_maps.wgsl"), &curve])
}
