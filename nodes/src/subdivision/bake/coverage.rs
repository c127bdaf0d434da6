//! Which place on which patch each texel shows. It is found once, in UV space with no rays, and serves every map.

use glam::{Vec2, Vec3, Vec3A, Vec4, Vec4Swizzles};
use kiln_graph::Result;
use kiln_graph::eval::Progress;
use kiln_graph::value::{Footprint, Stored};
use rayon::prelude::*;

use super::layout::Layout;
use crate::geometry::gutter::{self, Block, Edge};
use crate::geometry::uv_squares::Seen;
use crate::subdivision::surface::Surface;

/// Rows that one thread takes at a time.
const BAND: usize = 32;
/// Columns that are painted at a time, so that the patches under them stay in the processor's cache.
const TILE: usize = 64;
const SLACK: f32 = 1e-4;

/// Shares of 0 to 1 as whole numbers up to `most`, in the low bits. A sum past 2²³ has no fraction, so this rounds
/// all four in one vector instruction.
#[inline(always)]
pub fn quantized(shares: Vec4, most: u16) -> [u32; 4] {
    (shares.clamp(Vec4::ZERO, Vec4::ONE) * f32::from(most) + 8_388_608.0).to_array().map(f32::to_bits)
}

#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
struct Texel {
    /// One more than the patch's index; 0 for none.
    patch: u32,
    place: [u16; 2],
}

impl Texel {
    fn new(patch: usize, place: Vec2) -> Self {
        Self { patch: patch as u32 + 1, place: place.to_array().map(|share| (share * 65_535.0 + 0.5) as u16) }
    }
}

pub struct Coverage {
    pub width: usize,
    pub height: usize,
    /// Whether patches claim the same texels.
    pub overlaps: bool,
    texels: Vec<Texel>,
    n: usize,
}

impl Stored for Coverage {
    fn measure(&self, footprint: &mut Footprint) {
        footprint.other_bytes += size_of_val(&self.texels[..]);
    }
}

/// A place within a cell, from which any field on the patches' own points can be read.
#[derive(Clone, Copy, Default)]
pub struct Spot {
    first: usize,
    stride: usize,
    within: Vec2,
}

impl Spot {
    #[inline(always)]
    pub fn read(&self, field: &[Vec3]) -> Vec3A {
        let row = |first: usize| {
            // Two whole vector loads cover the six numbers.
            let pair: &[f32] = bytemuck::cast_slice(&field[first..first + 2]);
            let (left, right) = (Vec4::from_slice(pair), Vec4::from_slice(&pair[2..]).yzww());
            left + (right - left) * self.within.x
        };
        let (upper, lower) = (row(self.first), row(self.first + self.stride));
        Vec3A::from_vec4(upper + (lower - upper) * self.within.y)
    }

    /// The nearest value of a field that cannot be blended.
    pub fn pick<T: Copy>(&self, field: &[T]) -> T {
        field[self.first]
    }
}

/// The patches, and the sides of patches on an island's border, that reach into a band of rows.
type Reaching = (Vec<usize>, Vec<Edge>);

