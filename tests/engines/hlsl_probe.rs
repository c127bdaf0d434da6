//! Runs a function of HLSL on the GPU, once for each of some corners.

use std::process::Command;

use glam::{Vec2, Vec3, Vec4};
use image::RgbaImage;
use kiln::render::Gpu;
use kiln::render::gpu::{DISPLAY, SCREEN, binding, cover, view_of};
use kiln_graph::value::mesh::names::MAX_UV_SETS;

use super::run;

const WIDTH: usize = 1024;
/// How many texels hold a corner.
const FIELDS: usize = 3 + MAX_UV_SETS;

pub const CORNER: &str = "struct Corner { float3 position, normal, tangent; float2 sets[8]; float4 SvPosition; };\n";

/// Each pixel holds the bits of one coordinate of one corner's result.
const MAIN: &str = "
Texture2D corners : register(t0);
float4 main(float4 pixel : SV_Position) : SV_Target {
    int3 at = int3(pixel.x, int(pixel.y) / 3 * 11, 0);
    Corner corner;
    corner.position = corners.Load(at).xyz;
    corner.normal = corners.Load(at + int3(0, 1, 0)).xyz;
    corner.tangent = corners.Load(at + int3(0, 2, 0)).xyz;
    for (int set = 0; set < 8; set++) corner.sets[set] = corners.Load(at + int3(0, 3 + set, 0)).xy;
    corner.SvPosition = pixel;
    uint bits = asuint(probe(corner)[int(pixel.y) % 3]);
    return float4(bits & 255, (bits >> 8) & 255, (bits >> 16) & 255, bits >> 24) / 255.0;
}";

#[derive(Clone, Copy, Default)]
pub struct Corner {
    pub position: Vec3,
    pub normal: Vec3,
    pub tangent: Vec3,
    pub sets: [Vec2; MAX_UV_SETS],
}

/// The HLSL declares it as `Texture2D name;`, and its sampler, if it has one, as `SamplerState sampler_name;`.
pub struct Texture {
    pub name: String,
    pub image: RgbaImage,
    pub repeats: bool,
}

fn compiled(gpu: &Gpu, code: &str, textures: &[Texture]) -> wgpu::ShaderModule {
    let mut code = format!("{CORNER}{code}{MAIN}");
    for (index, Texture { name, .. }) in textures.iter().enumerate() {
        let declarations = [
            (format!("Texture2D {name}"), format!("t{}", 2 * index + 1)),
            (format!("SamplerState sampler_{name}"), format!("s{}", 2 * index + 2)),
        ];
        for (declared, register) in declarations {
            code = code.replace(&format!("{declared};"), &format!("{declared} : register({register});"));
        }
    }
    let scratch = tempfile::tempdir().unwrap();
    let [source, binary] = ["probe.hlsl", "probe.spv"].map(|name| scratch.path().join(name));
    std::fs::write(&source, code).unwrap();
    run(Command::new("glslangValidator").args(["-D", "-V", "-S", "frag", "-e", "main", "-o"]).args([&binary, &source]));

    let descriptor = wgpu::ShaderModuleDescriptorPassthrough {
        entry_points: vec![wgpu::PassthroughShaderEntryPoint { name: "main".into(), workgroup_size: (0, 0, 0) }].into(),
        spirv: Some(bytemuck::pod_collect_to_vec(&std::fs::read(binary).unwrap()).into()),
        ..Default::default()
    };
    #[allow(unsafe_code, reason = "glslang has just made the module, and it reads only the textures that are bound")]
    unsafe {
        gpu.device.create_shader_module_passthrough(descriptor)
    }
}

fn corner_table(gpu: &Gpu, corners: &[Corner]) -> wgpu::Texture {
    let height = FIELDS * corners.len().div_ceil(WIDTH);
    let mut table = vec![Vec4::ZERO; height * WIDTH];
    for (index, corner) in corners.iter().enumerate() {
        let vectors = [corner.position, corner.normal, corner.tangent];
        for (field, value) in vectors.into_iter().chain(corner.sets.map(|uv| uv.extend(0.0))).enumerate() {
            table[(index / WIDTH * FIELDS + field) * WIDTH + index % WIDTH] = value.extend(0.0);
        }
    }
    gpu.filled_texture([WIDTH, height], wgpu::TextureFormat::Rgba32Float, 1, bytemuck::cast_slice(&table))
}

fn bound(gpu: &Gpu, texture: &Texture) -> (wgpu::TextureView, wgpu::Sampler) {
    let size = [texture.image.width() as usize, texture.image.height() as usize];
    let wrap = if texture.repeats { wgpu::AddressMode::Repeat } else { wgpu::AddressMode::ClampToEdge };
    let sampler = gpu.device.create_sampler(&wgpu::SamplerDescriptor {
        address_mode_u: wrap,
        address_mode_v: wrap,
        mag_filter: wgpu::FilterMode::Linear,
        min_filter: wgpu::FilterMode::Linear,
        ..Default::default()
    });
    (view_of(&gpu.filled_texture(size, DISPLAY, 1, &texture.image)), sampler)
}

/// `code` defines `float3 probe(Corner corner)`.
pub fn probe(code: &str, textures: &[Texture], corners: &[Corner]) -> Vec<Vec3> {
    let required_features = wgpu::Features::PASSTHROUGH_SHADERS;
    let _turn = crate::device::Turn::take();
    let gpu = Gpu::headless_with(|usual| wgpu::DeviceDescriptor { required_features, ..usual }).unwrap();
    let fragment = compiled(&gpu, code, textures);

    let table = view_of(&corner_table(&gpu, corners));
    let maps = Vec::from_iter(textures.iter().map(|texture| bound(&gpu, texture)));
    let mut kinds = vec![binding::LOADED];
    let mut resources = vec![wgpu::BindingResource::TextureView(&table)];
    for (view, sampler) in &maps {
        kinds.extend([binding::FILTERED, binding::SAMPLER]);
        resources.extend([wgpu::BindingResource::TextureView(view), wgpu::BindingResource::Sampler(sampler)]);
    }
    let layout = gpu.layout(&kinds);
    let stages = [(&gpu.shader("cover", &[SCREEN]), "cover"), (&fragment, "main")];
    let pipeline = gpu.pipeline(stages, &gpu.pipeline_layout(&[&layout]), &[], DISPLAY.into(), None, 1);

    let target = gpu.texture([WIDTH as u32, 3 * corners.len().div_ceil(WIDTH) as u32], DISPLAY, 1, 1);
    let mut encoder = gpu.device.create_command_encoder(&Default::default());
    cover(&mut encoder, &pipeline, &gpu.bind(&layout, &resources), &view_of(&target));
    gpu.queue.submit([encoder.finish()]);
    let floats: Vec<f32> = bytemuck::pod_collect_to_vec(&gpu.read(&target).unwrap().rgba8()[..]);
    let result = |index: usize| [0, 1, 2].map(|axis| floats[(index / WIDTH * 3 + axis) * WIDTH + index % WIDTH]).into();
    (0..corners.len()).map(result).collect()
}
