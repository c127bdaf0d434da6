//! A mesh's hierarchy of branches: where each point lies in it, and how it follows a transform.

use glam::{Affine3A, Vec3};
use kiln_graph::value::Mesh;
use kiln_graph::value::mesh::{Bead, Branch, Domain, Hierarchy, names};

/// Where a point of the mesh sits in the tree.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct BranchPoint {
    pub limb: u32,
    pub u: f32,
    /// For a point of a leaf, its distance from where the leaf hangs.
    pub leaf: Option<f32>,
}

pub(crate) fn branch_points_of(mesh: &Mesh) -> Option<Vec<BranchPoint>> {
    let floats = |name: &str| mesh.attribute(name).filter(|values| values.domain == Domain::Point)?.as_floats::<f32>();
    let columns = mesh.ids(names::BRANCH, Domain::Point)?.iter().zip(floats(names::CURVE_U)?).zip(floats(names::LEAF)?);
    Some(columns.map(|((&limb, &u), &leaf)| BranchPoint { limb, u, leaf: (leaf > 0.0).then_some(leaf) }).collect())
}

/// The hierarchy of a mesh that has been moved, turned or scaled.
pub fn moved_hierarchy(hierarchy: &Hierarchy, transform: Affine3A) -> Hierarchy {
    let scale = libm::cbrtf(transform.matrix3.determinant().abs());
    let beads: Vec<Bead> = hierarchy
        .beads
        .iter()
        .map(|bead| Bead { at: transform.transform_point3(bead.at), radius: bead.radius * scale, u: bead.u })
        .collect();
    let moved = |branch: &Branch| Branch {
        pivot: transform.transform_point3(branch.pivot),
        tip: transform.transform_point3(branch.tip),
        direction: transform.transform_vector3(branch.direction).normalize_or(Vec3::Y),
        length: beads[branch.beads.clone()].windows(2).map(|pair| pair[0].at.distance(pair[1].at)).sum(),
        radius: branch.radius * scale,
        ..branch.clone()
    };
    Hierarchy { branches: hierarchy.branches.iter().map(moved).collect(), beads: beads.into() }
}
