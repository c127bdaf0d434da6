//! Turns polygons into what a GPU or a glTF file wants: indexed triangles over vertices with one value of each attribute.

use std::ops::Range;

use glam::Vec3;

use super::{Attribute, Domain, Groups, Mesh, names};

const NONE: u32 = u32::MAX;
/// How many of a point's vertices are tried for a match. A miss only costs a duplicate, and this bounds the work.
const MAX_TRIED: usize = 32;

/// The triangles of one material. No vertex is shared between batches.
#[derive(Clone, Debug, PartialEq)]
pub struct Batch {
    pub material: usize,
    pub triangles: Range<usize>,
    pub vertices: Range<usize>,
}

#[derive(Clone, Debug, Default)]
pub struct Vertices {
    /// Where each vertex comes from. Corners and faces may be empty if no attribute lies on them.
    pub points: Vec<u32>,
    pub corners: Vec<u32>,
    pub faces: Vec<u32>,
    pub triangles: Vec<[u32; 3]>,
    /// The face that each triangle is part of.
    pub triangle_faces: Vec<u32>,
    pub batches: Vec<Batch>,
}

impl Vertices {
    /// Splits a point wherever one of `attributes` differs between the corners around it.
    pub fn new(mesh: &Mesh, attributes: &[&Attribute]) -> Self {
        let on = |domain: Domain| -> Vec<(&[u32], usize)> {
            attributes.iter().filter(|a| a.domain == domain).map(|a| (a.words(), a.width())).collect()
        };
        let (on_corners, on_faces) = (on(Domain::Corner), on(Domain::Face));
        let stride = 1 + on_corners.iter().chain(&on_faces).map(|(_, width)| width).sum::<usize>();

        let triangles = mesh.triangles();
        let materials = mesh.ids(names::MATERIAL, Domain::Face);
        let last_material = mesh.materials.len().saturating_sub(1) as u32;
        let material_of = |&face: &u32| materials.map_or(0, |ids| ids[face as usize].min(last_material));
        if on_corners.is_empty() && on_faces.is_empty() && last_material == 0 && uses_every_point(mesh) {
            let batch = Batch { material: 0, triangles: 0..triangles.faces.len(), vertices: 0..mesh.positions.len() };
            let (points, batches) = ((0..mesh.positions.len() as u32).collect(), vec![batch]);
            return Self {
                points,
                triangles: mesh.triangle_points(&triangles),
                triangle_faces: triangles.faces,
                batches,
                ..Self::default()
            };
        }
        let by_material = Groups::new(last_material as usize + 1, triangles.faces.iter().map(material_of));

        let mut out = Self::default();
        out.triangles.reserve(triangles.faces.len());
        out.triangle_faces.reserve(triangles.faces.len());
        // The vertices made from a point form a list, newest first. A record is the link and the values, in one fetch.
        let (mut newest, mut records, mut values) =
            (vec![NONE; mesh.positions.len()], Vec::<u32>::new(), Vec::<u32>::new());
        let mut vertex_of_corner = vec![NONE; mesh.faces.corners.len()];
        for (material, members) in by_material.iter().enumerate().filter(|(_, members)| !members.is_empty()) {
            let (first_triangle, first_vertex) = (out.triangles.len(), out.points.len());
            for &triangle in members {
                let face = triangles.faces[triangle as usize];
                let vertices = triangles.corners[triangle as usize].map(|corner| {
                    let known = &mut vertex_of_corner[corner as usize];
                    if *known != NONE {
                        return *known;
                    }
                    let point = mesh.faces.corners[corner as usize];
                    let in_batch = |vertex: u32| (vertex != NONE && vertex as usize >= first_vertex).then_some(vertex);
                    values.clear();
                    for (columns, at) in [(&on_corners, corner as usize), (&on_faces, face as usize)] {
                        columns.iter().for_each(|&(words, width)| values.extend(&words[at * width..][..width]));
                    }
                    let record = |vertex: u32| &records[vertex as usize * stride..][..stride];
                    let equal = std::iter::successors(in_batch(newest[point as usize]), |&v| in_batch(record(v)[0]))
                        .take(MAX_TRIED)
                        .find(|&v| record(v)[1..].iter().eq(&values));
                    *known = equal.unwrap_or_else(|| {
                        let vertex = out.points.len() as u32;
                        records.push(std::mem::replace(&mut newest[point as usize], vertex));
                        records.extend(&values);
                        out.points.push(point);
                        out.corners.push(corner);
                        out.faces.push(face);
                        vertex
                    });
                    *known
                });
                out.triangles.push(vertices);
                out.triangle_faces.push(face);
            }
            let (triangles, vertices) = (first_triangle..out.triangles.len(), first_vertex..out.points.len());
            out.batches.push(Batch { material, triangles, vertices });
        }
        out
    }

    pub fn positions(&self, mesh: &Mesh) -> Vec<Vec3> {
        self.points.iter().map(|&point| mesh.positions[point as usize]).collect()
    }

    /// Each vertex's element in a domain. Edges have no vertices.
    pub fn elements(&self, domain: Domain) -> Option<&[u32]> {
        match domain {
            Domain::Point => Some(&self.points),
            Domain::Corner => Some(&self.corners),
            Domain::Face => Some(&self.faces),
            Domain::Edge => None,
        }
    }

    /// The attribute's value at each vertex.
    pub fn gather(&self, attribute: &Attribute) -> Option<Attribute> {
        Some(attribute.gather(Domain::Point, self.elements(attribute.domain)?))
    }
}

fn uses_every_point(mesh: &Mesh) -> bool {
    let mut is_used = vec![false; mesh.positions.len()];
    mesh.faces.corners.iter().for_each(|&point| is_used[point as usize] = true);
    !is_used.is_empty() && !is_used.contains(&false)
}
