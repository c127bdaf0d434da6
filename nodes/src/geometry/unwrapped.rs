//! Which place on a mesh each texel of its UV layout shows.

use std::ops::Range;

use glam::{Vec2, Vec3, Vec4, Vec4Swizzles};
use kiln_graph::eval::Progress;
use kiln_graph::value::mesh::{Triangles, names};
use kiln_graph::value::{Footprint, Image, Mesh, Stored};
use kiln_graph::{Result, fail, memory};
use rayon::prelude::*;

use super::gutter::{self, Block, Edge, centre_of};
use super::uv_squares::{self, Gathered, Triangle};

/// Rows that one thread takes at a time.
const BAND: usize = 16;
/// Texels of a row that are passed over together once all are taken.
const STRETCH: usize = 64;
/// In place of a triangle.
const EMPTY: u32 = u32::MAX;
const X: usize = 0;
const Y: usize = 1;

#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
struct Texel {
    triangle: u32,
    weights: Vec3,
}

pub struct Unwrapped {
    texels: Vec<Texel>,
    triangles: Triangles,
    /// Some faces lie outside the first square, so only a map that repeats reaches them.
    pub repeats: bool,
}

impl Stored for Unwrapped {
    fn measure(&self, footprint: &mut Footprint) {
        footprint.other_bytes += size_of_val(&self.texels[..]) + 16 * self.triangles.faces.len();
    }
}

impl Unwrapped {
    /// Texels within `gutter` of an island show the nearest point of its edge. Faces that lie whole squares aside get
    /// the texels that those in the first square leave.
    pub fn new(mesh: &Mesh, uv_set: usize, size: [usize; 2], gutter: usize, progress: &Progress) -> Result<Self> {
        Self::of_some(mesh, |Gathered { home, moved }| [home, moved].concat(), uv_set, size, gutter, progress)
    }

    /// The same for only the faces that lie aside.
    pub fn aside(mesh: &Mesh, uv_set: usize, size: [usize; 2], gutter: usize, progress: &Progress) -> Result<Self> {
        Self::of_some(mesh, |gathered| gathered.moved, uv_set, size, gutter, progress)
    }

    fn of_some(
        mesh: &Mesh,
        choose: fn(Gathered) -> Vec<(u32, Triangle)>,
        uv_set: usize,
        [width, height]: [usize; 2],
        gutter: usize,
        progress: &Progress,
    ) -> Result<Self> {
        Image::check_size(width, height)?;
        memory::check(width * height, size_of::<Texel>())?;
        let Some(uvs) = mesh.attribute(&names::uv(uv_set)) else {
            fail!("the mesh has no UV set {uv_set}; Unwrap makes one")
        };
        let triangles = mesh.triangles();
        let size = Vec2::new(width as f32, height as f32);
        let place = |face: u32, corner: u32| uvs.get(mesh.element(uvs.domain, face as usize, corner as usize)).xy();
        let flat = triangles.corners.iter().zip(&triangles.faces);
        let flat = Vec::from_iter(flat.map(|(corners, &face)| corners.map(|corner| place(face, corner))));
        let gathered = uv_squares::gather(&flat);
        let repeats = !gathered.moved.is_empty();
        let in_texels = |(triangle, corners): (u32, Triangle)| (triangle, corners.map(|uv| uv * size));
        let (originals, flat): (Vec<u32>, Vec<Triangle>) = choose(gathered).into_iter().map(in_texels).unzip();
        progress.check()?;

        let reach = gutter as f32 + 0.01;
        let mut bands = vec![Members::default(); height.div_ceil(BAND)];
        let bands_of = |rows: Range<usize>| rows.start / BAND..rows.end.div_ceil(BAND);
        let mut seen = uv_squares::Seen::default();
        for (triangle, corners) in (0..).zip(&flat).filter(|(_, corners)| !seen.repeats(*corners)) {
            for band in &mut bands[bands_of(span(corners, Y, 0.0, height))] {
                band.triangles.push(triangle);
            }
        }
        progress.check()?;
        for edge in gutter::outline(&flat) {
            for band in &mut bands[bands_of(span(&edge.ends, Y, reach, height))] {
                band.edges.push(Edge { face: originals[edge.face as usize], ..edge });
            }
        }

        let mut texels: Vec<Texel> = bytemuck::zeroed_vec(width * height);
        texels.par_chunks_mut(BAND * width).zip(&bands).enumerate().try_for_each(|(index, (texels, members))| {
            let rows = index * BAND..height.min((index + 1) * BAND);
            let mut band = Band::new(texels, width, rows.clone());
            for &triangle in &members.triangles {
                progress.check()?;
                band.cover(originals[triangle as usize], flat[triangle as usize]);
            }
            gutter::fill(&mut band, &Block { columns: 0..width, rows }, &members.edges, reach);
            progress.check()
        })?;
        Ok(Self { texels, triangles, repeats })
    }

