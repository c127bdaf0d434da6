//! Refinement with no connectivity beyond the cage's.
//!
//! Each quad of a net stands for a grid of n × n cells. Points are numbered by arithmetic: the net's own, then those
//! inside each edge, then those inside each face. Only the net's edges can be sharp and only its points irregular, so
//! the inside of a face is a plain B-spline, refined in the processor's cache.

use glam::{Vec3, Vec3A};
use kiln_graph::value::mesh::SubdivisionRules;
use rayon::prelude::*;

use super::net::{Net, Sharpness};
use super::rules::{self, Spoke};

/// The numbering of a net's points with `n` cells along each edge. Faces that are not quads can have 1 or 2.
#[derive(Clone, Copy)]
pub struct Grid<'a> {
    pub net: &'a Net,
    pub n: usize,
}

impl Grid<'_> {
    pub fn first_in_faces(self) -> usize {
        self.net.point_count() + self.net.edges.len() * (self.n - 1)
    }

    pub fn len(self) -> usize {
        self.first_in_faces() + self.net.faces.len() * (self.n - 1).pow(2)
    }

    /// The point `steps` along an edge from one of its ends.
    #[inline]
    pub fn along(self, end: u32, steps: usize) -> usize {
        let edge = end as usize / 2;
        match if end.is_multiple_of(2) { steps } else { self.n - steps } {
            0 => self.net.edges[edge][0] as usize,
            last if last == self.n => self.net.edges[edge][1] as usize,
            inner => self.net.point_count() + edge * (self.n - 1) + inner - 1,
        }
    }

    /// The segment that is `steps` along an edge from one of its ends.
    #[inline]
    pub fn segment(self, end: u32, steps: usize) -> usize {
        end as usize / 2 * self.n + if end.is_multiple_of(2) { steps } else { self.n - 1 - steps }
    }

    /// A corner's place in its face, as a column and a row, after going `steps` along its edge and `depth` inward.
    #[inline]
    pub fn turned(self, corner: usize, steps: usize, depth: usize) -> (usize, usize) {
        let n = self.n;
        match corner % 4 {
            0 => (steps, depth),
            1 => (n - depth, steps),
            2 => (n - steps, n - depth),
            _ => (depth, n - steps),
        }
    }

    /// The point `steps` along a corner's edge and `depth` into its face.
    #[inline(always)]
    pub fn inward(self, corner: usize, steps: usize, depth: usize) -> usize {
        let ((column, row), face) = (self.turned(corner, steps, depth), self.net.face_of[corner] as usize);
        if (1..self.n).contains(&steps) && (1..self.n).contains(&depth) {
            self.inside(face, column, row)
        } else {
            self.at(face, column, row)
        }
    }

    #[inline(always)]
    fn inside(self, face: usize, column: usize, row: usize) -> usize {
        self.first_in_faces() + (face * (self.n - 1) + row - 1) * (self.n - 1) + column - 1
    }

    pub fn at(self, face: usize, column: usize, row: usize) -> usize {
        let n = self.n;
        let side = |side: usize, steps: usize| self.along(self.net.ends[4 * face + side], steps);
        match (column, row) {
            (_, 0) => side(0, column),
            _ if column == n => side(1, row),
            _ if row == n => side(2, n - column),
            (0, _) => side(3, n - row),
            _ => self.inside(face, column, row),
        }
    }

    /// Fills `out` with a quad's (n + 1)² points, row by row.
    pub fn indices(self, face: usize, out: &mut Vec<u32>) {
        out.clear();
        let n = self.n;
        let side = |side: usize, steps: usize| self.along(self.net.ends[4 * face + side], steps) as u32;
        out.extend((0..=n).map(|column| side(0, column)));
        for row in 1..n {
            let first = self.inside(face, 1, row) as u32;
            out.push(side(3, n - row));
            out.extend(first..first + n as u32 - 1);
            out.push(side(1, row));
        }
        out.push(side(2, n));
        out.extend((1..n).map(|column| side(2, n - column)));
        out.push(side(1, n));
    }

    /// Each edge at one of the net's points. `next` is the sharpness after the step, if one is being taken.
    pub fn spokes(
        self,
        point: usize,
        points: &[Vec3],
        now: &Sharpness,
        next: Option<&Sharpness>,
        out: &mut Vec<Spoke>,
    ) {
        out.clear();
        out.extend(self.net.ends_at_point.get(point).iter().map(|&end| Spoke {
            far_end: points[self.along(end, 1)],
            sharpness: now.segments[self.segment(end, 0)],
            next_sharpness: next.map_or(0.0, |next| next.segments[Grid { n: 2 * self.n, ..self }.segment(end, 0)]),
        }));
    }
}

