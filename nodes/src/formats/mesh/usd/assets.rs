//! The files that a stage's layers name, whether or not the stage shows them.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use kiln_graph::disk::tidy;
use openusd::sdf::{AbstractData, SpecType, Value};
use openusd::usd::Stage;

use super::values::strings;

pub fn named_by(stage: &Stage) -> BTreeSet<PathBuf> {
    let mut files = BTreeSet::new();
    for identifier in stage.layer_identifiers() {
        let Some(layer) = stage.layer(&identifier) else { continue };
        let folder = Path::new(&identifier).with_file_name("");
        for written in written_in(layer.data()).into_iter().filter(|written| !written.is_empty()) {
            files.insert(tidy(&folder.join(written.replace('\\', "/"))));
        }
    }
    files
}

fn written_in(layer: &dyn AbstractData) -> Vec<String> {
    let mut written = Vec::new();
    for path in layer.spec_paths() {
        let field = |name: &str| Some(layer.try_field(&path, name).ok()??.into_owned());
        let fields: &[&str] = match layer.spec_type(&path) {
            // Asked first, since the value of another attribute may be a large array.
            Some(SpecType::Attribute) if field("typeName").is_some_and(|kind| strings(kind) == ["asset"]) => {
                &["default"]
            }
            Some(SpecType::Prim | SpecType::Variant) => &["references", "payload"],
            _ => &[],
        };
        for value in fields.iter().filter_map(|name| field(name)) {
            match value {
                Value::ReferenceListOp(list) => written.extend(list.iter().map(|own| own.asset_path.clone())),
                Value::PayloadListOp(list) => written.extend(list.iter().map(|own| own.asset_path.clone())),
                Value::Payload(payload) => written.push(payload.asset_path),
                other => written.extend(strings(other)),
            }
        }
    }
    written
}
