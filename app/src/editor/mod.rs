//! The editor: one window of panels around one [`Session`].

mod canvas;
mod commands;
mod dock;
mod files;
mod inspector;
mod live;
mod menus;
mod screen;
mod session;
mod status_bar;
mod theme;
mod thumbnails;
mod timeline;
mod viewport;
mod widgets;

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow};
use egui::{Frame, Margin, Panel, Ui};
use kiln_graph::document::Edit;
use kiln_nodes::registry;

pub use session::Session;

use crate::render::{NO_GPU, gpu};
use commands::Command;
use dock::Pane;
use files::Leave;

pub struct Options {
    /// A project, or a file to try in an example. Without one, the first example opens.
    pub open: Option<PathBuf>,
    /// Where the settings and the examples' files are kept.
    pub data_folder: PathBuf,
    /// Without them, Kiln's own file browser is used.
    pub native_dialogs: bool,
}

pub struct Editor {
    pub session: Session,
    screen: screen::Screen,
    files: files::Files,
    dock: dock::Dock,
    canvas: canvas::Canvas,
    viewport: viewport::Viewport,
    /// The panel under the pointer, which keys such as F go to.
    hovered: Option<Pane>,
    window_title: String,
    last_frame: Option<f64>,
    held_events: Vec<egui::Event>,
    /// Escape was pressed in the last frame.
    escaped: bool,
}

/// Opens the window, and returns when it is closed.
pub fn run(open: Option<PathBuf>) -> Result<()> {
    let folders = directories::ProjectDirs::from("", "", "Kiln");
    let data_folder =
        folders.map_or_else(|| std::env::temp_dir().join("kiln"), |folders| folders.data_dir().to_owned());
    let viewport = egui::ViewportBuilder::default()
        .with_app_id("kiln")
        .with_inner_size([1500.0, 940.0])
        .with_min_inner_size([800.0, 520.0]);
    let mut native = eframe::NativeOptions { viewport, ..Default::default() };
    if let eframe::egui_wgpu::WgpuSetup::CreateNew(setup) = &mut native.wgpu_options.wgpu_setup {
        setup.device_descriptor = Arc::new(gpu::device_descriptor);
    }
    let options = Options { open, data_folder, native_dialogs: true };
    eframe::run_native("Kiln", native, Box::new(|creation| Ok(Box::new(Editor::new(creation, options)?)))).map_err(
        |error| match error {
            eframe::Error::Wgpu(_) => anyhow!(NO_GPU),
            eframe::Error::WinitEventLoop(_) => {
                anyhow!("there is no display to open a window on. `kiln bake` and `kiln render` need none.")
            }
            other => anyhow!("cannot open a window ({other}). `kiln bake` and `kiln render` need none."),
        },
    )
}

impl Editor {
    pub fn new(creation: &eframe::CreationContext, options: Options) -> Result<Self> {
        let ctx = &creation.egui_ctx;
        theme::apply(ctx);
        let mut session = Session::new(live::Live::start(ctx)?);
        let mut files = files::Files::new(options.data_folder, options.native_dialogs);
        files.leave(ctx, &mut session, options.open.map_or(Leave::Example(&files::EXAMPLES[0], None), Leave::to_file));
        // The worker starts on the project while the pipelines compile.
        session.settle(false);
        let screen = screen::Screen::new(creation.wgpu_render_state.clone().context(NO_GPU)?);
        let (dock, canvas, viewport) = Default::default();
        Ok(Self {
            session,
            screen,
            files,
            dock,
            canvas,
            viewport,
            hovered: None,
            window_title: String::new(),
            last_frame: None,
            held_events: Vec::new(),
            escaped: false,
        })
    }

    /// Whether an evaluation or an export is under way.
    pub fn is_busy(&self) -> bool {
        self.session.live.progress().is_some() || self.files.export_progress().is_some()
    }

    pub fn uploads(&self) -> gpu::Uploads {
        self.screen.renderer.gpu.uploads()
    }

    fn title(&self) -> String {
        format!("{}{}", self.session.name, if self.session.has_unsaved_changes() { " •" } else { "" })
    }

    fn can(&self, command: Command) -> bool {
        let session = &self.session;
        match command {
            Command::Undo => session.history.undo_label().is_some(),
            Command::Redo => session.history.redo_label().is_some(),
            Command::Duplicate | Command::Delete | Command::ToggleInputs => !session.selection.is_empty(),
            Command::ViewNode => session.active().is_some(),
            Command::Export => self.files.export_progress().is_none(),
            Command::ExportAgain => self.can(Command::Export) && self.files.export_folder(session).is_some(),
            _ => true,
        }
    }

