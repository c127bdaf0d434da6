//! Opens a stage on files that come through Kiln's file service, so that each layer reloads when it changes.
//!
//! The stage's resolver cannot borrow that service. It serves what has been read so far and notes what else it is asked
//! for; that is read, and the stage is opened again.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Cursor, Read};
use std::path::Path;
use std::rc::Rc;

use kiln_graph::disk::{absolute, tidy};
use kiln_graph::eval::files::{MAX_SOURCE_BYTES, Sources};
use kiln_graph::{Result, fail};
use openusd::ar::{self, Asset, ResolvedPath, Resolver};
use openusd::usd::{PrimPredicate, Stage};

use super::{check_binary, check_text, explain, mend_text};
use crate::formats::extension;
use crate::formats::mesh::textures::find;

const MAX_ROUNDS: usize = 64;
pub const LAYER_ENDINGS: [&str; 4] = ["usd", "usda", "usdc", "usdz"];

#[derive(Clone, Default)]
pub struct Layers {
    /// `None` for a file that is missing.
    files: Rc<RefCell<BTreeMap<String, Option<Vec<u8>>>>>,
    wanted: Rc<RefCell<BTreeSet<String>>>,
}

pub fn open(sources: &mut dyn Sources, path: &Path, bytes: Vec<u8>) -> Result<(Stage, Layers)> {
    let root = absolute(path).to_string_lossy().into_owned();
    let layers = Layers::default();
    layers.files.borrow_mut().insert(root.clone(), Some(mend_text::mended(bytes)));
    for _ in 0..MAX_ROUNDS {
        let stage = Stage::builder().resolver(layers.clone()).open(&root);
        let stage = stage.and_then(|stage| {
            stage.traverse(PrimPredicate::default().with_instance_proxies(true), |_| ()).map(|()| stage)
        });
        let wanted = layers.wanted.take();
        if wanted.is_empty() {
            let stage = stage.map_err(explain)?;
            stage.composition_errors().into_iter().for_each(|error| sources.warn(error.to_string()));
            return Ok((stage, layers));
        }
        for name in wanted {
            let found = find(sources, path.parent().unwrap_or(path), &name, &[]);
            layers.files.borrow_mut().insert(name, found.map(|(_, bytes)| mend_text::mended(bytes)));
        }
    }
    fail!("its references are nested more than {MAX_ROUNDS} files deep")
}

/// A layer, or each layer of a package and of the packages in that.
pub fn is_sound(bytes: &[u8], depth: usize) -> bool {
    if !bytes.starts_with(b"PK") {
        return if bytes.starts_with(b"PXR-USDC") {
            check_binary::is_sound(bytes)
        } else {
            check_text::is_sound(bytes)
        };
    }
    let Some(mut package) = zip::ZipArchive::new(Cursor::new(bytes)).ok().filter(|_| depth < MAX_ROUNDS) else {
        return false;
    };
    (0..package.len()).all(|index| {
        let (Ok(entry), mut layer) = (package.by_index(index), Vec::new()) else { return false };
        let (size, is_layer) = (entry.size(), LAYER_ENDINGS.contains(&&*extension(entry.name())));
        size <= MAX_SOURCE_BYTES
            && (!is_layer || entry.take(size).read_to_end(&mut layer).is_ok() && is_sound(&layer, depth + 1))
    })
}

impl Layers {
    pub fn has(&self, name: &str) -> bool {
        self.files.borrow().contains_key(name)
    }

    /// A file that has been read, or one inside it, named as `package.usdz[inner]`.
    pub fn bytes(&self, name: &str) -> Option<Vec<u8>> {
        let Some((package, inner)) = ar::split_package_relative_path_outer(name) else {
            return self.files.borrow().get(name)?.clone();
        };
        let files = self.files.borrow();
        let mut archive = zip::ZipArchive::new(Cursor::new(files.get(&package)?.as_ref()?)).ok()?;
        let mut bytes = Vec::new();
        archive.by_name(&inner).ok()?.take(MAX_SOURCE_BYTES).read_to_end(&mut bytes).ok()?;
        Some(bytes)
    }
}

impl Resolver for Layers {
    fn create_identifier(&self, asset_path: &str, anchor: Option<&ResolvedPath>) -> String {
        let asset_path = asset_path.replace('\\', "/");
        let is_packaged = |name: &str| ar::is_package_relative_path(name) || extension(name) == "usdz";
        match anchor {
            Some(anchor) if !asset_path.is_empty() && !is_packaged(&anchor.to_string_lossy()) => {
                tidy(&anchor.with_file_name("").join(asset_path)).to_string_lossy().into_owned()
            }
            Some(_) => ar::DefaultResolver::new().create_identifier(&asset_path, anchor),
            None => tidy(Path::new(&asset_path)).to_string_lossy().into_owned(),
        }
    }

    fn resolve(&self, asset_path: &str) -> Option<ResolvedPath> {
        let outer =
            ar::split_package_relative_path_outer(asset_path).map_or(asset_path.to_owned(), |(package, _)| package);
        let is_there = match self.files.borrow().get(&outer) {
            Some(bytes) => bytes.is_some(),
            // A texture counts as found here. `textures::find` looks for it later, in more places.
            None if !LAYER_ENDINGS.contains(&&*extension(&outer)) => !outer.is_empty(),
            None => {
                self.wanted.borrow_mut().insert(outer);
                false
            }
        };
        is_there.then(|| ResolvedPath::new(asset_path))
    }

    fn resolve_for_new_asset(&self, _: &str) -> Option<ResolvedPath> {
        None
    }

    fn open_asset(&self, resolved_path: &ResolvedPath) -> io::Result<Box<dyn Asset>> {
        let bytes = self.bytes(&resolved_path.to_string_lossy()).ok_or(io::ErrorKind::NotFound)?;
        if !is_sound(&bytes, 0) {
            return Err(io::Error::other("the layer is damaged, cut off, or nested past the limit"));
        }
        Ok(Box::new(Cursor::new(bytes)))
    }

    fn get_modification_timestamp(&self, _: &str, _: &ResolvedPath) -> Option<std::time::SystemTime> {
        None
    }
}
