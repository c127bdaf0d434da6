//! Paths, and writing a file in one step.

use std::collections::HashSet;
use std::io::{self, Write};
use std::path::{Component, Path, PathBuf};
use std::time::Duration;

use tempfile::NamedTempFile;
use walkdir::{DirEntry, WalkDir};

const DRAFT_PREFIX: &str = ".kiln-draft-";
/// The name of an extended attribute, or on Windows of an alternate data stream.
const MARK: &str = "user.kiln";
/// A draft this old was left by a process that was killed.
const ABANDONED: Duration = Duration::from_secs(3600);

pub fn absolute(path: &Path) -> PathBuf {
    tidy(&std::path::absolute(path).unwrap_or_else(|_| path.to_owned()))
}

/// Takes `.` and `..` out of a path without asking the disk, so that it works for files that are missing.
pub fn tidy(path: &Path) -> PathBuf {
    let mut tidied = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir if tidied.file_name().is_some() => drop(tidied.pop()),
            other => tidied.push(other),
        }
    }
    tidied
}

/// The folders in a folder, in order.
pub fn folders_in(folder: &Path) -> Vec<PathBuf> {
    let entries = walkdir::WalkDir::new(folder).min_depth(1).max_depth(1).sort_by_file_name().into_iter().flatten();
    entries.filter(|entry| entry.file_type().is_dir()).map(walkdir::DirEntry::into_path).collect()
}

/// Keeps a note with a file, outside its bytes. Not every file system can, and copies of the file may lack it.
pub fn set_mark(file: &Path, note: &[u8]) {
    if file.is_file() && mark(file).as_deref() != Some(note) {
        #[cfg(unix)]
        xattr::set(file, MARK, note).ok();
        #[cfg(windows)]
        std::fs::write(format!("{}:{MARK}", file.display()), note).ok();
    }
}

pub fn mark(file: &Path) -> Option<Vec<u8>> {
    #[cfg(unix)]
    return xattr::get(file, MARK).ok()?;
    #[cfg(windows)]
    return std::fs::read(format!("{}:{MARK}", file.display())).ok();
}

/// Fails if a link among the folders from `root` down to `folder` leads out of `root`.
pub fn check_inside(root: &Path, folder: &Path) -> io::Result<()> {
    for link in folder
        .ancestors()
        .take_while(|inner| inner.starts_with(root) && *inner != root)
        .filter(|inner| inner.is_symlink())
    {
        if !link.canonicalize()?.starts_with(root.canonicalize()?) {
            return Err(io::Error::other("a link on its path leads out of the export folder"));
        }
    }
    Ok(())
}

/// Deletes the drafts that killed processes have left in a folder.
pub(crate) fn sweep_drafts(folder: &Path) {
    for entry in std::fs::read_dir(folder).into_iter().flatten().flatten() {
        let age = || entry.metadata().ok()?.modified().ok()?.elapsed().ok();
        if entry.file_name().to_string_lossy().starts_with(DRAFT_PREFIX) && age() > Some(ABANDONED) {
            std::fs::remove_file(entry.path()).ok();
        }
    }
}

fn draft_prefix(process: u32) -> String {
    format!("{DRAFT_PREFIX}{process}-")
}

/// The folders at and under a place before a process writes there, so that it can be cleared up after if it dies.
pub struct FolderSnapshot {
    root: PathBuf,
    /// `root` and those above it that are not there yet, innermost first.
    missing: Vec<PathBuf>,
    present: HashSet<PathBuf>,
}

impl FolderSnapshot {
    /// Each bake takes a snapshot, perhaps of a whole game. A deeper folder counts as old if its ancestor here is.
    const DEPTH: usize = 4;

    pub fn take(root: &Path) -> Self {
        let is_missing = |folder: &&Path| !folder.as_os_str().is_empty() && folder.symlink_metadata().is_err();
        let missing = root.ancestors().take_while(is_missing).map(Path::to_owned).collect();
        let entries = WalkDir::new(root).min_depth(1).max_depth(Self::DEPTH).into_iter().flatten();
        let present = entries.filter(|entry| entry.file_type().is_dir()).map(DirEntry::into_path).collect();
        Self { root: root.to_owned(), missing, present }
    }

    /// Deletes the drafts of a process that has died, and the new folders that hold nothing else.
    pub fn clear_up_after(&self, process: u32) {
        let prefix = draft_prefix(process);
        for entry in WalkDir::new(&self.root).min_depth(1).contents_first(true).into_iter().flatten() {
            let listed = entry.path().ancestors().nth(entry.depth().saturating_sub(Self::DEPTH));
            if entry.file_name().to_string_lossy().starts_with(&prefix) {
                std::fs::remove_file(entry.path()).ok();
            } else if entry.file_type().is_dir() && listed.is_some_and(|folder| !self.present.contains(folder)) {
                std::fs::remove_dir(entry.path()).ok();
            }
        }
        for folder in &self.missing {
            std::fs::remove_dir(folder).ok();
        }
    }
}

/// A hidden file in the folder of `path`, from where a rename is atomic. It deletes itself unless it is kept.
pub fn draft_beside(path: &Path) -> io::Result<NamedTempFile> {
    let mut builder = tempfile::Builder::new();
    let prefix = draft_prefix(std::process::id());
    builder.prefix(&prefix);
    // Temporary files are private by default, but this one becomes an ordinary file.
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
    builder.tempfile_in(path.parent().unwrap_or(Path::new(".")))
}

/// For a path that the user chose. Through a link, it is the link's target that is replaced.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> io::Result<()> {
    replace(&std::fs::canonicalize(path).unwrap_or_else(|_| path.to_owned()), bytes)
}

/// The same, after making any folders that are missing. An error names the file.
pub fn write_with_folders(path: &Path, bytes: &[u8]) -> crate::Result<()> {
    let written = path.parent().map_or(Ok(()), std::fs::create_dir_all).and_then(|()| write_atomically(path, bytes));
    written.map_err(|error| crate::Error::from_cause(error).at(path.display()))
}

/// For a path that Kiln chose. A link there is itself replaced.
pub fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let path = std::path::absolute(path)?;
    path.parent().into_iter().for_each(sweep_drafts);
    let mut draft = draft_beside(&path)?;
    if let Ok(old) = std::fs::metadata(&path) {
        draft.as_file().set_permissions(old.permissions())?;
    }
    draft.write_all(bytes)?;
    draft.as_file().sync_all()?;
    draft.persist(path).map(drop).map_err(|error| error.error)
}
