//! `kiln check`.

use anyhow::{Result, ensure};
use kiln_graph::bake::{FileList, name_of, warnings};
use kiln_graph::document::Socket;
use kiln_graph::eval::{Evaluator, Progress};
use kiln_graph::text::counted;
use kiln_nodes::registry;

pub fn run(snapshot: &super::Snapshot) -> Result<()> {
    let (document, mut evaluator, progress) = (snapshot.load()?.0, Evaluator::default(), Progress::default());
    let (mut evaluation, mut files) =
        (evaluator.begin(&document, registry(), snapshot.time(), &progress), FileList::default());
    let mut errors = Vec::new();
    for &id in document.nodes.keys() {
        let name = name_of(id, &document, registry());
        let Some(declared) = document.node_type(id, registry()) else {
            errors.push(format!("{name}: this version of Kiln does not know its type"));
            continue;
        };
        // Every failure shows in the statuses.
        let first = declared.outputs.first().filter(|_| !declared.part.is_relay() && !document.is_bypassed(id));
        first.into_iter().for_each(|output| drop(evaluation.output(&Socket::new(id, output.id))));
        evaluation.export(id, &mut files).ok();
    }
    let failed = evaluation
        .statuses()
        .into_iter()
        .filter_map(|(id, status)| Some(format!("{}: {}", name_of(id, &document, registry()), status.error?)));
    errors.extend(failed);
    let (warnings, project) = (warnings(&evaluation, &document, registry()), snapshot.project.display());
    super::print_warnings(&warnings);
    errors.iter().for_each(|error| eprintln!("error: {error}"));
    ensure!(errors.is_empty(), "{project}: {} failed", counted(errors.len(), "node"));
    super::print(format_args!(
        "{project}: {}, no errors, {}",
        counted(document.nodes.len(), "node"),
        counted(warnings.len(), "warning")
    ));
    Ok(())
}
