//! Unity with URP: the effect's HLSL, a shader around it, a component, and an editor script that sets up the import.

use std::collections::BTreeSet;

use include_dir::{Dir, include_dir};
use kiln_graph::value::mesh::names;
use minijinja::{Error, context};
use serde::Serialize;

use super::manifest::{Blend, GameValue};
use super::{Package, Source};
use crate::lower::Wearer;

static FOLDER: Dir = include_dir!("$CARGO_MANIFEST_DIR/src/engines/unity");

/// What the mesh and its materials need from the shader.
#[derive(Serialize)]
struct Features {
    blends: bool,
    cuts_out: bool,
    /// Otherwise Unity works them out.
    has_tangents: bool,
    /// The first UV set, and each that a map reads.
    map_uv_sets: BTreeSet<usize>,
    /// The uniforms of one number, with the count of each event list.
    all_numbers: Vec<String>,
    /// Unity draws a skin in the space of its root bone, so the player tells the shader the model's own.
    uses_model_space: bool,
}

impl Features {
    fn of(package: &Package, export: &Package) -> Self {
        let manifest = &package.manifest;
        let materials = Vec::from_iter(package.own_materials());
        let maps = materials.iter().flat_map(|material| material.maps.values());
        let counts = manifest.event_lists.iter().map(|list| format!("kiln_{}_count", list.name));
        let is_attached = package.program.wearer == Wearer::Host;
        Self {
            blends: is_attached || materials.iter().any(|material| material.look.blend != Blend::Opaque),
            cuts_out: is_attached || materials.iter().any(|material| material.cutoff > 0.0),
            has_tangents: package.mesh.attribute(names::TANGENT).is_some(),
            map_uv_sets: maps.map(|map| map.sampler.uv_set).chain([0]).collect(),
            all_numbers: manifest.numbers.iter().map(|number| number.name.clone()).chain(counts).collect(),
            uses_model_space: is_attached || export.mesh.rig.is_some(),
        }
    }
}

/// A Game Value as a field of the component. Unity animates fields, and no items of a list.
#[derive(Serialize)]
struct Field {
    identifier: String,
    /// Its place among the manifest's Game Values, where its true name is.
    entry: usize,
    type_name: &'static str,
    value: String,
}

fn fields(game_values: &[GameValue]) -> Vec<Field> {
    let mut fields: Vec<Field> = Vec::new();
    for (entry, own) in game_values.iter().enumerate() {
        if game_values[..entry].iter().any(|earlier| earlier.name == own.name && earlier.width == own.width) {
            continue;
        }
        let mut identifier = camel_case(&own.name);
        while fields.iter().any(|field| field.identifier == identifier) {
            identifier += &entry.to_string();
        }
        let numbers = own.value.map(|number| format!("{number:?}f"));
        let (type_name, value) = match own.width {
            1 => ("float", numbers[0].clone()),
            _ if own.is_color => ("Color", format!("new Color({}).gamma", numbers.join(", "))),
            _ => ("Vector3", format!("new Vector3({})", numbers.join(", "))),
        };
        fields.push(Field { identifier, entry, type_name, value });
    }
    fields
}

/// Only the name's ASCII letters and digits, starting with a small letter.
fn camel_case(name: &str) -> String {
    let words = name.split(|letter: char| !letter.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let joined = String::from_iter(words.map(|word| word[..1].to_uppercase() + &word[1..]));
    if joined.starts_with(|letter: char| letter.is_ascii_alphabetic()) {
        joined[..1].to_lowercase() + &joined[1..]
    } else {
        format!("value{joined}")
    }
}

/// The SRP Batcher takes no arrays, so each `list[index]` becomes `list(index)`, which reads a texture.
fn with_events_from_textures(mut hlsl: String, package: &Package) -> String {
    for list in &package.manifest.event_lists {
        for row in ["places", "pushes"] {
            let array = format!("kiln_{}_{row}", list.name);
            while let Some((before, rest)) = hlsl.split_once(&format!("{array}["))
                && let Some((index, after)) = rest.split_once(']')
            {
                hlsl = format!("{before}{array}({index}){after}");
            }
        }
    }
    hlsl
}

/// The name and the template of the printed run-time.
pub(super) const RUNTIME: (&str, &str) = ("KilnEffectRuntime.cs", include_str!("unity/KilnEffectRuntime.cs.jinja"));

pub(super) fn sources(package: &Package) -> Result<Vec<Source>, Error> {
    let readme = package.render(include_str!("unity/README.md.jinja"), Features::of(package, package))?;
    let mut sources = vec![Source::new("README.md", readme)];
    for level in package.shaded() {
        let hlsl = level.render(include_str!("unity/effect.hlsl.jinja"), Features::of(level, package))?;
        let shader = level.render(include_str!("unity/effect.shader.jinja"), Features::of(level, package))?;
        sources.push(Source::new(format!("{}.hlsl", level.class_name()), with_events_from_textures(hlsl, level)));
        sources.push(Source::new(format!("{}.shader", level.class_name()), shader));
    }
    let class = package.class_name();
    for Source { name, text } in package.plain_files(&FOLDER, &[".cs"]) {
        sources.push(Source::new(name.replace("KilnEffect", &class), text.replace("KilnEffect", &class)));
    }
    let fields = fields(&package.manifest.game_values);
    if !fields.is_empty() {
        let text = package.render(include_str!("unity/KilnEffectGameValues.cs.jinja"), context! { fields })?;
        sources.push(Source::new(format!("{class}GameValues.cs"), text));
    }
    Ok(sources)
}
