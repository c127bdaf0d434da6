//! A cage's connectivity, in flat arrays.

use kiln_graph::value::Mesh;
use kiln_graph::value::mesh::{Attribute, Boundary, Domain, Faces, Groups, names};

use super::rules::INFINITE;
use crate::geometry::edge_order::sort_by_edge;
use crate::geometry::rebuild::{pieces, sides, undirected};

pub struct Net {
    pub faces: Faces,
    pub edges: Vec<[u32; 2]>,
    /// For each corner, twice the edge that leaves it, plus 1 if it runs against that edge's direction.
    pub ends: Vec<u32>,
    pub face_of: Vec<u32>,
    pub corners_at_edge: Groups,
    pub corners_at_point: Groups,
    /// Twice the edge, plus which of its ends the point is.
    pub ends_at_point: Groups,
    /// Edges that are not between two faces wound alike, and are no plain border either.
    is_tangled: Vec<bool>,
}

/// The sharpness of a net's points, and of each edge's segments from its first point on.
#[derive(Clone)]
pub struct Sharpness {
    pub points: Vec<f32>,
    pub segments: Vec<f32>,
}

/// For each corner, the first whose side joins the same two points.
fn first_sides(faces: &Faces) -> Vec<u32> {
    let mut all = Vec::with_capacity(faces.corners.len());
    all.extend(faces.iter().flat_map(sides).map(|[from, to]| undirected(from, to)).zip(0u32..));
    sort_by_edge(&mut all, |&side| side);
    let mut firsts = vec![0; all.len()];
    for shared in all.chunk_by(|a, b| a.0 == b.0) {
        for &(_, corner) in shared {
            firsts[corner as usize] = shared[0].1;
        }
    }
    firsts
}

impl Net {
    pub fn new(point_count: usize, faces: &Faces) -> Self {
        let firsts = first_sides(faces);
        let mut edges: Vec<[u32; 2]> = Vec::new();
        // For each edge: its last face, how many it has, and whether it is tangled.
        let mut states: Vec<(usize, u32, bool)> = Vec::new();
        let mut ends: Vec<u32> = Vec::with_capacity(faces.corners.len());
        for (face, [from, to]) in
            faces.iter().enumerate().flat_map(|(face, points)| sides(points).map(move |side| (face, side)))
        {
            let fresh = edges.len();
            let known = ends.get(firsts[ends.len()] as usize).filter(|_| from != to);
            let edge = known.map_or(fresh, |end| *end as usize / 2);
            // A face that has an edge twice gets a second copy of it, as in OpenSubdiv.
            if edge == fresh || states[edge].0 == face {
                states.get_mut(edge).into_iter().for_each(|state| state.2 = true);
                edges.push([from, to]);
                states.push((face, 1, from == to || edge != fresh));
                ends.push(2 * fresh as u32);
            } else {
                let (_, count, was_tangled) = states[edge];
                states[edge] = (face, count + 1, was_tangled || count > 1 || edges[edge][0] == from);
                ends.push(2 * edge as u32 + u32::from(edges[edge][0] != from));
            }
        }
        Self::assemble(point_count, faces.clone(), edges, ends, states.into_iter().map(|state| state.2).collect())
    }

    fn assemble(point_count: usize, faces: Faces, edges: Vec<[u32; 2]>, ends: Vec<u32>, is_tangled: Vec<bool>) -> Self {
        Self {
            face_of: faces.face_of_corners(),
            corners_at_edge: Groups::new(edges.len(), ends.iter().map(|end| end / 2)),
            corners_at_point: Groups::new(point_count, faces.corners.iter().copied()),
            ends_at_point: Groups::new(point_count, edges.as_flattened().iter().copied()),
            faces,
            edges,
            ends,
            is_tangled,
        }
    }

    /// The net after one step, by arithmetic: a quad for each corner, on the old points, then the edges', then the faces'.
    pub fn quartered(&self) -> Self {
        let (points, edge_count) = (self.point_count() as u32, self.edges.len() as u32);
        let middle = |corner: usize| points + self.ends[corner] / 2;
        let centre = |corner: usize| points + edge_count + self.face_of[corner];
        let corners = 0..self.ends.len();
        let quads =
            corners.clone().flat_map(|c| [self.faces.corners[c], middle(c), centre(c), middle(self.previous(c))]);
        let halves =
            (0..).zip(&self.edges).flat_map(|(edge, &[from, to])| [[from, points + edge], [points + edge, to]]);
        let edges: Vec<[u32; 2]> =
            halves.chain(corners.clone().map(|corner| [middle(corner), centre(corner)])).collect();
        let ends = corners.flat_map(|corner| {
            let (before, end) = (self.previous(corner), self.ends[corner]);
            let inward = |corner: usize| 2 * (2 * edge_count + corner as u32);
            [2 * end + end % 2, inward(corner), inward(before) + 1, 2 * (self.ends[before] ^ 1) + self.ends[before] % 2]
        });
        let is_tangled = (0..edges.len()).map(|edge| self.is_tangled.get(edge / 2).copied().unwrap_or(false)).collect();
        Self::assemble(
            self.point_count() + self.edges.len() + self.faces.len(),
            Faces::uniform(4, quads.collect()),
            edges,
            ends.collect(),
            is_tangled,
        )
    }

    pub fn point_count(&self) -> usize {
        self.corners_at_point.len()
    }

    pub fn next(&self, corner: usize) -> usize {
        let range = self.faces.range(self.face_of[corner] as usize);
        if corner + 1 == range.end { range.start } else { corner + 1 }
    }

