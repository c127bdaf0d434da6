//! The welcome screen: the library as moving pictures, the tutorials, and the recent projects.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use egui::{
    Align, Align2, Button, Color32, ColorImage, FontId, Layout, Rect, RichText, ScrollArea, Sense, Stroke, StrokeKind,
    TextEdit, TextureHandle, Ui, pos2, vec2,
};
use egui_phosphor::regular as icon;
use kiln_graph::value::Role;
use kiln_nodes::formats::{extension, image};

use super::files::Leave;
use super::library::Entry;
use super::tutorials::{self, Tutorial};
use super::widgets::{cell, dialog, icon_button, keep_focus, name_widget, section_title};
use super::{search, theme};
use crate::examples::{Example, examples};

const PICTURE: egui::Vec2 = vec2(224.0, 126.0);
const CAPTION: f32 = 26.0;
const GAP: f32 = 10.0;
const SIDEBAR: f32 = 200.0;
/// A moving picture has this many frames each way.
const FRAMES: usize = 4;
const FRAME_SECONDS: f64 = 0.1;

pub enum Answer {
    Waiting,
    Dismissed,
    Browse,
    Chosen(Leave),
    /// To the open project.
    Added(Entry),
    Follow(&'static Tutorial),
}

pub struct Welcome {
    entries: Vec<Entry>,
    /// By the examples' names. Each is decoded when it first comes into view.
    pictures: HashMap<&'static str, Option<TextureHandle>>,
    query: String,
    kind: Option<&'static str>,
    /// A file that was dropped on it, and whether any example can use it.
    dropped: Option<(PathBuf, bool)>,
    /// Whether the open project is the user's, to which something can be added.
    can_add: bool,
}

impl Welcome {
    pub fn new(entries: Vec<Entry>, can_add: bool) -> Self {
        Self { entries, pictures: HashMap::new(), query: String::new(), kind: None, dropped: None, can_add }
    }

    pub fn offer_for(&mut self, path: &Path) {
        let takes = |example: &&Example| example.takes(&extension(path));
        let takers = Vec::from_iter(examples().iter().filter(takes).map(Entry::Example));
        let is_of_use = !takers.is_empty();
        if is_of_use {
            self.entries = takers;
            self.kind = None;
        }
        self.dropped = Some((path.to_owned(), is_of_use));
    }

    pub fn show(&mut self, ctx: &egui::Context, recent: &[PathBuf]) -> Answer {
        let room = ctx.content_rect().size() - vec2(60.0, 130.0);
        let columns = ((room.x - SIDEBAR) / (PICTURE.x + GAP)).clamp(1.0, 5.0) as usize;
        let width = columns as f32 * (PICTURE.x + GAP);
        let modal = dialog(ctx, "welcome").backdrop_color(Color32::from_black_alpha(70)).show(ctx, |ui| {
            ui.set_width(width + SIDEBAR);
            let is_entered = ui.horizontal(|ui| self.header(ui)).inner;
            ui.add_space(6.0);
            let row = ui.horizontal_top(|ui| {
                let side = Layout::top_down_justified(Align::LEFT);
                let other = ui.allocate_ui_with_layout(vec2(SIDEBAR - GAP, room.y), side, |ui| {
                    ScrollArea::vertical()
                        .id_salt("sidebar")
                        .max_height(room.y)
                        .show(ui, |ui| self.sidebar(ui, recent))
                        .inner
                });
                let area = ScrollArea::vertical().max_height(room.y).min_scrolled_height(room.y).auto_shrink(false);
                let offered = self.offered();
                let chosen = ui.vertical(|ui| area.show(ui, |ui| self.cards(ui, &offered, columns)).inner).inner;
                let first = offered.first().filter(|_| is_entered).map(|entry| self.choosing(entry));
                chosen.or(first).unwrap_or(other.inner)
            });
            row.inner
        });
        if modal.should_close() { Answer::Dismissed } else { modal.inner }
    }

