//! Which project an export belongs to.
//!
//! An export's bytes may not depend on where its project lies, so they name only its title and id. The project's path
//! is kept in an extended attribute, which tells namesakes apart on the machine that exported them.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::disk;
use crate::document::Document;
use crate::document::extras::ID;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Project {
    /// Its file's name without the ending, or what the editor calls it until it is saved.
    pub title: String,
    /// The editor makes one as it first saves a project, so a renamed file is still known.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub id: Option<String>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_unsaved: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub path: Option<PathBuf>,
}

impl Project {
    pub fn saved_at(path: &Path, id: Option<String>) -> Self {
        let title = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        // JSON cannot hold a path that is not Unicode.
        let path = path.canonicalize().ok().filter(|path| path.to_str().is_some());
        Self { title, id, is_unsaved: false, path }
    }

    pub fn of(document: &Document, path: &Path) -> Self {
        Self::saved_at(path, document.extra(ID).ok().flatten())
    }

    /// What may go into an export.
    pub(super) fn without_path(&self) -> Self {
        Self { path: None, ..self.clone() }
    }

    /// Whether this is the project that made an earlier export, though it may have been saved, moved or renamed since.
    pub(super) fn continues(&self, maker: &Self) -> bool {
        let has_same_title = self.title == maker.title;
        let has_same_id = self.id.is_some() && self.id == maker.id;
        if self.is_unsaved {
            return maker.is_unsaved && has_same_id && has_same_title;
        }
        if maker.is_unsaved || self.id.is_some() && maker.id.is_some() && !has_same_id {
            return has_same_id;
        }
        match self.other_file_of(maker) {
            // Only a second checkout of the very same file counts as the same project.
            Some(other) => {
                has_same_title
                    && self.path.as_ref().is_some_and(|path| std::fs::read(path).ok() == std::fs::read(other).ok())
            }
            None => has_same_title || has_same_id,
        }
    }

    /// The maker's file, if that still exists and is not this project's.
    fn other_file_of(&self, maker: &Self) -> Option<PathBuf> {
        let path = self.path.as_ref()?;
        let beside = || path.with_file_name(format!("{}.kiln", maker.title));
        let other = maker.path.clone().unwrap_or_else(beside).canonicalize().ok()?;
        (other != *path).then_some(other)
    }

    /// Notes on a file that this project has written it.
    pub(super) fn mark(&self, file: &Path) {
        disk::set_mark(file, &serde_json::to_vec(self).unwrap_or_default());
    }

    /// The project that has marked a file.
    pub(super) fn that_marked(file: &Path) -> Option<Self> {
        serde_json::from_slice(&disk::mark(file)?).ok()
    }
}

impl std::fmt::Display for Project {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match &self.path {
            Some(path) => write!(f, "{}", path.display()),
            None => write!(f, "the project \"{}\"", self.title),
        }
    }
}
