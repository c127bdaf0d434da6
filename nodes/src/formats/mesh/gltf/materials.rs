use std::path::Path;
use std::sync::Arc;

use glam::{Affine2, Vec2, Vec3};
use gltf::material::AlphaMode;
use gltf::texture::{MagFilter, WrappingMode};
use kiln_graph::eval::files::Sources;
use kiln_graph::value::{Alpha, Json, Material, Role, Texture, Wrap};

use super::data::{Views, embedded};
use crate::formats::mesh::textures::Textures;

struct Reader<'a> {
    textures: Textures<'a>,
    folder: &'a Path,
    document: &'a gltf::Document,
    views: &'a Views,
}

pub fn read(sources: &mut dyn Sources, folder: &Path, document: &gltf::Document, views: &Views) -> Vec<Arc<Material>> {
    let mut reader = Reader { textures: Textures::new(sources), folder, document, views };
    document.materials().map(|material| Arc::new(reader.material(&material))).collect()
}

impl Reader<'_> {
    fn material(&mut self, source: &gltf::Material) -> Material {
        // The crate gives each slot's texture a type of its own. As JSON they are all alike.
        let json = source
            .index()
            .and_then(|index| serde_json::to_value(&self.document.as_json().materials[index]).ok())
            .unwrap_or_default();
        let (pbr, glossy) = (source.pbr_metallic_roughness(), source.pbr_specular_glossiness());
        let base = match glossy {
            Some(_) => &json["extensions"]["KHR_materials_pbrSpecularGlossiness"]["diffuseTexture"],
            None => &json["pbrMetallicRoughness"]["baseColorTexture"],
        };
        Material {
            name: source.name().unwrap_or_default().to_owned(),
            base_color: glossy.as_ref().map_or(pbr.base_color_factor(), |glossy| glossy.diffuse_factor()).into(),
            base_color_map: self.texture(base, Role::Color),
            roughness: glossy.as_ref().map_or(pbr.roughness_factor(), |glossy| 1.0 - 0.5 * glossy.glossiness_factor()),
            metallic: if glossy.is_some() { 0.0 } else { pbr.metallic_factor() },
            metallic_roughness_map: self.texture(&json["pbrMetallicRoughness"]["metallicRoughnessTexture"], Role::Data),
            normal_map: self.texture(&json["normalTexture"], Role::Data),
            normal_strength: source.normal_texture().map_or(1.0, |normal| normal.scale()),
            occlusion_map: self.texture(&json["occlusionTexture"], Role::Data),
            emissive: Vec3::from(source.emissive_factor()) * source.emissive_strength().unwrap_or(1.0),
            emissive_map: self.texture(&json["emissiveTexture"], Role::Color),
            alpha: match source.alpha_mode() {
                AlphaMode::Opaque => Alpha::Opaque,
                AlphaMode::Mask => Alpha::Cutout(source.alpha_cutoff().unwrap_or(0.5)),
                AlphaMode::Blend => Alpha::Blend,
            },
            two_sided: source.double_sided(),
            ..Material::default()
        }
    }

    fn texture(&mut self, info: &Json, role: Role) -> Option<Texture> {
        let index = info["index"].as_u64()? as usize;
        let (source, root) = (self.document.textures().nth(index)?, self.document.as_json());
        let webp = source.extension_value("EXT_texture_webp").and_then(|extension| extension["source"].as_u64());
        let image_index = webp.map_or(root.textures[index].source.value(), |index| index as usize);
        let Some(image) = root.images.get(image_index) else {
            self.textures.sources.warn(format!("texture {index} is left out: it has no PNG, JPEG or WebP image"));
            return None;
        };
        let texture = match image.uri.as_deref() {
            Some(uri) if !uri.starts_with("data:") => self.textures.open(self.folder, &[uri], role),
            uri => self.textures.get(&format!("image {image_index}"), role, |_| {
                let in_view = || Some(self.views.get(image.buffer_view?.value()).ok()?.to_vec());
                Some((String::new(), uri.and_then(embedded).and_then(Result::ok).or_else(in_view)?))
            }),
        }?;

        let moved = &info["extensions"]["KHR_texture_transform"];
        let pair = |name: &str, default: f64| {
            Vec2::from([0, 1].map(|axis| moved[name][axis].as_f64().unwrap_or(default) as f32))
        };
        let (sin, cos) = libm::sincosf(moved["rotation"].as_f64().unwrap_or(0.0) as f32);
        let (scale, sampler) = (pair("scale", 1.0), source.sampler());
        Some(Texture {
            uv_set: moved["texCoord"].as_u64().or(info["texCoord"].as_u64()).unwrap_or(0) as usize,
            transform: Affine2::from_cols(
                Vec2::new(cos, -sin) * scale.x,
                Vec2::new(sin, cos) * scale.y,
                pair("offset", 0.0),
            ),
            wrap: [sampler.wrap_s(), sampler.wrap_t()].map(|mode| match mode {
                WrappingMode::Repeat => Wrap::Repeat,
                WrappingMode::ClampToEdge => Wrap::Clamp,
                WrappingMode::MirroredRepeat => Wrap::Mirror,
            }),
            nearest: sampler.mag_filter() == Some(MagFilter::Nearest),
            ..texture
        })
    }
}