/// One step. With `pins_borders`, open edges are split linearly, which keeps the outline of UV islands.
pub fn step(
    old: Grid,
    points: &[Vec3],
    sharpness: &Sharpness,
    rules: SubdivisionRules,
    pins_borders: bool,
) -> (Vec<Vec3>, Sharpness) {
    let (net, n, new) = (old.net, old.n, Grid { n: 2 * old.n, ..old });
    let next = soften(old, sharpness, rules.chaikin);
    let mut out: Vec<Vec3> = bytemuck::zeroed_vec(new.len());
    let (shared, in_faces) = out.split_at_mut(new.first_in_faces());
    let (at_points, in_edges) = shared.split_at_mut(net.point_count());
    let grain = (4096 / (n * n)).max(1);

    // The centres of the cells along each side of each face. The edges read this compact copy, since reading them
    // from `in_faces` would miss the cache.
    let mut rims: Vec<Vec3> = bytemuck::zeroed_vec(net.faces.len() * 4 * n);
    let blocks = in_faces.par_chunks_mut((2 * n - 1).pow(2)).zip(rims.par_chunks_mut(4 * n));
    blocks.with_min_len(grain).enumerate().for_each_init(Scratch::default, |scratch, (face, (block, rim))| {
        if n == 1 {
            let sum: Vec3 = net.faces.points(face).iter().map(|&point| points[point as usize]).sum();
            block[0] = sum / net.faces.range(face).len() as f32;
        } else {
            scratch.refine_inside(old, face, points, block);
        }
        for (side, centres) in rim.chunks_exact_mut(n).enumerate() {
            for (cell, centre) in centres.iter_mut().enumerate() {
                let (column, row) = new.turned(side, 2 * cell + 1, 1);
                *centre = block[(row - 1) * (2 * n - 1) + column - 1];
            }
        }
    });
    let centre = |corner: usize, cell: usize| rims[(4 * net.face_of[corner] as usize + corner % 4) * n + cell];
    let is_border = |edge: usize| net.corners_at_edge.get(edge).len() == 1;

    in_edges.par_chunks_mut(2 * n - 1).with_min_len(grain).enumerate().for_each(|(edge, block)| {
        let corners = net.corners_at_edge.get(edge).iter().map(|&corner| corner as usize);
        let (now, next) = (&sharpness.segments[edge * n..][..n], &next.segments[2 * edge * n..][..2 * n]);
        let from_corner = |corner: usize, steps: usize, of: usize| {
            if net.ends[corner].is_multiple_of(2) { steps } else { of - steps }
        };
        let is_triangle = |corner: &usize| {
            n == 1 && rules.smooth_triangles && net.faces.range(net.face_of[*corner] as usize).len() == 3
        };
        let triangles = if corners.len() == 2 { corners.clone().filter(is_triangle).count() } else { 0 };
        let at = |steps: usize| points[old.along(2 * edge as u32, steps)];
        let mut behind = Vec3::ZERO;
        for k in 0..n {
            let ahead: Vec3 = corners.clone().map(|corner| centre(corner, from_corner(corner, k, n - 1))).sum();
            let stays_sharp = next[2 * k] > 0.0 && next[2 * k + 1] > 0.0;
            block[2 * k] = rules::edge_point(
                at(k).midpoint(at(k + 1)),
                ahead / corners.len() as f32,
                triangles,
                now[k],
                stays_sharp,
            );
            if k > 0 {
                let mut spokes = [Spoke::default(); 4];
                spokes[0] = Spoke { far_end: at(k - 1), sharpness: now[k - 1], next_sharpness: next[2 * k - 1] };
                spokes[1] = Spoke { far_end: at(k + 1), sharpness: now[k], next_sharpness: next[2 * k] };
                // An edge that has other than two faces is infinitely sharp, and never reads these.
                spokes[2..].iter_mut().zip(corners.clone()).for_each(|(spoke, corner)| {
                    spoke.far_end = points[old.inward(corner, from_corner(corner, k, n), 1)]
                });
                block[2 * k - 1] = if pins_borders && is_border(edge) {
                    at(k)
                } else {
                    rules::vertex_point(at(k), 0.0, &spokes, behind + ahead)
                };
            }
            behind = ahead;
        }
    });
    at_points.par_iter_mut().with_min_len(512).enumerate().for_each_init(Vec::new, |spokes, (point, out)| {
        old.spokes(point, points, sharpness, Some(&next), spokes);
        let centres = net.corners_at_point.get(point).iter().map(|&corner| centre(corner as usize, 0)).sum();
        let is_pinned = pins_borders && net.ends_at_point.get(point).iter().any(|&end| is_border(end as usize / 2));
        *out = if is_pinned {
            points[point]
        } else {
            rules::vertex_point(points[point], sharpness.points[point], spokes, centres)
        };
    });
    (out, next)
}