    pub fn previous(&self, corner: usize) -> usize {
        let range = self.faces.range(self.face_of[corner] as usize);
        if corner == range.start { range.end - 1 } else { corner - 1 }
    }

    /// The corner that runs along the same edge the other way, if the edge is between two faces wound alike.
    pub fn twin(&self, corner: usize) -> Option<usize> {
        let edge = self.ends[corner] as usize / 2;
        match *self.corners_at_edge.get(edge) {
            [a, b] if !self.is_tangled[edge] => Some((a ^ b) as usize ^ corner),
            _ => None,
        }
    }

    /// Whether an attribute differs across the edge that leaves a corner. A border counts.
    pub fn is_seam(&self, mesh: &Mesh, attribute: &Attribute, corner: usize, tolerance: f32) -> bool {
        let at = |corner: usize| attribute.get(mesh.element(attribute.domain, self.face_of[corner] as usize, corner));
        self.twin(corner).is_none_or(|twin| {
            !at(corner).abs_diff_eq(at(self.next(twin)), tolerance)
                || !at(twin).abs_diff_eq(at(self.next(corner)), tolerance)
        })
    }

    /// The mesh's creases and corners, with what its rules and its borders add. Also gives the faces that are left out.
    pub fn sharpness(&self, mesh: &Mesh) -> (Sharpness, Vec<bool>) {
        let mut segments = self.creases(mesh);
        let corners = mesh.attribute(names::CORNER_SHARPNESS).and_then(Attribute::as_floats::<f32>);
        let mut points = corners.map_or_else(|| vec![0.0; self.point_count()], <[f32]>::to_vec);
        let mut is_hole: Vec<bool> = mesh
            .ids(names::HOLE, Domain::Face)
            .map_or_else(|| vec![false; self.faces.len()], |holes| holes.iter().map(|&hole| hole != 0).collect());
        let is_border = |edge: usize| self.corners_at_edge.get(edge).len() == 1;
        for edge in (0..self.edges.len()).filter(|&edge| is_border(edge) || self.is_tangled[edge]) {
            if mesh.rules.boundary == Boundary::None && is_border(edge) && segments[edge] < INFINITE {
                let touching = self.edges[edge].into_iter().flat_map(|point| self.corners_at_point.get(point as usize));
                touching.for_each(|&corner| is_hole[self.face_of[corner as usize] as usize] = true);
            }
            segments[edge] = INFINITE;
        }

        let links =
            (0..self.ends.len()).filter_map(|corner| Some([corner as u32, self.next(self.twin(corner)?) as u32]));
        let (fan_of, _) = pieces(self.ends.len(), links);
        for (point, sharpness) in points.iter_mut().enumerate() {
            let corners = self.corners_at_point.get(point);
            let edges = self.ends_at_point.get(point).iter().map(|&end| end as usize / 2);
            let tangled = edges.clone().filter(|&edge| self.is_tangled[edge]).count();
            let is_manifold = tangled == 0
                && !corners.is_empty()
                && corners.iter().all(|&corner| fan_of[corner as usize] == fan_of[corners[0] as usize]);
            // Where fins meet along a line, the line is a crease and not a row of corners.
            let is_on_fin = tangled == 2 && !edges.clone().any(is_border) && corners.len() > edges.len();
            if !is_manifold && !is_on_fin
                || mesh.rules.boundary == Boundary::EdgesAndCorners && (corners.len(), edges.len()) == (1, 2)
            {
                *sharpness = INFINITE;
            }
        }
        (Sharpness { points, segments }, is_hole)
    }

    /// For each edge, the sharpness that the mesh gives it.
    pub fn creases(&self, mesh: &Mesh) -> Vec<f32> {
        let mut sharpness = vec![0.0; self.edges.len()];
        for ([a, b], value) in mesh.creases() {
            let joins = |end: &&u32| self.edges[**end as usize / 2][1 - **end as usize % 2] == b;
            if let Some(&end) = self.ends_at_point.get(a as usize).iter().find(joins) {
                sharpness[end as usize / 2] = value;
            }
        }
        sharpness
    }

    /// An edge, and those that carry straight on from it both ways.
    pub fn edge_loop(&self, positions: &[glam::Vec3], start: usize) -> Vec<usize> {
        let heading = |end: u32| {
            let [from, to] =
                [end % 2, 1 - end % 2].map(|side| positions[self.edges[end as usize / 2][side as usize] as usize]);
            (to - from).normalize_or_zero()
        };
        let faces =
            |end: u32| self.corners_at_edge.get(end as usize / 2).iter().map(|&corner| self.face_of[corner as usize]);
        // From the end of an edge at a point, to the far end of the next edge.
        let onward = |&arrived: &u32| {
            let around = self.ends_at_point.get(self.edges[arrived as usize / 2][arrived as usize % 2] as usize);
            let mut others = around.iter().copied().filter(|&end| end != arrived);
            let next = match around.len() {
                4 => others.find(|&end| faces(end).all(|face| faces(arrived).all(|other| other != face))),
                ..4 => others
                    .min_by(|&a, &b| heading(a).dot(heading(arrived)).total_cmp(&heading(b).dot(heading(arrived))))
                    .filter(|&end| heading(end).dot(heading(arrived)) < -0.45),
                _ => None,
            };
            next.map(|end| end ^ 1)
        };
        let mut found = std::collections::BTreeSet::from([start]);
        for end in [2 * start as u32, 2 * start as u32 + 1] {
            std::iter::successors(onward(&end), onward).all(|end| found.insert(end as usize / 2));
        }
        found.into_iter().collect()
    }
}
