//! Keeps an export from taking another project's folder, or its name inside a game.

use std::path::{Path, PathBuf};

use super::inventory::{self, Inventory};
use super::{EngineFolder, FileList, Options, Project};
use crate::text::numbered;
use crate::{Result, disk, fail};

/// How far below an export folder other exports lie: beside it, in an engine's folder, and in one of their own.
const DEPTH_OF_EXPORTS: usize = 4;
/// What the editor called an export that was set up before its project was saved.
const UNTITLED: &str = "Untitled";

/// The earlier export of this project in an engine's folder, if there is one. Fails if the folder is another's.
pub fn earlier_export(out: &Path, folder: &EngineFolder, project: &Project) -> Result<Option<Inventory>> {
    let path = out.join(&folder.path);
    let (inventory, is_ours) = if let Some(inventory) = Inventory::load(&path) {
        let is_ours = project.continues(&inventory.project);
        (inventory, is_ours)
    } else if let Some(inventory) = Inventory::reconstruct(&path, folder) {
        let is_ours = [&folder.name, &project.title, UNTITLED].contains(&inventory.project.title.as_str());
        (inventory, is_ours)
    } else {
        return Ok(None);
    };
    if !is_ours {
        fail!(
            "{} holds the export of {}; export into another folder, or delete that one to replace it",
            path.display(),
            inventory.project
        );
    }
    Ok(Some(inventory))
}

/// Fails if a bake into `out` would replace what is not this project's.
fn check_free(out: &Path, list: &FileList, options: &Options) -> Result<()> {
    for (index, folder) in list.folders.iter().enumerate() {
        if earlier_export(out, folder, &options.project)?.is_some() {
            continue;
        }
        for file in list.declared.iter().filter(|file| file.folder == Some(index)) {
            let path = out.join(&file.name);
            let is_ours = || Project::that_marked(&path).is_some_and(|maker| options.project.continues(&maker));
            if file.name.starts_with(&folder.path) && path.is_file() && !is_ours() {
                fail!("{} is not from this project, and would be replaced; export into another folder", path.display());
            }
        }
    }
    // Only the editor goes beside plain files of another project. The command line writes them where it was told to.
    if options.goes_beside {
        for path in list.declared.iter().map(|file| out.join(&file.name)) {
            if let Some(maker) = Project::that_marked(&path).filter(|maker| !options.project.continues(maker)) {
                fail!("{} is from {maker}", path.display());
            }
        }
    }
    Ok(())
}

/// Whether this project has exported into `out` before.
fn is_known_in(out: &Path, list: &FileList, project: &Project) -> bool {
    let has_folder = |folder| earlier_export(out, folder, project).is_ok_and(|earlier| earlier.is_some());
    let mut makers = list.declared.iter().filter_map(|file| Project::that_marked(&out.join(&file.name)));
    list.folders.iter().any(has_folder) || makers.any(|maker| project.continues(&maker))
}

/// The folder to write into: `out`, or for a bake that may go beside another project's, a folder inside it.
pub fn destination(out: &Path, list: &FileList, options: &Options) -> Result<PathBuf> {
    if !options.goes_beside {
        return check_free(out, list, options).map(|()| out.to_owned());
    }
    let is_free = |folder: &PathBuf| check_free(folder, list, options).is_ok();
    let mut used = vec![out.to_owned()];
    used.extend(disk::folders_in(out));
    if let Some(folder) = used.iter().find(|folder| is_known_in(folder, list, &options.project) && is_free(folder)) {
        return Ok(folder.clone());
    }
    if is_free(&used[0]) {
        return Ok(out.to_owned());
    }
    let title = options.project.title.replace(|letter: char| !letter.is_alphanumeric(), "_");
    let mut beside = numbered(&title, "_").map(|name| out.join(name));
    Ok(beside.find(|folder| !folder.exists()).unwrap_or_default())
}

/// For an engine whose classes or assets are found by name: `wanted`, unless another export in the same game has it.
pub fn free_name(out: &Path, wanted: &EngineFolder, options: &Options) -> Result<String> {
    let out = disk::absolute(out);
    let game = match out.ancestors().find(|folder| folder.ends_with("Assets")) {
        Some(unity_assets) => walkdir::WalkDir::new(unity_assets),
        None => walkdir::WalkDir::new(&out).max_depth(DEPTH_OF_EXPORTS),
    };
    let mut others = Vec::new();
    for entry in game.sort_by_file_name().into_iter().flatten().filter(|entry| entry.file_name() == inventory::FILE) {
        let folder = entry.path().parent().unwrap_or(&out);
        let Some(inventory) = Inventory::load(folder).filter(|other| other.engine == wanted.engine) else { continue };
        // The same project's export of another model, elsewhere in a Unity game, has classes too.
        if !options.project.continues(&inventory.project) || !folder.starts_with(&out) {
            others.push((folder.to_owned(), inventory));
        }
    }
    // File systems and Unreal ignore case.
    let holder_of = |name: &str| {
        let spellings = (wanted.spellings)(name);
        others.iter().find(|(_, other)| other.names.iter().zip(&spellings).any(|(a, b)| a.eq_ignore_ascii_case(b)))
    };
    if let Some((folder, other)) = holder_of(&wanted.name)
        && !options.goes_beside
        && !options.project.continues(&other.project)
    {
        fail!(
            "{} has exported an effect named \"{}\" into the same game, in {}; give this one another Name",
            other.project,
            wanted.name,
            folder.display()
        );
    }
    Ok(numbered(&wanted.name, "_").find(|name| holder_of(name).is_none()).unwrap_or_default())
}
