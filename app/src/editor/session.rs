//! The open project and all that the panels share. Panels change the document only through its edits.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use kiln_graph::document::{Document, Edit, History, NodeId, Socket};
use kiln_graph::node::{Kind, Table};
use kiln_graph::value::Json;
use kiln_nodes::registry;

use super::live::Live;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tone {
    Done,
    Warning,
    Error,
}

/// The status bar's last word on what happened.
#[derive(Clone, Debug)]
pub struct Notice {
    pub tone: Tone,
    pub text: String,
    pub told: std::time::Instant,
}

pub struct Session {
    pub history: History,
    pub live: Live,
    pub path: Option<PathBuf>,
    /// What to call the project while it has no path.
    pub name: String,
    pub selection: BTreeSet<NodeId>,
    pub time: f64,
    pub playing: bool,
    /// The part that the pointer is on in the inspector, for the viewport to light.
    pub pointed_part: Option<u32>,
    pub notice: Option<Notice>,
    /// Counts the projects opened, so that each panel can tell when to start afresh.
    pub opened: u64,
    /// The drag under way has been taken back, and does nothing more until the button is let go.
    pub drag_is_cancelled: bool,
    saved: Arc<Document>,
}

impl Session {
    pub fn new(live: Live) -> Self {
        let (history, selection) = (History::default(), BTreeSet::new());
        let (saved, name) = (history.document().clone(), "Untitled".to_owned());
        Self {
            history,
            live,
            path: None,
            name,
            selection,
            time: 0.0,
            playing: false,
            pointed_part: None,
            notice: None,
            opened: 0,
            drag_is_cancelled: false,
            saved,
        }
    }

    pub fn open(&mut self, document: Document, name: &str, path: Option<PathBuf>) {
        self.history = History::new(document);
        self.live.forget();
        self.selection.clear();
        (self.path, self.name, self.time, self.playing, self.notice) = (path, name.to_owned(), 0.0, false, None);
        self.opened += 1;
        self.mark_saved();
    }

    pub fn document(&self) -> &Arc<Document> {
        self.history.document()
    }

    pub fn mark_saved(&mut self) {
        self.saved = self.document().clone();
    }

    pub fn has_unsaved_changes(&self) -> bool {
        // `Arc` compares pointers first only for `Eq` types, which floats keep the document from being.
        !Arc::ptr_eq(&self.saved, self.document()) && self.saved != *self.document()
    }

    /// One edit as one undo step.
    pub fn edit(&mut self, edit: Edit) -> bool {
        self.edit_all(edit.label(), vec![edit])
    }

    /// Several edits as one undo step. If one is refused, none applies, and the status bar says why.
    pub fn edit_all(&mut self, label: &'static str, edits: Vec<Edit>) -> bool {
        self.history.close_step();
        let applied = self.drag_all(label, edits);
        self.history.close_step();
        applied
    }

    /// An edit that joins the others of the same drag in one undo step.
    pub fn drag(&mut self, edit: Edit) -> bool {
        self.drag_all(edit.label(), vec![edit])
    }

    pub fn drag_all(&mut self, label: &'static str, edits: Vec<Edit>) -> bool {
        if self.drag_is_cancelled {
            return false;
        }
        let outcome = self.history.apply(label, edits, registry());
        self.notice = None;
        outcome.inspect_err(|error| self.tell(Tone::Warning, error.to_string())).is_ok()
    }

    pub fn cancel_drag(&mut self) {
        self.history.cancel_step();
        self.drag_is_cancelled = true;
    }

    pub fn tell(&mut self, tone: Tone, text: impl Into<String>) {
        self.notice = Some(Notice { tone, text: text.into(), told: std::time::Instant::now() });
    }

    /// The selected node, if there is just one.
    pub fn active(&self) -> Option<NodeId> {
        self.selection.first().copied().filter(|_| self.selection.len() == 1)
    }

    /// What stands for a node in its thumbnail and the viewport: its first output, or what an export node takes in.
    pub fn face_of(document: &Document, id: NodeId) -> Option<Socket> {
        let node_type = document.node_type(id, registry())?;
        match node_type.outputs.first() {
            Some(output) => Some(Socket::new(id, output.id)),
            None => document.nodes[&id].wires_into(node_type.inputs.first()?.id).first().cloned(),
        }
    }

    /// Shows a node in the viewport. If it is shown already, shows its next output.
    pub fn view(&mut self, id: NodeId) {
        let document = self.document();
        let outputs = document.node_type(id, registry()).map_or(&[][..], |node_type| &node_type.outputs);
        let shown = document.view.as_ref().filter(|view| view.node == id);
        let next = shown.and_then(|view| outputs.iter().position(|output| output.id == view.name));
        let next = next.map(|index| Socket::new(id, outputs[(index + 1) % outputs.len()].id));
        if let Some(socket) = next.or_else(|| Self::face_of(document, id)) {
            self.edit(Edit::View(Some(socket)));
        }
    }

    /// The nearest input of a kind of table that feeds the view and has no wire. Tools in the viewport write there.
    pub fn table_input(&self, table: Table) -> Option<Socket> {
        let document = self.document();
        document.upstream(document.view.as_ref()?.node).into_iter().find_map(|id| {
            let inputs = &document.node_type(id, registry())?.inputs;
            let input = inputs.iter().find(|input| matches!(input.kind, Kind::Table(kind) if kind == table))?;
            document.nodes[&id].wires_into(input.id).is_empty().then(|| Socket::new(id, input.id))
        })
    }

    /// What an input holds.
    pub fn value(&self, socket: &Socket) -> &Json {
        let (document, input) = (self.document(), self.document().input(socket, registry()));
        input.map_or(&Json::Null, |input| document.value(&document.nodes[&socket.node], input))
    }

    /// Adds a row to a list, as part of the current drag or click.
    pub fn append(&mut self, label: &'static str, socket: &Socket, row: impl serde::Serialize) {
        let mut rows = self.value(socket).as_array().cloned().unwrap_or_default();
        rows.extend(serde_json::to_value(row));
        self.drag_all(label, vec![Edit::Set(socket.clone(), rows.into())]);
    }

    /// Moves the playhead by whole frames, and pauses.
    pub fn step(&mut self, frames: f64) {
        let timeline = self.document().timeline;
        let frame = (self.time * timeline.frames_per_second).round() + frames;
        (self.time, self.playing) = ((frame / timeline.frames_per_second).clamp(0.0, timeline.seconds), false);
    }

    pub fn toggle_play(&mut self) {
        self.playing = !self.playing;
        if self.playing && self.time >= self.document().timeline.seconds {
            self.time = 0.0;
        }
    }

    pub fn advance(&mut self, seconds: f64) {
        let timeline = self.document().timeline;
        self.time += if self.playing { seconds } else { 0.0 };
        if self.time > timeline.seconds {
            self.playing &= timeline.looping;
            self.time = if self.playing { self.time % timeline.seconds } else { timeline.seconds };
        }
    }

    /// Call it at the end of each frame.
    pub fn settle(&mut self, is_dragging: bool) {
        if !is_dragging {
            self.drag_is_cancelled = false;
            self.history.close_step();
        }
        let document = self.history.document();
        self.selection.retain(|id| document.nodes.contains_key(id));
        self.live.follow(document, self.time, self.playing);
    }
}
