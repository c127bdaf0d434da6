//! MTL files.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use glam::{Affine2, Vec2, Vec3};
use kiln_graph::eval::files::{Sources, decode_text};
use kiln_graph::value::{Material, Role, Texture, Wrap};

use super::{for_each_statement, number, words};
use crate::formats::mesh::flip_transform;
use crate::formats::mesh::textures::{Textures, find, is_normal_map, opacity_channel, pack_maps};

/// A material's statements, by their keywords in lower case.
type Statements = HashMap<String, String>;

/// One material for each of `names`; a plain one where the libraries have none.
pub fn read(sources: &mut dyn Sources, obj: &Path, libraries: &[String], names: &[String]) -> Vec<Arc<Material>> {
    let folder = obj.parent().unwrap_or(Path::new(""));
    let namesake = obj.with_extension("mtl").file_name().unwrap_or_default().to_string_lossy().into_owned();
    let mut defined: HashMap<String, (std::path::PathBuf, Statements)> = HashMap::new();
    for line in libraries {
        // The line may hold one name with spaces in it, or several names.
        let mut found = Vec::from_iter(find(sources, folder, line, &[]));
        if found.is_empty() {
            found.extend(
                line.split_whitespace().chain([&*namesake]).filter_map(|name| find(sources, folder, name, &[])),
            );
        }
        if found.is_empty() {
            sources.warn(format!("the material file \"{line}\" was not found"));
        }
        for (path, bytes) in found {
            let mut current = String::new();
            let visit = |keyword: &str, rest: &str| {
                if keyword.eq_ignore_ascii_case("newmtl") {
                    rest.clone_into(&mut current);
                }
                let entry = defined
                    .entry(current.clone())
                    .or_insert_with(|| (path.parent().unwrap_or(folder).to_owned(), Statements::new()));
                entry.1.insert(keyword.to_lowercase(), rest.to_owned());
                Ok(())
            };
            for_each_statement(&decode_text(&bytes), visit).ok();
        }
    }
    let mut textures = Textures::new(sources);
    let material = |name: &String| {
        let found = defined.get(name).filter(|_| !name.is_empty());
        let material = found.map(|(folder, statements)| convert(&mut textures, folder, statements)).unwrap_or_default();
        Arc::new(Material { name: name.clone(), ..material })
    };
    names.iter().map(material).collect()
}

fn convert(textures: &mut Textures, folder: &Path, statements: &Statements) -> Material {
    let numbers = |key: &str| {
        statements.get(key).map_or(Vec::new(), |text| words(text).map_while(number).filter(|x| x.is_finite()).collect())
    };
    let scalar = |key: &str| numbers(key).first().copied();
    let color = |key: &str| match numbers(key)[..] {
        [r, g, b, ..] => Some(Vec3::new(r, g, b)),
        [grey, ..] => Some(Vec3::splat(grey)),
        [] => None,
    };
    let mut map =
        |keys: &[&str], role| texture(textures, folder, keys.iter().find_map(|&key| statements.get(key))?, role);
    let (base_color_map, emissive_map) = (map(&["map_kd"], Role::Color), map(&["map_ke"], Role::Color));
    // Exporters leave the colour at some grey when there is a map, and mean the map alone.
    let base_color = if base_color_map.is_some() { Vec3::ONE } else { color("kd").unwrap_or(Vec3::splat(0.8)) };
    let opacity = scalar("d").or(scalar("tr").map(|clear| 1.0 - clear)).filter(|&opacity| opacity > 0.0);
    let mut material = Material {
        base_color: base_color.extend(opacity.unwrap_or(1.0)),
        base_color_map,
        roughness: scalar("pr")
            .or(scalar("ns").map(|shine| 1.0 - (shine.clamp(0.0, 1000.0) / 1000.0).sqrt()))
            .unwrap_or(0.7),
        metallic: scalar("pm").unwrap_or(0.0),
        normal_map: map(&["norm", "map_bump", "bump"], Role::Data).filter(is_normal_map),
        emissive: if emissive_map.is_some() { Vec3::ONE } else { color("ke").unwrap_or_default() },
        emissive_map,
        ..Material::default()
    };
    let opacity = map(&["map_d"], Role::Color).map(opacity_channel);
    let [roughness, metallic] = ["map_pr", "map_pm"].map(|key| map(&[key], Role::Data).map(|texture| (texture, 0)));
    pack_maps(&mut material, opacity, roughness, metallic);
    material
}

/// Options such as `-s 2 2 1` come first. All that follows them is the file's name, spaces included.
fn texture(textures: &mut Textures, folder: &Path, mut text: &str, role: Role) -> Option<Texture> {
    fn split(text: &str) -> (&str, &str) {
        text.split_once(char::is_whitespace).map_or((text, ""), |(word, rest)| (word, rest.trim_start()))
    }
    let (mut scale, mut offset, mut wrap) = (Vec2::ONE, Vec2::ZERO, Wrap::Repeat);
    while text.starts_with('-') && !split(text).1.is_empty() {
        let (option, first);
        (option, text) = split(text);
        (first, text) = split(text);
        let mut values = Vec::from_iter(number(first));
        while let Some(value) = number(split(text).0).filter(|_| !split(text).1.is_empty()) {
            values.push(value);
            text = split(text).1;
        }
        match (option, &values[..]) {
            ("-s", &[u, v, ..]) => scale = Vec2::new(u, v),
            ("-o", &[u, v, ..]) => offset = Vec2::new(u, v),
            ("-clamp", _) if first == "on" => wrap = Wrap::Clamp,
            _ => {}
        }
    }
    let transform = flip_transform(Affine2::from_scale_angle_translation(scale, 0.0, offset));
    textures.open(folder, &[text], role).map(|texture| Texture { transform, wrap: [wrap; 2], ..texture })
}
