//! A material's values and maps, as `surface.wgsl` reads them.

use std::collections::HashMap;

use bytemuck::{Pod, Zeroable};
use glam::{Affine2, Vec3, Vec4};
use kiln_graph::value::{BufferId, Material, Texture, Wrap};
use kiln_nodes::images::cover::Cover;
use kiln_shaders::lower::Finish;
use wgpu::BindingResource::{Sampler, TextureView};

use super::gpu::{self, Gpu, binding, view_of};
use super::images::{Access, Images};
use super::post::Post;
use super::resident::Resident;

const MAPS: usize = 6;

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Uniform {
    base_color: Vec4,
    emissive: Vec3,
    cutoff: f32,
    roughness: f32,
    metallic: f32,
    occlusion_strength: f32,
    transmission: f32,
    normal_strength: f32,
    /// A bit for each stream from the UVs on.
    present: u32,
    has_own_alpha: u32,
    is_thin: u32,
    /// The share of light that a surface which is no metal reflects head on.
    reflectance: f32,
    is_unlit: u32,
    is_airy: u32,
    translucency: f32,
    toon: [[f32; 4]; 4],
    places: [Place; MAPS],
}

/// Where a map lies: the rows of its transform, and whether that takes the second stream of UVs.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Place {
    uv_x: Vec3,
    is_on_second_uv: u32,
    uv_y: Vec3,
    padding: u32,
}

pub struct Materials {
    pub layout: wgpu::BindGroupLayout,
    samplers: HashMap<([Wrap; 2], bool), wgpu::Sampler>,
    white: wgpu::TextureView,
    covers: Resident<BufferId, Cover>,
}

/// In the order of the shader's bindings.
fn maps(material: &Material) -> [Option<&Texture>; MAPS] {
    [
        &material.base_color_map,
        &material.metallic_roughness_map,
        &material.normal_map,
        &material.emissive_map,
        &material.occlusion_map,
        &material.transmission_map,
    ]
    .map(Option::as_ref)
}

/// The first map sets the sampler for all but occlusion, as they nearly always agree.
pub fn lead_map(material: &Material) -> Option<&Texture> {
    maps(material).into_iter().flatten().next()
}

/// The two UV sets that the maps are read with. The second is usually occlusion's.
pub fn uv_sets(material: &Material) -> [usize; 2] {
    let first = lead_map(material).map_or(0, |map| map.uv_set);
    let others = material.occlusion_map.iter().chain(material.textures());
    [first, others.map(|map| map.uv_set).find(|&set| set != first).unwrap_or(first)]
}

impl Materials {
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            layout: gpu.layout(
                &[&[binding::UNIFORM, binding::SAMPLER, binding::SAMPLER][..], &[binding::FILTERED; MAPS]].concat(),
            ),
            samplers: HashMap::new(),
            white: view_of(&gpu.filled_texture([1, 1], gpu::DISPLAY, 1, &[255; 4])),
            covers: Resident::default(),
        }
    }

    pub fn trim(&mut self) {
        self.covers.trim();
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
        let sets = uv_sets(material);
        let is_airy = finish.drawing.is_airy();
        let place = |map: Option<&Texture>| {
            let rows = glam::Mat3::from(map.map_or(Affine2::IDENTITY, |map| map.transform)).transpose();
            let is_on_second_uv = map.is_some_and(|map| map.uv_set != sets[0]).into();
            Place { uv_x: rows.x_axis, is_on_second_uv, uv_y: rows.y_axis, padding: 0 }
        };
        let uniform = gpu.uniform(&Uniform {
            base_color: material.base_color,
            emissive: material.emissive,
            cutoff: finish.cutoff,
            roughness: material.roughness,
            metallic: material.metallic,
            occlusion_strength: material.occlusion_strength,
            transmission: if finish.drawing.unlit { 0.0 } else { material.transmission },
            normal_strength: if material.normal_map.is_some() { material.normal_strength } else { 0.0 },
            present,
            has_own_alpha: finish.has_own_alpha.into(),
            is_thin: self.is_foliage(material, finish).into(),
            reflectance: if is_airy { 0.0 } else { ((material.ior - 1.0) / (material.ior + 1.0)).powi(2) },
            is_unlit: finish.drawing.unlit.into(),
            is_airy: is_airy.into(),
            translucency: finish.drawing.translucency,
            toon: finish.drawing.toon_rows().unwrap_or_default(),
            places: maps(material).map(place),
        });
        let samplers = [lead_map(material), material.occlusion_map.as_ref()].map(|map| {
            let (wrap, nearest) = map.map_or_else(Default::default, |map| (map.wrap, map.nearest));
            self.sampler(gpu, wrap, nearest)
        });
        // A map on a third set is better left out than laid over another.
        let views = maps(material).map(|map| match map.filter(|map| sets.contains(&map.uv_set)) {
            Some(map) => images.view(gpu, post, &map.image, Access::Filtered),
            None => self.white.clone(),
        });
        let resources =
            [&[uniform.as_entire_binding()][..], &samplers.each_ref().map(Sampler), &views.each_ref().map(TextureView)];
        gpu.bind(&self.layout, &resources.concat())
    }

    /// A cutout nearly always is, and so is what blends by a map with holes. A pane is partly clear all over.
    fn is_foliage(&mut self, material: &Material, finish: Finish) -> bool {
        let blending_map =
            material.base_color_map.as_ref().filter(|_| finish.has_own_alpha && material.base_color.w >= 1.0);
        let has_holes =
            |map: &Texture| *self.covers.get_or(map.image.id(), || Cover::of_alpha(&map.image)) == Cover::Holes;
        material.transmission == 0.0 && (finish.cutoff > 0.0 || blending_map.is_some_and(has_holes))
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
        // A software renderer pays dearly for anisotropy.
        anisotropy_clamp: if nearest || gpu.device.adapter_info().device_type == wgpu::DeviceType::Cpu { 1 } else { 8 },
        ..gpu::trilinear()
    })
}