    fn run(&mut self, ctx: &egui::Context, command: Command) {
        let session = &mut self.session;
        let document = session.document().clone();
        match command {
            Command::New => self.files.leave(ctx, session, Leave::Empty),
            Command::Open => self.files.ask_to_open(ctx, session),
            Command::Save => self.files.save(ctx, session, None),
            Command::SaveAs => self.files.save_as(ctx, session, None),
            Command::Export => self.files.ask_to_export(ctx, session),
            Command::ExportAgain => self.files.export_again(ctx, session),
            Command::Quit => self.files.leave(ctx, session, Leave::Quit),
            Command::Undo => drop(session.history.undo()),
            Command::Redo => drop(session.history.redo()),
            Command::AddNode => self.canvas.open_search(ctx),
            Command::Duplicate => {
                let (edits, copies) = document.duplicate(&session.selection, [40, 40], registry());
                if session.edit_all("Duplicate", edits) {
                    session.selection = copies.into_iter().collect();
                }
            }
            Command::Delete => drop(session.edit(Edit::Remove(session.selection.clone()))),
            Command::SelectAll => session.selection = document.nodes.keys().copied().collect(),
            Command::ViewNode => session.active().into_iter().for_each(|id| session.view(id)),
            Command::ToggleInputs => {
                let expand =
                    session.selection.iter().any(|id| document.nodes.get(id).is_some_and(|node| !node.expanded));
                session.edit_all("Show Inputs", session.selection.iter().map(|&id| Edit::Expand(id, expand)).collect());
            }
            Command::Frame | Command::FrameAll => {
                if self.hovered != Some(Pane::Canvas) {
                    self.viewport.frame();
                }
                if self.hovered != Some(Pane::Viewport) {
                    self.canvas.frame(session, command == Command::Frame);
                }
            }
            Command::ResetLayout => self.dock = dock::Dock::default(),
            Command::Play => session.toggle_play(),
            Command::StepBack => session.step(-1.0),
            Command::StepForward => session.step(1.0),
            Command::ToStart => session.time = 0.0,
            Command::ToEnd => (session.time, session.playing) = (document.timeline.seconds, false),
        }
    }

    /// Escape takes back the drag or the typing that is under way.
    fn take_escape(&mut self, ctx: &egui::Context) {
        let is_pressed = ctx.input(|input| input.key_pressed(egui::Key::Escape));
        // A number field hands in its text a frame after it has lost the focus.
        if std::mem::replace(&mut self.escaped, is_pressed) || is_pressed {
            self.session.cancel_drag();
            ctx.request_repaint();
        }
    }

    fn panels(&mut self, ui: &mut Ui) -> Vec<Command> {
        let mut commands = Vec::new();
        let bar = |fill, height: i8| Frame::new().fill(fill).inner_margin(Margin::symmetric(8, height));
        Panel::top("menu").frame(bar(theme::GAP, 4)).show_separator_line(false).show(ui, |ui| self.menu_bar(ui));
        let hint = match self.hovered {
            Some(Pane::Viewport) => self.viewport.hint(),
            Some(Pane::Canvas) => canvas::HINT.to_owned(),
            _ => "Drop an image, a mesh or a project on the window to use it".to_owned(),
        };
        Panel::bottom("status")
            .frame(bar(theme::GAP, 0))
            .exact_size(24.0)
            .resizable(false)
            .show_separator_line(false)
            .show(ui, |ui| {
                status_bar::show(ui, &mut self.session, self.files.export_progress(), &hint);
            });
        Panel::bottom("timeline").frame(bar(theme::PANEL, 0)).exact_size(40.0).resizable(false).show(ui, |ui| {
            commands.extend(timeline::show(ui, &mut self.session));
        });

        let mut browse = None;
        self.hovered = None;
        egui::CentralPanel::no_frame().frame(Frame::new().fill(theme::GAP)).show(ui, |ui| {
            self.dock.show(ui, |ui, pane| {
                if ui.ctx().pointer_hover_pos().is_some_and(|pointer| ui.max_rect().contains(pointer)) {
                    self.hovered = Some(pane);
                }
                match pane {
                    Pane::Viewport => self.viewport.show(ui, &mut self.session, &mut self.screen),
                    Pane::Canvas => commands.extend(self.canvas.show(ui, &mut self.session, &mut browse)),
                    Pane::Inspector => inspector::show(ui, &mut self.session, &mut browse),
                }
            });
        });
        if let Some(socket) = browse {
            self.files.ask_for_source(ui.ctx(), &self.session, socket);
        }
        commands
    }
}

impl eframe::App for Editor {
    /// A tap on a trackpad, or any click during a slow frame, is pressed and released between two frames. Widgets that
    /// watch for a button being down would miss it, so what follows a press waits for the next frame.
    fn raw_input_hook(&mut self, ctx: &egui::Context, input: &mut egui::RawInput) {
        input.events.splice(0..0, self.held_events.drain(..));
        let press =
            input.events.iter().position(|event| matches!(event, egui::Event::PointerButton { pressed: true, .. }));
        if let Some(press) = press.filter(|press| press + 1 < input.events.len()) {
            self.held_events = input.events.split_off(press + 1);
            ctx.request_repaint();
        }
    }

    fn ui(&mut self, ui: &mut Ui, _: &mut eframe::Frame) {
        let ctx = &ui.ctx().clone();
        self.session.live.receive();
        // A stall, such as a shader compiling, must not make the playhead jump.
        let now = ctx.input(|input| input.time);
        self.session.advance(self.last_frame.map_or(0.0, |then| (now - then).min(0.5)));

        self.take_escape(ctx);
        let mut commands = Command::take_pressed(ctx);
        commands.extend(self.panels(ui));
        for command in commands {
            if self.can(command) {
                self.run(ctx, command);
                ctx.request_repaint();
            }
        }
        for dropped in ctx.input(|input| input.raw.dropped_files.clone()) {
            let spot = self.canvas.spot_under_pointer(ctx, &self.session);
            self.files.take_dropped(ctx, &mut self.session, dropped.path(), spot, self.canvas.centre());
        }
        self.files.show(ctx, &mut self.session);
        self.canvas.thumbnails.refresh(ctx, &mut self.screen, &self.session);
        self.session.settle(ctx.input(|input| input.pointer.any_down()));

        let title = format!("{} – Kiln", self.title());
        if title != self.window_title {
            ctx.send_viewport_cmd(egui::ViewportCommand::Title(title.clone()));
            self.window_title = title;
        }
        self.last_frame = self.session.playing.then_some(now);
        if self.session.playing {
            ctx.request_repaint();
        }
    }
}
