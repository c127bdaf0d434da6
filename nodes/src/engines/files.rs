//! The folder that plays a mesh's layers in a game engine.

use kiln_graph::bake::{EngineFolder, FileList, Owner};
use kiln_graph::eval::Context;
use kiln_graph::value::Mesh;
use kiln_graph::value::mesh::{Attribute, Clip, Domain, names};
use kiln_graph::{Error, Result};
use kiln_shaders::engines::{Engine, FarLevel, Package, class_name, used_materials};
use kiln_shaders::lower::Bindings;

use super::materials;
use crate::choice::choice;
use crate::fields::{IMPACTS, height, impact_lifetime};
use crate::formats::image::{Format, encode};
use crate::formats::mesh::gltf::{self, write_glb};
use crate::game::{Plugin, Tables};
use crate::geometry::join::join;
use crate::geometry::rebuild::keep_faces;
use crate::geometry::skinning::without_rig;
use crate::layers;
use crate::{collapse, lava, particles, staging, tree};

/// The effects that answer a game's questions, or keep a state of their own.
/// Particles come first, as the others tell of the events that those listen for.
const PLUGINS: [Plugin; 6] = [
    particles::game::PLUGIN,
    collapse::game::PLUGIN,
    lava::game::PLUGIN,
    tree::game::PLUGIN,
    tree::snap::game::PLUGIN,
    height::PLUGIN,
];
/// How many materials one of Godot's meshes holds.
const MAX_GODOT_SURFACES: usize = 256;
const MANIFEST: &str = "effect.json";

choice! {
    pub enum Target {
        Nothing("none", "No engine"),
        Unreal("unreal", "Unreal 5"),
        Unity("unity", "Unity (URP)"),
        Godot("godot", "Godot 4"),
        Three("three", "three.js"),
    }
}

impl Target {
    pub fn engine(self) -> Option<Engine> {
        match self {
            Self::Nothing => None,
            Self::Unreal => Some(Engine::Unreal),
            Self::Unity => Some(Engine::Unity),
            Self::Godot => Some(Engine::Godot),
            Self::Three => Some(Engine::Three),
        }
    }
}

/// A name that is safe in any file system and any language.
pub fn identifier(name: &str) -> String {
    let words: Vec<&str> = name.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
    if words.is_empty() { "effect".to_owned() } else { words.join("_").chars().take(60).collect() }
}

/// The same, with a number for whatever that loses. Unity's class names lose underscores too.
fn distinct_identifier(name: &str) -> String {
    let number = name.bytes().fold(0u32, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(16_777_619)) >> 8;
    if name.len() <= 60 && name.chars().all(|c| c.is_ascii_alphanumeric()) {
        name.to_owned()
    } else {
        format!("{}_{number:06x}", identifier(name))
    }
}

/// How far a box reaches out of the mesh's.
fn reach_beyond(mesh: &Mesh, swept: Option<[glam::Vec3; 2]>) -> f32 {
    let Some(([min, max], [least, most])) = mesh.bounds().zip(swept) else { return 0.0 };
    (min - least).max(most - max).max_element().max(0.0)
}

/// Where an export goes, and what it is called.
pub struct Destination {
    engine: Engine,
    folder: EngineFolder,
    /// Placing the effect under a model attaches it.
    pub attaches: bool,
}

impl Destination {
    /// `None` if no file there is wanted. `typed` is the name as the artist gave it, or empty for the project's.
    pub fn new(
        cx: &Context,
        files: &FileList,
        target: Target,
        typed: &str,
        has_own_folder: bool,
    ) -> Result<Option<Self>> {
        let Some(engine) = target.engine() else { return Ok(None) };
        let name = match typed.trim() {
            "" if files.default_name().is_ascii() => identifier(&files.default_name()),
            "" => distinct_identifier(&files.default_name()),
            typed => identifier(typed),
        };
        let mut folder = EngineFolder {
            path: if has_own_folder { format!("{}/{name}/", target.id()) } else { format!("{}/", target.id()) },
            node: cx.node(),
            engine: target.id(),
            name,
            spellings: |name| vec![class_name(name), name.to_owned()],
            manifest: MANIFEST,
        };
        if !files.may_want(&folder.path) {
            return Ok(None);
        }
        if !files.asset().is_empty() {
            folder.name = format!("{}_{}", folder.name, distinct_identifier(files.asset()));
        }
        // These two find classes and assets by name, wherever their files lie.
        if matches!(engine, Engine::Unity | Engine::Unreal) {
            folder.name = files.free_name(&folder)?;
        }
        Ok(Some(Self { engine, folder, attaches: false }))
    }
}

