//! The manual's tutorials, in a side panel that stays open while the user follows one.

use std::sync::LazyLock;

use egui::{Frame, Panel, ScrollArea, Sides, Ui};
use egui_commonmark::{CommonMarkCache, CommonMarkViewer};
use include_dir::{Dir, include_dir};

use super::theme;
use super::widgets::icon_button;

static PAGES: Dir = include_dir!("$CARGO_MANIFEST_DIR/../docs/tutorials");

pub struct Tutorial {
    pub title: &'static str,
    steps: String,
}

pub static ALL: LazyLock<Vec<Tutorial>> =
    LazyLock::new(|| PAGES.files().filter_map(|page| Tutorial::read(page.contents_utf8()?)).collect());

impl Tutorial {
    /// The editor itself is in view, so the pictures of it are left out, as are links to other pages.
    fn read(page: &'static str) -> Option<Self> {
        let (title, rest) = page.strip_prefix("# ")?.split_once('\n')?;
        let mut steps = Vec::from_iter(rest.lines().filter(|line| !line.starts_with("!["))).join("\n");
        while let Some(middle) = steps.find("](../") {
            let (start, end) = (steps[..middle].rfind('[')?, middle + steps[middle..].find(')')?);
            steps.replace_range(middle..=end, "");
            steps.remove(start);
        }
        Some(Self { title: title.trim(), steps: steps.replace('▸', "›") })
    }

    /// Gives whether it stays open.
    pub fn show(&self, ui: &mut Ui) -> bool {
        let frame = Frame::new().fill(theme::PANEL).inner_margin(10);
        let panel = Panel::right("tutorial").frame(frame).default_size(330.0).show(ui, |ui| {
            let close = |ui: &mut Ui| icon_button(ui, egui_phosphor::regular::X, "Close the tutorial", false);
            let (_, close) = Sides::new().shrink_left().truncate().show(ui, |ui| ui.heading(self.title), close);
            let text = |ui: &mut Ui| CommonMarkViewer::new().show(ui, &mut CommonMarkCache::default(), &self.steps);
            ScrollArea::vertical().id_salt(self.title).auto_shrink(false).show(ui, text);
            !close.clicked()
        });
        panel.inner
    }
}
