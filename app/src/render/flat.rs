//! The 2D view of an image.

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec4};
use kiln_graph::value::{Image, Pixels, Role};
use wgpu::BindingResource::TextureView;

use super::gpu::{self, Gpu, binding, view_of};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FlatView {
    /// Where the image lies in the picture, in pixels.
    pub origin: Vec2,
    pub size: Vec2,
    /// RGBA. One alone is shown as grey.
    pub channels: [bool; 4],
    /// The values of data that are shown as black and as white.
    pub range: [f32; 2],
}

impl FlatView {
    /// The whole image, centred in a picture.
    pub fn fitted(image: Vec2, picture: Vec2, range: [f32; 2]) -> Self {
        let size = image * (picture / image).min_element();
        Self { origin: (picture - size) / 2.0, size, channels: [true; 4], range }
    }
}

/// 0 to 1, or for float data the least and greatest finite values.
pub fn value_range(image: &Image) -> [f32; 2] {
    let (Pixels::F32(floats), Role::Data) = (&image.pixels, image.role) else { return [0.0, 1.0] };
    let values = floats.chunks(image.channels).flat_map(|texel| texel.iter().take(3)).filter(|x| x.is_finite());
    let [low, high] = values.fold([0f32, 0.0], |[low, high], &x| [low.min(x), high.max(x)]);
    if low < 0.0 || high > 1.0 { [low, high] } else { [0.0, 1.0] }
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Uniform {
    origin: Vec2,
    size: Vec2,
    channels: Vec4,
    range: [f32; 2],
    is_color: u32,
    padding: u32,
}

pub struct Flat {
    layout: wgpu::BindGroupLayout,
    pipeline: wgpu::RenderPipeline,
}

impl Flat {
    pub fn new(gpu: &Gpu) -> Self {
        let module = gpu.shader("flat", &[gpu::SCREEN, include_str!("wgsl/flat.wgsl")]);
        let layout = gpu.layout(&[binding::UNIFORM, binding::LOADED]);
        Self { pipeline: gpu.screen_pipeline(&module, "flat_view", &layout, gpu::DISPLAY.into()), layout }
    }

    pub fn draw(&self, gpu: &Gpu, image: &wgpu::TextureView, role: Role, view: &FlatView, target: &wgpu::Texture) {
        let &FlatView { origin, size, range, .. } = view;
        let channels = Vec4::from_array(view.channels.map(f32::from));
        let uniform = gpu.uniform(&Uniform {
            origin,
            size,
            channels,
            range,
            is_color: u32::from(role == Role::Color),
            padding: 0,
        });
        let group = gpu.bind(&self.layout, &[uniform.as_entire_binding(), TextureView(image)]);
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        gpu::cover(&mut encoder, &self.pipeline, &group, &view_of(target));
        gpu.queue.submit([encoder.finish()]);
    }
}
