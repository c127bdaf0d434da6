//! Opening, saving and exporting, and the questions that go with them.

mod autosave;
mod chooser;
mod dialogs;
mod dropped;
mod following;
mod job;
mod map_folder;
mod map_names;
mod recording;
mod settings;
mod sharing;

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use egui::{Context, ViewportCommand};
use kiln_graph::disk;
use kiln_graph::document::extras::ID;
use kiln_graph::document::sources::Source;
use kiln_graph::document::{Document, Socket, project};
use kiln_graph::eval::Progress;
use kiln_graph::guard::Guard;
use kiln_graph::{Error, Result};
use kiln_nodes::formats::{extension, image};
use kiln_nodes::registry;

pub use settings::{Settings, Window};
pub use sharing::Form;

use super::session::{OpenedExample, Session, Spot, Tone};
use crate::examples::{self, Example};
use autosave::{Autosave, Orphan};
use chooser::{Chooser, Question};
use dialogs::{Dialog, Purpose};
use job::Job;

const PROJECT: &[&str] = &["kiln"];

/// A way of leaving the open project, which may have to wait until it is saved.
#[derive(Clone)]
pub enum Leave {
    Empty,
    Project(PathBuf),
    /// An example, perhaps with the user's own file in it.
    Example(&'static Example, Option<PathBuf>),
    Recovered(Box<Orphan>),
    Quit,
}

impl Leave {
    /// Opens a project, or tries a source file in the first example that takes its kind.
    pub fn to_file(path: PathBuf) -> Self {
        let path = disk::absolute(&path);
        match examples::examples().iter().find(|example| example.takes(&extension(&path))) {
            Some(example) => Self::Example(example, Some(path)),
            None => Self::Project(path),
        }
    }
}

pub struct Files {
    pub settings: Settings,
    autosave: Autosave,
    examples_folder: PathBuf,
    native_dialogs: bool,
    dialog: Option<Dialog>,
    export: Option<Job>,
    following: following::Following,
    recorder: recording::Recorder,
    /// The last export's folder, and which opened project it was for.
    exported: Option<(u64, PathBuf)>,
    may_close: bool,
    /// When the project's file was last changed, as of opening or saving it.
    file_date: Option<SystemTime>,
}

impl Files {
    pub fn new(data_folder: &Path, native_dialogs: bool) -> Self {
        Self {
            settings: Settings::load(data_folder),
            autosave: Autosave::new(&data_folder.join("autosaves")),
            examples_folder: data_folder.join("examples"),
            native_dialogs,
            dialog: None,
            export: None,
            following: Default::default(),
            recorder: recording::Recorder::default(),
            exported: None,
            may_close: false,
            file_date: None,
        }
    }

    pub fn export_progress(&self) -> Option<&Progress> {
        self.export.as_ref().map(|export| &*export.progress)
    }

    pub fn is_busy(&self, session: &Session) -> bool {
        self.export.is_some() || self.following.job.is_some() || self.following.is_behind(session)
    }

    pub fn export_folder(&self, session: &Session) -> Option<&PathBuf> {
        let this_time =
            self.exported.as_ref().filter(|(opened, _)| *opened == session.opened).map(|(_, folder)| folder);
        this_time.or_else(|| self.settings.export_folders.get(session.path.as_ref()?))
    }

    /// Leaves the open project, after asking about unsaved work.
    pub fn leave(&mut self, ctx: &Context, session: &mut Session, leave: Leave) {
        if session.has_unsaved_changes() {
            self.dialog = Some(Dialog::Unsaved(leave));
        } else {
            self.leave_now(ctx, session, leave);
        }
    }

    fn leave_now(&mut self, ctx: &Context, session: &mut Session, leave: Leave) {
        let opened = match leave {
            Leave::Empty => return session.open(Document::default(), "Untitled", None),
            Leave::Project(path) => project::load(&path, registry()).map(|document| {
                self.settings.remember(&path);
                self.file_date = date_of(&path);
                session.open(document, &stem(&path), Some(path));
            }),
            Leave::Example(example, source) => example.open(&self.examples_folder).map(|document| {
                session.open(document, &example.title, None);
                let folder = self.examples_folder.clone();
                session.example = Some(OpenedExample { stem: example.name.clone(), folder });
                source.inspect(|source| dropped::use_source(session, source, None, [0, 0]));
                session.playing = true;
            }),
            Leave::Recovered(orphan) => {
                self.autosave.adopt(&orphan);
                let Orphan { document, origin, date, .. } = *orphan;
                // A file that is newer than the autosave is asked about before it is replaced.
                self.file_date = origin.path.as_deref().and_then(date_of).filter(|saved| Some(*saved) <= date);
                session.open(document, if origin.name.is_empty() { "Recovered" } else { &origin.name }, origin.path);
                return session.mark_unsaved();
            }
            Leave::Quit if self.export.is_some() => return self.dialog = Some(Dialog::Closing),
            Leave::Quit => {
                self.may_close = true;
                return ctx.send_viewport_cmd(ViewportCommand::Close);
            }
        };
        self.report("The project did not open", opened);
    }

