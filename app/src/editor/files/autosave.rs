//! Unsaved work is copied aside every few seconds. A running editor holds a lock beside its copy, so one without a
//! lock was left by a crash.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::SystemTime;

use kiln_graph::document::{Document, project};
use kiln_graph::{Error, Result};
use kiln_nodes::formats::extension;
use kiln_nodes::registry;
use serde::{Deserialize, Serialize};

use crate::editor::session::{Session, Tone};

/// Seconds from a change to its copy.
const DELAY: f64 = 3.0;
/// The field of the copy that says what it is a copy of.
const ORIGIN: &str = "autosave_of";

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Origin {
    pub name: String,
    pub path: Option<PathBuf>,
}

/// The copy that a crashed editor left.
#[derive(Clone)]
pub struct Orphan {
    pub document: Document,
    pub origin: Origin,
    pub date: Option<SystemTime>,
    file: PathBuf,
}

impl Orphan {
    pub fn discard(&self) {
        remove(&self.file);
    }
}

pub struct Autosave {
    file: PathBuf,
    lock: Option<File>,
    copied: Option<Arc<Document>>,
    due: Option<f64>,
    writing: Option<JoinHandle<Result<()>>>,
}

fn remove(file: &Path) {
    std::fs::remove_file(file).ok();
    std::fs::remove_file(file.with_extension("lock")).ok();
}

fn lock(file: &Path) -> Option<File> {
    File::create(file.with_extension("lock"))
        .ok()
        .filter(|lock| !matches!(lock.try_lock(), Err(std::fs::TryLockError::WouldBlock)))
}

impl Autosave {
    pub fn new(folder: &Path) -> Self {
        let stamp = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos();
        Self {
            file: folder.join(format!("{stamp}-{}.kiln", std::process::id())),
            lock: None,
            copied: None,
            due: None,
            writing: None,
        }
    }

    /// The newest copy that no running editor owns. One that cannot be read is set aside, and the status bar says so.
    pub fn orphan(&self, session: &mut Session) -> Option<Orphan> {
        let files = std::fs::read_dir(self.file.parent()?).ok()?.flatten().map(|entry| entry.path());
        let mut files: Vec<PathBuf> =
            files.filter(|file| extension(file) == "kiln" && *file != self.file && lock(file).is_some()).collect();
        files.sort();
        files.into_iter().rev().find_map(|file| match project::load(&file, registry()) {
            Ok(mut document) => {
                let origin = document.unknown.remove(ORIGIN).and_then(|origin| serde_json::from_value(origin).ok());
                Some(Orphan { document, origin: origin.unwrap_or_default(), date: super::date_of(&file), file })
            }
            Err(_) => {
                let aside = file.with_extension("damaged");
                std::fs::rename(&file, &aside).inspect(|()| remove(&file)).ok();
                session
                    .tell(Tone::Warning, format!("an autosave could not be read, and is kept as {}", aside.display()));
                None
            }
        })
    }

    /// Takes over a crashed editor's copy, so that the work is never without one.
    pub fn adopt(&mut self, orphan: &Orphan) {
        self.clear();
        (self.lock, self.file, self.copied) = (lock(&orphan.file), orphan.file.clone(), Some(Arc::default()));
    }

    /// Call it in each frame.
    pub fn follow(&mut self, ctx: &egui::Context, session: &mut Session) {
        if let Some(Ok(Err(error))) = self.writing.take_if(|writing| writing.is_finished()).map(JoinHandle::join) {
            session.tell(Tone::Warning, error.at("the autosave failed").to_string());
        }
        if !session.has_unsaved_changes() {
            return self.clear();
        }
        if self.copied.as_ref().is_some_and(|copied| Arc::ptr_eq(copied, session.document())) {
            return;
        }
        let now = ctx.input(|input| input.time);
        let wait = *self.due.get_or_insert(now + DELAY) - now;
        if wait > 0.0 || self.writing.is_some() {
            return ctx.request_repaint_after_secs(wait.max(0.1) as f32);
        }
        self.start_writing(session);
    }

    /// Copies unsaved work at once, and waits for that.
    pub fn flush(&mut self, session: &Session) {
        self.writing.take().map(JoinHandle::join);
        if session.has_unsaved_changes() {
            self.start_writing(session);
            self.writing.take().map(JoinHandle::join);
        }
    }

    fn start_writing(&mut self, session: &Session) {
        (self.copied, self.due) = (Some(session.document().clone()), None);
        let (mut document, file) = (session.document_to_save(), self.file.clone());
        let origin = serde_json::to_value(Origin { name: session.name.clone(), path: session.path.clone() });
        document.unknown.extend(origin.map(|origin| (ORIGIN.to_owned(), origin)));
        let made = file.parent().map_or(Ok(()), std::fs::create_dir_all).map_err(Error::from_cause);
        self.lock = self.lock.take().or_else(|| lock(&file));
        // On a thread of its own, since it waits for the disk.
        self.writing = std::thread::Builder::new()
            .spawn(move || made.and_then(|()| project::save(&document, &file, registry())))
            .ok();
    }

    /// The work is saved, or given up.
    pub fn clear(&mut self) {
        self.due = None;
        if self.copied.take().is_some() {
            self.writing.take().map(JoinHandle::join);
            self.lock = None;
            remove(&self.file);
        }
    }
}
