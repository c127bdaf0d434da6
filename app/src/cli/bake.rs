//! `kiln bake`.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;

use anyhow::{Context, Result};
use indicatif::{ProgressBar, ProgressStyle};
use kiln_graph::bake::{Options, bake};
use kiln_graph::eval::{Evaluator, Progress};
use kiln_nodes::registry;

/// A bake that ends sooner shows no bar.
const BAR_DELAY: Duration = Duration::from_millis(400);

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    snapshot: super::Snapshot,
    /// The folder to write into, which is created
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Write just this file, and compute only what it needs
    #[arg(long, value_name = "FILE")]
    only: Option<String>,
    /// Compute everything and list the files, but write nothing
    #[arg(long)]
    dry_run: bool,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let document = arguments.snapshot.load()?;
    let options = Options { time: arguments.snapshot.time, only: arguments.only.clone(), dry_run: arguments.dry_run };
    let progress = Arc::new(Progress::default());
    // Ctrl+C winds the bake up, so that it leaves no file behind. A second one ends it at once.
    let interrupted = progress.clone();
    ctrlc::set_handler(
        move || if interrupted.check().is_ok() { interrupted.cancel() } else { std::process::exit(130) },
    )
    .ok();

    // The process is about to end, and freeing the cache would only delay that.
    let mut evaluator = std::mem::ManuallyDrop::new(Evaluator::default());
    let baked = std::thread::scope(|scope| {
        let (_running, finished) = mpsc::channel();
        let progress = &*progress;
        scope.spawn(move || show_bar(progress, &finished));
        bake(&mut evaluator, &document, registry(), &arguments.out, &options, progress)
    });
    let baked = baked.with_context(|| arguments.snapshot.project.display().to_string())?;
    super::print_warnings(&baked.warnings);
    baked.files.iter().for_each(|file| super::print(arguments.out.join(file).display()));
    Ok(())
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
