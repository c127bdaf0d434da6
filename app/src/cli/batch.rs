//! `kiln bake` for many inputs, and for bakes that are skipped or repeated as their sources stay or change.

use std::collections::HashMap;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use kiln_graph::bake::{Baked, Checker, Options, Record, bake};
use kiln_graph::disk;
use kiln_graph::document::Document;
use kiln_graph::eval::{Evaluator, Progress};
use kiln_graph::node::Kind;
use kiln_graph::text::counted;
use kiln_nodes::registry;
use serde::Serialize;

use super::{bake, inputs};

const WATCH_INTERVAL: Duration = Duration::from_millis(300);

#[derive(clap::Args)]
#[group(id = "batch")]
pub struct Arguments {
    /// Bake once for each input, into a folder named after it. An input is a file, a pattern such as 'trees/**/*.fbx', or @LIST
    #[arg(long, num_args = 2.., value_names = ["PARAMETER", "INPUT"], action = clap::ArgAction::Set)]
    each: Vec<String>,
    /// Bake only the Kth of N shares of the inputs
    #[arg(long, value_name = "K/N", value_parser = share, requires = "each")]
    share: Option<[usize; 2]>,
    /// Where to write the JSON report, or - for standard output [default with --each: DIR/report.json]
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,
    /// Skip a bake whose project, options, sources and files are as the last one with this flag left them
    #[arg(long)]
    skip_current: bool,
    /// Keep running, and bake again whatever changes
    #[arg(long)]
    watch: bool,
}

fn share(text: &str) -> Result<[usize; 2], &'static str> {
    let numbers = text.split_once('/').and_then(|(own, all)| Some([own.parse().ok()?, all.parse().ok()?]));
    numbers.filter(|&[own, all]| (1..=all).contains(&own)).ok_or("write it as 2/8, counting from 1")
}

impl Arguments {
    pub fn is_wanted(&self) -> bool {
        !self.each.is_empty() || self.report.is_some() || self.skip_current || self.watch
    }
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
enum Status {
    Baked,
    Current,
    Failed,
}

/// A bake's entry in the report.
#[derive(Clone, Serialize)]
struct Outcome {
    input: Option<String>,
    folder: String,
    status: Status,
    #[serde(flatten)]
    baked: Baked,
    error: Option<String>,
}

struct Job {
    input: Option<inputs::Input>,
    folder: PathBuf,
}

struct Batch<'a> {
    arguments: &'a bake::Arguments,
    progress: &'a Progress,
    checker: Checker,
    /// By folder.
    done: HashMap<PathBuf, (Record, Outcome)>,
}

pub fn run(arguments: &bake::Arguments) -> Result<()> {
    let progress = bake::interruptible();
    let mut batch = Batch { arguments, progress: &progress, checker: Checker::default(), done: HashMap::new() };
    // An earlier report must not pass for this run's, however this one ends.
    if batch.report_path().is_some_and(|path| path.is_file()) {
        batch.write_report(&serde_json::json!({"finished": false}))?;
    }
    let failed = batch.pass()?;
    if !arguments.batch.watch {
        ensure!(failed == 0, "{} failed", counted(failed, "bake"));
        return Ok(());
    }
    eprintln!("Watching for changes. Ctrl+C stops.");
    let mut told = None;
    while progress.check().is_ok() {
        std::thread::sleep(WATCH_INTERVAL);
        // A project that is being edited may be unreadable for a while.
        let error = batch.pass().err().filter(|_| progress.check().is_ok()).map(|error| format!("{error:#}"));
        error.iter().filter(|_| error != told).for_each(|error| eprintln!("error: {error}"));
        told = error;
    }
    Ok(())
}

