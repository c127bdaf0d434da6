//! Writes an MTL file with the usual statements for physical materials, and its textures.

use std::fmt::Write;

use glam::{Affine2, Vec4};
use kiln_graph::bake::Encoder;
use kiln_graph::value::{Alpha, BufferId, Material, Mesh, Role, Texture, Wrap};

use super::definition::MAX_SHININESS;
use super::map::spelled;
use super::write::{material_name, plain, put};
use crate::formats::image::portable;
use crate::formats::mesh::flip_transform;
use crate::formats::mesh::surface::{Canvas, Feed, Losses};

/// A channel, with the bits of a scale and a bias.
type ScaledChannel = (usize, u32, u32);

struct Writer {
    stem: String,
    text: String,
    files: Vec<(String, Encoder)>,
    /// What each of `files` holds: an image, or one channel of it.
    written: Vec<(BufferId, Option<ScaledChannel>)>,
}

/// The MTL file and the textures, each as what follows `stem` in its name, and its encoder.
pub fn side_files(mesh: &Mesh, stem: &str) -> Vec<(String, Encoder)> {
    let mut writer = Writer { stem: plain(stem), text: "# Kiln\n".to_owned(), files: Vec::new(), written: Vec::new() };
    for (index, material) in mesh.materials.iter().enumerate() {
        put!(writer.text, "newmtl {}\n", material_name(mesh, index));
        writer.numbers(material);
        writer.maps(material);
    }
    let Writer { text, mut files, .. } = writer;
    if !mesh.materials.is_empty() {
        files.push((".mtl".to_owned(), Box::new(|| Ok(text.into_bytes()))));
    }
    files
}

/// A warning for each thing in the mesh's materials that an MTL file cannot hold.
pub fn losses(mesh: &Mesh) -> Vec<String> {
    let mut losses = Losses::default();
    for material in &mesh.materials {
        for map in material.textures() {
            for (what, is_lost) in [
                ("a map's rotation", map.transform.x_axis.y.abs().max(map.transform.y_axis.x.abs()) > 1e-6),
                (
                    "a map that mirrors, or repeats one way only",
                    map.wrap[0] != map.wrap[1] || map.wrap[0] == Wrap::Mirror,
                ),
                ("nearest filtering", map.nearest),
            ] {
                if is_lost {
                    losses.note(what, &material.name);
                }
            }
        }
    }
    losses.warnings("OBJ").collect()
}

impl Writer {
    fn numbers(&mut self, material: &Material) {
        let Material { base_color: color, emissive, roughness, metallic, transmission, ior, .. } = *material;
        let opacity = if material.alpha == Alpha::Opaque { 1.0 } else { color.w };
        let text = &mut self.text;
        put!(text, "Kd {} {} {}\nd {opacity}\n", color.x, color.y, color.z);
        put!(text, "Ke {} {} {}\n", emissive.x, emissive.y, emissive.z);
        put!(text, "Ns {}\nPr {roughness}\nPm {metallic}\n", MAX_SHININESS * (1.0 - roughness).powi(2));
        if transmission > 0.0 {
            put!(text, "Tf {transmission} {transmission} {transmission}\n");
        }
        if transmission > 0.0 || ior != Material::USUAL_IOR {
            put!(text, "Ni {ior}\n");
        }
        if material.unlit {
            text.push_str("illum 0\n");
        }
        // The format has no statements for these, and other programs pass over a comment.
        match material.alpha {
            Alpha::Opaque => {}
            Alpha::Cutout(cutoff) => put!(text, "#kiln_alpha cutout {cutoff}\n"),
            Alpha::Blend => text.push_str("#kiln_alpha blend\n"),
        }
        if material.two_sided {
            text.push_str("#kiln_two_sided\n");
        }
    }

    fn maps(&mut self, material: &Material) {
        if let Some(map) = &material.base_color_map {
            self.whole("map_Kd", map);
            if material.alpha != Alpha::Opaque && map.image.channels == 4 {
                self.whole("map_d", map);
            }
        }
        if let Some(map) = &material.normal_map {
            let strength = material.normal_strength;
            self.whole(&if strength == 1.0 { "map_Bump".to_owned() } else { format!("map_Bump -bm {strength}") }, map);
        }
        if let Some(map) = &material.emissive_map {
            self.whole("map_Ke", map);
        }
        // Programs read these as grey, and in place of the number beside them.
        if let Some(map) = &material.metallic_roughness_map {
            self.channel("map_Pr", map, 1, material.roughness, 0.0);
            if material.metallic > 0.0 {
                self.channel("map_Pm", map, 2, material.metallic, 0.0);
            }
        }
        if let Some(map) = &material.occlusion_map {
            self.channel("map_ao", map, 0, material.occlusion_strength, 1.0 - material.occlusion_strength);
        }
        if let Some(map) = &material.transmission_map {
            self.channel("map_Tf", map, 0, material.transmission, 0.0);
        }
    }

    fn whole(&mut self, statement: &str, map: &Texture) {
        let ending = if map.file.as_ref().is_some_and(|file| file[0] == 0xFF) { "jpg" } else { "png" };
        let texture = map.clone();
        self.map(statement, map, None, ending, Box::new(move || Ok(portable(&texture)?.to_vec())));
    }

    fn channel(&mut self, statement: &str, map: &Texture, channel: usize, scale: f32, bias: f32) {
        let feed = Feed::from(map.clone()).only(channel).scaled(Vec4::splat(scale)).shifted(Vec4::splat(bias));
        let Some(canvas) = Canvas::under(&[&feed]) else { return };
        let encode = move || Ok(portable(&canvas.paint::<1>(Role::Data, |at| at.read(&feed)))?.to_vec());
        self.map(statement, map, Some((channel, scale.to_bits(), bias.to_bits())), "png", Box::new(encode));
    }

    fn map(&mut self, statement: &str, map: &Texture, part: Option<(usize, u32, u32)>, ending: &str, encode: Encoder) {
        let content = (map.image.id(), part);
        let slot = self.written.iter().position(|known| *known == content).unwrap_or_else(|| {
            self.written.push(content);
            self.files.push((format!("_{}.{ending}", self.written.len()), encode));
            self.written.len() - 1
        });
        put!(self.text, "{statement} ");
        if map.transform != Affine2::IDENTITY {
            let Affine2 { matrix2: scale, translation: offset } = flip_transform(map.transform);
            put!(self.text, "-s {} {} 1 -o {} {} 0 ", scale.x_axis.x, scale.y_axis.y, offset.x, offset.y);
        }
        if map.wrap == [Wrap::Clamp; 2] {
            self.text.push_str("-clamp on ");
        }
        put!(self.text, "{}\n", spelled(&format!("{}{}", self.stem, self.files[slot].0)));
    }
}
