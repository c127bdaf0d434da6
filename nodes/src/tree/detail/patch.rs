//! Some of a tree's triangles, made ready for meshoptimizer.

use glam::{Vec3, Vec4};
use kiln_graph::value::mesh::{Domain, names};
use kiln_graph::value::{Alpha, Mesh};
use kiln_graph::{Error, Result};
use meshopt::{SimplifyOptions, SimplifyVertex, VertexDataAdapter};
use rustc_hash::FxHashMap;

use super::Tree;
use crate::geometry::boxes::around;

/// A bent branch strays by about this share of its length, times the square of `curve_u`. Counting that as error keeps
/// the rings that a straight branch needs to curve.
const BEND: f32 = 0.07;

#[derive(Clone, Copy)]
pub struct Triangle {
    pub points: [u32; 3],
    /// The face whose attributes it has.
    pub face: u32,
}

impl Triangle {
    pub fn all_of(mesh: &Mesh) -> impl Iterator<Item = Self> {
        (0..).zip(mesh.faces.iter()).map(|(face, points)| Self { points: [points[0], points[1], points[2]], face })
    }

    pub fn corners(&self, mesh: &Mesh) -> [Vec3; 3] {
        self.points.map(|point| mesh.positions[point as usize])
    }

    /// Its normal times its area.
    pub fn vector(&self, mesh: &Mesh) -> Vec3 {
        let [a, b, c] = self.corners(mesh);
        (b - a).cross(c - a) / 2.0
    }
}

/// The same for all points that lie in one place.
pub fn place_of(at: Vec3) -> [u32; 3] {
    (at + 0.0).to_array().map(f32::to_bits)
}

/// What makes a seam where it differs between two points in one place. Hard edges may collapse.
#[derive(Clone, Copy, PartialEq)]
struct Look {
    uv: Vec4,
    branch: u32,
    face_ids: [u32; 2],
}

#[derive(Clone, Copy, PartialEq)]
pub enum UvSeams {
    Stay,
    /// They may collapse on opaque faces, whose maps then slip by more than is seen from afar.
    MayGo,
}

/// About `target` triangles, or more where those would stray further than `error` metres.
pub fn simplified(
    tree: &Tree,
    triangles: &[Triangle],
    target: usize,
    error: f32,
    seams: UvSeams,
) -> Result<Vec<Triangle>> {
    if triangles.len() <= target {
        return Ok(triangles.to_vec());
    }
    let mesh = tree.mesh;
    let uvs = mesh.attribute(&names::uv(0)).filter(|uvs| uvs.domain == Domain::Point);
    let face_ids = [names::MATERIAL, names::PART].map(|name| mesh.ids(name, Domain::Face));

    // A vertex is a point, with a face that has it.
    let mut vertices: Vec<(u32, u32)> = Vec::new();
    let mut numbers = FxHashMap::default();
    let mut places: FxHashMap<[u32; 3], (Look, SimplifyVertex)> = FxHashMap::default();
    let mut indices = Vec::with_capacity(3 * triangles.len());
    for triangle in triangles {
        let face_ids = face_ids.map(|ids| ids.map_or(0, |ids| ids[triangle.face as usize]));
        let material = mesh.materials.get(face_ids[0] as usize);
        let keeps_uvs = seams == UvSeams::Stay || material.is_some_and(|material| material.alpha != Alpha::Opaque);
        for point in triangle.points {
            indices.push(*numbers.entry((point, face_ids)).or_insert_with(|| {
                vertices.push((point, triangle.face));
                vertices.len() as u32 - 1
            }));
            let uv = uvs.filter(|_| keeps_uvs).map_or(Vec4::ZERO, |uvs| uvs.get(point as usize));
            let look = Look { uv, branch: tree.points[point as usize].limb, face_ids };
            let place = place_of(mesh.positions[point as usize]);
            let (first_look, lock) = places.entry(place).or_insert((look, SimplifyVertex::None));
            if *first_look != look {
                *lock = SimplifyVertex::Protect;
            }
        }
    }

    let positions = Vec::from_iter(vertices.iter().map(|&(point, _)| mesh.positions[point as usize]));
    let locks = Vec::from_iter(positions.iter().map(|&at| places[&place_of(at)].1));
    let [min, max] = around(positions.iter().copied());
    // meshoptimizer measures attributes against the longest side of the box.
    let side = (max - min).max_element().max(f32::MIN_POSITIVE);
    let bend_of = |&(point, _): &(u32, u32)| {
        let branch_point = tree.points[point as usize];
        let length = tree.hierarchy.branches.get(branch_point.limb as usize).map_or(0.0, |branch| branch.length);
        if branch_point.leaf.is_some() { 0.0 } else { branch_point.u * branch_point.u * (length / side).min(1.0) }
    };
    let kept = meshopt::simplify_with_attributes_and_locks(
        &indices,
        &VertexDataAdapter::new(bytemuck::cast_slice(&positions), 12, 0).map_err(Error::from_cause)?,
        &Vec::from_iter(vertices.iter().map(bend_of)),
        &[BEND],
        4,
        &locks,
        3 * target,
        error,
        SimplifyOptions::ErrorAbsolute | SimplifyOptions::Permissive,
        None,
    );
    if kept.is_empty() {
        return Ok(triangles.to_vec());
    }
    let triangle = |corners: &[u32; 3]| Triangle {
        points: corners.map(|vertex| vertices[vertex as usize].0),
        face: vertices[corners[0] as usize].1,
    };
    Ok(kept.as_chunks().0.iter().map(triangle).collect())
}
