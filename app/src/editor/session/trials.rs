//! The clicks that tried an effect out. They become events in the graph, so an export would ship them.

use std::collections::BTreeMap;

use kiln_graph::document::{Document, Edit, Socket};
use kiln_graph::node::{Kind, Table};
use kiln_graph::text::counted;
use kiln_graph::value::Json;
use kiln_nodes::registry;

use super::Session;

/// The rows that clicks have added to each list, since the project was opened or they were last kept.
pub(super) type Trials = BTreeMap<Socket, Vec<Json>>;

impl Session {
    /// [`Session::append`] for a timed event.
    pub fn try_event(&mut self, label: &'static str, socket: &Socket, event: impl serde::Serialize) {
        self.trials.entry(socket.clone()).or_default().extend(serde_json::to_value(&event));
        self.append(label, socket, event);
    }

    /// Counts the clicked rows that are still as they were added. A row that the user has edited is there on purpose.
    pub fn trial_count(&self) -> usize {
        self.trials
            .iter()
            .map(|(socket, tried)| self.rows(socket).iter().filter(|row| tried.contains(row)).count())
            .sum()
    }

    pub fn has_tried_only_impacts(&self) -> bool {
        self.trials.keys().all(|socket| socket.name == "impacts")
    }

    pub fn keep_trials(&mut self) {
        self.trials.clear();
    }

    /// Removes the clicked rows from the graph. They are still remembered, so an undo brings them back as trials.
    pub fn remove_trials(&mut self) {
        self.edit_all("Remove Test Clicks", self.removing_trials());
    }

    pub fn without_trials(&self) -> Document {
        let mut document = Document::clone(self.document());
        // Each list has taken these rows before.
        super::apply_all(&mut document, self.removing_trials()).ok();
        document
    }

    fn removing_trials(&self) -> Vec<Edit> {
        let mut edits = Vec::new();
        for (socket, tried) in self.trials.iter().filter(|(socket, _)| !self.rows(socket).is_empty()) {
            let others = self.rows(socket).iter().filter(|row| !tried.contains(row));
            edits.push(Edit::Set(socket.clone(), others.cloned().collect()));
        }
        edits
    }

    /// Such as "4.20 s, after 3 events".
    pub fn describe_moment(&self) -> String {
        let document = self.document();
        let mut happened = 0;
        for &id in document.nodes.keys().filter(|&&id| !document.is_bypassed(id)) {
            for input in document.node_type(id, registry()).into_iter().flat_map(|declared| &declared.inputs) {
                if matches!(input.kind, Kind::Table(Table::Damage | Table::Hits | Table::Pours | Table::Bursts)) {
                    let rows = self.rows(&Socket::new(id, input.id));
                    happened += rows.iter().filter(|row| row["time"].as_f64().unwrap_or(0.0) <= self.time).count();
                }
            }
        }
        match happened {
            0 => format!("{:.2} s", self.time),
            _ => format!("{:.2} s, after {}", self.time, counted(happened, "event")),
        }
    }
}
