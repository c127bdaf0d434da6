//! Mean curvature, as the surface is shaded.
//!
//! It has two shares. Normals that spread out over a face give the smooth one. Each hard edge nearby adds its angle,
//! weighted by how much of it lies within a ball and how near to the middle. Neither depends on how faces are split.

use std::f32::consts::FRAC_PI_2;

use glam::{Vec3, Vec4Swizzles};
use kiln_graph::eval::Progress;
use kiln_graph::value::mesh::names;
use kiln_graph::{Result, memory};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::surface::{Site, TracedMesh};
use crate::geometry::boxes::{BoxTree, around};
use crate::geometry::edge_order::sort_by_edge;
use crate::geometry::rebuild::{coincident_points, pieces, undirected, weld_tolerance};

/// In radians. An edge that is flatter counts as smooth.
const MIN_ANGLE: f32 = 0.01;

struct HardEdge {
    ends: [Vec3; 2],
    /// Positive where it is convex.
    angle: f32,
    piece: u32,
}

pub struct Curvature<'a> {
    surface: &'a TracedMesh,
    radius: f32,
    /// At each triangle's corners, in 1/m.
    smooth: Vec<Vec3>,
    edges: Vec<HardEdge>,
    tree: BoxTree,
    piece_of_triangles: Vec<u32>,
}

impl<'a> Curvature<'a> {
    pub fn new(surface: &'a TracedMesh, radius: f32, progress: &Progress) -> Result<Self> {
        memory::check(surface.points.len(), 240)?;
        let mesh = &surface.mesh;
        let welded = coincident_points(&mesh.positions, weld_tolerance(mesh));
        let points = Vec::from_iter(surface.points.iter().map(|points| points.map(|point| welded[point as usize])));
        let normals = |triangle: u32| match mesh.attribute(names::NORMAL) {
            Some(normals) => surface.at_corners(normals, triangle).map(|normal| normal.xyz().normalize_or_zero()),
            None => [Vec3::ZERO; 3],
        };
        let normals: Vec<[Vec3; 3]> = (0..points.len() as u32).into_par_iter().map(normals).collect();
        progress.check()?;
        let (piece_of_points, _) = pieces(welded.len(), points.iter().flat_map(|&[a, b, c]| [[a, b], [b, c]]));
        let piece_of_triangles = Vec::from_iter(points.iter().map(|points| piece_of_points[points[0] as usize]));
        let edges = hard_edges(surface, &points, &normals, &piece_of_triangles);
        progress.check()?;
        let tree = BoxTree::new(&Vec::from_iter(edges.iter().map(|edge| around(edge.ends))));
        progress.check()?;
        let smooth = smooth_curvature(surface, &points, &normals);
        Ok(Self { surface, radius: radius.max(surface.lift), smooth, edges, tree, piece_of_triangles })
    }

    /// A half is flat, 1 a convex right angle and 0 a concave one.
    pub fn at(&self, site: Site, is_back: bool) -> f32 {
        let place = self.surface.inner_place(site);
        let piece = self.piece_of_triangles[site.triangle as usize];
        // The weight's integral over a disc is πr²/2, and along a diameter 4r/3, which makes the factor 1.5.
        let mut bend = 1.5 * self.radius * self.smooth[site.triangle as usize].dot(site.weights);
        self.tree.near([place; 2], self.radius, |edge| {
            let edge = &self.edges[edge as usize];
            if edge.piece == piece {
                bend += edge.angle / FRAC_PI_2 * share_within(edge.ends.map(|end| (end - place) / self.radius));
            }
        });
        0.5 + 0.5 * if is_back { -bend } else { bend }.clamp(-1.0, 1.0)
    }
}

/// The integral of 1 - r² along a segment, inside the unit ball. A whole diameter gives 1.
fn share_within([from, to]: [Vec3; 2]) -> f32 {
    let along = (to - from).normalize_or_zero();
    let peak = 1.0 - from.reject_from_normalized(along).length_squared();
    if peak > 0.0 {
        let [start, end] = [from, to].map(|end| end.dot(along).clamp(-peak.sqrt(), peak.sqrt()));
        0.75 * (peak * (end - start) - (end * end * end - start * start * start) / 3.0)
    } else {
        0.0
    }
}

fn hard_edges(surface: &TracedMesh, points: &[[u32; 3]], normals: &[[Vec3; 3]], pieces: &[u32]) -> Vec<HardEdge> {
    let ends = |side: usize| [side % 3, (side + 1) % 3];
    let points_of = |side: usize| ends(side).map(|corner| points[side / 3][corner]);
    let normal_of = |side: usize| ends(side).map(|corner| normals[side / 3][corner]).into_iter().sum::<Vec3>();
    let key = |side: usize| (undirected(points_of(side)[0], points_of(side)[1]), side as u32);
    let mut sides = Vec::from_iter((0..3 * points.len()).map(key));
    sort_by_edge(&mut sides, |&side| side);
    let mut edges = Vec::new();
    for shared in sides.chunk_by(|a, b| a.0 == b.0) {
        let &[(_, first), (_, other)] = shared else { continue };
        let [first, other] = [first as usize, other as usize];
        let ends = points_of(first).map(|point| surface.mesh.positions[point as usize]);
        let turn = normal_of(first).cross(normal_of(other)).dot((ends[1] - ends[0]).normalize_or_zero());
        let angle = libm::atan2f(turn, normal_of(first).dot(normal_of(other)));
        if points_of(first) != points_of(other) && angle.abs() > MIN_ANGLE {
            edges.push(HardEdge { ends, angle, piece: pieces[first / 3] });
        }
    }
    edges
}

/// Half the divergence of the normal, averaged by area over the triangles that share a point and its normal.
fn smooth_curvature(surface: &TracedMesh, points: &[[u32; 3]], normals: &[[Vec3; 3]]) -> Vec<Vec3> {
    let key = |triangle: usize, corner: usize| {
        (points[triangle][corner], normals[triangle][corner].to_array().map(|x| (x * 100.0).round() as i8))
    };
    let mut sums: FxHashMap<_, (f32, f32)> = FxHashMap::default();
    for (triangle, [at_a, at_b, at_c]) in normals.iter().enumerate() {
        let [a, b, c] = surface.corners(triangle as u32);
        let (facing, area) = surface.area_vector(triangle as u32).normalize_and_length();
        let spread = facing.cross(c - b).dot(*at_a) + facing.cross(a - c).dot(*at_b) + facing.cross(b - a).dot(*at_c);
        for corner in (0..3).filter(|_| area > 0.0) {
            let (sum, total) = sums.entry(key(triangle, corner)).or_default();
            *sum += spread / 2.0;
            *total += area;
        }
    }
    let average = |triangle, corner| sums.get(&key(triangle, corner)).map_or(0.0, |(sum, total)| sum / total);
    (0..points.len()).map(|triangle| [0, 1, 2].map(|corner| average(triangle, corner)).into()).collect()
}
