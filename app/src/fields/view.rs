//! A field as colour on a mesh: a glowing layer, so that it is computed for each pixel and follows the time.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::{Arc, LazyLock};

use glam::{Vec3, vec3};
use kiln_graph::document::{Document, NodeId, Socket};
use kiln_graph::eval::{Evaluation, Key};
use kiln_graph::node::{Form, Varying};
use kiln_graph::value::field::{Field, Op};
use kiln_graph::value::layer::{Drawing, Fields};
use kiln_graph::value::{Mesh, Type, Value};
use kiln_graph::{Error, Result};
use kiln_nodes::geometry::shapes;
use kiln_nodes::{layers, registry};

use super::{Carried, Flow};

const LAYER_NAME: &str = "Viewed field";
const BELOW_ZERO: Vec3 = vec3(0.03, 0.2, 1.0);
/// A little light is reflected, so that the shape still shows where the field is 0.
const BASE_COLOR: Vec3 = Vec3::splat(0.012);

/// All fields share one ball, so that it is uploaded once.
static BALL: LazyLock<Arc<Mesh>> = LazyLock::new(|| Arc::new(shapes::sphere(1.0, 48, 24).with_normals()));

/// What a field that ends on no mesh is shown on.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fallback {
    Ball,
    /// The project's first source of a mesh, or else the ball.
    Model,
}

/// Finds the mesh to show each field of one document on.
pub struct Viewer<'a> {
    document: &'a Document,
    flow: Flow,
    /// The inputs that each output reaches, through any reroutes, ports and bypassed nodes.
    readers: OnceCell<BTreeMap<&'a Socket, Vec<Socket>>>,
}

pub struct FieldView {
    field: Field,
    ty: Type,
    /// `None` for the ball.
    mesh: Option<Socket>,
}

pub fn is_field_view(mesh: &Mesh) -> bool {
    mesh.layers.last().is_some_and(|layer| layer.effect.name() == LAYER_NAME)
}

impl<'a> Viewer<'a> {
    pub fn new(document: &'a Document) -> Self {
        Self { document, flow: Flow::of(document), readers: OnceCell::new() }
    }

    /// A name for what an output shows, and its field on a mesh. One that has a single value is shown as it is.
    pub fn view(
        &self,
        evaluation: &mut Evaluation,
        output: &Socket,
        fallback: Fallback,
    ) -> Result<(Key, Option<FieldView>)> {
        let is_varying = self.flow.carried(self.document, output) == Carried::Varying;
        let field = if is_varying { evaluation.field(output)?.filter(Field::varies) } else { None };
        let mut key = evaluation.key(output)?;
        let Some(field) = field else { return Ok((key, None)) };
        let ty = self.document.output_type(output, registry()).unwrap_or(Type::Number);
        let mut view = FieldView { field, ty, mesh: None };
        let end = self.end_of(output).or_else(|| self.end_of(&self.output_in_use(output.clone())));
        let mesh = end.or_else(|| self.origin_of(output));
        if let Some(mesh) = mesh.or_else(|| self.first_model().filter(|_| fallback == Fallback::Model)) {
            match evaluation.key(&mesh) {
                Ok(of_mesh) => {
                    key = key.then(of_mesh);
                    view.mesh = Some(mesh);
                }
                Err(Error::Cancelled) => return Err(Error::Cancelled),
                // If the mesh fails, its nodes report the error, and the field is shown on another.
                Err(_) => {}
            }
        }
        Ok((key, Some(view)))
    }

    /// What a thumbnail shows of a node with several fields: the first that is in use.
    pub fn output_in_use(&self, first: Socket) -> Socket {
        if self.flow.carried(self.document, &first) != Carried::Varying {
            return first;
        }
        let outputs = self.document.node_type(first.node, registry()).map_or(&[][..], |declared| &declared.outputs);
        let mut sockets = outputs.iter().map(|output| Socket::new(first.node, output.id));
        sockets.find(|socket| self.readers().contains_key(socket)).unwrap_or(first)
    }

