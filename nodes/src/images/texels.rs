//! Filling an image on all cores, and reading one at another size.

use glam::{Vec2, Vec4};
use kiln_graph::eval::Progress;
use kiln_graph::value::{Image, Role, Wrap, unit_to_byte};
use kiln_graph::{Result, memory};
use rayon::prelude::*;

use super::power::to_srgb;

/// All of an image but its values.
#[derive(Clone, Copy)]
pub struct Canvas {
    pub width: usize,
    pub height: usize,
    pub channels: usize,
    pub role: Role,
}

impl Canvas {
    pub fn like(image: &Image) -> Self {
        Self { width: image.width, height: image.height, channels: image.channels, role: image.role }
    }

    pub fn grey(self) -> Self {
        Self { channels: 1, role: Role::Data, ..self }
    }

    pub fn size(self) -> Vec2 {
        Vec2::new(self.width as f32, self.height as f32)
    }

    pub fn uv(self, x: usize, y: usize) -> Vec2 {
        (Vec2::new(x as i32 as f32, y as i32 as f32) + 0.5) / self.size()
    }

    /// A float image from a function of column and row.
    pub fn fill(self, progress: &Progress, texel: impl Fn(usize, usize) -> Vec4 + Sync) -> Result<Image> {
        self.fill_rows(progress, |y, row| {
            fn write<const N: usize>(row: &mut [f32], texel: impl Fn(usize) -> Vec4) {
                for (x, out) in row.as_chunks_mut::<N>().0.iter_mut().enumerate() {
                    let value = texel(x);
                    out.copy_from_slice(&Vec4::select(value.is_finite_mask(), value, Vec4::ZERO).to_array()[..N]);
                }
            }
            match self.channels {
                1 => write::<1>(row, |x| texel(x, y)),
                3 => write::<3>(row, |x| texel(x, y)),
                _ => write::<4>(row, |x| texel(x, y)),
            }
        })
    }

    /// A float image from a function that writes the channels of a row's texels.
    pub fn fill_rows(self, progress: &Progress, write: impl Fn(usize, &mut [f32]) + Sync) -> Result<Image> {
        Image::check_size(self.width, self.height)?;
        memory::check(self.width * self.height, self.channels * size_of::<f32>())?;
        let mut floats = vec![0.0; self.width * self.height * self.channels];
        floats.par_chunks_mut(self.width * self.channels).enumerate().try_for_each(|(y, row)| {
            write(y, row);
            progress.check()
        })?;
        Ok(Image::from_floats(self.width, self.height, self.role, floats))
    }

    /// An 8-bit image from a function of column and row, which gives colour as light.
    pub fn fill_bytes(self, progress: &Progress, texel: impl Fn(usize, usize) -> Vec4 + Sync) -> Result<Image> {
        Image::check_size(self.width, self.height)?;
        let mut bytes = vec![0; self.width * self.height * self.channels];
        bytes.par_chunks_mut(self.width * self.channels).enumerate().try_for_each(|(y, row)| {
            for (x, out) in row.chunks_exact_mut(self.channels).enumerate() {
                out.copy_from_slice(&encoded_bytes(texel(x, y), self.role)[..self.channels]);
            }
            progress.check()
        })?;
        Ok(Image::from_bytes(self.width, self.height, self.role, bytes))
    }

    /// A float image from one number at each UV.
    pub fn shade(self, progress: &Progress, value: impl Fn(Vec2) -> f32 + Sync) -> Result<Image> {
        self.fill(progress, |x, y| Vec4::splat(value(self.uv(x, y))).with_w(1.0))
    }

    /// An image's texel, stretched over this canvas if its size differs.
    #[inline]
    pub fn read(self, image: &Image, x: usize, y: usize) -> Vec4 {
        match (image.width, image.height) == (self.width, self.height) {
            true => image.linear(y * self.width + x),
            false => sample_clamped(image, self.uv(x, y)),
        }
    }
}