/// Declares the files of an export.
pub fn add_files(
    cx: &mut Context,
    files: &mut FileList,
    mesh: &Mesh,
    levels: &[FarLevel],
    destination: Destination,
) -> Result<()> {
    files.open_folder(destination.folder.clone());
    let Destination { engine, folder: EngineFolder { path: folder, name, .. }, attaches } = destination;
    // Damage stays as the export found it. All else that waits for play waits at the start.
    let has_state = mesh.layers.iter().any(|layer| layer.effect.state_name().is_some());
    let time = if has_state && cx.has_used_time() { cx.played_time() } else { 0.0 };
    let (fitted, mut losses) = materials::fitted(mesh, engine);
    let mut fitted_levels = Vec::new();
    for level in levels {
        let (mesh, mut level_losses) = materials::fitted(&level.mesh, engine);
        level_losses.retain(|loss| !losses.contains(loss));
        losses.extend(level_losses);
        fitted_levels.push(FarLevel { mesh, distance: level.distance });
    }
    // The other two engines cannot take an export while they run.
    let is_tunable = files.is_live() && matches!(engine, Engine::Godot | Engine::Three);
    let names = if is_tunable { Bindings::tunable() } else { Bindings::default() };
    let mut package = Package::with_levels(&fitted, &fitted_levels, engine, &name, time, names)?;
    package.manifest.attach.by_placing = attaches && package.reads_host();
    // Unreal's material can play with no player to grow its bounds.
    if engine == Engine::Unreal {
        let mut reach = 0.0f32;
        for mesh in levels.iter().map(|level| &level.mesh).chain([mesh]) {
            reach =
                reach.max(layers::reach_of_offsets(mesh, cx.progress())? + reach_beyond(mesh, collapse::swept(mesh)));
            reach = reach.max(reach_beyond(mesh, particles::extent(mesh)));
        }
        package.manifest.margin += reach * engine.units_a_metre();
    }
    if let Some(seconds) = impact_lifetime(mesh).filter(|_| levels.is_empty()) {
        package.set_lifetime(&IMPACTS, seconds);
    }
    let mut tables = Tables::new(engine);
    for plugin in &PLUGINS {
        (plugin.add_tables)(mesh, &mut package, &mut tables, cx.progress())?;
    }
    for (name, numbers) in package.tables() {
        tables.numbers(name, numbers);
    }
    tables.integers("first_texels", package.first_texels());
    files.add(&format!("{folder}{}", package.manifest.tables), || Ok(move || tables.encode()))?;
    for source in package.sources(&PLUGINS.map(|plugin| plugin.module))? {
        let is_for_users = [".tscn", ".import"].iter().any(|ending| source.name.ends_with(ending));
        let owner = if is_for_users { Owner::User } else { Owner::Kiln };
        files.add_text(&format!("{folder}{}", source.name), &source.text, owner)?;
    }
    if matches!(engine, Engine::Godot | Engine::Three) {
        staging::demo::add_files(files, &folder, engine)?;
    }
    for level in std::iter::once(&package).chain(&package.far) {
        let meshes = Vec::from_iter(std::iter::once(level).chain(&level.companions).map(|member| member.mesh.clone()));
        files.add(&format!("{folder}{}", level.manifest.mesh), || Ok(move || encode_model(meshes, engine)))?;
    }
    let Package { manifest, textures, maps, warnings, .. } = package;
    for warning in warnings.into_iter().chain(losses) {
        cx.warn(warning);
    }
    for (file, texture) in textures {
        files.add(&format!("{folder}{file}"), || Ok(move || encode(texture.image(), Format::Png8)))?;
    }
    for (file, image) in maps {
        files.add(&format!("{folder}{file}"), || Ok(move || encode(&image, Format::Png8)))?;
    }
    files.add(&format!("{folder}{MANIFEST}"), || {
        Ok(move || {
            // By way of text, which gives each float its shortest decimal.
            let json = serde_json::to_string(&manifest).and_then(|text| serde_json::from_str(&text));
            Ok(kiln_graph::text::readable(&json.map_err(Error::from_cause)?).into_bytes())
        })
    })
}

