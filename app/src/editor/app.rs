//! Holds the session and the panels, draws each frame, and carries out commands.

use std::path::PathBuf;

use anyhow::{Context, Result};
use egui::{Frame, Margin, Panel, Ui};
use kiln_graph::eval::Evaluator;
use kiln_nodes::formats::extension;
use kiln_nodes::formats::image::is_panorama;

use super::commands::Command;
use super::dock::Pane;
use super::files::{Form, Leave, Window};
use super::live::Live;
use super::menus::Action;
use super::search::Search;
use super::session::{Session, Topic};
use super::tutorials::Tutorial;
use super::welcome::{Answer, Welcome};
use super::widgets::Outcome;
use super::{
    canvas, curve_editor, dock, exports, files, inspector, keyframes, library, menus, messages, pacing, palette,
    screen, shader, shortcuts, spreadsheet, status_bar, theme, timeline, viewport,
};
use crate::examples::examples;
use crate::render::{Gpu, NO_GPU};

pub struct Options {
    /// A project, or a file to try in an example. Without one, the first example lies behind the welcome screen.
    pub open: Option<PathBuf>,
    /// Where the settings, the library, autosaves and the examples' files are kept.
    pub data_folder: PathBuf,
    /// Whether to use the system's file dialogs. If not, Kiln draws a file browser.
    pub native_dialogs: bool,
}

pub struct Editor {
    pub session: Session,
    screen: screen::Screen,
    files: files::Files,
    dock: dock::Dock,
    canvas: canvas::Canvas,
    viewport: viewport::Viewport,
    spreadsheet: spreadsheet::Spreadsheet,
    shader: shader::ShaderPanel,
    curves: curve_editor::CurveEditor,
    palette: Option<Search<Action>>,
    welcome: Option<Welcome>,
    tutorial: Option<&'static Tutorial>,
    shows_shortcuts: bool,
    /// The panel under the pointer, which keys such as F go to.
    hovered: Option<Pane>,
    window_title: String,
    last_frame: Option<f64>,
    pacing: pacing::Pacing,
    /// Escape was pressed in the last frame.
    escaped: bool,
}

impl Editor {
    pub fn new(creation: &eframe::CreationContext, options: Options) -> Result<Self> {
        let ctx = &creation.egui_ctx;
        theme::apply(ctx);
        let mut session = Session::new(Live::start(ctx, Evaluator::default())?);
        let mut files = files::Files::new(&options.data_folder, options.native_dialogs);
        let library = library::Library::new(&options.data_folder);
        let welcome = options.open.is_none().then(|| Welcome::new(library.all(), false));
        files.leave(ctx, &mut session, options.open.map_or(Leave::Example(&examples()[0], None), Leave::to_file));
        // A heavy frame behind the welcome screen would slow the answer to a click on it.
        session.playing &= welcome.is_none();
        files.offer_recovery(&mut session);
        // The worker starts on the project while the pipelines compile.
        session.settle(false);
        let screen = screen::Screen::new(creation.wgpu_render_state.clone().context(NO_GPU)?);
        let canvas = canvas::Canvas::new(library);
        let dock = dock::Dock::restore(&files.settings.dock);
        Ok(Self {
            session,
            screen,
            files,
            dock,
            canvas,
            viewport: viewport::Viewport::default(),
            spreadsheet: spreadsheet::Spreadsheet::default(),
            shader: shader::ShaderPanel::default(),
            curves: curve_editor::CurveEditor::default(),
            palette: None,
            welcome,
            tutorial: None,
            shows_shortcuts: false,
            hovered: None,
            window_title: String::new(),
            last_frame: None,
            pacing: pacing::Pacing::default(),
            escaped: false,
        })
    }

    /// Whether an evaluation, an export or the compiling of a shader is under way.
    pub fn is_busy(&self) -> bool {
        self.session.live.progress().is_some()
            || self.files.is_busy(&self.session)
            || self.screen.is_waiting
            || self.viewport.is_loading()
            || self.shader.is_busy()
    }

    /// How many pipelines have been compiled for the viewport and the thumbnails so far.
    pub fn compiled_pipelines(&self) -> usize {
        self.screen.renderer.compiled_pipelines()
    }

