//! The open project, and whether it has been saved.

use std::path::PathBuf;
use std::sync::Arc;

use kiln_graph::document::{Document, History};

use super::{Coloring, Session};

/// The document as its file holds it.
#[derive(Default)]
pub(super) struct SavedCopy {
    document: Arc<Document>,
}

impl SavedCopy {
    pub fn of(document: &Arc<Document>) -> Self {
        Self { document: document.clone() }
    }

    fn differs_from(&self, document: &Arc<Document>) -> bool {
        // `Arc` compares pointers first only for `Eq` types, which floats keep the document from being.
        !Arc::ptr_eq(&self.document, document) && self.document != *document
    }
}

impl Session {
    pub fn open(&mut self, document: Document, name: &str, path: Option<PathBuf>) {
        self.history = History::new(document);
        self.live.forget();
        self.selection.clear();
        self.group = None;
        self.path = path;
        self.name = name.to_owned();
        self.time = 0.0;
        self.playing = false;
        self.notice = None;
        self.messages = Default::default();
        self.coloring = Coloring::default();
        self.opened += 1;
        self.mark_saved();
    }

    pub fn document(&self) -> &Arc<Document> {
        self.history.document()
    }

    pub fn mark_saved(&mut self) {
        self.saved = SavedCopy::of(self.document());
    }

    /// For a recovered project, which no file holds.
    pub fn mark_unsaved(&mut self) {
        self.saved = SavedCopy::default();
    }

    pub fn has_unsaved_changes(&self) -> bool {
        self.saved.differs_from(self.document())
    }
}
