//! Work that writes files: an export, a recording, or collecting the sources. It runs on the worker, and so shares the cache.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, TryRecvError};

use kiln_graph::bake::{Baked, Options, bake_with_leave};
use kiln_graph::document::{Document, Edit, Socket, sources};
use kiln_graph::eval::files::Disk;
use kiln_graph::eval::{Evaluator, Progress};
use kiln_graph::guard::Guard;
use kiln_graph::value::Image;
use kiln_graph::{Error, Result};
use kiln_nodes::formats::mesh;
use kiln_nodes::registry;

use crate::editor::session::{Session, Tone};
use crate::render::light::{Environment, Light, Stage};
use crate::share::{Frame, Recorded, Recording};

enum Done {
    /// With the moment that it is of, in words.
    Exported(PathBuf, Baked, String),
    Recorded(Recorded),
    Showcase(PathBuf),
    /// With the light, if its panorama or its stage has moved.
    Collected(Vec<(Socket, PathBuf)>, Option<Light>),
}

pub struct Job {
    pub progress: Arc<Progress>,
    /// The title of the message if it fails.
    pub failure: &'static str,
    opened: u64,
    outcome: Receiver<Result<Done>>,
}

pub fn relinking(paths: Vec<(Socket, PathBuf)>) -> Vec<Edit> {
    paths.into_iter().map(|(socket, path)| Edit::Set(socket, path.to_string_lossy().into())).collect()
}

impl Job {
    fn start(
        ctx: &egui::Context,
        session: &mut Session,
        document: Arc<Document>,
        failure: &'static str,
        work: impl FnOnce(&mut Evaluator, &Document, &Progress) -> Result<Done> + Send + 'static,
    ) -> Self {
        let ((sender, outcome), ctx) = (mpsc::channel(), ctx.clone());
        let progress = session.live.run(move |evaluator, progress| {
            sender.send(work(evaluator, &document, progress)).ok();
            ctx.request_repaint();
        });
        Self { progress, failure, opened: session.opened, outcome }
    }

    /// The command line's bake, at the current time.
    pub fn export(ctx: &egui::Context, session: &mut Session, folder: PathBuf) -> Self {
        let (document, time, moment) = (session.document().clone(), session.time, session.describe_moment());
        session.mark_exported_at(time);
        Self::bake(ctx, session, document, Options { time, ..Options::default() }, moment, folder)
    }

    /// The effect from its start, without the clicks that have tried it out.
    pub fn export_live(ctx: &egui::Context, session: &mut Session, folder: PathBuf) -> Self {
        let document = Arc::new(session.without_trials());
        let options = Options { is_live: true, ..Options::default() };
        Self::bake(ctx, session, document, options, "its start".to_owned(), folder)
    }

    pub fn showcase(ctx: &egui::Context, session: &mut Session, folder: PathBuf) -> Self {
        Self::start(ctx, session, Arc::default(), "The showcase was not written", move |evaluator, _, progress| {
            crate::showcase::write(evaluator, &folder, progress).map(|_| Done::Showcase(folder))
        })
    }

    fn bake(
        ctx: &egui::Context,
        session: &mut Session,
        document: Arc<Document>,
        options: Options,
        moment: String,
        folder: PathBuf,
    ) -> Self {
        let options = Options { keep_cache: true, project: session.project(), goes_beside: true, ..options };
        let project = session.path.clone();
        Self::start(ctx, session, document, "Nothing was exported", move |evaluator, document, progress| {
            let mut guard = Guard::new(registry());
            guard.keep_sources(document);
            if let Some(project) = &project {
                guard.keep_project(project);
            }
            let mut approve = |plan| guard.check_bake(&plan, progress);
            let baked = bake_with_leave(evaluator, document, registry(), &folder, &options, progress, &mut approve)?;
            Ok(Done::Exported(folder, baked, moment))
        })
    }

