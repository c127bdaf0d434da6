//! Asks for a path: with the system's dialog, or with Kiln's own where the desktop offers none.

use std::path::{MAIN_SEPARATOR, Path, PathBuf};
use std::pin::Pin;
use std::sync::mpsc::{self, Receiver, TryRecvError};
use std::time::{Duration, Instant};

use egui::{Align, Button, Key, Layout, ScrollArea, TextEdit};
use egui_phosphor::regular as icon;
use kiln_nodes::formats::extension;

use crate::editor::theme;
use crate::editor::widgets::{Outcome, dialog, focus_and_select, name_widget};

/// A system dialog that ends sooner than this never appeared, as no person is so fast. Kiln's browser then opens.
const TOO_QUICK: Duration = Duration::from_millis(400);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    Open,
    Save,
    /// With the name of its button.
    Folder(&'static str),
}

pub struct Question {
    pub title: &'static str,
    pub mode: Mode,
    pub extensions: &'static [&'static str],
    pub folder: PathBuf,
    pub name: String,
}

impl Question {
    pub fn open(title: &'static str, extensions: &'static [&'static str], folder: PathBuf) -> Self {
        Self { title, mode: Mode::Open, extensions, folder, name: String::new() }
    }

    pub fn save(title: &'static str, extensions: &'static [&'static str], folder: PathBuf, stem: &str) -> Self {
        Self { title, mode: Mode::Save, extensions, folder, name: format!("{stem}.{}", extensions[0]) }
    }

    /// It proposes the folder `name` inside `folder`.
    pub fn folder(title: &'static str, button: &'static str, folder: PathBuf, name: &str) -> Self {
        Self { title, mode: Mode::Folder(button), extensions: &[], folder, name: name.to_owned() }
    }
}

pub struct Chooser {
    question: Question,
    /// The system dialog's answer, and how long it took.
    native: Option<Receiver<(Option<PathBuf>, Duration)>>,
    typed: String,
    /// The folder that is listed, and its entries with whether each is a folder.
    listing: (PathBuf, Vec<(bool, String)>),
    is_new: bool,
}

impl Chooser {
    pub fn open(ctx: &egui::Context, question: Question, native: bool) -> Self {
        let typed = question.folder.join(&question.name).to_string_lossy().into_owned();
        Self {
            native: native.then(|| ask_system(ctx, &question)),
            question,
            typed,
            listing: Default::default(),
            is_new: true,
        }
    }

    pub fn show(&mut self, ctx: &egui::Context) -> Outcome<PathBuf> {
        match self.native.as_ref().map(Receiver::try_recv) {
            Some(Ok((Some(path), _))) => Outcome::Chosen(path),
            Some(Ok((None, waited))) if waited > TOO_QUICK => Outcome::Dismissed,
            Some(Err(TryRecvError::Empty)) => {
                // This modal blocks the editor, so that no command can ask a second question meanwhile.
                let modal = dialog(ctx, "waiting").show(ctx, |ui| {
                    ui.label(format!("{} in the system's dialog.", self.question.title));
                    ui.button("Cancel").clicked()
                });
                if modal.inner { Outcome::Dismissed } else { Outcome::Open }
            }
            _ => {
                self.native = None;
                let modal = dialog(ctx, "chooser").show(ctx, |ui| self.browser(ui));
                if modal.should_close() { Outcome::Dismissed } else { modal.inner }
            }
        }
    }

    fn path(&self) -> PathBuf {
        // A whole path that is typed over the selected name starts afresh.
        let folder = format!("{}{MAIN_SEPARATOR}", self.question.folder.display());
        let whole = self
            .typed
            .strip_prefix(&folder)
            .filter(|rest| rest.starts_with("~/") || Path::new(rest.trim_matches('"')).is_absolute());
        let typed = Path::new(whole.unwrap_or(&self.typed).trim().trim_matches('"'));
        let home = typed.strip_prefix("~").ok().zip(std::env::home_dir()).map(|(rest, home)| home.join(rest));
        let path = kiln_graph::disk::tidy(&home.unwrap_or_else(|| self.question.folder.join(typed)));
        match self.question.extensions.first() {
            Some(wanted) if self.question.mode == Mode::Save && !path.is_dir() => with_extension(path, wanted),
            _ => path,
        }
    }

    fn browser(&mut self, ui: &mut egui::Ui) -> Outcome<PathBuf> {
        ui.set_width(560.0);
        ui.heading(self.question.title);
        let field =
            TextEdit::singleline(&mut self.typed).desired_width(f32::INFINITY).margin(egui::vec2(6.0, 5.0)).show(ui);
        name_widget(&field.response, "Path");
        let entered = field.response.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter));
        if std::mem::take(&mut self.is_new) || entered {
            // With the name selected, typing replaces just that.
            let end = self.typed.chars().count();
            let start = if entered { end } else { end - self.question.name.chars().count() };
            focus_and_select(field, start..end);
        }
        let double_clicked = self.entries(ui);

        let (path, mode) = (self.path(), self.question.mode);
        let (verb, problem) = match mode {
            Mode::Open if path.is_dir() => ("Open", Some("")),
            Mode::Open => ("Open", (!path.exists()).then_some("There is no such file.")),
            Mode::Save if path.is_dir() => ("Save", Some("Type a name for the file.")),
            Mode::Save => (if path.exists() { "Replace" } else { "Save" }, None),
            Mode::Folder(verb) => (verb, path.is_file().then_some("That is a file, not a folder.")),
        };
        let mut answer = Outcome::Open;
        ui.horizontal(|ui| {
            ui.colored_label(
                theme::WARNING,
                problem.unwrap_or(if verb == "Replace" { "That file exists." } else { "" }),
            );
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                let button = Button::new(verb).fill(ui.visuals().selection.bg_fill);
                let by_key = (entered || double_clicked) && problem.is_none() && verb != "Replace";
                if ui.add_enabled(problem.is_none(), button).clicked() || by_key {
                    answer = Outcome::Chosen(path);
                }
                if ui.button("Cancel").clicked() {
                    answer = Outcome::Dismissed;
                }
            });
        });
        answer
    }

    /// Lists the folder of the typed path. Returns whether a file was double-clicked.
    fn entries(&mut self, ui: &mut egui::Ui) -> bool {
        let path = self.path();
        let folder = path.ancestors().find(|folder| folder.is_dir()).unwrap_or(&path).to_owned();
        if self.listing.0 != folder {
            let entries = std::fs::read_dir(&folder).into_iter().flatten().flatten();
            let mut entries: Vec<_> =
                entries.map(|e| (e.path().is_dir(), e.file_name().to_string_lossy().into_owned())).collect();
            entries.retain(|(is_folder, name)| {
                !name.starts_with('.') && (*is_folder || self.question.extensions.contains(&&*extension(name)))
            });
            entries.sort_by_key(|(is_folder, name)| (!is_folder, name.to_lowercase()));
            entries.splice(0..0, folder.parent().map(|_| (true, "..".to_owned())));
            self.listing = (folder.clone(), entries);
        }
        let mut double_clicked = false;
        egui::Frame::new().fill(theme::CANVAS).corner_radius(4).inner_margin(4).show(ui, |ui| {
            ui.set_height(250.0);
            ScrollArea::vertical().auto_shrink(false).show_rows(ui, 22.0, self.listing.1.len(), |ui, rows| {
                ui.with_layout(Layout::top_down_justified(Align::LEFT), |ui| {
                    for (is_folder, name) in &self.listing.1[rows] {
                        let entry = kiln_graph::disk::tidy(&folder.join(name));
                        let symbol = if *is_folder { icon::FOLDER } else { icon::FILE };
                        let row = ui.selectable_label(entry == path, format!("{symbol}  {name}"));
                        if row.clicked() {
                            let keeps_name = *is_folder && self.question.mode == Mode::Save;
                            let name = if keeps_name { &self.question.name } else { "" };
                            let shown = entry.to_string_lossy();
                            self.typed = if *is_folder {
                                format!("{}{MAIN_SEPARATOR}{name}", shown.trim_end_matches(MAIN_SEPARATOR))
                            } else {
                                shown.into_owned()
                            };
                        }
                        double_clicked |= row.double_clicked() && !is_folder && entry == path;
                    }
                });
            });
        });
        double_clicked
    }
}

