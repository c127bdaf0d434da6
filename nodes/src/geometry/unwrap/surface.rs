//! A mesh as unwrapping needs it: welded, of unit size, and knowing which faces may share a chart across each side.

use std::collections::BTreeSet;

use glam::Vec3;
use kiln_graph::eval::Progress;
use kiln_graph::value::mesh::{Domain, Faces, names};
use kiln_graph::value::{Alpha, Mesh};
use kiln_graph::{Result, fail};
use rayon::prelude::*;

use super::Settings;
use crate::geometry::edge_order::sort_by_edge;
use crate::geometry::rebuild::{coincident_points, sides, undirected, weld_tolerance};

pub const NONE: u32 = u32::MAX;
/// In a mesh of unit size, anything thinner is rounding.
pub const THINNEST: f32 = 2e-7;
/// An edge with more faces is a seam for all of them.
const MAX_FACES_ON_AN_EDGE: usize = 8;
/// In radians.
const SPIKE: f32 = 1e-4;
/// The cosine between two normals that count as the same.
const SAME_NORMAL: f32 = 0.9995;

/// A side is named by the corner that it starts from.
pub struct Surface {
    pub faces: Faces,
    pub positions: Vec<Vec3>,
    /// The length of its unit.
    pub metres: f32,
    /// For each corner, the first point that lies where its own does.
    pub points: Vec<u32>,
    pub face_of: Vec<u32>,
    /// For each side, the one that runs against it in the face beyond, or [`NONE`].
    pub twins: Vec<u32>,
    pub normals: Vec<Vec3>,
    /// Exactly 0 for a face that is too thin to have a chart.
    pub areas: Vec<f32>,
    triangles: Vec<[u32; 3]>,
}

impl Surface {
    pub fn new(mesh: &Mesh, settings: &Settings, progress: &Progress) -> Result<Self> {
        if !mesh.faces.corners.iter().all(|&point| mesh.positions[point as usize].is_finite()) {
            fail!("the mesh has a position that is not finite");
        }
        let [min, max] = mesh.bounds().unwrap_or_default().map(|corner| corner.as_dvec3());
        let middle = min.midpoint(max);
        let metres = min.distance(max).max(1e-30);
        let positions = Vec::from_iter(mesh.positions.iter().map(|at| ((at.as_dvec3() - middle) / metres).as_vec3()));
        let tolerance = (f64::from(weld_tolerance(mesh)) / metres).clamp(1e-6, 1e-4);
        let welded = coincident_points(&positions, tolerance as f32);
        progress.check()?;
        let mut surface = Self {
            faces: mesh.faces.clone(),
            positions,
            metres: metres as f32,
            points: mesh.faces.corners.iter().map(|&point| welded[point as usize]).collect(),
            face_of: mesh.faces.face_of_corners(),
            twins: Vec::new(),
            normals: Vec::new(),
            areas: Vec::new(),
            triangles: whole_triangles(mesh),
        };
        (surface.normals, surface.areas) =
            (0..mesh.faces.len()).into_par_iter().map(|face| surface.measure(face)).unzip();
        progress.check()?;
        surface.twins = surface.pair_sides(&zones(mesh, settings), progress)?;
        if settings.cuts_hard_edges {
            surface.cut_hard_edges(&mesh.with_normals());
        }
        Ok(surface)
    }

    /// As corners.
    pub fn triangles(&self, face: usize) -> &[[u32; 3]] {
        let corners = self.faces.range(face);
        &self.triangles[corners.start - 2 * face..][..corners.len() - 2]
    }

    pub fn corners(&self, face: u32) -> std::ops::Range<u32> {
        let corners = self.faces.range(face as usize);
        corners.start as u32..corners.end as u32
    }

    pub fn next(&self, corner: u32) -> u32 {
        let corners = self.corners(self.face_of[corner as usize]);
        if corner + 1 == corners.end { corners.start } else { corner + 1 }
    }

    pub fn position(&self, corner: u32) -> Vec3 {
        self.positions[self.points[corner as usize] as usize]
    }

    pub fn length(&self, side: u32) -> f32 {
        self.position(side).distance(self.position(self.next(side)))
    }

    pub fn twin(&self, side: u32) -> Option<u32> {
        Some(self.twins[side as usize]).filter(|&twin| twin != NONE)
    }

    pub fn face_beyond(&self, side: u32) -> Option<u32> {
        self.twin(side).map(|twin| self.face_of[twin as usize])
    }

    /// Whether a polygon comes back to one of its points, or doubles back in a spike. Its outline then cannot show
    /// where its neighbours would overlap it, so it gets none.
    fn touches_itself(&self, face: u32) -> bool {
        if self.corners(face).len() == 3 {
            return false;
        }
        let moves_on = |&corner: &u32| self.points[corner as usize] != self.points[self.next(corner) as usize];
        let mut points = Vec::from_iter(self.corners(face).filter(moves_on).map(|corner| self.points[corner as usize]));
        let at = |index: usize| self.positions[points[index % points.len()] as usize];
        let is_spike = |index: usize| {
            let [back, on] = [index, index + 2].map(|end| (at(end) - at(index + 1)).normalize_or_zero());
            back.distance(on) < SPIKE
        };
        let has_spike = (0..points.len()).any(is_spike);
        points.sort_unstable();
        has_spike || points.windows(2).any(|pair| pair[0] == pair[1])
    }

