//! Joins layers into one set of fields, by giving each what the ones before it left.

use std::collections::BTreeMap;

use glam::Vec4;

use super::gradient::Gradients;
use super::space::Space;
use super::{Drawing, Fields, Layer, Motion, Order, Pose, slope};
use crate::value::Mesh;
use crate::value::field::{Column, Expr, Field, Input, MAX_DEPTH, Op, Rewriter, WorldFrame};
use crate::value::mesh::Domain;
use crate::{Result, fail};

/// A pixel of the surface.
#[derive(Clone, Debug)]
pub struct Surface {
    pub color: Field,
    pub emission: Field,
    pub roughness: Field,
    pub metallic: Field,
    pub alpha: Field,
    pub normal: Field,
    pub kept: Field,
}

/// What layers have told the later ones, by name.
type Provided = BTreeMap<&'static str, Field>;

/// What all layers together make of the mesh at rest and its materials. Their attributes have become columns.
#[derive(Clone, Debug)]
pub struct Composed {
    pub position: Field,
    /// The same without the rig's pose.
    pub saved_position: Field,
    pub normal: Field,
    pub tangent: Field,
    pub health: Field,
    pub surface: Surface,
    pub provided: Provided,
    /// Each layer's id and its drawing, in the order in which they apply.
    pub drawings: Vec<(u32, Drawing)>,
}

#[derive(Clone)]
struct Vertex {
    /// In the saved pose, and in the rig's.
    position: Field,
    posed: Field,
    normal: Field,
    tangent: Field,
    health: Field,
    provided: Provided,
    rest_tangent: Field,
    /// Two directions along the surface before any layer, the same in the saved pose, and what the layers have made of
    /// the first.
    rest_axes: [Field; 2],
    saved_axes: [Field; 2],
    axes: [Field; 2],
}

/// A layer, with what its fields need to read the mesh.
struct Binding<'a> {
    gradients: &'a Gradients,
    mesh: &'a Mesh,
    layer: &'a Layer,
    fields: Fields,
    space: Space,
    /// `None` where it covers the whole mesh.
    covered: Option<Field>,
}

/// On the saved pose.
pub fn compose(mesh: &Mesh, layers: &[Layer]) -> Result<Composed> {
    compose_posed(mesh, layers, Pose::still())
}

pub fn compose_posed(mesh: &Mesh, layers: &[Layer], pose: Pose) -> Result<Composed> {
    let mut vertex = Vertex::new(pose);
    let gradients = Gradients::default();
    let mut stages = Vec::new();
    let mut layers = Vec::from_iter(layers);
    layers.sort_by_key(|layer| layer.effect.order() == Order::Last);
    for layer in layers {
        let binding = Binding::new(mesh, layer, &gradients).map_err(|error| error.at(layer.effect.name()))?;
        let before = vertex.clone();
        let rotation = binding.move_vertex(&mut vertex);
        if vertex.normal.depth().max(vertex.position.depth()) > 3 * MAX_DEPTH {
            fail!("the layers together are past the limit of {} operations in a chain", 3 * MAX_DEPTH);
        }
        stages.push((binding, before, rotation));
    }
    // A layer shades the surface as it found it, so its normals need the turns of all that moves the surface later.
    let mut later_rotations = Vec::new();
    let mut total: Option<Field> = None;
    for (_, _, rotation) in stages.iter().rev() {
        total = match (total, rotation) {
            (Some(later), Some(own)) => Some(own.followed_by(&later)),
            (later, own) => later.or(own.clone()),
        };
        later_rotations.push(total.clone());
    }
    let mut surface = Surface::of_material();
    for ((binding, before, _), rotation) in stages.iter().zip(later_rotations.iter().rev()) {
        surface = binding.shade(&surface, before, rotation.as_ref().map(Field::interpolated));
        if surface.all().iter().any(|field| field.depth() > 4 * MAX_DEPTH) {
            fail!("the layers together are past the limit of {} operations in a chain", 4 * MAX_DEPTH);
        }
    }
    Ok(Composed {
        position: vertex.posed,
        saved_position: vertex.position,
        normal: vertex.normal,
        tangent: vertex.tangent,
        health: vertex.health,
        surface,
        provided: vertex.provided,
        drawings: stages.iter().map(|(binding, ..)| (binding.layer.id, binding.fields.drawing)).collect(),
    })
}