    fn readers(&self) -> &BTreeMap<&'a Socket, Vec<Socket>> {
        self.readers.get_or_init(|| {
            let mut readers: BTreeMap<&Socket, Vec<Socket>> = BTreeMap::new();
            for (from, to, input) in self.document.wires() {
                let is_working = !self.document.part(to, registry()).is_relay() && !self.document.is_bypassed(to);
                if is_working && let Some(from) = self.document.resolve(from, registry()) {
                    readers.entry(from).or_default().push(Socket::new(to, input));
                }
            }
            readers
        })
    }

    /// The mesh that goes into the nearest node that uses the field on one.
    fn end_of(&self, output: &Socket) -> Option<Socket> {
        let mut waiting = VecDeque::from([self.document.resolve(output, registry())?.clone()]);
        let mut seen = BTreeSet::new();
        while let Some(output) = waiting.pop_front() {
            for reader in self.readers().get(&output).into_iter().flatten() {
                let Some(declared) = self.document.node_type(reader.node, registry()) else { continue };
                let takes_fields =
                    declared.find_input(&reader.name).is_some_and(|input| input.varying == Varying::OverMesh);
                if !takes_fields || !seen.insert(reader.node) {
                    continue;
                }
                let mesh_input = declared.inputs.iter().find(|input| input.ty() == Type::Mesh);
                let node = &self.document.nodes[&reader.node];
                if let Some(mesh) = mesh_input.and_then(|input| node.wires_into(input.id).first()) {
                    return Some(mesh.clone());
                }
                let fields = declared.outputs.iter().filter(|output| !matches!(output.form, Form::Value));
                waiting.extend(fields.map(|output| Socket::new(reader.node, output.id)));
            }
        }
        None
    }

    /// The mesh of a node such as Spread, whose fields read what it has stored there.
    fn origin_of(&self, output: &Socket) -> Option<Socket> {
        let gives_fields = |id: &NodeId| {
            let outputs = self.document.node_type(*id, registry()).map_or(&[][..], |declared| &declared.outputs);
            outputs.iter().any(|output| matches!(output.form, Form::Field(_)))
        };
        self.document.upstream(output.node).into_iter().filter(gives_fields).find_map(|id| self.mesh_output(id))
    }

    fn first_model(&self) -> Option<Socket> {
        let is_source = |id: &NodeId| {
            let declared = self.document.node_type(*id, registry());
            declared.is_some_and(|declared| declared.inputs.iter().all(|input| input.ty() != Type::Mesh))
        };
        self.document.nodes.keys().copied().filter(is_source).find_map(|id| self.mesh_output(id))
    }

    fn mesh_output(&self, id: NodeId) -> Option<Socket> {
        let output = self.document.node_type(id, registry())?.outputs.iter().find(|output| output.ty == Type::Mesh)?;
        Some(Socket::new(id, output.id))
    }
}

impl FieldView {
    /// Fails if the field reads an attribute that the mesh lacks.
    pub fn mesh(&self, evaluation: &mut Evaluation) -> Result<Arc<Mesh>> {
        let under = match self.mesh.as_ref().map(|mesh| evaluation.output(mesh)).transpose()? {
            Some(Value::Mesh(mesh)) => mesh,
            _ => BALL.clone(),
        };
        let mut mesh = Arc::unwrap_or_clone(under);
        let fields = Fields {
            color: Some(BASE_COLOR.into()),
            emission: Some(self.color()),
            roughness: Some(1.0.into()),
            metallic: Some(0.0.into()),
            drawing: Drawing { two_sided: true, ..Drawing::default() },
            ..Fields::default()
        };
        layers::add_fields(&mut mesh, LAYER_NAME, fields, None)?;
        Ok(Arc::new(mesh))
    }

    fn color(&self) -> Field {
        // Curved, so that a half looks about half as bright, but a tenth still shows.
        let brightness = |field: Field| {
            let share = field.with(Op::Maximum, 0.0).with(Op::Minimum, 1.0);
            &share * (&share * 0.7 + 0.3)
        };
        match self.ty {
            Type::Color => self.field.widened(3).with(Op::Maximum, 0.0),
            Type::Number => brightness(self.field.clone()).widened(3) + brightness(&self.field * -1.0) * BELOW_ZERO,
            _ => brightness(self.field.widened(3)),
        }
    }
}