    /// Which of the mesh's triangles a texel shows, and the share of each corner.
    pub fn shown_at(&self, texel: usize) -> Option<(u32, Vec3)> {
        let Texel { triangle, weights } = self.texels[texel];
        (triangle != EMPTY).then_some((triangle, weights))
    }

    pub fn covers(&self, texel: usize) -> bool {
        self.texels[texel].triangle != EMPTY
    }

    /// [`Self::blend`] for texels that are covered. Neighbours mostly share a triangle, whose corners are then read once.
    pub fn blend_each(&self, texels: &[usize], value: impl Fn(usize, usize) -> Vec4) -> impl Iterator<Item = Vec4> {
        let (mut last, mut corners) = (EMPTY, [Vec4::ZERO; 3]);
        texels.iter().map(move |&texel| {
            let Texel { triangle, weights } = self.texels[texel];
            if triangle != last {
                last = triangle;
                let face = self.triangles.faces[triangle as usize] as usize;
                corners = self.triangles.corners[triangle as usize].map(|corner| value(face, corner as usize));
            }
            Vec4::ZERO + corners[0] * weights.x + corners[1] * weights.y + corners[2] * weights.z
        })
    }

    /// Mixes what `value` gives for a face and a corner, over the triangle that a texel shows.
    pub fn blend(&self, texel: usize, value: impl Fn(usize, usize) -> Vec4) -> Option<Vec4> {
        let Texel { triangle, weights } = self.texels[texel];
        let corners = self.triangles.corners.get(triangle as usize)?;
        let face = self.triangles.faces[triangle as usize] as usize;
        Some(
            corners.iter().zip(weights.to_array()).map(|(&corner, weight)| value(face, corner as usize) * weight).sum(),
        )
    }
}

/// The columns or rows whose centres are within `reach` of the box around some points.
fn span(points: &[Vec2], axis: usize, reach: f32, size: usize) -> Range<usize> {
    let least = points.iter().map(|point| point[axis]).fold(f32::INFINITY, f32::min);
    let most = points.iter().map(|point| point[axis]).fold(f32::NEG_INFINITY, f32::max);
    let end = ((most + reach + 0.5) as usize).min(size);
    ((least - reach + 0.5) as usize).min(end)..end
}

/// What reaches into a band.
#[derive(Clone, Default)]
struct Members {
    triangles: Vec<u32>,
    edges: Vec<Edge>,
}

struct Band<'a> {
    texels: &'a mut [Texel],
    width: usize,
    rows: Range<usize>,
    /// For each row, how many texels are empty in each stretch. Where islands overlap, most stretches are soon full.
    room: Vec<Vec<u8>>,
}

impl<'a> Band<'a> {
    fn new(texels: &'a mut [Texel], width: usize, rows: Range<usize>) -> Self {
        texels.fill(Texel { triangle: EMPTY, weights: Vec3::ZERO });
        let row = Vec::from_iter((0..width).step_by(STRETCH).map(|first| STRETCH.min(width - first) as u8));
        Self { texels, width, room: vec![row; rows.len()], rows }
    }

    fn index(&self, x: usize, y: usize) -> usize {
        (y - self.rows.start) * self.width + x
    }

    /// Gives a triangle the texels inside it that no other has.
    fn cover(&mut self, triangle: u32, corners: [Vec2; 3]) {
        let [a, b, c] = corners;
        let area = (b - a).perp_dot(c - a);
        if area == 0.0 {
            return;
        }
        let rows = span(&corners, Y, 0.0, self.rows.end);
        let columns = span(&corners, X, 0.0, self.width);
        for y in rows.start.max(self.rows.start)..rows.end {
            let row = &mut self.texels[(y - self.rows.start) * self.width..][..self.width];
            let stretches = self.room[y - self.rows.start].iter_mut().enumerate();
            let stretches = stretches.take(columns.end.div_ceil(STRETCH)).skip(columns.start / STRETCH);
            for (stretch, room) in stretches.filter(|(_, room)| **room > 0) {
                let first = columns.start.max(stretch * STRETCH);
                let texels = (first..).zip(&mut row[first..columns.end.min((stretch + 1) * STRETCH)]);
                for (x, texel) in texels.filter(|(_, texel)| texel.triangle == EMPTY) {
                    let [a, b, c] = corners.map(|corner| corner - centre_of(x, y));
                    let weights = Vec3::new(b.perp_dot(c), c.perp_dot(a), a.perp_dot(b)) / area;
                    if weights.min_element() >= 0.0 {
                        *texel = Texel { triangle, weights };
                        *room -= 1;
                    }
                }
            }
        }
    }
}

impl gutter::Texels for Band<'_> {
    fn is_empty(&self, x: usize, y: usize) -> bool {
        self.texels[self.index(x, y)].triangle == EMPTY
    }

    fn show(&mut self, x: usize, y: usize, edge: &Edge, share: f32) {
        let mut weights = Vec3::ZERO;
        weights[usize::from(edge.side)] = 1.0 - share;
        weights[usize::from(edge.side + 1) % 3] = share;
        self.texels[self.index(x, y)] = Texel { triangle: edge.face, weights };
    }
}
