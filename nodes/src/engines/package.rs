//! One export as it is put together: the mesh, its textures, and `effect.json`, from which the run-time code sets the
//! shader's values.

use std::collections::BTreeSet;
use std::sync::Arc;

use glam::{Affine2, Mat3, Vec3, Vec4};
use kiln_graph::bake::Encoder;
use kiln_graph::eval::Context;
use kiln_graph::value::effect::Lava;
use kiln_graph::value::mesh::{Attribute, Domain, names};
use kiln_graph::value::{Alpha, Image, Json, Material, Mesh, Role};
use kiln_shaders::engines::{Engine, Recipe};
use rayon::prelude::*;
use serde_json::json;

use crate::formats::image::{Format, encode};

pub struct Package {
    pub engine: Engine,
    pub recipe: Recipe,
    pub facts: Json,
    pub mesh: Mesh,
    pub images: Vec<(String, Encoder)>,
    /// The data for UV set 1 and up.
    uvs: Vec<Attribute>,
}

/// The shortest decimal that is the same 32-bit float.
pub fn decimal(value: f32) -> f64 {
    value.to_string().parse().unwrap_or_default()
}

pub fn decimals(vector: Vec3) -> [f64; 3] {
    vector.to_array().map(decimal)
}

/// The low 24 bits, with the highest in red.
pub fn word_bytes(word: u32) -> [u8; 3] {
    let [_, red, green, blue] = word.to_be_bytes();
    [red, green, blue]
}

impl Package {
    pub fn new(engine: Engine, name: String, mut mesh: Mesh) -> Self {
        // Ids in the colours would darken the mesh.
        mesh.attributes.remove(names::PART_COLOR);
        let [min, max] = mesh.bounds().unwrap_or_default();
        let (centre, radius) = (
            engine.direction((min.midpoint(max) * engine.units_a_metre()).into()),
            min.distance(max) / 2.0 * engine.units_a_metre(),
        );
        let facts = json!({"name": name, "mesh": format!("{name}.glb"), "radius": decimal(radius), "numbers": [], "vectors": [], "textures": []});
        Self {
            engine,
            recipe: Recipe { name, centre, radius, ..Recipe::default() },
            facts,
            mesh,
            images: Vec::new(),
            uvs: Vec::new(),
        }
    }

    pub fn direction(&self, vector: Vec3) -> Vec3 {
        self.engine.direction(vector.into()).into()
    }

    /// A position or an offset, in the engine's axes and units.
    pub fn place(&self, vector: Vec3) -> Vec3 {
        self.direction(vector) * self.engine.units_a_metre()
    }

    fn list(&mut self, list: &str, item: Json) {
        self.facts[list].as_array_mut().into_iter().for_each(|items| items.push(item.clone()));
    }

    pub fn number(&mut self, name: &'static str, value: f32) {
        self.recipe.numbers.push(name);
        self.parameter(name, decimal(value).into());
    }

    pub fn vector(&mut self, name: &'static str, value: Vec3) {
        self.recipe.vectors.push(name);
        self.parameter(name, decimals(value).into());
    }

    /// A number or a vector that the shared shader code does not declare.
    pub fn parameter(&mut self, name: &str, value: Json) {
        self.list(if value.is_array() { "vectors" } else { "numbers" }, json!({"name": name, "value": value}));
    }

    /// An RGB8 texture, whose texels are computed only if it is written.
    pub fn texture(
        &mut self,
        name: &'static str,
        [width, height]: [usize; 2],
        texel: impl Fn(usize) -> [u8; 3] + Send + Sync + 'static,
    ) {
        let file = format!("{}_{}.png", self.recipe.name, name.trim_start_matches("kiln_"));
        self.recipe.textures.push(name);
        self.list("textures", json!({"name": name, "file": file}));
        let bytes = move || (0..width * height).into_par_iter().map(texel).collect::<Vec<_>>().into_flattened();
        self.images.push((
            file,
            Box::new(move || encode(&Image::from_bytes(width, height, Role::Data, bytes()), Format::Png8)),
        ));
    }