/// A mesh and its companions, with their materials in the manifest's order. Each has its own data in the same UV sets.
fn one_model(mut meshes: Vec<Mesh>) -> Result<Mesh> {
    if meshes.len() == 1 {
        return Ok(meshes.remove(0));
    }
    let has_tangents = meshes.iter().any(|mesh| mesh.attribute(names::TANGENT).is_some());
    let mut materials = Vec::new();
    let mut ids = Vec::new();
    for mesh in &mut meshes {
        let local = mesh.ids(names::MATERIAL, Domain::Face);
        let id =
            |face: usize| materials.len() + local.map_or(0, |ids| ids[face] as usize).min(mesh.materials.len() - 1);
        ids.extend((0..mesh.faces.len()).map(|face| id(face) as u32));
        materials.append(&mut mesh.materials);
        if has_tangents && mesh.attribute(names::TANGENT).is_none() {
            mesh.set(
                names::TANGENT,
                Attribute::floats(Domain::Point, vec![[1.0f32, 0.0, 0.0, 1.0]; mesh.positions.len()]),
            );
        }
    }
    let mut model = Mesh { materials, ..join(&Vec::from_iter(&meshes))? };
    model.set(names::MATERIAL, Attribute::ids(Domain::Face, ids));
    Ok(model)
}

/// Engines know a clip by its name, so each gets the one that Kiln lists.
fn label_clips(mesh: &mut Mesh) {
    if let Some(rig) = &mut mesh.rig {
        rig.clips = rig.clips.iter().zip(rig.clip_names()).map(|(clip, name)| Clip { name, ..clip.clone() }).collect();
    }
}

/// Godot gets a node for each companion, since it draws the blended surfaces of one node in no fixed order. On a rig
/// three.js does too, so that it need not skin them.
fn encode_model(meshes: Vec<Mesh>, engine: Engine) -> Result<Vec<u8>> {
    let mut owners = Vec::new();
    for (index, mesh) in meshes.iter().enumerate() {
        owners.extend(std::iter::repeat_n(index, mesh.materials.len()));
    }
    let mut mesh = one_model(meshes)?;
    label_clips(&mut mesh);
    let materials = used_materials(&mesh);
    let by_owner = materials.chunk_by(|a, b| owners.get(*a) == owners.get(*b));
    let groups = Vec::from_iter(by_owner.flat_map(|of_owner| of_owner.chunks(MAX_GODOT_SURFACES)));
    let has_nodes = engine == Engine::Godot || engine == Engine::Three && mesh.rig.is_some();
    if !has_nodes || groups.len() <= 1 {
        return write_glb(&mesh);
    }
    let ids = mesh.ids(names::MATERIAL, Domain::Face).unwrap_or_default();
    let mut objects = Vec::new();
    for (number, group) in (1..).zip(groups) {
        let mut object = keep_faces(&mesh, |face| group.binary_search(&(ids[face] as usize)).is_ok());
        if owners.get(group[0]).is_some_and(|owner| *owner > 0) {
            object = without_rig(object);
        }
        objects.push(gltf::Object::named(format!("Mesh{number}"), object));
    }
    gltf::write_objects(&objects)
}
