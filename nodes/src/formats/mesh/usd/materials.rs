//! `UsdPreviewSurface` materials.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use glam::{Affine2, Vec2, Vec3};
use kiln_graph::eval::files::Sources;
use kiln_graph::value::{Material, Role, Texture, Wrap};
use openusd::sdf::Value;
use openusd::usd::{Attribute, Prim};

use super::layers::Layers;
use super::values::{flatten, strings, texts, value};
use crate::formats::extension;
use crate::formats::mesh::flip_transform;
use crate::formats::mesh::textures::{Channel, Textures, pack_maps};

/// Connections are followed this far, which also ends a loop of them.
const MOST_HOPS: usize = 16;

pub struct Materials<'a> {
    textures: Textures<'a>,
    layers: &'a Layers,
    folder: &'a Path,
    known: HashMap<String, Arc<Material>>,
}

/// The attribute that an input's connections end at, which is a shader's output or holds a value.
fn source_of(prim: &Prim, name: &str) -> Attribute {
    let next =
        |attribute: &Attribute| Some(attribute.stage().attribute(attribute.connections().ok()?.into_iter().next()?));
    let start = prim.attribute(name);
    std::iter::successors(next(&start), next).take(MOST_HOPS).last().unwrap_or(start)
}

/// The shader of type `id` that feeds an input.
fn shader_at(prim: &Prim, name: &str, id: &str) -> Option<Prim> {
    Some(source_of(prim, name).prim()).filter(|shader| shader.path() != prim.path() && texts(shader, "info:id") == [id])
}

fn input(prim: &Prim, name: &str) -> Vec<f32> {
    value(&source_of(prim, name)).map(flatten).unwrap_or_default().into_iter().map(|number| number as f32).collect()
}

fn text_input(prim: &Prim, name: &str) -> Option<String> {
    strings(value(&source_of(prim, name))?).pop()
}

fn own_binding(prim: &Prim) -> Option<Prim> {
    let target = |name: &str| prim.relationship(name).targets().ok()?.into_iter().next();
    ["material:binding", "material:binding:preview", "material:binding:full"]
        .into_iter()
        .find_map(target)
        .map(|path| prim.stage().prim(path))
}

impl<'a> Materials<'a> {
    pub fn new(sources: &'a mut dyn Sources, layers: &'a Layers, path: &'a Path) -> Self {
        Self { textures: Textures::new(sources), layers, folder: path.parent().unwrap_or(path), known: HashMap::new() }
    }

    pub fn warn(&mut self, message: String) {
        self.textures.sources.warn(message);
    }

    /// The material of the prim, or of its nearest ancestor that has one.
    pub fn bound_to(&mut self, prim: &Prim, uv_names: &[String]) -> Option<Arc<Material>> {
        let paths = std::iter::successors(Some(prim.path().clone()), |path| path.parent())
            .take_while(|path| path.as_str() != "/");
        let bound = paths.map(|path| prim.stage().prim(path)).find_map(|prim| own_binding(&prim))?;
        Some(self.get(&bound, uv_names))
    }

    pub fn of_subset(&mut self, subset: &Prim, uv_names: &[String]) -> Option<Arc<Material>> {
        let bound = own_binding(subset)
            .filter(|_| subset.type_name().is_ok_and(|kind| kind.is_some_and(|kind| kind.as_str() == "GeomSubset")))?;
        Some(self.get(&bound, uv_names))
    }

    fn get(&mut self, prim: &Prim, uv_names: &[String]) -> Arc<Material> {
        if let Some(known) = self.known.get(prim.path().as_str()) {
            return known.clone();
        }
        let surface =
            shader_at(prim, "outputs:surface", "UsdPreviewSurface").map(|shader| self.surface(&shader, uv_names));
        let material =
            Material { name: prim.path().name().unwrap_or_default().to_owned(), ..surface.unwrap_or_default() };
        // Each reference to an asset brings its own copy of the asset's materials.
        let material = self
            .known
            .values()
            .find(|known| known.name == material.name && ***known == material)
            .cloned()
            .unwrap_or_else(|| Arc::new(material));
        self.known.insert(prim.path().as_str().to_owned(), material.clone());
        material
    }

