//! Reads a material's map as its average over a footprint of any size, as a GPU's anisotropic filter does.
//!
//! A footprint is covered by a few taps in the level whose texels are about half its width. Each texel counts as much
//! as it shows, so what is cut away lends no colour.

use std::sync::OnceLock;

use glam::{Vec2, Vec4, Vec4Swizzles};
use kiln_graph::value::{Alpha, Image, Material, Role, Texture};

use super::maps::Map;
use super::texels::{bilinear, size_of_image};
use crate::random::Random;

/// How many times smaller a side of the first level is. A level of half the size would take more memory than the map.
const FIRST_SHRINK: usize = 4;
/// A footprint is at least this many texels wide in the level that it reads.
const MIN_WIDTH: f32 = 1.5;
/// Bilinear taps overlap, so a footprint may be longer by this many texels than it has taps.
const TAP_OVERLAP: f32 = 0.4;
/// A longer footprint reads a smaller level than its width asks for.
const MAX_ANISOTROPY: f32 = 6.0;
const MAX_TAPS: f32 = 36.0;
/// Holes are too fine to be drawn where a footprint's cover differs by less than this from that of a wider one.
const EVEN_COVER: f32 = 0.1;
/// A place that shows less than this has no colour of its own.
const MIN_COVER: f32 = 1e-4;

/// Its two sides, in UV.
pub type Parallelogram = [Vec2; 2];

/// How much of each texel shows.
#[derive(PartialEq)]
struct Mask {
    /// Its alpha is read.
    image: Image,
    /// `None` where it blends.
    cutoff: Option<f32>,
}

impl Mask {
    /// `None` where all shows, or where the colour map lies otherwise than `texture`.
    fn of(material: &Material, texture: &Texture) -> Option<Self> {
        let color = material.base_color_map.as_ref().filter(|color| color.image.channels == 4)?;
        let cutoff = match material.alpha {
            Alpha::Opaque => return None,
            Alpha::Cutout(cutoff) => Some(cutoff / material.base_color.w.max(f32::MIN_POSITIVE)),
            Alpha::Blend => None,
        };
        lie_alike(color, texture).then(|| Self { image: color.image.clone(), cutoff })
    }

    /// For the texel at an index of `map`, which may be of another size.
    fn cover(&self, map: &Image, index: usize) -> f32 {
        let index = if [map.width, map.height] == [self.image.width, self.image.height] {
            index
        } else {
            let centre = Vec2::new((index % map.width) as f32, (index / map.width) as f32) + 0.5;
            self.image.index_at(centre / size_of_image(map))
        };
        let alpha = self.image.stored(index).w;
        self.cutoff.map_or(alpha, |cutoff| f32::from(alpha >= cutoff))
    }
}

/// Whether two maps have the same coordinates at each place on a mesh.
pub fn lie_alike(a: &Texture, b: &Texture) -> bool {
    a.uv_set == b.uv_set && a.transform == b.transform && a.wrap == b.wrap
}

pub struct Mipmapped {
    pub texture: Texture,
    mask: Option<Mask>,
    /// Premultiplied by cover, down to one texel. They are made when a footprint first needs them.
    levels: OnceLock<Vec<Image>>,
}

impl Mipmapped {
    pub fn of(material: &Material, map: Map) -> Option<Self> {
        let texture = map.of(material)?.clone();
        Some(Self { mask: Mask::of(material, &texture), texture, levels: OnceLock::new() })
    }

    /// About the memory that its levels take, once they are made.
    pub fn bytes(&self) -> usize {
        self.texture.image.texel_count() * size_of::<Vec4>() / (FIRST_SHRINK * FIRST_SHRINK) * 4 / 3
    }

    /// The average around `uv`. A hole has the colour of what is near it, so that no later filter darkens its rim.
    pub fn average(&self, uv: Vec2, footprint: Parallelogram) -> Vec4 {
        let mean = self.premultiplied_mean(uv, footprint);
        let Some(mask) = &self.mask else { return mean };
        let color = if mean.w > MIN_COVER { mean / mean.w } else { self.nearest_color(uv) };
        color.with_w(if mask.cutoff.is_some() { self.cut_alpha(uv, footprint, mean.w) } else { mean.w })
    }

    /// A cut-out keeps its outline. Holes that are too fine to have one are dithered, which keeps their share.
    fn cut_alpha(&self, uv: Vec2, footprint: Parallelogram, cover: f32) -> f32 {
        if self.is_minified(footprint)
            && (0.01..0.99).contains(&cover)
            && (self.premultiplied_mean(uv, footprint.map(|side| 3.0 * side)).w - cover).abs() < EVEN_COVER
        {
            return f32::from(Random::new(bytemuck::cast(uv)).unit() < cover);
        }
        self.texture.sample(uv).w
    }

