//! Kiln's engine: the document, the values that flow along wires, and their evaluation. It has no UI and no GPU.

pub mod bake;
pub mod disk;
pub mod document;
pub mod error;
pub mod eval;
pub mod guard;
pub mod memory;
pub mod node;
pub mod text;
pub mod value;

pub use error::{Error, Result};
