//! Lambert and Phong materials, and the physical ones of Blender, Maya and 3ds Max.

use std::path::Path;

use glam::{Affine2, Vec3, Vec4};
use kiln_graph::value::{Material, Role, Texture, Wrap};
use ufbx::{MaterialMap, ShaderType};

use super::{color, property, vector};
use crate::formats::extension;
use crate::formats::mesh::flip_transform;
use crate::formats::mesh::surface::{Feed, SurfaceShader, is_normal_map, normals_of, opacity_of};
use crate::formats::mesh::textures::Textures;

struct Reader<'a, 's> {
    textures: &'a mut Textures<'s>,
    folder: &'a Path,
    source: &'a ufbx::Material,
    /// It knows the UV sets by name.
    mesh: &'a ufbx::Mesh,
}

pub fn convert(textures: &mut Textures, folder: &Path, source: &ufbx::Material, mesh: &ufbx::Mesh) -> Material {
    let mut reader = Reader { textures, folder, source, mesh };
    let surface = reader.surface();
    reader.note_losses();
    textures.pack(surface, &source.element.name)
}

fn number(slot: &MaterialMap) -> Option<f32> {
    slot.has_value.then_some(slot.value_vec4.x as f32)
}

fn rgb(slot: &MaterialMap) -> Option<Vec3> {
    slot.has_value.then(|| color(slot.value_vec4).truncate())
}

fn has_map(slot: &MaterialMap) -> bool {
    slot.texture.is_some() && slot.texture_enabled
}

impl Reader<'_, '_> {
    /// Lambert or Phong. Their factors often hold a default that the author never saw.
    fn is_classic(&self) -> bool {
        matches!(self.source.shader_type, ShaderType::Unknown | ShaderType::FbxLambert | ShaderType::FbxPhong)
    }

    fn is_physical(&self) -> bool {
        !self.is_classic() && self.source.shader_type != ShaderType::BlenderPhong
    }

    fn surface(&mut self) -> SurfaceShader {
        let ufbx::Material { pbr, fbx: classic, features, .. } = self.source;
        let diffuse = rgb(&pbr.base_color).or(rgb(&classic.diffuse_color)).unwrap_or(Vec3::splat(0.8));
        let color = Feed::map_or(self.map(&[&pbr.base_color, &classic.diffuse_color], Role::Color), diffuse);
        let color = color.scaled(Vec4::splat(number(&pbr.base_factor).filter(|_| self.is_physical()).unwrap_or(1.0)));
        let opacity_map =
            self.map(&[&pbr.opacity, &classic.transparency_color, &classic.transparency_factor], Role::Data);
        let is_wired = opacity_map.is_some();
        let mut surface = SurfaceShader {
            opacity: opacity_map.map_or_else(|| self.opacity().into(), |map| opacity_of(map, &color)),
            color,
            roughness: match number(&pbr.glossiness) {
                Some(gloss) => self.level(&pbr.glossiness, gloss).inverted(),
                None if has_map(&pbr.glossiness) => self.level(&pbr.glossiness, 0.3).inverted(),
                None => self.level(&pbr.roughness, 0.7),
            },
            metallic: self.level(&pbr.metalness, 0.0),
            normal: self.normal(),
            occlusion: Feed::map_or(self.map(&[&pbr.ambient_occlusion], Role::Data), 1.0),
            emission: self.emission(),
            unlit: features.unlit.enabled,
            two_sided: features.double_sided.enabled,
            ..SurfaceShader::default()
        };
        if self.source.shader_type == ShaderType::E3DsMaxPbrSpecGloss {
            let specular = rgb(&pbr.specular_color).unwrap_or_default();
            surface.specular = Some(Feed::map_or(self.map(&[&pbr.specular_color], Role::Color), specular));
        }
        if !self.is_physical() {
            if !is_wired {
                surface.cut_holes_of_color();
            }
            return surface;
        }
        // Stingray's switch for the colour map's alpha.
        if property(&self.source.element, "Maya|use_opacity_map").is_some_and(|switch| switch > 0.0) && !is_wired {
            surface.opacity = surface.color.clone().only(Feed::ALPHA);
        }
        surface.ior = number(&pbr.specular_ior).unwrap_or(surface.ior);
        surface.transmission = self.level(&pbr.transmission_factor, 0.0);
        if surface.transmission.most().x > 0.0 {
            let tint = rgb(&pbr.transmission_color).unwrap_or(Vec3::ONE);
            surface.tint_glass(Feed::map_or(self.map(&[&pbr.transmission_color], Role::Color), tint));
        }
        surface
    }

    fn level(&mut self, slot: &MaterialMap, default: f32) -> Feed {
        Feed::map_or(self.map(&[slot], Role::Data), number(slot).unwrap_or(default))
    }

