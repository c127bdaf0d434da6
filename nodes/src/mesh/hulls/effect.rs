//! The layer that pushes a hull outward and colours it.

use kiln_graph::Result;
use kiln_graph::value::field::{Column, Field, Input, World, WorldFrame};
use kiln_graph::value::layer::{Effect, Fields, Layer, Motion, Order};
use kiln_graph::value::{Footprint, Mesh, Stored};

use crate::layers;

/// The attribute with how far each point goes for each metre that its faces do.
pub const MITRE: &str = "mitre";

/// Where a point goes in the world, for each metre that its faces move outward.
pub fn outward() -> Field {
    WorldFrame::of_layer().normal_in_world(&Input::Normal.into()) * Field::from(World::Hull).component(1)
}

#[derive(Clone, Debug)]
pub struct HullEffect {
    pub name: &'static str,
    pub fields: Fields,
    pub reach: Option<Field>,
}

impl HullEffect {
    /// On a game's model the player makes the hull, and its shell tells the program when it draws that.
    fn on_host(&self, offset: &Field) -> Fields {
        let hull = Field::from(World::Hull);
        let on_hull = |old: Field, new: &Option<Field>| new.as_ref().map(|new| old.mix(new, hull.component(0)));
        Fields {
            motion: Motion::Shift { offset: offset * hull.component(0) },
            color: on_hull(Input::Color.into(), &self.fields.color),
            emission: on_hull(Input::Emission.into(), &self.fields.emission),
            roughness: on_hull(Input::Roughness.into(), &self.fields.roughness),
            metallic: on_hull(Input::Metallic.into(), &self.fields.metallic),
            normal: on_hull(Input::Normal.into(), &self.fields.normal),
            alpha: on_hull(Input::Alpha.into(), &self.fields.alpha),
            kept: on_hull(1.0.into(), &self.fields.kept),
            ..Fields::default()
        }
    }
}

impl Effect for HullEffect {
    fn name(&self) -> &'static str {
        self.name
    }

    fn fields(&self, mesh: &Mesh, layer: &Layer) -> Result<Fields> {
        let Motion::Shift { offset } = &self.fields.motion else { return Ok(self.fields.clone()) };
        let Some(mitres) = layer.attribute(mesh, MITRE) else { return Ok(self.on_host(offset)) };
        let hull = Field::vector(vec![1.0.into(), Column::of(mitres).into(), 0.0.into()]);
        let offset = offset.rewritten(|term| (*term == Field::from(World::Hull)).then(|| hull.clone()));
        Ok(Fields { motion: Motion::Shift { offset }, ..self.fields.clone() })
    }

    fn follows_time(&self) -> bool {
        self.fields.motion.depends().time || self.fields.of_surface().any(|field| field.depends().time)
    }

    fn moves(&self) -> bool {
        true
    }

    fn order(&self) -> Order {
        Order::Last
    }

    fn reach_field(&self, _: &Mesh) -> Result<Option<Field>> {
        Ok(self.reach.clone())
    }

    fn is_portable(&self, mesh: &Mesh, layer: &Layer) -> bool {
        // A player makes one hull.
        layers::keeps_only(mesh, layer, &[MITRE])
            && mesh.layers.iter().filter(|other| layers::is::<Self>(other)).count() == 1
    }
}

impl Stored for HullEffect {
    fn measure(&self, footprint: &mut Footprint) {
        footprint.other_bytes += size_of::<Self>();
    }
}
