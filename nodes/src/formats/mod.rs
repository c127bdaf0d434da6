//! Readers and writers of files.

pub(crate) mod engine;
pub mod image;
pub mod mesh;

use std::path::Path;

/// In lower case; empty where there is none.
pub fn extension(path: impl AsRef<Path>) -> String {
    path.as_ref().extension().unwrap_or_default().to_string_lossy().to_lowercase()
}
