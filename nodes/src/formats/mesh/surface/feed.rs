//! What is wired into one input of a material.

use glam::{Affine2, Vec2, Vec3, Vec4};
use kiln_graph::value::{Image, Role, Texture, linear_to_srgb, unit_to_byte};
use rayon::prelude::*;

/// Maps that repeat at different rates are joined at no more than this many texels a side.
const MAX_JOINED_SIDE: f32 = 4096.0;

/// A texel in linear terms, times `scale`, plus `bias`. With no map it is just `bias`.
#[derive(Clone, Debug, PartialEq)]
pub struct Feed {
    pub map: Option<Texture>,
    /// The channel of the map that stands for all four.
    pub channel: Option<usize>,
    pub scale: Vec4,
    pub bias: Vec4,
}

impl From<Vec4> for Feed {
    fn from(value: Vec4) -> Self {
        Self { map: None, channel: None, scale: Vec4::ZERO, bias: value }
    }
}

impl From<Vec3> for Feed {
    fn from(color: Vec3) -> Self {
        color.extend(1.0).into()
    }
}

impl From<f32> for Feed {
    fn from(value: f32) -> Self {
        Vec4::splat(value).into()
    }
}

impl From<Texture> for Feed {
    fn from(map: Texture) -> Self {
        Self { map: Some(map), channel: None, scale: Vec4::ONE, bias: Vec4::ZERO }
    }
}

impl Feed {
    pub const ALPHA: usize = 3;

    /// The map if there is one, and else the value.
    pub fn map_or(map: Option<Texture>, value: impl Into<Self>) -> Self {
        map.map_or_else(|| value.into(), Self::from)
    }

    pub fn constant(&self) -> Option<Vec4> {
        self.map.is_none().then_some(self.bias)
    }

    pub fn only(self, channel: usize) -> Self {
        Self {
            channel: self.channel.or(Some(channel)),
            scale: Vec4::splat(self.scale[channel]),
            bias: Vec4::splat(self.bias[channel]),
            map: self.map,
        }
    }

    pub fn scaled(self, factor: Vec4) -> Self {
        Self { scale: self.scale * factor, bias: self.bias * factor, ..self }
    }

    pub fn shifted(self, offset: Vec4) -> Self {
        Self { bias: self.bias + offset, ..self }
    }

    /// One less its value.
    pub fn inverted(self) -> Self {
        self.scaled(Vec4::NEG_ONE).shifted(Vec4::ONE)
    }

    /// `None` for two maps that cannot be laid over each other.
    pub fn times(self, other: Self) -> Option<Self> {
        match (self.constant(), other.constant()) {
            (_, Some(factor)) => Some(self.scaled(factor)),
            (Some(factor), _) => Some(other.scaled(factor)),
            _ => {
                let most = self.most() * other.most();
                let role = self.map.as_ref()?.image.role;
                let canvas = Canvas::under(&[&self, &other]).filter(|canvas| canvas.is_exact)?;
                let unit = most.max(Vec4::splat(1e-9));
                let product = canvas.paint::<4>(role, |at| at.read(&self) * at.read(&other) / unit);
                Some(Self::from(product).scaled(most))
            }
        }
    }

    /// The most that it gives for texels from 0 to 1.
    pub fn most(&self) -> Vec4 {
        self.bias + self.scale.max(Vec4::ZERO)
    }

    pub fn at_texel(&self, index: usize) -> Vec4 {
        self.of(self.map.as_ref().map_or(Vec4::ZERO, |map| map.image.linear(index)))
    }

    fn of(&self, texel: Vec4) -> Vec4 {
        self.channel.map_or(texel, |channel| Vec4::splat(texel[channel])) * self.scale + self.bias
    }
}

/// A new map that is painted from the maps of several feeds.
pub struct Canvas {
    /// Gives the new map its place and its sampler.
    like: Texture,
    width: usize,
    height: usize,
    /// Whether one map can show them all as they lay.
    pub is_exact: bool,
}

/// One texel of a canvas.
pub struct Spot<'a> {
    canvas: &'a Canvas,
    index: usize,
}

impl Canvas {
    /// `None` where no feed has a map.
    pub fn under(feeds: &[&Feed]) -> Option<Self> {
        let maps: Vec<&Texture> = feeds.iter().filter_map(|feed| feed.map.as_ref()).collect();
        let mut like = Texture { file: None, ..Texture::clone(maps.first()?) };
        let mut is_exact = maps.iter().all(|map| map.uv_set == like.uv_set);
        let size_of = |map: &Texture| Vec2::new(map.image.width as f32, map.image.height as f32);
        let mut size = maps.iter().fold(Vec2::ONE, |size, map| size.max(size_of(map)));
        if maps.iter().any(|map| map.transform != like.transform) {
            // The mesh's own UVs are the one space that they share.
            like.transform = Affine2::IDENTITY;
            let most = size.max(Vec2::splat(MAX_JOINED_SIDE));
            for map in maps {
                let steps = [map.transform.x_axis, map.transform.y_axis];
                size = size.max(Vec2::from(steps.map(|step| (step * size_of(map)).length())).min(most));
                is_exact &= steps.iter().all(|step| step.abs_diff_eq(step.round(), 1e-4));
            }
        }
        Some(Self { like, width: size.x.round() as usize, height: size.y.round() as usize, is_exact })
    }

    /// Makes an 8-bit map of the first `N` channels. `paint` gives linear values.
    pub fn paint<const N: usize>(&self, role: Role, paint: impl Fn(&Spot) -> Vec4 + Sync) -> Texture {
        let texel = |index: usize| -> [u8; N] {
            let value = paint(&Spot { canvas: self, index });
            std::array::from_fn(|channel| {
                let is_light = role == Role::Color && channel != Feed::ALPHA;
                unit_to_byte(if is_light { linear_to_srgb(value[channel]) } else { value[channel] })
            })
        };
        let texels: Vec<[u8; N]> = (0..self.width * self.height).into_par_iter().map(texel).collect();
        Texture {
            image: Image::from_bytes(self.width, self.height, role, texels.into_flattened()),
            ..self.like.clone()
        }
    }
}

impl Spot<'_> {
    pub fn read(&self, feed: &Feed) -> Vec4 {
        let Canvas { like, width, height, .. } = self.canvas;
        let Some(map) = &feed.map else { return feed.bias };
        let is_in_place = map.transform == like.transform;
        if is_in_place && (map.image.width, map.image.height) == (*width, *height) {
            return feed.at_texel(self.index);
        }
        let texel = Vec2::new((self.index % width) as f32, (self.index / width) as f32);
        let uv = (texel + 0.5) / Vec2::new(*width as f32, *height as f32);
        feed.of(map.sample(if is_in_place { uv } else { map.transform.transform_point2(uv) }))
    }
}

/// A map that is the same everywhere.
pub fn plain_map(level: f32) -> Texture {
    Image::from_bytes(1, 1, Role::Data, vec![unit_to_byte(level)]).into()
}
