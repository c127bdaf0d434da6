//! Positions and normals on the limit surface.

use glam::{Vec3, Vec3A};
use rayon::prelude::*;

use super::rules::{self, Rule, Spoke};
use super::surface::Surface;

impl Surface {
    /// In the grid's numbering.
    pub fn limit_points(&self) -> Vec<Vec3> {
        let (grid, net, n, points) = (self.grid(), &self.net, self.n, &self.points[..]);
        let mut out = points.to_vec();
        let (shared, in_faces) = out.split_at_mut(grid.first_in_faces());
        let (at_points, in_edges) = shared.split_at_mut(net.point_count());
        at_points.par_iter_mut().enumerate().for_each_init(Vec::new, |spokes, (point, out)| {
            grid.spokes(point, points, &self.sharpness, None, spokes);
            let diagonals =
                net.corners_at_point.get(point).iter().map(|&corner| points[grid.inward(corner as usize, 1, 1)]).sum();
            *out = rules::limit_point(points[point], self.sharpness.points[point], spokes, diagonals);
        });
        if n == 1 {
            return out;
        }
        in_edges.par_chunks_mut(n - 1).enumerate().for_each(|(edge, block)| {
            for (k, out) in (1..).zip(block) {
                let (mut spokes, mut diagonals) = ([Spoke::default(); 4], Vec3::ZERO);
                for (side, spoke) in spokes[..2].iter_mut().enumerate() {
                    spoke.far_end = points[grid.along(2 * edge as u32, k + 2 * side - 1)];
                    spoke.sharpness = self.sharpness.segments[edge * n + k + side - 1];
                }
                for (spoke, corner) in
                    spokes[2..].iter_mut().zip(net.corners_at_edge.get(edge).iter().map(|&corner| corner as usize))
                {
                    let steps = if net.ends[corner].is_multiple_of(2) { k } else { n - k };
                    spoke.far_end = points[grid.inward(corner, steps, 1)];
                    diagonals += points[grid.inward(corner, steps - 1, 1)] + points[grid.inward(corner, steps + 1, 1)];
                }
                *out = rules::limit_point(*out, 0.0, &spokes, diagonals);
            }
        });
        in_faces.par_chunks_mut((n - 1).pow(2)).enumerate().for_each_init(Vec::new, |indices, (face, block)| {
            grid.indices(face, indices);
            for (index, out) in block.iter_mut().enumerate() {
                let line = |row: usize| {
                    spline([0, 1, 2].map(|k| {
                        points[indices[(index / (n - 1) + row) * (n + 1) + index % (n - 1) + k] as usize].into()
                    }))
                };
                *out = (spline([0, 1, 2].map(line)) / 36.0).into();
            }
        });
        out
    }

    /// For each patch's own points, so that they differ across a sharp edge.
    pub fn limit_normals(&self) -> Vec<Vec3> {
        let (grid, n) = (self.grid(), self.n);
        let points = (0..self.net.point_count()).into_par_iter().with_min_len(1024);
        let at_points: Vec<Option<Vec3>> = points.map(|point| self.normal_at_point(point)).collect();
        let at_corner = |corner: usize| {
            at_points[self.net.faces.corners[corner] as usize].unwrap_or_else(|| self.normal_at_corner(corner))
        };
        self.per_patch(self.patch_size(), |face, block: &mut [Vec3], indices| {
            grid.indices(face, indices);
            let at = |index: usize| Vec3A::from(self.points[indices[index] as usize]);
            let fallback = self.cage.face_vector(face).normalize_or(Vec3::Y);
            for row in 1..n {
                // Each column of three points gives its spline's value and its slope.
                let column = |k: usize| {
                    let line = [row - 1, row, row + 1].map(|row| at(row * (n + 1) + k));
                    (spline(line), line[2] - line[0])
                };
                let (mut left, mut middle) = (column(0), column(1));
                for k in 1..n {
                    let right = column(k + 1);
                    block[row * (n + 1) + k] = (right.0 - left.0)
                        .cross(spline([left.1, middle.1, right.1]))
                        .normalize_or(fallback.into())
                        .into();
                    (left, middle) = (middle, right);
                }
            }
            for corner in 4 * face..4 * face + 4 {
                for steps in 0..n {
                    let (column, row) = grid.turned(corner, steps, 0);
                    let normal = if steps == 0 { at_corner(corner) } else { self.normal_on_side(corner, steps) };
                    block[row * (n + 1) + column] = normal.normalize_or(fallback);
                }
            }
        })
    }

