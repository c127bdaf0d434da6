//! The renderer, and each effect's WGSL against its Rust twin.

mod destruction;
mod lava;
mod materials;
mod subdivision;
mod trees;

use std::sync::Arc;

use glam::{Vec3, vec2};
use kiln::render::{Camera, Gpu, Model, Models, Renderer, Shot};
use kiln_graph::document::{Document, Edit, Node, NodeId, Socket};
use kiln_graph::eval::{Evaluator, Progress};
use kiln_graph::value::{Image, Mesh, Value};
use kiln_nodes::registry;

const SIDE: u32 = 192;

pub struct Studio {
    pub renderer: Renderer,
    pub models: Models,
    pub shot: Shot,
    /// Kept, as the editor keeps the model that it shows.
    last: Option<Model>,
}

impl Studio {
    /// Looks straight down on the origin, with -Z at the top.
    pub fn from_above(distance: f32) -> Self {
        let camera = Camera { focus: Vec3::ZERO, distance, yaw: 0.0, pitch: std::f32::consts::FRAC_PI_2 };
        let shot = Shot { grid: false, ..Shot::new(camera, 0.0) };
        Self { renderer: Renderer::new(Gpu::headless().unwrap()), models: Models::default(), shot, last: None }
    }

    pub fn draw(&mut self, mesh: &Mesh) -> Image {
        let (model, target) = (self.models.of_mesh(Arc::new(mesh.clone())), self.renderer.target([SIDE; 2]));
        self.renderer.draw_model(Some(&model), &self.shot, &target).unwrap();
        self.last = Some(model);
        self.renderer.gpu.read(&target).unwrap()
    }

    /// The picture's colour where a point of the world shows.
    pub fn color_at(&self, picture: &Image, point: Vec3) -> Vec3 {
        let at = self.shot.camera.world_to_clip(1.0).project_point3(point);
        picture.stored(picture.index_at(vec2(at.x, -at.y) * 0.5 + 0.5)).truncate()
    }
}

/// The mean difference of two pictures' channels.
pub fn difference(a: &Image, b: &Image) -> f32 {
    (0..a.texel_count()).map(|at| (a.stored(at) - b.stored(at)).abs().element_sum()).sum::<f32>()
        / (3 * a.texel_count()) as f32
}

/// The mesh from a row of nodes, numbered from 1. Each takes the first output of the one before. `@2.info` is a wire.
pub fn chain(nodes: &[(&str, serde_json::Value)]) -> Mesh {
    let (mut document, mut last) = (Document::default(), None);
    for (number, (type_id, inputs)) in (1..).zip(nodes) {
        let (id, declared) = (NodeId(number), registry().get(type_id).unwrap());
        let mut edits = vec![Edit::Add(id, Node::new(type_id, [0, 0]))];
        edits.extend(last.take().map(|from| Edit::Connect { from, to: Socket::new(id, declared.inputs[0].id) }));
        for (name, value) in inputs.as_object().unwrap() {
            edits.push(match value.as_str().and_then(|text| text.strip_prefix('@')) {
                Some(from) => Edit::Connect { from: from.to_owned().try_into().unwrap(), to: Socket::new(id, name) },
                None => Edit::Set(Socket::new(id, name), value.clone()),
            });
        }
        edits.into_iter().for_each(|edit| document.apply(edit, registry()).unwrap());
        last = Some(Socket::new(id, declared.outputs[0].id));
    }
    let value = Evaluator::default().begin(&document, registry(), 0.0, &Progress::default()).output(&last.unwrap());
    let Value::Mesh(mesh) = value.unwrap() else { panic!("not a mesh") };
    Mesh::clone(&mesh)
}