    /// Gives whether Enter has been pressed on a search.
    fn header(&mut self, ui: &mut Ui) -> bool {
        let (_, logo) = ui.allocate_space(vec2(SIDEBAR - GAP, 28.0));
        cell(ui, logo, |ui| ui.label(RichText::new(format!("{} Kiln", icon::FIRE)).size(24.0).color(theme::ACCENT)));
        let is_entered = ui.input(|input| input.key_pressed(egui::Key::Enter));
        let field = TextEdit::singleline(&mut self.query).hint_text(format!("{}  Search", icon::MAGNIFYING_GLASS));
        let field = ui.add(field.desired_width(PICTURE.x - 12.0).margin(vec2(6.0, 4.0)));
        name_widget(&field, "Search the library");
        keep_focus(ui, field.id);
        if field.changed() {
            self.kind = None;
        }
        ui.add(egui::Label::new(self.invitation()).truncate());
        is_entered && !self.query.trim().is_empty()
    }

    fn invitation(&self) -> RichText {
        let Some((path, is_of_use)) = &self.dropped else {
            let text = match self.can_add {
                true => "Open an example, or press + to add it to your project as a group.",
                false => "Open an example, or drop a mesh or an image here to try it in one.",
            };
            return RichText::new(text).weak();
        };
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        match is_of_use {
            true => RichText::new(format!("What shall {name} become?")).size(16.0),
            false => RichText::new(format!("Kiln cannot use {name}: drop an image, a mesh or a .kiln project"))
                .color(theme::ERROR),
        }
    }

    fn sidebar(&mut self, ui: &mut Ui, recent: &[PathBuf]) -> Answer {
        let mut answer = Answer::Waiting;
        if ui.button("New Project").clicked() {
            answer = Answer::Chosen(Leave::Empty);
        }
        if ui.button("Open a Project…").clicked() {
            answer = Answer::Browse;
        }
        ui.spacing_mut().item_spacing.y = 1.0;
        section(ui, "Library");
        let mut kinds = vec![None];
        for entry in self.usable() {
            if !kinds.contains(&Some(entry.kind())) {
                kinds.push(Some(entry.kind()));
            }
        }
        for kind in kinds {
            if ui.selectable_value(&mut self.kind, kind, kind.unwrap_or("All")).clicked() {
                self.query.clear();
            }
        }
        section(ui, "Tutorials");
        for tutorial in tutorials::ALL.iter() {
            if ui.add(Button::new(tutorial.title).frame_when_inactive(false).truncate()).clicked() {
                answer = Answer::Follow(tutorial);
            }
        }
        recent_projects(ui, recent).map_or(answer, |path| Answer::Chosen(Leave::Project(path)))
    }

    /// A group is of use only with a project to add it to.
    fn usable(&self) -> impl Iterator<Item = &Entry> {
        self.entries.iter().filter(|entry| self.can_add || matches!(entry, Entry::Example(_)))
    }

    fn offered(&self) -> Vec<Entry> {
        let rank = |entry: &Entry| {
            search::rank(entry.title(), entry.keywords(), &format!("{} {}", entry.kind(), entry.summary()), &self.query)
        };
        let is_listed = |entry: &&Entry| self.kind.is_none_or(|kind| kind == entry.kind());
        let mut found = Vec::from_iter(self.usable().filter(is_listed).filter_map(|entry| Some((rank(entry)?, entry))));
        found.sort_by_key(|(rank, _)| *rank);
        found.into_iter().map(|(_, entry)| entry.clone()).collect()
    }

    fn choosing(&self, entry: &Entry) -> Answer {
        let dropped = self.dropped.as_ref().filter(|(_, is_of_use)| *is_of_use).map(|(path, _)| path.clone());
        match entry {
            Entry::Example(example) => Answer::Chosen(Leave::Example(example, dropped)),
            group => Answer::Added(group.clone()),
        }
    }

