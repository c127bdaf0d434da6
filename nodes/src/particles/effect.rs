//! The layer that takes each slot's vertices to their particle, and gives them its look.

use std::sync::{Arc, OnceLock};

use glam::Vec3;
use kiln_graph::Result;
use kiln_graph::value::field::{Expr, Field, Input};
use kiln_graph::value::layer::{Effect, Fields, Layer, Motion, Space, compose};
use kiln_graph::value::{Footprint, Image, Mesh, Stored, Value};

use super::birthplaces::UNPORTABLE_TABLES;
use super::frame::Stage;
use super::info::Fact;
use super::logs::Log;
use super::look::{Binder, Look};
use super::reach::bound_of;
use super::slots::{self, Slots};
use super::system::System;
use crate::geometry::boxes::{around, corners_of};
use crate::layers;

/// What is drawn in each slot: a sprite, an item, a trail, a ribbon or a beam.
pub trait Figure: std::fmt::Debug + Send + Sync {
    /// The label of its node.
    fn name(&self) -> &'static str;

    /// `None` for a figure that has no particles.
    fn system(&self) -> Option<&System> {
        None
    }

    /// `is_by_age` asks for the oldest particles in the first slots.
    fn vertex<'a>(&'a self, stage: &'a Stage, slot: &Field, is_by_age: bool) -> Result<Vertex<'a>>;

    /// How far a vertex can get from the origin.
    fn reach(&self) -> Result<Field>;

    /// Points whose box holds most of what it shows.
    fn outline(&self) -> Result<Vec<Vec3>>;

    /// For how many seconds it needs to know the past.
    fn memory(&self) -> f32 {
        self.system().map_or(0.0, System::memory)
    }
}

/// A vertex of a figure, in the layer's own space as it is now.
pub struct Vertex<'a> {
    pub position: Field,
    pub normal: Field,
    /// Only for a figure whose maps need it.
    pub tangent: Option<Field>,
    /// 1 while its slot shows.
    pub is_alive: Field,
    pub binder: Binder<'a>,
}

#[derive(Clone, Debug)]
pub struct ParticleEffect {
    pub figure: Arc<dyn Figure>,
    look: Look,
    slot_count: usize,
    /// See `Stage::path`.
    pub path: Option<Field>,
    extent: Arc<OnceLock<Option<[Vec3; 2]>>>,
}

/// The slots, with the layer that plays them.
pub fn drawn(slots: &Slots, figure: impl Figure + 'static, look: Look) -> Result<Value> {
    let mut mesh = slots.mesh.clone();
    let effect =
        ParticleEffect { figure: Arc::new(figure), look, slot_count: slots.count, path: None, extent: Arc::default() };
    layers::add(&mut mesh, effect, slots.attributes(), None)?;
    // A field that reads what the particles lack is this node's fault, and not the viewport's.
    if let Some(layer) = mesh.layers.last() {
        layer.effect.fields(&mesh, layer)?;
    }
    Ok(mesh.into())
}

impl ParticleEffect {
    fn stage(&self, mesh: &Mesh, layer: &Layer) -> Result<Stage> {
        Ok(Stage {
            space: Space::of(mesh, layer)?,
            copy: layer.copy_field(mesh),
            path: self.path.clone(),
            ..Stage::default()
        })
    }

    fn fields_on(&self, stage: &Stage, mesh: &Mesh, layer: &Layer) -> Result<Fields> {
        let [slot, uv] = slots::read(mesh, layer, self.slot_count);
        let Vertex { position, mut normal, mut tangent, mut is_alive, binder } =
            self.figure.vertex(stage, &slot, self.look.needs_order())?;
        let mut offset = position - Input::Position;
        let mut fields = self.look.fields(&binder, &uv)?;
        fields.provides.extend(Fact::ALL.iter().map(|&fact| (fact.name(), binder.fact(fact))));

        let mut all = vec![&mut offset, &mut normal, &mut is_alive];
        all.extend(
            [&mut tangent, &mut fields.color, &mut fields.emission, &mut fields.alpha, &mut fields.kept]
                .into_iter()
                .flatten(),
        );
        all.extend(fields.provides.iter_mut().map(|(_, field)| field));
        if let Binder::Particle(particle, _) = &binder {
            particle.finish(&mut all)?;
        }
        Ok(Fields { motion: Motion::Pose { offset, normal, tangent }, health: Some(is_alive), ..fields })
    }

    /// The logs that its fields can read.
    pub fn logs(&self, mesh: &Mesh, layer: &Layer) -> Result<Vec<Log>> {
        let stage = self.stage(mesh, layer)?;
        self.fields_on(&stage, mesh, layer)?;
        Ok(stage.logs.into_list())
    }

    fn extent(&self) -> Option<[Vec3; 2]> {
        *self.extent.get_or_init(|| self.figure.outline().ok().filter(|points| !points.is_empty()).map(around))
    }
}

impl Effect for ParticleEffect {
    fn name(&self) -> &'static str {
        self.figure.name()
    }

    fn fields(&self, mesh: &Mesh, layer: &Layer) -> Result<Fields> {
        self.fields_on(&self.stage(mesh, layer)?, mesh, layer)
    }

    fn follows_time(&self) -> bool {
        true
    }

    fn moves(&self) -> bool {
        true
    }

    fn reach_field(&self, _: &Mesh) -> Result<Option<Field>> {
        self.figure.reach().map(Some)
    }

    fn bound_of(&self, name: &str) -> Option<Field> {
        Some(bound_of(Fact::named(name)?, self.figure.system(), &self.figure.reach().ok()?))
    }

    fn is_drawn_apart(&self) -> bool {
        true
    }

    fn is_portable(&self, mesh: &Mesh, _: &Layer) -> bool {
        let Ok(composed) = compose(mesh, &mesh.layers) else { return false };
        let fields = [&composed.position, &composed.health].into_iter().chain(composed.surface.all());
        let is_unportable =
            |term: &&Field| matches!(term.expr(), Expr::Texture(table) if UNPORTABLE_TABLES.contains(&table.name));
        !Field::terms(fields).iter().any(is_unportable)
    }

    fn baked_picture(&self) -> Result<Option<Image>> {
        self.look.baked_picture()
    }

    fn hides_colors(&self) -> bool {
        true
    }
}

impl Stored for ParticleEffect {
    fn measure(&self, footprint: &mut Footprint) {
        footprint.other_bytes += size_of::<Self>();
        if let Some(system) = self.figure.system() {
            system.measure(footprint);
        }
    }
}

fn particle_layers(mesh: &Mesh) -> impl Iterator<Item = (&Layer, &ParticleEffect)> {
    mesh.with_companions().flat_map(|member| &member.layers).filter_map(|layer| Some((layer, layer.effect()?)))
}

/// The box that holds most of what a mesh's particles and its companions' show. `None` if it has none.
pub fn extent(mesh: &Mesh) -> Option<[Vec3; 2]> {
    let mut points = Vec::new();
    for (layer, effect) in particle_layers(mesh) {
        for corner in effect.extent().into_iter().flat_map(corners_of) {
            points
                .extend((0..layer.placements.len().max(1)).map(|copy| layer.placement(copy).transform_point3(corner)));
        }
    }
    (!points.is_empty()).then(|| around(points))
}

/// How many particles a mesh and its companions have room for.
pub fn count(mesh: &Mesh) -> usize {
    let with_system = particle_layers(mesh).filter(|(_, effect)| effect.figure.system().is_some());
    with_system.map(|(layer, effect)| effect.slot_count * layer.placements.len().max(1)).sum()
}
