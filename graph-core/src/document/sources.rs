//! The files that a document reads: finding those that have moved, and gathering all of them beside the project.

use std::collections::{BTreeMap, VecDeque};
use std::path::{Path, PathBuf};

use super::{Document, Socket};
use crate::disk::{tidy, write_with_folders};
use crate::eval::files::{MAX_SOURCE_BYTES, read_file};
use crate::eval::{Evaluator, Progress};
use crate::node::{Kind, Registry};
use crate::text::numbered;
use crate::{Result, fail};

/// A search gives up after this many files and folders, in case it was pointed at a whole disk.
const MAX_SEARCHED: usize = 200_000;

/// An input that names a file.
#[derive(Clone, Debug)]
pub struct Source {
    pub socket: Socket,
    pub extensions: &'static [&'static str],
    /// Empty while none is chosen.
    pub path: PathBuf,
}

impl Source {
    pub fn is_missing(&self) -> bool {
        !self.path.as_os_str().is_empty() && !self.path.exists()
    }
}

impl Document {
    pub fn source_inputs(&self, registry: &Registry) -> Vec<Source> {
        let mut found = Vec::new();
        for (&id, node) in &self.nodes {
            for input in registry.get(&node.type_id).into_iter().flat_map(|node_type| &node_type.inputs) {
                if let Kind::Path(extensions) = input.kind {
                    let path = self.value(node, input).as_str().unwrap_or_default().into();
                    found.push(Source { socket: Socket::new(id, input.id), extensions, path });
                }
            }
        }
        found
    }

    /// For each missing file, the one of its name that lies nearest under `folder`, at most `depth` folders down.
    pub fn find_missing(&self, folder: &Path, depth: usize, registry: &Registry) -> Vec<(Socket, PathBuf)> {
        let name_of = |path: &Path| path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        let mut missing: Vec<Source> = self.source_inputs(registry).into_iter().filter(Source::is_missing).collect();
        let (mut found, mut waiting, mut seen) = (Vec::new(), VecDeque::from([(folder.to_owned(), 0)]), 0);
        while let Some((folder, level)) = waiting.pop_front().filter(|_| !missing.is_empty() && seen < MAX_SEARCHED) {
            let entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
            for (path, entry) in entries.map(|entry| (entry.path(), entry)).collect::<BTreeMap<_, _>>() {
                seen += 1;
                if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                    waiting.extend((level < depth).then_some((path, level + 1)));
                } else {
                    let namesakes = missing.extract_if(.., |source| name_of(&source.path) == name_of(&path));
                    found.extend(namesakes.map(|source| (source.socket, path.clone())));
                }
            }
        }
        found
    }
}

/// Copies each source that lies outside `folder` into its `sources` folder, with the materials and textures that it
/// reads. Gives each input's new path.
pub fn collect(
    evaluator: &mut Evaluator,
    document: &Document,
    registry: &Registry,
    folder: &Path,
    progress: &Progress,
) -> Result<Vec<(Socket, PathBuf)>> {
    let mut moved = Vec::new();
    for source in document.source_inputs(registry).into_iter().filter(|source| !source.path.as_os_str().is_empty()) {
        if source.is_missing() {
            fail!("{} is missing; relink it first", source.path.display());
        }
        let mut evaluation = evaluator.begin(document, registry, 0.0, progress);
        let outputs = document.node_type(source.socket.node, registry).into_iter().flat_map(|node| &node.outputs);
        // A file that cannot be read is still the project's, and is copied as it is.
        outputs.for_each(|output| drop(evaluation.key(&Socket::new(source.socket.node, output.id))));
        progress.check()?;
        let path = collect_file(&source.path, &Vec::from_iter(evaluation.sources.iter().cloned()), folder, progress)?;
        if path != source.path {
            moved.push((source.socket, path));
        }
    }
    Ok(moved)
}

/// The same for one file, with those that reading it has led to. Gives its path from now on.
pub fn collect_file(file: &Path, read: &[PathBuf], folder: &Path, progress: &Progress) -> Result<PathBuf> {
    let mut family = Vec::from_iter(read.iter().map(|path| tidy(path)));
    family.retain(|path| path.is_file() && path != file);
    family.insert(0, file.to_owned());
    if family.iter().all(|path| path.starts_with(folder)) {
        return Ok(file.to_owned());
    }
    progress.commit()?;
    copy_family(&family, &folder.join("sources"))
}

/// Files near the first keep their places around it. Others go beside it, where importers look for them by name.
fn copy_family(family: &[PathBuf], into: &Path) -> Result<PathBuf> {
    let near: Vec<&Path> = family[0].ancestors().skip(1).take(3).collect();
    let reach = family.iter().filter_map(|path| near.iter().position(|folder| path.starts_with(folder))).max();
    let root = near.get(reach.unwrap_or(0)).copied().unwrap_or(Path::new(""));
    let main = family[0].strip_prefix(root).unwrap_or(&family[0]);
    let mut files = Vec::new();
    for path in family {
        let inner = path
            .strip_prefix(root)
            .map_or_else(|_| main.with_file_name(path.file_name().unwrap_or_default()), Path::to_owned);
        files.push((inner, read_file(path, MAX_SOURCE_BYTES).map_err(|error| error.at(path.display()))?));
    }
    let stem = main.file_stem().unwrap_or_default().to_string_lossy();
    let subfolders = numbered(&stem, " ").map(|name| into.join(name));
    // A different file of the same name is never replaced.
    let is_free = |folder: &PathBuf| {
        !folder.is_file()
            && files
                .iter()
                .all(|(inner, bytes)| std::fs::read(folder.join(inner)).map_or(true, |there| there == *bytes))
    };
    let folder =
        (files.len() == 1).then(|| into.to_owned()).into_iter().chain(subfolders).find(is_free).unwrap_or_default();
    for (inner, bytes) in &files {
        write_with_folders(&folder.join(inner), bytes)?;
    }
    Ok(folder.join(main))
}
