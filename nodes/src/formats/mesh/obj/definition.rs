//! One material of an MTL file. What a statement means depends on the program that wrote it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use glam::{Vec3, Vec4};
use kiln_graph::value::{Alpha, Material, Role};

use super::map::{Map, MapStatement};
use super::{number, without_comment, words};
use crate::formats::mesh::surface::{AlphaRule, Canvas, Feed, SurfaceShader, is_normal_map, normals_of, opacity_of};
use crate::formats::mesh::textures::Textures;

/// The greys that exporters leave in `Kd` beside a map, and do not mean.
const IDLE_GREYS: [f32; 5] = [0.0, 0.588, 0.64, 0.753, 0.8];
/// The `map_` statements that are read, or whose loss has a name of its own.
const KNOWN_MAPS: [&str; 17] =
    ["ao", "bump", "d", "disp", "ka", "kd", "ke", "kn", "ks", "normal", "ns", "pc", "pm", "pr", "ps", "refl", "tf"];
/// The `Ns` of a mirror.
pub const MAX_SHININESS: f32 = 1000.0;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Author {
    Kiln,
    Blender,
    /// A program in which a map replaces the colour beside it, and `refl` is an environment.
    Modeller,
    Unknown,
}

impl Author {
    /// By the comments that the file starts with.
    pub fn of(text: &str) -> Self {
        let lines = text.lines().map(str::trim).take_while(|line| line.is_empty() || line.starts_with('#'));
        let heading = String::from_iter(lines).to_lowercase();
        if heading.starts_with("# kiln") {
            Self::Kiln
        } else if heading.contains("blender") {
            Self::Blender
        } else if ["3ds max", "max2mtl", "sketchup"].iter().any(|program| heading.contains(program)) {
            Self::Modeller
        } else {
            Self::Unknown
        }
    }
}

pub struct Definition {
    name: String,
    folder: PathBuf,
    author: Author,
    /// By their keywords in lower case.
    statements: BTreeMap<String, String>,
}

fn names_a_map(keyword: &str) -> bool {
    keyword.starts_with("map_") || matches!(keyword, "bump" | "norm" | "disp" | "decal" | "refl")
}

fn roughness_of(shininess: f32) -> f32 {
    1.0 - (shininess / MAX_SHININESS).clamp(0.0, 1.0).sqrt()
}

impl Definition {
    pub fn new(name: &str, folder: &Path, author: Author) -> Self {
        Self { name: name.to_owned(), folder: folder.to_owned(), author, statements: BTreeMap::new() }
    }

    pub fn add(&mut self, keyword: &str, rest: &str) {
        self.statements.insert(keyword.to_lowercase(), rest.to_owned());
    }

    fn has(&self, keyword: &str) -> bool {
        self.statements.contains_key(keyword)
    }

    /// Kiln's release 1 wrote no heading, so its files are told by which statements they have and lack.
    fn author(&self) -> Author {
        let is_like_release_1 = ["kd", "d", "ke", "ns", "pr", "pm"].iter().all(|keyword| self.has(keyword))
            && !["ka", "ks", "illum"].iter().any(|keyword| self.has(keyword));
        if self.author == Author::Unknown && is_like_release_1 { Author::Kiln } else { self.author }
    }

    /// Whether `Ni`, `Tf` and a `d` of 0 are meant. Other programs write them on every material.
    fn is_physical(&self) -> bool {
        matches!(self.author(), Author::Kiln | Author::Blender)
    }

    fn color(&self, keyword: &str) -> Option<Vec3> {
        let values = words(self.statements.get(keyword)?).filter(|word| *word != "-halo");
        let numbers: Vec<f32> = values.map_while(number).filter(|x| x.is_finite()).collect();
        match numbers[..] {
            [r, g, b, ..] => Some(Vec3::new(r, g, b)),
            [grey, ..] => Some(Vec3::splat(grey)),
            [] => None,
        }
    }

    fn number(&self, keyword: &str) -> Option<f32> {
        self.color(keyword).map(|color| color.x)
    }

    fn mean(&self, keyword: &str) -> Option<f32> {
        self.color(keyword).map(|color| if color == Vec3::splat(color.x) { color.x } else { color.element_sum() / 3.0 })
    }

