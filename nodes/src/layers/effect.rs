//! The layer of Set Position and Set Surface.

use kiln_graph::Result;
use kiln_graph::value::layer::{Effect, Fields, Layer, Motion};
use kiln_graph::value::mesh::{Attribute, names};
use kiln_graph::value::{Footprint, Mesh, Stored};

/// An artist's own fields.
#[derive(Clone, Debug)]
pub struct FieldEffect {
    pub name: &'static str,
    pub fields: Fields,
}

impl Effect for FieldEffect {
    fn name(&self) -> &'static str {
        self.name
    }

    fn fields(&self, _: &Mesh, _: &Layer) -> Result<Fields> {
        Ok(self.fields.clone())
    }

    fn hides_colors(&self) -> bool {
        matches!(self.fields.motion, Motion::Still)
    }

    fn moves(&self) -> bool {
        !matches!(self.fields.motion, Motion::Still)
    }

    fn is_portable(&self, mesh: &Mesh, layer: &Layer) -> bool {
        // A later layer on particles reads only what those give it.
        mesh.is_drawn_apart() || reads_only_uvs(mesh, layer)
    }

    fn follows_game(&self) -> bool {
        self.fields.motion.depends().game
    }

    fn follows_time(&self) -> bool {
        self.fields.motion.depends().time || self.fields.of_surface().any(|field| field.depends().time)
    }
}

/// Whether it keeps no attribute but these and the first UV set.
pub fn keeps_only(mesh: &Mesh, layer: &Layer, allowed: &[&str]) -> bool {
    let prefix = layer.attribute_name("");
    let mut kept = mesh.attributes.keys().filter_map(|name| name.strip_prefix(&prefix));
    kept.all(|name| name == Layer::COPY || name == names::uv(0) || allowed.contains(&name))
}

/// Whether it covers every face, and keeps no attribute but the first UV set.
pub(super) fn reads_only_uvs(mesh: &Mesh, layer: &Layer) -> bool {
    keeps_only(mesh, layer, &[]) && layer.copies(mesh).is_none_or(|copies| !copies.contains(&Attribute::NO_ID))
}

impl Stored for FieldEffect {
    fn measure(&self, footprint: &mut Footprint) {
        footprint.other_bytes += size_of::<Self>();
    }
}
