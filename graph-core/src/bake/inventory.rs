//! The hidden file in an engine's folder that says which project made it, and what Kiln wrote there.

use std::collections::BTreeMap;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::folder::checked_name;
use super::{EngineFolder, Project, stamp};
use crate::document::NodeId;
use crate::eval::Key;
use crate::eval::files::decode_text;

pub const FILE: &str = ".kiln-export.json";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Inventory {
    pub project: Project,
    /// The export node.
    pub node: NodeId,
    /// The files and names that the command line set. A script that sets others wants another export, and not this one again.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub settings: Vec<String>,
    pub engine: String,
    /// See [`EngineFolder::names`].
    pub names: Vec<String>,
    /// The checksum of each file as Kiln wrote it.
    pub files: BTreeMap<String, String>,
    /// The same for what the node writes outside this folder, by its path in the export folder.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub files_outside: BTreeMap<String, String>,
}

impl Inventory {
    pub fn empty(folder: &EngineFolder, project: Project) -> Self {
        Self {
            project,
            node: folder.node,
            settings: Vec::new(),
            engine: folder.engine.to_owned(),
            names: folder.names(),
            files: BTreeMap::new(),
            files_outside: BTreeMap::new(),
        }
    }

    /// One that is damaged counts as lost.
    pub fn load(folder: &Path) -> Option<Self> {
        let path = folder.join(FILE);
        let mut inventory: Self = serde_json::from_str(&decode_text(&std::fs::read(&path).ok()?)).ok()?;
        // It may come from a stranger, and what it lists can be removed.
        for files in [&mut inventory.files, &mut inventory.files_outside] {
            files.retain(|name, _| checked_name(name).is_ok_and(|checked| checked == *name));
        }
        if let Some(marked) = Project::that_marked(&path).filter(|marked| marked.without_path() == inventory.project) {
            inventory.project = marked;
        }
        Some(inventory)
    }

    /// Works out the inventory of an export that has none, from its manifest and its stamps. Its project is known only
    /// by the export's name.
    pub fn reconstruct(folder: &Path, like: &EngineFolder) -> Option<Self> {
        let manifest = decode_text(&std::fs::read(folder.join(like.manifest)).ok()?).into_owned();
        let name = serde_json::from_str::<serde_json::Value>(&manifest).ok()?.get("name")?.as_str()?.to_owned();
        let is_listed = |file: &str| manifest.contains(&format!("\"{file}\""));
        let mut files = BTreeMap::new();
        for entry in std::fs::read_dir(folder).ok()?.flatten() {
            let file = entry.file_name().to_string_lossy().into_owned();
            // The drafts of the export in hand lie here too, and are stamped.
            if file.starts_with('.') {
                continue;
            }
            let is_data = file == like.manifest || is_listed(&file) && !file.ends_with(".gdshader");
            let lower = file.to_lowercase();
            let is_script = lower.starts_with("kiln") && !lower.contains(".edited") && stamp::is_present(&entry.path());
            if is_data || stamp::is_intact(&entry.path()) {
                files.insert(file, Key::of_bytes(&std::fs::read(entry.path()).ok()?).to_string());
            } else if is_script || is_listed(file.strip_suffix(".import").unwrap_or(&file)) {
                // It is Kiln's, and has been edited.
                files.insert(file, String::new());
            }
        }
        let names = (like.spellings)(&name);
        Some(Self { names, files, ..Self::empty(like, Project { title: name, ..Project::default() }) })
    }

    pub fn encode(&self) -> Vec<u8> {
        crate::text::readable(&serde_json::to_value(self).unwrap_or_default()).into_bytes()
    }
}

/// Whether a file still has the bytes of this checksum, but for the line endings that version control may change.
pub fn is_as_written(path: &Path, checksum: &str) -> bool {
    let Ok(mut bytes) = std::fs::read(path) else { return false };
    if Key::of_bytes(&bytes).to_string() == checksum {
        return true;
    }
    bytes.retain(|&byte| byte != b'\r');
    Key::of_bytes(&bytes).to_string() == checksum
}
