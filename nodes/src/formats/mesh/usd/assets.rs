//! The files that a stage's layers name, whether or not the stage shows them.

use std::collections::BTreeSet;
use std::io::Cursor;
use std::path::{Path, PathBuf};

use kiln_graph::disk::tidy;
use kiln_graph::error::contain_damage;
use kiln_graph::eval::files::Sources;
use kiln_graph::{Result, fail};
use openusd::sdf::{AbstractData, SpecType, Value};
use openusd::usd::Stage;
use openusd::{usda, usdc};

use super::layers::{LAYER_ENDINGS, Layers, is_sound};
use super::network::UDIM;
use super::values::strings;
use super::{explain, mend_text};
use crate::formats::extension;
use crate::formats::mesh::textures::find;

/// Makes a source of each, so that no write replaces it. A layer that the stage has not opened, such as that of a
/// variant which is not selected, is searched in turn.
pub fn mention_all(sources: &mut dyn Sources, stage: &Stage, layers: &Layers, folder: &Path) {
    let mut waiting = Vec::new();
    for identifier in stage.layer_identifiers() {
        if let Some(layer) = stage.layer(&identifier) {
            waiting.extend(beside(Path::new(&identifier), written_in(layer.data())));
        }
    }
    let mut seen = BTreeSet::new();
    while let Some(file) = waiting.pop() {
        let name = file.to_string_lossy();
        if layers.has(&name) || !seen.insert(file.clone()) {
            continue;
        }
        if name.contains(UDIM) {
            waiting.extend(tiles_of(sources, &file));
        } else if let Some((path, bytes)) = find(sources, folder, &name, &[])
            && LAYER_ENDINGS.contains(&&*extension(&path))
        {
            // Damage in a layer that is not shown is no reason to refuse the stage.
            waiting.extend(beside(&path, contain_damage(|| written_in_file(bytes)).unwrap_or_default()));
        }
    }
}

fn beside(layer: &Path, written: Vec<String>) -> Vec<PathBuf> {
    let folder = layer.with_file_name("");
    let outer = |name: &String| name.split_once(".usdz[").map_or(name.clone(), |(stem, _)| format!("{stem}.usdz"));
    let names = written.iter().filter(|name| !name.is_empty()).map(outer);
    names.map(|name| tidy(&folder.join(name.replace('\\', "/")))).collect()
}

fn tiles_of(sources: &mut dyn Sources, pattern: &Path) -> Vec<PathBuf> {
    let name = pattern.file_name().unwrap_or_default().to_string_lossy();
    let Some((start, end)) = name.split_once(UDIM) else { return Vec::new() };
    let number = |entry: &str| entry.strip_prefix(start)?.strip_suffix(end)?.parse::<u16>().ok();
    let entries = sources.list(&pattern.with_file_name(""));
    entries.iter().filter(|entry| number(entry).is_some()).map(|entry| pattern.with_file_name(entry)).collect()
}

fn written_in_file(bytes: Vec<u8>) -> Result<Vec<String>> {
    // A package holds all that it names.
    if bytes.starts_with(b"PK") {
        return Ok(Vec::new());
    }
    let bytes = mend_text::mended(bytes);
    if !is_sound(&bytes, 0) {
        fail!("the layer is damaged");
    }
    Ok(if bytes.starts_with(b"PXR-USDC") {
        written_in(&usdc::CrateData::open(Cursor::new(bytes), true).map_err(explain)?)
    } else {
        written_in(&usda::parse(&String::from_utf8_lossy(&bytes)).map_err(explain)?)
    })
}

fn written_in(layer: &dyn AbstractData) -> Vec<String> {
    let is_asset = |kind: Value| strings(kind).iter().any(|name| name.starts_with("asset"));
    let mut written = Vec::new();
    for path in layer.spec_paths() {
        let field = |name: &str| Some(layer.try_field(&path, name).ok()??.into_owned());
        let fields: &[&str] = match layer.spec_type(&path) {
            // Asked first, since the value of another attribute may be a large array.
            Some(SpecType::Attribute) if field("typeName").is_some_and(is_asset) => &["default", "timeSamples"],
            Some(SpecType::PseudoRoot) => &["subLayers"],
            Some(SpecType::Prim | SpecType::Variant) => &["references", "payload"],
            _ => &[],
        };
        for value in fields.iter().filter_map(|name| field(name)) {
            match value {
                Value::ReferenceListOp(list) => written.extend(list.iter().map(|arc| arc.asset_path.clone())),
                Value::PayloadListOp(list) => written.extend(list.iter().map(|arc| arc.asset_path.clone())),
                Value::Payload(payload) => written.push(payload.asset_path),
                Value::AssetPathVec(paths) => written.extend(paths.iter().map(|asset| asset.asset_path().to_owned())),
                Value::TimeSamples(samples) => {
                    written.extend(samples.into_iter().flat_map(|(_, sample)| strings(sample)))
                }
                other => written.extend(strings(other)),
            }
        }
    }
    written
}
