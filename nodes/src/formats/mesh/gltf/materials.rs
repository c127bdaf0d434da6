use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use glam::{Affine2, Vec2, Vec4};
use gltf::texture::{MagFilter, WrappingMode};
use kiln_graph::eval::files::Sources;
use kiln_graph::value::{Alpha, Json, Material, Role, Texture, Wrap};

use super::data::{Views, embedded};
use super::document::File;
use crate::formats::mesh::surface::{AlphaRule, Feed, SurfaceShader};
use crate::formats::mesh::textures::Textures;

const GLOSSY: &str = "KHR_materials_pbrSpecularGlossiness";

/// A file's materials, each read when a mesh first uses it.
pub struct Materials<'a> {
    textures: Textures<'a>,
    folder: &'a Path,
    file: &'a File,
    views: &'a Views,
    known: HashMap<usize, Arc<Material>>,
}

fn number(json: &Json, default: f32) -> f32 {
    json.as_f64().map_or(default, |number| number as f32)
}

fn color(json: &Json, default: f32) -> Vec4 {
    Vec4::from([0, 1, 2, 3].map(|channel| number(&json[channel], default)))
}

/// Whether an extension that Kiln does not keep changes how the material looks. Exporters write many that do not.
fn is_lost(extension: &str, json: &Json) -> bool {
    let is_above_zero = |key: &str| number(&json[key], 0.0) > 0.0 || color(&json[key], 0.0).max_element() > 0.0;
    match extension.strip_prefix("KHR_materials_").unwrap_or(extension) {
        "emissive_strength" | "ior" | "pbrSpecularGlossiness" | "transmission" | "unlit" | "KHR_xmp_json_ld" => false,
        "anisotropy" => is_above_zero("anisotropyStrength"),
        "clearcoat" => is_above_zero("clearcoatFactor"),
        "diffuse_transmission" => is_above_zero("diffuseTransmissionFactor"),
        "dispersion" => is_above_zero("dispersion"),
        "iridescence" => is_above_zero("iridescenceFactor"),
        "sheen" => is_above_zero("sheenColorFactor"),
        "volume" => is_above_zero("thicknessFactor"),
        "specular" => {
            let tint = color(&json["specularColorFactor"], 1.0) * number(&json["specularFactor"], 1.0);
            tint != Vec4::ONE || ["specularTexture", "specularColorTexture"].iter().any(|map| json.get(map).is_some())
        }
        _ => true,
    }
}

impl<'a> Materials<'a> {
    pub fn new(sources: &'a mut dyn Sources, folder: &'a Path, file: &'a File, views: &'a Views) -> Self {
        Self { textures: Textures::new(sources), folder, file, views, known: HashMap::new() }
    }

    pub fn get(&mut self, index: usize) -> Arc<Material> {
        if !self.known.contains_key(&index) {
            let material = self.material(&self.file.materials[index], index);
            self.known.insert(index, Arc::new(material));
        }
        self.known[&index].clone()
    }

    pub fn warn_of_losses(self) {
        if self.file.document.extensions_used().any(|name| name == "KHR_materials_variants") {
            self.textures.sources.warn("of the file's KHR_materials_variants, only the default one is read".into());
        }
        self.textures.warn_of_losses();
    }

    fn material(&mut self, json: &Json, index: usize) -> Material {
        let name = json["name"].as_str().unwrap_or_default();
        let label = if name.is_empty() { format!("number {index}") } else { name.to_owned() };
        let extensions = &json["extensions"];
        for (extension, content) in extensions.as_object().into_iter().flatten() {
            if is_lost(extension, content) {
                self.textures.losses.note(extension, &label);
            }
        }
        let alpha = match json["alphaMode"].as_str() {
            Some("MASK") => Alpha::Cutout(number(&json["alphaCutoff"], 0.5)),
            Some("BLEND") => Alpha::Blend,
            _ => Alpha::Opaque,
        };
        let base = match extensions.get(GLOSSY) {
            Some(glossy) => self.specular_glossiness(glossy, alpha, &label),
            None => self.metallic_roughness(&json["pbrMetallicRoughness"]),
        };
        let glow = number(&extensions["KHR_materials_emissive_strength"]["emissiveStrength"], 1.0);
        let glass = &extensions["KHR_materials_transmission"];
        Material {
            name: name.to_owned(),
            normal_map: self.texture(&json["normalTexture"], Role::Data),
            normal_strength: number(&json["normalTexture"]["scale"], 1.0),
            occlusion_map: self.texture(&json["occlusionTexture"], Role::Data),
            occlusion_strength: number(&json["occlusionTexture"]["strength"], 1.0),
            emissive: color(&json["emissiveFactor"], 0.0).truncate() * glow,
            emissive_map: self.texture(&json["emissiveTexture"], Role::Color),
            alpha,
            two_sided: json["doubleSided"] == true,
            transmission: number(&glass["transmissionFactor"], 0.0),
            transmission_map: self.texture(&glass["transmissionTexture"], Role::Data),
            ior: number(&extensions["KHR_materials_ior"]["ior"], Material::USUAL_IOR),
            unlit: extensions.get("KHR_materials_unlit").is_some(),
            ..base
        }
    }

