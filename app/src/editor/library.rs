//! The user's saved groups. Each is a project file of one group, so a studio can share the folder. A group that comes
//! from here or from the ready groups is linked by name, and its project holds all of it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use kiln_graph::document::{Document, Edit, NodeId, project};
use kiln_graph::node::Part;
use kiln_graph::text::{counted, numbered};
use kiln_graph::{Error, Result, fail};
use kiln_nodes::formats::extension;
use kiln_nodes::registry;

use super::naming::natural_key;
use super::session::{Session, Tone};
use crate::examples::{Example, ReadyGroup, examples, ready_groups};

/// Starts the link to a ready group. No file's name holds a slash, so it cannot clash with a saved group's.
const READY: &str = "ready/";

pub struct Library {
    folder: PathBuf,
    examples_folder: PathBuf,
    /// The project as it was last compared with the library.
    compared: Option<Arc<Document>>,
}

/// Something that can be added to a project as a group.
#[derive(Clone)]
pub enum Entry {
    Example(&'static Example),
    Ready(&'static ReadyGroup),
    Saved(String),
}

impl Entry {
    pub fn title(&self) -> &str {
        match self {
            Self::Example(example) => &example.title,
            Self::Ready(group) => &group.title,
            Self::Saved(name) => name,
        }
    }

    pub fn kind(&self) -> &'static str {
        match self {
            Self::Example(example) => &example.kind,
            Self::Ready(_) => "Ready groups",
            Self::Saved(_) => "Your groups",
        }
    }

    pub fn summary(&self) -> &'static str {
        match self {
            Self::Example(example) => &example.summary,
            Self::Ready(group) => &group.summary,
            Self::Saved(_) => "A group from your library.",
        }
    }

    pub fn keywords(&self) -> &'static str {
        match self {
            Self::Example(example) => &example.keywords,
            Self::Ready(group) => &group.keywords,
            Self::Saved(_) => "",
        }
    }
}

fn link_to(group: &ReadyGroup) -> String {
    format!("{READY}{}", group.title)
}

/// A link as people read it.
pub fn describe(link: &str) -> String {
    match link.strip_prefix(READY) {
        Some(title) => format!("the ready group \"{title}\""),
        None => format!("\"{link}\" in the library"),
    }
}

/// The one group that a library's file is.
fn outer_group(document: &Document) -> Option<NodeId> {
    let mut outermost = document.nodes.iter().filter(|(_, node)| node.group.is_none()).map(|(&id, _)| id);
    outermost.next().filter(|&id| outermost.next().is_none() && document.part(id, registry()) == Part::Group)
}

/// How many wires lead into and out of the uses of a link.
fn border_wires(document: &Document, link: &str) -> usize {
    let use_around = |id| document.nesting(id).find(|id| document.nodes[id].link() == Some(link));
    document.wires().filter(|(from, to, _)| use_around(from.node) != use_around(*to)).count()
}

impl Library {
    pub fn new(data_folder: &Path) -> Self {
        Self { folder: data_folder.join("library"), examples_folder: data_folder.join("examples"), compared: None }
    }

    /// The user's groups, the examples and the ready groups.
    pub fn all(&self) -> Vec<Entry> {
        let saved = self.entries().into_iter().map(|(name, _)| Entry::Saved(name));
        saved.chain(examples().iter().map(Entry::Example)).chain(ready_groups().iter().map(Entry::Ready)).collect()
    }

    /// The nodes that adding it brings.
    pub fn piece(&self, entry: &Entry) -> Result<Document> {
        match entry {
            Entry::Example(example) => example.as_group(&self.examples_folder),
            Entry::Ready(group) => self.open(&link_to(group)),
            Entry::Saved(name) => self.open(name),
        }
    }

    /// Finds the linked groups that differ from the library's, after an edit and when the window gets the focus.
    pub fn compare(&mut self, ctx: &egui::Context, session: &mut Session) {
        let document = session.document().clone();
        let (is_dragging, is_focused) =
            ctx.input(|input| (input.pointer.any_down(), input.events.contains(&egui::Event::WindowFocused(true))));
        self.compared.take_if(|compared| is_focused || !Arc::ptr_eq(compared, &document));
        if is_dragging || self.compared.is_some() {
            return;
        }
        let uses: BTreeMap<_, _> = document.nodes.iter().filter_map(|(&id, node)| Some((node.link()?, id))).collect();
        let outdated = uses.into_iter().filter(|&(_, group)| self.differs(&document, group));
        let outdated: Vec<String> = outdated.map(|(link, _)| link.to_owned()).collect();
        if outdated != session.messages.outdated_links {
            session.messages.outdated_links = outdated;
            ctx.request_repaint();
        }
        self.compared = Some(document);
    }

