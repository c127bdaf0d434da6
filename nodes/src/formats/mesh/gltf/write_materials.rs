use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use glam::{Affine2, Vec3, Vec4};
use kiln_graph::Result;
use kiln_graph::value::mesh::names;
use kiln_graph::value::{Alpha, BufferId, Json, Material, Texture, Wrap};
use serde_json::json;

use super::write::Glb;
use crate::formats::image::portable;

struct Writer<'a> {
    glb: &'a mut Glb,
    images: HashMap<BufferId, usize>,
    extensions: BTreeSet<&'static str>,
}

/// The materials keep their order.
pub fn write_materials(glb: &mut Glb, materials: &[&Arc<Material>]) -> Result<()> {
    let mut writer = Writer { glb, images: HashMap::new(), extensions: BTreeSet::new() };
    for material in materials {
        let json = writer.material(material)?;
        writer.glb.push("materials", json);
    }
    if !writer.extensions.is_empty() {
        writer.glb.root["extensionsUsed"] = json!(writer.extensions);
    }
    Ok(())
}

impl Writer<'_> {
    fn material(&mut self, material: &Material) -> Result<Json> {
        let strength = material.emissive.max_element().max(1.0);
        let mut json = json!({
            "name": material.name,
            "pbrMetallicRoughness": {
                "baseColorFactor": material.base_color.clamp(Vec4::ZERO, Vec4::ONE).to_array(),
                "metallicFactor": material.metallic.clamp(0.0, 1.0),
                "roughnessFactor": material.roughness.clamp(0.0, 1.0),
            },
            "emissiveFactor": (material.emissive.max(Vec3::ZERO) / strength).to_array(),
            "doubleSided": material.two_sided,
        });
        if strength > 1.0 && !material.unlit {
            self.extend(&mut json, "KHR_materials_emissive_strength", json!({"emissiveStrength": strength}));
        }
        if material.unlit {
            self.extend(&mut json, "KHR_materials_unlit", json!({}));
        }
        // glTF allows neither of these on an unlit material.
        if material.transmission > 0.0 && !material.unlit {
            let mut glass = json!({"transmissionFactor": material.transmission.min(1.0)});
            if let Some(texture) = &material.transmission_map {
                glass["transmissionTexture"] = self.texture(texture)?;
            }
            self.extend(&mut json, "KHR_materials_transmission", glass);
        }
        if material.ior != Material::USUAL_IOR && material.ior >= 1.0 && !material.unlit {
            self.extend(&mut json, "KHR_materials_ior", json!({"ior": material.ior}));
        }
        match material.alpha {
            Alpha::Opaque => {}
            Alpha::Cutout(cutoff) => (json["alphaMode"], json["alphaCutoff"]) = ("MASK".into(), cutoff.max(0.0).into()),
            Alpha::Blend => json["alphaMode"] = "BLEND".into(),
        }
        for (slot, map) in [
            ("baseColorTexture", &material.base_color_map),
            ("metallicRoughnessTexture", &material.metallic_roughness_map),
        ] {
            if let Some(texture) = map {
                json["pbrMetallicRoughness"][slot] = self.texture(texture)?;
            }
        }
        for (slot, map) in [
            ("normalTexture", &material.normal_map),
            ("occlusionTexture", &material.occlusion_map),
            ("emissiveTexture", &material.emissive_map),
        ] {
            if let Some(texture) = map {
                json[slot] = self.texture(texture)?;
            }
        }
        json.get_mut("normalTexture").into_iter().for_each(|normal| normal["scale"] = material.normal_strength.into());
        if let Some(occlusion) = json.get_mut("occlusionTexture").filter(|_| material.occlusion_strength < 1.0) {
            occlusion["strength"] = material.occlusion_strength.max(0.0).into();
        }
        Ok(json)
    }

    fn extend(&mut self, owner: &mut Json, name: &'static str, content: Json) {
        self.extensions.insert(name);
        owner["extensions"][name] = content;
    }

    fn texture(&mut self, texture: &Texture) -> Result<Json> {
        if !self.images.contains_key(&texture.image.id()) {
            let bytes = portable(texture)?;
            let image = json!({"bufferView": self.glb.view(&bytes, None), "mimeType": if bytes[0] == 0xFF { "image/jpeg" } else { "image/png" }});
            self.images.insert(texture.image.id(), self.glb.push("images", image));
        }
        let [wrap_s, wrap_t] = texture.wrap.map(|wrap| match wrap {
            Wrap::Repeat => 10_497,
            Wrap::Clamp => 33_071,
            Wrap::Mirror => 33_648,
        });
        // Godot chooses its filtering by the minifying filter alone.
        let [magnified, minified] = if texture.nearest { [9728, 9986] } else { [9729, 9987] };
        let sampler = json!({"wrapS": wrap_s, "wrapT": wrap_t, "magFilter": magnified, "minFilter": minified});
        let entry = json!({"source": self.images[&texture.image.id()], "sampler": self.glb.push("samplers", sampler)});
        let mut info =
            json!({"index": self.glb.push("textures", entry), "texCoord": texture.uv_set.min(names::MAX_UV_SETS - 1)});
        if texture.transform != Affine2::IDENTITY {
            let Affine2 { matrix2: linear, translation } = texture.transform;
            let scale = [linear.x_axis.length(), linear.y_axis.length().copysign(linear.determinant())];
            let rotation = libm::atan2f(-linear.x_axis.y, linear.x_axis.x);
            self.extend(
                &mut info,
                "KHR_texture_transform",
                json!({"offset": translation.to_array(), "rotation": rotation, "scale": scale}),
            );
        }
        Ok(info)
    }
}