/// A texel as an 8-bit image holds it.
pub fn encoded_bytes(texel: Vec4, role: Role) -> [u8; 4] {
    let encoded = if role == Role::Color { texel.truncate().map(to_srgb).extend(texel.w) } else { texel };
    encoded.to_array().map(unit_to_byte)
}

/// An image's numbers as they look: a colour image's are not converted to light, so that 50% grey is a half.
pub fn as_data(image: Image, progress: &Progress) -> Result<Image> {
    match image.role == Role::Color && image.is_float() {
        true => Canvas { role: Role::Data, ..Canvas::like(&image) }
            .fill(progress, |x, y| image.encoded(y * image.width + x)),
        false => Ok(Image { role: Role::Data, ..image }),
    }
}

/// What a texel's channels count for in a mix. Colour is weighted by alpha, so that clear texels do not bleed.
#[inline]
pub fn mixing_weight(image: &Image, texel: Vec4) -> Vec4 {
    if image.role == Role::Color && image.channels == 4 {
        Vec4::splat(texel.w.max(1e-3)).with_w(1.0)
    } else {
        Vec4::ONE
    }
}

#[inline]
fn weighted(image: &Image, index: usize) -> Vec4 {
    let texel = image.linear(index);
    texel * mixing_weight(image, texel)
}

/// Bilinear filtering that repeats the edges.
pub fn sample_clamped(image: &Image, uv: Vec2) -> Vec4 {
    let mixed = image.sample_with(uv, |index| weighted(image, index));
    mixed / mixing_weight(image, mixed)
}

/// Bilinear filtering that joins opposite edges.
pub fn sample_tiled(image: &Image, uv: Vec2) -> Vec4 {
    let mixed = bilinear(image, [Wrap::Repeat; 2], uv - uv.floor(), |index| weighted(image, index));
    mixed / mixing_weight(image, mixed)
}

/// Filters what `read` gives for each texel's index. Unlike `Texture::sample`, it blends across the edges of a map
/// that repeats, where a jump would alias.
#[inline]
pub fn bilinear(image: &Image, wrap: [Wrap; 2], uv: Vec2, read: impl Fn(usize) -> Vec4) -> Vec4 {
    let at = uv * size_of_image(image) - 0.5;
    let corner = at.floor();
    let pair = |axis: usize, size: usize| {
        let size = size as i32;
        let first = corner[axis] as i32;
        [first, first.saturating_add(1)].map(|index| {
            let inside = match wrap[axis] {
                _ if (0..size).contains(&index) => index,
                Wrap::Repeat => index.rem_euclid(size),
                Wrap::Mirror => index.rem_euclid(2 * size).min(2 * size - 1 - index.rem_euclid(2 * size)),
                Wrap::Clamp => index.clamp(0, size - 1),
            };
            inside as usize
        })
    };
    let [left, right] = pair(0, image.width);
    let row = |y: usize| read(y * image.width + left).lerp(read(y * image.width + right), at.x - corner.x);
    let [top, bottom] = pair(1, image.height).map(row);
    top.lerp(bottom, at.y - corner.y)
}

#[inline]
pub fn size_of_image(image: &Image) -> Vec2 {
    Canvas::like(image).size()
}

/// Rows become columns.
pub fn transposed<T: Copy + Default + Send + Sync>(items: &[T], width: usize) -> Vec<T> {
    const BAND: usize = 16;
    let height = items.len() / width;
    let mut out = vec![T::default(); items.len()];
    out.par_chunks_mut(BAND * height).enumerate().for_each(|(band, columns)| {
        for (y, row) in items.chunks_exact(width).enumerate() {
            row[band * BAND..].iter().take(BAND).enumerate().for_each(|(x, &item)| columns[x * height + y] = item);
        }
    });
    out
}

/// The sine and cosine of an angle in degrees, as a vector that turns others by it.
pub fn turn(degrees: f32) -> Vec2 {
    let (sin, cos) = libm::sincos(f64::from(degrees).to_radians());
    Vec2::new(cos as f32, sin as f32)
}
