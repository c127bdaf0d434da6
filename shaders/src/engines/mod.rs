//! Exports for game engines. Each engine has a shell around the printed program, and a player that a typed
//! manifest drives. Only names and numbers enter a template.

mod attaching;
mod godot;
mod levels;
pub mod manifest;
mod package;
mod templates;
mod three;
mod unity;
mod unreal;

use include_dir::Dir;

pub use attaching::refusal;
pub use levels::FarLevel;
pub(crate) use package::place_of;
pub use package::{Package, used_materials};
pub use templates::class_name;

pub use crate::Engine;
use crate::print::script;
use crate::runtime::{self, Module};

pub struct Source {
    pub name: String,
    pub text: String,
}

impl Source {
    fn new(name: impl Into<String>, text: impl Into<String>) -> Self {
        Self { name: name.into(), text: text.into() }
    }
}

impl Package {
    /// Every shader, script, scene and import setting, and the README.
    pub fn sources(&self, modules: &[Module]) -> kiln_graph::Result<Vec<Source>> {
        let runtime = script::print(&runtime::source(modules), self.engine)?;
        let (name, template) = match self.engine {
            Engine::Unreal => unreal::RUNTIME,
            Engine::Unity => unity::RUNTIME,
            Engine::Godot => godot::RUNTIME,
            Engine::Three => three::RUNTIME,
        };
        let mut sources = self.shaders_and_player().map_err(kiln_graph::Error::from_cause)?;
        let text = self.render(template, minijinja::context! { runtime }).map_err(kiln_graph::Error::from_cause)?;
        sources.push(Source::new(name.replace("KilnEffect", &self.class_name()), text.trim_end().to_owned() + "\n"));
        Ok(sources)
    }

    /// The same without the run-time.
    pub fn shaders_and_player(&self) -> Result<Vec<Source>, minijinja::Error> {
        match self.engine {
            Engine::Unreal => unreal::sources(self),
            Engine::Unity => unity::sources(self),
            Engine::Godot => godot::sources(self),
            Engine::Three => three::sources(self),
        }
    }

    /// The files of an engine's folder that have one of these endings, without the forest demo's unless it has one.
    fn plain_files(&self, folder: &Dir, endings: &[&str]) -> Vec<Source> {
        let mut sources = Vec::new();
        for file in folder.files() {
            let name = file.path().to_string_lossy();
            let is_wanted = self.has_forest() || !name.to_lowercase().contains("forest");
            if is_wanted && endings.iter().any(|ending| name.ends_with(ending)) {
                sources.push(Source::new(name, String::from_utf8_lossy(file.contents())));
            }
        }
        sources
    }
}
