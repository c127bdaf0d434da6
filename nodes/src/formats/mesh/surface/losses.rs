//! What a file's materials hold and Kiln's cannot.

use std::collections::BTreeMap;

use crate::formats::listed;

/// Gathered so that a hundred materials with a clear coat give one warning.
#[derive(Default)]
pub struct Losses(BTreeMap<String, Vec<String>>);

impl Losses {
    pub fn note(&mut self, what: &str, material: &str) {
        self.0.entry(what.to_owned()).or_default().push(material.to_owned());
    }

    /// `by` is the program or format that does not keep them.
    pub fn warnings(&self, by: &str) -> impl Iterator<Item = String> {
        self.0
            .iter()
            .map(move |(what, materials)| format!("{by} does not keep {what}; see the material {}", listed(materials)))
    }
}
