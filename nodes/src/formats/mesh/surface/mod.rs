//! A material as most formats give it: one feed for each input.

mod feed;
mod losses;
mod packing;
mod specular;

use glam::{Vec3, Vec4};
use kiln_graph::value::{Alpha, Material, Texture};

use crate::images::cover::Cover;
pub use feed::{Canvas, Feed};
pub use losses::Losses;
use packing::Packer;

/// How a format says that its opacity is drawn.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum AlphaRule {
    Given(Alpha),
    /// Blended, unless it is solid throughout.
    Blended,
    /// The format does not say. A mask with hard edges is taken for leaves, and any other is blended.
    ByContent,
}

#[derive(Clone, Debug, PartialEq)]
pub struct SurfaceShader {
    pub color: Feed,
    /// This, and each other feed of one number, is read in its first channel.
    pub opacity: Feed,
    pub alpha_rule: AlphaRule,
    pub roughness: Feed,
    pub metallic: Feed,
    /// The colour of the reflection. If it is given, `color` is the diffuse colour and `metallic` is not read.
    pub specular: Option<Feed>,
    /// From -1 to 1.
    pub normal: Option<Feed>,
    pub occlusion: Feed,
    pub emission: Feed,
    pub transmission: Feed,
    pub ior: f32,
    pub unlit: bool,
    pub two_sided: bool,
}

impl Default for SurfaceShader {
    fn default() -> Self {
        let plain = Material::default();
        Self {
            color: plain.base_color.into(),
            opacity: 1.0.into(),
            alpha_rule: AlphaRule::ByContent,
            roughness: plain.roughness.into(),
            metallic: plain.metallic.into(),
            specular: None,
            normal: None,
            occlusion: 1.0.into(),
            emission: 0.0.into(),
            transmission: 0.0.into(),
            ior: plain.ior,
            unlit: false,
            two_sided: false,
        }
    }
}

impl SurfaceShader {
    /// For formats whose exporters often leave a leaf's alpha unwired. A map with no clear holes cuts nothing.
    pub fn cut_holes_of_color(&mut self) {
        let Some(map) = self.color.map.as_ref().filter(|map| Cover::of_alpha(&map.image).has_holes()) else { return };
        if self.opacity.constant().is_some_and(|opacity| opacity.x >= 1.0) {
            (self.alpha_rule, self.two_sided) = (AlphaRule::Given(Alpha::Cutout(0.5)), true);
        }
        self.opacity = Feed::from(map.clone()).only(Feed::ALPHA).scaled(Vec4::splat(self.opacity.most().x));
    }

    /// Glass that has a colour of its own, apart from the surface's.
    pub fn tint_glass(&mut self, tint: Feed) {
        match (self.transmission.constant(), self.color.constant(), tint.constant()) {
            (Some(share), Some(color), Some(tint)) => self.color = color.lerp(tint, share.x.clamp(0.0, 1.0)).into(),
            (Some(share), None, Some(tint)) => {
                self.color = self.color.clone().scaled(Vec4::ONE.lerp(tint, share.x.clamp(0.0, 1.0)));
            }
            (Some(share), _, None) if share.x > 0.5 => self.color = tint,
            _ => {}
        }
    }

    pub fn packed(mut self, name: &str, losses: &mut Losses) -> Material {
        let mut packer = Packer { name, losses };
        if let Some(specular) = self.specular.take() {
            (self.color, self.metallic) = specular::as_metal(&self.color, &specular, &mut packer);
        }
        let alpha = self.alpha();
        let is_leaf = self.alpha_rule == AlphaRule::ByContent && matches!(alpha, Alpha::Cutout(_));
        let (base_color, base_color_map) = packer.base_color(&self.color, &self.opacity, alpha);
        let ([roughness, metallic], metallic_roughness_map) = packer.finish(&self.roughness, &self.metallic);
        let (normal_strength, normal_map) = self.normal.as_ref().map_or((1.0, None), |normal| packer.normal(normal));
        let (occlusion_strength, occlusion_map) = packer.occlusion(&self.occlusion);
        let (emissive, emissive_map) = packer.emission(&self.emission);
        let (transmission, transmission_map) = packer.in_red(&self.transmission);
        Material {
            name: name.to_owned(),
            base_color,
            base_color_map,
            roughness,
            metallic,
            metallic_roughness_map,
            normal_map,
            normal_strength,
            occlusion_map,
            occlusion_strength,
            emissive,
            emissive_map,
            alpha,
            two_sided: self.two_sided || is_leaf,
            transmission,
            transmission_map,
            ior: if self.ior >= 1.0 { self.ior } else { Material::USUAL_IOR },
            unlit: self.unlit,
        }
    }

    fn alpha(&self) -> Alpha {
        let cover = || match &self.opacity.map {
            Some(map) => Cover::of(map.image.width, map.image.height, |index| self.opacity.at_texel(index).x),
            None if self.opacity.bias.x < 1.0 => Cover::Soft,
            None => Cover::Solid,
        };
        match self.alpha_rule {
            AlphaRule::Given(alpha) => alpha,
            rule => match cover() {
                Cover::Solid => Alpha::Opaque,
                Cover::Holes if rule == AlphaRule::ByContent => Alpha::Cutout(0.5),
                _ => Alpha::Blend,
            },
        }
    }
}

/// The feed of an ordinary normal map, whose slopes are multiplied by `strength`.
pub fn normals_of(map: Feed, strength: f32) -> Feed {
    map.scaled(Vec4::splat(2.0)).shifted(Vec4::NEG_ONE).scaled(Vec4::new(strength, strength, 1.0, 1.0))
}

/// An opacity map holds its values in alpha if it has any there or is the colour map too, and else as grey.
pub fn opacity_of(map: Texture, color: &Feed) -> Feed {
    let is_color_map = color.map.as_ref().is_some_and(|color| color.image.id() == map.image.id());
    let is_in_alpha = is_color_map && map.image.channels > 1 || Cover::of_alpha(&map.image) != Cover::Solid;
    Feed::from(map).only(if is_in_alpha { Feed::ALPHA } else { 0 })
}

/// Older formats put normal maps and height maps in the same slot. A normal map is mostly blue, or holds unit vectors.
pub fn is_normal_map(map: &Texture) -> bool {
    let indices = (0..map.image.texel_count()).step_by(map.image.texel_count() / 256 + 1);
    let texels: Vec<Vec3> = indices.map(|index| map.image.stored(index).truncate()).collect();
    let sum: Vec3 = texels.iter().sum();
    let is_a_normal = |texel: &&Vec3| {
        let is_grey = texel.max_element() - texel.min_element() < 0.02;
        !is_grey && texel.z > 0.55 && ((2.0 * **texel - 1.0).length() - 1.0).abs() < 0.15
    };
    sum.z > 1.3 * sum.x.max(sum.y) || 10 * texels.iter().filter(is_a_normal).count() > 9 * texels.len()
}
