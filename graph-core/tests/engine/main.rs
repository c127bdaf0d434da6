//! The engine, tested with a few toy nodes.

mod baking;
mod documents;
mod evaluation;
mod failures;
mod groups;
mod links;
mod meshes;
mod random_edits;
mod safety;
mod stopping;
mod toys;
