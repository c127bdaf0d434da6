//! The open project and all that the panels share. Panels change the document only through its edits.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use kiln_graph::document::{Document, Edit, History, NodeId, Socket};
use kiln_graph::node::layout::OUT;
use kiln_graph::node::{Kind, Names, Part, Table};
use kiln_graph::value::{Json, Value};
use kiln_nodes::registry;

use super::commands::Command;
use super::live::{Live, Pace, PanelNeeds};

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

/// Which attribute the viewport shows as colour.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Coloring {
    /// The one that the viewed node writes, if it writes one.
    #[default]
    Automatic,
    /// None, while this output is viewed.
    Off(Option<Socket>),
    Attribute(String),
}

pub struct Session {
    pub history: History,
    pub live: Live,
    pub path: Option<PathBuf>,
    /// What to call the project while it has no path.
    pub name: String,
    pub selection: BTreeSet<NodeId>,
    /// The group whose canvas is open.
    pub group: Option<NodeId>,
    pub coloring: Coloring,
    /// What panels have asked the editor for in this frame: commands, and a file for an input.
    pub(super) asked: Vec<Command>,
    pub(super) browse: Option<Socket>,
    probes: Vec<Socket>,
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
            group: None,
            coloring: Coloring::default(),
            asked: Vec::new(),
            browse: None,
            probes: Vec::new(),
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
        (self.group, self.coloring) = Default::default();
        self.opened += 1;
        self.mark_saved();
    }

    pub fn document(&self) -> &Arc<Document> {
        self.history.document()
    }

    pub fn mark_saved(&mut self) {
        self.saved = self.document().clone();
    }

    /// For a recovered project, which no file holds.
    pub fn mark_unsaved(&mut self) {
        self.saved = Arc::default();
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
        self.selection.first().copied().filter(|id| self.selection.len() == 1 && self.document().nodes.contains_key(id))
    }

    pub fn active_group(&self) -> Option<NodeId> {
        self.active().filter(|&id| self.document().part(id, registry()) == Part::Group)
    }

    /// Opens a group's canvas, or with none the project's. A group that is left stays selected.
    pub fn enter(&mut self, group: Option<NodeId>) {
        let left = std::mem::replace(&mut self.group, group);
        self.selection = left.and_then(|left| self.document().stand_in(left, group)).into_iter().collect();
    }

    /// Selects a node, in whichever group it lies.
    pub fn reveal(&mut self, id: NodeId) {
        (self.group, self.selection) = (self.document().nodes.get(&id).and_then(|node| node.group), [id].into());
        self.asked.push(Command::Frame);
    }

    /// Adds another document's nodes to the open canvas, and selects them.
    pub fn paste(&mut self, label: &'static str, nodes: &Document, corner: [i32; 2]) {
        let (edit, pasted) = self.document().paste(nodes, corner, self.group);
        let first_face = |document: &Document| {
            let read: BTreeSet<NodeId> = document.wires().map(|(from, ..)| from.node).collect();
            pasted.iter().rev().filter(|id| !read.contains(id)).find_map(|&id| Self::face_of(document, id))
        };
        self.history.close_step();
        if self.drag_all(label, vec![edit]) {
            let view = self.document().view.clone().or_else(|| first_face(self.document()));
            self.drag_all(label, vec![Edit::View(view)]);
            self.selection = pasted;
        }
        self.history.close_step();
    }

    /// An output's value, once the worker has it. It is kept up to date for as long as it is asked for in every frame.
    pub fn probe(&mut self, output: &Socket) -> Option<kiln_graph::Result<Value>> {
        self.probes.push(output.clone());
        self.live.probed.iter().find(|(socket, _)| socket == output).map(|(_, value)| value.clone())
    }

    fn shown_attribute(&self) -> Option<String> {
        let view = self.document().view.as_ref();
        match &self.coloring {
            Coloring::Attribute(name) => Some(name.clone()),
            Coloring::Off(of) if of.as_ref() == view => None,
            _ => {
                let inputs = &self.document().node_type(view?.node, registry())?.inputs;
                let result = inputs.iter().find(|input| input.names == Some(Names::Result))?;
                // These show by themselves.
                let name = self.value(&Socket::new(view?.node, result.id)).as_str()?.trim();
                (!["position", "normal", "color"].contains(&name)).then(|| name.to_owned())
            }
        }
    }

    /// What stands for a node in its thumbnail and the viewport: its first output, or what an export node takes in.
    pub fn face_of(document: &Document, id: NodeId) -> Option<Socket> {
        let node_type = document.node_type(id, registry())?;
        match node_type.outputs.first() {
            Some(output) => Some(Socket::new(id, output.id)),
            None if node_type.part == Part::Group => {
                Some(Socket::new(*document.ports(id, Part::GroupOutput, registry()).first()?, OUT))
            }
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

    /// An input of a kind of table that feeds the view and has no wire: the selected node's, or else the nearest. Tools
    /// in the viewport write there.
    pub fn table_input(&self, table: Table) -> Option<Socket> {
        let document = self.document();
        let mut upstream = document.upstream(document.view.as_ref()?.node);
        upstream.sort_by_key(|id| !self.selection.contains(id));
        upstream.into_iter().filter(|id| document.nodes.contains_key(id) && !document.is_bypassed(*id)).find_map(|id| {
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

    /// What an input holds at the current time.
    pub fn value_now(&self, socket: &Socket) -> Json {
        let (document, input) = (self.document(), self.document().input(socket, registry()));
        input.map_or(Json::Null, |input| document.value_at(&document.nodes[&socket.node], input, self.time))
    }

    /// Sets an input as part of the current drag. An animated one gets a keyframe, and the timeline stops there.
    pub fn set_now(&mut self, socket: &Socket, value: Json) {
        let edit = self.document().setting(socket, value, self.time);
        if matches!(edit, Edit::SetKeyframes(..)) {
            self.step(0.0);
        }
        self.drag(edit);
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
        self.group.take_if(|group| document.part(*group, registry()) != Part::Group);
        self.selection.retain(|id| document.nodes.get(id).is_some_and(|node| node.group == self.group));
        self.probes.sort();
        self.probes.dedup();
        let needs = PanelNeeds { probes: std::mem::take(&mut self.probes), attribute: self.shown_attribute() };
        self.live.follow(document, self.time, Pace { playing: self.playing, dragging: is_dragging }, needs);
    }
}
