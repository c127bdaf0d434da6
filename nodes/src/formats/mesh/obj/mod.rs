//! Wavefront OBJ with MTL, and OpenSubdiv's tags for creases.

mod definition;
mod map;
mod materials;
mod read;
mod tags;
mod write;
mod write_materials;

pub(super) use read::read;
pub use write::{plain, write};
pub use write_materials::{losses, side_files};

/// Visits each keyword and the rest of its line, with continued lines joined. An error gets the line number.
fn for_each_statement(
    text: &str,
    mut visit: impl FnMut(&str, &str) -> kiln_graph::Result<()>,
) -> kiln_graph::Result<()> {
    let mut continued = String::new();
    let break_char = if text.contains('\n') { '\n' } else { '\r' };
    for (index, line) in text.split(break_char).chain([""]).enumerate() {
        let mut line = line.trim_matches(|c: char| c.is_whitespace() || matches!(c, '\0' | '\u{1a}' | '\u{feff}'));
        if let Some(start) = line.strip_suffix('\\').filter(|_| !line.starts_with('#')) {
            continued.extend([start, " "]);
            continue;
        }
        if !continued.is_empty() {
            continued.push_str(line);
            line = &continued;
        }
        let (keyword, rest) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        visit(keyword, rest.trim_start()).map_err(|error| error.at(format_args!("line {}", index + 1)))?;
        continued.clear();
    }
    Ok(())
}

/// The words before any comment.
fn words(text: &str) -> impl Iterator<Item = &str> + Clone {
    text.split('#').next().unwrap_or("").split_whitespace()
}

/// For names, which may hold a `#` themselves.
fn without_comment(text: &str) -> &str {
    text.split_once(" # ").map_or(text, |(name, _)| name.trim_end())
}

/// Exporters in some locales write a decimal comma, and others put commas between the numbers.
fn number(word: &str) -> Option<f32> {
    word.parse().ok().or_else(|| word.trim_end_matches(',').replace(',', ".").parse().ok())
}
