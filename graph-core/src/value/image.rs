//! Images, kept in the precision that they came in. Row 0 is the top.

use std::sync::LazyLock;

use glam::{Vec2, Vec4};
use rayon::prelude::*;

use super::{Buffer, BufferId, Footprint, Stored, Udim};
use crate::{Result, fail, memory};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    /// Light: sRGB where stored as integers, linear where stored as floats.
    Color,
    /// Numbers that are never gamma-converted, premultiplied or filtered into mips.
    Data,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Pixels {
    U8(Buffer<u8>),
    U16(Buffer<u16>),
    F32(Buffer<f32>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Image {
    pub width: usize,
    pub height: usize,
    /// 1 (grey), 3 (RGB) or 4 (RGBA with straight alpha).
    pub channels: usize,
    pub pixels: Pixels,
    pub role: Role,
    pub udim: Udim,
}

impl Image {
    pub const MAX_SIDE: usize = 32_768;
    pub const MAX_TEXELS: usize = 16_384 * 16_384;

    /// Refuses a size past the limits, or past the free memory. Call it before allocating.
    pub fn check_size(width: usize, height: usize) -> Result<()> {
        if width == 0 || height == 0 {
            fail!("an image of {width} × {height} is empty");
        }
        if width.max(height) > Self::MAX_SIDE || width * height > Self::MAX_TEXELS {
            fail!("{width} × {height} is past the limit of {} texels a side and 16384² in all", Self::MAX_SIDE);
        }
        memory::check(width * height, 4)
    }

    /// It has as many channels as its samples fill.
    fn of_samples(width: usize, height: usize, role: Role, samples: usize, pixels: Pixels) -> Self {
        Self { width, height, channels: samples / (width * height), pixels, role, udim: Udim::default() }
    }

    pub fn from_bytes(width: usize, height: usize, role: Role, bytes: Vec<u8>) -> Self {
        Self::of_samples(width, height, role, bytes.len(), Pixels::U8(bytes.into()))
    }

    pub fn from_floats(width: usize, height: usize, role: Role, floats: Vec<f32>) -> Self {
        Self::of_samples(width, height, role, floats.len(), Pixels::F32(floats.into()))
    }

    pub fn id(&self) -> BufferId {
        match &self.pixels {
            Pixels::U8(buffer) => buffer.id(),
            Pixels::U16(buffer) => buffer.id(),
            Pixels::F32(buffer) => buffer.id(),
        }
    }

    pub fn is_float(&self) -> bool {
        matches!(self.pixels, Pixels::F32(_))
    }

    pub fn is_srgb(&self) -> bool {
        self.role == Role::Color && !self.is_float()
    }

    pub fn texel_count(&self) -> usize {
        self.width * self.height
    }

    pub fn bytes_per_texel(&self) -> usize {
        match self.pixels {
            Pixels::U8(_) => self.channels,
            Pixels::U16(_) => 2 * self.channels,
            Pixels::F32(_) => 4 * self.channels,
        }
    }

    /// RGBA as stored: integers scaled to 0..1, grey repeated, and no colour conversion.
    #[inline]
    pub fn stored(&self, index: usize) -> Vec4 {
        let start = index * self.channels;
        let channel = |c: usize| match &self.pixels {
            Pixels::U8(buffer) => f32::from(buffer[start + c]) / 255.0,
            Pixels::U16(buffer) => f32::from(buffer[start + c]) / 65_535.0,
            Pixels::F32(buffer) => buffer[start + c],
        };
        match self.channels {
            1 => Vec4::splat(channel(0)).with_w(1.0),
            3 => Vec4::new(channel(0), channel(1), channel(2), 1.0),
            _ => Vec4::new(channel(0), channel(1), channel(2), channel(3)),
        }
    }

    /// RGBA to compute with: colour as linear light, and data as stored.
    #[inline]
    pub fn linear(&self, index: usize) -> Vec4 {
        static OF_BYTES: LazyLock<[f32; 256]> =
            LazyLock::new(|| std::array::from_fn(|byte| srgb_to_linear(byte as f32 / 255.0)));
        let texel = self.stored(index);
        if self.role == Role::Color && matches!(self.pixels, Pixels::U8(_)) {
            texel.truncate().map(|value| OF_BYTES[usize::from(unit_to_byte(value))]).extend(texel.w)
        } else if self.is_srgb() {
            texel.truncate().map(srgb_to_linear).extend(texel.w)
        } else {
            texel
        }
    }

    /// RGBA as an integer file holds it: colour in sRGB, and data as stored.
    #[inline]
    pub fn encoded(&self, index: usize) -> Vec4 {
        let texel = self.stored(index);
        let is_linear_light = self.role == Role::Color && self.is_float();
        if is_linear_light { texel.truncate().map(linear_to_srgb).extend(texel.w) } else { texel }
    }

    /// The index of the texel that holds `uv`, clamped to the image.
    pub fn index_at(&self, uv: Vec2) -> usize {
        let column = ((uv.x * self.width as f32) as usize).min(self.width - 1);
        ((uv.y * self.height as f32) as usize).min(self.height - 1) * self.width + column
    }

    /// Filters [`Image::linear`] as a GPU does: bilinear and clamped.
    pub fn sample(&self, uv: Vec2) -> Vec4 {
        self.sample_with(uv, |index| self.linear(index))
    }

    /// Filters what `read` gives for each texel's index, in the same way.
    #[inline]
    pub fn sample_with(&self, uv: Vec2, read: impl Fn(usize) -> Vec4) -> Vec4 {
        let at = uv * Vec2::new(self.width as f32, self.height as f32) - 0.5;
        let (corner, blend) = (at.floor(), at - at.floor());
        let texel = |dx: f32, dy: f32| {
            let column = ((corner.x + dx) as usize).min(self.width - 1);
            read(((corner.y + dy) as usize).min(self.height - 1) * self.width + column)
        };
        let row = |dy: f32| texel(0.0, dy).lerp(texel(1.0, dy), blend.x);
        row(0.0).lerp(row(1.0), blend.y)
    }

    /// Four [`Image::encoded`] bytes a texel. An image that is stored so is shared, not copied.
    pub fn rgba8(&self) -> Buffer<u8> {
        let texels: Vec<[u8; 4]> = match (&self.pixels, self.channels) {
            (Pixels::U8(bytes), 4) => return bytes.clone(),
            (Pixels::U8(bytes), 3) => bytes.par_chunks_exact(3).map(|rgb| [rgb[0], rgb[1], rgb[2], 255]).collect(),
            _ => {
                (0..self.texel_count()).into_par_iter().map(|i| self.encoded(i).to_array().map(unit_to_byte)).collect()
            }
        };
        texels.into_flattened().into()
    }

    pub fn summary(&self) -> String {
        let layout = ["", "grey", "", "RGB", "RGBA"][self.channels];
        let depth = match self.pixels {
            Pixels::U8(_) => "8-bit",
            Pixels::U16(_) => "16-bit",
            Pixels::F32(_) => "float",
        };
        let role = if self.role == Role::Color { "colour" } else { "data" };
        format!("{} × {} {layout}, {depth} {role}", self.width, self.height)
    }
}

impl Stored for Image {
    fn measure(&self, footprint: &mut Footprint) {
        match &self.pixels {
            Pixels::U8(buffer) => footprint.add(buffer),
            Pixels::U16(buffer) => footprint.add(buffer),
            Pixels::F32(buffer) => footprint.add(buffer),
        }
    }
}

#[inline]
pub fn unit_to_byte(value: f32) -> u8 {
    (value * 255.0 + 0.5) as u8
}

// `libm` gives the same bits on every platform, which the system's `powf` does not.
pub fn srgb_to_linear(value: f32) -> f32 {
    if value <= 0.04045 { value / 12.92 } else { libm::powf((value + 0.055) / 1.055, 2.4) }
}

pub fn linear_to_srgb(value: f32) -> f32 {
    if value <= 0.003_130_8 { value * 12.92 } else { 1.055 * libm::powf(value, 1.0 / 2.4) - 0.055 }
}
