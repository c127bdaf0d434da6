//! What is drawn over a model with lines: its skeleton, its bonds, and a cage with its creases.

use bytemuck::{Pod, Zeroable};
use glam::{Vec3, Vec4, vec3};
use kiln_graph::value::Mesh;
use kiln_graph::value::mesh::SpineSample;
use kiln_nodes::tree::Pose;

use super::gpu::Gpu;
use super::stage::{self, Stage};
use super::{Model, Shot, capsule_strokes, collapse_strokes};

#[derive(Clone, Copy)]
pub enum Shape {
    Line = 0,
    LineInFront = 1,
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Stroke {
    start: Vec4,
    end: Vec4,
    color: Vec4,
}

impl Stroke {
    pub fn new(shape: Shape, [start, end]: [Vec3; 2], width: f32, color: Vec4) -> Self {
        Self { start: start.extend(width), end: end.extend(shape as u8 as f32), color }
    }
}

pub struct Strokes {
    pipeline: wgpu::RenderPipeline,
}

impl Strokes {
    pub fn new(gpu: &Gpu, stage: &Stage) -> Self {
        let module = gpu.shader("strokes", &[stage::FRAME, include_str!("wgsl/strokes.wgsl")]);
        let attributes = wgpu::vertex_attr_array![0 => Float32x4, 1 => Float32x4, 2 => Float32x4];
        let buffer = wgpu::VertexBufferLayout {
            array_stride: size_of::<Stroke>() as u64,
            step_mode: wgpu::VertexStepMode::Instance,
            attributes: &attributes,
        };
        let layout = gpu.pipeline_layout(&[&stage.layout]);
        Self {
            pipeline: stage::overlay_pipeline(
                gpu,
                &module,
                ["stroke_vertex", "stroke_fragment"],
                &layout,
                &[Some(buffer)],
            ),
        }
    }

    pub fn draw(&self, gpu: &Gpu, pass: &mut wgpu::RenderPass, model: &Model, cage: Option<&Model>, shot: &Shot) {
        let mut strokes = Vec::new();
        if shot.skeleton {
            strokes.extend(skeleton(&model.mesh, shot));
            strokes.extend(collapse_strokes::bonds(model, shot));
        }
        strokes.extend(cage.map(|cage| cage_edges(&cage.mesh)).into_iter().flatten());
        if !strokes.is_empty() {
            pass.set_pipeline(&self.pipeline);
            pass.set_vertex_buffer(0, gpu.buffer(&strokes, wgpu::BufferUsages::VERTEX).slice(..));
            pass.draw(0..6, 0..strokes.len() as u32);
        }
    }
}

/// Each branch's axis in the colour of its level, with a dot on its pivot. The trunk is drawn last, on top.
fn skeleton(mesh: &Mesh, shot: &Shot) -> Vec<Stroke> {
    const COLORS: [Vec3; 4] = [vec3(1.6, 1.6, 1.6), vec3(1.6, 0.6, 0.05), vec3(0.1, 0.7, 1.6), vec3(1.2, 0.2, 1.0)];
    let Some(hierarchy) = &mesh.hierarchy else { return Vec::new() };
    let pose = Pose::of(mesh, shot.time).filter(|_| !shot.still);
    let mut strokes = Vec::new();
    for (index, branch) in hierarchy.branches.iter().enumerate().rev() {
        let place = |sample: &SpineSample| {
            pose.as_ref().map_or(sample.at, |pose| pose.place(sample.at, index as u32, sample.u, 0.0).0)
        };
        let points: Vec<Vec3> = hierarchy.spine(index).iter().map(place).collect();
        let (color, width) =
            (COLORS[(branch.level as usize).min(3)].extend(1.0), (3.0 - 0.8 * branch.level as f32).max(0.9));
        strokes.extend(points.windows(2).map(|pair| Stroke::new(Shape::LineInFront, [pair[0], pair[1]], width, color)));
        strokes.push(Stroke::new(Shape::LineInFront, [points[0]; 2], 2.6 * width, color));
        if shot.lit_branches == [index as u32, branch.family_end] {
            let posed = hierarchy.spine(index).iter().zip(points).map(|(sample, at)| SpineSample { at, ..*sample });
            strokes.extend(capsule_strokes::outline(&Vec::from_iter(posed)));
        }
    }
    strokes
}

/// A cage's edges, with creases from yellow for soft to magenta for infinitely sharp.
fn cage_edges(mesh: &Mesh) -> Vec<Stroke> {
    const MAX_FACES: usize = 100_000;
    let ends = |edge: [u32; 2]| edge.map(|point| mesh.positions[point as usize]);
    let plain =
        mesh.faces.iter().filter(|_| mesh.faces.len() <= MAX_FACES).flat_map(kiln_nodes::geometry::rebuild::sides);
    let mut strokes: Vec<Stroke> =
        plain.map(|edge| Stroke::new(Shape::Line, ends(edge), 0.8, Vec4::new(0.3, 0.34, 0.4, 0.3))).collect();
    strokes.extend(mesh.creases().map(|(edge, sharpness)| {
        let warm = vec3(1.0, 0.75, 0.05).lerp(vec3(1.0, 0.1, 0.02), (sharpness / 4.0).min(1.0));
        Stroke::new(
            Shape::Line,
            ends(edge),
            1.5,
            warm.lerp(vec3(0.9, 0.03, 0.8), (sharpness / 6.0 - 0.67).max(0.0)).extend(0.9),
        )
    }));
    strokes
}