    fn report(&mut self, title: &'static str, outcome: Result<()>) {
        if let Err(error) = outcome {
            self.dialog = Some(Dialog::Failure(title, error));
        }
    }

    fn ask(&mut self, ctx: &Context, question: Question, purpose: Purpose) {
        self.dialog = Some(Dialog::Choose(Box::new(Chooser::open(ctx, question, self.native_dialogs)), purpose));
    }

    /// Where a dialog starts: beside this project, or else the last one.
    fn home(&self, session: &Session) -> PathBuf {
        let projects = session.path.iter().chain(&self.settings.recent);
        let beside = projects.filter_map(|path| path.parent()).find(|folder| folder.is_dir());
        beside.map(Path::to_owned).or_else(|| std::env::current_dir().ok()).unwrap_or_default()
    }

    pub fn ask_to_open(&mut self, ctx: &Context, session: &Session) {
        self.ask(ctx, Question::open("Open a Project", PROJECT, self.home(session)), Purpose::Open);
    }

    pub fn ask_for_source(&mut self, ctx: &Context, session: &Session, socket: Socket) {
        let inputs = session.document().source_inputs(registry());
        let Some(Source { extensions, path: now, .. }) = inputs.into_iter().find(|source| source.socket == socket)
        else {
            return;
        };
        let folder = now.parent().filter(|folder| folder.is_dir() && !folder.starts_with(&self.examples_folder));
        let folder = folder.map_or_else(|| self.home(session), Path::to_owned);
        self.ask(ctx, Question::open("Choose a File", extensions, folder), Purpose::Source(socket));
    }

    pub fn ask_to_export(&mut self, ctx: &Context, session: &Session) {
        self.ask_for_folder(ctx, session, Purpose::Export);
    }

    pub fn ask_for_showcase(&mut self, ctx: &Context, session: &Session) {
        let question = Question::folder("Write the Showcase", "Write Here", self.home(session), "showcase");
        self.ask(ctx, question, Purpose::Showcase);
    }

    fn ask_for_folder(&mut self, ctx: &Context, session: &Session, purpose: Purpose) {
        let last = self.export_folder(session).cloned();
        let (folder, name) = last.map_or_else(|| (self.home(session), "export"), |last| (last, ""));
        self.ask(ctx, Question::folder("Export to a Folder", "Export Here", folder, name), purpose);
    }

    pub fn export_again(&mut self, ctx: &Context, session: &mut Session) {
        if session.trial_count() > 0 {
            self.dialog = Some(Dialog::Trials);
        } else {
            self.export = self.export_folder(session).cloned().map(|folder| Job::export(ctx, session, folder));
        }
    }

    pub fn ask_for_environment(&mut self, ctx: &Context, session: &Session) {
        let beside = session.document().environment_file().and_then(Path::parent).filter(|folder| folder.is_dir());
        let folder = beside.map_or_else(|| self.home(session), Path::to_owned);
        self.ask(ctx, Question::open("Choose a Panorama", image::EXTENSIONS, folder), Purpose::Environment);
    }

    pub fn ask_for_stage(&mut self, ctx: &Context, session: &Session) {
        let extensions = kiln_nodes::formats::mesh::EXTENSIONS;
        self.ask(ctx, Question::open("Choose a Stage", extensions, self.home(session)), Purpose::Stage);
    }

    /// `then` follows once the project is safely on disk.
    pub fn save(&mut self, ctx: &Context, session: &mut Session, then: Option<Leave>) {
        match session.path.clone() {
            Some(path) if path.exists() && date_of(&path) != self.file_date => {
                self.dialog = Some(Dialog::Replace(path, "Another program has changed it since it was opened.", then));
            }
            Some(path) => self.write(ctx, session, path, then),
            None => self.save_as(ctx, session, then),
        }
    }

