//! Draws a model's triangles: one draw call for each material.

use std::collections::HashMap;
use std::ops::Range;

use anyhow::{Result, ensure};
use bytemuck::{Pod, Zeroable};
use glam::{Affine2, Vec3, Vec4};
use kiln_graph::value::{Alpha, BufferId, Material, Texture, Wrap};
use wgpu::BindingResource::{Sampler, TextureView};
use wgpu::{BufferUsages, VertexFormat};

use super::effects::{BoundEffects, EffectSet};
use super::gpu::{self, Gpu, binding, view_of};
use super::images::{Access, Images};
use super::model::{Geometry, Model};
use super::post::Post;
use super::resident::Resident;
use super::stage::{self, Stage};

/// In the order of `Vertex` in the shader. None is wider than a position, so positions can stand in for a missing one.
const STREAMS: [VertexFormat; 10] = [
    VertexFormat::Float32x3,
    VertexFormat::Float32x3,
    VertexFormat::Float32x2,
    VertexFormat::Float16x4,
    VertexFormat::Snorm16x4,
    VertexFormat::Uint32,
    VertexFormat::Uint32,
    VertexFormat::Float32x3,
    VertexFormat::Float32x2,
    VertexFormat::Float32x2,
];
const UV_STREAM: usize = 2;
const DISPLACE_STREAMS: usize = 8;

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct MaterialUniform {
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
    padding: [u32; 2],
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Pass {
    Shadow,
    Main,
    /// The parts that are destroyed, faintly.
    Ghosts,
    Wires,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Variant {
    effects: EffectSet,
    maps: bool,
    cutout: bool,
}

struct Buffers {
    streams: [Option<wgpu::Buffer>; STREAMS.len()],
    uvs: HashMap<usize, wgpu::Buffer>,
    indices: wgpu::Buffer,
    /// Made when the wireframe is first shown.
    wires: Option<wgpu::Buffer>,
}

/// One draw call, ready for any pass.
pub struct Draw {
    variant: Variant,
    material: wgpu::BindGroup,
    effects: wgpu::BindGroup,
    streams: Vec<wgpu::Buffer>,
    indices: wgpu::Buffer,
    range: Range<u32>,
    /// The whole model's edges, which only its first draw has.
    wires: Option<wgpu::Buffer>,
}

pub struct Surfaces {
    module: wgpu::ShaderModule,
    material_layout: wgpu::BindGroupLayout,
    layout: wgpu::PipelineLayout,
    pipelines: HashMap<(Variant, Pass), wgpu::RenderPipeline>,
    samplers: HashMap<([Wrap; 2], bool), wgpu::Sampler>,
    buffers: Resident<BufferId, Buffers>,
    white: wgpu::TextureView,
}

impl Surfaces {
    pub fn new(gpu: &Gpu, stage: &Stage, effects_layout: &wgpu::BindGroupLayout) -> Self {
        let pieces = [
            stage::FRAME,
            kiln_shaders::NOISE,
            kiln_shaders::lava::LOOK,
            kiln_shaders::VISIBILITY,
            kiln_shaders::bend::WGSL,
            kiln_shaders::displace::WGSL,
            include_str!("wgsl/surface.wgsl"),
        ];
        let material_layout =
            gpu.layout(&[&[binding::UNIFORM, binding::SAMPLER][..], &[binding::FILTERED; 4]].concat());
        Self {
            module: gpu.shader("surface", &pieces),
            layout: gpu.pipeline_layout(&[&stage.layout, &material_layout, effects_layout]),
            material_layout,
            pipelines: HashMap::new(),
            samplers: HashMap::new(),
            buffers: Resident::default(),
            white: view_of(&gpu.filled_texture([1, 1], gpu::DISPLAY, 1, &[255; 4])),
        }
    }

    pub fn prepare(
        &mut self,
        gpu: &Gpu,
        post: &mut Post,
        images: &mut Images,
        model: &Model,
        effects: &BoundEffects,
        wireframe: bool,
    ) -> Result<Vec<Draw>> {
        let geometry = &*model.geometry;
        if geometry.vertices.triangles.is_empty() {
            return Ok(Vec::new());
        }
        let largest = geometry.positions.len().max(geometry.vertices.triangles.len()) as u64 * 12;
        ensure!(
            largest <= gpu.device.limits().max_buffer_size,
            "the mesh is too large for this GPU to show; exports still work"
        );
        let buffers = self.buffers.get_or(geometry.positions.id(), || upload(gpu, geometry));
        let mut wires = wireframe
            .then(|| buffers.wires.get_or_insert_with(|| gpu.buffer(&geometry.edges(), BufferUsages::INDEX)).clone());

        let plain = Material::default();
        let draws = geometry.vertices.batches.iter().map(|batch| {
            let material = model.mesh.materials.get(batch.material).map_or(&plain, |material| material);
            let maps = [
                &material.base_color_map,
                &material.metallic_roughness_map,
                &material.normal_map,
                &material.emissive_map,
            ];
            // The first map sets the UVs and the sampler for all four, as they nearly always agree.
            let lead = maps.into_iter().flatten().next();
            let mut streams = buffers.streams.clone();
            let lava = model
                .mesh
                .effects
                .lava
                .as_ref()
                .is_some_and(|lava| lava.material.is_empty() || lava.material == material.name);
            let uv_set = lead.filter(|_| !lava).map_or(0, |texture| texture.uv_set);
            streams[UV_STREAM] = buffers.uvs.get(&uv_set).cloned();
            if let Some(displace) = &model.mesh.effects.displace {
                streams[DISPLACE_STREAMS..].clone_from_slice(
                    &[displace.uv_set, displace.normal_uv_set].map(|set| buffers.uvs.get(&set).cloned()),
                );
            }
            let present =
                streams[UV_STREAM..].iter().rev().fold(0, |bits, stream| bits << 1 | u32::from(stream.is_some()));

            let uniform = gpu.uniform(&material_uniform(material, lead, present));
            let (wrap, nearest) = lead.map_or_else(Default::default, |texture| (texture.wrap, texture.nearest));
            let sampler = self.samplers.entry((wrap, nearest)).or_insert_with(|| sampler(gpu, wrap, nearest));
            let mut view = |texture: &Texture| images.view(gpu, post, &texture.image, Access::Filtered);
            let views = maps.map(|map| map.as_ref().map_or_else(|| self.white.clone(), &mut view));
            let resources =
                [&[uniform.as_entire_binding(), Sampler(sampler)][..], &views.each_ref().map(TextureView)].concat();
            Draw {
                variant: Variant {
                    effects: EffectSet { lava, ..effects.set },
                    maps: lead.is_some(),
                    cutout: material.alpha != Alpha::Opaque,
                },
                material: gpu.bind(&self.material_layout, &resources),
                effects: effects.group.clone(),
                streams: streams.iter().filter_map(|stream| stream.as_ref().or(streams[0].as_ref())).cloned().collect(),
                indices: buffers.indices.clone(),
                wires: wires.take(),
                range: 3 * batch.triangles.start as u32..3 * batch.triangles.end as u32,
            }
        });
        Ok(draws.collect())
    }

    pub fn draw(&mut self, gpu: &Gpu, encoder: &mut wgpu::RenderPass, draws: &[Draw], pass: Pass) {
        for draw in draws {
            let (indices, range) = match (pass, &draw.wires) {
                (Pass::Wires, Some(wires)) if wires.size() > 0 => (wires, 0..(wires.size() / 4) as u32),
                (Pass::Wires, _) => continue,
                _ => (&draw.indices, draw.range.clone()),
            };
            let pipeline = self.pipelines.entry((draw.variant, pass));
            encoder.set_pipeline(
                pipeline.or_insert_with(|| make_pipeline(gpu, &self.module, &self.layout, draw.variant, pass)),
            );
            encoder.set_bind_group(1, &draw.material, &[]);
            encoder.set_bind_group(2, &draw.effects, &[]);
            (0..).zip(&draw.streams).for_each(|(slot, stream)| encoder.set_vertex_buffer(slot, stream.slice(..)));
            encoder.set_index_buffer(indices.slice(..), wgpu::IndexFormat::Uint32);
            encoder.draw_indexed(range, 0, 0..1);
        }
    }

    pub fn trim(&mut self) {
        self.buffers.trim();
    }
}

fn upload(gpu: &Gpu, geometry: &Geometry) -> Buffers {
    fn stream(gpu: &Gpu, items: Option<&[impl Pod]>) -> Option<wgpu::Buffer> {
        items.map(|items| gpu.buffer(items, BufferUsages::VERTEX))
    }
    Buffers {
        streams: [
            stream(gpu, Some(&geometry.positions)),
            stream(gpu, Some(&geometry.normals)),
            None,
            stream(gpu, geometry.colors.as_deref()),
            stream(gpu, geometry.tangents.as_deref()),
            stream(gpu, geometry.parts.as_deref()),
            stream(gpu, geometry.branches.as_deref()),
            stream(gpu, geometry.along.as_deref()),
            None,
            None,
        ],
        uvs: geometry.uvs.iter().map(|(&set, uvs)| (set, gpu.buffer(uvs, BufferUsages::VERTEX))).collect(),
        indices: gpu.buffer(&geometry.vertices.triangles, BufferUsages::INDEX),
        wires: None,
    }
}

fn material_uniform(material: &Material, lead: Option<&Texture>, present: u32) -> MaterialUniform {
    let rows = glam::Mat3::from(lead.map_or(Affine2::IDENTITY, |texture| texture.transform)).transpose();
    MaterialUniform {
        base_color: material.base_color,
        emissive: material.emissive,
        cutoff: match material.alpha {
            Alpha::Cutout(cutoff) => cutoff,
            // Blending that comes from a map is nearly always foliage, which looks better cut out than unsorted.
            Alpha::Blend if material.base_color_map.is_some() && material.base_color.w >= 1.0 => 0.35,
            Alpha::Blend | Alpha::Opaque => 0.0,
        },
        uv_x: rows.x_axis,
        roughness: material.roughness,
        uv_y: rows.y_axis,
        metallic: material.metallic,
        normal_strength: if material.normal_map.is_some() { material.normal_strength } else { 0.0 },
        present,
        padding: [0; 2],
    }
}

fn sampler(gpu: &Gpu, wrap: [Wrap; 2], nearest: bool) -> wgpu::Sampler {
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

fn make_pipeline(
    gpu: &Gpu,
    module: &wgpu::ShaderModule,
    layout: &wgpu::PipelineLayout,
    variant: Variant,
    pass: Pass,
) -> wgpu::RenderPipeline {
    let switches = [("MAPS", variant.maps)].into_iter().chain(variant.effects.switches());
    let constants: Vec<(&str, f64)> = switches.map(|(name, on)| (name, f64::from(on))).collect();
    let compilation_options = wgpu::PipelineCompilationOptions { constants: &constants, ..Default::default() };
    let attributes: Vec<_> = (0..)
        .zip(STREAMS)
        .map(|(shader_location, format)| [wgpu::VertexAttribute { format, offset: 0, shader_location }])
        .collect();
    let buffers: Vec<_> = attributes
        .iter()
        .map(|attributes| {
            Some(wgpu::VertexBufferLayout {
                array_stride: attributes[0].format.size(),
                step_mode: wgpu::VertexStepMode::Vertex,
                attributes,
            })
        })
        .collect();
    let is_overlay = matches!(pass, Pass::Ghosts | Pass::Wires);
    let blend = is_overlay.then_some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING);
    let target = [Some(wgpu::ColorTargetState { blend, ..gpu::HDR.into() })];
    let (vertex_entry, entry) = match pass {
        Pass::Shadow => ("surface_vertex", (variant.cutout || variant.effects.visibility).then_some("shadow_fragment")),
        Pass::Main => ("surface_vertex", Some(if variant.cutout { "cutout_fragment" } else { "opaque_fragment" })),
        Pass::Ghosts => ("ghost_vertex", Some("ghost_fragment")),
        Pass::Wires => ("wire_vertex", Some("wire_fragment")),
    };
    let targets = if pass == Pass::Shadow { &[][..] } else { &target };
    let topology =
        if pass == Pass::Wires { wgpu::PrimitiveTopology::LineList } else { wgpu::PrimitiveTopology::TriangleList };
    gpu.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: Some("surface"),
        layout: Some(layout),
        vertex: wgpu::VertexState {
            module,
            entry_point: Some(vertex_entry),
            compilation_options: compilation_options.clone(),
            buffers: &buffers,
        },
        fragment: entry.map(|entry| wgpu::FragmentState {
            module,
            entry_point: Some(entry),
            compilation_options,
            targets,
        }),
        primitive: wgpu::PrimitiveState { topology, ..Default::default() },
        depth_stencil: Some(stage::depth_state(!is_overlay)),
        multisample: wgpu::MultisampleState {
            count: if pass == Pass::Shadow { 1 } else { stage::SAMPLES },
            ..Default::default()
        },
        multiview_mask: None,
        cache: None,
    })
}
