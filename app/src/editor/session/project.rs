//! The open project, and whether it has been saved.

use std::path::PathBuf;
use std::sync::Arc;

use kiln_graph::document::{Document, History};

use super::{Coloring, Session};

/// The document as its file holds it.
#[derive(Default)]
pub(super) struct SavedCopy {
    document: Arc<Document>,
    playhead: f64,
    /// The last export was of another moment, which the file would not repeat.
    lacks_exported_moment: bool,
}

impl SavedCopy {
    pub fn of(document: &Arc<Document>, playhead: f64) -> Self {
        Self { document: document.clone(), playhead, lacks_exported_moment: false }
    }

    fn differs_from(&self, document: &Arc<Document>) -> bool {
        // `Arc` compares pointers first only for `Eq` types, which floats keep the document from being.
        !Arc::ptr_eq(&self.document, document) && self.document != *document
    }
}

impl Session {
    pub fn open(&mut self, mut document: Document, name: &str, path: Option<PathBuf>) {
        self.notice = None;
        self.messages = Default::default();
        self.take_staging(&mut document);
        self.trials.clear();
        self.history = History::new(document);
        self.live.forget();
        self.selection.clear();
        self.group = None;
        self.path = path;
        self.name = name.to_owned();
        self.playing = false;
        self.coloring = Coloring::default();
        self.opened += 1;
        self.mark_saved();
    }

    pub fn document(&self) -> &Arc<Document> {
        self.history.document()
    }

    pub fn mark_saved(&mut self) {
        self.saved = SavedCopy::of(self.document(), self.time);
    }

    pub fn mark_exported_at(&mut self, time: f64) {
        self.saved.lacks_exported_moment = self.path.is_some() && time != self.saved.playhead;
    }

    /// For a recovered project, which no file holds.
    pub fn mark_unsaved(&mut self) {
        self.saved = SavedCopy::default();
    }

    pub fn has_unsaved_changes(&self) -> bool {
        self.saved.lacks_exported_moment || self.saved.differs_from(self.document())
    }
}
