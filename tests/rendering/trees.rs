use glam::{Vec3, Vec4};
use kiln::render::Gpu;
use kiln::render::gpu::{DISPLAY, SCREEN, binding, cover, view_of};
use kiln_graph::value::mesh::names;
use kiln_nodes::tree::{Pose, branch_table};
use serde_json::json;

use super::{Studio, difference};
use crate::graphs::chain;

/// Writes the bits of each coordinate of each bent point into a pixel.
const PROBE: &str = "
@group(0) @binding(0) var<uniform> bend: Bend;
@group(0) @binding(1) var<storage, read> bend_branches: array<BendBranch>;
@group(0) @binding(2) var<storage, read> points: array<vec4f>;

@fragment fn probe(@builtin(position) at: vec4f) -> @location(0) vec4f {
    let seat = points[2 * u32(at.x) + 1];
    let bent = bend_vertex(points[2 * u32(at.x)].xyz, u32(seat.x), seat.y, seat.z);
    return unpack4x8unorm(bitcast<u32>(bent.position[u32(at.y)]));
}";

fn swinging_tree() -> kiln_graph::value::Mesh {
    let hit = |k: i32| {
        let (sin, cos) = f64::from(k).sin_cos();
        json!({"time": 0.02 * f64::from(k), "point": [2.0 * sin, 2.0 + 0.2 * f64::from(k), 2.0 * cos], "direction": [cos, 0.3, sin], "strength": 1})
    };
    let hits: Vec<_> = (0..20).map(hit).collect();
    chain(&[("tree.grow", json!({"levels": 3})), ("tree.bend", json!({"hits": hits})), ("tree.wind", json!({}))])
}

#[test]
fn the_wgsl_bend_equals_the_rust_one() {
    let _turn = crate::device::Turn::take();
    let (gpu, mesh) = (Gpu::headless().unwrap(), swinging_tree());
    let uniform = Pose::uniform(mesh.effects.bend.as_ref().unwrap(), 0.6);
    assert!(uniform.hit_count >= 16);
    let wanted = Pose::of(&mesh, 0.6).unwrap().apply(&mesh).positions;
    let sample: Vec<usize> = (0..wanted.len()).step_by(wanted.len().div_ceil(2000)).collect();
    let seat =
        |point| [names::BRANCH, names::CURVE_U, names::LEAF].map(|name| mesh.attribute(name).unwrap().get(point).x);
    let points: Vec<Vec4> = sample
        .iter()
        .flat_map(|&point| [mesh.positions[point], Vec3::from(seat(point))].map(|v| v.extend(0.0)))
        .collect();

    let layout = gpu.layout(&[binding::UNIFORM, binding::STORAGE, binding::STORAGE]);
    let module = gpu.shader("probe", &[SCREEN, kiln_shaders::bend::WGSL, PROBE]);
    let buffers = [
        gpu.uniform(&uniform),
        gpu.buffer(&branch_table(mesh.hierarchy.as_ref().unwrap()), wgpu::BufferUsages::STORAGE),
        gpu.buffer(&points, wgpu::BufferUsages::STORAGE),
    ];
    let group = gpu.bind(&layout, &buffers.each_ref().map(wgpu::Buffer::as_entire_binding));
    let target = gpu.texture([sample.len() as u32, 3], DISPLAY, 1, 1);
    let mut encoder = gpu.device.create_command_encoder(&Default::default());
    cover(&mut encoder, &gpu.screen_pipeline(&module, "probe", &layout, DISPLAY.into()), &group, &view_of(&target));
    gpu.queue.submit([encoder.finish()]);

    let bytes = gpu.read(&target).unwrap().rgba8();
    let floats: Vec<f32> = bytes.as_chunks().0.iter().map(|&bits| f32::from_le_bytes(bits)).collect();
    for (index, &point) in sample.iter().enumerate() {
        let on_gpu = Vec3::from([0, 1, 2].map(|row| floats[row * sample.len() + index]));
        assert!(on_gpu.distance(wanted[point]) < 1e-3, "point {point}: {on_gpu} for {}", wanted[point]);
    }
    assert!(sample.iter().any(|&point| wanted[point].distance(mesh.positions[point]) > 0.2));
}

#[test]
fn light_and_shadows_follow_the_bend() {
    let (mut studio, mesh) = (Studio::from_above(16.0), swinging_tree());
    let at_rest = studio.draw(&mesh);
    studio.shot.time = 0.6;
    studio.shot.still = true;
    let mut posed = Pose::of(&mesh, 0.6).unwrap().apply(&mesh);
    posed.effects = Default::default();
    let on_cpu = studio.draw(&posed);
    studio.shot.still = false;
    let on_gpu = studio.draw(&mesh);
    assert!(difference(&on_gpu, &on_cpu) < 0.5 * difference(&on_gpu, &at_rest));
}
