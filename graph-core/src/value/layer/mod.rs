//! Layers: the effects that a mesh carries, in order. Each moves or shades what the ones before it left.

mod compose;
mod drawing;
mod gradient;
mod pose;
mod slope;
mod space;

use std::any::Any;
use std::sync::Arc;

use glam::Affine3A;

pub use compose::{Composed, Surface, compose, compose_posed, compose_reach};
pub use drawing::{Blend, Drawing, Toon};
pub use pose::Pose;
pub use space::Space;

use super::field::{Column, Dependence, Field, SceneUse};
use super::mesh::{Attribute, Domain, Rig};
use super::{Buffer, Footprint, Mesh, Stored};
use crate::Result;
use crate::eval::Progress;

pub const MAX_LAYERS: usize = 64;

/// What a layer does.
pub trait Effect: Stored + std::fmt::Debug {
    /// The label of the node that makes it.
    fn name(&self) -> &'static str;

    /// Its attributes are those that the layer has kept.
    fn fields(&self, mesh: &Mesh, layer: &Layer) -> Result<Fields>;

    /// Whether the picture changes as the timeline runs.
    fn follows_time(&self) -> bool;

    /// Whether it reads a Game Value to move the mesh.
    fn follows_game(&self) -> bool {
        false
    }

    /// Whether a file of plain geometry shows it. Relief that belongs to a look does not count.
    fn moves(&self) -> bool {
        false
    }

    fn order(&self) -> Order {
        Order::AsWired
    }

    /// For each vertex, how far it has come loose from the rest of the mesh, from 0 to 1. `None` where none does.
    fn looseness(&self, _mesh: &Mesh, _layer: &Layer) -> Option<Field> {
        None
    }

    /// The furthest that it moves a vertex along any axis of its own space, where its fields are too involved to tell.
    fn furthest_move(&self, _mesh: &Mesh) -> Option<f32> {
        None
    }

    /// The same in metres, for one whose reach follows the time or a Game Value.
    fn reach_field(&self, _mesh: &Mesh) -> Result<Option<Field>> {
        Ok(None)
    }

    /// A simple field that takes all the values that the one it provides under this name does.
    fn bound_of(&self, _name: &str) -> Option<Field> {
        None
    }

    /// Whether its mesh is never joined with others, but goes with them as a companion.
    fn is_drawn_apart(&self) -> bool {
        false
    }

    /// For one that is drawn apart: the picture that its faces show in a file of plain geometry.
    fn baked_picture(&self) -> Result<Option<super::Image>> {
        Ok(None)
    }

    /// About how far its look takes a vertex out of the mesh's bounds, for a view to make room.
    fn reach(&self) -> f32 {
        0.0
    }

    /// Whether it lays a look of its own over the mesh's colours.
    fn hides_colors(&self) -> bool {
        false
    }

    /// Whether it goes on working in the space that it was made in. Otherwise it is rewritten as its mesh is placed.
    fn keeps_its_space(&self) -> bool {
        true
    }

    /// For one that does not keep its space: what it becomes as its mesh is placed.
    fn placed(&self, _transform: Affine3A) -> Option<Arc<dyn Effect>> {
        None
    }

    /// The same, as its mesh becomes these copies within a larger one.
    fn copied(&self, _copies: &[Instance]) -> Result<Option<Arc<dyn Effect>>> {
        Ok(None)
    }

    /// What it becomes as every face is given a base colour map that holds only the material's colour.
    fn unmapped(&self, _mesh: &Mesh, _layer: &Layer) -> Option<Arc<dyn Effect>> {
        None
    }

    /// A quicker way than its fields to move a mesh on the CPU.
    fn poser(&self) -> Option<Poser> {
        None
    }

    /// For an effect that is the mesh's shape rather than its motion: how to put that shape into the points.
    fn settler(&self) -> Option<Settler> {
        None
    }

    /// Whether it gives each face the health that later layers read. A mesh has one such layer.
    fn gives_health(&self) -> bool {
        false
    }

