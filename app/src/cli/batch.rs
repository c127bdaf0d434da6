//! `kiln bake` for many inputs, and for bakes that are skipped or repeated as their sources stay or change.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use kiln_graph::bake::{Baked, Checker, Record, bake};
use kiln_graph::document::{Document, project};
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
    /// Where to write the JSON report [default with --each: DIR/report.json]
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
    input: Option<PathBuf>,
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
        // A pattern must not take in what an earlier bake wrote.
        let written = out.canonicalize().ok();
        let is_output = |input: &Path| {
            let folder = input.canonicalize().ok().and_then(|input| Some(input.parent()?.to_owned()));
            folder
                .zip(written.as_ref())
                .is_some_and(|(folder, written)| folder.starts_with(written) && folder != *written)
        };
        let (all, mut inputs) = (inputs::expand(words)?, Vec::new());
        inputs.extend(all.iter().filter(|input| !is_output(input)).cloned());
        ensure!(
            all.is_empty() || !inputs.is_empty(),
            "--each: the inputs lie in folders inside {}; export to another folder",
            out.display()
        );
        ensure!(!inputs.is_empty() || batch.watch, "--each: no file matches {}", words.join(" or "));
        let [own, shares] = batch.share.unwrap_or([1, 1]);
        let jobs = inputs::folder_names(&inputs)
            .into_iter()
            .zip(inputs)
            .map(|(name, input)| Job { input: Some(input), folder: out.join(name) });
        Ok(jobs.skip(own - 1).step_by(shares).collect())
    }

    /// Runs each job whose result this process does not know already. Gives how many have failed.
    fn pass(&mut self) -> Result<usize> {
        let document = self.arguments.snapshot.load()?;
        let (jobs, mut has_news) = (self.jobs(&document)?, false);
        for job in &jobs {
            has_news |= self.follow(job, document.clone())?;
        }
        let known = self.done.len();
        let wanted: std::collections::HashSet<_> = jobs.iter().map(|job| &job.folder).collect();
        self.done.retain(|folder, _| wanted.contains(folder));
        let outcomes: Vec<&Outcome> = jobs.iter().filter_map(|job| Some(&self.done.get(&job.folder)?.1)).collect();
        let count = |status| outcomes.iter().filter(|outcome| outcome.status == status).count();
        let [baked, current, failed] = [Status::Baked, Status::Current, Status::Failed].map(count);
        if has_news || known != self.done.len() || !self.arguments.batch.watch {
            self.write_report(
                &serde_json::json!({"baked": baked, "current": current, "failed": failed, "bakes": outcomes}),
            )?;
            super::print(format_args!("{baked} baked, {current} current, {failed} failed"));
        }
        Ok(failed)
    }

    /// Gives whether there is a new outcome.
    fn follow(&mut self, job: &Job, mut document: Document) -> Result<bool> {
        let (batch, options, folder) = (&self.arguments.batch, self.arguments.options(), &job.folder);
        let input = job.input.as_ref().map(|input| input.to_string_lossy().into_owned());
        if let Some((name, input)) = batch.each.first().zip(input.as_ref()) {
            document.override_parameter(name, input, registry())?;
        }
        let key = Record::job(&document, registry(), folder, &options);
        if self.done.get(folder).is_some_and(|(record, _)| record.is_current(key, &mut self.checker)) {
            return Ok(false);
        }
        let saved = batch
            .skip_current
            .then(|| Record::load(folder))
            .flatten()
            .filter(|record| record.is_current(key, &mut self.checker));
        let (status, record, error) = match saved {
            Some(record) => (Status::Current, record, None),
            None => {
                let mut evaluator = Evaluator::default();
                let baked = bake::with_bar(self.progress, || {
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

    fn tell(&self, outcome: &Outcome) {
        let name = outcome.input.clone().unwrap_or_else(|| self.arguments.snapshot.project.display().to_string());
        match &outcome.error {
            Some(error) => eprintln!("error: {name}: {error}"),
            None if outcome.status == Status::Current => {
                super::print(format_args!("{name}: {} is current", outcome.folder))
            }
            None => {
                outcome.baked.warnings.iter().for_each(|warning| eprintln!("warning: {name}: {warning}"));
                super::print(format_args!(
                    "{name}: {} in {}",
                    counted(outcome.baked.files.len(), "file"),
                    outcome.folder
                ));
            }
        }
    }

    fn write_report(&self, report: &serde_json::Value) -> Result<()> {
        let batch = &self.arguments.batch;
        let name = batch.share.map_or("report.json".into(), |[own, all]| format!("report-{own}-of-{all}.json"));
        let usual =
            (!batch.each.is_empty() && !self.arguments.options().dry_run).then(|| self.arguments.out.join(name));
        let Some(path) = batch.report.clone().or(usual) else { return Ok(()) };
        let made = path.parent().map_or(Ok(()), std::fs::create_dir_all);
        made.and_then(|()| project::write_atomically(&path, project::readable(report).as_bytes()))
            .with_context(|| path.display().to_string())
    }
}
