//! What a mesh says about how it is to be subdivided.

use std::collections::BTreeMap;

use super::{Attribute, Domain, Mesh, names};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Boundary {
    /// Faces that touch a smooth boundary are left out.
    None,
    EdgesAndCorners,
    #[default]
    Edges,
}

/// OpenSubdiv's options.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct SubdivisionRules {
    pub boundary: Boundary,
    pub chaikin: bool,
    pub smooth_triangles: bool,
}

impl Mesh {
    /// A crease or corner this sharp never softens.
    pub const INFINITELY_SHARP: f32 = 10.0;

    /// Each creased edge, with its sharpness.
    pub fn creases(&self) -> impl Iterator<Item = ([u32; 2], f32)> {
        let sharpness = self.attribute(names::CREASE).and_then(Attribute::as_floats::<f32>).unwrap_or_default();
        self.edges.iter().copied().zip(sharpness.iter().copied()).filter(|&(_, sharpness)| sharpness > 0.0)
    }

    /// Replaces the creases. Where an edge is given twice, the later sharpness holds.
    pub fn set_creases(&mut self, creases: impl IntoIterator<Item = ([u32; 2], f32)>) {
        // One by one, since collecting into a map does not say which duplicate wins.
        let mut sharpness = BTreeMap::new();
        sharpness.extend(
            creases.into_iter().map(|([a, b], value)| ([a.min(b), a.max(b)], value.min(Self::INFINITELY_SHARP))),
        );
        sharpness.retain(|_, value| *value > 0.0);
        self.attributes.retain(|_, attribute| attribute.domain != Domain::Edge);
        self.edges = sharpness.keys().copied().collect();
        if !sharpness.is_empty() {
            self.set(names::CREASE, Attribute::floats(Domain::Edge, sharpness.into_values().collect()));
        }
    }
}