    pub fn gpu(&self) -> &Gpu {
        &self.screen.renderer.gpu
    }

    fn can(&self, command: Command) -> bool {
        let session = &self.session;
        match command {
            Command::Export | Command::Collect | Command::WriteShowcase => self.files.export_progress().is_none(),
            Command::SavePicture | Command::SaveClip => self.can(Command::Export) && session.live.view.is_some(),
            Command::ExportAgain => self.can(Command::Export) && self.files.export_folder(session).is_some(),
            Command::Delete if self.hovered == Some(Pane::Curves) => true,
            _ => session.allows(command),
        }
    }

    fn enabled_commands(&self) -> Vec<Command> {
        Command::ALL.iter().copied().filter(|&command| self.can(command)).collect()
    }

    fn act(&mut self, ctx: &egui::Context, action: Action) {
        match action {
            Action::Run(command) => self.run(ctx, command),
            Action::Open(leave) => self.files.leave(ctx, &mut self.session, leave),
        }
    }

    fn run(&mut self, ctx: &egui::Context, command: Command) {
        let session = &mut self.session;
        let document = session.document().clone();
        // An export or a picture is of one moment, so playback stops on the frame that is on screen.
        if session.playing
            && matches!(command, Command::Export | Command::ExportAgain | Command::SavePicture | Command::SaveClip)
        {
            session.step(0.0);
        }
        match command {
            Command::New => self.files.leave(ctx, session, Leave::Empty),
            Command::Open => self.files.ask_to_open(ctx, session),
            Command::Save => self.files.save(ctx, session, None),
            Command::SaveAs => self.files.save_as(ctx, session, None),
            Command::Export if exports::ensure_node(session) => self.files.ask_to_export(ctx, session),
            Command::ExportAgain if exports::ensure_node(session) => self.files.export_again(ctx, session),
            Command::SavePicture | Command::SaveClip => {
                let (aim, style) = self.viewport.look(session);
                let form = if command == Command::SaveClip { Form::for_clip } else { Form::for_picture };
                self.files.ask_to_record(session, form(session, aim, style));
            }
            Command::Light => self.viewport.shows_light ^= true,
            Command::ChooseStage => self.files.ask_for_stage(ctx, session),
            Command::ChooseEnvironment => self.files.ask_for_environment(ctx, session),
            Command::Quit => self.files.leave(ctx, session, Leave::Quit),
            Command::Undo => drop(session.history.undo()),
            Command::Redo => drop(session.history.redo()),
            Command::Collect => self.files.collect(ctx, session),
            Command::FindMissing => self.files.ask_to_search(ctx, session),
            Command::Welcome => {
                session.playing = false;
                self.welcome = Some(Welcome::new(self.canvas.library.all(), true));
            }
            Command::ExportLive if session.exports_live => session.exports_live = false,
            Command::ExportLive if exports::ensure_node(session) => self.files.export_live(ctx, session),
            Command::WriteShowcase => self.files.ask_for_showcase(ctx, session),
            Command::Palette => self.palette = Some(palette::open(ctx, &self.enabled_commands())),
            Command::Shortcuts => self.shows_shortcuts = true,
            Command::Maximize => self.dock.toggle_maximized(self.hovered.unwrap_or(Pane::Canvas)),
            Command::Spreadsheet => self.dock.toggle(Pane::Spreadsheet, Pane::Viewport),
            Command::Shader => self.dock.toggle(Pane::Shader, Pane::Inspector),
            Command::Messages => self.dock.toggle(Pane::Messages, Pane::Viewport),
            Command::Curves => self.dock.toggle(Pane::Curves, Pane::Canvas),
            Command::Delete if self.hovered == Some(Pane::Curves) => self.curves.delete_chosen(session),
            Command::SelectAll if self.hovered == Some(Pane::Curves) => self.curves.choose_all(session),
            Command::Frame | Command::FrameAll if self.hovered == Some(Pane::Curves) => self.curves.frame(),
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
            Command::PreviousKey | Command::NextKey => keyframes::jump(session, command == Command::NextKey),
            _ => {
                self.canvas.run(ctx, session, command);
                if self.canvas.wants_text() || self.canvas.is_grabbing() {
                    self.dock.bring_forward(Pane::Canvas);
                }
            }
        }
    }