impl Coverage {
    /// Texels within `gutter` of an island show the nearest point of its edge.
    pub fn new(
        surface: &Surface,
        layout: &Layout,
        resolution: usize,
        gutter: usize,
        progress: &Progress,
    ) -> Result<Self> {
        let (width, height) = (resolution * layout.udim.columns() as usize, resolution * layout.udim.rows() as usize);
        let quads: Vec<[Vec2; 4]> =
            surface.patches.iter().map(|&face| layout.texels(surface, face as usize, resolution)).collect();
        let mut bands = vec![(Vec::new(), Vec::new()); height.div_ceil(BAND)];
        // Of patches that lie on each other, the last shows.
        let mut seen = Seen::default();
        let mut are_hidden = Vec::from_iter(quads.iter().rev().map(|quad| seen.repeats(quad)));
        are_hidden.reverse();
        for (patch, (quad, &face)) in
            quads.iter().zip(&surface.patches).enumerate().filter(|(patch, _)| !are_hidden[*patch])
        {
            let touched = |points: &[Vec2], reach: f32| {
                let rows = span(points, 1, reach, height);
                rows.start / BAND..rows.end.div_ceil(BAND)
            };
            bands[touched(quad, 0.0)].iter_mut().for_each(|band| band.0.push(patch));
            for (side, corner) in (4 * face as usize..).take(4).enumerate().filter(|_| gutter > 0) {
                let is_shown = |twin: usize| surface.patches.binary_search(&surface.net.face_of[twin]).is_ok();
                if surface.net.is_seam(&surface.cage, &layout.uvs, corner, 0.0)
                    || !surface.net.twin(corner).is_some_and(is_shown)
                {
                    let edge = Edge { face: patch as u32, side: side as u8, ends: [quad[side], quad[(side + 1) % 4]] };
                    for band in &mut bands[touched(&edge.ends, gutter as f32)] {
                        band.1.push(edge);
                    }
                }
            }
        }

        let mut texels: Vec<Texel> = bytemuck::zeroed_vec(width * height);
        let fill = |(index, (texels, (patches, borders))): (usize, (&mut [Texel], &Reaching))| {
            progress.check()?;
            let mut band = Band { top: index * BAND, width, texels };
            let mut clashes = 0;
            for some in patches.chunks(64) {
                progress.check()?;
                clashes += some.iter().map(|&patch| band.fill(patch, quads[patch])).sum::<usize>();
            }
            let block = Block { columns: 0..width, rows: band.top..height.min(band.top + BAND) };
            gutter::fill(&mut band, &block, borders, gutter as f32);
            Ok(clashes)
        };
        let clashes: usize =
            texels.par_chunks_mut(BAND * width).zip(&bands).enumerate().map(fill).sum::<Result<_>>()?;
        let overlaps = are_hidden.contains(&true) || clashes > resolution * resolution / 5000;
        Ok(Self { width, height, overlaps, texels, n: surface.n })
    }

    /// `N` values a texel, from its spot and the value of `field` there. Texels that show nothing get `blank`.
    pub fn paint<T: bytemuck::Pod + Send + Sync, const N: usize>(
        &self,
        blank: [T; N],
        progress: &Progress,
        field: &[Vec3],
        shade: impl Fn(&Spot, Vec3A) -> [T; N] + Sync,
    ) -> Result<Vec<T>> {
        let Self { n, width, .. } = *self;
        let mut image = bytemuck::zeroed_vec::<T>(N * self.texels.len());
        let cells_a_share = n as f32 / 65_535.0;
        image.par_chunks_mut(N * BAND * width).zip(self.texels.par_chunks(BAND * width)).try_for_each(
            |(band, texels)| {
                let band = band.as_chunks_mut::<N>().0;
                let mut spots = [Spot::default(); TILE];
                let mut values = [Vec3A::ZERO; TILE];
                for left in (0..width).step_by(TILE) {
                    for (row, texels) in band.chunks_mut(width).zip(texels.chunks(width)) {
                        // Short loops let the processor work on several texels at once, which one long one does not.
                        let texels = &texels[left..width.min(left + TILE)];
                        for (spot, texel) in spots.iter_mut().zip(texels) {
                            let [column, row] = texel.place.map(|share| (i32::from(share) * n as i32) >> 16);
                            let within = Vec2::from(texel.place.map(f32::from)) * cells_a_share
                                - Vec2::new(column as f32, row as f32);
                            *spot = Spot {
                                first: (texel.patch.saturating_sub(1) as usize * (n + 1) + row as usize) * (n + 1)
                                    + column as usize,
                                stride: n + 1,
                                within,
                            };
                        }
                        values
                            .iter_mut()
                            .zip(&spots)
                            .zip(texels)
                            .filter(|(_, texel)| texel.patch != 0)
                            .for_each(|((value, spot), _)| *value = spot.read(field));
                        for ((out, texel), (spot, &value)) in
                            row[left..].iter_mut().zip(texels).zip(spots.iter().zip(&values))
                        {
                            *out = if texel.patch == 0 { blank } else { shade(spot, value) };
                        }
                    }
                }
                progress.check()
            },
        )?;
        Ok(image)
    }
}

