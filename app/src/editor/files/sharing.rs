//! The form of Save Picture and Save Clip.

use egui::{Align, Button, ComboBox, Context, DragValue, Grid, Key, Layout, Ui};
use glam::UVec2;
use kiln_graph::document::Timeline;
use kiln_graph::text::counted;

use crate::editor::session::Session;
use crate::editor::theme;
use crate::editor::widgets::{Outcome, capitalized, dialog, name_widget};
use crate::share::{Aim, Clip, Format, MAX_SIDE, Motion, NO_FFMPEG, Recording, Style, TURNTABLE_SECONDS, has_ffmpeg};

const WIDTH: f32 = 420.0;
const SIZES: [[u32; 2]; 6] = [[640, 360], [1280, 720], [1920, 1080], [3840, 2160], [1080, 1080], [1080, 1920]];
const MOTIONS: [(Motion, &str); 3] =
    [(Motion::Timeline, "Timeline"), (Motion::Turntable, "Turntable"), (Motion::Both, "Both")];
const CLIP_FORMATS: [Format; 4] = [Format::Gif, Format::Sequence, Format::Mp4, Format::Webm];

pub struct Form {
    /// Its file is asked for next.
    pub recording: Recording,
    viewport_size: UVec2,
    can_turn: bool,
    has_ffmpeg: bool,
}

impl Form {
    pub fn for_picture(session: &Session, aim: Aim, style: Style) -> Self {
        let viewport_size = style.size;
        let style = Style { size: SIZES[2].into(), ..style };
        let can_turn = !style.melt_as_texture && session.live.viewed_model().is_some();
        let recording =
            Recording { out: Default::default(), format: Format::Picture, start: session.time, clip: None, aim, style };
        Self { recording, viewport_size, can_turn, has_ffmpeg: has_ffmpeg() }
    }

    pub fn for_clip(session: &Session, aim: Aim, style: Style) -> Self {
        let mut form = Self::for_picture(session, aim, style);
        form.recording.format = Format::Gif;
        form.recording.style.size = SIZES[0].into();
        form.set_motion(Motion::Timeline, session);
        form
    }

    /// Takes over the choices that were last saved with.
    pub fn continuing(mut self, last: &Recording) -> Self {
        self.recording.format = last.format;
        self.recording.style.size = last.style.size;
        if last.clip.is_some_and(|clip| self.can_turn || clip.motion == Motion::Timeline) {
            self.recording.clip = last.clip;
        }
        if self.recording.clip.is_some_and(|clip| clip.motion != Motion::Turntable) {
            self.recording.start = last.start;
        }
        self
    }

    fn set_motion(&mut self, motion: Motion, session: &Session) {
        let timeline = session.document().timeline;
        let usual_rate = timeline.frames_per_second.min(self.recording.format.fastest_rate());
        let frames_per_second = self.recording.clip.map_or(usual_rate, |clip| clip.frames_per_second);
        let is_still = motion == Motion::Turntable;
        let seconds = if is_still { TURNTABLE_SECONDS } else { timeline.seconds };
        self.recording.start = if is_still { session.time } else { 0.0 };
        self.recording.clip = Some(Clip { motion, seconds, frames_per_second });
    }

