//! Finds an OBJ's MTL files, and the materials in them.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use kiln_graph::eval::files::{Sources, decode_text};
use kiln_graph::value::Material;

use super::definition::{Author, Definition};
use super::for_each_statement;
use crate::formats::mesh::textures::{Textures, find};

/// One material for each of `names`; a plain one where the libraries have none.
pub fn read(sources: &mut dyn Sources, obj: &Path, libraries: &[String], names: &[String]) -> Vec<Arc<Material>> {
    let folder = obj.parent().unwrap_or(Path::new(""));
    let namesake = obj.with_extension("mtl").file_name().unwrap_or_default().to_string_lossy().into_owned();
    let mut defined: HashMap<String, Definition> = HashMap::new();
    for line in libraries {
        // The line may hold one name with spaces in it, or several names.
        let mut found = Vec::from_iter(find(sources, folder, line, &[]));
        if found.is_empty() {
            found.extend(
                line.split_whitespace().chain([&*namesake]).filter_map(|name| find(sources, folder, name, &[])),
            );
        }
        if found.is_empty() {
            sources.warn(format!("the material file \"{line}\" was not found"));
        }
        for (path, bytes) in found {
            let text = decode_text(&bytes);
            let (author, folder) = (Author::of(&text), path.parent().unwrap_or(folder));
            let mut current = String::new();
            let visit = |keyword: &str, rest: &str| {
                if keyword.eq_ignore_ascii_case("newmtl") {
                    rest.clone_into(&mut current);
                }
                let definition =
                    defined.entry(current.clone()).or_insert_with(|| Definition::new(&current, folder, author));
                definition.add(keyword, rest);
                Ok(())
            };
            for_each_statement(&text, visit).ok();
        }
    }
    let mut textures = Textures::new(sources);
    let material = |name: &String| {
        let found = defined.get(name).filter(|_| !name.is_empty());
        let material = found.map(|definition| definition.material(&mut textures)).unwrap_or_default();
        Arc::new(Material { name: name.clone(), ..material })
    };
    let materials = names.iter().map(material).collect();
    textures.warn_of_losses();
    materials
}
