//! Simplifies each part by itself, and each copy of its doubled faces too.

use std::collections::BTreeMap;

use glam::Vec3;
use kiln_graph::eval::Progress;
use kiln_graph::value::Mesh;
use kiln_graph::value::mesh::{Attribute, Domain, Vertices};
use kiln_graph::{Error, Result};
use meshopt::{SimplifyOptions, SimplifyVertex, VertexDataAdapter};
use rayon::prelude::*;

use super::attributes::Attributes;
use super::simplifier::Simplifier;
use crate::geometry::median_tree::SHARED_FROM;
use crate::geometry::parts::Parts;
use crate::geometry::rebuild::{coincident_points, from_corners, weld_tolerance};
use crate::geometry::seams::seam_vertices;
use crate::geometry::sheets::{Sheets, Welded};

/// No part is brought below this.
const MIN_TRIANGLES: usize = 4;
/// What attributes count for in a second try. One that is noise, as a scan's colours can be, would stop the first early.
const LESS_CARE: f32 = 0.1;

#[derive(Clone, Copy)]
pub struct Goal {
    pub ratio: f32,
    /// In metres.
    pub error: f32,
    pub borders: SimplifyOptions,
}

impl Goal {
    pub fn count(self, before: usize) -> usize {
        (before as f32 * self.ratio) as usize
    }

    /// To keep none is to leave it to the largest error.
    pub fn is_missed(self, before: usize, after: usize) -> bool {
        let wanted = self.count(before);
        self.ratio > 0.0 && after > wanted + wanted / 10 + MIN_TRIANGLES
    }
}

/// A mesh as triangles, over vertices that each belong to one part.
struct Source {
    vertices: Vertices,
    positions: Vec<Vec3>,
    attributes: Attributes,
    part_of_triangles: Vec<u32>,
    /// For each vertex.
    meets_a_part: Vec<bool>,
}

impl Source {
    fn of(mesh: &Mesh, progress: &Progress) -> Result<Self> {
        let parts = Parts::of(mesh);
        let part_ids = Attribute::ids(Domain::Face, parts.of_faces.clone());
        let vertices = Vertices::new(mesh, &mesh.attributes.values().chain([&part_ids]).collect::<Vec<_>>());
        let part_of_triangles =
            Vec::from_iter(vertices.triangle_faces.iter().map(|&face| parts.of_faces[face as usize]));
        let positions = vertices.positions(mesh);
        progress.check()?;
        let tolerance = 10.0 * weld_tolerance(mesh);
        let meets_a_part = seam_vertices(&positions, &vertices.triangles, &part_of_triangles, tolerance, progress)?;
        Ok(Self { attributes: Attributes::of(mesh, &vertices), positions, part_of_triangles, meets_a_part, vertices })
    }

    /// The triangles that are simplified together. What lies on other faces of its part goes apart from those.
    fn batches(&self, mesh: &Mesh) -> Vec<Vec<u32>> {
        let welded = coincident_points(&mesh.positions, weld_tolerance(mesh));
        let place = |&vertex: &u32| welded[self.vertices.points[vertex as usize] as usize];
        let points = Vec::from_iter(self.vertices.triangles.as_flattened().iter().map(place));
        let sheets =
            Sheets::find(Welded { positions: &mesh.positions, points: &points }, |own| self.part_of_triangles[own]);

        let mut counts = vec![0; sheets.overlays.len()];
        let mut depths = vec![0; sheets.overlays.len()];
        for (depth, overlay) in depths.iter_mut().zip(&sheets.overlays) {
            if let Some(overlay) = overlay {
                counts[overlay.base as usize] += 1;
                *depth = counts[overlay.base as usize];
            }
        }
        let mut batches: BTreeMap<[u32; 2], Vec<u32>> = BTreeMap::new();
        for (triangle, (&part, &sheet)) in (0..).zip(self.part_of_triangles.iter().zip(&sheets.of_triangles)) {
            batches.entry([part, depths[sheet as usize]]).or_default().push(triangle);
        }
        batches.into_values().collect()
    }

    /// What each of `vertices` may do. All those in one place, whose first `firsts` gives, are treated alike.
    fn locks(&self, vertices: &[u32], firsts: &[u32]) -> Vec<SimplifyVertex> {
        let mut locks = vec![SimplifyVertex::None; vertices.len()];
        for (&vertex, &first) in vertices.iter().zip(firsts) {
            let lock = &mut locks[first as usize];
            let first = vertices[first as usize];
            if first != vertex && self.attributes.have_seam_between(first, vertex) {
                *lock |= SimplifyVertex::Protect;
            }
            if self.meets_a_part[vertex as usize] {
                *lock |= SimplifyVertex::Lock;
            }
        }
        firsts.iter().map(|&first| locks[first as usize]).collect()
    }

    /// Three vertices for each triangle that is left.
    fn reduce(&self, triangles: &[u32], goal: Goal, progress: &Progress) -> Result<Vec<u32>> {
        let original =
            Vec::from_iter(triangles.iter().flat_map(|&triangle| self.vertices.triangles[triangle as usize]));
        let mut own = original.clone();
        own.par_sort_unstable();
        own.dedup();
        if own.len() <= 4 {
            return Ok(original);
        }
        let index_of = |vertex: &u32| own.partition_point(|other| other < vertex) as u32;
        let indices: Vec<u32> = original.par_iter().with_min_len(SHARED_FROM).map(index_of).collect();
        let points = Vec::from_iter(own.iter().map(|&vertex| self.positions[vertex as usize]));
        let adapter = VertexDataAdapter::new(bytemuck::cast_slice(&points), 12, 0).map_err(Error::from_cause)?;
        let places = meshopt::generate_position_remap(&adapter);
        let values = Vec::from_iter(own.iter().flat_map(|&vertex| self.attributes.values(vertex)));
        let locks = self.locks(&own, &places);
        let target = goal.count(triangles.len()).max(MIN_TRIANGLES);
        let attempt = |care: f32| {
            let weights = &self.attributes.weights(care);
            let simplifier = Simplifier {
                points: &points,
                places: &places,
                values: &values,
                weights,
                locks: &locks,
                options: goal.borders,
            };
            simplifier.run(indices.as_chunks().0, target, goal.error, progress)
        };
        let mut kept = attempt(1.0)?;
        if self.attributes.have_values() && goal.is_missed(triangles.len(), kept.len()) {
            kept = attempt(LESS_CARE)?;
        }
        Ok(if kept.is_empty() {
            original
        } else {
            kept.into_iter().flatten().map(|index| own[index as usize]).collect()
        })
    }
}

pub fn simplify(mesh: &Mesh, goal: Goal, progress: &Progress) -> Result<Mesh> {
    let source = Source::of(mesh, progress)?;
    let reduce = |triangles: Vec<u32>| source.reduce(&triangles, goal, progress);
    let kept = source.batches(mesh).into_par_iter().map(reduce).collect::<Result<Vec<_>>>()?.concat();
    let corners: Vec<u32> = kept.iter().map(|&vertex| source.vertices.corners[vertex as usize]).collect();
    let faces: Vec<u32> = kept.iter().step_by(3).map(|&vertex| source.vertices.faces[vertex as usize]).collect();
    Ok(from_corners(mesh, &vec![3; faces.len()], &corners, &faces))
}