    /// Whether it was worked out from the health that the mesh had, and so misses later damage.
    fn bakes_in_health(&self) -> bool {
        false
    }

    /// Whether it moves only what has not come loose.
    fn sways(&self) -> bool {
        false
    }

    /// What its kind is called, if a player keeps one state of it for all levels of detail.
    fn state_name(&self) -> Option<&'static str> {
        None
    }

    /// Fails if `_far`'s layer of the same kind cannot be played from this one's state.
    fn check_level(&self, _mesh: &Mesh, _far: &Mesh, _far_layer: &Layer) -> Result<()> {
        Ok(())
    }

    /// Whether it needs nothing of its mesh but the attributes that it keeps, and so can play on a game's own model.
    fn is_portable(&self, _mesh: &Mesh, _layer: &Layer) -> bool {
        false
    }

    /// Whether another layer, made apart, does the same.
    fn equals(&self, _other: &Layer) -> bool {
        false
    }
}

/// Moves a mesh as one of its layers does at a time.
pub type Poser = fn(&mut Mesh, &Layer, f64, &Progress) -> Result<()>;
/// Moves a mesh by the layer at an index, which from then on plays only the changes.
pub type Settler = fn(&mut Mesh, usize);

/// One copy of a mesh within a larger one.
#[derive(Clone, Copy, Debug)]
pub struct Instance {
    pub transform: Affine3A,
    /// Where its branches start in the larger mesh's hierarchy.
    pub first_branch: u32,
}

/// Where a layer goes among the others.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    AsWired,
    /// It moves the mesh as a whole, and so carries the layers that work in place, whenever they are added.
    Carries,
    /// Its pivots or offsets are those of the mesh where it stands.
    InPlace,
    /// It is composed after all others, wherever it stands among them.
    Last,
}

/// How a layer moves each vertex.
#[derive(Clone, Debug, Default)]
pub enum Motion {
    #[default]
    Still,
    /// Normals follow, by the change of the offset over `step` metres.
    Stretch { offset: Field, step: f32 },
    /// Normals stay.
    Shift { offset: Field },
    /// The rotation is a unit quaternion.
    Turn { position: Field, rotation: Field },
    /// Like `Turn`, in the layer's own space.
    Rigid { offset: Field, rotation: Field },
    Pose {
        offset: Field,
        normal: Field,
        /// Without it, tangents take the shortest turn that the normal does.
        tangent: Option<Field>,
    },
}

impl Motion {
    pub fn depends(&self) -> Dependence {
        match self {
            Self::Still => Dependence::default(),
            Self::Stretch { offset, .. } | Self::Shift { offset } => offset.depends(),
            Self::Turn { position: first, rotation: second }
            | Self::Rigid { offset: first, rotation: second }
            | Self::Pose { offset: first, normal: second, .. } => first.depends().or(second.depends()),
        }
    }
}

/// What a layer computes. What is `None` stays as it was.
#[derive(Clone, Debug, Default)]
pub struct Fields {
    pub motion: Motion,
    /// For each vertex. A triangle whose health is 0 is not drawn.
    pub health: Option<Field>,
    pub color: Option<Field>,
    pub emission: Option<Field>,
    pub roughness: Option<Field>,
    pub metallic: Option<Field>,
    pub alpha: Option<Field>,
    pub normal: Option<Field>,
    /// 1 where the pixel is kept, and 0 where it is cut out.
    pub kept: Option<Field>,
    /// For each vertex, what later layers read as `Input::Provided`.
    pub provides: Vec<(&'static str, Field)>,
    pub drawing: Drawing,
}

impl Fields {
    /// Those that it has for a pixel.
    pub fn of_surface(&self) -> impl Iterator<Item = &Field> {
        let Self { color, emission, roughness, metallic, alpha, normal, kept, .. } = self;
        [color, emission, roughness, metallic, alpha, normal, kept].into_iter().flatten()
    }

