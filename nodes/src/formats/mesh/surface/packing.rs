//! Turns feeds into glTF's factors and maps. A map that glTF can read as it is keeps its file; any other is painted anew.

use glam::{Vec3, Vec4};
use kiln_graph::value::{Alpha, Role, Texture};

use super::Losses;
use super::feed::{Canvas, Feed, plain_map};
use crate::images::cover::Cover;
use crate::images::mipmapped::lie_alike;

pub struct Packer<'a> {
    pub name: &'a str,
    pub losses: &'a mut Losses,
}

impl Feed {
    /// Its map, if a factor alone turns the `channel` of that into the feed. `None` for a channel is all the colours.
    fn usable_map(&self, role: Role, channel: Option<usize>) -> Option<&Texture> {
        let map = self.map.as_ref()?;
        let is_grey = map.image.channels == 1 && self.channel != Some(Self::ALPHA) && channel != Some(Self::ALPHA);
        let is_in_place = is_grey || self.channel == channel || self.channel.is_none() && channel == Some(0);
        let is_encoded_alike = map.image.role == role || channel == Some(Self::ALPHA);
        let is_a_product = self.bias.truncate() == Vec3::ZERO && self.scale.truncate().min_element() >= 0.0;
        (is_in_place && is_encoded_alike && is_a_product).then_some(map)
    }

    /// The same, where the factor cannot pass 1.
    fn usable_unit_map(&self, role: Role, channel: Option<usize>) -> Option<&Texture> {
        self.usable_map(role, channel).filter(|_| self.scale.truncate().max_element() <= 1.0)
    }

    /// The factor that goes with a map of `value / factor`. A constant is all factor.
    fn factor(&self) -> Vec4 {
        self.most().clamp(Vec4::ZERO, Vec4::ONE)
    }
}

/// What a map must hold for a factor to give `value`.
fn share(value: Vec4, factor: Vec4) -> Vec4 {
    Vec4::select(factor.cmpgt(Vec4::ZERO), value / factor, Vec4::ONE)
}

fn is_same_map(a: &Texture, b: &Texture) -> bool {
    a.image.id() == b.image.id() && lie_alike(a, b)
}

impl Packer<'_> {
    pub fn canvas(&mut self, feeds: &[&Feed]) -> Option<Canvas> {
        let canvas = Canvas::under(feeds)?;
        if !canvas.is_exact {
            self.losses.note("the separate UVs of maps that must share one texture", self.name);
        }
        Some(canvas)
    }

    pub fn base_color(&mut self, color: &Feed, opacity: &Feed, alpha: Alpha) -> (Vec4, Option<Texture>) {
        let opacity = if alpha == Alpha::Opaque { &Feed::from(1.0) } else { opacity };
        let factor = color.factor().with_w(opacity.factor().x);
        if let Some(map) = color.usable_unit_map(Role::Color, None) {
            let has_the_alpha = match &opacity.map {
                Some(_) => opacity.usable_unit_map(Role::Data, Some(Feed::ALPHA)).is_some_and(|a| is_same_map(a, map)),
                None => alpha == Alpha::Opaque || Cover::of_alpha(&map.image) == Cover::Solid,
            };
            if has_the_alpha {
                return (factor, Some(map.clone()));
            }
        }
        let map = self.canvas(&[color, opacity]).map(|canvas| match opacity.map {
            Some(_) => canvas.paint::<4>(Role::Color, |at| share(at.read(color).with_w(at.read(opacity).x), factor)),
            None => canvas.paint::<3>(Role::Color, |at| share(at.read(color), factor)),
        });
        (factor, map)
    }

    /// Roughness in green, and metal in blue.
    pub fn finish(&mut self, roughness: &Feed, metallic: &Feed) -> ([f32; 2], Option<Texture>) {
        let factors = [roughness.factor().x, metallic.factor().x];
        if let Some(map) = roughness.usable_unit_map(Role::Data, Some(1)) {
            let metal_map = metallic.usable_unit_map(Role::Data, Some(2));
            if factors[1] == 0.0 || metal_map.is_some_and(|metal| is_same_map(metal, map)) {
                return (factors, Some(map.clone()));
            }
        }
        let factor = Vec4::new(1.0, factors[0], factors[1], 1.0);
        let map = self.canvas(&[roughness, metallic]).map(|canvas| {
            canvas.paint::<3>(Role::Data, |at| {
                share(Vec4::new(1.0, at.read(roughness).x, at.read(metallic).x, 1.0), factor)
            })
        });
        (factors, map)
    }

    pub fn normal(&mut self, normal: &Feed) -> (f32, Option<Texture>) {
        let (scale, bias) = (normal.scale.truncate(), normal.bias.truncate());
        let is_ordinary = scale.x == scale.y && scale.z > 0.0 && bias.abs_diff_eq(-0.5 * scale, 1e-4);
        match &normal.map {
            Some(map) if is_ordinary && map.image.role == Role::Data => (scale.x / scale.z, Some(map.clone())),
            _ => {
                let encoded = |value: Vec4| (value.truncate().normalize_or(Vec3::Z) * 0.5 + 0.5).extend(1.0);
                (1.0, self.canvas(&[normal]).map(|canvas| canvas.paint::<3>(Role::Data, |at| encoded(at.read(normal)))))
            }
        }
    }

    /// glTF's strength mixes the map with white.
    pub fn occlusion(&mut self, occlusion: &Feed) -> (f32, Option<Texture>) {
        let (strength, floor) = (occlusion.scale.x, occlusion.bias.x);
        if occlusion.map.is_none() {
            return (1.0, (floor < 1.0).then(|| plain_map(floor)));
        }
        let whole = Feed { scale: Vec4::ONE, bias: Vec4::ZERO, ..occlusion.clone() };
        let is_a_mix = (0.0..=1.0).contains(&strength) && (strength + floor - 1.0).abs() < 1e-5;
        match whole.usable_map(Role::Data, Some(0)) {
            Some(map) if is_a_mix => (strength, Some(map.clone())),
            _ => (1.0, self.canvas(&[occlusion]).map(|canvas| canvas.paint::<1>(Role::Data, |at| at.read(occlusion)))),
        }
    }

    pub fn emission(&mut self, emission: &Feed) -> (Vec3, Option<Texture>) {
        let factor = emission.most().max(Vec4::ZERO);
        let map = emission
            .usable_map(Role::Color, None)
            .cloned()
            .or_else(|| Some(self.canvas(&[emission])?.paint::<3>(Role::Color, |at| share(at.read(emission), factor))));
        (factor.truncate(), map)
    }

    pub fn in_red(&mut self, feed: &Feed) -> (f32, Option<Texture>) {
        let factor = feed.factor();
        let map = feed
            .usable_unit_map(Role::Data, Some(0))
            .cloned()
            .or_else(|| Some(self.canvas(&[feed])?.paint::<1>(Role::Data, |at| share(at.read(feed), factor))));
        (factor.x, map)
    }
}