/// A position that reaches at least as far as the layers take any vertex, and whose bounds are easy to find.
pub fn compose_reach(mesh: &Mesh) -> Result<Field> {
    let mut vertex = Vertex::new(Pose::still());
    let gradients = Gradients::default();
    for layer in &mesh.layers {
        let mut binding = Binding::new(mesh, layer, &gradients)?;
        let furthest = layer.effect.reach_field(mesh)?.or(layer.effect.furthest_move(mesh).map(Field::from));
        // Later layers may read these, which are as involved as the motion itself.
        for (name, field) in &mut binding.fields.provides {
            *field = layer.effect.bound_of(name).unwrap_or(field.clone());
        }
        let offset = match (furthest, &binding.fields.motion) {
            (Some(metres), _) => Field::from(Input::Anywhere) * metres,
            (
                None,
                Motion::Stretch { offset, .. }
                | Motion::Shift { offset }
                | Motion::Rigid { offset, .. }
                | Motion::Pose { offset, .. },
            ) => offset.clone(),
            (None, Motion::Turn { position, .. }) => position - Input::Position,
            (None, Motion::Still) => continue,
        };
        binding.fields.motion = Motion::Shift { offset };
        binding.move_vertex(&mut vertex);
    }
    Ok(vertex.position)
}

impl Surface {
    fn of_material() -> Self {
        Self {
            color: Input::Color.into(),
            emission: Input::Emission.into(),
            roughness: Input::Roughness.into(),
            metallic: Input::Metallic.into(),
            alpha: Input::Alpha.into(),
            normal: Input::Normal.into(),
            kept: 1.0.into(),
        }
    }

    pub fn all(&self) -> [&Field; 7] {
        [&self.color, &self.emission, &self.roughness, &self.metallic, &self.alpha, &self.normal, &self.kept]
    }
}

impl Vertex {
    fn new(pose: Pose) -> Self {
        let axes = pose.normal.perpendiculars();
        let mut saved_axes = axes.clone();
        if pose.normal != pose.saved_normal {
            // The normals do not tell how far the skin has twisted about them, which is seldom much.
            let back = pose.normal.arc_to(&pose.saved_normal);
            saved_axes = saved_axes.map(|axis| axis.turned(&back));
        }
        Self {
            position: pose.saved_position,
            posed: pose.position,
            normal: pose.normal,
            tangent: pose.tangent.clone(),
            health: 1.0.into(),
            provided: Provided::new(),
            rest_tangent: pose.tangent,
            rest_axes: axes.clone(),
            saved_axes,
            axes,
        }
    }

    /// Its neighbour, a step away along one of its axes.
    fn beside(&self, axis: usize, step: &Field) -> Self {
        let mut way = self.axes[axis].clone();
        let posed = &self.posed + &way * step;
        if self.saved_axes[axis] != self.rest_axes[axis] {
            way = way - &self.rest_axes[axis] + &self.saved_axes[axis];
        }
        Self { position: &self.position + way * step, posed, ..self.clone() }
    }

    fn turn(&mut self, rotation: &Field) {
        let [along, across] = &mut self.axes;
        for direction in [&mut self.normal, &mut self.tangent, along, across] {
            *direction = direction.turned(rotation);
        }
    }
}

impl<'a> Binding<'a> {
    fn new(mesh: &'a Mesh, layer: &'a Layer, gradients: &'a Gradients) -> Result<Self> {
        Ok(Self {
            gradients,
            mesh,
            layer,
            fields: layer.effect.fields(mesh, layer)?,
            space: Space::of(mesh, layer)?,
            covered: layer.copy_field(mesh).map(|copy| copy.reaches(-0.5)),
        })
    }

    /// What a vertex and a pixel read alike.
    fn common_input(&self, input: &Input) -> Option<Field> {
        Some(match input {
            Input::Attribute(name, width) => match self.layer.attribute(self.mesh, name) {
                Some(attribute) => Field::from(Column::of(attribute)).widened(*width),
                None => Field::from(0.0).widened(*width),
            },
            Input::Covered => self.covered.clone().unwrap_or(1.0.into()),
            Input::PlacedScale => self.space.scale(),
            Input::PlacedAxis(axis) => self.space.own_direction(&glam::Vec3::AXES[*axis].into()),
            Input::PlacedOrigin => self.space.placed_position(&glam::Vec3::ZERO.into()),
            Input::PlacedStep(axis) => self.space.placed_offset(&glam::Vec3::AXES[*axis].into()),
            _ => return None,
        })
    }

