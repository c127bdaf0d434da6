//! `kiln bake`.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;

use anyhow::{Result, bail};
use indicatif::{ProgressBar, ProgressStyle};
use kiln_graph::bake::{Options, Project};
use kiln_graph::document::Document;
use kiln_graph::eval::{Key, Progress};

use super::job::{Baker, Job};

/// A bake that ends sooner shows no bar.
const BAR_DELAY: Duration = Duration::from_millis(400);

#[derive(clap::Args)]
#[command(override_usage = "kiln bake <PROJECT> --out <DIR> [OPTIONS]")]
pub struct Arguments {
    #[command(flatten)]
    pub snapshot: super::Snapshot,
    /// The folder to write into, which is created
    #[arg(long, value_name = "DIR")]
    pub out: PathBuf,
    /// Write just this file, and compute only what it needs
    #[arg(long, value_name = "FILE")]
    only: Option<String>,
    /// Compute everything and list the files, but write nothing
    #[arg(long)]
    pub dry_run: bool,
    #[command(flatten, next_help_heading = "Many assets")]
    pub batch: super::batch::Arguments,
}

impl Arguments {
    pub fn options(&self, document: &Document) -> Options {
        Options {
            time: self.snapshot.time(),
            only: self.only.clone(),
            dry_run: self.dry_run,
            project: Project::of(document, &self.snapshot.project),
            ..Options::default()
        }
    }
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let baker = Baker::start(&arguments.out);
    let (document, mut guard) = arguments.snapshot.load()?;
    let progress = interruptible();
    let job = Job::new(&document, arguments.options(&document), Key::of(()));
    let done = job.run_apart(baker, &mut guard, &progress);
    if let Some(error) = done.error {
        bail!("{}: {error}", arguments.snapshot.project.display());
    }
    let baked = done.record.baked.unwrap_or_default();
    arguments.snapshot.tell_of_playhead(&document);
    super::print_warnings(&baked.warnings);
    baked.files.iter().for_each(|file| super::print(arguments.out.join(file).display()));
    Ok(())
}

/// Ctrl+C, or a request to terminate, winds the bake up, so that it leaves no file behind. A second one ends it at once.
pub fn interruptible() -> Arc<Progress> {
    let progress = Arc::new(Progress::default());
    let interrupted = progress.clone();
    let mut is_first = true;
    let handler = move || if std::mem::take(&mut is_first) { interrupted.cancel() } else { std::process::exit(130) };
    ctrlc::set_handler(handler).ok();
    progress
}

pub fn with_bar<T>(progress: &Progress, work: impl FnOnce() -> T) -> T {
    std::thread::scope(|scope| {
        let (_running, finished) = mpsc::channel();
        scope.spawn(move || show_bar(progress, &finished));
        work()
    })
}

/// The bar hides itself where standard error is not a terminal.
fn show_bar(progress: &Progress, finished: &Receiver<()>) {
    let is_running = |wait| finished.recv_timeout(wait) == Err(RecvTimeoutError::Timeout);
    if !is_running(BAR_DELAY) {
        return;
    }
    let style = ProgressStyle::with_template("{msg:24!} {wide_bar} {percent:>3}%");
    let bar = ProgressBar::new(1000).with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()));
    while is_running(Duration::from_millis(50)) {
        bar.set_message(progress.task().1);
        bar.set_position((progress.fraction() * 1000.0) as u64);
    }
    bar.finish_and_clear();
}
