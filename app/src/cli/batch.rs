//! `kiln bake` for many inputs, and for bakes that are skipped or repeated as their sources stay or change.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use kiln_graph::bake::{Baked, Checker, Options, Record};
use kiln_graph::document::Document;
use kiln_graph::eval::{Key, Progress};
use kiln_graph::guard::Guard;
use kiln_graph::node::Kind;
use kiln_graph::text::counted;
use kiln_graph::{Error, disk};
use kiln_nodes::registry;

use super::job::{Baker, Done, Job};
use super::report::{Destination, Outcome, Report, Status};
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
    let numbers = text.split_once('/').and_then(|(index, all)| Some([index.parse().ok()?, all.parse().ok()?]));
    numbers.filter(|&[index, all]| (1..=all).contains(&index)).ok_or("write it as 2/8, counting from 1")
}

impl Arguments {
    pub fn is_wanted(&self) -> bool {
        !self.each.is_empty() || self.report.is_some() || self.skip_current || self.watch
    }
}

/// One bake of the batch.
struct Task {
    input: Option<inputs::Input>,
    folder: PathBuf,
    document: Document,
}

struct Batch<'a> {
    arguments: &'a bake::Arguments,
    progress: &'a Progress,
    report: Destination,
    checker: Checker,
    /// By folder.
    done: HashMap<PathBuf, (Record, Outcome)>,
}

