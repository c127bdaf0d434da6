//! Files that users may edit, such as an engine's shader. Each ends in a checksum of itself, so a later export can
//! tell whether it is still Kiln's, wherever the folder has been since.

use std::path::Path;

const MARK: &str = "Exporting again replaces this file until it is edited. Kiln checksum";

/// Line endings do not count, since version control may change them.
fn checksum(text: &str) -> String {
    format!("{:016x}", xxhash_rust::xxh3::xxh3_64(text.replace('\r', "").trim().as_bytes()))
}

pub fn stamped(name: &str, text: &str) -> String {
    let (open, close) = match name.rsplit('.').next() {
        Some("md" | "html") => ("<!--", " -->"),
        Some("py" | "gd") => ("#", ""),
        Some("tscn" | "import") => (";", ""),
        _ => ("//", ""),
    };
    format!("{}\n\n{open} {MARK} {}{close}\n", text.trim_end(), checksum(text))
}

/// Whether there is a file that is not as Kiln wrote it.
pub fn is_edited(path: &Path) -> bool {
    let Ok(bytes) = std::fs::read(path) else { return false };
    let text = String::from_utf8_lossy(&bytes);
    !text.trim_end().rsplit_once('\n').is_some_and(|(body, last)| last.contains(&format!("{MARK} {}", checksum(body))))
}