    fn take_dropped_files(&mut self, ctx: &egui::Context) {
        for dropped in ctx.input(|input| input.raw.dropped_files.clone()) {
            match &mut self.welcome {
                Some(welcome)
                    if extension(dropped.path()) != "kiln"
                        && !dropped.path().is_dir()
                        && !is_panorama(dropped.path()) =>
                {
                    welcome.offer_for(dropped.path())
                }
                _ => {
                    let spot = self.canvas.spot_under_pointer(ctx);
                    self.files.take_dropped(ctx, &mut self.session, dropped.path(), spot, self.canvas.centre());
                    self.welcome = None;
                }
            }
        }
    }

    fn show_menu_bar(&mut self, ui: &mut Ui) {
        let enabled = self.enabled_commands();
        if let Some(action) = menus::show(ui, &mut self.session, &enabled, &self.files.settings.recent) {
            self.act(ui.ctx(), action);
        }
    }

    fn show_palette(&mut self, ctx: &egui::Context) {
        let Some(mut palette) = self.palette.take() else { return };
        match palette.show(ctx) {
            Outcome::Open => self.palette = Some(palette),
            Outcome::Dismissed => {}
            Outcome::Chosen(action) => self.act(ctx, action),
        }
    }

    fn show_welcome(&mut self, ctx: &egui::Context) {
        let Some(welcome) = self.welcome.as_mut().filter(|_| !self.files.is_asking()) else { return };
        match welcome.show(ctx, &self.files.settings.recent) {
            Answer::Waiting => return,
            Answer::Dismissed => {}
            Answer::Added(entry) => self.canvas.add_from_library(&mut self.session, &entry),
            Answer::Follow(tutorial) => self.tutorial = Some(tutorial),
            Answer::Browse => self.files.ask_to_open(ctx, &self.session),
            Answer::Chosen(leave) => self.files.leave(ctx, &mut self.session, leave),
        }
        self.welcome = None;
        ctx.request_repaint();
    }

    /// Stores the panels and the window's size when they have changed.
    fn remember_layout(&mut self, ctx: &egui::Context) {
        let (was, maximized) =
            (self.files.settings.window, ctx.input(|input| input.viewport().maximized == Some(true)));
        let size = if maximized { was.size } else { (ctx.content_rect().size() * ctx.zoom_factor()).round().into() };
        let (window, dock) =
            (Window { size, maximized }, ctx.input(|input| input.pointer.any_released()).then(|| self.dock.saved()));
        self.files.settings.update_layout(ctx, window, dock);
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

    fn panels(&mut self, ui: &mut Ui) {
        let bar = |fill, height: i8| Frame::new().fill(fill).inner_margin(Margin::symmetric(8, height));
        Panel::top("menu").frame(bar(theme::GAP, 4)).show_separator_line(false).show(ui, |ui| self.show_menu_bar(ui));
        let hint = match self.hovered {
            Some(Pane::Viewport) => self.viewport.hint(),
            Some(Pane::Canvas) => self.canvas.hint().to_owned(),
            Some(Pane::Curves) => curve_editor::HINT.to_owned(),
            Some(Pane::Messages) => "Click a message to find its node".to_owned(),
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
            timeline::show(ui, &mut self.session);
        });

        self.tutorial.take_if(|tutorial| !tutorial.show(ui));

        self.hovered = None;
        egui::CentralPanel::no_frame().frame(Frame::new().fill(theme::GAP)).show(ui, |ui| {
            self.dock.show(ui, |ui, pane| {
                if ui.ctx().pointer_hover_pos().is_some_and(|pointer| ui.max_rect().contains(pointer)) {
                    self.hovered = Some(pane);
                }
                match pane {
                    Pane::Viewport => self.viewport.show(ui, &mut self.session, &mut self.screen),
                    Pane::Canvas => self.canvas.show(ui, &mut self.session),
                    Pane::Inspector => inspector::show(ui, &mut self.session),
                    Pane::Spreadsheet => self.spreadsheet.show(ui, &mut self.session),
                    Pane::Messages => messages::show(ui, &mut self.session),
                    Pane::Curves => self.curves.show(ui, &mut self.session),
                    Pane::Shader => self.shader.show(ui, &mut self.session),
                }
            });
        });
        if let Some(socket) = self.session.asked.browse.take() {
            self.files.ask_for_source(ui.ctx(), &self.session, socket);
        }
    }

