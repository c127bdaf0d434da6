//! Brings the engine folders of an earlier export up to date, so that none is half old and half new and no edit is lost.
//!
//! | A file that | Is |
//! |---|---|
//! | Is as Kiln wrote it | Replaced, or removed once it is not needed |
//! | Has been edited, while Kiln's own version is as before | Kept |
//! | Has been edited, and no longer fits | Set aside under another name |
//! | Is a scene or import settings that the engine has saved | Kept, and pointed at renamed assets |

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use super::folder::{Change, Encoded};
use super::inventory::{self, Inventory, is_as_written};
use super::{FileList, Options, Owner, claims};
use crate::document::Document;
use crate::text::numbered;
use crate::{Result, disk};

/// The endings of the files in which an engine keeps an asset's id and settings.
const SIDECARS: [&str; 3] = [".import", ".meta", ".uid"];
/// Unity's import script makes these, and a game's scenes refer to them.
const PREFAB: [&str; 2] = [".prefab", ".prefab.meta"];

pub struct Renewal<'a> {
    out: &'a Path,
    list: &'a FileList,
    options: &'a Options,
    /// The files that have yet to be dealt with.
    encoded: BTreeMap<String, Encoded>,
    pub changes: Vec<Change>,
    pub warnings: Vec<String>,
}

impl<'a> Renewal<'a> {
    pub fn plan(
        out: &'a Path,
        list: &'a FileList,
        options: &'a Options,
        document: &Document,
        encoded: Vec<Encoded>,
    ) -> Result<Self> {
        let encoded = encoded.into_iter().map(|file| (file.name.clone(), file)).collect();
        let mut renewal = Self { out, list, options, encoded, changes: Vec::new(), warnings: Vec::new() };
        for index in 0..list.folders.len() {
            renewal.renew(index)?;
        }
        if options.only.is_none() {
            renewal.retire_folders(document);
        }
        for file in std::mem::take(&mut renewal.encoded).into_values() {
            renewal.changes.extend(file.into_change());
        }
        Ok(renewal)
    }

    fn renew(&mut self, index: usize) -> Result<()> {
        let folder = &self.list.folders[index];
        let earlier = claims::earlier_export(self.out, folder, &self.options.project)?;
        let project = self.options.project.without_path();
        let mut inventory = match (&self.options.only, &earlier) {
            (None, _) => Inventory { settings: self.list.settings.clone(), ..Inventory::empty(folder, project) },
            (Some(_), Some(earlier)) => Inventory { project, ..earlier.clone() },
            (Some(_), None) => return Ok(()),
        };
        let mut inside = Vec::new();
        for file in self.list.declared.iter().filter(|file| file.folder == Some(index)) {
            let Some(checksum) = self.encoded.get(&file.name).map(|encoded| encoded.key.to_string()) else { continue };
            if let Some(inner) = file.name.strip_prefix(&folder.path) {
                inventory.files.insert(inner.to_owned(), checksum);
                inside.push((file, inner));
            } else {
                inventory.files_outside.insert(file.name.clone(), checksum);
            }
        }
        if let Some(earlier) = &earlier {
            let renames = renames(earlier, &inventory);
            for (file, inner) in inside {
                self.spare_edits(&file.name, file.owner, earlier.files.get(inner), &renames);
            }
            let moved = self.move_engine_files(&folder.path, earlier, &inventory, &renames);
            let mut unneeded = earlier.clone();
            unneeded.files.retain(|name, _| !inventory.files.contains_key(name) && !moved.contains(name));
            unneeded.files_outside.retain(|name, _| !inventory.files_outside.contains_key(name));
            self.remove_files(&folder.path, &unneeded);
        }
        self.changes.push(Change::Write(format!("{}{}", folder.path, inventory::FILE), inventory.encode()));
        Ok(())
    }

    /// Deals with a file that is still needed, if it has been edited. `written` is the checksum that Kiln left it with.
    fn spare_edits(&mut self, name: &str, owner: Owner, written: Option<&String>, renames: &[[String; 2]]) {
        let path = self.out.join(name);
        let encoded = &self.encoded[name];
        if encoded.draft.is_none() || !path.exists() || written.is_some_and(|written| is_as_written(&path, written)) {
            return;
        }
        if owner == Owner::User {
            self.encoded.remove(name);
            self.changes.extend(with_renames(&path, renames).map(|bytes| Change::Write(name.to_owned(), bytes)));
        } else if written == Some(&encoded.key.to_string()) {
            self.encoded.remove(name);
            self.warnings
                .push(format!("{name} has been edited, and is kept as it still fits; delete it to get Kiln's"));
        } else {
            self.set_aside(name, "has changed");
        }
    }

    fn set_aside(&mut self, name: &str, why: &str) {
        let copy =
            numbered(&format!("{name}.edited"), "").find(|copy| !self.out.join(copy).exists()).unwrap_or_default();
        self.warnings.push(format!("{name} had been edited and {why}; your version is now {copy}"));
        self.changes.push(Change::Move(name.to_owned(), copy));
    }

