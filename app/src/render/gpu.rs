//! The device, and short ways to say the things that wgpu spells out.

use std::cell::Cell;
use std::sync::{Arc, OnceLock};

use anyhow::{Context, Result, anyhow};
use kiln_graph::value::{Image, Role};
use wgpu::util::DeviceExt;

use super::hardware;

pub const HDR: wgpu::TextureFormat = wgpu::TextureFormat::Rgba16Float;
/// Holds sRGB-encoded values, as egui and PNG files want them.
pub const DISPLAY: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;
pub const DEPTH: wgpu::TextureFormat = wgpu::TextureFormat::Depth32Float;

/// Bytes sent to the GPU so far, uniforms aside.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Uploads {
    pub texture_bytes: usize,
    pub buffer_bytes: usize,
}

pub struct Gpu {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    /// Bilinear, with mips, clamped.
    pub smooth_sampler: wgpu::Sampler,
    /// Why the device is of no more use, once that is so.
    pub failure: Arc<OnceLock<&'static str>>,
    uploads: Cell<Uploads>,
}

/// Asks for all that the adapter can do, so that large meshes and images fit.
pub fn device_descriptor(adapter: &wgpu::Adapter) -> wgpu::DeviceDescriptor<'static> {
    wgpu::DeviceDescriptor { label: Some("kiln"), required_limits: adapter.limits(), ..Default::default() }
}

impl Gpu {
    pub fn new(device: wgpu::Device, queue: wgpu::Queue) -> Self {
        let smooth_sampler = device.create_sampler(&trilinear());
        let failure = Arc::new(OnceLock::new());
        let (on_loss, on_error) = (failure.clone(), failure.clone());
        device.set_device_lost_callback(move |_, _| on_loss.set("the graphics device was lost").unwrap_or_default());
        device.on_uncaptured_error(Arc::new(move |error| match error {
            wgpu::Error::OutOfMemory { .. } => {
                on_error.set("the graphics device ran out of memory").unwrap_or_default()
            }
            // All that follows a failure fails too. Any other error is a fault of Kiln's.
            _ => assert!(on_error.get().is_some(), "{error}"),
        }));
        Self { device, queue, smooth_sampler, failure, uploads: Cell::default() }
    }

    /// A device with no window.
    pub fn headless() -> Result<Self> {
        Self::headless_with(|usual| usual)
    }

