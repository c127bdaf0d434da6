//! The user's saved groups. Each is a project file of one group, so a studio can share the folder.

use std::path::PathBuf;

use kiln_graph::document::{Document, NodeId, project};
use kiln_graph::{Error, Result};
use kiln_nodes::formats::extension;
use kiln_nodes::registry;

pub struct Library {
    pub folder: PathBuf,
}

impl Library {
    /// Each group's name and file.
    pub fn entries(&self) -> Vec<(String, PathBuf)> {
        let paths = std::fs::read_dir(&self.folder).into_iter().flatten().flatten().map(|entry| entry.path());
        let named = |path: PathBuf| Some((path.file_stem()?.to_string_lossy().into_owned(), path));
        let mut entries: Vec<_> = paths.filter(|path| extension(path) == "kiln").filter_map(named).collect();
        entries.sort();
        entries
    }

    /// Gives the name that it is saved under. A different group of the same name is kept, and this one is numbered.
    pub fn save(&self, document: &Document, group: NodeId) -> Result<String> {
        let (piece, title) =
            (document.extract(&[group].into()), document.nodes.get(&group).map_or("", |node| node.title(registry())));
        let plain: String = title
            .chars()
            .map(|c| if c.is_alphanumeric() || " -_()+,".contains(c) { c } else { '_' })
            .take(80)
            .collect();
        let path_of = |name: &str| self.folder.join(format!("{name}.kiln"));
        let is_free = |name: &String| {
            !path_of(name).exists() || project::load(&path_of(name), registry()).is_ok_and(|there| there == piece)
        };
        let name = [plain.clone()]
            .into_iter()
            .chain((2..).map(|number| format!("{plain} {number}")))
            .find(is_free)
            .unwrap_or_default();
        std::fs::create_dir_all(&self.folder).map_err(|error| Error::from_cause(error).at(self.folder.display()))?;
        project::save(&piece, &path_of(&name), registry())?;
        Ok(name)
    }
}
