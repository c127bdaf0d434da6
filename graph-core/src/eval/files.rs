//! The only way from a node to the disk. Every read is remembered, misses too, for cache keys and for reloading.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};
use std::io::{ErrorKind, Read};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};

use super::key::Key;
use crate::{Error, Result, fail, memory};

pub const MAX_SOURCE_BYTES: u64 = 4 << 30;
/// A file's date is coarse, so one that is younger than this may still be changing under the same date.
const SETTLING: Duration = Duration::from_millis(20);
const MAX_READS: usize = 50;

/// Where importers get their files. A node's context is one, and [`Disk`] is another.
pub trait Sources {
    fn read(&mut self, path: &Path) -> Result<Vec<u8>>;
    /// The names in a folder, sorted; none if it cannot be listed.
    fn list(&mut self, folder: &Path) -> Vec<String>;
    fn warn(&mut self, message: String);
}

/// Reads with no cache, for commands that evaluate no graph.
#[derive(Debug, Default)]
pub struct Disk {
    /// The files that it has read.
    pub read: Vec<PathBuf>,
    pub warnings: Vec<String>,
}

impl Sources for Disk {
    fn read(&mut self, path: &Path) -> Result<Vec<u8>> {
        read_file(path, MAX_SOURCE_BYTES).inspect(|_| self.read.push(path.to_owned()))
    }

    fn list(&mut self, folder: &Path) -> Vec<String> {
        list_folder(folder)
    }

    fn warn(&mut self, message: String) {
        self.warnings.push(message);
    }
}

/// Errors give the cause alone; the caller knows how to name the file.
pub fn read_file(path: &Path, limit: u64) -> Result<Vec<u8>> {
    read_settled(path, || read_at_once(path, limit))
}

/// For a format whose reader notices a half-written file, and can then turn to [`read_file`].
pub fn read_at_once(path: &Path, limit: u64) -> Result<Vec<u8>> {
    let explain = |error: std::io::Error| match error.kind() {
        ErrorKind::NotFound => Error::from("there is no such file"),
        _ => Error::from_cause(error),
    };
    let metadata = std::fs::metadata(path).map_err(explain)?;
    if !metadata.is_file() {
        fail!("it is {}, not a file", if metadata.is_dir() { "a folder" } else { "a device or a pipe" });
    }
    if metadata.len() > limit {
        fail!("its {} MiB are past the limit of {} MiB", metadata.len() >> 20, limit >> 20);
    }
    memory::check(metadata.len() as usize, 1)?;
    let mut bytes = Vec::with_capacity(metadata.len() as usize);
    std::fs::File::open(path).and_then(|file| file.take(limit).read_to_end(&mut bytes)).map_err(explain)?;
    Ok(bytes)
}

/// Reads again until no other program has written to the file meanwhile, so that two versions are never mixed.
pub fn read_settled(path: &Path, mut read: impl FnMut() -> Result<Vec<u8>>) -> Result<Vec<u8>> {
    for _ in 0..MAX_READS {
        let before = stamp(path);
        let age = before.and_then(|(_, date, _)| date?.elapsed().ok());
        std::thread::sleep(age.map_or(Duration::ZERO, |age| SETTLING.saturating_sub(age)));
        let bytes = read()?;
        if stamp(path) == before {
            return Ok(bytes);
        }
    }
    fail!("another program keeps writing to it")
}

/// Text as editors save it: UTF-8 or UTF-16 with or without a mark, or else Windows' Western code page.
pub fn decode_text(bytes: &[u8]) -> Cow<'_, str> {
    let encoding = match bytes {
        [a, 0, b, 0, ..] if *a != 0 && *b != 0 => encoding_rs::UTF_16LE,
        [0, a, 0, b, ..] if *a != 0 && *b != 0 => encoding_rs::UTF_16BE,
        _ => encoding_rs::UTF_8,
    };
    match encoding.decode(bytes) {
        (_, found, true) if found == encoding_rs::UTF_8 => encoding_rs::WINDOWS_1252.decode(bytes).0,
        (text, ..) => text,
    }
}

fn list_folder(folder: &Path) -> Vec<String> {
    let entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
    let mut names: Vec<String> = entries.filter_map(|entry| entry.file_name().into_string().ok()).collect();
    names.sort();
    names
}

/// What can be learned about a file without reading it. `None` where there is no file.
type Stamp = Option<(u64, Option<SystemTime>, [i64; 2])>;

fn stamp(path: &Path) -> Stamp {
    let metadata = std::fs::metadata(path).ok()?;
    // A copy that keeps the old size and date still changes the inode's own time.
    #[cfg(unix)]
    let changed = {
        use std::os::unix::fs::MetadataExt;
        [metadata.ctime(), metadata.ctime_nsec()]
    };
    #[cfg(not(unix))]
    let changed = [0, 0];
    Some((metadata.len(), metadata.modified().ok(), changed))
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Place {
    File(PathBuf),
    Folder(PathBuf),
}

impl Place {
    pub fn map(&self, change: impl Fn(&Path) -> PathBuf) -> Self {
        match self {
            Self::File(path) => Self::File(change(path)),
            Self::Folder(path) => Self::Folder(change(path)),
        }
    }

    fn stamp(&self) -> Stamp {
        let (Self::File(path) | Self::Folder(path)) = self;
        stamp(path)
    }
}

#[derive(Default)]
pub(crate) struct Files {
    known: HashMap<Place, (Stamp, Key)>,
    /// Files that are there, but could not be opened.
    locked: HashSet<PathBuf>,
}

impl Files {
    /// The key of the content, which is read again only if its stamp has changed.
    pub fn key(&mut self, place: &Place) -> Key {
        match (self.known.get(place), place) {
            (Some((then, key)), _) if *then == place.stamp() => *key,
            (_, Place::File(path)) => self.read(path).0,
            (_, Place::Folder(path)) => self.list(path).0,
        }
    }

    pub fn read(&mut self, path: &Path) -> (Key, Result<Vec<u8>>) {
        // Stamped before the read, so that a change during it shows up as a change afterwards.
        let before = stamp(path);
        let bytes = read_file(path, MAX_SOURCE_BYTES);
        let key = bytes.as_ref().map_or_else(|error| Key::of(error.to_string()), |bytes| Key::of_bytes(bytes));
        // A lock or a network fault can pass with no change of the file, so such a read is tried again.
        let may_pass = bytes.is_err() && path.is_file() && std::fs::File::open(path).is_err();
        self.locked.extend(may_pass.then(|| path.to_owned()));
        self.known.insert(Place::File(path.to_owned()), (before, key));
        (key, bytes)
    }

    pub fn list(&mut self, folder: &Path) -> (Key, Vec<String>) {
        let (before, names) = (stamp(folder), list_folder(folder));
        let key = Key::of(&names);
        self.known.insert(Place::Folder(folder.to_owned()), (before, key));
        (key, names)
    }

    /// Each place that has been looked at, and what it held.
    pub fn known(&self) -> impl Iterator<Item = (Place, Key)> {
        self.known.iter().map(|(place, (_, key))| (place.clone(), *key))
    }

    pub fn forget_changed(&mut self) -> bool {
        let before = self.known.len();
        for freed in self.locked.extract_if(|path| std::fs::File::open(path).is_ok()) {
            self.known.remove(&Place::File(freed));
        }
        self.known.retain(|place, (then, _)| *then == place.stamp());
        self.known.len() < before
    }
}
