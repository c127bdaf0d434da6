use kiln_graph::bake::FileList;
use kiln_graph::eval::Context;
use kiln_graph::node::{Category, Input, NodeType};
use kiln_graph::value::{Mesh, Type};
use kiln_graph::{Error, Result, fail};
use kiln_shaders::engines::{self, Engine};

use super::package::Package;
use crate::formats::mesh::gltf::write_glb;

pub const EXPORT: &str = "export.engine";
pub const ENGINES: &[(&str, &str)] = &[
    ("none", "No engine"),
    ("unreal", "Unreal 5"),
    ("unity", "Unity (URP)"),
    ("godot", "Godot 4"),
    ("three", "three.js"),
];

pub fn node() -> NodeType {
    let help = "Writes a folder that plays a mesh's lava, visibility, bend, wind and displacement in a game engine: assets, shader, run-time code and import settings.";
    NodeType::new(EXPORT, "Export for Engine", Category::Export, help)
        .input(Input::wire("mesh", "Mesh", Type::Mesh).help("A mesh that carries one effect or more."))
        .input(
            Input::choice("engine", "Engine", ENGINES)
                .help("The folder is named after it. With none, nothing is written."),
        )
        .input(
            Input::text("name", "Name", "effect")
                .help("What the assets and classes are called. Only letters, digits and underscores are kept."),
        )
        .input(
            Input::switch("own_folder", "Own folder", false)
                .help("Writes into a folder of that name inside the engine's, so that a project can export several."),
        )
        .exports(export)
}

/// A name that is safe in any file system and any language.
fn identifier(name: &str) -> String {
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

fn export(cx: &mut Context, files: &mut FileList) -> Result<()> {
    let (choice, own_name) = (cx.option("engine")?, identifier(&cx.text("name")?));
    let name = if files.asset.is_empty() {
        own_name.clone()
    } else {
        format!("{own_name}_{}", distinct_identifier(&files.asset))
    };
    cx.note(ENGINES[choice].1.into());
    let Some(engine) =
        [None, Some(Engine::Unreal), Some(Engine::Unity), Some(Engine::Godot), Some(Engine::Three)][choice]
    else {
        return Ok(());
    };
    let folder = if cx.switch("own_folder")? {
        format!("{}/{own_name}/", ENGINES[choice].0)
    } else {
        format!("{}/", ENGINES[choice].0)
    };
    if !files.may_want(&folder) {
        return Ok(());
    }
    let mut mesh = Mesh::clone(&*cx.mesh("mesh")?);
    let effects = std::mem::take(&mut mesh.effects);
    if effects == Default::default() || mesh.faces.is_empty() {
        fail!("the mesh carries no effect; wire it from Lava Material, Visibility Mask, Bend, Wind or Displace");
    }
    if cx.has_used_time() {
        let time = cx.time();
        cx.warn(format!(
            "what the graph animates, other than lava, bend and wind, is exported as it is at {time:.2} s"
        ));
    }
    let mut package = Package::new(engine, name, mesh);
    effects.lava.iter().try_for_each(|lava| super::lava::add(&mut package, lava))?;
    effects.visibility.iter().for_each(|mask| super::visibility::add(&mut package, mask));
    effects.bend.iter().try_for_each(|bend| super::bend::add(&mut package, bend))?;
    effects.displace.iter().try_for_each(|displace| super::displace::add(&mut package, displace))?;
    package.finish(cx, effects.lava.as_ref());

    let Package { recipe, facts, mesh, images, .. } = package;
    for source in engines::sources(engine, &recipe).map_err(Error::from_cause)? {
        files.add_editable(&format!("{folder}{}", source.name), &source.text, source.name.ends_with(".tscn"))?;
    }
    let model = format!("{folder}{}.glb", recipe.name);
    if engine == Engine::Godot {
        files.add_editable(&format!("{model}.import"), engines::GODOT_MESH_IMPORT, true)?;
        images.iter().try_for_each(|(file, _)| {
            files.add_editable(&format!("{folder}{file}.import"), engines::GODOT_TEXTURE_IMPORT, true)
        })?;
    }
    files.add(&model, || Ok(move || write_glb(&mesh)))?;
    images.into_iter().try_for_each(|(file, encode)| files.add(&format!("{folder}{file}"), || Ok(encode)))?;
    files.add(&format!("{folder}effect.json"), || Ok(move || Ok(kiln_graph::text::readable(&facts).into_bytes())))
}
