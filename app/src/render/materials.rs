//! A material's values and maps, as `surface.wgsl` reads them.

use std::collections::HashMap;

use bytemuck::{Pod, Zeroable};
use glam::{Affine2, Vec3, Vec4};
use kiln_graph::value::{Material, Texture, Wrap};
use kiln_shaders::lower::Finish;
use wgpu::BindingResource::{Sampler, TextureView};

use super::gpu::{self, Gpu, binding, view_of};
use super::images::{Access, Images};
use super::post::Post;

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Uniform {
    base_color: Vec4,
    emissive: Vec3,
    cutoff: f32,
    uv_x: Vec3,
    roughness: f32,
    uv_y: Vec3,
    metallic: f32,
    normal_strength: f32,
    /// A bit for each stream from the UVs on.
    present: u32,
    has_own_alpha: u32,
    is_thin: u32,
}

pub struct Materials {
    pub layout: wgpu::BindGroupLayout,
    samplers: HashMap<([Wrap; 2], bool), wgpu::Sampler>,
    white: wgpu::TextureView,
}

fn maps(material: &Material) -> [&Option<Texture>; 5] {
    let Material { base_color_map, metallic_roughness_map, normal_map, emissive_map, occlusion_map, .. } = material;
    [base_color_map, metallic_roughness_map, normal_map, emissive_map, occlusion_map]
}

/// The first map sets the UVs and the sampler for all, as they nearly always agree.
pub fn lead_map(material: &Material) -> Option<&Texture> {
    maps(material).into_iter().flatten().next()
}

impl Materials {
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            layout: gpu.layout(&[&[binding::UNIFORM, binding::SAMPLER][..], &[binding::FILTERED; 5]].concat()),
            samplers: HashMap::new(),
            white: view_of(&gpu.filled_texture([1, 1], gpu::DISPLAY, 1, &[255; 4])),
        }
    }

    pub fn sampler(&mut self, gpu: &Gpu, wrap: [Wrap; 2], nearest: bool) -> wgpu::Sampler {
        self.samplers.entry((wrap, nearest)).or_insert_with(|| make_sampler(gpu, wrap, nearest)).clone()
    }

    pub fn bind(
        &mut self,
        gpu: &Gpu,
        post: &mut Post,
        images: &mut Images,
        material: &Material,
        finish: Finish,
        present: u32,
    ) -> wgpu::BindGroup {
        let lead = lead_map(material);
        let rows = glam::Mat3::from(lead.map_or(Affine2::IDENTITY, |map| map.transform)).transpose();
        // Alpha that comes only from a map is nearly always foliage.
        let is_blended_leaf = finish.has_own_alpha && material.base_color_map.is_some() && material.base_color.w >= 1.0;
        let uniform = gpu.uniform(&Uniform {
            base_color: material.base_color,
            emissive: material.emissive,
            cutoff: finish.cutoff,
            uv_x: rows.x_axis,
            roughness: material.roughness,
            uv_y: rows.y_axis,
            metallic: material.metallic,
            normal_strength: if material.normal_map.is_some() { material.normal_strength } else { 0.0 },
            present,
            has_own_alpha: finish.has_own_alpha.into(),
            is_thin: u32::from(finish.cutoff > 0.0 || is_blended_leaf),
        });
        let (wrap, nearest) = lead.map_or_else(Default::default, |map| (map.wrap, map.nearest));
        let sampler = self.sampler(gpu, wrap, nearest);
        let mut maps = maps(material).map(Option::as_ref);
        // Occlusion is often on a second UV set, and is better left out than laid over the first.
        maps[4].take_if(|occlusion| lead.is_some_and(|lead| lead.uv_set != occlusion.uv_set));
        let views = maps.map(|map| match map {
            Some(map) => images.view(gpu, post, &map.image, Access::Filtered),
            None => self.white.clone(),
        });
        let resources = [&[uniform.as_entire_binding(), Sampler(&sampler)][..], &views.each_ref().map(TextureView)];
        gpu.bind(&self.layout, &resources.concat())
    }
}

fn make_sampler(gpu: &Gpu, wrap: [Wrap; 2], nearest: bool) -> wgpu::Sampler {
    let [address_mode_u, address_mode_v] = wrap.map(|wrap| match wrap {
        Wrap::Repeat => wgpu::AddressMode::Repeat,
        Wrap::Clamp => wgpu::AddressMode::ClampToEdge,
        Wrap::Mirror => wgpu::AddressMode::MirrorRepeat,
    });
    gpu.device.create_sampler(&wgpu::SamplerDescriptor {
        address_mode_u,
        address_mode_v,
        mag_filter: if nearest { wgpu::FilterMode::Nearest } else { wgpu::FilterMode::Linear },
        min_filter: wgpu::FilterMode::Linear,
        mipmap_filter: wgpu::MipmapFilterMode::Linear,
        // A software renderer pays dearly for anisotropy.
        anisotropy_clamp: if nearest || gpu.device.adapter_info().device_type == wgpu::DeviceType::Cpu { 1 } else { 8 },
        ..Default::default()
    })
}