    fn metallic_roughness(&mut self, json: &Json) -> Material {
        Material {
            base_color: color(&json["baseColorFactor"], 1.0),
            base_color_map: self.texture(&json["baseColorTexture"], Role::Color),
            roughness: number(&json["roughnessFactor"], 1.0),
            metallic: number(&json["metallicFactor"], 1.0),
            metallic_roughness_map: self.texture(&json["metallicRoughnessTexture"], Role::Data),
            ..Material::default()
        }
    }

    pub fn mention_images(&mut self) {
        let uris = self.file.document.as_json().images.iter().filter_map(|image| image.uri.as_deref());
        for uri in uris.filter(|uri| !uri.starts_with("data:")) {
            self.textures.mention(self.folder, uri);
        }
    }

    fn specular_glossiness(&mut self, json: &Json, alpha: Alpha, label: &str) -> Material {
        let diffuse = Feed::map_or(self.texture(&json["diffuseTexture"], Role::Color), 1.0);
        let diffuse = diffuse.scaled(color(&json["diffuseFactor"], 1.0));
        let shine = Feed::map_or(self.texture(&json["specularGlossinessTexture"], Role::Color), 1.0);
        let shine = shine.scaled(color(&json["specularFactor"], 1.0).with_w(number(&json["glossinessFactor"], 1.0)));
        let surface = SurfaceShader {
            opacity: diffuse.clone().only(Feed::ALPHA),
            alpha_rule: AlphaRule::Given(alpha),
            color: diffuse,
            roughness: shine.clone().only(Feed::ALPHA).inverted(),
            specular: Some(shine),
            ..SurfaceShader::default()
        };
        self.textures.pack(surface, label)
    }

    fn texture(&mut self, info: &Json, role: Role) -> Option<Texture> {
        let index = info["index"].as_u64()? as usize;
        let (source, root) = (self.file.document.textures().nth(index)?, self.file.document.as_json());
        let other = |extension: &str| Some(source.extension_value(extension)?["source"].as_u64()? as usize);
        let offered = [other("EXT_texture_webp"), Some(root.textures[index].source.value()), other("MSFT_texture_dds")];
        let Some(image_index) = offered.into_iter().flatten().find(|&image| image < root.images.len()) else {
            self.textures.sources.warn(format!("texture {index} is left out: it has no PNG, JPEG, WebP or DDS image"));
            return None;
        };
        let image = &root.images[image_index];
        let texture = match image.uri.as_deref() {
            Some(uri) if !uri.starts_with("data:") => self.textures.open(self.folder, &[uri], role),
            uri => self.textures.get(&format!("image {image_index}"), role, || {
                let in_view = || Some(self.views.get(image.buffer_view?.value()).ok()?.to_vec());
                Some((String::new(), uri.and_then(embedded).and_then(Result::ok).or_else(in_view)?))
            }),
        }?;

        let moved = &info["extensions"]["KHR_texture_transform"];
        let pair = |name: &str, default: f64| {
            Vec2::from([0, 1].map(|axis| moved[name][axis].as_f64().unwrap_or(default) as f32))
        };
        let (sin, cos) = libm::sincosf(moved["rotation"].as_f64().unwrap_or(0.0) as f32);
        let scale = pair("scale", 1.0);
        let sampler = source.sampler();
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
