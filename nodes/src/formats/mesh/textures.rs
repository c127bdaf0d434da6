//! Finds the files that a mesh names, wherever they have ended up, and turns them into a material's maps.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use glam::Vec4;
use kiln_graph::eval::files::Sources;
use kiln_graph::value::{Alpha, Buffer, Image, Material, Role, Texture, unit_to_byte};
use rayon::prelude::*;

use crate::formats::{extension, image};

const TEXTURE_FOLDERS: [&str; 7] = ["textures", "texture", "tex", "maps", "images", "../textures", ".."];

/// Reads the file that `written` names, from a file in `folder`. It is tried as written, with ever more of a stale
/// path's folders dropped, and in the usual texture folders; in any letter case; and with the `other_endings`.
pub fn find(
    sources: &mut dyn Sources,
    folder: &Path,
    written: &str,
    other_endings: &[&str],
) -> Option<(PathBuf, Vec<u8>)> {
    let written = written.trim().trim_matches('"').trim_start_matches("file://").replace('\\', "/");
    let exact = folder.join(&written);
    if let Ok(bytes) = sources.read(&exact) {
        return Some((exact, bytes));
    }
    let decoded = percent_encoding::percent_decode_str(&written).decode_utf8_lossy();
    let steps: Vec<&str> = decoded.split('/').filter(|step| !matches!(*step, "" | ".")).collect();
    let name = *steps.last()?;
    let tails = (0..steps.len()).map(|skipped| steps[skipped..].to_vec());
    let exported_beside =
        sources.list(folder).into_iter().filter(|entry| extension(entry) == "fbm").collect::<Vec<_>>();
    let usual = TEXTURE_FOLDERS.into_iter().chain(exported_beside.iter().map(String::as_str));
    let routes: Vec<Vec<&str>> = tails.chain(usual.map(|place| place.split('/').chain([name]).collect())).collect();

    let simplified = |name: &str| name.to_lowercase().replace(' ', "_");
    for allows_other_ending in [false, true] {
        for route in &routes {
            let found = route.iter().enumerate().try_fold(folder.to_owned(), |place, (depth, &step)| {
                let is_stand_in = |entry: &str| {
                    let stem = |name: &str| Path::new(&simplified(name)).with_extension("");
                    allows_other_ending
                        && depth + 1 == route.len()
                        && other_endings.contains(&&*extension(entry))
                        && stem(entry) == stem(step)
                };
                let entries = if step == ".." { vec![step.to_owned()] } else { sources.list(&place) };
                let alike = entries.iter().filter(|entry| simplified(entry) == simplified(step) || is_stand_in(entry));
                Some(place.join(alike.min_by_key(|entry| *entry != step)?))
            });
            if let Some(read) = found.and_then(|path| Some((path.clone(), sources.read(&path).ok()?))) {
                return Some(read);
            }
        }
    }
    None
}

/// The textures of one mesh file. Each is decoded once, and one that fails is a warning.
pub struct Textures<'s> {
    pub sources: &'s mut dyn Sources,
    known: HashMap<String, Option<Texture>>,
}

impl<'s> Textures<'s> {
    pub fn new(sources: &'s mut dyn Sources) -> Self {
        Self { sources, known: HashMap::new() }
    }

    /// Takes the first of `spellings` that leads to a file.
    pub fn open(&mut self, folder: &Path, spellings: &[&str], role: Role) -> Option<Texture> {
        let spellings: Vec<&str> = spellings.iter().copied().filter(|path| !path.is_empty()).collect();
        self.get(spellings.first()?, role, |sources| {
            let found = spellings.iter().find_map(|written| find(sources, folder, written, image::EXTENSIONS));
            found.map(|(path, bytes)| (extension(path), bytes))
        })
    }

