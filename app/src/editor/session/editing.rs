//! Reading inputs and changing the document. A drag's edits make one undo step.

use std::collections::BTreeSet;

use kiln_graph::Result;
use kiln_graph::document::{Document, Edit, NodeId, Socket};
use kiln_graph::value::Json;
use kiln_nodes::registry;

use super::{Session, Tone};
use crate::editor::live::preview_socket;

pub fn apply_all(document: &mut Document, edits: impl IntoIterator<Item = Edit>) -> Result<()> {
    edits.into_iter().try_for_each(|edit| document.apply(edit, registry()))
}

impl Session {
    /// One edit as one undo step.
    pub fn edit(&mut self, edit: Edit) -> bool {
        self.edit_all(edit.label(), vec![edit])
    }

    /// Several edits as one undo step. If one is refused, none applies, and the status bar says why.
    pub fn edit_all(&mut self, label: &'static str, edits: Vec<Edit>) -> bool {
        self.change(label, |document| apply_all(document, edits))
    }

    /// An edit that joins the others of the same drag in one undo step.
    pub fn drag(&mut self, edit: Edit) -> bool {
        self.drag_all(edit.label(), vec![edit])
    }

    pub fn drag_all(&mut self, label: &'static str, edits: Vec<Edit>) -> bool {
        self.drag_change(label, |document| apply_all(document, edits))
    }

    /// As [`Session::edit_all`], for edits that each depend on the one before.
    pub(in crate::editor) fn change(
        &mut self,
        label: &'static str,
        change: impl FnOnce(&mut Document) -> Result<()>,
    ) -> bool {
        self.history.close_step();
        let applied = self.drag_change(label, change);
        self.history.close_step();
        applied
    }

    pub(super) fn drag_change(
        &mut self,
        label: &'static str,
        change: impl FnOnce(&mut Document) -> Result<()>,
    ) -> bool {
        if self.drag_is_cancelled {
            return false;
        }
        let outcome = self.history.change(label, registry(), change);
        self.notice = None;
        outcome.inspect_err(|error| self.tell(Tone::Warning, error.to_string())).is_ok()
    }

    pub fn cancel_drag(&mut self) {
        self.history.cancel_step();
        self.drag_is_cancelled = true;
    }

    pub(super) fn end_drag(&mut self) {
        self.drag_is_cancelled = false;
        self.history.close_step();
    }

    /// Adds another document's nodes to the open canvas and selects them. The edits that `more` gives for the new
    /// nodes join the same undo step.
    pub fn paste(
        &mut self,
        label: &'static str,
        nodes: &Document,
        corner: [i32; 2],
        more: impl FnOnce(&Document, &BTreeSet<NodeId>) -> Vec<Edit>,
    ) {
        let (edit, pasted) = self.document().paste(nodes, corner, self.group);
        let last_output = |document: &Document| {
            let read: BTreeSet<NodeId> = document.wires().map(|(from, ..)| from.node).collect();
            pasted.iter().rev().filter(|id| !read.contains(id)).find_map(|&id| preview_socket(document, id))
        };
        self.history.close_step();
        if self.drag_all(label, vec![edit]) {
            let view = self.document().view.clone().or_else(|| last_output(self.document()));
            let more = more(self.document(), &pasted);
            self.drag_all(label, [Edit::View(view)].into_iter().chain(more).collect());
            self.selection = pasted;
            self.tell_of_other_versions(nodes);
        }
        self.history.close_step();
    }

    /// Warns where a pasted linked group has been replaced by the version that the project already uses.
    fn tell_of_other_versions(&mut self, added: &Document) {
        let document = self.document().clone();
        for (&theirs, node) in &added.nodes {
            let ours = node.link().and_then(|link| document.uses_of(link).next());
            if ours.is_some_and(|ours| !document.holds_same(ours, added, theirs, registry())) {
                let title = node.title(registry());
                self.tell(Tone::Warning, format!("{title} is linked, so it holds this project's version of the group"));
            }
        }
    }

    /// What an input holds.
    pub fn value(&self, socket: &Socket) -> &Json {
        let document = self.document();
        let input = document.input(socket, registry());
        input.map_or(&Json::Null, |input| document.value(&document.nodes[&socket.node], input))
    }

    /// The rows of a list input.
    pub fn rows(&self, socket: &Socket) -> &[Json] {
        self.value(socket).as_array().map_or(&[], Vec::as_slice)
    }

    /// What an input holds at the current time.
    pub fn value_now(&self, socket: &Socket) -> Json {
        let document = self.document();
        let input = document.input(socket, registry());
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
        let mut rows = self.rows(socket).to_vec();
        rows.extend(serde_json::to_value(row));
        self.drag_all(label, vec![Edit::Set(socket.clone(), rows.into())]);
    }
}
