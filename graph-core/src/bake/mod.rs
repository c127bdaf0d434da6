//! Baking: gathers the files of every export node, encodes them, and writes all of them or none.

mod claims;
mod folder;
mod inventory;
mod list;
mod project;
mod record;
mod renewal;
mod stamp;

use std::path::{Path, PathBuf};

pub use list::{Encoder, EngineFolder, FileList, Owner};
pub use project::Project;
pub use record::{Checker, Record};

use self::folder::{Change, Transaction};
use self::renewal::Renewal;
use crate::document::{Document, NodeId};
use crate::error::suggestion;
use crate::eval::{Evaluation, Evaluator, Progress};
use crate::guard::{Guard, Plan};
use crate::node::Registry;
use crate::{Error, Result, fail, memory};

/// About what the encoders that run together may take.
const ENCODING_BYTES: u64 = 1 << 30;

#[derive(Clone, Debug, Default, serde::Serialize, serde::Deserialize)]
pub struct Options {
    pub time: f64,
    /// The one file to compute and write.
    pub only: Option<String>,
    /// Compute, but encode and write nothing.
    pub dry_run: bool,
    /// The evaluator will be used again. Otherwise its cache makes room for the encoders.
    pub keep_cache: bool,
    /// In a batch, what tells this bake from the others, for exports whose names must differ across a game.
    pub asset: String,
    pub project: Project,
    /// Where another project's export is in the way, it goes into a folder beside that. Otherwise it fails.
    pub goes_beside: bool,
    /// A running game is to follow it, so numbers stay out of the shaders.
    pub is_live: bool,
}

#[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Baked {
    /// Paths inside the export folder.
    pub files: Vec<String>,
    pub warnings: Vec<String>,
    /// The folder that it went into, if another project's export was in the way.
    #[serde(skip)]
    pub beside: Option<PathBuf>,
}

/// It overwrites no source of the document.
pub fn bake(
    evaluator: &mut Evaluator,
    document: &Document,
    registry: &Registry,
    out: &Path,
    options: &Options,
    progress: &Progress,
) -> Result<Baked> {
    let mut guard = Guard::new(registry);
    guard.keep_sources(document);
    let mut approve = |plan| guard.check_bake(&plan, progress);
    bake_with_leave(evaluator, document, registry, out, options, progress, &mut approve)
}