    /// `read` gives the extension and the bytes, and is called only for a `name` that is new.
    pub fn get(
        &mut self,
        name: &str,
        role: Role,
        read: impl FnOnce(&mut dyn Sources) -> Option<(String, Vec<u8>)>,
    ) -> Option<Texture> {
        let texture = self.known.entry(name.to_owned()).or_insert_with(|| {
            let decoded = read(self.sources).ok_or("it was not found".into()).and_then(|(extension, bytes)| {
                let image = image::decode(&bytes, &extension, role)?;
                let is_portable = bytes.starts_with(b"\x89PNG") || bytes.starts_with(b"\xFF\xD8\xFF");
                Ok(Texture { file: is_portable.then(|| Buffer::from(bytes)), ..image.into() })
            });
            decoded
                .inspect_err(|error: &kiln_graph::Error| {
                    self.sources.warn(format!("the texture \"{name}\" is left out: {error}"))
                })
                .ok()
        });
        texture.clone().map(|texture| Texture { image: Image { role, ..texture.image }, ..texture })
    }
}

/// A map that holds one number, and the channel that it is in.
pub type Channel = Option<(Texture, usize)>;

/// A new texture like `like`, from its own stored texels and their UVs.
fn repainted(like: &Texture, paint: impl Fn(Vec4, glam::Vec2) -> Vec4 + Sync) -> Texture {
    let Image { width, height, role, .. } = like.image;
    let uv = |index: usize| {
        (glam::vec2((index % width) as f32, (index / width) as f32) + 0.5) / glam::vec2(width as f32, height as f32)
    };
    let texels = (0..width * height)
        .into_par_iter()
        .map(|index| paint(like.image.encoded(index), uv(index)).to_array().map(unit_to_byte));
    Texture {
        image: Image::from_bytes(width, height, role, texels.collect::<Vec<_>>().into_flattened()),
        file: None,
        ..like.clone()
    }
}

fn value_at(map: &Channel, uv: glam::Vec2) -> f32 {
    map.as_ref().map_or(1.0, |(texture, channel)| texture.image.stored(texture.image.index_at(uv))[*channel])
}

pub fn has_holes(image: &Image) -> bool {
    image.channels == 4 && (0..image.texel_count()).into_par_iter().any(|index| image.stored(index).w < 0.5)
}

/// An opacity map holds its values in alpha if it has any there, and else as grey.
pub fn opacity_channel(texture: Texture) -> (Texture, usize) {
    let channel = if has_holes(&texture.image) { 3 } else { 0 };
    (texture, channel)
}

/// Packs the separate maps of older formats as glTF does, and decides how alpha is used.
pub fn pack_maps(material: &mut Material, opacity: Channel, roughness: Channel, metallic: Channel) {
    if let Some((mask, channel)) = &opacity {
        material.base_color_map = Some(match &material.base_color_map {
            Some(base) if base.image.id() == mask.image.id() && (*channel == 3 || base.image.channels != 1) => {
                base.clone()
            }
            Some(base) => repainted(base, |color, uv| color.with_w(value_at(&opacity, uv))),
            None => repainted(mask, |_, uv| Vec4::ONE.with_w(value_at(&opacity, uv))),
        });
    }
    if let Some((like, _)) = roughness.as_ref().or(metallic.as_ref()) {
        material.metallic_roughness_map =
            Some(repainted(like, |_, uv| Vec4::new(1.0, value_at(&roughness, uv), value_at(&metallic, uv), 1.0)));
        material.roughness = if roughness.is_some() { 1.0 } else { material.roughness };
        material.metallic = if metallic.is_some() { 1.0 } else { material.metallic };
    }
    if material.base_color_map.as_ref().is_some_and(|base| has_holes(&base.image)) {
        (material.alpha, material.two_sided, material.base_color.w) = (Alpha::Cutout(0.5), true, 1.0);
    } else if material.base_color.w < 1.0 {
        material.alpha = Alpha::Blend;
    }
}

/// Older formats put normal maps and height maps in the same slot. A normal map is mostly blue.
pub fn is_normal_map(texture: &Texture) -> bool {
    let texels = (0..texture.image.texel_count()).step_by(texture.image.texel_count() / 256 + 1);
    let sum: Vec4 = texels.map(|index| texture.image.stored(index)).sum();
    sum.z > 1.3 * sum.x.max(sum.y)
}
