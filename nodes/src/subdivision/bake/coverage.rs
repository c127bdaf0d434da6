//! Which place on which patch each texel shows. It is found once, in UV space with no rays, and serves every map.

use glam::{Vec2, Vec3, Vec3A};
use kiln_graph::value::{Footprint, Stored};
use rayon::prelude::*;

use super::layout::Layout;
use crate::mesh::bvh::along_segment;
use crate::subdivision::surface::Surface;

/// Rows that one thread takes at a time.
const BAND: usize = 32;
const SLACK: f32 = 1e-4;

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
pub struct Spot {
    first: usize,
    stride: usize,
    within: Vec2,
}

impl Spot {
    #[inline]
    pub fn read(&self, field: &[Vec3]) -> Vec3 {
        let row = |first: usize| Vec3A::from(field[first]).lerp(field[first + 1].into(), self.within.x);
        row(self.first).lerp(row(self.first + self.stride), self.within.y).into()
    }

    /// The nearest value of a field that cannot be blended.
    pub fn pick<T: Copy>(&self, field: &[T]) -> T {
        field[self.first]
    }
}

/// The patches, and the sides of patches on an island's border, that reach into a band of rows.
type Reaching = (Vec<usize>, Vec<(usize, usize)>);

impl Coverage {
    /// Texels within `gutter` of an island show the nearest point of its edge.
    pub fn new(surface: &Surface, layout: &Layout, resolution: usize, gutter: usize) -> Self {
        let (width, height) = (resolution * layout.udim.columns() as usize, resolution * layout.udim.rows() as usize);
        let quads: Vec<[Vec2; 4]> =
            surface.patches.iter().map(|&face| layout.texels(surface, face as usize, resolution)).collect();
        let mut bands = vec![(Vec::new(), Vec::new()); height.div_ceil(BAND)];
        for (patch, (quad, &face)) in quads.iter().zip(&surface.patches).enumerate() {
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
                    bands[touched(&[quad[side], quad[(side + 1) % 4]], gutter as f32)]
                        .iter_mut()
                        .for_each(|band| band.1.push((patch, side)));
                }
            }
        }

        let mut texels: Vec<Texel> = bytemuck::zeroed_vec(width * height);
        let fill = |(index, (texels, (patches, borders))): (usize, (&mut [Texel], &Reaching))| {
            let mut band = Band { top: index * BAND, width, texels };
            let clashes: usize = patches.iter().map(|&patch| band.fill(patch, quads[patch])).sum();
            band.fill_gutter(borders, &quads, gutter as f32);
            clashes
        };
        let clashes: usize = texels.par_chunks_mut(BAND * width).zip(&bands).enumerate().map(fill).sum();
        Self { width, height, overlaps: clashes > resolution * resolution / 5000, texels, n: surface.n }
    }

    /// `N` values a texel. Texels that show nothing get `blank`.
    pub fn paint<T: bytemuck::Pod + Send + Sync, const N: usize>(
        &self,
        blank: [T; N],
        shade: impl Fn(&Spot) -> [T; N] + Sync,
    ) -> Vec<T> {
        let (n, mut image) = (self.n, bytemuck::zeroed_vec::<T>(N * self.texels.len()));
        image.par_chunks_mut(N * self.width).zip(self.texels.par_chunks(self.width)).for_each(|(row, texels)| {
            for (out, texel) in row.as_chunks_mut::<N>().0.iter_mut().zip(texels) {
                let at = texel.place.map(|share| f32::from(share) * (n as f32 / 65_535.0));
                let [column, row] = at.map(|steps| (steps as u32).min(n as u32 - 1));
                *out = texel.patch.checked_sub(1).map_or(blank, |patch| {
                    let first = (patch as usize * (n + 1) + row as usize) * (n + 1) + column as usize;
                    shade(&Spot { first, stride: n + 1, within: Vec2::new(at[0] - column as f32, at[1] - row as f32) })
                });
            }
        });
        image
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
        let (across, down, twist, mut clashes) = (b - a, d - a, a - b + c - d, 0);
        let (square, base, columns) = (twist.perp_dot(down), across.perp_dot(down), span(&quad, 0, 0.0, self.width));
        for y in self.rows(&quad, 0.0) {
            for (x, texel) in columns.clone().zip(&mut self.texels[(y - self.top) * self.width..][columns.clone()]) {
                let from_a = Vec2::new(x as i32 as f32 + 0.5, y as i32 as f32 + 0.5) - a;
                let (linear, constant) = (base + from_a.perp_dot(twist), from_a.perp_dot(across));
                // This form of the quadratic's roots stays exact as the quad becomes a parallelogram.
                let half = -0.5 * (linear + (linear * linear - 4.0 * square * constant).sqrt().copysign(linear));
                let place = |t: f32| {
                    let row = across + twist * t;
                    Some(Vec2::new((from_a - down * t).dot(row) / row.length_squared(), t))
                        .filter(|place| (place - 0.5).abs().cmple(Vec2::splat(0.5 + SLACK)).all())
                };
                if let Some(place) = place(constant / half).or_else(|| place(half / square)) {
                    clashes += usize::from(texel.patch != 0 && (place - 0.5).abs().max_element() < 0.48);
                    *texel = Texel::new(patch, place);
                }
            }
        }
        clashes
    }

    fn fill_gutter(&mut self, borders: &[(usize, usize)], quads: &[[Vec2; 4]], gutter: f32) {
        if borders.is_empty() {
            return;
        }
        let mut nearest: Vec<f32> =
            self.texels.iter().map(|texel| if texel.patch == 0 { gutter * gutter } else { 0.0 }).collect();
        for &(patch, side) in borders {
            let ends @ [from, to] = [quads[patch][side], quads[patch][(side + 1) % 4]];
            for y in self.rows(&ends, gutter) {
                // Only the stretch of the edge that is near this row.
                let near =
                    |offset: f32| from.lerp(to, ((y as f32 + 0.5 + offset - from.y) / (to.y - from.y)).clamp(0.0, 1.0));
                let stretch = if from.y == to.y { ends } else { [near(-gutter), near(gutter)] };
                for x in span(&stretch, 0, gutter, self.width) {
                    let (index, at) = ((y - self.top) * self.width + x, Vec2::new(x as f32 + 0.5, y as f32 + 0.5));
                    if nearest[index] > 0.0 {
                        let share = along_segment(at.extend(0.0), from.extend(0.0), to.extend(0.0));
                        let distance = at.distance_squared(from.lerp(to, share));
                        if distance < nearest[index] {
                            let place = [(share, 0.0), (1.0, share), (1.0 - share, 1.0), (0.0, 1.0 - share)][side];
                            (nearest[index], self.texels[index]) = (distance, Texel::new(patch, place.into()));
                        }
                    }
                }
            }
        }
    }
}