    fn on_vertex(&self, field: &Field, vertex: &Vertex) -> Field {
        field.rewritten(|term| {
            let Expr::Input(input) = term.expr() else { return None };
            Some(match input {
                Input::Position => self.space.own_position(&vertex.position),
                Input::Posed => self.space.own_position(&vertex.posed),
                Input::WorldPosition => WorldFrame::of_copy().point_in_world(&vertex.posed),
                Input::PlacedPosition => vertex.position.clone(),
                Input::Normal => self.space.own_normal(&vertex.normal),
                Input::Tangent => self.space.own_direction(&vertex.tangent),
                Input::Health => vertex.health.clone(),
                Input::Provided(name, width) => vertex.provided.get(name).unwrap_or(&0.0.into()).widened(*width),
                other => return self.common_input(other),
            })
        })
    }

    fn placed_offset(&self, offset: &Field, vertex: &Vertex) -> Field {
        let offset = self.space.placed_offset(&self.on_vertex(offset, vertex));
        self.covered.as_ref().map_or(offset.clone(), |covered| offset * covered)
    }

    /// Moves both of a vertex's positions. A layer that carries the whole mesh works on each by itself.
    fn shift(&self, vertex: &mut Vertex, offset: &Field, before: &Vertex) {
        let mut moved = self.placed_offset(offset, before);
        vertex.position = &before.position + &moved;
        if self.layer.effect.order() == Order::Carries {
            moved = self.placed_offset(offset, &Vertex { position: before.posed.clone(), ..before.clone() });
        }
        vertex.posed = &before.posed + moved;
    }

    fn where_covered(&self, old: &Field, new: Field) -> Field {
        self.covered.as_ref().map_or(new.clone(), |covered| old.mix(new, covered))
    }

    /// Gives the rotation of the surface, if it turns.
    fn move_vertex(&self, vertex: &mut Vertex) -> Option<Field> {
        let before = vertex.clone();
        if let Some(health) = &self.fields.health {
            vertex.health = self.where_covered(&before.health, self.on_vertex(health, &before));
        }
        for (name, field) in &self.fields.provides {
            vertex.provided.insert(name, self.on_vertex(field, &before));
        }
        match &self.fields.motion {
            Motion::Still => None,
            Motion::Shift { offset } => {
                self.shift(vertex, offset, &before);
                None
            }
            Motion::Turn { position, rotation } => {
                let rotation = self.on_vertex(rotation, &before);
                vertex.position = self.on_vertex(position, &before);
                vertex.posed = vertex.position.clone();
                if before.posed != before.position {
                    vertex.posed = &vertex.position + (&before.posed - &before.position).turned(&rotation);
                }
                vertex.turn(&rotation);
                Some(rotation)
            }
            Motion::Rigid { offset, rotation } => {
                let rotation = self.space.placed_rotation(&self.on_vertex(rotation, &before));
                let rotation = self.where_covered(&Field::literal(Vec4::W, 4), rotation);
                self.shift(vertex, offset, &before);
                vertex.turn(&rotation);
                Some(rotation)
            }
            Motion::Pose { offset, normal, tangent } => {
                let normal = self.space.placed_normal(&self.on_vertex(normal, &before));
                let normal = self.where_covered(&before.normal, normal);
                let mut rotation = before.normal.arc_to(&normal);
                if let Some(tangent) = tangent {
                    let tangent = self.on_vertex(tangent, &before);
                    let turned = before.tangent.turned(&rotation);
                    let twist = normal.dot(turned.cross(&tangent)).with(Op::Arctangent, turned.dot(&tangent)) * 0.5;
                    let twist = Field::quaternion(&(&normal * twist.then(Op::Sine)), twist.then(Op::Cosine));
                    rotation = rotation.followed_by(&twist);
                }
                self.shift(vertex, offset, &before);
                vertex.turn(&rotation);
                vertex.normal = normal;
                Some(rotation)
            }
            Motion::Stretch { offset, step } => {
                let moved = self.placed_offset(offset, &before);
                let step = Space::step(self.layer, *step);
                let edge = slope::is_rough(offset).then(|| slope::step_between_points(self.mesh, step));
                for axis in 0..2 {
                    let beside = |step: f32| self.offset_beside(offset, &before, axis, &Field::number(step));
                    vertex.axes[axis] = match edge {
                        // What is left of the old axis keeps the normal where points snap together.
                        Some(edge) => {
                            &before.axes[axis] * 1.02 + (beside(edge) - beside(-edge)) * Field::number(0.5 / edge)
                        }
                        None => &before.axes[axis] + (beside(step) - &moved) * Field::number(step.recip()),
                    };
                }
                self.shift(vertex, offset, &before);
                let [along, across] = &vertex.axes;
                let tangent = &before.rest_tangent;
                vertex.normal = along.cross(across).normalized();
                vertex.tangent = (along * tangent.dot(&before.rest_axes[0])
                    + across * tangent.dot(&before.rest_axes[1]))
                .normalized();
                Some(before.normal.arc_to(&vertex.normal))
            }
        }
    }