    fn nearest_color(&self, uv: Vec2) -> Vec4 {
        let wrapped = self.texture.wrapped(uv);
        let mut means = self.levels().iter().map(|level| level.sample(wrapped));
        means.find(|mean| mean.w > MIN_COVER).map_or_else(|| self.texture.sample(uv), |mean| mean / mean.w)
    }

    #[inline]
    fn premultiplied(&self, index: usize) -> Vec4 {
        let texel = self.texture.image.linear(index);
        match &self.mask {
            Some(mask) => texel.xyz().extend(1.0) * mask.cover(&self.texture.image, index),
            None => texel,
        }
    }

    fn premultiplied_mean(&self, uv: Vec2, footprint: Parallelogram) -> Vec4 {
        let image = &self.texture.image;
        let [first, second] = footprint.map(|side| (side * size_of_image(image)).length());
        let width = first.min(second).max(first.max(second) / MAX_ANISOTROPY);
        let shrink = (width / (MIN_WIDTH * FIRST_SHRINK as f32)) as u32;
        let wrap = self.texture.wrap;
        if let Some(level) = shrink.checked_ilog2() {
            let levels = self.levels();
            let level = &levels[(level as usize).min(levels.len() - 1)];
            mean_of_taps(level, uv, footprint, |at| bilinear(level, wrap, at, |index| level.stored(index)))
        } else if self.is_minified(footprint) {
            mean_of_taps(image, uv, footprint, |at| bilinear(image, wrap, at, |index| self.premultiplied(index)))
        } else {
            self.texture.sample_with(uv, |index| self.premultiplied(index))
        }
    }

    fn is_minified(&self, footprint: Parallelogram) -> bool {
        footprint.iter().any(|&side| taps_along(side, &self.texture.image) > 1.0)
    }

    /// It works on one thread, as others of the pool may be waiting for it.
    fn levels(&self) -> &[Image] {
        self.levels.get_or_init(|| {
            let mut levels = vec![shrunk(&self.texture.image, FIRST_SHRINK, |index| self.premultiplied(index))];
            while let Some(last) = levels.last().filter(|last| last.texel_count() > 1) {
                levels.push(shrunk(last, 2, |index| last.stored(index)));
            }
            levels
        })
    }
}

fn taps_along(side: Vec2, image: &Image) -> f32 {
    let taps = ((side * size_of_image(image)).length() - TAP_OVERLAP).ceil();
    if taps > 1.0 { taps.min(MAX_TAPS) } else { 1.0 }
}

fn mean_of_taps(image: &Image, uv: Vec2, footprint: Parallelogram, tap: impl Fn(Vec2) -> Vec4) -> Vec4 {
    let counts = footprint.map(|side| taps_along(side, image));
    if counts == [1.0; 2] || image.texel_count() == 1 {
        return tap(uv);
    }
    let offsets = |axis: usize| {
        (0..counts[axis] as u8).map(move |step| ((f32::from(step) + 0.5) / counts[axis] - 0.5) * footprint[axis])
    };
    let row = |start: Vec2| offsets(0).map(|offset| tap(start + offset)).sum::<Vec4>();
    offsets(1).map(|offset| row(uv + offset)).sum::<Vec4>() / (counts[0] * counts[1])
}

/// A box filter over what `read` gives for each of an image's texels. Those at a box's edge count in part.
fn shrunk(image: &Image, times: usize, read: impl Fn(usize) -> Vec4) -> Image {
    let boxes = |before: usize| {
        let after = before.div_ceil(times);
        let shares = |at: usize| {
            // In steps that divide a texel of either size.
            let start = at * before;
            let end = start + before;
            let share = |texel: usize| (end.min((texel + 1) * after) - start.max(texel * after)) as f32 / before as f32;
            Vec::from_iter((start / after..end.div_ceil(after)).map(|texel| (texel, share(texel))))
        };
        Vec::from_iter((0..after).map(shares))
    };
    let [columns, rows] = [image.width, image.height].map(boxes);
    let mut floats = Vec::with_capacity(4 * columns.len() * rows.len());
    for row in &rows {
        for column in &columns {
            let mut sum = Vec4::ZERO;
            for &(y, height) in row {
                for &(x, width) in column {
                    sum += read(y * image.width + x) * (width * height);
                }
            }
            floats.extend(sum.to_array());
        }
    }
    Image::from_floats(columns.len(), rows.len(), Role::Data, floats)
}
