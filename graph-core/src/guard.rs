//! The files that no write may replace: projects, and all that their sources read, whether or not a run reads it.
//!
//! The files that a project names are known at once. Those that they name in turn, such as a mesh's textures, are found
//! only by reading them. That waits until a file is about to be replaced with other bytes.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::bake::Record;
use crate::document::{Document, NodeId, Socket};
use crate::eval::{Evaluator, Progress};
use crate::node::Registry;
use crate::{Result, fail};

const PROJECT: &str = "a project";
const SOURCE: &str = "a source of this project";

/// What a bake is about to do in its folder.
#[derive(Debug, Serialize, Deserialize)]
pub struct Plan {
    pub folder: PathBuf,
    /// The files that it has read.
    pub read: Vec<PathBuf>,
    /// Its files that have the right bytes already, by their paths inside the folder.
    pub unchanged: Vec<String>,
    /// The files that it writes, moves or removes.
    pub written: Vec<String>,
}

/// A source node whose file may name others.
struct Reader {
    document: Arc<Document>,
    node: NodeId,
    /// `None` where a wire gives it.
    file: Option<PathBuf>,
}

pub struct Guard<'a> {
    registry: &'a Registry,
    /// What each file is, by its path with all links resolved.
    kept: HashMap<PathBuf, &'static str>,
    readers: Vec<Reader>,
    /// Sources whose own sources are in `kept`.
    searched: HashSet<PathBuf>,
}

impl<'a> Guard<'a> {
    pub fn new(registry: &'a Registry) -> Self {
        Self { registry, kept: HashMap::new(), readers: Vec::new(), searched: HashSet::new() }
    }

    pub fn keep_project(&mut self, path: &Path) {
        self.keep(path, PROJECT);
    }

    /// `what` ends the sentence "It is ...".
    pub fn keep(&mut self, path: &Path, what: &'static str) {
        if let Ok(path) = path.canonicalize() {
            self.kept.entry(path).or_insert(what);
        }
    }

    /// Keeps every file that the document names, in nodes that are bypassed or unused too.
    pub fn keep_sources(&mut self, document: &Document) {
        for file in document.light_files() {
            self.keep(file, SOURCE);
        }
        let document = Arc::new(document.clone());
        for source in document.source_inputs(self.registry) {
            self.keep(&source.path, SOURCE);
            let node = source.socket.node;
            let is_wired = !document.nodes[&node].wires_into(&source.socket.name).is_empty();
            if is_wired || source.path.is_file() {
                self.readers.push(Reader {
                    document: document.clone(),
                    node,
                    file: (!is_wired).then_some(source.path),
                });
            }
        }
    }

    /// Keeps the files that an evaluation has read, which spares reading them again.
    pub fn keep_read<'p>(&mut self, files: impl IntoIterator<Item = &'p PathBuf>) {
        for file in files {
            self.keep(file, SOURCE);
            self.searched.insert(file.clone());
        }
    }

    /// Fails if a write to `path` would replace a file that is kept.
    pub fn check(&mut self, path: &Path, progress: &Progress) -> Result<()> {
        self.check_known(path)?;
        if path.is_file() {
            self.search(progress)?;
        }
        self.check_known(path)
    }

    /// The same without reading any source, for a write that can lose nothing but a file of Kiln's own.
    pub fn check_known(&self, path: &Path) -> Result<()> {
        let Ok(real) = path.canonicalize() else { return Ok(()) };
        let is_project = real.is_file() && real.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("kiln"));
        refuse(path, self.kept.get(&real).copied().or(is_project.then_some(PROJECT)))
    }

    /// For saving a project, which may replace a project.
    pub fn check_save(&self, path: &Path) -> Result<()> {
        refuse(path, path.canonicalize().ok().and_then(|real| self.kept.get(&real).copied()))
    }

    pub fn check_bake(&mut self, plan: &Plan, progress: &Progress) -> Result<()> {
        let folder = &plan.folder;
        self.keep_read(&plan.read);
        for name in &plan.unchanged {
            self.check_known(&folder.join(name))?;
        }
        let record = Record::load(folder);
        for name in &plan.written {
            // Otherwise one changed input of a large batch would have all the others read.
            let is_recorded = || record.as_ref().is_some_and(|record| record.has_written(folder, name));
            if !self.readers.is_empty() && is_recorded() {
                self.check_known(&folder.join(name))?;
            } else {
                self.check(&folder.join(name), progress)?;
            }
        }
        Ok(())
    }

    /// Runs each source node that has not run yet, and keeps what it reads.
    fn search(&mut self, progress: &Progress) -> Result<()> {
        for Reader { document, node, file } in std::mem::take(&mut self.readers) {
            if file.is_some_and(|file| self.searched.contains(&file)) {
                continue;
            }
            let mut document = Arc::unwrap_or_clone(document);
            if let Some(reader) = document.nodes.get_mut(&node) {
                Arc::make_mut(reader).bypassed = false;
            }
            let mut evaluator = Evaluator::default();
            let mut evaluation = evaluator.begin(&document, self.registry, 0.0, progress);
            for output in document.node_type(node, self.registry).into_iter().flat_map(|declared| &declared.outputs) {
                // A source that cannot be read has still named what it read so far.
                evaluation.key(&Socket::new(node, output.id)).ok();
            }
            progress.check()?;
            self.keep_read(evaluation.sources());
        }
        Ok(())
    }
}

fn refuse(path: &Path, what: Option<&str>) -> Result<()> {
    match what {
        Some(what) => fail!("{} is {what}, and would be overwritten; write to another place", path.display()),
        None => Ok(()),
    }
}