    /// A triangle's normal times twice its area.
    fn vector(&self, corners: &[u32; 3]) -> Vec3 {
        let [a, b, c] = corners.map(|corner| self.position(corner));
        (b - a).cross(c - a)
    }

    /// A face's normal and area.
    fn measure(&self, face: usize) -> (Vec3, f32) {
        let mut vector = Vec3::ZERO;
        let mut area = 0.0;
        for corners in self.triangles(face) {
            let own = self.vector(corners);
            vector += own;
            area += own.length() / 2.0;
        }
        let perimeter: f32 = self.corners(face as u32).map(|side| self.length(side)).sum();
        (vector.normalize_or(Vec3::Y), if area > THINNEST * perimeter / 4.0 { area } else { 0.0 })
    }

    /// Where more than two faces meet, those that run on most smoothly are paired first.
    fn pair_sides(&self, zones: &[u64], progress: &Progress) -> Result<Vec<u32>> {
        let face = |side: u32| self.face_of[side as usize] as usize;
        let start = |side: u32| self.points[side as usize];
        let faces =
            (0..self.faces.len() as u32).filter(|&face| self.areas[face as usize] > 0.0 && !self.touches_itself(face));
        let sides = faces.flat_map(|face| self.corners(face));
        let mut sides = Vec::from_iter(sides.map(|side| (undirected(start(side), start(self.next(side))), side)));
        progress.check()?;
        sort_by_edge(&mut sides, |&side| side);
        progress.check()?;

        let mut twins = vec![NONE; self.points.len()];
        let mut pairs = Vec::new();
        for edge in sides.chunk_by(|a, b| a.0 == b.0).filter(|edge| edge.len() <= MAX_FACES_ON_AN_EDGE) {
            for (index, &(_, a)) in edge.iter().enumerate() {
                for &(_, b) in &edge[..index] {
                    if start(a) != start(b) && face(a) != face(b) && zones[face(a)] == zones[face(b)] {
                        pairs.push((self.normals[face(a)].dot(self.normals[face(b)]), a, b));
                    }
                }
            }
            pairs.sort_by(|a, b| b.0.total_cmp(&a.0));
            for (_, a, b) in pairs.drain(..) {
                if twins[a as usize] == NONE && twins[b as usize] == NONE {
                    twins[a as usize] = b;
                    twins[b as usize] = a;
                }
            }
        }
        Ok(twins)
    }

    fn cut_hard_edges(&mut self, mesh: &Mesh) {
        let Some(normals) = mesh.attribute(names::NORMAL).map(|normals| mesh.on_corners(normals)) else { return };
        let normal = |corner: u32| normals.get(corner as usize).truncate().normalize_or_zero();
        for side in 0..self.twins.len() as u32 {
            if let Some(twin) = self.twin(side)
                && normal(side).dot(normal(self.next(twin))) < SAME_NORMAL
            {
                self.twins[side as usize] = NONE;
                self.twins[twin as usize] = NONE;
            }
        }
    }
}

/// The mesh's triangles, made to add up to each face's outline, so that any overlap shows as a fold or a crossing.
/// Ear clipping turns over those of a face that crosses itself, and leaves out those that have no area.
fn whole_triangles(mesh: &Mesh) -> Vec<[u32; 3]> {
    let mut triangles = mesh.triangles().corners;
    let is_left_out = |corners: &[u32; 3]| corners[0] == corners[1];
    for corners in &mut triangles {
        corners.sort_unstable();
    }
    for face in 0..mesh.faces.len() {
        let corners = mesh.faces.range(face);
        let own = &mut triangles[corners.start - 2 * face..][..corners.len() - 2];
        if !own.iter().any(is_left_out) {
            continue;
        }
        let mut open = BTreeSet::from_iter(sides(&Vec::from_iter(corners.map(|corner| corner as u32))));
        let close = |open: &mut BTreeSet<[u32; 2]>, triangle: &[u32; 3]| {
            for [from, to] in sides(triangle) {
                if !open.remove(&[from, to]) {
                    open.insert([to, from]);
                }
            }
        };
        for triangle in own.iter().filter(|triangle| !is_left_out(triangle)) {
            close(&mut open, triangle);
        }
        for triangle in own.iter_mut().filter(|triangle| is_left_out(triangle)) {
            let Some(&[a, b]) = open.first() else { break };
            let Some(&[_, c]) = open.range([b, 0]..[b + 1, 0]).next_back() else { break };
            *triangle = [a, b, c];
            close(&mut open, triangle);
        }
    }
    triangles
}

/// A number for each face. No chart holds faces with different numbers.
fn zones(mesh: &Mesh, settings: &Settings) -> Vec<u64> {
    let parts = mesh.ids(names::PART, Domain::Face).or(mesh.ids(names::OBJECT, Domain::Face));
    let parts = parts.filter(|_| settings.separates_parts);
    let materials = mesh.ids(names::MATERIAL, Domain::Face).filter(|_| settings.separates_see_through);
    let clearness = |material: u32| match mesh.materials.get(material as usize) {
        Some(material) if material.transmission > 0.0 || material.alpha == Alpha::Blend => 2,
        Some(material) if material.alpha != Alpha::Opaque => 1,
        _ => 0,
    };
    let zone = |face: usize| {
        parts.map_or(0, |parts| u64::from(parts[face])) << 2
            | materials.map_or(0, |materials| clearness(materials[face]))
    };
    (0..mesh.faces.len()).map(zone).collect()
}