    /// Takes the next UV set, and gives its number.
    pub fn uv_set(&mut self, uvs: Attribute) -> usize {
        self.uvs.push(uvs);
        self.uvs.len()
    }

    /// Moves the data into the mesh, and describes the materials in the order of the GLB's primitives.
    pub fn finish(&mut self, cx: &mut Context, lava: Option<&Lava>) {
        let sampled: BTreeSet<usize> =
            self.mesh.materials.iter().flat_map(|material| material.textures()).map(|texture| texture.uv_set).collect();
        if sampled.iter().any(|set| *set > 0) && self.engine != Engine::Three {
            cx.warn(
                "the engine's shader reads every map with the first UV set, which this mesh's materials do not".into(),
            );
        }
        (1..names::MAX_UV_SETS)
            .filter(|set| !sampled.contains(set))
            .for_each(|set| drop(self.mesh.attributes.remove(&names::uv(set))));
        self.recipe.uv_sets = 1 + self.uvs.len();
        crate::geometry::uv_sets::vacate(cx, &mut self.mesh, 1..self.recipe.uv_sets);
        self.mesh.attributes.extend((1..).map(names::uv).zip(std::mem::take(&mut self.uvs)));
        (self.facts["uv_sets"], self.facts["pixel_normals"]) =
            (self.recipe.uv_sets.into(), self.recipe.has_pixel_normals().into());

        if self.mesh.materials.is_empty() {
            self.mesh.materials.push(Arc::default());
        }
        let last = self.mesh.materials.len() as u32 - 1;
        let used: BTreeSet<u32> =
            self.mesh.ids(names::MATERIAL, Domain::Face).unwrap_or(&[0]).iter().map(|id| last.min(*id)).collect();
        self.facts["materials"] = json!([]);
        for (slot, id) in used.into_iter().enumerate() {
            let material = Arc::make_mut(&mut self.mesh.materials[id as usize]);
            let melts = lava.filter(|lava| lava.material.is_empty() || lava.material == material.name);
            if melts.is_some() {
                // The shader multiplies it by the rock's colour.
                (material.base_color, material.roughness, material.metallic) = (Vec4::ONE, 0.8, 0.0);
            }
            let material = material.clone();
            self.describe(slot, &material, melts.is_some());
        }
    }

    fn describe(&mut self, slot: usize, material: &Material, melts: bool) {
        let rows =
            Mat3::from(material.textures().next().map_or(Affine2::IDENTITY, |texture| texture.transform)).transpose();
        let cutoff = match material.alpha {
            Alpha::Opaque => 0.0,
            Alpha::Cutout(cutoff) => cutoff,
            Alpha::Blend => 0.35,
        };
        let mut look = json!({
            "name": material.name,
            "melts": melts,
            "base_color": decimals(material.base_color.truncate()),
            "emissive": decimals(material.emissive),
            "roughness": decimal(material.roughness),
            "metallic": decimal(material.metallic),
            "cutoff": decimal(cutoff),
            "uv_x": decimals(rows.x_axis),
            "uv_y": decimals(rows.y_axis),
        });
        // The other engines take the maps from the imported GLB.
        let maps = [
            ("base_color_map", &material.base_color_map),
            ("emissive_map", &material.emissive_map),
            ("normal_map", &material.normal_map),
        ];
        for (key, image) in maps
            .into_iter()
            .filter(|_| self.engine == Engine::Unreal)
            .filter_map(|(key, map)| Some((key, map.as_ref()?.image.clone())))
        {
            let file = format!("{}_{slot}_{key}.png", self.recipe.name);
            look[key] = file.as_str().into();
            self.images.push((file, Box::new(move || encode(&image, Format::Png8))));
        }
        self.list("materials", look);
    }
}