    /// The same, with other limits or features.
    pub fn headless_with(
        adjust: impl FnOnce(wgpu::DeviceDescriptor<'static>) -> wgpu::DeviceDescriptor<'static>,
    ) -> Result<Self> {
        let (_, adapter) = hardware::headless()?;
        let (device, queue) = hardware::open_device(adapter, &adjust(device_descriptor(adapter)))?;
        Ok(Self::new(device, queue))
    }

    pub fn check(&self) -> Result<()> {
        self.failure.get().map_or(Ok(()), |failure| Err(anyhow!(*failure)))
    }

    pub fn uploads(&self) -> Uploads {
        self.uploads.get()
    }

    pub fn largest_side(&self) -> usize {
        self.device.limits().max_texture_dimension_2d as usize
    }

    pub fn shader(&self, label: &str, pieces: &[&str]) -> wgpu::ShaderModule {
        let source = wgpu::ShaderSource::Wgsl(pieces.join("\n").into());
        self.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: Some(label), source })
    }

    pub fn uniform(&self, value: &impl bytemuck::Pod) -> wgpu::Buffer {
        self.uniforms(std::slice::from_ref(value))
    }

    pub fn uniforms(&self, values: &[impl bytemuck::Pod]) -> wgpu::Buffer {
        let (contents, usage) =
            (bytemuck::cast_slice(values), wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::STORAGE);
        self.device.create_buffer_init(&wgpu::util::BufferInitDescriptor { label: None, contents, usage })
    }

    pub fn buffer(&self, items: &[impl bytemuck::Pod], usage: wgpu::BufferUsages) -> wgpu::Buffer {
        let contents: &[u8] = bytemuck::cast_slice(items);
        self.uploads.update(|sent| Uploads { buffer_bytes: sent.buffer_bytes + contents.len(), ..sent });
        self.device.create_buffer_init(&wgpu::util::BufferInitDescriptor { label: None, contents, usage })
    }

    /// A texture that can be drawn into, sampled and copied.
    pub fn texture(&self, size: [u32; 2], format: wgpu::TextureFormat, mips: u32, samples: u32) -> wgpu::Texture {
        use wgpu::TextureUsages as Usage;
        let usage = match format {
            _ if samples > 1 => Usage::RENDER_ATTACHMENT,
            DEPTH => Usage::RENDER_ATTACHMENT | Usage::TEXTURE_BINDING,
            _ => Usage::RENDER_ATTACHMENT | Usage::TEXTURE_BINDING | Usage::COPY_SRC | Usage::COPY_DST,
        };
        self.device.create_texture(&wgpu::TextureDescriptor {
            label: None,
            size: wgpu::Extent3d { width: size[0].max(1), height: size[1].max(1), depth_or_array_layers: 1 },
            mip_level_count: mips,
            sample_count: samples,
            dimension: wgpu::TextureDimension::D2,
            format,
            usage,
            view_formats: &[],
        })
    }

    /// A texture whose first level holds `bytes`.
    pub fn filled_texture(
        &self,
        size: [usize; 2],
        format: wgpu::TextureFormat,
        mips: u32,
        bytes: &[u8],
    ) -> wgpu::Texture {
        self.uploads.update(|sent| Uploads { texture_bytes: sent.texture_bytes + bytes.len(), ..sent });
        let texture = self.texture(size.map(|side| side as u32), format, mips, 1);
        let layout =
            wgpu::TexelCopyBufferLayout { bytes_per_row: Some((bytes.len() / size[1]) as u32), ..Default::default() };
        self.queue.write_texture(texture.as_image_copy(), bytes, layout, texture.size());
        texture
    }

    /// Bindings are numbered in order.
    pub fn layout(&self, bindings: &[wgpu::BindingType]) -> wgpu::BindGroupLayout {
        let visibility = wgpu::ShaderStages::VERTEX_FRAGMENT;
        let entries: Vec<_> = (0..)
            .zip(bindings)
            .map(|(binding, &ty)| wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None })
            .collect();
        self.device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries })
    }

    pub fn bind(&self, layout: &wgpu::BindGroupLayout, resources: &[wgpu::BindingResource]) -> wgpu::BindGroup {
        let entries: Vec<_> = (0..)
            .zip(resources)
            .map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource: resource.clone() })
            .collect();
        self.device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries })
    }

    pub fn pipeline_layout(&self, groups: &[&wgpu::BindGroupLayout]) -> wgpu::PipelineLayout {
        let groups: Vec<_> = groups.iter().copied().map(Some).collect();
        let descriptor = wgpu::PipelineLayoutDescriptor { label: None, bind_group_layouts: &groups, immediate_size: 0 };
        self.device.create_pipeline_layout(&descriptor)
    }

    /// A pipeline that runs `entry` on every pixel. The module must hold [`SCREEN`].
    pub fn screen_pipeline(
        &self,
        module: &wgpu::ShaderModule,
        entry: &str,
        layout: &wgpu::BindGroupLayout,
        target: wgpu::ColorTargetState,
    ) -> wgpu::RenderPipeline {
        let stages = [(module, "cover"), (module, entry)];
        self.pipeline(stages, &self.pipeline_layout(&[layout]), &[], target, None, 1)
    }

    /// A pipeline of triangles. The stages are the vertex's and the fragment's, each a module and its entry point.
    pub fn pipeline(
        &self,
        [vertex, fragment]: [(&wgpu::ShaderModule, &str); 2],
        layout: &wgpu::PipelineLayout,
        buffers: &[Option<wgpu::VertexBufferLayout>],
        target: wgpu::ColorTargetState,
        depth_stencil: Option<wgpu::DepthStencilState>,
        samples: u32,
    ) -> wgpu::RenderPipeline {
        self.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some(fragment.1),
            layout: Some(layout),
            vertex: wgpu::VertexState {
                module: vertex.0,
                entry_point: Some(vertex.1),
                compilation_options: Default::default(),
                buffers,
            },
            fragment: Some(wgpu::FragmentState {
                module: fragment.0,
                entry_point: Some(fragment.1),
                compilation_options: Default::default(),
                targets: &[Some(target)],
            }),
            primitive: wgpu::PrimitiveState::default(),
            depth_stencil,
            multisample: wgpu::MultisampleState { count: samples, ..Default::default() },
            multiview_mask: None,
            cache: None,
        })
    }

    /// Copies an RGBA8 texture back, and waits for it.
    pub fn read(&self, texture: &wgpu::Texture) -> Result<Image> {
        let (width, height) = (texture.width() as usize, texture.height() as usize);
        let row = (width * 4).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT as usize);
        let buffer = self.device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size: (row * height) as u64,
            usage: wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ,
            mapped_at_creation: false,
        });
        let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(row as u32), ..Default::default() };
        let mut encoder = self.device.create_command_encoder(&Default::default());
        encoder.copy_texture_to_buffer(
            texture.as_image_copy(),
            wgpu::TexelCopyBufferInfo { buffer: &buffer, layout },
            texture.size(),
        );
        self.queue.submit([encoder.finish()]);
        buffer.map_async(wgpu::MapMode::Read, .., drop);
        self.device.poll(wgpu::PollType::wait_indefinitely())?;
        self.check()?;
        let rows = buffer.get_mapped_range(..).context("the graphics device was lost")?;
        let bytes = rows.chunks(row).flat_map(|row| &row[..width * 4]).copied().collect();
        Ok(Image::from_bytes(width, height, Role::Color, bytes))
    }
}