    pub fn save_as(&mut self, ctx: &Context, session: &Session, then: Option<Leave>) {
        let question = Question::save("Save the Project", PROJECT, self.home(session), &session.name);
        self.ask(ctx, question, Purpose::Save(then));
    }

    fn write(&mut self, ctx: &Context, session: &mut Session, path: PathBuf, then: Option<Leave>) {
        let folder = path.parent().unwrap_or(&path);
        let created = std::fs::create_dir_all(folder).map_err(|error| Error::from_cause(error).at(folder.display()));
        let mut guard = Guard::new(registry());
        guard.keep_sources(session.document());
        let id = session.id_to_save_at(&path);
        let saved = created
            .and_then(|()| guard.check_save(&path))
            .and_then(|()| examples::adopt_assets(session.document(), &self.examples_folder, folder))
            .and_then(|copies| {
                if !copies.is_empty() {
                    let moved = |path: &str| copies.get(Path::new(path)).cloned().unwrap_or_else(|| path.into());
                    session.history.rewrite(|document| document.map_paths(registry(), moved));
                }
                let mut document = session.document_to_save();
                document.set_extra(ID, Some(&id));
                project::save(&document, &path, registry())
            });
        if saved.is_err() {
            return self.report("The project was not saved", saved);
        }
        session.id = Some(id);
        session.mark_saved();
        self.file_date = date_of(&path);
        session.tell(Tone::Done, format!("Saved {}", path.display()));
        let export_folder = self.export_folder(session).cloned();
        (session.name, session.path) = (stem(&path), Some(path));
        self.remember(session, export_folder);
        then.into_iter().for_each(|leave| self.leave_now(ctx, session, leave));
    }

    fn remember(&mut self, session: &Session, export_folder: Option<PathBuf>) {
        if let Some(path) = &session.path {
            self.settings.export_folders.extend(export_folder.clone().map(|folder| (path.clone(), folder)));
            self.settings.remember(path);
        }
        self.exported = export_folder.map(|folder| (session.opened, folder));
    }

    pub fn take_dropped(
        &mut self,
        ctx: &Context,
        session: &mut Session,
        path: &Path,
        spot: Option<Spot>,
        centre: [i32; 2],
    ) {
        if path.is_dir() {
            map_folder::use_maps(session, path, spot, centre);
        } else if PROJECT.contains(&&*extension(path)) {
            self.leave(ctx, session, Leave::Project(path.to_owned()));
        } else if dropped::is_environment(session, path, spot) {
            dropped::use_environment(session, path);
        } else {
            dropped::use_source(session, path, spot, centre);
        }
        ctx.request_repaint();
    }

    /// Offers the work that a crashed editor left behind, if there is any.
    pub fn offer_recovery(&mut self, session: &mut Session) {
        if let Some(orphan) = self.autosave.orphan(session).filter(|_| self.dialog.is_none()) {
            self.dialog = Some(Dialog::Recover(Box::new(orphan)));
        }
    }

    pub fn is_asking(&self) -> bool {
        self.dialog.is_some()
    }

    /// Copies the sources beside the project, and saves it.
    pub fn collect(&mut self, ctx: &Context, session: &mut Session) {
        match session.path.as_ref().and_then(|path| path.parent()).map(Path::to_owned) {
            Some(folder) => self.export = Some(Job::collect(ctx, session, folder)),
            None => session.tell(Tone::Warning, "save the project first, so that its sources have a folder to go to"),
        }
    }

    pub fn ask_to_search(&mut self, ctx: &Context, session: &mut Session) {
        if !session.document().source_inputs(registry()).iter().any(Source::is_missing) {
            if session.document().environment_file().is_some_and(|panorama| !panorama.exists()) {
                return self.ask_for_environment(ctx, session);
            }
            if session.document().light_files().any(|file| !file.exists()) {
                return self.ask_for_stage(ctx, session);
            }
            return session.tell(Tone::Done, "no file is missing");
        }
        let question = Question::folder("Choose a Folder to Search", "Search Here", self.home(session), "");
        self.ask(ctx, question, Purpose::Search);
    }

    /// Call it as the editor closes. Work that the user was not asked about keeps its autosave.
    pub fn close(&mut self, session: &Session) {
        self.settings.store_layout();
        if self.may_close || !session.has_unsaved_changes() {
            self.autosave.clear();
        } else {
            self.keep_work(session);
        }
    }

    pub fn keep_work(&mut self, session: &Session) {
        self.autosave.flush(session);
    }
}

fn date_of(path: &Path) -> Option<SystemTime> {
    path.metadata().ok()?.modified().ok()
}

fn stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}