    pub fn title(&self) -> &'static str {
        if self.recording.clip.is_some() { "Save a Clip" } else { "Save a Picture" }
    }

    pub fn show(&mut self, ctx: &Context, session: &Session) -> Outcome<()> {
        // Enter in a number field only ends the typing.
        let is_entered = !ctx.text_edit_focused() && ctx.input(|input| input.key_pressed(Key::Enter));
        let modal = dialog(ctx, "sharing").show(ctx, |ui| {
            ui.set_width(WIDTH);
            ui.heading(self.title());
            ui.add_space(4.0);
            Grid::new("choices").num_columns(2).spacing([18.0, 8.0]).show(ui, |ui| {
                self.clip_rows(ui, session);
                self.size_row(ui);
            });
            ui.add_space(8.0);
            let problem = self.recording.clip.and_then(|clip| clip.check(self.recording.format).err());
            match (&problem, self.recording.clip) {
                (Some(problem), _) => ui.colored_label(theme::WARNING, capitalized(&problem.to_string())),
                (None, Some(clip)) => {
                    ui.weak(format!("{}, with the viewport's camera and light", counted(clip.frames(), "frame")))
                }
                (None, None) => {
                    ui.weak(format!("At {:.2} s, with the viewport's camera and light", self.recording.start))
                }
            };
            let buttons =
                ui.allocate_ui_with_layout([WIDTH, 24.0].into(), Layout::right_to_left(Align::Center), |ui| {
                    let save = ui.add_enabled(problem.is_none(), Button::new("Save…").selected(true));
                    if ui.button("Cancel").clicked() {
                        Outcome::Dismissed
                    } else if save.clicked() || is_entered && problem.is_none() {
                        Outcome::Chosen(())
                    } else {
                        Outcome::Open
                    }
                });
            buttons.inner
        });
        if modal.should_close() { Outcome::Dismissed } else { modal.inner }
    }

    fn clip_rows(&mut self, ui: &mut Ui, session: &Session) {
        let Some(before) = self.recording.clip else { return };
        row(ui, "Motion", |ui| {
            for (motion, label) in MOTIONS {
                let button = Button::selectable(before.motion == motion, label);
                let button = ui.add_enabled(self.can_turn || motion == Motion::Timeline, button);
                if button.on_disabled_hover_text("Only a mesh can go on a turntable").clicked() {
                    self.set_motion(motion, session);
                }
            }
        });
        row(ui, "Format", |ui| {
            for format in CLIP_FORMATS {
                let button = Button::selectable(self.recording.format == format, format.label());
                let button = ui.add_enabled(self.has_ffmpeg || !format.is_video(), button);
                if button.on_disabled_hover_text(capitalized(NO_FFMPEG)).clicked() {
                    self.recording.format = format;
                }
            }
        });
        let Some(clip) = &mut self.recording.clip else { return };
        row(ui, "Time", |ui| {
            let start = DragValue::new(&mut self.recording.start).range(0.0..=*Timeline::SECONDS.end());
            let start = start.prefix(if clip.motion == Motion::Turntable { "at " } else { "from " });
            number(ui, "Clip start", start.max_decimals(2).suffix(" s").speed(0.02));
            let length = DragValue::new(&mut clip.seconds).range(Timeline::SECONDS);
            number(ui, "Clip length", length.max_decimals(2).prefix("for ").suffix(" s").speed(0.05));
            let rate = DragValue::new(&mut clip.frames_per_second).range(Timeline::FRAMES_PER_SECOND);
            number(ui, "Clip rate", rate.max_decimals(2).suffix(" fps").speed(0.2));
        });
    }

    fn size_row(&mut self, ui: &mut Ui) {
        let size = &mut self.recording.style.size;
        row(ui, "Size", |ui| {
            number(ui, "Width", DragValue::new(&mut size.x).range(1..=MAX_SIDE));
            ui.weak("×");
            number(ui, "Height", DragValue::new(&mut size.y).range(1..=MAX_SIDE));
            let menu = ComboBox::from_id_salt("sizes").selected_text("Usual sizes").show_ui(ui, |ui| {
                ui.selectable_value(size, self.viewport_size, "As the viewport");
                for [width, height] in SIZES {
                    ui.selectable_value(size, UVec2::new(width, height), format!("{width} × {height}"));
                }
            });
            name_widget(&menu.response, "Usual sizes");
        });
    }
}

fn row(ui: &mut Ui, label: &str, content: impl FnOnce(&mut Ui)) {
    ui.weak(label);
    ui.horizontal(content);
    ui.end_row();
}

fn number(ui: &mut Ui, name: &str, field: DragValue) {
    name_widget(&ui.add(field.update_while_editing(false)), name);
}