    fn surface(&mut self, shader: &Prim, uv_names: &[String]) -> Material {
        let scalar = |name: &str, default: f32| input(shader, name).first().copied().unwrap_or(default);
        let color = |name: &str, default: f32| {
            input(shader, name).first_chunk().map_or(Vec3::splat(default), |&rgb| Vec3::from_array(rgb))
        };
        let mut map = |name: &str, role| self.texture(shader, name, role, uv_names);
        let [base_color_map, emissive_map] = ["inputs:diffuseColor", "inputs:emissiveColor"]
            .map(|name| map(name, Role::Color).map(|(texture, _)| texture));
        let mut material = Material {
            base_color: if base_color_map.is_some() { Vec3::ONE } else { color("inputs:diffuseColor", 0.18) }
                .extend(scalar("inputs:opacity", 1.0)),
            base_color_map,
            roughness: scalar("inputs:roughness", 0.5),
            metallic: scalar("inputs:metallic", 0.0),
            normal_map: map("inputs:normal", Role::Data).map(|(texture, _)| texture),
            emissive: if emissive_map.is_some() { Vec3::ONE } else { color("inputs:emissiveColor", 0.0) },
            emissive_map,
            ..Material::default()
        };
        pack_maps(
            &mut material,
            map("inputs:opacity", Role::Color),
            map("inputs:roughness", Role::Data),
            map("inputs:metallic", Role::Data),
        );
        material
    }

    fn texture(&mut self, surface: &Prim, name: &str, role: Role, uv_names: &[String]) -> Channel {
        let shader = shader_at(surface, name, "UsdUVTexture")?;
        let Value::AssetPath(asset) = value(&source_of(&shader, "inputs:file"))? else { return None };
        let resolved = asset.resolved_path().unwrap_or(asset.asset_path());
        let texture = match self.layers.bytes(resolved) {
            Some(bytes) => self.textures.get(resolved, role, |_| Some((extension(asset.asset_path()), bytes))),
            None => self.textures.open(self.folder, &[resolved, asset.asset_path()], role),
        }?;

        let moved = shader_at(&shader, "inputs:st", "UsdTransform2d");
        let reader = shader_at(
            moved.as_ref().unwrap_or(&shader),
            if moved.is_some() { "inputs:in" } else { "inputs:st" },
            "UsdPrimvarReader_float2",
        );
        let uv_name = reader.and_then(|reader| text_input(&reader, "inputs:varname"));
        let transform = moved.map_or(Affine2::IDENTITY, |moved| {
            let pair = |name: &str, default: Vec2| {
                input(&moved, name).first_chunk().map_or(default, |&pair| Vec2::from_array(pair))
            };
            let angle = input(&moved, "inputs:rotation").first().map_or(0.0, |degrees| degrees.to_radians());
            flip_transform(Affine2::from_scale_angle_translation(
                pair("inputs:scale", Vec2::ONE),
                angle,
                pair("inputs:translation", Vec2::ZERO),
            ))
        });
        let wrap = ["inputs:wrapS", "inputs:wrapT"].map(|name| match text_input(&shader, name).as_deref() {
            Some("clamp" | "black") => Wrap::Clamp,
            Some("mirror") => Wrap::Mirror,
            _ => Wrap::Repeat,
        });
        let output = source_of(surface, name);
        let channel =
            [":r", ":g", ":b", ":a"].iter().position(|ending| output.path().as_str().ends_with(ending)).unwrap_or(0);
        let uv_set = uv_names.iter().position(|name| Some(name) == uv_name.as_ref()).unwrap_or(0);
        Some((Texture { uv_set, transform, wrap, ..texture }, channel))
    }
}