    pub fn record(
        ctx: &egui::Context,
        session: &mut Session,
        recording: Recording,
        draw: impl Fn(Frame, &Progress) -> Result<Image> + Send + 'static,
    ) -> Self {
        let shown = session.shown_document();
        Self::start(ctx, session, shown, "Nothing was saved", move |evaluator, document, progress| {
            let mut guard = Guard::new(registry());
            guard.keep_sources(document);
            recording
                .run(evaluator, document, &mut guard, progress, &mut |frame| draw(frame, progress))
                .map(Done::Recorded)
        })
    }

    pub fn collect(ctx: &egui::Context, session: &mut Session, folder: PathBuf) -> Self {
        let document = session.document().clone();
        let light = session.light();
        Self::start(ctx, session, document, "The sources were not collected", move |evaluator, document, progress| {
            let paths = sources::collect(evaluator, document, registry(), &folder, progress)?;
            let collected = collect_light(light.clone(), &folder, progress)?;
            Ok(Done::Collected(paths, (collected != light).then_some(collected)))
        })
    }

    /// `None` while it runs, and then whether the project is to be saved. All but failures go to the status bar.
    pub fn finish(&self, session: &mut Session) -> Option<Result<bool>> {
        let outcome = if self.progress.is_left_behind() { Ok(Err(Error::Cancelled)) } else { self.outcome.try_recv() };
        match outcome {
            Err(TryRecvError::Empty) => return None,
            Err(TryRecvError::Disconnected) => return Some(Err("internal error: the work stopped".into())),
            Ok(Err(Error::Cancelled)) => session.tell(Tone::Warning, "it was cancelled, and changed nothing"),
            Ok(Err(error)) => {
                session.keep_message(Tone::Error, format!("{}: {error}", self.failure));
                return Some(Err(error));
            }
            Ok(Ok(Done::Collected(paths, None))) if paths.is_empty() => {
                session.tell(Tone::Done, "every source is in the project's folder already")
            }
            Ok(Ok(Done::Collected(..))) if self.opened != session.opened => {}
            Ok(Ok(Done::Collected(paths, light))) => {
                if let Some(Light { environment, stage, .. }) = light {
                    session.set_light(&Light { environment, stage, ..session.light() });
                }
                return Some(Ok(session.edit_all("Collect Sources", relinking(paths))));
            }
            Ok(Ok(Done::Showcase(folder))) => session.tell(
                Tone::Done,
                format!("Wrote the showcase to {}. Its README says how to run it.", folder.display()),
            ),
            Ok(Ok(Done::Recorded(recorded))) => tell_of_recording(session, &recorded),
            Ok(Ok(Done::Exported(folder, Baked { files, warnings, beside }, moment))) => {
                let what = if files.len() > 3 { format!("{} files", files.len()) } else { files.join(", ") };
                let place = match beside {
                    Some(beside) => format!("{}, beside another project's export", beside.display()),
                    None => folder.display().to_string(),
                };
                let done = format!("Exported {what} as at {moment}, to {place}");
                session.tell_of_export(done, &warnings);
            }
        }
        Some(Ok(false))
    }
}

fn collect_light(mut light: Light, folder: &Path, progress: &Progress) -> Result<Light> {
    if let Environment::File(path) = &mut light.environment {
        *path = sources::collect_file(path, &[], folder, progress)?;
    }
    if let Stage::File(path) = &mut light.stage {
        let mut disk = Disk::default();
        // A model that cannot be read is still the project's, and is copied as it is.
        mesh::load(&mut disk, path).ok();
        *path = sources::collect_file(path, &disk.read, folder, progress)?;
    }
    Ok(light)
}

fn tell_of_recording(session: &mut Session, Recorded { files, warnings }: &Recorded) {
    let Some(first) = files.first() else { return };
    let done = match files.len() {
        1 => format!("Saved {}", first.display()),
        count => format!("Saved {count} frames in {}", first.parent().unwrap_or(first).display()),
    };
    match warnings.is_empty() {
        true => session.tell(Tone::Done, done),
        false => session.tell(Tone::Warning, format!("{done}. {}", warnings.join(". "))),
    }
}