pub const SCREEN: &str = include_str!("wgsl/screen.wgsl");

/// A sampler that blends between texels and between mips, and clamps.
pub fn trilinear() -> wgpu::SamplerDescriptor<'static> {
    wgpu::SamplerDescriptor {
        mag_filter: wgpu::FilterMode::Linear,
        min_filter: wgpu::FilterMode::Linear,
        mipmap_filter: wgpu::MipmapFilterMode::Linear,
        ..Default::default()
    }
}

pub fn view_of(texture: &wgpu::Texture) -> wgpu::TextureView {
    texture.create_view(&wgpu::TextureViewDescriptor::default())
}

pub fn level_of(texture: &wgpu::Texture, level: u32) -> wgpu::TextureView {
    texture.create_view(&wgpu::TextureViewDescriptor {
        base_mip_level: level,
        mip_level_count: Some(1),
        ..Default::default()
    })
}

pub fn mip_count(size: [u32; 2]) -> u32 {
    size[0].max(size[1]).max(1).ilog2() + 1
}

/// Runs a screen pipeline over what `target` already holds.
pub fn cover(
    encoder: &mut wgpu::CommandEncoder,
    pipeline: &wgpu::RenderPipeline,
    group: &wgpu::BindGroup,
    target: &wgpu::TextureView,
) {
    let mut pass = color_pass(encoder, target, wgpu::LoadOp::Load);
    pass.set_pipeline(pipeline);
    pass.set_bind_group(0, group, &[]);
    pass.draw(0..3, 0..1);
}

pub(super) fn color_pass<'e>(
    encoder: &'e mut wgpu::CommandEncoder,
    target: &wgpu::TextureView,
    load: wgpu::LoadOp<wgpu::Color>,
) -> wgpu::RenderPass<'e> {
    let ops = wgpu::Operations { load, store: wgpu::StoreOp::Store };
    let attachment = wgpu::RenderPassColorAttachment { view: target, depth_slice: None, resolve_target: None, ops };
    encoder
        .begin_render_pass(&wgpu::RenderPassDescriptor { color_attachments: &[Some(attachment)], ..Default::default() })
}

/// The kinds of binding that Kiln's shaders use.
pub mod binding {
    use wgpu::{BindingType, BufferBindingType, SamplerBindingType, TextureSampleType};

    const fn texture(sample_type: TextureSampleType) -> BindingType {
        BindingType::Texture { sample_type, view_dimension: wgpu::TextureViewDimension::D2, multisampled: false }
    }

    pub const UNIFORM: BindingType =
        BindingType::Buffer { ty: BufferBindingType::Uniform, has_dynamic_offset: false, min_binding_size: None };
    pub const STORAGE: BindingType = BindingType::Buffer {
        ty: BufferBindingType::Storage { read_only: true },
        has_dynamic_offset: false,
        min_binding_size: None,
    };
    pub const FILTERED: BindingType = texture(TextureSampleType::Float { filterable: true });
    pub const LOADED: BindingType = texture(TextureSampleType::Float { filterable: false });
    pub const DEPTH: BindingType = texture(TextureSampleType::Depth);
    pub const SAMPLER: BindingType = BindingType::Sampler(SamplerBindingType::Filtering);
    pub const COMPARISON: BindingType = BindingType::Sampler(SamplerBindingType::Comparison);
}