    /// Each group's name and file.
    fn entries(&self) -> Vec<(String, PathBuf)> {
        let paths = std::fs::read_dir(&self.folder).into_iter().flatten().flatten().map(|entry| entry.path());
        let named = |path: PathBuf| Some((path.file_stem()?.to_string_lossy().into_owned(), path));
        let mut entries: Vec<_> = paths.filter(|path| extension(path) == "kiln").filter_map(named).collect();
        entries.sort_by_cached_key(|(name, _)| natural_key(name));
        entries
    }

    /// A link comes from a project file, so it is looked up and never made into a path.
    fn file_of(&self, link: &str) -> Option<PathBuf> {
        self.entries().into_iter().find(|(name, _)| name == link).map(|(_, path)| path)
    }

    /// The group of that name, linked to it.
    fn open(&self, link: &str) -> Result<Document> {
        let mut document = match (ready_groups().iter().find(|group| link_to(group) == link), self.file_of(link)) {
            (Some(ready), _) => ready.open()?,
            (None, Some(path)) => project::load(&path, registry())?,
            (None, None) => fail!("the library has no group \"{link}\""),
        };
        document.note_defaults(registry());
        if let Some(group) = outer_group(&document) {
            document.apply(Edit::linking(group, link), registry())?;
        }
        Ok(document)
    }

    /// Whether the user's library holds another version of a linked group.
    fn differs(&self, document: &Document, group: NodeId) -> bool {
        let link = document.nodes.get(&group).and_then(|node| node.link()).filter(|link| !link.starts_with(READY));
        let Some(saved) = link.and_then(|link| self.open(link).ok()) else { return false };
        outer_group(&saved).is_some_and(|theirs| !document.holds_same(group, &saved, theirs, registry()))
    }

    /// Gives the name that it is saved under. A group that is linked to a file replaces it. Otherwise a different
    /// group of the same name is kept, and this one is numbered.
    fn save(&self, document: &Document, group: NodeId) -> Result<String> {
        let node = &document.nodes[&group];
        let name = match node.link().filter(|link| self.file_of(link).is_some()) {
            Some(link) => link.to_owned(),
            None => self.free_name(document, group),
        };
        let mut piece = document.extract(&[group].into());
        piece.apply(Edit::linking(group, ""), registry())?;
        std::fs::create_dir_all(&self.folder).map_err(|error| Error::from_cause(error).at(self.folder.display()))?;
        project::save(&piece, &self.folder.join(format!("{name}.kiln")), registry())?;
        Ok(name)
    }

    fn free_name(&self, document: &Document, group: NodeId) -> String {
        let node = &document.nodes[&group];
        let plain = |letter: char| if letter.is_alphanumeric() || " -_()+,".contains(letter) { letter } else { '_' };
        let plain: String = node.title(registry()).chars().map(plain).take(80).collect();
        let is_free = |name: &String| {
            let is_unused = node.link() == Some(name) || document.uses_of(name).next().is_none();
            is_unused && !self.folder.join(format!("{name}.kiln")).exists()
        };
        numbered(&plain, " ").find(is_free).unwrap_or_default()
    }

    /// The group and its other uses are then linked to the saved one.
    pub fn save_selected(&mut self, session: &mut Session) {
        let (document, Some(group)) = (session.document().clone(), session.active_group()) else { return };
        match self.save(&document, group) {
            Ok(name) => {
                let uses = document.nodes[&group].link().map_or(vec![group], |link| document.uses_of(link).collect());
                session.edit_all("Link to Library", uses.into_iter().map(|id| Edit::linking(id, &name)).collect());
                self.compared = None;
                session.tell(Tone::Done, format!("Saved to the library. Add \"{name}\" in any project."));
            }
            Err(error) => session.tell(Tone::Error, error.to_string()),
        }
    }

    pub fn update_selected(&self, session: &mut Session) {
        let document = session.document().clone();
        let Some(group) = session.active_group() else { return };
        let Some(link) = document.nodes[&group].link() else { return };
        let updated = session.change("Update from Library", |document| {
            let saved = self.open(link)?;
            let Some(theirs) = outer_group(&saved) else { fail!("{} is not one group", describe(link)) };
            document.refill(group, &saved, theirs, registry())
        });
        if updated {
            let lost = border_wires(&document, link).saturating_sub(border_wires(session.document(), link));
            let done = format!("Updated {} of {}", counted(document.uses_of(link).count(), "use"), describe(link));
            match lost {
                0 => session.tell(Tone::Done, done),
                _ => session.tell(
                    Tone::Warning,
                    format!("{done}, and cut {} from sockets that it no longer has", counted(lost, "wire")),
                ),
            }
        }
    }
}