    fn cards(&mut self, ui: &mut Ui, offered: &[Entry], columns: usize) -> Option<Answer> {
        let mut chosen = None;
        if offered.is_empty() {
            ui.weak("Nothing matches.");
        }
        ui.spacing_mut().item_spacing = vec2(GAP, GAP);
        for row in offered.chunks(columns) {
            ui.horizontal(|ui| {
                for entry in row {
                    chosen = self.card(ui, entry).or(chosen.take());
                }
            });
        }
        ui.ctx().request_repaint_after_secs(FRAME_SECONDS as f32);
        chosen
    }

    fn card(&mut self, ui: &mut Ui, entry: &Entry) -> Option<Answer> {
        let (rect, response) = ui.allocate_exact_size(PICTURE + vec2(0.0, CAPTION), Sense::click());
        let (picture, caption) = rect.split_top_bottom_at_y(rect.top() + PICTURE.y);
        let verb = if matches!(entry, Entry::Example(_)) { "Open" } else { "Add" };
        name_widget(&response, &format!("{verb} {}", entry.title()));
        ui.painter().rect_filled(rect, 6, theme::NODE);
        match entry {
            _ if !ui.is_rect_visible(rect) => {}
            Entry::Example(example) => self.play(ui, example, picture),
            _ => {
                let words = ui.painter().layout(
                    entry.summary().into(),
                    FontId::proportional(13.0),
                    theme::WEAK,
                    PICTURE.x - 30.0,
                );
                ui.painter().galley(picture.center() - words.size() / 2.0, words, theme::WEAK);
            }
        }
        let outline = if response.hovered() { Stroke::new(2.0, theme::ACCENT) } else { Stroke::new(1.0, theme::LINE) };
        ui.painter().rect_stroke(rect, 6, outline, StrokeKind::Inside);
        let start = caption.left_center() + vec2(9.0, 0.0);
        ui.painter_at(caption).text(start, Align2::LEFT_CENTER, entry.title(), FontId::proportional(13.5), theme::TEXT);
        let name = format!("Add {} to this project", entry.title());
        let corner = caption.with_min_x(caption.right() - CAPTION);
        if self.can_add
            && self.dropped.is_none()
            && cell(ui, corner, |ui| icon_button(ui, icon::PLUS, &name, false)).clicked()
        {
            return Some(Answer::Added(entry.clone()));
        }
        response.on_hover_text(entry.summary()).clicked().then(|| self.choosing(entry))
    }

    fn play(&mut self, ui: &Ui, example: &'static Example, rect: Rect) {
        let load = || {
            let sheet = image::decode(example.moving_picture()?, "jpg", Role::Color).ok()?;
            let pixels = ColorImage::from_rgba_unmultiplied([sheet.width, sheet.height], &sheet.rgba8());
            Some(ui.ctx().load_texture(&example.name, pixels, egui::TextureOptions::LINEAR))
        };
        let Some(sheet) = self.pictures.entry(&example.name).or_insert_with(load) else { return };
        let frame = (ui.input(|input| input.time) / FRAME_SECONDS) as usize % (FRAMES * FRAMES);
        let corner = pos2((frame % FRAMES) as f32, (frame / FRAMES) as f32);
        // A little inside its edge, so that nothing of the next frame shows.
        let uv = Rect::from_min_size(corner, egui::Vec2::splat(1.0)).shrink(0.008) / FRAMES as f32;
        let corners = egui::CornerRadius { nw: 6, ne: 6, sw: 0, se: 0 };
        egui::Image::new(&*sheet).uv(uv).corner_radius(corners).paint_at(ui, rect);
    }
}

fn section(ui: &mut Ui, title: &str) {
    ui.add_space(10.0);
    ui.label(section_title(title));
}

fn recent_projects(ui: &mut Ui, recent: &[PathBuf]) -> Option<PathBuf> {
    section(ui, "Recent");
    if recent.is_empty() {
        ui.weak("No projects yet");
    }
    let mut chosen = None;
    for path in recent {
        let name = path.file_stem().unwrap_or_default().to_string_lossy();
        let button = ui.add(Button::new(name.as_ref()).frame_when_inactive(false).truncate());
        if button.on_hover_text(path.display().to_string()).clicked() {
            chosen = Some(path.clone());
        }
    }
    chosen
}
