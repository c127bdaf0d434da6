//! A small playable scene for Godot and for three.js, made of the examples that `projects/showcase/scene.json` lists.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use kiln_graph::bake::{Options, Project, bake};
use kiln_graph::disk::write_with_folders;
use kiln_graph::eval::{Evaluator, Progress};
use kiln_graph::{Error, Result, fail};
use kiln_nodes::registry;
use serde::Deserialize;

use crate::examples::{PROJECTS, examples, text_of};

const FOLDER: &str = "showcase";
const SCENE: &str = "showcase/scene.json";
const ENGINES: [&str; 2] = ["godot", "three"];

/// The scene's scripts read the rest of its file.
#[derive(Deserialize)]
struct Scene {
    /// Those of the examples that the game itself loads.
    assets: Vec<String>,
    effects: BTreeMap<String, Effect>,
}

#[derive(Deserialize)]
struct Effect {
    example: String,
    /// Parameters, as `--set` takes them.
    #[serde(default)]
    set: BTreeMap<String, String>,
}

/// Gives the folder for each engine. `folder` must be empty or new, and stays so if this fails.
pub fn write(evaluator: &mut Evaluator, folder: &Path, progress: &Progress) -> Result<[PathBuf; 2]> {
    let at_folder = |error| Error::from_cause(error).at(folder.display());
    std::fs::create_dir_all(folder).map_err(at_folder)?;
    if std::fs::read_dir(folder).map_err(at_folder)?.next().is_some() {
        fail!("{} holds other files; give a new or an empty folder", folder.display());
    }
    let scratch = tempfile::tempdir_in(folder).map_err(at_folder)?;
    let scene: Scene = serde_json::from_str(text_of(SCENE)).map_err(Error::from_cause)?;
    for engine in ENGINES {
        let game = scratch.path().join(engine);
        write_with_folders(&game.join("scene.json"), text_of(SCENE).as_bytes())?;
        let scripts = PROJECTS.get_dir(format!("{FOLDER}/{engine}")).into_iter().flat_map(|scripts| scripts.files());
        for file in scripts.chain(scene.assets.iter().filter_map(|name| PROJECTS.get_file(format!("assets/{name}")))) {
            write_with_folders(&game.join(file.path().file_name().unwrap_or_default()), file.contents())?;
        }
        for (name, effect) in &scene.effects {
            let exported = export(evaluator, effect, engine, &scratch.path().join(name), progress)?;
            std::fs::rename(exported, game.join(name)).map_err(at_folder)?;
        }
    }
    progress.check()?;
    for engine in ENGINES {
        std::fs::rename(scratch.path().join(engine), folder.join(engine)).map_err(at_folder)?;
    }
    write_with_folders(&folder.join("README.md"), text_of(&format!("{FOLDER}/README.md")).as_bytes())?;
    Ok(ENGINES.map(|engine| folder.join(engine)))
}

/// Gives the engine's folder.
fn export(
    evaluator: &mut Evaluator,
    effect: &Effect,
    engine: &str,
    scratch: &Path,
    progress: &Progress,
) -> Result<PathBuf> {
    let Some(example) = examples().iter().find(|example| example.name == effect.example) else {
        fail!("internal error: there is no example \"{}\"", effect.example)
    };
    let mut document = example.open(scratch)?;
    for (name, value) in effect.set.iter().map(|(name, value)| (&**name, &**value)).chain([("engine", engine)]) {
        document.override_parameter(name, value, registry())?;
    }
    let project = Project { title: example.name.clone(), ..Project::default() };
    let out = scratch.join(format!("for {engine}"));
    bake(
        evaluator,
        &document,
        registry(),
        &out,
        &Options { project, keep_cache: true, ..Options::default() },
        progress,
    )?;
    Ok(out.join(engine))
}