/// The texels along an axis whose centres lie within `reach` of the points' extent.
fn span(points: &[Vec2], axis: usize, reach: f32, size: usize) -> std::ops::Range<usize> {
    let (low, high) = points
        .iter()
        .fold((f32::INFINITY, f32::NEG_INFINITY), |(low, high), at| (low.min(at[axis]), high.max(at[axis])));
    let end = ((high + reach + 0.501) as usize).min(size);
    ((low - reach + 0.499) as usize).min(end)..end
}

struct Band<'a> {
    top: usize,
    width: usize,
    texels: &'a mut [Texel],
}

impl Band<'_> {
    fn rows(&self, points: &[Vec2], reach: f32) -> std::ops::Range<usize> {
        let rows = span(points, 1, reach, self.top + self.texels.len() / self.width);
        rows.start.max(self.top)..rows.end
    }

    /// Inverts the quad's bilinear map at each texel. Returns how many texels well inside it were taken already.
    fn fill(&mut self, patch: usize, quad @ [a, b, c, d]: [Vec2; 4]) -> usize {
        let (across, down, twist) = (b - a, d - a, a - b + c - d);
        let (square, base) = (twist.perp_dot(down), across.perp_dot(down));
        let columns = span(&quad, 0, 0.0, self.width);
        let mut clashes = 0;
        for y in self.rows(&quad, 0.0) {
            let row = &mut self.texels[(y - self.top) * self.width..][columns.clone()];
            let up = y as i32 as f32 + 0.5 - a.y;
            // Four texels at a time.
            for (x, texels) in columns.clone().step_by(4).zip(row.chunks_mut(4)) {
                let right = Vec4::new(0.5, 1.5, 2.5, 3.5) + x as i32 as f32 - a.x;
                let linear = base + (right * twist.y - up * twist.x);
                let constant = right * across.y - up * across.x;
                // This form of the quadratic's roots stays exact as the quad becomes a parallelogram.
                let half = -0.5 * (linear + (linear * linear - 4.0 * square * constant).sqrt().copysign(linear));
                let place = |t: Vec4| {
                    let [row_x, row_y] = [across.x + twist.x * t, across.y + twist.y * t];
                    let s =
                        ((right - down.x * t) * row_x + (up - down.y * t) * row_y) / (row_x * row_x + row_y * row_y);
                    let within = |reach: f32| {
                        (s - 0.5).abs().cmple(Vec4::splat(reach)) & (t - 0.5).abs().cmple(Vec4::splat(reach))
                    };
                    (s, t, within(0.5 + SLACK), within(0.48))
                };
                let (mut s, mut t, mut inside, mut deep) = place(constant / half);
                if !inside.all() {
                    let other = place(half / square);
                    (s, t) = (Vec4::select(inside, s, other.0), Vec4::select(inside, t, other.1));
                    (inside, deep) = (inside | other.2, deep | other.3);
                }
                let [s, t] = [s, t].map(|shares| quantized(shares, u16::MAX));
                let (inside, deep) = (inside.bitmask(), deep.bitmask());
                for (lane, texel) in texels.iter_mut().enumerate().take(4).filter(|(lane, _)| inside >> lane & 1 != 0) {
                    clashes += usize::from(texel.patch != 0 && deep >> lane & 1 != 0);
                    *texel = Texel { patch: patch as u32 + 1, place: [s[lane] as u16, t[lane] as u16] };
                }
            }
        }
        clashes
    }
}

impl gutter::Texels for Band<'_> {
    fn is_empty(&self, x: usize, y: usize) -> bool {
        self.texels[(y - self.top) * self.width + x].patch == 0
    }

    fn show(&mut self, x: usize, y: usize, edge: &Edge, share: f32) {
        let place = [(share, 0.0), (1.0, share), (1.0 - share, 1.0), (0.0, 1.0 - share)][usize::from(edge.side)];
        self.texels[(y - self.top) * self.width + x] = Texel::new(edge.face as usize, place.into());
    }
}