/// For a caller with a [`Guard`] of its own. No file is replaced unless `approve` agrees to the plan.
pub fn bake_with_leave(
    evaluator: &mut Evaluator,
    document: &Document,
    registry: &Registry,
    out: &Path,
    options: &Options,
    progress: &Progress,
    approve: &mut dyn FnMut(Plan) -> Result<()>,
) -> Result<Baked> {
    evaluator.written.clear();
    let options = &Options { only: options.only.as_ref().map(|name| name.replace('\\', "/")), ..options.clone() };
    let mut list = FileList::new(out, options, document, registry);
    let mut evaluation = evaluator.begin(document, registry, options.time, progress);
    let mut warnings = Vec::new();
    for (&id, node) in &document.nodes {
        if registry.get(&node.type_id).is_none() {
            warnings.push(format!("{}: this version of Kiln does not know its type", name_of(id, document, registry)));
            continue;
        }
        list.open_folder = None;
        evaluation.export(id, &mut list).map_err(|error| explain(error, &evaluation, document, registry))?;
    }
    match &options.only {
        _ if list.declared.is_empty() => fail!("nothing is exported; add an export node, or choose an engine"),
        Some(only) if list.files.is_empty() => {
            fail!(
                "no export node writes \"{only}\"; {}",
                suggestion(only, list.declared.iter().map(|file| file.name.as_str()))
            )
        }
        _ => {}
    }
    warnings.extend(self::warnings(&evaluation, document, registry));
    warnings.extend(unreached_warnings(&evaluation, document, registry));
    let files: Vec<String> = list.files.iter().map(|(name, _)| name.clone()).collect();
    let read = Vec::from_iter(evaluation.sources().iter().cloned());
    if let Some(file) = out.ancestors().find(|place| place.is_file()) {
        fail!("{} is a file, not a folder to export into", file.display());
    }
    let folder = claims::destination(out, &list, options)?;
    let beside = (folder != out).then(|| folder.clone());
    if options.dry_run {
        approve(Plan { folder, read, unchanged: Vec::new(), written: files.clone() })?;
        return Ok(Baked { files, warnings, beside });
    }

    drop(evaluation);
    // An encoder can need nearly as much memory as the results, so with large ones fewer run than there are cores.
    // A kept cache overstates them, since it holds older results too.
    let room = ENCODING_BYTES.min(memory::free_at_start() / 8) as usize;
    let at_once = (room / evaluator.cached_bytes().max(1)).max(if options.keep_cache { 2 } else { 1 });
    if !options.keep_cache {
        evaluator.clear_cache();
    }
    progress.begin_task(None, "Writing files", 0.0);
    let mut transaction = Transaction::new(&folder);
    let encoded = transaction.encode(std::mem::take(&mut list.files), at_once, progress)?;
    let mut keys = Vec::from_iter(encoded.iter().map(|file| (file.name.clone(), file.key)));
    let unchanged = Vec::from_iter(encoded.iter().filter(|file| file.draft.is_none()).map(|file| file.name.clone()));
    let renewal = Renewal::plan(&folder, &list, options, document, encoded)?;
    let is_put = |name: &str| renewal.changes.iter().any(|change| matches!(change, Change::Put(put, _) if put == name));
    keys.retain(|(name, _)| unchanged.contains(name) || is_put(name));
    let written = renewal.changes.iter().map(|change| change.name().to_owned());
    let written = written.filter(|name| !name.ends_with(inventory::FILE)).collect();
    approve(Plan { folder: folder.clone(), read, unchanged, written })?;
    progress.commit()?;
    transaction.commit(renewal.changes)?;

    let inventories = list.folders.iter().map(|engine| format!("{}{}", engine.path, inventory::FILE));
    for name in inventories.chain(files.clone()) {
        options.project.mark(&folder.join(name));
    }
    warnings.extend(renewal.warnings);
    evaluator.written = keys.into_iter().collect();
    Ok(Baked { files, warnings, beside })
}

/// Traces an error back to the node where it arose, and names that node.
pub fn explain(error: Error, evaluation: &Evaluation, document: &Document, registry: &Registry) -> Error {
    let cause = evaluation.statuses().into_iter().find_map(|(id, status)| Some((id, status.error?)));
    match cause {
        Some((id, message)) if error != Error::Cancelled => Error::Failed(message).at(name_of(id, document, registry)),
        _ => error,
    }
}

/// Every warning so far, each with its node's name.
pub fn warnings(evaluation: &Evaluation, document: &Document, registry: &Registry) -> Vec<String> {
    let named = evaluation.statuses().into_iter().flat_map(|(id, status)| {
        status.warnings.into_iter().map(move |warning| format!("{}: {warning}", name_of(id, document, registry)))
    });
    named.collect()
}

/// A mistyped input can be the reason that its node, or one upstream, is not reached.
fn unreached_warnings(evaluation: &Evaluation, document: &Document, registry: &Registry) -> Vec<String> {
    let reached = evaluation.statuses();
    let mut warnings = Vec::new();
    for (&id, node) in document.nodes.iter().filter(|(id, _)| !reached.contains_key(id)) {
        for warning in node.ignored_settings(registry) {
            warnings.push(format!("{}: {warning}", name_of(id, document, registry)));
        }
    }
    warnings
}

pub fn name_of(id: NodeId, document: &Document, registry: &Registry) -> String {
    format!("{} (node {})", document.nodes.get(&id).map_or("", |node| node.title(registry)), id.0)
}