    /// Renames what an engine keeps beside a renamed asset, so that the game's scenes still find that. Gives the old names.
    fn move_engine_files(
        &mut self,
        folder: &str,
        earlier: &Inventory,
        inventory: &Inventory,
        renames: &[[String; 2]],
    ) -> BTreeSet<String> {
        let assets = renames.iter().flat_map(|pair| SIDECARS.map(|ending| pair.clone().map(|name| name + ending)));
        let names = earlier.names.iter().zip(&inventory.names).filter(|(old, new)| old != new);
        let prefabs = names.flat_map(|(old, new)| PREFAB.map(|ending| [old, new].map(|name| name.clone() + ending)));
        let mut moved = BTreeSet::new();
        for [old, new] in assets.chain(prefabs) {
            let [from, to] = [&old, &new].map(|name| format!("{folder}{name}"));
            let path = self.out.join(&from);
            let is_from_kiln = earlier.files.get(&old).is_some_and(|written| is_as_written(&path, written));
            if !path.is_file() || is_from_kiln || self.out.join(&to).exists() {
                continue;
            }
            self.encoded.remove(&to);
            self.changes.push(Change::Move(from, to.clone()));
            self.changes.extend(with_renames(&path, renames).map(|bytes| Change::Write(to, bytes)));
            moved.insert(old);
        }
        moved
    }

    fn remove_files(&mut self, folder: &str, unneeded: &Inventory) {
        for (inner, written) in &unneeded.files {
            let name = format!("{folder}{inner}");
            let path = self.out.join(&name);
            if !path.is_file() || self.list.has_declared(&name) {
                continue;
            }
            for id_file in [".meta", ".uid"].map(|ending| format!("{name}{ending}")) {
                let has_moved = self.changes.iter().any(|change| change.name() == id_file);
                if self.out.join(&id_file).is_file() && !has_moved {
                    self.changes.push(Change::Remove(id_file));
                }
            }
            // An engine rewrites import settings by itself, and they mean nothing without their asset.
            if is_as_written(&path, written) || inner.ends_with(".import") {
                self.changes.push(Change::Remove(name));
            } else {
                self.set_aside(&name, "is no longer needed");
            }
        }
        for (name, written) in &unneeded.files_outside {
            if !self.list.has_declared(name) && is_as_written(&self.out.join(name), written) {
                self.changes.push(Change::Remove(name.clone()));
            }
        }
    }

    /// Empties the folders of export nodes that have been deleted, or now write to another folder for the same engine.
    fn retire_folders(&mut self, document: &Document) {
        let folders = &self.list.folders;
        for engine in BTreeSet::from_iter(folders.iter().map(|folder| folder.engine)) {
            let mut paths = vec![format!("{engine}/")];
            for inner in disk::folders_in(&self.out.join(engine)) {
                paths.push(format!("{engine}/{}/", inner.file_name().unwrap_or_default().to_string_lossy()));
            }
            paths.retain(|path| folders.iter().all(|folder| !folder.path.eq_ignore_ascii_case(path)));
            for path in paths {
                let Some(earlier) = Inventory::load(&self.out.join(&path)) else { continue };
                let is_ours =
                    self.options.project.continues(&earlier.project) && earlier.settings == self.list.settings;
                let has_moved = folders.iter().any(|folder| folder.node == earlier.node && folder.engine == engine);
                if is_ours && (has_moved || !document.nodes.contains_key(&earlier.node)) {
                    self.remove_files(&path, &earlier);
                    self.changes.push(Change::Remove(format!("{path}{}", inventory::FILE)));
                }
            }
        }
    }
}

/// The old and the new name of each file that is named after an export whose name has changed.
fn renames(earlier: &Inventory, now: &Inventory) -> Vec<[String; 2]> {
    let mut pairs = Vec::new();
    for file in earlier.files.keys().filter(|file| !now.files.contains_key(*file) && !file.ends_with(".import")) {
        let names = earlier.names.iter().zip(&now.names);
        let mut successors = names.filter_map(|(old, new)| Some(format!("{new}{}", file.strip_prefix(old)?)));
        if let Some(successor) = successors.find(|successor| now.files.contains_key(successor)) {
            pairs.push([file.clone(), successor]);
        }
    }
    pairs
}

/// A text file with the new name of each asset that it names, unless it names none.
fn with_renames(path: &Path, renames: &[[String; 2]]) -> Option<Vec<u8>> {
    let text = std::fs::read_to_string(path).ok()?;
    let mut renamed = text.clone();
    for [old, new] in renames {
        for before in ['"', '/'] {
            renamed = renamed.replace(&format!("{before}{old}\""), &format!("{before}{new}\""));
        }
    }
    (renamed != text).then(|| renamed.into_bytes())
}
