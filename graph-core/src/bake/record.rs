//! What a bake read and wrote, from which a later one can tell that it has nothing to do.

use std::path::Path;
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use super::{Baked, Options};
use crate::disk;
use crate::document::{Document, project};
use crate::eval::files::{Files, Place};
use crate::eval::{Evaluator, Key};
use crate::node::Registry;
use crate::{Error, Result};

const FILE: &str = ".kiln-record.json";

#[derive(Serialize, Deserialize)]
pub struct Record {
    job: Key,
    /// Relative to the export folder, so that a workspace can be moved.
    places: Vec<(Place, Key)>,
    /// `None` where the bake failed.
    pub baked: Option<Baked>,
}

/// Compares records with the disk. It reads a file again only when its date or size has changed.
#[derive(Default)]
pub struct Checker(Files);

impl Record {
    /// A name for all that decides a bake's result, other than the content of its sources.
    pub fn job(document: &Document, registry: &Registry, out: &Path, options: &Options) -> Key {
        static PROGRAM: LazyLock<Option<Key>> =
            LazyLock::new(|| Some(Key::of_bytes(&std::fs::read(std::env::current_exe().ok()?).ok()?)));
        let project = project::to_json(document, &disk::absolute(out), registry);
        Key::of((*PROGRAM, project, options.time.to_bits(), &options.only, &options.asset))
    }

    /// `evaluator` must have done this bake and no other.
    pub fn new(job: Key, evaluator: &Evaluator, out: &Path, baked: Option<Baked>, checker: &mut Checker) -> Self {
        let out = disk::absolute(out);
        let written = baked.iter().flat_map(|baked| &baked.files).map(|name| Place::File(out.join(name)));
        let places = written.map(|file| (file.clone(), checker.0.key(&file))).chain(evaluator.files.known());
        let relative = |path: &Path| pathdiff::diff_paths(disk::tidy(path), &out).unwrap_or_else(|| path.to_owned());
        let mut places: Vec<_> = places.map(|(place, key)| (place.map(relative), key)).collect();
        places.sort_by(|a, b| a.0.cmp(&b.0));
        Self { job, places, baked }
    }

    pub fn is_current(&self, job: Key, out: &Path, checker: &mut Checker) -> bool {
        let whole = |path: &Path| disk::absolute(&out.join(path));
        self.job == job && self.places.iter().all(|(place, key)| checker.0.key(&place.map(whole)) == *key)
    }

    /// One that is missing or damaged only means that the bake runs.
    pub fn load(out: &Path) -> Option<Self> {
        serde_json::from_slice(&std::fs::read(out.join(FILE)).ok()?).ok()
    }

    pub fn save(&self, out: &Path) -> Result<()> {
        let (path, bytes) = (out.join(FILE), serde_json::to_vec(self).map_err(Error::from_cause)?);
        disk::replace(&path, &bytes).map_err(|error| Error::from_cause(error).at(path.display()))
    }
}
