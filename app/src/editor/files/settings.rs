//! What the editor remembers between runs.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use kiln_graph::document::project::write_atomically;
use serde::{Deserialize, Serialize};

const MOST_RECENT: usize = 10;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    pub recent: Vec<PathBuf>,
    /// Where each recent project was last exported to.
    pub export_folders: BTreeMap<PathBuf, PathBuf>,
    #[serde(skip)]
    path: PathBuf,
}

impl Settings {
    /// A missing or damaged file gives the defaults.
    pub fn load(path: PathBuf) -> Self {
        let saved = std::fs::read(&path).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok());
        Self { path, ..saved.unwrap_or_default() }
    }

    /// Puts a project first among the recent ones, and stores the settings.
    pub fn remember(&mut self, project: &Path) {
        self.recent.retain(|other| other != project);
        self.recent.insert(0, project.to_owned());
        self.recent.truncate(MOST_RECENT);
        self.export_folders.retain(|project, _| self.recent.contains(project));
        // These are conveniences: failing to keep them must not interrupt the work.
        if let (Some(folder), Ok(bytes)) = (self.path.parent(), serde_json::to_vec_pretty(self)) {
            std::fs::create_dir_all(folder).and_then(|()| write_atomically(&self.path, &bytes)).ok();
        }
    }
}
