//! Writes a set of files into a folder as one change.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;
use tempfile::TempPath;

use super::Encoder;
use crate::disk::{check_inside, draft_beside, sweep_drafts};
use crate::error::contain_panic;
use crate::eval::{Key, Progress};
use crate::{Error, Result, fail};

/// A file name with `/` between its folders, if it stays inside the export folder and is valid on every platform.
pub fn checked_name(name: &str) -> Result<String> {
    let name = name.trim().replace('\\', "/");
    if name.is_empty() {
        fail!("give the file a name");
    }
    if name.split('/').any(|part| part.trim_end_matches(['.', ' ']).is_empty()) {
        fail!("\"{name}\" must name a file inside the export folder");
    }
    if let Some(odd) = name.chars().find(|c| c.is_control() || "<>:\"|?*".contains(*c)) {
        fail!("\"{}\" has {odd:?} in it, which a file name cannot hold", name.escape_debug());
    }
    if let Some(device) = name.split('/').filter_map(|part| part.split('.').next()).find(|stem| is_device(stem)) {
        fail!("\"{name}\" cannot be a file's name, since Windows takes {device} for a device");
    }
    Ok(name)
}

fn is_device(stem: &str) -> bool {
    match stem.trim_end().to_ascii_lowercase().as_bytes() {
        b"con" | b"prn" | b"aux" | b"nul" => true,
        [b'c', b'o', b'm', digit] | [b'l', b'p', b't', digit] => digit.is_ascii_digit(),
        _ => false,
    }
}

/// A file that is encoded, and not yet in its place.
pub struct Encoded {
    pub name: String,
    /// Of its bytes.
    pub key: Key,
    /// `None` where the file has those bytes already.
    pub draft: Option<TempPath>,
}

impl Encoded {
    pub fn into_change(self) -> Option<Change> {
        Some(Change::Put(self.name, self.draft?))
    }
}

/// What happens to a file, by its path inside the folder.
pub enum Change {
    Put(String, TempPath),
    Write(String, Vec<u8>),
    Move(String, String),
    Remove(String),
}

impl Change {
    /// The file that is replaced or goes.
    pub fn name(&self) -> &str {
        let (Self::Put(name, _) | Self::Write(name, _) | Self::Move(name, _) | Self::Remove(name)) = self;
        name
    }
}

/// Changes to a folder that all happen, or none. Unless it is committed, it takes away the folders that it has made.
pub struct Transaction<'a> {
    root: &'a Path,
    new_folders: Vec<PathBuf>,
}

impl<'a> Transaction<'a> {
    pub fn new(root: &'a Path) -> Self {
        Self { root, new_folders: Vec::new() }
    }

    /// Each file goes to a draft as soon as it is encoded, and only `at_once` are encoded together, so that they are
    /// never all in memory. A file whose bytes are already right gets no draft, so that engines do not import it again.
    pub fn encode(
        &mut self,
        files: Vec<(String, Encoder)>,
        at_once: usize,
        progress: &Progress,
    ) -> Result<Vec<Encoded>> {
        let root = self.root;
        for inner in BTreeSet::from_iter(files.iter().filter_map(|(name, _)| Path::new(name).parent())) {
            sweep_drafts(&root.join(inner));
        }
        for path in files.iter().map(|(name, _)| root.join(name)) {
            make_way(root, &path, &mut self.new_folders).map_err(|error| at(&path, &error))?;
        }
        let done = AtomicUsize::new(0);
        let count = files.len();
        let encode = |(name, encoder): (String, Encoder)| {
            progress.check()?;
            let bytes = contain_panic(encoder).map_err(|error| error.at(&name))?;
            let path = root.join(&name);
            let draft = write_draft(&path, &bytes).map_err(|error| at(&path, &error))?;
            progress.advance(done.fetch_add(1, Ordering::Relaxed) + 1, count)?;
            Ok(Encoded { name, key: Key::of_bytes(&bytes), draft })
        };
        let queue = Mutex::new(files.into_iter().enumerate());
        let next = || queue.lock().ok()?.next();
        let encoder_thread = |_| std::iter::from_fn(next).map(|(place, file)| (place, encode(file)));
        // All are collected and put in order first, so that the error does not depend on the threads' timing.
        let encoded: BTreeMap<_, _> = (0..at_once.min(count)).into_par_iter().flat_map_iter(encoder_thread).collect();
        encoded.into_values().collect()
    }