    fn opacity(&self) -> f32 {
        let ufbx::Material { pbr, fbx: classic, element, .. } = self.source;
        if !self.is_classic() {
            return number(&pbr.opacity).unwrap_or(1.0);
        }
        // Maya keeps the amount in the colour, and others in the factor with the colour left black or white.
        let tint = rgb(&classic.transparency_color).map(|tint| tint.element_sum() / 3.0).filter(|&tint| tint > 0.0);
        let clear = classic.transparency_factor.value_vec4.x as f32 * tint.unwrap_or(1.0);
        let opacity = property(element, "Opacity").filter(|&opacity| opacity < 1.0).unwrap_or(1.0 - clear);
        // Exporters disagree on which end is opaque, and nobody exports what cannot be seen.
        if opacity > 0.0 { opacity } else { 1.0 }
    }

    /// What multiplies a map. A classic material that has the map and a factor of 0 has just left that unset.
    fn strength(&self, slot: &MaterialMap) -> f32 {
        number(slot).filter(|&factor| factor != 0.0 || !self.is_classic()).unwrap_or(1.0)
    }

    fn emission(&mut self) -> Feed {
        let pbr = &self.source.pbr;
        match self.map(&[&pbr.emission_color], Role::Color) {
            Some(map) => Feed::from(map).scaled(Vec4::splat(self.strength(&pbr.emission_factor))),
            None => (rgb(&pbr.emission_color).unwrap_or_default() * number(&pbr.emission_factor).unwrap_or(1.0)).into(),
        }
    }

    fn normal(&mut self) -> Option<Feed> {
        let ufbx::Material { pbr, fbx: classic, .. } = self.source;
        let map = self.map(&[&pbr.normal_map, &classic.normal_map, &classic.bump], Role::Data)?;
        if !is_normal_map(&map) {
            self.lose("a bump map of heights");
            return None;
        }
        Some(normals_of(map.into(), if self.is_physical() { 1.0 } else { self.strength(&classic.bump_factor) }))
    }

    fn lose(&mut self, what: &str) {
        self.textures.losses.note(what, &self.source.element.name);
    }

    fn note_losses(&mut self) {
        let ufbx::Material { pbr, fbx: classic, shader_type, .. } = self.source;
        let is_used = |slot: &MaterialMap| has_map(slot) || number(slot).is_some_and(|weight| weight > 0.0);
        let has_specular_map = [&classic.specular_color, &classic.specular_factor, &pbr.specular_color].map(has_map);
        for (what, is_lost) in [
            ("a clear coat", is_used(&pbr.coat_factor)),
            ("sheen", is_used(&pbr.sheen_factor)),
            ("subsurface scattering", is_used(&pbr.subsurface_factor)),
            (
                "displacement",
                [&pbr.displacement_map, &classic.displacement, &classic.vector_displacement]
                    .map(has_map)
                    .contains(&true),
            ),
            ("a specular map", has_specular_map.contains(&true) && *shader_type != ShaderType::E3DsMaxPbrSpecGloss),
            ("a reflection map", has_map(&classic.reflection_color)),
            ("an ambient map", has_map(&classic.ambient_color)),
        ] {
            if is_lost {
                self.lose(what);
            }
        }
    }

    /// The map of the first of `slots` that has one.
    fn map(&mut self, slots: &[&MaterialMap], role: Role) -> Option<Texture> {
        let slot = slots.iter().find(|slot| has_map(slot))?.texture.as_ref()?;
        let Some(source) = slot.file_textures.iter().next() else {
            self.lose("a procedural texture");
            return None;
        };
        if slot.file_textures.len() > 1 {
            self.lose("more than the first layer of a layered texture");
        }
        let ending = extension(&*source.relative_filename);
        // An embedded PSD may have a readable twin on the disk.
        let texture = if !source.content.is_empty() && !source.content.starts_with(b"8BPS") {
            let name = format!("{} (embedded {})", &*source.relative_filename, source.file_index);
            self.textures.get(&name, role, || Some((ending, source.content.to_vec())))
        } else {
            self.textures.open(self.folder, &[&source.relative_filename, &source.absolute_filename], role)
        }?;
        let moved = &source.uv_transform;
        let angle = 2.0 * libm::atan2(moved.rotation.z, moved.rotation.w) as f32;
        let transform = Affine2::from_scale_angle_translation(
            vector(moved.scale).truncate(),
            angle,
            vector(moved.translation).truncate(),
        );
        Some(Texture {
            uv_set: self.mesh.uv_sets.iter().position(|set| *set.name == *source.uv_set).unwrap_or(0),
            transform: if source.has_uv_transform { flip_transform(transform) } else { Affine2::IDENTITY },
            wrap: [source.wrap_u, source.wrap_v]
                .map(|mode| if mode == ufbx::WrapMode::Clamp { Wrap::Clamp } else { Wrap::Repeat }),
            ..texture
        })
    }
}
