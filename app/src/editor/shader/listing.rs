//! What an export would hold for one mesh and engine: its text files and its cost.

use std::sync::Arc;

use kiln_graph::error::contain_panic;
use kiln_graph::text::counted;
use kiln_graph::value::Mesh;
use kiln_graph::value::field::SceneUse;
use kiln_graph::{Error, Result};
use kiln_shaders::engines::{Engine, Package, Source};

/// How each engine's language begins the function that holds the artist's work.
const SHADE_DEFINITION: &str = "KilnSurface kiln_shade(";

#[derive(Clone)]
pub struct Subject {
    pub mesh: Arc<Mesh>,
    pub engine: Engine,
    /// Safe in any language.
    pub name: String,
}

impl PartialEq for Subject {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.mesh, &other.mesh) && self.engine == other.engine && self.name == other.name
    }
}

pub struct Listing {
    /// The shader comes first.
    pub files: Vec<Source>,
    /// Each a heading and its figures.
    pub costs: Vec<(String, String)>,
    pub warnings: Vec<String>,
}

impl Listing {
    pub fn of(subject: &Subject) -> Result<Self> {
        contain_panic(|| {
            let mesh = subject.mesh.clone();
            if mesh.with_companions().all(|mesh| mesh.layers.is_empty()) {
                return Err(
                    "this mesh carries no effect, so it needs no shader; try Set Surface or Set Position".into()
                );
            }
            let package = Package::new(&mesh, subject.engine, &subject.name, 0.0)?;
            let mut files = package.shaders_and_player().map_err(Error::from_cause)?;
            files.sort_by_key(|file| !file.text.contains(SHADE_DEFINITION) || file.name.ends_with(".gd"));
            let program = &package.program;
            let work =
                |operations, samples| format!("{}, {}", counted(operations, "operation"), counted(samples, "sample"));
            let textures = counted(program.bindings.textures.len(), "texture");
            let data = format!("{}, {textures}", counted(program.uv_set_count(), "UV set"));
            let mut costs = vec![
                ("Data".to_owned(), data),
                ("Each vertex".to_owned(), work(program.cost.vertex_operations, program.cost.vertex_samples)),
                ("Each pixel".to_owned(), work(program.cost.pixel_operations, program.cost.pixel_samples)),
            ];
            match package.manifest.reads_scene {
                SceneUse::Nothing => {}
                SceneUse::Depth => costs.push(("Each frame".to_owned(), "a copy of the scene's depth".to_owned())),
                SceneUse::Color => {
                    costs.push(("Each frame".to_owned(), "a copy of the scene's depth and colour".to_owned()))
                }
            }
            for (number, companion) in (1..).zip(&package.companions) {
                let cost = &companion.program.cost;
                costs
                    .push((format!("System {number}, each vertex"), work(cost.vertex_operations, cost.vertex_samples)));
                costs.push((format!("System {number}, each pixel"), work(cost.pixel_operations, cost.pixel_samples)));
            }
            Ok(Self { files, costs, warnings: package.warnings })
        })
    }
}