    fn illumination(&self) -> Option<u32> {
        self.number("illum").map(|model| model as u32)
    }

    pub fn material(&self, textures: &mut Textures, is_painted: bool) -> Material {
        let color = self.tinted(textures, "kd", if is_painted { 1.0 } else { 0.8 });
        let mut surface = SurfaceShader {
            roughness: self.roughness(textures),
            metallic: self.metallic(textures),
            normal: self.normal(textures),
            occlusion: self.map(textures, &["map_ao"], Role::Data).map_or(1.0.into(), Map::feed),
            emission: self.tinted(textures, "ke", 0.0),
            unlit: self.illumination() == Some(0),
            color,
            ..SurfaceShader::default()
        };
        self.add_opacity(textures, &mut surface);
        self.add_glass(textures, &mut surface);
        self.note_losses(textures);
        textures.pack(surface, &self.name)
    }

    /// A colour and its map. The format has them multiplied, but some exporters mean the map alone.
    fn tinted(&self, textures: &mut Textures, keyword: &str, default: f32) -> Feed {
        let color = self.color(keyword);
        let Some(map) = self.map(textures, &[&format!("map_{keyword}")], Role::Color) else {
            return color.unwrap_or(Vec3::splat(default)).into();
        };
        let is_meant = |color: &Vec3| match self.author() {
            Author::Kiln => true,
            Author::Blender | Author::Modeller => false,
            Author::Unknown => !IDLE_GREYS.iter().any(|&grey| color.abs_diff_eq(Vec3::splat(grey), 0.001)),
        };
        map.feed().scaled(color.filter(is_meant).unwrap_or(Vec3::ONE).extend(1.0))
    }

    fn roughness(&self, textures: &mut Textures) -> Feed {
        if let Some(map) = self.map(textures, &["map_pr"], Role::Data) {
            return map.feed();
        }
        let shininess = self.number("ns");
        let Some(feed) = self.map(textures, &["map_ns"], Role::Data).map(Map::feed) else {
            return self.number("pr").or(shininess.map(roughness_of)).unwrap_or(0.7).into();
        };
        // Blender's map is the roughness itself. The format's multiplies `Ns`.
        match (shininess.filter(|_| self.author != Author::Blender), Canvas::under(&[&feed])) {
            (Some(most), Some(canvas)) => {
                canvas.paint::<1>(Role::Data, |at| Vec4::splat(roughness_of(most * at.read(&feed).x))).into()
            }
            _ => feed,
        }
    }