    /// Makes the changes in order. The files that they replace are kept until all have been made.
    pub fn commit(mut self, changes: Vec<Change>) -> Result<()> {
        let emptied = Vec::from_iter(changes.iter().filter_map(|change| match change {
            Change::Remove(name) => Some(self.root.join(name).parent()?.to_owned()),
            _ => None,
        }));
        let mut originals = Vec::new();
        let mut changes = changes.into_iter();
        let made = changes.try_for_each(|change| {
            let path = self.root.join(change.name());
            self.make(change, &path, &mut originals).map_err(|error| at(&path, &error))
        });
        drop(changes);
        if made.is_err() {
            for (path, original) in originals.into_iter().rev() {
                match original {
                    Some(original) => drop(std::fs::rename(&original, path)),
                    None => drop(std::fs::remove_file(path)),
                }
            }
            return made;
        }
        drop(originals);
        self.new_folders.clear();
        for folder in emptied.iter().filter(|folder| *folder != self.root) {
            std::fs::remove_dir(folder).ok();
        }
        Ok(())
    }

    /// Notes in `originals` what each path held before.
    fn make(&self, change: Change, path: &Path, originals: &mut Vec<(PathBuf, Option<TempPath>)>) -> io::Result<()> {
        check_inside(self.root, path.parent().unwrap_or(self.root))?;
        originals.push((path.to_owned(), path.exists().then(|| keep_copy(path)).transpose()?));
        match change {
            Change::Put(_, draft) => Ok(draft.persist(path)?),
            Change::Write(_, bytes) => Ok(write_draft(path, &bytes)?.map_or(Ok(()), |draft| draft.persist(path))?),
            Change::Remove(_) => std::fs::remove_file(path),
            Change::Move(_, name) => {
                originals.push((self.root.join(&name), None));
                std::fs::rename(path, self.root.join(name))
            }
        }
    }
}

impl Drop for Transaction<'_> {
    fn drop(&mut self) {
        for folder in self.new_folders.iter().rev() {
            std::fs::remove_dir(folder).ok();
        }
    }
}

fn make_way(root: &Path, path: &Path, new_folders: &mut Vec<PathBuf>) -> io::Result<()> {
    check_inside(root, path.parent().unwrap_or(root))?;
    let missing = path.ancestors().skip(1).take_while(|folder| !folder.as_os_str().is_empty() && !folder.exists());
    for folder in missing.collect::<Vec<_>>().into_iter().rev() {
        std::fs::create_dir_all(folder)?;
        new_folders.push(folder.to_owned());
    }
    Ok(())
}

fn write_draft(path: &Path, bytes: &[u8]) -> io::Result<Option<TempPath>> {
    match std::fs::metadata(path) {
        Ok(old) if old.is_dir() => return Err(io::Error::other("a folder of that name is in the way")),
        Ok(old) if old.len() == bytes.len() as u64 && std::fs::read(path).is_ok_and(|old| old == bytes) => {
            return Ok(None);
        }
        _ => {}
    }
    let mut draft = draft_beside(path)?;
    draft.as_file_mut().write_all(bytes)?;
    Ok(Some(draft.into_temp_path()))
}

fn keep_copy(path: &Path) -> io::Result<TempPath> {
    let copy = draft_beside(path)?.into_temp_path();
    std::fs::remove_file(&copy)?;
    std::fs::hard_link(path, &copy).or_else(|_| std::fs::copy(path, &copy).map(drop))?;
    Ok(copy)
}

fn at(path: &Path, error: &io::Error) -> Error {
    Error::from_cause(error).at(path.display())
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;

    #[test]
    fn no_more_files_are_encoded_together_than_is_allowed() {
        let (folder, running) = (tempfile::tempdir().unwrap(), Arc::new(AtomicUsize::new(0)));
        let file = |number: u8| -> (String, Encoder) {
            let running = running.clone();
            let encoder = move || {
                assert!(running.fetch_add(1, Ordering::SeqCst) < 2);
                std::thread::sleep(std::time::Duration::from_millis(5));
                running.fetch_sub(1, Ordering::SeqCst);
                Ok(vec![number])
            };
            (number.to_string(), Box::new(encoder))
        };
        let cores = rayon::ThreadPoolBuilder::new().num_threads(8).build().unwrap();
        let files = (0..16).map(file).collect();
        let mut transaction = Transaction::new(folder.path());
        let encoded = cores.install(|| transaction.encode(files, 2, &Progress::default())).unwrap();
        transaction.commit(encoded.into_iter().filter_map(Encoded::into_change).collect()).unwrap();
        (0..16).for_each(|number| assert_eq!(std::fs::read(folder.path().join(number.to_string())).unwrap(), [number]));
    }
}