    fn is_sharp(&self, corner: usize, steps: usize) -> bool {
        self.sharpness.segments[self.grid().segment(self.net.ends[corner], steps)] > 0.0
    }

    fn normal_on_side(&self, corner: usize, steps: usize) -> Vec3 {
        let grid = self.grid();
        let around = [steps - 1, steps, steps + 1];
        let on_edge = around.map(|steps| Vec3A::from(self.points[grid.along(self.net.ends[corner], steps)]));
        let inside = around.map(|steps| Vec3A::from(self.points[grid.inward(corner, steps, 1)]));
        let slope = |line: [Vec3A; 3]| line[2] - line[0];
        match self.net.twin(corner).filter(|_| !self.is_sharp(corner, steps - 1) || !self.is_sharp(corner, steps)) {
            Some(twin) => {
                let outside = around.map(|steps| Vec3A::from(self.points[grid.inward(twin, self.n - steps, 1)]));
                spline([outside, on_edge, inside].map(slope)).cross(spline(inside) - spline(outside)).into()
            }
            None => slope(on_edge).cross(spline(inside) - spline(on_edge)).into(),
        }
    }

    /// The normal that all its corners share, if they make one smooth turn around it.
    fn normal_at_point(&self, point: usize) -> Option<Vec3> {
        let (net, around) = (&self.net, self.net.corners_at_point.get(point));
        let first = *around.first()? as usize;
        let clockwise = |&corner: &usize| Some(net.next(net.twin(corner).filter(|_| !self.is_sharp(corner, 0))?));
        let turn = std::iter::successors(clockwise(&first), clockwise)
            .take(around.len())
            .position(|corner| corner == first)?;
        (turn + 1 == around.len()).then(|| self.normal_at_corner(first))
    }

    fn normal_at_corner(&self, corner: usize) -> Vec3 {
        let (grid, net, point) = (self.grid(), &self.net, self.net.faces.corners[corner] as usize);
        let edges = net.ends_at_point.get(point).iter().map(|&end| self.sharpness.segments[grid.segment(end, 0)]);
        let rule = rules::rule(self.sharpness.points[point], edges);
        let is_wall = |corner: usize, steps: usize| rule != Rule::Smooth && self.is_sharp(corner, steps);
        let clockwise = |&corner: &usize| Some(net.next(net.twin(corner).filter(|_| !is_wall(corner, 0))?));
        let counter_clockwise = |&corner: &usize| {
            Some(net.previous(corner))
                .filter(|&before| !is_wall(before, self.n - 1))
                .and_then(|before| net.twin(before))
        };
        // A full turn starts from the same corner for every face, so that all get the same bits.
        let around = net.corners_at_point.get(point);
        let behind: Vec<usize> = std::iter::successors(Some(corner), clockwise).take(around.len() + 1).collect();
        let first = if behind.len() > around.len() { around[0] as usize } else { behind[behind.len() - 1] };
        let quad = |corner: usize| {
            [(1, 0), (1, 1), (0, 1)]
                .map(|(steps, depth)| self.points[grid.inward(corner, steps, depth)] - self.points[point])
        };
        let fan = std::iter::successors(Some(first), counter_clockwise).take(around.len());
        rules::limit_normal(rule, &Vec::from_iter(fan.map(quad)))
    }
}

/// Six times a cubic B-spline's value at the middle of three control points.
#[inline]
fn spline([a, b, c]: [Vec3A; 3]) -> Vec3A {
    a + c + b * 4.0
}