    /// Blender's metal map, where the format has an environment.
    fn reflection_keywords(&self) -> Vec<&'static str> {
        let is_metal = |keyword: &&str| self.statements.get(*keyword).is_some_and(|text| !text.contains("-type "));
        ["map_refl", "refl"].into_iter().filter(|_| self.author != Author::Modeller).filter(is_metal).collect()
    }

    fn metallic(&self, textures: &mut Textures) -> Feed {
        if let Some(map) = self.map(textures, &[vec!["map_pm"], self.reflection_keywords()].concat(), Role::Data) {
            return map.feed();
        }
        // Blender marks a metal as reflecting, and puts how much of one it is in `Ka`.
        let reflects = match self.illumination() {
            Some(3) => self.author != Author::Modeller,
            Some(6) => self.author == Author::Blender,
            _ => false,
        };
        self.number("pm").unwrap_or(if reflects { self.mean("ka").unwrap_or(1.0) } else { 0.0 }).into()
    }

    fn normal(&self, textures: &mut Textures) -> Option<Feed> {
        let map = self.map(textures, &["norm", "map_kn", "map_normal", "map_bump", "bump"], Role::Data)?;
        if self.author() != Author::Kiln && !is_normal_map(&map.texture) {
            textures.losses.note("a bump map of heights", &self.name);
            return None;
        }
        Some(normals_of(map.texture.into(), map.bump_strength))
    }

    fn add_opacity(&self, textures: &mut Textures, surface: &mut SurfaceShader) {
        let opacity = self.number("d").or(self.number("tr").map(|clear| 1.0 - clear));
        // Maya writes neither, but this model with its opacity as the filter.
        let is_like_maya = self.illumination() == Some(4) && !self.is_physical() && !self.has("pr");
        let opacity = opacity.or(self.mean("tf").filter(|_| is_like_maya));
        let opacity = opacity.filter(|&opacity| opacity > 0.0 || self.is_physical()).unwrap_or(1.0);
        surface.opacity = opacity.into();
        match self.map(textures, &["map_d"], Role::Data) {
            Some(map) => {
                let channel = map.channel.or(opacity_of(map.texture.clone(), &surface.color).channel);
                let feed = Map { channel, ..map }.feed();
                // An older Blender leaves a `d` beside the map, and means the map alone.
                surface.opacity = feed.scaled(Vec4::splat(if self.author == Author::Blender { 1.0 } else { opacity }));
            }
            None if self.author() == Author::Kiln => {}
            None => surface.cut_holes_of_color(),
        }
        if let Some(text) = self.statements.get("#kiln_alpha") {
            surface.alpha_rule = AlphaRule::Given(match text.split_once(' ') {
                Some(("cutout", cutoff)) => Alpha::Cutout(number(cutoff).unwrap_or(0.5)),
                _ => Alpha::Blend,
            });
        }
        surface.two_sided |= self.has("#kiln_two_sided");
    }

    fn add_glass(&self, textures: &mut Textures, surface: &mut SurfaceShader) {
        let refracts = matches!(self.illumination(), Some(6 | 7));
        if !self.is_physical() && !self.has("pr") && !refracts {
            return;
        }
        let through = self.mean("tf").unwrap_or(0.0);
        surface.transmission = match self.map(textures, &["map_tf"], Role::Data) {
            Some(map) => map.feed(),
            // Elsewhere a white filter is written on whatever is opaque.
            None if through == 1.0 && !self.is_physical() && !refracts && self.illumination() != Some(9) => 0.0.into(),
            None => through.into(),
        };
        if let Some(filter) = self.color("tf").filter(|filter| filter.max_element() > filter.min_element()) {
            let most = filter.max_element();
            if surface.transmission.constant().is_some() && most > 0.0 {
                surface.transmission = most.into();
                surface.color = surface.color.clone().scaled((filter / most).extend(1.0));
            }
        }
        surface.ior = self.number("ni").filter(|&ior| ior > 1.0).unwrap_or(surface.ior);
    }

    fn note_losses(&self, textures: &mut Textures) {
        let is_used = |keyword: &str| self.has(&format!("map_{keyword}")) || self.number(keyword) > Some(0.0);
        let has_reflection = self.has("refl") || self.has("map_refl");
        for (what, is_lost) in [
            ("a specular map", self.has("map_ks")),
            ("an ambient map", self.has("map_ka") && self.statements.get("map_ka") != self.statements.get("map_kd")),
            ("a reflection map", has_reflection && self.reflection_keywords().is_empty()),
            ("displacement", self.has("disp") || self.has("map_disp")),
            ("a decal", self.has("decal")),
            ("a halo", self.statements.get("d").is_some_and(|text| text.starts_with("-halo"))),
            ("a colour that is not RGB", ["kd", "ke"].iter().any(|key| self.has(key) && self.color(key).is_none())),
            ("a clear coat", is_used("pc")),
            ("sheen", is_used("ps")),
            ("anisotropy", is_used("aniso")),
        ] {
            if is_lost {
                textures.losses.note(what, &self.name);
            }
        }
        for keyword in self.statements.keys() {
            if keyword.strip_prefix("map_").is_some_and(|kind| !KNOWN_MAPS.contains(&kind)) {
                textures.losses.note(keyword, &self.name);
            }
        }
    }

    fn map(&self, textures: &mut Textures, keywords: &[&str], role: Role) -> Option<Map> {
        let text = keywords.iter().find_map(|&keyword| self.statements.get(keyword))?;
        let statement = MapStatement::parse(text);
        // What looks like an option may be the start of the name.
        let texture = textures.open(&self.folder, &[statement.file, without_comment(statement.file), text], role)?;
        Some(statement.applied_to(texture))
    }

    pub fn mention_maps(&self, textures: &mut Textures) {
        for (_, text) in self.statements.iter().filter(|(keyword, _)| names_a_map(keyword)) {
            textures.mention(&self.folder, without_comment(MapStatement::parse(text).file));
        }
    }
}
