//! What the editor remembers between runs.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use kiln_graph::disk::write_with_folders;
use kiln_graph::value::Json;
use serde::{Deserialize, Serialize};

const MAX_RECENT: usize = 10;
/// The layout is stored once it has been still for this many seconds.
const SETTLING: f64 = 1.0;

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Window {
    /// In points, while it is not maximized.
    pub size: [f32; 2],
    pub maximized: bool,
}

impl Default for Window {
    fn default() -> Self {
        Self { size: [1500.0, 940.0], maximized: false }
    }
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    pub recent: Vec<PathBuf>,
    /// Where each recent project was last exported to.
    pub export_folders: BTreeMap<PathBuf, PathBuf>,
    pub window: Window,
    pub dock: Json,
    #[serde(skip)]
    path: PathBuf,
    #[serde(skip)]
    layout_changed: Option<f64>,
}

impl Settings {
    /// A missing or damaged file gives the defaults.
    pub fn load(data_folder: &Path) -> Self {
        let path = data_folder.join("settings.json");
        let saved = std::fs::read(&path).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok());
        Self { path, ..saved.unwrap_or_default() }
    }

    /// Puts a project first among the recent ones, and stores the settings.
    pub fn remember(&mut self, project: &Path) {
        // Another window may have added recent projects since.
        self.recent = Self::load(self.path.parent().unwrap_or(&self.path)).recent;
        self.recent.retain(|other| other != project);
        self.recent.insert(0, project.to_owned());
        self.recent.truncate(MAX_RECENT);
        self.export_folders.retain(|project, _| self.recent.contains(project));
        self.store();
    }

    pub fn update_layout(&mut self, ctx: &egui::Context, window: Window, dock: Option<Json>) {
        let (now, dock) = (ctx.input(|input| input.time), dock.filter(|dock| *dock != self.dock));
        if window != self.window || dock.is_some() {
            (self.window, self.layout_changed) = (window, Some(now));
            dock.into_iter().for_each(|dock| self.dock = dock);
        }
        match self.layout_changed.map(|changed| changed + SETTLING - now) {
            Some(wait) if wait > 0.0 => ctx.request_repaint_after_secs(wait as f32),
            Some(_) => self.store_layout(),
            None => {}
        }
    }

    /// Leaves the rest of the file as it is, which another window may have changed.
    pub fn store_layout(&mut self) {
        self.layout_changed = None;
        Self { window: self.window, dock: self.dock.clone(), ..Self::load(self.path.parent().unwrap_or(&self.path)) }
            .store();
    }

    fn store(&self) {
        // These are conveniences: failing to keep them must not interrupt the work.
        if let Ok(bytes) = serde_json::to_vec_pretty(self) {
            write_with_folders(&self.path, &bytes).ok();
        }
    }
}