fn soften(grid: Grid, sharpness: &Sharpness, chaikin: bool) -> Sharpness {
    let (net, n, now) = (grid.net, grid.n, &sharpness.segments);
    let mut segments = vec![0.0; 2 * now.len()];
    for (index, &value) in now.iter().enumerate().filter(|(_, value)| **value > 0.0) {
        for side in 0..2 {
            segments[2 * index + side] = if index % n == side * (n - 1) {
                let around = net.ends_at_point.get(net.edges[index / n][side] as usize).iter();
                rules::soften_at(value, around.map(|&end| now[grid.segment(end, 0)]), chaikin)
            } else {
                rules::soften_at(value, [value, now[index + 2 * side - 1]].into_iter(), chaikin)
            };
        }
    }
    Sharpness { points: sharpness.points.iter().map(|&value| rules::soften(value)).collect(), segments }
}

#[derive(Default)]
struct Scratch {
    indices: Vec<u32>,
    points: Vec<Vec3A>,
    centres: Vec<Vec3A>,
}

impl Scratch {
    /// The (2n - 1)² new points inside one quad.
    fn refine_inside(&mut self, grid: Grid, face: usize, points: &[Vec3], out: &mut [Vec3]) {
        let n = grid.n;
        grid.indices(face, &mut self.indices);
        self.points.clear();
        self.points.extend(self.indices.iter().map(|&index| Vec3A::from(points[index as usize])));
        let row = |row: usize| &self.points[row * (n + 1)..][..n + 1];
        self.centres.clear();
        for j in 0..n {
            self.centres
                .extend(row(j).windows(2).zip(row(j + 1).windows(2)).map(|(a, b)| (a[0] + a[1] + b[0] + b[1]) * 0.25));
        }
        for (index, out) in out.chunks_exact_mut(2 * n - 1).enumerate() {
            let j = index / 2;
            let (above, below, centres) = (row(j), row(j + 1), &self.centres[j * n..][..n]);
            let (pairs, last) = out.as_chunks_mut::<2>();
            if index % 2 == 0 {
                for (i, pair) in pairs.iter_mut().enumerate() {
                    *pair = [centres[i], (above[i + 1] + below[i + 1] + centres[i] + centres[i + 1]) * 0.25]
                        .map(Vec3::from);
                }
                last[0] = centres[n - 1].into();
            } else {
                let (further, lower) = (row(j + 2), &self.centres[(j + 1) * n..][..n]);
                let on_edge = |i: usize| (below[i] + below[i + 1] + centres[i] + lower[i]) * 0.25;
                for (i, pair) in pairs.iter_mut().enumerate() {
                    let around = below[i]
                        + below[i + 2]
                        + above[i + 1]
                        + further[i + 1]
                        + (centres[i] + centres[i + 1] + lower[i] + lower[i + 1]);
                    *pair = [on_edge(i), below[i + 1] * 0.5 + around * 0.0625].map(Vec3::from);
                }
                last[0] = on_edge(n - 1).into();
            }
        }
    }
}