    /// The offset one step along the surface, where the position and each attribute differ a little.
    fn offset_beside(&self, offset: &Field, vertex: &Vertex, axis: usize, step: &Field) -> Field {
        let way = &vertex.saved_axes[axis] * step;
        let bound = offset.rewritten(|term| match term.expr() {
            Expr::Input(input @ Input::Attribute(..)) => self.common_input(input),
            _ => None,
        });
        let shifted = bound.rewritten(|term| match term.expr() {
            Expr::Column(column, component) if column.domain() != Domain::Face => {
                Some(term + self.gradients.of(self.mesh, column, *component).dot(&way))
            }
            _ => None,
        });
        self.placed_offset(&shifted, &vertex.beside(axis, step))
    }

    fn shade(&self, surface: &Surface, vertex: &Vertex, later_rotation: Option<Field>) -> Surface {
        let rotation = later_rotation.map(|rotation| rotation.unit_quaternion());
        let as_found = |direction: Field| match &rotation {
            Some(rotation) => {
                direction.turned(&Field::quaternion(&(rotation.widened(3) * -1.0), rotation.component(3)))
            }
            None => direction,
        };
        let mut on_pixel = Rewriter::new(|term: &Field| {
            let input = match term.expr() {
                Expr::Interpolated => return Some(self.on_vertex(&term.operands()[0], vertex).interpolated()),
                Expr::Input(input) => input,
                _ => return None,
            };
            Some(match input {
                Input::Position => self.space.own_position(&vertex.position.interpolated()),
                Input::Posed => self.space.own_position(&vertex.posed.interpolated()),
                Input::PlacedPosition | Input::WorldPosition | Input::Tangent | Input::Health | Input::Provided(..) => {
                    self.on_vertex(term, vertex).interpolated()
                }
                Input::Normal => self.space.own_normal(&as_found(surface.normal.clone())),
                Input::SmoothNormal => self.space.own_normal(&as_found(term.clone())),
                Input::View => self.space.own_direction(&as_found(term.clone())),
                Input::Color => surface.color.clone(),
                Input::Emission => surface.emission.clone(),
                Input::Roughness => surface.roughness.clone(),
                Input::Metallic => surface.metallic.clone(),
                Input::Alpha => surface.alpha.clone(),
                other => return self.common_input(other),
            })
        });
        let fields = &self.fields;
        let mut shaded = surface.clone();
        for (new, old) in [
            (&fields.color, &mut shaded.color),
            (&fields.emission, &mut shaded.emission),
            (&fields.roughness, &mut shaded.roughness),
            (&fields.metallic, &mut shaded.metallic),
            (&fields.alpha, &mut shaded.alpha),
        ] {
            if let Some(new) = new {
                *old = self.where_covered(old, on_pixel.apply(new));
            }
        }
        if let Some(normal) = &fields.normal {
            let normal = self.space.placed_normal(&on_pixel.apply(normal));
            let normal = rotation.as_ref().map_or(normal.clone(), |rotation| normal.turned(rotation));
            shaded.normal = self.where_covered(&surface.normal, normal);
        }
        if let Some(kept) = &fields.kept {
            let kept = self.where_covered(&1.0.into(), on_pixel.apply(kept));
            shaded.kept = if surface.kept == 1.0.into() { kept } else { &surface.kept * kept };
        }
        shaded
    }
}