impl Batch<'_> {
    fn jobs(&self, document: &Document) -> Result<Vec<Job>> {
        let (batch, out) = (&self.arguments.batch, &self.arguments.out);
        let Some((name, words)) = batch.each.split_first() else {
            return Ok(vec![Job { input: None, folder: out.clone() }]);
        };
        let mut users = document.parameter_users(name).filter_map(|user| document.input(&user, registry()));
        if !users.all(|input| matches!(input.kind, Kind::Path(_))) {
            bail!("--each: the parameter \"{name}\" does not take a file");
        }
        document.clone().override_parameter(name, "", registry())?;
        let inputs = inputs::Search { out, may_find_none: batch.watch }.find(words).context("--each")?;
        let [own, shares] = batch.share.unwrap_or([1, 1]);
        Ok(inputs
            .into_iter()
            .skip(own - 1)
            .step_by(shares)
            .map(|input| Job { folder: out.join(&input.name), input: Some(input) })
            .collect())
    }

    /// Runs each job whose result this process does not know already. Gives how many have failed.
    fn pass(&mut self) -> Result<usize> {
        let document = self.arguments.snapshot.load()?;
        let (jobs, mut has_news) = (self.jobs(&document)?, false);
        let ended =
            jobs.iter().try_for_each(|job| self.follow(job, document.clone()).map(|is_news| has_news |= is_news));
        let known = self.done.len();
        let wanted: std::collections::HashSet<_> = jobs.iter().map(|job| &job.folder).collect();
        self.done.retain(|folder, _| wanted.contains(folder));
        let outcomes: Vec<&Outcome> = jobs.iter().filter_map(|job| Some(&self.done.get(&job.folder)?.1)).collect();
        let count = |status| outcomes.iter().filter(|outcome| outcome.status == status).count();
        let [baked, current, failed] = [Status::Baked, Status::Current, Status::Failed].map(count);
        if has_news || known != self.done.len() || !self.arguments.batch.watch {
            self.write_report(
                &serde_json::json!({"finished": ended.is_ok(), "baked": baked, "current": current, "failed": failed, "bakes": outcomes}),
            )?;
            self.print(format!("{baked} baked, {current} current, {failed} failed"));
        }
        ended.map(|()| failed)
    }

    /// Gives whether there is a new outcome.
    fn follow(&mut self, job: &Job, mut document: Document) -> Result<bool> {
        let asset = job.input.as_ref().map(|input| input.name.clone()).unwrap_or_default();
        let (batch, options, folder) =
            (&self.arguments.batch, Options { asset, ..self.arguments.options() }, &job.folder);
        let input = job.input.as_ref().map(|input| input.path.to_string_lossy().into_owned());
        if let Some((name, input)) = batch.each.first().zip(input.as_ref()) {
            document.override_parameter(name, input, registry())?;
        }
        let key = Record::job(&document, registry(), folder, &options);
        if self.done.get(folder).is_some_and(|(record, _)| record.is_current(key, folder, &mut self.checker)) {
            return Ok(false);
        }
        let saved = batch
            .skip_current
            .then(|| Record::load(folder))
            .flatten()
            .filter(|record| record.is_current(key, folder, &mut self.checker));
        let (status, record, error) = match saved {
            Some(record) => (Status::Current, record, None),
            None => {
                let mut evaluator = Evaluator::default();
                let baked = bake::with_bar(self.progress, || {
                    disk::check_inside(&self.arguments.out, folder)
                        .map_err(|error| kiln_graph::Error::from_cause(error).at(folder.display()))?;
                    bake(&mut evaluator, &document, registry(), folder, &options, self.progress)
                });
                self.progress.check()?;
                let record = Record::new(key, &evaluator, folder, baked.clone().ok(), &mut self.checker);
                let kept = baked
                    .and_then(|_| if batch.skip_current && !options.dry_run { record.save(folder) } else { Ok(()) });
                (
                    if kept.is_ok() { Status::Baked } else { Status::Failed },
                    record,
                    kept.err().map(|error| error.to_string()),
                )
            }
        };
        let outcome = Outcome {
            input,
            folder: folder.to_string_lossy().into_owned(),
            status,
            baked: record.baked.clone().unwrap_or_default(),
            error,
        };
        self.tell(&outcome);
        self.done.insert(folder.clone(), (record, outcome));
        Ok(true)
    }

    /// A report on standard output has that to itself.
    fn print(&self, line: String) {
        if self.arguments.batch.report.as_ref().is_none_or(|report| report != "-") {
            super::print(line);
        }
    }

    fn tell(&self, outcome: &Outcome) {
        let name = outcome.input.clone().unwrap_or_else(|| self.arguments.snapshot.project.display().to_string());
        let Outcome { folder, baked: Baked { files, warnings }, .. } = outcome;
        warnings
            .iter()
            .filter(|_| outcome.status == Status::Baked)
            .for_each(|warning| eprintln!("warning: {name}: {warning}"));
        match &outcome.error {
            Some(error) => eprintln!("error: {name}: {error}"),
            None if outcome.status == Status::Current => self.print(format!("{name}: {folder} is current")),
            None if self.arguments.options().dry_run => {
                self.print(format!("{name}: would write {} in {folder}", files.join(", ")))
            }
            None => self.print(format!("{name}: {} in {folder}", counted(files.len(), "file"))),
        }
    }

    fn report_path(&self) -> Option<PathBuf> {
        let batch = &self.arguments.batch;
        let name = batch.share.map_or("report.json".into(), |[own, all]| format!("report-{own}-of-{all}.json"));
        batch
            .report
            .clone()
            .or((!batch.each.is_empty() && !self.arguments.options().dry_run).then(|| self.arguments.out.join(name)))
    }

    fn write_report(&self, report: &serde_json::Value) -> Result<()> {
        match self.report_path() {
            Some(path) if path == *"-" => super::print(report),
            Some(path) => {
                let made = path.parent().map_or(Ok(()), std::fs::create_dir_all);
                let write = if self.arguments.batch.report.is_some() { disk::write_atomically } else { disk::replace };
                made.and_then(|()| write(&path, kiln_graph::text::readable(report).as_bytes()))
                    .with_context(|| path.display().to_string())?;
            }
            None => {}
        }
        Ok(())
    }
}