    /// Brings forward the panels that show what has been asked for in this frame.
    fn show_asked_panels(&mut self, ctx: &egui::Context) {
        for topic in self.session.asked.to_show.drain(..) {
            let pane = match topic {
                Topic::Selection => {
                    self.canvas.reveal_selection();
                    Pane::Canvas
                }
                Topic::Messages => Pane::Messages,
                Topic::Keyframes => Pane::Curves,
            };
            self.dock.bring_forward(pane);
            ctx.request_repaint();
        }
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        if std::thread::panicking() {
            self.files.keep_work(&self.session);
        }
    }
}

impl eframe::App for Editor {
    fn raw_input_hook(&mut self, ctx: &egui::Context, input: &mut egui::RawInput) {
        self.pacing.hold_back(ctx, input, self.palette.is_some() || self.canvas.wants_text());
    }

    fn on_exit(&mut self) {
        self.files.settings.dock = self.dock.saved();
        self.files.close(&self.session);
    }

    fn ui(&mut self, ui: &mut Ui, _: &mut eframe::Frame) {
        let ctx = &ui.ctx().clone();
        if self.gpu().check().is_err() {
            // Nothing can be drawn any more, not even a question.
            self.files.keep_work(&self.session);
            return ctx.send_viewport_cmd(egui::ViewportCommand::Close);
        }
        self.session.live.receive();
        self.shader.receive();
        self.screen.is_waiting = false;
        // A stall, such as a shader compiling, must not make the playhead jump.
        let now = ctx.input(|input| input.time);
        self.session.advance(self.last_frame.map_or(0.0, |then| (now - then).min(0.5)));

        self.take_escape(ctx);
        let is_welcoming = self.welcome.is_some() && !self.files.is_asking();
        let mut commands = Command::take_pressed(ctx, is_welcoming);
        self.welcome.take_if(|_| !commands.is_empty());
        let pasted = Command::pasted(ctx);
        self.viewport.follow(ctx, &self.session);
        self.panels(ui);
        self.show_palette(ctx);
        self.shows_shortcuts = self.shows_shortcuts && shortcuts::show(ctx);
        commands.append(&mut self.session.asked.commands);
        for command in commands {
            if self.can(command) {
                self.run(ctx, command);
                ctx.request_repaint();
            }
        }
        if let Some(text) = pasted {
            self.canvas.paste(ctx, &mut self.session, &text);
            ctx.request_repaint();
        }
        self.take_dropped_files(ctx);
        let opened = self.session.opened;
        self.files.draw_for_recording(&mut self.screen.renderer);
        self.files.show(ctx, &mut self.session);
        self.welcome.take_if(|_| self.session.opened != opened);
        self.show_welcome(ctx);
        self.show_asked_panels(ctx);
        if ctx.cumulative_pass_nr() == 0 {
            fit_to_screen(ctx, self.files.settings.window);
        }
        self.remember_layout(ctx);
        self.canvas.library.compare(ctx, &mut self.session);
        self.canvas.thumbnails.refresh(ctx, &mut self.screen, &self.session);
        self.session.settle(ctx.input(|input| input.pointer.any_down()) || self.canvas.is_grabbing());

        let title = format!("{} – Kiln", self.session.title());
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

/// Call it on the first frame. A window that would not fit its screen with a title and a task bar is maximized.
fn fit_to_screen(ctx: &egui::Context, wanted: Window) {
    // A size that the user chose may fill the screen's height on purpose.
    let bars = if wanted == Window::default() { egui::vec2(0.0, 80.0) } else { egui::Vec2::ZERO };
    let Some(screen) = ctx.input(|input| input.viewport().monitor_size) else { return };
    let size = egui::Vec2::from(wanted.size);
    if !wanted.maximized && (size + bars - screen).max_elem() > 0.0 {
        ctx.send_viewport_cmd(egui::ViewportCommand::InnerSize(size.min(screen)));
        ctx.send_viewport_cmd(egui::ViewportCommand::Maximized(true));
    }
}