pub fn run(arguments: &bake::Arguments) -> Result<()> {
    let progress = bake::interruptible();
    let report = destination(arguments);
    report.withdraw_earlier()?;
    let mut batch = Batch { arguments, progress: &progress, report, checker: Checker::default(), done: HashMap::new() };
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

fn destination(arguments: &bake::Arguments) -> Destination {
    let batch = &arguments.batch;
    match &batch.report {
        Some(path) if path == "-" => Destination::StandardOutput,
        Some(path) => Destination::Chosen(path.clone()),
        None if batch.each.is_empty() || arguments.dry_run => Destination::Nowhere,
        None => {
            let name = batch.share.map_or("report.json".into(), |[index, all]| format!("report-{index}-of-{all}.json"));
            Destination::Usual(arguments.out.join(name))
        }
    }
}

impl Batch<'_> {
    /// This process's share. The guard keeps the inputs of every share.
    fn tasks(&self, document: Document, guard: &mut Guard) -> Result<Vec<Task>> {
        let (batch, out) = (&self.arguments.batch, &self.arguments.out);
        let Some((name, words)) = batch.each.split_first() else {
            return Ok(vec![Task { input: None, folder: out.clone(), document }]);
        };
        let mut users = document.parameter_users(name).filter_map(|user| document.input(&user, registry()));
        if !users.all(|input| matches!(input.kind, Kind::Path(_))) {
            bail!("--each: the parameter \"{name}\" does not take a file");
        }
        document.clone().override_parameter(name, "", registry())?;
        for list in words.iter().filter_map(|word| inputs::list_named_by(word)) {
            guard.keep(list, "a list of this batch's inputs");
        }
        let mut tasks = Vec::new();
        for input in (inputs::Search { out, may_find_none: batch.watch }).find(words).context("--each")? {
            let mut document = document.clone();
            document.override_parameter(name, &input.path.to_string_lossy(), registry())?;
            guard.keep(&input.path, "an input of this batch");
            guard.keep_sources(&document);
            tasks.push(Task { folder: out.join(&input.name), input: Some(input), document });
        }
        let [index, shares] = batch.share.unwrap_or([1, 1]);
        Ok(tasks.into_iter().skip(index - 1).step_by(shares).collect())
    }

    /// Runs each task whose result this process does not know already. Gives how many have failed.
    fn pass(&mut self) -> Result<usize> {
        let (document, mut guard) = self.arguments.snapshot.load()?;
        let tasks = self.tasks(document, &mut guard)?;
        self.report.check(&mut guard, self.progress)?;
        let mut has_news = false;
        let ended = tasks.iter().try_for_each(|task| self.follow(task, &mut guard).map(|is_news| has_news |= is_news));
        let known = self.done.len();
        let wanted: HashSet<_> = tasks.iter().map(|task| &task.folder).collect();
        self.done.retain(|folder, _| wanted.contains(folder));
        let outcomes = tasks.iter().filter_map(|task| Some(&self.done.get(&task.folder)?.1));
        let report = Report::new(outcomes.collect(), ended.is_ok());
        if has_news || known != self.done.len() || !self.arguments.batch.watch {
            self.report.check_apart_from(&report)?;
            self.report.write(&report)?;
            self.print(report.summary());
        }
        ended.map(|()| report.failed)
    }

    /// Gives whether there is a new outcome.
    fn follow(&mut self, task: &Task, guard: &mut Guard) -> Result<bool> {
        let Task { input, folder, document } = task;
        let asset = input.as_ref().map(|input| input.name.clone()).unwrap_or_default();
        let options = Options { asset, ..self.arguments.options(document) };
        let key = Record::job(document, registry(), folder, &options);
        if self.done.get(folder).is_some_and(|(record, _)| record.is_current(key, folder, &mut self.checker)) {
            return Ok(false);
        }
        let saved = self.arguments.batch.skip_current.then(|| Record::load(folder)).flatten();
        let (status, Done { record, error }) = match saved {
            Some(record) if record.is_current(key, folder, &mut self.checker) => {
                (Status::Current, Done { record, error: None })
            }
            _ => {
                let done = self.bake(task, options, key, guard);
                self.progress.check()?;
                (if done.error.is_none() { Status::Baked } else { Status::Failed }, done)
            }
        };
        let outcome = Outcome {
            input: input.as_ref().map(|input| input.path.to_string_lossy().into_owned()),
            folder: folder.to_string_lossy().into_owned(),
            status,
            baked: record.baked.clone().unwrap_or_default(),
            error,
        };
        self.tell(&outcome);
        self.done.insert(folder.clone(), (record, outcome));
        Ok(true)
    }

    fn bake(&self, task: &Task, options: Options, key: Key, guard: &mut Guard) -> Done {
        let folder = &task.folder;
        let keeps_record = self.arguments.batch.skip_current && !options.dry_run;
        let is_inside = disk::check_inside(&self.arguments.out, folder);
        let allowed = is_inside.map_err(|error| Error::from_cause(error).at(folder.display()));
        if let Err(error) = allowed.and_then(|()| guard.check_known(&Record::path(folder))) {
            return Done::failed(key, folder, &[], &error);
        }
        let mut done = Job::new(&task.document, options, key).run_apart(Baker::start(folder), guard, self.progress);
        if keeps_record && done.error.is_none() {
            done.error = done.record.save(folder).err().map(|error| error.to_string());
        }
        done
    }

    /// A report on standard output has that to itself.
    fn print(&self, line: String) {
        if !matches!(self.report, Destination::StandardOutput) {
            super::print(line);
        }
    }

    fn tell(&self, outcome: &Outcome) {
        let name = outcome.input.clone().unwrap_or_else(|| self.arguments.snapshot.project.display().to_string());
        let Outcome { folder, baked: Baked { files, warnings, .. }, .. } = outcome;
        warnings
            .iter()
            .filter(|_| outcome.status == Status::Baked)
            .for_each(|warning| eprintln!("warning: {name}: {warning}"));
        match &outcome.error {
            Some(error) => eprintln!("error: {name}: {error}"),
            None if outcome.status == Status::Current => self.print(format!("{name}: {folder} is current")),
            None if self.arguments.dry_run => {
                self.print(format!("{name}: would write {} in {folder}", files.join(", ")))
            }
            None => self.print(format!("{name}: {} in {folder}", counted(files.len(), "file"))),
        }
    }
}
