//! Readers and writers of files.

pub mod image;
pub mod mesh;

use std::path::Path;

/// In lower case; empty where there is none.
pub fn extension(path: impl AsRef<Path>) -> String {
    path.as_ref().extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// The first few different names in quotes, and a count of the others.
pub(crate) fn listed(names: &[String]) -> String {
    const MAX_NAMED: usize = 4;
    let mut seen = std::collections::HashSet::new();
    let different: Vec<&String> = names.iter().filter(|name| seen.insert(*name)).collect();
    let quoted: Vec<String> = different.iter().take(MAX_NAMED).map(|name| format!("\"{name}\"")).collect();
    match different.len() - quoted.len() {
        0 => quoted.join(", "),
        others => format!("{} and {others} more", quoted.join(", ")),
    }
}