    /// Tells its drawing what they read of the scene.
    pub fn note_scene_use(&mut self) {
        self.drawing.scene = SceneUse::of(self.of_surface());
    }
}

#[derive(Clone, Debug)]
pub struct Layer {
    pub effect: Arc<dyn Effect>,
    /// Tells its attributes from those of the mesh's other layers.
    pub id: u32,
    /// For each copy of the mesh that it was made on, how that has been placed since. Empty while it has not moved.
    pub placements: Buffer<Affine3A>,
}

impl Layer {
    /// Among a layer's attributes, an id on faces: the copy that each is of, or none where the layer does not cover it.
    pub const COPY: &str = ".copy";

    /// Whether an attribute of this name is one that a layer keeps.
    pub fn keeps(name: &str) -> bool {
        name.starts_with('.') && !name.starts_with(Rig::PREFIX)
    }

    /// The name under which it keeps an attribute, safe from what later nodes do to the original.
    pub fn attribute_name(&self, name: &str) -> String {
        format!(".{}.{name}", self.id)
    }

    pub fn attribute<'a>(&self, mesh: &'a Mesh, name: &str) -> Option<&'a Attribute> {
        mesh.attribute(&self.attribute_name(name))
    }

    /// `None` where it covers the whole mesh, as one copy.
    pub fn copies<'a>(&self, mesh: &'a Mesh) -> Option<&'a [u32]> {
        mesh.ids(&self.attribute_name(Self::COPY), Domain::Face)
    }

    /// For each face, the number of its copy, or -1 where the layer does not cover it.
    pub fn copy_field(&self, mesh: &Mesh) -> Option<Field> {
        self.attribute(mesh, Self::COPY).map(|copies| Column::of(copies).into())
    }

    pub fn placement(&self, copy: usize) -> Affine3A {
        self.placements.get(copy).copied().unwrap_or_default()
    }

    pub fn effect<T: Effect>(&self) -> Option<&T> {
        (&*self.effect as &dyn Any).downcast_ref()
    }
}

impl PartialEq for Layer {
    fn eq(&self, other: &Self) -> bool {
        let is_alike = Arc::ptr_eq(&self.effect, &other.effect) || self.effect.equals(other);
        is_alike && self.id == other.id && self.placements == other.placements
    }
}

impl Stored for Layer {
    fn measure(&self, footprint: &mut Footprint) {
        self.effect.measure(footprint);
        footprint.add(&self.placements);
    }
}

impl Mesh {
    /// The effect of its last layer of that type.
    pub fn effect<T: Effect>(&self) -> Option<&T> {
        self.layers.iter().rev().find_map(Layer::effect)
    }

    /// Itself, and then each of its companions.
    pub fn with_companions(&self) -> impl Iterator<Item = &Mesh> {
        std::iter::once(self).chain(&self.companions)
    }

    pub fn layer(&self, id: u32) -> Option<&Layer> {
        self.layers.iter().find(|layer| layer.id == id)
    }

    pub fn is_drawn_apart(&self) -> bool {
        self.layers.iter().any(|layer| layer.effect.is_drawn_apart())
    }

    /// Whether it, or a companion, is drawn apart.
    pub fn has_particles(&self) -> bool {
        self.with_companions().any(Self::is_drawn_apart)
    }

    /// Whether its picture changes as the timeline runs.
    pub fn follows_time(&self) -> bool {
        let mut layers = self.with_companions().flat_map(|own| &own.layers);
        self.plays_clip() || layers.any(|layer| layer.effect.follows_time())
    }

    pub fn plays_clip(&self) -> bool {
        self.rig.as_ref().is_some_and(Rig::follows_time)
    }

    /// The attributes other than those that layers keep.
    pub fn visible_attributes(&self) -> impl Iterator<Item = (&String, &Attribute)> {
        self.attributes.iter().filter(|(name, _)| !name.starts_with('.'))
    }
}
