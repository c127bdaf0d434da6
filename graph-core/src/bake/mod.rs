//! Baking: gathers the files of every export node, encodes them, and writes all of them or none.

mod editable;
mod folder;
mod record;

use std::path::Path;

pub use record::{Checker, Record};

use crate::document::{Document, NodeId};
use crate::error::suggestion;
use crate::eval::{Evaluation, Evaluator, Progress};
use crate::guard::{Guard, Plan};
use crate::node::Registry;
use crate::{Error, Result, fail, memory};

/// About what the encoders that run together may take.
const ENCODING_BYTES: u64 = 1 << 30;

pub type Encoder = Box<dyn FnOnce() -> Result<Vec<u8>> + Send>;

/// What export nodes add their files to.
#[derive(Default)]
pub struct FileList {
    only: Option<String>,
    /// See [`Options::asset`].
    pub asset: String,
    declared: Vec<String>,
    files: Vec<(String, Encoder)>,
    /// Those that are left alone once edited, and whether that deserves a warning.
    editable: Vec<(String, bool)>,
}

impl FileList {
    /// Whether a file whose name starts so could be wanted, for files whose names take work to find.
    pub fn may_want(&self, start: &str) -> bool {
        self.only.as_ref().is_none_or(|only| self.files.is_empty() && only.starts_with(start))
    }

    /// Declares a file, by its path inside the export folder. Only if the file is wanted is `prepare` called, to take
    /// in the node's inputs; only if it is to be written is the encoder that `prepare` returns called.
    pub fn add<E>(&mut self, name: &str, prepare: impl FnOnce() -> Result<E>) -> Result<()>
    where
        E: FnOnce() -> Result<Vec<u8>> + Send + 'static,
    {
        let name = folder::checked_name(name)?;
        if self.declared.iter().any(|other| other.to_lowercase() == name.to_lowercase()) {
            fail!("another export already writes \"{name}\"");
        }
        self.declared.push(name.clone());
        if self.only.as_ref().is_none_or(|only| *only == name) {
            self.files.push((name, Box::new(prepare()?)));
        }
        Ok(())
    }

    /// Declares a text file that is left alone once it is edited. Keeping one that its engine rewrites is no news.
    pub fn add_editable(&mut self, name: &str, text: &str, engine_rewrites_it: bool) -> Result<()> {
        let stamped = editable::stamped(name, text);
        self.editable.push((folder::checked_name(name)?, !engine_rewrites_it));
        self.add(name, || Ok(move || Ok(stamped.into_bytes())))
    }
}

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
}

#[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Baked {
    /// Paths inside the export folder.
    pub files: Vec<String>,
    pub warnings: Vec<String>,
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
    let mut leave = |plan| guard.check_bake(out, &plan, progress);
    bake_with_leave(evaluator, document, registry, out, options, progress, &mut leave)
}

/// For a caller with a [`Guard`] of its own. No file is replaced unless `leave` agrees to the plan.
pub fn bake_with_leave(
    evaluator: &mut Evaluator,
    document: &Document,
    registry: &Registry,
    out: &Path,
    options: &Options,
    progress: &Progress,
    leave: &mut dyn FnMut(Plan) -> Result<()>,
) -> Result<Baked> {
    evaluator.written.clear();
    let mut list = FileList {
        only: options.only.as_ref().map(|name| name.replace('\\', "/")),
        asset: options.asset.clone(),
        ..FileList::default()
    };
    let mut evaluation = evaluator.begin(document, registry, options.time, progress);
    let mut warnings = Vec::new();
    for (&id, node) in &document.nodes {
        if registry.get(&node.type_id).is_none() {
            warnings.push(format!("{}: this version of Kiln does not know its type", name_of(id, document, registry)));
            continue;
        }
        evaluation.export(id, &mut list).map_err(|error| explain(error, &evaluation, document, registry))?;
    }
    match &list.only {
        _ if list.declared.is_empty() => fail!("nothing is exported; add an export node, or choose an engine"),
        Some(only) if list.files.is_empty() => {
            fail!("no export node writes \"{only}\"; {}", suggestion(only, list.declared.iter().map(String::as_str)))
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
    for (name, warns) in
        list.editable.iter().filter(|(name, _)| files.contains(name) && editable::is_edited(&out.join(name)))
    {
        list.files.retain(|(own, _)| own != name);
        warnings.extend(
            warns.then(|| format!("{name} has been edited, and is left as it is; delete it to export it afresh")),
        );
    }
    if options.dry_run {
        let written = list.files.into_iter().map(|(name, _)| name).collect();
        leave(Plan { read, unchanged: Vec::new(), written })?;
    } else {
        drop(evaluation);
        // An encoder can need nearly as much memory as the results, so with large ones fewer run than there are cores.
        // A kept cache overstates them, since it holds older results too.
        let room = ENCODING_BYTES.min(memory::free_at_start() / 8) as usize;
        let at_once = (room / evaluator.cached_bytes().max(1)).max(if options.keep_cache { 2 } else { 1 });
        if !options.keep_cache {
            evaluator.clear_cache();
        }
        progress.begin_task(None, "Writing files", 0.0);
        evaluator.written = folder::write_all(out, list.files, at_once, progress, |encoded| {
            let names = |is_written: bool| {
                let files = encoded.iter().filter(|file| file.draft.is_some() == is_written);
                files.map(|file| file.name.clone()).collect()
            };
            leave(Plan { read, unchanged: names(false), written: names(true) })
        })?;
    }
    Ok(Baked { files, warnings })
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
