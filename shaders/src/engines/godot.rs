//! Godot 4: a spatial shader for each way of drawing, the scripts, two scenes and the import settings.

use std::collections::{BTreeMap, BTreeSet};

use include_dir::{Dir, include_dir};
use minijinja::{Error, context};
use serde::Serialize;

use super::manifest::{Look, Material, Sampler};
use super::{Package, Source};
use crate::lower::Wearer;

static FOLDER: Dir = include_dir!("$CARGO_MANIFEST_DIR/src/engines/godot");

/// The settings for the file beside a mesh, beside a filtered image, and beside a texture that is read texel by texel.
const MESH_IMPORT: &str = include_str!("godot/mesh.import");
const IMAGE_IMPORT: &str = include_str!("godot/image.import");
const TEXTURE_IMPORT: &str = include_str!("godot/texture.import");

/// The player makes the shaders for a game's own model from these.
const COAT: [(&str, &str); 2] = [
    ("kiln_coat_code.gd", include_str!("godot/kiln_coat_code.gd.jinja")),
    ("kiln_coat_shell.gd", include_str!("godot/kiln_coat_shell.gd.jinja")),
];

/// What a shader fixes for all its materials.
#[derive(PartialEq, Serialize)]
struct Variant {
    #[serde(flatten)]
    look: Look,
    own_alpha: bool,
    cuts_out: bool,
    maps: BTreeMap<&'static str, Sampler>,
    /// The UV sets that the maps read and that only the vertex stage has.
    far_uv_sets: BTreeSet<usize>,
}

impl Variant {
    fn of(material: &Material) -> Self {
        Self {
            look: material.look.clone(),
            own_alpha: material.own_alpha,
            cuts_out: material.cutoff > 0.0,
            maps: material.maps.iter().map(|(key, map)| (*key, map.sampler)).collect(),
            far_uv_sets: material.maps.values().map(|map| map.sampler.uv_set).filter(|set| *set > 1).collect(),
        }
    }
}

/// The file of an earlier material that is drawn alike, or else a new one.
pub(super) fn shader_file(material: &Material, earlier: &[Material], suffix: &str) -> String {
    if let Some(alike) = earlier.iter().find(|other| Variant::of(other) == Variant::of(material)) {
        return alike.shader.clone();
    }
    let files = BTreeSet::from_iter(earlier.iter().map(|other| &other.shader));
    if files.is_empty() {
        format!("effect{suffix}.gdshader")
    } else {
        format!("effect{suffix}_{}.gdshader", files.len() + 1)
    }
}

/// The name and the template of the printed run-time.
pub(super) const RUNTIME: (&str, &str) = ("kiln_runtime.gd", include_str!("godot/kiln_runtime.gd.jinja"));

pub(super) fn sources(package: &Package) -> Result<Vec<Source>, Error> {
    let made = |name: &str, template| Ok::<_, Error>(Source::new(name, package.render(template, context! {})?));
    let mut sources = vec![
        made("README.md", include_str!("godot/README.md.jinja"))?,
        made("effect.tscn", include_str!("godot/effect.tscn.jinja"))?,
        Source::new(format!("{}.import", package.manifest.mesh), MESH_IMPORT),
    ];
    sources.extend(package.plain_files(&FOLDER, &[".gd", ".tscn"]));
    let coat = package.coat.as_deref().unwrap_or(package);
    for (name, template) in COAT {
        sources.push(Source::new(name, coat.render(template, &coat.manifest.materials[0].look)?));
    }
    for level in package.shaded().filter(|own| own.program.wearer == Wearer::Own) {
        for material in level.own_materials() {
            if sources.iter().all(|source| source.name != material.shader) {
                let text = level.render(include_str!("godot/shader.gdshader.jinja"), Variant::of(material))?;
                sources.push(Source::new(&material.shader, text));
            }
        }
    }
    for level in &package.manifest.levels {
        sources.push(Source::new(format!("{}.import", level.mesh), MESH_IMPORT));
    }
    for texture in &package.manifest.textures {
        let settings = if texture.smooth { IMAGE_IMPORT } else { TEXTURE_IMPORT };
        sources.push(Source::new(format!("{}.import", texture.file), settings));
    }
    let files = loaded_files(package, &sources);
    let listing = package.render(include_str!("godot/files.tres.jinja"), context! { files })?;
    sources.push(Source::new("files.tres", listing));
    Ok(sources)
}

/// The type and the name of each file that the player loads by its path.
fn loaded_files<'a>(package: &'a Package, sources: &'a [Source]) -> Vec<[&'a str; 2]> {
    let manifest = &package.manifest;
    let mut files = vec![["JSON", "effect.json"], ["JSON", &manifest.tables], ["Script", RUNTIME.0]];
    let names = sources.iter().map(|source| source.name.as_str());
    files.extend(
        names.clone().filter(|name| name.starts_with("kiln_") && name.ends_with(".gd")).map(|name| ["Script", name]),
    );
    files.extend(names.filter(|name| name.ends_with(".gdshader")).map(|name| ["Shader", name]));
    files.extend(manifest.textures.iter().map(|texture| ["Texture2D", &texture.file]));
    files.extend(manifest.levels.iter().map(|level| ["PackedScene", &level.mesh]));
    files
}