/// Adds the extension unless the name ends in it, so that `level.v2` keeps its `v2`.
pub fn with_extension(mut path: PathBuf, wanted: &str) -> PathBuf {
    if extension(&path) != wanted {
        path.add_extension(wanted);
    }
    path
}

fn ask_system(ctx: &egui::Context, question: &Question) -> Receiver<(Option<PathBuf>, Duration)> {
    let mut dialog = rfd::AsyncFileDialog::new().set_title(question.title).set_directory(&question.folder);
    if !question.extensions.is_empty() {
        let in_both_cases: Vec<String> =
            question.extensions.iter().flat_map(|e| [e.to_string(), e.to_uppercase()]).collect();
        dialog = dialog.add_filter(question.extensions.join(", "), &in_both_cases);
    }
    // Made on this thread, as macOS requires, and awaited on another, so that the window keeps drawing.
    let answer: Pin<Box<dyn Future<Output = Option<rfd::FileHandle>> + Send>> = match question.mode {
        Mode::Open => Box::pin(dialog.pick_file()),
        Mode::Save => Box::pin(dialog.set_file_name(&question.name).save_file()),
        Mode::Folder(_) => Box::pin(dialog.pick_folder()),
    };
    let ((sender, receiver), ctx, asked) = (mpsc::channel(), ctx.clone(), Instant::now());
    std::thread::spawn(move || {
        sender.send((pollster::block_on(answer).map(|file| file.path().to_owned()), asked.elapsed())).ok();
        ctx.request_repaint();
    });
    receiver
}
