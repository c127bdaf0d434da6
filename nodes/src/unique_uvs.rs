//! The check that a node makes when it needs unique UVs, with its offer of Unwrap.

use glam::Vec3;
use kiln_graph::Result;
use kiln_graph::document::Insertion;
use kiln_graph::eval::Context;
use kiln_graph::value::mesh::{Attribute, Domain, names};
use kiln_graph::value::{Footprint, Json, Mesh, Stored};

use crate::geometry::unwrap::faults::{Beyond, fault};
use crate::geometry::unwrap::project::from_plane;

pub const UNWRAP: &str = "mesh.unwrap";

/// The result of a stage that only checks, so that a stroke or a drag does not repeat that.
pub struct Checked;

impl Stored for Checked {
    fn measure(&self, _: &mut Footprint) {}
}

/// What a node needs of the mesh at its input `mesh`.
pub struct Need<'a> {
    pub uv_set: usize,
    /// The side of the image that it lays over them.
    pub resolution: usize,
    /// The one material that matters; empty for all.
    pub material: &'a str,
    /// Its work stops at seams, so a view from above is offered if that shows every face once.
    pub prefers_one_piece: bool,
    pub beyond: Beyond,
    /// What goes wrong without them, to follow "so".
    pub otherwise: &'a str,
}

impl<'a> Need<'a> {
    pub fn new(uv_set: usize, resolution: usize, otherwise: &'a str) -> Self {
        Self { uv_set, resolution, material: "", prefers_one_piece: false, beyond: Beyond::Repeats, otherwise }
    }

    /// For a node that bakes an image, by its inputs `uv_set` and `size`.
    pub fn for_baking(cx: &mut Context) -> Result<Self> {
        Ok(Self::new(cx.count("uv_set")?, cx.count("size")?, "some faces have no texels of their own"))
    }

    /// Warns of UVs that will not do. Missing ones get only the offer, as the node says what that means.
    pub fn check(&self, cx: &mut Context, mesh: &Mesh) -> Result<()> {
        let chosen = (!self.material.is_empty()).then(|| crate::layers::faces_with_material(mesh, self.material));
        let chosen = chosen.as_ref().and_then(Attribute::as_ids);
        let is_wanted = |face: usize| chosen.is_none_or(|chosen| chosen[face] != Attribute::NO_ID);
        if let Some(uvs) = mesh.attribute(&names::uv(self.uv_set)) {
            let Some(fault) = fault(mesh, uvs, is_wanted, self.beyond, cx.progress())? else { return Ok(()) };
            let (they_do, otherwise) = (fault.what_they_do(), self.otherwise);
            cx.warn(format!("the mesh's UVs {they_do}, so {otherwise}; put Unwrap before this node"));
        }
        let mut offer = self.offer();
        if self.prefers_one_piece {
            let wanted = crate::geometry::rebuild::keep_faces(mesh, is_wanted);
            let from_above = Attribute::floats(Domain::Corner, from_plane(&wanted, Vec3::Y, None));
            if fault(&wanted, &from_above, |_| true, self.beyond, cx.progress())?.is_none() {
                offer.values.retain(|(input, _)| *input != "resolution");
                offer.values.extend([("method", "plane".into()), ("side", "top".into())]);
            }
        }
        cx.offer(offer);
        Ok(())
    }

    pub fn offer(&self) -> Insertion {
        let values: [(_, Json); 3] = [
            ("uv_set", self.uv_set.into()),
            ("resolution", self.resolution.clamp(16, 16_384).into()),
            ("material", self.material.into()),
        ];
        Insertion { type_id: UNWRAP, before: "mesh", values: values.into() }
    }
}
