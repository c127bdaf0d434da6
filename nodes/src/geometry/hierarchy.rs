//! A mesh's hierarchy of branches: where each point lies in it, and how it follows a transform, a join and a
//! rebuilding of the faces.

use glam::{Affine3A, Vec3};
use kiln_graph::value::Mesh;
use kiln_graph::value::mesh::{Attribute, Branch, Domain, Hierarchy, SpineSample, names};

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
    let samples: Vec<SpineSample> = hierarchy
        .samples
        .iter()
        .map(|sample| SpineSample {
            at: transform.transform_point3(sample.at),
            radius: sample.radius * scale,
            u: sample.u,
        })
        .collect();
    let moved = |branch: &Branch| Branch {
        pivot: transform.transform_point3(branch.pivot),
        tip: transform.transform_point3(branch.tip),
        direction: transform.transform_vector3(branch.direction).normalize_or(Vec3::Y),
        length: samples[branch.samples.clone()].windows(2).map(|pair| pair[0].at.distance(pair[1].at)).sum(),
        radius: branch.radius * scale,
        ..branch.clone()
    };
    Hierarchy { branches: hierarchy.branches.iter().map(moved).collect(), samples: samples.into() }
}

/// Puts the meshes' plants in one table. The points of a mesh with none lie at the first trunk's base, and never move.
pub(super) fn join_hierarchies(meshes: &[&Mesh], joined: &mut Mesh) {
    if meshes.iter().all(|mesh| mesh.hierarchy.is_none()) {
        return;
    }
    let mut branches: Vec<Branch> = Vec::new();
    let mut samples = Vec::new();
    let mut points = Vec::with_capacity(joined.positions.len());
    for mesh in meshes {
        let Some((hierarchy, of_mesh)) = mesh.hierarchy.as_ref().zip(branch_points_of(mesh)) else {
            points.resize(points.len() + mesh.positions.len(), BranchPoint::default());
            continue;
        };
        let first = branches.len() as u32;
        points.extend(of_mesh.into_iter().map(|point| BranchPoint { limb: point.limb + first, ..point }));
        branches.extend(hierarchy.branches.iter().map(|branch| Branch {
            parent: branch.parent.map(|parent| parent + first),
            family_end: branch.family_end + first,
            samples: branch.samples.start + samples.len()..branch.samples.end + samples.len(),
            ..branch.clone()
        }));
        samples.extend_from_slice(&hierarchy.samples);
    }
    joined.set(names::BRANCH, Attribute::ids(Domain::Point, points.iter().map(|point| point.limb).collect()));
    joined.set(names::CURVE_U, Attribute::floats(Domain::Point, points.iter().map(|point| point.u).collect()));
    let leaves = points.iter().map(|point| point.leaf.unwrap_or(0.0));
    joined.set(names::LEAF, Attribute::floats(Domain::Point, leaves.collect()));
    joined.hierarchy = Some(Hierarchy { branches: branches.into(), samples: samples.into() });
}

/// A rebuilt mesh with its branches back on its points, which come apart where branches meet.
pub(crate) fn with_branches_on_points(mesh: Mesh) -> Mesh {
    let is_astray = mesh.hierarchy.is_some() && branch_points_of(&mesh).is_none();
    let Some(branches) = mesh.attribute(names::BRANCH).filter(|_| is_astray) else { return mesh };
    let of_face = |face: usize| branches.words()[mesh.element(branches.domain, face, mesh.faces.range(face).start)];
    let of_faces = Vec::from_iter((0..mesh.faces.len()).map(of_face));
    let mut mesh = super::rebuild::split_between(&mesh, &of_faces);
    let mut of_points = vec![0; mesh.positions.len()];
    for (points, &branch) in mesh.faces.iter().zip(&of_faces) {
        for &point in points {
            of_points[point as usize] = branch;
        }
    }
    mesh.set(names::BRANCH, Attribute::ids(Domain::Point, of_points));
    for name in [names::CURVE_U, names::LEAF] {
        let on_points = mesh.attribute(name).map(|values| super::column::moved_to(&mesh, values, Domain::Point));
        mesh.attributes.extend(on_points.map(|values| (name.to_owned(), values)));
    }
    mesh
}
