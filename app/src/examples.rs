//! The examples and the ready groups that `projects/library.json` lists. They are built into the program, so that it
//! finds them wherever it is installed.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use include_dir::{Dir, include_dir};
use kiln_graph::disk::write_with_folders;
use kiln_graph::document::{Document, Parameter, Socket, project};
use kiln_graph::node::Part;
use kiln_graph::node::layout::IN;
use kiln_graph::{Result, fail};
use kiln_nodes::engines::EXPORT;
use kiln_nodes::registry;
use serde::Deserialize;

pub static PROJECTS: Dir = include_dir!("$CARGO_MANIFEST_DIR/../projects");
/// The parameter by which an example takes the user's model.
const MODEL: &str = "mesh";
/// The same for one that starts from an image.
const IMAGE: &str = "texture";

#[derive(Deserialize)]
pub struct Example {
    /// Its file's name without the ending.
    pub name: String,
    pub title: String,
    pub kind: String,
    pub summary: String,
    /// What else it is searched by.
    #[serde(default)]
    pub keywords: String,
    /// The second that shows it best.
    pub moment: f64,
}

/// Each is a project file of one group, like those in a user's library.
#[derive(Deserialize)]
pub struct ReadyGroup {
    name: String,
    pub title: String,
    pub summary: String,
    #[serde(default)]
    pub keywords: String,
}

#[derive(Deserialize)]
struct Catalogue {
    examples: Vec<Example>,
    groups: Vec<ReadyGroup>,
}

static CATALOGUE: LazyLock<Catalogue> =
    LazyLock::new(|| serde_json::from_str(text_of("library.json")).expect("the built-in library is tested"));

pub fn examples() -> &'static [Example] {
    &CATALOGUE.examples
}

pub fn ready_groups() -> &'static [ReadyGroup] {
    &CATALOGUE.groups
}

/// The examples' kinds, in the order in which they first come.
pub fn kinds() -> Vec<&'static str> {
    let mut kinds = Vec::new();
    for example in examples() {
        if !kinds.contains(&example.kind.as_str()) {
            kinds.push(&example.kind);
        }
    }
    kinds
}

pub fn text_of(file: &str) -> &'static str {
    PROJECTS.get_file(file).and_then(|file| file.contents_utf8()).unwrap_or_default()
}

/// Each file's path in the examples' folder, and its bytes.
fn assets() -> impl Iterator<Item = (&'static Path, &'static [u8])> + Clone {
    let files = Vec::from_iter(PROJECTS.get_dir("assets").into_iter().flat_map(Dir::files));
    files.into_iter().map(|file| (file.path(), file.contents()))
}

impl ReadyGroup {
    pub fn open(&self) -> Result<Document> {
        project::from_json(text_of(&format!("groups/{}.kiln", self.name)), Path::new(""), registry())
    }
}

impl Example {
    fn file(&self) -> String {
        format!("{}.kiln", self.name)
    }

    /// A JPEG of 4 by 4 frames.
    pub fn moving_picture(&self) -> Option<&'static [u8]> {
        Some(PROJECTS.get_file(format!("pictures/moving/{}.jpg", self.name))?.contents())
    }

    /// Whether it has a source that reads files with this extension.
    pub fn takes(&self, extension: &str) -> bool {
        let document = project::from_json(text_of(&self.file()), Path::new(""), registry());
        document.is_ok_and(|document| {
            document.source_inputs(registry()).iter().any(|source| source.extensions.contains(&extension))
        })
    }

    pub fn takes_a_model(&self) -> bool {
        #[derive(Deserialize)]
        struct Outline {
            parameters: Vec<Parameter>,
        }
        let outline = serde_json::from_str::<Outline>(text_of(&self.file()));
        outline.is_ok_and(|outline| outline.parameters.iter().any(|parameter| parameter.name == MODEL))
    }

    /// Nodes read only real files, so the assets are unpacked into `folder` first.
    pub fn open(&self, folder: &Path) -> Result<Document> {
        for (name, bytes) in assets() {
            let path = folder.join(name);
            if std::fs::read(&path).ok().as_deref() != Some(bytes) {
                write_with_folders(&path, bytes)?;
            }
        }
        let mut document = project::from_json(text_of(&self.file()), folder, registry())?;
        document.note_defaults(registry());
        Ok(document)
    }

    /// What it exports for an engine as one group, with the source of its model or image wired into that.
    pub fn as_group(&self, folder: &Path) -> Result<Document> {
        let document = self.open(folder)?;
        let Some(result) = exported(&document) else { fail!("{} exports nothing for an engine", self.title) };
        let file = document.parameter_users(MODEL).chain(document.parameter_users(IMAGE)).next();
        document.folded(&self.title, result, file.map(|file| file.node), registry())
    }
}

/// The output that goes to the engine, outside the group that the export nodes lie in.
fn exported(document: &Document) -> Option<&Socket> {
    let export = document.nodes.values().find(|node| node.type_id == EXPORT)?;
    let wire = export.wires_into("mesh").first()?;
    match document.part(wire.node, registry()) {
        Part::GroupInput => document.nodes[&wire.node].wires_into(IN).first(),
        _ => document.view.as_ref(),
    }
}

/// Writes every example and asset that `folder` lacks, and gives the projects' paths.
pub fn write_all(folder: &Path) -> Result<Vec<PathBuf>> {
    let projects = examples().iter().filter_map(|example| PROJECTS.get_file(example.file()));
    for (name, bytes) in projects.map(|file| (file.path(), file.contents())).chain(assets()) {
        if !folder.join(name).exists() {
            write_with_folders(&folder.join(name), bytes)?;
        }
    }
    Ok(examples().iter().map(|example| folder.join(example.file())).collect())
}

/// Copies the examples' assets that `document` uses into its own folder, so that the folder can be moved or shared.
/// Returns where each went.
pub fn adopt_assets(
    document: &Document,
    examples_folder: &Path,
    project_folder: &Path,
) -> Result<HashMap<PathBuf, PathBuf>> {
    let mut copies = HashMap::new();
    for path in document.source_inputs(registry()).into_iter().map(|source| source.path) {
        let Ok(inner) = path.strip_prefix(examples_folder) else { continue };
        // An asset's materials and textures have names that start like its own.
        let stem = inner.with_extension("").to_string_lossy().replace('\\', "/");
        let family = assets().filter(|(name, _)| name.to_string_lossy().starts_with(&stem));
        // A different file of the same name is the user's, and stays.
        let is_free = |folder: &PathBuf| {
            family.clone().all(|(name, bytes)| std::fs::read(folder.join(name)).map_or(true, |there| there == bytes))
        };
        let others = (2..).map(|number| project_folder.join(format!("example {number}")));
        let folder = std::iter::once(project_folder.to_owned()).chain(others).find(is_free).unwrap_or_default();
        family.clone().try_for_each(|(name, bytes)| write_with_folders(&folder.join(name), bytes))?;
        copies.insert(path.clone(), folder.join(inner));
    }
    Ok(copies)
}
