//! Respells the valid text that `openusd` refuses.

use std::io::{Cursor, Read, Write};

use kiln_graph::eval::files::MAX_SOURCE_BYTES;
use logos::Logos;
use openusd::usda::token::Token;

use super::layers::LAYER_ENDINGS;
use crate::formats::extension;

/// It takes no list edit of an instancer's `inactiveIds`, so each kind of edit becomes a field of its own.
pub const DEACTIVATED_IDS: [&str; 3] = ["add_inactiveIds", "prepend_inactiveIds", "append_inactiveIds"];
pub const REACTIVATED_IDS: &str = "delete_inactiveIds";

/// A layer or a package.
pub fn mended(bytes: Vec<u8>) -> Vec<u8> {
    let changed = if bytes.starts_with(b"PK") { mended_package(&bytes) } else { mended_layer(&bytes) };
    changed.unwrap_or(bytes)
}

/// `None` where nothing needs it. Each line keeps its number.
fn mended_layer(bytes: &[u8]) -> Option<Vec<u8>> {
    let text = std::str::from_utf8(bytes).ok()?;
    let after_magic = text.trim_start_matches('\u{feff}').strip_prefix("#usda")?;
    let (heading, body) = after_magic.split_at(after_magic.find(['\r', '\n'])?);
    // Anything may follow the version on its line.
    let mut mended = format!("#usda {}", heading.split_whitespace().next()?);
    if text[..text.len() - body.len()] == mended && !body.contains("inactiveIds") {
        return None;
    }
    let (mut copied, mut edit_end) = (0, None);
    for (token, span) in Token::lexer(body).spanned() {
        if let (Ok(Token::Identifier("inactiveIds")), Some(end)) = (&token, edit_end) {
            mended.extend([&body[copied..end], "_"]);
            copied = span.start;
        }
        edit_end = matches!(token, Ok(Token::Add | Token::Prepend | Token::Append | Token::Delete)).then_some(span.end);
    }
    mended.push_str(&body[copied..]);
    Some(mended.into_bytes())
}

fn mended_package(bytes: &[u8]) -> Option<Vec<u8>> {
    let mut package = zip::ZipArchive::new(Cursor::new(bytes)).ok()?;
    let mut layers = Vec::new();
    for index in 0..package.len() {
        let (entry, mut layer) = (package.by_index(index).ok()?, Vec::new());
        let size = entry.size();
        if LAYER_ENDINGS.contains(&&*extension(entry.name())) && size <= MAX_SOURCE_BYTES {
            entry.take(size).read_to_end(&mut layer).ok()?;
        }
        layers.push(mended_layer(&layer));
    }
    if layers.iter().all(Option::is_none) {
        return None;
    }
    let mut writer = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (index, layer) in layers.into_iter().enumerate() {
        let entry = package.by_index(index).ok()?;
        let Some(layer) = layer else {
            writer.raw_copy_file(entry).ok()?;
            continue;
        };
        let stored = zip::write::SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
        writer.start_file(entry.name(), stored).ok()?;
        writer.write_all(&layer).ok()?;
    }
    Some(writer.finish().ok()?.into_inner())
}
